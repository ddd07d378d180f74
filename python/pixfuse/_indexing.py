"""NumPy's indexing, on images and on traced values."""

import operator
from collections.abc import Iterator
from typing import Any

from . import _core
from ._axes import ENGINE_NAMES, NEW, Array, arrange, as_array
from ._core import Image, Traced

Span = tuple[int, int, int]  # start, count, step


def _parse(item: Any) -> Any:
    """Gives None, Ellipsis, a slice, an int or a list of ints."""
    if isinstance(item, slice) and item.step == 1:
        return slice(item.start, item.stop)
    if item is None or item is ... or isinstance(item, slice):
        return item
    if not isinstance(item, Traced) and getattr(item, "ndim", 2) <= 1 and hasattr(item, "tolist"):
        item = item.tolist()
    is_list = isinstance(item, list | tuple | range)
    numbers = item if is_list else [item]
    if not all(hasattr(n, "__index__") and getattr(n, "ndim", 0) == 0 for n in numbers) or any(
        isinstance(number, bool | Traced) for number in numbers
    ):
        raise IndexError(
            "an index is an int, a slice, `...`, None or a list of channels, and not "
            f"{type(item).__name__}; in place of a mask use pf.where, and of an array of "
            "indices, pf.lut"
        )
    return list(map(operator.index, numbers)) if is_list else operator.index(item)


def _checked(index: int, place: int, shape: tuple[int, ...]) -> int:
    if not -shape[place] <= index < shape[place]:
        raise IndexError(f"index {index} is out of bounds for axis {place} of the shape {shape}")
    return index % shape[place]


def _span(item: slice, place: int, shape: tuple[int, ...]) -> Span | None:
    """None for the whole axis."""
    if item == slice(None):
        return None
    chosen = range(shape[place])[item]
    if chosen == range(shape[place]):
        return None
    if not chosen:
        raise IndexError(
            f"{item} takes nothing from axis {place} of the shape {shape}, "
            "and an image cannot be empty"
        )
    return chosen.start, len(chosen), chosen.step if len(chosen) > 1 else 1


def _take(x: Array, spans: dict[str, Span]) -> Array:
    """A view of an argument needs no new plan when it moves. Its channels alone are better taken
    by the engine, which then reads each pixel once."""
    if not spans:
        return x
    if isinstance(x, Image) or (x._argument() is not None and spans.keys() != {"c"}):
        return _core.view_part(x, *map(spans.get, "nhwc"))
    for letter, span in spans.items():
        x = x.slice(ENGINE_NAMES[letter], *span)
    return x


def member(key: Any, count: int) -> int:
    """The place of one image in a batch."""
    if isinstance(key, bool):
        raise IndexError("a batch takes no mask as an index; list the images to keep")
    if not -count <= (index := operator.index(key)) < count:
        raise IndexError(f"index {index} is out of bounds for a batch of {count} images")
    return index % count


def _mixed_item(x: Traced, items: list[Any]) -> Array:
    """An index that takes part of the batch, the rows or the columns of mixed sizes."""
    images = x._batch()
    if images is None or not isinstance(items[0], int):
        raise IndexError(
            "with mixed sizes an index flips, or picks channels or one image of an argument; "
            "use crop, or resize the batch first"
        )
    return x._beside(images._image(member(items[0], len(images))))[tuple(items[1:])]


def _picks_are_apart(items: list[Any]) -> bool:
    """NumPy puts the axis of a list first if anything stands between it and an int."""
    picks = [place for place, item in enumerate(items) if isinstance(item, int | list)]
    return picks[-1] - picks[0] >= len(picks)


def get_item(value: Array, key: Any) -> Array:
    x = as_array(value)
    shape, axes = x.shape, x.axes
    items = [_parse(item) for item in (key if isinstance(key, tuple) else (key,))]
    if items.count(...) > 1:
        raise IndexError("an index can have only one `...`")
    spare = len(shape) - (len(items) - items.count(None) - items.count(...))
    if spare < 0:
        raise IndexError(f"too many indices for an image of the shape {shape}")

    spans: dict[str, Span] = {}
    kept, place, channels = "", 0, None
    for item in items if ... in items else [*items, ...]:
        if item is None:
            kept += NEW
            continue
        if item is ...:
            kept += axes[place : place + spare]
            place += spare
            continue
        if shape[place] is None and item == slice(None, None, -1):
            x, item = x.flip_x() if axes[place] == "w" else x.flip_y(), slice(None)
        if None in shape and axes[place] != "c" and item != slice(None):
            return _mixed_item(x, items)
        if isinstance(item, int):
            spans[axes[place]] = _checked(item, place, shape), 1, 1
        elif isinstance(item, slice):
            kept += axes[place]
            if span := _span(item, place, shape):
                spans[axes[place]] = span
        elif axes[place] == "c" and item:
            channels = [_checked(index, place, shape) for index in item]
            kept = "c" + kept if _picks_are_apart(items) else kept + "c"
        else:
            raise IndexError(
                f"a list picks one or more channels, and {item} is for axis {place} of the shape "
                f'{shape}, whose axes are "{axes}"; use a slice, or pf.stack'
            )
        place += 1
    x = _take(x, spans)
    return arrange(x if channels is None else x.channels(*channels), kept)


def refuse_assignment(value: Array, key: Any, new: Any) -> None:
    raise TypeError(
        "an image takes no assignment to its items; use pf.where(condition, new, x), "
        "or write to a view with out=x[...]"
    )


def get_length(x: Array) -> int:
    if not (shape := x.shape):
        raise TypeError("an image with no axes has no length")
    return int(shape[0])


def iterate(x: Array) -> Iterator[Array]:
    return (x[index] for index in range(len(x)))
