"""The host's time for a call from Python: tracing, the plan, a result and a launch."""

import functools
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .. import timing
from ..library import build_folder
from ..peers.contestant import Contestant
from ..report import Row, at_least, at_most
from ..team import Entry
from ..worker import Missing
from .run import Run

BURST = 200  # calls; fewer than the driver queues before it makes the host wait
BURSTS = 51
MOST_US = {"add": 4, "ten operations": 15}  # on our own images


def ten_operations(a: Any, b: Any, gain: float) -> Any:
    error = ((a * gain).keep(0.3, 8) - b).abs()
    return ((error * 2.0 + 1.0).sqrt().clamp(0.0, 4.0) - 0.5).square()


def host_us(_: Contestant, device: str, shape: tuple[int, int], tensors: bool) -> dict[str, float]:
    """Each call makes a new image, and each fused one has a new scalar. Their bursts alternate."""
    sys.path.insert(0, str(build_folder() / "python"))
    import pixfuse as pf

    random = np.random.default_rng(0)
    arrays = [random.integers(0, 9000, shape, np.int16), *random.random((2, *shape), np.float32)]
    a, b, c = (pf.asimage(array).to(device) for array in arrays)
    fused, bursts = pf.fuse(ten_operations), dict[str, Callable[[], None]]()

    def add(function: Callable[[Any, Any], object]) -> None:
        for _call in range(BURST):
            function(b, c)

    def fuse() -> None:
        for i in range(BURST):
            fused(a, b, 0.001 + i * 1e-9)

    if tensors:
        import torch

        a, b, c = (torch.from_dlpack(image).clone() for image in (a, b, c))
        bursts["PyTorch"] = functools.partial(add, torch.add)
    bursts |= {"add": functools.partial(add, pf.add), "ten operations": fuse}
    times: dict[str, list[float]] = {name: [] for name in bursts}
    for _burst in range(BURSTS):
        for name, burst in bursts.items():
            times[name].append(timing.host_seconds(burst) / BURST * 1e6)
            pf.synchronize()
    return {name: statistics.median(samples) for name, samples in times.items()}


def rows(run: Run) -> Iterator[Row]:
    # On the CPU the pixels are the host's time too, so there are few.
    height, width = (8, 8) if run.on_cpu else (224, 224)
    entries = {"images": run.ours()}
    if "PyTorch" in run.peers:
        entries["tensors"] = Entry("PyTorch", run.device, run.threads[-1])
    for inputs, entry in entries.items():
        us = run.team.worker(entry).call(host_us, run.device, (height, width), inputs == "tensors")
        for name, most in MOST_US.items():
            row = run.row(f"Python {name}: {inputs}", f"{width}×{height}")
            if isinstance(us, Missing):
                row.lacks("pixfuse", us)
            else:
                row.ours_us = us[name]
                row.peers_us = {"PyTorch": us["PyTorch"]} if "PyTorch" in us else {}
                row.compare()
            if inputs == "images":
                row.judge(f"{most} µs", at_most(row.ours_us, most))
            elif run.on_cuda and name == "add":
                row.judge("no slower than PyTorch's", at_least(row.ratio, 1))
            yield row
