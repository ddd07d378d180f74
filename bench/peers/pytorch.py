"""PyTorch, eagerly and through torch.compile. Its caching allocator makes `out` needless."""

import functools
import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate, max_pool2d
from torch.nn.functional import pad as add_border

from .. import data
from ..cases import Case, Image, Job
from ..cuda import Stream
from ..data import Array
from ..geometry import SLIGHT, STEEP
from ..jobs import FARTHEST, MARGIN, MEAN, NEAREST, SCALE, THRESHOLDS
from .arrays import ArrayPeer, Function, draw_outlines, sum_type
from .contestant import Absent, Unsupported, open_stream

BT601, BT709 = (0.299, 0.114), (0.2126, 0.0722)  # the weights of red and blue in luma
LETTERBOX_FILL = 114
COMPILE_OPTIONS = {"assert_indirect_indexing": False}  # every index here is clamped already
EAGER_WAYS = ("max", "single_floats")  # compiled, they would be the plain way again

_constants: dict[str, Tensor] = {}  # on the device, since a graph cannot capture an upload


def take_device(device: str, threads: int) -> tuple[Stream | None, Any]:
    """Makes PyTorch work on a stream that we can time, and gives that and its own device."""
    stream = open_stream(device)
    if device != "cpu" and not (stream and torch.cuda.is_available()):
        raise Absent(f"this build does not run on {device}")
    torch.set_grad_enabled(False)
    torch.set_num_threads(threads)
    if not stream:
        return None, torch.device("cpu")
    torch.cuda.set_device(stream.index)
    torch.cuda.set_stream(torch.cuda.ExternalStream(stream.handle.value))
    return stream, torch.device("cuda", stream.index)


class Torch(ArrayPeer):
    writes_out = False

    def __init__(self, device: str, threads: int) -> None:
        self.stream, self._device = take_device(device, threads)
        self.version = str(torch.__version__)
        self._graph = None
        _constants.update(
            mean=self.upload(np.array(MEAN, np.float32)).view(3, 1, 1),
            scale=self.upload(np.array(SCALE, np.float32)).view(3, 1, 1),
            steps=self.upload(np.arange(data.LARGEST_RECTANGLE)),
            thresholds=self.upload(np.array(THRESHOLDS, np.float32)).view(3, 1),
            white=self.upload(np.full(3, 255, np.uint8)),
        )

    def upload(self, array: Array, repeats: int = 1) -> Tensor:
        # Few kernels take uint16, and these depths have the same bits in int16.
        tensor = torch.from_numpy(array.view(np.int16) if array.dtype == np.uint16 else array)
        return torch.cat([tensor.to(self._device)] * repeats)

    def clone(self, array: Tensor) -> Tensor:
        return array.clone()

    def view(self, array: Tensor, image: Image) -> Any:
        return super().view(array.view(torch.bfloat16) if image.type == "bf16" else array, image)

    def download(self, array: Tensor) -> Array:
        return np.asarray(array.cpu().numpy())

    def unload(self) -> None:
        super().unload()
        self._graph = None
        if self.stream:
            torch.cuda.empty_cache()

    def can_capture(self, job: Job) -> bool:
        """Picking out the valid samples waits for their number."""
        return super().can_capture(job) and self._function is not depth_scores_by_median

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
        torch._dynamo.config.recompile_limit = 256  # one for each size; past it, it runs eagerly
        self._compiled: dict[tuple[str, str], Function] = {}

    def function(self, case: Case) -> Function:
        eager = super().function(case)
        if eager in (depth_scores_by_median, crops_by_roi_align, decimate):
            raise Unsupported  # one waits for the device, and the others would call the same kernel
        if case.way in EAGER_WAYS:
            raise Unsupported
        if (key := (case.job.name, case.way)) not in self._compiled:
            self._compiled[key] = torch.compile(
                eager, dynamic=False, fullgraph=True, options=COMPILE_OPTIONS
            )
        return self._compiled[key]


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


