"""Loops in plain C, as a user would write them by hand. NumPy only holds their arrays."""

from .numpy import NumPy


class PlainC(NumPy):
    def __init__(self, device: str, threads: int) -> None:
        super().__init__(device, threads)
        self.version = "built with the benchmark"
