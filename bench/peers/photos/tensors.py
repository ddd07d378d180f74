"""What the contestants share whose photos are PyTorch's tensors, of (C, H, W)."""

import time
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...cases import Case
from ...data import Array
from ...jobs import MEAN, SCALE
from ...recipes import BLUR_SIDE, SOLARIZE_LEVEL, Crop
from ..pytorch import take_device
from .pool import PhotoPeer

PROFILED_CALLS = 8


class TensorPeer(PhotoPeer):
    def __init__(self, device: str, threads: int) -> None:
        self.stream, self.device = take_device(device, threads)

    def upload(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def photo(self, pixels: Tensor, planar: bool) -> Tensor:
        """torchvision's decoders give packed pixels on the CPU, and planes on CUDA."""
        if planar:
            return pixels.permute(2, 0, 1).contiguous()
        return pixels.clone(memory_format=torch.contiguous_format).permute(2, 0, 1)

    def download(self, batch: Any) -> Array:
        return np.asarray(torch.from_dlpack(batch).cpu().numpy())

    def unload(self) -> None:
        super().unload()
        if self.stream:
            torch.cuda.empty_cache()

    def profile(self, case: Case) -> dict[str, float]:
        """For one call on CUDA: the host's time, and what PyTorch's profiler sees on the card.
        The profiler slows every later launch of this process."""
        with self.loaded(case, slots=2):
            start = time.perf_counter()
            self.queue(PROFILED_CALLS)
            totals = {"host µs": (time.perf_counter() - start) * 1e6}
            self.wait()
            with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as seen:
                self.queue(PROFILED_CALLS)
                self.wait()
        work = [each for each in seen.events() if each.device_type.name == "CUDA"]
        if kernels := [each for each in work if not each.name.startswith(("Memcpy", "Memset"))]:
            totals["kernel µs"] = sum(each.time_range.elapsed_us() for each in kernels)
            totals["launches"], totals["copies"] = len(kernels), len(work) - len(kernels)
        return {name: total / PROFILED_CALLS for name, total in totals.items()}


def random_steps(transforms: ModuleType, crop: Crop) -> list[Any]:
    """From torchvision.transforms.v2, or from a module with its names."""

    def sometimes(step: Any, chance: float) -> list[Any]:
        if chance == 1:
            return [step]
        return [transforms.RandomApply([step], p=chance)] if chance else []

    return [
        transforms.RandomResizedCrop(crop.side, crop.scale, crop.ratio, antialias=crop.antialias),
        transforms.RandomHorizontalFlip(crop.flip),
        *sometimes(transforms.ColorJitter(*crop.jitter.ranges), crop.jitter.chance),
        *([transforms.RandomGrayscale(crop.gray)] if crop.gray else []),
        *sometimes(transforms.GaussianBlur(BLUR_SIDE, crop.sigma), crop.blur),
        *([transforms.RandomSolarize(SOLARIZE_LEVEL, crop.solarize)] if crop.solarize else []),
    ]


def last_steps(transforms: ModuleType) -> list[Any]:
    mean, deviation = [level / 255 for level in MEAN], [1 / (255 * scale) for scale in SCALE]
    return [transforms.ToDtype(torch.float16, scale=True), transforms.Normalize(mean, deviation)]
