"""Filters and borders on real images with no holes, against SciPy, OpenCV and Pillow."""

import math

import cv2
import numpy as np
import pixfuse as pf
import pytest
from peer_support import (
    BORDERS,
    NUMPY_MODES,
    SCIPY_MODES,
    WHOLE,
    assert_close,
    assert_same,
    bilateral_by_definition,
    footprint,
    kinect,
    lighthouse,
    pixels,
    room,
)
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage
from skimage import morphology

FILL = 7
OPENCV_BORDERS = {
    "reflect": cv2.BORDER_DEFAULT,
    "symmetric": cv2.BORDER_REFLECT,
    "replicate": cv2.BORDER_REPLICATE,
    "constant": cv2.BORDER_CONSTANT,
}


@pytest.fixture(params=WHOLE)
def a(request):
    return WHOLE[request.param]()


@pytest.fixture(params=BORDERS)
def border(request):
    return request.param


@pytest.fixture(params=["u8", "u16", "f32"])
def photo(request):
    """In the types that OpenCV has every filter for."""
    return WHOLE[request.param]()


def ours(border):
    return {"border": border, "fill": FILL if border == "constant" else None}


def scipys(border):
    return {"mode": SCIPY_MODES[border], "cval": FILL, "axes": (0, 1)}


def padded(a, border, left, top, right, bottom):
    fill = {"constant_values": FILL} if border == "constant" else {}
    return np.pad(a, [(top, bottom), (left, right), (0, 0)], NUMPY_MODES[border], **fill)


def on_padded(peer, a, border, reach):
    """For a peer that lacks some border, or reads it wrongly when the image is the smaller."""
    return np.atleast_3d(peer(padded(a, border, *[reach] * 4)))[reach:-reach, reach:-reach]


def real_type(a):
    return "f8" if a.dtype == "f8" else "f4"


# ---- Borders ----


def test_pad_is_numpys(a, border):
    assert_same(pf.pad(a, 3, 17, 20, 0, **ours(border)), padded(a, border, 3, 17, 20, 0), a.dtype)


def test_pad_is_opencvs(photo, border):
    code = (OPENCV_BORDERS | {"wrap": cv2.BORDER_WRAP})[border]
    theirs = cv2.copyMakeBorder(photo, 2, 4, 1, 3, code)
    assert_same(pf.pad(photo, 1, 2, 3, 4, border=border), theirs, photo.dtype)


@pytest.mark.parametrize(("dx", "dy"), [(2, -1), (-19, 140)])
def test_shift_is_scipys(a, border, dx, dy):
    mode = "grid-wrap" if border == "wrap" else SCIPY_MODES[border]
    theirs = ndimage.shift(a.astype("f8"), (dy, dx, 0), order=0, mode=mode, cval=FILL)
    assert_same(pf.shift(a, dx, dy, **ours(border)), theirs, a.dtype)


# ---- Blurs ----


@pytest.mark.parametrize(("sigma", "radius"), [(0.4, None), (1.5, None), (3, 2), (12, None)])
def test_gaussian_is_scipys(a, border, sigma, radius):
    reach = radius or math.ceil(3 * sigma)
    theirs = ndimage.gaussian_filter(a.astype("f8"), sigma, radius=reach, **scipys(border))
    assert_close(pf.gaussian(a, sigma, radius, **ours(border)), theirs, a.dtype)


@pytest.mark.parametrize("radius", [0, 1, 4, 31, 150])
def test_box_is_scipys(a, border, radius):
    theirs = ndimage.uniform_filter(a.astype("f8"), 2 * radius + 1, **scipys(border))
    assert_close(pf.box(a, radius, **ours(border)), theirs, a.dtype)


def test_the_widest_blurs_are_scipys(photo):
    a = photo[:40, :90]
    theirs = ndimage.gaussian_filter(a.astype("f8"), 341, radius=1023, **scipys("reflect"))
    assert_close(pf.gaussian(a, 341), theirs, a.dtype)
    theirs = ndimage.uniform_filter(a.astype("f8"), 2047, **scipys("reflect"))
    assert_close(pf.box(a, 1023), theirs, a.dtype)


