"""NumPy's ways to do the sweep's rows, where OpenCV has no call or NumPy's may be as quick."""

from typing import Any

import numpy as np

from ...data import Array
from ...peers.contestant import Absent
from ..cases import ALL, COLOUR, EVERY, FLOATS, GREY, INTEGERS, LOGITS, MANY, MANY_PLANES, UNPACKED
from ..chains import DEVIATION, MEAN, rays
from ..memory import Buffer, HostArray
from ..operations import ALONG_AXES
from .library import Function, Library, Way, along, channels, flat, on, planes, whole

F32 = np.float32
RANDOM = np.random.Generator(np.random.SFC64(7))  # its quickest
LUMA = np.array([0.299, 0.587, 0.114], F32)
IN_F32 = "sums in f32"


def _unary(function: Any, formats: str = ALL) -> Way:
    return flat(lambda a, out: function(a, out, dtype=out.dtype), formats)


def _binary(function: Any) -> Way:
    return flat(lambda a, b, out: function(a, b, out, dtype=out.dtype))


def _with_scalar(function: Any, number: float) -> Way:
    return flat(lambda a, out: function(a, number, out, dtype=out.dtype))


def _comparison(function: Any) -> Way:
    return flat(lambda a, b, out: function(a, b, out))


def _copy(formats: str) -> Way:
    return flat(lambda a, out: np.copyto(out, a, "unsafe"), formats)


def _extremum(function: Function) -> Way:
    return channels(lambda a, w: divmod(int(function(a)), w)[::-1])


def _sum(a: Array) -> Any:
    """NumPy would add integers in 64 bits, and a row's sum fits in 32."""
    return a.sum() if a.dtype == F32 else a.sum(1, np.uint32).sum()


def _squares(a: Array) -> Any:
    samples = a.ravel().astype(F32, copy=False)
    return samples @ samples


def _quantiles(a: Array, shares: list[float]) -> list[Any]:
    """Each partition leaves less for the next. The sample above a rank is the least of the rest."""
    samples, done, found = a.flatten(), 0, []
    for share in shares:
        rank, fraction = divmod(share * (samples.size - 1), 1)
        samples[done:].partition(int(rank) - done)
        done = int(rank)
        found.append(samples[done] * (1 - fraction) + samples[done + 1 :].min() * fraction)
    return found


def _shift(a: Array, out: Array) -> None:
    out[:2], out[:, :3], out[2:, 3:] = 0, 0, a[:-2, :-3]


def _scatter(a: Array, map_x: Array, map_y: Array, out: Array, w: int) -> None:
    """It need not check the positions, which are all inside."""
    places = ((map_y + F32(0.5)).astype(np.intp) * w + (map_x + F32(0.5)).astype(np.intp)).ravel()
    out.fill(np.nan if out.dtype == F32 else 0)
    greater = np.fmax if out.dtype == F32 else np.maximum
    for channel in range(a.shape[2]):
        greater.at(out.reshape(len(places), -1)[:, channel], places, a[..., channel].ravel())


def _roll(a: Array, out: Array) -> None:
    for rows, source in ((out[2:], a[:-2]), (out[:2], a[-2:])):
        rows[:, 3:], rows[:, :3] = source[:, :-3], source[:, -3:]


def _pad(a: Array, out: Array) -> None:
    out[:8], out[-8:], out[:, :8], out[:, -8:], out[8:-8, 8:-8] = 0, 0, 0, 0, a


def _with_channel(a: Array, out: Array, value: float) -> None:
    out[..., :-1], out[..., -1] = a, value


def _decimate(a: Array, out: Array) -> None:
    """The second smallest of four, by a sorting network."""
    low, high = np.minimum(a[::2], a[1::2]), np.maximum(a[::2], a[1::2])
    smaller_high = np.minimum(high[:, ::2], high[:, 1::2])
    np.minimum(np.maximum(low[:, ::2], low[:, 1::2]), smaller_high, out=out)


