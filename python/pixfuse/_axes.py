"""The axes of an image as an array. Each has a letter for what it is: n, h, w or c."""

import functools
import itertools
import operator
import sys
from collections.abc import Iterable
from typing import Any

from . import _core
from ._arrays import borrow
from ._core import Image, Traced

Array = Any  # an Image or a Traced, in code that serves both

NEW = "."  # stands for an axis of length 1 that is added
ENGINE_NAMES = {"n": "batch", "h": "y", "w": "x", "c": "channels"}
_ORDERS = ("nhwc", "nchw")
_ROWS_FOR_COLUMNS = str.maketrans("hw", "wh")


def as_array(value: Any) -> Array:
    """An image or a traced image, for either of those, an array or a traced statistic."""
    if isinstance(value, Image):
        return value
    if not isinstance(value, Traced):
        return borrow(value, {0: "", 1: "c"}.get(getattr(value, "ndim", 2), "hwc"))
    if value._last_image() is value:
        return value
    return arrange(image_of_statistic(value, value.dtype), value.axes)


def _zero_beside(x: Traced) -> Array:
    """A zero with no axes, which is computed on the device of `x`."""
    return _core.arrange(x.crop(0, 0, 1, 1).slice("batch", 0, 1).coord_x(), "", "")


def image_of_statistic(statistic: Traced, dtype: Any) -> Array:
    """The engine stores a statistic as an image where it meets one, here a zero of one pixel."""
    zero = _zero_beside(statistic._last_image())
    return _core.where(zero, zero.cast(dtype), statistic)


def coordinates(x: Array, letter: str) -> Array:
    """The index of each sample along one axis, in an array that broadcasts to `x`."""
    if letter in "hw":
        indices = x.coord_y() if letter == "h" else x.coord_x()
    else:
        indices = _core.arrange(_zero_beside(x), letter, NEW) + list(range(length(x, letter)))
    return _core.arrange(indices, x.axes, x.axes)


def length(x: Array, letter: str) -> int:
    return int(getattr(x, {"n": "batch", "h": "height", "w": "width", "c": "num_channels"}[letter]))


def in_order_of(x: Array, letters: Iterable[str]) -> str:
    return "".join(letter for letter in _ORDERS[x.layout == "chw"] if letter in letters)


def with_axes(x: Array, letters: str) -> Array:
    """The same array, with another meaning for its axes."""
    return x if x.axes == letters else _core.arrange(x, letters, x.axes)


@functools.cache
def _nearest_axes(sources: str, long: frozenset[str]) -> str:
    """Axes keep their meanings as far as their order allows, and the `long` ones above all."""
    choices = (c for order in _ORDERS for c in itertools.combinations(order, len(sources)))

    def cost(letters: Iterable[str]) -> tuple[int, int, int]:
        moved = {old for old, new in zip(sources, letters, strict=True) if old not in (new, NEW)}
        return len(moved & long), len(moved), len({"h", "w"} - set(letters))

    return "".join(min(choices, key=cost))


def arrange(x: Array, sources: str) -> Array:
    """An array with these axes of `x`, in this order. Those left out must have length 1."""
    if sources == x.axes:
        return x
    if len(sources) > 4:
        raise IndexError(f"the result would have {len(sources)} axes, and an image has at most 4")
    is_computed = isinstance(x, Traced) and x._argument() is None
    if is_computed and 0 <= sources.find("w") < sources.find("h"):
        return arrange(x.transpose(), sources.translate(_ROWS_FOR_COLUMNS))  # which stays fused
    long = frozenset(letter for letter, size in zip(x.axes, x.shape, strict=True) if size != 1)
    return _core.arrange(x, _nearest_axes(sources, long), sources)


def places(axis: Any, shape: tuple[int, ...], rank: int | None = None) -> list[int]:
    """NumPy's axis, or tuple of them, counted from 0 among `rank` axes. None is all of them."""
    rank = len(shape) if rank is None else rank
    if axis is None:
        return list(range(rank))
    found = []
    for place in map(operator.index, axis if isinstance(axis, tuple) else (axis,)):
        if not -rank <= place < rank:
            # NumPy's own error is a ValueError too.
            error = getattr(sys.modules.get("numpy.exceptions"), "AxisError", ValueError)
            raise error(f"axis {place} is out of bounds for an image of the shape {shape}")
        found.append(place % rank)
    if len(set(found)) < len(found):
        raise ValueError(f"{axis} names an axis twice, for an image of the shape {shape}")
    return found


def permute(a: Array, axes: Any = None) -> Array:
    """NumPy's `transpose`: the axes in that order, or reversed."""
    x = as_array(a)
    order = range(x.ndim)[::-1] if axes is None else places(tuple(axes), x.shape)
    if len(order) != x.ndim:
        raise ValueError(f"transpose: {axes} are not the axes of the shape {x.shape}")
    return arrange(x, "".join(x.axes[place] for place in order))


def swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    """The same samples, with those two axes of `shape` in each other's place."""
    (first,), (second,), order = places(axis1, a.shape), places(axis2, a.shape), [*range(a.ndim)]
    order[first], order[second] = second, first
    return permute(a, order)
