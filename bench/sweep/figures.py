"""The sweep's results, and the JSON file that keeps them."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .peers import PEERS

OURS, OTHER = "pixfuse", "other"  # the build under test, and the one that it is compared with


class Key(NamedTuple):
    row: str
    format: str
    size: str
    interface: str

    def __str__(self) -> str:
        return "/".join(self)


@dataclass
class Result:
    """By name: the two builds, "steps", "copy" and the peers."""

    us: dict[str, float] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)  # on results that are less exact
    errors: dict[str, str] = field(default_factory=dict)

    def best(self, names: list[str] | None = None) -> str | None:
        """The quickest of the names, which are all the peers unless they are given."""
        timed = [name for name in (PEERS if names is None else names) if name in self.us]
        return min(timed, key=self.us.__getitem__, default=None)

    def speed(self, names: list[str] | None = None) -> float | None:
        """The time of the quickest over ours, so above 1 is where we win."""
        best = self.best(names)
        return self.us[best] / self.us[OURS] if best and OURS in self.us else None


@dataclass
class Figures:
    device: str
    versions: dict[str, str] = field(default_factory=dict)  # under "pixfuse" is the hardware
    results: dict[Key, Result] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """One line for each result, so that the file is small and easy to search."""
        lines = []
        for key, result in self.results.items():
            entry: dict[str, object] = {name: float(f"{us:.4g}") for name, us in result.us.items()}
            remarks = {"notes": result.notes, "errors": result.errors}
            entry |= {name: texts for name, texts in remarks.items() if texts}
            lines.append(f'"{key}":{json.dumps(entry, separators=(",", ":"))}')
        head = f'"device": {json.dumps(self.device)},\n"versions": {json.dumps(self.versions)}'
        path.write_text("{\n" + head + ',\n"us": {\n' + ",\n".join(lines) + "\n}\n}\n")

    @staticmethod
    def load(path: Path) -> "Figures":
        saved = json.loads(path.read_text())
        figures = Figures(saved["device"], saved["versions"])
        for key, entry in saved["us"].items():
            notes, errors = entry.pop("notes", {}), entry.pop("errors", {})
            figures.results[Key(*key.split("/"))] = Result(entry, notes, errors)
        return figures

    def add(self, more: "Figures") -> None:
        """Takes the rows and the contestants that these figures lack."""
        self.versions = more.versions | self.versions
        for key, theirs in more.results.items():
            ours = self.results.get(key, Result())
            parts = theirs.us | ours.us, theirs.notes | ours.notes, theirs.errors | ours.errors
            self.results[key] = Result(*parts)

    def compare_with(self, other: "Figures") -> None:
        self.versions[OTHER] = other.versions.get(OURS, "")
        for key, result in self.results.items():
            if key in other.results and OURS in other.results[key].us:
                result.us[OTHER] = other.results[key].us[OURS]
