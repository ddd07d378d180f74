"""How the CPU back end gains from threads. The ratio is the gain over one."""

from collections.abc import Iterator

from .. import check
from ..cases import Case
from ..jobs import ALL_STATS, DEPTH_ERROR, MEDIAN, PREPROCESS
from ..report import Row
from ..team import CORES
from ..timing import Timing
from .run import Run

COUNTS = sorted({count for count in (2, 4, 8, 16, CORES) if 1 < count <= CORES})


def rows(run: Run) -> Iterator[Row]:
    if not run.on_cpu:
        return
    for job in run.chosen((ALL_STATS, DEPTH_ERROR, MEDIAN, PREPROCESS)):
        case = Case(job, job.sizes[0])
        for threads in COUNTS:
            row = run.timed_row(case, threads)
            one, many = (run.team.measure(run.ours(count), case) for count in (1, threads))
            row.add_peer("one thread", one, run.team.effort)
            if isinstance(one, Timing) and isinstance(many, Timing):
                row.check("one thread", check.disagreement(case, many.digest, one.digest))
            row.compare()
            row.figures["threads"] = threads
            yield row
