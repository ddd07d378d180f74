"""Making images of arrays, and running many operations as one."""

from typing import Any, Literal, NamedTuple

from . import _bridge, _core
from ._arrays import borrow
from ._axes import with_axes
from ._core import Batch, Image, Traced
from ._fused import Layout
from ._meta import meta_of

ArrayLayout = Literal["hwc", "chw", "nhw"]
Alpha = Literal["none", "straight", "premultiplied"]


def asimage(array: Any, layout: ArrayLayout = "hwc", *, alpha: Alpha | None = None) -> Image:
    """An image that shares the memory of an array, and keeps it alive. A PIL image is copied.

    The array has DLPack, a buffer or `__cuda_array_interface__`, and any strides. It is (H, W),
    (H, W, C) or (N, H, W, C). With layout="chw" it is (C, H, W) or (N, C, H, W), and with "nhw" it
    is (N, H, W). The image has the array's shape. `alpha` says what its last channel is; an array
    has no alpha without it. An image is returned as it is, or as a view if `alpha` differs.
    """
    if layout not in ("hwc", "chw", "nhw"):
        raise ValueError(f'`layout` is {layout!r}; use "hwc", "chw" or "nhw"')
    if isinstance(array, Batch):
        raise TypeError("a batch of mixed sizes is not one image; resize it first")
    if isinstance(array, Traced):
        image: Image = _as_traced(array, layout, alpha)
        return image
    image = array if isinstance(array, Image) else borrow(array, layout, lasting=True)
    if alpha is None or alpha == image.alpha:
        return image
    return image._with_meta(*meta_of(image)._replace(alpha=alpha))


def _as_traced(value: Traced, layout: ArrayLayout, alpha: Alpha | None) -> Any:
    if (argument := value._argument()) is not None:
        changes = layout != "hwc" or alpha is not None
        return value._beside(asimage(argument, layout, alpha=alpha)) if changes else value
    if alpha not in (None, value.alpha):
        raise TypeError("`alpha` cannot change for a computed value; give it for the argument")
    if layout == "hwc" or (layout == "chw" and value.ndim == 2):
        return value
    if value.ndim not in ((3, 4) if layout == "chw" else (3,)):
        raise ValueError(f'the shape {value.shape} is not the layout "{layout}"')
    return with_axes(value, "n" * (value.ndim - 3) + layout)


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
