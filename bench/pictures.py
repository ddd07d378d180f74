"""What the files of the `files` suite hold. A codec's time depends on it, so it is not noise."""

import functools
from collections.abc import Callable

import numpy as np

from . import scene
from .cases import Size
from .data import Array

PHOTOS = ("astronaut", "coffee", "chelsea", "immunohistochemistry")
PATCH = 300  # the shortest side among them


def _photo(size: Size) -> Array:
    """Patches of real photographs, each cut from another place so that no run of bytes repeats."""
    import skimage.data

    photos = [getattr(skimage.data, name)() for name in PHOTOS]
    random = np.random.default_rng(0)

    def patch(number: int) -> Array:
        photo = photos[number % len(photos)]
        top, left = random.integers(0, np.subtract(photo.shape[:2], PATCH - 1))
        cut: Array = photo[top : top + PATCH, left : left + PATCH]
        return np.rot90(cut, number // len(photos))

    across, down = -(-size.width // PATCH), -(-size.height // PATCH)
    rows = [np.hstack([patch(y * across + x) for x in range(across)]) for y in range(down)]
    return np.vstack(rows)[: size.height, : size.width]


@functools.cache
def _distances(size: Size) -> Array:
    """In metres, with holes."""
    return scene.vertices(size.height, size.width, 0)[..., 2].astype(np.float32)


def _noise(size: Size) -> Array:
    return np.random.default_rng(1).standard_normal((size.height, size.width), np.float32)


def _light(size: Size) -> Array:
    """A lit room in linear RGB, with a path tracer's grain. The holes are black."""
    distances = _distances(size)
    down, across = np.gradient(distances * np.float32(scene.FOCAL / 4))
    shade = (1 + 0.01 * _noise(size)) / np.hypot(1, np.hypot(down, across)) / distances
    light: Array = np.dstack([2 * shade, shade * np.sqrt(distances), shade * distances / 4])
    return np.nan_to_num(light)


def _depth(size: Size) -> Array:
    """A sensor's error grows with the square of the distance, and its holes are 0."""
    return np.nan_to_num(_distances(size) + 0.0005 * _distances(size) ** 2 * _noise(size))


CONTENTS: dict[str, Callable[[Size], Array]] = {
    "photo": _photo,
    "render u8": lambda size: (255 * _light(size).clip(0, 1) ** 0.45).astype(np.uint8),
    "render f16": lambda size: _light(size).astype(np.float16),
    "render f32": _light,
    "depth u16": lambda size: (1000 * _depth(size)).astype(np.uint16),
    "depth f32": _depth,
    "mask": lambda size: np.nan_to_num(3 * _distances(size)).astype(np.uint8),
}
