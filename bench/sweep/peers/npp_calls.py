"""Calls NPP through ctypes. Its names and arguments are so regular that one function serves."""

import ctypes
import itertools
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_size_t, c_uint8, c_uint16, c_void_p
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...cuda import NON_BLOCKING, Stream
from ...data import Array
from ...library import View
from ...peers.contestant import Absent
from ..cases import SIZES
from ..memory import Buffer, Memory

PARTS = "nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppitc"
KINDS = {"bool": "8u", "u8": "8u", "u16": "16u", "i16": "16s", "i32": "32s", "f32": "32f"}
SCALARS = {"8u": c_uint8, "16u": c_uint16, "32f": c_float}
RESULT_BYTES, RESULTS = 4096, 64  # results go to a ring of blocks in device memory

# The statistics that need scratch memory, as the calls that tell how much spell them.
_WITH_SCRATCH = (
    "Sum Mean MeanStdDev Min Max MinIndx MaxIndx MinMax NormL1 NormL2 NormInf NormDiffL2"
)


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint"""

    _fields_ = (("x", c_int), ("y", c_int))


class Rect(ctypes.Structure):
    """NppiRect"""

    _fields_ = tuple((name, c_int) for name in ("x", "y", "width", "height"))


class _Context(ctypes.Structure):
    """NppStreamContext"""

    _fields_ = (
        ("stream", c_void_p),
        *((name, c_int) for name in ("card", "processors", "processor_threads", "block_threads")),
        ("shared_bytes", c_size_t),
        *((name, c_int) for name in ("major", "minor", "stream_flags", "reserved")),
    )


# The CUdevice_attribute of each field of a context, from `processors` to `minor`.
_ATTRIBUTES = 16, 39, 1, 8, 75, 76


@dataclass(frozen=True)
class Pixels:
    """An image, which NPP takes as two arguments: its address and the step between its rows."""

    address: int
    step: int
    width: int
    height: int
    kind: str  # its type, as NPP's names spell it
    channels: int

    @staticmethod
    def of(buffer: Buffer) -> "Pixels":
        image = buffer.image
        shape = image.width, image.rows, KINDS[image.type], image.channels
        return Pixels(buffer.address, buffer.strides[0], *shape)

    @property
    def suffix(self) -> str:
        return f"{self.kind}_C{self.channels}"

    @property
    def size(self) -> Pair:
        return Pair(self.width, self.height)

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def part(self, x: int, y: int, width: int, height: int) -> "Pixels":
        address = self.address + y * self.step + x * (self.step // self.width)
        return replace(self, address=address, width=width, height=height)

    def flat(self) -> "Pixels":
        return replace(self, width=self.width * self.channels, channels=1)

    def value(self, number: float) -> Any:
        """A sample, or an array with one for each channel."""
        scalar: Any = SCALARS[self.kind]
        if self.channels == 1:
            return scalar(number)
        return (scalar * self.channels)(*[number] * self.channels)


@dataclass(frozen=True)
class Found:
    """Numbers that a call leaves in device memory."""

    view: View
    dtype: str
    count: int
    finish: Callable[[Array], Array] = np.asarray  # what the host then does with them

    @property
    def address(self) -> int:
        return int(self.view.data + self.view.offset)


def _open(part: str) -> ctypes.CDLL:
    for folder in ("", "/usr/local/cuda/lib64"):
        for ending in (".13", ".12", ""):
            try:
                return ctypes.CDLL(str(Path(folder, f"lib{part}.so{ending}")))
            except OSError:
                continue
    raise Absent(f"lib{part}.so was not found")


class Calls:
    def __init__(self, stream: Stream, memory: Memory) -> None:
        self._parts = [_open(part) for part in PARTS]
        self._functions: dict[str, Any] = {}
        version = self._parts[0].nppGetLibVersion
        version.restype = ctypes.POINTER(c_int * 3)
        self.version = ".".join(map(str, version()[0]))
        attributes = map(stream.attribute, _ATTRIBUTES)
        self._context = _Context(stream.handle, stream.index, *attributes, NON_BLOCKING)
        self._device = memory.device
        self._ring = self._device.allocate(RESULT_BYTES * RESULTS)
        self._turns = itertools.cycle(range(RESULTS))
        block = self._device.allocate(self._scratch_bytes())
        self.scratch = c_void_p(block.data + block.offset)

    def _scratch_bytes(self) -> int:
        """Enough for any call at the largest size, with its channels side by side or not."""
        width, height = max(SIZES.values())
        size, most = c_size_t(), 0
        for area in (Pair(3 * width, height), Pair(width, 3 * height)):
            for name in _WITH_SCRATCH.split():
                for suffix in ("32f_C1R", "16u_C1R", "8u_C1R"):
                    self(f"{name}GetBufferHostSize_{suffix}", area, byref(size))
                    most = max(most, size.value)
            self("HistogramEvenGetBufferSize_8u_C3R", area, (c_int * 3)(257, 257, 257), byref(size))
            most = max(most, size.value)
        return 4 * most  # the calls for three channels, or with a mask, keep more partial results

    def __call__(self, name: str, *arguments: object) -> None:
        """Calls nppiNAME_Ctx. A positive status is only a warning."""
        if name not in self._functions:
            found = (getattr(part, f"nppi{name}_Ctx", None) for part in self._parts)
            self._functions[name] = next(filter(None, found), None)
        if not self._functions[name]:
            raise RuntimeError(f"there is no nppi{name}_Ctx")
        expanded: list[object] = []
        for argument in arguments:
            if isinstance(argument, Pixels):
                expanded += [c_void_p(argument.address), argument.step]
            else:
                expanded.append(
                    c_void_p(argument.address) if isinstance(argument, Found) else argument
                )
        if (status := self._functions[name](*expanded, self._context)) < 0:
            raise RuntimeError(f"nppi{name}_Ctx failed with {status}")

    def found(self, dtype: str, count: int) -> Found:
        view = self._device.part(self._ring, next(self._turns) * RESULT_BYTES, RESULT_BYTES)
        return Found(view, dtype, count)

    def read(self, found: Found) -> Array:
        return found.finish(self._device.read(found.view, np.empty(found.count, found.dtype)))
