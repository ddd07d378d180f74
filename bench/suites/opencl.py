"""The large jobs through OpenCL, beside CUDA on the same card."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .. import check, timing
from ..cases import Case
from ..jobs import ALL_STATS, DEPTH_ERROR, LARGE, MAX_AND_SUM, MEDIAN, PREPROCESS
from ..report import Row, at_least
from ..team import OURS, Entry, Worker
from ..timing import Timing
from .run import Run

LEAST_SHARE = 0.8
CASES = (
    *(Case(job, LARGE) for job in (ALL_STATS, MAX_AND_SUM, DEPTH_ERROR, MEDIAN)),
    Case(PREPROCESS, PREPROCESS.sizes[0]),
)


def rows(run: Run) -> Iterator[Row]:
    if not run.on_cuda:
        return
    with tempfile.TemporaryDirectory() as vendors:
        # With NVIDIA's driver as the only one, OpenCL numbers the cards as CUDA does.
        Path(vendors, "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        entry = Entry(OURS, run.device.replace("cuda", "opencl"))
        with Worker(entry, run.team.patience, {"OCL_ICD_VENDORS": vendors}) as worker:
            for case in CASES:
                if run.chosen([case.job]):
                    yield _row(run, worker, case)


def _row(run: Run, worker: Worker, case: Case) -> Row:
    effort = run.team.effort
    opencl = worker.call(timing.measure, case, effort, False)
    cuda = run.team.measure(run.ours(), case)
    row = Row(case.job.name, case.size.name, worker.entry.device)
    row.set_ours(opencl, effort)
    row.add_peer("CUDA", cuda, effort)
    row.compare()
    if isinstance(opencl, Timing) and isinstance(cuda, Timing):
        row.check("CUDA", check.disagreement(case, opencl.digest, cuda.digest))
    row.judge(f"{LEAST_SHARE:.0%} of CUDA's speed", at_least(row.ratio, LEAST_SHARE))
    return row
