"""The method: rotate through more data than any cache holds, warm up, and take a median.

The functions that take a contestant run in that contestant's process.
"""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from . import check
from .cases import Case
from .data import Array
from .peers.contestant import Contestant

ROUND_SECONDS = 0.005  # long enough to hide the clock's own cost
ROTATION_SECONDS = 0.03  # the most that is spent to reach every slot, in a warm-up or a graph
MOST_CALLS = 1000  # in a round


@dataclass(frozen=True)
class Effort:
    rotation_bytes: int = 2**30
    rounds: int = 7
    seconds: float = 1.0  # a call so slow that the rounds would take longer gets fewer of them


QUICK = Effort(rotation_bytes=2**28, rounds=5, seconds=0.25)


@dataclass(frozen=True)
class Timing:
    us: float
    rounds: int
    digest: Array
    same_grid: bool
    graph_us: float | None = None
    graph_error: str | None = None


def host_seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_us(seconds: Callable[[], float], rounds: int, calls: int = 1) -> float:
    return statistics.median(seconds() for _ in range(rounds)) / calls * 1e6


def run_once(contestant: Contestant, case: Case) -> None:
    """Makes the contestant compile whatever the case needs."""
    with contestant.loaded(case, slots=1):
        contestant.queue(1)


def measure(contestant: Contestant, case: Case, effort: Effort, as_graph: bool) -> Timing:
    def queued(calls: int) -> float:
        return contestant.seconds(lambda: contestant.queue(calls))

    slots = math.ceil(effort.rotation_bytes / case.bytes)
    with contestant.loaded(case, slots):
        queued(1)
        estimate = queued(1)
        if estimate < ROUND_SECONDS / 4:
            estimate = queued(8) / 8
        calls = min(math.ceil(ROUND_SECONDS / estimate), MOST_CALLS)
        whole_turn = max(calls, min(slots + 1, int(ROTATION_SECONDS / estimate)))
        rounds = max(1, min(effort.rounds, int(effort.seconds / estimate)))
        if whole_turn > 1:
            queued(whole_turn)
        us = median_us(lambda: queued(calls), rounds, calls)
        digest = check.digest(case, contestant.results())

        graph_us = graph_error = None
        if as_graph and case.job.as_graph and contestant.can_capture(case.job):
            try:
                # A replay always sees the same slots, so it must cover the rotation by itself.
                replay = contestant.capture(whole_turn)
                contestant.seconds(replay)
                graph_us = median_us(lambda: contestant.seconds(replay), rounds, whole_turn)
            except Exception as error:
                graph_error = f"{type(error).__name__}: {error}"
                contestant.spoiled = True
        return Timing(us, rounds, digest, contestant.same_grid(case.job), graph_us, graph_error)
