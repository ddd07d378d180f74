"""At ten times 4K, time grows with the pixels and scratch memory stays as small."""

from collections.abc import Iterator

from .. import heap
from ..cases import Case, Size
from ..geometry import MIXED_SIZES, ROTATIONS
from ..jobs import ALL_STATS, DEPTH_ERROR, MAX_AND_SUM, MEDIAN, RESIZE_LINEAR, UHD
from ..peers.pixfuse import Pixfuse
from ..report import Row, at_most
from ..worker import Missing
from .run import Run
from .scaling import FILTERING

TENFOLD = Size("10×4K", UHD.width * 5 // 2, UHD.height * 4)
MOST_GROWTH = 12
MOST_SCRATCH_KIB = 1024
GROWING = (
    *(ALL_STATS, MAX_AND_SUM, DEPTH_ERROR, MEDIAN, RESIZE_LINEAR),
    *(*FILTERING, ROTATIONS[0], MIXED_SIZES),
)


def memory_kib(ours: Pixfuse, case: Case) -> dict[str, float]:
    """The workspace, and on the CPU the peak of all that is allocated to build and run the job,
    which also has each thread's frame and tiles."""
    ours.allocate(case, slots=1)
    try:
        peak = heap.peak_bytes(ours.build_and_run)
        sizes = {"workspace": ours.workspace_bytes()}
    finally:
        ours.unload()
    if ours.device.is_cpu:
        sizes["peak"] = peak
    return {name: size / 1024 for name, size in sizes.items()}


def rows(run: Run) -> Iterator[Row]:
    for job in run.chosen(GROWING):
        small, large = Case(job, UHD), Case(job, TENFOLD)
        row = run.timed_row(large)
        row.add_peer("at 4K", run.team.measure(run.ours(), small), run.team.effort)
        if shrink := row.over():
            row.ratio = 1 / shrink
        before, after = (run.team.worker(run.ours()).call(memory_kib, c) for c in (small, large))
        verdicts = [at_most(row.ratio, MOST_GROWTH)]
        if isinstance(before, Missing) or isinstance(after, Missing):
            row.lacks("pixfuse", next(e for e in (before, after) if isinstance(e, Missing)))
        else:
            for name in before:
                row.figures[f"{name} KiB at 4K"] = before[name]
                row.figures[f"{name} KiB at {TENFOLD.name}"] = after[name]
            verdicts.append(after["workspace"] <= MOST_SCRATCH_KIB)
            verdicts.append(after.get("peak", 0) - before.get("peak", 0) <= MOST_SCRATCH_KIB)
        row.judge(f"at most {MOST_GROWTH}× the time, 1 MiB of workspace, 1 MiB more", *verdicts)
        yield row
