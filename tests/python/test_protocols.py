"""Indexing, axes, broadcasting and NumPy's functions, against NumPy itself on seeded random cases.

Each runs at once, fused on an argument, and fused on a computed value, which has no strides.
"""

import math
import pickle
import re
import warnings

import numpy as np
import pixfuse as pf
import pytest

KINDS = [(2, "hwc"), (3, "hwc"), (3, "chw"), (3, "nhw"), (4, "hwc"), (4, "chw")]
each_kind = pytest.mark.parametrize(("rank", "layout"), KINDS)


def noise(random, shape, dtype="f4"):
    return random.integers(0 if dtype == "u1" else -50, 50, shape).astype(dtype)


def some_shape(random, rank):
    return tuple(int(side) for side in random.choice([1, 2, 3, 3, 5, 6], rank))


def same(result, expected, why="", rtol=0):
    assert result.shape == np.shape(expected), why
    found = np.asarray(result)
    assert found.shape == result.shape, why
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol, err_msg=str(why))


def each_way(function, *images):
    def traced(*values):
        result = function(*values)
        return result, result.shape

    def computed(*values):
        return traced(*(value.maximum(value) for value in values))

    yield function(*images)
    for way in traced, computed:
        result, shape = pf.fuse(way)(*images)
        assert result.shape == shape
        yield result


def check(function, images, expected, why="", rtol=0):
    for result in each_way(function, *images):
        same(result, expected, why, rtol)


# ---- Indexing ----


def some_index(random, image):
    items = []
    for letter, side in zip(image.axes, image.shape, strict=True):
        ends = [None, *range(-side - 1, side + 2)]
        choices = [
            int(random.integers(-side, side)),
            slice(None),
            slice(random.choice(ends), random.choice(ends), random.choice([None, 2, -1, -2, 9])),
            random.integers(-side, side, random.integers(1, 7)).tolist(),
        ]
        items.append(choices[random.integers(3 + (letter == "c"))])
    start, stop = sorted(random.integers(len(items) + 1, size=2))
    items = [items, items[:stop], [*items[:start], ..., *items[stop:]]][random.integers(3)]
    if random.random() < 0.3:
        items.insert(random.integers(len(items) + 1), None)
    return tuple(items)


def check_indexing(random, rank, layout, device="cpu"):
    array = noise(random, some_shape(random, rank))
    image = pf.asimage(array, layout).to(device)
    for _ in range(2):  # the second index is of a view
        key = some_index(random, image)
        expected = array[key]
        if expected.size == 0 or expected.ndim > 4:
            with pytest.raises(IndexError, match=r"empty|at most 4"):
                image[key]
            return
        why = image.axes, image.shape, key
        check(lambda x, key=key: x[key], [image], expected, why)
        array, image = expected, image[key]
        same(image + 1, array + 1, why)
        same(pickle.loads(pickle.dumps(image)), array, why)


@each_kind
def test_indexing_is_numpys(rank, layout):
    random = np.random.default_rng(rank)
    for _ in range(60):
        check_indexing(random, rank, layout)


def test_an_index_gives_a_view():
    array = np.zeros((4, 5, 3), "u1")
    image = pf.asimage(array)
    assert np.shares_memory(np.asarray(image[1:, ::-2, 0]), array)
    pf.fill(image[1, ::2], 7, out=image[1, ::2])
    assert array[1, :, 0].tolist() == [7, 0, 7, 0, 7] and array.sum() == 63
    assert (len(image), image.ndim, image.size, image.axes) == (4, 3, 60, "hwc")
    assert [row.tolist() for row in image] == array.tolist()
    assert pf.fuse(lambda x: (len(x), x.ndim, (x + 1).size, len([*x])))(image) == (4, 3, 60, 4)
    sample = image[1, 0, 2]
    assert (int(sample), f"{sample} {sample:02}", range(9)[sample]) == (7, "7 07", 7)
    assert sample == 7 and not sample > 7


