"""NVIDIA's NPP. The files native/npp_*.c have the calls; pixfuse only provides the memory."""

import ctypes
import math
from collections.abc import Callable
from ctypes import byref, c_bool, c_float, c_int, c_void_p
from dataclasses import replace
from typing import Any

import numpy as np

from .. import data
from ..cases import Case, Filter, Job
from ..data import Array
from ..library import Device, as_c_array, build_folder
from .contestant import Absent, Contestant, Unsupported, open_stream

# npp_results in native/npp_jobs.h
RESULTS = np.dtype(
    [("reals", "f8", 4), ("extremes", "f4", 2), ("places", "i4", (2, 2)), ("counts", "i4", 256)]
)


class _Filter(ctypes.Structure):
    """npp_filter"""

    _fields_ = (("weights", c_void_p), ("radius", c_int), ("sigma", c_float), ("longer", c_bool))


def _extremes(found: Any, width: int) -> list[Any]:
    return [*found["extremes"], *(found["places"] @ [1, width])]


def _depth_scores(found: Any, _width: int) -> list[Any]:
    count, (l1, l2, linf, _) = found["counts"][0], found["reals"]
    return [count, l1 / count, l2 / math.sqrt(count), linf]


# Where each job's statistics are in the results.
READERS: dict[str, Callable[[Any, int], list[Any]]] = {
    "all stats": lambda found, width: [
        *found["reals"][:2],
        *_extremes(found, width),
        *found["reals"][2:],
        found["counts"][0],
    ],
    "max and sum": lambda found, _: [found["reals"][0]],
    "depth error": _depth_scores,
    "sum u8": lambda found, _: [found["reals"][0]],
    "sum rgb": lambda found, _: [found["reals"][:3]],
    "sum f32": lambda found, _: [found["reals"][0]],
    "min and max": _extremes,
    "count in range": lambda found, _: [found["counts"][0]],
    "count nonzero": lambda found, _: [found["counts"][0]],
    "histogram": lambda found, _: [found["counts"]],
}


class Npp(Contestant):
    has_ways = True

    def __init__(self, device: str, _threads: int) -> None:
        path = build_folder() / "libpixfuse-bench-npp.so"
        if not path.exists():
            raise Absent("the build found no CUDA toolkit with NPP")
        self.stream = open_stream(device)
        if not self.stream:
            raise Absent("it runs on CUDA only")
        self._native = ctypes.CDLL(str(path))
        self._native.pxf_bench_npp_find.restype = c_void_p
        self._native.pxf_bench_npp_find_filter.restype = c_void_p
        self._native.pxf_bench_npp_version.restype = ctypes.POINTER(ctypes.c_int * 3)
        self.version = ".".join(map(str, self._native.pxf_bench_npp_version()[0]))
        self._device = Device(device, 1)
        self._device.stream = self.stream.handle
        self._card = self.stream.index
        self._state = c_void_p()

    def _find(self, case: Case) -> Any:
        if settings := case.job.filter:
            return self._native.pxf_bench_npp_find_filter(case.key.encode(), settings.radius)
        return not case.way and self._native.pxf_bench_npp_find(case.job.name.encode())

    def _set_filter(self, settings: Filter) -> None:
        weights = self._device.upload(np.array(settings.weights or [0], np.float32))
        fields = weights.data + weights.offset, settings.radius, settings.sigma, settings.longer
        self._native.pxf_bench_npp_set_filter(self._state, byref(_Filter(*fields)))

    def load(self, case: Case, slots: int) -> None:
        if not (job := self._find(case)):
            raise Unsupported
        if case.key == "harris":  # it takes only u8, and is spared the conversion
            inputs = (replace(case.job.inputs[0], type="u8"),)
            case = replace(case, job=replace(case.job, inputs=inputs))
        self._case, self._calls = case, 0
        self._rotation = self._device.rotation(case.images, slots)
        self._views = as_c_array(self._rotation)
        self._found = self._device.upload(np.zeros(1, RESULTS))
        constants = as_c_array([[self._device.upload(array) for array in data.constants(case)]])
        self._constants = constants
        where = self._card, self._device.stream
        images = self._views, slots, len(case.images), constants, byref(self._found)
        arguments = c_void_p(job), *where, *images, byref(self._state)
        self._device.check(self._native.pxf_bench_npp_create(*arguments))
        if case.job.filter:
            self._set_filter(case.job.filter)

    def unload(self) -> None:
        self._native.pxf_bench_npp_destroy(byref(self._state))
        self._device.free()

    def queue(self, calls: int) -> None:
        self._device.check(self._native.pxf_bench_npp_queue(self._state, calls))
        self._calls += calls

    def results(self) -> list[Array]:
        if output := self._case.output:
            last = self._rotation[(self._calls - 1) % len(self._rotation)]
            return [self._device.download(last[-1], output)]
        found = self._device.read(self._found, np.empty(1, RESULTS))[0]
        numbers = READERS[self._case.job.name](found, self._case.size.width)
        return [np.asarray(number) for number in numbers]

    def same_grid(self, job: Job) -> bool:
        """nppiResize does not say where it samples, and a fixed mask has its own sigma."""
        if job.filter:
            return self._case.key != "blur_by_fixed_mask"
        return "resize" not in job.expression and "letterbox" not in job.expression
