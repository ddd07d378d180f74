"""The images or the masks of a call, in any form that it takes, and the form of the result."""

import array
import itertools
import sys
from collections.abc import Sequence
from typing import Any

from .._arrays import borrow, is_array
from .._axes import with_axes
from .._batches import batch, gather
from .._core import Batch, Image
from .._dtypes import NUMPY_NAMES, DType
from ._program import Draws, Steps

_LABELS = {"Mask": "masks", "BoundingBoxes": "boxes"}  # torchvision's classes, and our keywords


def _is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _check_types(given: Sequence[Any], name: str) -> None:
    """Refuses what would be taken for something else. It looks at one item of each type."""
    kinds = list(map(type, given))
    for i in sorted(map(kinds.index, set(kinds))):
        if _is_tensor(given[i]) != _is_tensor(given[0]):
            raise TypeError(
                f"{name}[{i}] is a {kinds[i]}, but {name}[0] a {kinds[0]}; tensors are (C, H, W) "
                "and the others (H, W, C), so a list cannot have both"
            )
        keyword = _LABELS.get(kinds[i].__name__) if _is_tensor(given[i]) else None
        if keyword not in (None, name):
            raise TypeError(
                f"{name}[{i}] is a tv_tensors.{kinds[i].__name__}; pass it in `{keyword}`"
            )


def _rank(image: Any) -> int:
    if hasattr(image, "getbands"):
        return 2 + (len(image.getbands()) > 1)
    return len(getattr(image, "shape", ()))


def _with_indices(mask: Any) -> Any:
    """A PIL image with a palette would become RGB, but as a mask it holds labels."""
    if getattr(mask, "mode", None) != "P":
        return mask
    return memoryview(mask.tobytes()).cast("B", (mask.height, mask.width))


class Inputs:
    """`value` is an image, an ordinary batch or one of mixed sizes. `first` is like each image."""

    def __init__(self, given: Any, name: str, may_be_nhw: bool = False) -> None:
        self.value: Any
        self.first: Image
        _check_types(given if isinstance(given, list | tuple) else [given], name)
        if isinstance(given, list | tuple | Batch):
            self._read_list(given, name)
        elif is_array(given):
            self._read_array(given, name, may_be_nhw)
        else:
            raise TypeError(f"`{name}` must be an image, a batch or a list, not {type(given)}")

    def _read_list(self, given: Any, name: str) -> None:
        if not len(given):
            raise ValueError(f"`{name}` is empty")
        example = given[0]
        self.are_tensors = (
            given._holds_tensors() if isinstance(given, Batch) else _is_tensor(example)
        )
        layout = "chw" if self.are_tensors else "hwc"
        try:
            self.value = given if isinstance(given, Batch) else gather(given, layout, lasting=False)
        except (TypeError, ValueError) as error:
            raise type(error)(str(error).replace("images[", f"{name}[")) from None
        self.first, self.is_single, self.has_channels = self.value[0], False, _rank(example) > 2

    def _read_array(self, given: Any, name: str, may_be_nhw: bool) -> None:
        self.are_tensors = _is_tensor(given)
        layout = "nhw" if may_be_nhw and _rank(given) == 3 else "chw" if self.are_tensors else "hwc"
        try:
            image = given if isinstance(given, Image) else borrow(given, layout)
        except ValueError as error:
            raise ValueError(f"in `{name}`, {error}") from None
        self.value = self.first = with_axes(image, "nhw") if layout == "nhw" else image
        self.is_single, self.has_channels = "n" not in self.first.axes, "c" in self.first.axes
        if self.is_single:  # so that a new size needs no new plan
            self.mix()

    def mix(self) -> None:
        self.value = batch(self.value)

    def __len__(self) -> int:
        return int(self.value.batch)

    @property
    def is_mixed(self) -> bool:
        return isinstance(self.value, Batch)

    def sizes(self) -> bytes:
        """A width and a height for each image, as i32."""
        if self.is_mixed and self.value.deferred:  # only the engine knows them
            pairs = zip(self.value.width._numbers(), self.value.height._numbers(), strict=True)
            return array.array("i", itertools.chain.from_iterable(pairs)).tobytes()
        if self.is_mixed:
            return bytes(self.value._sizes())
        return array.array("i", (self.value.width, self.value.height)).tobytes() * len(self)

    def read_masks(self, masks: Any) -> "Inputs":
        """The masks of these images."""
        if not isinstance(masks, list | tuple):
            masks = _with_indices(masks)
        elif any(hasattr(kind, "getbands") for kind in set(map(type, masks))):
            masks = list(map(_with_indices, masks))
        found = Inputs(masks, "masks", may_be_nhw=not self.is_single)
        if len(found) != len(self):
            raise ValueError(f"there are {len(found)} masks for {len(self)} images")
        if found.sizes() != self.sizes():
            own, theirs = array.array("i", self.sizes()), array.array("i", found.sizes())
            i = next(i for i in range(len(own)) if own[i] != theirs[i]) // 2
            raise ValueError(
                f"masks[{i}] is {theirs[2 * i]} wide and {theirs[2 * i + 1]} high, but images[{i}] "
                f"is {own[2 * i]} wide and {own[2 * i + 1]} high"
            )
        return found

    def run(self, steps: Steps, draws: Draws, size: tuple[int, int], dtype: DType) -> Any:
        """(N, C, H, W), less the first axis for a single image."""
        out = None
        if self.are_tensors:  # from PyTorch's own allocator, on its current stream
            torch = sys.modules["torch"]
            shape = len(self), self.first.num_channels, size[1], size[0]
            kind = getattr(torch, NUMPY_NAMES[dtype.value])
            out = torch.empty(shape, dtype=kind, device=self.first.device)
        result = steps.run(self.value, draws, out)
        return result[0] if self.is_single else result
