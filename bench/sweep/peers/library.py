"""What the peers share: a table of ways to do each row, and the binding of their arguments.

A way is a function whose parameters say by their names what it wants:

- `a`, `b` and the other names of `Row` are the case's images;
- `table`, `boxes` and the other names of `Case.lists` are its lists;
- `out` is a preallocated output, and a way without it returns its result;
- `w`, `h`, `lo` and `hi` are the case's numbers;
- `t1`, `t2` and so on are preallocated temporaries, of the types that the way lists;
- `surface` is `a` and its chroma as one image;
- any other name is one of the library's `constants`.
"""

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from ...data import Array
from ...geometry import rotation
from ..cases import ALL, BATCH, DEGREES, Case, Image
from ..memory import Buffer, sampled_rows
from ..runner import Loop, Runner, in_turn

Function = Callable[..., Any]

SHARPER = "its cubic is sharper than Catmull-Rom"
BY_AREA = "it antialiases with a box, not a triangle"

# How a way sees images. "whole": as they are. "planes": a planar image takes a call for each plane.
# "flat": all samples as one channel. "channels": any image takes a call for each channel.
Mode = Literal["whole", "planes", "flat", "channels"]


@dataclass(frozen=True)
class Way:
    function: Function
    formats: str = ALL
    mode: Mode = "whole"
    note: str = ""  # how its result differs from pixfuse's, if rounding does not explain that
    checked: bool = True  # False if it may rightly give any of several results
    type: str = ""  # of `out`, if it is not that of pixfuse's result
    temporaries: str = ""  # such as "f32 u8x3": each is like `a`, but for its type and channels


Ways = Mapping[str, Sequence[Way]]
whole: Callable[..., Way] = Way
planes: Callable[..., Way] = functools.partial(Way, mode="planes")
flat: Callable[..., Way] = functools.partial(Way, mode="flat")
channels: Callable[..., Way] = functools.partial(Way, mode="channels")


def on(formats: str, ways: Sequence[Way]) -> list[Way]:
    """The same ways, for other formats."""
    return [replace(way, formats=formats) for way in ways]


def along(a: Any, axis: str) -> tuple[Any, int]:
    """A view of an array or a tensor in which that axis is a dimension, and its number."""
    if axis == "batch":
        return a.reshape(BATCH, -1, *a.shape[1:]), 0
    return a, ("y", "x", "channels").index(axis)


@functools.cache
def turning_back(width: int, height: int, out_width: int, out_height: int) -> Array:
    """The matrix of the rows of `rotate`, from output to input."""
    matrix = rotation(-math.radians(DEGREES), out_width, out_height)
    matrix[:, 2] += (width - out_width) / 2, (height - out_height) / 2
    return matrix


class Library(Runner):
    table: ClassVar[Ways]
    types: ClassVar[Mapping[str, str]] = {}  # those that it lacks, and what it uses for each

    def constants(self, case: Case) -> dict[str, Any]:
        """The case's lists, and whatever else the ways ask for, in the library's own form."""
        return case.lists

    def to_host(self, value: Any) -> Array:
        return np.asarray(value)

    def pick_rows(self, image: Any, rows: list[int]) -> Any:
        return image[rows]

    def split(self, image: Any) -> Sequence[Any]:
        """The channels of a packed image. This is timed."""
        return [image[..., index : index + 1] for index in range(image.shape[2])]

    def function(self, case: Case, way: Way) -> Function:
        return way.function

    def ways(self, case: Case) -> list[str]:
        ways = enumerate(self.table.get(case.row.name, ()))
        return [str(index) for index, way in ways if case.format in way.formats.split()]

    def make_loop(self, case: Case, way: str, output: Image | None, slots: int) -> Loop:
        chosen = self.table[case.row.name][int(way)]
        names = list(inspect.signature(chosen.function).parameters)
        rotation = self.memory.inputs(case, slots)
        for index, kind in enumerate(chosen.temporaries.split(), 1):
            type_name, _, count = kind.partition("x")
            like = replace(case.inputs["a"], type=type_name)
            temporary = self.memory.new(replace(like, channels=int(count or like.channels)))
            for buffers in rotation:
                buffers[f"t{index}"] = temporary
        if "surface" in names:  # every size here leaves no gap between the planes
            surface = replace(case.inputs["a"], height=case.inputs["a"].height * 3 // 2)
            for buffers in rotation:
                buffers["surface"] = replace(buffers["a"], image=surface)
        if output and "out" in names:
            type_name = chosen.type or self.types.get(output.type, output.type)
            for buffers in rotation:
                buffers["out"] = self.memory.new(replace(output, type=type_name))
            self.memory.spoil(rotation[0]["out"])
        function, others = self.function(case, chosen), case.numbers | self.constants(case)
        calls = [self._bind(function, chosen.mode, names, each, others) for each in rotation]
        results: list[Any] = []

        def sample() -> Array:
            if "out" in rotation[0]:
                return self.memory.sample(rotation[0]["out"])
            return self._sample(results[0], output)

        return Loop(in_turn(calls, results), sample if chosen.checked else None, chosen.note)

    def _bind(
        self,
        function: Function,
        mode: Mode,
        names: list[str],
        buffers: dict[str, Buffer],
        others: Mapping[str, Any],
    ) -> Callable[[], Any]:
        def arguments(images: Mapping[str, Buffer]) -> list[Any]:
            return [self.view(images[name]) if name in images else others[name] for name in names]

        first = buffers["a"].image
        if mode == "flat":
            buffers = {name: buffer.flat() for name, buffer in buffers.items()}
        elif mode != "whole" and first.planar:
            each_plane = [
                arguments({name: (each.planes() * 3)[index] for name, each in buffers.items()})
                for index in range(first.channels)
            ]
            return lambda: [function(*plane) for plane in each_plane]
        elif mode == "channels" and first.channels > 1:
            image, *rest = arguments(buffers)
            return lambda: [function(channel, *rest) for channel in self.split(image)]
        return functools.partial(function, *arguments(buffers))

    def _sample(self, result: Any, output: Image | None) -> Array:
        if output:
            tall = result.reshape(output.rows, output.width, -1)
            return self.to_host(self.pick_rows(tall, sampled_rows(output.rows)))
        if isinstance(result, dict):  # it holds more results than are checked
            return self._sample(result["checked"], None)
        if isinstance(result, list | tuple):
            return np.concatenate([self._sample(part, None) for part in result])
        return self.to_host(result).ravel()
