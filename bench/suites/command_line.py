"""`pixfuse stats` from start to exit, beside other programs and beside decoding alone."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..cases import Size
from ..jobs import SMALL, UHD
from ..library import build_folder
from ..programs import DECODER, Program, oiio_means, our_means, race, write_picture
from ..report import Row, at_least, at_most
from ..team import CORES
from .run import Run

SMALL_FILE_MS = 30


def _vips_means(output: str) -> list[float]:
    """It saves a table, with a row for all channels and then one for each."""
    return [float(output.splitlines()[1].split()[4])]


def _row(run: Run, path: Path, size: Size) -> Row:
    row = run.row(f"stats of {path.suffix[1:].upper()}", size.name, CORES)
    build = build_folder()
    programs = {
        "pixfuse": Program(
            [build / "pixfuse", "stats", "--device", "cpu", "--json", path], our_means
        ),
        "vips": Program(["vips", "stats", path, ".csv"], _vips_means),
        "oiiotool": Program(["oiiotool", "--stats", path], oiio_means),
        DECODER: Program([build / "pixfuse-bench-decode", "1", path], None),
    }
    row.peers_us = dict.fromkeys(list(programs)[1:])
    if problem := write_picture(path, size):
        row.lacks("pixfuse", problem)
    else:
        race(row, programs, run.team.effort.rounds)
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
