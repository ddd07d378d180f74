"""Batches of mixed sizes: making one, and what it does as a sequence of images."""

import array
import operator
import sys
from collections.abc import Iterable
from typing import Any, Literal, NoReturn

from . import _core
from ._arrays import DYNAMO, is_array, is_being_compiled, outside_graph
from ._compound import run_fused
from ._core import Batch, Image, Traced
from ._indexing import get_item, member
from ._results import Statistic

Layout = Literal["hwc", "chw", "nhw"]


def gather(images: Iterable[Any], layout: str, lasting: bool = True) -> Any:
    """Without `lasting`, the batch is for the current call only, and is quicker to make."""
    if (torch := sys.modules.get("torch")) is None:
        return _core.gather(images, layout, lasting)
    # A subclass of Tensor, such as torchvision's Image, would run Python for each question.
    with torch._C.DisableTorchFunctionSubclass():
        return _core.gather(images, layout, lasting)


def batch(images: Any, *more: Any, layout: Layout | None = None) -> Batch:
    """A batch of images that have one type, the same channels and one device, and any sizes.

    `images` is a sequence of images, arrays, tensors or PIL images, which `layout` describes as for
    `asimage`. The batch shares their memory, and keeps them alive. Pointwise operations, filters
    and statistics work on it. `resize`, `letterbox`, `crop_resize`, `center_crop` and `warp` to a
    fixed size make it an ordinary batch, and only that can be an output. New sizes, and a new
    number of images, neither plan nor compile again.
    """
    if layout is None and more and isinstance(more[-1], str | None):  # given by position
        more, layout = more[:-1], more[-1]
    if layout not in (None, "hwc", "chw", "nhw"):
        raise ValueError(f'batch: `layout` is {layout!r}; use "hwc", "chw" or "nhw"')
    if more:
        images = images, *more
    elif not isinstance(images, list | tuple):
        if isinstance(images, Batch | Traced) and None in images.shape:
            return images  # type: ignore[return-value]
        if is_array(images) or isinstance(images, Traced):
            images = (images,)
        elif not isinstance(images, Iterable):
            raise TypeError(f"batch: `images` must be a sequence of images, not {type(images)}")
        images = tuple(images)
    if DYNAMO in sys.modules and is_being_compiled():
        made: Batch = outside_graph(gather, images, layout or "hwc")
    else:
        made = gather(images, layout or "hwc")
    return made


def sides_of(images: Batch, side: str) -> Statistic:
    """The width or the height of each image."""
    if images.deferred:
        measured: Statistic = run_fused(operator.attrgetter(side), images)
        return measured
    sides = array.array("q", array.array("i", images._sizes())[side == "height" :: 2])
    return Statistic(sides.tobytes(), "q", "i64", len(sides), 1, 0, batched=True)


def _compute_image(images: Batch, index: int) -> Image:
    width, height = images.width[index][0], images.height[index][0]
    whole = [[0, 0, width, height]]
    alone = images.crop_resize(whole, width, height, method="nearest", index=[index])
    return alone[0] if "c" in images.axes else alone[0, ..., 0]


def _get_item(images: Batch, key: Any) -> Any:
    if isinstance(key, tuple) or key is ...:
        return run_fused(get_item, images, key)
    key = key.tolist() if is_array(key) else key
    if not isinstance(key, slice | list):
        index = member(key, len(images))
        return _compute_image(images, index) if images.deferred else images._image(index)
    chosen = range(len(images))[key] if isinstance(key, slice) else key
    return batch([images[member(index, len(images))] for index in chosen])


def _to(images: Batch, device: str, /) -> Batch:
    """A batch of copies on that device, or of the same images if they are there."""
    return batch([image.to(device) for image in images])


def _refuse_array(images: Batch, *_: object, **__: object) -> NoReturn:
    raise TypeError(
        "a batch of mixed sizes is not one array; resize it first, or take its images one by one"
    )


METHODS: dict[str, object] = {
    "__repr__": lambda images: f"<pixfuse.Batch {images.shape} {images.dtype} on {images.device}>",
    "__len__": lambda images: images.batch,
    "__getitem__": _get_item,
    "__iter__": lambda images: map(images.__getitem__, range(len(images))),
    "__reduce__": lambda images: (batch, (list(images),)),
    "alpha": property(lambda images: run_fused(operator.attrgetter("alpha"), images)),
    "to": _to,
    **dict.fromkeys(("__array__", "__bool__", "tolist"), _refuse_array),
}