def test_a_sigma_may_be_a_statistic(photo):
    sigma = photo.std(dtype="f8") / photo.mean(dtype="f8")
    theirs = ndimage.gaussian_filter(photo.astype("f8"), sigma, radius=5, **scipys("reflect"))
    text = 'a.gaussian(a.std(pool="all") / a.mean(pool="all"), 5)'
    assert_close(pf.evaluate(text, a=photo), theirs, photo.dtype)


@pytest.mark.parametrize("border", OPENCV_BORDERS)
def test_blurs_are_opencvs(photo, border):
    options = {"border": border, "fill": 0 if border == "constant" else None}
    code = OPENCV_BORDERS[border]
    # OpenCV rounds the weights of an integer Gaussian, so it is given floats.
    theirs = cv2.GaussianBlur(photo.astype("f4"), (11, 11), 1.5, borderType=code)
    assert_close(pf.gaussian(photo, 1.5, **options), theirs, photo.dtype)
    assert_close(pf.box(photo, 3, **options), cv2.blur(photo, (7, 7), borderType=code), photo.dtype)


def test_pyr_down_is_every_other_sample_of_a_blur(a, border):
    line = np.array([1, 4, 6, 4, 1]) / 16
    kernel = np.outer(line, line)[..., None]
    theirs = on_padded(lambda p: ndimage.correlate(p, kernel), a.astype("f8"), border, 2)
    assert_close(pf.pyr_down(a, **ours(border)), theirs[::2, ::2], a.dtype)


def test_a_pyramid_is_opencvs(photo):
    check = assert_close if photo.dtype == "f4" else assert_same
    while photo.shape[1] > 1:
        smaller = cv2.pyrDown(photo)
        check(pf.pyr_down(photo), smaller, photo.dtype)
        photo = smaller


@pytest.mark.parametrize("radius", [1, 3])
def test_bilateral(a, radius):
    sigma = float(a.std(dtype="f8")) / 3
    theirs = bilateral_by_definition(a, radius, 1.5, sigma)
    assert_close(pf.bilateral(a, radius, 1.5, sigma), theirs, a.dtype)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_bilateral_of_grey_is_opencvs(dtype):
    """OpenCV's window is a disc, and this one is so wide that its corners weigh nothing."""
    a = lighthouse()[..., 1:2].astype(dtype)
    inside = pf.bilateral(a, 6, 1, 20).crop(6, 6, a.shape[1] - 12, a.shape[0] - 12)
    assert_close(inside, cv2.bilateralFilter(a, 13, 20, 1)[6:-6, 6:-6], dtype)


# ---- Ranks ----


@pytest.mark.parametrize("shape", ["square", "cross", "disc"])
@pytest.mark.parametrize("radius", [1, 4])
def test_erode_and_dilate_are_scipys(a, border, shape, radius):
    options = {"footprint": footprint(shape, radius), **scipys(border)}
    for operation, peer in [
        (pf.erode, ndimage.minimum_filter),
        (pf.dilate, ndimage.maximum_filter),
    ]:
        theirs = peer(a.astype("f8"), **options)
        assert_same(operation(a, radius, shape, **ours(border)), theirs, a.dtype)


@pytest.mark.parametrize("shape", ["square", "cross", "disc"])
@pytest.mark.parametrize("radius", [17, 40])
def test_wide_erode_and_dilate_are_opencvs(border, shape, radius):
    a, kernel = kinect()[:60], footprint(shape, radius).astype("u1")
    for operation, peer in [(pf.erode, cv2.erode), (pf.dilate, cv2.dilate)]:
        theirs = on_padded(lambda p, peer=peer: peer(p, kernel), a, border, radius)
        assert_same(operation(a, radius, shape, **ours(border)), theirs, a.dtype)


