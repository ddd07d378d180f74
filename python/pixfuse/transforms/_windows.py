"""Resizes, crops, flips and padding. After any run of them an image shows an upright window of what
it was, so neighbours merge into one operation on that window."""

import math
from collections.abc import Sequence
from typing import Any

from .. import _core
from .._axes import Array
from ._arguments import (
    Setting,
    choice,
    fill_of,
    flag,
    integers,
    interpolation_of,
    interval,
    margins,
    optional,
    pair_of_sides,
    positive_interval,
    share,
    side,
)
from ._program import Draws, Program, Step
from ._transform import Transform

# torchvision's "nearest" rounds a position down, and is half a pixel off centre.
_METHODS = {
    "nearest": "lower", "nearest-exact": "nearest",
    "bilinear": "linear", "bicubic": "cubic", "lanczos": "lanczos",
}  # fmt: skip
_BORDERS = {
    "constant": "constant", "edge": "replicate", "reflect": "reflect", "symmetric": "symmetric",
}  # fmt: skip

# ---- Flips ----


class _Flip(Transform):
    _axis: int
    p = Setting(share)

    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        self.p = p

    def _draw(self, program: Program, results: int = 0) -> int:
        return program.draw("flip", self.p, self._axis, results=results)

    def _plan(self, program: Program) -> None:
        column = self._draw(program, results=1)

        def step(x: Array, draws: Draws) -> Array:
            return _core.where(draws.number(column), x.flip_y() if self._axis else x.flip_x(), x)

        program.add(step, step)


class RandomHorizontalFlip(_Flip):
    """Swaps left and right, with probability `p`."""

    _axis = 0


class RandomVerticalFlip(_Flip):
    """Swaps top and bottom, with probability `p`."""

    _axis = 1


# ---- Padding and crops ----


class _Padded(Transform):
    fill = Setting(fill_of)
    padding_mode = Setting(choice, _BORDERS)

    def __init__(self, fill: Any, padding_mode: str) -> None:
        super().__init__()
        self.fill, self.padding_mode = fill, padding_mode

    def _borders(self, program: Program) -> list[dict[str, Any]]:
        """The keywords for images, and those for masks."""
        if self.padding_mode == "constant":
            return [{"fill": fill} for fill in program.fills(self.fill)]
        return [{"border": _BORDERS[self.padding_mode]}] * 2


class Pad(_Padded):
    """Adds a margin: one for all sides, (sides, top and bottom), or (left, top, right, bottom)."""

    padding = Setting(margins)

    def __init__(
        self, padding: int | Sequence[int], fill: Any = 0, padding_mode: str = "constant"
    ) -> None:
        super().__init__(fill, padding_mode)
        self.padding = padding

    def _plan(self, program: Program) -> None:
        program.draw("pad", *self.padding)

        def padded(border: dict[str, Any]) -> Step:
            return lambda x, _: x.pad(*self.padding, **border)

        program.add(*map(padded, self._borders(program)))


class _Crop(_Padded):
    size = Setting(pair_of_sides)
    padding = Setting(optional(margins))

    def _draw(self, program: Program, stays_inside: bool) -> None:
        """With `stays_inside`, it is an error to need padding."""
        raise NotImplementedError


class CenterCrop(_Crop):
    """Cuts (height, width) from the middle. A smaller image is padded with 0."""

    def __init__(self, size: int | Sequence[int]) -> None:
        super().__init__(0, "constant")
        self.size, self.padding = size, None

    def _draw(self, program: Program, stays_inside: bool) -> None:
        program.draw("center_crop", *self.size[::-1], not stays_inside)

    def _plan(self, program: Program) -> None:
        self._draw(program, stays_inside=False)

        def step(x: Array, _: Draws) -> Array:
            return x.center_crop(*self.size[::-1])

        program.add(step, step)
        program.is_mixed = False

    def __repr__(self) -> str:
        return f"CenterCrop(size={self.size})"


class RandomCrop(_Crop):
    """Cuts (height, width) from anywhere in the image, after any padding."""

    pad_if_needed = Setting(flag)

    def __init__(
        self,
        size: int | Sequence[int],
        padding: int | Sequence[int] | None = None,
        pad_if_needed: bool = False,
        fill: Any = 0,
        padding_mode: str = "constant",
    ) -> None:
        super().__init__(fill, padding_mode)
        self.size, self.padding, self.pad_if_needed = size, padding, pad_if_needed

    def _draw(self, program: Program, stays_inside: bool) -> None:
        if self.padding:
            program.draw("pad", *self.padding)
        program.draw("random_crop", *self.size[::-1], self.pad_if_needed and not stays_inside)

    def _plan(self, program: Program) -> None:
        _plan_cut([self], self, program)


# ---- Resizes ----


class _Resampled(Transform):
    interpolation = Setting(interpolation_of, _METHODS)
    antialias = Setting(flag)

    def __init__(self, interpolation: Any, antialias: bool | None) -> None:
        super().__init__()
        self.interpolation, self.antialias = interpolation, antialias

    def _check(self) -> None:
        if self.interpolation in ("bicubic", "lanczos") and not self.antialias:
            raise ValueError(f"{self.interpolation} interpolation needs antialias=True")

    def _filters(self) -> list[dict[str, Any]]:
        """The keywords for images, and those for masks, which must stay over the same pixels."""
        method = _METHODS[self.interpolation]
        for_masks = {"method": "lower" if method == "lower" else "nearest"}
        if self._copies_pixels():
            return [for_masks] * 2
        return [{"method": method, "antialias": self.antialias}, for_masks]

    def _copies_pixels(self) -> bool:
        return self.interpolation.startswith("nearest")


