"""Whole programs as contestants, timed from start to exit, and files for them to read."""

import json
import math
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import timing
from .cases import Size
from .data import Array
from .library import build_folder
from .report import Row
from .worker import Missing

DECODER = "decoding alone"
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Program:
    command: Command
    means: Callable[[str], list[float]] | None  # finds each file's first mean in the output
    needs: str = ""  # another program, which the command starts


def our_means(output: str) -> list[float]:
    return [float(json.loads(line)["mean"][0]) for line in output.splitlines()]


def oiio_means(output: str) -> list[float]:
    return [float(mean) for mean in re.findall(r"Stats Avg: (\S+)", output)]


def _picture(size: Size) -> Array:
    """Waves under a little noise, from 0 to 1, which compress about as a photograph does."""
    y, x, channel = np.ogrid[: size.height, : size.width, :3]
    waves = np.sin(x / 97 + channel).astype(np.float32) * np.cos(y / 61).astype(np.float32)
    noise = np.random.default_rng(0).random(waves.shape, np.float32)
    picture: Array = 0.48 + 0.4 * waves + 0.03 * noise
    return picture


def output_of(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def write_picture(path: Path, size: Size) -> Missing | None:
    source = path.with_suffix(".npy")
    np.save(source, _picture(size))
    expression = "a.cast(f16)" if path.suffix == ".exr" else "a.convert(u8)"
    try:
        output_of([build_folder() / "pixfuse", "run", expression, source, "-o", path])
    except FileNotFoundError:
        return Missing("absent", "the program was not built")
    except subprocess.CalledProcessError as error:
        return Missing("absent", error.stderr)
    return None


def _time(program: Program, rounds: int) -> tuple[float, list[float] | None] | Missing:
    if not shutil.which(program.needs or program.command[0]):
        return Missing("absent", "it is not installed")
    try:
        output = output_of(program.command)
        means = program.means(output) if program.means else None
        us = timing.median_us(
            lambda: timing.host_seconds(lambda: output_of(program.command)), rounds
        )
    except subprocess.CalledProcessError as error:
        return Missing("failed", error.stderr)
    except (ValueError, LookupError) as error:
        return Missing("failed", f"its output was not understood: {error}")
    return us, means


def _difference(ours: list[float], theirs: list[float]) -> str | None:
    if len(ours) != len(theirs):
        return f"the number of results: {len(theirs)}, not {len(ours)}"
    for our_mean, mean in zip(ours, theirs, strict=True):
        if not math.isclose(mean, our_mean, rel_tol=1e-3):
            return f"the mean: {mean}, not {our_mean}"
    return None


def race(row: Row, programs: Mapping[str, Program], rounds: int) -> None:
    """Fills in the row's times and checks. pixfuse is the first of the programs."""
    ours = None
    for name, program in programs.items():
        if isinstance(result := _time(program, rounds), Missing):
            row.lacks(name, result)
        elif name == "pixfuse":
            row.ours_us, ours = result
        else:
            row.peers_us[name], theirs = result
            if ours is not None and theirs is not None:
                row.check(name, _difference(ours, theirs))
