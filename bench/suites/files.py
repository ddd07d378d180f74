"""`load` and `save` for each format, from Python and from the shell, beside other libraries."""

import functools
import math
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from .. import timing
from ..cases import Size
from ..jobs import SMALL, UHD
from ..peers.files import PLACES, Filer
from ..pictures import CONTENTS
from ..report import Row
from ..targets import FILES
from ..team import CORES, OURS, Entry, Worker
from ..worker import Missing, explain
from .run import Run

FORMATS = {
    "png": ("photo", "render u8", "depth u16", "mask"),
    "jpg": ("photo",),
    "tif": ("photo", "depth u16", "mask"),
    "exr": ("render f16", "depth f32"),
    "ppm": ("photo",),
    "pgm": ("depth u16",),
    "pfm": ("depth f32",),
    "npy": ("depth f32",),
    "webp": ("photo",),
    "bmp": ("photo",),
    "gif": ("photo",),
    "hdr": ("render f32",),
}
KEYS = [f"{verb} {extension}" for extension in FORMATS for verb in ("load", "save")]
LEVELS = {".png": (1, 3, 6), ".tif": (1, 3, 6), ".exr": (1, 4)}  # of Deflate, up to the default
SAME_SIZE = 1.05
TURN_SECONDS = 0.03


# ---- In a contestant's process ----


def _least(action: Callable[[], float]) -> float:
    """In µs, of as many calls as fit in a turn."""
    end, least = time.perf_counter() + TURN_SECONDS, math.inf
    while time.perf_counter() < end:
        least = min(least, action())
    return least * 1e6


def time_load(filer: Filer, path: Path) -> float:
    return _least(lambda: timing.host_seconds(lambda: filer.load(path)))


def mean_loaded(filer: Filer, path: Path) -> float | None:
    """Of the colours, as some add alpha to a GIF."""
    samples = filer.samples(filer.load(path))
    return None if samples is None else float(np.atleast_3d(samples)[..., :3].mean(dtype=float))


@functools.lru_cache(maxsize=1)
def _held(filer: Filer, picture: Path) -> Any:
    return filer.hold(picture)


def time_save(filer: Filer, picture: Path, path: Path, level: int, replace: bool) -> float:
    def seconds() -> float:
        if not replace:
            path.unlink(missing_ok=True)
        return timing.host_seconds(lambda: filer.save(path, held, level))

    held = _held(filer, picture)
    return _least(seconds)


# ---- Files to start from ----


def _store(folder: Path, content: str, size: Size) -> Path:
    """As `Filer.hold` takes it."""
    import tifffile

    picture = folder / f"{content} {size.name}.npy"
    if not picture.exists():
        samples = np.ascontiguousarray(CONTENTS[content](size))
        np.save(picture, samples)
        tifffile.imwrite(picture.with_suffix(".tif"), samples, metadata=None)
    return picture


def _write_input(picture: Path, path: Path) -> None:
    """By another library than ours, at its usual settings."""
    if path.suffix == ".npy":
        np.save(path, np.load(picture))
        return
    writer = PLACES["Python"]["OpenCV" if path.suffix in (".exr", ".hdr") else "Pillow"]()
    writer.save(path, writer.hold(picture), 6)


# ---- Rows ----

Turn = Callable[[], float | Missing]


def _race(row: Row, turns: Mapping[str, Turn], effort: timing.Effort) -> None:
    """They take turns, so that a busy moment hits all alike, and each one's least time counts.
    After two rounds, those that take twice the best peer's time drop out."""
    times = dict.fromkeys(turns, math.inf)
    for number in range(effort.rounds):
        best = min((us for name, us in times.items() if name != OURS), default=math.inf)
        for name, us in list(times.items()):
            if number >= 2 and name != OURS and us > 2 * best:
                continue
            if isinstance(result := turns[name](), Missing):
                row.lacks(name, result)
                del times[name]
            else:
                times[name] = min(us, result)
    row.ours_us = times.pop(OURS, None)
    row.peers_us |= times


