"""run: the form of its results, and its outputs."""

import io
import os
import pty
from pathlib import Path

import cv2
import numpy as np
import pytest
from cli_support import error, exr, line, lines, noise, npy, pick, plane, read_picture, run, text
from PIL import Image


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    npy("x.npy", [[3, 1], [4, 2]], "u1")
    npy("rgb.npy", [[[9, 2, 7], [4, 5, 6]]], "u1")
    npy("batch.npy", np.arange(4).reshape(2, 1, 2, 1), "u1")


@pytest.mark.parametrize(
    ("expression", "file", "printed"),
    [
        ("(a.min(), a.argmin())", "x.npy", "[[1],[[1,0]]]"),
        ("a.mean()", "x.npy", "[2.5]"),
        ("a.sum()", "rgb.npy", "[13,7,13]"),
        ("a.argmax()", "rgb.npy", "[[0,0],[1,0],[0,0]]"),
        ("a.sum()", "batch.npy", "[[1],[5]]"),
        ("a.sum(pool='batch')", "batch.npy", "[6]"),
        ("(a.argmax(),)", "batch.npy", "[[[[1,0]],[[1,0]]]]"),
        ("a.crop_resize([[0, 0, 2, 2]], 2, 2).sum()", "x.npy", "[[10]]"),
        ("a.crop_resize([[0, 0, 2, 2]], 2, 2).sum(pool='batch')", "x.npy", "[10]"),
        ("stack([a, a]).sum(pool='all')", "x.npy", "[20]"),
        ("a.histogram(2, 1, 4)", "x.npy", "[[2,2]]"),
        ("a.quantile([0.5])", "x.npy", "[[2.5]]"),
        ("a.min(), (a.max(), a.width)", "x.npy", "[[1],[[4],2]]"),
        ("a.min(mask=a > 9), a.argmin(mask=a > 9)", "x.npy", "[[null],[[-1,-1]]]"),
        ("a.mean() / 0", "x.npy", "[null]"),
        ("a.mean() > 2", "x.npy", "[true]"),
        ("(a.cast(i64) + 9007199254740992).min()", "x.npy", "[9007199254740993]"),
        ("-a.max()", "x.npy", "[-4]"),
    ],
)
def test_json(expression, file, printed):
    assert text("run", expression, file, "--json") == printed + "\n"


def test_a_batch_of_one_keeps_its_axis():
    npy("one.npy", np.ones((1, 4, 5, 3), "u1"))
    assert line("run", "(a.max(), a.max(pool='batch'))", "one.npy") == [[[1, 1, 1]], [1, 1, 1]]
    run("run", "a + 1", "one.npy", "-o", "out.npy")
    assert np.load("out.npy").shape == (1, 4, 5, 3)
    run("run", "a.crop_resize([[0, 0, 2, 2]], 3, 2)", "x.npy", "-o", "out.npy")
    assert np.load("out.npy").shape == (1, 2, 3, 1)


def test_text():
    assert text("run", "a.mean()", "rgb.npy") == "6.5  3.5  6.5\n"
    assert text("run", "m = a.max(); (m, a.argmin(), a.histogram(2, 1, 4))", "x.npy") == (
        "m                     4\na.argmin()            (1, 0)\na.histogram(2, 1, 4)  [2, 2]\n"
    )
    assert text("run", "a.sum()", "batch.npy") == "a.sum(), image 0  1\na.sum(), image 1  5\n"
    assert text("run", "a.max()", "--each", "x.npy", "rgb.npy") == "x.npy: 4\nrgb.npy: 9  5  7\n"


def test_image_without_output_gives_its_statistics():
    expected = line("stats", "rgb.npy", "-e", "a * 2")
    del expected["part"]
    assert line("run", "a * 2", "rgb.npy") == expected


def test_stats_as_an_operation():
    assert pick(line("run", "a.stats()", "x.npy"), "sum", "argmax") == [[10], [[0, 1]]]
    assert [image["sum"] for image in line("run", "a.stats()", "batch.npy")] == [[1], [5]]


