"""Loading and saving."""

import errno
import io
import operator
import os
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, overload

from . import _core
from ._calls import asimage
from ._core import Image

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Readable(Protocol):
    """A file object that is open for reading bytes."""

    def read(self) -> bytes: ...


class Writable(Protocol):
    """A file object that is open for writing bytes."""

    def write(self, data: bytes, /) -> object: ...


Source = Path | bytearray | memoryview | Readable

# No path has a null byte. A file with none is Netpbm's, or text that is no picture at all.
_TEXT_FILE = re.compile(rb"P[1-6fF][\s#]|.*\n")


def _names(channels: Sequence[str] | None) -> tuple[bytes, ...]:
    names = channels.split(",") if isinstance(channels, str) else channels or ()
    return tuple(name.encode(errors="surrogateescape") for name in names)


def _least_size(at_least: tuple[int, int] | None) -> tuple[int, int]:
    if at_least is None:
        return 0, 0
    try:
        width, height = map(operator.index, at_least)
    except (TypeError, ValueError):
        raise TypeError(f"`at_least` is {at_least!r}; give integers, as (width, height)") from None
    if not (0 <= width < 2**31 and 0 <= height < 2**31):
        raise ValueError(f"`at_least` is {at_least!r}; each must be from 0 to {2**31 - 1}")
    return width, height


def _name_of(file: object) -> str | None:
    name = getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else None


def _check_binary(file: object, method: str) -> None:
    if not hasattr(file, method):
        raise TypeError(f"expected a path or a file object with `{method}`, not {type(file)}")
    if isinstance(file, io.TextIOBase):
        raise TypeError('the file is open for text; add "b" to its mode')


def _holds_file(text: bytes) -> bool:
    """Whether bytes are the contents of a file, and not a path."""
    if not text or b"\0" in text:
        return True
    return _TEXT_FILE.match(text) is not None and not os.path.lexists(text)


def _open(source: Source) -> tuple[bytes, bytes | bytearray | memoryview | None]:
    """A path, or else a name for messages and the contents."""
    if isinstance(source, bytearray | memoryview) or (
        isinstance(source, bytes) and _holds_file(source)
    ):
        return b"(memory)", source
    if isinstance(source, str | bytes | os.PathLike):
        return os.fsencode(source), None
    _check_binary(source, "read")
    return os.fsencode(_name_of(source) or "(memory)"), source.read() or b""


def _write_all(file: Writable, data: bytes) -> None:
    """A file with no buffer may take only some of the bytes, and says how many."""
    if not isinstance(file, io.RawIOBase):
        file.write(data)
        return
    rest = memoryview(data)
    while rest:
        count = file.write(rest)
        if not count:
            raise BlockingIOError(errno.EAGAIN, "the file takes no more bytes for now")
        rest = rest[count:]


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
        at_least: tuple[int, int] | None = None,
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
        self.at_least = _least_size(at_least)

    def read(self, source: Source) -> Loaded:
        name, data = _open(source)
        choices = self.part, self.level, self.raw, self.nhw, self.max_bytes, self.names
        try:
            return Loaded(*_core.read_file(name, data, *choices, self.at_least))
        except OSError as error:
            raise _specific(error) from None


def load(
    path: Source,
    device: str | None = None,
    *,
    channels: Sequence[str] | None = None,
    part: str | int | None = None,
    level: int = 0,
    raw: bool = False,
    layout: Literal["hwc", "nhw"] = "hwc",
    max_bytes: int | None = None,
    at_least: tuple[int, int] | None = None,
) -> Image:
    """Reads a PNG, EXR, JPEG, TIFF, PFM, PGM, PPM, NPY, WebP, BMP, GIF or Radiance HDR file.

    Its pages, or the frames of an animation, make a batch.

    `path` may also be the file's bytes, or a file object, which is read to its end. `device`
    defaults to $PIXFUSE_DEVICE, and then to "cpu". `channels` picks channels, a layer or "*" for
    all, `part` picks a part or a page, and `level` a mip level. raw=True gives the stored samples:
    no palette, inversion, turning, holes or scale. layout="nhw" reads an NPY of three dimensions as
    a batch. A file that would decode to more than `max_bytes`, 16 GiB by default, is refused.

    at_least=(width, height) is for a later resize: a JPEG loads at 1/2, 1/4 or 1/8 of its size, if
    that is still so large, which is faster. Other formats give their full size.
    """
    image = Reader(channels, part, layout, max_bytes, level, raw, at_least).read(path).image
    return image.to(device or os.environ.get("PIXFUSE_DEVICE") or "cpu")


@overload
def save(
    path: Path | Writable,
    image: Any,
    *,
    format: str | None = None,
    quality: int = 95,
    channels: Sequence[str] | None = None,
    strip: bool = False,
    raw: bool = False,
) -> None: ...
@overload
def save(
    path: None,
    image: Any,
    *,
    format: str,
    quality: int = 95,
    channels: Sequence[str] | None = None,
) -> bytes: ...
def save(
    path: Path | Writable | None,
    image: Any,
    *,
    format: str | None = None,
    quality: int = 95,
    channels: Sequence[str] | None = None,
    strip: bool = False,
    raw: bool = False,
) -> bytes | None:
    """Writes an image or an array to a path, whole or not at all, or to a file object. With None
    for `path`, it returns the file's bytes.

    `format`, such as "png", defaults to the extension of the file's name. `quality` is for JPEG,
    and `channels` names those of an EXR. A file that is replaced keeps its metadata, and is left
    alone if more of it would be lost; strip=True replaces it outright. raw=True says that an array
    was loaded raw, so the file keeps its orientation and nodata.
    """
    if isinstance(path, Image):
        raise TypeError("the path comes first: pf.save(path, image)")
    if not isinstance(format, str | None):
        raise TypeError(f'`format` is text, such as "png", not {type(format)}')
    extension = None if format is None else "." + format.removeprefix(".")
    target, file = None, None
    if isinstance(path, str | bytes | os.PathLike):
        target = os.fsencode(path)
    else:
        if (file := path) is not None:
            _check_binary(file, "write")
        extension = extension or os.path.splitext(_name_of(file) or "")[1]
        if not extension:
            raise ValueError('there is no extension to go by; give `format`, such as "png"')
    host = asimage(image).to("cpu")
    try:
        data = _core.write_file(target, host, extension, quality, strip, raw, _names(channels))
    except OSError as error:
        raise _specific(error) from None
    if file is None or data is None:
        return data
    _write_all(file, data)
    return None
