"""OpenCV's ways to do the sweep's rows, on one thread."""

from collections.abc import Sequence
from typing import Any, ClassVar

import cv2
import numpy as np

from ...data import Array
from ...filters import SSIM_C1, SSIM_C2, bell
from ...peers.contestant import Absent
from ..cases import (
    ALL,
    BATCH,
    BYTES,
    EVERY,
    FLOATS,
    GREY,
    INTEGERS,
    MANY,
    MANY_PLANES,
    UNPACKED,
    disc,
    letterbox_size,
)
from ..chains import BALANCE, BLACK_LEVEL, DEVIATION, MEAN, STEP, rays
from ..memory import Buffer, HostArray
from ..operations import ALONG_AXES
from .library import BY_AREA, SHARPER, Library, Way, channels, flat, on, planes, turning_back, whole

DEPTHS = {
    np.dtype(np.uint8): cv2.CV_8U,
    np.dtype(np.uint16): cv2.CV_16U,
    np.dtype(np.int16): cv2.CV_16S,
    np.dtype(np.int32): cv2.CV_32S,
    np.dtype(np.float32): cv2.CV_32F,
}
ZERO = cv2.BORDER_CONSTANT
SQUARE = np.ones((5, 5), np.uint8)
OWN_LEVELS = "it spreads the levels by another rule"
DARK_Y = "it raises Y below 16 to 16"
IN_BOX = "it clamps to the box, not to the image"
OWN_EDGE = "it copies the pixels next to the edge"
LEVELS = np.arange(256)
TURBO = cv2.applyColorMap(LEVELS.astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1].copy()
NORMALISING = np.column_stack([np.diag(1 / 255 / np.array(DEVIATION)), -np.divide(MEAN, DEVIATION)])
NORMALISED = ((LEVELS[:, None, None] / 255 - MEAN) / DEVIATION).astype(np.float32)
BALANCING = np.column_stack([np.diag(BALANCE), np.multiply(BALANCE, -BLACK_LEVEL)])
SRGB_STEPS = 4095
SRGB = np.linspace(0, 1, SRGB_STEPS + 1)
SRGB = np.rint(255 * np.where(SRGB < 0.0031308, 12.92 * SRGB, 1.055 * SRGB ** (1 / 2.4) - 0.055))
SRGB = SRGB.astype(np.uint8)


def _scale(a: Array, out: Array, gain: float = 1, offset: float = 0) -> Any:
    """Python has no `convertTo`, and this is the quickest call that does its work."""
    if out.dtype == np.uint8 and offset >= 0:
        return cv2.convertScaleAbs(a, out, gain, offset)
    return cv2.addWeighted(a, gain, a, 0, offset, out, DEPTHS[out.dtype])


def _arithmetic(function: Any, formats: str = ALL) -> Way:
    return flat(lambda a, b, out: function(a, b, out, dtype=DEPTHS[out.dtype]), formats)


def _binary(function: Any) -> Way:
    return flat(lambda a, b, out: function(a, b, out))


def _comparison(kind: int) -> Way:
    return flat(lambda a, b, out: cv2.compare(a, b, kind, out))


def _colour(code: int, formats: str) -> Way:
    return whole(lambda a, out: cv2.cvtColor(a, code, out), formats)


def _resize(method: int, note: str = "") -> Way:
    return planes(lambda a, out: cv2.resize(a, out.shape[1::-1], out, 0, 0, method), note=note)


def _norm(kind: int) -> Way:
    return channels(lambda a: cv2.norm(a, kind))


def _extremum(index: int) -> Way:
    return channels(lambda a: cv2.minMaxLoc(a)[index])


def _stats(a: Array) -> Any:
    """The sum and l2 follow from the mean and the deviation, and linf from the extremes."""
    cv2.countNonZero(a)
    cv2.norm(a, cv2.NORM_L1)
    return *cv2.meanStdDev(a), *cv2.minMaxLoc(a)[:2]


def _histogram(a: Array, bins: int) -> list[Array]:
    return [cv2.calcHist([a], [index], None, [bins], [0, 256]) for index in range(a.shape[2])]


def _quantiles(a: Array, shares: list[float]) -> list[Array]:
    ranks = np.multiply(shares, a.shape[0] * a.shape[1])
    return [np.searchsorted(counts.cumsum(dtype=np.int64), ranks) for counts in _histogram(a, 256)]


