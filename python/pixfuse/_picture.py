"""An image as a picture for Jupyter, by the viewer's rules."""

import functools

from . import _core
from ._core import Image
from ._dtypes import FLOATS

_PICTURE_SIZE = 1024


def _split(image: Image) -> tuple[Image, Image | None]:
    """Its colours, and its alpha if it has one."""
    if image.alpha == "none":
        return image, None
    count = image.num_channels - 1
    return image.channels(*range(count)), image.channels(count)


def _srgb(light: Image) -> Image:
    """Puts the colours through the sRGB curve, which is for colours that are not premultiplied."""
    color, alpha = _split(light)
    color = color.cast("f32")
    if alpha is not None and light.alpha == "premultiplied":
        color = _core.where(alpha > 0, color / alpha, 0)
    color = _core.where(color > 0.0031308, color ** (1 / 2.4) * 1.055 - 0.055, color * 12.92)
    return color if alpha is None else color.rgba(alpha)


def _stretched(image: Image, *including: float) -> Image:
    """Its lowest colour is black and its highest white, with those numbers counted among them."""
    color, alpha = _split(image)
    figures = color.stats(pool="all")
    lowest = min((*including, float(figures.min)))
    highest = max((*including, float(figures.max)))
    if (lowest, highest) == (0, 1) and including:
        return image
    color = (color.cast("f64") - lowest) / (highest - lowest if highest > lowest else 1.0)
    return color if alpha is None else color.rgba(alpha)


def picture(image: Image) -> bytes | None:
    """Grey with no white is stretched, and so are colours of floats that go outside 0 to 1. Holes
    are magenta. Of more than four channels it shows the first three."""
    if not {"h", "w"} <= set(image.axes):
        return None
    image = _core.arrange(image, "nhwc", "nhwc")[0]
    if image.num_channels > 4:
        image = image[..., :3]
    holes = None
    if image.dtype in FLOATS:
        holes = functools.reduce(
            _core.bit_or, (~image[..., c : c + 1].isfinite() for c in range(image.num_channels))
        )
    if (scale := _PICTURE_SIZE / max(image.width, image.height)) < 1:
        width, height = (max(round(side * scale), 1) for side in (image.width, image.height))
        image = image.resize(width, height, method="nearest")
        if holes is not None:  # a pixel that covers even one is marked
            holes = holes.cast("f32").resize(width, height, method="area") > 0
    if image.num_channels == 1 and image.dtype not in ("u8", "bool") and image.white is None:
        image = _stretched(image)
    elif image.linear:
        image = _srgb(image)
    elif image.dtype in FLOATS:
        image = _stretched(image, 0, 1)
    shown = image.convert("u8")
    if holes is not None:
        shown = _core.where(holes, (255, 0, 255, 255), shown.rgba())
    return _core.encode_png(shown.to("cpu"))
