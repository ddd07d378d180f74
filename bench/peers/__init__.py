"""The contestants. Each is imported only in its own process."""

import importlib
from dataclasses import dataclass

from .contestant import Contestant


@dataclass(frozen=True)
class Peer:
    module: str
    class_name: str
    home: str  # the kind of device on which it runs unless it is asked for by name
    compilers: int = 0  # how many processes share its compiling for a GPU
    threaded: bool = True
    filters: bool = True  # it takes part in the jobs that filter
    channels: bool = False  # in those on many channels
    others: bool = True  # and in the rest


PEERS = {
    "pixfuse": Peer("pixfuse", "Pixfuse", "", compilers=6),
    "NPP": Peer("npp", "Npp", "cuda"),
    "CV-CUDA": Peer("cvcuda", "CvCuda", "cuda", others=False),
    "torch.compile": Peer("pytorch", "CompiledTorch", "cuda", compilers=11, channels=True),
    "JAX": Peer("jax", "Jax", "cuda", compilers=3, filters=False),
    "PyTorch": Peer("pytorch", "Torch", "cuda", channels=True),
    "CuPy": Peer("cupy", "CuPy", "cuda", compilers=2),
    "kornia": Peer("kornia", "Kornia", "cuda", compilers=1, others=False),
    "OpenCV": Peer("opencv", "OpenCv", "cpu"),
    "NumPy": Peer("numpy", "NumPy", "cpu", threaded=False, filters=False, channels=True),
    "scikit-image": Peer("skimage", "ScikitImage", "cpu", threaded=False, others=False),
}


def start(name: str, device: str, threads: int) -> Contestant:
    peer = PEERS[name]
    module = importlib.import_module(f".{peer.module}", __name__)
    contestant: Contestant = getattr(module, peer.class_name)(device, threads)
    return contestant
