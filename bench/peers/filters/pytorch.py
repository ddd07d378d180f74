"""Filters in PyTorch: by its convolutions and pools, and by shifted slices, which compile well."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, conv2d, max_pool2d, pad

from ... import networks
from ...cases import Filter
from ...filters import AMOUNT, HARRIS_K, MASK_LEVEL, SSIM_C1, SSIM_C2, VIDEO_RANGE
from ..pytorch import gray

Smooth = Callable[[Filter, Tensor], Tensor]  # an image to floats of the same shape

SMOOTHING, DIFFERENCE = (1, 2, 1), (-1, 0, 1)


def planes(a: Tensor) -> Tensor:
    """Floats of the shape (1, C, H, W), in which a convolution of each channel is quickest."""
    view = a[None, None] if a.dim() == 2 else a.permute(2, 0, 1)[None]
    return view.to(torch.float32, memory_format=torch.contiguous_format)


def image(a: Tensor) -> Tensor:
    """Undoes `planes`, as a view."""
    return a[0].permute(1, 2, 0).squeeze(2)


def _convolve_inside(f: Filter, a: Tensor) -> Tensor:
    """The weights are made on the device, since an upload would wait for it."""
    steps = torch.arange(-f.radius, f.radius + 1, device=a.device, dtype=torch.float32)
    count = a.shape[1]
    weights = (steps.square() * (-0.5 / f.sigma**2)).softmax(0).repeat(count, 1, 1, 1)
    return conv2d(conv2d(a, weights, groups=count), weights.transpose(2, 3), groups=count)


def _convolve(f: Filter, a: Tensor) -> Tensor:
    return image(_convolve_inside(f, pad(planes(a), [f.radius] * 4, "reflect")))


def _inside(a: Tensor, axis: int, count: int) -> list[Tensor]:
    return [a.narrow(axis, start, a.shape[axis] - count + 1) for start in range(count)]


def _extended(a: Tensor, axis: int, radius: int, reflect: bool) -> Tensor:
    last = a.shape[axis] - 1
    places = torch.arange(-radius, last + radius + 1, device=a.device)
    places = last - (last - places.abs()).abs() if reflect else places.clamp(0, last)
    return a.index_select(axis, places)


def _weigh(a: Tensor, axis: int, weights: Sequence[float]) -> Tensor:
    taps = _inside(a, axis, len(weights))
    total = taps[0] * float(weights[0])
    for tap, weight in zip(taps[1:], weights[1:], strict=True):
        if weight:
            total = total.add(tap, alpha=weight)
    return total


def separable(a: Tensor, down: Sequence[float], across: Sequence[float]) -> Tensor:
    """In floats, with reflected borders."""
    columns = _weigh(_extended(a, 0, len(down) // 2, reflect=True), 0, down)
    return _weigh(_extended(columns, 1, len(across) // 2, reflect=True), 1, across)


def _shift(f: Filter, a: Tensor) -> Tensor:
    return separable(a, f.weights, f.weights)


def extreme(a: Tensor, radius: int, choose: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    for axis in (0, 1):
        taps = _inside(_extended(a, axis, radius, reflect=False), axis, 2 * radius + 1)
        a = functools.reduce(choose, taps)
    return a


def window(a: Tensor, radius: int, reflect: bool = False) -> list[Tensor]:
    """The image as seen from each place in the square, row by row."""
    padded = _extended(_extended(a, 0, radius, reflect), 1, radius, reflect)
    side = 2 * radius + 1
    return [tap for rows in _inside(padded, 0, side) for tap in _inside(rows, 1, side)]


def median(taps: list[Tensor]) -> Tensor:
    return networks.median(taps, torch.minimum, torch.maximum)


def _bytes(a: Tensor) -> Tensor:
    return a.round().to(torch.uint8, memory_format=torch.contiguous_format)


def blur(f: Filter, a: Tensor, out: Tensor, smooth: Smooth = _convolve) -> Any:
    return gray(smooth(f, a), out) if f.longer else _bytes(smooth(f, a))


def blur_by_shifts(f: Filter, a: Tensor, out: Tensor) -> Any:
    return blur(f, a, out, _shift)


def unsharp(f: Filter, a: Tensor, _out: Tensor, smooth: Smooth = _convolve) -> Any:
    sharp = _bytes((a * (1 + AMOUNT)).sub_(smooth(f, a), alpha=AMOUNT).clamp_(0, 255))
    return ~sharp if f.longer else sharp


def unsharp_by_shifts(f: Filter, a: Tensor, out: Tensor) -> Any:
    return unsharp(f, a, out, _shift)


def response(f: Filter, xx: Tensor, yy: Tensor, xy: Tensor) -> Tensor:
    trace = xx + yy
    result = (xx * yy).addcmul_(xy, xy, value=-1).addcmul_(trace, trace, value=-HARRIS_K)
    return result.clamp_(min=0) if f.longer else result


def harris(f: Filter, a: Tensor, _out: Tensor) -> Any:
    difference = torch.arange(-1.0, 2, device=a.device)
    sobel = torch.outer(2 - difference.abs(), difference)
    gx, gy = conv2d(planes(a), torch.stack([sobel, sobel.T])[:, None], padding=1)[0]
    return response(f, *avg_pool2d(torch.stack([gx * gx, gy * gy, gx * gy]), f.side, 1, f.radius))


def harris_by_shifts(f: Filter, a: Tensor, _out: Tensor) -> Any:
    gx, gy = separable(a, SMOOTHING, DIFFERENCE), separable(a, DIFFERENCE, SMOOTHING)
    ones = [1] * f.side
    return response(f, *[separable(each, ones, ones) for each in (gx * gx, gy * gy, gx * gy)])


def clamped(f: Filter, a: Tensor) -> Tensor:
    return a.clamp(*VIDEO_RANGE) if f.longer else a


def similarity(x: Tensor, y: Tensor, mean: Callable[[Tensor], Tensor]) -> Tensor:
    mx, my = mean(x), mean(y)
    both, each = mx * my, (mx * mx).addcmul(my, my)
    spread, shared = mean((x * x).addcmul(y, y)) - each, mean(x * y) - both
    return (2 * both + SSIM_C1) * (2 * shared + SSIM_C2) / ((each + SSIM_C1) * (spread + SSIM_C2))


def ssim(f: Filter, a: Tensor, b: Tensor) -> Any:
    x, y = planes(clamped(f, a)), planes(b)
    return similarity(x, y, lambda each: _convolve_inside(f, each)).mean((0, 2, 3))


def gaussian_inside(a: Tensor, weights: Sequence[float]) -> Tensor:
    return _weigh(_weigh(a, 0, weights), 1, weights)


def ssim_by_shifts(f: Filter, a: Tensor, b: Tensor) -> Any:
    x, y = clamped(f, a).float(), b.float()
    return similarity(x, y, lambda each: gaussian_inside(each, f.weights)).mean(0).mean(0)


def thresholded(f: Filter, a: Tensor) -> Tensor:
    return (a > MASK_LEVEL).to(torch.uint8).mul_(255) if f.longer else a


def clean_mask(f: Filter, a: Tensor, _out: Tensor) -> Any:
    """It pools only floats, and only for the greatest."""
    inverse = max_pool2d((~thresholded(f, a))[None].half(), f.side, 1, f.radius)
    return max_pool2d(255 - inverse, f.side, 1, f.radius)[0].byte()


def clean_mask_by_shifts(f: Filter, a: Tensor, _out: Tensor) -> Any:
    return extreme(extreme(thresholded(f, a), f.radius, torch.minimum), f.radius, torch.maximum)


def residual(f: Filter, a: Tensor, smooth: Tensor) -> Tensor:
    return torch.maximum(a, smooth).sub_(torch.minimum(a, smooth)) if f.longer else smooth


def median_filter_by_shifts(f: Filter, a: Tensor, _out: Tensor) -> Any:
    return residual(f, a, median(window(a, f.radius)))


def holes_blur(f: Filter, a: Tensor, _out: Tensor, smooth: Smooth = _convolve) -> Any:
    holes = a.isnan()
    return torch.where(holes, a, smooth(f, a.nan_to_num(0)) / smooth(f, ~holes))


def holes_blur_by_shifts(f: Filter, a: Tensor, out: Tensor) -> Any:
    return holes_blur(f, a, out, lambda f, each: _shift(f, each.float()))


def holes_median_by_shifts(f: Filter, a: Tensor, _out: Tensor) -> Any:
    """Holes go to the bottom and the top by turns, which leaves the rest's median in the middle."""
    taps, filler = [], torch.full_like(a, -math.inf)
    for tap in window(a, f.radius):
        hole = tap.isnan()
        taps.append(torch.where(hole, filler, tap))
        filler = torch.where(hole, -filler, filler)
    return torch.where(a.isnan(), a, median(taps))