def test_files_are_named_in_order():
    names = [npy(f"{i}.npy", plane(10**i)) for i in range(3)]
    assert line("run", "(a - b + 2 * c).max()", *names) == [191]
    assert "unknown name 'd'" in error("run", "a + d", *names)
    assert "needs 4, not 3" in error("run", "a + d", *names)
    assert b"--each" in run("run", "a.max()", *names).stderr
    assert "--each" in error("run", "a.max()", *names * 9)


def test_mismatch_gives_both_shapes():
    message = error("run", "a + b", "x.npy", npy("wide.npy", np.zeros((2, 3))))
    assert "2x2" in message
    assert "3x2" in message


def test_output():
    values = noise((6, 5, 3))
    assert text("run", "a.flip_x()", npy("in.npy", values), "-o", "out.PNG") == ""
    assert np.array_equal(read_picture("out.PNG"), values[:, ::-1])


def test_output_beside_statistics():
    assert line("run", "d = a * 2; (d, d.max())", "x.npy", "-o", "d.npy") == ["d.npy", [8]]
    assert np.load("d.npy").tolist() == [[6, 2], [8, 4]]


def test_lists_from_files():
    npy("table.npy", np.arange(256) / 2, "f4")
    assert line("run", "a.lut(b).sum()", "x.npy", "table.npy") == [5]
    draw = "a.draw_rects(b, 0).sum()"
    assert line("run", draw, "x.npy", npy("one.npy", [[0, 0, 2, 1]], "i4")) == [6]
    assert line("run", draw, "x.npy", npy("none.npy", np.zeros((0, 4)), "i4")) == [10]


@pytest.mark.parametrize(
    ("expression", "output", "cause"),
    [
        ("a / 2", "out.png", "a.to_srgb().convert(u8)"),
        ("a", ".", "extension"),
        ("a", "x.npy/out.npy", "Not a directory"),
        ("a", "x.npy/new/{stem}.npy", "Not a directory"),
        ("a", "out.gif", ".png"),
        ("a.mean()", "out.npy", "one image"),
        ("(a, a)", "out.npy", "one image"),
        ("a", "absent/out.npy", "No such file"),
    ],
)
def test_refused_output_leaves_nothing(expression, output, cause):
    before = sorted(os.listdir())
    assert cause in error("run", expression, "x.npy", "-o", output)
    assert sorted(os.listdir()) == before


def test_each():
    for i in range(3):
        npy(f"in/frame.{i}.npy", plane(i, "u1"))
    assert lines("run", "a.max()", "--each", "in") == [[0], [1], [2]]
    run("run", "~a", "--each", "in", "-o", "out/deep/{stem}.png")
    assert [read_picture(f"out/deep/frame.{i}.png").max() for i in range(3)] == [255, 254, 253]


def test_each_in_place():
    run("run", "a + 1", "--each", "x.npy", "rgb.npy", "-o", "{name}")
    assert (np.load("x.npy").sum(), np.load("rgb.npy").sum()) == (14, 39)


def save_pages(name, count):
    pages = np.ones((count, 8, 8), "u1")
    if name.endswith(".pgm"):
        Path(name).write_bytes(b"P5 1 1 255 \x01" * count)
    elif name.endswith(".npy"):
        with Path(name).open("wb") as file:
            for page in pages:
                np.save(file, page)
    elif name == "children.tif":
        with pytest.importorskip("tifffile").TiffWriter(name) as file:
            for index, page in enumerate(pages):
                file.write(page, subifds=count - 1 if index == 0 else None)
    elif name in ("imagej.tif", "truncated.tif"):
        options = {"imagej": name == "imagej.tif", "truncate": count > 1}
        pytest.importorskip("tifffile").imwrite(name, pages, photometric="minisblack", **options)
    else:
        first, *rest = (Image.new("L", (8, 8), 1 + index) for index in range(count))
        first.save(name, "MPO" if name == "x.jpg" else None, save_all=True, append_images=rest)


