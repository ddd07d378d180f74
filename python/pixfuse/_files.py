"""Loading and saving."""

import errno
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from . import _core
from ._calls import asimage
from ._core import Image

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def _names(channels: Sequence[str] | None) -> list[bytes]:
    names = channels.split(",") if isinstance(channels, str) else list(channels or ())
    if len(names) > 4:
        raise ValueError(f"`channels` has {len(names)} names, and an image has at most 4")
    return [name.encode(errors="surrogateescape") for name in names]


def _specific(error: OSError) -> OSError:
    """FileNotFoundError and its like. The library's message ends with the system's reason."""
    if type(error) is OSError:
        for number in errno.errorcode:
            if str(error).endswith(os.strerror(number)):
                return OSError(number, str(error))
    return error


class Loaded(NamedTuple):
    """An image, and what its file holds in all."""

    image: Image
    channels: int  # of the image's part


class Reader:
    """The choices of `load`, checked once for any number of files."""

    def __init__(
        self,
        channels: Sequence[str] | None,
        part: str | int | None,
        layout: Literal["hwc", "nhw"],
        max_bytes: int | None,
        level: int = 0,
        raw: bool = False,
    ) -> None:
        if not 0 <= level < 2**31:
            raise ValueError(f"`level` is {level}; the largest is 0, and smaller ones follow")
        if layout not in ("hwc", "nhw"):
            raise ValueError(f'`layout` is {layout!r}; use "hwc" or "nhw"')
        if max_bytes is not None and not 0 < max_bytes < 2**64:
            raise ValueError(f"`max_bytes` is {max_bytes}; it must be positive, and fit in 64 bits")
        self.names = _names(channels)
        self.part = None if part is None else str(part)
        self.level, self.raw = level, raw
        self.nhw = layout == "nhw"
        self.max_bytes = max_bytes or 0

    def read(self, path: Path) -> Loaded:
        choices = self.part, self.level, self.raw, self.nhw, self.max_bytes
        try:
            return Loaded(*_core.read_file(os.fsencode(path), *choices, *self.names))
        except OSError as error:
            raise _specific(error) from None


def load(
    path: Path,
    device: str | None = None,
    *,
    channels: Sequence[str] | None = None,
    part: str | int | None = None,
    level: int = 0,
    raw: bool = False,
    layout: Literal["hwc", "nhw"] = "hwc",
    max_bytes: int | None = None,
) -> Image:
    """Reads a PNG, EXR, JPEG, TIFF, PFM, PGM, PPM or NPY file. Its pages make a batch.

    `device` defaults to $PIXFUSE_DEVICE, and then to "cpu". `channels` picks channels or a layer by
    name, `part` picks a part or a page, and `level` a mip level. raw=True gives the stored samples:
    no palette, inversion, turning, holes or scale. layout="nhw" reads an NPY of three dimensions as
    a batch. A file that would decode to more than `max_bytes`, 16 GiB by default, is refused.
    """
    image = Reader(channels, part, layout, max_bytes, level, raw).read(path).image
    return image.to(device or os.environ.get("PIXFUSE_DEVICE") or "cpu")


def save(
    path: Path,
    image: Any,
    *,
    quality: int = 95,
    channels: Sequence[str] | None = None,
    strip: bool = False,
    raw: bool = False,
) -> None:
    """Writes an image or an array, whole or not at all, in the format of the path's extension.

    `quality` is for JPEG, and `channels` names those of an EXR. A file that is replaced keeps
    its metadata, and is left alone if more of it would be lost; strip=True replaces it outright.
    raw=True says that an array was loaded raw, so the file keeps its orientation and nodata.
    """
    if isinstance(path, Image):
        raise TypeError("the path comes first: pf.save(path, image)")
    try:
        _core.write_file(
            os.fsencode(path), asimage(image).to("cpu"), quality, strip, raw, *_names(channels)
        )
    except OSError as error:
        raise _specific(error) from None
