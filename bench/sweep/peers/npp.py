"""NPP's ways to do the sweep's rows. Where it has no call that widens, it converts first."""

from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_uint32, c_void_p
from dataclasses import replace
from typing import Any

import numpy as np

from ...data import Array
from ...filters import bell
from ...peers.contestant import Absent
from ..cases import (
    ALL,
    BY_TYPE,
    BYTES,
    FLOATS,
    GREY,
    INTEGERS,
    MANY,
    MANY_PLANES,
    PACKED,
    UNPACKED,
    Case,
    Image,
    disc,
    letterbox_size,
)
from ..chains import BALANCE, BLACK_LEVEL, DEVIATION, MEAN, STEP, rays
from ..memory import Buffer
from .library import BY_AREA, Function, Library, Way, flat, on, planes, turning_back, whole
from .npp_calls import Calls, Found, Pair, Pixels

LESS, LESS_EQUAL, EQUAL, GREATER_EQUAL, GREATER = range(5)
NEAREST, LINEAR, CUBIC, SUPER, LANCZOS = 1, 2, 4, 8, 16
UPSIDE_DOWN, MIRRORED, BOTH_WAYS = 0, 1, 2
CATMULL_ROM, RGGB = 6, 1
TIES_TO_EVEN, REPLICATE, MASK_3X3 = 0, 2, 200
OWN_GRID = "it samples at other positions"
OWN_CUBIC = "it has another cubic"
OWN_BORDER = "it repeats the border"
# What the filters take from device memory. A kernel is in reverse order, as for a convolution.
WEIGHTS: dict[str, Array] = {
    "narrow": np.array(bell(1), np.float32),
    "middle": np.array(bell(2), np.float32),
    "wide": np.array(bell(5), np.float32),
    "binomial": np.array([1, 4, 6, 4, 1], np.float32) / 16,
    "sobel": np.array([1, 0, -1, 2, 0, -2, 1, 0, -1], np.float32),
    "neighbours": np.array([0, 1, 0, 1, -4, 1, 0, 1, 0], np.float32),
    "circle": disc(3),
}
SAMPLE_TYPES = {"8u": "u1", "16u": "u2", "32f": "f4"}


def _convert(npp: Calls, a: Pixels, out: Pixels) -> Pixels:
    """Gives `a` itself if it has the type already."""
    if a.kind == out.kind:
        return a
    rounding = [TIES_TO_EVEN] if a.kind == "32f" else []
    npp(f"Convert_{a.kind}{out.kind}_C1R", a.flat(), out.flat(), a.flat().size, *rounding)
    return out


def _copy(npp: Calls, a: Pixels, out: Pixels) -> None:
    npp(f"Copy_{a.kind}_C1R", a.flat(), out.flat(), a.flat().size)


def _set(npp: Calls, out: Pixels, value: int) -> None:
    npp(f"Set_{out.kind}_C1R", out.flat().value(value), out.flat(), out.flat().size)


def _math(npp: Calls, name: str, out: Pixels, *operands: Pixels | float) -> Pixels:
    """Integers saturate. `Sub` and `Div` take their two images in reverse order."""
    out = out.flat()
    values = [each.flat() if isinstance(each, Pixels) else out.value(each) for each in operands]
    scaled = out.kind != "32f" and name not in ("AbsDiff", "And", "Or", "Xor", "Not")
    npp(f"{name}_{out.kind}_C1R{'Sfs' * scaled}", *values, out, out.size, *[0] * scaled)
    return out


def _unary(name: str, *numbers: float, formats: str = ALL) -> Way:
    return flat(lambda npp, a, out: _math(npp, name, out, _convert(npp, a, out), *numbers), formats)


def _binary(name: str, formats: str = ALL) -> Way:
    return flat(lambda npp, a, b, out: _math(npp, name, out, b, a), formats)


def _widened(name: str, formats: str, type_name: str) -> Way:
    def way(npp: Calls, a: Pixels, b: Pixels, out: Pixels, t1: Pixels) -> None:
        _math(npp, name, out, _convert(npp, b, t1), _convert(npp, a, out))

    return flat(way, formats, type=type_name, temporaries=type_name)


def _comparison(kind: int) -> Way:
    return flat(lambda npp, a, b, out: npp(f"Compare_{a.suffix}R", a, b, out, a.size, kind))


def _above(npp: Calls, a: Pixels, lo: int, out: Pixels) -> Pixels:
    npp(f"CompareC_{a.suffix}R", a, a.value(lo), out, a.size, GREATER)
    return out


def _outside(npp: Calls, a: Pixels, out: Pixels, *levels: float) -> None:
    """A lower level and the value for samples under it, then the same for an upper level."""
    npp(f"Threshold_LTValGTVal_{a.suffix}R", a, out, a.size, *map(a.value, levels))


