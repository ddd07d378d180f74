"""How the CPU back end gains from threads. The ratio is the gain over one."""

from collections.abc import Iterator
from dataclasses import replace

from .. import check
from ..cases import Case
from ..filters import FAMILIES
from ..geometry import AUGMENT, RAGGED_EVAL, ROTATIONS
from ..jobs import ALL_STATS, DEPTH_ERROR, MEDIAN, PREPROCESS
from ..report import Row
from ..team import CORES
from ..timing import Timing
from .run import Run

COUNTS = sorted({count for count in (2, 4, 8, 16, CORES) if 1 < count <= CORES})
FILTERING = tuple(FAMILIES[name][0] for name in ("blur", "harris", "median filter"))
SCALING = (ALL_STATS, DEPTH_ERROR, MEDIAN, PREPROCESS, *FILTERING, ROTATIONS[0])


def _rows(run: Run, cases: list[Case]) -> Iterator[Row]:
    if cases:
        run.team.prepare([run.ours(count) for count in (1, *COUNTS)], [])
    for case in cases:
        for threads in COUNTS:
            row = run.timed_row(case, threads)
            one, many = (run.team.measure(run.ours(count), case) for count in (1, threads))
            row.add_peer("one thread", one, run.team.effort)
            if isinstance(one, Timing) and isinstance(many, Timing):
                row.check("one thread", check.disagreement(case, many.digest, one.digest))
            row.compare()
            row.figures["threads"] = threads
            yield row


def rows(run: Run) -> Iterator[Row]:
    if run.on_cpu:
        for on_photos, jobs in (False, SCALING), (True, (RAGGED_EVAL, AUGMENT)):
            cases = [Case(job, job.sizes[0]) for job in run.chosen(jobs)]
            yield from _rows(replace(run, on_photos=on_photos), cases)
