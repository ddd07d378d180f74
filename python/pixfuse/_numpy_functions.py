"""NumPy's functions, written with our operations, in tables by NumPy's names for them."""

import math
import sys
from collections.abc import Callable
from typing import Any

from . import _core, _reductions
from ._axes import NEW, Array, arrange, as_array, coordinates, permute, places, swapaxes, with_axes
from ._compound import astype, matmul, numpy_type, shape_of, trunc
from ._core import Traced
from ._dtypes import FLOATS

Function = Callable[..., Any]

_BF16_MAX = float.fromhex("0x1.fep127")


class UnsupportedError(TypeError):
    """We have the function, but not for those arguments."""


def _require(condition: object, what: str) -> None:
    if not condition:
        raise UnsupportedError(what)


# ---- Functions of each sample ----

_SAME_NAME = "add sign square floor ceil minimum maximum sqrt exp log sin cos hypot tanh"
_OTHER_NAME = {
    "subtract": "sub", "multiply": "mul", "divide": "div", "floor_divide": "floor_div",
    "remainder": "mod", "negative": "neg", "absolute": "abs", "fabs": "abs", "rint": "round",
    "power": "pow", "arctan2": "atan2", "left_shift": "shift_left", "right_shift": "shift_right",
    "less": "lt", "less_equal": "le", "greater": "gt", "greater_equal": "ge", "equal": "eq",
    "not_equal": "ne", "isnan": "isnan", "isfinite": "isfinite", "bitwise_and": "bit_and",
    "bitwise_or": "bit_or", "bitwise_xor": "bit_xor", "invert": "bit_not",
}  # fmt: skip
OPERATIONS: dict[str, Function] = {
    theirs: getattr(_core, ours)
    for theirs, ours in ({name: name for name in _SAME_NAME.split()} | _OTHER_NAME).items()
}


def _logical(join: Function) -> Function:
    return lambda a, b: join(_core.ne(a, 0), _core.ne(b, 0))


def _logarithm(base: float) -> Function:
    """A power of the base gives its exponent exactly, as `floor(log2(x))` needs."""

    def logarithm(a: Array) -> Array:
        rough = a.log() / math.log(base)
        whole = rough.round()
        return _core.where(base**whole == a, whole, rough)

    return logarithm


def _times_matrix(a: Any, b: Any) -> Array:
    _require(hasattr(a, "shape") and a.shape and len(shape_of(b)) in (1, 2), "with those shapes")
    return matmul(a, b, last_axis=True)


UFUNCS: dict[str, Function] = {
    "positive": lambda a: a,
    "trunc": trunc,
    "exp2": lambda a: 2**a,
    "log2": _logarithm(2.0),
    "log10": _logarithm(10.0),
    "tan": lambda a: a.sin() / a.cos(),
    "arctan": lambda a: a.atan2(1),
    "reciprocal": lambda a: 1 / a if a.dtype in FLOATS else 1 // a * (abs(a) == 1),
    "isinf": lambda a: ~(a.isfinite() | a.isnan()),
    "logical_and": _logical(_core.bit_and),
    "logical_or": _logical(_core.bit_or),
    "logical_xor": _logical(_core.bit_xor),
    "logical_not": lambda a: a == 0,
    "matmul": _times_matrix,
    **dict.fromkeys(("deg2rad", "radians"), lambda a: a * (math.pi / 180)),
    **dict.fromkeys(("rad2deg", "degrees"), lambda a: a * (180 / math.pi)),
}


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    return _core.clamp(a, min if a_min is None else a_min, max if a_max is None else a_max)


def _round(a: Array, decimals: int = 0) -> Array:
    _require(decimals == 0 or (decimals > 0 and a.dtype in FLOATS), "with those decimals")
    return (a * 10.0**decimals).round() / 10.0**decimals if decimals else a.round()