@pytest.mark.parametrize(
    "name",
    ["x.tif", "children.tif", "imagej.tif", "truncated.tif", "x.png", "x.jpg", "x.pgm", "x.npy"],
)
def test_in_place_does_not_drop_pages(name):
    save_pages(name, 2)
    before = Path(name).read_bytes()
    assert "lose" in error("run", "~a", name, "--part", "0", "-o", name)
    assert Path(name).read_bytes() == before

    # Without --part, either the command is refused or both pages are written.
    if run("run", "~a", name, "-o", name, status=None).returncode == 0:
        assert lines("run", "a.count()", name) == [[[1 if name == "x.pgm" else 64]] * 2]
    else:
        assert Path(name).read_bytes() == before

    save_pages(name, 1)
    run("run", "~a", name, "-o", name)
    assert text("run", "a.max()", name) == "254\n"


def test_a_jpegs_preview_or_trailer_is_no_page():
    Image.new("L", (4, 4)).save("preview.jpg")
    Image.new("L", (8, 8)).save("gains.jpg", comment=b"urn:iso:std:iso:ts:21496:-1")
    pictures = [Path(name).read_bytes() for name in ("preview.jpg", "gains.jpg")]
    for trailer in *pictures, b"\0\0\xff\xd8\xff", b"\xffvideo", b"\0":
        Image.new("L", (8, 8)).save("x.jpg")
        with Path("x.jpg").open("ab") as file:
            file.write(trailer)
        assert run("stats", "x.jpg").stderr == b""


def test_a_tiffs_reduced_copy_or_borrowed_text_is_no_page():
    tifffile = pytest.importorskip("tifffile")
    page = np.ones((32, 32), "u1")
    for name, children in ("chained.tif", None), ("nested.tif", 1):
        with tifffile.TiffWriter(name) as file:
            file.write(page, subifds=children)
            file.write(page[::2, ::2], subfiletype=1)
    Image.fromarray(page).save("frame.tif", description="ImageJ=1.54\nimages=5\n")
    for name in "chained.tif", "nested.tif", "frame.tif":
        assert run("stats", name).stderr == b""


def test_in_place_does_not_drop_channels():
    exr("x.exr", {name: plane(1) for name in "RGBZ"} | {"A": plane(1)})
    before = Path("x.exr").read_bytes()
    assert "lose" in error("run", "a * 2", "x.exr", "-o", "x.exr")
    assert Path("x.exr").read_bytes() == before
    run("run", "a * 2", "x.exr", "-o", "x.exr", "--strip")
    assert line("info", "x.exr")["names"] == list("RGBA")
    assert "lose" in error("run", "a", "rgb.npy", "--channels", "G", "-o", "rgb.npy")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--each", "x.npy", "rgb.npy", "-o", "out.npy"], "{stem}"),
        (["--each", "x.npy", "sub/x.npy", "-o", "new/{stem}.png"], "both"),
        (["--each", "x.npy", "x.npy", "-o", "new/{stem}.png"], "both"),
        (["--each", "x.npy", "x2.npy", "-o", "{stem}2.npy"], "replace the input x2.npy"),
        (["--each", "x.npy", "x2.npy", "-o", "new/../{stem}2.npy"], "replace the input x2.npy"),
        (["--each", "x.npy", "x2.npy", "-o", "here/{stem}2.npy"], "replace the input x2.npy"),
        (["x.npy", "x2.npy", "-o", "./x2.npy"], "replace the input x2.npy"),
        (["x.npy", "x2.npy", "-o", "link.npy"], "replace the input x2.npy"),
    ],
)
def test_clashes_are_refused_before_any_work(arguments, cause):
    npy("sub/x.npy", plane(1))
    before = Path(npy("x2.npy", plane(2))).read_bytes()
    os.symlink(".", "here")
    os.symlink("x2.npy", "link.npy")
    listing = sorted(os.listdir())
    assert cause in error("run", "a", *arguments)
    assert sorted(os.listdir()) == listing
    assert Path("x2.npy").read_bytes() == before


