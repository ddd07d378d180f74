"""What pixfuse and each of its peers provide, so that one piece of code can time them all."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from .. import cuda
from ..cases import Case, Job
from ..data import Array


class Absent(Exception):
    """The library is not installed, or does not run on this device."""


class Unsupported(Exception):
    """The library has no calls for this job."""


def open_stream(device: str) -> cuda.Stream | None:
    try:
        return cuda.Stream(device) if device.startswith("cuda") else None
    except (OSError, RuntimeError) as error:
        raise Absent(f"no CUDA device: {error}") from error


class Contestant(ABC):
    version: str
    stream: cuda.Stream | None = None  # if its work goes there, it is timed with events
    has_ways = False  # else it does a job in one way, and no Case.way is for it
    spoiled = False  # by a failed capture, after which a library's state cannot be trusted

    @abstractmethod
    def load(self, case: Case, slots: int) -> None:
        """Sets up that many copies of the case's images, or raises Unsupported."""

    @abstractmethod
    def unload(self) -> None:
        """Gives the memory back, since the next contestant needs it."""

    @abstractmethod
    def queue(self, calls: int) -> None:
        """Does the job that many times, each on the next slot, and need not wait for it."""

    @abstractmethod
    def results(self) -> list[Array]:
        """Of the last call, as check.digest takes them."""

    def wait(self) -> None:
        if self.stream:
            self.stream.wait()

    def seconds(self, enqueue: Callable[[], None]) -> float:
        if self.stream:
            return self.stream.seconds(enqueue)
        start = time.perf_counter()
        enqueue()
        self.wait()
        return time.perf_counter() - start

    def can_capture(self, _job: Job) -> bool:
        return self.stream is not None

    def capture(self, calls: int) -> Callable[[], None]:
        """Records that many calls as a CUDA graph, and returns the call that replays it."""
        assert self.stream
        return self.stream.capture(lambda: self.queue(calls))

    def same_grid(self, _job: Job) -> bool:
        """False if its filter samples other positions than ours."""
        return True

    @contextlib.contextmanager
    def loaded(self, case: Case, slots: int) -> Iterator[None]:
        if case.way and not self.has_ways:
            raise Unsupported
        try:
            self.load(case, slots)
            self.wait()
            yield
            if not self.spoiled:
                self.wait()
        finally:
            if not self.spoiled:
                self.unload()
