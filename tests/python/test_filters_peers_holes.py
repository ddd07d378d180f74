"""Filters on real images with holes, masks and straight alpha.

The peers know none of those, so each test says with NumPy what is left out, and a peer filters.
"""

import math

import cv2
import numpy as np
import pixfuse as pf
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from peer_support import (
    BORDERS,
    NUMPY_MODES,
    SCIPY_MODES,
    assert_close,
    assert_same,
    bilateral_by_definition,
    footprint,
    kinect,
    lighthouse,
    pixels,
)
from PIL import Image, ImageOps
from scipy import ndimage

HOLED = {
    "kinect": lambda: np.where(kinect() > 0, kinect() / 5000, np.nan).astype("f4"),
    "motorcycle": lambda: pixels("depth/motorcycle_disp.npy")[150:231, 300:451],  # +Inf
    "teddy": lambda: pixels("depth/teddy_disp.pfm")[250:331, 299:].astype("f8"),
    "rings": lambda: pixels("exr/BrightRingsNanInf.exr")[315:386, 295:486],  # NaN, +Inf and -Inf
    "halves": lambda: pixels("exr/AllHalfValues.exr")[110:141, :91],  # holes beside 65,504
}
# Alpha is a ramp from 0 in the first four, and 0 or opaque in the last two.
TRANSPARENT = ["basn6a08", "bgan6a16", "bgai4a08", "basn4a16", "tbbn3p08", "tbbn2c16"]


def gaussian_line(sigma):
    return cv2.getGaussianKernel(2 * math.ceil(3 * sigma) + 1, sigma).ravel()


