"""The transforms that neither move pixels nor know about colour."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._axes import Array
from .._dtypes import FLOATS, DType, as_dtype
from ._arguments import (
    Setting,
    flag,
    for_images_and_masks,
    interval,
    pair_of_sides,
    positive_interval,
    reals,
    share,
)
from ._colour import white_of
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


def _kernel_size(value: Any, name: str) -> tuple[int, int]:
    width, height = pair_of_sides(value, name)
    if width * height % 2 == 0 or max(width, height) > (2047 if width == height else 63):
        raise ValueError(
            f"`{name}` is {value!r}, but must be odd, and at most 2,047, or 63 if its sides differ"
        )
    return width, height


def _sigmas(value: Any, name: str) -> tuple[float, ...]:
    return positive_interval((reals(value, name, (1, 2)) * 2)[:2], name)


class GaussianBlur(Transform):
    """Blurs with a kernel of that (width, height), whose sigma each image draws."""

    kernel_size = Setting(_kernel_size)
    sigma = Setting(_sigmas)

    def __init__(
        self, kernel_size: int | Sequence[int], sigma: float | Sequence[float] = (0.1, 2.0)
    ) -> None:
        super().__init__()
        self.kernel_size, self.sigma = kernel_size, sigma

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


def _colour_or_random(value: Any, name: str) -> tuple[float, ...] | str:
    if isinstance(value, str) and value != "random":
        raise ValueError(f'`{name}` is {value!r}; use numbers or "random"')
    return value if isinstance(value, str) else reals(value, name)


class RandomErasing(Transform):
    """With probability `p`, fills a rectangle with `value`, or if that is "random" with noise.

    `scale` bounds its share of the area, and `ratio` its height over its width. Masks and boxes
    stay as they are.
    """

    p = Setting(share)
    scale = Setting(interval, 0, 1)
    ratio = Setting(positive_interval)
    value = Setting(_colour_or_random)
    inplace = Setting(flag)

    def __init__(
        self,
        p: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: float | Sequence[float] | str = 0.0,
        inplace: bool = False,
    ) -> None:
        super().__init__()
        self.p, self.scale, self.ratio, self.value, self.inplace = p, scale, ratio, value, inplace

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


def _types(value: Any, name: str) -> DType | dict[str, DType | None]:
    if not isinstance(value, dict):
        return as_dtype(value)
    types = zip(("Image", "Mask"), for_images_and_masks(value, name, None), strict=True)
    return {kind: None if each is None else as_dtype(each) for kind, each in types}


class ToDtype(Transform):
    """Converts the images, and with `scale` keeps their brightness. A dict may name a type for the
    masks too, whose values are never scaled."""

    dtype = Setting(_types)
    scale = Setting(flag)

    def __init__(self, dtype: Any, scale: bool = False) -> None:
        super().__init__()
        self.dtype, self.scale = dtype, scale

    def _plan(self, program: Program) -> None:
        dtype, for_masks = for_images_and_masks(self.dtype, "dtype", None)
        white = program.white
        if dtype and self.scale and white and dtype is not DType.bool:
            # As `convert` does it. But after a transform of colour, `x` no longer knows its white.
            program.add(lambda x, _: (x.cast("f64") * white_of(dtype) / white).cast(dtype))
        elif dtype and self.scale:
            program.add(lambda x, _: x.convert(dtype))
        elif dtype:
            program.add(lambda x, _: x.astype(dtype))
        if dtype and (self.scale or dtype is not program.dtype):
            program.dtype, program.white = dtype, None
        if for_masks and program.mask_dtype:
            program.mask_steps.append(lambda x, _: x.astype(for_masks))
            program.mask_dtype = for_masks


def _divisors(value: Any, name: str) -> tuple[float, ...]:
    found = reals(value, name)
    if 0 in found:
        raise ValueError(f"`{name}` is {value!r}, which would divide by 0")
    return found


class Normalize(Transform):
    """(x - mean) / std, with a number of each for every channel. The images must be floats."""

    mean = Setting(reals)
    std = Setting(_divisors)
    inplace = Setting(flag)

    def __init__(self, mean: Sequence[float], std: Sequence[float], inplace: bool = False) -> None:
        super().__init__()
        self.mean, self.std, self.inplace = mean, std, inplace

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
