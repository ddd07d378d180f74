"""The library's table of operations, which decides what the sweep must cover, and in what order."""

import ctypes
import functools
import itertools
from ctypes import c_char_p, c_size_t

from ..library import build_folder
from .cases import Row
from .chains import CHAINS
from .operations import OPERATIONS


class _Operation(ctypes.Structure):
    """The first fields of pxf_operation."""

    _fields_ = (("name", c_char_p), ("symbol", c_char_p), ("group", c_char_p))


@functools.cache
def groups() -> dict[str, str]:
    """The name of each operation, and the heading that it is listed under."""
    operation_at = ctypes.CDLL(str(build_folder() / "libpixfuse.so")).pxf_operation_at
    operation_at.restype, operation_at.argtypes = ctypes.POINTER(_Operation), [c_size_t]
    found = itertools.takewhile(bool, map(operation_at, itertools.count()))
    return {entry[0].name.decode(): entry[0].group.decode() for entry in found}


def rows() -> list[Row]:
    own = [row for name in groups() for row in OPERATIONS if row.name.partition(".")[0] == name]
    return own + CHAINS


def operations_without_a_row() -> list[str]:
    covered = {row.name for row in OPERATIONS if row.uses(row.name)}
    return [name for name in groups() if name not in covered]
