"""Making images of arrays, and running many operations as one."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from . import _bridge, _core
from ._core import Image, Traced

Layout = Literal["hwc", "chw"]


def asimage(array: Any, layout: Layout = "hwc") -> Image:
    """An image that shares the memory of any DLPack or buffer object, and keeps it alive.

    The array is (H, W), (H, W, C) or (N, H, W, C), with any strides. With layout="chw" it is
    (C, H, W) or (N, C, H, W). An image is returned as it is.
    """
    if layout not in ("hwc", "chw"):
        raise ValueError(f'`layout` is {layout!r}; use "hwc" or "chw"')
    value: Any = array
    if isinstance(array, Traced):
        if layout == "chw" and (argument := array._argument()) is not None:
            value = array._beside(asimage(argument, layout))
    elif not isinstance(array, Image):
        value = _bridge.borrow(array, layout == "chw")
    image: Image = value
    return image


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes all the operations of a function one pipeline, which runs when it returns.

    Its images and arrays arrive as `Traced` values. It is traced on every call, so it may branch
    on anything but their numbers. The result takes `out=`, `layout=` and `stream=` as well.
    """
    if inspect.isfunction(function):
        own = inspect.signature(function).parameters
        if taken := {"out", "layout", "stream"} & own.keys():
            raise TypeError(f"fuse adds the keyword `{min(taken)}`; rename that parameter")

    @functools.wraps(function)
    def fused(
        *args: Any, out: Any = None, layout: Layout | None = None, stream: Any = None, **kwargs: Any
    ) -> Any:
        return _core.call_fused(function, args, kwargs, out, layout, stream)

    return fused


def evaluate(
    text: str,
    /,
    *,
    out: Any = None,
    layout: Layout | None = None,
    stream: Any = None,
    **values: Any,
) -> Any:
    """Runs an expression of the command line's language, as one pipeline, on the named values."""
    if any("\0" in part for part in (text, *values)):
        raise ValueError("an expression and its names cannot hold a null character")
    if any(isinstance(value, Traced) for value in values.values()):
        raise TypeError("evaluate is fused already; call it outside the fused function")
    source = "\0".join((text, *values)).encode()
    return _core.run_expression(source, tuple(values.values()), out, layout, stream)


class Device(NamedTuple):
    """`memory` is in bytes, and `reason` says why it is not usable."""

    name: str
    description: str
    memory: int
    usable: bool
    reason: str


def devices() -> list[Device]:
    """Every device. A back end that has none appears once, as unusable. This loads the drivers."""
    _bridge.offer_nvrtc()
    return [
        Device(name, text.decode(errors="replace"), memory, usable, why.decode(errors="replace"))
        for name, text, memory, usable, why in _core.list_devices()
    ]
