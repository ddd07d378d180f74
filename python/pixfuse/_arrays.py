"""Borrowing the arrays and streams of NumPy, PyTorch, CuPy, JAX, PIL and their like."""

import array
import ctypes
import functools
import math
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._core import Image
from ._meta import meta_of

_CUDA_DEVICES = (2, 13)  # DLPack's numbers for device memory and managed memory
_LEGACY_STREAM, _NO_ORDERING = 1, -1
_TYPE_CODES = {
    "b1": "bool", "u1": "u8", "i1": "i8", "u2": "u16", "i2": "i16", "u4": "u32", "i4": "i32",
    "i8": "i64", "f2": "f16", "f4": "f32", "f8": "f64",
}  # fmt: skip
_PIL_MODES = {
    "L": ("B", "none"), "LA": ("B", "straight"), "La": ("B", "premultiplied"),
    "RGB": ("B", "none"), "RGBA": ("B", "straight"), "RGBa": ("B", "premultiplied"),
    "I": ("i", "none"), "F": ("f", "none"),
}  # fmt: skip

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


def write_noter() -> Callable[[Sequence[Any]], object]:
    """The quickest call that tells autograd of a write to each of some tensors."""
    torch = sys.modules["torch"]
    try:
        torch._C._increment_version(())
    except (AttributeError, TypeError):  # it is private, and once took a single tensor
        return lambda tensors: [torch.autograd.graph.increment_version(each) for each in tensors]
    quick: Callable[[Sequence[Any]], object] = torch._C._increment_version
    return quick


@functools.cache
def _library(kind: type) -> str:
    """By its bases too, since users subclass tensors."""
    homes = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if any(base.__name__ == "MaskedArray" for base in kind.__mro__):
        raise TypeError("the mask of a masked array would be lost; use filled(nan), or mask=")
    known = "numpy", "torch", "cupy", "jax", "jaxlib", "PIL"
    return next((name for name in known if name in homes), "")


def quick_reader(kind: type) -> object:
    """How C reads arrays of that type: True for a buffer, or DLPack's table; None if it cannot."""
    if (library := _library(kind)) == "numpy":
        return True if issubclass(kind, sys.modules["numpy"].ndarray) else None
    return getattr(kind, "__dlpack_c_exchange_api__", None) if library == "torch" else None


def is_array(value: Any) -> bool:
    return (
        hasattr(value, "__dlpack__")
        or isinstance(value, memoryview | array.array)
        or hasattr(value, "__cuda_array_interface__")
        or (hasattr(value, "getbands") and _library(value.__class__) == "PIL")
    )


@functools.cache
def current_stream(library: str, device: int) -> Callable[[], object] | None:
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


def _borrow_tensor(tensor: Any, layout: str, as_list: bool) -> Image:
    if tensor.is_neg():
        raise BufferError("the tensor is negated lazily; call resolve_neg() on it")
    current = current_stream("torch", tensor.get_device()) if tensor.is_cuda else None
    return _core.borrow(_tensor_capsule(tensor), layout, as_list, False, current, tensor)


def _copy_pil_image(picture: Any) -> Image:
    """PIL shares no memory. A palette, and colours other than RGB, become RGB."""
    if picture.mode == "1":
        return _copy_pil_image(picture.convert("L")) != 0
    if picture.mode.startswith("I;16"):  # in either order of bytes
        return _copy_pil_image(picture.convert("I")).cast("u16")
    if picture.mode not in _PIL_MODES:
        has_alpha = picture.mode == "PA" or "transparency" in picture.info
        return _copy_pil_image(picture.convert("RGBA" if has_alpha else "RGB"))
    code, alpha = _PIL_MODES[picture.mode]
    bands = len(picture.getbands())
    shape = (picture.height, picture.width, bands)[: 2 + (bands > 1)]
    view = memoryview(picture.tobytes()).cast(code, shape)  # type: ignore[call-overload]
    image = _core.borrow(view, "hwc", False, True, None, None)
    return image._with_meta(*meta_of(image)._replace(alpha=alpha))


