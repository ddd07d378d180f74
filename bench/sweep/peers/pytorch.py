"""PyTorch's ways to do the sweep's rows, eagerly and through torch.compile.

Its caching allocator makes `out` needless. A tensor has the shape (height, width, channels) in
either layout, and results keep the layout of their inputs. Few kernels take u16 or u32, so it
computes in the signed types, which hold these samples.
"""

import functools
import os
from typing import Any

import numpy as np
import torch
from torch import Tensor, float32, int16, int32, uint8
from torch.nn import functional

from ...data import Array
from ...filters import bell
from ...peers.contestant import Absent
from ...peers.filters import pytorch as filters
from ..cases import (
    ALL,
    BYTES,
    COLOUR,
    EVERY,
    FLOATS,
    GREY,
    INTEGERS,
    MANY,
    MANY_PLANES,
    PACKED,
    Case,
    disc,
    letterbox_size,
)
from ..chains import BALANCE, BLACK_LEVEL, DEVIATION, MEAN, STEP, rays
from ..from_c import turbo
from ..memory import Buffer, CudaArray, HostArray
from ..operations import ALONG_AXES
from .library import SHARPER, Function, Library, Way, along, channels, turning_back, whole

PIXELS = (0, 1)  # the axes that a statistic reduces
LUMA = 0.299, 0.587, 0.114
IN_F32 = "sums in f32"
NARROW, MIDDLE, WINDOW, WIDE = bell(1), bell(2), bell(1.5), bell(5)
BINOMIAL = 1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16
DISC = disc(3).ravel().tolist()


def _nchw(a: Tensor) -> Tensor:
    return a.permute(2, 0, 1)[None]


def _hwc(a: Tensor) -> Tensor:
    return a[0].permute(1, 2, 0)


def _wide(a: Tensor) -> Tensor:
    """In a type that holds sums and differences."""
    return a if a.is_floating_point() else a.to(int16 if a.dtype == uint8 else int32)


def _widest(a: Tensor) -> Tensor:
    return a if a.is_floating_point() else a.to(int32)


def _rounded(a: Tensor, dtype: Any) -> Tensor:
    if dtype == float32:
        return a
    return a.round().clamp_(0, 255 if dtype == uint8 else 32767).to(dtype)


def _absdiff(a: Tensor, b: Tensor) -> Tensor:
    return torch.maximum(a, b).sub_(torch.minimum(a, b)) if a.dtype == uint8 else (a - b).abs_()


def _gray(a: Tensor) -> Tensor:
    red, green, blue = a.split(1, 2)
    total = (red * LUMA[0]).add_(green, alpha=LUMA[1]).add_(blue, alpha=LUMA[2])
    return total if a.is_floating_point() else total.round_().to(a.dtype)


def _merge(*parts: Tensor) -> Tensor:
    is_planar = parts[0].shape[2] > 1 and parts[0].stride(1) == 1
    return _hwc(torch.cat([_nchw(part) for part in parts], 1)) if is_planar else torch.cat(parts, 2)


def _with_channel(a: Tensor, value: int) -> Tensor:
    return _merge(a, a.new_full((1, 1, 1), value).expand(*a.shape[:2], 1))


def _rgba(a: Tensor) -> Tensor:
    opaque = 1 if a.is_floating_point() else 255 if a.dtype == uint8 else -1
    result = _with_channel(a.expand(-1, -1, 3) if a.shape[2] == 1 else a, opaque)
    return result.view(torch.uint16) if a.dtype == int16 else result


def _pad(a: Tensor, left: int, top: int, right: int, bottom: int, fill: int = 0) -> Tensor:
    return _hwc(functional.pad(_nchw(a), (left, right, top, bottom), value=fill))


def _resize(a: Tensor, width: int, height: int, mode: str, **options: Any) -> Tensor:
    """It interpolates only floats on CUDA."""
    resized = _hwc(functional.interpolate(_nchw(a).float(), (height, width), mode=mode, **options))
    return _rounded(resized, a.dtype) if mode == "bicubic" else _nearest(resized, a.dtype)


def _nearest(a: Tensor, dtype: Any) -> Tensor:
    """For values that are known to fit."""
    return a if dtype == float32 else a.round().to(dtype)


