"""Filters from Python: keywords, kernels of every kind, outputs, the cache, and mistakes."""

import array
import fractions

import numpy as np
import pixfuse as pf
import pytest

equal = np.testing.assert_array_equal
PADS = {"reflect": "reflect", "symmetric": "symmetric", "replicate": "edge", "wrap": "wrap"}
KERNEL = np.arange(1, 16).reshape(3, 5) ** 2 % 23


def noise(*shape, dtype=np.uint8, seed=0):
    return np.random.default_rng(seed).integers(1, 100, shape).astype(dtype)


def windows(a, shape, mode="reflect", **options):
    padded = np.pad(a, [(side // 2,) * 2 for side in shape], mode, **options)
    return np.lib.stride_tricks.sliding_window_view(padded, shape)


def correlated(a, kernel, mode="reflect", **options):
    kernel = np.atleast_2d(np.asarray(kernel, float))
    return (windows(a, kernel.shape, mode, **options) * kernel).sum((2, 3))


def blurred(a, sigma, radius):
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return correlated(a, np.outer(weights, weights) / weights.sum() ** 2)


def plans_built():
    return pf._core.plan_counts()[1]


def every_way(a, kernel):
    yield pf.correlate(a, kernel)
    yield pf.asimage(a).correlate(kernel=kernel)
    yield pf.fuse(lambda a, kernel: a.correlate(kernel))(a, kernel)
    yield pf.fuse(lambda a: a.correlate(kernel))(a)


@pytest.fixture(params=["cpu", "cuda", "opencl"])
def device(request):
    found = next(each for each in pf.devices() if each.name.startswith(request.param))
    if not found.usable:
        pytest.skip(found.reason)
    return request.param


# ---- Keywords ----

MASKED = [
    ("gaussian", {"sigma": 1.5, "radius": 2}, "reflect"),
    ("box", {"radius": 2}, "reflect"),
    ("pyr_down", {}, "reflect"),
    ("erode", {"radius": 2, "shape": "disc"}, "replicate"),
    ("dilate", {"radius": 2, "shape": "cross"}, "replicate"),
    ("median_filter", {"radius": 2}, "replicate"),
]
BORDERED = [
    *MASKED,
    ("correlate", {"kernel": KERNEL.tolist()}, "reflect"),
    ("convolve", {"kernel": [1, 2, 4]}, "reflect"),
    ("sobel", {"dx": 1, "dy": 0, "size": 5}, "reflect"),
    ("laplacian", {}, "reflect"),
    ("shift", {"dx": 2, "dy": -3}, "constant"),
    ("pad", {"left": 1, "top": 2, "right": 3, "bottom": 4}, "constant"),
]


def agreed(name, a, **keywords):
    """The result that the function, the method, a fused function and an expression all give."""
    arrays = {key: value for key, value in keywords.items() if isinstance(value, np.ndarray)}
    spelled = (f"{key}={key if key in arrays else repr(value)}" for key, value in keywords.items())
    expected = np.asarray(pf.evaluate(f"a.{name}({', '.join(spelled)})", a=a, **arrays))
    for result in (
        getattr(pf, name)(a, **keywords),
        getattr(pf.asimage(a), name)(**keywords),
        pf.fuse(lambda a, **given: getattr(a, name)(**given))(a, **keywords),
    ):
        equal(np.asarray(result), expected, strict=True)
    return expected


@pytest.mark.parametrize(("name", "keywords", "default"), BORDERED)
def test_a_border_is_what_numpy_pads_with(name, keywords, default):
    a, margin = noise(10, 14, dtype=np.float32), 6
    plain = agreed(name, a, **keywords)
    equal(agreed(name, a, **keywords, border=default), plain)
    equal(agreed(name, a, **keywords, border=None, fill=None), plain)
    cases = [({"border": border}, np.pad(a, margin, mode)) for border, mode in PADS.items()]
    cases.append(({"border": "constant", "fill": 200}, np.pad(a, margin, constant_values=200)))
    for options, padded in cases:
        whole = np.asarray(getattr(pf, name)(padded, **keywords))
        cut = margin // 2 if name == "pyr_down" else margin
        if name == "pad":
            whole, cut = padded[margin - 2 - 1 : -1, margin - 1 - 1 : -2], 1
        result = agreed(name, a, **keywords, **options)
        np.testing.assert_allclose(result, whole[cut:-cut, cut:-cut], 1e-5)
    with pytest.raises(ValueError, match="`fill`"):
        getattr(pf, name)(a, **keywords, border="wrap", fill=0)


@pytest.mark.parametrize(("name", "keywords"), [row[:2] for row in MASKED])
def test_a_mask_makes_holes(name, keywords):
    a, mask = noise(10, 14, dtype=np.float32), noise(10, 14, seed=1) > 30
    holed = np.where(mask, a, np.float32("nan"))
    equal(agreed(name, a, **keywords, mask=mask), agreed(name, holed, **keywords))


@pytest.mark.parametrize("shape", ["square", "cross", "disc"])
def test_shapes(shape):
    a, (y, x) = noise(10, 14), np.mgrid[-2:3, -2:3]
    inside = {"square": x == x, "cross": x * y == 0, "disc": x * x + y * y <= 4}[shape]
    taps = windows(a, (5, 5), "edge")[:, :, inside]
    equal(agreed("erode", a, radius=2, shape=shape), taps.min(2))
    equal(agreed("dilate", a, radius=2, shape=shape), taps.max(2))


@pytest.mark.parametrize("name", ["ssim", "psnr"])
def test_scores(name):
    a, b = noise(2, 12, 14, 3), noise(2, 12, 14, 3, seed=1)
    scores = agreed(name, a, b=b)
    assert scores.shape == (2, 3)
    equal(agreed(name, a, b=b, data_range=255), scores)
    np.testing.assert_allclose(agreed(name, a / 8, b=b / 8, data_range=255 / 8), scores, atol=1e-4)
    assert agreed(name, a, b=b, pool="batch").shape == (3,)
    pooled = agreed(name, a, b=b, pool="all").item()
    assert scores.min() < pooled < scores.max()
    mask = noise(12, 14, seed=2) > 10
    holed = np.where(mask[..., None], b, np.nan)
    masked = agreed(name, a, b=b, mask=mask)
    assert (masked != scores).all()
    np.testing.assert_allclose(masked, agreed(name, 1.0 * a, b=holed, data_range=255), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [row[:2] for row in BORDERED if row[0] not in ("pyr_down", "pad")]
    + [("equalize", {}), ("bilateral", {"radius": 2, "sigma_space": 2, "sigma_range": 30})],
)
def test_a_filter_may_write_over_its_input(name, keywords):
    a = noise(70, 300, 3, dtype=np.uint8 if name == "equalize" else np.float32)
    expected = agreed(name, a, **keywords)
    assert not np.array_equal(expected, a)
    for function in getattr(pf, name), pf.fuse(lambda a, **given: getattr(a, name)(**given)):
        image = a.copy()
        assert function(image, **keywords, out=image) is image
        equal(image, expected)


# ---- Kernels ----


def unaligned(kernel):
    records = np.zeros(kernel.shape, [("flag", "u1"), ("weight", "f4")])
    records["weight"] = kernel
    return records["weight"]


KINDS = {
    "lists": np.ndarray.tolist,
    "tuples": lambda k: tuple(map(tuple, k.tolist())),
    "arrays in a list": list,
    "NumPy's numbers": lambda k: [list(row) for row in k.astype(np.float32)],
    "fractions": lambda k: [list(map(fractions.Fraction, row)) for row in k.tolist()],
    "by columns": np.asfortranarray,
    "reversed": lambda k: k[::-1, ::-1].copy()[::-1, ::-1],
    "with gaps": lambda k: k.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "unaligned": unaligned,
    "a channel axis": lambda k: k[..., None],
    "a memoryview": lambda k: memoryview(k.astype(np.float32)),
    "an image": pf.asimage,
    "a computed image": lambda k: pf.mul(k, 1.0),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_kernel_may_be(kind, device):
    a = noise(9, 11)
    for kernel in KERNEL, KERNEL[:, :1], KERNEL[:1]:
        for result in every_way(pf.asimage(a).to(device), KINDS[kind](kernel)):
            equal(np.asarray(result), correlated(a, kernel).astype(np.float32), strict=True)


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLefdg", ">u2", ">f4", object])
def test_a_kernel_of_any_dtype(dtype):
    a, kernel = noise(9, 11), KERNEL.astype(dtype)
    for given in kernel, kernel[1]:
        for result in every_way(a, given):
            equal(result, correlated(a, given))


def test_a_flat_kernel_is_one_row(device):
    a = noise(9, 11)
    image = pf.asimage(a).to(device)
    for row in [1, 2, 4], (0.5, 0, -1), range(5), array.array("h", [3, -1, 0]), [7], 7:
        for result in every_way(image, row):
            equal(result, correlated(a, row))
    equal(image.convolve([1, 2, 4]), correlated(a, [4, 2, 1]))
    equal(image.convolve([[1], [2], [4]]), correlated(a, [[4], [2], [1]]))


def test_a_tensor_is_a_kernel(torch):
    a, tensor = noise(9, 11), torch.from_numpy(KERNEL)
    for given in tensor, tensor.float().T, tensor.bfloat16(), tensor[1], tensor[:, 1:2]:
        for result in every_way(a, given):
            equal(result, correlated(a, given.tolist()))


def test_the_largest_kernel():
    a, kernel = noise(9, 11), noise(63, 63) % 3
    for given in kernel, kernel.tolist():
        for result in *every_way(a, given), pf.evaluate("a.correlate(k)", a=a, k=given):
            equal(result, correlated(a, kernel))
    equal(pf.evaluate(f"a.correlate({kernel.tolist()})", a=a), correlated(a, kernel))


def test_a_kernel_on_the_device(device):
    a = noise(9, 11)
    image, kernel = (pf.asimage(each).to(device) for each in (a, KERNEL))
    for result in *every_way(image, kernel), pf.evaluate("a.correlate(k)", a=image, k=kernel):
        equal(result, correlated(a, KERNEL))


def test_a_kernel_on_the_host_may_be_computed_or_named(device):
    a = noise(9, 11)
    image = pf.asimage(a).to(device)
    for kernel in KERNEL, KERNEL[:, :3], KERNEL[:, :1]:
        expected = correlated(a, kernel / kernel.sum())
        for result in (
            pf.fuse(lambda a, k: a.correlate(k / k.sum()))(image, kernel),
            pf.evaluate("a.correlate(k / k.sum())", a=image, k=kernel),
            pf.evaluate("a.correlate(k)", a=image, k=(kernel / kernel.sum()).tolist()),
        ):
            assert result.device == image.device
            np.testing.assert_allclose(result, expected, 1e-5)
    with pytest.raises(ValueError, match="`kernel` is 6 wide"):
        pf.evaluate("a.correlate(k)", a=image, k=np.ones((3, 6)))


def test_an_expression_names_a_kernel_beside_other_lists():
    a, table = noise(9, 11), [[255 - i] for i in range(256)]
    for kernel in KERNEL.tolist(), [[1], [2], [4]], [1, 2, 4]:
        result = pf.evaluate("a.lut(t).correlate(k), a.lut(t)", a=a, t=table, k=kernel)
        equal(result[0], correlated(255 - a, kernel))
        assert result[1].dtype == "u8"


def test_a_kernel_for_each_image():
    a, kernels = noise(2, 9, 11, 1), np.stack([KERNEL, -2 * KERNEL])[..., None]
    expected = [correlated(x[..., 0], k[..., 0]) for x, k in zip(a, kernels, strict=True)]
    for result in every_way(a, kernels):
        equal(np.asarray(result)[..., 0], expected)


def test_a_fused_function_sees_a_kernel_as_it_was_and_knows_the_shape():
    a, kernel = noise(9, 11), np.zeros((5, 63))

    @pf.fuse
    def two(a):
        kernel[:] = 1
        first = a.correlate(kernel)
        assert (first.shape, first.dtype) == ((9, 11), "f32")
        kernel[:] = 2
        return first, a.correlate(kernel)

    for result, weight in zip(two(a), (1, 2), strict=True):
        equal(result, correlated(a, np.full((5, 63), weight)))


# ---- New numbers ----


def test_new_kernels_need_no_new_plan(device):
    a = noise(9, 11)
    image = pf.asimage(a).to(device)

    def check(*weights):
        for kernel in list(weights), [weights], [[each] for each in weights], [weights] * 3:
            for result in every_way(image, kernel):
                equal(result, correlated(a, kernel))
        equal(pf.evaluate("a.correlate(k)", a=image, k=[weights]), correlated(a, weights))

    check(1, 2, 1)
    before = plans_built()
    check(-1, 0, 1000)
    check(0.25, 0.5, 0.125)
    assert plans_built() == before


def test_a_new_sigma_needs_no_new_plan(device):
    a = noise(9, 11, dtype=np.float32)
    image, fused = pf.asimage(a).to(device), pf.fuse(lambda a, sigma: a.gaussian(sigma) + 0)

    def check(*sigmas):
        for sigma in sigmas:
            expected = blurred(a, sigma, int(np.ceil(3 * sigma)))
            np.testing.assert_allclose(image.gaussian(sigma), expected, 1e-5)
            np.testing.assert_allclose(fused(image, sigma), expected, 1e-5)
            np.testing.assert_allclose(image.gaussian(sigma, 2), blurred(a, sigma, 2), 1e-5)

    check(1.0, 1.5)
    before = plans_built()
    check(0.7, 1.4, 0.9, np.float64(1.6), 1.0)
    assert plans_built() == before


def test_a_sigma_may_be_a_statistic():
    a = noise(2, 9, 11, 1, dtype=np.float32)
    a[1] *= 2
    expected = [blurred(each, each.mean() / 50, 3) for each in a[..., 0]]

    def blur(a):
        return a.gaussian(a.mean() / 50, 3)

    for result in blur(pf.asimage(a)), pf.fuse(blur)(a):
        np.testing.assert_allclose(np.asarray(result)[..., 0], expected, 1e-5)


# ---- Mistakes ----


@pytest.mark.parametrize(
    ("kernel", "error", "says"),
    [
        ([], ValueError, "is empty"),
        ([[]], ValueError, "is empty"),
        (np.zeros(0), ValueError, "is empty"),
        (np.zeros((0, 3)), ValueError, "is empty"),
        (np.zeros((3, 0)), ValueError, "is empty"),
        ([1, 1], ValueError, "odd"),
        ([[1], [1]], ValueError, "odd"),
        (np.ones((3, 4)), ValueError, "odd"),
        ([1] * 65, ValueError, "at most 63"),
        ([[1]] * 65, ValueError, "at most 63"),
        (np.ones((65, 65)), ValueError, "at most 63"),
        ([[1, 2, 1], [1], [1, 2, 1]], ValueError, "one length"),
        ([[1], 2, [1]], ValueError, "one length"),
        ([1, [2], 1], TypeError, "numbers"),
        ([[[1]]], TypeError, "numbers"),
        (["1"], TypeError, "numbers"),
        (np.ones((3, 3), complex), TypeError, "numbers"),
        (np.ones((3, 3, 3)), ValueError, "channels"),
        ("sharpen", TypeError, "must be"),
    ],
)
def test_a_bad_kernel_is_named(kernel, error, says, device):
    a = pf.asimage(noise(9, 11)).to(device)
    for function in pf.correlate, pf.fuse(lambda a, kernel: a.convolve(kernel)):
        with pytest.raises(error, match=f"`kernel`.*{says}"):
            function(a, kernel)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        *[(f"gaussian({sigma})", "sigma") for sigma in (0, 0.0, -1, "nan", "inf", 342, 1e300)],
        ("gaussian(-1, 3)", "sigma"),
        ("gaussian([1, 2])", "sigma"),
        ("gaussian(a.mean())", "radius"),
        ("gaussian(1, 1024)", "radius"),
        ("gaussian(1, -1)", "radius"),
        ("box(1024)", "radius"),
        ("erode(1024)", "radius"),
        ("dilate(-1)", "radius"),
        ("median_filter(8)", "radius"),
        ("bilateral(16, 1, 1)", "radius"),
        ("bilateral(1, 0, 1)", "sigma_space"),
        ("bilateral(1, 1, -2)", "sigma_range"),
        ("erode(1, 'ring')", "shape"),
        ("box(1, border='mirror')", "border"),
        ("box(1, fill=0)", "fill"),
        ("box(1, border='constant', fill=256)", "fill"),
        ("sobel(1, 0, 4)", "size"),
        ("sobel(3, 0)", "dx"),
        ("psnr(a, 0)", "data_range"),
    ],
)
def test_a_bad_argument_is_named(call, argument):
    def python(a):
        return eval(f"a.{call}", {"a": a, "nan": np.nan, "inf": np.inf})

    for function in python, pf.fuse(python), lambda a: pf.evaluate(f"a.{call}", a=a):
        with pytest.raises(ValueError, match=f"`{argument}`"):
            function(pf.asimage(noise(9, 11)))
