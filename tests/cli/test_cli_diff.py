"""diff: its figures, its verdict and its heatmap."""

import os
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    error,
    exr,
    line,
    lines,
    multipart_exr,
    noise,
    npy,
    pick,
    picture,
    plane,
    read_picture,
    run,
    text,
)

NAN, INF = np.nan, np.inf


def diff(a, b, *options, status, dtype="f4"):
    found = line("diff", npy("a.npy", a, dtype), npy("b.npy", b, dtype), *options, status=status)
    assert found["same"] is (status == 0)
    return found


def test_same():
    found = diff(plane(7), plane(7), status=0)
    assert pick(found, "differing", "max_error", "rmse", "psnr") == [0, 0, 0, None]
    assert text("diff", "a.npy", "b.npy") == "a.npy: same\n"


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("i2", 32767), ("f2", 1), ("f8", 1)])
def test_figures(dtype, white):
    a, b = noise((9, 11, 3), seed=1) // 64, noise((9, 11, 3), seed=2) // 64
    b[4, 6, 2], a[4, 6, 2] = 200, 0
    gap = abs(a.astype(float) - b)
    rmse = np.sqrt((gap**2).mean())
    assert diff(a, b, "--tolerance", "1", status=1, dtype=dtype) == {
        "file": "a.npy",
        "part": 0,
        "same": False,
        "differing": (gap > 1).any(2).sum(),
        "max_error": 200,
        "max_at": [6, 4],
        "channel": "B",
        "mean_error": pytest.approx(gap.mean()),
        "rmse": pytest.approx(rmse),
        "psnr": pytest.approx(20 * np.log10(white / rmse)),
        "hole_mismatches": 0,
        "worst": {"at": [6, 4], "channel": "B", "a": 0, "b": 200},
    }
    printed = text("diff", "a.npy", "b.npy", status=1)
    assert "max error         200 at (6, 4) in B" in printed
    assert "worst pixel       0 against 200 at (6, 4) in B" in printed


@pytest.mark.parametrize(
    ("a", "b", "options", "worst"),
    [
        ([[9, 1, NAN]], [[0.0, INF, 2]], [], "1 against inf at (1, 0) in Y"),
        ([[105, 2]], [[100, 1]], ["--relative", "0.1"], "2 against 1 at (1, 0) in Y"),
        (np.float32([[1]]), np.float32([[1 + 2**-23]]), [], "1 against 1.0000001 at"),
        ([[2**62 + 1]], [[2**62]], [], f"{2**62 + 1} against {2**62} at"),
        (np.uint8([[255]]), np.float16([[0.5]]), [], "255 against 0.5 at"),
        ([[[[1]]], [[[2]]]], [[[[1]]], [[[7]]]], [], "2 against 7 at (0, 0) in Y of image 1"),
    ],
)
def test_the_worst_pixel_is_one_that_fails(a, b, options, worst):
    assert worst in text("diff", npy("a.npy", a), npy("b.npy", b), *options, status=1)


def test_min_ssim():
    metrics = pytest.importorskip("skimage.metrics")
    b = noise((30, 40, 3))
    a = b // 2 + noise(b.shape, seed=2) // 4
    settings = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    score = metrics.structural_similarity(a, b, channel_axis=2, **settings)
    loose = "--max-differing", "100%", "--min-ssim"
    found = diff(a, b, *loose, str(score - 0.001), status=0, dtype="u1")
    assert found["ssim"] == pytest.approx(score, abs=1e-4)
    assert f"ssim              {found['ssim']:.7g}" in text("diff", "a.npy", "b.npy", *loose, "0")
    run("diff", "a.npy", "b.npy", *loose, str(score + 0.001), status=1)
    run("diff", "a.npy", "b.npy", "--min-ssim", "0", status=1)  # the pixels still count

    assert line("diff", "b.npy", "b.npy", "--min-ssim", "1")["ssim"] == 1
    in_floats = line("diff", "a.npy", npy("f.npy", b / 255), *loose, "0")
    assert in_floats["ssim"] == pytest.approx(score, abs=1e-4)
    lone = np.pad([[1.0]], (0, 11), constant_values=NAN)  # too few samples for a score
    diff(lone, lone / 2, *loose, "0", status=1)
    assert "at most 1" in error("diff", "a.npy", "b.npy", "--min-ssim", "95")
    assert "11" in error("diff", npy("c.npy", plane(1)), npy("d.npy", plane(2)), *loose, "0")


