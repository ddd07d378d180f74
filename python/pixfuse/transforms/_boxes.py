"""The boxes of a batch, packed into one buffer for the extension to move, and unpacked again."""

import array
import itertools
import sys
from typing import Any

from .._arrays import is_array


def _rows_of(boxes: Any, name: str) -> list[float]:
    """The numbers of one image's boxes."""
    try:
        rows = boxes.tolist() if hasattr(boxes, "tolist") else boxes
        if all(len(row) == 4 for row in rows):
            return [float(number) for row in rows for number in row]
    except (TypeError, ValueError):
        pass
    found = f"has the shape {tuple(boxes.shape)}" if is_array(boxes) else f"is {boxes!r:.60}"
    raise ValueError(f"{name} {found}, but must be (n, 4), with a row of xyxy for each box")


def _check_formats(each: Any) -> None:
    """torchvision's BoundingBoxes say what theirs is."""
    if any(kind.__name__ == "BoundingBoxes" for kind in set(map(type, each))):
        for i, boxes in enumerate(each):
            if (name := getattr(getattr(boxes, "format", None), "name", "XYXY")) != "XYXY":
                raise ValueError(f"boxes[{i}] has the format {name}; convert it to XYXY")


class Boxes:
    """They come back as they came: tensors on their device, NumPy's arrays, or else lists."""

    def __init__(self, each: Any, count: int) -> None:
        if not hasattr(each, "__len__") or len(each) != count:
            found = len(each) if hasattr(each, "__len__") else type(each)
            raise ValueError(f"`boxes` needs an (n, 4) array for each of {count} images: {found}")
        _check_formats(each)
        self._torch, self._numpy = sys.modules.get("torch"), sys.modules.get("numpy")
        self._like: Any = next(filter(is_array, each), None)
        if not (self._torch and isinstance(self._like, self._torch.Tensor)):
            self._torch = None
        if not (self._numpy and isinstance(self._like, self._numpy.ndarray)):
            self._numpy = None
        self.rows = self._join_arrays(each)
        if self.rows is None:
            parts = (_rows_of(boxes, f"boxes[{i}]") for i, boxes in enumerate(each))
            self.rows = array.array("d", itertools.chain.from_iterable(parts))
        self.counts = array.array("Q", map(len, each))

    def _join_arrays(self, each: Any) -> Any:
        """The quick way, for arrays of one library that are all (n, 4). Otherwise None."""
        join = self._torch.cat if self._torch else self._numpy and self._numpy.concatenate
        if not join:
            return None
        try:
            joined = join(tuple(each))
        except (TypeError, ValueError, RuntimeError):
            return None
        if joined.shape[1:] != (4,):
            return None
        rows = array.array("d", bytes(32 * len(joined)))
        if len(joined) and self._torch:
            self._torch.frombuffer(rows, dtype=self._torch.float64).copy_(joined.detach().ravel())
        elif self._numpy:
            self._numpy.frombuffer(rows)[:] = joined.ravel()
        return rows

    def unpack(self) -> list[Any]:
        """Floats keep their type, and integers become float32."""
        like, torch, numpy = self._like, self._torch, self._numpy
        if torch:
            joined = (
                torch.frombuffer(self.rows, dtype=torch.float64) if self.rows else torch.empty(0)
            )
            dtype = like.dtype if like.is_floating_point() else torch.float32
            return list(joined.view(-1, 4).to(like.device, dtype).split(self.counts.tolist()))
        if numpy:
            dtype = like.dtype if like.dtype.kind == "f" else numpy.float32
            joined = numpy.frombuffer(self.rows).reshape(-1, 4).astype(dtype)
        else:
            joined = list(map(list, zip(*[iter(self.rows)] * 4, strict=True)))
        ends = list(itertools.accumulate(self.counts))
        return list(map(joined.__getitem__, map(slice, [0, *ends], ends)))
