"""CV-CUDA, on PyTorch's tensors, which it must wrap in each call as we do.

Each photo gets its own box and flip. The colour steps take one setting for a whole batch, so that
is all that they draw.
"""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import cvcuda
import numpy as np
import torch
from cvcuda import Border, ColorConversion, Format, Interp
from torch import Tensor

from ...jobs import MEAN, SCALE
from ...recipes import BLUR_SIDE, SOLARIZE_LEVEL, Crop, Recipe
from ..contestant import Absent
from .pool import Call
from .tensors import TensorPeer

Step = Callable[..., Any]  # takes the output and then the input
Wrap = Callable[["Peer", list[Tensor]], Any]


class Peer(TensorPeer):
    version = str(cvcuda.__version__)

    def __init__(self, device: str, threads: int) -> None:
        super().__init__(device, threads)
        if not self.stream:
            raise Absent("it runs on CUDA only")
        self._handle = self.stream.handle.value
        self._current = cvcuda.as_stream(self._handle)
        self._current.__enter__()  # for as long as the process lives

    @property
    def planar(self) -> bool:
        return self.case.job.inputs[0].planar

    @property
    def format(self) -> Any:
        return Format.RGB8p if self.planar else Format.RGB8

    def photo(self, pixels: Tensor, planar: bool) -> Tensor:
        """It reads a tensor's axes in the order that they have in memory."""
        photo = super().photo(pixels, planar)
        return photo if planar else photo.permute(1, 2, 0)

    def describe(self, tensors: list[Tensor], type_code: str = "|u1") -> list[SimpleNamespace]:
        """Quicker than PyTorch's own descriptions, and these name their stream. Unless an array
        does, every call on it waits for the whole device."""
        return [
            SimpleNamespace(
                owner=tensor,
                __cuda_array_interface__={
                    "version": 3,
                    "typestr": type_code,
                    "shape": tuple(tensor.shape),
                    "data": (tensor.data_ptr(), False),
                    "stream": self._handle,
                },
            )
            for tensor in tensors
        ]

    def tensor(self, batch: Tensor, planar: bool) -> Any:
        (array,) = self.describe([batch], "|u1" if batch.dtype == torch.uint8 else "<f2")
        return cvcuda.as_tensor(array, "NCHW" if planar else "NHWC")


def _wrap(peer: Peer, photos: list[Tensor]) -> Any:
    return cvcuda.as_images(peer.describe(photos), peer.format)


def _wrap_plainly(peer: Peer, photos: list[Tensor]) -> Any:
    return cvcuda.as_images(photos, peer.format)


class Batch:
    """The memory for one crop's results, allocated and wrapped once."""

    def __init__(self, peer: Peer, crop: Crop) -> None:
        count, side, self._planar = peer.case.size.batch * crop.count, crop.side, peer.planar

        def new(channels: int, planar: bool, dtype: Any = torch.uint8) -> Tensor:
            shape = (channels, side, side) if planar else (side, side, channels)
            return torch.empty((count, *shape), dtype=dtype, device=peer.device)

        first, self._result = new(3, peer.planar), new(3, True, torch.float16)
        self.images = _wrap(peer, list(first))  # a resize writes here
        self._turns = [peer.tensor(each, peer.planar) for each in (first, new(3, peer.planar))]
        self._gray = peer.tensor(new(1, peer.planar), peer.planar)
        self._planes = peer.tensor(new(3, True), True)
        self._halves = peer.tensor(self._result, True)

    def make_gray(self, out: Any, a: Any) -> None:
        cvcuda.cvtcolor_into(self._gray, a, ColorConversion.RGB2GRAY)
        cvcuda.cvtcolor_into(out, self._gray, ColorConversion.GRAY2RGB)

    def finish(self, steps: list[Step]) -> Tensor:
        """Runs the steps on what is in `images`, and normalises."""
        a, spare = self._turns
        for step in steps:
            step(spare, a)
            a, spare = spare, a
        planes = a if self._planar else cvcuda.reformat_into(self._planes, a)
        cvcuda.convertto_into(self._halves, planes)
        cvcuda.normalize_into(self._halves, self._halves, MEAN, SCALE)
        return self._result


