"""pixfuse, through its public API with default settings. native/chain.c has the loop."""

import ctypes
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_void_p

import numpy as np

from .. import data
from ..cases import Case
from ..data import Array
from ..library import Device, List, as_c_array, build_folder
from .contestant import Absent, Contestant, open_stream


class Pixfuse(Contestant):
    def __init__(self, device: str, threads: int) -> None:
        try:
            self.device = Device(device, threads)
        except RuntimeError as error:
            raise Absent(str(error)) from error
        self.version = self.device.description
        self.stream = open_stream(device)
        if self.stream:
            self.device.stream = self.stream.handle
        self.native = ctypes.CDLL(str(build_folder() / "libpixfuse-bench.so"))
        self._chain = c_void_p()

    def allocate(self, case: Case, slots: int) -> None:
        self._case = case
        self._rotation = self.device.rotation(case.images, slots)
        if case.job.in_place:
            self._rotation = [[*views, views[0]] for views in self._rotation]
        self._views = as_c_array(self._rotation)
        self._constants = data.constants(case)
        self._calls = 0

    def build(self) -> None:
        lists = (List * len(self._constants))(*map(self.device.host_list, self._constants))
        rotation = self._views, c_int(len(self._rotation)), c_int(len(self._rotation[0]))
        arguments = *rotation, len(self._case.inputs), lists, len(lists), byref(self._chain)
        text = self._case.expression.encode()
        self.device.check(self.native.pxf_bench_chain_create(self.device.handle, text, *arguments))

    def load(self, case: Case, slots: int) -> None:
        self.allocate(case, slots)
        self.build()

    def unload(self) -> None:
        self.native.pxf_bench_chain_destroy(byref(self._chain))
        self.device.free()

    def queue(self, calls: int) -> None:
        self.device.check(self.native.pxf_bench_chain_queue(self._chain, self.device.stream, calls))
        self._calls += calls

    def wait(self) -> None:
        self.device.wait()

    def build_and_run(self) -> None:
        self.build()
        self.queue(1)
        self.wait()

    def workspace_bytes(self) -> int:
        size = c_size_t()
        self.device.check(self.native.pxf_bench_chain_scratch(self._chain, byref(size)))
        return size.value

    def scratch_bytes(self, case: Case) -> int:
        with self.loaded(case, slots=1):
            return self.workspace_bytes()

    def launches(self, case: Case) -> tuple[int, int]:
        """How many stages the plan has, each a launch on CUDA, and how many temporary images."""
        text = c_char_p()
        with self.loaded(case, slots=1):
            self.device.check(self.native.pxf_bench_chain_explain(self._chain, byref(text)))
            plan = (text.value or b"").decode()
        return int(plan.split()[0]), plan.count("writes a temporary")

    def results(self) -> list[Array]:
        case = self._case
        if case.job.output or case.job.in_place:
            last = self._rotation[(self._calls - 1) % len(self._rotation)]
            return [self.device.download(last[-1], case.images[-1])]
        results: list[Array] = []
        for item in range(self.native.pxf_bench_chain_result_count(self._chain)):
            numbers = (c_double * self.native.pxf_bench_chain_result_size(self._chain, item))()
            arguments = self._chain, self.device.stream, item, numbers, c_size_t(len(numbers))
            self.device.check(self.native.pxf_bench_chain_read(*arguments))
            results.append(np.array(numbers))
        for item in case.job.positions:
            results[item] = results[item] @ [1, case.size.width]
        return results