def test_a_view_keeps_what_is_still_true_of_its_samples():
    image = pf.asimage(np.zeros((4, 5, 4), "u1"), alpha="straight")
    views = image[1:], image[..., :3], image[..., ::-1], np.asarray(image)
    assert [pf.asimage(view).alpha for view in views] == ["straight", "none", "none", "none"]


@pytest.mark.parametrize(
    ("key", "words"),
    [
        (4, r"index 4 .* axis 0 of the shape \(4, 5, 3\)"),
        ((0, 0, 0, 0), r"too many .* \(4, 5, 3\)"),
        ((..., [0, 3]), r"index 3 .* axis 2"),
        ((..., 0, ...), "only one"),
        ([0, 1], "channels"),
        (slice(2, 2), "empty"),
        (1.0, "float"),
        (True, "bool"),
        ((..., [True, False, True]), "pf.where"),
        (np.ones((4, 5), bool), "pf.where"),
    ],
)
def test_a_wrong_index_says_why(key, words):
    for function in (lambda x: x[key]), pf.fuse(lambda x: x[key]):
        with pytest.raises(IndexError, match=words):
            function(pf.asimage(np.zeros((4, 5, 3))))


def test_a_mask_is_no_index():
    for function in (lambda x: x[x > 0]), pf.fuse(lambda x: x[x > 0]):
        with pytest.raises(IndexError, match=r"pf\.where"):
            function(pf.asimage(np.zeros((4, 5))))


@pytest.mark.parametrize("count", [0, 2])
def test_columns_of_detections_are_boxes(count):
    frame, found = np.zeros((9, 9), "u1"), np.array([[2, 2, 4, 4, 0.9, 7]] * 2)[:count]
    expected = np.asarray(pf.draw_rects(frame, found[:, :4] * 2, 9))
    same(pf.fuse(lambda a, b: a.draw_rects(b[:, :4] * 2, 9))(frame, found), expected)
    if count:
        same(pf.draw_rects(frame, pf.asimage(found[None] * 2)[0, :, :4], 9), expected)


def test_a_traced_statistic_is_indexed_as_its_result_is():
    array = noise(np.random.default_rng(0), (2, 4, 5, 3))
    same(pf.fuse(lambda x: x.max()[1, ::-1])(array), array.max((1, 2))[1, ::-1])


# ---- Axes ----


def reference(name, array, axis, keepdims, mask):
    values = np.where(np.isfinite(array) & mask, array, np.nan).astype("f8")
    settings = {"axis": axis, "keepdims": keepdims}
    with warnings.catch_warnings(action="ignore"):
        return {
            "count": lambda: np.isfinite(values).sum(**settings),
            "l1": lambda: np.nansum(abs(values), **settings),
            "l2": lambda: np.sqrt(np.nansum(values**2, **settings)),
            "any": lambda: np.nan_to_num(values).any(**settings),
            "all": lambda: values.all(**settings),
        }.get(name, lambda: getattr(np, "nan" + name)(values, **settings))()


def check_reduction(random, rank, layout, name, device="cpu"):
    dtype = random.choice(["f4", "f8", "i2", "u1", "i8"])
    array = noise(random, some_shape(random, rank), dtype)
    array[random.random(array.shape) < 0.3] = random.choice([np.nan, 0]) if "f" in dtype else 0
    axis = tuple(int(a) - rank * int(random.integers(2)) for a in random.permutation(rank))
    axis, keepdims = axis[: random.integers(1, rank + 1)], bool(random.integers(2))
    mask = random.random(array.shape) < random.choice([0.5, 1])
    expected = reference(name, array, axis, keepdims, mask)
    if name in ("min", "max") and "f" not in dtype:
        expected = np.nan_to_num(expected)
    images = [pf.asimage(each, layout).to(device) for each in (array, mask)]

    def reduce(x, m):
        return getattr(x, name)(axis, keepdims=keepdims, mask=None if mask.all() else m)

    check(reduce, images, expected, (name, dtype, array.shape, axis), rtol=1e-5)


