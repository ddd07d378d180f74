"""PyTorch, eagerly and through torch.compile. Its caching allocator makes `out` needless."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from .. import data
from ..cases import Case
from ..data import Array
from ..jobs import MEAN, SCALE
from .arrays import ArrayPeer, Function, draw_outlines, sum_type
from .contestant import Absent, open_stream

_constants: dict[str, Tensor] = {}  # on the device, since a graph cannot capture an upload


class Torch(ArrayPeer):
    writes_out = False

    def __init__(self, device: str, threads: int) -> None:
        self.stream = open_stream(device)
        if device != "cpu" and not (self.stream and torch.cuda.is_available()):
            raise Absent(f"this build does not run on {device}")
        self.version = str(torch.__version__)
        self._device = torch.device("cpu")
        self._graph = None
        torch.set_grad_enabled(False)
        torch.set_num_threads(threads)
        if self.stream:
            self._device = torch.device("cuda", self.stream.index)
            torch.cuda.set_device(self._device)
            torch.cuda.set_stream(torch.cuda.ExternalStream(self.stream.handle.value))
        _constants.update(
            mean=self.upload(np.array(MEAN, np.float32)).view(3, 1, 1),
            scale=self.upload(np.array(SCALE, np.float32)).view(3, 1, 1),
            steps=self.upload(np.arange(data.LARGEST_RECTANGLE)),
            white=self.upload(np.full(3, 255, np.uint8)),
        )

    def upload(self, array: Array, repeats: int = 1) -> Tensor:
        # Few kernels take uint16, and these depths have the same bits in int16.
        tensor = torch.from_numpy(array.view(np.int16) if array.dtype == np.uint16 else array)
        return torch.cat([tensor.to(self._device)] * repeats)

    def clone(self, array: Tensor) -> Tensor:
        return array.clone()

    def download(self, array: Tensor) -> Array:
        return np.asarray(array.cpu().numpy())

    def unload(self) -> None:
        super().unload()
        self._graph = None
        if self.stream:
            torch.cuda.empty_cache()

    def capture(self, calls: int) -> Callable[[], None]:
        """Through PyTorch, whose allocator must know of the capture."""
        self._graph = graph = torch.cuda.CUDAGraph()
        graph.capture_begin(capture_error_mode="relaxed")
        try:
            self.queue(calls)
        finally:
            graph.capture_end()
        replay: Callable[[], None] = graph.replay
        return replay


class CompiledTorch(Torch):
    def __init__(self, device: str, threads: int) -> None:
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # several of these processes run at once
        super().__init__(device, threads)
        torch._dynamo.config.recompile_limit = 64  # one for each size; past it, it runs eagerly
        self._compiled: dict[str, Function] = {}

    def function(self, case: Case) -> Function:
        if case.job.key not in self._compiled:
            eager = super().function(case)
            self._compiled[case.job.key] = torch.compile(eager, dynamic=False, fullgraph=True)
        return self._compiled[case.job.key]


def all_stats(a: Tensor) -> Any:
    std, mean = torch.std_mean(a, correction=0)
    l1, l2 = torch.linalg.vector_norm(a, 1), torch.linalg.vector_norm(a)
    return mean, std, *min_and_max(a), l1, l2, _count((a >= 1.5) & (a <= 3.5))


def _count(flags: Tensor) -> Tensor:
    return flags.sum(dtype=torch.int32)


def max_and_sum(a: Tensor, b: Tensor) -> Any:
    return sum_u8(torch.maximum(a, b))


def depth_error(a: Tensor, b: Tensor) -> Any:
    z = a * 0.001
    valid = (z >= 0.3) & (z <= 8)
    e = z.sub_(b).abs_().mul_(valid)
    count = _count(valid)
    return count, e.sum() / count, torch.linalg.vector_norm(e) / count.sqrt(), e.max()


def median(a: Tensor) -> Any:
    return a.median()


def _normalised(frames: Tensor, out: Tensor, antialias: bool) -> Tensor:
    floats = frames.permute(0, 3, 1, 2).float()
    small = interpolate(floats, out.shape[2:], mode="bilinear", antialias=antialias)
    return small.sub_(_constants["mean"]).mul_(_constants["scale"]).contiguous()


def preprocess(frames: Tensor, out: Tensor) -> Any:
    return _normalised(frames, out, antialias=False)


def preprocess_antialiased(frames: Tensor, out: Tensor) -> Any:
    return _normalised(frames, out, antialias=True)


def sum_u8(a: Tensor) -> Any:
    return a.sum(dtype=sum_type(a, torch.int32, torch.int64))


def sum_rgb(a: Tensor) -> Any:
    return a.sum(0, dtype=torch.int32).sum(0)


def sum_f32(a: Tensor) -> Any:
    return a.sum()


def min_and_max(a: Tensor) -> Any:
    flat = a.flatten()
    (lowest, lowest_at), (highest, highest_at) = flat.min(0), flat.max(0)
    return lowest, highest, lowest_at, highest_at


def count_in_range(a: Tensor) -> Any:
    return _count((a >= 64) & (a <= 191))


def count_nonzero(a: Tensor) -> Any:
    return _count(a != 0)


def histogram(a: Tensor) -> Any:
    """bincount would wait for the largest sample."""
    return torch.histc(a.float(), 256, 0, 256)


def absdiff(a: Tensor, b: Tensor, _out: Tensor) -> Any:
    return torch.maximum(a, b).sub_(torch.minimum(a, b))


def gray(a: Tensor, _out: Tensor) -> Any:
    red, green, blue = a.unbind(2)
    return (red * 0.299).add_(green, alpha=0.587).add_(blue, alpha=0.114).round_().byte()


def lut(a: Tensor, table: Tensor, _out: Tensor) -> Any:
    return table[a.int()]


def resize_nearest(a: Tensor, out: Tensor) -> Any:
    small = interpolate(a[None].permute(0, 3, 1, 2), out.shape[:2], mode="nearest-exact")
    return small[0].permute(1, 2, 0)


def resize_linear(a: Tensor, out: Tensor) -> Any:
    small = interpolate(a[None].permute(0, 3, 1, 2).float(), out.shape[:2], mode="bilinear")
    return small.round_().byte()[0].permute(1, 2, 0)


def rectangles(a: Tensor, rects: Tensor) -> Any:
    return draw_outlines(a, rects, _constants["steps"], _constants["white"])
