"""kornia, on PyTorch's tensors. It takes part only in the jobs that filter."""

import kornia

from .pytorch import Torch


class Kornia(Torch):
    def __init__(self, device: str, threads: int) -> None:
        super().__init__(device, threads)
        self.version = kornia.__version__