def _evaluate(resize: Step, wrap: Wrap, peer: Peer, recipe: Recipe) -> Call:
    batch = Batch(peer, recipe.crops[0])

    def call(photos: list[Tensor]) -> list[Tensor]:
        resize(batch.images, wrap(peer, photos))
        return [batch.finish([])]

    return call


_hq_resize = functools.partial(cvcuda.hq_resize_into, antialias=True, interpolation=Interp.LINEAR)
_pillow_resize = functools.partial(cvcuda.pillowresize_into, interp=Interp.LINEAR)
_tv_resize = functools.partial(cvcuda.tvresize_into, interp=Interp.LINEAR, antialias=True)

evaluate = functools.partial(_evaluate, _hq_resize, _wrap)
evaluate_by_pillow = functools.partial(_evaluate, _pillow_resize, _wrap)
evaluate_by_tv = functools.partial(_evaluate, _tv_resize, _wrap)
evaluate_by_plain_wrapping = functools.partial(_evaluate, _pillow_resize, _wrap_plainly)


def _colour_steps(batch: Batch, crop: Crop, random: np.random.Generator) -> list[Step]:
    jitter, gray, blur, solarize = random.random(4).tolist()
    steps: list[Step] = []
    if jitter < crop.jitter.chance:
        brightness, contrast, saturation, hue = (random.uniform(*r) for r in crop.jitter.ranges)
        jitters: list[Step] = [
            lambda out, a: cvcuda.convertto_into(out, a, brightness),
            lambda out, a: cvcuda.adjust_contrast_into(out, a, contrast),
            lambda out, a: cvcuda.adjust_saturation_into(out, a, saturation),
            lambda out, a: cvcuda.adjust_hue_into(out, a, hue),
        ]
        steps += [jitters[index] for index in random.permutation(len(jitters))]
    if gray < crop.gray:
        steps.append(batch.make_gray)
    if blur < crop.blur:
        bell = (BLUR_SIDE,) * 2, (random.uniform(*crop.sigma),) * 2
        steps.append(lambda out, a: cvcuda.gaussian_into(out, a, *bell, Border.REFLECT101))
    if solarize < crop.solarize:
        steps.append(lambda out, a: cvcuda.solarize_into(out, a, float(SOLARIZE_LEVEL)))
    return steps


def _repeated(images: Any, count: int) -> Any:
    if count == 1:
        return images
    repeated = cvcuda.ImageBatchVarShape(len(images) * count)
    repeated.pushback(list(images) * count)
    return repeated


def _augment(wrap: Wrap, peer: Peer, recipe: Recipe) -> Call:
    batches = [Batch(peer, crop) for crop in recipe.crops]
    random, row_axis = np.random.default_rng(7), int(peer.planar)

    def call(photos: list[Tensor]) -> list[Tensor]:
        images, results = wrap(peer, photos), []
        shapes = np.fromiter((side for photo in photos for side in photo.shape), np.int64)
        sizes = shapes.reshape(-1, 3)[:, row_axis : row_axis + 2]
        for crop, batch in zip(recipe.crops, batches, strict=True):
            boxes = crop.boxes(np.tile(sizes, (crop.count, 1)), random)
            flipped = random.random((len(boxes), 1)) < crop.flip  # by a box that is reversed
            regions = list(map(tuple, np.where(flipped, boxes[:, [0, 3, 2, 1]], boxes).tolist()))
            source = _repeated(images, crop.count)
            _hq_resize(batch.images, source, roi=regions, antialias=crop.antialias)
            results.append(batch.finish(_colour_steps(batch, crop, random)))
        return results

    return call


augment = functools.partial(_augment, _wrap)
augment_by_plain_wrapping = functools.partial(_augment, _wrap_plainly)
