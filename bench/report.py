"""Rows, and printing each as it finishes: as a table, or as a line of JSON."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TextIO

from .timing import Effort, Timing
from .worker import Missing

CELL = 14
# The suites of jobs.
BESIDE_PEERS = ("jobs", "filters", "segment", "bands", "geometry", "tracking", "others")


@dataclass
class Row:
    """README.md describes the fields."""

    job: str
    size: str
    device: str
    threads: int | None = None
    ours_us: float | None = None
    peers_us: dict[str, float | None] = field(default_factory=dict)
    ratio: float | None = None
    copy_share: float | None = None
    target: str | None = None
    met: bool | None = None
    ours_graph_us: float | None = None
    peers_graph_us: dict[str, float] = field(default_factory=dict)
    graph_ratio: float | None = None
    figures: dict[str, float] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    agrees: dict[str, bool] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def _note(self, name: str, result: Timing | Missing, effort: Effort) -> None:
        if isinstance(result, Missing):
            self.lacks(name, result)
        elif result.graph_error:
            self.notes[name] = f"no graph: {result.graph_error}"
        elif result.rounds < effort.rounds:
            self.figures[f"{name} rounds"] = result.rounds

    def lacks(self, name: str, why: Missing) -> None:
        self.missing[name] = why.kind
        if why.reason:
            self.notes[name] = why.reason

    def set_ours(self, result: Timing | Missing, effort: Effort) -> None:
        self._note("pixfuse", result, effort)
        if isinstance(result, Timing):
            self.ours_us, self.ours_graph_us = result.us, result.graph_us

    def add_peer(self, name: str, result: Timing | Missing, effort: Effort) -> None:
        self._note(name, result, effort)
        self.peers_us[name] = result.us if isinstance(result, Timing) else None
        if isinstance(result, Timing) and result.graph_us:
            self.peers_graph_us[name] = result.graph_us

    def check(self, name: str, difference: str | None) -> None:
        self.agrees[name] = difference is None
        if difference:
            self.notes[name] = f"differs in {difference}"

    def over(self, *names: str) -> float | None:
        """How many times faster we are than the best of those peers, or of all."""
        times = [us for name in names or self.peers_us if (us := self.peers_us.get(name))]
        return min(times) / self.ours_us if times and self.ours_us else None

    def compare(self) -> None:
        self.ratio = self.over()
        # A peer with no graph still competes, with its queued time.
        times = [self.peers_graph_us.get(name, us) for name, us in self.peers_us.items() if us]
        if times and self.ours_graph_us:
            self.graph_ratio = min(times) / self.ours_graph_us

    @property
    def faulty(self) -> bool:
        # A peer can be the one that is wrong: NPP's counts lose 2^27 pixels of the large image.
        votes = list(self.agrees.values())
        outvoted = votes.count(False) == 1 and votes.count(True) >= 2
        return self.missing.get("pixfuse") == "failed" or not (all(votes) or outvoted)

    def judge(self, target: str, *verdicts: bool | None) -> None:
        """A verdict is None where a figure is missing. A wrong result meets no target."""
        self.target = target
        self.met = False if self.faulty or False in verdicts else all(verdicts) or None


def at_least(figure: float | None, floor: float) -> bool | None:
    return None if figure is None else figure >= floor


def at_most(figure: float | None, ceiling: float) -> bool | None:
    return None if figure is None else figure <= ceiling


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


def _pair(first: float | None, second: float | None, show: Callable[[float], str] = number) -> str:
    return "/".join(show(value) for value in (first, second) if value is not None)


def _time_cell(row: Row, name: str, us: float | None, graph_us: float | None) -> str:
    if why := row.missing.get(name):
        return "-" if why == "unsupported" else why
    return _pair(us, graph_us) + ("" if row.agrees.get(name, True) else " !")


def _line(job: str, size: str, cells: list[str], share: str, rest: str) -> str:
    times = "".join(f" {cell:>{CELL - 1}}" for cell in cells)
    return f"{job:<26} {size:<8}{times} {share:>5}  {rest}".rstrip()


class Report:
    def __init__(self, as_json: bool, copy: TextIO | None) -> None:
        self._json_files = [file for file in (sys.stdout if as_json else None, copy) if file]
        self._table = not as_json
        self._heading: object = None
        self._said: set[tuple[str, str]] = set()
        self.rows: list[Row] = []

    def add(self, suite: str, row: Row, versions: Mapping[str, str]) -> None:
        self.rows.append(row)
        record = {"suite": suite, **asdict(row), "versions": versions}
        for file in self._json_files:
            print(json.dumps(record, allow_nan=False), file=file, flush=True)
        if self._table:
            self._print(suite, row, versions)

    def _print(self, suite: str, row: Row, versions: Mapping[str, str]) -> None:
        heading = (
            suite,
            row.device,
            row.threads if suite in BESIDE_PEERS else None,
            list(row.peers_us),
        )
        if heading != self._heading:
            self._heading = heading
            has_graphs = row.device.startswith("cuda") and suite not in ("filters", "geometry")
            unit = "µs, queued/graph" if has_graphs else "µs"
            known = [f"{name} {versions[name]}" for name in row.peers_us if name in versions]
            print(f"\n{suite} on {row.device} ({unit}).", versions.get("pixfuse", ""))
            if known:
                print(", ".join(known))
            print(_line("job", "size", ["pixfuse", *row.peers_us, "ratio"], "copy", "target"))

        cells = [_time_cell(row, "pixfuse", row.ours_us, row.ours_graph_us)]
        for name, us in row.peers_us.items():
            cells.append(_time_cell(row, name, us, row.peers_graph_us.get(name)))
        cells.append(_pair(row.ratio, row.graph_ratio, lambda ratio: f"{ratio:.2f}"))
        share = "" if row.copy_share is None else f"{row.copy_share:.0%}"
        verdict = {True: "met", False: "MISSED", None: "unknown"}[row.met]
        rest = [f"{verdict}: {row.target}"] if row.target else []
        rest += [f"{name} {number(value)}" for name, value in row.figures.items()]
        print(_line(row.job, row.size, cells, share, "; ".join(rest)), flush=True)

        for name, note in row.notes.items():
            if (name, note) not in self._said:
                self._said.add((name, note))
                print(f"    {name}: {' '.join(note.split())[:300]}", flush=True)

    def summary(self) -> str:
        verdicts = [row.met for row in self.rows if row.target]
        faults = sum(row.faulty for row in self.rows)
        return (
            f"Targets: {verdicts.count(True)} met, {verdicts.count(False)} missed, "
            f"{verdicts.count(None)} unknown. Rows where pixfuse failed or results differ: {faults}"
        )
