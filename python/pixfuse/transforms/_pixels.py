"""The transforms that neither move pixels nor know about colour."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._axes import Array
from .._dtypes import FLOATS, as_dtype
from ._arguments import (
    for_images_and_masks,
    interval,
    pair_of_sides,
    positive_interval,
    reals,
    share,
)
from ._program import Draws, Program
from ._transform import Transform


def _check_inplace(transform: "Normalize | RandomErasing", program: Program) -> None:
    """After another transform, nobody can tell whether it is in place."""
    if transform.inplace and program.is_untouched():
        name = type(transform).__name__
        raise ValueError(f"{name} cannot change the caller's images; leave out `inplace`")


def _gaussian_row(sigma: Array, length: int) -> Array:
    offsets = sigma.resize(length, 1, "nearest").coord_x() - length // 2
    weights = ((offsets / sigma).square() * -0.5).exp()
    return weights / weights.sum(axis="x")


class GaussianBlur(Transform):
    """Blurs with a kernel of that (width, height), whose sigma each image draws."""

    def __init__(
        self, kernel_size: int | Sequence[int], sigma: float | Sequence[float] = (0.1, 2.0)
    ) -> None:
        super().__init__()
        width, height = self.kernel_size = pair_of_sides(kernel_size, "kernel_size")
        if width * height % 2 == 0 or max(width, height) > (2047 if width == height else 63):
            raise ValueError(
                f"`kernel_size` is {kernel_size!r}, but must be odd, and at most 2,047, or 63 if "
                "its sides differ"
            )
        self.sigma = positive_interval((reals(sigma, "sigma", (1, 2)) * 2)[:2], "sigma")

    def _plan(self, program: Program) -> None:
        column, dtype = program.draw("number", *self.sigma, results=1), program.dtype
        width, height = self.kernel_size

        def step(x: Array, draws: Draws) -> Array:
            sigma = draws.number(column)
            if width == height:
                return x.gaussian(sigma, width // 2)
            across, down = _gaussian_row(sigma, width), _gaussian_row(sigma, height).transpose()
            return x.correlate(across).correlate(down).cast(dtype)

        program.add(step)


class RandomErasing(Transform):
    """With probability `p`, fills a rectangle with `value`, or if that is "random" with noise.

    `scale` bounds its share of the area, and `ratio` its height over its width. Masks and boxes
    stay as they are.
    """

    def __init__(
        self,
        p: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: float | Sequence[float] | str = 0.0,
        inplace: bool = False,
    ) -> None:
        super().__init__()
        self.p, self.scale = share(p, "p"), interval(scale, "scale", 0, 1)
        self.ratio = positive_interval(ratio, "ratio")
        if isinstance(value, str) and value != "random":
            raise ValueError(f'`value` is {value!r}; use numbers or "random"')
        self.value = value if isinstance(value, str) else reals(value, "value")
        self.inplace = bool(inplace)

    def _plan(self, program: Program) -> None:
        _check_inplace(self, program)
        dtype, colour = program.dtype, None
        if not isinstance(self.value, str):
            colour = program.colour(self.value, "RandomErasing: `value`")

        def step(x: Array, draws: Draws) -> Array:
            left, top, right, bottom, seed = map(draws.number, range(first, first + 5))
            column, row = x.coord_x(), x.coord_y()
            inside = (column >= left) & (column < right) & (row >= top) & (row < bottom)
            value = x.noise(seed, "normal") if colour is None else colour
            return _core.where(inside, value, x).cast(dtype)

        with program.sometimes(self.p):
            first = program.draw("erase", *self.scale, *self.ratio, results=5)
            program.add(step)


class ToImage(Transform):
    """Does nothing, since every transform takes arrays and PIL images as they are."""

    def _plan(self, program: Program) -> None:
        pass


class ToDtype(Transform):
    """Converts the images, and with `scale` keeps their brightness. A dict may name a type for the
    masks too, whose values are never scaled."""

    def __init__(self, dtype: Any, scale: bool = False) -> None:
        super().__init__()
        types = for_images_and_masks(dtype, "dtype", None) if isinstance(dtype, dict) else None
        self.dtype, self._for_masks = (
            [None if each is None else as_dtype(each) for each in types]
            if types
            else [as_dtype(dtype), None]
        )
        self.scale = bool(scale)

    def _plan(self, program: Program) -> None:
        dtype, for_masks = self.dtype, self._for_masks
        if dtype and self.scale:
            program.add(lambda x, _: x.convert(dtype))
        elif dtype:
            program.add(lambda x, _: x.astype(dtype))
        if dtype and (self.scale or dtype is not program.dtype):
            program.dtype, program.white = dtype, None
        if for_masks and program.mask_dtype:
            program.mask_steps.append(lambda x, _: x.astype(for_masks))
            program.mask_dtype = for_masks


class Normalize(Transform):
    """(x - mean) / std, with a number of each for every channel. The images must be floats."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], inplace: bool = False) -> None:
        super().__init__()
        self.mean, self.std, self.inplace = reals(mean, "mean"), reals(std, "std"), bool(inplace)
        if 0 in self.std:
            raise ValueError(f"`std` is {std!r}, which would divide by 0")

    def _plan(self, program: Program) -> None:
        dtype = program.dtype
        if dtype not in FLOATS:
            raise TypeError(
                f"Normalize takes floats, not {dtype}; put ToDtype(float32, scale=True) before it"
            )
        _check_inplace(self, program)
        program.check_channels(self.mean, "Normalize: `mean`")
        program.check_channels(self.std, "Normalize: `std`")
        scales = [1 / each for each in self.std]
        program.add(lambda x, _: ((x - self.mean) * scales).cast(dtype))
