"""Statistics along NumPy's axes. The engine reduces along one axis, or else over whole images."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._axes import (
    ENGINE_NAMES,
    Array,
    arrange,
    as_array,
    image_of_statistic,
    in_order_of,
    length,
    places,
)
from ._core import Traced
from ._dtypes import FLOATS, DType

_PARAMETERS = {row[0]: [each[0] for each in row[-1]] for row in _core.operation_table()}
_POOLS = {"": None, "c": "channels", "n": "batch", "cn": "all"}
_GIVE_NO_ARRAY = ("stats", "histogram")
_GIVE_INDICES = ("argmin", "argmax")


def _real_type(x: Array) -> DType:
    return DType.f64 if x.dtype is DType.f64 else DType.f32


def _along(name: str, x: Array, letter: str, **settings: Any) -> Array:
    return getattr(x, name)(axis=ENGINE_NAMES[letter], **settings)


def _add_up(name: str, x: Array, letters: Sequence[str], **settings: Any) -> Array:
    total = _along(name, x, letters[0], **settings)
    for letter in letters[1:]:
        total = _along("sum", total, letter)
    return total


def _pick(name: str, x: Array, letters: Sequence[str], mask: Any = None) -> Array:
    """For min, max, any and all. Integers give 0 for nothing, which must not count further on."""
    for letter in letters:
        counted = None
        if mask is not None and name in ("min", "max") and x.dtype not in FLOATS:
            counted = _along("count", x, letter, mask=mask)
        x, mask = _along(name, x, letter, mask=mask), counted
    return x


def _in_turn(name: str, x: Array, letters: Sequence[str], **settings: Any) -> Array:
    """Several axes, one after another. A mean of means would weigh holes wrongly, so the steps
    pass on sums and counts, in f64."""
    if name in ("min", "max", "any", "all"):
        return _pick(name, x, letters, **settings)
    if name == "count" or (name in ("sum", "l1") and x.dtype not in FLOATS):
        return _add_up(name, x, letters, **settings)
    wide = x.cast("f64")
    if name in ("sum", "l1"):
        result = _add_up(name, wide, letters, **settings)
    elif name == "l2":
        result = _add_up("sum", wide.square(), letters, **settings).sqrt()
    else:
        count = _add_up("count", x, letters, **settings)
        result = _add_up("sum", wide, letters, **settings) / count
        if name == "std":
            result = (_add_up("sum", (wide - result).square(), letters, **settings) / count).sqrt()
    return result.cast(_real_type(x))


def _over_images(name: str, x: Array, letters: str, precise: bool, **settings: Any) -> Array:
    pool = _POOLS["".join(sorted(set(letters) & {"n", "c"}))]
    statistic = getattr(x, name)(pool=pool, **settings)
    dtype = statistic.dtype
    if dtype in FLOATS and (x.dtype in FLOATS or not precise):
        dtype = _real_type(x)
    return image_of_statistic(statistic, dtype)


def _reduced(name: str, x: Array, letters: str, precise: bool, settings: dict[str, Any]) -> Array:
    takes_axis = "axis" in _PARAMETERS[name]
    if takes_axis and len(letters) == 1:
        return _along(name, x, letters, **settings)
    if name in _GIVE_INDICES:
        raise TypeError(f"{name}: `axis` must be a single axis of the shape {x.shape}")
    covers_images = all(letter in letters or letter not in x.axes for letter in "hw")
    is_inexact = name in ("sum", "l1") and x.dtype is DType.i64  # over images, it is taken in f64
    if covers_images and not is_inexact:
        return _over_images(name, x, letters, precise, **settings)
    if not takes_axis:
        raise TypeError(
            f"{name}: `axis` must take in both the rows and the columns, where the shape is "
            f'{x.shape} and its axes are "{x.axes}"'
        )
    return _in_turn(name, x, sorted(letters, key=lambda letter: -length(x, letter)), **settings)


def reduce(name: str, value: Traced, axis: Any, keepdims: bool, **settings: Any) -> Array:
    """With no axis it takes them all, and integers then give f64 for a fraction, as in NumPy."""
    x = as_array(value)
    if isinstance(axis, str):
        return getattr(x, name)(axis=axis, **settings)
    letters = "".join(x.axes[place] for place in places(axis, x.shape))
    if not letters and x.ndim == 4:
        raise ValueError(f"{name}: `axis` is empty")
    unseen = next((letter for letter in "nhwc" if letter not in x.axes), "")
    result = _reduced(name, x, letters or unseen, axis is None, settings)
    kept = {a for a in "nhwc" if a in x.axes or length(result, a) > 1}  # a mask may add to them
    return arrange(result, in_order_of(x, kept if keepdims else kept - set(letters)))


def call(name: str, *args: Any, keepdims: bool = False, **keywords: Any) -> Array:
    """Reads the arguments of a statistic, where an axis stands in the place of the mask."""
    names = _PARAMETERS[name][: _PARAMETERS[name].index("mask") + 1]
    if name in _GIVE_NO_ARRAY:
        raise TypeError(f"{name} takes no axis and no `keepdims`; use `pool`")
    if len(args) > len(names) or "pool" in keywords:
        raise TypeError(f"{name}: with an axis or `keepdims`, it takes no `pool`")
    if (
        len(args) == len(names)
        and not hasattr(args[-1], "__dlpack__")
        and not isinstance(args[-1], Traced)
    ):
        names[-1] = "axis"
    for parameter, value in zip(names, args, strict=False):
        if parameter in keywords:
            raise TypeError(f"{name}: `{parameter}` is given twice; see help(pf.{name})")
        keywords[parameter] = value
    if not isinstance(value := keywords.pop("a", None), Traced):
        raise TypeError(f"{name}: `a` must be an image or an array, not {type(value)}")
    return reduce(name, value, keywords.pop("axis", None), keepdims, **keywords)
