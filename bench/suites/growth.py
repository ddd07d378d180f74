"""At ten times 4K, time grows with the pixels and scratch memory stays as small."""

from collections.abc import Iterator

from ..cases import Case, Size
from ..jobs import ALL_STATS, DEPTH_ERROR, MAX_AND_SUM, MEDIAN, RESIZE_LINEAR, UHD
from ..peers.pixfuse import Pixfuse
from ..report import Row, at_most
from ..worker import Missing
from .run import Run

TENFOLD = Size("10×4K", UHD.width * 5 // 2, UHD.height * 4)
MOST_GROWTH = 12
MOST_SCRATCH = 2**20
GROWING = (ALL_STATS, MAX_AND_SUM, DEPTH_ERROR, MEDIAN, RESIZE_LINEAR)


def rows(run: Run) -> Iterator[Row]:
    for job in run.chosen(GROWING):
        small, large = Case(job, UHD), Case(job, TENFOLD)
        row = run.timed_row(large)
        row.add_peer("at 4K", run.team.measure(run.ours(), small), run.team.effort)
        if shrink := row.over():
            row.ratio = 1 / shrink
        for case in small, large:
            scratch = run.team.worker(run.ours()).call(Pixfuse.scratch_bytes, case)
            if isinstance(scratch, Missing):
                row.lacks("pixfuse", scratch)
            else:
                row.figures[f"scratch KiB at {case.size.name}"] = scratch / 1024
        row.judge(
            f"at most {MOST_GROWTH}× the time, and 1 MiB of scratch",
            at_most(row.ratio, MOST_GROWTH),
            at_most(row.figures.get(f"scratch KiB at {TENFOLD.name}"), MOST_SCRATCH / 1024),
        )
        yield row
