"""The contestants of the `files` suite: libraries as Python calls them, and commands."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from .. import worker
from ..data import Array
from ..library import build_folder
from ..programs import Command, output_of
from .contestant import Absent, Unsupported

QUALITY = 95  # of JPEG, with full chroma, which is pixfuse's default


class Filer:
    """Loads and saves. `level` is Deflate's, in the formats that use it."""

    version = ""
    spoiled = False
    reads = ""  # extensions
    writes = ""

    def wait(self) -> None:
        """Nothing is queued."""

    def hold(self, picture: Path) -> Any:
        """What `save` takes. The picture is there as an NPY, and as a TIFF with no compression."""
        return np.load(picture.with_suffix(".npy"))

    def load(self, path: Path) -> Any:
        raise Unsupported

    def save(self, path: Path, picture: Any, level: int) -> None:
        raise Unsupported

    def samples(self, loaded: Any) -> Array | None:
        """What was loaded, to be checked. None from a command."""
        return np.asarray(loaded)


class Pixfuse(Filer):
    reads = ".png .jpg .tif .exr .ppm .pgm .pfm .npy .webp .bmp .gif .hdr"
    writes = ".png .jpg .tif .exr .ppm .pgm .pfm .npy"

    def __init__(self) -> None:
        sys.path.insert(0, str(build_folder() / "python"))
        import pixfuse

        self.pf = pixfuse

    def load(self, path: Path) -> Any:
        return self.pf.load(path, "cpu")

    def save(self, path: Path, picture: Any, level: int) -> None:
        self.pf.save(path, picture)


class OpenCV(Filer):
    reads = ".png .jpg .tif .exr .ppm .pgm .pfm .webp .bmp .gif .hdr"
    writes = ".png .jpg .tif .exr .ppm .pgm .pfm"

    def __init__(self) -> None:
        os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
        import cv2

        self.cv2, self.version = cv2, cv2.__version__

    def hold(self, picture: Path) -> Any:
        """It has blue first, and makes an EXR's halves from floats."""
        array = super().hold(picture)
        self._halves = array.dtype == np.float16
        array = array[..., ::-1] if array.ndim == 3 else array
        return np.ascontiguousarray(array, np.float32 if self._halves else None)

    def load(self, path: Path) -> Any:
        return self.cv2.imread(path, self.cv2.IMREAD_UNCHANGED)

    def save(self, path: Path, picture: Any, level: int) -> None:
        cv2 = self.cv2
        # Below level 6, its fastest way to a small PNG is to code only runs, after better filters.
        runs = {
            cv2.IMWRITE_PNG_COMPRESSION: 1,
            cv2.IMWRITE_PNG_STRATEGY: cv2.IMWRITE_PNG_STRATEGY_RLE,
            cv2.IMWRITE_PNG_FILTER: cv2.IMWRITE_PNG_ALL_FILTERS
            if level > 1
            else cv2.IMWRITE_PNG_FILTER_UP,
        }
        settings = {
            ".png": runs if level < 6 else {cv2.IMWRITE_PNG_COMPRESSION: level},
            ".jpg": {
                cv2.IMWRITE_JPEG_QUALITY: QUALITY,
                cv2.IMWRITE_JPEG_SAMPLING_FACTOR: cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
            },
            ".tif": {cv2.IMWRITE_TIFF_COMPRESSION: cv2.IMWRITE_TIFF_COMPRESSION_ADOBE_DEFLATE},
            ".exr": {cv2.IMWRITE_EXR_TYPE: cv2.IMWRITE_EXR_TYPE_HALF} if self._halves else {},
        }.get(path.suffix, {})
        cv2.imwrite(path, picture, [number for pair in settings.items() for number in pair])


class Pillow(Filer):
    reads = ".png .jpg .tif .ppm .pgm .pfm .webp .bmp .gif"
    writes = ".png .jpg .tif .ppm .pgm .pfm"

    def __init__(self) -> None:
        from PIL import Image

        self.images, self.version = Image, Image.__version__

    def hold(self, picture: Path) -> Any:
        return self.images.fromarray(super().hold(picture))

    def load(self, path: Path) -> Any:
        """Into its own kind of image, without the copy that an array would take."""
        image = self.images.open(path)
        image.load()
        if image.readonly:  # it has only mapped the file
            return image.copy()
        return image.convert("RGB") if image.mode == "P" else image

    def save(self, path: Path, picture: Any, level: int) -> None:
        predictor = 317  # a tag
        settings: dict[str, dict[str, Any]] = {
            ".png": {"compress_level": level},
            ".jpg": {"quality": QUALITY, "subsampling": 0},
            ".tif": {"compression": "tiff_adobe_deflate", "tiffinfo": {predictor: 2}},
        }
        picture.save(path, **settings.get(path.suffix, {}))


def _vips_target(path: Path, level: int) -> str:
    settings = {
        ".png": f"compression={level},filter={'up' if level == 1 else 'all'}",
        ".jpg": f"Q={QUALITY},subsample-mode=off",
        ".tif": f"compression=deflate,level={level}",
    }
    return f"{path}[{settings.get(path.suffix, '')}]"


