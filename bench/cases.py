"""What is timed. A job says what to compute, and a case is a job at one size."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from .recipes import Recipe

T = TypeVar("T")

CROP_MARGIN = 16  # columns of the parent that a crop leaves out, which keeps its rows aligned
# NumPy has no bf16, so an array holds its bits.
NUMPY_TYPES = {"u8": "u1", "u16": "u2", "i32": "i4", "f16": "f2", "bf16": "u2", "f32": "f4"}


@dataclass(frozen=True)
class Size:
    name: str
    width: int
    height: int
    batch: int = 1
    cropped: bool = False  # the inputs are views, from x = 1, of wider images

    def odd(self) -> "Size":
        return replace(self, name="odd", width=self.width - 1)

    def crop(self) -> "Size":
        return replace(self, name="crop", cropped=True)

    def over(self, n: int) -> "Size":
        return replace(self, width=math.ceil(self.width / n), height=math.ceil(self.height / n))


@dataclass(frozen=True)
class Image:
    """The type and layout of an image. A job leaves the size to its cases."""

    type: str
    channels: int = 1
    planar: bool = False
    size: Size = Size("", 0, 0)
    subsampling: int = 1  # an input's sides are those of its case over this
    content: str = ""  # a name in data.CONTENTS; by default, noise

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return np.dtype(NUMPY_TYPES[self.type])

    @property
    def stored_width(self) -> int:
        return self.size.width + CROP_MARGIN * self.size.cropped

    def _axes(self, batch: T, row: T, column: T, channel: T) -> tuple[T, ...]:
        before = (batch,) * (self.size.batch > 1)
        channels = (channel,) * (self.channels > 1)
        pixel = (row, column)
        return before + (channels + pixel if self.planar else pixel + channels)

    @property
    def stored_shape(self) -> tuple[int, ...]:
        """As an array, with no axis for a single image or a single channel."""
        return self._axes(self.size.batch, self.size.height, self.stored_width, self.channels)

    @property
    def view(self) -> tuple[slice, ...]:
        """The index that takes the image out of the stored array."""
        left, whole = int(self.size.cropped), slice(None)
        return self._axes(whole, whole, slice(left, left + self.size.width), whole)

    @property
    def stored_bytes(self) -> int:
        return math.prod(self.stored_shape) * self.dtype.itemsize

    @property
    def bytes(self) -> int:
        return self.stored_bytes // self.stored_width * self.size.width


@dataclass(frozen=True)
class Tolerance:
    """How far a peer's result may be from ours."""

    relative: float = 0
    absolute: float = 0
    outliers: float = 0  # the share of values that may be further off
    any_scale: bool = False  # each result is first divided by its mean magnitude
    middle: float = 1  # the share of each side of an image that is compared


@dataclass(frozen=True)
class Filter:
    """What a peer needs to know of a job that filters. Its variants differ only in these."""

    name: str  # of the function that does it in each peer
    radius: int
    sigma: float = 0
    weights: tuple[float, ...] = ()  # of a Gaussian
    longer: bool = False  # the chain has one more operation

    @property
    def side(self) -> int:
        return 2 * self.radius + 1


@dataclass(frozen=True)
class Job:
    name: str
    # The inputs and then the constants are a, b, c. {width} and {height} are the output's.
    expression: str
    inputs: tuple[Image, ...]
    sizes: tuple[Size, ...]  # the first is the main one
    output: Image | None = None  # None for statistics
    output_scale: float = 1  # of the input's size, for an output that has no size of its own
    in_place: bool = False  # the result replaces the first input
    constants: tuple[str, ...] = ()  # names in data.CONSTANTS
    positions: tuple[int, ...] = ()  # which results are an argmin or an argmax
    tolerance: Tolerance = Tolerance()
    ways: tuple[str, ...] = ()  # in which a peer might do it; its fastest counts
    one_launch: bool = False  # the row also says how many there are, and how many temporaries
    as_graph: bool = True  # needless if it keeps a GPU busy for longer than it takes to queue
    filter: Filter | None = None
    function: str = ""  # that does it in each peer, if several jobs share one
    folder: str = ""  # of peers/ that has those functions; "filters" for a job that has a filter
    recipe: Recipe | None = None  # for a list of photos of about that size; it has no expression

    @property
    def key(self) -> str:
        return self.name.replace(" ", "_")


@dataclass(frozen=True)
class Case:
    job: Job
    size: Size
    way: str = ""

    @property
    def key(self) -> str:
        """The name of the function that does it in each peer."""
        name = self.job.filter.name if self.job.filter else self.job.function or self.job.key
        return f"{name}_by_{self.way}" if self.way else name

    @property
    def ways(self) -> list["Case"]:
        return [self, *(replace(self, way=way) for way in self.job.ways)]

    @property
    def inputs(self) -> list[Image]:
        return [replace(image, size=self.size.over(image.subsampling)) for image in self.job.inputs]

    @property
    def output(self) -> Image | None:
        """The image that is written, unless that is an input."""
        output, scale = self.job.output, self.job.output_scale
        if output is None or output.size.width:
            return output
        width, height = round(self.size.width * scale), round(self.size.height * scale)
        return replace(output, size=Size("", width, height, self.size.batch))

    @property
    def images(self) -> list[Image]:
        return self.inputs + ([self.output] if self.output else [])

    @property
    def expression(self) -> str:
        size = self.images[-1].size
        return self.job.expression.format(width=size.width, height=size.height)

    @property
    def bytes(self) -> int:
        """Each input read once and the output written once."""
        return sum(image.bytes for image in self.images)
