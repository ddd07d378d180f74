"""pixfuse from C: a prepared pipeline for each step, which native/sweep.c rebinds and runs."""

import ctypes
import re
from ctypes import (
    POINTER,
    byref,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
)
from dataclasses import replace
from typing import Any

import numpy as np

from ..data import Array
from ..library import Shape, View, build_folder
from .cases import Case, Image, Row
from .memory import Buffer, Memory

IMAGE, SUMMARY = 1, 7  # of pxf_kind


class _Value(ctypes.Structure):
    """pxf_value"""

    _fields_ = (("pipeline", c_void_p), ("id", c_int32))


class _NamedValue(ctypes.Structure):
    """pxf_named_value"""

    _fields_ = (("name", c_char_p), ("value", _Value))


def _value_of(result: Any, pipeline: c_void_p) -> _Value:
    """The `value` of a pxf_result. Its offset differs between the builds that a sweep compares, so
    it is found by its first word, which is the pipeline."""
    word = next(index for index in range(4) if result[index] == pipeline.value)
    address = ctypes.addressof(result.contents) + word * ctypes.sizeof(c_void_p)
    return _Value.from_buffer_copy(_Value.from_address(address))


class _ValueInfo(ctypes.Structure):
    """pxf_value_info"""

    _fields_ = (("kind", c_int), ("shape", Shape), ("entries", c_int64))


class _Step(ctypes.Structure):
    """`step` in native/sweep.c"""

    _fields_ = (*((name, c_void_p) for name in ("pipeline", "values", "images")), ("count", c_int))


class _Loop(ctypes.Structure):
    """`loop` in native/sweep.c"""

    _fields_ = (
        *((name, c_void_p) for name in ("bind", "run", "stream", "steps")),
        *((name, c_int) for name in ("step_count", "slots", "next_slot")),
    )


# pxf_summary. A channel starts with four counts, and then the sum, mean, std, min and max.
_CHANNEL = np.dtype([("counts", "i8", 4), ("figures", "f8", 9), ("rest", "V336")])
_SUMMARY = np.dtype([("header", "V16"), ("channels", _CHANNEL, 4)])


def native() -> ctypes.CDLL:
    return ctypes.CDLL(str(build_folder() / "libpixfuse-bench-sweep.so"))


def turbo(memory: Memory) -> Array:
    """The 256 colours of the default `colormap`, for peers that have none."""
    case = Case(Row("turbo", "a.resize(256, 1).coord_x().colormap(0, 255)"), "u8", "224")
    pipelines = Pipelines(memory)
    pipelines.build(case, {"colours": case.expression}, slots=1)
    pipelines.run(1)
    colours: Array = pipelines.sample()[0]
    pipelines.destroy()
    return colours