@each_kind
@pytest.mark.parametrize("name", "sum mean std min max count l1 l2 any all".split())  # noqa: SIM905
def test_axes_are_numpys_and_skip_holes(rank, layout, name):
    random = np.random.default_rng([rank, *name.encode()])
    for _ in range(10):
        check_reduction(random, rank, layout, name)


@each_kind
def test_the_index_of_an_extreme_along_each_axis(rank, layout):
    array = noise(np.random.default_rng(0), (3, 5, 6, 7)[:rank], "i2")
    for axis in range(-rank, rank):
        image = [pf.asimage(array, layout)]
        check(lambda x, axis=axis: x.argmax(axis), image, array.argmax(axis))
        expected = array.argmin(axis, keepdims=True)
        check(lambda x, axis=axis: np.argmin(x, axis=axis, keepdims=True), image, expected)


@each_kind
@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_with_no_axis_an_index_is_into_the_flattened_array(rank, layout, name):
    random = np.random.default_rng(0)
    for dtype in "u1", "i8", "f2", "f4", "f8":
        array = noise(random, some_shape(random, rank), dtype) // 9
        image = [pf.asimage(array, layout)]
        check(getattr(np, name), image, getattr(array, name)())
        expected = getattr(array, name)(keepdims=True)
        check(lambda x: getattr(np, name)(x, keepdims=True), image, expected)
    array = noise(random, (3, 4, 5, 6)[:rank])
    array[0, :3] = math.nan
    check(getattr(np, name), [pf.asimage(array, layout)], getattr(np, "nan" + name)(array))
    check(getattr(np, name), [pf.asimage(array + math.inf, layout)], -1)


def test_sums_of_integers_are_exact_and_fractions_have_the_type_of_a_quotient():
    big = pf.asimage(np.full((2, 3, 2), 2**55 + 1))
    assert big.sum((0, 1)).tolist() == [6 * (2**55 + 1)] * 2
    image = pf.asimage(np.ones((2, 3, 4), "u1"))
    for axis in 0, (0, 1), (1, 2), (0, 1, 2):
        types = [each(axis).dtype for each in (image.sum, image.mean, image.max, image.any)]
        assert types == ["i64", "f32", "u8", "bool"]
    assert np.mean(image).dtype == "f64"


def test_a_named_axis_stays_with_length_1():
    cube = noise(np.random.default_rng(0), (5, 5, 5))
    expected = cube - cube.max(2, keepdims=True)
    check(lambda x: x - x.max(axis="channels"), [pf.asimage(cube)], expected)


def test_a_mask_still_goes_by_position():
    array = np.arange(24, dtype="f4").reshape(2, 4, 3)
    mask = array[..., 0] > 5
    for mean in pf.mean(array, mask), pf.fuse(lambda x, m: x.mean(m))(array, mask):
        same(mean, array[mask].mean(0))
    assert float(pf.sum(array, mask, "all")) == array[mask].sum()
    same(pf.sum(array, np.int64(1)), array.sum(1))
    same(pf.decimate(array, 2, mask), np.asarray(pf.decimate(array, 2, mask=mask)))


# ---- Broadcasting ----


def some_operand(random, shape, device):
    """An array that broadcasts to that shape, and an image of it whose axes mean anything."""
    rank = random.integers(len(shape) + 1)
    own = tuple(side if random.random() < 0.7 else 1 for side in shape[len(shape) - rank :])
    array = noise(random, own)
    extra = random.integers(max(2 - rank, 0), 5 - rank)
    places = sorted(random.choice(rank + extra, extra, replace=False).tolist())
    whole = np.expand_dims(array, places)
    layout = random.choice([layout for rank, layout in KINDS if rank == whole.ndim])
    key = tuple(0 if place in places else slice(None) for place in range(whole.ndim))
    return array, pf.asimage(whole, str(layout)).to(device)[key]


