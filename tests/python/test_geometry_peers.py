"""Geometry against OpenCV, Pillow, SciPy and torchvision, on photographs."""

import cv2
import numpy as np
import pixfuse as pf
import pytest
from peer_support import BORDERS, SCIPY_MODES, assert_close, assert_same, kinect, lighthouse, room
from PIL import Image
from scipy import ndimage

OPENCV_BORDERS = {
    "reflect": cv2.BORDER_REFLECT_101,
    "symmetric": cv2.BORDER_REFLECT,
    "replicate": cv2.BORDER_REPLICATE,
    "wrap": cv2.BORDER_WRAP,
    "constant": cv2.BORDER_CONSTANT,
}
AFFINE = np.array([[0.9, 0.31, -20.3], [-0.27, 1.13, 31.7]])
PERSPECTIVE = np.array([[1.1, 0.2, -9.3], [0.05, 0.9, 7.1], [0.0007, -0.0004, 1]])


@pytest.fixture
def vision(torch):
    """torchvision's function of that name, on an array of (H, W, C)."""
    functions = pytest.importorskip("torchvision.transforms.v2.functional")

    def call(name, pixels, *args, **keywords):
        planar = torch.tensor(pixels).permute(2, 0, 1)
        return getattr(functions, name)(planar, *args, **keywords).permute(1, 2, 0).numpy()

    return call


def error(ours, theirs):
    assert ours.shape == theirs.shape
    return abs(np.asarray(ours, "f8") - theirs)


def sources(matrix, width, height):
    """Where each output pixel comes from, in f64."""
    y, x = np.mgrid[:height, :width]
    square = np.vstack([matrix, [0, 0, 1]])[:3]
    u, v, w = np.tensordot(np.linalg.inv(square), [x, y, np.ones_like(x)], 1)
    return u / w, v / w


def scipy_at(pixels, x, y, order, border):
    mode = {"wrap": "grid-wrap", "constant": "grid-constant"}.get(border, SCIPY_MODES[border])
    planes = pixels.astype("f8").transpose(2, 0, 1)
    return np.dstack([ndimage.map_coordinates(p, [y, x], order=order, mode=mode) for p in planes])


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("matrix", [AFFINE, PERSPECTIVE], ids=["affine", "perspective"])
def test_warp_is_scipys_and_opencvs(matrix, border):
    photo = lighthouse()
    exact = scipy_at(photo, *sources(matrix, 320, 150), 1, border)
    assert_close(pf.warp(photo, matrix, 320, 150, border=border), exact, "u1")
    fill = 0 if border == "constant" else None
    assert_close(
        pf.warp(photo.astype("f8"), matrix, 320, 150, border=border, fill=fill), exact, "f8"
    )

    # OpenCV may round a position to 1/32 of a pixel, which at a sharp edge is several levels.
    theirs = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    for flags in cv2.INTER_LINEAR, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP:
        ours = pf.warp(photo, matrix, 320, 150, flags != cv2.INTER_LINEAR, border=border)
        expected = theirs(photo, matrix, (320, 150), None, flags, OPENCV_BORDERS[border])
        assert error(ours, expected).max() <= 8
        assert (error(ours, expected) <= 1).mean() > 0.98


@pytest.mark.parametrize("border", BORDERS)
def test_remap_is_opencvs_and_scipys(border):
    """The positions are odd multiples of 1/32, so OpenCV does not round them, and none is a tie."""
    x, y = np.random.default_rng(0).integers(-700, 5500, (2, 50, 70)).astype("f4") / 16 + 1 / 32
    fill = 0 if border == "constant" else None
    for photo in lighthouse(), room(), lighthouse().astype("f4"):
        for method, flag, order in (
            ("linear", cv2.INTER_LINEAR, 1),
            ("nearest", cv2.INTER_NEAREST, 0),
        ):
            ours = pf.remap(photo, x, y, method, border, fill)
            assert_close(
                ours, cv2.remap(photo, x, y, flag, None, OPENCV_BORDERS[border]), photo.dtype
            )
            assert_close(ours, scipy_at(photo, x, y, order, border), photo.dtype)


def test_cubic_is_the_filter_of_pillows_resize():
    plane = lighthouse()[:40, :50, 1].astype("f4")
    theirs = np.asarray(Image.fromarray(plane).resize((200, 160), Image.Resampling.BICUBIC))
    ours = pf.warp(plane, [[4, 0, 1.5], [0, 4, 1.5]], 200, 160, method="cubic")
    assert error(ours, theirs)[8:-8, 8:-8].max() < 1e-3


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, -100.5, 180, 270, 719])
@pytest.mark.parametrize("expand", [False, True])
def test_rotate_is_pillows(degrees, expand):
    """Pillow does not blend with the fill at the edge, and drops a fraction where we round it."""
    photo = lighthouse()
    theirs = np.asarray(Image.fromarray(photo).rotate(degrees, Image.Resampling.BILINEAR, expand))
    inside = np.asarray(pf.rotate(np.full_like(photo, 255), degrees, expand)) == 255
    assert inside.mean() > 0.3
    assert error(pf.rotate(photo, degrees, expand), theirs)[inside].max() <= 1