def test_a_kernel_is_written_out_or_comes_from_a_file():
    kernel = np.array([[1, 2, 1, 0, 0], [2, 4, 2, 0, 0], [1, 2, 0, 0, 1]]) / 16
    impulse = np.zeros((7, 9), np.uint8)
    impulse[3, 4] = 1
    files = npy("a.npy", impulse), npy("kernel.npy", kernel)
    rows = "[[1/16, 1/8, 1/16, 0, 0], [1/8, 1/4, 1/8, 0, 0], [1/16, 1/8, 0, 0, 1/16]]"
    run("run", f"a.convolve({rows})", files[0], "-o", "written.npy")
    run("run", "a.convolve(b)", *files, "-o", "loaded.npy")
    for name in "written.npy", "loaded.npy":
        assert np.load(name).tolist() == np.pad(kernel, 2).tolist()
    for mistake in "[[1, 2, 1], [1]]", "[1, 1]", "[]", [[1] * 65], [[1]] * 65:
        assert "`kernel`" in error("run", f"a.correlate({mistake})", files[0])


def test_files_of_mixed_sizes_become_one_batch():
    files = "x.npy", npy("wide.npy", [[10, 20, 30, 40]], "u1")
    assert line("run", "m = batch(a, b); m.width, m.max()", *files) == [[[2], [4]], [[4], [40]]]
    assert line("run", "batch(a).height", "x.npy") == [[2]]
    assert pick(line("run", "batch(a, b) + 1", *files), "width", "max") == [None, [41]]

    run("run", "batch(a, b).center_crop(2, 1)", *files, "-o", "out.npy")
    assert np.load("out.npy").tolist() == [[[[3], [1]]], [[[20], [30]]]]


def test_mixed_sizes_are_not_saved_and_the_file_at_fault_is_counted():
    files = "x.npy", npy("wide.npy", [[10, 20, 30, 40]], "u1")
    assert "resize" in error("run", "batch(a, b)", *files, "-o", "out.npy")
    assert not Path("out.npy").exists()
    assert "images[2]" in error("run", "batch(a, b, c).resize(2, 2)", *files, "rgb.npy")


def test_a_folder_of_formats_that_are_only_read():
    os.mkdir("in")
    for i, extension in enumerate(["bmp", "gif", "webp"]):
        Image.new("RGB", (9, 4), (i, 7, 9)).save(f"in/{i}.{extension}", lossless=True)
    cv2.imwrite("in/3.hdr", np.full((4, 9, 3), [9, 7, 3], "f4"))
    colours = [[i, 7, 9] for i in range(4)]
    assert lines("run", "a.max()", "--each", "in") == colours
    assert [record["min"] for record in lines("stats", "in")] == colours
    run("run", "a", "--each", "in", "-o", "out/{stem}.tif")
    assert [record["same"] for record in lines("diff", "in", "out")] == [True] * 4
    assert "BMP is read but not written" in error("run", "a", "--each", "in", "-o", "{name}")


def test_a_preview_of_linear_light():
    light = {"R": plane(0.2), "G": plane(7), "B": plane(0), "A": plane(1)}
    run("run", "a.to_srgb().convert(u8)", exr("in.exr", light), "-o", "out.png")
    assert read_picture("out.png")[0, 0].tolist() == [124, 255, 0, 255]


def test_an_output_is_refused_before_any_file_is_decoded():
    run("run", "a / 2", npy("in.npy", noise((99, 99, 3))), "-o", "in.exr")
    Path("cut.exr").write_bytes(Path("in.exr").read_bytes()[:-99])
    os.mkdir("folder.png")
    assert "cut off" in error("run", "a", "cut.exr", "-o", "out.exr")
    for expression, output, cause in [
        ("a * 2", "out.png", "cannot hold f32"),
        ("a.rgba().convert(u8), a.max()", "out.jpg", "1 or 3 channels"),
        ("a", "absent/out.exr", "cannot write in its folder"),
        ("a", "folder.png", "is a folder"),
    ]:
        message = error("run", expression, "cut.exr", "-o", output)
        assert cause in message
        assert "cut off" not in message


