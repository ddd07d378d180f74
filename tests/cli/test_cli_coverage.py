"""A check passes only if it has read all that it was given."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    error,
    exr,
    line,
    lines,
    multipart_exr,
    npy,
    pages,
    pick,
    picture,
    plane,
    run,
)
from PIL import Image


@pytest.fixture
def folders():
    for side in "new", "golden":
        npy(f"{side}/a.npy", plane(1))


def check_both(status):
    """Both checks end with this status. Gives what they said on standard error."""
    checks = ("stats", "new", "--fail-on", "nan"), ("diff", "new", "golden")
    return [run(*check, status=status).stderr.decode() for check in checks]


@pytest.mark.parametrize("name", ["shot/b.npy", ".b.npy", "._b.npy", ".cache/b.npy", "shot/b"])
def test_subfolders_and_hidden_files(folders, name):
    npy(f"new/{name}", plane(np.nan))
    npy(f"golden/{name}", plane(1))
    check_both(1)
    run("diff", "new", "golden", "--recursive", status=1)
    assert len(lines("stats", "new")) == 1


@pytest.mark.parametrize(
    "command",
    [
        ("stats", "new", "--total"),
        ("run", "a.max()", "--each", "new", "--average"),
        ("run", "a.max()", "--pairs", "new", "golden", "--average"),
    ],
)
def test_a_figure_for_all_files_does_not_pass_over_subfolders(folders, command):
    os.makedirs("new/logs/old")
    Path("new/logs/render.log").touch()
    assert run(*command).stderr == b""
    for side in "new", "golden":
        npy(f"{side}/shot/left/b.npy", plane(3))
    assert "--no-recursive" in error(*command)
    assert len(lines(*command, "--recursive")) == 3
    assert len(lines(*command, "--no-recursive")) == 2
    assert b"note: only the top of new" in run(*command[:-1]).stderr
    assert "check" in error("stats", "new", "--fail-on", "nan", "--no-recursive")


def test_what_is_no_picture_is_left_out(folders):
    Path("new/notes.txt").write_text("BMW, GIF and P5 are in the notes")
    Path("new/render.log").touch()
    Path("new/._a.npy").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    npy("new/.git/lfs/objects/1f2e", plane(np.nan))
    os.mkdir("new/empty")
    os.mkfifo("new/commands")
    assert check_both(0) == ["", ""]


@pytest.mark.parametrize(("name", "kind"), [("b.tga", "TGA"), ("b.PCX", "PCX"), ("b", "JPEG2000")])
def test_a_picture_that_cannot_be_read_is_an_error(folders, name, kind):
    Image.new("RGB", (4, 3)).save(f"new/{name}", kind)
    assert all(f"new/{name}" in message for message in check_both(2))
    Image.new("RGB", (4, 3)).save(f"golden/{name}", kind)
    check_both(2)
    run("stats", "new", status=2)
    assert lines("run", "a.max()", "--each", "new", status=2) == [[1], None]
    assert lines("run", "b.max()", "--pairs", "new", "golden", status=2) == [[1], None]


def test_links_are_followed_and_a_broken_one_is_an_error(folders):
    npy("elsewhere/b.npy", plane(np.nan))
    npy("golden/shot/b.npy", plane(1))
    os.symlink("../elsewhere", "new/shot")
    check_both(1)
    os.rename("elsewhere", "unmounted")
    assert all("new/shot" in message for message in check_both(2))
    assert lines("diff", "new", "golden", status=2)[0]["same"]


def test_a_pipe_with_a_pictures_name_is_an_error(folders):
    os.mkfifo("new/b.png")
    assert all("new/b.png" in message for message in check_both(2))


def test_heatmaps_of_subfolders_need_their_own_names(folders):
    for side in "new", "golden":
        npy(f"{side}/shot/a.npy", plane(1))
    assert "put {folder} in -o" in error("diff", "new", "golden", "-o", "heat/{stem}.png")
    assert b"--recursive" in run("run", "a.max()", "--pairs", "new", "golden").stderr


def test_pages_are_parts():
    clean = pages("clean.tif", plane(1), plane(2), plane(3))
    spoilt = pages("nan.tif", plane(1), plane(np.nan), plane(3))
    found = lines("diff", clean, spoilt, status=1)
    assert [pick(page, "part", "same") for page in found] == [[0, True], [1, False], [2, True]]
    run("diff", clean, clean)
    run("diff", clean, pages("short.tif", plane(1), plane(2)), status=1)
    run("diff", npy("first.npy", plane(1)), clean, status=1)
    run("diff", "first.npy", clean, "--part", "0")
    for options in [], ["-e", "a * 1"]:
        done = run("stats", spoilt, "--fail-on", "nan", *options, status=1)
        assert b"nan.tif, part 1: channel Y has 12 NaN" in done.stderr


def test_run_does_not_take_one_part_for_the_file():
    multipart_exr("x.exr", {"left": {"Z": plane(1)}, "right": {"Z": plane(np.nan)}})
    assert "left, right (--part)" in error("run", "a.count_nan()", "x.exr")
    assert line("run", "a.count_nan()", "x.exr", "--part", "right") == [12]


def test_frames_that_cannot_be_decoded_are_an_error():
    first, second = Image.new("L", (4, 3), 1), Image.new("L", (4, 3), 2)
    first.save("x.png", save_all=True, append_images=[second])
    for check in ("stats", "x.png", "--fail-on", "nan"), ("diff", "x.png", "x.png"):
        assert "--part" in error(*check)
        assert run(*check, "--part", "0").stderr == b""
    assert line("info", "x.png")["more_images"]


def mipmap(name, *levels):
    """An uncompressed EXR of one float channel, with a tile for each level of 4x4, 2x2 and 1x1."""
    window = struct.pack("<4i", 0, 0, 3, 3)
    attributes = [
        (b"channels", b"chlist", b"Y\0" + struct.pack("<4i", 2, 0, 1, 1) + b"\0"),
        (b"compression", b"compression", b"\0"),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
        (b"tiles", b"tiledesc", struct.pack("<2IB", 4, 4, 1)),
    ]
    header = struct.pack("<2i", 20000630, 0x202)
    for key, kind, value in attributes:
        header += key + b"\0" + kind + b"\0" + struct.pack("<i", len(value)) + value
    header += b"\0"
    offsets, tiles = b"", b""
    for level, value in enumerate(levels):
        samples = np.full((4 >> level) ** 2, value, "<f4").tobytes()
        offsets += struct.pack("<Q", len(header) + 8 * len(levels) + len(tiles))
        tiles += struct.pack("<5i", 0, 0, level, level, len(samples)) + samples
    Path(name).write_bytes(header + offsets + tiles)
    return name


def test_every_level_of_a_mipmap():
    clean, spoilt = mipmap("clean.exr", 1, 2, 3), mipmap("nan.exr", 1, np.nan, 3)
    assert len(lines("stats", clean, "--fail-on", "nan")) == 1
    for options in [], ["-e", "a * 1"]:
        _, found = lines("stats", spoilt, "--fail-on", "nan", *options, status=1)
        assert pick(found, "level", "nan") == [1, [4]]
    assert b"nan.exr, level 1:" in run("stats", spoilt, "--fail-on", "nan", status=1).stderr
    assert pick(line("diff", clean, spoilt, status=1), "level", "hole_mismatches") == [1, 4]
    assert line("diff", clean, mipmap("last.exr", 1, 2, 4), status=1)["level"] == 2
    assert "level" not in line("diff", clean, clean)

    flat = exr("flat.exr", {"Y": np.ones((4, 4), "f4")})
    assert "levels" in line("diff", flat, clean, status=1)["reason"]
    run("diff", flat, spoilt, "--level", "0")
    run("stats", spoilt, "--fail-on", "nan", "--level", "2")
    assert line("run", "a.sum()", clean, "--level", "1") == [8]
    assert line("info", clean)["levels"] == 3


def test_writing_over_a_mipmap_needs_strip():
    before = Path(mipmap("x.exr", 1, 2, 3)).read_bytes()
    assert "--strip" in error("run", "a * 2", "x.exr", "-o", "x.exr")
    assert Path("x.exr").read_bytes() == before
    run("run", "a * 2", "x.exr", "-o", "x.exr", "--strip")
    assert pick(line("stats", "x.exr"), "max", "width") == [[2], 4]


def test_channels_that_an_expression_does_not_see():
    exr("x.exr", {name: plane(1) for name in "RGB"} | {"Z": plane(np.nan)})
    check = "stats", "x.exr", "-e", "a * 2", "--fail-on"
    assert b"channel Z has 12 NaN" in run(*check, "nan", status=1).stderr
    assert run(*check, "inf").stderr == b""
    assert run(*check, "nan", "--channels", "R").stderr == b""


def test_a_layer_is_checked_in_every_part_that_has_it():
    good, bad = ({"N.x": plane(1), "N.y": plane(value)} for value in (1, np.nan))
    multipart_exr("x.exr", {"color": {"Y": plane(1)}, "left": good, "right": bad})
    found = lines("stats", "x.exr", "--channels", "N", "--fail-on", "nan", status=1)
    assert [pick(part, "part", "nan") for part in found] == [["left", [0, 0]], ["right", [0, 12]]]
    run("info", "x.exr", "--channels", "N")


def test_line_n_is_file_n():
    for name, value in ("1", 1), ("2", 2), ("3", 3):
        picture(f"a/{name}.png", plane(value, "u1"))
    os.truncate("a/2.png", 40)
    assert lines("run", "a.max()", "--each", "a", status=2) == [[1], None, [3]]
    saved = lines("run", "a", "--each", "a", "-o", "b/{name}", status=2)
    assert saved == ["b/1.png", None, "b/3.png"]
    assert lines("run", "b.max()", "--pairs", "a", "b", status=2) == [[1], None, [3]]
