"""Operations, operators, results and files, against NumPy and the expression language."""

import copy
import inspect
import io
import math
import operator
import os
import pickle
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest

ROOT = Path(__file__).resolve().parents[2]
TABLE = pf._core.operation_table()
TYPES = "bool uint8 int8 uint16 int16 uint32 int32 int64 float16 float32 float64"
equal = np.testing.assert_array_equal


def noise(*shape, dtype=np.uint8, seed=0):
    return np.random.default_rng(seed).integers(1, 100, shape).astype(dtype)


def test_the_stubs_are_current():
    for name, text in runpy.run_path(ROOT / "python/make_stubs.py")["stubs"]().items():
        assert (ROOT / "python/pixfuse" / name).read_text() == text, "run: make generate"


def test_the_c_and_cxx_calls_are_current():
    for path, text in runpy.run_path(ROOT / "python/make_calls.py")["sources"]().items():
        assert path.read_text() == text, "run: make generate"


def check_outputs(function, arguments, expected):
    """Packed and planar, in views of the caller's arrays, around which nothing is written."""
    whole = expected.reshape(expected.shape + (1,) * (expected.ndim == 2))
    for layout, image in ("hwc", expected), ("chw", np.moveaxis(whole, -1, -3)):
        equal(np.asarray(function(*arguments, layout=layout)), image, strict=True)
        parent = np.ones([side + 2 for side in image.shape], image.dtype)
        out = parent[(slice(1, -1),) * image.ndim]
        assert function(*arguments, out=out, layout=layout) is out
        equal(parent, np.pad(image, 1, constant_values=1))


@pytest.mark.parametrize("row", TABLE, ids=[row[0] for row in TABLE])
def test_each_example_agrees_at_once_fused_and_as_text(row):
    name, _, _, text, _, example, parameters = row
    assert text in getattr(pf, name).__doc__
    assert text in getattr(pf.Image, name).__doc__
    names = [parameter[0] for parameter in parameters]
    assert list(inspect.signature(getattr(pf, name)).parameters)[: len(names)] == names

    def python(a, b, c):
        return eval(example, {**vars(pf), "nan": math.nan, "inf": math.inf, "a": a, "b": b, "c": c})

    def plain(result):
        return result.asdict() if isinstance(result, pf.Stats) else np.asarray(result)

    agreed = 0
    for dtype, channels in (np.uint8, 3), (np.float32, 1), (np.uint8, 1), (np.uint8, 4):
        a, b, c = (pf.asimage(noise(130, 250, channels, dtype=dtype, seed=i)) for i in range(3))
        try:
            expected = pf.evaluate(example, a=a, b=b, c=c)
        except ValueError:
            continue  # the example is for another kind of image
        for result in python(a, b, c), pf.fuse(python)(a, b, c):
            assert name == "letterbox_map" or result.dtype == expected.dtype
            np.testing.assert_equal(plain(result), plain(expected))
        if isinstance(expected, pf.Image):
            check_outputs(pf.fuse(python), (a, b, c), np.asarray(expected))
        agreed += 1
    assert agreed


@pytest.mark.parametrize(
    "name",
    ["add", "sub", "mul", "and_", "or_", "xor", "lt", "le", "gt", "ge", "eq", "ne", "truediv"],
)
def test_operators_in_either_order(name):
    op, a, b = getattr(operator, name), noise(5, 7), noise(5, 7, seed=1)
    wide = np.float32 if name == "truediv" else np.int64
    for x, y in (a, b), (a, 9), (9, a), (np.uint8(9), a):
        expected = op(np.asarray(x, wide), np.asarray(y, wide))
        if np.ndim(x):
            equal(op(pf.asimage(x), y), expected)
        if np.ndim(y):
            equal(op(x, pf.asimage(y)), expected)


@pytest.mark.parametrize("op", [operator.floordiv, operator.mod])
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "i8", "f4", "f8"])
def test_floored_division_is_numpys(op, dtype):
    random = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        ends = [0.0, -0.0, 0.1, -0.1, 1, -3, np.inf, -np.inf, np.nan]
        others = random.normal(size=200) * 10.0 ** random.integers(-9, 9, 200)
    else:
        info = np.iinfo(dtype)
        ends = [info.min + (dtype == "i8"), info.max, 0, 1, 7, max(info.min, -1), max(info.min, -7)]
        others = random.integers(info.min, info.max, 200) >> random.integers(0, info.bits, 200)
    values = np.concatenate([np.array(ends, dtype), others.astype(dtype)])
    a, b = np.meshgrid(values, values)
    wide = dtype if values.dtype.kind == "f" else "i8"
    with np.errstate(all="ignore"):
        expected = op(a.astype(wide), b.astype(wide))
    result = np.asarray(op(pf.asimage(a), pf.asimage(b))).reshape(a.shape)
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(
        np.signbit(result[expected == 0]), np.signbit(expected[expected == 0])
    )


