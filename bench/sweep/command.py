"""Times every operation and some chains beside the best peer. See bench/README.md."""

import argparse
import fnmatch
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from ..library import build_folder
from ..worker import Missing
from . import report, table
from .cases import FORMATS, SIZES, Case
from .figures import OTHER, OURS, Figures
from .ours import FROM_C, FROM_PYTHON, STEPS
from .peers import PEERS
from .race import Race, Side

MOST_FAILURES = 20  # of our own results, after which a build is too broken to be worth the wait


def _some_of(names: Iterable[str]) -> Callable[[str], list[str]]:
    """Parses patterns with commas between, in any letter case. `add` covers `add.scalar` too."""
    known = list(names)

    def parse(value: str) -> list[str]:
        chosen: set[str] = set()
        for word in value.lower().split(","):
            patterns = word.strip(), word.strip() + ".*"
            found = [n for n in known if any(fnmatch.fnmatch(n.lower(), p) for p in patterns)]
            if not found and word != "none":
                raise argparse.ArgumentTypeError(f"{word!r} matches none of {', '.join(known)}")
            chosen.update(found)
        return [name for name in known if name in chosen]

    return parse


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench sweep", description=__doc__)
    add = parser.add_argument

    def add_list(option: str, names: Iterable[str], text: str = "") -> None:
        text = text or f"{', '.join(names)}; default: all"
        add(option, type=_some_of(names), default=list(names), metavar="NAME,...", help=text)

    add("--device", default="cpu", help="cpu, which is the default, cuda[:N] or opencl[:N]")
    add_list("--ops", [row.name for row in table.rows()], "such as pad,resize.area,'flip*',chain")
    add_list("--formats", FORMATS)
    add_list("--sizes", SIZES)
    add_list("--interfaces", [FROM_C, FROM_PYTHON])
    usual = "default: those that belong on the device, but for torch.compile"
    add_list("--peers", PEERS, f"{', '.join(PEERS)} or none; {usual}")
    parser.set_defaults(peers=None)
    add("--build", type=Path, default=build_folder(), metavar="FOLDER", help="the build to time")
    add("--against", type=Path, metavar="PATH", help="another build folder, or saved figures")
    add("--output", type=Path, metavar="FILE", help="save the figures as JSON")
    add(
        "--show",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="time nothing, and print saved figures; of several files, as one",
    )
    add("--worst", type=int, metavar="N", help="print only the N worst rows")
    add("--rounds", type=int, default=3, metavar="N", help="more are steadier; default: 3")
    add("--verbose", action="store_true", help="also print each row as it finishes")
    add("--patience", type=float, default=120, metavar="S", help="seconds to wait for one timing")
    options = parser.parse_args(arguments)
    for path in (options.build, options.against, *options.show):
        if path and not (path / "libpixfuse.so" if path.is_dir() else path).exists():
            parser.error(f"{path} is neither a build folder nor a file of figures")
    if options.show and options.against and options.against.is_dir():
        parser.error("--show times nothing, so --against must name a file")

    kind = options.device.partition(":")[0]
    if options.peers is None:
        options.peers = [n for n, peer in PEERS.items() if peer.home == kind and not peer.compiles]
    if kind == "opencl":
        options.interfaces = [FROM_C]  # Python shares no OpenCL memory
    return options


def _cases(options: argparse.Namespace) -> list[Case]:
    return [
        Case(row, format_name, size)
        for size in options.sizes
        for row in table.rows()
        for format_name in options.formats
        if row.name in options.ops and format_name in row.formats.split()
    ]


def _start(sides: list[Side], figures: Figures) -> list[Side]:
    """Gives those that have started. A peer may be absent, but a build may not."""
    with ThreadPoolExecutor(len(sides)) as pool:
        versions = list(pool.map(lambda side: side.workers[0].start(), sides))
    for side, version in zip(sides, versions, strict=True):
        if isinstance(version, Missing):
            if side.name not in PEERS:
                sys.exit(f"Cannot run on {figures.device}: {version.reason}")
            version = f"{version.kind} ({version.reason})"
        figures.versions[side.name] = version
    return [side for side in sides if isinstance(side.workers[0].version, str)]


def _measure(options: argparse.Namespace, figures: Figures) -> None:
    builds = {OURS: options.build.resolve()}
    if options.against and options.against.is_dir():
        builds[OTHER] = options.against.resolve()
    names, cases, started = [*builds, *options.peers], _cases(options), time.monotonic()
    sides = [Side(name, options.device, options.patience, builds.get(name)) for name in names]
    with ExitStack() as stack:
        for side in sides:
            stack.callback(side.stop)
        race = Race(options.device, _start(sides, figures), options.interfaces, options.rounds)
        race.compile(cases)
        print(f"Ready after {time.monotonic() - started:.0f} s.", file=sys.stderr)
        failures = 0
        for case in cases:
            for key, result in race.run(case).items():
                figures.results[key] = result
                if options.verbose:
                    print(report.line(key, result), file=sys.stderr)
                failures += OURS in result.errors
            if failures >= MOST_FAILURES:
                print(f"Stopped after {failures} failures.", file=sys.stderr)
                return
    print(f"Timed {len(cases)} cases by {time.monotonic() - started:.0f} s.", file=sys.stderr)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    figures = Figures(options.device)
    interrupted = False
    if options.show:
        figures = Figures.load(options.show[0])
        for path in options.show[1:]:
            figures.add(Figures.load(path))
        filters = options.ops, options.formats, options.sizes, options.interfaces
        figures.results = {
            key: result
            for key, result in figures.results.items()
            if all(part in chosen for part, chosen in zip(key, filters, strict=True))
        }
    else:
        try:
            _measure(options, figures)
        except KeyboardInterrupt:
            interrupted = True
            print("Interrupted. These are the rows so far.", file=sys.stderr)
    if options.against and options.against.is_file():
        figures.compare_with(Figures.load(options.against))
    if options.output:
        figures.save(options.output)
    print(*report.lines(figures, options.worst), sep="\n")
    missing = table.operations_without_a_row()
    for name in missing:
        print(f"`{name}` has no row in bench/sweep/operations.py.", file=sys.stderr)
    failed = any({OURS, STEPS} & result.errors.keys() for result in figures.results.values())
    return int(failed or interrupted or bool(missing))