def check_broadcasting(random, device="cpu"):
    shape = some_shape(random, random.integers(1, 5))
    (a, x), (b, y), (c, z) = (some_operand(random, shape, device) for _ in range(3))
    if any(v.num_channels == 1 and v.axes.endswith("hwc") for v in (x, y, z)):
        return  # (H, W, 1) has a rule of its own
    why = [(v.axes, v.shape) for v in (x, y, z)]
    check(lambda x, y: x - y, [x, y], a - b, why)
    check(lambda x, y, z: np.where(x > 0, y, z), [x, y, z], np.where(a > 0, b, c), why)
    if a.ndim:
        numbers = noise(random, shape[-1])
        check(lambda x: x * numbers.tolist(), [x], a * numbers, why)
    if device == "cpu" and b.ndim >= 2 and b.shape[-1] > 1:
        check(lambda x: b + x, [x], a + b, why)


@pytest.mark.parametrize("seed", range(4))
def test_broadcasting_is_numpys(seed):
    random = np.random.default_rng(seed)
    for _ in range(100):
        check_broadcasting(random)


def test_where_numpy_would_refuse_images_meet_pixel_by_pixel():
    random = np.random.default_rng(0)
    colour, grey, square = noise(random, (4, 5, 3)), noise(random, (4, 5)), noise(random, (6, 6))
    planar = pf.asimage(colour.transpose(2, 0, 1), "chw")
    check(pf.mul, [pf.asimage(colour), pf.asimage(grey)], colour * grey[..., None])
    check(pf.add, [planar, pf.asimage(colour)], colour.transpose(2, 0, 1) * 2)
    check(lambda x: x * (1, 2, 3), [planar], (colour * (1, 2, 3)).transpose(2, 0, 1))
    check(pf.add, [pf.asimage(square[..., None]), pf.asimage(square)], square[..., None] * 2)


@pytest.mark.parametrize(
    ("batch", "other"), [((3, 3, 1), (3, 1, 1)), ((5, 1, 1), (1, 1, 1)), ((4, 4, 4), (4, 4, 1))]
)
def test_a_grey_batch_meets_an_array_of_three_axes_as_in_numpy(batch, other):
    random = np.random.default_rng(0)
    a, b = noise(random, batch), noise(random, other)
    check(pf.sub, [pf.asimage(a, "nhw"), pf.asimage(b)], a - b)


def test_a_statistic_is_for_the_channels_whatever_the_width():
    array = noise(np.random.default_rng(0), (3, 4, 3))
    expected = array - array.min((1, 2), keepdims=True)
    check(lambda x: x - x.min(), [pf.asimage(array, "chw")], expected)


@pytest.mark.parametrize(
    ("call", "shapes"),
    [
        (lambda x: x + x[:, 1:], ["(3, 4, 5)", "(3, 3, 5)"]),
        (lambda x: (x + x[:, 1:]).shape, ["(3, 4, 5)", "(3, 3, 5)"]),
        (lambda x: x - x.mean(1), ["(3, 4, 5)", "(3, 5)"]),
        (lambda x: x[0] * [1, 2, 3, 4, 5, 6], ["(4, 5)", "6"]),
        (lambda x: x * [1, 2], ["(3, 4, 5)", "2"]),
        (lambda x: x.mean(mask=np.ones((2, 2))), ["(3, 4, 5)", "(2, 2)"]),
        (lambda x: x.sum(3), ["axis 3", "(3, 4, 5)"]),
        (lambda x: np.mean(x, (0, -4)), ["axis -4", "(3, 4, 5)"]),
        (lambda x: x.sum((0, -3)), ["twice", "(3, 4, 5)"]),
        (lambda x: x @ np.ones((7, 2)), ["(3, 4, 5)", "(7, 2)"]),
        (lambda x: np.matmul(x, [[1, 2]]), ["(3, 4, 5)", "(1, 2)"]),
    ],
)
@pytest.mark.parametrize("layout", ["hwc", "chw", "nhw"])
def test_errors_give_the_shapes(call, shapes, layout):
    for function in call, pf.fuse(call):
        with pytest.raises(ValueError, match=".*".join(map(re.escape, shapes))):
            function(pf.asimage(np.ones((3, 4, 5)), layout))