@pytest.mark.parametrize(
    "text", ["-7 // 2", "7 % -2", "2 + 9 // 2 * 3 % 5", "-7.5 // 2", "-7.5 % 2"]
)
def test_floored_division_of_plain_numbers_is_pythons(text):
    equal(pf.evaluate(f"a + ({text})", a=np.zeros((1, 1), "f4")), [[eval(text)]])


def test_clamp_takes_either_bound_alone():
    a = noise(5, 7)
    equal(pf.clamp(a, 100), np.maximum(a, 100))
    equal(pf.clamp(a, hi=100), np.minimum(a, 100))
    equal(pf.clamp(a, None, 99.5), np.minimum(a, np.float32(99.5)))


def test_the_other_operators():
    a = noise(5, 7).astype(np.int64)
    x = pf.asimage(a.astype(np.uint8))
    for result, expected in (
        (-x, -a),
        (abs(-x), a),
        (~x, 255 - a),
        (x << 9, a << 9),
        (x >> 2, a >> 2),
    ):
        equal(result, expected)
    np.testing.assert_allclose(x**2, a**2, rtol=1e-6)
    assert operator.eq(x, None) is False


def test_statistics_have_an_axis_for_channels_and_one_for_a_batch():
    a = noise(2, 5, 7, 3)
    equal(pf.sum(a), a.sum((1, 2)))
    assert pf.histogram(a).shape == (2, 3, 256)
    assert pf.max(a[0]).tolist() == a[0].max((0, 1)).tolist()
    assert float(pf.median(a, pool="all")) == np.median(a)
    assert pf.argmax(np.array([[1, 9], [3, 4]], np.uint8)).tolist() == [[1, 0]]
    assert f"{pf.mean(np.array([[1.0, 2.0]])):.2f}" == "1.50"
    assert int(pf.max(np.array([[2**62 + 1]]))) == 2**62 + 1
    assert math.isnan(pf.min(a[0, :, :, 0], mask=np.zeros((5, 7), bool)))


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 3), (2, 5, 7, 3)])
def test_a_statistic_is_the_same_operand_at_once_as_fused(shape):
    def results(a):
        return (a - a.mean()) / a.std(), a - a.min(), a * a.count(), a.sum() / a.count()

    image = pf.asimage(noise(*shape))
    for now, fused in zip(results(image), pf.fuse(results)(image), strict=True):
        assert now.dtype == fused.dtype
        equal(now, fused)


@pytest.mark.parametrize("dtype", [np.uint16, np.int64, np.float32])
def test_a_maximum_of_nothing_is_not_below_anything(dtype):
    def below(a, mask):
        return a.max(mask=mask) < 100

    image, mask = pf.asimage(noise(5, 7, 2, dtype=dtype)), np.full((5, 7, 2), (True, False))
    for result in below(image, mask), pf.fuse(below)(image, mask), image.stats(mask=mask).max < 100:
        assert result.tolist() == [True, False]


def test_stats_merge_and_pickle():
    a = noise(3, 5, 7, 2)
    a[2, 1, 4, 0] = 200
    first, *rest = (pickle.loads(pickle.dumps(pf.stats(image))) for image in a)
    for total in first.merge(*rest), pf.stats(a).merge():
        assert total.images == 3
        equal(total.sum, a.sum((0, 1, 2)))
        np.testing.assert_allclose(total.std, a.std((0, 1, 2)))
        assert (total.argmax[0], total.argmax_image[0]) == ([4, 1], 2)
    equal(pickle.loads(pickle.dumps(pf.sum(a))), a.sum((1, 2)))
    with pytest.raises(ValueError, match="channel"):
        first.merge(pf.stats(noise(5, 7)))


