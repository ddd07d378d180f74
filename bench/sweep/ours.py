"""A build of pixfuse in the sweep, through its public interfaces with default settings."""

import ctypes
import functools
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..data import Array
from ..peers.contestant import Unsupported
from . import spelling
from .cases import Case, Image
from .from_c import Pipelines
from .memory import Buffer, CudaArray, HostArray
from .runner import Loop, Runner, in_turn

BUILD_VARIABLE = "PIXFUSE_SWEPT_BUILD"
FROM_C, FROM_PYTHON, STEPS, COPY = "c", "python", "steps", "copy"


class Pixfuse(Runner):
    def __init__(self, device: str) -> None:
        self._build = Path(os.environ[BUILD_VARIABLE])
        super().__init__(device, self._build)
        self.version = self.device.description
        self._pipelines: list[Pipelines] = []

    def ways(self, case: Case) -> list[str]:
        return [FROM_C, FROM_PYTHON, COPY, *([STEPS] if case.row.is_chain else [])]

    def release(self) -> None:
        super().release()
        while self._pipelines:
            self._pipelines.pop().destroy()

    def compile(self, case: Case, way: str, output: Image | None) -> None:
        """Preparing compiles, so nothing needs to run."""
        self.release()
        self._build_pipelines(case, way, slots=1)

    def output_of(self, case: Case) -> Image | None:
        self.release()
        pipelines = Pipelines(self.memory)
        self._pipelines.append(pipelines)
        return pipelines.describe(case)

    def make_loop(self, case: Case, way: str, output: Image | None, slots: int) -> Loop:
        if way == FROM_PYTHON:
            return self._from_python(case, output, slots)
        if way == COPY:
            return self._copy(case, output, slots)
        pipelines = self._build_pipelines(case, way, slots)
        if pipelines.output:
            self.memory.spoil(pipelines.output)
        return Loop(pipelines.run, pipelines.sample)

    def _build_pipelines(self, case: Case, way: str, slots: int) -> Pipelines:
        steps = {spelling.RESULT: case.expression}
        if way == STEPS:
            steps = spelling.steps(case.expression, case.inputs)
        self._pipelines.append(Pipelines(self.memory))
        self._pipelines[-1].build(case, steps, slots)
        return self._pipelines[-1]

    @functools.cached_property
    def _package(self) -> ModuleType:
        sys.path.insert(0, str(self._build / "python"))
        return importlib.import_module("pixfuse")

    @functools.cached_property
    def _torch(self) -> Any:
        torch = importlib.import_module("torch")
        assert self.stream
        torch.cuda.set_device(self.stream.index)
        torch.cuda.set_stream(torch.cuda.ExternalStream(self.stream.handle.value))
        return torch

    def wrap(self, buffer: Buffer) -> Any:
        """A NumPy array on the CPU, and a PyTorch tensor on CUDA."""
        if self.device.is_cpu:
            array = np.asarray(HostArray(buffer))
        elif self.stream:
            array = self._torch.as_tensor(CudaArray(buffer), device="cuda")
        else:
            raise Unsupported  # Python shares no OpenCL memory
        image = buffer.image
        return array.reshape(image.batch, -1, *array.shape[1:]) if image.batch > 1 else array

    def _from_python(self, case: Case, output: Image | None, slots: int) -> Loop:
        lists = case.lists
        function = spelling.function(case.expression, [*case.inputs, *lists], self._package)
        outputs = [self.memory.new(output) for _ in range(slots)] if output else []
        calls = []
        for slot, buffers in enumerate(self.memory.inputs(case, slots)):
            arrays = [*map(self.view, buffers.values()), *lists.values()]
            arrays += [self.view(outputs[slot])] if outputs else []
            calls.append(functools.partial(function, *arrays))
        results: list[Any] = []

        def sample() -> Array:
            if outputs:
                return self.memory.sample(outputs[0])
            if isinstance(stats := results[0], self._package.Stats):
                return np.transpose([stats.mean, stats.std, stats.min, stats.max])
            return np.asarray(results[0])

        if outputs:
            self.memory.spoil(outputs[0])
        return Loop(in_turn(calls, results), sample)

    def _copy(self, case: Case, output: Image | None, slots: int) -> Loop:
        """Reads and writes as many bytes in all as the case's inputs and output hold."""
        images = [*case.inputs.values(), *([output] if output else [])]
        size = sum(image.bytes for image in images) // 512 * 256
        pool = self.memory.pool("u8", "noise", size * slots)
        calls = []
        for slot in range(slots):
            source = Buffer(Image("u8", size, 1), pool, slot * size)
            calls.append(self._copier(source, self.memory.new(source.image), size))
        return Loop(in_turn(calls, []), None)

    def _copier(self, source: Buffer, target: Buffer, size: int) -> functools.partial[Any]:
        if self.device.is_cpu:
            return functools.partial(ctypes.memmove, target.address, source.address, size)
        if self.stream:
            return functools.partial(self.stream.copy, source.address, target.address, size)
        views = (self.device.part(each.block, each.offset, size) for each in (source, target))
        return functools.partial(self.device.copy, *views)
