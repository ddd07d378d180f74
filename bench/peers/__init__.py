"""The contestants. Each is imported only in its own process."""

import importlib
from dataclasses import dataclass

from .contestant import Contestant, Unsupported


@dataclass(frozen=True)
class Peer:
    module: str
    class_name: str  # none if it has only the jobs on photos, whose contestants are in photos/
    home: str  # the kind of device on which it runs unless it is asked for by name
    compilers: int = 0  # how many processes share its compiling for a GPU
    threaded: bool = True
    jobs: str = "others filters"  # the kinds that it takes part in; also channels, warps and so on


_TORCH_JOBS = "others filters channels warps tracking"

PEERS = {
    "pixfuse": Peer("pixfuse", "Pixfuse", "", compilers=7),
    "NPP": Peer("npp", "Npp", "cuda", jobs="others filters warps"),
    "CV-CUDA": Peer("cvcuda", "CvCuda", "cuda", jobs="others filters warps photos"),
    "torch.compile": Peer("pytorch", "CompiledTorch", "cuda", compilers=11, jobs=_TORCH_JOBS),
    "JAX": Peer("jax", "Jax", "cuda", compilers=3, jobs="others"),
    "PyTorch": Peer("pytorch", "Torch", "cuda", jobs=_TORCH_JOBS),
    "torchvision": Peer("torchvision", "", "cuda", jobs="photos"),
    "CuPy": Peer("cupy", "CuPy", "cuda", compilers=2),
    "kornia": Peer("kornia", "Kornia", "cuda", compilers=1, jobs="filters"),
    "OpenCV": Peer("opencv", "OpenCv", "cpu", jobs="others filters warps photos"),
    "NumPy": Peer("numpy", "NumPy", "cpu", threaded=False, jobs="others channels"),
    "plain C": Peer("plain", "PlainC", "", threaded=False, jobs="tracking"),
    "scikit-image": Peer("skimage", "ScikitImage", "cpu", threaded=False, jobs="filters"),
}


def start(name: str, device: str, threads: int) -> Contestant:
    peer = PEERS[name]
    if not peer.class_name:
        raise Unsupported
    module = importlib.import_module(f".{peer.module}", __name__)
    contestant: Contestant = getattr(module, peer.class_name)(device, threads)
    return contestant
