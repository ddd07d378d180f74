"""Making images of arrays, and running many operations as one."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from . import _bridge, _core
from ._arrays import DYNAMO, borrow, is_being_compiled, outside_graph
from ._core import Image, Traced
from ._meta import meta_of

Layout = Literal["hwc", "chw"]
Alpha = Literal["none", "straight", "premultiplied"]


def asimage(array: Any, layout: Layout = "hwc", *, alpha: Alpha | None = None) -> Image:
    """An image that shares the memory of any DLPack or buffer object, and keeps it alive.

    The array is (H, W), (H, W, C) or (N, H, W, C), with any strides. With layout="chw" it is
    (C, H, W) or (N, C, H, W). `alpha` says what its last channel is; an array has no alpha without
    it. An image is returned as it is, or as a view if `alpha` differs.
    """
    if layout not in ("hwc", "chw"):
        raise ValueError(f'`layout` is {layout!r}; use "hwc" or "chw"')
    if isinstance(array, Traced):
        image: Image = _as_traced(array, layout, alpha)
        return image
    image = array if isinstance(array, Image) else borrow(array, layout == "chw", lasting=True)
    if alpha is None or alpha == image.alpha:
        return image
    return image._with_meta(*meta_of(image)._replace(alpha=alpha))


def _as_traced(value: Traced, layout: Layout, alpha: Alpha | None) -> Any:
    if (argument := value._argument()) is not None:
        changes = layout == "chw" or alpha is not None
        return value._beside(asimage(argument, layout, alpha=alpha)) if changes else value
    if alpha not in (None, value.alpha):
        raise TypeError("`alpha` cannot change for a computed value; give it for the argument")
    return value


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes all the operations of a function one pipeline, which runs when it returns.

    Its images and arrays arrive as `Traced` values. It is traced on every call, so it may branch
    on anything but their numbers. An array that is not an argument is copied where it is used.
    The result takes `out=`, `layout=` and `stream=` as well.
    """
    if inspect.isfunction(function):
        own = inspect.signature(function).parameters
        if taken := {"out", "layout", "stream"} & own.keys():
            raise TypeError(f"fuse adds the keyword `{min(taken)}`; rename that parameter")

    @functools.wraps(function)
    def fused(
        *args: Any, out: Any = None, layout: Layout | None = None, stream: Any = None, **kwargs: Any
    ) -> Any:
        if DYNAMO in sys.modules and is_being_compiled():
            return outside_graph(_core.call_fused, function, args, kwargs, out, layout, stream)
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
