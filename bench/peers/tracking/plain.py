"""native/plain.c has the loops."""

import ctypes
import functools
from typing import Any

import numpy as np

from ...data import Array
from ...library import build_folder
from ...scene import FOCAL
from ...tracking import CENTRE, FARTHEST_PAIR, LEAST_COSINE

_LOOPS = ctypes.CDLL(str(build_folder() / "libpixfuse-bench-sweep.so"))
_SETTINGS = (ctypes.c_float * 5)(FOCAL, *CENTRE, FARTHEST_PAIR**2, LEAST_COSINE)


def _icp(in_floats: bool, *arrays: Array) -> Any:
    sums, (height, width, _) = np.zeros((7, 7)), arrays[0].shape
    pointers = (ctypes.c_void_p(array.ctypes.data) for array in (*arrays, sums))
    pairs = _LOOPS.pxf_bench_icp(*pointers, _SETTINGS, width, height, in_floats)
    return sums, pairs


icp = functools.partial(_icp, False)
icp_by_float_rows = functools.partial(_icp, True)
