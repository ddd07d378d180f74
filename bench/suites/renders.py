"""`stats --fail-on nan` and `diff --report` over folders of EXR frames: time and peak memory."""

import math
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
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
FAILURES, MANY_FAILURES = 100, 1000
PASSING_FRAMES = 40
ROUNDS = 3
MOST_GROWTH = 1.1  # of memory: the allocator's own figure varies by some percent
SHARED_OUT = "xargs oiiotool"  # a process for each core, with one thread and a share of the files
NO_REPORT = "with no report"


@dataclass(frozen=True)
class Usage:
    seconds: float
    mib: float  # at the peak


def _link(frame: Path, count: int) -> Path:
    """A folder with that many names for one frame."""
    folder = frame.with_name(f"{frame.stem}-{count}")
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


def _usage(command: Command, status: int) -> Usage | Missing:
    """Through GNU time, since a child of this process would start with this one's peak."""
    if not shutil.which("time"):
        return Missing("absent", "GNU time is not installed")
    done = subprocess.run(["time", "--format=%e %M", *command], capture_output=True, text=True)
    if done.returncode != status:
        return Missing("failed", done.stderr)
    seconds, kib = done.stderr.split()[-2:]
    return Usage(float(seconds), int(kib) / 1024)


def _weigh(row: Row, commands: dict[int, Command], status: int = 0) -> None:
    """`commands` are for few frames and for many, by their number."""
    peaks = []
    for count, command in commands.items():
        if isinstance(usage := _usage(command, status), Missing):
            row.lacks("pixfuse", usage)
            return
        peaks.append(usage.mib)
        row.figures[f"MiB for {count} frames"] = usage.mib
        row.figures[f"s for {count} frames"] = usage.seconds
    row.ratio = peaks[1] / peaks[0]


def _diff(a: Path, b: Path, *options: str | Path) -> Command:
    return [build_folder() / "pixfuse", "diff", "--device", "cpu", a, b, *options]


def _weigh_report(row: Row, golden: Path) -> None:
    moved, page = golden.with_stem("moved"), golden.with_name("report.html")
    output_of([build_folder() / "pixfuse", "run", "a.gaussian(1).cast(f16)", golden, "-o", moved])
    commands = {
        count: _diff(_link(moved, count), _link(golden, count), "--report", page)
        for count in (FAILURES, MANY_FAILURES)
    }
    _weigh(row, commands, status=1)
    if page.exists():
        row.figures["MiB of the page"] = page.stat().st_size / 2**20


def _time_passing(row: Row, folder: Path) -> None:
    files = "--report", folder.with_suffix(".html"), "--junit", folder.with_suffix(".xml")
    programs = {
        "pixfuse": Program(_diff(folder, folder, *files), None),
        NO_REPORT: Program(_diff(folder, folder), None),
    }
    race(row, programs, ROUNDS)
    row.ratio = row.over(NO_REPORT)


def rows(run: Run) -> Iterator[Row]:
    if not run.on_cpu:
        return
    time = run.row(f"check {FRAMES} EXR frames", FULL_HD.name, CORES)
    time.peers_us = dict.fromkeys(("oiiotool", SHARED_OUT, DECODER))
    memory = run.row("peak memory of the check", FULL_HD.name, CORES)
    report = run.row("peak memory of a report", FULL_HD.name, CORES)
    passing = run.row(f"report on {PASSING_FRAMES} frames that pass", FULL_HD.name, CORES)
    every_row = time, memory, report, passing
    with tempfile.TemporaryDirectory() as scratch:
        frame = Path(scratch, "frame.exr")
        if problem := write_picture(frame, FULL_HD):
            for row in every_row:
                row.lacks("pixfuse", problem)
        else:
            folders = {count: _link(frame, count) for count in (FRAMES, MANY_FRAMES)}
            _time(time, folders[FRAMES])
            _weigh(memory, {count: _check(folder) for count, folder in folders.items()})
            _weigh_report(report, frame)
            _time_passing(passing, _link(frame, PASSING_FRAMES))
    time.judge(
        "1.5× oiiotool, and within 15% of decoding",
        at_least(time.ratio, 1.5),
        at_least(time.over(DECODER), 1 / 1.15),
    )
    for row in memory, report:
        row.judge("the same for ten times the frames, within 10%", at_most(row.ratio, MOST_GROWTH))
    passing.judge("as fast as with no report, within 5%", at_least(passing.ratio, 1 / 1.05))
    yield from every_row