def _nan_to_num(x: Array, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Array:
    if x.dtype not in FLOATS:
        return x
    most = _BF16_MAX if x.dtype == "bf16" else float(sys.modules["numpy"].finfo(x.dtype).max)
    x = x.replace(math.nan, nan).replace(math.inf, most if posinf is None else posinf)
    return x.replace(-math.inf, -most if neginf is None else neginf)


def _cross(a: Any, b: Any) -> Array:
    _require(shape_of(a)[-1:] == shape_of(b)[-1:] == (3,), "except of vectors of three")
    arrays = [with_axes(v, "nhwc"[-v.ndim :]) if isinstance(v, Traced) else v for v in (a, b)]
    return _core.cross(*arrays)


# ---- Reductions ----


def _reduction(name: str) -> Function:
    def reduce(
        a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = None
    ) -> Array:
        _require(isinstance(a, Traced), "of that operand")
        _require(dtype is None or name in ("sum", "mean"), "with `out` or `dtype`")
        if where is not None:  # so that it broadcasts as in NumPy
            where = _core.where(where, True, _full_like(a, 0, "bool"))
        if dtype is None:
            return _reductions.reduce(name, a, axis, keepdims, mask=where)
        result = _reductions.reduce(name, astype(a, dtype), axis, keepdims, mask=where)
        return astype(result, dtype)

    return reduce


_count, _sum, _std = _reduction("count"), _reduction("sum"), _reduction("std")
_min, _max = _reduction("min"), _reduction("max")


def _variance(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    variance = _std(a, axis, keepdims=keepdims).square()
    if not ddof:
        return variance
    count = _count(a, axis, keepdims=keepdims).cast(variance.dtype)
    return variance * count / (count - ddof).maximum(0)


def _deviation(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    if ddof:
        return _variance(a, axis, ddof=ddof, keepdims=keepdims).sqrt()
    return _std(a, axis, keepdims=keepdims)


def _index_of(extreme: str) -> Function:
    """With no axis, it is the place of the first extreme in the flattened array, or -1."""

    def index(a: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
        _require(isinstance(a, Traced), "of that operand")
        if axis is not None or a.ndim < 2:
            return _reduction("arg" + extreme)(a, axis, keepdims=keepdims)
        x, place = as_array(a), 0
        dtype = "i32" if x.size < 2**31 else "i64"
        for letter, side in zip(x.axes, x.shape, strict=True):
            place = place * side + coordinates(x, letter)
        is_extreme = x == _reduction(extreme)(x, keepdims=True)
        first = _min(_core.where(is_extreme, place, x.size).cast(dtype), keepdims=keepdims)
        return _core.where(first < x.size, first, -1).cast(dtype)

    return index


def _truth(name: str) -> Function:
    """A hole is true to NumPy."""
    return lambda a, axis=None, *, keepdims=False: _reduction(name)(a != 0, axis, keepdims=keepdims)


def _quantile(a: Any, q: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
    _require(isinstance(a, Traced) and not shape_of(q), "except for one quantile")
    return _reductions.reduce("quantile", a, axis, keepdims, q=q)


def _percentile(a: Any, q: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
    _require(not shape_of(q), "except for one percentile")
    return _quantile(a, q / 100, axis, keepdims=keepdims)


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    _require(ord is None or (ord in (1, 2) and len(places(axis, x.shape)) == 1), "of that order")
    return _reduction("l1" if ord == 1 else "l2")(x, axis, keepdims=keepdims)


_REDUCTIONS: dict[str, Function] = {
    **{name: _reduction(name) for name in ("sum", "mean", "min", "max", "median")},
    "argmin": _index_of("min"),
    "argmax": _index_of("max"),
    "std": _deviation,
    "var": _variance,
    "quantile": _quantile,
    "percentile": _percentile,
}

FUNCTIONS: dict[str, Function] = {
    **_REDUCTIONS,
    **{"nan" + name: function for name, function in _REDUCTIONS.items()},
    "amin": _min,
    "amax": _max,
    "any": _truth("any"),
    "all": _truth("all"),
    "count_nonzero": _truth("sum"),
    "ptp": lambda a, axis=None, *, keepdims=False: (
        _max(a, axis, keepdims=keepdims) - _min(a, axis, keepdims=keepdims)
    ),
    "linalg.norm": _norm,
    "where": lambda condition, x, y: _core.where(condition, x, y),
    "clip": _clip,
    "round": _round,
    "around": _round,
    "nan_to_num": _nan_to_num,
    "astype": lambda x, dtype, *, copy=True: astype(x, dtype),
    "dot": _times_matrix,
    "cross": _cross,
}

# ---- Making and rearranging arrays ----


def _full_like(a: Array, fill_value: Any, dtype: Any = None) -> Array:
    _require(not shape_of(fill_value), "except with one number")
    dtype = a.dtype if dtype is None else numpy_type(dtype)
    if dtype not in FLOATS:
        fill_value = bool(fill_value) if dtype == "bool" else int(fill_value)
    return a.cast(dtype).fill(fill_value)


def _moveaxis(a: Array, source: Any, destination: Any) -> Array:
    _require(not shape_of(source) and not shape_of(destination), "except for one axis")
    order = list(range(a.ndim))
    order.insert(places(destination, a.shape)[0], order.pop(places(source, a.shape)[0]))
    return permute(a, order)


def _expand_dims(a: Any, axis: Any) -> Array:
    x = as_array(a)
    letters = list(x.axes)
    for place in sorted(places(axis, x.shape, x.ndim + math.prod(shape_of(axis)))):
        letters.insert(place, NEW)
    _require(len(letters) <= 4, "for more than four axes")
    return arrange(x, "".join(letters))


def _squeeze(a: Array, axis: Any = None) -> Array:
    chosen = places(axis, a.shape)
    if axis is not None and any(a.shape[place] != 1 for place in chosen):
        raise ValueError(f"squeeze: axis {axis} of the shape {a.shape} does not have length 1")
    return a[tuple(0 if i in chosen and n == 1 else slice(None) for i, n in enumerate(a.shape))]


def _flip(m: Array, axis: Any = None) -> Array:
    chosen = places(axis, m.shape)
    return m[tuple(slice(None, None, -1 if i in chosen else 1) for i in range(m.ndim))]


def _rot90(m: Array, k: int = 1, axes: Any = (0, 1)) -> Array:
    first, second = places(tuple(axes), m.shape)
    if (plane := m.axes[first] + m.axes[second]) in ("hw", "wh"):
        return m.rot90(k if plane == "hw" else -k)
    flipped = _flip(m, [(), second, (first, second), first][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


def _concatenate(arrays: Any, axis: int = 0) -> Array:
    _require(axis is not None, "with no axis")
    parts = [as_array(part) for part in arrays]
    first = next(part for part in parts if isinstance(part, Traced))
    (place,) = places(axis, first.shape)
    if len({(p.ndim, p.shape[:place], p.shape[place + 1 :]) for p in parts}) > 1:
        shapes = ", ".join(str(part.shape) for part in parts)
        raise ValueError(f"the shapes {shapes} cannot be joined along axis {axis}")
    parts = [with_axes(part, first.axes) for part in parts]
    _require(first.axes[place] in "nc", "except along the batch or the channels")
    if first.axes[place] == "c":
        return arrange(_core.merge(*parts), first.axes)
    _require(len({part.dtype for part in parts}) == 1, "for a batch of several types")
    return arrange(_core.stack(*parts), first.axes)


# On the host, NumPy does these as well as we do, and its arrays can be assigned to.
ARRANGERS: dict[str, Function] = {
    "copy": lambda a: a,
    "full_like": _full_like,
    "zeros_like": lambda a, dtype=None: _full_like(a, 0, dtype),
    "ones_like": lambda a, dtype=None: _full_like(a, 1, dtype),
    "transpose": permute,
    "swapaxes": swapaxes,
    "moveaxis": _moveaxis,
    "rot90": _rot90,
    "expand_dims": _expand_dims,
    "squeeze": _squeeze,
    "flip": _flip,
    "flipud": lambda m: _flip(m, 0),
    "fliplr": lambda m: _flip(m, 1),
    "concatenate": _concatenate,
    "stack": lambda arrays, axis=0: _concatenate([_expand_dims(a, axis) for a in arrays], axis),
    "dstack": lambda tup: _concatenate([a[..., None] if a.ndim == 2 else a for a in tup], 2),
}

QUESTIONS: dict[str, Function] = {
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
}
