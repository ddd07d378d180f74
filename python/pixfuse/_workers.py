"""Shares a list of files among local threads or the workers of a Dask cluster.

Results come back in the order of the paths, whoever did the work. Only so many tasks are under way
at a time, so memory does not grow with the number of files.
"""

import collections
import dataclasses
import functools
import itertools
import os
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from . import _core

# Takes some paths and the name of a cluster's worker, or None. It gives a result for each path.
Measure = Callable[[list[str], object], list[Any]]
Results = Generator[tuple[str, Any], None, None]

_FILES_PER_THREAD = 4

# A task costs Dask's scheduler a few milliseconds, so it should last far longer. An adaptive
# cluster asks for a thread for each five seconds of work that it sees, so we show it more.
_TASK_SECONDS = 0.5
_TASKS_PER_THREAD = 32
_LARGEST_GROUP = 1024
_MOST_TRIES = 8


class Unreadable(NamedTuple):
    """A file that is not in the result, and why."""

    path: str
    reason: str


def on_threads(measure: Measure, paths: Iterator[str]) -> Results:
    """Each path with its result, from a thread for each core."""
    threads = len(os.sched_getaffinity(0))
    pending: collections.deque[tuple[str, Future[list[Any]]]] = collections.deque()
    stop = bytearray(1)
    pool = ThreadPoolExecutor(threads, initializer=_core.stop_on, initargs=(stop,))
    try:
        while True:
            for path in itertools.islice(paths, _FILES_PER_THREAD * threads - len(pending)):
                pending.append((path, pool.submit(measure, [path], None)))
            if not pending:
                return
            path, future = pending.popleft()
            yield path, future.result()[0]
    finally:
        stop[0] = 1  # after Ctrl-C or an error, nobody wants the files that are under way
        pool.shutdown(cancel_futures=True)


def on_cluster(measure: Measure, paths: Iterator[str], client: Any) -> Results:
    """Each path with its result, from the workers of a `dask.distributed` client."""
    cluster = _Cluster(measure, client)
    groups: collections.deque[list[_File]] = collections.deque()
    try:
        while True:
            while len(groups) < cluster.window() and (group := cluster.start_group(paths)):
                groups.append(group)
            if not groups:
                return
            if all(file.is_done for file in groups[0]):
                yield from ((file.path, file.result) for file in groups.popleft())
            else:
                cluster.collect_one()
    finally:
        cluster.cancel()


@dataclasses.dataclass(slots=True)
class _File:
    path: str
    result: Any = None
    is_done: bool = False
    failed_on: tuple[str, ...] = ()  # the addresses of the workers that could not read it


def _measure_files(measure: Measure, paths: list[str]) -> tuple[str, float, list[Any]]:
    """A task: it gives its worker's address, the seconds that it took, and the results."""
    from distributed import get_worker

    worker, start = get_worker(), time.perf_counter()
    results = measure(paths, worker.name)
    return worker.address, time.perf_counter() - start, results


class _Cluster:
    """The tasks that are under way, and what has been learnt about the files and the workers."""

    def __init__(self, measure: Measure, client: Any) -> None:
        from distributed import as_completed

        self._measure = measure
        self._client = client
        self._tasks: dict[Any, list[_File]] = {}
        self._finished = as_completed(loop=client.loop)
        self._suspects: collections.deque[_File] = collections.deque()
        self._started = 0
        self._seconds_per_file: float | None = None
        self._readers: set[str] = set()  # the workers that have read a file
        self._threads = 1
        self._recount_at = 0.0

    def window(self) -> int:
        """How many groups may be ahead of the next result."""
        if time.monotonic() >= self._recount_at:
            self._threads = max(sum(self._client.nthreads().values()), 1)
            self._recount_at = time.monotonic() + _TASK_SECONDS
        is_timed = self._seconds_per_file is not None
        return self._threads * (_TASKS_PER_THREAD if is_timed else _FILES_PER_THREAD)

    def start_group(self, paths: Iterator[str]) -> list[_File]:
        """Submits the next files, if there are any."""
        size = 1
        if self._seconds_per_file is not None:
            # The paths may end at any time, and the last group must not leave other threads idle.
            fair_share = self._started // (2 * self._threads)
            in_time = int(_TASK_SECONDS / max(self._seconds_per_file, 1e-6))
            size = max(min(fair_share, in_time, _LARGEST_GROUP), 1)
        group = [_File(path) for path in itertools.islice(paths, size)]
        self._started += len(group)
        if group:
            self._submit(group)
        return group

    def collect_one(self) -> None:
        """Waits for any task. Each of its files is then done, or will be tried again."""
        from distributed import KilledWorker

        is_trial = not self._tasks
        if is_trial:
            self._submit([self._suspects.popleft()])
        future = next(self._finished)
        files = self._tasks.pop(future)
        try:
            worker, seconds, results = future.result()
        except KilledWorker:
            self._find_the_killer(files, is_trial)
            return
        for file, result in zip(files, results, strict=True):
            file.result, file.is_done = result, not isinstance(result, Unreadable)
        unread = [file for file in files if not file.is_done]
        if len(unread) < len(files):
            self._readers.add(worker)
            latest = seconds / (len(files) - len(unread))
            self._seconds_per_file = (latest + (self._seconds_per_file or latest)) / 2
        if unread:
            self._try_elsewhere(unread, worker)

    def cancel(self) -> None:
        if self._tasks:
            self._client.cancel(list(self._tasks))

    def _submit(self, files: list[_File], **options: Any) -> None:
        # Dask would look inside arguments for keys and tasks. A file may change, so it is not pure.
        task = functools.partial(_measure_files, self._measure, [file.path for file in files])
        future = self._client.submit(task, pure=False, fifo_timeout=0, **options)
        self._tasks[future] = files
        self._finished.add(future)

    def _find_the_killer(self, files: list[_File], is_trial: bool) -> None:
        """Dask blames every task of a worker that dies, so a suspect is then tried alone."""
        first = files[0]
        if is_trial:
            first.result = Unreadable(first.path, f"{first.path}: every worker that tried it died")
            first.is_done = True
        elif len(files) == 1:
            self._suspects.append(first)
        else:
            for file in files:
                self._submit([file], priority=1)

    def _try_elsewhere(self, files: list[_File], worker: str) -> None:
        """The fault may be the worker's, until one that reads other files has confirmed it."""
        failed_on = tuple(dict.fromkeys((*files[0].failed_on, worker)))
        others: set[str] = set()
        if len(failed_on) < _MOST_TRIES and self._readers.isdisjoint(failed_on[1:]):
            others = set(self._client.nthreads()).difference(failed_on)
        for file in files:
            file.failed_on, file.is_done = failed_on, not others
        if others:
            # A strict choice would wait for ever if those workers left. A task that goes to one
            # that has already failed comes back here, and does not count as a try.
            chosen = sorted(others & self._readers or others)
            self._submit(files, workers=chosen, allow_other_workers=True, priority=1)
