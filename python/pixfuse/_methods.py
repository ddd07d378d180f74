"""The methods of the extension's types that need no speed."""

import functools
from typing import Any, NoReturn

from . import _core, _meta
from ._arrays import borrow
from ._calls import Layout
from ._core import Image, Traced, Value
from ._dtypes import FLOATS

_PICTURE_SIZE = 1024


def _describe(image: Image) -> str:
    return f"<pixfuse.Image {image.shape} {image.dtype} on {image.device}>"


def _to_numpy(image: Image, dtype: Any = None, copy: bool | None = None) -> Any:
    import numpy as np

    if copy is False and image.device != "cpu":
        raise ValueError(f"the image is on {image.device}; leave out copy=False")
    shared = np.asarray(image.to("cpu"))
    return shared.astype(shared.dtype if dtype is None else dtype, copy=bool(copy))


def _srgb(light: Image) -> Image:
    """Puts the colours through the sRGB curve, which is for colours that are not premultiplied."""
    count = light.num_channels - (light.alpha != "none")
    color = light.channels(*range(count)).cast("f32")
    alpha = light.channels(count) if light.alpha != "none" else None
    if alpha is not None and light.alpha == "premultiplied":
        color = _core.where(alpha > 0, color / alpha, 0)
    color = _core.where(color > 0.0031308, color ** (1 / 2.4) * 1.055 - 0.055, color * 12.92)
    return color if alpha is None else color.rgba(alpha)


def _picture(image: Image) -> bytes | None:
    """For Jupyter, by the viewer's rules: grey with no white is stretched; holes are magenta."""
    holes = None
    if image.dtype in FLOATS:
        holes = functools.reduce(
            _core.bit_or, (~image.channels(c).isfinite() for c in range(image.num_channels))
        )
    if (scale := _PICTURE_SIZE / max(image.width, image.height)) < 1:
        width, height = (max(round(side * scale), 1) for side in (image.width, image.height))
        image = image.resize(width, height, method="nearest")
        if holes is not None:  # a pixel that covers even one is marked
            holes = holes.cast("f32").resize(width, height, method="area") > 0
    if image.num_channels == 1 and image.dtype not in ("u8", "bool") and image.white is None:
        figures = image.stats(pool="all")
        lowest, highest = float(figures.min), float(figures.max)
        image = (image.cast("f64") - lowest) / (highest - lowest if highest > lowest else 1.0)
    elif image.linear:
        image = _srgb(image)
    picture = image.convert("u8")
    if holes is not None:
        picture = _core.where(holes, (255, 0, 255, 255), picture.rgba())
    return _core.encode_png(picture.to("cpu"))


def _restore(
    data: bytes,
    code: str,
    shape: tuple[int, ...],
    dtype: str,
    layout: Layout,
    meta: tuple[Any, ...] = (),
) -> Image:
    """Pickles name this function, so it keeps its place and the arguments that it has."""
    view = memoryview(data).cast(code, shape)  # type: ignore[call-overload]
    stored = borrow(view, layout == "chw")
    if dtype == "f16":
        image = stored.reinterpret(dtype, layout=layout)
    else:
        image = stored.cast(dtype, layout=layout)
    return image._with_meta(*meta) if meta else image


def _pickle(image: Image) -> tuple[Any, ...]:
    """It comes back on the CPU, since the receiver may have no GPU."""
    view = memoryview(image.to("cpu"))
    code = "H" if image.dtype == "f16" else view.format  # memoryview has no halves before 3.12
    fields = view.tobytes(), code, image.shape, str(image.dtype), image.layout, image._meta()
    return _restore, fields


def _refuse_truth(image: Image) -> NoReturn:
    raise ValueError("an image is neither true nor false; use count_nonzero(), or `&` and `|`")


def _refuse_numbers(value: Traced, *_: object, **__: object) -> NoReturn:
    raise TypeError(
        "a traced value has no numbers yet, so Python cannot branch on it or convert it; "
        "use pf.where(condition, x, y), or return it from the fused function"
    )


def add_methods() -> None:
    methods: dict[type, dict[str, object]] = {
        Value: {"__array_priority__": 1000},  # so that `array + image` is ours
        Image: {
            "__repr__": _describe,
            "__array__": _to_numpy,
            "__reduce__": _pickle,
            "__copy__": Image.copy,
            "__deepcopy__": lambda image, _: image.copy(),
            "__bool__": _refuse_truth,
            "_repr_png_": _picture,
            **_meta.ATTRIBUTES,
        },
        Traced: dict.fromkeys(("__bool__", "__float__", "__int__", "__array__"), _refuse_numbers),
    }
    for kind, added in methods.items():
        for name, method in added.items():
            setattr(kind, name, method)
