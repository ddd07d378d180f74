"""Arguments that may have a value for each image or box: matrices, angles, seeds and indices.

Each gives an operand whose type does not depend on its numbers, so new ones need no new plan.
"""

import numbers
from collections.abc import Sequence
from typing import Any

from ._arrays import as_number, borrow, is_array, pack
from ._axes import with_axes
from ._compound import shape_of
from ._core import Image, Traced

_MATRICES = (2, 3), (3, 3)


def _flatten(items: Any, shape: Sequence[int]) -> list[int | float]:
    if isinstance(items, Traced) and items._argument() is not None:
        items = items._argument()
    items = items.tolist() if hasattr(items, "tolist") else items
    if shape_of(items)[:1] != (shape[0],):
        raise ValueError("the rows of `matrix` must have one length")
    if len(shape) > 1:
        return [number for item in items for number in _flatten(item, shape[1:])]
    return [item if type(item) is float else as_number(item) for item in items]


def as_transform(value: Any) -> Any:
    """A matrix as an image of its rows, and a batch of them as one with the axes "nhw"."""
    if isinstance(value, Traced) and (argument := value._argument()) is not None:
        return value._beside(as_transform(argument))
    is_list = isinstance(value, list | tuple)
    if not (is_list or is_array(value) or isinstance(value, Traced)):
        return value
    shape = shape_of(value)
    is_batch = shape[1:] in _MATRICES
    if isinstance(value, Image | Traced):
        return with_axes(value, "nhw") if is_batch else value
    if shape in ((6,), (9,)):
        return pack("d", _flatten(value, shape), (shape[0] // 3, 3))
    if shape not in _MATRICES and not (is_batch and shape[0]):
        raise ValueError(
            f"`matrix` has the shape {shape}; it must be (2, 3) or (3, 3), "
            "or for each image of a batch (N, 2, 3) or (N, 3, 3)"
        )
    layout = "nhw" if is_batch else "hwc"
    return pack("d", _flatten(value, shape), shape, layout) if is_list else borrow(value, layout)


def _along(axis: str, value: Any, code: str, name: str) -> Any:
    """A list or an array of one axis as an image along that axis. Anything else stays as it is."""
    if axis == "n" and shape_of(value) == (0,):
        raise ValueError(f"`{name}` is empty")
    if isinstance(value, list | tuple | range):
        values = [item if type(item) in (int, float) else as_number(item) for item in value]
        if not values:
            return borrow(memoryview(bytes(8)).cast("q")[:0], axis, True)
        return pack("d" if float in map(type, values) else code, values, (len(values),), axis)
    if isinstance(value, Image | Traced):
        return with_axes(value, axis) if value.ndim == 1 else value
    is_flat = is_array(value) and getattr(value, "ndim", 1) == 1
    return borrow(value, axis, axis == "h") if is_flat else value


def as_index(value: Any) -> Any:
    return _along("h", [value] if isinstance(value, numbers.Integral) else value, "q", "index")


def as_angles(value: Any) -> Any:
    return float(value) if isinstance(value, numbers.Real) else _along("n", value, "d", "degrees")


def as_seeds(value: Any) -> Any:
    return _along("n", value, "q", "seed")
