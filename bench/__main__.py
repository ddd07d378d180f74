"""Times pixfuse beside its peers, and says which targets are met. See bench/README.md."""

import argparse
import functools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress

from . import peers
from .channels import BANDS, SEGMENTS
from .filters import FILTERS
from .geometry import ON_PHOTOS, ROTATIONS
from .jobs import JOBS, OTHERS
from .peers import photos
from .peers.contestant import Absent, Contestant, Unsupported
from .report import BESIDE_PEERS, Report, Row
from .suites import (
    chains,
    command_line,
    files,
    growth,
    jobs,
    opencl,
    overheads,
    renders,
    scaling,
    starts,
    tracking,
    viewer,
)
from .suites.run import Run
from .sweep import command as sweep
from .team import CORES, OURS, Team
from .timing import QUICK, Effort
from .tracking import ICP
from .worker import Missing, explain

SUITES: dict[str, Callable[[Run], Iterator[Row]]] = {
    "jobs": jobs.rows,
    "filters": jobs.filter_rows,
    "segment": jobs.segment_rows,
    "bands": jobs.band_rows,
    "geometry": jobs.geometry_rows,
    "tracking": tracking.rows,
    "others": jobs.other_rows,
    "chains": chains.rows,
    "growth": growth.rows,
    "scaling": scaling.rows,
    "starts": starts.rows,
    "overheads": overheads.rows,
    "opencl": opencl.rows,
    "cli": command_line.rows,
    "files": files.rows,
    "renders": renders.rows,
    "viewer": viewer.rows,
}


def _add_list(
    parser: argparse.ArgumentParser, option: str, names: Iterable[str], text: str
) -> None:
    """An option that takes some of the names, with commas between, in any letter case."""
    known = {name.lower().replace(" ", "_"): name for name in names}

    def parse(value: str) -> list[str]:
        words = [word.strip().lower().replace(" ", "_") for word in value.split(",")]
        if unknown := [word for word in words if word not in known]:
            choices = ", ".join(known.values())
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {choices}")
        return [known[word] for word in words]

    choices = ", ".join(known.values())
    parser.add_argument(option, type=parse, metavar="NAME,...", help=f"{choices}. {text}")


def counts(value: str) -> list[int]:
    numbers = sorted({int(word) for word in value.split(",")})
    if numbers[0] < 1:
        raise argparse.ArgumentTypeError("a count is 1 or more")
    return numbers


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        description=__doc__,
        epilog="`python3 -m bench sweep` times every operation, and has options of its own.",
    )
    add = parser.add_argument
    add(
        "--device",
        help="cpu, cuda[:N] or opencl[:N], or several; default: cuda if present, and cpu",
    )
    _add_list(parser, "--suites", SUITES, "Default: all")
    all_jobs = [
        *JOBS,
        *FILTERS,
        *SEGMENTS,
        *BANDS,
        *ROTATIONS,
        *ON_PHOTOS,
        ICP,
        *OTHERS,
        *(chain.job for chain, _ in chains.PAIRS),
        *(case.job for case in starts.STARTS),
    ]
    keys = [*dict.fromkeys(job.key for job in all_jobs), *files.KEYS]
    _add_list(parser, "--jobs", keys, "Implies the suites that have them")
    sizes = ["main", "all", *(size.name for job in JOBS for size in job.sizes)]
    _add_list(parser, "--sizes", sizes, "For jobs and filters; main is each job's first")
    names = [name for name in peers.PEERS if name != OURS]
    _add_list(parser, "--peers", [*names, "none"], "Default: all that belong on the device")
    add("--threads", type=counts, metavar="N,...", help="on the CPU; default: 1, and all")
    add("--quick", action="store_true", help="only jobs at their main sizes, on less data")
    add("--no-graphs", action="store_true", help="leave out the replayed CUDA graphs")
    add("--json", action="store_true", help="print a line of JSON for each row, not a table")
    add("--output", metavar="FILE", help="write the JSON there too")
    add("--patience", type=float, default=120, metavar="S", help="seconds to wait for one timing")
    add("--repeat", type=int, metavar="N", help="for profilers: just run each case N times")
    options = parser.parse_args()
    if options.quick or options.repeat:
        options.sizes = options.sizes or ["main"]
    if options.jobs:
        options.suites = options.suites or [*BESIDE_PEERS, "chains", "files"]
    options.suites = options.suites or (["jobs"] if options.sizes else list(SUITES))
    return options


def _run(options: argparse.Namespace, team: Team, device: str) -> Run:
    threads = (options.threads or sorted({1, CORES})) if device == "cpu" else [1]
    at_home = [name for name, peer in peers.PEERS.items() if peer.home == device.partition(":")[0]]
    names = [name for name in options.peers or at_home if name != "none"]
    return Run(team, device, threads, names, options.jobs, options.sizes, bool(options.peers))


def rows_of(suite: str, run: Run) -> Iterator[Row]:
    """An error ends the suite with a failed row, and spares the other suites."""
    try:
        yield from SUITES[suite](run)
    except Exception as error:
        row = run.row(f"the rest of {suite}", "")
        row.lacks("pixfuse", explain(error))
        yield row


@functools.cache
def _started(name: str, device: str, threads: int, on_photos: bool) -> Contestant:
    return (photos.start if on_photos else peers.start)(name, device, threads)


def _repeat(run: Run, calls: int, names: list[str]) -> None:
    """In this process, so that a profiler sees these calls and little else."""
    for name in names:
        cases = jobs.cases(run)
        if run.jobs:
            cases += jobs.every_case(run, FILTERS + ROTATIONS)
            cases += jobs.main_cases(run, (*SEGMENTS, *BANDS, ICP, *OTHERS))
            cases += chains.cases(run)
            cases += jobs.main_cases(run, ON_PHOTOS)
        for case in (way for each in cases for way in each.ways):
            with suppress(Unsupported):
                contestant = _started(name, run.device, run.threads[-1], bool(case.job.recipe))
                with contestant.loaded(case, slots=min(calls, 4)):
                    print(f"{name}: {case.key}, {case.size.name}", flush=True)
                    contestant.queue(calls)


def main() -> int:
    if sys.argv[1:2] == ["sweep"]:
        return sweep.main(sys.argv[2:])
    options = _parse()
    started = time.monotonic()
    team = Team(QUICK if options.quick else Effort(), options.patience, not options.no_graphs)
    if options.repeat:
        run = _run(options, team, options.device or "cuda")
        try:
            _repeat(run, options.repeat, run.peers if options.peers and run.peers else [OURS])
        except Absent as error:
            sys.exit(f"Cannot run on {run.device}: {error}")
        return 0

    with ExitStack() as stack:
        stack.callback(team.dismiss)
        copy = stack.enter_context(open(options.output, "w")) if options.output else None
        report = Report(options.json, copy)
        for device in (options.device or "cuda,cpu").split(","):
            run = _run(options, team, device)
            if isinstance(problem := team.worker(run.ours()).start(), Missing):
                print(f"Cannot run on {device}: {problem.reason}", file=sys.stderr)
                if options.device or device == "cpu":
                    return 2
                continue
            for suite in options.suites:
                for row in rows_of(suite, run):
                    report.add(suite, row, team.versions(device, row.threads or 1))
            team.dismiss()
    print(f"\n{report.summary()}. It took {time.monotonic() - started:.0f} s.", file=sys.stderr)
    return int(any(row.faulty for row in report.rows))


if __name__ == "__main__":
    sys.exit(main())
