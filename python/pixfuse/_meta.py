"""What the samples of an image mean, as its attributes."""

from typing import NamedTuple

from ._core import Image
from ._dtypes import FLOATS

_PLAIN_NAMES = (("Y",), ("Y", "A"), ("R", "G", "B"), ("R", "G", "B", "A"))


class Meta(NamedTuple):
    """The fields of pxf_meta, as the extension gives and takes them. Pickles hold them too."""

    alpha: str
    white: int
    nodata: float | None
    pixel_aspect: float
    names: tuple[bytes, ...]
    chromaticities: tuple[float, ...]
    profile: bytes
    linear: bool
    gamma: float
    last_is_data: bool
    min_is_white: bool
    orientation: int


def meta_of(image: Image) -> Meta:
    return Meta(*image._meta())


def alpha(image: Image) -> str:
    """What its last channel is: "none" for no alpha, "straight" or "premultiplied"."""
    return meta_of(image).alpha


def white(image: Image) -> int | None:
    """The value of white if that is not its type's highest, such as 1023 for ten bits."""
    return meta_of(image).white or None


def linear(image: Image) -> bool:
    """Whether its colours are linear light, as an EXR's are, and need a curve to be shown."""
    return meta_of(image).linear and image.dtype in FLOATS


def nodata(image: Image) -> float | None:
    """The value that marks a missing sample. It is NaN once such samples have become holes."""
    return meta_of(image).nodata


def pixel_aspect(image: Image) -> float:
    """A pixel's width over its height."""
    return meta_of(image).pixel_aspect or 1.0


def gamma(image: Image) -> float | None:
    """The power of light that its samples hold, if a PNG gave one that is not sRGB's."""
    return meta_of(image).gamma or None


def names(image: Image) -> tuple[str, ...]:
    """The name of each channel. More than four with no names of their own are numbered."""
    own = tuple(name.decode(errors="surrogateescape") for name in meta_of(image).names)
    if own or image.num_channels <= len(_PLAIN_NAMES):
        return own or _PLAIN_NAMES[image.num_channels - 1]
    return tuple(map(str, range(image.num_channels)))


def chromaticities(image: Image) -> tuple[float, ...] | None:
    """The x and y of red, green, blue and white."""
    return meta_of(image).chromaticities or None


def profile(image: Image) -> bytes | None:
    """Its ICC profile."""
    return meta_of(image).profile or None


ATTRIBUTES = {
    getter.__name__: property(getter)
    for getter in (
        alpha,
        white,
        linear,
        nodata,
        pixel_aspect,
        gamma,
        names,
        chromaticities,
        profile,
    )
}