def _keep(a: Array, out: Array, lo: int, hi: int) -> None:
    """0 / 0 is NaN, and dividing is quicker than a choice that cannot be predicted."""
    inside = (a >= lo) & (a <= hi)
    np.divide(a * inside, inside, out, dtype=F32)


def _valid(a: Array, out: Array) -> None:
    np.copyto(out, a)
    np.copyto(out, np.nan, where=a == 0)


def _replace(a: Array, out: Array) -> None:
    np.copyto(out, a)
    np.copyto(out, 255, where=a == 0)


def _normalise(a: Array, out: Array) -> None:
    for index, (mean, deviation) in enumerate(zip(MEAN, DEVIATION, strict=True)):
        plane = out[..., index]
        np.subtract(np.multiply(a[..., index], 1 / 255 / deviation, plane), mean / deviation, plane)


def _by_columns(function: Function) -> Function:
    """Down the columns first, since a short inner axis is slow."""
    return lambda a: function(function(a, 0), 0)


def _along(statistic: str, axis: str) -> list[Way]:
    def at_once(a: Array, out: Array) -> None:
        view, dimension = along(a, axis)
        options = {"dtype": out.dtype} if statistic in ("sum", "mean") else {}
        result = out if axis == "batch" else out.squeeze(dimension)
        getattr(view, statistic)(dimension, out=result, **options)

    def by_channels(a: Array, out: Array) -> None:
        fold = np.maximum if statistic == "max" else np.add
        result = fold(a[..., 0], a[..., 1], out=out[..., 0], dtype=out.dtype)
        for index in range(2, a.shape[2]):
            fold(result, a[..., index], out=result)
        if statistic == "mean":
            result /= a.shape[2]

    if statistic == "argmax":
        return [whole(at_once, EVERY, type="i64")]
    functions = [at_once, by_channels] if axis == "channels" else [at_once]
    if statistic != "sum":
        return [whole(each, EVERY) for each in functions]
    types = {"u32": f"{INTEGERS} hwc13 chw13", "f32": f"{FLOATS} {LOGITS}"}
    return [whole(each, types[name], type=name) for each in functions for name in types]


def _softmax(a: Array, out: Array) -> None:
    np.exp(np.subtract(a, a.max(2, keepdims=True), out, dtype=F32), out)
    out /= out.sum(2, keepdims=True)


def _matmul(a: Array, matrix: Array, out: Array) -> None:
    """Merging the rows and columns is a view in either layout, and makes it one call of BLAS."""
    np.matmul(a.reshape(-1, a.shape[2]).astype(F32, copy=False), matrix, out.reshape(-1, 3))


def _dot(a: Array, b: Array, out: Array) -> None:
    np.einsum("yxc,yxc->yx", a, b, out=out[..., 0], dtype=out.dtype)


def _cross(a: Array, b: Array, out: Array) -> None:
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        plane = np.multiply(a[..., j], b[..., k], out[..., i], dtype=out.dtype)
        plane -= np.multiply(a[..., k], b[..., j], dtype=out.dtype)


def _outer(a: Array, b: Array, out: Array) -> None:
    for index, (i, j) in enumerate(np.ndindex(a.shape[2], b.shape[2])):
        np.multiply(a[..., i], b[..., j], out[..., index], dtype=out.dtype)


def _from_bf16(a: Array, out: Array) -> None:
    np.left_shift(a, 16, out.view(np.uint32), dtype=np.uint32)


def _to_bf16(a: Array, out: Array, t1: Array) -> None:
    np.right_shift(np.add(a.view(np.uint32), 0x8000, t1), 16, out, casting="unsafe")


