"""Results are boiled down to a few thousand numbers, and each peer's are compared with ours."""

from collections.abc import Sequence

import numpy as np

from . import data
from .cases import Case
from .data import Array

SAMPLES = 20_000  # of an image


def digest(case: Case, results: Sequence[Array]) -> Array:
    """Of one image, or of statistics whose positions are indices in row order."""
    if case.job.output or case.job.in_place:
        image = results[0]
        if case.job.filter:  # peers have different borders, which two filters in a row carry inward
            margin = 2 * case.job.filter.radius
            image = image[margin:-margin, margin:-margin]
        if (share := case.job.tolerance.middle) < 1:
            top, left = (round(side * (1 - share) / 2) for side in image.shape[:2])
            image = image[top:-top, left:-left]
        picks = np.random.default_rng(0).integers(0, image.size, SAMPLES)
        samples = np.asarray(image.flat[picks], np.float64)
        return samples / abs(samples).mean() if case.job.tolerance.any_scale else samples
    numbers = [np.asarray(result, np.float64).ravel() for result in results]
    # An extreme occurs once in each tile, and peers break that tie in different ways.
    tile_pixels = case.size.width * case.size.height // data.repeats(case.inputs[0])
    for index in case.job.positions:
        numbers[index] = numbers[index] % tile_pixels
    return np.concatenate(numbers)


def disagreement(case: Case, ours: Array, theirs: Array, same_grid: bool = True) -> str | None:
    """What differs, if anything. Filters that sample other positions share only their mean."""
    if ours.shape != theirs.shape:
        return f"the number of results: {theirs.size}, not {ours.size}"
    if not same_grid:
        close = abs(theirs.mean() - ours.mean()) <= 0.05 * ours.std()
        return None if close else f"the mean: {theirs.mean():.6g}, not {ours.mean():.6g}"
    tolerance = case.job.tolerance
    allowed = tolerance.absolute + tolerance.relative * abs(ours)
    allowed[list(case.job.positions)] = 0
    (wrong,) = np.nonzero(~((abs(theirs - ours) <= allowed) | (np.isnan(ours) & np.isnan(theirs))))
    if wrong.size <= tolerance.outliers * ours.size:
        return None
    first = wrong[0]
    return f"{wrong.size} of {ours.size} values; [{first}] is {theirs[first]}, not {ours[first]}"
