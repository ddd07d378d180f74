"""CV-CUDA's filters. It cannot add or multiply two images, which the other jobs need."""

from collections.abc import Sequence
from typing import Any

import cvcuda
from cvcuda import Border, ColorConversion, MorphologyType

from ...cases import Filter
from ..contestant import Unsupported
from ..cvcuda import Spare

CENTRE = -1, -1


def blur(f: Filter, a: Any, out: Any, spare: Spare) -> None:
    smooth = spare.images[0] if f.longer else out
    cvcuda.gaussian_into(smooth, a, (f.side, f.side), (f.sigma, f.sigma), Border.REFLECT101)
    if f.longer:
        cvcuda.cvtcolor_into(out, smooth, ColorConversion.RGB2GRAY)


def _open(f: Filter, a: Any, out: Any, spare: Spare, masks: Sequence[tuple[int, int]]) -> None:
    if f.longer:
        binary = int(cvcuda.ThresholdType.BINARY)
        a = cvcuda.threshold_into(spare.images[1], a, spare.level, spare.white, binary)
    steps = [
        (kind, mask) for kind in (MorphologyType.ERODE, MorphologyType.DILATE) for mask in masks
    ]
    for index, (kind, mask) in enumerate(steps):
        target = out if index == len(steps) - 1 else spare.images[index % 2]
        a = cvcuda.morphology_into(target, a, kind, mask, CENTRE, border=Border.REPLICATE)


def clean_mask(f: Filter, a: Any, out: Any, spare: Spare) -> None:
    _open(f, a, out, spare, [(f.side, f.side)])


def clean_mask_by_lines(f: Filter, a: Any, out: Any, spare: Spare) -> None:
    _open(f, a, out, spare, [(f.side, 1), (1, f.side)])


def median_filter(f: Filter, a: Any, out: Any, _spare: Spare) -> None:
    if f.longer:
        raise Unsupported
    cvcuda.median_blur_into(out, a, (f.side, f.side))
