"""What pixfuse and each peer provide, and how they are timed. This runs in their own processes."""

import functools
import itertools
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data import Array
from ..library import Device
from ..peers.contestant import Absent, open_stream
from ..timing import host_seconds
from .cases import Case, Image
from .memory import Buffer, Memory

ROTATION_BYTES = 160 * 2**20  # on a GPU, calls rotate through more than its cache holds
MOST_SLOTS = 64
ROUND_SECONDS = 0.001
# The first calls of a round win the CPU's cache back from the contestant before. So a round goes on
# until it has this many readings, unless its calls are too long for their data to fit the cache.
WARM_READINGS, LONGEST_ROUND_SECONDS = 6, 0.005
READING_SECONDS = 0.0001  # between two readings of the CPU's clock, which hides their own cost


@dataclass
class Loop:
    """One way to do a case, ready to run."""

    run: Callable[[int], object]  # makes that many calls, each on the next slot
    sample: Callable[[], Array] | None  # of the first call's result, if that can be checked
    note: str = ""  # how the result differs from pixfuse's, if it is known to
    seconds: float = math.inf  # the least that a call has taken
    host_seconds: float = math.inf  # the least that the host has taken to queue one


@dataclass(frozen=True)
class Loaded:
    sample: Array | None
    note: str


def in_turn(calls: Sequence[Callable[[], Any]], results: list[Any]) -> Callable[[int], None]:
    """Runs a call for each slot in turn. Keeping the results makes their memory rotate too."""
    results[:] = [None] * len(calls)
    turns = itertools.cycle(enumerate(calls))

    def run(count: int) -> None:
        for slot, call in itertools.islice(turns, count):
            results[slot] = None
            results[slot] = call()

    return run


class Runner(ABC):
    version: str
    spoiled = False

    def __init__(self, device: str, build: Path | None = None) -> None:
        try:
            self.device = Device(device, 1, build)
        except RuntimeError as error:
            raise Absent(str(error)) from error
        self.stream = open_stream(device)
        if self.stream:
            self.device.stream = self.stream.handle
        self.memory = Memory(self.device)
        # Rows use the same buffers again and again, and wrapping one can take longer than a call.
        self.view = functools.lru_cache(maxsize=1024)(self.wrap)
        self._case: Case | None = None
        self._loops: dict[str, Loop] = {}

    @abstractmethod
    def wrap(self, buffer: Buffer) -> Any:
        """The memory as its Python calls take it."""

    @abstractmethod
    def ways(self, case: Case) -> list[str]:
        """The names of the ways in which it can do the case."""

    @abstractmethod
    def make_loop(self, case: Case, way: str, output: Image | None, slots: int) -> Loop:
        """`output` is the shape of pixfuse's result, or None if that is numbers."""

    def release(self) -> None:
        """Lets go of all that the last case used."""
        self._case = None
        self._loops.clear()
        self.memory.reset()

    def wait(self) -> None:
        self.device.wait()

    def slots(self, case: Case, output: Image | None) -> int:
        if self.device.is_cpu:
            return 1
        size = sum(image.bytes for image in case.inputs.values()) + (output.bytes if output else 0)
        return min(math.ceil(ROTATION_BYTES / size), MOST_SLOTS)

    def compile(self, case: Case, way: str, output: Image | None) -> None:
        self.release()
        self.make_loop(case, way, output, 1).run(1)

    def load(self, case: Case, way: str, output: Image | None) -> Loaded:
        """Sets the way up and runs it once. The other ways of the same case stay loaded."""
        if case != self._case:
            self.release()
            self._case = case
        loop = self._loops[way] = self.make_loop(case, way, output, self.slots(case, output))
        loop.run(1)
        return Loaded(loop.sample() if loop.sample else None, loop.note)

    def round(self, way: str, with_host: bool) -> float:
        """Microseconds for a call. On CUDA, the host's time counts only if `with_host`."""
        loop = self._loops[way]
        seconds = self._on_cuda(loop, with_host) if self.stream else self._on_host(loop)
        loop.seconds = min(loop.seconds, seconds)
        return seconds * 1e6

    def _on_host(self, loop: Loop) -> float:
        """The least of several readings. CPU time leaves out that of other processes."""
        clock = time.process_time if self.device.is_cpu else time.perf_counter
        best, spent, readings = math.inf, 0.0, 0
        while spent < (ROUND_SECONDS if readings >= WARM_READINGS else LONGEST_ROUND_SECONDS):
            calls = max(1, int(READING_SECONDS / min(best, loop.seconds)))
            start = clock()
            loop.run(calls)
            if not self.device.is_cpu:
                self.wait()
            reading = max(clock() - start, 1e-7)
            best, spent = min(best, reading / calls), spent + reading
            readings += 1
        return best

    def _on_cuda(self, loop: Loop, with_host: bool) -> float:
        stream = self.stream
        assert stream

        def timed(calls: int) -> float:
            def enqueue() -> None:
                taken = host_seconds(lambda: loop.run(calls))
                loop.host_seconds = min(loop.host_seconds, taken / calls)

            return stream.seconds(enqueue) / calls

        if loop.seconds == math.inf:
            loop.seconds = timed(4)
        calls = max(1, min(int(ROUND_SECONDS / max(loop.seconds, loop.host_seconds)), MOST_SLOTS))
        if loop.seconds < ROUND_SECONDS / 4:  # the first calls of a round are slow on the host
            calls = max(calls, 32 if with_host else 8)
        if not with_host:
            stream.hold(1.25 * loop.host_seconds * calls + 100e-6)
        return timed(calls)
