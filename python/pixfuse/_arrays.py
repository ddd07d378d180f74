"""Borrowing the arrays and streams of NumPy, PyTorch, CuPy and JAX."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import _core
from ._core import Image

_CUDA_DEVICES = (2, 13)  # DLPack's numbers for device memory and managed memory
_LEGACY_STREAM, _NO_ORDERING = 1, -1

DYNAMO = "torch._dynamo"  # until this is imported, torch.compile cannot be at work


def is_being_compiled() -> bool:
    """Whether torch.compile is tracing the caller, whose tensors then have no memory."""
    return bool(sys.modules["torch"].compiler.is_dynamo_compiling())


def outside_graph(function: Callable[..., Any], *args: Any) -> Any:
    """Breaks the graph of torch.compile, and keeps it out of all that the function calls."""
    return sys.modules["torch"].compiler.disable(function)(*args)


def stream_handle(stream: Any) -> int:
    for name in "cuda_stream", "ptr":  # PyTorch, CuPy
        if isinstance(handle := getattr(stream, name, None), int):
            return handle
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    raise TypeError(f"`stream` must be a CUDA stream or its handle as an int, not {type(stream)}")


def note_write(tensor: Any) -> None:
    sys.modules["torch"].autograd.graph.increment_version(tensor)


@functools.cache
def _library(kind: type) -> str:
    """By its bases too, since users subclass tensors."""
    homes = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if any(base.__name__ == "MaskedArray" for base in kind.__mro__):
        raise TypeError("the mask of a masked array would be lost; use filled(nan), or mask=")
    return next((name for name in ("numpy", "torch", "cupy", "jax", "jaxlib") if name in homes), "")


@functools.cache
def _current_stream(library: str, device: int) -> Callable[[], object] | None:
    if library == "torch":
        torch = sys.modules["torch"]
        # PyTorch never destroys a stream, so its handle is enough, and is far quicker to get.
        raw = getattr(torch._C, "_cuda_getCurrentRawStream", torch.cuda.current_stream)
        return functools.partial(raw, device)
    if library == "cupy":
        return functools.partial(sys.modules["cupy"].cuda.get_current_stream, device)
    return None


def _capsule(source: Any, stream: int | None) -> object:
    try:
        return source.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1.0
        return source.__dlpack__(stream=stream)


def _tensor_capsule(tensor: Any) -> object:
    """`__dlpack__` takes as long as all the rest of a call, so a plain tensor goes without it."""
    torch = sys.modules["torch"]
    if type(tensor) is torch.Tensor and not tensor.requires_grad and tensor.layout is torch.strided:
        return torch.utils.dlpack.to_dlpack(tensor)
    if not tensor.is_cuda:
        return _capsule(tensor, None)
    with torch.cuda.device(tensor.device):  # it exports from the current device alone
        return _capsule(tensor, _NO_ORDERING)


def _borrow_tensor(tensor: Any, chw: bool, as_list: bool) -> Image:
    if tensor.is_neg():
        raise BufferError("the tensor is negated lazily; call resolve_neg() on it")
    current = _current_stream("torch", tensor.get_device()) if tensor.is_cuda else None
    return _core.borrow(_tensor_capsule(tensor), chw, as_list, False, current, tensor)


def borrow(source: Any, chw: bool, as_list: bool = False, lasting: bool = False) -> Image:
    """An image of the array's memory. With `lasting`, it is for more than the current call."""
    if DYNAMO in sys.modules and is_being_compiled():
        image: Image = outside_graph(borrow, source, chw, as_list, lasting)
        return image
    library = _library(source.__class__)
    if library == "numpy" or not hasattr(source, "__dlpack__"):
        try:
            view = memoryview(source)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"cannot share the memory of {type(source)}; "
                "make it an array of numbers first, as with numpy.asarray"
            ) from error
        return _core.borrow(view, chw, as_list, False, None, None)
    if library == "torch":
        # A capsule holds the tensor, whose `data` may be replaced. A view holds the memory.
        return _borrow_tensor(source[...] if lasting else source, chw, as_list)
    kind, device = source.__dlpack_device__()
    current, stream = None, None
    if kind in _CUDA_DEVICES:
        # Where we can ask for the producer's stream, each use is ordered with it.
        current = _current_stream(library, device)
        stream = _NO_ORDERING if current else _LEGACY_STREAM
    # The arrays of JAX never change, but its capsules cannot say so.
    frozen = library.startswith("jax")
    return _core.borrow(_capsule(source, stream), chw, as_list, frozen, current, None)