def _where(m: Array, a: Array, b: Array, out: Array) -> None:
    np.copyto(out, b)
    cv2.copyTo(a, m, out)


def _mask(a: Array, m: Array, out: Array) -> None:
    out.fill(0)
    cv2.copyTo(a, m, out)


def _letterbox(a: Array, out: Array, w: int, h: int, method: int) -> None:
    width, height = letterbox_size(w, h)
    top = (640 - height) // 2
    out[:top] = out[top + height :] = 114
    cv2.resize(a, (width, height), out[top : top + height], 0, 0, method)


def _letterboxing(method: int, note: str = "") -> Way:
    return planes(lambda a, out, w, h: _letterbox(a, out, w, h, method), note=note)


def _resize_each(images: Sequence[Array], out: Array, method: int) -> None:
    side = out.shape[1]
    for index, image in enumerate(images):
        cv2.resize(image, (side, side), out[index * side :][:side], 0, 0, method)


def _crop_resize(a: Array, boxes: Array, out: Array, method: int = cv2.INTER_LINEAR) -> None:
    _resize_each([a[y : y + h, x : x + w] for x, y, w, h in boxes.tolist()], out, method)


def _cropping(method: int, note: str) -> Way:
    return planes(lambda a, boxes, out: _crop_resize(a, boxes, out, method), note=note)


