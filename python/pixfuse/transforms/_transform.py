"""What all transforms share: a call, which plans a program and runs it."""

import sys
from typing import Any

from .._arrays import DYNAMO, is_being_compiled, outside_graph
from ._arguments import unsigned
from ._boxes import Boxes
from ._inputs import Inputs
from ._numbering import Numbering, pack_indices, random_bits
from ._program import Program

_STILL_MIXED = "a batch has one size, so add RandomResizedCrop, a crop, or Resize to two sides"


class Transform:
    """The base of every transform. One that is called by itself has a seed drawn for it."""

    def __init__(self) -> None:
        self._seed = random_bits()
        self._numbering = Numbering()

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

    def _run(self, images: Any, masks: Any, boxes: Any, indices: Any, epoch: int) -> Any:
        pixels = Inputs(images, "images")
        labels = None if masks is None else pixels.read_masks(masks)
        moved = (
            None if boxes is None else Boxes([boxes] if pixels.is_single else boxes, len(pixels))
        )
        if indices is None:
            indices = self._numbering.take(len(pixels))
        indices, epoch = pack_indices(indices, len(pixels)), unsigned(epoch, "epoch")

        mask_dtype = labels.first.dtype if labels else None
        program = Program(pixels.first, mask_dtype, self._seed)
        self._plan(program)
        if program.needs_mixed_input:
            pixels.mix()
        sizes = program.common_size(_STILL_MIXED)
        if program.is_mixed:
            program.make_ordinary(sizes)
        draws = program.run_draws(pixels.sizes(), indices, epoch, moved)
        size = draws.size(sizes)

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