def _one_or_two_sides(value: Any, name: str) -> tuple[int, ...]:
    return () if value is None else integers(value, name, (1, 2), 1)


class Resize(_Resampled):
    """Resizes to (height, width). One number is the shorter side, and the image keeps its shape,
    with a longer side of at most `max_size`."""

    size = Setting(_one_or_two_sides)
    max_size = Setting(optional(side))

    def __init__(
        self,
        size: int | Sequence[int] | None,
        interpolation: Any = "bilinear",
        max_size: int | None = None,
        antialias: bool | None = True,
    ) -> None:
        super().__init__(interpolation, antialias)
        self.size, self.max_size = size, max_size
        self._check()

    def _check(self) -> None:
        super()._check()
        if not self.size and not self.max_size:
            raise ValueError("give `size` or `max_size`")
        if self.size and self.max_size and (len(self.size) == 2 or self.max_size <= self.size[0]):
            raise ValueError("with `max_size`, `size` must be one number that is less than it")

    def _draw(self, program: Program) -> None:
        if len(self.size) == 2:
            program.draw("resize", *self.size[::-1])
        else:
            program.draw("resize_by_side", self.size[0] if self.size else 0, self.max_size or 0)

    def _holds(self, crop: _Crop) -> bool:
        """Whether the crop lies inside its result, unless `max_size` shrinks that."""
        if not self.size or crop.padding:
            return False
        return crop.size[0] <= self.size[0] and crop.size[1] <= self.size[-1]

    def _plan(self, program: Program) -> None:
        self._draw(program)
        program.note_resize()
        if len(self.size) == 1 and not self.max_size:
            program.add(*map(self._to_shorter_side, self._filters()))
            return
        size = program.common_size(
            "`max_size` needs a crop straight after the Resize, no larger than its `size`"
        )

        def resized(options: dict[str, Any]) -> Step:
            return lambda x, draws: x.resize(*draws.size(size), **options)

        program.add(*map(resized, self._filters()))
        program.is_mixed = False

    def _to_shorter_side(self, options: dict[str, Any]) -> Step:
        return lambda x, _: x.resize(shorter=self.size[0], **options)


class RandomResizedCrop(_Resampled):
    """Resizes a part of the image to (height, width). `scale` bounds the part's share of the area,
    and `ratio` its width over its height."""

    size = Setting(pair_of_sides)
    scale = Setting(interval, 0, math.inf)
    ratio = Setting(positive_interval)

    def __init__(
        self,
        size: int | Sequence[int],
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: Any = "bilinear",
        antialias: bool | None = True,
    ) -> None:
        super().__init__(interpolation, antialias)
        self.size, self.scale, self.ratio = size, scale, ratio
        self._check()

    def _draw(self, program: Program) -> None:
        program.draw("resized_crop", *self.scale, *self.ratio, *self.size[::-1])

    def _plan(self, program: Program) -> None:
        _plan_resampling([self], self, self.size, program)


# ---- Merging ----


def _draw_window(run: Sequence[Any], program: Program, stays_inside: bool) -> None:
    program.draw("open_window")
    for transform in run:
        if isinstance(transform, _Crop):
            transform._draw(program, stays_inside)
        else:
            transform._draw(program)
    program.is_mixed = False


def _plan_resampling(
    run: Sequence[Transform], resize: _Resampled, size: Sequence[int], program: Program
) -> None:
    program.note_resize()
    _draw_window(run, program, stays_inside=True)
    boxes = program.draw_list("window_box", results=4)
    # A crop that comes before the resize hides the rest of the image from its filter.
    isolate = not any(isinstance(transform, _Crop) for transform in run)

    def resampled(options: dict[str, Any]) -> Step:
        return lambda x, draws: x.crop_resize(
            draws.tables[boxes], size[1], size[0], isolate=isolate, **options
        )

    program.add(*map(resampled, resize._filters()))


def _plan_cut(run: Sequence[Transform], crop: _Crop, program: Program) -> None:
    _draw_window(run, program, stays_inside=False)
    matrices = program.draw_list("window_matrix", results=6)

    def cut(border: dict[str, Any]) -> Step:
        return lambda x, draws: x.warp(
            draws.tables[matrices], *crop.size[::-1], inverse=True, method="nearest", **border
        )

    program.add(*map(cut, crop._borders(program)))


def plan_window(transforms: Sequence[Transform], program: Program) -> int:
    """Plans as many of the first transforms as one operation can do, and gives their number. That
    is 0 if the first is best planned by itself.

    A run has a resize, a crop, or a Resize and then a crop, with any flips among them. It ends with
    a size that is the same for all images.
    """
    resize: Resize | RandomResizedCrop | None = None
    crop: _Crop | None = None
    count = 0
    for each in transforms:
        if isinstance(each, Resize | RandomResizedCrop):
            # Merging could move a position by a hair, which the nearest pixel would show.
            if resize or crop or each._copies_pixels():
                break
            resize = each
        elif isinstance(each, _Crop):
            if crop or (resize and not (isinstance(resize, Resize) and resize._holds(each))):
                break
            crop = each
        elif not isinstance(each, _Flip):
            break
        count += 1
    size = crop.size if crop else resize.size if resize else ()
    if count < 2 or len(size) < 2:
        return 0
    if resize:
        _plan_resampling(transforms[:count], resize, size, program)
    elif crop:
        _plan_cut(transforms[:count], crop, program)
    return count