def _check_means(row: Row, means: Mapping[str, float | Missing | None]) -> None:
    for name, mean in means.items():
        if name != OURS and isinstance(mean, float) and isinstance(ours := means.get(OURS), float):
            same = math.isclose(mean, ours, rel_tol=0.01)  # RGBE's rounding is a matter of taste
            row.check(name, None if same else f"the mean: {mean}, not {ours}")


def _load(row: Row, workers: Mapping[str, Worker], path: Path) -> dict[str, Turn]:
    row.figures["KiB"] = path.stat().st_size / 1024
    _check_means(row, {name: each.call(mean_loaded, path) for name, each in workers.items()})
    return {name: functools.partial(each.call, time_load, path) for name, each in workers.items()}


def _save(
    row: Row, workers: Mapping[str, Worker], picture: Path, suffix: str, replace: bool
) -> dict[str, Turn]:
    """A peer gets the lowest level at which its file is as small as ours, or else the highest."""
    turns: dict[str, Turn] = {}
    means = {}
    for name, worker in workers.items():
        path = picture.with_name(f"saved by {name}{suffix}")
        for level in LEVELS.get(suffix, (0,)):
            save = functools.partial(worker.call, time_save, picture, path, level)
            turns[name] = functools.partial(save, replace)
            if isinstance(save(False), Missing):
                break
            kib = row.figures[f"{name} KiB"] = path.stat().st_size / 1024
            if kib <= SAME_SIZE * row.figures.get(f"{OURS} KiB", math.inf):
                break
        means[name] = workers[OURS].call(mean_loaded, path)
    _check_means(row, means)
    return turns


def _fill(
    row: Row, run: Run, team: Mapping[str, Worker], verb: str, suffix: str, picture: Path
) -> None:
    filers = PLACES[team[OURS].entry.device]
    workers = {
        name: worker
        for name, worker in team.items()
        if suffix in (filers[name].reads if verb == "load" else filers[name].writes).split()
    }
    for name in team:
        if name != OURS:
            row.peers_us[name] = None
        if name not in workers:
            row.lacks(name, Missing("unsupported"))
    if verb == "load":
        path = picture.with_name(f"{picture.stem} to load{suffix}")
        if not path.exists():
            _write_input(picture, path)
        turns = _load(row, workers, path)
    else:
        turns = _save(row, workers, picture, suffix, replace=verb == "replace")
    _race(row, turns, run.team.effort)
    row.compare()
    if verb != "replace" and len(workers) > 1:
        row.judge(str(FILES), FILES.verdict(row))


def _jobs(run: Run) -> Iterator[tuple[str, str, str]]:
    """Verbs, extensions and contents. `replace` saves over a file, where we alone wait for the
    disk; it shows that price, and has no target."""
    for key in KEYS:
        verb, extension = key.split()
        writable = f".{extension}" in PLACES["Python"][OURS].writes.split()
        if (run.jobs is None or key in run.jobs) and (verb == "load" or writable):
            yield from ((verb, extension, content) for content in FORMATS[extension])
            if key in ("save jpg", "save png"):
                yield "replace", extension, "photo"


def rows(run: Run) -> Iterator[Row]:
    if not run.on_cpu:
        return
    sizes = [size for size in (SMALL, UHD) if size.name in (run.sizes or ())] or [SMALL, UHD]
    with tempfile.TemporaryDirectory() as folder:
        for place, filers in PLACES.items():
            with ExitStack() as stack:
                team = {
                    name: stack.enter_context(
                        Worker(Entry(name, place), run.team.patience, {}, "bench.peers.files")
                    )
                    for name in filers
                    if name == OURS or name in run.peers or not run.peers_are_named
                }
                for verb, extension, content in _jobs(run):
                    for size in sizes:
                        prefix = "$ " if place == "shell" else ""
                        row = run.row(f"{prefix}{verb} {extension} {content}", size.name, CORES)
                        try:
                            picture = _store(Path(folder), content, size)
                            _fill(row, run, team, verb, f".{extension}", picture)
                        except ModuleNotFoundError as error:  # of what makes the files
                            row.lacks(OURS, explain(error))
                        yield row
