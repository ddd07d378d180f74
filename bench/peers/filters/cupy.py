"""CuPy's filters: cupyx.scipy.ndimage, with one kernel for each run of pointwise steps."""

import functools
from typing import Any

import cupy
from cupyx.scipy import ndimage

from ...cases import Filter
from ...filters import AMOUNT, HARRIS_K, MASK_LEVEL, SSIM_C1, SSIM_C2, VIDEO_RANGE
from ..cupy import absdiff, gray

SMOOTHING, DIFFERENCE = (1.0, 2.0, 1.0), (-1.0, 0.0, 1.0)

_sharpen = cupy.ElementwiseKernel(
    "uint8 a, float32 smooth, bool inverted",
    "uint8 result",
    f"float sharp = rintf(fminf(fmaxf(a + {AMOUNT}f * (a - smooth), 0.0f), 255.0f));"
    "result = (unsigned char)(inverted ? 255.0f - sharp : sharp)",
    "sharpen",
)
_products = cupy.ElementwiseKernel(
    "float32 gx, float32 gy",
    "float32 xx, float32 yy, float32 xy",
    "xx = gx * gx; yy = gy * gy; xy = gx * gy",
    "products",
)
_response = cupy.ElementwiseKernel(
    "float32 xx, float32 yy, float32 xy, bool positive",
    "float32 result",
    f"float r = xx * yy - xy * xy - {HARRIS_K}f * (xx + yy) * (xx + yy);"
    "result = positive ? fmaxf(r, 0.0f) : r",
    "response",
)
_moments = cupy.ElementwiseKernel(
    "uint8 a, uint8 b",
    "float32 squares, float32 product",
    "squares = a * a + b * b; product = a * b",
    "moments",
)
_similarity = cupy.ElementwiseKernel(
    "float32 mx, float32 my, float32 squares, float32 product",
    "float32 result",
    "float both = mx * my, each = mx * mx + my * my;"
    f"result = (2 * both + {SSIM_C1}f) * (2 * (product - both) + {SSIM_C2}f)"
    f" / ((each + {SSIM_C1}f) * (squares - each + {SSIM_C2}f))",
    "similarity",
)
_threshold = cupy.ElementwiseKernel(
    "uint8 a", "uint8 result", f"result = a > {MASK_LEVEL} ? 255 : 0", "threshold"
)
_split_holes = cupy.ElementwiseKernel(
    "float32 a",
    "float32 sample, float32 weight",
    "sample = a == a ? a : 0.0f; weight = a == a ? 1.0f : 0.0f",
    "split_holes",
)
_join_holes = cupy.ElementwiseKernel(
    "float32 a, float32 total, float32 weight",
    "float32 result",
    "result = a == a ? total / weight : a",
    "join_holes",
)


@functools.cache
def _on_device(weights: tuple[float, ...]) -> Any:
    """`gaussian_filter` and `sobel` would upload theirs on each call."""
    return cupy.array(weights, cupy.float32)


def _separable(a: Any, down: tuple[float, ...], across: tuple[float, ...], out: Any = None) -> Any:
    columns = cupy.empty(a.shape, cupy.float32)
    out = cupy.empty(a.shape, cupy.float32) if out is None else out
    ndimage.correlate1d(a, _on_device(down), axis=0, output=columns, mode="mirror")
    ndimage.correlate1d(columns, _on_device(across), axis=1, output=out, mode="mirror")
    return out


def _gaussian(f: Filter, a: Any, out: Any = None) -> Any:
    return _separable(a, f.weights, f.weights, out)


def blur(f: Filter, a: Any, out: Any) -> Any:
    return gray(_gaussian(f, a, cupy.empty_like(a)), out) if f.longer else _gaussian(f, a, out)


def unsharp(f: Filter, a: Any, out: Any) -> Any:
    return _sharpen(a, _gaussian(f, a), f.longer, out)


def harris(f: Filter, a: Any, out: Any) -> Any:
    products = _products(_separable(a, SMOOTHING, DIFFERENCE), _separable(a, DIFFERENCE, SMOOTHING))
    ones = (1.0,) * f.side
    return _response(*(_separable(each, ones, ones) for each in products), f.longer, out)


def ssim(f: Filter, a: Any, b: Any) -> Any:
    """Only a whole contiguous array is reduced by CUB."""
    a = a.clip(*VIDEO_RANGE) if f.longer else a
    scores = _similarity(*(_gaussian(f, each) for each in (a, b, *_moments(a, b))))
    inside = scores[f.radius : -f.radius, f.radius : -f.radius]
    return tuple(cupy.ascontiguousarray(inside[..., channel]).mean() for channel in range(3))


def clean_mask(f: Filter, a: Any, out: Any) -> Any:
    eroded = ndimage.minimum_filter(_threshold(a) if f.longer else a, size=f.side, mode="nearest")
    ndimage.maximum_filter(eroded, size=f.side, output=out, mode="nearest")
    return out


def median_filter(f: Filter, a: Any, out: Any) -> Any:
    smooth = cupy.empty_like(a) if f.longer else out
    ndimage.median_filter(a, size=f.side, output=smooth, mode="nearest")
    return absdiff(a, smooth, out) if f.longer else out


def holes_blur(f: Filter, a: Any, out: Any) -> Any:
    return _join_holes(a, *(_gaussian(f, each) for each in _split_holes(a)), out)