def _laser_scan(a: Array, out: Array, h: int, t1: Array) -> None:
    """Less 1, a zero wraps round to the largest number."""
    least = np.subtract(a[h // 2 :], 1, t1[h // 2 :]).min(0)
    np.divide(np.minimum(least, 29999) + 1, F32(1000), out[0])


def _relative(a: Array, out: Array) -> None:
    np.multiply(a, F32(1 / _quantiles(a, [0.98])[0]), out).clip(None, 1, out)


def _relative_error(a: Array, b: Array, t1: Array, t2: Array) -> Any:
    np.divide(np.subtract(a, b, t1), np.add(np.square(b, t2), 1, t2), t2)
    return t1.ravel() @ t2.ravel() / a.size


def _confident(a: Array, out: Array, t1: Array) -> None:
    """The largest share is 1 over the sum of the exponentials."""
    np.exp(np.subtract(a, a.max(2, keepdims=True), t1), t1)
    np.less(t1.sum(2, keepdims=True), 2, out)


WAYS = {
    # Arithmetic
    "add": [_binary(np.add)],
    "add.scalar": [_with_scalar(np.add, 10)],
    "add.row": [whole(lambda a, row, out: np.add(a, row, out, dtype=out.dtype))],
    "add.column": [
        whole(lambda a, column, out: np.add(a, column, out, dtype=out.dtype)),
    ],
    "sub": [_binary(np.subtract)],
    "mul": [_binary(np.multiply)],
    "mul.scalar": [_with_scalar(np.multiply, 0.37)],
    "div": [_binary(np.divide)],
    "div.scalar": [_with_scalar(np.divide, 255)],
    "pow": [_with_scalar(np.power, 2.2)],
    "pow.two": [_unary(np.square)],
    "neg": [_unary(np.negative)],
    "abs": [_unary(np.abs, FLOATS), _copy(INTEGERS)],
    "square": [_unary(np.square)],
    "sqrt": [_unary(np.sqrt)],
    "exp": [_unary(np.exp)],
    "log": [_unary(np.log)],
    "sin": [_unary(np.sin)],
    "cos": [_unary(np.cos)],
    "tanh": [_unary(np.tanh)],
    "atan2": [_binary(np.arctan2)],
    "hypot": [_binary(np.hypot)],
    "sign": [_unary(np.sign)],
    "floor_div": [_with_scalar(np.floor_divide, 7)],
    "mod": [_with_scalar(np.remainder, 7)],
    "floor": [_unary(np.floor, FLOATS), _copy(INTEGERS)],
    "ceil": [_unary(np.ceil, FLOATS), _copy(INTEGERS)],
    "round": [_unary(np.rint, FLOATS), _copy(INTEGERS)],
    "minimum": [flat(lambda a, b, out: np.minimum(a, b, out=out))],
    "maximum": [flat(lambda a, b, out: np.maximum(a, b, out=out))],
    "clamp": [flat(lambda a, lo, hi, out: a.clip(a.dtype.type(lo), a.dtype.type(hi), out))],
    "shift_left": [_with_scalar(np.multiply, 4)],
    "shift_right": [_with_scalar(np.right_shift, 2), _with_scalar(np.floor_divide, 4)],
    # Comparisons and logic
    "lt": [_comparison(np.less)],
    "le": [_comparison(np.less_equal)],
    "gt": [_comparison(np.greater)],
    "gt.scalar": [flat(lambda a, lo, out: np.greater(a, lo, out))],
    "ge": [_comparison(np.greater_equal)],
    "eq": [_comparison(np.equal)],
    "ne": [_comparison(np.not_equal)],
    "isnan": [flat(lambda a, out: np.isnan(a, out))],
    "isfinite": [flat(lambda a, out: np.isfinite(a, out))],
    "bit_and": [_binary(np.bitwise_and)],
    "bit_or": [_binary(np.bitwise_or)],
    "bit_xor": [_binary(np.bitwise_xor)],
    "bit_not": [_unary(np.invert)],
    "where": [whole(lambda m, a, b: np.where(m, a, b), GREY)],
    # Types
    "cast": [_copy(INTEGERS), flat(lambda a, out: np.rint(a, out, casting="unsafe"), FLOATS)],
    "cast.f32": [_copy(INTEGERS)],
    "cast.to_bf16": [flat(_to_bf16, temporaries="u32", note="a tie rounds up")],
    "cast.from_bf16": [flat(_from_bf16)],
    "convert": [
        flat(lambda a, out: np.multiply(a, 1 / np.iinfo(a.dtype).max, out, dtype=F32), INTEGERS),
        _copy(FLOATS),
    ],
    "reinterpret": [_copy(ALL)],
    # Replacing samples
    "fill": [flat(lambda out: out.fill(7))],
    "replace": [flat(_replace)],
    "mask": [planes(lambda a, m, out: np.multiply(a, m, out), UNPACKED)],
    "keep": [flat(_keep)],
    "valid": [flat(_valid)],
    "lut": [flat(lambda a, table, out: table.take(a, out=out, mode="wrap"), f"{ALL} i32")],
    # Colour and channels
    "gray": [
        _copy(GREY),
        whole(
            lambda a, out: np.dot(LUMA, a.transpose(2, 0, 1).reshape(3, -1), out.ravel()), "planar"
        ),
    ],
    "rgb": [_copy(COLOUR)],
    "rgba": [whole(lambda a, out: _with_channel(a, out, 1), "planar")],
    "channels": [whole(lambda a, out: np.copyto(out, a[..., :1]))],
    "channels.bgr": [whole(lambda a, out: np.copyto(out, a[..., ::-1]), "planar")],
    "merge": [whole(lambda a, out: _with_channel(a, out, 0), UNPACKED)],
    # Pixels as vectors
    "softmax": [whole(_softmax, EVERY)],
    "matmul": [whole(_matmul, EVERY)],
    "dot": [
        whole(_dot, f"{FLOATS} {LOGITS}"),
        whole(_dot, f"{INTEGERS} hwc13 chw13", type="u32"),
    ],
    "cross": [whole(_cross, "planar"), whole(_cross, "rgb", type="i32")],
    "outer": [whole(_outer)],
    # Geometry
    "slice": [whole(lambda a, out: np.copyto(out, a[:-1:2]))],
    "slice.x": [whole(lambda a, out: np.copyto(out, a[:, :-1:2]))],
    "slice.channels": [whole(lambda a, out: np.copyto(out, a[..., 2:10]), MANY)],
    "crop": [whole(lambda a, out: np.copyto(out, a[9:-9, 9:-9]))],
    "center_crop": [whole(lambda a, out: np.copyto(out, a[9:-9, 9:-9]))],
    "transpose": [planes(lambda a, out: np.copyto(out, a.swapaxes(0, 1)), UNPACKED)],
    "scatter": [planes(_scatter)],
    "noise": [flat(lambda out: RANDOM.random(dtype=F32, out=out), checked=False)],
    "noise.normal": [flat(lambda out: RANDOM.standard_normal(dtype=F32, out=out), checked=False)],
    "flip_y": [whole(lambda a, out: np.copyto(out, a[::-1]))],
    "coord_x": [whole(lambda out, w: np.copyto(out, np.arange(w, dtype=np.int32)[:, None]))],
    "coord_y": [whole(lambda out, h: np.copyto(out, np.arange(h, dtype=np.int32)[:, None, None]))],
    "shift": [whole(_shift)],
    "shift.wrap": [whole(_roll)],
    "pad": [whole(_pad)],
    "stack": [whole(lambda a, b, out: np.concatenate((a, b), out=out))],
    "letterbox_map": [flat(lambda a, out, w: np.multiply(a, 640 / w, out, dtype=F32))],
    "decimate": [planes(_decimate)],
    # Statistics
    "count": [channels(lambda a: np.count_nonzero(np.isfinite(a)), FLOATS)],
    "count_nan": [channels(lambda a: np.count_nonzero(np.isnan(a)), FLOATS)],
    "count_inf": [channels(lambda a: np.count_nonzero(np.isinf(a)), FLOATS)],
    "count_nonzero": [channels(lambda a: np.count_nonzero(a), "u8 u16")],
    "count_in_range": [
        channels(lambda a, lo, hi: np.count_nonzero((a >= lo) & (a <= hi)), UNPACKED)
    ],
    "fraction_below": [channels(lambda a, lo: np.count_nonzero(a < lo) / a.size, UNPACKED)],
    "sum": [channels(_sum, UNPACKED, note=IN_F32)],
    "mean": [channels(lambda a: _sum(a) / a.size, UNPACKED, note=IN_F32)],
    "l2": [channels(lambda a: _squares(a) ** 0.5, FLOATS, note=IN_F32)],
    "rms": [channels(lambda a: (_squares(a) / a.size) ** 0.5, FLOATS, note=IN_F32)],
    "min": [channels(lambda a: a.min(), UNPACKED), whole(lambda a: a.min(0).min(0), "rgb")],
    "max": [channels(lambda a: a.max(), UNPACKED), whole(lambda a: a.max(0).max(0), "rgb")],
    "linf": [channels(lambda a: a.max(), "u8 u16"), whole(lambda a: a.max(0).max(0), "rgb")],
    "argmin": [_extremum(np.argmin)],
    "argmax": [_extremum(np.argmax)],
    "median": [channels(lambda a: _quantiles(a, [0.5]), f"u16 {FLOATS}")],
    "quantile": [channels(lambda a: _quantiles(a, [0.05, 0.95]), f"u16 {FLOATS}")],
    "psnr": [
        flat(
            lambda a, b, t1: 10 * np.log10(255**2 * a.size / _squares(np.subtract(a, b, t1))),
            FLOATS,
            temporaries="f32",
        )
    ],
    "any": [channels(lambda a: a.any(), UNPACKED), whole(_by_columns(np.max))],
    "all": [channels(lambda a: a.all(), UNPACKED), whole(_by_columns(np.min))],
    **{name: _along(*parts) for name, parts in ALONG_AXES.items()},
    # Many channels
    "mul.many": on(MANY, [_with_scalar(np.multiply, 0.37)]),
    "maximum.many": [flat(lambda a, b, out: np.maximum(a, b, out=out), MANY)],
    "sub.many": [whole(lambda a, pixel, out: np.subtract(a, pixel, out, dtype=out.dtype), MANY)],
    "flip_x.many": [whole(lambda a, out: np.copyto(out, a[:, ::-1]), MANY)],
    "mean.many": [whole(lambda a: a.mean(0, F32).mean(0), MANY, note=IN_F32)],
    "max.many": [whole(_by_columns(np.max), MANY), channels(lambda a: a.max(), MANY_PLANES)],
    # Chains
    "chain.normalise": [whole(_normalise, "planar")],
    "chain.tone_map": [
        flat(lambda a, out: np.power(np.divide(a, np.add(a, 64, out), out), 0.4545, out))
    ],
    "chain.log_mean": [
        flat(lambda a, t1: np.log(np.add(a, 0.01, t1), t1).mean(), temporaries="f32")
    ],
    "chain.depth.points": [whole(lambda a, out, w, h: np.multiply(a, rays(w, h), out))],
    "chain.depth.laser_scan": [whole(_laser_scan, temporaries="u16")],
    "chain.depth.relative": [flat(_relative)],
    "chain.render.relative_error": [flat(_relative_error, note=IN_F32, temporaries="f32 f32")],
    "chain.confident": [whole(_confident, LOGITS, temporaries="f32")],
}


class NumPy(Library):
    table = WAYS
    version = np.__version__

    def __init__(self, device: str) -> None:
        if device != "cpu":
            raise Absent("it runs on the CPU only")
        super().__init__(device)
        np.seterr(all="ignore")

    def wrap(self, buffer: Buffer) -> Array:
        return np.asarray(HostArray(buffer))
