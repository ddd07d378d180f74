"""A step of ICP beside its peers, and a whole frame of examples/track_depth.cpp."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import scene
from ..jobs import SMALL
from ..library import build_folder
from ..report import Row
from ..team import CORES
from ..tracking import ICP
from ..worker import Missing
from . import jobs
from .run import Run

FRAMES = 30
UNITS_IN_A_METRE = 5000


def _frame_us(folder: Path, device: str, threads: int) -> float | Missing:
    """As the example tells it: from the frame in host memory to its pose."""
    program = build_folder() / "track_depth"
    if not program.exists():
        return Missing("absent", "the example was not built")
    environment = os.environ | {"PIXFUSE_DEVICE": device, "PIXFUSE_THREADS": str(threads)}
    done = subprocess.run(
        [program, folder], capture_output=True, text=True, env=environment, check=False
    )
    found = re.search(r"([\d.]+) ms", done.stderr)
    if done.returncode or not found or "lost" in done.stdout:
        return Missing("failed", done.stderr or done.stdout)
    return 1000 * float(found[1])


def rows(run: Run) -> Iterator[Row]:
    if run.on_cpu and not run.peers_are_named:
        run = replace(run, peers=["plain C"])
    yield from jobs.plain_rows(jobs.with_peers(run, "tracking"), jobs.main_cases(run, (ICP,)))
    if not run.chosen([ICP]):
        return
    with tempfile.TemporaryDirectory() as folder:
        for frame in range(FRAMES):
            depth = np.nan_to_num(scene.vertices(SMALL.height, SMALL.width, frame)[..., 2])
            np.save(Path(folder, f"{frame}.npy"), (depth * UNITS_IN_A_METRE).astype(np.uint16))
        for threads in run.threads if run.on_cpu else [CORES]:
            row = run.row("track a frame", SMALL.name, threads)
            row.peers_us = dict.fromkeys(jobs.with_peers(run, "tracking").peers)
            if isinstance(us := _frame_us(Path(folder), run.device, threads), Missing):
                row.lacks("pixfuse", us)
            else:
                row.ours_us = us
            yield row
