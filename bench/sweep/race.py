"""Times one case at a time: each contestant is checked, and then they take turns in short rounds.

Taking turns lets a noisy machine slow them all alike, and each keeps its best round.
"""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data import Array
from ..team import CORES, Entry, Worker
from ..worker import Missing
from . import check
from .cases import Case, Image
from .figures import OTHER, OURS, Key, Result
from .ours import BUILD_VARIABLE, COPY, FROM_C, FROM_PYTHON, STEPS
from .peers import PEERS
from .report import TOLERANCE

HOPELESS = 3  # a peer's way that takes this many times the best one's time gets one round only
MOST_COMPILERS = 16  # each has a context and inputs of its own on the GPU


def _call(runner: object, method: str, *arguments: object) -> Any:
    return getattr(runner, method)(*arguments)


class Side:
    """A build or a peer, and its processes. One of them times, and all can compile."""

    def __init__(self, name: str, device: str, patience: float, build: Path | None = None) -> None:
        self.name = name
        environment = {}
        if build:
            environment[BUILD_VARIABLE] = str(build)
        if build and device != "cpu":
            # The kernels of two builds would overflow one cache, and push out the user's own.
            (build / "sweep-cache").mkdir(exist_ok=True)
            environment["XDG_CACHE_HOME"] = str(build / "sweep-cache")
        self._keeps_code = name in PEERS and PEERS[name].compiles
        self.compiles = self._keeps_code or (build is not None and device != "cpu")
        count = min(CORES, MOST_COMPILERS) if self.compiles else 1
        arguments = Entry(name, device), patience, environment, "bench.sweep.worker"
        self.workers = [Worker(*arguments) for _ in range(count)]
        self._shares: dict[tuple[str, str], int] = {}

    def _share(self, case: Case) -> Worker:
        """All the sizes of a row and format go to one process, since they may share kernels."""
        index = self._shares.setdefault((case.row.name, case.format), len(self._shares))
        return self.workers[index % len(self.workers)]

    def call(self, case: Case, method: str, *arguments: object) -> Any:
        worker = self._share(case) if self._keeps_code else self.workers[0]
        return worker.call(_call, method, *arguments)

    def compile(self, outputs: dict[Case, Image | None], ways: Sequence[str] | None) -> None:
        """A failure is left for the timing to find and report."""
        shares = {case: self._share(case) for case in outputs}

        def work(worker: Worker) -> None:
            for case in (case for case in outputs if shares[case] is worker):
                known = worker.call(_call, "ways", case)
                for way in [] if isinstance(known, Missing) else known:
                    if ways is None or way in ways:
                        worker.call(_call, "compile", case, way, outputs[case])
            if not self._keeps_code and worker is not self.workers[0]:
                worker.stop()

        with ThreadPoolExecutor(len(self.workers)) as pool:
            list(pool.map(work, self.workers))

    def stop(self) -> None:
        for worker in self.workers:
            worker.stop()


@dataclass
class _Entrant:
    side: Side
    way: str
    name: str  # in a result
    interfaces: Sequence[str]  # whose results it belongs to
    with_host: bool = False
    us: float = math.inf
    note: str = ""
    error: str = ""


