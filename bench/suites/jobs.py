"""The jobs beside their peers, with the results checked."""

from collections.abc import Iterator
from dataclasses import replace
from operator import methodcaller
from statistics import geometric_mean

from .. import check, data, targets
from ..cases import Case, Job
from ..channels import BANDS, SEGMENTS
from ..filters import FILTERS
from ..geometry import ON_PHOTOS, ROTATIONS
from ..jobs import DEPTH_SCORES, JOBS, LIDAR_SCORES, OTHERS, SINGLES
from ..peers import PEERS
from ..peers.pixfuse import Pixfuse
from ..report import Row, at_least
from ..team import CORES, Entry
from ..timing import Timing
from ..worker import Missing
from .run import Run


def _default_sizes(run: Run, single: bool) -> list[str]:
    """Few enough for a whole run to take minutes."""
    if run.on_cuda:
        return ["main", "odd", "crop"] if single else ["all"]
    return ["main"] if single else ["main", "640x480", "1080p", "odd", "crop"]


def _at_sizes(job: Job, names: list[str]) -> Iterator[Case]:
    for size in job.sizes:
        if size.name in names or "all" in names or ("main" in names and size == job.sizes[0]):
            yield Case(job, size)


def cases(run: Run) -> list[Case]:
    return [
        case
        for job in run.chosen(JOBS)
        for case in _at_sizes(job, run.sizes or _default_sizes(run, job in SINGLES))
    ]


def every_case(run: Run, jobs: tuple[Job, ...]) -> list[Case]:
    return [case for job in run.chosen(jobs) for case in _at_sizes(job, run.sizes or ["all"])]


def main_cases(run: Run, jobs: tuple[Job, ...]) -> list[Case]:
    return [Case(job, job.sizes[0]) for job in run.chosen(jobs)]


def _fastest(results: list[Timing | Missing]) -> Timing | Missing:
    """The way that is best when queued need not be the best as a graph."""
    if timings := [result for result in results if isinstance(result, Timing)]:
        graph_us = min((timing.graph_us for timing in timings if timing.graph_us), default=None)
        return replace(min(timings, key=lambda timing: timing.us), graph_us=graph_us)
    return next((result for result in results if result != Missing("unsupported")), results[0])


def _has_tried(result: Timing | Missing) -> bool:
    return isinstance(result, Timing) or result.kind != "unsupported"


def _add_peer(run: Run, row: Row, case: Case, entry: Entry) -> None:
    ours = run.team.measure(run.ours(entry.threads), case)
    results = {each.way: run.team.measure(entry, each) for each in case.ways}
    row.add_peer(entry.name, _fastest(list(results.values())), run.team.effort)
    results = {way: each for way, each in results.items() if _has_tried(each)}
    for way, theirs in results.items():
        label = f"{entry.name} by {way or 'its own calls'}"
        if isinstance(theirs, Timing) and (way or len(results) > 1):
            row.figures[f"{label}, µs"] = theirs.us
        elif isinstance(theirs, Missing) and theirs.reason and row.peers_us[entry.name]:
            row.lacks(label, theirs)
        agrees_so_far = row.agrees.get(entry.name, True)
        if agrees_so_far and isinstance(ours, Timing) and isinstance(theirs, Timing):
            difference = check.disagreement(case, ours.digest, theirs.digest, theirs.same_grid)
            row.check(entry.name, difference)


def _count_launches(run: Run, row: Row, case: Case, threads: int) -> None:
    counts = run.team.worker(run.ours(threads)).call(Pixfuse.launches, case)
    if isinstance(counts, Missing):
        row.lacks("pixfuse", counts)
    else:
        row.figures["launches"], row.figures["temporaries"] = counts


def _profile(run: Run, row: Row, case: Case) -> None:
    figures = run.team.worker_of(run.ours(), case).call(methodcaller("profile", case))
    if isinstance(figures, Missing):
        row.notes["the profile"] = figures.reason
    else:
        row.figures |= figures


def _beside_peers(run: Run, case: Case, threads: int) -> Row:
    row = run.timed_row(case, threads)
    if case.job.one_launch:
        _count_launches(run, row, case, threads)
    if run.on_photos and run.on_cuda and row.ours_us:
        _profile(run, row, case)
    if case.job in (DEPTH_SCORES, LIDAR_SCORES):
        row.figures["% of the truth valid"] = 100 * float((data.tile(case.inputs[1], 1) > 0).mean())
    for name in run.peers:
        _add_peer(run, row, case, run.entry(name, threads))
    row.compare()
    targets.judge(row)
    return row


