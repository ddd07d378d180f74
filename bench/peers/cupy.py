"""CuPy: its library calls, and cupy.fuse for pointwise chains.

Reductions stay outside cupy.fuse, and take contiguous arrays, since only then do they go to CUB.
"""

from typing import Any

import cupy
from cupyx.scipy import ndimage

from .. import data
from ..cases import Job
from ..data import Array
from ..jobs import MEAN, SCALE
from .arrays import ArrayPeer, draw_outlines
from .contestant import Absent, open_stream

# These wait for the host or copy from it, which a graph cannot record.
UNCAPTURABLE = {"median", "histogram", "preprocess", "resize nearest", "resize linear"}

_constants: dict[str, Any] = {}


class CuPy(ArrayPeer):
    def __init__(self, device: str, _threads: int) -> None:
        self.stream = open_stream(device)
        if not self.stream:
            raise Absent("it runs on CUDA only")
        self.version = cupy.__version__
        cupy.cuda.Device(self.stream.index).use()
        self._current = cupy.cuda.ExternalStream(self.stream.handle.value, self.stream.index)
        self._current.use()
        _constants.update(
            mean=cupy.array(MEAN, cupy.float32).reshape(3, 1, 1),
            scale=cupy.array(SCALE, cupy.float32).reshape(3, 1, 1),
            steps=cupy.arange(data.LARGEST_RECTANGLE, dtype=cupy.int32),
            white=cupy.full(3, 255, cupy.uint8),
        )

    def upload(self, array: Array, repeats: int = 1) -> Any:
        return cupy.concatenate([cupy.asarray(array)] * repeats)

    def download(self, array: Any) -> Array:
        result: Array = cupy.asnumpy(array)
        return result

    def unload(self) -> None:
        super().unload()
        cupy.get_default_memory_pool().free_all_blocks()

    def can_capture(self, job: Job) -> bool:
        return job.name not in UNCAPTURABLE


def _in_range(a: Any, low: Any, high: Any) -> Any:
    return (a >= low) & (a <= high)


def _depth_terms(a: Any, b: Any, scale: Any, low: Any, high: Any) -> Any:
    z = a * scale
    valid = _in_range(z, low, high)
    e = cupy.abs(z - b) * valid
    return valid, e, e * e


def _weighted(red: Any, green: Any, blue: Any, out: Any, r: Any, g: Any, b: Any) -> None:
    out[...] = cupy.rint(red * r + green * g + blue * b).astype(cupy.uint8)


def _distance(a: Any, b: Any, out: Any) -> None:
    cupy.subtract(cupy.maximum(a, b), cupy.minimum(a, b), out=out)


def _normalise(a: Any, mean: Any, scale: Any, out: Any) -> None:
    cupy.multiply(a - mean, scale, out=out)


_fused = {f: cupy.fuse(f) for f in (_in_range, _depth_terms, _weighted, _distance, _normalise)}
# Typed, so that they do not promote the arithmetic to f64.
STATS_RANGE = cupy.float32(1.5), cupy.float32(3.5)
DEPTH_NUMBERS = cupy.float32(0.001), cupy.float32(0.3), cupy.float32(8)
GRAY_WEIGHTS = cupy.float32(0.299), cupy.float32(0.587), cupy.float32(0.114)
U8_RANGE = cupy.uint8(64), cupy.uint8(191)


def all_stats(a: Any) -> Any:
    """The deviation comes from the squares, since a.std() runs in a single block."""
    a = cupy.ascontiguousarray(a)
    mean, squares = a.mean(), cupy.square(a).sum()
    std = cupy.sqrt(squares / a.size - mean * mean)
    in_range = _fused[_in_range](a, *STATS_RANGE).sum()
    return mean, std, *min_and_max(a), cupy.abs(a).sum(), cupy.sqrt(squares), in_range


def max_and_sum(a: Any, b: Any) -> Any:
    return cupy.maximum(a, b).sum()


def depth_error(a: Any, b: Any) -> Any:
    valid, e, squares = _fused[_depth_terms](a, b, *DEPTH_NUMBERS)
    count = valid.sum()
    return count, e.sum() / count, cupy.sqrt(squares.sum() / count), e.max()


def median(a: Any) -> Any:
    return cupy.median(a)


def _zoom(a: Any, out: Any, order: int) -> Any:
    factors = [new / old for new, old in zip(out.shape, a.shape, strict=True)]
    return ndimage.zoom(a, factors, out, order, mode="nearest", grid_mode=True)


def preprocess(frames: Any, out: Any) -> Any:
    small = _zoom(frames, cupy.empty((len(out), *out.shape[2:], 3), cupy.float32), order=1)
    _fused[_normalise](small.transpose(0, 3, 1, 2), _constants["mean"], _constants["scale"], out)
    return out


def sum_u8(a: Any) -> Any:
    return cupy.ascontiguousarray(a).sum()


sum_f32 = sum_u8


def sum_rgb(a: Any) -> Any:
    return a.sum(axis=0, dtype=cupy.uint32).sum(axis=0)


def min_and_max(a: Any) -> Any:
    a = cupy.ascontiguousarray(a)
    return a.min(), a.max(), a.argmin(), a.argmax()


def count_in_range(a: Any) -> Any:
    return _fused[_in_range](a, *U8_RANGE).sum()


def count_nonzero(a: Any) -> Any:
    return cupy.count_nonzero(cupy.ascontiguousarray(a))


def histogram(a: Any) -> Any:
    return cupy.bincount(a.ravel(), minlength=256)


def absdiff(a: Any, b: Any, out: Any) -> Any:
    _fused[_distance](a, b, out)
    return out


def gray(a: Any, out: Any) -> Any:
    _fused[_weighted](a[..., 0], a[..., 1], a[..., 2], out, *GRAY_WEIGHTS)
    return out


def lut(a: Any, table: Any, out: Any) -> Any:
    return table.take(a, out=out)


def resize_nearest(a: Any, out: Any) -> Any:
    return _zoom(a, out, order=0)


def resize_linear(a: Any, out: Any) -> Any:
    return _zoom(a, out, order=1)


def rectangles(a: Any, rects: Any) -> Any:
    return draw_outlines(a, rects, _constants["steps"], _constants["white"])
