"""JAX, with every job under jit. It runs on streams of its own, so the host's clock times it."""

import os
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..cases import Case, Image
from ..data import Array
from ..jobs import MEAN, SCALE
from .arrays import ArrayPeer, Function, sum_type
from .contestant import Absent


class Jax(ArrayPeer):
    writes_out = False

    def __init__(self, device: str, _threads: int) -> None:
        # By default it takes most of the card at once, and it never gives memory back.
        os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false", XLA_CLIENT_MEM_FRACTION=".2")
        kind, _, index = device.partition(":")
        jax.config.update("jax_enable_x64", True)  # for the sums of large images
        try:
            self._device = jax.devices(kind)[int(index or 0)]
        except RuntimeError as error:
            raise Absent(f"this build does not run on {device}") from error
        self.version = jax.__version__
        self._compiled: dict[Case, Function] = {}
        self.unload()

    def upload(self, array: Array, repeats: int = 1) -> Any:
        tile = jax.device_put(array, self._device)
        return jnp.concatenate([tile] * repeats).block_until_ready()

    def clone(self, array: Any) -> Any:
        return array.copy().block_until_ready()

    def download(self, array: Any) -> Array:
        return np.asarray(array)

    def view(self, array: Any, _image: Image) -> Any:
        """JAX has no views. The crop is taken under jit, where it fuses."""
        return array

    def function(self, case: Case) -> Function:
        job, inputs = super().function(case), case.inputs

        def on_views(*arrays: Any) -> Any:
            views = [array[image.view] for array, image in zip(arrays, inputs, strict=False)]
            return job(*views, *arrays[len(inputs) :])

        return self._compiled.setdefault(case, jax.jit(on_views))

    def wait(self) -> None:
        jax.block_until_ready(self.last_result())


def _count(flags: Any) -> Any:
    return flags.sum(dtype=jnp.int32)


def all_stats(a: Any) -> Any:
    """The deviation comes from the squares, which saves a second pass."""
    mean, squares = a.mean(), (a * a).sum()
    std = jnp.sqrt(squares / a.size - mean * mean)
    in_range = _count((a >= 1.5) & (a <= 3.5))
    return mean, std, *min_and_max(a), jnp.abs(a).sum(), jnp.sqrt(squares), in_range


def max_and_sum(a: Any, b: Any) -> Any:
    return sum_u8(jnp.maximum(a, b))


def depth_error(a: Any, b: Any) -> Any:
    z = a.astype(jnp.float32) * 0.001
    valid = (z >= 0.3) & (z <= 8)
    e = jnp.where(valid, jnp.abs(z - b), 0)
    count = _count(valid)
    return count, e.sum() / count, jnp.sqrt((e * e).sum() / count), e.max()


def median(a: Any) -> Any:
    return jnp.median(a)


def _two_taps(a: Any, axis: int, size: int) -> Any:
    """A linear resize as gathers, which fuse. jax.image.resize multiplies by dense matrices."""
    last = a.shape[axis] - 1
    position = ((np.arange(size) + 0.5) * a.shape[axis] / size - 0.5).clip(0, last)
    before = position.astype(np.int32)
    weight = (position - before).astype(np.float32).reshape(-1, *[1] * (a.ndim - axis - 1))
    first, second = (a.take(at, axis, mode="clip") for at in (before, before + 1))
    return first * (1 - weight) + second * weight


def _normalised(frames: Any) -> Any:
    mean, scale = np.array(MEAN, np.float32), np.array(SCALE, np.float32)
    return ((frames - mean) * scale).transpose(0, 3, 1, 2)


def preprocess(frames: Any, out: Any) -> Any:
    height, width = out.shape[2:]
    return _normalised(_two_taps(_two_taps(frames, 1, height), 2, width))


def preprocess_antialiased(frames: Any, out: Any) -> Any:
    shape = (len(frames), *out.shape[2:], 3)
    return _normalised(jax.image.resize(frames.astype(jnp.float32), shape, "linear"))


def sum_u8(a: Any) -> Any:
    return a.sum(dtype=sum_type(a, jnp.int32, jnp.int64))


def sum_rgb(a: Any) -> Any:
    return a.sum(axis=(0, 1), dtype=sum_type(a, jnp.int32, jnp.int64))


def sum_f32(a: Any) -> Any:
    return a.sum()


def min_and_max(a: Any) -> Any:
    flat = a.ravel()
    return a.min(), a.max(), jax.lax.argmin(flat, 0, jnp.int32), jax.lax.argmax(flat, 0, jnp.int32)


def count_in_range(a: Any) -> Any:
    return _count((a >= 64) & (a <= 191))


def count_nonzero(a: Any) -> Any:
    return _count(a != 0)


def histogram(a: Any) -> Any:
    return jnp.zeros(256, jnp.int32).at[a.ravel().astype(jnp.int32)].add(1)


def absdiff(a: Any, b: Any, _out: Any) -> Any:
    return jnp.maximum(a, b) - jnp.minimum(a, b)


def gray(a: Any, _out: Any) -> Any:
    red, green, blue = (a[..., channel].astype(jnp.float32) for channel in range(3))
    return jnp.rint(red * 0.299 + green * 0.587 + blue * 0.114).astype(jnp.uint8)


def lut(a: Any, table: Any, _out: Any) -> Any:
    return table.take(a.astype(jnp.int32), mode="clip")


def resize_nearest(a: Any, out: Any) -> Any:
    return jax.image.resize(a, out.shape, "nearest")


def resize_linear(a: Any, out: Any) -> Any:
    height, width = out.shape[:2]
    return jnp.rint(_two_taps(_two_taps(a, 0, height), 1, width)).astype(jnp.uint8)