def _blank(run: Run, job: str, size: str, threads: int) -> Row:
    row = run.row(job, size, threads)
    row.peers_us = dict.fromkeys(run.peers)
    return row


def _copy(run: Run, threads: int) -> Row:
    size = run.team.effort.rotation_bytes
    row = _blank(run, "copy", f"{size >> 20} MiB", threads)
    if isinstance(bandwidth := run.bandwidth(threads), Missing):
        row.lacks("pixfuse", bandwidth)
    else:
        row.ours_us, row.copy_share = 2 * size / bandwidth, 1
        row.figures["GB/s"] = bandwidth / 1000
    return row


def _mean_of_singles(run: Run, singles: list[Row], threads: int) -> Row:
    """Over the singles that the target's peer has; with no such peer, over all."""
    target = targets.CUDA_SINGLES if run.on_cuda else targets.CPU_SINGLES
    rivals = [target.peer] if target.peer else run.peers
    row = _blank(run, "singles, geometric mean", "4K", threads)
    compared = [single for single in singles if single.over(*rivals)]
    if times := [single.ours_us for single in compared or singles if single.ours_us]:
        row.ours_us = geometric_mean(times)
    for name in run.peers:
        if compared and all(single.peers_us[name] for single in compared):
            row.peers_us[name] = geometric_mean(single.peers_us[name] or 0 for single in compared)
    if compared:
        row.ratio = geometric_mean(single.over(*rivals) or 0 for single in compared)
    if run.on_cuda or (run.on_cpu and threads == CORES):
        sound = not any(single.faulty for single in singles)
        row.judge(str(target), at_least(row.ratio, target.times), sound)
    return row


def _prepare(run: Run, chosen: list[Case], threads: int) -> None:
    peers = [run.entry(name, threads) for name in run.peers]
    run.team.prepare([run.ours(threads), *peers], [each for case in chosen for each in case.ways])


def with_peers(run: Run, kind: str) -> Run:
    """Less the peers that have none of these jobs, whose absence would leave a target unknown."""
    return replace(run, peers=[name for name in run.peers if kind in PEERS[name].jobs.split()])


def plain_rows(run: Run, chosen: list[Case]) -> Iterator[Row]:
    for threads in run.threads if chosen else []:
        _prepare(run, chosen, threads)
        yield from (_beside_peers(run, case, threads) for case in chosen)


def other_rows(run: Run) -> Iterator[Row]:
    return plain_rows(with_peers(run, "others"), main_cases(run, OTHERS))


def filter_rows(run: Run) -> Iterator[Row]:
    return plain_rows(with_peers(run, "filters"), every_case(run, FILTERS))


def segment_rows(run: Run) -> Iterator[Row]:
    if run.on_cpu and not run.peers_are_named:
        run = replace(run, peers=["PyTorch"])  # the CPU's own peers have no calls for it
    return plain_rows(with_peers(run, "channels"), main_cases(run, SEGMENTS))


def band_rows(run: Run) -> Iterator[Row]:
    return plain_rows(with_peers(run, "channels"), main_cases(run, BANDS))


def geometry_rows(run: Run) -> Iterator[Row]:
    yield from plain_rows(with_peers(run, "warps"), every_case(run, ROTATIONS))
    if run.on_cpu and not run.peers_are_named:
        run = replace(run, peers=[*run.peers, "torchvision"])
    run, chosen = replace(with_peers(run, "photos"), on_photos=True), main_cases(run, ON_PHOTOS)
    if run.on_cuda and chosen:
        _prepare(run, chosen, 1)
        for case in chosen:  # before the profiler has been in any of our processes
            run.team.measure(run.ours(), case)
    if run.on_cuda or run.on_cpu:  # PyTorch has no tensors on OpenCL
        yield from plain_rows(run, chosen)


def rows(run: Run) -> Iterator[Row]:
    run, chosen = with_peers(run, "others"), cases(run)
    for threads in run.threads if chosen else []:
        _prepare(run, chosen, threads)
        yield _copy(run, threads)
        singles = []
        for case in chosen:
            yield (row := _beside_peers(run, case, threads))
            if case.job in SINGLES and case.size.name == "4K":
                singles.append(row)
        if len(singles) == len(SINGLES):
            yield _mean_of_singles(run, singles, threads)