def _rgb(y: Tensor, u: Tensor, v: Tensor, weights: tuple[float, float]) -> list[Tensor]:
    """From floats of limited range."""
    red, blue = weights
    to_red, to_blue = 2 * (1 - red) * 255 / 224, 2 * (1 - blue) * 255 / 224
    green = 1 - red - blue
    y, u, v = (y - 16).mul_(255 / 219), u - 128, v - 128
    chroma = u * (to_blue * blue / green) + v * (to_red * red / green)
    planes = y.add(v, alpha=to_red), y - chroma, y.add(u, alpha=to_blue)
    return [plane.clamp_(0, 255) for plane in planes]


def _decode(y: Tensor, uv: Tensor, weights: tuple[float, float], dtype: Any) -> list[Tensor]:
    """Chroma broadcasts over its 2×2 block."""
    blocks = y.unflatten(-1, (-1, 2)).unflatten(-3, (-1, 2)).to(dtype)
    u, v = uv.to(dtype)[..., None, :, None, :].unbind(-1)
    return [plane.reshape(y.shape) for plane in _rgb(blocks, u, v, weights)]


def _fitted(y: Tensor, out: Tensor) -> tuple[int, int]:
    scale = min(out.shape[2] / y.shape[1], out.shape[3] / y.shape[2])
    return round(y.shape[1] * scale), round(y.shape[2] * scale)


def _boxed(small: Tensor, out: Tensor) -> Tensor:
    rows, columns = out.shape[2] - small.shape[2], out.shape[3] - small.shape[3]
    margins = columns // 2, (columns + 1) // 2, rows // 2, (rows + 1) // 2
    boxed = add_border(small, margins, value=LETTERBOX_FILL)
    return boxed.sub_(_constants["mean"]).mul_(_constants["scale"]).half()


def nv12_letterbox_by_interpolate(y: Tensor, uv: Tensor, out: Tensor) -> Any:
    size, planes = _fitted(y, out), _decode(y, uv, BT709, torch.float16)
    small = [interpolate(plane[:, None], size, mode="bilinear") for plane in planes]
    return _boxed(torch.cat(small, 1), out)


def _centres(count: int, like: Tensor) -> Tensor:
    """Of that many pixels, from 0 to 1."""
    return (torch.arange(count, device=like.device) + 0.5) / count


def _bilinear(
    at: Callable[[Tensor, Tensor], Tensor], rows: Tensor, columns: Tensor, height: int, width: int
) -> Tensor:
    """Blends what at(row, column) gives around each position."""
    rows, columns = rows.clamp(0, height - 1), columns.clamp(0, width - 1)
    top, left = rows.int(), columns.int()
    bottom, right = (top + 1).clamp_(max=height - 1), (left + 1).clamp_(max=width - 1)
    upper = at(top, left).lerp(at(top, right), columns - left)
    lower = at(bottom, left).lerp(at(bottom, right), columns - left)
    return upper.lerp(lower, rows - top)


def nv12_letterbox_by_gathering(y: Tensor, uv: Tensor, out: Tensor) -> Any:
    """Converts only the pixels that the resize looks at."""
    channel = torch.arange(3, device=y.device).view(3, 1, 1)

    def at(row: Tensor, column: Tensor) -> Tensor:
        luma, chroma = y[:, None, row, column].float(), uv[:, None, row >> 1, column >> 1].float()
        red, green, blue = _rgb(luma, chroma[..., 0], chroma[..., 1], BT709)
        return torch.where(channel == 0, red, torch.where(channel == 1, green, blue))

    (_, height, width), size = y.shape, _fitted(y, out)
    rows, columns = _centres(size[0], y) * height - 0.5, _centres(size[1], y) * width - 0.5
    return _boxed(_bilinear(at, rows[:, None], columns[None], height, width), out)