def test_the_default_border_of_morphology_acts_as_opencvs(photo):
    kernel = morphology.disk(3)
    assert_same(pf.erode(photo, 3, "disc"), cv2.erode(photo, kernel), photo.dtype)
    assert_same(pf.dilate(photo, 3, "disc"), cv2.dilate(photo, kernel), photo.dtype)


def test_opening_and_closing_a_mask_are_scikit_images():
    mask, disc = pixels("depth/tum_depth.png")[..., 0] > 0, morphology.disk(3)
    for text, peer in [
        ('a.erode(3, "disc").dilate(3, "disc")', morphology.opening),
        ('a.dilate(3, "disc").erode(3, "disc")', morphology.closing),
    ]:
        assert_same(pf.evaluate(text, a=mask[..., None]), peer(mask, disc, mode="ignore"), bool)


@pytest.mark.parametrize("radius", [1, 2, 3, 7])
def test_median_filter_is_scipys(a, border, radius):
    a = a[:21, :75] if radius > 1 else a
    theirs = ndimage.median_filter(a.astype("f8"), 2 * radius + 1, **scipys(border))
    assert_same(pf.median_filter(a, radius, **ours(border)), theirs, a.dtype)


@pytest.mark.parametrize("radius", range(1, 8))
def test_median_filter_is_opencvs(radius):
    a = lighthouse()
    assert_same(pf.median_filter(a, radius), cv2.medianBlur(a, 2 * radius + 1), "u1")


def test_ranks_are_pillows():
    a = lighthouse()
    for operation, peer in [
        (pf.erode, ImageFilter.MinFilter),
        (pf.dilate, ImageFilter.MaxFilter),
        (pf.median_filter, ImageFilter.MedianFilter),
    ]:
        assert_same(operation(a, 2), Image.fromarray(a).filter(peer(5)), "u1")


# ---- Kernels and derivatives ----


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (1, 9), (9, 1), (5, 7)], ids=str)
def test_correlate_and_convolve_are_scipys(a, border, size):
    kernel = np.random.default_rng(1).normal(0.3, 1, size)
    for operation, peer in [(pf.correlate, ndimage.correlate), (pf.convolve, ndimage.convolve)]:
        theirs = peer(a.astype("f8"), kernel, **scipys(border))
        assert_close(operation(a, kernel, **ours(border)), theirs, real_type(a))


@pytest.mark.parametrize("side", [3, 63])
def test_correlate_is_opencvs(photo, side):
    kernel = np.random.default_rng(1).random((side, side))
    a = photo[:40, :70]
    theirs = cv2.filter2D(a.astype("f8"), -1, kernel)
    assert_close(pf.correlate(a, kernel.tolist()), theirs, "f4")


def test_a_row_and_then_a_column_are_opencvs_separable_filter(photo):
    theirs = cv2.sepFilter2D(photo, cv2.CV_32F, np.float32([-1, 0, 1]), np.float32([3, 10, 3]))
    text = "a.correlate([[-1, 0, 1]]).correlate([[3], [10], [3]])"
    assert_close(pf.evaluate(text, a=photo), theirs, "f4")


def assert_derivative(result, theirs, a):
    if a.dtype.kind == "f":
        assert_close(result, theirs, real_type(a))
    else:
        assert np.dtype(result.dtype).kind == "i"
        np.testing.assert_array_equal(result, theirs)


@pytest.mark.parametrize(
    ("dx", "dy", "size"),
    [(1, 0, 3), (0, 1, 3), (1, 1, 3), (2, 0, 3), (1, 0, 1), (0, 2, 1), (1, 0, 5), (2, 3, 7)],
)
def test_sobel_is_opencvs(a, border, dx, dy, size):
    theirs = on_padded(lambda p: cv2.Sobel(p, -1, dx, dy, ksize=size), a.astype("f8"), border, 3)
    assert_derivative(pf.sobel(a, dx, dy, size, **ours(border)), theirs, a)


