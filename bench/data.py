"""Seeded random data, the same in every process.

A large image repeats one random tile along its first axis, and a rotation is many copies of one
image. Caches go by address, so copies defeat them as well as fresh numbers would, and a device can
make a gigabyte of copies in the time that the host takes to draw a few megabytes.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cases import Case, Image

Array = NDArray[Any]

TILE_BYTES = 2**25
ALIGNMENT = 256
LARGEST_RECTANGLE = 128


@functools.cache
def _samples(type_name: str, seed: int) -> Array:
    dtype = Image(type_name).dtype
    count = TILE_BYTES // dtype.itemsize
    random = np.random.default_rng(seed)
    if dtype.kind == "f":
        return (random.standard_normal(count, np.float32) + 2.5).astype(dtype)
    if type_name == "u16":
        return random.integers(0, 10_000, count, np.uint16)  # depths in millimetres
    return random.integers(0, 256, count, np.uint8)


def repeats(image: Image) -> int:
    """How many tiles make the image."""
    first = image.stored_shape[0]
    fewest = math.ceil(image.stored_bytes / TILE_BYTES)
    return next(count for count in range(fewest, first + 1) if first % count == 0)


def tile(image: Image, seed: int) -> Array:
    first, *rest = image.stored_shape
    shape = (first // repeats(image), *rest)
    return _samples(image.type, seed)[: math.prod(shape)].reshape(shape)


def host_block(size: int) -> Array:
    """Bytes of host memory. Everyone on the CPU gets the same kind of pages, equally aligned."""
    block = np.empty(size + ALIGNMENT, np.uint8)
    start = -block.ctypes.data % ALIGNMENT
    return block[start : start + size]


def _table(_case: Case) -> Array:
    return np.random.default_rng(10).permutation(256).astype(np.uint8)


def _rectangles(case: Case) -> Array:
    """Rows of (x, y, width, height), all inside the image."""
    random = np.random.default_rng(11)
    sides = random.integers(8, LARGEST_RECTANGLE + 1, (1000, 2))
    corners = random.integers(0, np.array([case.size.width, case.size.height]) - sides + 1)
    return np.hstack([corners, sides]).astype(np.int32)


CONSTANTS: dict[str, Callable[[Case], Array]] = {"table": _table, "rectangles": _rectangles}


def constants(case: Case) -> list[Array]:
    return [CONSTANTS[name](case) for name in case.job.constants]
