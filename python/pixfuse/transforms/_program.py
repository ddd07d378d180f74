"""What a transform becomes for a kind of image: instructions that draw each image's numbers, which
python/src/draws.c describes and runs, and steps that use those numbers in a fused function."""

import array
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .. import _core
from .._axes import Array
from .._compound import run_fused
from .._core import Batch, Image
from .._dtypes import FLOATS, DType
from ._arguments import Fill
from ._boxes import Boxes

_NUMBERS = 0  # the table that all the steps share, so that it is sent to a device only once


def _as_samples(numbers: Sequence[float], dtype: DType | None) -> Sequence[float] | float:
    """Integers drop a fraction, as in torchvision."""
    samples = numbers if dtype in FLOATS else tuple(map(int, numbers))
    return samples if len(samples) > 1 else samples[0]


def _as_image(table: bytes, *shape: int) -> Image:
    return _core.borrow(memoryview(table).cast("f", shape), "hwc", False, True, None, None)


def _first_difference(sizes: bytes, others: bytes) -> tuple[int, str, str]:
    """The first image whose size in two tables differs, and both sizes in words."""
    a, b = array.array("f", sizes), array.array("f", others)
    image = next(i for i in range(len(a)) if a[i] != b[i]) // 2
    own, other = (f"{x[2 * image]:.0f} wide and {x[2 * image + 1]:.0f} high" for x in (a, b))
    return image, own, other


