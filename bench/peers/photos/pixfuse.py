"""pixfuse, from Python and with default settings. Each call allocates its results."""

import importlib
import sys
from typing import Any

from ...jobs import MEAN, SCALE
from ...library import Device, build_folder
from ...recipes import Recipe
from .pool import KEPT_RESULTS, Call
from .tensors import TensorPeer, last_steps, random_steps


class Peer(TensorPeer):
    warm_up = KEPT_RESULTS + 1  # until memory is reused

    def __init__(self, device: str, threads: int) -> None:
        super().__init__(device, threads)
        self.version = Device(device, threads).description
        sys.path.insert(0, str(build_folder() / "python"))
        self.package = importlib.import_module("pixfuse")
        self.package.set_num_threads(threads)


def evaluate(peer: Peer, recipe: Recipe) -> Call:
    pf, side = peer.package, recipe.crops[0].side

    def prepare(images: Any) -> Any:
        return ((images.resize(side, side) - MEAN) * SCALE).cast(pf.f16)

    fused = pf.fuse(prepare)
    return lambda photos: [fused(pf.batch(photos, layout="chw"), layout="chw")]


def augment(_peer: Peer, recipe: Recipe) -> Call:
    transforms = importlib.import_module("pixfuse.transforms")
    composed = [
        (transforms.Compose(random_steps(transforms, crop) + last_steps(transforms), seed=7), crop)
        for crop in recipe.crops
    ]
    return lambda photos: [transform(photos * crop.count) for transform, crop in composed]
