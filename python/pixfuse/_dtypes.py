"""The types of samples. The extension imports this, so it imports nothing of pixfuse."""

import enum
import sys
from typing import Any

NUMPY_NAMES = {
    "bool": "bool", "u8": "uint8", "i8": "int8", "u16": "uint16", "i16": "int16",
    "u32": "uint32", "i32": "int32", "i64": "int64",
    "f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64",
}  # fmt: skip
_OUR_NAMES = {name: ours for ours, theirs in NUMPY_NAMES.items() for name in (ours, theirs)}


def _our_name(dtype: Any) -> str | None:
    """For one of our types, or a type of NumPy, PyTorch, CuPy or JAX, or the name of any."""
    return _OUR_NAMES.get(getattr(dtype, "__name__", str(dtype)).removeprefix("torch."))


class DType(enum.Enum):
    """The type of a sample. It equals its name and the same type of NumPy or PyTorch.

    It is not a string, since NumPy would then read "u8" as an integer of eight bytes.
    """

    bool = "bool"
    u8, i8, u16, i16, u32, i32, i64 = "u8", "i8", "u16", "i16", "u32", "i32", "i64"
    f16, bf16, f32, f64 = "f16", "bf16", "f32", "f64"

    @property
    def dtype(self) -> Any:
        """NumPy's dtype. NumPy looks for this wherever it takes a type."""
        import numpy as np

        if self is DType.bf16 and "ml_dtypes" not in sys.modules:  # which adds it to NumPy
            raise TypeError('NumPy has no bf16; use "f32", which holds every such number')
        return np.dtype(NUMPY_NAMES[self.value])

    def __eq__(self, other: object) -> Any:
        return self is other or self._value_ == _our_name(other)

    def __hash__(self) -> int:
        return hash(self._value_)

    def __str__(self) -> str:
        return str(self._value_)

    def __repr__(self) -> str:
        return f"pixfuse.DType.{self}"


FLOATS = (DType.f16, DType.bf16, DType.f32, DType.f64)


def as_dtype(dtype: Any) -> DType:
    if (name := _our_name(dtype)) is None:
        raise ValueError(f"{dtype!r} is not a type of sample; use one of {', '.join(NUMPY_NAMES)}")
    return DType(name)