def _extreme_of_two(name: str) -> Way:
    def way(npp: Calls, a: Pixels, b: Pixels, out: Pixels) -> None:
        _copy(npp, a, out)
        npp(f"{name}Every_{a.suffix}IR", b, out, a.size)

    return flat(way)


def _where(npp: Calls, m: Pixels, a: Pixels, b: Pixels, out: Pixels) -> None:
    _copy(npp, b, out)
    npp(f"Copy_{a.suffix}MR", a, out, a.size, m)


def _mask(npp: Calls, a: Pixels, m: Pixels, out: Pixels) -> None:
    _set(npp, out, 0)
    npp(f"Copy_{a.suffix}MR", a, out, a.size, m)


def _copying(formats: str) -> Way:
    return flat(_copy, formats)


def _plain(name: str, formats: str, *more: object) -> Way:
    """A call that takes an input, an output and their size. KIND stands for the input's type."""
    return whole(
        lambda npp, a, out: npp(name.replace("KIND", a.kind), a, out, a.size, *more), formats
    )


def _merge(npp: Calls, a: Pixels, b: Pixels, c: Pixels, out: Pixels) -> None:
    addresses = (c_void_p * 3)(a.address, b.address, c.address)
    npp(f"Copy_{a.kind}_P3C3R", addresses, a.step, out, a.size)


def _nv12(npp: Calls, a: Pixels, uv: Pixels, out: Pixels) -> Pixels:
    npp("NV12ToRGB_8u_P2C3R", (c_void_p * 2)(a.address, uv.address), a.step, out, a.size)
    return out


def _flip(npp: Calls, a: Pixels, out: Pixels, axis: int) -> Pixels:
    npp(f"Mirror_{a.suffix}R", a, out, a.size, axis)
    return out


def _pad(npp: Calls, a: Pixels, out: Pixels, top: int, left: int) -> None:
    npp(f"CopyConstBorder_{a.suffix}R", a, a.size, out, out.size, top, left, a.value(0))


def _resize(npp: Calls, a: Pixels, out: Pixels, method: int) -> Pixels:
    npp(f"Resize_{a.suffix}R", a, a.size, a.area, out, out.size, out.area, method)
    return out


def _resizing(method: int, note: str = OWN_GRID) -> Way:
    return planes(lambda npp, a, out: _resize(npp, a, out, method), note=note)


