"""Calls that take several operations, which run as one fused function."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import _core, _reductions
from ._axes import Array, arrange, as_array, in_order_of, permute, with_axes
from ._core import Image, Traced
from ._dtypes import FLOATS, DType, as_dtype

_BRANCHES = 4  # the operands of `merge`, and the indices of `channels`


def _groups(items: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    return [items[start : start + _BRANCHES] for start in range(0, len(items), _BRANCHES)]


def _merge(*parts: Any) -> Array:
    return _core.merge(*(_core.merge(*some) if some[1:] else some[0] for some in _groups(parts)))


def _channels(a: Any, *indices: Any) -> Array:
    return _core.merge(*(_core.channels(a, *some) for some in _groups(indices)))


def shape_of(value: Any) -> tuple[int, ...]:
    if isinstance(value, list | tuple | range):
        return (len(value), *(shape_of(value[0]) if value else ()))
    return tuple(getattr(value, "shape", ()))


def matmul(a: Any, m: Any, last_axis: bool = False) -> Array:
    """It takes the channels. Where they are not there or do not fit, it takes the last axis.
    If that does not fit either, an image with no axis of channels has one channel."""
    x, matrix = as_array(a), shape_of(m)
    axes, shape = x.axes, x.shape
    by_last = bool(shape) and shape[-1:] == matrix[:1]
    by_pixel = not last_axis and matrix[:1] == (x.num_channels,) and ("c" in axes or not by_last)
    if len(matrix) not in (1, 2) or not (by_pixel or by_last):
        raise ValueError(
            f"matmul: `a` is {shape} but `m` is {matrix}; `m` must be a matrix or a flat list, "
            "with a row for each channel of `a`, or for each place along its last axis"
        )
    if not by_pixel and axes[-1] != "c":
        x = with_axes(x, "nhwc"[-len(axes) :])
    kept = in_order_of(x, x.axes + "c" if len(matrix) == 2 else x.axes.replace("c", ""))
    product = arrange(_core.multiply_channels(x, m), kept)
    return product if by_pixel or len(matrix) == 2 else with_axes(product, axes[:-1])


def run_fused(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Runs it as a fused function, or as a part of the one that is being traced. It stands for
    one operation, so a result of mixed sizes is deferred."""
    options = [keywords.pop(name, None) for name in ("out", "layout", "stream")]
    return _core.call_fused(function, args, keywords, *options, True)


def _with_traced_first(function: Callable[..., Any]) -> Callable[..., Any]:
    """Inside a fused function, an array that is no argument joins the trace of one that is."""

    def joined(*args: Any, **keywords: Any) -> Any:
        traced = next((v for v in (*args, *keywords.values()) if isinstance(v, Traced)), None)
        if traced is not None and args and hasattr(args[0], "__dlpack__"):
            args = (traced._beside(as_array(args[0]).copy()), *args[1:])
        return function(*args, **keywords)

    return joined


def _transpose(a: Any, *axes: Any) -> Array:
    """With NumPy's axes, which may also be one tuple, or None for their reverse."""
    return permute(a, axes[0] if len(axes) == 1 and not hasattr(axes[0], "__index__") else axes)


def call_compound(name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    if name == "transpose" and isinstance(args[0], Image) and not keywords:
        return _transpose(*args)  # a view
    calls: dict[str, Callable[..., Any]] = {
        "merge": _merge,
        "channels": _channels,
        "matmul": matmul,
        "transpose": _transpose,
    }
    function = calls.get(name) or _with_traced_first(functools.partial(_reductions.call, name))
    return run_fused(function, *args, **keywords)


def trunc(x: Array) -> Array:
    return _core.where(x < 0, x.ceil(), x.floor())


_UNSIGNED = {
    DType.u8: (DType.u8, 8), DType.i8: (DType.u8, 8),
    DType.u16: (DType.u16, 16), DType.i16: (DType.u16, 16),
    DType.u32: (DType.u32, 32), DType.i32: (DType.u32, 32),
}  # fmt: skip


def _astype(x: Array, dtype: DType) -> Array:
    if x.dtype in FLOATS and dtype not in (*FLOATS, DType.bool):
        return trunc(x).cast(dtype)
    if x.dtype in (dtype, DType.bool) or dtype not in _UNSIGNED:
        return x.cast(dtype)
    unsigned, bits = _UNSIGNED[dtype]
    wrapped = (x & ((1 << bits) - 1)).cast(unsigned)
    return wrapped if dtype is unsigned else wrapped.reinterpret(dtype)


def numpy_type(dtype: Any) -> DType:
    """One of our types, or NumPy's spelling of one, such as `float` or "f4"."""
    try:
        return as_dtype({int: "i64", float: "f64"}.get(dtype, dtype))
    except ValueError:
        if not isinstance(dtype, str) or "numpy" not in sys.modules:
            raise
        return as_dtype(sys.modules["numpy"].dtype(dtype))


def astype(x: Array, dtype: Any, *, copy: bool = True, **options: Any) -> Array:
    """As in NumPy, a float loses its fraction and an integer wraps, unlike with `cast`."""
    wanted = numpy_type(dtype)
    if wanted is x.dtype and not copy and not options:
        return x
    return run_fused(_astype, x, wanted, **options)


def clip(x: Array, min: Any = None, max: Any = None, **options: Any) -> Array:
    """`clamp`, under NumPy's names."""
    return x.clamp(min, max, **options)
