"""OpenCV on the CPU. It has no median, and no linear resize with antialiasing."""

import functools
import math
from typing import Any

import cv2
import numpy as np

from ..cases import Job
from ..data import Array
from ..geometry import SLIGHT, STEEP, rotation
from ..jobs import MARGIN, MEAN, SCALE
from .numpy import NumPy

SQUARE = np.ones((5, 5), np.uint8)
TURBO_RGB = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_TURBO)[
    ..., ::-1
].copy()


class OpenCv(NumPy):
    def __init__(self, device: str, threads: int) -> None:
        super().__init__(device, threads)
        cv2.setNumThreads(threads)
        self.version = cv2.__version__

    def unload(self) -> None:
        super().unload()
        scratch.cache_clear()

    def same_grid(self, job: Job) -> bool:
        """Its bilateral window is a disc, with 13 of the square's 25 taps."""
        return job.name != "bilateral"


@functools.cache
def scratch(shape: tuple[int, ...], dtype: type) -> Array:
    return np.empty(shape, dtype)


def all_stats(a: Array) -> Any:
    mean, std = cv2.meanStdDev(a)
    in_range = cv2.countNonZero(cv2.inRange(a, 1.5, 3.5, scratch(a.shape, np.uint8)))
    return mean, std, *min_and_max(a), cv2.norm(a, cv2.NORM_L1), cv2.norm(a, cv2.NORM_L2), in_range


def max_and_sum(a: Array, b: Array) -> Any:
    return cv2.sumElems(cv2.max(a, b, scratch(a.shape, np.uint8)))[0]


def depth_error(a: Array, b: Array) -> Any:
    """Zeroing the errors that do not count is faster than giving each norm the mask."""
    valid = cv2.inRange(a, 300, 8000, scratch(a.shape, np.uint8))
    e = np.multiply(a, np.float32(0.001), out=scratch(a.shape, np.float32))
    cv2.subtract(e, b, e)
    count = cv2.countNonZero(valid)
    np.multiply(e, np.bitwise_and(valid, 1, out=valid), out=e)
    l1, l2, linf = (cv2.norm(e, kind) for kind in (cv2.NORM_L1, cv2.NORM_L2, cv2.NORM_INF))
    return count, l1 / count, l2 / math.sqrt(count), linf


def preprocess(frames: Array, out: Array) -> Any:
    height, width = out.shape[2:]
    floats = scratch(frames.shape[1:], np.float32)
    small = scratch((height, width, 3), np.float32)
    for frame, planes in zip(frames, out, strict=True):
        np.copyto(floats, frame)
        cv2.split(cv2.resize(floats, (width, height), small), list(planes))
        for plane, mean, scale in zip(planes, MEAN, SCALE, strict=True):
            plane -= mean
            plane *= scale
    return out


def crops(frame: Array, boxes: Array, out: Array) -> Any:
    for (x, y, width, height), crop in zip(boxes.astype(int).tolist(), out, strict=True):
        cv2.resize(frame[y : y + height, x : x + width], crop.shape[1::-1], crop)
    return out


def _rotate(radians: float, a: Array, out: Array) -> Any:
    size = a.shape[1], a.shape[0]
    return cv2.warpAffine(a, rotation(radians, *size), size, out)


rotate, rotate_steeply = functools.partial(_rotate, SLIGHT), functools.partial(_rotate, STEEP)


def sum_u8(a: Array) -> Any:
    return cv2.sumElems(a)[0]


sum_f32 = sum_u8


def sum_rgb(a: Array) -> Any:
    return cv2.sumElems(a)[:3]


def min_and_max(a: Array) -> Any:
    lowest, highest, *places = cv2.minMaxLoc(a)
    return lowest, highest, *(y * a.shape[1] + x for x, y in places)


def count_in_range(a: Array) -> Any:
    return cv2.countNonZero(cv2.inRange(a, 64, 191, scratch(a.shape, np.uint8)))


def count_nonzero(a: Array) -> Any:
    return cv2.countNonZero(a)


def histogram(a: Array) -> Any:
    return cv2.calcHist([a], [0], None, [256], [0, 256])


def absdiff(a: Array, b: Array, out: Array) -> Any:
    return cv2.absdiff(a, b, out)


def gray(a: Array, out: Array) -> Any:
    return cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, out)


def lut(a: Array, table: Array, out: Array) -> Any:
    return cv2.LUT(a, table, out)


def resize_nearest(a: Array, out: Array) -> Any:
    return cv2.resize(a, out.shape[1::-1], out, interpolation=cv2.INTER_NEAREST_EXACT)


def resize_linear(a: Array, out: Array) -> Any:
    return cv2.resize(a, out.shape[1::-1], out, interpolation=cv2.INTER_LINEAR)


def rectangles(a: Array, rects: Array) -> Any:
    """One call for all, rather than a thousand from Python."""
    edges = np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:] - 1])
    corners = edges.take([[0, 1], [2, 1], [2, 3], [0, 3]], axis=1)
    return cv2.polylines(a, corners, True, (255, 255, 255))


def bilateral(a: Array, out: Array) -> Any:
    return cv2.bilateralFilter(a, 5, 0.5, 2.0, out)


def fill_holes(a: Array, out: Array) -> Any:
    """Depths are positive, so a hole that becomes 0 is below them all."""
    patched = scratch(a.shape, np.float32)
    np.copyto(patched, a)
    cv2.dilate(cv2.patchNaNs(patched, 0), SQUARE, out)
    return cv2.copyTo(a, cv2.compare(patched, 0, cv2.CMP_GT, scratch(a.shape, np.uint8)), out)


def pad(a: Array, out: Array) -> Any:
    return cv2.copyMakeBorder(a, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT, out)


def from_nv12(y: Array, uv: Array, out: Array) -> Any:
    return cv2.cvtColorTwoPlane(y, uv, cv2.COLOR_YUV2RGB_NV12, out)


def colormap(a: Array, out: Array) -> Any:
    indices = cv2.convertScaleAbs(a, scratch(a.shape, np.uint8), 255 / 10_000)
    return cv2.applyColorMap(indices, TURBO_RGB, out)