class Race:
    def __init__(self, device: str, sides: list[Side], interfaces: list[str], rounds: int) -> None:
        """The first side is the build under test."""
        self.sides, self._interfaces, self._rounds = sides, interfaces, rounds
        self._on_cuda = device.startswith("cuda")
        self._outputs: dict[Case, Image | Missing | None] = {}

    def compile(self, cases: Sequence[Case]) -> None:
        if compilers := [side for side in self.sides if side.compiles]:
            found = ((case, self._output(case)) for case in cases)
            outputs = {case: output for case, output in found if not isinstance(output, Missing)}
            for side in compilers:
                ways = {OURS: [FROM_C, STEPS], OTHER: [FROM_C]}.get(side.name)
                side.compile(outputs, ways)

    def _output(self, case: Case) -> Image | Missing | None:
        if case not in self._outputs:
            self._outputs[case] = self.sides[0].call(case, "output_of", case)
        return self._outputs[case]

    def _entrants(self, case: Case) -> Iterable[_Entrant]:
        """On CUDA a call from Python includes the host's time, and PyTorch is its only peer."""
        everyone = self._interfaces
        from_c = [FROM_C] if FROM_C in everyone else []
        for side in self.sides:
            if side.name not in PEERS:
                for way in everyone:
                    yield _Entrant(side, way, side.name, [way], with_host=way == FROM_PYTHON)
                if side.name == OURS:
                    yield _Entrant(side, COPY, COPY, everyone)
                if side.name == OURS and case.row.is_chain and from_c:
                    yield _Entrant(side, STEPS, STEPS, from_c)
                continue
            ways = side.call(case, "ways", case)
            for way in [] if isinstance(ways, Missing) else ways:
                if not self._on_cuda or from_c:
                    yield _Entrant(side, way, side.name, from_c if self._on_cuda else everyone)
                if self._on_cuda and side.name == "PyTorch" and FROM_PYTHON in everyone:
                    yield _Entrant(side, way, side.name, [FROM_PYTHON], with_host=True)

    def _round(self, case: Case, entrants: Iterable[_Entrant]) -> None:
        for entrant in (each for each in entrants if not each.error):
            us = entrant.side.call(case, "round", entrant.way, entrant.with_host)
            if isinstance(us, Missing):
                entrant.error = us.reason
            else:
                entrant.us = min(entrant.us, us)

    def _load(self, case: Case, output: Image | None, entrants: Iterable[_Entrant]) -> None:
        """Checks each against the first, and times its first round while its data is in cache."""
        reference: Array | None = None
        for entrant in entrants:
            loaded = entrant.side.call(case, "load", case, entrant.way, output)
            if isinstance(loaded, Missing):
                entrant.error = loaded.reason or loaded.kind
            elif reference is None and entrant.name == OURS:
                reference = loaded.sample
            elif reference is None or loaded.sample is None:
                entrant.note = loaded.note
            else:
                try:
                    entrant.note = check.compare(reference, loaded.sample, loaded.note)
                except check.Differs as difference:
                    entrant.error = f"the result differs: {difference}"
            self._round(case, [entrant])

    def run(self, case: Case) -> dict[Key, Result]:
        keys = {way: Key(case.row.name, case.format, case.size, way) for way in self._interfaces}
        if isinstance(output := self._output(case), Missing):
            return {key: Result(errors={OURS: output.reason}) for key in keys.values()}
        entrants = list(self._entrants(case))
        self._load(case, output, entrants)
        best = min((each.us for each in entrants if each.name in PEERS), default=math.inf)
        close = [
            e for e in entrants if e.name not in PEERS or e.with_host or e.us < HOPELESS * best
        ]
        for _ in range(self._rounds - 1):
            self._round(case, close)

        # Noise only ever adds time, so a row that looks like a step backwards gets more rounds.
        guards = [each for each in entrants if each.name in (OURS, OTHER, STEPS)]
        for _ in range(2 * self._rounds):
            speeds = [result.speed([OTHER, STEPS]) for result in self._results(guards).values()]
            if all(speed is None or speed * TOLERANCE >= 1 for speed in speeds):
                break
            self._round(case, guards)
        return {keys[way]: result for way, result in self._results(entrants).items()}

    def _results(self, entrants: list[_Entrant]) -> dict[str, Result]:
        """The quickest way of each contestant, for each interface."""
        results = {interface: Result() for interface in self._interfaces}
        for entrant in sorted(entrants, key=lambda each: each.us):
            for result in (results[interface] for interface in entrant.interfaces):
                if entrant.error:
                    result.errors[entrant.name] = entrant.error
                elif entrant.name not in result.us:
                    result.us[entrant.name] = entrant.us
                    result.notes |= {entrant.name: entrant.note} if entrant.note else {}
        return results