# ---- Planar images ----


@pytest.mark.parametrize("shape", [(3, 4, 5), (1, 4, 5), (2, 7, 4, 5)])
def test_planar_stays_planar(shape):
    array = noise(np.random.default_rng(0), shape)
    image = pf.asimage(array, "chw")
    assert np.shares_memory(np.asarray(image), array)
    for result in *each_way(lambda x: x * 2, image), pf.evaluate("a * 2", a=image):
        same(result, array * 2)
        assert result.layout == "chw" and np.asarray(result).flags.c_contiguous
    assert image.resize(2, 3).shape == (*shape[:-2], 3, 2)
    assert pf.stack(image, image).shape[1:] == shape[-3:]
    same(image.mul(2, layout="hwc"), np.moveaxis(array * 2, -3, -1))
    for out in np.empty_like(array), pf.asimage(np.empty_like(array), "chw"):
        same(image.mul(2, out=out), array * 2)
    packed = np.empty_like(np.moveaxis(array, -3, -1))
    same(image.mul(2, out=packed), np.moveaxis(array * 2, -3, -1))


def test_out_has_the_shape_of_the_result():
    logits = noise(np.random.default_rng(0), (2, 7, 4, 5))
    image = pf.asimage(logits, "chw")
    for axis in 1, 2, (0, 2, 3), (0, 1, 2, 3):
        out = np.empty(logits.max(axis).shape, "f4")
        same(image.max(axis, out=out), logits.max(axis))
    out = pf.asimage(np.empty((2, 4, 5), "f4"))
    same(image.max(1, out=out), logits.max(1))


# ---- Methods and functions ----


@pytest.mark.parametrize("source", ["f4", "f2", "i2", "u4", "i8", "?"])
def test_astype_is_numpys(source):
    values = [0, 0.9, 1.5, 2.5, 100.7] if "f" in source else [0, 1, 200, 300, 32000]
    array = np.array([values, [-v for v in values]]).astype(source)
    for dtype in "i1", "uint8", np.int16, np.uint32, int, float, "float16", bool:
        held = abs(array) if "f" in source and np.dtype(dtype).kind == "u" else array
        with np.errstate(over="ignore"):
            expected = held.astype(dtype)
        for result in each_way(lambda x, dtype=dtype: x.astype(dtype), pf.asimage(held)):
            np.testing.assert_array_equal(np.asarray(result), expected, strict=True)


