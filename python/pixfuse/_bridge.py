"""What the extension calls for anything but images and plain numbers. Lists of rows and other
operands are made here, and the rest is passed on from other modules."""

import array
import copy
import enum
import functools
import math
import numbers
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from . import _core
from ._arrays import (
    as_number,
    borrow,
    current_stream,
    is_array,
    pack,
    quick_reader,
    stream_handle,
    write_noter,
)
from ._axes import Array, with_axes
from ._batches import sides_of
from ._compound import call_compound
from ._core import Image
from ._dtypes import FLOATS, as_dtype
from ._results import AllOf, AnyOf, Statistic, Stats
from ._settings import as_angles, as_index, as_seeds, as_transform

__all__ = [
    "AllOf",
    "AnyOf",
    "Statistic",
    "Stats",
    "as_angles",
    "as_dtype",
    "as_index",
    "as_seeds",
    "as_transform",
    "borrow",
    "call_compound",
    "current_stream",
    "quick_reader",
    "sides_of",
    "stream_handle",
    "with_axes",
    "write_noter",
]

# pxf_parameter_kind
OPERAND, IMAGE, NUMBERS, LIST, IMAGES, INTEGER, FLAG, TYPE, CHOICE = range(1, 10)


class DeviceType(enum.IntEnum):
    """DLPack's numbers for the devices that an image can be on."""

    CPU = 1
    CUDA = 2
    OPENCL = 4


_CODES = {
    "bool": "?", "u8": "B", "i8": "b", "u16": "H", "i16": "h", "u32": "I", "i32": "i", "i64": "q",
}  # fmt: skip


@functools.cache
def offer_nvrtc() -> None:
    """Tells the core where NVIDIA's wheels have put the compiler, after the user's own choice."""
    wheels = (os.path.join(root, "nvidia", name, "lib") for root in sys.path if root
              for name in ("cu13", "cuda_nvrtc"))  # fmt: skip
    if found := [folder for folder in wheels if os.path.isdir(folder)]:
        chosen = os.environ.get("PIXFUSE_NVRTC_PATH", "").split(":")
        os.environ["PIXFUSE_NVRTC_PATH"] = ":".join(dict.fromkeys(filter(None, chosen + found)))


def _rank(value: Any) -> int:
    return 1 if isinstance(value, array.array) else getattr(value, "ndim", 2)


def holds_pixels(value: Any) -> bool:
    return is_array(value) and getattr(value, "ndim", 2) >= 2


def argument(value: Any) -> Image:
    """Of a fused function. As boxes, it may have no rows."""
    return borrow(value, "hwc", hasattr(value, "ndim"))


def _refuse_images(items: Sequence[Any], name: str) -> None:
    if items and is_array(items[0]) and _rank(items[0]) > 1:
        raise TypeError(f"`{name}` is a list of images; join them with pf.stack or pf.batch")


def named_kind(value: Any, name: str, has_kernels: bool, has_lists: bool) -> int:
    """What a value that an expression names is read as, given what the expression may take.
    An array is a list if it has no rows, as a frame with no boxes has."""
    as_value, as_rows, as_kernel = range(3)
    if not isinstance(value, list | tuple):
        is_empty = is_array(value) and tuple(getattr(value, "shape", ()))[:1] == (0,)
        return as_rows if is_empty else as_value
    _refuse_images(value, name)
    if has_kernels and value and _is_row(value[0]) and (len(value[0]) > 4 or not has_lists):
        return as_kernel
    return as_rows


def _code_for(values: list[Any], is_table: bool, holds_boxes: bool) -> str:
    """Boxes have one type whatever their numbers, so that new ones need no new kernel."""
    if holds_boxes:
        return "d"
    if any(isinstance(value, float) for value in values):
        return "f" if is_table else "d"
    try:
        return _CODES[_core.type_for_range(min(values), max(values)).value]
    except OverflowError:
        raise OverflowError("an integer does not fit in 64 bits; write it as a float") from None


def _is_row(item: Any) -> bool:
    return isinstance(item, list | tuple) or (is_array(item) and _rank(item) == 1)


def _sequence(items: Sequence[Any], name: str, kind: int, is_table: bool, holds_boxes: bool) -> Any:
    _refuse_images(items, name)
    if items and not _is_row(items[0]):
        if not holds_boxes:
            is_plain = set(map(type, items)) <= {int, float}
            return tuple(items if is_plain else map(as_number, items))
        if len(items) % 4:
            raise ValueError(f"`{name}` has {len(items)} numbers, which are not rows of 4")
        items = [items[start : start + 4] for start in range(0, len(items), 4)]
    if kind != LIST:
        raise TypeError(f"`{name}` takes a flat list of numbers; make an image an array first")
    if not items:  # only boxes can be none at all
        return borrow(memoryview(bytes(32)).cast("d", (1, 4))[:0], "hwc", True)
    lengths = {len(row) if _is_row(row) else 0 for row in items}
    if len(lengths) != 1 or not len(items[0]) or (holds_boxes and len(items[0]) > 4):
        raise ValueError(f"the rows of `{name}` must have one length" + ", of 4" * holds_boxes)
    values = [as_number(value) for row in items for value in row]
    return pack(_code_for(values, is_table, holds_boxes), values, (len(items), len(items[0])))


