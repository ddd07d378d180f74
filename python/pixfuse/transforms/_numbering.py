"""The samples' indices, from which their parameters are drawn."""

import array
import os
import sys
from typing import Any


def random_bits() -> int:
    return int.from_bytes(os.urandom(8))


def _name_process() -> None:
    """A process ID would not do, as other machines and later runs have the same."""
    global _process
    _process = random_bits()


_process = 0
_name_process()
os.register_at_fork(after_in_child=_name_process)


def _seed_of_worker() -> int | None:
    """A DataLoader gives each worker its own, and new ones whenever it starts them."""
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data else None
    return None if worker is None else int(worker.seed)


class Numbering:
    """Numbers samples as they come. A copy that finds itself in a worker, by a fork or a pickle,
    goes on from a far-away number of its own."""

    def __init__(self) -> None:
        self._process = _process if _seed_of_worker() is None else None
        self._next = 0

    def take(self, count: int) -> "array.array[int]":
        """The first of that many consecutive indices."""
        if self._process != _process:
            seed = _seed_of_worker()
            spread = random_bits() if seed is None else (seed + 1) * 0x9E3779B97F4A7C15
            self._process, self._next = _process, spread % 2**62
        # Python switches threads only at calls and loops, so no two get the same numbers.
        first, self._next = self._next, self._next + count
        return array.array("Q", [first])


def pack_indices(indices: Any, count: int) -> "array.array[int]":
    indices = indices.tolist() if hasattr(indices, "tolist") else indices
    try:
        packed = array.array("Q", [indices] if isinstance(indices, int) else list(indices))
    except (TypeError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind("`indices` must be integers from 0 to 2**64 - 1, one for each image") from None
    if len(packed) != count:
        raise ValueError(f"`indices` has {len(packed)} numbers, but there are {count} images")
    return packed
