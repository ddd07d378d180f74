"""Inputs and outputs on any device, with no upload or allocation for each case.

Every input is a view of a pool of seeded noise, so each process sees the same samples. Outputs are
cut from blocks that the next case uses again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data import ALIGNMENT, Array, bf16_bits
from ..library import Device, View
from .cases import MAP_NAMES, Case, Image, lens, numpy_type

PERIOD = 1_000_003  # samples after which a pool repeats: a prime, so that no two inputs are alike
BLOCK_BYTES = 2**28

# The samples of a type, from numbers between 0 and 1. A u16 has twelve bits, like a camera's.
CONTENTS: dict[str, Callable[[Array, str], Array]] = {
    "noise": lambda unit, type: unit * (4096 if type == "u16" else 256),
    "small": lambda unit, _: unit * 16,
    "unit": lambda unit, type: unit * (65536 if type == "u16" else 1),
    "holes": lambda unit, type: np.where(unit < 0.05, np.nan if type == "f32" else 0, unit * 256),
    "zeros": lambda unit, _: unit * 0,
    "no zeros": lambda unit, _: 1 + np.floor(unit * 255),
    "bf16": lambda unit, _: bf16_bits(unit * 256),
    "mask": lambda unit, _: unit < 0.5,
}


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


@dataclass(frozen=True)
class Buffer:
    """An image at an offset in a block. As an array, its shape is (rows, width, channels)."""

    image: Image
    block: View
    offset: int

    def __hash__(self) -> int:
        return hash((self.image, self.address))

    @property
    def address(self) -> int:
        return int(self.block.data + self.block.offset + self.offset)

    @property
    def strides(self) -> tuple[int, int, int]:
        """In bytes: to the next row, column and channel."""
        image, sample = self.image, numpy_type(self.image.type).itemsize
        if image.planar:
            return image.width * sample, sample, image.rows * image.width * sample
        return image.width * image.channels * sample, image.channels * sample, sample

    def planes(self) -> list["Buffer"]:
        """Each plane of a planar image. A packed image is its own only plane."""
        if not self.image.planar:
            return [self]
        plane = replace(self.image, channels=1, planar=False)
        offsets = (self.offset + index * plane.bytes for index in range(self.image.channels))
        return [Buffer(plane, self.block, offset) for offset in offsets]

    def flat(self) -> "Buffer":
        """The same samples as one channel, which is how a pointwise call runs quickest."""
        image = self.image
        wider, taller = (1, image.channels) if image.planar else (image.channels, 1)
        flat = Image(image.type, image.width * wider, image.rows * taller)
        return Buffer(flat, self.block, self.offset)

    def interface(self) -> dict[str, Any]:
        """As NumPy's and CUDA's array interfaces describe it."""
        return {
            "version": 3,
            "data": (self.address, False),
            "typestr": numpy_type(self.image.type).str,
            "shape": (self.image.rows, self.image.width, self.image.channels),
            "strides": self.strides,
        }


class HostArray:
    """Lets NumPy take a buffer in host memory."""

    def __init__(self, buffer: Buffer) -> None:
        self.__array_interface__ = buffer.interface()


class CudaArray:
    """Lets a CUDA library take a buffer. `changes` replace fields of the interface."""

    def __init__(self, buffer: Buffer, **changes: object) -> None:
        self.__cuda_array_interface__ = buffer.interface() | changes


def sampled_rows(rows: int) -> list[int]:
    """The rows of a result that are checked: both borders, and four others."""
    return [0, rows // 5, rows // 3, rows // 2, rows * 5 // 7, rows - 1]


class Memory:
    def __init__(self, device: Device) -> None:
        self.device = device
        self._pools: dict[tuple[str, str], View] = {}
        self._maps: dict[tuple[str, Image], Buffer] = {}
        self._blocks: list[View] = []
        self._used: list[int] = []

    def pool(self, type_name: str, content: str, size: int) -> View:
        """At least that many bytes. An outgrown pool stays allocated, so it grows fourfold."""
        pool = self._pools.get((type_name, content))
        if pool is None or pool.width < size:
            unit = np.random.default_rng(0).random(PERIOD)
            tile = CONTENTS[content](unit, type_name).astype(numpy_type(type_name))
            size = max(size, tile.nbytes, min(4 * pool.width, BLOCK_BYTES) if pool else 0)
            pool = self._pools[type_name, content] = self.device.upload(tile, size)
            self.device.repeat(pool, tile.nbytes, size)
        return pool

    def _map(self, name: str, image: Image) -> Buffer:
        """All slots share it, as the frames of a camera do."""
        if (name, image) not in self._maps:
            block = self.device.upload(lens(image.width, image.height)[name])
            self._maps[name, image] = Buffer(image, block, 0)
        return self._maps[name, image]

    def inputs(self, case: Case, slots: int) -> list[dict[str, Buffer]]:
        """The case's images for each slot. Those of the first slot do not depend on `slots`."""
        images = case.inputs
        maps = {name: self._map(name, images.pop(name)) for name in MAP_NAMES if name in images}
        starts = np.cumsum([0, *(_aligned(image.bytes) for image in images.values())]).tolist()
        rotation: list[dict[str, Buffer]] = [{} for _ in range(slots)]
        for (name, image), start in zip(images.items(), starts, strict=False):
            content = "mask" if image.type == "bool" else case.row.content
            pool = self.pool(image.type, content, starts[-1] * slots)
            for slot, buffers in enumerate(rotation):
                buffers[name] = Buffer(image, pool, slot * starts[-1] + start)
        return [buffers | maps for buffers in rotation]

    def new(self, image: Image) -> Buffer:
        """An image that lasts until `reset`."""
        size = _aligned(image.bytes)
        for index, block in enumerate(self._blocks):
            if self._used[index] + size <= block.width:
                self._used[index] += size
                return Buffer(image, block, self._used[index] - size)
        self._blocks.append(self.device.allocate(max(size, BLOCK_BYTES)))
        self._used.append(size)
        return Buffer(image, self._blocks[-1], 0)

    def upload(self, array: Array, image: Image) -> Buffer:
        buffer = self.new(image)
        self.device.write(array, self.device.part(buffer.block, buffer.offset, array.nbytes))
        return buffer

    def reset(self) -> None:
        self._used = [0] * len(self._blocks)

    def _sampled(self, plane: Buffer) -> Iterator[View]:
        step = plane.strides[0]
        for row in sampled_rows(plane.image.rows):
            yield self.device.part(plane.block, plane.offset + row * step, step)

    def spoil(self, buffer: Buffer) -> None:
        """Overwrites the sampled rows, so that an earlier result cannot pass for the next."""
        for plane in buffer.planes():
            for row in self._sampled(plane):
                self.device.write(np.full(row.width, 0x47, np.uint8), row)

    def sample(self, buffer: Buffer) -> Array:
        """The sampled rows, with the shape (rows, width, channels)."""
        dtype = numpy_type(buffer.image.type)
        planes = []
        for plane in buffer.planes():
            shape = plane.image.width, plane.image.channels
            rows = [self.device.read(row, np.empty(shape, dtype)) for row in self._sampled(plane)]
            planes.append(np.stack(rows))
        return np.concatenate(planes, axis=2)