MATRIX = np.arange(30, dtype="f4").reshape(5, 6) / 9
FUNCTIONS = """
    x.clip(-3, 4); x.clip(max=2); x % 7; x // 7; +x; 2 - x; np.float32(2) * x
    np.sum(x); np.mean(x); np.std(x); np.max(x); np.amin(x, -1); np.median(x); np.ptp(x, 0)
    np.sum(x, axis=(0, -1), keepdims=True); np.nanmean(x, 0); np.var(x, 1, ddof=1)
    np.std(x, ddof=1); np.percentile(x, 30); np.sum(x, 0, where=x > 0); np.mean(x, 0, np.float64)
    np.any(x > 48, 0); np.all(x > -48); np.count_nonzero(x > 0, axis=-1)
    np.linalg.norm(x, axis=-1); np.linalg.norm(x); x / np.linalg.norm(x, 1, 0, True)
    np.tanh(x / 9); np.exp(x / 50); np.log10(abs(x) + 1); np.log2(abs(x) + 1); np.exp2(x / 9)
    np.sqrt(np.abs(x)); np.sin(x) * np.cos(x); np.tan(x / 50); np.arctan(x); np.arctan2(x, 3)
    np.hypot(x, 2); np.trunc(x / 7); np.rint(x / 7); np.round(x / 7, 2); np.deg2rad(x)
    np.maximum(x, 0); np.minimum(3, x); np.power(x, 2); np.where(x > 0, x, 0.5); np.sign(x)
    np.clip(x, 0, 9); np.clip(x, None, 9); np.logical_and(x, x > 0); np.logical_not(x)
    np.isinf(1 / x); np.isnan(x / x); np.nan_to_num(x / x + 1 / x); np.reciprocal(x + 0.5)
    x @ MATRIX; x @ MATRIX[:, 0]; x @ MATRIX.tolist(); np.dot(x, MATRIX[:, :1])
    np.matmul(x, MATRIX[:, :2]); np.cross(x[..., :3], x[..., 2:])
    (x - x.mean((0, 1))) / x.std((0, 1)); x - np.mean(x, -1)[..., None]; x[1:] - x[:-1]
    x + np.zeros_like(x); x * np.full_like(x, 2); np.flip(x, 0) + x; np.fliplr(x); np.flip(x)
    np.transpose(x); np.moveaxis(x, -1, 0); np.squeeze(x[:1]); np.expand_dims(x[0], (0, -1))
    x.astype(np.int16) >> 1; x / np.size(x) * np.shape(x)[0] + np.ndim(x)
"""


@pytest.mark.parametrize("text", re.split(r"\s*[;\n]\s*", FUNCTIONS.strip()))
def test_plain_numpy_code_fuses(text):
    def function(x):
        return eval(text, {"np": np, "MATRIX": MATRIX, "x": x})

    random = np.random.default_rng(0)
    for rank, layout in KINDS[:4]:
        array = noise(random, (3, 4, 5)[-rank:])
        with np.errstate(all="ignore"):
            expected = function(array)
        check(function, [pf.asimage(array, layout)], expected, layout, rtol=2e-5)
    same(pf.fuse(function)(array), expected, rtol=2e-5)


def test_arrays_are_joined_along_the_batch_or_the_channels():
    array = noise(np.random.default_rng(0), (4, 5, 3))
    for function in (
        lambda x: np.stack([x[..., 2], x[..., 0] + 1], -1),
        lambda x: np.stack([x[..., 2], array[..., 0]]),
        lambda x: np.stack((x, -x)),
        lambda x: np.dstack([x, x[..., 0]]),
        lambda x: np.concatenate([x] * 6, axis=2),
        lambda x: np.concatenate([x[None], array[None]]),
    ):
        same(pf.fuse(function)(array), function(array))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_logarithm_of_a_power_is_exact(dtype):
    for function, base, most in (np.log2, 2.0, 100), (np.log10, 10.0, 22):
        exponents = np.arange(most)[None]
        check(function, [pf.asimage((base**exponents).astype(dtype))], exponents)
        edges = pf.asimage(np.array([[0, -1, math.inf, math.nan]], dtype))
        check(function, [edges], np.array([[-math.inf, math.nan, math.inf, math.nan]]))


def test_a_variance_with_too_few_samples_is_not_negative():
    image = pf.asimage(np.array([[1, 2], [3, 5]], "f4"))
    check(lambda x: np.var(x, 0, ddof=3), [image], np.full(2, math.inf))


def test_arrays_are_made_in_any_type():
    image = pf.cast(np.array([[1, math.nan, math.inf]]), "bf16")
    assert np.nan_to_num(image).tolist() == [[1, 0, 255 * 2.0**120]]
    assert pf.fuse(lambda x: np.zeros_like(x, x.dtype))(image).dtype == "bf16"
    assert pf.fuse(lambda x: np.full_like(x, 0.5, bool))(image).tolist() == [[True] * 3]


