"""Starts contestants' processes, lets them compile in parallel, and then times one at a time."""

import os
import socket
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar, cast

from . import peers, timing
from .cases import Case
from .timing import Effort, Timing
from .worker import Missing

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0))
OURS = "pixfuse"

# malloc keeps what is freed, so that a peer's temporaries do not pay for fresh pages on each call.
KEEP_PAGES = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}


@dataclass(frozen=True)
class Entry:
    """Who runs, and on what."""

    name: str
    device: str
    threads: int = 1  # on the CPU
    on_photos: bool = False  # it is that library's contestant in peers/photos


class Worker:
    """A contestant's process. It starts when first needed, and again after a crash."""

    def __init__(
        self,
        entry: Entry,
        patience: float,
        environment: Mapping[str, str],
        module: str = "",
    ) -> None:
        """The process runs the `main` of that module, by default the one that serves the entry."""
        self.entry = entry
        self._module = module or ("bench.peers.photos" if entry.on_photos else "bench.worker")
        self.patience = patience
        self.version: str | Missing | None = None  # known once it has tried to start
        self._environment = {**os.environ, **environment, "OPENBLAS_NUM_THREADS": "1"}
        if entry.device == "cpu":
            self._environment |= KEEP_PAGES
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> str | Missing:
        if self.version is None or not (self._process or isinstance(self.version, Missing)):
            ours, theirs = socket.socketpair()
            with theirs:
                command = [sys.executable, "-c", f"from {self._module} import main; main()"]
                entry = [self.entry.name, self.entry.device, str(self.entry.threads)]
                self._process = subprocess.Popen(
                    [*command, str(theirs.fileno()), *entry],
                    cwd=Path(__file__).parents[1],
                    env=self._environment,
                    pass_fds=[theirs.fileno()],
                    stdout=sys.stderr,
                )
            self._connection = Connection(ours.detach())
            self.version = cast(str | Missing, self._exchange(None))
        return self.version

    def _exchange(self, request: object) -> object:
        result: object = Missing("failed", f"no answer in {self.patience:g} s")
        alive = False
        try:
            if request:
                self._connection.send(request)
            if self._connection.poll(self.patience):
                result, alive = self._connection.recv()
        except (EOFError, ConnectionError):
            assert self._process
            result = Missing("failed", f"its process ended with status {self._process.wait()}")
        if not alive:
            self.stop()
        return result

    def call(self, function: Callable[..., T], *arguments: object) -> T | Missing:
        """Runs function(contestant, *arguments) over there."""
        if isinstance(version := self.start(), Missing):
            return version
        return cast(T | Missing, self._exchange((function, arguments)))

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            self._connection.close()


class Team:
    def __init__(self, effort: Effort, patience: float, graphs: bool) -> None:
        self.effort = effort
        self.patience = patience
        self._graphs = graphs
        self._workers: dict[tuple[Entry, int], Worker] = {}
        self._shards: dict[tuple[Entry, Case], int] = {}  # whose process has compiled a case
        self._results: dict[tuple[Entry, Case], Timing | Missing] = {}
        self._no_graph: set[tuple[Entry, str]] = set()

    def worker(self, entry: Entry, shard: int = 0) -> Worker:
        entry = _effective(entry)
        return self._workers.setdefault((entry, shard), Worker(entry, self.patience, {}))

    def worker_of(self, entry: Entry, case: Case) -> Worker:
        """The one that has compiled the case, if any has."""
        return self.worker(entry, self._shards.get((_effective(entry), case), 0))

    def prepare(self, entries: Iterable[Entry], cases: list[Case]) -> None:
        """Imports and compiles all at once, so that nothing else runs while a case is timed."""
        shares: dict[Worker, list[Case]] = defaultdict(list)
        for entry in map(_effective, entries):
            processes = 0 if entry.device == "cpu" else peers.PEERS[entry.name].compilers
            shares[self.worker(entry)] += []
            for index, case in enumerate(cases if processes else []):
                if (entry, case) not in self._shards:
                    self._shards[entry, case] = index % min(processes, CORES)
                    shares[self.worker_of(entry, case)].append(case)
        with ThreadPoolExecutor(max(len(shares), 1)) as pool:
            list(pool.map(self._compile, shares, shares.values()))

    def _compile(self, worker: Worker, cases: list[Case]) -> None:
        worker.start()
        for case in cases:
            if isinstance(failure := worker.call(timing.run_once, case), Missing):
                self._results[worker.entry, case] = failure
        worker.start()

    def measure(self, entry: Entry, case: Case) -> Timing | Missing:
        """A case that several rows need is timed once."""
        entry = _effective(entry)
        if (entry, case) not in self._results:
            as_graph = self._graphs and (entry, case.key) not in self._no_graph
            result = self.worker_of(entry, case).call(timing.measure, case, self.effort, as_graph)
            if isinstance(result, Timing) and result.graph_error:
                self._no_graph.add((entry, case.key))  # each failure costs a restart
            self._results[entry, case] = result
        return self._results[entry, case]

    def versions(self, device: str, threads: int) -> dict[str, str]:
        """Of the peers that have started there. For pixfuse it is the hardware."""
        return {
            entry.name: worker.version
            for (entry, _), worker in self._workers.items()
            if entry == _effective(replace(entry, device=device, threads=threads))
            and isinstance(worker.version, str)
        }

    def dismiss(self) -> None:
        """Ends the processes, and keeps the results."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(Worker.stop, self._workers.values()))


def _effective(entry: Entry) -> Entry:
    return entry if peers.PEERS[entry.name].threaded else replace(entry, threads=1)
