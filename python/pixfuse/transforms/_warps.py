"""Rotation, affine and perspective transforms: a warp with a matrix for each image."""

import math
from collections.abc import Sequence
from typing import Any

from .._axes import Array
from ._arguments import (
    Setting,
    fill_of,
    flag,
    interpolation_of,
    interval_about,
    optional,
    positive_interval,
    reals,
    share,
    within,
)
from ._program import Draws, Program
from ._transform import Transform

_METHODS = {"nearest": "nearest", "bilinear": "linear"}
_MIDDLE = (math.nan, math.nan)


class _Warp(Transform):
    interpolation = Setting(interpolation_of, _METHODS)
    fill = Setting(fill_of)

    def __init__(self, interpolation: Any, fill: Any) -> None:
        super().__init__()
        self.interpolation, self.fill = interpolation, fill

    def _add_steps(self, program: Program, matrices: int, new_size: int | None = None) -> None:
        dtype, (colour, label) = program.dtype, program.fills(self.fill)

        def warp(x: Array, draws: Draws, method: str, fill: Any) -> Array:
            size = () if new_size is None else draws.size(new_size)
            return x.warp(draws.tables[matrices], *size, inverse=True, method=method, fill=fill)

        def for_images(x: Array, draws: Draws) -> Array:
            if self.interpolation == "nearest" or not self.fill.is_given:
                return warp(x, draws, _METHODS[self.interpolation], colour)
            # torchvision warps against black, and then blends that with `fill` by how much of each
            # pixel the image covers. So its edge is darker than that of a warp against `fill`.
            cover = warp(x.channels(0).cast("f32").fill(1), draws, "linear", 0)
            return (warp(x, draws, "linear", 0) * cover + (1 - cover) * colour).cast(dtype)

        program.add(for_images, lambda x, draws: warp(x, draws, "nearest", label))


class RandomRotation(_Warp):
    """Turns anticlockwise by an angle from `degrees`, about `center` or the middle.

    With `expand` the size depends on the angle, so `degrees` must be one angle, as in (90, 90).
    """

    degrees = Setting(interval_about, 0)
    expand = Setting(flag)
    center = Setting(optional(reals), (2,))

    def __init__(
        self,
        degrees: float | Sequence[float],
        interpolation: Any = "nearest",
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill: Any = 0,
    ) -> None:
        super().__init__(interpolation, fill)
        self.degrees, self.expand, self.center = degrees, expand, center
        self._check()

    def _check(self) -> None:
        if self.expand and self.degrees[0] != self.degrees[1]:
            raise ValueError(
                "`expand` would give each image of a batch its own size; use Pad and leave it out"
            )
        if self.expand and self.center:
            raise ValueError("`expand` turns about the middle; leave out `center`")

    def _plan(self, program: Program) -> None:
        low, high = self.degrees
        rest = *(1, 1), *[0] * 6, *(self.center or _MIDDLE), self.expand  # no scale, shear or shift
        matrices = program.draw_list("affine", -low, -high, *rest, results=6)
        advice = "resize them before a rotation that expands"
        self._add_steps(program, matrices, program.common_size(advice) if self.expand else None)
        program.is_mixed &= not self.expand


def _shears(value: Any, name: str) -> tuple[float, ...]:
    """An interval along x, and one along y."""
    found = reals(0 if value is None else value, name, (1, 2, 4))
    return interval_about(found[:2], name, 0) + interval_about(found[2:] or 0, name, 0)


class RandomAffine(_Warp):
    """Shears, turns clockwise, scales and shifts, about `center` or the middle.

    `translate` is the greatest shift each way, as shares of the width and the height. `shear` is
    degrees along x, or four numbers for x and then y.
    """

    degrees = Setting(interval_about, 0)
    translate = Setting(optional(within), 0, 1, 2)
    scale = Setting(optional(positive_interval))
    shear = Setting(_shears)
    center = Setting(optional(reals), (2,))

    def __init__(
        self,
        degrees: float | Sequence[float],
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: float | Sequence[float] | None = None,
        interpolation: Any = "nearest",
        fill: Any = 0,
        center: Sequence[float] | None = None,
    ) -> None:
        super().__init__(interpolation, fill)
        self.degrees, self.translate, self.scale = degrees, translate, scale
        self.shear, self.center = shear, center

    def _plan(self, program: Program) -> None:
        ranges = *self.degrees, *(self.scale or (1, 1)), *self.shear, *(self.translate or (0, 0))
        matrices = program.draw_list("affine", *ranges, *(self.center or _MIDDLE), results=6)
        self._add_steps(program, matrices)


class RandomPerspective(_Warp):
    """With probability `p`, moves each corner inward, by up to that share of half a side."""

    distortion_scale = Setting(share)
    p = Setting(share)

    def __init__(
        self,
        distortion_scale: float = 0.5,
        p: float = 0.5,
        interpolation: Any = "bilinear",
        fill: Any = 0,
    ) -> None:
        super().__init__(interpolation, fill)
        self.distortion_scale, self.p = distortion_scale, p

    def _plan(self, program: Program) -> None:
        with program.sometimes(self.p):
            matrices = program.draw_list("perspective", self.distortion_scale, results=9)
            self._add_steps(program, matrices)
