"""NumPy's two protocols, by which its functions reach ours, or else run on a copy on the host.

NumPy calls these, so it has been imported by then.
"""

import contextlib
import functools
import inspect
import sys
from collections.abc import Iterator
from typing import Any

from ._axes import Array
from ._compound import run_fused
from ._core import Batch, Image, Traced
from ._numpy_functions import (
    ARRANGERS,
    FUNCTIONS,
    OPERATIONS,
    QUESTIONS,
    UFUNCS,
    Function,
    UnsupportedError,
)
from ._results import Statistic

_signature = functools.cache(inspect.signature)


def _values(items: Any) -> Iterator[Array]:
    for item in items:
        if isinstance(item, Image | Batch | Traced):
            yield item
        elif isinstance(item, list | tuple):
            yield from _values(item)


def _are_on_host(items: Any) -> bool:
    return all(isinstance(value, Image) and value.device == "cpu" for value in _values(items))


def _on_host(item: Any) -> Any:
    if type(item) in (list, tuple):
        return type(item)(map(_on_host, item))
    if not isinstance(item, Image | Batch | Statistic):
        return item
    array = sys.modules["numpy"].asarray(item)
    if getattr(item, "device", "") != "cpu":  # what was written to the copy would be lost
        array.flags.writeable = False
    return array


def _run(function: Function | None, args: Any, keywords: dict[str, Any]) -> Any:
    if function is None:
        raise UnsupportedError
    given = {k: v for k, v in keywords.items() if v is not None or k not in ("out", "dtype")}
    try:
        _signature(function).bind(*args, **given)
    except TypeError as error:
        raise UnsupportedError(f"with those arguments ({error})") from None
    return run_fused(lambda args, given: function(*args, **given), args, given)


def _run_on_host(function: Function, args: Any, keywords: dict[str, Any]) -> Any:
    return function(*_on_host(tuple(args)), **{k: _on_host(v) for k, v in keywords.items()})


def _dispatch(
    name: str, theirs: Function, ours: Function | None, args: Any, keywords: dict[str, Any]
) -> Any:
    values = list(_values((*args, *keywords.values())))
    try:
        return _run(ours if values else None, args, keywords)
    except TypeError as error:
        if any(isinstance(value, Traced) for value in values):
            detail = f" {error}" if isinstance(error, UnsupportedError) else f" here ({error})"
            raise TypeError(
                f"pixfuse cannot fuse numpy.{name}{detail.rstrip()}; "
                "call it outside the fused function, where it works on the host"
            ) from None
    except (ValueError, OverflowError):
        if _are_on_host(values):  # NumPy takes more than we do, such as five axes
            with contextlib.suppress(ValueError, TypeError):
                return _run_on_host(theirs, args, keywords)
        raise
    return _run_on_host(theirs, args, keywords)


def array_ufunc(self: Array, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    if name in OPERATIONS and not keywords:
        try:
            return OPERATIONS[name](*inputs)  # `array + image` comes this way, so it is short
        except (TypeError, ValueError, OverflowError):
            pass  # NumPy may yet take it
    ours = UFUNCS.get(name) or OPERATIONS.get(name)
    if ours and keywords:
        ours = _refuse_keywords
    return _dispatch(name, getattr(ufunc, method), ours, inputs, keywords)


def _refuse_keywords(*_: Any, **keywords: Any) -> None:
    raise UnsupportedError(f"with `{min(keywords, default='out')}`")


def array_function(self: Array, function: Any, _: Any, args: Any, keywords: dict[str, Any]) -> Any:
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    if name in QUESTIONS and not isinstance(self, Statistic):
        return QUESTIONS[name](*args, **keywords)
    ours = FUNCTIONS.get(name)
    if ours is None and not _are_on_host(args):
        ours = ARRANGERS.get(name)
    # Its implementation, since an image may be in a container that `_on_host` does not look into.
    theirs = getattr(function, "_implementation", function)
    return _dispatch(name, theirs, ours, args, keywords)