@pytest.mark.parametrize("dtype", TYPES.split())
def test_images_pickle_and_copy(dtype):
    a = noise(5, 7, 3, dtype=dtype)[::-1]
    for again in pickle.loads(pickle.dumps(pf.asimage(a))), copy.deepcopy(pf.asimage(a)):
        equal(np.asarray(again), a, strict=True)
        assert not np.shares_memory(again, a)
    assert np.asarray(pf.cast(noise(2, 2), np.dtype(dtype))).dtype == dtype


def test_lists_come_as_lists_or_arrays():
    a, rects = np.zeros((6, 8, 3), np.uint8), np.array([[1, 2, 3, 2], [6, 0, 1, 1]])
    expected = a.copy()
    expected[2:4, 1:4] = expected[0, 6] = 255, 0, 9
    draw = pf.fuse(lambda a, rects, color: a.draw_rects(rects, color, -1))
    for given in rects, rects.tolist(), np.asfortranarray(rects, np.int32):
        equal(pf.draw_rects(a, given, [255, 0, 9], -1), expected)
        equal(draw(a, given, np.array([255, 0, 9])), expected)
    for none in [], rects[:0]:
        equal(draw(a, none, (255, 0, 9)), a)
    table = np.linspace(0, 1, 256).astype(np.float16)
    equal(np.asarray(pf.lut(expected, table)), table[expected], strict=True)


def test_out_and_layout():
    a, planar = noise(5, 7, 3), np.zeros((3, 5, 7), np.float32)
    assert pf.div(a, 2, out=planar, layout="chw") is planar
    equal(planar, a.transpose(2, 0, 1) / 2)
    equal(pf.div(a, 2, layout="chw"), planar)
    equal(pf.asimage(planar, layout="chw").mul(1, layout="hwc"), a / 2)
    in_place = a.copy()
    pf.flip_x(in_place, out=in_place)
    equal(in_place, a[:, ::-1])
    assert pf.minimum(a, 3, out=a).max() == 3
    assert pf.resize(a[None], 4, 2).shape == (1, 2, 4, 3)


@pytest.mark.parametrize(
    ("call", "error", "fix"),
    [
        (lambda a: pf.asimage(a.astype(np.uint64)), TypeError, "astype"),
        (lambda a: pf.asimage(a.astype(">u2")), TypeError, "byte order"),
        (lambda a: pf.asimage(np.ma.array(a)), TypeError, "filled"),
        (lambda a: pf.asimage(a.ravel()), ValueError, "reshape"),
        (lambda a: pf.asimage(a[None, None, None]), ValueError, "reshape"),
        (lambda a: pf.asimage(a[:0]), ValueError, "height"),
        (lambda a: pf.asimage(noise(3, 5, 4097)), ValueError, 'layout="chw"'),
        (lambda a: pf.asimage([[1]]), TypeError, "numpy.asarray"),
        (lambda a: pf.add(a, a[1:]), ValueError, "add"),
        (lambda a: pf.add(a, "1"), TypeError, "`b` must be an image"),
        (lambda a: pf.add(a, 2**70), OverflowError, "float"),
        (lambda a: pf.add(a), TypeError, "`b` is missing"),
        (lambda a: pf.add(a, 1, 2), TypeError, "too many"),
        (lambda a: pf.add(a, 1, b=2), TypeError, "twice"),
        (lambda a: pf.add(a, 1, out=a), TypeError, "cast"),
        (lambda a: pf.flip_x(a, out=a[1:]), ValueError, r"\(5, 7\)"),
        (lambda a: pf.flip_x(a, out=np.broadcast_to(a, a.shape)), ValueError, "read-only"),
        (lambda a: pf.mean(a, out=a), ValueError, "each image"),
        (lambda a: pf.mean(a, axis=2), ValueError, "axis"),
        (lambda a: pf.cast(a, "u64"), ValueError, "u32"),
        (lambda a: pf.resize(a, 2.5, 2), TypeError, "an int"),
        (lambda a: pf.resize(a, 2, 2, "bilinear"), ValueError, '"linear"'),
        (lambda a: pf.resize(a, 2**24, 2**24), ValueError, "samples"),
        (lambda a: pf.draw_rects(a, [[1, 2], [3]], 0), ValueError, "one length"),
        (lambda a: bool(pf.asimage(a) > 1), ValueError, "count_nonzero"),
        (lambda a: float(pf.argmin(a)), TypeError, "tolist"),
        (lambda a: pf.evaluate("a.maen()", a=a), ValueError, "mean"),
        (lambda a: pf.asimage(a).to("tpu"), pf.DeviceError, "cuda"),
        (lambda a: pf.load("none.png"), FileNotFoundError, "none.png"),
        (lambda a: pf.load(__file__), pf.BadFileError, "test_operations"),
        (lambda a: pf.Image(), TypeError, "cannot create"),
    ],
)
def test_mistakes_name_their_fix(call, error, fix):
    with pytest.raises(error, match=fix):
        call(noise(5, 7))


