"""Functions whose operations run as one pipeline."""

import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, Self, TypeVar, overload

from . import _core
from ._arrays import DYNAMO, is_being_compiled, outside_graph

Layout = Literal["hwc", "chw"]
P = ParamSpec("P")
R = TypeVar("R")


class Fused(functools.partial, Generic[P, R]):  # type: ignore[type-arg]
    """What `fuse` gives. It takes its function's arguments, and `out`, `layout` and `stream`.

    A closure could not be pickled. This is a partial of one, which is nearly as quick to call.
    """

    __wrapped__: Callable[P, R]
    __name__: str
    __qualname__: str

    if TYPE_CHECKING:
        # No signature can have keywords after those of a ParamSpec, so each of them has its own.
        @overload
        def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R: ...
        @overload
        def __call__(self, /, *args: Any, out: Any, **kwargs: Any) -> Any: ...
        @overload
        def __call__(self, /, *args: Any, layout: Layout | None, **kwargs: Any) -> R: ...
        @overload
        def __call__(self, /, *args: Any, stream: Any, **kwargs: Any) -> R: ...
        def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., R]: ...
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """As a decorator it has taken its function's name. Other processes can import that, unless
        it is in `__main__`, whose functions Dask and its like send whole."""
        name = getattr(self, "__qualname__", "")
        found: Any = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is self and self.__module__ != "__main__":
            return name
        if found is self:
            self.__wrapped__.__qualname__ = f"{name}.__wrapped__"
        return fuse, (self.__wrapped__,)

    def __repr__(self) -> str:
        return f"<fused {self.__wrapped__!r}>"


def fuse(function: Callable[P, R]) -> Fused[P, R]:
    """Makes all the operations of a function one pipeline, which runs when it returns.

    Its images and arrays arrive as `Traced` values. It is traced on every call, so it may branch
    on anything but their numbers. An array that is not an argument is copied where it is used.
    The result takes `out=`, `layout=` and `stream=` as well.
    """
    if inspect.isfunction(function):
        own = inspect.signature(function).parameters
        if taken := {"out", "layout", "stream"} & own.keys():
            raise TypeError(f"fuse adds the keyword `{min(taken)}`; rename that parameter")

    def call(
        *args: Any, out: Any = None, layout: Any = None, stream: Any = None, **kwargs: Any
    ) -> Any:
        if DYNAMO in sys.modules and is_being_compiled():
            return outside_graph(
                _core.call_fused, function, args, kwargs, out, layout, stream, False
            )
        return _core.call_fused(function, args, kwargs, out, layout, stream, False)

    fused: Fused[P, R] = Fused(call)
    functools.update_wrapper(fused, function)
    return fused