@pytest.mark.parametrize("channels", [2, 4])
def test_colour_under_a_straight_alpha_of_zero(channels):
    a, b = noise((12, 12, channels), seed=1), noise((12, 12, channels), seed=2)
    a[..., -1] = b[..., -1] = 0
    a[5] = b[5] = 200
    files = picture("a.png", a), picture("b.png", b)
    assert line("diff", *files, "--min-ssim", "1")["max_error"] == 0
    run("diff", npy("a.npy", a), npy("b.npy", b), status=1)  # these declare no alpha

    b[2, 3, -1] = 1
    found = line("diff", picture("a.png", a), picture("b.png", b), "-o", "h.npy", status=1)
    assert found["differing"] == 1 and found["max_error"] > 1
    assert np.argwhere(np.load("h.npy")).tolist() == [[2, 3]]


def test_light_under_a_premultiplied_alpha_of_zero_counts():
    glow = {name: plane(name != "A") for name in "RGBA"}
    run("diff", exr("a.exr", glow), exr("b.exr", glow | {"R": plane(2)}), status=1)


def windowed(name, canvas, left, top, right, bottom):
    """A part of a canvas whose pixel (2, 2) is the top left of a display window of 8x6."""
    stored = canvas[top + 2 : bottom + 3, left + 2 : right + 3].copy()
    window = (left, top), (right, bottom)
    return exr(name, {"Y": stored}, dataWindow=window, displayWindow=((0, 0), (7, 5)))


def test_exrs_are_compared_over_their_display_window():
    canvas = np.zeros((10, 12), "f4")
    canvas[4:6, 5:8] = [[1, 2, 3], [4, 5, 6]]
    tight = windowed("tight.exr", canvas, 3, 2, 5, 3)
    canvas[0, 0] = 9
    for window in (0, 0, 7, 5), (1, 2, 6, 3), (-2, -2, 9, 7):
        run("diff", tight, windowed("loose.exr", canvas, *window))
    run("diff", tight, "loose.exr", "--raw", status=1)

    canvas[7, 3] = 0.5
    files = tight, windowed("loose.exr", canvas, -2, -2, 9, 7)
    found = line("diff", *files, "-o", "h.npy", status=1)
    assert found["worst"] == {"at": [1, 5], "channel": "Y", "a": 0, "b": 0.5}
    assert found["mean_error"] == pytest.approx(0.5 / 48)
    assert np.load("h.npy").shape == (6, 8) and np.argwhere(np.load("h.npy")).tolist() == [[5, 1]]

    outside = windowed("outside.exr", canvas, -2, -2, -1, -1)
    assert line("diff", outside, tight, status=1)["differing"] == 6


def test_positions_count_from_a_data_window_that_both_have():
    canvas = np.ones((10, 12), "f4")
    a = windowed("a.exr", canvas, -2, 1, 4, 3)
    canvas[4, 0] = 5
    run("diff", a, windowed("b.exr", canvas, -2, 1, 4, 3))
    assert line("diff", a, "b.exr", "--raw", status=1)["max_at"] == [0, 1]
    canvas[4, 5] = 2
    found = line("diff", a, windowed("b.exr", canvas, -2, 1, 4, 3), "-o", "h.npy", status=1)
    assert found["max_at"] == [5, 1] and np.argwhere(np.load("h.npy")).tolist() == [[1, 5]]


def test_a_huge_display_window_is_refused():
    exr("a.exr", {"Y": plane(1)}, displayWindow=((0, 0), (10**6, 10**6)))
    assert "display window" in error("diff", "a.exr", "a.exr")
    run("diff", "a.exr", "a.exr", "--raw")


def test_tolerance_and_allowance_include_their_ends():
    a, b = [[0, 0, 0]], [[0, 2, 3]]
    diff(a, b, "--tolerance", "3", status=0)
    diff(a, b, "--tolerance", "2.99999999999", status=1)
    diff(a, b, "--max-differing", "2", status=0)
    diff(a, b, "--max-differing", "1", status=1)


def test_equal_holes_are_equal():
    found = diff([[NAN, INF, -INF, 0.0]], [[NAN, INF, -INF, -0.0]], status=0)
    assert pick(found, "differing", "hole_mismatches", "max_error") == [0, 0, 0]
    assert diff([[NAN]], [[NAN]], status=0)["max_error"] is None


@pytest.mark.parametrize(("a", "b"), [(NAN, 1), (1, INF), (INF, -INF), (NAN, INF)])
def test_hole_against_anything_else_differs(a, b):
    found = diff([[a, 1]], [[b, 1]], "--tolerance", "inf", "--max-differing", "9", status=1)
    assert pick(found, "differing", "hole_mismatches", "max_error") == [1, 1, 0]


@pytest.mark.parametrize(
    ("dtype", "a", "b"), [("f4", 3e38, -3e38), ("f8", 1e308, -1e308), ("i8", 2**62, 2**62 + 1)]
)
def test_extreme_values_differ(dtype, a, b):
    found = diff([[a]], [[b]], status=1, dtype=dtype)
    assert pick(found, "differing", "hole_mismatches", "max_at") == [1, 0, [0, 0]]