@pytest.mark.parametrize("size", [1, 3, 5, 7])
def test_a_flat_image_has_no_slope(size):
    levels = np.unique(kinect()).astype("f4") / 5000
    flat = np.tile(levels[:, None, None, None], (1, 9, 9, 1))
    assert not np.any(pf.sobel(flat, 1, 0, size))
    assert not np.any(pf.sobel(flat, 0, 1, size))


def test_laplacian_is_scipys(a, border):
    theirs = ndimage.laplace(a.astype("f8"), **scipys(border))
    assert_derivative(pf.laplacian(a, **ours(border)), theirs, a)


def test_derivatives_have_opencvs_defaults_and_the_smallest_types():
    a = lighthouse()
    assert_same(pf.sobel(a, 1, 0), cv2.Sobel(a, cv2.CV_16S, 1, 0), "i2")
    assert_same(pf.sobel(a, 0, 1, 5), cv2.Sobel(a, cv2.CV_16S, 0, 1, ksize=5), "i2")
    assert_same(pf.sobel(a, 1, 0, 7), cv2.Sobel(a, cv2.CV_64F, 1, 0, ksize=7), "i4")
    assert_same(pf.laplacian(a), cv2.Laplacian(a, cv2.CV_16S), "i2")
    assert_same(pf.laplacian(room()), cv2.Laplacian(room(), cv2.CV_64F), "i4")


# ---- equalize ----


def pillows_equalize(a):
    return np.atleast_3d(ImageOps.equalize(Image.fromarray(a[..., 0] if a.shape[2] == 1 else a)))


@pytest.mark.parametrize(
    "name", ["photos/kodim19.png", "depth/tum_color.png", "jpeg/hopper_gray.jpg"]
)
def test_equalize_is_pillows(name):
    a = pixels(name)
    for variant in [a, a // 8 + 90, a // 128 * 255, a * 0 + 9, a[:9, :11], a[:16, :17], a[:40, :9]]:
        assert_same(pf.equalize(variant), pillows_equalize(variant), "u1")


def test_each_image_of_a_batch_is_equalized_alone():
    batch = np.stack([lighthouse(), lighthouse() // 3, (room() >> 8).astype("u1")])
    assert_same(pf.equalize(batch), [*map(pillows_equalize, batch)], "u1")


# ---- Chains ----


@pytest.mark.parametrize("radius", [1, 2])
def test_harris_is_opencvs(radius):
    @pf.fuse
    def harris(grey, side):
        x, y = grey.sobel(1, 0) / (4 * side * 255), grey.sobel(0, 1) / (4 * side * 255)
        xx, xy, yy = ((product * side**2).box(radius) for product in (x * x, x * y, y * y))
        return xx * yy - xy * xy - 0.04 * (xx + yy) ** 2

    grey, side = pixels("photos/kodim19.png")[..., 1:2].copy(), 2 * radius + 1
    assert_close(harris(grey, side), cv2.cornerHarris(grey, side, 3, 0.04), "f4")


def test_unsharp_is_opencvs():
    a = pixels("photos/kodim19.png")
    blurred = cv2.GaussianBlur(a.astype("f4"), (7, 7), 1)
    theirs = cv2.addWeighted(a.astype("f4"), 2.5, blurred, -1.5, 0).clip(0, 255)
    assert_close(
        pf.evaluate("(a + 1.5 * (a - a.cast(f32).gaussian(1))).cast(u8)", a=a), theirs, "u1"
    )


@pytest.mark.parametrize("second", BORDERS)
def test_each_filter_of_a_chain_has_its_own_border(border, second):
    @pf.fuse
    def chain(a):
        return a.gaussian(1, **ours(border)).erode(2, **ours(second)).laplacian(**ours(border))

    a = lighthouse().astype("f8")
    theirs = ndimage.gaussian_filter(a, 1, radius=3, **scipys(border))
    theirs = ndimage.laplace(ndimage.minimum_filter(theirs, 5, **scipys(second)), **scipys(border))
    assert_close(chain(a), theirs, "f8")
