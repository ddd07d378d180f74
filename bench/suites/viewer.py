"""The time of one `pxf_show` of a 1080p frame, in a window of that size."""

import os
import shutil
import statistics
import subprocess
from collections.abc import Iterator

from ..library import build_folder
from ..report import Row
from ..team import CORES
from ..worker import Missing
from .run import Run

JOBS = {"rgb": "show RGB u8", "gray": "show gray f32", "surface": "show surface u16"}
VIRTUAL_DISPLAY = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"]
NO_WINDOW = 3


def _time(job: str, run: Run, prefix: list[str]) -> float | Missing:
    program = build_folder() / "pixfuse-bench-update"
    if not program.exists():
        return Missing("absent", "the viewer was not built")
    command = [*prefix, str(program), job, run.device, str(run.team.effort.rounds)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        reason = done.stderr or done.stdout
        return Missing("absent" if done.returncode == NO_WINDOW else "failed", reason)
    return 1e6 * statistics.median(map(float, done.stdout.split()))


def rows(run: Run) -> Iterator[Row]:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    prefix = VIRTUAL_DISPLAY if not has_display and shutil.which("xvfb-run") else []
    for job, name in JOBS.items():
        row = run.row(name, "1080p", CORES)
        if isinstance(result := _time(job, run, prefix), Missing):
            row.lacks("pixfuse", result)
        else:
            row.ours_us = result
            if prefix:
                row.notes["display"] = "Xvfb, where Mesa draws on the CPU"
        yield row