def _positions(boxes: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
    """(N, H, 1) and (N, 1, W), from the corner of the frame."""
    left, top, width, height = boxes[:, None, None].unbind(3)
    rows = torch.addcmul(top, height, _centres(out.shape[1], boxes)[:, None])
    return rows, torch.addcmul(left, width, _centres(out.shape[2], boxes))


def crops_by_grid_sample(frame: Tensor, boxes: Tensor, out: Tensor) -> Any:
    """The crops are one tall image. They stay floats, which spares a pass."""
    rows, columns = _positions(boxes, out)
    rows, columns = rows * (2 / frame.shape[0]) - 1, columns * (2 / frame.shape[1]) - 1
    grid = torch.stack(torch.broadcast_tensors(columns, rows), 3).flatten(0, 1)[None]
    floats = frame.permute(2, 0, 1)[None].float()
    tall = grid_sample(floats, grid, padding_mode="border", align_corners=False)
    return tall[0].permute(1, 2, 0).unflatten(0, out.shape[:2])


def crops_by_roi_align(frame: Tensor, boxes: Tensor, out: Tensor) -> Any:
    """These stay floats too."""
    from torchvision.ops import roi_align

    corners = add_border(boxes, (1, 0))  # the first column is the index of the frame
    corners[:, 3:] += boxes[:, :2]
    floats = frame.permute(2, 0, 1)[None].to(torch.float32, memory_format=torch.contiguous_format)
    crops = roi_align(floats, corners, tuple(out.shape[1:3]), sampling_ratio=1, aligned=True)
    return crops.permute(0, 2, 3, 1)


def crops_by_gathering(frame: Tensor, boxes: Tensor, out: Tensor) -> Any:
    def at(row: Tensor, column: Tensor) -> Tensor:
        return frame[row[..., 0], column[..., 0]].float()

    rows, columns = _positions(boxes, out)
    crops = _bilinear(at, rows[..., None] - 0.5, columns[..., None] - 0.5, *frame.shape[:2])
    return crops.round_().byte()


def _turned_back(radians: float, a: Tensor) -> tuple[Tensor, Tensor]:
    """The row and the column that each pixel of a rotation looks at, from the centre."""
    y, x = (torch.arange(side, device=a.device) - (side - 1) / 2 for side in a.shape[:2])
    cos, sin = math.cos(radians), math.sin(radians)
    return x * sin + (y * cos)[:, None], x * cos - (y * sin)[:, None]


def _rotate_by_grid_sample(radians: float, a: Tensor, _out: Tensor) -> Any:
    rows, columns = _turned_back(radians, a)
    grid = torch.stack([columns.mul_(2 / a.shape[1]), rows.mul_(2 / a.shape[0])], 2)
    floats = grid_sample(a.permute(2, 0, 1)[None].float(), grid[None], align_corners=False)
    return floats[0].round_().byte().permute(1, 2, 0)


def _rotate_by_gathering(radians: float, a: Tensor, _out: Tensor) -> Any:
    def at(row: Tensor, column: Tensor) -> Tensor:
        return a[row[..., 0], column[..., 0]].float()

    height, width = a.shape[:2]
    rows, columns = (positions[..., None] for positions in _turned_back(radians, a))
    inside = (rows.abs() < height / 2) & (columns.abs() < width / 2)
    blend = _bilinear(at, rows + (height - 1) / 2, columns + (width - 1) / 2, height, width)
    return blend.mul_(inside).round_().byte()


rotate_by_grid_sample = functools.partial(_rotate_by_grid_sample, SLIGHT)
rotate_by_gathering = functools.partial(_rotate_by_gathering, SLIGHT)
rotate_steeply_by_grid_sample = functools.partial(_rotate_by_grid_sample, STEEP)
rotate_steeply_by_gathering = functools.partial(_rotate_by_gathering, STEEP)


def _scores(p: Tensor, t: Tensor, count: Any) -> Any:
    """A pixel where p is t adds nothing to the errors, but is within every threshold."""
    e = (p - t).abs_()
    relative, r = e / t, torch.maximum(p, t).div_(torch.minimum(p, t))
    beyond = (r >= _constants["thresholds"]).sum(1, dtype=torch.int32)
    sums = torch.stack([relative.sum(), (relative * e).sum()])
    norms = torch.stack([torch.linalg.vector_norm(e), torch.linalg.vector_norm(r.log_())])
    return sums / count, norms / count**0.5, 1 - beyond / count


def depth_scores_by_median(a: Tensor, b: Tensor) -> Any:
    (places,) = ((b >= NEAREST) & (b <= FARTHEST)).flatten().nonzero(as_tuple=True)
    p, t = a.take(places), b.take(places)
    return _scores(p.mul_(t.median() / p.median()), t, len(places))


def depth_scores_by_sorting(a: Tensor, b: Tensor) -> Any:
    """It never waits for the device, as picking out the valid samples and nanmedian both do."""
    p, t = a.flatten(), b.flatten()
    valid = (t >= NEAREST) & (t <= FARTHEST)
    count = valid.sum()
    middle = ((count - 1) >> 1)[None]
    medians = [torch.where(valid, x, math.inf).sort().values.gather(0, middle) for x in (p, t)]
    scaled = p * (medians[1] / medians[0])
    return _scores(torch.where(valid, scaled, 1), torch.where(valid, t, 1), count)


lidar_scores_by_median = depth_scores_by_median
lidar_scores_by_sorting = depth_scores_by_sorting


def _enlarged(logits: Tensor, out: Tensor) -> Tensor:
    return interpolate(logits, out.shape[1:], mode="bilinear")


def segment(logits: Tensor, out: Tensor) -> Any:
    return _enlarged(logits, out).argmax(1)


def segment_by_max(logits: Tensor, out: Tensor) -> Any:
    return _enlarged(logits, out).max(1).indices


def segment_by_packing(logits: Tensor, out: Tensor) -> Any:
    return segment(logits.contiguous(memory_format=torch.channels_last), out)


def segment_by_single_floats(logits: Tensor, out: Tensor) -> Any:
    """An image at a time, packed and in f32, which suits a CPU."""
    images = logits.to(torch.float32, memory_format=torch.channels_last).split(1)
    return torch.cat([segment_by_max(image, out) for image in images])


def segment_packed(logits: Tensor, out: Tensor) -> Any:
    return segment(logits.permute(0, 3, 1, 2), out)


def segment_packed_by_max(logits: Tensor, out: Tensor) -> Any:
    return segment_by_max(logits.permute(0, 3, 1, 2), out)


def segment_packed_by_single_floats(logits: Tensor, out: Tensor) -> Any:
    return segment_by_single_floats(logits.permute(0, 3, 1, 2), out)


def band_mean_planar(a: Tensor) -> Any:
    return a.mean((1, 2), dtype=torch.float32)


def band_mean_packed(a: Tensor) -> Any:
    return band_mean_planar(a.permute(2, 0, 1))


def band_stats_planar(a: Tensor) -> Any:
    """Only the figures that are compared, of the 14 that we find."""
    deviation, mean = torch.std_mean(a.float(), (1, 2), correction=0)
    return torch.stack([mean, deviation, a.amin((1, 2)), a.amax((1, 2))], 1)


def band_stats_packed(a: Tensor) -> Any:
    return band_stats_planar(a.permute(2, 0, 1))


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


def fill_holes(a: Tensor, _out: Tensor) -> Any:
    largest = max_pool2d(a.nan_to_num(-math.inf)[None], 5, stride=1, padding=2)
    return torch.where(a.isnan(), largest[0], a)


def decimate(a: Tensor, _out: Tensor) -> Any:
    return a.unfold(0, 2, 2).unfold(1, 2, 2).flatten(2).nanmedian(2).values


def pad(a: Tensor, _out: Tensor) -> Any:
    return add_border(a, (0, 0, MARGIN, MARGIN, MARGIN, MARGIN))


def from_nv12(y: Tensor, uv: Tensor, _out: Tensor) -> Any:
    return torch.stack([plane.round_().byte() for plane in _decode(y, uv, BT601, torch.float32)], 2)
