"""libpixfuse through ctypes: a device, and rotations of images in its memory."""

import ctypes
import math
import os
from collections.abc import Sequence
from ctypes import byref, c_bool, c_char, c_char_p, c_int, c_int32, c_int64, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from . import data
from .cases import Image, Size
from .data import Array


def build_folder() -> Path:
    return Path(os.environ.get("PIXFUSE_BUILD") or Path(__file__).parents[1] / "build").resolve()


class View(ctypes.Structure):
    """pxf_image"""

    _fields_ = (
        ("data", c_void_p),
        ("offset", c_int64),
        ("device", c_void_p),
        *((name, c_int32) for name in ("type", "width", "height", "channels", "batch")),
        *((name + "_stride", c_int64) for name in ("x", "y", "channel", "batch")),
        ("meta", c_uint64 * 9),  # all zeros says nothing about the samples
        ("meta_storage", c_void_p),
    )


class List(ctypes.Structure):
    """pxf_list"""

    _fields_ = (
        ("data", c_void_p),
        ("offset", c_int64),
        ("device", c_void_p),
        *((name, c_int32) for name in ("type", "rows", "columns")),
    )


class Shape(ctypes.Structure):
    """pxf_shape"""

    _fields_ = tuple((name, c_int32) for name in ("type", "width", "height", "channels", "batch"))


class _DeviceInfo(ctypes.Structure):
    """pxf_device_info"""

    _fields_ = (
        ("kind", c_int),
        ("name", c_char * 32),
        ("description", c_char * 160),
        ("memory", c_uint64),
        ("usable", c_bool),
        ("reason", c_char * 256),
    )


class Device:
    """Opens a device, and owns all memory that it hands out until `free`."""

    def __init__(self, name: str, threads: int, build: Path | None = None) -> None:
        self.core = ctypes.CDLL(str((build or build_folder()) / "libpixfuse.so"))
        self.core.pxf_last_error.restype = c_char_p
        self.core.pxf_device_describe.restype = ctypes.POINTER(_DeviceInfo)
        self.is_cpu = name == "cpu"
        self.handle = c_void_p()
        self.stream = c_void_p()
        params = (c_int * 2)(threads, 0)
        self.check(self.core.pxf_device_open(name.encode(), params, byref(self.handle)))
        self.description: str = self.core.pxf_device_describe(self.handle)[0].description.decode()
        self._device_blocks: list[View] = []
        self._host_blocks: list[Array] = []

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.core.pxf_last_error().decode())

    def type_number(self, name: str) -> int:
        return int(self.core.pxf_type_from_name(name.encode()))

    def host_list(self, array: Array) -> List:
        type_number = self.type_number(f"{array.dtype.kind}{8 * array.itemsize}")
        return List(array.ctypes.data, 0, None, type_number, len(array), array[0].size)

    def wait(self) -> None:
        self.check(self.core.pxf_stream_wait(self.handle, self.stream))

    def free(self) -> None:
        self.wait()
        while self._device_blocks:
            self.core.pxf_image_free(byref(self._device_blocks.pop()))
        self._host_blocks.clear()

    def allocate(self, size: int) -> View:
        """Bytes, as an image of one row."""
        if self.is_cpu:
            self._host_blocks.append(data.host_block(size))
            return self._host_bytes(self._host_blocks[-1])
        block, shape = View(), Shape(self.type_number("u8"), size, 1, 1, 1)
        self.check(self.core.pxf_image_alloc(self.handle, shape, None, byref(block)))
        self._device_blocks.append(block)
        return block

    def _host_bytes(self, array: Array) -> View:
        return self.part(View(array.ctypes.data), 0, array.nbytes)

    def part(self, block: View, start: int, size: int) -> View:
        """Bytes of a block, counted from where that view starts."""
        where = block.data, block.offset + start, block.device
        return View(*where, self.type_number("u8"), size, 1, 1, 1, 1, size, 1, size)

    def copy(self, source: View, target: View) -> None:
        self.check(self.core.pxf_image_copy(byref(source), byref(target), self.stream))

    def upload(self, array: Array, size: int | None = None) -> View:
        """A block of `size` bytes that starts with the array."""
        block = self.allocate(size or array.nbytes)
        self.write(array, block)
        return block

    def write(self, array: Array, block: View) -> None:
        """Copies the array to the start of the block."""
        self.copy(self._host_bytes(array), self.part(block, 0, array.nbytes))

    def read(self, block: View, array: Array) -> Array:
        """Fills the array from the start of the block."""
        self.copy(self.part(block, 0, array.nbytes), self._host_bytes(array))
        return array

    def download(self, view: View, image: Image) -> Array:
        stored = self.part(view, -image.size.cropped * view.x_stride, image.stored_bytes)
        return self.read(stored, np.empty(image.stored_shape, image.dtype))[image.view]

    def repeat(self, block: View, period: int, size: int) -> None:
        """Repeats the block's first `period` bytes up to `size`, doubling them with each copy."""
        while (step := min(period, size - period)) > 0:
            self.copy(self.part(block, 0, step), self.part(block, period, step))
            period += step

    def noise(self, size: int) -> View:
        """A block of random bytes."""
        image = Image("u8", size=Size("", 1024, size // 1024))
        return self.part(self._copies(image, 0, 1)[0], 0, size)

    def _copies(self, image: Image, seed: int, count: int) -> list[View]:
        spacing = math.ceil(image.stored_bytes / data.ALIGNMENT) * data.ALIGNMENT
        tile = data.tile(image, seed)
        block = self.upload(tile, spacing * count)
        self.repeat(block, tile.nbytes, image.stored_bytes)
        self.repeat(block, spacing, spacing * count)

        size, sample = image.size, image.dtype.itemsize
        x_stride = sample if image.planar else sample * image.channels
        y_stride = x_stride * image.stored_width
        channel_stride = y_stride * size.height if image.planar else sample
        shape = self.type_number(image.type), size.width, size.height, image.channels, size.batch
        strides = x_stride, y_stride, channel_stride, image.stored_bytes // size.batch
        first = block.offset + size.cropped * x_stride
        return [
            View(block.data, first + slot * spacing, block.device, *shape, *strides)
            for slot in range(count)
        ]

    def rotation(self, images: Sequence[Image], slots: int) -> list[list[View]]:
        """A set of these images for each slot. Outputs start out as noise too."""
        copies = [self._copies(image, seed, slots) for seed, image in enumerate(images)]
        return [list(views) for views in zip(*copies, strict=True)]


def as_c_array(rotation: list[list[View]]) -> ctypes.Array[View]:
    views = [view for slot in rotation for view in slot]
    return (View * len(views))(*views)
