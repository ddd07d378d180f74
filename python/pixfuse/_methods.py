"""The methods of the extension's types that need no speed."""

import operator
from typing import Any, NoReturn

from . import _axes, _batches, _compound, _indexing, _meta, _numpy
from ._arrays import borrow
from ._core import Batch, Image, Traced, Value
from ._picture import picture
from ._viewer import visualize

_HALVES = ("f16", "bf16")  # which a memoryview cannot hold


def _describe(image: Image) -> str:
    return f"<pixfuse.Image {image.shape} {image.dtype} on {image.device}>"


def _to_numpy(image: Image, dtype: Any = None, copy: bool | None = None) -> Any:
    import numpy as np

    if copy is False and image.device != "cpu":
        raise ValueError(f"the image is on {image.device}; leave out copy=False")
    if image.dtype == "bf16":
        if dtype is None or copy is False:
            raise TypeError(
                'NumPy has no bf16; use image.cast("f32") or numpy.asarray(image, "float32"), '
                "which lose nothing, or torch.from_dlpack(image)"
            )
        image = image.cast("f32")
    shared = np.asarray(image.to("cpu"))
    return shared.astype(shared.dtype if dtype is None else dtype, copy=bool(copy))


def _restore(
    data: bytes,
    code: str,
    shape: tuple[int, ...],
    dtype: str,
    layout: str,
    meta: tuple[Any, ...] = (),
) -> Image:
    """Pickles name this function, so it keeps its place and the arguments that it has."""
    view = memoryview(data).cast(code, shape)  # type: ignore[call-overload]
    stored = borrow(view, layout)
    image = stored.reinterpret(dtype) if dtype in _HALVES else stored.cast(dtype)
    return image._with_meta(*meta) if meta else image


def _pickle(image: Image) -> tuple[Any, ...]:
    """It comes back on the CPU, since the receiver may have no GPU."""
    host = image.to("cpu")
    view = memoryview(host.reinterpret("u16") if image.dtype in _HALVES else host)
    fields = view.tobytes(), view.format, image.shape, str(image.dtype), image.axes, image._meta()
    return _restore, fields


def _to_list(image: Image) -> Any:
    """Its samples as nested lists, on the host."""
    host = image.to("cpu")
    return memoryview(host.cast("f32") if image.dtype in _HALVES else host).tolist()


def _item(image: Image) -> Any:
    """Its only sample."""
    if image.size != 1:
        raise TypeError(f"the image has the shape {image.shape}, and is not one number")
    return _to_list(image[(0,) * image.ndim])


def _index(image: Image) -> int:
    if image.ndim:
        raise TypeError(f"the image has the shape {image.shape}, and is not an integer")
    return operator.index(_item(image))


def _truth(image: Image) -> bool:
    if image.size != 1:
        raise ValueError(
            "an image is neither true nor false; use any(), all(), count_nonzero(), or `&` and `|`"
        )
    return bool(_item(image))


def _format(image: Image, spec: str = "") -> str:
    """One with no axes reads as its number."""
    return format(_item(image), spec) if spec or not image.ndim else _describe(image)


def _refuse_numbers(value: Traced, *_: object, **__: object) -> NoReturn:
    raise TypeError(
        "a traced value has no numbers yet, so Python cannot branch on it or convert it; "
        "use pf.where(condition, x, y), or return it from the fused function"
    )


def add_methods() -> None:
    of_arrays = {
        "__getitem__": _indexing.get_item,
        "__setitem__": _indexing.refuse_assignment,
        "__len__": _indexing.get_length,
        "__iter__": _indexing.iterate,
        "__array_ufunc__": _numpy.array_ufunc,
        "T": property(_axes.permute, doc="The same samples, with the axes of `shape` reversed."),
        "swapaxes": _axes.swapaxes,
    }
    numbers = "__bool__", "__float__", "__int__", "__array__", "item", "tolist"
    methods: dict[type, dict[str, object]] = {
        Value: {
            "__array_priority__": 1000,  # so that `array + statistic` is ours
            "__array_function__": _numpy.array_function,
            "astype": _compound.astype,
            "clip": _compound.clip,
        },
        Image: {
            "__repr__": _describe,
            "__str__": _format,
            "__format__": _format,
            "__array__": _to_numpy,
            "__reduce__": _pickle,
            "__copy__": Image.copy,
            "__deepcopy__": lambda image, _: image.copy(),
            "__bool__": _truth,
            "__float__": lambda image: float(_item(image)),
            "__int__": lambda image: int(_item(image)),
            "__index__": _index,
            "__round__": lambda image, digits=None: round(_item(image), digits),
            "item": _item,
            "tolist": _to_list,
            "visualize": visualize,
            "_repr_png_": picture,
            **of_arrays,
            **_meta.ATTRIBUTES,
        },
        Batch: {"__array_ufunc__": _numpy.array_ufunc, **_batches.METHODS},
        Traced: {
            "copy": lambda value: value,
            "visualize": visualize,
            **of_arrays,
            **dict.fromkeys(numbers, _refuse_numbers),
        },
    }
    for kind, added in methods.items():
        for name, method in added.items():
            setattr(kind, name, method)
