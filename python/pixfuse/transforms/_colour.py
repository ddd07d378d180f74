"""Transforms of colour. On integers each adjustment drops its fraction, as torchvision's do. The
next one would magnify any other rounding."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from .. import _core
from .._axes import Array
from .._dtypes import FLOATS, NUMPY_NAMES, DType
from ._arguments import Setting, interval_about, number, share
from ._program import Draws, Program, Step
from ._transform import Transform

_BRIGHTNESS, _CONTRAST, _SATURATION, _HUE = range(1, 5)  # as draws.c numbers them
_LUMA = (0.2989, 0.587, 0.114)
_FLOAT_LEVELS = 2.0**20  # a sum of floats differs between devices, so a mean grey is of integers


class _Colours:
    """The adjustments, for the images that a program has so far."""

    def __init__(self, program: Program, name: str) -> None:
        if program.channels > 4:
            raise ValueError(f"{name} takes grey or RGB, not {program.channels} channels")
        if program.dtype is DType.bool or program.alpha == "premultiplied":
            found = "bool" if program.dtype is DType.bool else "premultiplied alpha"
            raise TypeError(f"{name} does not take images of {found}")
        self.dtype, self.channels, self.alpha = program.dtype, program.channels, program.alpha
        self.is_float, self.is_grey = self.dtype in FLOATS, self.channels < 3
        self.highest = white_of(self.dtype)
        self.white = program.white or self.highest
        self.saturates = self.white == self.highest and self.dtype.value[0] == "u"

    def step(self, adjust: Step) -> Step:
        """It leaves the last of two or four channels alone, and works on halves in f32."""

        def step(x: Array, draws: Draws) -> Array:
            has_alpha = self.channels % 2 == 0
            colours = x.slice("channels", 0, self.channels - 1) if has_alpha else x
            if self.dtype is DType.f16 or self.dtype is DType.bf16:
                colours = adjust(colours.cast("f32"), draws).cast(self.dtype)
            else:
                colours = adjust(colours, draws)
            if not has_alpha:
                return colours
            alpha = x.channels(self.channels - 1)
            if self.alpha == "straight" and not self.is_grey:
                return colours.rgba(alpha)
            return _core.merge(colours, alpha)

        return step

    def _settled(self, x: Array) -> Array:
        """Floats as samples again."""
        if not self.saturates:
            x = x.clamp(0, self.white)
        return x if self.is_float else x.floor().cast(self.dtype)

    def grey(self, x: Array) -> Array:
        if self.is_grey:
            return x
        return x.dot(_LUMA) if self.is_float else x.dot(_LUMA).floor()

    def brightness(self, x: Array, factor: Array) -> Array:
        return _core.where(factor != 1, self._settled(x * factor), x)

    def _blend(self, x: Array, other: Array, factor: Array) -> Array:
        """A blend often lands on a whole number, where the last bit decides the level. `dot` has
        the fused multiply-add that torchvision's has."""
        rest = 1 - factor
        weights = _core.merge(factor, rest)
        pairs = (_core.merge(x.channels(c), other) for c in range(1 if self.is_grey else 3))
        return _core.where(rest, self._settled(_core.merge(*map(weights.dot, pairs))), x)

    def saturation(self, x: Array, factor: Array) -> Array:
        return self._blend(x, self.grey(x), factor)

    def contrast(self, x: Array, factor: Array) -> Array:
        if self.is_float:
            mean = (self.grey(x) * _FLOAT_LEVELS).cast("i32").mean() / _FLOAT_LEVELS
        else:
            mean = self.grey(x).cast(self.dtype).mean()
        return self._blend(x, mean.cast("f32"), factor)

    def hue(self, x: Array, shift: Array, sixths: int) -> Array:
        """The shift is at most that many sixths of a turn.

        As the hue turns, a channel goes up and down a triangular wave, which is cut off at the
        pixel's least and greatest values. Uncut, it stands at twice the channel less the median,
        and moves by the chroma in each sixth. Within one sixth, it turns back only where it is cut.
        """
        least, median, most = _sorted_channels(x)
        step = (most - least) * (shift * (6 / sixths))
        turned = x
        for done in range(sixths):
            if done:
                turned = turned.clamp(least, most)
                _, median, _ = _sorted_channels(turned)
            is_rising = turned.channels(2, 0, 1) > turned.channels(1, 2, 0)
            turned = turned - median + turned + _core.where(is_rising, step, -step)
        if not self.is_float:  # which shares the levels out evenly, as torchvision does
            turned = (turned * ((self.white + 0.999) / self.white)).floor().cast(self.dtype)
        return _core.where(shift, turned.clamp(least, most), x)


