"""Loops in plain C, as a user would write them by hand. native/plain.c has them."""

import ctypes
from ctypes import c_void_p

from ...peers.contestant import Absent
from ..cases import SIZES
from ..from_c import native
from ..memory import Buffer
from .library import Library, whole

_LOOPS = native()
_ZEROS = (ctypes.c_float * max(width for width, _ in SIZES.values()))()

WAYS = {
    "chain.sum_3x3": [whole(lambda a, out, w, h: _LOOPS.pxf_bench_sum3x3_u8(a, _ZEROS, out, w, h))],
    "chain.sum_3x3_floats": [
        whole(lambda a, out, w, h: _LOOPS.pxf_bench_sum3x3_f32(a, _ZEROS, out, w, h))
    ],
}


class PlainC(Library):
    table = WAYS
    version = "built with the benchmark"

    def __init__(self, device: str) -> None:
        if device != "cpu":
            raise Absent("it runs on the CPU only")
        super().__init__(device)

    def wrap(self, buffer: Buffer) -> c_void_p:
        return c_void_p(buffer.address)
