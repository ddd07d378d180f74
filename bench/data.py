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

from . import scene
from .cases import Case, Image

Array = NDArray[Any]
Shape = tuple[int, ...]

TILE_BYTES = 2**25
ALIGNMENT = 256
LARGEST_RECTANGLE = 128


def bf16_bits(numbers: Array) -> Array:
    """Rounded toward zero."""
    return (numbers.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)


@functools.cache
def _samples(type_name: str, seed: int) -> Array:
    if type_name == "bf16":
        return bf16_bits(_samples("f16", seed))
    dtype = Image(type_name).dtype
    count = TILE_BYTES // dtype.itemsize
    random = np.random.default_rng(seed)
    if dtype.kind == "f":
        return (random.standard_normal(count, np.float32) + 2.5).astype(dtype)
    if type_name == "u16":
        return random.integers(0, 10_000, count, np.uint16)  # depths in millimetres
    return random.integers(0, 256, count, np.uint8).astype(dtype, copy=False)


def repeats(image: Image) -> int:
    """How many tiles make the image."""
    first = image.stored_shape[0]
    fewest = math.ceil(image.stored_bytes / TILE_BYTES)
    return next(count for count in range(fewest, first + 1) if first % count == 0)


def _depths(shape: Shape) -> Array:
    """From 2 to 80 metres, with more of them near."""
    return 2 * 40 ** np.random.default_rng(20).random(shape, np.float32)


def _prediction(shape: Shape) -> Array:
    """Of another scale, and about a fifth off."""
    errors = np.random.default_rng(21).standard_normal(shape, np.float32)
    prediction: Array = 0.4 * _depths(shape) * np.exp(0.2 * errors)
    return prediction


def _some(shape: Shape, share: float) -> Array:
    return np.random.default_rng(22).random(shape, np.float32) < share


def _lidar(shape: Shape) -> Array:
    """No returns from the top third. Below it, 30% of every fourth row has one."""
    rows = np.arange(shape[-2])[:, None]
    swept = (rows >= shape[-2] / 3) & (rows % 4 == 0)
    truth: Array = _depths(shape) * (swept & _some(shape, 0.3))
    return truth


def _levels(shape: Shape) -> Array:
    return np.random.default_rng(24).integers(0, 256, shape, np.uint8)


def _noisy_levels(shape: Shape) -> Array:
    """The top two bits of the same levels, and noise below them."""
    noisy: Array = _levels(shape) ^ np.random.default_rng(25).integers(0, 64, shape, np.uint8)
    return noisy


CONTENTS: dict[str, Callable[[Shape], Array]] = {
    "prediction": _prediction,
    "truth": lambda shape: _depths(shape) * _some(shape, 0.9),
    "lidar": _lidar,
    "holes": lambda shape: np.where(_some(shape, 0.9), _depths(shape), np.nan),
    "many holes": lambda shape: np.where(_some(shape, 0.8), _depths(shape), np.nan),
    "levels": _levels,
    "noisy levels": _noisy_levels,
    "vertices": lambda shape: scene.vertices(shape[0], shape[1], 2),
    "normals": lambda shape: scene.normals(shape[0], shape[1], 2),
    "model vertices": lambda shape: scene.vertices(shape[0], shape[1], 0),
    "model normals": lambda shape: scene.normals(shape[0], shape[1], 0),
    "luma": lambda shape: np.random.default_rng(23).integers(16, 236, shape, np.uint8),
}


def tile(image: Image, seed: int) -> Array:
    first, *rest = image.stored_shape
    shape = (first // repeats(image), *rest)
    if image.content:
        return CONTENTS[image.content](shape).astype(image.dtype, copy=False)
    return _samples(image.type, seed)[: math.prod(shape)].reshape(shape)


def host_block(size: int) -> Array:
    """Bytes of host memory. Everyone on the CPU gets the same kind of pages, equally aligned."""
    block = np.empty(size + ALIGNMENT, np.uint8)
    start = -block.ctypes.data % ALIGNMENT
    return block[start : start + size]


def _table(_case: Case) -> Array:
    return np.random.default_rng(10).permutation(256).astype(np.uint8)


def _boxes(case: Case, count: int, shortest: int, longest: int) -> Array:
    """Rows of (x, y, width, height), all inside the image."""
    random = np.random.default_rng(11)
    sides = random.integers(shortest, longest + 1, (count, 2))
    corners = random.integers(0, np.array([case.size.width, case.size.height]) - sides + 1)
    return np.hstack([corners, sides]).astype(np.int32)


CONSTANTS: dict[str, Callable[[Case], Array]] = {
    "table": _table,
    "pose": lambda _case: scene.pose(1),  # half of the way
    "rectangles": lambda case: _boxes(case, 1000, 8, LARGEST_RECTANGLE),
    # A detector's are floats. These lie on whole pixels, so that OpenCV can slice them out.
    "boxes": lambda case: _boxes(case, case.images[-1].size.batch, 48, 400).astype(np.float32),
}


def constants(case: Case) -> list[Array]:
    return [CONSTANTS[name](case) for name in case.job.constants]