@pytest.mark.parametrize("shape", [(4, 3), (3, 4, 3), (2, 3, 4, 1)])
def test_other_shapes_are_a_difference(shape):
    assert diff(plane(0), np.zeros(shape), status=1)["reason"]


def test_types_are_compared_by_brightness():
    values = np.arange(256, dtype="u1").reshape(16, 16)
    npy("u8.npy", values)
    run("diff", "u8.npy", npy("u16.npy", values.astype("u2") * 257))
    run("diff", "u8.npy", npy("f32.npy", values / np.float32(255)))
    run("diff", "u8.npy", npy("f64.npy", values / 255))
    found = line("diff", "u8.npy", npy("dark.npy", values, "u2"), status=1)
    assert found["max_error"] == 65535 - 255


@pytest.mark.parametrize(
    ("a", "b", "gap"),
    [
        (np.uint8(100), np.uint16(101 * 257), 257),
        (np.uint16(101 * 257), np.uint8(100), 1),
        (np.float32(101 / 255), np.uint8(100), 1),
        (np.float64(101 / 65535), np.uint16(100), 1),
        (np.uint8(255), np.float32(0.5), 0.5),
        (np.uint16(1000), np.int32(60000), 59000),
        (np.int16(-3), np.float32(0.5), 3.5),
        (np.uint32(2**32 - 1), np.int32(-1), 2**32),
        (np.True_, np.uint8(255), 254),
    ],
)
def test_errors_are_in_the_units_of_the_second_file(a, b, gap):
    files = npy("a.npy", [[a]]), npy("b.npy", [[b]])
    assert line("diff", *files, "--tolerance", str(gap))["max_error"] == gap
    run("diff", *files, "--tolerance", str(gap * 0.999), status=1)


@pytest.mark.parametrize("dtype", ["i1", "i2", "u4", "i4", "i8"])
def test_other_types_are_compared_by_value(dtype):
    seven = npy("seven.npy", [[7]], dtype)
    for other in "u1", "u2", "f4":
        run("diff", npy("other.npy", [[7]], other), seven)
        run("diff", seven, "other.npy")


@pytest.mark.parametrize(
    ("integer", "real", "gap"),
    [
        (2**53 + 1, 2.0**53, 1),
        (2**63 - 1, 2.0**63, 1),
        (-(2**62) - 3, -(2.0**62), 3),
        (-(2**63), -(2.0**63), 0),
        (2**53 + 2, 2.0**53 + 2, 0),
        (-1, -1 + 2.0**-53, 2.0**-53),
    ],
)
def test_an_i64_keeps_every_digit_against_a_float(integer, real, gap):
    files = npy("a.npy", [[integer]], "i8"), npy("b.npy", [[real]], "f8")
    for order in files, files[::-1]:
        assert line("diff", *order, status=int(gap > 0))["max_error"] == gap


def test_a_float_is_the_same_as_the_integer_that_it_came_from():
    values = np.arange(65536, dtype="u2").reshape(256, 256)
    for dtype in "f4", "f8":
        run("diff", npy("real.npy", values / 65535, dtype), npy("u16.npy", values))
    assert line("diff", npy("a.npy", [[1e308]]), npy("b.npy", [[1]], "u1"), status=1)["differing"]


def test_every_channel_of_an_exr():
    a = {f"c{i:04}": plane(i) for i in range(1500)}
    b = {name: values.copy() for name, values in a.items()}
    b["c0001"][0, 0] += 1
    b["c0700"][0, 0] += 2
    b["c1498"][2, 3] += 5
    b["c1499"][1, 1] = NAN
    found = line("diff", exr("a.exr", a), exr("b.exr", b), "-o", "heat.npy", status=1)
    assert pick(found, "differing", "hole_mismatches", "max_error") == [3, 1, 5]
    assert pick(found, "max_at", "channel") == [[3, 2], "c1498"]
    heat = [[2, 0, 0, 0], [0, NAN, 0, 0], [0, 0, 0, 5]]
    assert np.array_equal(np.load("heat.npy"), heat, equal_nan=True)
    run("diff", "a.exr", "b.exr", "--channels", "c0002,c0003")


def test_names_and_windows_of_an_exr():
    exr("a.exr", {"Y": plane(1)})
    assert "Y" in line("diff", "a.exr", exr("b.exr", {"Z": plane(1)}), status=1)["reason"]
    exr("b.exr", {"Y": plane(1), "Z": plane(1)})
    assert "Z" in line("diff", "a.exr", "b.exr", status=1)["reason"]
    exr("b.exr", {"Y": plane(1)}, dataWindow=((1, 0), (4, 2)))
    assert "window" in line("diff", "a.exr", "b.exr", "--raw", status=1)["reason"]