def test_standard_output_gets_the_image_alone():
    arguments = "run", "a * 2, a.max()", "x.npy", "-o", "-", "--format", "npy"
    done = run(*arguments)
    saved = io.BytesIO(done.stdout)
    assert (np.load(saved).tolist(), saved.read()) == ([[6, 2], [8, 4]], b"")
    assert b"a.max()  4" in done.stderr
    for options in ["--quiet"], ["--each", "--json", "--quiet"]:
        quiet = run(*arguments, *options)
        assert (quiet.stdout, quiet.stderr) == (done.stdout, b"")
    assert line("run", "a.sum()", "-", input=done.stdout) == [20]
    assert not Path("-").exists()
    with open("/dev/full", "wb") as full:
        assert b"No space" in run(*arguments, stdout=full, status=2).stderr


def on_terminal(*arguments, status=0):
    ours, theirs = pty.openpty()
    done = run(*arguments, stdout=theirs, status=status)
    os.write(theirs, b".")
    shown = b""
    while not shown.endswith(b"."):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown[:-1].decode().strip(), done.stderr.decode()


@pytest.mark.parametrize(
    ("expression", "numbers"),
    [
        ("a.sum()", "R 13  G 7  B 13"),
        ("2 * a.max() - a.min()", "R 14  G 8  B 8"),
        ("a.argmax()", "R (0, 0)  G (1, 0)  B (0, 0)"),
        ("a.sum(pool='channels')", "33"),
        ("a.sum().channels(2, 1, 0)", "13  7  13"),
        ("a.channels(2, 1, 0).max()", "7  5  9"),
    ],
)
def test_statistics_name_the_channels_that_they_keep(expression, numbers):
    assert on_terminal("run", expression, "rgb.npy")[0] == numbers
    assert text("run", f"({expression},)", "rgb.npy").split(expression)[1].strip() == numbers


def test_an_image_does_not_go_to_a_terminal():
    shown, message = on_terminal("run", "a", "x.npy", "-o", "-", "--format", "png", status=2)
    assert (shown, "terminal" in message) == ("", True)


def test_format_and_quality():
    npy("in.npy", noise((32, 32, 3)))
    run("run", "a", "in.npy", "-o", "out.data", "--format", "PNG")
    assert Image.open("out.data").format == "PNG"
    run("run", "a", "in.npy", "-o", "out.jpg", "--quality", "30")
    Image.open("out.data").save("pillow.jpg", quality=30)
    assert Image.open("out.jpg").quantization == Image.open("pillow.jpg").quantization
    piped = run("run", "a", "in.npy", "-o", "-", "--format", "jpg", "--quality", "30").stdout
    assert piped == Path("out.jpg").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o -", "give --format"),
        ("-o - --format tga", "--format takes one of"),
        ("-o - --format gif", "GIF is read but not written"),
        ("-o - --format png --each rgb.npy", "one image, not 2"),
        ("-o out.jpg --quality 101", "at most 100"),
        ("-o out.png --quality 50", "--quality is for JPEG"),
        ("--format png", "go with -o"),
    ],
)
def test_mistakes_in_the_encoding(options, cause):
    assert cause in error("run", "a", "x.npy", *options.split())


def test_quiet_leaves_only_errors():
    done = run("run", "a.max()", "x.npy", "x.npy", "--quiet")
    assert (done.stdout, done.stderr) == (b"", b"")
    assert "absent" in error("run", "a.max()", "--each", "x.npy", "absent.npy", "--quiet")
    assert text("diff", "x.npy", npy("y.npy", [[0, 0], [0, 0]], "u1"), "--quiet", status=1) == ""


def test_statistics_of_an_image_name_the_channels_that_were_picked():
    assert line("run", "a * 2", "rgb.npy", "--channels", "B,G")["names"] == ["B", "G"]
