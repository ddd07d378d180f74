"""torchvision, in a loop over the photos. On a batch it would draw one setting for them all."""

from typing import Any

import torch
import torchvision
from torchvision.transforms import v2

from ...recipes import Recipe
from ..contestant import Unsupported
from .pool import Call
from .tensors import TensorPeer, last_steps, random_steps


class Peer(TensorPeer):
    version = str(torchvision.__version__)


def _looping(each: list[Any], together: list[Any], recipe: Recipe) -> Call:
    """`each` has a transform for each crop. The steps of `together` then run on the batch."""
    finish = v2.Compose([*together, v2.Identity()])
    return lambda photos: [
        finish(torch.stack([transform(photo) for photo in photos * crop.count]))
        for transform, crop in zip(each, recipe.crops, strict=True)
    ]


def evaluate(_peer: Peer, recipe: Recipe) -> Call:
    size = [recipe.crops[0].side] * 2
    return _looping([lambda photo: v2.functional.resize(photo, size)], last_steps(v2), recipe)


def augment(_peer: Peer, recipe: Recipe) -> Call:
    each = [v2.Compose(random_steps(v2, crop)) for crop in recipe.crops]
    return _looping(each, last_steps(v2), recipe)


def augment_by_each(peer: Peer, recipe: Recipe) -> Call:
    """Normalises each crop while it is in the CPU's cache."""
    if peer.stream:
        raise Unsupported
    each = [v2.Compose(random_steps(v2, crop) + last_steps(v2)) for crop in recipe.crops]
    return _looping(each, [], recipe)
