"""Results that are numbers. They are on the host, and pickle."""

import array
import math
import operator
from collections.abc import Iterator
from typing import Any

from . import _core
from ._dtypes import FLOATS, DType

_BOOL, _I64, _F64 = DType.bool, DType.i64, DType.f64  # an enum is slow to look up


def _split(items: list[Any], size: int) -> list[Any]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class Statistic(_core.Value):
    """A number for each channel, or a position or a series for each. A batch adds a first axis.

    It is an operand like any other. `float`, `int`, `bool`, formats and sizes take a single number,
    and `tolist`, indexing and `numpy.asarray` give them all.
    """

    __slots__ = ("_batched", "_code", "_data", "_sizes", "dtype")

    def __init__(
        self,
        data: bytes,
        code: str,
        dtype: DType | str,
        batch: int,
        channels: int,
        entries: int,
        batched: bool = False,
    ) -> None:
        self._data, self._code, self._sizes = data, code, (batch, channels, entries)
        self._batched = batched or batch > 1
        self.dtype = dtype if type(dtype) is DType else DType(dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._data, self._code, str(self.dtype), *self._sizes, self._batched)

    @property
    def shape(self) -> tuple[int, ...]:
        batch, channels, entries = self._sizes
        return (batch,) * self._batched + (channels,) + (entries,) * (entries > 0)

    @property
    def _holds_truths(self) -> bool:
        return self.dtype is _BOOL and self._code == "q"

    def _numbers(self) -> list[Any]:
        numbers = array.array(self._code, self._data).tolist()
        return list(map(bool, numbers)) if self._holds_truths else numbers

    def tolist(self) -> list[Any]:
        items = self._numbers()
        for size in reversed(self.shape[1:]):
            items = _split(items, size)
        return items

    def item(self) -> Any:
        """The only number."""
        if math.prod(self.shape) != 1:
            raise TypeError(
                f"the result has the shape {self.shape}, not one number; "
                'index it, use tolist(), or compute it with pool="all"'
            )
        return self._numbers()[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        if copy is False:
            raise ValueError("a statistic is always copied; leave out copy=False")
        own = bool if self._holds_truths else self._code
        numbers = np.frombuffer(self._data, self._code).reshape(self.shape)
        return numbers.astype(own if dtype is None else dtype)

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __bool__(self) -> bool:
        return bool(self.item())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.item(), digits)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: int | slice) -> Any:
        return self.tolist()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __str__(self) -> str:
        return str(self.tolist())

    def __repr__(self) -> str:
        return f"Statistic({self}, {self.dtype})"


class AnyOf(Statistic):
    """The result of `any`, which is true if it is so in any channel."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return any(self._numbers())


class AllOf(Statistic):
    """The result of `all`, which is true if it is so in every channel."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return all(self._numbers())


class _Field:
    def __init__(self, keeps_type: bool = False) -> None:
        self.keeps_type = keeps_type

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, stats: "Stats | None", owner: type) -> Statistic:
        if stats is None:
            raise AttributeError(self.name)
        data, code, entries = _core.summary_field(stats._records, self.name)
        own, channels, _ = _core.summary_header(stats._records)
        dtype = own if self.keeps_type and own not in FLOATS else _I64 if code == "q" else _F64
        return Statistic(data, code, dtype, stats.batch, channels, entries, stats._batched)


class Stats:
    """All the figures of `stats`, each a `Statistic`.

    `argmin_image` and `argmax_image` tell which of the merged or pooled images has the extreme.
    """

    count, nan, inf, nonzero = _Field(), _Field(), _Field(), _Field()
    sum, mean, std = _Field(), _Field(), _Field()
    min, max = _Field(keeps_type=True), _Field(keeps_type=True)
    argmin, argmax = _Field(), _Field()
    l1, l2, linf, rms = _Field(), _Field(), _Field(), _Field()
    argmin_image, argmax_image = _Field(), _Field()

    def __init__(self, data: bytes, batch: int, batched: bool = False) -> None:
        self._data, self.batch, self._batched = data, batch, batched

    def __reduce__(self) -> tuple[Any, ...]:
        return Stats, (self._data, self.batch, self._batched)

    @property
    def _records(self) -> tuple[bytes, int]:
        return self._data, self.batch

    @property
    def dtype(self) -> DType:
        """The type of the images."""
        return _core.summary_header(self._records)[0]

    @property
    def num_channels(self) -> int:
        return _core.summary_header(self._records)[1]

    @property
    def images(self) -> int:
        """How many it covers."""
        return _core.summary_header(self._records)[2] * self.batch

    def merge(self, *others: "Stats") -> "Stats":
        """One record for all the images of this one, followed by those of the others."""
        return Stats(_core.summary_merge(*(stats._records for stats in (self, *others))), 1)

    def asdict(self) -> dict[str, list[Any]]:
        """The figures as plain lists."""
        names = (name for name, value in vars(Stats).items() if isinstance(value, _Field))
        return {name: getattr(self, name).tolist() for name in names}

    def __repr__(self) -> str:
        shown = (f"{k}={v}" for k, v in self.asdict().items() if not k.endswith("_image"))
        return f"Stats({', '.join(shown)})"
