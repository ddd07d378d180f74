"""`pixfuse stats --fail-on nan` over a folder of EXR frames: its time, and its peak memory."""

import math
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..jobs import FULL_HD
from ..library import build_folder
from ..programs import (
    DECODER,
    Command,
    Program,
    oiio_means,
    our_means,
    output_of,
    race,
    write_picture,
)
from ..report import Row, at_least, at_most
from ..team import CORES
from ..worker import Missing
from .run import Run

FRAMES, MANY_FRAMES = 200, 2000
ROUNDS = 3
MOST_GROWTH = 1.1  # of memory: the allocator's own figure varies by some percent
SHARED_OUT = "xargs oiiotool"  # a process for each core, with one thread and a share of the files


def _link(frame: Path, count: int) -> Path:
    """A folder with that many names for one frame."""
    folder = frame.with_name(str(count))
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:04}.exr").hardlink_to(frame)
    return folder


def _check(folder: Path) -> Command:
    options = "--device", "cpu", "--json", "--fail-on", "nan"
    return [build_folder() / "pixfuse", "stats", *options, folder]


def _time(row: Row, folder: Path) -> None:
    files = sorted(folder.iterdir())
    listed = folder.with_suffix(".list")
    listed.write_bytes(b"\0".join(map(bytes, files)))
    shares = f"-0 -P {CORES} -n {math.ceil(len(files) / CORES)} oiiotool --threads 1 --stats"
    programs = {
        "pixfuse": Program(_check(folder), our_means),
        "oiiotool": Program(["oiiotool", "--threads", str(CORES), "--stats", *files], oiio_means),
        # The processes' lines interleave, so they are not read.
        SHARED_OUT: Program(["xargs", "-a", listed, *shares.split()], None, needs="oiiotool"),
        DECODER: Program([build_folder() / "pixfuse-bench-decode", str(CORES), *files], None),
    }
    race(row, programs, ROUNDS)
    row.ratio = row.over("oiiotool", SHARED_OUT)


def _peak_mib(folder: Path) -> float | Missing:
    """Through GNU time, since a child of this process would start with this one's peak."""
    if not shutil.which("time"):
        return Missing("absent", "GNU time is not installed")
    figure = folder.with_suffix(".kib")
    try:
        output_of(["time", "--format=%M", "--output", figure, *_check(folder)])
    except subprocess.CalledProcessError as error:
        return Missing("failed", error.stderr)
    return int(figure.read_text()) / 1024


def _weigh(row: Row, folders: list[Path]) -> None:
    peaks = []
    for folder in folders:
        if isinstance(peak := _peak_mib(folder), Missing):
            row.lacks("pixfuse", peak)
            return
        peaks.append(peak)
        row.figures[f"MiB for {folder.name} frames"] = peak
    row.ratio = peaks[1] / peaks[0]


def rows(run: Run) -> Iterator[Row]:
    if not run.on_cpu:
        return
    time = run.row(f"check {FRAMES} EXR frames", FULL_HD.name, CORES)
    time.peers_us = dict.fromkeys(("oiiotool", SHARED_OUT, DECODER))
    memory = run.row("peak memory of the check", FULL_HD.name, CORES)
    with tempfile.TemporaryDirectory() as scratch:
        frame = Path(scratch, "frame.exr")
        if problem := write_picture(frame, FULL_HD):
            time.lacks("pixfuse", problem)
            memory.lacks("pixfuse", problem)
        else:
            folders = [_link(frame, count) for count in (FRAMES, MANY_FRAMES)]
            _time(time, folders[0])
            _weigh(memory, folders)
    time.judge(
        "1.5× oiiotool, and within 15% of decoding",
        at_least(time.ratio, 1.5),
        at_least(time.over(DECODER), 1 / 1.15),
    )
    memory.judge(
        "the same for ten times the frames, within 10%", at_most(memory.ratio, MOST_GROWTH)
    )
    yield from (time, memory)
