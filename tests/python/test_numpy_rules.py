"""Axes, shapes and dtypes, where a user of NumPy expects them to be NumPy's."""

import pickle

import numpy as np
import pixfuse as pf
import pytest

TYPES = "bool uint8 int8 uint16 int16 uint32 int32 int64 float16 float32 float64"
FRAME = np.arange(4 * 5 * 3, dtype=np.float32).reshape(4, 5, 3)


def same(result, expected):
    np.testing.assert_array_equal(np.asarray(result), expected, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.quantile(0.5, 0),
        lambda x: x.histogram(4, 0, 60, 1),
        lambda x: x.stats(0),
        lambda x: x.argmax((0, 1)),
        lambda x: x.sum(0, pool="all"),
    ],
)
def test_an_axis_is_not_taken_for_a_mask(call):
    for function in call, pf.fuse(call):
        with pytest.raises(TypeError, match="axis"):
            function(pf.asimage(FRAME))


def test_bf16_is_not_numpys():
    image = pf.cast(FRAME, pf.bf16)
    again = pickle.loads(pickle.dumps(image))
    assert repr(again) == "<pixfuse.Image (4, 5, 3) bf16 on cpu>"
    same(np.asarray(again, "f4"), FRAME)
    assert again.tolist() == FRAME.tolist() and np.max(image) == 59
    for convert in np.asarray, np.sort:
        with pytest.raises(TypeError, match=r'NumPy has no bf16.*cast\("f32"\)'):
            convert(image)
    with pytest.raises(BufferError, match="bf16"):
        memoryview(image)


@pytest.mark.parametrize("name", TYPES.split())
def test_numpy_understands_a_dtype(name):
    array = FRAME.astype(name)
    dtype = pf.asimage(array).dtype
    assert FRAME.astype(dtype).dtype == np.dtype(dtype) == array.dtype
    assert dtype == array.dtype and array.dtype == dtype and dtype == array.dtype.type
    assert pf.cast(FRAME, dtype).dtype is pickle.loads(pickle.dumps(dtype)) is dtype
    assert pf.fuse(lambda a: (a.dtype, a.flip_x().dtype))(array) == (dtype, dtype)
    assert np.dtype(pf.stats(array).dtype) == array.dtype
    assert np.dtype(pf.count(array).dtype) == np.int64


def test_a_dtype_still_equals_its_name():
    assert (np.dtype(pf.f16), np.dtype(pf.u8), np.dtype(pf.i8)) == ("float16", "uint8", "int8")
    assert (pf.u8, str(pf.u8), f"{pf.u8:>3}", {"u8": 1}[pf.u8]) == ("u8", "u8", " u8", 1)
    for other in "i8", pf.i8, np.uint64, np.dtype("u8"), None, 8:
        assert pf.u8 != other


@pytest.mark.parametrize("shape", [(3, 4), (1, 4), (4, 4), (3, 1), (3, 4, 4), (3, 4, 1), (5, 1, 4)])
@pytest.mark.parametrize("numbers", [(1, 2, 1, 2), np.array([1, 2, 1, 2], "f4")])
def test_numbers_go_along_the_last_axis(shape, numbers):
    def shift(found):
        return (found - numbers) / 2 * numbers

    found = np.arange(np.prod(shape), dtype="f4").reshape(shape)
    expected = shift(found).astype("f4")
    same(shift(pf.asimage(found)), expected)
    same(pf.fuse(shift)(found), expected)
    same(pf.evaluate("(a - n) / 2 * (1, 2, 1, 2)", a=found, n=numbers), expected)
    assert pf.fuse(lambda a: shift(a).shape)(found) == expected.shape


def test_other_ways_for_numbers_to_meet_columns():
    rows = np.arange(18, dtype="f4").reshape(3, 6)
    points = rows[:, :2]
    same(pf.clamp(points, (3, 0), (9, 8)), points.clip((3, 0), (9, 8)).astype("f4"))
    same(pf.gt(points, (6, 0)), points > (6, 0))
    same(pf.fuse(lambda a: a.crop(0, 0, 2, 3) * (1, 2))(rows), points * np.float32([1, 2]))
    same(pf.sub(rows[:, :3], pf.min(FRAME)), rows[:, :3] - FRAME.min((0, 1)))
    assert pf.merge(points, points).shape == (3, 2, 2)
    assert pf.mul(rows[:, :3], (1, 2)).shape == (3, 3, 2)  # which NumPy would refuse


def test_an_expression_moves_boxes_and_draws_them():
    boxes = np.array([[1, 2, 2, 2], [3, 3, 2, 1]], "f4")
    drawn = pf.evaluate("a.draw_rects(b - (1, 2, 0, 0), 9)", a=FRAME, b=boxes)
    same(drawn, np.asarray(pf.draw_rects(FRAME, boxes - (1, 2, 0, 0), 9)))
    assert pf.evaluate("merge(b, b, b, b)", b=boxes).shape == (2, 4, 4)
    assert pf.evaluate("stack(b) * (1, 2, 3, 4)", b=boxes).shape == (1, 2, 4, 4)


def test_an_axis_of_one_channel_stays():
    one = FRAME[..., :1]
    for result in pf.mul(one, 2), pf.fuse(lambda a: a + a)(one), pf.evaluate("a * 2", a=one):
        same(result, one * 2)

    def weigh(colour, weight):
        return (colour * weight).gray()

    assert weigh(pf.asimage(FRAME), one).shape == pf.fuse(weigh)(FRAME, one).shape == (4, 5)


@pytest.mark.parametrize("count", [1, 2])
def test_statistics_keep_the_axis_of_a_batch(count):
    boxes = [[0, 0, 2, 2]] * count
    crops = pf.crop_resize(FRAME, boxes, 2, 2)
    for mean in (
        crops.mean(),
        crops.stats().mean,
        crops.mean() * 2,
        pf.mean(np.asarray(crops)),
        pf.fuse(lambda a: a.crop_resize(boxes, 2, 2).mean())(FRAME),
        pf.evaluate("a.crop_resize(b, 2, 2).mean()", a=FRAME, b=boxes),
        pickle.loads(pickle.dumps(crops.mean())),
        pickle.loads(pickle.dumps(crops.stats())).mean,
    ):
        assert mean.shape == np.shape(mean.tolist()) == (count, 3)
    assert crops.argmax().shape == (count, 3, 2)
    assert crops.mean(pool="channels").shape == (count, 1)
    for pooled in (
        crops.mean(pool="batch"),
        crops.stats().merge().mean,
        pf.evaluate('a.mean(pool="batch")', a=crops),
    ):
        assert pooled.shape == (3,)
    assert (pf.asimage(FRAME) - crops.mean(pool="all")).shape == FRAME.shape


@pytest.mark.parametrize("shape", [(4, 5), (4, 5, 1), (4, 5, 3), (1, 4, 5, 1), (1, 4, 5, 3)])
def test_an_npy_has_the_axes_of_its_array(shape):
    array = np.ones(shape, "f4")
    pf.save("a.npy", array)
    same(np.load("a.npy"), array)
    same(pf.load("a.npy"), array)
    same(pickle.loads(pickle.dumps(pf.cast(array, "f16"))), array.astype("f2"))


def test_an_npy_of_one_grey_image_is_a_batch_if_it_is_read_as_one():
    np.save("a.npy", np.ones((1, 4, 5)))
    assert pf.load("a.npy", layout="nhw").shape == (1, 4, 5, 1)