def _kernel_of_rows(items: Sequence[Any], name: str) -> Image:
    """It is f64 whatever its numbers, so that new ones compile nothing."""
    _refuse_images(items, name)
    rows = items if items and _is_row(items[0]) else [list(items)]
    width = len(rows[0])
    if not all(_is_row(row) and len(row) == width for row in rows):
        raise ValueError(f"the rows of `{name}` must have one length")
    if width == 0:
        raise ValueError(f"`{name}` is empty")
    values = [value for row in rows for value in row]
    if not set(map(type, values)) <= {int, float}:
        try:
            values = list(map(as_number, values))
        except (TypeError, ValueError) as error:
            raise TypeError(f"in `{name}`, {error}") from None
    return pack("d", values, (len(rows), width))


def _kernel(value: Any, name: str) -> Image | None:
    """None if it is neither a list nor an array with an axis."""
    if isinstance(value, list | tuple | range):
        return _kernel_of_rows(value, name)
    if not is_array(value) or _rank(value) == 0:
        return None
    if 0 in getattr(value, "shape", ()):
        raise ValueError(f"`{name}` is empty")
    if _rank(value) > 1:
        try:
            return borrow(value, "hwc")
        except (TypeError, ValueError) as error:
            # No image has its type or alignment, but its numbers may still do.
            if _rank(value) > 2 or not hasattr(value, "tolist"):
                raise type(error)(f"in `{name}`, {error}") from None
    return _kernel_of_rows(value.tolist(), name)


def _statistic(value: Statistic, kind: int) -> tuple[Any, ...]:
    batch, channels, entries = value._sizes
    if entries:
        raise TypeError("positions and series are not operands; use tolist() or numpy.asarray")
    values = value._numbers()
    # Infinity would count as a hole on its way back into a pipeline.
    if kind != OPERAND or any(map(math.isinf, values)):
        if batch > 1:
            raise ValueError("this statistic has a value for each image; use it inside @pf.fuse")
        return values if channels > 1 else values[0], False
    shape = (batch,) * value._batched + (1, 1, channels)
    if value.dtype in FLOATS:
        return pack("d", values, shape), True
    counted = [not math.isnan(number) for number in values]
    values = [int(number) if known else 0 for number, known in zip(values, counted, strict=True)]
    samples = pack(_CODES[str(value.dtype)], values, shape)
    return samples, True, None if all(counted) else pack("?", counted, shape)


def operand(
    value: Any, name: str, kind: int, is_table: bool, holds_boxes: bool, is_kernel: bool
) -> tuple[Any, ...]:
    """As numbers or an image, else None; whether that image holds a statistic; and perhaps a mask
    of the entries that had something to count.
    The arguments after `value` are the fields of its pxf_parameter."""
    if isinstance(value, Statistic):
        return _statistic(value, kind)
    if is_kernel and (kernel := _kernel(value, name)) is not None:
        return kernel, False
    if is_array(value):
        if holds_boxes and getattr(value, "ndim", None) == 2 and value.shape[1] > 4:
            raise ValueError(
                f"`{name}` has the shape {tuple(value.shape)}, not (N, 4); "
                "leave out scores and classes, as with [:, :4]"
            )
        # A table's type is that of the result, which plain numbers would lose.
        if getattr(value, "ndim", 2) >= 2 or is_table:
            return borrow(value, "hwc", kind == LIST), False
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return _sequence(value, name, kind, is_table, holds_boxes), False
    if isinstance(value, numbers.Real) or getattr(value, "ndim", None) == 0:
        return as_number(value), False
    return None, False


def row_of(source: Statistic | tuple[bytes, str], axis: str, wide: bool) -> Image:
    """Numbers as an image along that axis, in the type that they would have beside an image."""
    if isinstance(source, Statistic):
        values = source._numbers()
    else:
        values = array.array(source[1], source[0]).tolist()
    return pack(_code_for(values, not wide, False), values, (len(values),), axis)


def as_rows(x: Array, is_column: bool) -> Array:
    """An image of one or two axes, whatever they mean, as rows of numbers."""
    return with_axes(x, {1: "h" if is_column else "w", 2: "hw"}.get(x.ndim, x.axes))


def with_shapes(error: object, shapes: dict[str, tuple[int, ...]]) -> str:
    """The engine's message, which has sizes such as 640x480x3, with the shapes of the arrays."""
    return re.sub(
        r"`(\w+)` is (?:\d+ of )?\d+x\d+(?:x\d+)?",
        lambda size: f"`{size[1]}` is {shapes[size[1]]}" if size[1] in shapes else size[0],
        str(error),
    )


def refill(container: Any, items: list[Any]) -> Any:
    """A container of the same kind, with other items."""
    if isinstance(container, dict):
        filled = copy.copy(container)
        filled.update(zip(container, items, strict=True))
        return filled
    return getattr(container, "_make", type(container))(items)


def plain_result(value: Any) -> Any:
    """Refuses what might have traced values hidden in it."""
    if isinstance(value, _core.Value | Stats | numbers.Number) or is_array(value):
        return value
    raise TypeError(
        f"a fused function returns values, or tuples, lists and dicts of them, not {type(value)}; "
        "inside one, write x.mean() for x.stats().mean"
    )