def _in_batch(a: Array, boxes: Array, owners: Array) -> Array:
    """The boxes, in a batch that is one tall image."""
    moved: Array = boxes + np.outer(owners, [0, len(a) // BATCH, 0, 0])
    return moved


def _remapping(method: int, note: str = "") -> Way:
    return planes(lambda a, map_x, map_y, out: cv2.remap(a, map_x, map_y, method, out), note=note)


def _warp(a: Array, back: Array, out: Array, method: int, border: int = ZERO) -> Any:
    call = cv2.warpAffine if len(back) == 2 else cv2.warpPerspective
    return call(a, back, out.shape[1::-1], out, method | cv2.WARP_INVERSE_MAP, border)


def _warping(method: int, note: str = "") -> Way:
    return planes(lambda a, affine, out: _warp(a, affine, out, method), note=note)


def _rotating(border: int) -> Way:
    def rotate(a: Array, out: Array, w: int, h: int) -> Any:
        return _warp(a, turning_back(w, h, *out.shape[1::-1]), out, cv2.INTER_LINEAR, border)

    return planes(rotate)


def _fill_holes(a: Array, out: Array, t1: Array) -> None:
    np.copyto(out, a)
    cv2.patchNaNs(out, -1e30)
    cv2.copyTo(cv2.dilate(out, SQUARE, t1), np.isnan(a).view(np.uint8), out)


def _padding(border: int) -> Way:
    return planes(lambda a, out: cv2.copyMakeBorder(a, 8, 8, 8, 8, border, out))


def _gaussians(sigma: float) -> list[Way]:
    """GaussianBlur has fixed point for integers, and sepFilter2D has floats."""
    weights = np.array(bell(sigma), np.float32)
    return [
        planes(lambda a, out: cv2.GaussianBlur(a, (len(weights),) * 2, sigma, out)),
        planes(lambda a, out: cv2.sepFilter2D(a, -1, weights, weights, out), INTEGERS),
    ]


def _morphology(function: Any, shape: Array) -> Way:
    return planes(lambda a, out: function(a, shape, out))


def _square(radius: int) -> Array:
    return np.ones((2 * radius + 1,) * 2, np.uint8)


def _derivative(function: Any) -> list[Way]:
    """It has no i32 results, and f32 holds them."""
    return [planes(function, f"{BYTES} {FLOATS}"), planes(function, "u16", type="f32")]


def _ssim(a: Array, b: Array) -> Any:
    x, y = a.astype(np.float32, copy=False), b.astype(np.float32, copy=False)
    moments = x, y, cv2.accumulateSquare(y, x * x), x * y
    mx, my, squares, product = (cv2.GaussianBlur(each, (11, 11), 1.5) for each in moments)
    both, each = mx * my, cv2.accumulateSquare(my, mx * mx)
    above = cv2.addWeighted(product, 2, both, -2, SSIM_C2, product)
    below = cv2.addWeighted(squares, 1, each, -1, SSIM_C2, squares)
    above *= both + SSIM_C1 / 2
    below *= each + SSIM_C1
    return cv2.mean(cv2.divide(above, below, above, 2)[5:-5, 5:-5])[: a.shape[2]]


def _draw_rects(a: Array, boxes: Array, out: Array) -> None:
    np.copyto(out, a)
    for box in boxes.tolist():
        cv2.rectangle(out, box, (255, 255, 255))


def _nv12(a: Array, uv: Array, out: Array | None = None) -> Any:
    return cv2.cvtColorTwoPlane(a, uv, cv2.COLOR_YUV2RGB_NV12, out)


def _sum_3x3(a: Array, out: Array) -> None:
    cv2.boxFilter(a, DEPTHS[out.dtype], (3, 3), out, normalize=False, borderType=ZERO)


def _as_matrix(a: Array, axis: str) -> tuple[Array, int]:
    """A view in two dimensions, and which of them is that axis. Along x, channels stay."""
    if axis == "x":
        return a, 1
    if axis != "channels":
        return a.reshape(BATCH if axis == "batch" else len(a), -1), 0
    pixels = a.reshape(-1, a.shape[2])
    return (pixels, 1) if a.flags.c_contiguous else (pixels.T, 0)


def _along(statistic: str, axis: str) -> list[Way]:
    kinds = {"sum": cv2.REDUCE_SUM, "mean": cv2.REDUCE_AVG, "max": cv2.REDUCE_MAX}

    def reduce(a: Array, out: Array) -> None:
        matrix, dimension = _as_matrix(a, axis)
        line = out if axis == "x" else out.reshape((-1, 1) if dimension else (1, -1))
        if statistic == "argmax":
            cv2.reduceArgMax(matrix, dimension, line)
        else:
            cv2.reduce(matrix, dimension, kinds[statistic], line, DEPTHS[out.dtype])

    way = whole if axis == "channels" else planes
    if statistic == "sum":
        return [way(reduce, BYTES, type="i32"), way(reduce, f"u16 {FLOATS} {MANY}", type="f32")]
    return [way(reduce, UNPACKED if (statistic, axis) == ("argmax", "x") else EVERY)]


def _points(a: Array, out: Array, w: int, h: int, t1: Array, t2: Array, t3: Array) -> None:
    across, down = rays(w, h)[:1, :, :1].copy(), rays(w, h)[:, :1, 1:2].copy()
    np.copyto(t3, a)
    cv2.merge((np.multiply(t3, across, t1), np.multiply(t3, down, t2), _scale(t3, t3, 0.001)), out)


def _flying_pixels(a: Array, out: Array) -> None:
    cv2.morphologyEx(a, cv2.MORPH_GRADIENT, _square(1), out)
    cv2.bitwise_and(a, cv2.threshold(out, STEP, 65535, cv2.THRESH_BINARY_INV, out)[1], out)


def _from_disparity(a: Array, out: Array) -> None:
    np.divide(2400, np.add(cv2.medianBlur(a, 3, out), 1, out), out)
    cv2.threshold(out, 30, 0, cv2.THRESH_TRUNC, out)


def _shading(a: Array, out: Array, t1: Array, t2: Array) -> None:
    smooth = cv2.GaussianBlur(a, (7, 7), 1, t1)
    across, down = cv2.Sobel(smooth, -1, 1, 0, out), cv2.Sobel(smooth, -1, 0, 1, t2)
    cv2.accumulateSquare(down, cv2.multiply(across, across, out))
    np.divide(8, cv2.sqrt(np.add(out, 64, out), out), out)


def _temporal(a: Array, b: Array, lo: int, out: Array, t1: Array, t2: Array) -> None:
    moved = cv2.compare(cv2.absdiff(a, b, t1), lo, cv2.CMP_GT, t2)
    cv2.copyTo(a, moved, cv2.addWeighted(a, 0.4, b, 0.6, 0, out))


def _preview(a: Array, out: Array, t1: Array, t2: Array) -> None:
    _fill_holes(a, t1, t2)
    small = cv2.resize(t1, out.shape[1::-1], None, 0, 0, cv2.INTER_AREA)
    cv2.applyColorMap(cv2.convertScaleAbs(small), TURBO, out)


def _display(a: Array, out: Array, t1: Array) -> None:
    SRGB.take(_scale(a, t1, 1.5 * SRGB_STEPS), out=out, mode="clip")


def _display_by_pow(a: Array, out: Array, t1: Array) -> None:
    _scale(cv2.pow(a, 1 / 2.4, t1), out, 255 * 1.055 * 1.5 ** (1 / 2.4), -255 * 0.055)


def _bloom(a: Array, hi: int, out: Array, t1: Array) -> None:
    glow = cv2.GaussianBlur(cv2.max(a, hi, t1), (13, 13), 2, out)
    cv2.addWeighted(a, 1, glow, 0.5, -hi / 2, out)


def _feather(a: Array, b: Array, m: Array, out: Array, t1: Array, t2: Array) -> None:
    cv2.boxFilter(m, cv2.CV_32F, (5, 5), t1)
    cv2.blendLinear(a, b, t1, np.subtract(1, t1, t2), out)


def _error_map(a: Array, b: Array, out: Array, t1: Array, t2: Array, t3: Array) -> None:
    red, green, blue = cv2.split(cv2.absdiff(a, b, out), (t1, t2, t3))
    cv2.applyColorMap(cv2.max(cv2.max(red, green, t1), blue, t1), TURBO, out)


def _exposure(a: Array, out: Array) -> None:
    """The mean of the grey is the grey of the means."""
    if a.flags.c_contiguous:
        parts, means = [(a, out)], cv2.mean(a)[:3]
    else:
        parts = [(a[..., index], out[..., index]) for index in range(3)]
        means = [cv2.mean(plane)[0] for plane, _ in parts]
    for source, target in parts:
        _scale(source, target, 100 / np.dot(means, (0.299, 0.587, 0.114)))


def _grade(a: Array, matrix: Array, out: Array) -> None:
    cv2.transform(a, np.column_stack([matrix.T / 2, [16] * 3]), out)


def _desaturate(a: Array, out: Array, t1: Array) -> None:
    hsv = cv2.transform(cv2.cvtColor(a, cv2.COLOR_RGB2HSV, out), np.diag([1, 0.5, 1]), t1)
    cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB, out)


def _classifier(a: Array, out: Array, w: int, h: int) -> None:
    middle = a[:, (w - h) // 2 :][:, :h]
    cv2.LUT(cv2.resize(middle, (160, 160), None, 0, 0, cv2.INTER_AREA), NORMALISED, out)


def _detector(a: Array, out: Array, w: int, h: int) -> None:
    boxed = np.empty(out.shape, np.uint8)
    _letterbox(a, boxed, w, h, cv2.INTER_LINEAR)
    _scale(cv2.cvtColor(boxed, cv2.COLOR_BGR2RGB), out, 1 / 255)


def _undistorted(a: Array, map_x: Array, map_y: Array, out: Array, t1: Array, t2: Array) -> None:
    gray = cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, t1)
    _scale(cv2.remap(gray, map_x, map_y, cv2.INTER_LINEAR, t2), out, 1 / 255)


def _aligned(a: Array, affine: Array, out: Array, t1: Array) -> None:
    _scale(_warp(a, affine, t1, cv2.INTER_LINEAR), out, 1 / 128, -127.5 / 128)


def _raw(a: Array, out: Array, t1: Array, t2: Array) -> None:
    np.copyto(t2, cv2.cvtColor(a, cv2.COLOR_BayerRGGB2RGB, t1))
    cv2.transform(t2, BALANCING, out)
    out.clip(0, 1, out)


def _document(a: Array, out: Array, t1: Array) -> None:
    cv2.pyrDown(cv2.equalizeHist(cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, t1), t1), out)


