"""What all transforms share: a call, which plans a program and runs it."""

import sys
from typing import Any

from .._arrays import DYNAMO, is_being_compiled, outside_graph
from .._core import Image
from .._dtypes import DType
from ._arguments import unsigned
from ._boxes import Boxes
from ._inputs import Inputs
from ._numbering import Numbering, pack_indices, random_bits
from ._program import Program


class _Programs(dict[tuple[Any, ...], tuple[object, Program]]):
    """For each kind of input: a version of the transform, and its program. A copy starts empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Programs, ()


class Transform:
    """The base of every transform. One that is called by itself has a seed drawn for it."""

    def __init__(self) -> None:
        self._seed = random_bits()
        self._numbering = Numbering()
        self._programs = _Programs()

    def __init_subclass__(cls) -> None:
        for name in "forward", "transform", "make_params":  # what torchvision's subclasses override
            if name in vars(cls):
                raise TypeError(
                    f"{cls.__name__}.{name} would never be called, as the transforms of pixfuse "
                    "are fused; do that work before or after them"
                )

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        super().__setattr__("_edit", object())

    def _version(self) -> object:
        """It compares equal for as long as nothing in the transform is changed."""
        return id(self), self.__dict__.get("_edit")

    def _check(self) -> None:
        """Refuses attributes that do not go together. A new program waits for this, and an
        assignment does not, so they may be changed one by one."""

    def _plan(self, program: Program) -> None:
        """Adds its instructions and its steps."""
        raise TypeError(f"{type(self).__name__} is not one of the transforms of pixfuse")

    def __call__(
        self,
        images: Any,
        *,
        masks: Any = None,
        boxes: Any = None,
        indices: Any = None,
        epoch: int = 0,
    ) -> Any:
        """Transforms a list of images of any sizes, a batch, or one image.

        Tensors are (C, H, W), and give a tensor on their device. All else is (H, W, C), and gives
        a planar Image. `masks` has a mask for each image, and `boxes` an (n, 4) array of xyxy.
        With either, the result is a tuple: the images, then the masks, then the boxes.

        An image's parameters depend only on the seed, `epoch`, and its number in `indices`.
        Without `indices`, images are numbered as they come.
        """
        if DYNAMO in sys.modules and is_being_compiled():
            return outside_graph(self._run, images, masks, boxes, indices, epoch)
        return self._run(images, masks, boxes, indices, epoch)

    def _program_for(self, first: Image, mask_dtype: DType | None) -> Program:
        kind = first.dtype, first.num_channels, first.white, first.alpha, mask_dtype
        version, kept = self._version(), self._programs.get(kind)
        if kept and kept[0] == version:
            return kept[1]
        self._check()
        program = Program(first, mask_dtype, self._seed)
        self._plan(program)
        program.finish()
        self._programs[kind] = version, program
        return program

    def _run(self, images: Any, masks: Any, boxes: Any, indices: Any, epoch: int) -> Any:
        pixels = Inputs(images, "images")
        labels = None if masks is None else pixels.read_masks(masks)
        moved = (
            None if boxes is None else Boxes([boxes] if pixels.is_single else boxes, len(pixels))
        )
        count = len(pixels)
        indices = self._numbering.take(count) if indices is None else pack_indices(indices, count)
        program = self._program_for(pixels.first, labels.first.dtype if labels else None)
        if program.needs_mixed_input:
            pixels.mix()
        draws = program.run_draws(pixels.sizes(), indices, unsigned(epoch, "epoch"), moved)
        size = draws.size(program.final_size)

        results = [pixels.run(program.image_steps, draws, size, program.dtype)]
        if labels and program.mask_dtype:
            masks = labels.run(program.mask_steps, draws, size, program.mask_dtype)
            results.append(masks if labels.has_channels else masks[..., 0, :, :])
        if moved:
            results.append(moved.unpack()[0] if pixels.is_single else moved.unpack())
        return tuple(results) if results[1:] else results[0]

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(shown)})"
