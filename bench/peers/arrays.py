"""What the Python peers share.

A peer's module has a function for each job that it can do, named by Case.key. It takes the inputs,
then the constants, then for an image the array `out`. It returns the image or the statistics.
"""

import functools
import importlib.util
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from .. import data
from ..cases import Case, Image
from ..data import Array
from .contestant import Contestant, Unsupported

Function = Callable[..., Any]


def find_function(peer: Contestant, case: Case) -> Function:
    """In the peer's module, or in the module of the same name in the job's folder."""
    package, _, name = peer.__module__.rpartition(".")
    folder = "filters" if case.job.filter else case.job.folder
    place = f"{package}.{folder}.{name}" if folder else peer.__module__
    module = importlib.import_module(place) if importlib.util.find_spec(place) else None
    function: Function | None = getattr(module, case.key, None)
    if function is None:
        raise Unsupported
    return functools.partial(function, case.job.filter) if case.job.filter else function


class ArrayPeer(Contestant):
    has_ways = True
    writes_out = True  # else it allocates its results, and `out` only tells it their shape
    _slots: list[list[Any]]
    _results: list[Any]

    @abstractmethod
    def upload(self, array: Array, repeats: int = 1) -> Any:
        """The array on the device, repeated along its first axis."""

    @abstractmethod
    def download(self, array: Any) -> Array: ...

    def clone(self, array: Any) -> Any:
        return array.copy()

    def view(self, array: Any, image: Image) -> Any:
        return array[image.view]

    def function(self, case: Case) -> Function:
        return find_function(self, case)

    def _copies(self, image: Image, seed: int, count: int) -> list[Any]:
        first = self.upload(data.tile(image, seed), data.repeats(image))
        arrays = [first] + [self.clone(first) for _ in range(count - 1)]
        return [self.view(array, image) for array in arrays]

    def load(self, case: Case, slots: int) -> None:
        self._function = self.function(case)
        columns = [self._copies(image, seed, slots) for seed, image in enumerate(case.inputs)]
        columns += [[self.upload(constant)] * slots for constant in data.constants(case)]
        if case.output:
            outputs = self._copies(case.output, len(case.inputs), slots if self.writes_out else 1)
            columns.append(outputs if self.writes_out else outputs * slots)
        self._slots = [list(arguments) for arguments in zip(*columns, strict=True)]
        # Results stay alive for a whole turn, so that allocated ones rotate as the inputs do.
        self._results = [None] * slots
        self._last = -1

    def unload(self) -> None:
        self._slots, self._results, self._last = [], [], -1

    def queue(self, calls: int) -> None:
        function, slots, results, slot = self._function, self._slots, self._results, self._last
        count = len(slots)
        for _ in range(calls):
            slot = (slot + 1) % count
            results[slot] = function(*slots[slot])
        self._last = slot

    def last_result(self) -> Any:
        return self._results[self._last] if self._last >= 0 else None

    def results(self) -> list[Array]:
        result = self.last_result()
        return [self.download(item) for item in (result if type(result) is tuple else [result])]


def sum_type(a: Any, narrow: Any, wide: Any) -> Any:
    """The type in which to sum u8 samples: 32 bits are faster, where they cannot overflow."""
    return narrow if a.shape[0] * a.shape[1] * 255 < 2**31 else wide


def draw_outlines(a: Any, rects: Any, steps: Any, white: Any) -> Any:
    """Four scatters. `steps` counts to the longest side, and stays on a shorter one's far end."""
    left, top = rects[:, 0:1], rects[:, 1:2]
    right, bottom = left + rects[:, 2:3] - 1, top + rects[:, 3:4] - 1
    columns, rows = (left + steps).clip(None, right), (top + steps).clip(None, bottom)
    a[top, columns] = white
    a[bottom, columns] = white
    a[rows, left] = white
    a[rows, right] = white
    return a