def _halve(a: Tensor, **options: Any) -> Tensor:
    return _resize(a, a.shape[1] // 2, a.shape[0] // 2, "bilinear", **options)


def _halve_by_area(a: Tensor) -> Tensor:
    return _nearest(_hwc(functional.avg_pool2d(_nchw(a).float(), 2)), a.dtype)


def _letterbox(a: Tensor, w: int, h: int) -> Tensor:
    width, height = letterbox_size(w, h)
    top = (640 - height) // 2
    return _pad(_resize(a, width, height, "bilinear"), 0, top, 0, 640 - height - top, 114)


def _crop_resize(a: Tensor, boxes: Tensor, w: int, h: int) -> Tensor:
    steps = (torch.arange(112, device=a.device) + 0.5) / 112
    x = (boxes[:, :1] + boxes[:, 2:3] * steps) * (2 / w) - 1
    y = (boxes[:, 1:2] + boxes[:, 3:] * steps) * (2 / h) - 1
    grid = torch.stack(torch.broadcast_tensors(x[:, None, :], y[:, :, None]), 3)
    crops = functional.grid_sample(_nchw(a).float(), grid.view(1, -1, 112, 2), align_corners=False)
    return _nearest(_hwc(crops), a.dtype)


def _sample(a: Tensor, x: Tensor, y: Tensor, mode: str, border: str = "zeros") -> Tensor:
    """At positions in pixels, of (H, W, 1)."""
    grid = torch.cat([x * (2 / (a.shape[1] - 1)) - 1, y * (2 / (a.shape[0] - 1)) - 1], 2)
    floats = functional.grid_sample(_nchw(a).float(), grid[None], mode, border, align_corners=True)
    return (_rounded if mode == "bicubic" else _nearest)(_hwc(floats), a.dtype)


def _remapping(mode: str, note: str = "") -> Way:
    return whole(lambda a, map_x, map_y: _sample(a, map_x, map_y, mode), note=note)


def _warp(a: Tensor, back: Tensor, mode: str = "bilinear", border: str = "zeros") -> Tensor:
    y, x = (torch.arange(side, device=a.device)[:, None] for side in a.shape[:2])
    back = back.float()
    places = x * back[:, 0] + (y * back[:, 1] + back[:, 2])[:, None]
    places = places[..., :2] / places[..., 2:] if len(back) == 3 else places
    return _sample(a, places[..., :1], places[..., 1:], mode, border)


def _scatter(a: Tensor, map_x: Tensor, map_y: Tensor, w: int) -> Tensor:
    """It need not check the positions, which are all inside."""
    samples = a.flatten(0, 1)
    places = ((map_y + 0.5).long() * w + (map_x + 0.5).long()).view(-1, 1).expand_as(samples)
    holes = torch.full_like(samples, torch.nan if a.dtype == float32 else 0)
    return holes.scatter_reduce_(0, places, samples, "amax", include_self=a.dtype != float32)


def _from_nv12(a: Tensor, uv: Tensor) -> Tensor:
    height, width = uv.shape[:2]
    luma = (a.view(height, 2, width, 2) - 16.0) * (255 / 219)
    u, v = ((uv - 128.0) * (255 / 224))[:, None, :, None].unbind(4)
    parts = luma + 1.402 * v, luma - (0.344136 * u + 0.714136 * v), luma + 1.772 * u
    return _rounded(torch.stack(parts, 4), uint8).view(2 * height, 2 * width, 3)


def _decimate(a: Tensor) -> Tensor:
    """The second smallest of four, by a sorting network."""
    low, high = torch.minimum(a[::2], a[1::2]), torch.maximum(a[::2], a[1::2])
    smaller_high = torch.minimum(high[:, ::2], high[:, 1::2])
    return torch.minimum(torch.maximum(low[:, ::2], low[:, 1::2]), smaller_high)


def _taps(a: Tensor, radius: int, fill: int = 0) -> dict[tuple[int, int], Tensor]:
    padded, (height, width) = _pad(a, radius, radius, radius, radius, fill), a.shape[:2]
    offsets = range(2 * radius + 1)
    return {
        (x - radius, y - radius): padded[y : y + height, x : x + width]
        for y in offsets
        for x in offsets
    }


def _bilateral(a: Tensor) -> Tensor:
    """The border is so far from every sample that it has no weight."""
    floats = a.float()
    total, weights = torch.zeros_like(floats), torch.zeros_like(floats[..., :1])
    for (x, y), tap in _taps(floats, 3, fill=10**6).items():
        distance = (tap - floats).square()
        distance = distance.sum(2, keepdim=True) if a.shape[2] > 1 else distance
        weight = (distance * (-0.5 / 30**2) - (x * x + y * y) * (0.5 / 2**2)).exp()
        total, weights = total.addcmul(tap, weight), weights + weight
    return _nearest(total / weights, a.dtype)


def _padded(a: Tensor, margin: int, mode: str) -> Tensor:
    return functional.pad(_nchw(a), [margin] * 4, mode)


def _correlate(a: Tensor, kernel: Tensor) -> Tensor:
    count, padded = a.shape[2], _padded(a.float(), len(kernel) // 2, "reflect")
    return _hwc(functional.conv2d(padded, kernel.repeat(count, 1, 1, 1), groups=count))


def _correlate_by_shifts(a: Tensor, kernel: Tensor) -> Tensor:
    taps, weights = filters.window(a, len(kernel) // 2, reflect=True), kernel.flatten()
    total = taps[0] * weights[:1]
    for index in range(1, len(taps)):
        total = total.addcmul(taps[index], weights[index : index + 1])
    return total


def _smooth(a: Tensor, weights: tuple[float, ...]) -> Tensor:
    return _nearest(filters.separable(a, weights, weights), a.dtype)


def _convolve_lines(a: Tensor, line: Tensor, stride: int = 1) -> Tensor:
    count, padded = a.shape[2], _padded(a.float(), len(line) // 2, "reflect").contiguous()
    row = line.repeat(count, 1, 1, 1)
    across = functional.conv2d(padded, row, stride=(1, stride), groups=count)
    down = functional.conv2d(across, row.transpose(2, 3), stride=(stride, 1), groups=count)
    return _nearest(_hwc(down), a.dtype)


def _box(a: Tensor, radius: int) -> Tensor:
    side, padded = 2 * radius + 1, _padded(a.float(), radius, "reflect")
    across = functional.avg_pool2d(padded, (1, side), 1)
    return _nearest(_hwc(functional.avg_pool2d(across, (side, 1), 1)), a.dtype)


def _erode_disc(a: Tensor) -> Tensor:
    taps = [tap for tap, inside in zip(filters.window(a, 3), DISC, strict=True) if inside]
    return functools.reduce(torch.minimum, taps)


def _sobel(a: Tensor) -> Tensor:
    taps = filters.window(_wide(a), 1, reflect=True)
    return (taps[2] - taps[0]).add(taps[5] - taps[3], alpha=2) + (taps[8] - taps[6])


def _laplacian(a: Tensor) -> Tensor:
    taps = filters.window(_wide(a), 1, reflect=True)
    return (taps[1] + taps[3] + taps[5] + taps[7]).sub(taps[4], alpha=4)


def _equalize(a: Tensor) -> Tensor:
    """The highest level that occurs does not count towards the step."""
    levels = a.int() + 256 * torch.arange(a.shape[2], dtype=int32, device=a.device)
    bins = 256 * a.shape[2]
    counts = levels.float().histc(bins, 0, bins).view(-1, 256).int()
    below = counts.cumsum(1) - counts
    step = (below * (counts > 0)).amax(1, keepdim=True) // 255
    return ((below + step // 2) // step).clamp_(max=255).to(uint8).flatten()[levels]


def _ssim(a: Tensor, b: Tensor) -> Tensor:
    scores = filters.similarity(a.float(), b.float(), lambda x: filters.gaussian_inside(x, WINDOW))
    return scores.mean(PIXELS)


def _median(a: Tensor, radius: int) -> Tensor:
    return filters.median(filters.window(a, radius))


def _fill_holes(a: Tensor) -> Tensor:
    largest = functional.max_pool2d(_nchw(a.nan_to_num(-torch.inf)), 5, 1, 2)
    return torch.where(a.isnan(), _hwc(largest), a)


def _count(flags: Tensor) -> Tensor:
    return flags.sum(PIXELS, dtype=int32)


def _norm(a: Tensor, order: float) -> Tensor:
    return torch.linalg.vector_norm(a.float(), order, PIXELS)


def _stats(a: Tensor) -> dict[str, Tensor]:
    """The sum and l2 follow from the mean and the deviation, and linf from the extremes."""
    floats = a.float()
    deviation, mean = torch.std_mean(floats, PIXELS, correction=0)
    shown = torch.stack((mean, deviation, floats.amin(PIXELS), floats.amax(PIXELS)), 1)
    return {"checked": shown, "nonzero": _count(a != 0), "l1": _norm(floats, 1)}


def _position(index: Tensor, w: int) -> Tensor:
    return torch.stack((index % w, index // w), 1)


def _quantiles(a: Tensor, shares: list[float]) -> list[Tensor]:
    """Sorting is quicker than `kthvalue`, which selects with one block of threads."""
    ordered = a.flatten().sort()[0]
    return [ordered[round(share * (len(ordered) - 1))] for share in shares]


def _sum_3x3(a: Tensor) -> Tensor:
    padded = _wide(_pad(a, 1, 1, 1, 1))
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]


def _unary(function: Function, formats: str = ALL) -> Way:
    return whole(lambda a: function(a), formats)


def _binary(function: Function) -> Way:
    return whole(lambda a, b: function(a, b))


def _clone(formats: str = ALL) -> Way:
    return whole(lambda a: a.clone(), formats)


def _along(statistic: str, axis: str) -> list[Way]:
    reductions: dict[str, list[Function]] = {
        "sum": [lambda a, dim: a.sum(dim, dtype=float32 if a.is_floating_point() else int32)],
        "mean": [lambda a, dim: a.mean(dim, dtype=float32)],
        "max": [lambda a, dim: a.amax(dim)],
        "argmax": [lambda a, dim: a.argmax(dim), lambda a, dim: a.max(dim).indices],
    }

    def way(reduce: Function) -> Way:
        return whole(lambda a: reduce(*along(a, axis)), EVERY)

    return [way(reduce) for reduce in reductions[statistic]]


def _matmul_of_planes(a: Tensor, matrix: Tensor) -> Tensor:
    return (matrix.T @ a.permute(2, 0, 1).flatten(1).float()).T


def _outer(a: Tensor, b: Tensor) -> Tensor:
    return (_widest(a)[..., None] * b[..., None, :]).flatten(2)


def _flying_pixels(a: Tensor) -> Tensor:
    spread = filters.extreme(a, 1, torch.maximum) - filters.extreme(a, 1, torch.minimum)
    return a * (spread <= STEP)


def _shading(smooth: Tensor) -> Tensor:
    across, down = _sobel(smooth), _sobel(smooth.transpose(0, 1)).transpose(0, 1)
    return (across * across).addcmul(down, down).add(64).rsqrt() * 8


def _laser_scan(a: Tensor, h: int) -> Tensor:
    lower = a[h // 2 :]
    return torch.where(lower == 0, 30000, lower).amin(0) / 1000


def _temporal(a: Tensor, b: Tensor, lo: int) -> Tensor:
    change = b - a
    return a + _nearest(change * 0.6, int16) * (change.abs() <= lo)


def _colours(a: Tensor, colours: Tensor) -> Tensor:
    return colours[a[..., 0].round().clamp_(0, 255).int()]


def _display(a: Tensor) -> Tensor:
    light = (a * 1.5).clamp_(0, 1)
    curve = (light ** (1 / 2.4)).mul_(255 * 1.055).sub_(255 * 0.055)
    return _nearest(torch.where(light < 0.0031308, light * (255 * 12.92), curve), uint8)


def _feather(a: Tensor, b: Tensor, m: Tensor) -> Tensor:
    return _nearest(b.float().lerp(a.float(), _box(m.float(), 2)), uint8)


def _exposure(a: Tensor, luma: Tensor) -> Tensor:
    return _rounded(a * (100 / (a.mean(PIXELS, dtype=float32) * luma).sum()), uint8)


def _desaturate(a: Tensor) -> Tensor:
    """With half the saturation, each channel is half as far from the largest."""
    return _nearest((a * 0.5).add_(a.amax(2, keepdim=True), alpha=0.5), uint8)


def _classifier(a: Tensor, w: int, h: int, gain: Tensor, offset: Tensor) -> Tensor:
    middle = a[:, (w - h) // 2 :][:, :h].float()
    return torch.addcmul(offset, _resize(middle, 160, 160, "bilinear", antialias=True), gain)


def _raw(a: Tensor, balance: Tensor) -> Tensor:
    taps = filters.window(a.float(), 1, reflect=True)
    own, row, column = taps[4], (taps[3] + taps[5]) / 2, (taps[1] + taps[7]) / 2
    cross, corners = (row + column) / 2, (taps[0] + taps[2] + taps[6] + taps[8]) / 4
    sites = {
        (0, 0): (own, cross, corners),
        (0, 1): (row, own, column),
        (1, 0): (column, own, row),
        (1, 1): (corners, cross, own),
    }
    rgb = own.new_empty(*a.shape[:2], 3)
    for (y, x), parts in sites.items():
        rgb[y::2, x::2] = torch.cat([part[y::2, x::2] for part in parts], 2)
    return rgb.sub_(BLACK_LEVEL).mul_(balance).clamp_(0, 1)


def _matte(a: Tensor, w: int, h: int) -> Tensor:
    return _nearest(_resize((a - 8).sigmoid_().mul_(255), w, h, "bilinear"), uint8)


def _outline(gray: Tensor) -> Tensor:
    return filters.extreme(gray, 1, torch.maximum) - gray


def _motion(a: Tensor, b: Tensor) -> Tensor:
    return filters.extreme(filters.extreme(_absdiff(a, b), 1, torch.minimum), 1, torch.maximum)


WAYS = {
    # Arithmetic
    "add": [whole(lambda a, b: _wide(a) + b)],
    "add.scalar": [whole(lambda a: _wide(a) + 10)],
    "add.saturating": [
        whole(lambda a, b: torch.minimum(a, ~b).add_(b), BYTES),
        whole(lambda a, b: (_wide(a) + b).clamp_(max=65535).to(int16), "u16"),
    ],
    "add.row": [whole(lambda a, row: a + _wide(row))],
    "add.column": [whole(lambda a, column: a + _wide(column))],
    "sub": [whole(lambda a, b: _wide(a) - b)],
    "sub.saturating": [whole(lambda a, b: torch.maximum(a, b).sub_(b))],
    "mul": [whole(lambda a, b: _widest(a) * b)],
    "mul.scalar": [whole(lambda a: a * 0.37)],
    "div": [_binary(torch.div)],
    "div.scalar": [whole(lambda a: a / 255)],
    "pow": [whole(lambda a: a**2.2)],
    "pow.two": [whole(lambda a: a**2.0)],
    "neg": [whole(lambda a: -_wide(a))],
    "abs": [_unary(torch.abs)],
    "absdiff": [_binary(_absdiff)],
    "square": [whole(lambda a: _widest(a).square())],
    "sqrt": [_unary(torch.sqrt)],
    "exp": [_unary(torch.exp)],
    "log": [_unary(torch.log)],
    "sin": [_unary(torch.sin)],
    "cos": [_unary(torch.cos)],
    "tanh": [_unary(torch.tanh)],
    "sigmoid": [_unary(torch.sigmoid)],
    "atan2": [_binary(torch.atan2)],
    "hypot": [whole(lambda a, b: torch.hypot(a.float(), b.float()))],
    "sign": [_unary(torch.sign)],
    "floor_div": [whole(lambda a: a // 7)],
    "mod": [whole(lambda a: a % 7)],
    "floor": [_unary(torch.floor)],
    "ceil": [_unary(torch.ceil)],
    "round": [_unary(torch.round)],
    "minimum": [_binary(torch.minimum)],
    "maximum": [_binary(torch.maximum)],
    "clamp": [whole(lambda a, lo, hi: a.clamp(lo, hi))],
    "shift_left": [whole(lambda a: _wide(a) << 2)],
    "shift_right": [whole(lambda a: a >> 2)],
    # Comparisons and logic
    **{name: [_binary(getattr(torch, name))] for name in ("lt", "le", "gt", "ge", "eq", "ne")},
    "gt.scalar": [whole(lambda a, lo: a > lo)],
    "isnan": [_unary(torch.isnan)],
    "isfinite": [_unary(torch.isfinite)],
    "bit_and": [_binary(torch.bitwise_and)],
    "bit_or": [_binary(torch.bitwise_or)],
    "bit_xor": [_binary(torch.bitwise_xor)],
    "bit_not": [whole(lambda a: ~a, BYTES), whole(lambda a: (~a).view(torch.uint16), "u16")],
    "where": [whole(lambda m, a, b: torch.where(m, a, b))],
    # Types
    "cast": [
        whole(lambda a: a.to(int16, copy=True), INTEGERS),
        whole(lambda a: a.round().to(int16), FLOATS, note="it does not saturate"),
    ],
    "cast.f32": [whole(lambda a: a.float())],
    "cast.u8": [
        whole(lambda a: a.clamp(max=255).to(uint8), "u16"),
        whole(lambda a: _rounded(a, uint8), FLOATS),
    ],
    "cast.to_bf16": [whole(lambda a: a.bfloat16().view(int16))],
    "cast.from_bf16": [whole(lambda a: a.view(torch.bfloat16).float())],
    "convert": [whole(lambda a: a / 255, BYTES), whole(lambda a: a / 65535, "u16"), _clone(FLOATS)],
    "convert.u8": [
        whole(lambda a: _nearest(a.view(torch.uint16).float() / 257, uint8), "u16"),
        whole(lambda a: _rounded(a * 255, uint8), FLOATS),
    ],
    "reinterpret": [_clone()],
    # Replacing samples
    "fill": [whole(lambda a: torch.full_like(a, 7))],
    "replace": [whole(lambda a: torch.where(a == 0, 255, a))],
    "threshold": [whole(lambda a, lo: (a > lo).to(a.dtype).mul_(255))],
    "mask": [whole(lambda a, m: a * m)],
    "keep": [whole(lambda a, lo, hi: torch.where((a >= lo) & (a <= hi), a, torch.nan))],
    "valid": [whole(lambda a: torch.where(a == 0, torch.nan, a))],
    "lut": [whole(lambda a, table: table[a.int()], f"{ALL} i32")],
    # Colour and channels
    "gray": [_clone(GREY), _unary(_gray, COLOUR)],
    "rgb": [whole(lambda a: a.expand(-1, -1, 3).contiguous(), GREY), _clone(COLOUR)],
    "rgba": [_unary(_rgba)],
    "channels": [whole(lambda a: a[..., :1].clone())],
    "channels.bgr": [whole(lambda a: a.flip(2))],
    "merge": [whole(lambda a: _with_channel(a, 0))],
    "merge.three": [whole(lambda a, b, c: _merge(a, b, c))],
    "colormap": [
        whole(lambda a, colours: colours[a[..., 0].int()], "u8"),
        whole(_colours, "u16 f32"),
    ],
    "from_nv12": [whole(_from_nv12)],
    # Pixels as vectors
    "softmax": [
        whole(lambda a: a.softmax(2, dtype=float32), EVERY),
        whole(lambda a: _hwc(_nchw(a).softmax(1, dtype=float32)), f"planar {MANY_PLANES}"),
    ],
    "matmul": [
        whole(lambda a, matrix: a.float() @ matrix, EVERY),
        whole(_matmul_of_planes, f"planar {MANY_PLANES}"),
    ],
    "dot": [whole(lambda a, b: (_widest(a) * b).sum(2), EVERY)],
    "cross": [whole(lambda a, b: torch.linalg.cross(_widest(a), _widest(b)))],
    "outer": [whole(_outer)],
    # Geometry
    "slice": [whole(lambda a: a[:-1:2].clone())],
    "slice.x": [whole(lambda a: a[:, :-1:2].clone())],
    "slice.channels": [whole(lambda a: a[..., 2:10].clone(), MANY)],
    "crop": [whole(lambda a: a[9:-9, 9:-9].clone())],
    "flip_x": [whole(lambda a: a.flip(1))],
    "flip_y": [whole(lambda a: a.flip(0))],
    "coord_x": [whole(lambda a, w, h: torch.arange(w, dtype=int32, device=a.device).repeat(h, 1))],
    "coord_y": [
        whole(lambda a, w, h: torch.arange(h, dtype=int32, device=a.device)[:, None].repeat(1, w))
    ],
    "shift": [whole(lambda a: _pad(a, 3, 2, -3, -2))],
    "shift.wrap": [whole(lambda a: a.roll((2, 3), PIXELS))],
    "pad": [whole(lambda a: _pad(a, 8, 8, 8, 8))],
    "pad.reflect": [whole(lambda a: _hwc(_padded(a, 8, "reflect")))],
    "pad.replicate": [whole(lambda a: _hwc(_padded(a, 8, "replicate")))],
    "stack": [whole(lambda a, b: torch.cat((_nchw(a), _nchw(b))).permute(0, 2, 3, 1))],
    "resize": [whole(lambda a: _halve(a, antialias=True))],
    "resize.linear": [_unary(_halve)],
    "resize.nearest": [whole(lambda a: a[::2, ::2].clone())],
    "resize.area": [_unary(_halve_by_area)],
    "resize.linear_up": [whole(lambda a, w, h: _resize(a, w, h, "bilinear"))],
    "resize.cubic_up": [
        whole(
            lambda a, w, h: _resize(a, w, h, "bicubic"),
            note=SHARPER,
        )
    ],
    "resize.shorter": [
        whole(lambda a, w, h: _resize(a, h // 3 * w // h, h // 3, "bilinear", antialias=True))
    ],
    "batch": [
        whole(
            lambda a, half: torch.cat(
                [_resize(each, 100, 100, "bilinear", antialias=True) for each in (a, half)]
            )
        )
    ],
    "center_crop": [whole(lambda a: a[9:-9, 9:-9].clone())],
    "transpose": [
        whole(lambda a: a.transpose(0, 1).contiguous(), PACKED),
        whole(lambda a: _hwc(_nchw(a).mT.contiguous()), "planar"),
    ],
    "rot90.twice": [whole(lambda a: a.flip(PIXELS))],
    "remap": [_remapping("bilinear")],
    "remap.nearest": [_remapping("nearest")],
    "remap.cubic": [_remapping("bicubic", SHARPER)],
    "warp": [whole(lambda a, affine: _warp(a, affine))],
    "warp.nearest": [whole(lambda a, affine: _warp(a, affine, "nearest"))],
    "warp.cubic": [whole(lambda a, affine: _warp(a, affine, "bicubic"), note=SHARPER)],
    "warp.perspective": [whole(lambda a, perspective: _warp(a, perspective))],
    "rotate": [whole(lambda a, turn: _warp(a, turn))],
    "rotate.reflect": [whole(lambda a, turn: _warp(a, turn, border="reflection"))],
    "scatter": [whole(_scatter)],
    "noise": [whole(lambda a: torch.rand_like(a, dtype=float32), checked=False)],
    "noise.normal": [whole(lambda a: torch.randn_like(a, dtype=float32), checked=False)],
    "letterbox": [whole(_letterbox)],
    "letterbox_map": [whole(lambda a, w: a * (640 / w))],
    "crop_resize": [whole(_crop_resize)],
    # Filters
    "gaussian": [
        whole(lambda a, narrow: _convolve_lines(a, narrow)),
        whole(lambda a: _smooth(a, NARROW)),
    ],
    "gaussian.wide": [whole(lambda a, wide: _convolve_lines(a, wide))],
    "box": [whole(lambda a: _box(a, 2)), whole(lambda a: _smooth(a, (0.2,) * 5))],
    "box.wide": [whole(lambda a: _box(a, 15))],
    "pyr_down": [whole(lambda a, binomial: _convolve_lines(a, binomial, 2))],
    "erode": [whole(lambda a: filters.extreme(a, 1, torch.minimum))],
    "erode.disc": [whole(_erode_disc)],
    "dilate": [whole(lambda a: filters.extreme(a, 2, torch.maximum))],
    "dilate.wide": [whole(lambda a: filters.extreme(a, 10, torch.maximum))],
    "median_filter": [whole(lambda a: _median(a, 1))],
    "median_filter.wide": [whole(lambda a: _median(a, 2))],
    "correlate": [whole(_correlate), whole(_correlate_by_shifts)],
    "convolve": [
        whole(lambda a, kernel: _correlate(a, kernel.flip(PIXELS))),
        whole(lambda a, kernel: _correlate_by_shifts(a, kernel.flip(PIXELS))),
    ],
    "sobel": [whole(_sobel)],
    "laplacian": [whole(_laplacian)],
    "equalize": [whole(_equalize)],
    "decimate": [whole(_decimate)],
    "bilateral": [whole(_bilateral)],
    "fill_holes": [whole(_fill_holes)],
    # Statistics
    "stats": [whole(_stats, note=IN_F32)],
    "count": [whole(lambda a: _count(a.isfinite()), FLOATS)],
    "count_nan": [whole(lambda a: _count(a.isnan()), FLOATS)],
    "count_inf": [whole(lambda a: _count(a.isinf()), FLOATS)],
    "count_nonzero": [whole(lambda a: _count(a != 0))],
    "count_in_range": [whole(lambda a, lo, hi: _count((a >= lo) & (a <= hi)))],
    "fraction_below": [whole(lambda a, lo: (a < lo).mean(PIXELS, dtype=float32))],
    "sum": [whole(lambda a: a.sum(PIXELS, dtype=float32), note=IN_F32)],
    "mean": [whole(lambda a: a.mean(PIXELS, dtype=float32), note=IN_F32)],
    "mean.masked": [
        whole(lambda a, m: (a * m).sum(PIXELS, dtype=float32) / _count(m), note=IN_F32)
    ],
    "std": [whole(lambda a: a.float().std(PIXELS, correction=0), note=IN_F32)],
    "l1": [whole(lambda a: _norm(a, 1), note=IN_F32)],
    "l2": [whole(lambda a: _norm(a, 2), note=IN_F32)],
    "l2.difference": [whole(lambda a, b: torch.linalg.vector_norm(a.float() - b), note=IN_F32)],
    "linf": [
        whole(lambda a: a.amax(PIXELS), INTEGERS),
        whole(lambda a: _norm(a, torch.inf), FLOATS),
    ],
    "rms": [whole(lambda a, w, h: _norm(a, 2) / (w * h) ** 0.5, note=IN_F32)],
    "min": [whole(lambda a: a.amin(PIXELS))],
    "max": [whole(lambda a: a.amax(PIXELS))],
    "argmin": [whole(lambda a, w: _position(a.flatten(0, 1).argmin(0), w))],
    "argmax": [whole(lambda a, w: _position(a.flatten(0, 1).argmax(0), w))],
    "median": [channels(lambda a: _quantiles(a, [0.5]))],
    "quantile": [channels(lambda a: _quantiles(a, [0.05, 0.95]))],
    "histogram": [channels(lambda a: a.float().histc(64, 0, 256))],
    "histogram.bytes": [channels(lambda a: a.float().histc(256, 0, 256))],
    "ssim": [whole(_ssim, note=IN_F32)],
    "psnr": [whole(lambda a, b: 10 * (255**2 / functional.mse_loss(a.float(), b.float())).log10())],
    "any": [whole(lambda a: a.any(PIXELS))],
    "all": [whole(lambda a: a.all(PIXELS))],
    **{name: _along(*parts) for name, parts in ALONG_AXES.items()},
    # Many channels
    "mul.many": [whole(lambda a: a * 0.37, MANY)],
    "maximum.many": [whole(lambda a, b: torch.maximum(a, b), MANY)],
    "sub.many": [whole(lambda a, pixel: a - _wide(pixel), MANY)],
    "flip_x.many": [whole(lambda a: a.flip(1), MANY)],
    "resize.many": [whole(lambda a, w, h: _resize(a, w, h, "bilinear"), MANY)],
    "gaussian.many": [
        whole(lambda a, narrow: _convolve_lines(a, narrow), MANY),
        whole(lambda a: _smooth(a, NARROW), MANY),
    ],
    "mean.many": [whole(lambda a: a.mean(PIXELS, dtype=float32), MANY, note=IN_F32)],
    "max.many": [whole(lambda a: a.amax(PIXELS), MANY)],
    "stats.many": [whole(_stats, MANY, note=IN_F32)],
    # Chains
    "chain.normalise": [whole(lambda a, gain, offset: torch.addcmul(offset, a, gain))],
    "chain.tone_map": [whole(lambda a: (a / (a + 64)) ** 0.4545)],
    "chain.log_mean": [whole(lambda a: (a + 0.01).log_().mean())],
    "chain.sum_3x3": [whole(_sum_3x3)],
    "chain.sum_3x3_floats": [whole(_sum_3x3)],
    "chain.depth.points": [whole(lambda a, rays: a * rays)],
    "chain.depth.flying_pixels": [whole(_flying_pixels)],
    "chain.depth.from_disparity": [whole(lambda a: (2400 / (_median(a, 1) + 1)).clamp_(max=30))],
    "chain.depth.shading": [
        whole(lambda a, narrow: _shading(_convolve_lines(a, narrow))),
        whole(lambda a: _shading(_smooth(a, NARROW))),
    ],
    "chain.depth.laser_scan": [whole(_laser_scan)],
    "chain.depth.temporal": [whole(_temporal)],
    "chain.depth.preview": [
        whole(lambda a, colours: _colours(_halve_by_area(_fill_holes(a)), colours))
    ],
    "chain.depth.relative": [whole(lambda a: (a / _quantiles(a, [0.98])[0]).clamp_(max=1))],
    "chain.render.display": [whole(_display)],
    "chain.render.bloom": [
        whole(lambda a, hi, middle: a.add(_convolve_lines((a - hi).relu_(), middle), alpha=0.5)),
        whole(lambda a, hi: a.add(_smooth((a - hi).relu_(), MIDDLE), alpha=0.5)),
    ],
    "chain.render.feather": [whole(_feather)],
    "chain.render.error_map": [whole(lambda a, b, colours: colours[_absdiff(a, b).amax(2).int()])],
    "chain.render.relative_error": [
        whole(lambda a, b: (a - b).square_().div_((b * b).add_(1)).mean(), note=IN_F32)
    ],
    "chain.render.exposure": [whole(_exposure)],
    "chain.grade": [whole(lambda a, matrix: _rounded((a.float() @ (matrix / 2)).add_(16), uint8))],
    "chain.render.desaturate": [whole(_desaturate)],
    "chain.model.classifier": [whole(_classifier)],
    "chain.model.detector": [whole(lambda a, w, h: _letterbox(a.float(), w, h).flip(2) / 255)],
    "chain.model.undistorted": [
        whole(lambda a, map_x, map_y: _sample(_gray(a.float()), map_x, map_y, "bilinear") / 255)
    ],
    "chain.model.aligned": [whole(lambda a, affine: (_warp(a.float(), affine) - 127.5) / 128)],
    "chain.render.outline": [whole(lambda a: _outline(_gray(a)))],
    "chain.model.denoised": [whole(lambda a: _median(a.flip(1), 1) / 255)],
    "chain.model.motion": [whole(_motion)],
    "chain.model.raw": [whole(_raw)],
    "chain.document": [
        whole(lambda a, binomial: _convolve_lines(_equalize(_gray(a)), binomial, 2))
    ],
    "chain.confident": [whole(lambda a: _nchw(a).softmax(1).amax(1) > 0.5, MANY_PLANES)],
    "chain.model.matte": [whole(_matte)],
}


class Torch(Library):
    table = WAYS
    version = str(torch.__version__)

    def __init__(self, device: str) -> None:
        if device != "cpu" and not (device.startswith("cuda") and torch.cuda.is_available()):
            raise Absent(f"this build does not run on {device}")
        super().__init__(device)
        torch.set_grad_enabled(False)
        torch.set_num_threads(1)
        self._device = torch.device("cpu")
        if self.stream:
            self._device = torch.device("cuda", self.stream.index)
            torch.cuda.set_device(self._device)
            torch.cuda.set_stream(torch.cuda.ExternalStream(self.stream.handle.value))
        deviation = np.array(DEVIATION, np.float32)
        self._constants = self._upload(
            colours=turbo(self.memory),
            narrow=np.array(NARROW, np.float32),
            middle=np.array(MIDDLE, np.float32),
            balance=np.array(BALANCE, np.float32),
            luma=np.array(LUMA, np.float32),
            wide=np.array(WIDE, np.float32),
            binomial=np.array(BINOMIAL, np.float32),
            gain=1 / 255 / deviation,
            offset=-np.array(MEAN, np.float32) / deviation,
        )

    def _upload(self, **arrays: Array) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array).to(self._device) for name, array in arrays.items()}

    def constants(self, case: Case) -> dict[str, Any]:
        size = case.numbers["w"], case.numbers["h"]
        arrays = case.lists | {"turn": turning_back(*size, *size)}
        if case.row.name == "chain.depth.points":
            arrays["rays"] = rays(*size)
        return self._constants | self._upload(**arrays)

    def wrap(self, buffer: Buffer) -> Tensor:
        if self.stream:
            tensor = torch.as_tensor(CudaArray(buffer), device=self._device)
        else:
            tensor = torch.from_numpy(np.asarray(HostArray(buffer)))
        return tensor.view(int16) if buffer.image.type == "u16" else tensor

    def to_host(self, value: Any) -> Array:
        return np.asarray(value.cpu().numpy())

    def pick_rows(self, image: Any, rows: list[int]) -> Any:
        """Indexing by a list has no kernel for u16."""
        if image.dtype == torch.uint16:
            return image.view(int16)[rows].view(torch.uint16)
        return image[rows]


class CompiledTorch(Torch):
    def __init__(self, device: str) -> None:
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # many of these processes run at once
        super().__init__(device)
        # Rows share the code of their helpers, and each format and size counts as a recompile.
        torch._dynamo.config.recompile_limit = 10_000
        torch._dynamo.config.accumulated_recompile_limit = 10_000

    def ways(self, case: Case) -> list[str]:
        """A way that takes a channel at a time sorts or counts, with the eager kernels."""
        ways = super().ways(case)
        return [way for way in ways if self.table[case.row.name][int(way)].mode == "whole"]

    def function(self, case: Case, way: Way) -> Function:
        options = {"assert_indirect_indexing": False}  # every index here is in range
        compiled: Function = torch.compile(
            way.function, dynamic=False, fullgraph=True, options=options
        )
        return compiled
