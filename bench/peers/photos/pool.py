"""A pool of photos, and a loop in which each call gets another list of them."""

import collections
import functools
import itertools
import sys
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ...cases import Case
from ...data import Array
from ..contestant import Contestant, Unsupported

Call = Callable[[list[Any]], list[Any]]

SIDES_8K = 4320, 7680
SPREAD = 0.25  # each side of a photo is within this share of the job's size
LISTS = 256  # more than a row makes calls, unless they take under 0.2 ms
KEPT_RESULTS = 4  # so that allocated ones rotate too


@functools.cache
def scene() -> Array:
    """Waves of colour with some grain. Different filters agree on it, as they do on a photo."""
    y, x = np.ogrid[:1080, :1920]
    periods = (211, 89), (67, 307), (149, -131)
    waves = np.stack([np.sin(x / across * 6 + y / down * 6) for across, down in periods], 2)
    grain = np.random.default_rng(30).integers(-4, 5, waves.shape)
    picture: Array = (120 + 60 * waves + grain).astype(np.uint8)
    return picture


class PhotoPeer(Contestant):
    has_ways = True
    warm_up = 0  # calls to make before any is timed

    @abstractmethod
    def upload(self, array: Array) -> Any: ...

    @abstractmethod
    def photo(self, pixels: Any, planar: bool) -> Any:
        """A copy, in memory of its own, of part of what `upload` gave."""

    @abstractmethod
    def download(self, batch: Any) -> Array: ...

    def load(self, case: Case, slots: int) -> None:
        assert case.job.recipe
        self._recipe, self.case = case.job.recipe, case
        self._make_call = getattr(sys.modules[self.__module__], case.key, None)
        if not self._make_call:
            raise Unsupported
        self.lists = self._draw_lists(slots)
        self._turns = itertools.cycle(self.lists)
        self._call: Call | None = self._make_call(self, self._recipe)
        self._results = collections.deque[list[Any]](maxlen=KEPT_RESULTS)
        self.queue(self.warm_up)

    def _draw_lists(self, slots: int) -> list[list[Any]]:
        """The pool has enough photos for that many lists."""
        size, planar = self.case.size, self.case.job.inputs[0].planar
        random, picture = np.random.default_rng(31), self.upload(scene())
        shares = random.uniform(1 - SPREAD, 1 + SPREAD, (slots * size.batch, 2))
        sides = (shares * [size.height, size.width]).astype(int)
        corners = random.integers(scene().shape[:2] - sides)
        pool = [
            self.photo(picture[top:bottom, left:right], planar)
            for top, left, bottom, right in np.hstack([corners, corners + sides]).tolist()
        ]
        picks = (random.choice(len(pool), size.batch, replace=False) for _ in range(LISTS))
        lists = [[pool[index] for index in pick.tolist()] for pick in picks]
        if self._recipe.with_8k:
            enlarged = scene().repeat(SIDES_8K[1] // 1920, 1).repeat(SIDES_8K[0] // 1080, 0)
            large = self.photo(self.upload(enlarged), planar)
            for photos in lists:
                photos[random.integers(size.batch)] = large
        return lists

    def unload(self) -> None:
        self.lists, self._turns, self._call = [], itertools.cycle([]), None
        self._results = collections.deque()

    def queue(self, calls: int) -> None:
        assert self._call
        for photos in itertools.islice(self._turns, calls):
            self._results.append(self._call(photos))

    def results(self) -> list[Array]:
        """Libraries draw different numbers, so these are of the recipe with its numbers fixed."""
        assert self._make_call
        batches = self._make_call(self, self._recipe.fixed())(self.lists[0])
        return [np.concatenate([self.download(batch).ravel() for batch in batches])]
