"""Draws the benchmark's JSON as bars of time, a panel for each headline job at its main size."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .channels import SEGMENTS
from .filters import FAMILIES
from .geometry import AUGMENT, ROTATIONS
from .jobs import ALL_STATS, DEPTH_ERROR, MEDIAN, PREPROCESS
from .report import number

OURS_COLOUR, PEER_COLOUR, GRAPH_COLOUR = "#1f6feb", "#b4bcc6", "#24292f"
HEADLINES = (
    *(ALL_STATS, DEPTH_ERROR, MEDIAN, FAMILIES["blur"][0], FAMILIES["harris"][0], ROTATIONS[0]),
    *(PREPROCESS, SEGMENTS[0], AUGMENT),
)
Record = dict[str, Any]


def _groups(records: list[Record]) -> list[list[Record]]:
    """The headline rows of each machine; for the CPU, those with the fewest threads."""
    headlines = [(job.name, job.sizes[0].name) for job in HEADLINES]
    groups: dict[str, dict[tuple[str, str], Record]] = {}
    for record in sorted(records, key=lambda record: -(record["threads"] or math.inf)):
        compared = record["suite"] not in ("scaling", "growth", "opencl") and record["ratio"]
        if compared and (key := (record["job"], record["size"])) in headlines:
            machine = record["versions"]["pixfuse"].rsplit(", ", 1)[0]  # less its threads
            groups.setdefault(machine, {})[key] = record
    return [[group[key] for key in headlines if key in group] for group in groups.values()]


def _panel(axes: Any, record: Record, most_bars: int) -> None:
    times = {"pixfuse": record["ours_us"]} | {n: us for n, us in record["peers_us"].items() if us}
    graphs = {"pixfuse": record["ours_graph_us"]} | record["peers_graph_us"]
    names = sorted(times, key=times.__getitem__)
    unit, scale = ("ms", 1e-3) if record["device"] == "cpu" else ("µs", 1)
    # One very slow peer would flatten the rest, so its bar runs off the panel.
    limit = min(max(times.values()), 16 * min(times.values()))
    colours = [OURS_COLOUR if name == "pixfuse" else PEER_COLOUR for name in names]
    bars = axes.barh(names, [min(times[name], limit) for name in names], color=colours)
    labels = [f"{'… ' * (times[n] > limit)}{number(times[n] * scale)} {unit}" for n in names]
    axes.bar_label(bars, labels, padding=3, fontsize=9)
    for place, name in enumerate(names):
        if graphs.get(name) and graphs[name] <= min(times[name], limit):
            axes.vlines(graphs[name], place - 0.4, place + 0.4, color=GRAPH_COLOUR)
    axes.set(xlim=(0, 1.4 * limit), ylim=(most_bars - 0.5, -0.5), xticks=[])
    axes.set_title(
        f"{record['job']}, {record['size']}: {record['ratio']:.3g}×", loc="left", size=10
    )
    axes.tick_params(length=0, labelsize=9)
    axes.spines[:].set_visible(False)


def draw(groups: list[list[Record]]) -> Figure:
    bars = [1 + max(sum(map(bool, r["peers_us"].values())) for r in group) for group in groups]
    lines = [(len(group) + 2) // 3 for group in groups]
    heights = [0.4 + count * (0.45 + 0.22 * most) for count, most in zip(lines, bars, strict=True)]
    figure = Figure(figsize=(11.5, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(groups), squeeze=False, height_ratios=heights).flat
    for part, group, count, most in zip(parts, groups, lines, bars, strict=True):
        first = group[0]
        title = first["versions"]["pixfuse"]
        title += ". A tick marks a replayed CUDA graph." if first["ours_graph_us"] else ""
        part.suptitle(title, x=0.01, ha="left", weight="bold", size=11)
        for index, record in enumerate(group):
            _panel(part.add_subplot(count, 3, index + 1), record, most)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.chart", description=__doc__)
    parser.add_argument("results", type=Path, help="from --json or --output")
    parser.add_argument("picture", type=Path, help="an SVG or PNG file to write")
    options = parser.parse_args()
    groups = _groups([json.loads(line) for line in options.results.read_text().splitlines()])
    if not groups:
        parser.error(f"{options.results} has no job that was timed beside a peer")
    draw(groups).savefig(options.picture, dpi=130)


if __name__ == "__main__":
    main()
