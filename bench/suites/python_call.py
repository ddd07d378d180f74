"""The host's time for a fused call from Python: tracing, the plan, a result and a launch."""

import statistics
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import timing
from ..library import build_folder
from ..peers.contestant import Contestant
from ..report import Row, at_most
from ..team import Entry
from ..worker import Missing
from .run import Run

BURST = 200  # calls; fewer than the driver queues before it makes the host wait
BURSTS = 51


def ten_operations(a: Any, b: Any, gain: float) -> Any:
    error = ((a * gain).keep(0.3, 8) - b).abs()
    return ((error * 2.0 + 1.0).sqrt().clamp(0.0, 4.0) - 0.5).square()


def host_us(_: Contestant, device: str, shape: tuple[int, int], tensors: bool) -> float:
    """Each call has a new scalar, and makes a new image."""
    sys.path.insert(0, str(build_folder() / "python"))
    import pixfuse as pf

    random = np.random.default_rng(0)
    arrays = random.integers(0, 9000, shape, np.int16), random.random(shape, np.float32)
    a, b = (pf.asimage(array).to(device) for array in arrays)
    if tensors:
        import torch

        a, b = (torch.from_dlpack(image).clone() for image in (a, b))
    fused = pf.fuse(ten_operations)

    def burst() -> None:
        for i in range(BURST):
            fused(a, b, 0.001 + i * 1e-9)

    times = []
    for _burst in range(BURSTS):
        times.append(timing.host_seconds(burst) / BURST * 1e6)
        pf.synchronize()
    return statistics.median(times)


def rows(run: Run) -> Iterator[Row]:
    # On the CPU the pixels are the host's time too, so there are few.
    height, width = (8, 8) if run.on_cpu else (480, 640)
    entries = {"images": run.ours()}
    if "PyTorch" in run.peers:
        entries["tensors"] = Entry("PyTorch", run.device, run.threads[-1])
    for inputs, entry in entries.items():
        row = run.row(f"Python call: {inputs}", f"{width}×{height}")
        us = run.team.worker(entry).call(host_us, run.device, (height, width), inputs == "tensors")
        if isinstance(us, Missing):
            row.lacks("pixfuse", us)
        else:
            row.ours_us = us
        if inputs == "images":
            row.judge("15 µs", at_most(row.ours_us, 15))
        yield row
