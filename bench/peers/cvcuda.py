"""NVIDIA's CV-CUDA. It filters, rotates and preprocesses here, and pixfuse provides its memory."""

import functools
import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import cvcuda
import numpy as np

from ..cases import Case, Image
from ..data import Array
from ..filters import MASK_LEVEL
from ..geometry import SLIGHT, STEEP, rotation
from ..jobs import MEAN, SCALE
from ..library import Device, View
from .arrays import find_function
from .contestant import Absent, Contestant, open_stream

BLACK = np.zeros(4, np.float32)


@dataclass(frozen=True)
class Spare:
    """What its functions take after `out`."""

    images: list[Any]  # two that are like the input
    level: Any  # the arguments of a threshold, which must be on the device
    white: Any


class CvCuda(Contestant):
    has_ways = True

    def __init__(self, device: str, _threads: int) -> None:
        self.stream = open_stream(device)
        if not self.stream:
            raise Absent("it runs on CUDA only")
        self.version = str(cvcuda.__version__)
        self._device = Device(device, 1)
        self._device.stream = self.stream.handle
        self._current = cvcuda.as_stream(self.stream.handle.value)
        self._current.__enter__()  # for as long as the process lives
        self._slots: list[list[Any]] = []

    def _tensor(self, view: View, layout: str, **facts: object) -> Any:
        """Unless an array names its stream, every call on it waits for the whole device."""
        where = {"data": (view.data + view.offset, False), "stream": self._device.stream.value}
        array = SimpleNamespace(__cuda_array_interface__={"version": 3, **where, **facts})
        return cvcuda.as_tensor(array, layout)

    def _image(self, view: View, image: Image) -> Any:
        shape = view.batch, view.height, view.width, view.channels
        strides = view.batch_stride, view.y_stride, view.x_stride, view.channel_stride
        order = (0, 3, 1, 2) if image.planar else (0, 1, 2, 3)
        return self._tensor(
            view,
            "".join("NHWC"[axis] for axis in order),
            typestr=image.dtype.str,
            shape=tuple(shape[axis] for axis in order),
            strides=tuple(strides[axis] for axis in order),
        )

    def _number(self, value: float) -> Any:
        view = self._device.upload(np.array([value], np.float64))
        return self._tensor(view, "N", typestr="<f8", shape=(1,), strides=(8,))

    def load(self, case: Case, slots: int) -> None:
        self._function = find_function(self, case)
        self._case, self._calls = case, 0
        self._rotation = self._device.rotation(case.images, slots)
        like = case.inputs[0]
        images = [self._image(view, like) for (view,) in self._device.rotation([like], 2)]
        spare = Spare(images, self._number(MASK_LEVEL), self._number(255))
        self._slots = [[*map(self._image, views, case.images), spare] for views in self._rotation]

    def unload(self) -> None:
        self._slots = []
        self._device.free()

    def queue(self, calls: int) -> None:
        for call in range(self._calls, self._calls + calls):
            self._function(*self._slots[call % len(self._slots)])
        self._calls += calls

    def results(self) -> list[Array]:
        last = self._rotation[(self._calls - 1) % len(self._rotation)]
        return [self._device.download(last[-1], self._case.images[-1])]


def preprocess(frames: Any, out: Any, _spare: Spare) -> None:
    """Its fused call has one scale for all channels, so a second call normalises."""
    size = out.shape[3], out.shape[2]
    cvcuda.resize_crop_convert_reformat_into(
        out, frames, size, cvcuda.Interp.LINEAR, (0, 0), srcCast=False
    )
    cvcuda.normalize_into(out, out, MEAN, SCALE)


@functools.cache
def _matrix(radians: float, shape: tuple[int, ...]) -> Array:
    return rotation(radians, shape[2], shape[1]).astype(np.float32)


def _rotate(radians: float, a: Any, out: Any, _spare: Spare) -> None:
    flags = cvcuda.Interp.LINEAR | cvcuda.Interp.WARP_INVERSE_MAP
    cvcuda.warp_affine_into(out, a, _matrix(-radians, a.shape), flags, border_value=BLACK)


def _rotate_by_angle(radians: float, a: Any, out: Any, _spare: Spare) -> None:
    shift = tuple(_matrix(radians, a.shape)[:, 2].tolist())
    cvcuda.rotate_into(out, a, math.degrees(radians), shift, cvcuda.Interp.LINEAR)


rotate, rotate_steeply = functools.partial(_rotate, SLIGHT), functools.partial(_rotate, STEEP)
rotate_by_angle = functools.partial(_rotate_by_angle, SLIGHT)
rotate_steeply_by_angle = functools.partial(_rotate_by_angle, STEEP)
