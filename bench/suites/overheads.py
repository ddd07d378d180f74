"""What pixfuse costs besides the pixels: the host's time for a run, and its size."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import heap, timing
from ..cases import Case
from ..jobs import ALL_STATS, DEPTH_ERROR, LARGE, PREPROCESS, SMALL
from ..library import build_folder
from ..peers.pixfuse import Pixfuse
from ..report import Row, at_most
from ..worker import Missing
from . import python_call
from .run import Run

BURST = 200  # calls; fewer than the driver queues before it makes the host wait
BURSTS = 51


def host_us(ours: Pixfuse, case: Case) -> tuple[float, float]:
    """For queueing a rebound run, and for a bare launch. Their bursts alternate."""
    assert ours.stream
    launch, kernel = ours.stream.driver.cuLaunchKernel, ours.stream.empty_kernel()

    def bare() -> None:
        ours.device.check(ours.native.pxf_bench_launch(launch, kernel, ours.device.stream, BURST))

    times: tuple[list[float], list[float]] = [], []
    with ours.loaded(case, slots=8):
        for _ in range(BURSTS):
            for samples, burst in zip(times, (lambda: ours.queue(BURST), bare), strict=True):
                samples.append(timing.host_seconds(burst) / BURST * 1e6)
                ours.wait()
    return statistics.median(times[0]), statistics.median(times[1])


def _host_time(run: Run, case: Case) -> Row:
    row = run.row(f"host time: {case.job.name}", case.size.name)
    row.peers_us["bare launch"] = None
    if isinstance(times := run.team.worker(run.ours()).call(host_us, case), Missing):
        row.lacks("pixfuse", times)
    else:
        row.ours_us, row.peers_us["bare launch"] = times
        row.figures["µs more"] = times[0] - times[1]
    row.judge("1 µs over a bare launch", at_most(row.figures.get("µs more"), 1))
    return row


def _scratch(run: Run, case: Case) -> Row:
    row = run.row(f"scratch: {case.job.name}", case.size.name)
    if isinstance(size := run.team.worker(run.ours()).call(Pixfuse.scratch_bytes, case), Missing):
        row.lacks("pixfuse", size)
    else:
        row.figures["KiB per image"] = size / case.size.batch / 1024
    row.judge("1 MiB", at_most(row.figures.get("KiB per image"), 1024))
    return row


def stats_bytes(_: Pixfuse, count: int) -> int:
    """The peak while Python finds and reads the statistics of that many small images."""
    sys.path.insert(0, str(build_folder() / "python"))
    import pixfuse as pf

    images = np.zeros((count, 8, 8, 1), np.uint8)
    return heap.peak_bytes(lambda: pf.stats(images).mean)


def _stats_memory(run: Run, count: int = 100_000) -> Row:
    row = run.row("memory: stats of a batch", f"×{count}")
    if isinstance(size := run.team.worker(run.ours()).call(stats_bytes, count), Missing):
        row.lacks("pixfuse", size)
    else:
        row.figures["bytes per image"] = size / count
    row.judge("1 KiB", at_most(row.figures.get("bytes per image"), 1024))
    return row


def _library_size(run: Run) -> Row:
    row = run.row("core library, stripped", "")
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, "stripped.so")
        subprocess.run(["strip", "-o", stripped, build_folder() / "libpixfuse.so"], check=True)
        row.figures["MB"] = stripped.stat().st_size / 1e6
    row.judge("4 MB", row.figures["MB"] <= 4)
    return row


def rows(run: Run) -> Iterator[Row]:
    for case in Case(ALL_STATS, LARGE), Case(PREPROCESS, PREPROCESS.sizes[0]):
        yield _scratch(run, case)
    if run.on_cpu:
        yield _stats_memory(run)
    yield _library_size(run)
    if run.on_cuda:
        for case in Case(DEPTH_ERROR, SMALL), Case(ALL_STATS, SMALL):
            yield _host_time(run, case)
    if run.on_cpu or run.on_cuda:
        yield from python_call.rows(run)
