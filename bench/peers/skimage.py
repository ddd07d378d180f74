"""scikit-image, which has one thread. It takes part only in the jobs that filter."""

import skimage

from .numpy import NumPy


class ScikitImage(NumPy):
    def __init__(self, device: str, threads: int) -> None:
        super().__init__(device, threads)
        self.version = skimage.__version__