def test_a_matrix_in_an_expression_takes_the_channels_alone():
    colour = noise(np.random.default_rng(0), (3, 4, 5))
    grey, row, column = colour[..., 0], MATRIX[:1], MATRIX[:, :1]
    for a, m, expected in (colour, MATRIX, colour @ MATRIX), (grey, row, grey[..., None] @ row):
        same(pf.evaluate("a @ m", a=a, m=m), expected, rtol=1e-4)
        check(lambda x, m=m: x @ m, [pf.asimage(a)], expected, rtol=1e-4)
    same(pf.evaluate("a @ m", a=colour, m=column), (colour @ column)[..., 0], rtol=1e-4)
    same(pf.matmul(grey, MATRIX[:4]), grey @ MATRIX[:4], rtol=1e-4)
    with pytest.raises(ValueError, match="a row for each channel"):
        pf.evaluate("a @ m", a=grey, m=MATRIX[:4])


def test_a_matrix_takes_the_channels_of_a_planar_image():
    array = noise(np.random.default_rng(0), (5, 4, 5))
    expected = np.einsum("chw,ck->khw", array, MATRIX)
    check(lambda x: x @ MATRIX, [pf.asimage(array, "chw")], expected, rtol=1e-4)
    same(pf.fuse(lambda x, m: pf.asimage(x, "chw") @ (m * 1))(array, MATRIX), expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (np.sort, "sort"),
        (np.arcsinh, "arcsinh"),
        (np.fft.fft2, "fft.fft2"),
        (lambda x: np.argmax(x, out=np.empty((), int)), "argmax"),
        (np.add.accumulate, "add.accumulate"),
        (lambda x: np.median(x, 0), "median"),
        (lambda x: np.sum(x, initial=1), "sum"),
        (lambda x: np.add(x, 1, out=np.empty(x.shape)), "add"),
        (lambda x: np.multiply(x, 1j), "multiply"),
        (lambda x: np.concatenate([x, x]), "concatenate"),
        (lambda x: np.where(x)[0], "where"),
    ],
)
def test_what_we_lack_is_named_inside_and_works_outside(function, name):
    array = noise(np.random.default_rng(0), (4, 5, 3))
    same(function(pf.asimage(array)), function(array))
    with pytest.raises(TypeError, match=f"cannot fuse numpy.{name}"):
        pf.fuse(function)(array)


def test_numpys_functions_run_as_ours():
    image = pf.asimage(np.array([[1, math.nan]], "f4"))
    assert all(isinstance(r, pf.Image) for r in (np.tanh(image), np.sum(image), np.ones(2) + image))
    assert np.sum(image) == 1


def test_numpy_takes_over_what_no_image_can_do():
    array = np.arange(6, dtype="u1").reshape(2, 3)
    image, five = pf.asimage(array), np.ones((2, 1, 1, 1, 3))
    same(np.left_shift(image, image), array << array)
    same(five + image, five + array)
    assert np.sum(pf.max(array[None])) == 12


def test_any_and_all_are_truths_for_all_channels_together():
    image = pf.asimage(np.array([[[0, 1, 0], [0, 1, 1]]], "u1"))
    assert image.any().tolist() == [False, True, True]
    assert image.any() and not image.all() and (image < 2).all() and not (image > 1).any()


def test_opencl():
    if not any(device.usable and "opencl" in device.name for device in pf.devices()):
        pytest.skip("there is no OpenCL device")
    random = np.random.default_rng(0)
    for (rank, layout), name in zip(KINDS[1:4], ("mean", "max", "std"), strict=True):
        check_indexing(random, rank, layout, "opencl")
        check_reduction(random, rank, layout, name, "opencl")
        check_broadcasting(random, "opencl")
    image = pf.asimage(np.ones((2, 3), "f4")).to("opencl")
    array = noise(random, (2, 3, 4, 5))
    same(np.argmax(pf.asimage(array).to("opencl")), array.argmax())
    assert np.flip(image).device == np.sum(image).device == image.device
    with pytest.raises(ValueError, match="read-only"):
        np.copyto(image, 0)