def _cuda_device_of(address: int) -> str:
    """The driver is loaded already, by whoever made the array."""
    device_ordinal, number = 9, ctypes.c_int()  # the attribute's number in the driver
    try:
        ask = ctypes.CDLL("libcuda.so.1").cuPointerGetAttribute
    except OSError as error:
        raise _core.DeviceError(f"the array is on CUDA, but there is no driver: {error}") from None
    if ask(ctypes.byref(number), device_ordinal, ctypes.c_uint64(address)) != 0:
        raise BufferError("the array's `__cuda_array_interface__` has no memory of CUDA")
    return f"cuda:{number.value}"


def _borrow_cuda_array(source: Any, layout: str, as_list: bool) -> Image:
    interface = source.__cuda_array_interface__
    code, shape, (address, read_only) = (interface[key] for key in ("typestr", "shape", "data"))
    if interface.get("mask") is not None:
        raise TypeError("the mask of a masked array would be lost; use filled(nan), or mask=")
    if code[0] == ">" or code[1:] not in _TYPE_CODES:
        raise TypeError(f"the array's dtype ('{code}') is not supported; convert it with astype")
    packed = [math.prod(shape[i + 1 :]) * int(code[2:]) for i in range(len(shape))]
    sizes = [(*each, 0, 0, 0, 0)[:4] for each in (shape, interface.get("strides") or packed)]
    device, stream = _cuda_device_of(address), interface.get("stream")
    fields = source, address, read_only, device, _TYPE_CODES[code[1:]], len(shape), *sizes
    return _core.borrow(fields, layout, as_list, False, (lambda: stream) if stream else None, None)


def borrow(source: Any, layout: str = "hwc", as_list: bool = False, lasting: bool = False) -> Image:
    """An image of the array's memory. `layout` is "hwc", "chw", or a letter for each axis. With
    `lasting`, the image is for more than the current call."""
    if DYNAMO in sys.modules and is_being_compiled():
        image: Image = outside_graph(borrow, source, layout, as_list, lasting)
        return image
    if (quick := _core.borrow_quickly(source, layout, as_list, lasting)) is not None:
        return quick
    library = _library(source.__class__)
    if library == "numpy" or not hasattr(source, "__dlpack__"):
        if library == "PIL":
            if layout != "hwc":
                raise ValueError(
                    f'a PIL image does not have the layout "{layout}"; for a planar result, pass '
                    'layout="chw" to the last operation'
                )
            return _copy_pil_image(source)
        if not library and hasattr(source, "__cuda_array_interface__"):
            return _borrow_cuda_array(source, layout, as_list)
        try:
            view = memoryview(source)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"cannot share the memory of {type(source)}; "
                "make it an array of numbers first, as with numpy.asarray"
            ) from error
        return _core.borrow(view, layout, as_list, False, None, None)
    if library == "torch":
        # A capsule holds the tensor, whose `data` may be replaced. A view holds the memory.
        has_views = lasting and source.layout is sys.modules["torch"].strided
        return _borrow_tensor(source[...] if has_views else source, layout, as_list)
    kind, device = source.__dlpack_device__()
    current, stream = None, None
    if kind in _CUDA_DEVICES:
        # Where we can ask for the producer's stream, each use is ordered with it.
        current = current_stream(library, device)
        stream = _NO_ORDERING if current else _LEGACY_STREAM
    # The arrays of JAX never change, but its capsules cannot say so.
    frozen = library.startswith("jax")
    return _core.borrow(_capsule(source, stream), layout, as_list, frozen, current, None)


def pack(code: str, values: Sequence[Any], shape: tuple[int, ...], layout: str = "hwc") -> Image:
    """An image of plain numbers, which nothing can change."""
    data = memoryview(array.array("B" if code == "?" else code, values)).cast("B")
    view = data.cast(code, shape)  # type: ignore[call-overload]
    return _core.borrow(view, layout, True, True, None, None)


def as_number(value: Any) -> int | float:
    if isinstance(value, _core.Traced):
        raise TypeError("a list cannot hold traced values; join them with pf.merge")
    value = value.item() if hasattr(value, "item") else value
    if not isinstance(value, numbers.Real):
        raise TypeError(f"a list must hold numbers, or rows of them, not {type(value)}")
    return int(value) if isinstance(value, numbers.Integral) else float(value)