def _letterbox(npp: Calls, a: Pixels, out: Pixels, w: int, h: int) -> None:
    width, height = letterbox_size(w, h)
    _set(npp, out, 114)
    _resize(npp, a, out.part(0, (640 - height) // 2, width, height), LINEAR)


def _source(a: Pixels) -> tuple[object, ...]:
    """The calls that look an image up at positions take its size before its step."""
    return c_void_p(a.address), a.size, a.step, a.area


def _remapping(method: int, note: str = "") -> Way:
    def remap(npp: Calls, a: Pixels, map_x: Pixels, map_y: Pixels, out: Pixels) -> None:
        npp(f"Remap_{a.suffix}R", *_source(a), map_x, map_y, out, out.size, method)

    return planes(remap, note=note)


def _warp(npp: Calls, a: Pixels, back: Array, out: Pixels, method: int = LINEAR) -> None:
    name = "WarpAffineBack" if len(back) == 2 else "WarpPerspectiveBack"
    matrix = c_void_p(back.ctypes.data)
    npp(f"{name}_{a.suffix}R", *_source(a), out, out.area, matrix, method)


def _warping(method: int, note: str = "") -> Way:
    return planes(lambda npp, a, affine, out: _warp(npp, a, affine, out, method), note=note)


def _rotate(npp: Calls, a: Pixels, out: Pixels) -> None:
    """A warp leaves the pixels that look outside the image as they were."""
    _set(npp, out, 0)
    _warp(npp, a, turning_back(a.width, a.height, out.width, out.height), out)


def _i420(npp: Calls, a: Pixels, u: Pixels, v: Pixels, out: Pixels) -> None:
    addresses = (c_void_p * 3)(a.address, u.address, v.address)
    npp("YCbCr420ToRGB_8u_P3C3R", addresses, (c_int * 3)(a.step, u.step, v.step), out, a.size)


def _filter(npp: Calls, name: str, a: Pixels, out: Pixels, *settings: object) -> Pixels:
    """Calls one of the filters that take a border, which can only be a repeated edge."""
    kinds = a.kind if a.kind == out.kind else a.kind + out.kind
    where = a, a.size, Pair(0, 0), out, out.size
    npp(f"{name}_{kinds}_C{a.channels}R", *where, *settings, REPLICATE)
    return out


def _mask_of(width: int, height: int) -> tuple[Pair, Pair]:
    """Its size, and its centre."""
    return Pair(width, height), Pair(width // 2, height // 2)


def _gaussian(npp: Calls, a: Pixels, out: Pixels, weights: c_void_p, taps: int) -> Pixels:
    return _filter(npp, "FilterGaussAdvancedBorder", a, out, taps, weights)


def _pyr_down(npp: Calls, a: Pixels, out: Pixels, binomial: c_void_p) -> Pixels:
    return _filter(npp, "FilterGaussPyramidLayerDownBorder", a, out, c_float(2), 5, binomial)


def _over_square(name: str, radius: int, note: str = "") -> list[Way]:
    """At once, and over a row and then a column."""

    def by_lines(npp: Calls, a: Pixels, out: Pixels, t1: Pixels) -> None:
        _filter(npp, name, _filter(npp, name, a, t1, *_mask_of(side, 1)), out, *_mask_of(1, side))

    side = 2 * radius + 1
    return [
        planes(lambda npp, a, out: _filter(npp, name, a, out, *_mask_of(side, side)), note=note),
        *(planes(by_lines, each, note=note, temporaries=kind) for kind, each in BY_TYPE.items()),
    ]


def _median(npp: Calls, a: Pixels, out: Pixels, spare: Pixels, side: int) -> Pixels:
    mask, needed = _mask_of(side, side), c_uint32()
    npp(f"FilterMedianBorderGetBufferSize_{a.suffix}R", a.size, mask[0], byref(needed), REPLICATE)
    if needed.value > spare.step * spare.height:
        raise RuntimeError(f"its median asks for {needed.value} bytes of scratch memory")
    return _filter(npp, "FilterMedianBorder", a, out, *mask, c_void_p(spare.address))


def _medians(side: int) -> list[Way]:
    return [planes(lambda npp, a, out, t1: _median(npp, a, out, t1, side), temporaries="f32")]


def _convolve(npp: Calls, a: Pixels, out: Pixels, kernel: c_void_p, side: int) -> Pixels:
    name = "FilterBorder" if a.kind == "32f" else "FilterBorder32f"
    return _filter(npp, name, a, out, kernel, *_mask_of(side, side))


def _sobel(npp: Calls, a: Pixels, out: Pixels) -> Pixels:
    """Only the call that widens takes a size."""
    size = [MASK_3X3] * (a.kind != out.kind)
    return _filter(npp, "FilterSobelVertBorder", a, out, *size)


def _in_floats(function: Function, formats: str = ALL) -> Way:
    return planes(function, formats, note=OWN_BORDER, type="f32", temporaries="f32")


def _bilateral(npp: Calls, a: Pixels, out: Pixels) -> None:
    _filter(npp, "FilterBilateralGaussBorder", a, out, 3, 1, c_float(30**2), c_float(2**2))


def _reduce(npp: Calls, name: str, a: Pixels, dtype: str = "f8") -> Found:
    found = npp.found(dtype, a.channels)
    last = (found, npp.scratch) if name.startswith("Norm") else (npp.scratch, found)
    npp(f"{name}_{a.suffix}R", a, a.size, *last)
    return found


def _reducing(name: str) -> Way:
    return planes(lambda npp, a: _reduce(npp, name, a))


def _then(found: Found, finish: Callable[[Array], Array]) -> Found:
    return replace(found, finish=finish)


def _mean_and_deviation(npp: Calls, a: Pixels) -> list[tuple[Found, Found]]:
    """One call for each channel."""
    results = [(npp.found("f8", 1), npp.found("f8", 1)) for _ in range(a.channels)]
    for channel, pair in enumerate(results, 1):
        ending, which = ("R", []) if a.channels == 1 else ("CR", [channel])
        npp(f"Mean_StdDev_{a.suffix}{ending}", a, a.size, *which, npp.scratch, *pair)
    return results


def _stats(npp: Calls, a: Pixels) -> list[Found]:
    """The sum and l2 follow from the mean and the deviation, and linf from the extremes."""
    extremes = [npp.found(SAMPLE_TYPES[a.kind], 1) for _ in range(2)]
    npp(f"MinMax_{a.suffix}R", a, a.size, *extremes, npp.scratch)
    _reduce(npp, "Norm_L1", a)
    return [*_mean_and_deviation(npp, a)[0], *extremes]


def _position(name: str) -> Way:
    def way(npp: Calls, a: Pixels) -> Found:
        value, places = npp.found("f4", 3), npp.found("i4", 2 * a.channels)
        rows = c_void_p(places.address + 4 * a.channels)
        npp(f"{name}Indx_{a.suffix}R", a, a.size, npp.scratch, value, places, rows)
        return _then(places, lambda numbers: numbers.reshape(2, -1).T)

    return planes(way, note="a tie may go to any sample", checked=False)


def _count(npp: Calls, a: Pixels, lo: float, hi: float) -> Found:
    found = npp.found("i4", a.channels)
    npp(f"CountInRange_{a.suffix}R", a, a.size, found, a.value(lo), a.value(hi), npp.scratch)
    return found


def _masked_mean(npp: Calls, a: Pixels, m: Pixels) -> list[Found]:
    results = [npp.found("f8", 1) for _ in range(a.channels)]
    for channel, found in enumerate(results, 1):
        ending, which = ("MR", []) if a.channels == 1 else ("CMR", [channel])
        npp(f"Mean_{a.suffix}{ending}", a, m, a.size, *which, npp.scratch, found)
    return results


def _distance(npp: Calls, a: Pixels, b: Pixels) -> Found:
    found = npp.found("f8", 1)
    npp(f"NormDiff_L2_{a.suffix}R", a, b, a.size, found, npp.scratch)
    return found


def _histogram(npp: Calls, a: Pixels, bins: int) -> list[Found]:
    results = [npp.found("i4", bins) for _ in range(a.channels)]
    levels: list[Any] = [results[0], bins + 1, 0, 256]
    if a.channels > 1:
        levels = [(c_int * 3)(*[level] * 3) for level in levels[1:]]
        levels.insert(0, (c_void_p * 3)(*(found.address for found in results)))
    npp(f"HistogramEven_{a.suffix}R", a, a.size, *levels, npp.scratch)
    return results


def _twist(npp: Calls, a: Pixels, out: Pixels, gains: list[float], offsets: list[float]) -> None:
    matrix = np.column_stack([np.diag(gains), offsets]).ravel()
    name = "ColorTwist_32f" if a.kind == "32f" else f"ColorTwist32f_{a.kind}"
    npp(f"{name}_C3R", a, out, a.size, (c_float * 12)(*matrix))


def _normalise(npp: Calls, a: Pixels, out: Pixels) -> None:
    gains = [1 / 255 / deviation for deviation in DEVIATION]
    _twist(npp, _convert(npp, a, out), out, gains, list(-np.divide(MEAN, DEVIATION)))


def _to_unit(npp: Calls, a: Pixels, out: Pixels) -> None:
    npp("Scale_8u32f_C1R", a.flat(), out.flat(), a.flat().size, c_float(0), c_float(1))


def _psnr(npp: Calls, a: Pixels, b: Pixels) -> Found:
    peak = 255 * (a.width * a.height) ** 0.5
    return _then(_distance(npp, a, b), lambda distance: 20 * np.log10(peak / distance))


def _even_rows(npp: Calls, a: Pixels, out: Pixels) -> None:
    _copy(npp, replace(a, step=2 * a.step, height=out.height), out)


def _twist_planes(npp: Calls, a: Pixels, out: Pixels, twist: Any) -> None:
    """`a` and `out` are planar, with no gaps."""
    source, target = (
        (c_void_p * 3)(*(each.address + index * each.step * each.height for index in range(3)))
        for each in (a, out)
    )
    npp("ColorTwist_32f_P3R", source, a.step, target, out.step, a.size, twist)


def _least(npp: Calls, a: Pixels) -> Found:
    return _reduce(npp, "Min", a, SAMPLE_TYPES[a.kind])


def _most(npp: Calls, a: Pixels) -> Found:
    return _reduce(npp, "Max", a, SAMPLE_TYPES[a.kind])


def _points(npp: Calls, a: Pixels, rays: c_void_p, out: Pixels, t1: Pixels) -> None:
    npp("Dup_32f_C1C3R", _convert(npp, a, t1), out, a.size)
    _math(npp, "Mul", out, replace(out, address=rays.value or 0), out)


def _flying_pixels(npp: Calls, a: Pixels, out: Pixels, t1: Pixels) -> None:
    least = _filter(npp, "Erode3x3Border", a, t1)
    spread = _math(npp, "Sub", out, least, _filter(npp, "Dilate3x3Border", a, out))
    _outside(npp, spread, out, STEP, 65535, STEP, 0)  # a spread of just STEP spoils its pixel
    _math(npp, "And", out, a, out)


def _from_disparity(npp: Calls, a: Pixels, out: Pixels, t1: Pixels) -> None:
    _math(npp, "AddC", out, _median(npp, a, out, t1, 3), 1)
    _set(npp, t1, 2400)
    _outside(npp, _math(npp, "Div", out, out, t1), out, 0, 0, 30, 30)


def _shading(npp: Calls, a: Pixels, out: Pixels, narrow: c_void_p, t1: Pixels, t2: Pixels) -> None:
    smooth = _gaussian(npp, a, t1, narrow, 7)
    down = _filter(npp, "FilterSobelHorizBorder", smooth, t2)
    npp("AddSquare_32f_C1IR", down, _math(npp, "Sqr", out, _sobel(npp, smooth, out)), a.size)
    _math(npp, "Sqrt", out, _math(npp, "AddC", out, out, 64))
    _set(npp, t1, 8)
    _math(npp, "Div", out, out, t1)


def _bloom(npp: Calls, a: Pixels, hi: int, out: Pixels, middle: c_void_p, t1: Pixels) -> None:
    _outside(npp, _math(npp, "SubC", t1, a, hi), t1, 0, 0, np.inf, np.inf)
    _math(npp, "Add", out, a, _math(npp, "MulC", out, _gaussian(npp, t1, out, middle, 13), 0.5))


def _relative_error(npp: Calls, a: Pixels, b: Pixels, t1: Pixels, t2: Pixels) -> Found:
    errors = _math(npp, "Sqr", t1, _math(npp, "Sub", t1, b, a))
    scales = _math(npp, "AddC", t2, _math(npp, "Sqr", t2, b), 1)
    return _reduce(npp, "Mean", _math(npp, "Div", t1, scales, errors))


def _grade(npp: Calls, a: Pixels, out: Pixels, twist: Any) -> None:
    halved = (16 if index % 4 == 3 else number / 2 for index, number in enumerate(twist))
    npp("ColorTwist32f_8u_C3R", a, out, a.size, (c_float * 12)(*halved))


def _desaturate(npp: Calls, a: Pixels, out: Pixels, t1: Pixels) -> None:
    npp("RGBToHSV_8u_C3R", a, out, a.size)
    _twist(npp, out, t1, [1, 0.5, 1], [0] * 3)
    npp("HSVToRGB_8u_C3R", t1, out, a.size)


def _classifier(npp: Calls, a: Pixels, out: Pixels, w: int, h: int, t1: Pixels) -> None:
    middle = a.part((w - h) // 2, 0, h, h)
    _normalise(npp, _resize(npp, middle, t1.part(0, 0, 160, 160), SUPER), out)


def _detector(npp: Calls, a: Pixels, out: Pixels, w: int, h: int, canvas: c_void_p) -> None:
    boxed = replace(out, address=canvas.value or 0, step=640 * 3, kind="8u")
    _letterbox(npp, a, boxed, w, h)
    npp("SwapChannels_8u_C3IR", boxed, boxed.size, (c_int * 3)(2, 1, 0))
    _to_unit(npp, boxed, out)


def _undistorted(
    npp: Calls, a: Pixels, map_x: Pixels, map_y: Pixels, out: Pixels, t1: Pixels, t2: Pixels
) -> None:
    npp("RGBToGray_8u_C3C1R", a, t1, a.size)
    npp("Remap_8u_C1R", *_source(t1), map_x, map_y, t2, t2.size, LINEAR)
    _to_unit(npp, t2, out)


def _aligned(npp: Calls, a: Pixels, affine: Array, out: Pixels, t1: Pixels) -> None:
    _warp(npp, a, affine, t1)
    ends = c_float(-127.5 / 128), c_float(127.5 / 128)
    npp("Scale_8u32f_C1R", t1.flat(), out.flat(), t1.flat().size, *ends)


def _raw(npp: Calls, a: Pixels, out: Pixels, t1: Pixels) -> None:
    npp("CFAToRGB_16u_C1C3R", a, a.size, a.area, t1, RGGB, 0)
    _twist(npp, _convert(npp, t1, out), out, BALANCE, [-BLACK_LEVEL * gain for gain in BALANCE])
    _outside(npp, out.flat(), out.flat(), 0, 0, 1, 1)


def _outline(npp: Calls, a: Pixels, out: Pixels, t1: Pixels) -> None:
    npp("RGBToGray_8u_C3C1R", a, t1, a.size)
    _math(npp, "AbsDiff", out, _filter(npp, "Dilate3x3Border", t1, out), t1)


def _denoised(npp: Calls, a: Pixels, out: Pixels, t1: Pixels, t2: Pixels) -> None:
    _flip(npp, a, t1, MIRRORED)
    _to_unit(npp, _median(npp, t1, t2, out, 3), out)


def _motion(npp: Calls, a: Pixels, b: Pixels, out: Pixels, t1: Pixels) -> None:
    eroded = _filter(npp, "Erode3x3Border", _math(npp, "AbsDiff", out, a, b), t1)
    _filter(npp, "Dilate3x3Border", eroded, out)


WAYS = {
    # Arithmetic
    "add": [_binary("Add", FLOATS), _widened("Add", BYTES, "u16"), _widened("Add", "u16", "f32")],
    "add.scalar": [_unary("AddC", 10, formats=f"{BYTES} {FLOATS}")],
    "add.saturating": [_binary("Add")],
    "sub": [_binary("Sub", FLOATS), _widened("Sub", BYTES, "i16"), _widened("Sub", "u16", "f32")],
    "sub.saturating": [_binary("Sub")],
    "mul": [_binary("Mul", FLOATS), _widened("Mul", BYTES, "u16"), _widened("Mul", "u16", "f32")],
    "mul.scalar": [_unary("MulC", 0.37)],
    "div": [_binary("Div", FLOATS), _widened("Div", INTEGERS, "f32")],
    "div.scalar": [_unary("DivC", 255), flat(_to_unit, BYTES)],
    "pow.two": [_unary("Sqr")],
    "neg": [_unary("MulC", -1, formats=FLOATS)],
    "abs": [_unary("Abs", formats=FLOATS), _copying(INTEGERS)],
    "absdiff": [_binary("AbsDiff")],
    "square": [_unary("Sqr", formats=f"{BYTES} {FLOATS}")],
    "sqrt": [_unary("Sqrt")],
    "exp": [_unary("Exp")],
    "log": [_unary("Ln")],
    "minimum": [_extreme_of_two("Min")],
    "maximum": [_extreme_of_two("Max")],
    "clamp": [flat(lambda npp, a, lo, hi, out: _outside(npp, a, out, lo, lo, hi, hi))],
    "shift_left": [_unary("MulC", 4, formats=BYTES)],
    "shift_right": [flat(lambda npp, a, out: npp(f"RShiftC_{a.suffix}R", a, 2, out, a.size))],
    # Comparisons and logic
    "lt": [_comparison(LESS)],
    "le": [_comparison(LESS_EQUAL)],
    "gt": [_comparison(GREATER)],
    "gt.scalar": [flat(_above)],
    "ge": [_comparison(GREATER_EQUAL)],
    "eq": [_comparison(EQUAL)],
    "bit_and": [_binary("And")],
    "bit_or": [_binary("Or")],
    "bit_xor": [_binary("Xor")],
    "bit_not": [_unary("Not", formats=BYTES)],
    "where": [planes(_where)],
    # Types
    "cast": [flat(_convert, f"{BYTES} {FLOATS}")],
    "cast.f32": [flat(_convert)],
    "cast.u8": [flat(_convert)],
    "convert": [flat(_to_unit, BYTES), _unary("DivC", 65535, formats="u16"), _copying(FLOATS)],
    "convert.u8": [
        _plain("Scale_16u8u_C1R", "u16", 0),
        flat(
            lambda npp, a, out: npp("Scale_32f8u_C1R", a, out, a.size, c_float(0), c_float(1)),
            FLOATS,
        ),
    ],
    "reinterpret": [_copying(ALL)],
    # Replacing samples
    "fill": [flat(lambda npp, out: _set(npp, out, 7))],
    "threshold": [
        flat(_above, BYTES),
        flat(lambda npp, a, lo, out: _outside(npp, a, out, lo, 0, lo, 255), f"u16 {FLOATS}"),
    ],
    "mask": [planes(_mask)],
    "keep": [
        flat(
            lambda npp, a, lo, hi, out: _outside(
                npp, _convert(npp, a, out), out, lo, np.nan, hi, np.nan
            )
        )
    ],
    "lut": [
        flat(lambda npp, a, table, out: npp("LUTPalette_8u_C1R", a, out, a.size, table, 8), BYTES),
        flat(
            lambda npp, a, table, out: npp("LUTPalette_16u8u_C1R", a, out, a.size, table, 16), "u16"
        ),
    ],
    # Colour and channels
    "gray": [_copying(GREY), _plain("RGBToGray_8u_C3C1R", "rgb")],
    "rgb": [_plain("Dup_KIND_C1C3R", GREY), _copying("rgb planar")],
    "rgba": [_plain("SwapChannels_8u_C3C4R", "rgb", (c_int * 4)(0, 1, 2, 3), 255)],
    "channels": [_copying(GREY), _plain("Copy_8u_C3C1R", "rgb")],
    "channels.bgr": [_plain("SwapChannels_8u_C3R", "rgb", (c_int * 3)(2, 1, 0))],
    "merge.three": [whole(_merge)],
    "from_nv12": [whole(_nv12, note="it takes the full range")],
    # Pixels as vectors
    "matmul": [whole(_twist_planes, "planar")],
    "from_i420": [whole(_i420)],
    "from_yuyv": [_plain("YCbCr422ToRGB_8u_C2C3R", "u8")],
    "demosaic": [
        whole(
            lambda npp, a, out: npp(f"CFAToRGB_{a.kind}_C1C3R", a, a.size, a.area, out, RGGB, 0),
            note="it follows the edges in green",
        )
    ],
    # Geometry
    "slice": [planes(_even_rows)],
    "crop": [planes(lambda npp, a, out: _copy(npp, a.part(9, 9, out.width, out.height), out))],
    "flip_x": [planes(lambda npp, a, out: _flip(npp, a, out, MIRRORED))],
    "flip_y": [planes(lambda npp, a, out: _flip(npp, a.flat(), out.flat(), UPSIDE_DOWN))],
    "shift": [
        planes(lambda npp, a, out: _pad(npp, a.part(0, 0, a.width - 3, a.height - 2), out, 2, 3))
    ],
    "pad": [planes(lambda npp, a, out: _pad(npp, a, out, 8, 8))],
    "pad.replicate": [
        planes(
            lambda npp, a, out: npp(
                f"CopyReplicateBorder_{a.suffix}R", a, a.size, out, out.size, 8, 8
            )
        )
    ],
    "resize": [_resizing(SUPER, BY_AREA)],
    "resize.linear": [_resizing(LINEAR)],
    "resize.nearest": [_resizing(NEAREST)],
    "resize.area": [_resizing(SUPER)],
    "resize.linear_up": [_resizing(LINEAR)],
    "resize.cubic_up": [_resizing(CUBIC)],
    "resize.lanczos_up": [_resizing(LANCZOS)],
    "resize.shorter": [_resizing(SUPER, BY_AREA)],
    "center_crop": [
        planes(lambda npp, a, out: _copy(npp, a.part(9, 9, out.width, out.height), out))
    ],
    "transpose": [planes(lambda npp, a, out: npp(f"Transpose_{a.suffix}R", a, out, a.size))],
    "rot90.twice": [planes(lambda npp, a, out: _flip(npp, a, out, BOTH_WAYS))],
    "remap": [_remapping(LINEAR)],
    "remap.nearest": [_remapping(NEAREST, OWN_GRID)],
    "remap.cubic": [_remapping(CUBIC, OWN_CUBIC), _remapping(CATMULL_ROM, OWN_CUBIC)],
    "warp": [_warping(LINEAR)],
    "warp.nearest": [_warping(NEAREST, OWN_GRID)],
    "warp.cubic": [_warping(CUBIC, OWN_CUBIC)],
    "warp.perspective": [planes(lambda npp, a, perspective, out: _warp(npp, a, perspective, out))],
    "rotate": [planes(_rotate)],
    "rotate.expand": [planes(_rotate)],
    "letterbox": [planes(_letterbox, note=OWN_GRID)],
    # Filters
    "gaussian": [
        planes(lambda npp, a, out, narrow: _gaussian(npp, a, out, narrow, 7), note=OWN_BORDER)
    ],
    "gaussian.wide": [
        planes(lambda npp, a, out, wide: _gaussian(npp, a, out, wide, 31), note=OWN_BORDER)
    ],
    "box": _over_square("FilterBoxBorder", 2, OWN_BORDER),
    "box.wide": _over_square("FilterBoxBorder", 15, OWN_BORDER),
    "pyr_down": [planes(_pyr_down, note=OWN_BORDER)],
    "erode": [planes(lambda npp, a, out: _filter(npp, "Erode3x3Border", a, out))],
    "erode.disc": [
        planes(
            lambda npp, a, out, circle: _filter(npp, "ErodeBorder", a, out, circle, *_mask_of(7, 7))
        )
    ],
    "dilate": _over_square("FilterMaxBorder", 2),
    "dilate.wide": _over_square("FilterMaxBorder", 10),
    "median_filter": _medians(3),
    "median_filter.wide": _medians(5),
    "correlate": [
        _in_floats(
            lambda npp, a, out, t1, flipped: _convolve(npp, _convert(npp, a, t1), out, flipped, 5)
        )
    ],
    "convolve": [
        _in_floats(
            lambda npp, a, out, t1, kernel: _convolve(npp, _convert(npp, a, t1), out, kernel, 5)
        )
    ],
    "sobel": [
        planes(_sobel, f"u8 {FLOATS}", note=OWN_BORDER),
        whole(lambda npp, a, out, sobel: _convolve(npp, a, out, sobel, 3), "rgb", note=OWN_BORDER),
        _in_floats(lambda npp, a, out, t1: _sobel(npp, _convert(npp, a, t1), out), "u16"),
    ],
    "laplacian": [  # its own has eight neighbours
        planes(
            lambda npp, a, out, neighbours: _convolve(npp, a, out, neighbours, 3),
            f"{BYTES} {FLOATS}",
            note=OWN_BORDER,
        ),
        _in_floats(
            lambda npp, a, out, t1, neighbours: _convolve(
                npp, _convert(npp, a, t1), out, neighbours, 3
            ),
            "u16",
        ),
    ],
    "bilateral": [whole(_bilateral, PACKED, note=f"{OWN_BORDER}, and takes each channel alone")],
    # Statistics
    "stats": [planes(_stats, UNPACKED)],
    "count_nonzero": [
        planes(lambda npp, a: _count(npp, a, 1, 255), BYTES, note="it leaves out 255")
    ],
    "count_in_range": [planes(_count, f"{BYTES} {FLOATS}", note="its range is open at the top")],
    "sum": [_reducing("Sum")],
    "mean": [_reducing("Mean")],
    "mean.masked": [planes(_masked_mean)],
    "std": [planes(lambda npp, a: [pair[1] for pair in _mean_and_deviation(npp, a)])],
    "l1": [_reducing("Norm_L1")],
    "l2": [_reducing("Norm_L2")],
    "l2.difference": [flat(_distance)],
    "linf": [_reducing("Norm_Inf")],
    "rms": [
        planes(
            lambda npp, a, w, h: _then(_reduce(npp, "Norm_L2", a), lambda l2: l2 / (w * h) ** 0.5)
        )
    ],
    "min": [planes(_least)],
    "max": [planes(_most)],
    "argmin": [_position("Min")],
    "argmax": [_position("Max")],
    "histogram": [
        whole(lambda npp, a: _histogram(npp, a, 64), INTEGERS, note="its last bin is open")
    ],
    "histogram.bytes": [whole(lambda npp, a: _histogram(npp, a, 256))],
    "psnr": [flat(_psnr)],
    "any": [planes(_most)],
    "all": [planes(_least)],
    # Many channels
    "mul.many": [_unary("MulC", 0.37, formats=MANY)],
    "maximum.many": on(MANY, [_extreme_of_two("Max")]),
    "flip_x.many": [planes(lambda npp, a, out: _flip(npp, a, out, MIRRORED), MANY_PLANES)],
    "resize.many": on(MANY_PLANES, [_resizing(LINEAR)]),
    "gaussian.many": [
        planes(
            lambda npp, a, out, narrow: _gaussian(npp, a, out, narrow, 7),
            MANY_PLANES,
            note=OWN_BORDER,
        )
    ],
    "mean.many": on(MANY_PLANES, [_reducing("Mean")]),
    "max.many": [planes(_most, MANY_PLANES)],
    # Chains
    "chain.normalise": [whole(_normalise, "rgb")],
    "chain.log_mean": [
        flat(
            lambda npp, a, t1: _reduce(
                npp, "Mean", _math(npp, "Ln", t1, _math(npp, "AddC", t1, a, 0.01))
            ),
            temporaries="f32",
        )
    ],
    "chain.depth.points": [whole(_points, temporaries="f32")],
    "chain.depth.flying_pixels": [whole(_flying_pixels, temporaries="u16")],
    "chain.depth.from_disparity": [whole(_from_disparity, temporaries="f32")],
    "chain.depth.shading": [whole(_shading, note=OWN_BORDER, temporaries="f32 f32")],
    "chain.render.bloom": [planes(_bloom, note=OWN_BORDER, temporaries="f32")],
    "chain.render.relative_error": [flat(_relative_error, temporaries="f32 f32")],
    "chain.grade": [whole(_grade)],
    "chain.render.desaturate": [whole(_desaturate, note="its hue is a byte", temporaries="u8")],
    "chain.model.classifier": [whole(_classifier, note=BY_AREA, temporaries="u8")],
    "chain.model.detector": [whole(_detector, note=OWN_GRID)],
    "chain.model.undistorted": [whole(_undistorted, temporaries="u8x1 u8x1")],
    "chain.model.aligned": [whole(_aligned, note="it rounds to bytes", temporaries="u8")],
    "chain.render.outline": [whole(_outline, temporaries="u8x1")],
    "chain.model.denoised": [whole(_denoised, temporaries="u8 u8")],
    "chain.model.motion": [whole(_motion, temporaries="u8")],
    "chain.model.raw": [whole(_raw, note="it follows the edges in green", temporaries="u16x3")],
}


class Npp(Library):
    table = WAYS

    def __init__(self, device: str) -> None:
        super().__init__(device)
        if not self.stream:
            raise Absent("it runs on CUDA only")
        self._calls = Calls(self.stream, self.memory)
        self.version = self._calls.version

    def constants(self, case: Case) -> dict[str, Any]:
        constants: dict[str, Any] = {"npp": self._calls}
        arrays = case.lists | WEIGHTS
        if case.row.name == "chain.depth.points":
            arrays["rays"] = rays(case.numbers["w"], case.numbers["h"])
        if case.row.name == "chain.model.detector":
            arrays["canvas"] = np.zeros((640, 640, 3), np.uint8)
        if "kernel" in arrays:
            arrays["flipped"] = np.flip(arrays["kernel"]).copy()
        for name in {"affine", "perspective"} & arrays.keys():  # these stay in host memory
            constants[name] = arrays.pop(name)
        if "matrix" in arrays:  # a twist is in host memory, and has a column of offsets
            twist = np.pad(arrays.pop("matrix").T, ((0, 0), (0, 1)))
            constants["twist"] = (c_float * twist.size)(*twist.ravel())
        for name, array in arrays.items():
            constants[name] = c_void_p(
                self.memory.upload(array, Image("u8", array.nbytes, 1)).address
            )
        return constants

    def wrap(self, buffer: Buffer) -> Pixels:
        return Pixels.of(buffer)

    def to_host(self, value: Any) -> Array:
        return self._calls.read(value)
