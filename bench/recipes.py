"""What a training script asks of each photo, in words that every library can follow."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Range = tuple[float, float]  # a number is drawn evenly from it

BLUR_SIDE = 9
SOLARIZE_LEVEL = 128
ATTEMPTS = 10  # to draw a box that fits, before the middle of the photo is taken


@dataclass(frozen=True)
class Jitter:
    """The four are applied in a random order."""

    brightness: Range
    contrast: Range
    saturation: Range
    hue: Range  # in turns
    chance: float = 1

    @staticmethod
    def within(
        brightness: float, contrast: float, saturation: float, hue: float, chance: float = 1
    ) -> "Jitter":
        first, second, third = ((1 - most, 1 + most) for most in (brightness, contrast, saturation))
        return Jitter(first, second, third, (-hue, hue), chance)

    @property
    def ranges(self) -> tuple[Range, ...]:
        return self.brightness, self.contrast, self.saturation, self.hue


@dataclass(frozen=True)
class Crop:
    """A random box resized to a square, and then the steps below, each with its chance."""

    side: int
    scale: Range = (0.08, 1)  # the box's share of the photo's area
    ratio: Range = (3 / 4, 4 / 3)  # its width over its height
    antialias: bool = True
    flip: float = 0.5
    jitter: Jitter = Jitter.within(0, 0, 0, 0, chance=0)  # noqa: RUF009 (it is frozen)
    gray: float = 0
    blur: float = 0
    sigma: Range = (0.1, 2)
    solarize: float = 0
    count: int = 1  # of such crops from each photo

    def fixed(self) -> "Crop":
        """With nothing left to chance but the jitter's order, so that results can be compared."""
        return replace(
            self,
            scale=(1, 1),
            ratio=(1, 1),
            flip=1,
            jitter=Jitter((1.1, 1.1), (0.8, 0.8), (1.2, 1.2), (0.03, 0.03)),
            gray=float(self.gray > 0),
            blur=float(self.blur > 0),
            sigma=(1.5, 1.5),
            solarize=float(self.solarize > 0),
        )

    def boxes(self, sizes: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
        """A row of (top, left, bottom, right) for each of (height, width), with torchvision's
        distribution. It is for the peers that have no such call."""
        shape = len(sizes), ATTEMPTS
        areas = sizes.prod(1, keepdims=True) * random.uniform(*self.scale, shape)
        ratios = np.exp(random.uniform(math.log(self.ratio[0]), math.log(self.ratio[1]), shape))
        tried = np.sqrt(np.stack([areas / ratios, areas * ratios], 2)).round()
        fits = (tried <= sizes[:, None]).all(2)
        first, found = tried[np.arange(len(sizes)), fits.argmax(1)], fits.any(1, keepdims=True)
        largest = np.minimum(sizes, (sizes[:, ::-1] * [1 / self.ratio[0], self.ratio[1]]).round())
        sides = np.where(found, first, largest).astype(np.int64)
        corners = np.where(found, random.integers(sizes - sides + 1), (sizes - sides) // 2)
        return np.hstack([corners, corners + sides])


@dataclass(frozen=True)
class Recipe:
    """Each crop gives a normalised, planar batch of f16."""

    crops: tuple[Crop, ...]
    with_8k: bool = False  # one photo of each list is 7680×4320

    def fixed(self) -> "Recipe":
        return replace(self, crops=tuple(crop.fixed() for crop in self.crops))
