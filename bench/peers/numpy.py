"""NumPy, which has one thread and no resize."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import data
from ..data import Array
from ..jobs import FARTHEST, NEAREST, SHARES, THRESHOLDS
from .arrays import ArrayPeer, draw_outlines, sum_type
from .contestant import Absent

GRAY_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


class NumPy(ArrayPeer):
    def __init__(self, device: str, _threads: int) -> None:
        if device != "cpu":
            raise Absent("it runs on the CPU only")
        self.version = np.__version__

    def upload(self, array: Array, repeats: int = 1) -> Array:
        copies = data.host_block(array.nbytes * repeats).view(array.dtype)
        copies.reshape(repeats, *array.shape)[:] = array
        return copies.reshape(-1, *array.shape[1:])

    def clone(self, array: Array) -> Array:
        return self.upload(array)

    def download(self, array: Any) -> Array:
        return np.asarray(array)


def _squares(a: Array) -> Any:
    """Row by row, since one f32 sum of millions of squares drifts."""
    return np.vecdot(a, a).sum(dtype=np.float64)


def all_stats(a: Array) -> Any:
    mean, squares = a.mean(), _squares(a)
    std = np.sqrt(squares / a.size - mean * mean)
    in_range = np.count_nonzero((a >= 1.5) & (a <= 3.5))
    return mean, std, *min_and_max(a), np.abs(a).sum(), np.sqrt(squares), in_range


def max_and_sum(a: Array, b: Array) -> Any:
    return sum_u8(np.maximum(a, b))


def depth_error(a: Array, b: Array) -> Any:
    e = a * np.float32(0.001)
    valid = (e >= 0.3) & (e <= 8)
    e -= b
    np.abs(e, out=e)
    e *= valid
    count = np.count_nonzero(valid)
    return count, e.sum() / count, np.sqrt(_squares(e) / count), e.max()


def median_by_median(a: Array) -> Any:
    return np.median(a)


def median_by_partition(a: Array) -> Any:
    """NumPy has vector code to select one rank, but np.median asks for two or three."""
    half = a.size // 2
    parted = np.partition(a, half, axis=None)
    return parted[half] if a.size % 2 else (parted[:half].max() + parted[half]) / 2


def many_quantiles(a: Array) -> Any:
    return np.quantile(a, SHARES)


def many_quantiles_by_sorting(a: Array) -> Any:
    """Its stable sort of bytes counts them, and its other sort has vector code."""
    ordered = np.sort(a, axis=None, kind="stable" if a.itemsize == 1 else None)
    ranks = np.multiply(SHARES, a.size - 1)
    lower, upper = (ordered[f(ranks).astype(int)].astype(float) for f in (np.floor, np.ceil))
    return lower + (upper - lower) * (ranks % 1)


def _scores(a: Array, b: Array, middle: Callable[[Array], Any]) -> Any:
    places = np.flatnonzero((b >= NEAREST) & (b <= FARTHEST))
    p, t, count = a.take(places, mode="clip"), b.take(places, mode="clip"), places.size
    p *= middle(t) / middle(p)
    e = np.abs(p - t)
    relative = e / t
    r = np.maximum(p, t)
    r /= np.minimum(p, t, out=p)
    shares = [np.count_nonzero(r < threshold) / count for threshold in THRESHOLDS]
    logs = np.log(r, out=r)
    means = relative.sum() / count, relative @ e / count
    return *means, np.sqrt(e @ e / count), np.sqrt(logs @ logs / count), *shares


def depth_scores_by_median(a: Array, b: Array) -> Any:
    return _scores(a, b, median_by_median)


def depth_scores_by_partition(a: Array, b: Array) -> Any:
    return _scores(a, b, median_by_partition)


lidar_scores_by_median = depth_scores_by_median
lidar_scores_by_partition = depth_scores_by_partition


def sum_u8(a: Array) -> Any:
    return a.sum(dtype=sum_type(a, np.uint32, np.uint64))


def sum_rgb(a: Array) -> Any:
    """Down the columns first: NumPy is slow to reduce onto a short last axis."""
    return a.sum(axis=0, dtype=np.uint32).sum(axis=0, dtype=np.uint64)


def sum_f32(a: Array) -> Any:
    return a.sum()


def min_and_max(a: Array) -> Any:
    flat = a.ravel()
    lowest, highest = flat.argmin(), flat.argmax()
    return flat[lowest], flat[highest], lowest, highest


def count_in_range(a: Array) -> Any:
    return np.count_nonzero((a >= 64) & (a <= 191))


def count_nonzero(a: Array) -> Any:
    return np.count_nonzero(a)


def histogram(a: Array) -> Any:
    return np.bincount(a.ravel(), minlength=256)


def absdiff(a: Array, b: Array, out: Array) -> Any:
    return np.subtract(np.maximum(a, b, out=out), np.minimum(a, b), out=out)


def gray(a: Array, out: Array) -> Any:
    return np.rint(a.astype(np.float32) @ GRAY_WEIGHTS, out=out, casting="unsafe")


def lut(a: Array, table: Array, out: Array) -> Any:
    return table.take(a, out=out, mode="wrap")  # the default mode copies `out`


def rectangles(a: Array, rects: Array) -> Any:
    return draw_outlines(a, rects, np.arange(data.LARGEST_RECTANGLE), 255)


def band_mean_planar(a: Array) -> Any:
    """A column's sum is short enough for f32."""
    return a.mean(1, np.float32).mean(1, np.float64)


def band_mean_packed(a: Array) -> Any:
    return band_mean_planar(a.transpose(2, 0, 1))


def band_stats_planar(a: Array) -> Any:
    """Only the figures that are compared, of the 14 that we find."""
    mean, squares = band_mean_planar(a), band_mean_planar(np.square(a, dtype=np.float32))
    return np.stack([mean, np.sqrt(squares - mean**2), a.min(1).min(1), a.max(1).max(1)], 1)


def band_stats_packed(a: Array) -> Any:
    return band_stats_planar(a.transpose(2, 0, 1))
