"""`pixfuse stats` from start to exit, beside other programs and beside decoding alone."""

import json
import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import timing
from ..cases import Size
from ..data import Array
from ..jobs import SMALL, UHD
from ..library import build_folder
from ..report import Row, at_least, at_most
from ..team import CORES
from ..worker import Missing
from .run import Run

DECODER = "decoding alone"
SMALL_FILE_MS = 30


@dataclass(frozen=True)
class Program:
    command: list[str]  # {} is the file
    first_mean: Callable[[str], float] | None  # finds the first channel's mean in the output


def _oiio_mean(output: str) -> float:
    match = re.search(r"Stats Avg: (\S+)", output)
    return float(match[1]) if match else float("nan")


def _programs() -> dict[str, Program]:
    build = build_folder()
    return {
        "pixfuse": Program(
            [str(build / "pixfuse"), "stats", "--device", "cpu", "--json", "{}"],
            lambda output: float(json.loads(output)["mean"][0]),
        ),
        # It saves a table, with a row for all channels and then one for each.
        "vips": Program(
            ["vips", "stats", "{}", ".csv"], lambda output: float(output.splitlines()[1].split()[4])
        ),
        "oiiotool": Program(["oiiotool", "--stats", "{}"], _oiio_mean),
        DECODER: Program([str(build / "pixfuse-bench-decode"), "{}"], None),
    }


def _picture(size: Size) -> Array:
    """Waves under a little noise, from 0 to 1, which compress about as a photograph does."""
    y, x, channel = np.ogrid[: size.height, : size.width, :3]
    waves = np.sin(x / 97 + channel).astype(np.float32) * np.cos(y / 61).astype(np.float32)
    noise = np.random.default_rng(0).random(waves.shape, np.float32)
    picture: Array = 0.48 + 0.4 * waves + 0.03 * noise
    return picture


def _output(command: Sequence[str | Path]) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _write(path: Path, size: Size) -> Missing | None:
    source = path.with_suffix(".npy")
    np.save(source, _picture(size))
    expression = "a.cast(f16)" if path.suffix == ".exr" else "a.convert(u8)"
    try:
        _output([build_folder() / "pixfuse", "run", expression, source, "-o", path])
    except FileNotFoundError:
        return Missing("absent", "the program was not built")
    except subprocess.CalledProcessError as error:
        return Missing("absent", error.stderr)
    return None


def _time(program: Program, path: Path, rounds: int) -> tuple[float, float | None] | Missing:
    if not shutil.which(program.command[0]):
        return Missing("absent", "it is not installed")
    command = [str(path) if word == "{}" else word for word in program.command]
    try:
        output = _output(command)
        mean = program.first_mean(output) if program.first_mean else None
        return timing.median_us(lambda: timing.host_seconds(lambda: _output(command)), rounds), mean
    except subprocess.CalledProcessError as error:
        return Missing("failed", error.stderr)
    except (ValueError, LookupError) as error:
        return Missing("failed", f"its output was not understood: {error}")


def _row(run: Run, path: Path, size: Size) -> Row:
    row = run.row(f"stats of {path.suffix[1:].upper()}", size.name, CORES)
    programs = _programs()
    row.peers_us = dict.fromkeys(list(programs)[1:])
    if problem := _write(path, size):
        row.lacks("pixfuse", problem)
        return row
    our_mean = None
    for name, program in programs.items():
        if isinstance(result := _time(program, path, run.team.effort.rounds), Missing):
            row.lacks(name, result)
        elif name == "pixfuse":
            row.ours_us, our_mean = result
        else:
            row.peers_us[name], mean = result
            if mean is not None and our_mean is not None:
                same = math.isclose(mean, our_mean, rel_tol=1e-3)
                row.check(name, None if same else f"the mean: {mean}, not {our_mean}")
    row.ratio = row.over("vips", "oiiotool")
    return row


def rows(run: Run) -> Iterator[Row]:
    if not run.on_cpu:
        return
    with tempfile.TemporaryDirectory() as folder:
        row = _row(run, Path(folder, "small.png"), SMALL)
        row.judge(f"{SMALL_FILE_MS} ms", at_most(row.ours_us, SMALL_FILE_MS * 1000))
        yield row
        for name in "large.png", "large.exr":
            row = _row(run, Path(folder, name), UHD)
            row.judge(
                "ahead of both, and within 15% of decoding",
                at_least(row.over("vips"), 1),
                at_least(row.over("oiiotool"), 1),
                at_least(row.over(DECODER), 1 / 1.15),
            )
            yield row