@pytest.mark.parametrize("degrees", [17, -100.5])
def test_rotate_is_scipys_and_torchvisions(vision, degrees):
    photo = lighthouse()
    exact = ndimage.rotate(
        photo.astype("f8"), degrees, reshape=False, order=1, mode="grid-constant"
    )
    assert_close(pf.rotate(photo, degrees), exact, "u1")
    assert_close(pf.rotate(photo, degrees), vision("rotate", photo, degrees, 2), "u1")
    nearest = error(pf.rotate(photo, degrees, method="nearest"), vision("rotate", photo, degrees))
    assert (nearest == 0).mean() > 0.999


def test_quarter_turns_are_numpys_and_opencvs():
    for photo in lighthouse(), room(), kinect():
        assert_same(pf.transpose(photo), cv2.transpose(photo), photo.dtype)
        for k in range(-4, 6):
            assert_same(pf.rot90(photo, k), np.rot90(photo, k), photo.dtype)


@pytest.mark.parametrize("size", [(64, 64), (98, 33), (100, 35), (301, 131), (304, 134), (306, 20)])
def test_center_crop_is_torchvisions(vision, size):
    photo = lighthouse()
    assert_same(pf.center_crop(photo, *size), vision("center_crop", photo, size[::-1]), "u1")


def test_a_batch_for_a_classifier_is_torchvisions(vision):
    photos = [
        lighthouse(),
        lighthouse()[:, :77],
        lighthouse()[:40, :41],
        np.rot90(lighthouse()).copy(),
    ]
    ours = pf.batch(photos).resize(shorter=64).center_crop(56, 56)
    for image, photo in zip(ours, photos, strict=True):
        resized = vision("resize", photo, [64])
        assert pf.resize(photo, shorter=64).shape == resized.shape
        assert_close(image, vision("center_crop", resized, [56, 56]), "u1")


@pytest.mark.parametrize("method", ["linear", "cubic", "lanczos"])
def test_crop_resize_is_pillows_resize_of_a_box(method):
    plane, boxes = lighthouse()[..., 1].astype("f4"), [[10.5, 20.25, 250, 120], [0, 3, 20, 19]]
    resample = {"linear": "BILINEAR", "cubic": "BICUBIC", "lanczos": "LANCZOS"}[method]
    crops = pf.crop_resize(plane, boxes, 48, 32, "xyxy", method, antialias=True)
    for crop, box in zip(crops, boxes, strict=True):
        theirs = np.asarray(
            Image.fromarray(plane).resize((48, 32), Image.Resampling[resample], box)
        )
        assert error(crop[..., 0], theirs)[:, 4:].max() < 0.02  # at the edge, we clamp positions


def test_isolated_boxes_are_torchvisions_resized_crop(vision):
    photos, index = [lighthouse(), lighthouse()[:90, 100:]], [1, 0, 1]
    boxes = [[10, 20, 150, 60], [0, 0, 301, 131], [50, 40, 9, 11]]
    crops = pf.batch(photos).crop_resize(boxes, 48, 32, antialias=True, index=index, isolate=True)
    for crop, n, (x, y, width, height) in zip(crops, index, boxes, strict=True):
        assert_close(crop, vision("resized_crop", photos[n], y, x, height, width, [32, 48]), "u1")


@pytest.mark.parametrize(("combine", "theirs"), [("min", np.fmin), ("max", np.fmax)])
def test_scatter_is_numpys_unbuffered_extreme(combine, theirs):
    depth = np.where(kinect()[..., 0], kinect()[..., 0] / 5000, np.nan).astype("f4")
    y, x = np.indices(depth.shape, "f4")
    x, y = 0.7 * x + 25 / depth - 20, 0.9 * y
    column, row = np.floor(x + 0.5), np.floor(y + 0.5)
    lands = (column >= 0) & (column < 180) & (row < 100)
    expected = np.full((100, 180), np.nan, "f4")
    theirs.at(expected, (row[lands].astype(int), column[lands].astype(int)), depth[lands])
    np.testing.assert_array_equal(pf.scatter(depth, x, y, 180, 100, combine), expected)


def test_video_frames_are_opencvs():
    photo = np.ascontiguousarray(lighthouse()[:128, :300])
    planes = cv2.cvtColor(photo, cv2.COLOR_RGB2YUV_I420)
    ours = pf.from_i420(planes[:128], *planes[128:].reshape(2, 64, 150), "bt601", "limited")
    assert_close(ours, cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420), "u1")
    packed = cv2.cvtColor(photo, cv2.COLOR_RGB2YUV_YUY2)
    ours = pf.from_yuyv(packed, "bt601", "limited")
    assert_close(ours, cv2.cvtColor(packed, cv2.COLOR_YUV2RGB_YUY2), "u1")


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "grbg", "gbrg"])
def test_demosaic_is_opencvs_but_for_the_edge(pattern):
    code = getattr(cv2, f"COLOR_Bayer{pattern.upper()}2RGB")
    for mosaic in lighthouse()[..., 0], room()[..., 1]:
        theirs = cv2.cvtColor(np.ascontiguousarray(mosaic), code)
        assert_same(pf.demosaic(mosaic, pattern)[1:-1, 1:-1], theirs[1:-1, 1:-1], mosaic.dtype)
