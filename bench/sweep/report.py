"""Prints the sweep's figures: the worst rows first, and then the verdicts on the targets."""

import math
from collections.abc import Callable, Iterator
from statistics import geometric_mean

from .figures import OTHER, OURS, Figures, Key, Result
from .ours import COPY, FROM_C, FROM_PYTHON, STEPS
from .peers import PEERS

TOLERANCE = 1.05  # times that are closer than this count as equal
UNFUSED = [name for name, peer in PEERS.items() if not peer.fuses]
Speeds = dict[Key, float]


def _us(us: float | None) -> str:
    return (
        "" if us is None else f"{us:.2f}" if us < 10 else f"{us:.1f}" if us < 100 else f"{us:.0f}"
    )


def _times(speed: float | None) -> str:
    return "" if speed is None else f"{speed:.2f}×"


def heading() -> str:
    names = f"{'row':24} {'format':6} {'size':5} {'from':6} {'µs':>7}"
    return f"{names} {'other':>7} {'steps':>7} {'copy':>7} {'peer':>7}  the best peer's µs"


def line(key: Key, result: Result) -> str:
    speeds = [result.speed([name]) for name in (OTHER, STEPS, COPY)] + [result.speed()]
    text = f"{key.row:24} {key.format:6} {key.size:5} {key.interface:6} "
    text += f"{_us(result.us.get(OURS)):>7} " + " ".join(f"{_times(each):>7}" for each in speeds)
    if best := result.best():
        text += f"  {best} {_us(result.us[best])}"
        text += f" ({result.notes[best]})" if best in result.notes else ""
    return text.rstrip()


def _speeds(figures: Figures, names: list[str] | None, wanted: Callable[[Key], bool]) -> Speeds:
    speeds = {key: result.speed(names) for key, result in figures.results.items() if wanted(key)}
    return {key: speed for key, speed in speeds.items() if speed is not None}


def _floor(target: str, speeds: Speeds, least: float) -> Iterator[str]:
    if speeds:
        worst = min(speeds, key=speeds.__getitem__)
        under = sum(speed < least for speed in speeds.values())
        facts = f"{under} of {len(speeds)} miss; the worst is {worst} at {_times(speeds[worst])}"
        yield f"{'MISSED' if under else 'met':6} {target}: {facts}"


def _mean(target: str, speeds: Speeds, least: float) -> Iterator[str]:
    if speeds:
        mean = geometric_mean(speeds.values())
        facts = f"{_times(mean)} over {len(speeds)}"
        yield f"{'MISSED' if mean < least else 'met':6} {target} in geometric mean: {facts}"


def _is_chain(key: Key) -> bool:
    return key.row.startswith("chain.")


def verdicts(figures: Figures) -> Iterator[str]:
    """A target that no timed row bears on is left out."""

    def speeds(names: list[str] | None, wanted: Callable[[Key], bool] = lambda _: True) -> Speeds:
        return _speeds(figures, names, wanted)

    on_cpu = figures.device == "cpu"
    if on_cpu:
        calls = speeds(UNFUSED, lambda key: not _is_chain(key))
        for size, least in (("1080p", 0.8), ("224", 0.7)):
            sized = {key: speed for key, speed in calls.items() if key.size == size}
            yield from _floor(f"no operation under {least}× its peer at {size}", sized, least)
        yield from _mean("operations 1.3× their peers", calls, 1.3)
        yield from _floor("a 3×3 sum within 2× of plain C", speeds(["C"]), 0.5)
    else:
        kernels = speeds(None, lambda key: key.interface == FROM_C)
        yield from _floor("no kernel time under 0.9× the best peer's", kernels, 0.9)
        nvidia = speeds(["NPP", "CV-CUDA"], lambda key: key.interface == FROM_C)
        yield from _mean("1.5× the better of NPP and CV-CUDA", nvidia, 1.5)
        small = speeds(["PyTorch"], lambda key: key[2:] == ("224", FROM_PYTHON))
        yield from _floor("no call from Python slower than PyTorch's at 224", small, 1)
    chains = speeds(UNFUSED, lambda key: _is_chain(key) and (on_cpu or key.interface == FROM_C))
    yield from _mean("chains 2× the best library that does not fuse", chains, 2)
    yield from _floor("no chain slower than that library", chains, 1)
    yield from _floor("no chain slower fused than step by step", speeds([STEPS]), 1 / TOLERANCE)
    yield from _floor("no row over 5% slower than the other build", speeds([OTHER]), 1 / TOLERANCE)


def _means(figures: Figures) -> Iterator[str]:
    groups = dict.fromkeys((key.size, key.interface) for key in figures.results)
    for title, names in (("the best peer", None), ("the other build", [OTHER])):
        if speeds := _speeds(figures, names, lambda _: True):
            parts = [
                f"{size} from {interface} {_times(geometric_mean(some))}"
                for size, interface in groups
                if (
                    some := [speed for key, speed in speeds.items() if key[2:] == (size, interface)]
                )
            ]
            mean = _times(geometric_mean(speeds.values()))
            yield f"Geometric mean against {title}: {mean} ({', '.join(parts)})"


def lines(figures: Figures, worst: int | None) -> Iterator[str]:
    """Rows are ranked against the other build if there is one, else the best peer, else a copy."""
    yield f"On {figures.device}. " + "; ".join(": ".join(each) for each in figures.versions.items())
    rankings = (_speeds(figures, names, lambda _: True) for names in ([OTHER], None, [COPY]))
    ranking = next(filter(None, rankings), {})
    yield heading()
    for key in sorted(figures.results, key=lambda key: ranking.get(key, math.inf))[:worst]:
        yield line(key, figures.results[key])
    yield ""
    for key, result in figures.results.items():
        for name, error in result.errors.items():
            yield f"{key}: {name} failed: {' '.join(error.split())[:200]}"
    yield from _means(figures)
    yield from verdicts(figures)
