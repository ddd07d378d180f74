"""Medians by comparisons alone, for peers that have only a minimum and a maximum."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def _batcher(count: int) -> Iterator[tuple[int, int]]:
    """The pairs that Batcher's merge exchange puts in order, one after another."""
    top = span = 1 << ((count - 1).bit_length() - 1)
    while span:
        limit, side, distance = top, 0, span
        while distance:
            yield from ((i, i + distance) for i in range(count - distance) if i & span == side)
            limit, side, distance = limit // 2, span, limit - span
        span //= 2


def _pruned(count: int) -> list[tuple[int, int, bool, bool]]:
    """The pairs that bear on the middle, and whether the lower and the upper of each is used."""
    used, steps = {count // 2}, []
    for low, high in reversed(list(_batcher(count))):
        if used & {low, high}:
            steps.append((low, high, low in used, high in used))
            used |= {low, high}
    return steps[::-1]


_STEPS = {count: _pruned(count) for count in (9, 25)}


def median(taps: Sequence[T], minimum: Callable[[T, T], T], maximum: Callable[[T, T], T]) -> T:
    """Of 9 or 25 images."""
    wires = list(taps)
    for low, high, needs_low, needs_high in _STEPS[len(wires)]:
        pair = wires[low], wires[high]
        if needs_low:
            wires[low] = minimum(*pair)
        if needs_high:
            wires[high] = maximum(*pair)
    return wires[len(wires) // 2]
