"""OpenCV's filters. It has no median that leaves holes out."""

from typing import Any

import cv2
import numpy as np

from ...cases import Filter
from ...data import Array
from ...filters import AMOUNT, HARRIS_K, MASK_LEVEL, SSIM_C1, SSIM_C2, VIDEO_RANGE
from ..opencv import scratch


def _like(a: Array, count: int, dtype: type = np.float32) -> Array:
    return scratch((count, *a.shape), dtype)


def _gaussian(f: Filter, a: Array, out: Array) -> Any:
    return cv2.GaussianBlur(a, (f.side, f.side), f.sigma, out)


def _lines(f: Filter, a: Array, out: Array) -> Any:
    """In floats, where GaussianBlur has fixed point for u8."""
    weights = np.array(f.weights, np.float32)
    return cv2.sepFilter2D(a, -1, weights, weights, out)


def blur(f: Filter, a: Array, out: Array, smooth: Any = _gaussian) -> Any:
    if f.longer:
        return cv2.cvtColor(smooth(f, a, scratch(a.shape, np.uint8)), cv2.COLOR_RGB2GRAY, out)
    return smooth(f, a, out)


def blur_by_lines(f: Filter, a: Array, out: Array) -> Any:
    return blur(f, a, out, _lines)


def unsharp(f: Filter, a: Array, out: Array, smooth: Any = _gaussian) -> Any:
    """The weights can invert it too."""
    sign, offset = (-1, 255) if f.longer else (1, 0)
    return cv2.addWeighted(a, sign * (1 + AMOUNT), smooth(f, a, out), -sign * AMOUNT, offset, out)


def unsharp_by_lines(f: Filter, a: Array, out: Array) -> Any:
    return unsharp(f, a, out, _lines)


def _positive(f: Filter, out: Array) -> Any:
    return cv2.threshold(out, 0, 0, cv2.THRESH_TOZERO, out)[1] if f.longer else out


def harris(f: Filter, a: Array, out: Array) -> Any:
    return _positive(f, cv2.cornerHarris(a, f.side, 3, HARRIS_K, out))


def harris_by_steps(f: Filter, a: Array, out: Array) -> Any:
    """cornerHarris allocates its temporaries, and interleaves the products."""
    gx, gy, xx, yy, xy = _like(a, 5)
    cv2.Sobel(a, -1, 1, 0, gx)
    cv2.Sobel(a, -1, 0, 1, gy)
    ones = np.ones(f.side, np.float32)
    for first, second, total in ((gx, gx, xx), (gy, gy, yy), (gx, gy, xy)):
        cv2.sepFilter2D(cv2.multiply(first, second, out), -1, ones, ones, total)
    trace = cv2.add(xx, yy, gx)
    cv2.subtract(cv2.multiply(xx, yy, xx), cv2.multiply(xy, xy, xy), xx)
    return _positive(f, cv2.scaleAdd(cv2.multiply(trace, trace, trace), -HARRIS_K, xx, out))


def ssim(f: Filter, a: Array, b: Array) -> Any:
    x, y, mx, my, spread, shared = _like(a, 6)
    np.copyto(x, a.clip(*VIDEO_RANGE, out=scratch(a.shape, np.uint8)) if f.longer else a)
    np.copyto(y, b)
    _gaussian(f, cv2.multiply(x, y, mx), shared)
    _gaussian(f, cv2.accumulateSquare(y, cv2.multiply(x, x, mx)), spread)
    both = cv2.multiply(_gaussian(f, x, mx), _gaussian(f, y, my), x)
    each = cv2.accumulateSquare(my, cv2.multiply(mx, mx, y))
    cv2.addWeighted(shared, 2, both, -2, SSIM_C2, shared)
    cv2.addWeighted(spread, 1, each, -1, SSIM_C2, spread)
    both += SSIM_C1 / 2
    each += SSIM_C1
    cv2.divide(cv2.multiply(both, shared, x), cv2.multiply(each, spread, y), x, 2)
    return cv2.mean(x[f.radius : -f.radius, f.radius : -f.radius])[:3]


def clean_mask(f: Filter, a: Array, out: Array) -> Any:
    if f.longer:
        a = cv2.threshold(a, MASK_LEVEL, 255, cv2.THRESH_BINARY, out)[1]
    square = np.ones((f.side, f.side), np.uint8)
    return cv2.dilate(cv2.erode(a, square, scratch(a.shape, np.uint8)), square, out)


def median_filter(f: Filter, a: Array, out: Array) -> Any:
    cv2.medianBlur(a, f.side, out)
    return cv2.absdiff(a, out, out) if f.longer else out


def holes_blur(f: Filter, a: Array, out: Array) -> Any:
    """Adding 0 times the input brings its holes back."""
    samples, weights = _like(a, 2)
    np.copyto(samples, a)
    _gaussian(f, cv2.patchNaNs(samples, 0), out)
    _gaussian(f, np.equal(a, a, out=samples), weights)
    return cv2.scaleAdd(a, 0, cv2.divide(out, weights, out), out)
