"""What the sweep times. A row is an expression, and a case is a row on one format at one size."""

import functools
import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data import Array
from ..geometry import rotation

# Each format's type, its channels, and whether it is planar.
FORMATS = {
    "u8": ("u8", 1, False),
    "rgb": ("u8", 3, False),
    "u16": ("u16", 1, False),
    "f32": ("f32", 1, False),
    "planar": ("f32", 3, True),
    "i32": ("i32", 1, False),
    "hwc13": ("u16", 13, False),
    "chw13": ("u16", 13, True),
    "hwc21": ("f32", 21, False),
    "chw21": ("f32", 21, True),
}
ALL = "u8 rgb u16 f32 planar"  # each operation is timed on these, and only chosen rows on the rest
MANY, MANY_PLANES, LOGITS = "hwc13 chw13 hwc21 chw21", "chw13 chw21", "hwc21 chw21"
EVERY = f"{ALL} {MANY}"
BYTES, INTEGERS, FLOATS = "u8 rgb", "u8 rgb u16", "f32 planar"
GREY, COLOUR = "u8 u16 f32", "rgb planar"
PACKED, UNPACKED = "u8 rgb u16 f32", "u8 u16 f32 planar"
BY_TYPE = {"u8": BYTES, "u16": "u16", "f32": FLOATS}

SIZES = {"224": (224, 224), "1080p": (1919, 1080), "4K": (3840, 2160)}
INPUT_NAMES = ("a", "b", "c", "d", "m", "uv", "u", "v", "row", "column", "pixel", "half")
MAP_NAMES = ("map_x", "map_y")
BATCH = 8
DEGREES = 17


def numpy_type(name: str) -> np.dtype[Any]:
    return np.dtype(bool if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")


@dataclass(frozen=True)
class Image:
    """The shape of an image with no gaps. A batch is stored as one tall image."""

    type: str
    width: int
    height: int
    channels: int = 1
    planar: bool = False
    batch: int = 1

    @property
    def rows(self) -> int:
        return self.height * self.batch

    @property
    def bytes(self) -> int:
        return self.width * self.rows * self.channels * numpy_type(self.type).itemsize


@dataclass(frozen=True)
class Row:
    """In the expression, `a` to `d` are images of the format, `row`, `column` and `pixel` are
    that much of one, `half` is one of half the size, `m` is a bool mask, `uv`, `u` and `v` are the
    chroma of a video frame, and `map_x` and `map_y` are the positions of `lens`. The lists and the
    capital names are those of `Case`."""

    name: str
    expression: str
    formats: str = ALL  # with spaces between
    content: str = "noise"  # a key of memory.CONTENTS
    even: bool = False  # an odd width is rounded up
    halved: bool = False  # the input has half the width and height, so the size is the output's
    batched: bool = False  # the rows of the size are shared among BATCH images
    paired: bool = False  # a grey format has two channels instead
    is_chain: bool = False

    def uses(self, name: str) -> bool:
        return re.search(rf"\b{name}\b", self.expression) is not None


@dataclass(frozen=True)
class Case:
    row: Row
    format: str
    size: str

    def __str__(self) -> str:
        return f"{self.row.name}/{self.format}/{self.size}"

    @property
    def numbers(self) -> dict[str, int]:
        """The size, and two levels that split the samples about into thirds."""
        width, height = SIZES[self.size]
        type_name, channels, _ = FORMATS[self.format]
        if channels > 4:  # which keeps the bytes within twice those of planar RGB
            width, height = width // 2, height // 2
        width += width % 2 if self.row.even or self.row.halved else 0
        scale = 16 if type_name == "u16" else 1
        return {"w": width, "h": height, "lo": 80 * scale, "hi": 170 * scale}

    @property
    def expression(self) -> str:
        """With numbers in place of W, H, HALF_W, HALF_H, LO and HI, and a type for TYPE."""
        words: dict[str, object] = {name.upper(): value for name, value in self.numbers.items()}
        words |= {"HALF_W": self.numbers["w"] // 2, "HALF_H": self.numbers["h"] // 2}
        words["TYPE"] = FORMATS[self.format][0]
        return re.sub(r"\b[A-Z_]+\b", lambda found: str(words[found[0]]), self.row.expression)

    @property
    def inputs(self) -> dict[str, Image]:
        type_name, channels, planar = FORMATS[self.format]
        width, height = (self.numbers[side] // (2 if self.row.halved else 1) for side in "wh")
        batch = BATCH if self.row.batched else 1
        channels = 2 if self.row.paired and channels == 1 else channels
        image = Image(type_name, width, height // batch, channels, planar, batch)
        chroma = Image("u8", math.ceil(width / 2), math.ceil(height / 2))
        special = {
            "row": replace(image, height=1),
            "column": replace(image, width=1),
            "pixel": replace(image, width=1, height=1),
            "m": replace(image, type="bool", channels=1, planar=False),
            "half": replace(image, width=width // 2, height=height // 2),
            "uv": replace(chroma, channels=2),
            "u": chroma,
            "v": chroma,
            **dict.fromkeys(MAP_NAMES, Image("f32", width, height)),
        }
        names = (name for name in INPUT_NAMES + MAP_NAMES if self.row.uses(name))
        return {name: special.get(name, image) for name in names}

    @property
    def lists(self) -> dict[str, Array]:
        """A look-up `table` of bytes, 16 `boxes` of (x, y, width, height) inside the image, a
        `kernel` of 5×5 that is neither separable nor symmetric, a `matrix` of three columns, the
        `owners` of the boxes in a batch, and two transforms, from output to input, that look only
        inside the image: `affine` and `perspective`."""
        lists = {}
        width, height = self.inputs["a"].width, self.inputs["a"].height
        if self.row.uses("table"):
            entries = 65536 if self.format == "u16" else 256
            lists["table"] = np.random.default_rng(1).integers(0, 256, entries, np.uint8)
        if self.row.uses("boxes"):
            shares = np.random.default_rng(2).uniform(0.1, [0.6, 0.6, 0.3, 0.3], (16, 4))
            lists["boxes"] = (shares * [width, height, width, height]).astype(np.int32)
        if self.row.uses("kernel"):
            lists["kernel"] = np.random.default_rng(3).random((5, 5), np.float32) / 12
        if self.row.uses("matrix"):
            shape = FORMATS[self.format][1], 3
            lists["matrix"] = np.random.default_rng(4).random(shape, np.float32)
        if self.row.uses("owners"):
            lists["owners"] = np.arange(16, dtype=np.int32) % BATCH
        if self.row.uses("affine"):
            lists["affine"] = rotation(0.2, width, height, scale=0.7)
        if self.row.uses("perspective"):
            tilt = [0.05 / width, 0.05 / height, 1]
            lists["perspective"] = np.vstack([rotation(0.2, width, height, scale=0.7), tilt])
        return lists


@functools.cache
def lens(width: int, height: int) -> dict[str, Array]:
    """The positions that undo a barrel distortion. All are inside the image."""
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    gain = 0.99 - 0.06 * (x * x + y * y)
    maps = (x * gain + 1) * ((width - 1) / 2), (y * gain + 1) * ((height - 1) / 2)
    return {name: each.astype(np.float32) for name, each in zip(MAP_NAMES, maps, strict=True)}


def disc(radius: int) -> Array:
    """Bytes that are 1 where `shape="disc"` reads."""
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    inside: Array = x * x + y * y <= radius * radius
    return inside.astype(np.uint8)


def letterbox_size(width: int, height: int) -> tuple[int, int]:
    """The size of the picture inside a letterbox of 640×640. No size here is taller than wide."""
    return 640, round(height * 640 / width)