def _matte(a: Array, out: Array, t1: Array) -> None:
    np.divide(255, np.add(cv2.exp(np.subtract(8, a, t1), t1), 1, t1), t1)
    cv2.resize(cv2.convertScaleAbs(t1), out.shape[1::-1], out)


def _outline(a: Array, out: Array, t1: Array) -> None:
    gray = cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, t1)
    cv2.absdiff(cv2.dilate(gray, _square(1), out), gray, out)


def _denoised(a: Array, out: Array, t1: Array, t2: Array) -> None:
    _scale(cv2.medianBlur(cv2.flip(a, 1, t1), 3, t2), out, 1 / 255)


def _motion(a: Array, b: Array, out: Array, t1: Array) -> None:
    cv2.morphologyEx(cv2.absdiff(a, b, t1), cv2.MORPH_OPEN, _square(1), out)


WAYS = {
    # Arithmetic
    "add": [_arithmetic(cv2.add)],
    "add.saturating": [_binary(cv2.add)],
    "sub": [_arithmetic(cv2.subtract)],
    "sub.saturating": [_binary(cv2.subtract)],
    "mul": [_arithmetic(cv2.multiply)],
    "mul.scalar": [flat(lambda a, out: _scale(a, out, 0.37))],
    "div": [_arithmetic(cv2.divide, FLOATS)],
    "div.scalar": [flat(lambda a, out: _scale(a, out, 1 / 255))],
    "pow": [
        flat(lambda a, out: cv2.pow(a, 2.2, out), FLOATS),
        flat(lambda a, out: cv2.LUT(a, (LEVELS**2.2).astype(np.float32), out), BYTES),
    ],
    "pow.two": [flat(lambda a, out: cv2.multiply(a, a, out), FLOATS)],
    "absdiff": [_binary(cv2.absdiff)],
    "square": [flat(lambda a, out: cv2.multiply(a, a, out, dtype=DEPTHS[out.dtype]))],
    "sqrt": [flat(lambda a, out: cv2.sqrt(a, out), FLOATS)],
    "exp": [flat(lambda a, out: cv2.exp(a, out), FLOATS)],
    "log": [flat(lambda a, out: cv2.log(a, out), FLOATS)],
    "hypot": [flat(lambda a, b, out: cv2.magnitude(a, b, out), FLOATS)],
    "minimum": [_binary(cv2.min)],
    "maximum": [_binary(cv2.max)],
    "clamp": [flat(lambda a, lo, hi, out: cv2.min(cv2.max(a, lo, out), hi, out))],
    # Comparisons and logic
    "lt": [_comparison(cv2.CMP_LT)],
    "le": [_comparison(cv2.CMP_LE)],
    "gt": [_comparison(cv2.CMP_GT)],
    "gt.scalar": [flat(lambda a, lo, out: cv2.compare(a, lo, cv2.CMP_GT, out))],
    "ge": [_comparison(cv2.CMP_GE)],
    "eq": [_comparison(cv2.CMP_EQ)],
    "ne": [_comparison(cv2.CMP_NE)],
    "bit_and": [_binary(cv2.bitwise_and)],
    "bit_or": [_binary(cv2.bitwise_or)],
    "bit_xor": [_binary(cv2.bitwise_xor)],
    "bit_not": [flat(lambda a, out: cv2.bitwise_not(a, out))],
    "where": [planes(_where)],
    # Types
    "cast": [flat(lambda a, out: _scale(a, out), FLOATS)],
    "cast.u8": [flat(lambda a, out: _scale(a, out))],
    "convert.u8": [flat(lambda a, out: _scale(a, out, 255 if a.itemsize == 4 else 1 / 257))],
    # Replacing samples
    "threshold": [flat(lambda a, lo, out: cv2.threshold(a, lo, 255, cv2.THRESH_BINARY, out))],
    "mask": [planes(_mask)],
    "lut": [flat(lambda a, table, out: cv2.LUT(a, table, out), BYTES)],
    # Colour and channels
    "gray": [_colour(cv2.COLOR_RGB2GRAY, "rgb")],
    "rgb": [_colour(cv2.COLOR_GRAY2RGB, GREY)],
    "rgba": [_colour(cv2.COLOR_GRAY2RGBA, GREY), _colour(cv2.COLOR_RGB2RGBA, "rgb")],
    "channels": [whole(lambda a, out: cv2.extractChannel(a, 0, out), "rgb")],
    "channels.bgr": [_colour(cv2.COLOR_BGR2RGB, "rgb")],
    "merge": [
        whole(lambda a, out: cv2.merge((a, np.zeros_like(a)), out), GREY),
        whole(lambda a, out: cv2.mixChannels([a], [out], [0, 0, 1, 1, 2, 2, -1, 3]), "rgb"),
    ],
    "merge.three": [whole(lambda a, b, c, out: cv2.merge((a, b, c), out))],
    "colormap": [
        whole(lambda a, out: cv2.applyColorMap(a, TURBO, out), "u8"),
        whole(
            lambda a, out, t1: cv2.applyColorMap(_scale(a, t1), TURBO, out),
            "u16 f32",
            temporaries="u8",
        ),
    ],
    "from_nv12": [whole(lambda a, uv, out: _nv12(a, uv, out), note=DARK_Y)],
    # Pixels as vectors
    "matmul": [whole(lambda a, matrix, out: cv2.transform(a, matrix.T, out), "f32 hwc21")],
    "from_i420": [
        whole(lambda surface, out: cv2.cvtColor(surface, cv2.COLOR_YUV2RGB_I420, out), note=DARK_Y)
    ],
    "from_yuyv": [whole(lambda a, out: cv2.cvtColor(a, cv2.COLOR_YUV2RGB_YUYV, out), note=DARK_Y)],
    "demosaic": [
        whole(lambda a, out: cv2.cvtColor(a, cv2.COLOR_BayerRGGB2RGB, out), note=OWN_EDGE)
    ],
    # Geometry
    "flip_x": [planes(lambda a, out: cv2.flip(a, 1, out))],
    "flip_y": [planes(lambda a, out: cv2.flip(a, 0, out))],
    "pad": [_padding(ZERO)],
    "pad.reflect": [_padding(cv2.BORDER_REFLECT_101)],
    "pad.replicate": [_padding(cv2.BORDER_REPLICATE)],
    "resize": [_resize(cv2.INTER_AREA, BY_AREA)],
    "resize.linear": [_resize(cv2.INTER_LINEAR)],
    "resize.nearest": [_resize(cv2.INTER_NEAREST)],
    "resize.area": [_resize(cv2.INTER_AREA)],
    "resize.linear_up": [_resize(cv2.INTER_LINEAR)],
    "resize.cubic_up": [_resize(cv2.INTER_CUBIC, SHARPER)],
    "resize.lanczos_up": [_resize(cv2.INTER_LANCZOS4, "it has four lobes, not three")],
    "resize.shorter": [_resize(cv2.INTER_AREA, BY_AREA)],
    "batch": [
        planes(lambda a, half, out: _resize_each([a, half], out, cv2.INTER_AREA), note=BY_AREA)
    ],
    "letterbox": [_letterboxing(cv2.INTER_LINEAR)],
    "letterbox.cubic": [_letterboxing(cv2.INTER_CUBIC, SHARPER)],
    "crop_resize": [_cropping(cv2.INTER_LINEAR, IN_BOX)],
    "crop_resize.cubic": [_cropping(cv2.INTER_CUBIC, SHARPER)],
    "crop_resize.antialias": [_cropping(cv2.INTER_AREA, BY_AREA)],
    "crop_resize.isolate": [_cropping(cv2.INTER_AREA, BY_AREA)],
    "crop_resize.index": [
        planes(
            lambda a, boxes, owners, out: _crop_resize(a, _in_batch(a, boxes, owners), out),
            note=IN_BOX,
        )
    ],
    "transpose": [planes(lambda a, out: cv2.transpose(a, out))],
    "rot90": [planes(lambda a, out: cv2.rotate(a, cv2.ROTATE_90_COUNTERCLOCKWISE, out))],
    "rot90.twice": [planes(lambda a, out: cv2.flip(a, -1, out))],
    "remap": [_remapping(cv2.INTER_LINEAR)],
    "remap.nearest": [_remapping(cv2.INTER_NEAREST)],
    "remap.cubic": [_remapping(cv2.INTER_CUBIC, SHARPER)],
    "warp": [_warping(cv2.INTER_LINEAR)],
    "warp.nearest": [_warping(cv2.INTER_NEAREST)],
    "warp.cubic": [_warping(cv2.INTER_CUBIC, SHARPER)],
    "warp.perspective": [
        planes(lambda a, perspective, out: _warp(a, perspective, out, cv2.INTER_LINEAR))
    ],
    "rotate": [_rotating(ZERO)],
    "rotate.reflect": [_rotating(cv2.BORDER_REFLECT_101)],
    "rotate.expand": [_rotating(ZERO)],
    # Filters and drawing
    "gaussian": _gaussians(1),
    "gaussian.wide": _gaussians(5),
    "box": [planes(lambda a, out: cv2.blur(a, (5, 5), out))],
    "box.wide": [planes(lambda a, out: cv2.blur(a, (31, 31), out))],
    "pyr_down": [planes(lambda a, out: cv2.pyrDown(a, out))],
    "erode": [_morphology(cv2.erode, _square(1))],
    "erode.disc": [_morphology(cv2.erode, disc(3))],
    "dilate": [_morphology(cv2.dilate, _square(2))],
    "dilate.wide": [_morphology(cv2.dilate, _square(10))],
    "median_filter": [planes(lambda a, out: cv2.medianBlur(a, 3, out))],
    "median_filter.wide": [planes(lambda a, out: cv2.medianBlur(a, 5, out))],
    "correlate": [planes(lambda a, kernel, out: cv2.filter2D(a, cv2.CV_32F, kernel, out))],
    "convolve": [
        planes(lambda a, kernel, out: cv2.filter2D(a, cv2.CV_32F, cv2.flip(kernel, -1), out))
    ],
    "sobel": _derivative(lambda a, out: cv2.Sobel(a, DEPTHS[out.dtype], 1, 0, out)),
    "laplacian": _derivative(lambda a, out: cv2.Laplacian(a, DEPTHS[out.dtype], out)),
    "equalize": [
        whole(lambda a, out: cv2.equalizeHist(a, out), "u8", note=OWN_LEVELS),
        whole(
            lambda a, out: cv2.merge([cv2.equalizeHist(each) for each in cv2.split(a)], out),
            "rgb",
            note=OWN_LEVELS,
        ),
    ],
    "bilateral": [
        whole(
            lambda a, out: cv2.bilateralFilter(a, 7, 30, 2, out),
            f"{BYTES} f32",
            note="its window is a disc, and it adds the channels' differences",
        )
    ],
    "fill_holes": [planes(_fill_holes, temporaries="f32")],
    "draw_rects": [planes(_draw_rects)],
    "draw_rects.index": [
        planes(lambda a, boxes, owners, out: _draw_rects(a, _in_batch(a, boxes, owners), out))
    ],
    "noise": [flat(lambda out: cv2.randu(out, 0, 1), checked=False)],
    "noise.normal": [flat(lambda out: cv2.randn(out, 0, 1), checked=False)],
    # Statistics
    "stats": [channels(_stats)],
    "count_nonzero": [channels(lambda a: cv2.countNonZero(a))],
    "count_in_range": [channels(lambda a, lo, hi: cv2.countNonZero(cv2.inRange(a, lo, hi)))],
    "fraction_below": [
        channels(lambda a, lo: cv2.countNonZero(cv2.compare(a, lo, cv2.CMP_LT)) / a.size)
    ],
    "sum": [planes(lambda a: cv2.sumElems(a)[: a.shape[2]])],
    "mean": [planes(lambda a: cv2.mean(a)[: a.shape[2]])],
    "mean.masked": [planes(lambda a, m: cv2.mean(a, m)[: a.shape[2]])],
    "std": [planes(lambda a: cv2.meanStdDev(a)[1])],
    "l1": [_norm(cv2.NORM_L1), whole(lambda a: cv2.sumElems(a)[: a.shape[2]], INTEGERS)],
    "l2": [_norm(cv2.NORM_L2)],
    "l2.difference": [flat(lambda a, b: cv2.norm(a, b, cv2.NORM_L2))],
    "linf": [_norm(cv2.NORM_INF)],
    "rms": [channels(lambda a: cv2.norm(a, cv2.NORM_L2) / a.size**0.5)],
    "min": [_extremum(0)],
    "max": [_extremum(1)],
    "argmin": [_extremum(2)],
    "argmax": [_extremum(3)],
    "median": [whole(lambda a: _quantiles(a, [0.5]), BYTES)],
    "quantile": [whole(lambda a: _quantiles(a, [0.05, 0.95]), BYTES)],
    "histogram": [planes(lambda a: _histogram(a, 64), note="its last bin is open")],
    "histogram.bytes": [whole(lambda a: _histogram(a, 256))],
    "ssim": [planes(_ssim)],
    "psnr": [flat(lambda a, b: cv2.PSNR(a, b, 255))],
    "any": [channels(lambda a: cv2.hasNonZero(a))],
    "all": [channels(lambda a: cv2.countNonZero(a) == a.size)],
    **{name: _along(*parts) for name, parts in ALONG_AXES.items()},
    # Many channels
    "mul.many": [flat(lambda a, out: _scale(a, out, 0.37), MANY)],
    "maximum.many": on(MANY, [_binary(cv2.max)]),
    "flip_x.many": [planes(lambda a, out: cv2.flip(a, 1, out), MANY)],
    "resize.many": on(MANY, [_resize(cv2.INTER_LINEAR)]),
    "gaussian.many": on(MANY, _gaussians(1)),
    "mean.many": [planes(lambda a: cv2.mean(a)[0], MANY_PLANES)],
    "max.many": on(MANY, [_extremum(1)]),
    "stats.many": [channels(_stats, MANY)],
    # Chains
    "chain.normalise": [
        whole(lambda a, out: cv2.LUT(a, NORMALISED, out), "rgb"),
        whole(lambda a, out: cv2.transform(_scale(a, out), NORMALISING, out), "rgb"),
    ],
    "chain.log_mean": [
        flat(lambda a, t1: cv2.mean(cv2.log(cv2.add(a, 0.01, t1), t1))[0], temporaries="f32")
    ],
    "chain.sum_3x3": [whole(_sum_3x3)],
    "chain.sum_3x3_floats": [whole(_sum_3x3)],
    "chain.depth.points": [whole(_points, temporaries="f32 f32 f32")],
    "chain.depth.flying_pixels": [whole(_flying_pixels)],
    "chain.depth.from_disparity": [whole(_from_disparity)],
    "chain.depth.shading": [whole(_shading, temporaries="f32 f32")],
    "chain.depth.temporal": [whole(_temporal, temporaries="u16 u8")],
    "chain.depth.preview": [whole(_preview, temporaries="f32 f32")],
    "chain.render.display": [
        flat(_display, temporaries="u16"),
        flat(_display_by_pow, temporaries="f32", note="its curve has no straight part"),
    ],
    "chain.render.bloom": [planes(_bloom, temporaries="f32")],
    "chain.render.feather": [whole(_feather, temporaries="f32x1 f32x1")],
    "chain.render.error_map": [whole(_error_map, temporaries="u8x1 u8x1 u8x1")],
    "chain.render.exposure": [whole(_exposure)],
    "chain.grade": [whole(_grade)],
    "chain.render.desaturate": [whole(_desaturate, temporaries="u8")],
    "chain.model.classifier": [whole(_classifier, note=BY_AREA)],
    "chain.model.detector": [whole(_detector)],
    "chain.model.undistorted": [whole(_undistorted, temporaries="u8x1 u8x1")],
    "chain.model.aligned": [whole(_aligned, note="it rounds to bytes", temporaries="u8")],
    "chain.render.outline": [whole(_outline, temporaries="u8x1")],
    "chain.model.denoised": [whole(_denoised, temporaries="u8 u8")],
    "chain.model.motion": [whole(_motion, temporaries="u8")],
    "chain.model.raw": [whole(_raw, note=OWN_EDGE, temporaries="u16x3 f32x3")],
    "chain.document": [whole(_document, note=OWN_LEVELS, temporaries="u8x1")],
    "chain.model.matte": [whole(_matte, temporaries="f32")],
}


class OpenCv(Library):
    table = WAYS
    types: ClassVar = {"bool": "u8", "u32": "i32"}
    version = cv2.__version__

    def __init__(self, device: str) -> None:
        if device != "cpu":
            raise Absent("it runs on the CPU only")
        super().__init__(device)
        cv2.setNumThreads(1)

    def wrap(self, buffer: Buffer) -> Array:
        array = np.asarray(HostArray(buffer))
        return array.view(np.uint8) if array.dtype == bool else array

    def split(self, image: Any) -> Sequence[Any]:
        parts: Sequence[Any] = cv2.split(image)
        return parts
