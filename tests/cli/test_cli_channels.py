"""Every command on many channels, and results along an axis, against NumPy."""

import numpy as np
import pytest
import tifffile
from cli_support import error, line, lines, noise, npy, pick, run, text


@pytest.fixture(params=[13, 224])
def bands(request):
    """It is in x.npy, x.tif and x.exr."""
    array = noise((9, 11, request.param), np.float32)
    npy("x.npy", array)
    tifffile.imwrite("x.tif", array, photometric="minisblack", planarconfig="contig")
    run("run", "a", "x.npy", "-o", "x.exr")
    return array


def saved(expression, *files):
    run("run", expression, *files, "-o", "out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize("name", ["x.npy", "x.tif", "x.exr"])
def test_info_and_stats(bands, name):
    channels = bands.shape[2]
    assert pick(line("info", name), "width", "height", "channels") == [11, 9, channels]
    assert "alpha" not in text("info", name)
    found = line("stats", name)
    assert found["names"] == line("info", name)["names"]
    assert found["sum"] == bands.sum((0, 1)).tolist()
    assert found["std"] == pytest.approx(bands.astype("f8").std((0, 1)))
    places = bands.reshape(-1, channels).argmax(0)
    assert found["argmax"] == np.stack([places % 11, places // 11], 1).tolist()
    assert line("stats", name, "-e", "a * 2")["max"] == (bands.max((0, 1)) * 2).tolist()
    assert len(text("stats", name).splitlines()) == 2 + channels


def test_channels_are_picked_by_name_or_index(bands):
    found = line("stats", "x.tif", "--channels", "12,G,0,7,5")
    assert found["names"] == ["12", "G", "R", "7", "5"]
    assert found["sum"] == bands.sum((0, 1))[[12, 1, 0, 7, 5]].tolist()
    run("info", "x.tif", "--channels", "0")


def test_a_total_and_its_holes(bands):
    other = np.stack([bands, bands + 1])
    other[1, 4, 3, 10], other[1, 2, 5, 11] = np.nan, -7
    npy("y.npy", other)
    _, second, total = lines("stats", "x.npy", "y.npy", "--total", "--fail-on", "nan", status=1)
    assert [(i, at) for i, at in enumerate(second["first_nan"]) if at[0] >= 0] == [(10, [3, 4])]
    assert total["sum"] == (bands.sum((0, 1)) + np.nansum(other, (0, 1, 2))).tolist()
    assert total["argmin_file"][9:12] == ["x.npy", "x.npy", "y.npy"]
    assert total["argmin"][11] == [5, 2]


def test_diff(bands):
    assert all(line("diff", "x.npy", name)["same"] for name in ("x.tif", "x.exr"))
    other = bands.copy()
    other[2, 3, 1] += 2
    other[2, 3, 12] += 5
    other[4, 0, -1] += 1
    other[7, 7, 9] = np.nan
    found = line("diff", npy("y.npy", other), "x.npy", "-o", "heat.npy", status=1)
    wanted = {"differing": 3, "hole_mismatches": 1, "max_error": 5, "max_at": [3, 2]}
    assert found | wanted | {"channel": "12"} == found
    assert found["mean_error"] == pytest.approx(8 / (bands.size - 1))
    np.testing.assert_array_equal(np.load("heat.npy"), np.abs(other - bands).max(2))


def test_run_prints_a_number_for_each_channel(bands):
    sums, summary = line("run", "a.sum(), a.stats()", "x.tif")
    assert sums == summary["sum"] == bands.sum((0, 1)).tolist()
    npy("batch.npy", [bands, bands * 2])
    assert [each["sum"] for each in line("run", "a.stats()", "batch.npy")] == [
        sums,
        [2 * each for each in sums],
    ]
    assert lines("run", "a.sum()", "--each", "x.npy", "x.tif", "--average")[-1] == sums


def test_run_along_an_axis(bands):
    np.testing.assert_array_equal(saved("a.argmax(axis='channels')", "x.tif"), bands.argmax(2))
    np.testing.assert_array_equal(saved("a.max(axis='y')", "x.tif"), bands.max(0, keepdims=True))
    np.testing.assert_array_equal(
        saved("a - a.min(axis='x')", "x.tif"), bands - bands.min(1, keepdims=True)
    )
    found = line("run", "a.sum(axis='x')", "x.tif")
    assert pick(found, "width", "height", "max") == [1, 9, bands.sum(1).max(0).tolist()]


def test_run_multiplies_by_a_matrix(bands):
    matrix = noise((bands.shape[2], 6), np.float32, seed=2) // 64
    np.testing.assert_array_equal(saved("a @ b", "x.npy", npy("m.npy", matrix)), bands @ matrix)
    np.testing.assert_array_equal(saved(f"a @ {matrix.tolist()}", "x.npy"), bands @ matrix)
    assert str(bands.shape[2]) in error("run", "a @ [[1, 2], [3, 4]]", "x.npy")


def test_an_axis_of_batch_is_no_pooling():
    batch = noise((3, 2, 4, 5))
    npy("x.npy", batch)
    np.testing.assert_array_equal(saved("a.slice('batch', 1, 1)", "x.npy"), batch[1:2], strict=True)
    np.testing.assert_array_equal(
        saved("a.max(axis='batch')", "x.npy"), batch.max(0, keepdims=True), strict=True
    )
    last = "a.slice(axis='batch', start=2, count=1)"
    assert line("run", f"{last}.sum()", "x.npy") == [batch[2].sum((0, 1)).tolist()]
    assert line("run", f"{last}.sum(pool='batch')", "x.npy") == batch[2].sum((0, 1)).tolist()


def test_an_array_that_may_be_a_batch_gets_a_note():
    npy("x.npy", noise((3, 20, 30)))
    for command in ("stats",), ("run", "a.mean()"):
        note = run(*command, "x.npy").stderr.decode()
        assert "20x3 with 30 channels; --layout nhw" in note
        assert not run(*command, "x.npy", "--layout", "hwc").stderr
        assert not run(*command, "x.npy", "--layout", "nhw").stderr
    assert b"(N, C, H, W)" in run("stats", npy("y.npy", noise((2, 3, 20, 30)))).stderr
    assert not run("stats", npy("z.npy", noise((20, 30, 13)))).stderr


def test_bf16():
    npy("x.npy", [[1.00390625, 257, -3.5, np.nan]], "f4")
    wanted = np.array([[1, 256, -3.5, np.nan]], "f4")
    np.testing.assert_array_equal(saved("a.cast(bf16)", "x.npy"), wanted, strict=True)
    found = line("stats", "x.npy", "-e", "a.cast(bf16)")
    assert pick(found, "type", "min", "sum", "nan") == ["bf16", [-3.5], [253.5], [1]]
    assert line("run", "a.cast(bf16).min()", "x.npy") == [-3.5]
    assert "PNG cannot hold bf16" in error("run", "a.cast(bf16)", "x.npy", "-o", "x.png")
