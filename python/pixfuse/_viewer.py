"""Windows. The viewer's library is loaded at first use, so that a server needs no OpenGL."""

import ctypes
import functools
import os
import threading
import time
from collections.abc import Sequence
from ctypes import c_char_p, c_double, c_int, c_int32, c_void_p
from typing import Any, Literal

from . import _core
from ._calls import asimage
from ._meta import meta_of

Mode = Literal["gray", "rgb", "rgba", "surface"]

_MODES = (None, "gray", "rgb", "rgba", "surface")
_SPECIAL_KEYS = ("left", "right", "up", "down", "home", "end", "closed")
_FIRST_SPECIAL_KEY = 0x110000
_SLICE_MS = 100  # Python sees Ctrl-C only between calls


class _Params(ctypes.Structure):
    """pxf_show_params"""

    _fields_ = (
        ("mode", c_int),
        ("range", c_double * 2),
        ("intrinsics", c_double * 4),
        ("orbit", c_void_p),
        ("width", c_int32),
        ("height", c_int32),
        ("caption", c_char_p),
        ("stream", c_void_p),
        ("linear", ctypes.c_bool),
        ("details", c_char_p),
        ("keys", c_char_p),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    core, name = _core.viewer_path()
    try:
        library = ctypes.CDLL(os.path.join(os.path.dirname(core), name))
    except OSError as error:
        message = f"cannot load the viewer, which needs GLFW, libepoxy and EGL: {error}"
        raise _core.DeviceError(message) from None
    library.pxf_window_is_open.restype = ctypes.c_bool
    return library


@functools.cache
def _owner() -> tuple[int, int]:
    return os.getpid(), threading.get_ident()


def _viewer() -> ctypes.CDLL:
    """The library, for calls on named windows."""
    library = _library()
    if _owner() != (os.getpid(), threading.get_ident()):
        raise RuntimeError(
            "windows belong to the thread and process that first used them, and GLFW wants that "
            "to be the main thread; pf.visualize(image) works from any"
        )
    return library


def _prepare(
    image: Any,
    mode: Mode | None,
    range: Sequence[float],
    intrinsics: Sequence[float],
    linear: bool | None,
) -> tuple[_core.Image, bytes, _Params]:
    """The image, which must be kept during the call, its pxf_image, and the parameters."""
    if mode not in _MODES:
        raise ValueError(f"`mode` is {mode!r}; use one of {_MODES[1:]}")
    if (len(range), len(intrinsics)) != (2, 4):
        raise ValueError("`range` is (lo, hi), and `intrinsics` is (fx, fy, cx, cy)")
    image = asimage(image)
    if linear is not None and not linear:
        image = image._with_meta(*meta_of(image)._replace(linear=False))
    pixels, stream = image._describe()
    params = _Params(
        _MODES.index(mode), tuple(range), tuple(intrinsics), stream=stream, linear=bool(linear)
    )
    return image, pixels, params


def visualize(
    image: Any,
    mode: Mode | None = None,
    *,
    caption: str = "",
    range: Sequence[float] = (0, 0),
    intrinsics: Sequence[float] = (0, 0, 0, 0),
    linear: bool | None = None,
) -> None:
    """Shows a copy of an image or a batch, for debugging. It may be called from any thread.

    The window is in another process, so it responds while the program goes on or stands at a
    breakpoint, and stays until it is closed. Each call opens a window; past eight, or with the
    `caption` of an open one, it updates one. The other arguments are those of `show`.
    """
    if isinstance(image, str):
        raise TypeError("the image comes first, and needs no name: pf.visualize(image)")
    if isinstance(image, _core.Traced):
        raise TypeError("a traced value has no pixels yet; return it, and visualize the result")
    image, pixels, params = _prepare(image, mode, range, intrinsics, linear)
    params.caption = str(caption).encode(errors="replace")
    _core.check_status(_library().pxf_visualize(pixels, ctypes.byref(params)))


_names: set[bytes] = set()


def show(
    name: str,
    image: Any,
    mode: Mode | None = None,
    *,
    range: Sequence[float] = (0, 0),
    intrinsics: Sequence[float] = (0, 0, 0, 0),
    linear: bool | None = None,
) -> None:
    """Opens the named window or updates it. It responds during `wait`. GLFW wants the main thread.

    `range` is the values of black and white, and `intrinsics` is (fx, fy, cx, cy) for a surface.
    Linear light goes through the sRGB curve. `linear` overrides what `image.linear` says.
    """
    if not isinstance(name, str):
        raise TypeError("the window's name comes first: pf.show(name, image)")
    image, pixels, params = _prepare(image, mode, range, intrinsics, linear)
    _core.check_status(_viewer().pxf_show_with(name.encode(), pixels, ctypes.byref(params)))
    _names.add(name.encode())


def wait(milliseconds: float = 0) -> str | None:
    """Handles the events of all windows, and returns the next key: a character, "left", "right",
    "up", "down", "home", "end", or "closed" for a window that the user closed.

    It gives None when the time is up, or no window is open. With 0 there is no time limit.
    """
    viewer = _viewer()
    end = time.monotonic() * 1000 + (milliseconds if milliseconds > 0 else float("inf"))
    while True:
        key = viewer.pxf_wait(round(max(min(end - time.monotonic() * 1000, _SLICE_MS), 1)))
        if key >= 0:
            return chr(key) if key < _FIRST_SPECIAL_KEY else _SPECIAL_KEYS[key - _FIRST_SPECIAL_KEY]
        if time.monotonic() * 1000 >= end or not any(map(viewer.pxf_window_is_open, _names)):
            return None


def close(name: str | None = None) -> None:
    """Closes the named window, or all of them."""
    _viewer().pxf_window_close(None if name is None else name.encode())