# The operation, its arguments, its weights along each axis, and its step.
BLURS = {
    "gaussian": (pf.gaussian, [1.5], gaussian_line(1.5), 1),
    "wide gaussian": (pf.gaussian, [11], gaussian_line(11), 1),
    "box of 3": (pf.box, [1], np.ones(3), 1),
    "box of 9": (pf.box, [4], np.ones(9), 1),
    "pyr_down": (pf.pyr_down, [], np.array([1.0, 4, 6, 4, 1]), 2),
}
# The operation, its arguments, its footprint, and which of n sorted samples it picks.
RANKS = {
    "erode": (pf.erode, [1], footprint("square", 1), lambda n: 0 * n),
    "erode by a cross": (pf.erode, [2, "cross"], footprint("cross", 2), lambda n: 0 * n),
    "dilate by a disc": (pf.dilate, [3, "disc"], footprint("disc", 3), lambda n: n - 1),
    "median of 3": (pf.median_filter, [1], footprint("square", 1), lambda n: (n - 1) // 2),
    "median of 5": (pf.median_filter, [2], footprint("square", 2), lambda n: (n - 1) // 2),
    "median of 9": (pf.median_filter, [4], footprint("square", 4), lambda n: (n - 1) // 2),
}


@pytest.fixture(params=HOLED)
def holed(request):
    a = HOLED[request.param]()
    assert 0 < np.isfinite(a).mean() < 1
    return a


@pytest.fixture(params=TRANSPARENT)
def transparent(request):
    a = pixels(f"png/{request.param}.png")
    assert a[..., -1].min() == 0 < a[..., -1].max()
    return a


@pytest.fixture(params=BORDERS)
def border(request):
    return request.param


def weighted_mean(a, shares, line, border):
    """A constant border has no share."""
    sums = np.array([np.where(shares > 0, a, 0) * shares.astype("f8"), shares + np.zeros(a.shape)])
    for axis in (1, 2):
        sums = ndimage.correlate1d(sums, line, axis, mode=SCIPY_MODES[border])
    return np.divide(*sums, out=np.full(a.shape, np.nan), where=sums[1] > 0)


def ranked(a, valid, inside, pick, border):
    """NaN where no sample is valid."""
    reach = [(len(inside) // 2,) * 2] * 2 + [(0, 0)]
    fill = {"constant_values": np.nan} if border == "constant" else {}
    padded = np.pad(np.where(valid, a.astype("f8"), np.nan), reach, NUMPY_MODES[border], **fill)
    taps = np.sort(sliding_window_view(padded, inside.shape, (0, 1))[..., inside])
    return np.take_along_axis(taps, pick(np.isfinite(taps).sum(axis=-1, keepdims=True)), -1)[..., 0]


# ---- Holes ----


@pytest.mark.parametrize("blur", BLURS)
def test_blurs_leave_holes_out(holed, border, blur):
    operation, arguments, line, step = BLURS[blur]
    valid = np.isfinite(holed)
    theirs = np.where(valid, weighted_mean(holed, valid, line, border), holed)
    assert_close(operation(holed, *arguments, border=border), theirs[::step, ::step], holed.dtype)


@pytest.mark.parametrize("rank", RANKS)
def test_ranks_leave_holes_out(holed, border, rank):
    operation, arguments, inside, pick = RANKS[rank]
    valid = np.isfinite(holed)
    theirs = np.where(valid, ranked(holed, valid, inside, pick, border), holed)
    assert_same(operation(holed, *arguments, border=border), theirs, holed.dtype)


def test_bilateral_leaves_out_a_pixel_with_any_hole(holed):
    sigma = float(holed[np.isfinite(holed)].std(dtype="f8")) / 4
    theirs = bilateral_by_definition(holed, 2, 1.5, sigma)
    assert_close(pf.bilateral(holed, 2, 1.5, sigma), theirs, holed.dtype)


@pytest.mark.parametrize(
    ("text", "kernel", "zeros_count"),
    [
        ("a.correlate([[0, 1, 2], [3, 0, 5], [1, 1, 0]]", [[0, 1, 2], [3, 0, 5], [1, 1, 0]], True),
        ("a.convolve([1, 0, -2]", [[-2, 0, 1]], True),
        ("a.sobel(1, 0", [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], False),
        ("a.sobel(0, 1, 5", np.outer([-1, -2, 0, 2, 1], [1, 4, 6, 4, 1]), False),
        ("laplacian(a", [[0, 1, 0], [1, -4, 1], [0, 1, 0]], False),
    ],
)
def test_holes_spread_through_kernels(holed, border, text, kernel, zeros_count):
    options = {"mode": SCIPY_MODES[border], "axes": (0, 1)}
    holes, reach = ~np.isfinite(holed), (np.array(kernel) != 0) | zeros_count
    theirs = ndimage.correlate(np.where(holes, 0, holed).astype("f8"), kernel, **options)
    theirs[ndimage.maximum_filter(holes, footprint=reach, cval=True, **options)] = np.nan
    result = np.asarray(pf.evaluate(f'{text}, border="{border}")', a=holed))
    dtype = "f8" if holed.dtype == "f8" else "f4"
    assert_close(np.where(np.isfinite(result), result, np.nan), theirs, dtype)


# ---- Masks ----


def masked_images():
    """Each with what a sample off the mask becomes."""
    return [(kinect(), 0), (lighthouse(), 0), (lighthouse().astype("f4"), np.nan)]


@pytest.mark.parametrize("blur", BLURS)
def test_blurs_leave_out_what_is_off_the_mask(blur):
    operation, arguments, line, step = BLURS[blur]
    mask = kinect() > 0
    for a, off in masked_images():
        theirs = np.where(mask, weighted_mean(a, mask, line, "reflect"), off)
        assert_close(operation(a, *arguments, mask=mask), theirs[::step, ::step], a.dtype)


@pytest.mark.parametrize("rank", RANKS)
def test_ranks_leave_out_what_is_off_the_mask(rank):
    operation, arguments, inside, pick = RANKS[rank]
    mask = kinect() > 0
    for a, off in masked_images():
        theirs = np.where(mask, ranked(a, mask, inside, pick, "replicate"), off)
        assert_same(operation(a, *arguments, mask=mask), theirs, a.dtype)


# ---- Straight alpha ----


def with_alpha(a):
    return pf.asimage(a, alpha="straight")


@pytest.mark.parametrize("border", ["reflect", "wrap"])
@pytest.mark.parametrize("blur", BLURS)
def test_blurs_weigh_colour_by_alpha(transparent, border, blur):
    operation, arguments, line, step = BLURS[blur]
    for a in [transparent, (transparent / transparent.max()).astype("f4")]:
        theirs = weighted_mean(a, np.ones(a.shape), line, border)
        colours = weighted_mean(a[..., :-1], a[..., -1:], line, border)
        np.copyto(theirs[..., :-1], colours, where=np.isfinite(colours))
        result = operation(with_alpha(a), *arguments, border=border)
        assert result.alpha == "straight"
        assert_close(result, theirs[::step, ::step], a.dtype)


@pytest.mark.parametrize("rank", RANKS)
def test_ranks_prefer_colours_that_can_be_seen(transparent, rank):
    operation, arguments, inside, pick = RANKS[rank]
    a = transparent
    theirs = ranked(a, True, inside, pick, "replicate")
    colours = ranked(a[..., :-1], a[..., -1:] > 0, inside, pick, "replicate")
    np.copyto(theirs[..., :-1], colours, where=np.isfinite(colours))
    assert_same(operation(with_alpha(a), *arguments), theirs, a.dtype)


def test_bilateral_weighs_colour_by_alpha(transparent):
    a, white = transparent, np.iinfo(transparent.dtype).max
    theirs = bilateral_by_definition(a, 2, 1.5, white / 2, opacity=a[..., -1:] / white)
    assert_close(pf.bilateral(with_alpha(a), 2, 1.5, white / 2), theirs, a.dtype)


def test_derivatives_take_alpha_for_one_more_channel(transparent):
    theirs = cv2.Sobel(transparent.astype("f8"), -1, 1, 0)
    np.testing.assert_array_equal(pf.sobel(with_alpha(transparent), 1, 0), theirs)


def test_a_positive_kernel_weighs_colour_by_alpha_as_a_blur_does(transparent):
    a = with_alpha(transparent.astype("f4"))
    assert_close(pf.correlate(a, np.full((3, 3), 1 / 9)), np.asarray(pf.box(a, 1)), "f4")


@pytest.mark.parametrize("kernel", [[-1, 3, -1], [1, 0, -1], [0, 0, 0]])
def test_a_kernel_shows_no_hidden_colour(kernel):
    red_and_hidden_green = np.array([[[255, 0, 0, 255], [0, 255, 0, 0]] * 3], np.uint8)
    result = np.asarray(pf.correlate(with_alpha(red_and_hidden_green), kernel))
    expected = np.broadcast_to([255 * sum(kernel), 0, 0], (1, 3, 3))
    np.testing.assert_allclose(result[:, ::2, :3], expected, atol=1e-3)


def test_a_kernel_on_opaque_colour_is_the_plain_sum(transparent):
    a = transparent.copy()
    a[..., -1] = np.iinfo(a.dtype).max
    theirs = cv2.filter2D(a.astype("f8"), -1, np.array([[-1.0, 3, -2]]))
    theirs[..., -1] = a[..., -1]
    assert_close(pf.correlate(with_alpha(a), [-1, 3, -2]), theirs, "f4")


def test_a_row_and_a_column_of_positive_weights_are_their_product_under_alpha(transparent):
    a, row, column = with_alpha(transparent), [[1, 4, 2]], [[3], [10], [3]]
    whole = np.asarray(a.correlate(np.outer(column, row)))
    assert_close(a.correlate(row).correlate(column), whole, "f4")


@pytest.mark.parametrize("hidden", [0, 200])
def test_a_derivative_keeps_alpha_for_the_next_pass(hidden):
    a = np.full((3, 3, 2), 255, np.uint8)
    a[0] = [[0, 0], [0, 0], [hidden, 0]]
    a[2, 0, 1] = 254
    edges = np.asarray(with_alpha(a).correlate([-1, 0, 1]).correlate([[3], [10], [3]]))
    np.testing.assert_allclose(edges[1, 1], [0, (255 * 13 - 1.5) / 16], atol=1e-2)


def test_premultiplied_colour_is_blurred_as_it_is():
    a = pixels("exr/comp_dwaa_v2.exr")[:200, :300].astype("f4")
    result = pf.gaussian(pf.asimage(a, alpha="premultiplied"), 2)
    assert_close(result, cv2.GaussianBlur(a, (13, 13), 2), "f4")


def test_equalize_leaves_alpha_alone():
    a = pixels("png/basn6a08.png")
    theirs = np.dstack([ImageOps.equalize(Image.fromarray(a[..., :3])), a[..., 3]])
    assert_same(pf.equalize(with_alpha(a)), theirs, "u1")