class Vips(Filer):
    reads = ".png .jpg .tif .webp .gif"  # its wheel has no others
    writes = ".png .jpg .tif"

    def __init__(self) -> None:
        import pyvips

        pyvips.cache_set_max(0)  # or it would load each file once
        self.images = pyvips.Image
        self.version = ".".join(str(pyvips.version(place)) for place in range(3))

    def hold(self, picture: Path) -> Any:
        return self.images.new_from_file(picture.with_suffix(".tif")).copy_memory()

    def load(self, path: Path) -> Any:
        image = self.images.new_from_file(path, access="sequential")
        return (image.rad2float() if path.suffix == ".hdr" else image).numpy()

    def save(self, path: Path, picture: Any, level: int) -> None:
        picture.write_to_file(_vips_target(path, level))


def _oiio_settings(path: Path, level: int) -> dict[str, str | int]:
    settings: dict[str, dict[str, str | int]] = {
        ".png": {"png:compressionLevel": level, "png:filter": 0xF8 if level > 1 else 0x20},
        ".jpg": {"compression": f"jpeg:{QUALITY}", "jpeg:subsampling": "4:4:4"},
        ".tif": {"compression": f"zip:{level}"},
        ".exr": {"compression": f"zip:{level}"},
    }
    return settings.get(path.suffix, {})


class OpenImageIO(Filer):
    reads = OpenCV.reads
    writes = OpenCV.writes

    def __init__(self) -> None:
        import OpenImageIO

        self.oiio, self.version = OpenImageIO, OpenImageIO.__version__

    def hold(self, picture: Path) -> Any:
        """It reads past the end of an array that has no axis of channels."""
        array = super().hold(picture)
        return array.reshape(*array.shape[:2], -1)

    def load(self, path: Path) -> Any:
        file = self.oiio.ImageInput.open(str(path))
        pixels = file.read_image(file.spec().format)
        file.close()
        return pixels

    def save(self, path: Path, picture: Any, level: int) -> None:
        height, width, channels = picture.shape
        kind = {"float16": "half", "float32": "float"}.get(picture.dtype.name, picture.dtype.name)
        spec = self.oiio.ImageSpec(width, height, channels, kind)
        for name, value in _oiio_settings(path, level).items():
            spec.attribute(name, value)
        file = self.oiio.ImageOutput.create(str(path))
        if not (file.open(str(path), spec) and file.write_image(picture) and file.close()):
            raise OSError(file.geterror())


class NumPy(Filer):
    reads = writes = ".npy"
    version = np.__version__

    def load(self, path: Path) -> Any:
        return np.load(path)

    def save(self, path: Path, picture: Any, level: int) -> None:
        np.save(path, picture)


class Shell(Filer):
    """A command, from start to exit. It loads to find a maximum, and saves by converting."""

    program: str | Path

    def __init__(self) -> None:
        if not shutil.which(self.program):
            raise Absent("it is not installed")
        self.version = output_of([self.program, "--version"]).strip()

    def run(self, *arguments: str | Path) -> None:
        command: Command = [self.program, *arguments]
        try:
            output_of(command)
        except subprocess.CalledProcessError as error:
            raise OSError(error.stderr) from None

    def hold(self, picture: Path) -> Any:
        return picture.with_suffix(".tif")

    def samples(self, loaded: Any) -> None:
        return None


class PixfuseCommand(Shell):
    reads, writes = Pixfuse.reads, Pixfuse.writes
    program = build_folder() / "pixfuse"

    def load(self, path: Path) -> None:
        self.run("run", "--device", "cpu", "a.max()", path)

    def save(self, path: Path, picture: Any, level: int) -> None:
        self.run("run", "--device", "cpu", "a", picture, "-o", path)


class VipsCommand(Shell):
    reads, writes = Vips.reads + " .exr .ppm .pgm .pfm .hdr", Vips.writes + " .ppm .pgm .pfm"
    program = "vips"

    def load(self, path: Path) -> None:
        self.run("avg", f"{path}[access=sequential]")  # its `max` stops at the first white

    def save(self, path: Path, picture: Any, level: int) -> None:
        self.run("copy", picture, _vips_target(path, level))


class Oiiotool(Shell):
    reads, writes = OpenImageIO.reads, ".png .jpg .tif .exr .ppm .pgm"
    program = "oiiotool"

    def load(self, path: Path) -> None:
        self.run("--native", "-i:now=1", path)

    def save(self, path: Path, picture: Any, level: int) -> None:
        settings = _oiio_settings(path, level).items()
        words = [word for name, value in settings for word in ("--attrib", name, str(value))]
        self.run("--native", "-i:now=1", picture, *words, "-o", path)


# pixfuse is the first of each.
IN_PYTHON: dict[str, type[Filer]] = {
    "pixfuse": Pixfuse,
    "OpenCV": OpenCV,
    "Pillow": Pillow,
    "libvips": Vips,
    "OpenImageIO": OpenImageIO,
    "NumPy": NumPy,
}
IN_SHELL: dict[str, type[Filer]] = {
    "pixfuse": PixfuseCommand,
    "vips": VipsCommand,
    "oiiotool": Oiiotool,
}
PLACES = {"Python": IN_PYTHON, "shell": IN_SHELL}


def main() -> None:
    worker.main(lambda name, place, _threads: PLACES[place][name]())