def _check_size_is_common(raw: Sequence[bytes], table: int, advice: str) -> None:
    first = raw[table][:8] * (len(raw[table]) // 8)
    if raw[table] != first:
        image, own, other = _first_difference(raw[table], first)
        raise ValueError(f"images[{image}] becomes {own}, but images[0] {other}; {advice}")


def _check_size_is_kept(raw: Sequence[bytes], before: int, after: int) -> None:
    if raw[before] != raw[after]:
        image, old, new = _first_difference(raw[before], raw[after])
        raise ValueError(
            f"RandomApply must keep each image's size, but images[{image}] is {old} without its "
            f"transforms, and {new} with them"
        )


class Draws:
    """The tables of one call, as its steps see them."""

    def __init__(self, sizes: dict[int, bytes], tables: dict[int, Array]) -> None:
        self.sizes, self.tables = sizes, tables

    def number(self, column: int) -> Array:
        """(N, 1, 1, 1), which broadcasts against the images."""
        return self.tables[_NUMBERS].slice("channels", column, 1)

    def size(self, table: int) -> tuple[int, int]:
        """The width and height that all the images have there."""
        width, height = array.array("f", self.sizes[table])
        return int(width), int(height)


Step = Callable[[Array, Draws], Array]


class Steps(list[Step]):
    """They can run as a fused function, which is traced again only for another kind of call."""

    _recorded: tuple[dict[int, bytes], object] | None = None

    def run(self, x: Image | Batch, draws: Draws, out: Any) -> Any:
        """The result is planar, and a batch."""
        arguments, recorded = (x, *draws.tables.values()), self._recorded
        if recorded and recorded[0] == draws.sizes:
            result = _core.replay(recorded[1], arguments, out, "chw")
            if result is not None:
                return result

        def fused(x: Array, *tables: Array) -> Array:
            traced = Draws(draws.sizes, dict(zip(draws.tables, tables, strict=True)))
            return self.apply(_core.arrange(x, "nhwc", "nhwc"), traced)

        recording = _core.record(fused, arguments)
        if recording is not None:
            self._recorded = draws.sizes, recording
        return run_fused(fused, *arguments, out=out, layout="chw")

    def apply(self, x: Array, draws: Draws) -> Array:
        """`x` has its channels last, whatever their order in memory."""
        for step in self:
            x = step(x, draws)
        return x


class Program:
    """Transforms add to it in turn. Its attributes describe the images after the steps so far."""

    def __init__(self, first: Image, mask_dtype: DType | None, seed: int) -> None:
        self.dtype, self.channels, self.white = first.dtype, first.num_channels, first.white
        self.alpha, self.mask_dtype = first.alpha, mask_dtype
        self.is_mixed = True  # if they came as a list; the steps are the same for any batch
        self.needs_mixed_input = False
        self.seed = seed  # of the instructions to come
        self.image_steps, self.mask_steps = Steps(), Steps()
        self.final_size = 0  # its table, once the program is finished
        self._instructions: list[tuple[Any, ...]] = []
        self._widths = [0]
        self._lists: list[int] = []
        self._common_sizes: list[int] = []
        self._checks: list[Callable[[Sequence[bytes]], None]] = []
        self._step_count = 0

    def check_channels(self, numbers: Sequence[float], name: str) -> None:
        """There must be one number, or one for each channel."""
        if len(numbers) not in (1, self.channels):
            raise ValueError(
                f"{name} has {len(numbers)} numbers, but the images have {self.channels} channels"
            )

    def colour(self, numbers: Sequence[float], name: str) -> Sequence[float] | float:
        """The numbers as samples of the images."""
        self.check_channels(numbers, name)
        return _as_samples(numbers, self.dtype)

    def fills(self, fill: Fill) -> tuple[Any, Any]:
        """That of the images, and that of the masks."""
        return self.colour(fill.images, "`fill`"), _as_samples(fill.masks, self.mask_dtype)

    # ---- Instructions ----

    def draw(self, name: str, *arguments: float, results: int = 0) -> int:
        """Gives the column of its first result, for Draws.number."""
        column = self._widths[_NUMBERS]
        self._widths[_NUMBERS] += results
        self._instructions.append((name, self.seed, arguments, _NUMBERS, column, results))
        return column

    def _draw_table(self, name: str, arguments: tuple[float, ...], results: int) -> int:
        table = len(self._widths)
        self._widths.append(results)
        self._instructions.append((name, self.seed, arguments, table, 0, results))
        return table

    def draw_list(self, name: str, *arguments: float, results: int) -> int:
        """Gives the key in Draws.tables of a list of boxes or matrices."""
        self._lists.append(self._draw_table(name, arguments, results))
        return self._lists[-1]

    def common_size(self, advice: str, sizes: int | None = None) -> int:
        """Gives a table for Draws.size. It is an error if the images' sizes differ at this point,
        or in an earlier table of `sizes`."""
        table = self._draw_table("size", (), 2) if sizes is None else sizes
        self._common_sizes.append(table)
        self._checks.append(lambda raw: _check_size_is_common(raw, table, advice))
        return table

    # ---- Steps ----

    def add(self, for_images: Step, for_masks: Step | None = None) -> None:
        self._step_count += 1
        self.image_steps.append(for_images)
        if for_masks:
            self.mask_steps.append(for_masks)

    def note_resize(self) -> None:
        """But for u8, a resize rounds otherwise on mixed sizes than on an ordinary batch. So that a
        list and a stack give the same bits, both must then come as mixed sizes."""
        self.needs_mixed_input |= self.is_mixed and self.dtype is not DType.u8

    def is_untouched(self) -> bool:
        """Whether the next step would get the caller's own images."""
        return self._step_count == 0

    def make_ordinary(self, size: int) -> None:
        """Turns a batch of mixed sizes, which have become one common size, into an ordinary one."""

        def step(x: Array, draws: Draws) -> Array:
            return x.crop(0, 0, *draws.size(size))

        self.add(step, step)
        self.is_mixed = False

    @contextlib.contextmanager
    def sometimes(self, p: float) -> Iterator[None]:
        """What is added meanwhile applies to each image with that probability."""
        before, place = self._draw_table("size", (), 2), len(self._instructions)
        flag = self.draw("chance", p, 0, results=1)
        outer, was_mixed = (self.image_steps, self.mask_steps), self.is_mixed
        types = self.dtype, self.mask_dtype
        self.image_steps, self.mask_steps = Steps(), Steps()
        yield
        for_images, for_masks = self.image_steps, self.mask_steps
        self.image_steps, self.mask_steps = outer
        if types != (self.dtype, self.mask_dtype):
            raise ValueError("RandomApply must keep the type; move ToDtype out of it")
        name, seed, _, *results = self._instructions[place]
        self._instructions[place] = name, seed, (p, len(self._instructions) - place - 1), *results
        after = self._draw_table("size", (), 2)
        self._checks.append(lambda raw: _check_size_is_kept(raw, before, after))
        if was_mixed and not self.is_mixed:
            advice = "resize them before a RandomApply that crops or resizes"
            self.make_ordinary(self.common_size(advice, before))

        def chosen(steps: Steps) -> Step:
            def step(x: Array, draws: Draws) -> Array:
                return _core.where(draws.number(flag), steps.apply(x, draws), x)

            return step

        self.add(chosen(for_images), chosen(for_masks) if for_masks else None)

    def finish(self) -> None:
        self.final_size = self.common_size(
            "a batch has one size, so add RandomResizedCrop, a crop, or Resize to two sides"
        )
        if self.is_mixed:
            self.make_ordinary(self.final_size)

    # ---- Running ----

    def run_draws(self, sizes: bytes, indices: Any, epoch: int, boxes: Boxes | None) -> Draws:
        """It moves the boxes too."""
        rows, counts = (boxes.rows, boxes.counts) if boxes else (bytearray(), b"")
        raw = _core.draw(self._instructions, self._widths, sizes, indices, epoch, rows, counts)
        for check in self._checks:
            check(raw)
        count = len(sizes) // 8
        tables = {i: _as_image(raw[i], count, self._widths[i]) for i in self._lists}
        if raw[_NUMBERS]:
            tables[_NUMBERS] = _as_image(raw[_NUMBERS], count, 1, 1, self._widths[_NUMBERS])
        return Draws({i: raw[i][:8] for i in self._common_sizes}, tables)
