"""The sweep's peers. Each is imported only in its own process."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    place: str  # its module and class
    home: str  # the kind of device on which it runs unless it is asked for by name
    fuses: bool = False
    compiles: bool = False  # so slowly that it gets a process for each core, and must be asked for


PEERS = {
    "OpenCV": Peer("opencv.OpenCv", "cpu"),
    "NumPy": Peer("numpy.NumPy", "cpu"),
    "C": Peer("plain.PlainC", "cpu", fuses=True),
    "NPP": Peer("npp.Npp", "cuda"),
    "CV-CUDA": Peer("cvcuda.CvCuda", "cuda"),
    "PyTorch": Peer("pytorch.Torch", "cuda"),
    "torch.compile": Peer("pytorch.CompiledTorch", "cuda", fuses=True, compiles=True),
}