def test_files():
    a = noise(5, 7, 3, dtype=np.uint16)
    pf.save(Path("é.png"), a[:, ::-1])
    equal(pf.load("é.png"), a[:, ::-1])
    equal(pf.load(b"\xc3\xa9.png", channels=["B"]), a[:, ::-1, 2])
    np.save("batch.npy", a)
    assert pf.load("batch.npy", layout="nhw").shape == (5, 7, 3, 1)
    with pytest.raises(ValueError, match="batch"):
        pf.load("batch.npy", max_bytes=10)


def test_the_picture_for_jupyter():
    pillow = pytest.importorskip("PIL.Image")

    def picture(array):
        return np.asarray(pillow.open(io.BytesIO(pf.asimage(array)._repr_png_())))

    a = noise(2, 5, 7, 3)
    equal(picture(a), a[0])
    depth = picture(np.array([[2, 4, np.nan]], np.float32))
    assert depth[0, :, :3].tolist() == [[0, 0, 0], [255, 255, 255], [255, 0, 255]]
    assert picture(noise(2, 4096, dtype=np.uint16)).shape[:2] == (1, 1024)


def test_colours_of_floats_are_scaled_to_be_seen():
    pillow = pytest.importorskip("PIL.Image")

    def picture(array, layout="hwc"):
        png = pf.asimage(np.array(array, "f4"), layout)._repr_png_()
        return np.asarray(pillow.open(io.BytesIO(png)))[..., :3].tolist()

    assert picture([[[0.2, 0.4, 0.6]]]) == [[[51, 102, 153]]]
    assert picture([[[-2, 0, 3]]]) == picture([[[-2]], [[0]], [[3]]], "chw") == [[[0, 102, 255]]]
    assert picture([[[51, 102, 255, 9, 999]]]) == [[[51, 102, 255]]]
    assert picture([[[math.nan] * 3]]) == [[[255, 0, 255]]]
    assert pf.asimage(noise(2, 2))[0]._repr_png_() is None


def test_a_window_needs_a_display(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR":
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(pf.DeviceError, match=r"display|viewer"):
        pf.show("noise", noise(5, 7))


def test_a_window_opens():
    viewer = Path(pf._core.viewer_path()[0]).with_name(pf._core.viewer_path()[1])
    if not viewer.exists() and os.environ.get("CI") != "true":
        pytest.skip("the viewer was not built")
    if not shutil.which("xvfb-run") and os.environ.get("CI") != "true":
        pytest.skip("xvfb-run is not installed")
    program = """if True:
        import numpy as np, pixfuse as pf
        pf.show("depth", np.ones((40, 60), np.float32), "surface", intrinsics=(50, 50, 30, 20))
        assert pf.wait(20) is None and pf._viewer._viewer().pxf_window_is_open(b"depth")
        pf.close()
        assert pf.wait() is None
    """
    subprocess.run(["xvfb-run", "-a", sys.executable, "-c", program], check=True, timeout=60)


@pytest.mark.parametrize("dtype", ["u2", "i4", "f4", "f8"])
@pytest.mark.parametrize("shape", [(90, 70), (3, 130, 130, 1), (600, 500)])
def test_a_long_list_of_quantiles(dtype, shape):
    """So many prefixes share hashes, and widen the digits of a small image."""
    random = np.random.default_rng(5)
    samples = (random.random(shape) ** 3 * 60000).astype(dtype)
    shares = random.random(1024)
    images = samples[None] if len(shape) == 2 else samples[..., 0]
    expected = np.quantile(images.astype("f8"), shares, axis=(1, 2)).T
    found = np.asarray(pf.quantile(samples, shares)).reshape(expected.shape)
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_a_table_that_is_changed_in_place_is_noticed():
    levels, table = np.arange(256, dtype=np.uint8).reshape(16, 16), np.zeros(256, np.uint8)
    for last in 1, 1, 2, 2, 1:
        table[-1] = last
        assert np.asarray(pf.lut(levels, table))[-1, -1] == last