class Pipelines:
    """The steps of a case, in order. Only the last step's output has a copy for each slot."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._device, self._core = memory, memory.device, memory.device.core
        self._core.pxf_pipeline_create.restype = c_void_p
        self._core.pxf_type_name.restype = c_char_p
        for function in (self._core.pxf_input, self._core.pxf_input_list, self._core.pxf_output):
            function.restype = _Value
        self._run = native().pxf_bench_sweep_run
        self._steps: list[_Step] = []
        self._borrowed: list[Any] = []  # what the steps point to
        self.output: Buffer | None = None  # of the first slot

    def describe(self, case: Case) -> Image | None:
        """The shape of the result, or None if it is numbers. This compiles nothing."""
        self._parse(case, case.expression, self._memory.inputs(case, 1)[0])
        return self._result_image(case)

    def build(self, case: Case, steps: dict[str, str], slots: int) -> None:
        rotation = self._memory.inputs(case, slots)
        texts = list(steps.values())
        spare: list[Buffer] = []
        for index, (name, text) in enumerate(steps.items()):
            later = " ".join(texts[index + 1 :])
            used = [each for each in rotation[0] if re.search(rf"\b{each}\b", text)]
            values = self._parse(case, text, {each: rotation[0][each] for each in used})
            self.output = None
            if image := self._result_image(case):
                reusable = next((each for each in spare if each.image == image), None)
                self.output = reusable or self._memory.new(image)
                spare = [each for each in spare if each is not reusable]
                for slot, buffers in enumerate(rotation):
                    buffers[name] = self.output if later or not slot else self._memory.new(image)
                values.append(self._core.pxf_output(self._value, byref(self._view(self.output))))
            self._finish(values, [*used, name][: len(values)], rotation)
            dead = [each for each in used if each in steps and not re.search(rf"\b{each}\b", later)]
            spare += [rotation[0][each] for each in dead]

        functions = (ctypes.cast(self._core[name], c_void_p) for name in ("pxf_bind", "pxf_run"))
        array = (_Step * len(steps))(*self._steps)
        self._borrowed.append(array)
        where = self._device.stream, ctypes.addressof(array)
        self._loop = _Loop(*functions, *where, len(steps), slots)

    def _view(self, buffer: Buffer) -> View:
        image, (y_stride, x_stride, channel_stride) = buffer.image, buffer.strides
        block, type_number = buffer.block, self._device.type_number(image.type)
        return View(
            *(block.data, block.offset + buffer.offset, block.device),
            *(type_number, image.width, image.height, image.channels, image.batch),
            *(x_stride, y_stride, channel_stride, y_stride * image.height),
        )

    def _parse(self, case: Case, text: str, images: dict[str, Buffer]) -> list[_Value]:
        """Starts a step, and gives the values of its inputs."""
        core, device = self._core, self._device
        pipeline = c_void_p(core.pxf_pipeline_create(device.handle))
        self._steps.append(_Step(pipeline))
        values = [core.pxf_input(pipeline, byref(self._view(each))) for each in images.values()]
        named = dict(zip(images, values, strict=True))
        for name, array in case.lists.items():
            named[name] = core.pxf_input_list(pipeline, byref(device.host_list(array)))
        names = (_NamedValue * len(named))(
            *(_NamedValue(key.encode(), named[key]) for key in named)
        )
        result = POINTER(c_void_p)()
        arguments = text.encode(), names, c_size_t(len(names)), byref(result)
        device.check(core.pxf_parse(pipeline, *arguments))
        self._value, self._info = _value_of(result, pipeline), _ValueInfo()
        core.pxf_result_free(byref(result))
        device.check(core.pxf_describe(self._value, byref(self._info)))
        return values

    def _result_image(self, case: Case) -> Image | None:
        """A result is planar if the input is."""
        if self._info.kind != IMAGE:
            return None
        shape = self._info.shape
        type_name = self._core.pxf_type_name(shape.type).decode()
        image = Image(type_name, shape.width, shape.height, shape.channels, batch=shape.batch)
        return replace(image, planar=case.inputs["a"].planar and shape.channels > 1)

    def _finish(
        self, values: list[_Value], names: list[str], rotation: list[dict[str, Buffer]]
    ) -> None:
        views = [self._view(buffers[name]) for buffers in rotation for name in names]
        value_array = (_Value * len(values))(*values)
        pointers = (c_void_p * len(views))(*map(ctypes.addressof, views))
        self._borrowed += [views, value_array, pointers]
        step = self._steps[-1]
        step.values, step.images = ctypes.addressof(value_array), ctypes.addressof(pointers)
        step.count = len(values)
        self._device.check(self._core.pxf_prepare(c_void_p(step.pipeline)))

    def run(self, calls: int) -> None:
        self._device.check(self._run(byref(self._loop), calls))

    def sample(self) -> Array:
        if self.output:
            return self._memory.sample(self.output)
        core, stream, channels = self._core, self._device.stream, self._info.shape.channels
        if self._info.kind == SUMMARY and channels > 4:  # an older build lacks this call
            each = np.zeros(channels, _CHANNEL)
            room = c_void_p(each.ctypes.data), c_size_t(channels)
            self._device.check(core.pxf_read_channel_stats(self._value, stream, *room, None))
            return np.array(each["figures"][:, 1:5])
        if self._info.kind == SUMMARY:
            summary = np.zeros(1, _SUMMARY)
            where = c_void_p(summary.ctypes.data)
            self._device.check(core.pxf_read_stats(self._value, stream, where, c_size_t(1)))
            return np.array(summary["channels"]["figures"][0, :channels, 1:5])
        numbers = (c_double * (channels * self._info.entries))()
        self._device.check(core.pxf_read(self._value, stream, numbers, c_size_t(len(numbers))))
        return np.array(numbers)

    def destroy(self) -> None:
        while self._steps:
            self._core.pxf_pipeline_destroy(byref(c_void_p(self._steps.pop().pipeline)))