def test_every_part_of_an_exr():
    one, two = {"Y": plane(1)}, {"Y": plane(2)}
    multipart_exr("a.exr", {"color": one, "depth": one, "old": one})
    multipart_exr("b.exr", {"new": one, "depth": two, "color": one})
    found = lines("diff", "a.exr", "b.exr", status=1)
    assert [pick(part, "file", "part", "same", "differing") for part in found] == [
        ["a.exr", "color", True, 0],
        ["a.exr", "depth", False, 12],
        ["a.exr", "old", False, None],
        ["b.exr", "new", False, None],
    ]


def test_heatmap():
    diff([[0, 0, 0, 0, 0]], [[0, 1, 2, 500, NAN]], "--tolerance", "1", "-o", "h.png", status=1)
    equal, tolerated, slight, worst, hole = read_picture("h.png")[0].tolist()
    assert (equal, tolerated, worst, hole) == ([0, 0, 0], [0, 0, 102], [255] * 3, [255, 0, 255])
    assert slight[0] > 127 and slight[1:] == [0, 0]

    diff(plane(1), plane(2), "--tolerance", "1", "-o", "none.png", status=0)
    assert not Path("none.png").exists()
    assert "replace the input" in error("diff", "a.npy", "b.npy", "-o", "a.npy")


@pytest.mark.parametrize("extension", ["png", "jpg", "exr", "npy"])
def test_a_heatmap_goes_when_its_difference_does(extension):
    def heatmaps_after(status):
        run("diff", "a", "b", "-o", f"heat/{{stem}}.{extension}", status=status)
        return sorted(path.stem for path in Path("heat").iterdir())

    for name in "cut", "mended", "moved", "resized":
        npy(f"a/{name}.npy", plane(1))
        npy(f"b/{name}.npy", plane(2))
    assert heatmaps_after(1) == ["cut", "mended", "moved", "resized"]
    Path(f"heat/other.{extension}").write_bytes(Path(f"heat/moved.{extension}").read_bytes())
    Path("a/cut.npy").write_bytes(b"")
    npy("a/mended.npy", plane(2))
    npy("a/resized.npy", [[1.0]])
    assert heatmaps_after(2) == ["cut", "moved", "other"]


def test_what_is_no_heatmap_stays_in_its_place():
    Path("notes.png").write_text("notes")
    os.symlink(picture("linked.png", noise((3, 4, 3))), "link.png")
    depth, bands = picture("depth.png", plane(1, "u2")), npy("bands.npy", noise((3, 4, 2), "f4"))
    with open("two.npy", "wb") as file:
        np.save(file, plane(1))
        np.save(file, plane(2))
    for path in "notes.png", "link.png", depth, bands, "two.npy":
        diff(plane(1), plane(1), "-o", path, status=0)
        assert Path(path).exists()


def test_folders():
    for name in "1.npy", "2.npy", "3.npy", "4.npy", "5.npy":
        npy(f"a/{name}", plane(1, "u1"))
    picture("a/5.png", plane(9, "u1"))
    npy("b/0.npy", plane(1, "u1"))
    npy("b/1.npy", plane(1, "u1"))
    npy("b/2.npy", plane(2, "u1"))
    picture("b/3.png", plane(1, "u1"))
    picture("b/5.png", plane(9, "u1"))
    found = lines("diff", "a", "b", "-o", "heat/{stem}.png", status=1)
    assert [pick(pair, "file", "same", "differing") for pair in found] == [
        ["b/0.npy", False, None],
        ["a/1.npy", True, 0],
        ["a/2.npy", False, 12],
        ["a/3.npy", True, 0],
        ["a/4.npy", False, None],
        ["a/5.npy", False, None],
        ["a/5.png", True, 0],
    ]
    assert read_picture("heat/2.png").all()
    assert [path.name for path in Path("heat").iterdir()] == ["2.png"]
    summary = text("diff", "a", "b", status=1).splitlines()[-1]
    assert summary == "3 same, 4 different; the worst is b/0.npy"
    assert text("diff", "a", "a").endswith("a/5.png: same\n6 same, 0 different\n")
    assert "{stem}" in error("diff", "a", "b", "-o", "heat.png")
    assert "folder" in error("diff", "a", "b/1.npy")


def test_error_outranks_difference():
    npy("a/1.npy", plane(1))
    npy("b/1.npy", plane(2))
    npy("a/2.npy", plane(1))
    with open("b/2.npy", "w") as file:
        file.write("not an image")
    assert line("diff", "a", "b", status=2)["same"] is False
    assert "0 same, 1 different, 1 could not be checked" in text("diff", "a", "b", status=2)