def _sorted_channels(x: Array) -> tuple[Array, Array, Array]:
    red, green, blue = x.channels(0), x.channels(1), x.channels(2)
    low, high = red.minimum(green), red.maximum(green)
    return low.minimum(blue), blue.clamp(low, high), high.maximum(blue)


def white_of(dtype: DType) -> int:
    """That of an image with no white level of its own."""
    if dtype in FLOATS:
        return 1
    is_signed, bits = dtype.value[0] == "i", int(dtype.value[1:])
    return (1 << (bits - is_signed)) - 1


def _range_of(value: Any, name: str) -> tuple[float, ...] | None:
    """None if it changes nothing."""
    centre, lowest, highest = (0, -0.5, 0.5) if name == "hue" else (1, 0, math.inf)
    found = interval_about(0 if value is None else value, name, centre, lowest, highest)
    return None if found == (centre, centre) else found


def _around(outer: list[int], middle: int, is_used: object) -> list[int]:
    return [*outer, middle, *outer] if is_used else outer


class ColorJitter(Transform):
    """Changes the brightness, contrast, saturation and hue, in an order that each image draws.

    Each is a range of factors, or how far that reaches from 1. `hue` is in turns, from 0.
    """

    brightness = Setting(_range_of)
    contrast = Setting(_range_of)
    saturation = Setting(_range_of)
    hue = Setting(_range_of)

    def __init__(
        self,
        brightness: float | Sequence[float] | None = None,
        contrast: float | Sequence[float] | None = None,
        saturation: float | Sequence[float] | None = None,
        hue: float | Sequence[float] | None = None,
    ) -> None:
        super().__init__()
        self.brightness, self.contrast = brightness, contrast
        self.saturation, self.hue = saturation, hue

    def _plan(self, program: Program) -> None:
        colours = _Colours(program, "ColorJitter")
        # Every order can be picked out of these slots, and an image skips those it does not need.
        # Contrast needs a pass for its mean, so it has only one.
        saturation, shifts = (None, None) if colours.is_grey else (self.saturation, self.hue)
        slots = _around([], _BRIGHTNESS, self.brightness)
        slots = _around(slots, _SATURATION, saturation)
        slots = _around(slots, _HUE, shifts)
        slots = _around(slots, _CONTRAST, self.contrast)
        ranges = self.brightness, self.contrast, saturation, shifts
        bounds = [bound for each in ranges for bound in each or (math.nan, math.nan)]
        first = program.draw("jitter", *bounds, *slots, results=len(slots))
        hue = functools.partial(colours.hue, sixths=math.ceil(6 * max(map(abs, shifts or (0,)))))
        adjustments = colours.brightness, colours.contrast, colours.saturation, hue

        def adjust(x: Array, draws: Draws) -> Array:
            for column, slot in enumerate(slots, first):
                x = adjustments[slot - _BRIGHTNESS](x, draws.number(column))
            return x

        program.add(colours.step(adjust))


class RandomGrayscale(Transform):
    """With probability `p`, puts the grey in all three channels."""

    p = Setting(share)

    def __init__(self, p: float = 0.1) -> None:
        super().__init__()
        self.p = p

    def _plan(self, program: Program) -> None:
        colours = _Colours(program, "RandomGrayscale")
        with program.sometimes(self.p):
            if not colours.is_grey:
                program.add(colours.step(lambda x, _: colours.grey(x).cast(colours.dtype).rgb()))


class RandomSolarize(Transform):
    """With probability `p`, inverts the samples that are at least `threshold`."""

    threshold = Setting(number)
    p = Setting(share)

    def __init__(self, threshold: float, p: float = 0.5) -> None:
        super().__init__()
        self.threshold, self.p = threshold, p

    def _plan(self, program: Program) -> None:
        colours = _Colours(program, "RandomSolarize")
        if self.threshold > colours.white:
            raise ValueError(
                f"RandomSolarize: `threshold` is {self.threshold:g}, but white is {colours.white} "
                f"in images of {NUMPY_NAMES[colours.dtype.value]}"
            )
        threshold = self.threshold if colours.is_float else math.ceil(self.threshold)

        def solarize(x: Array, _: Draws) -> Array:
            return _core.where(x >= threshold, (colours.white - x).cast(colours.dtype), x)

        with program.sometimes(self.p):
            program.add(colours.step(solarize))
