"""The few CUDA driver calls that timing needs: events, graphs, a copy and two small kernels.

The driver is called directly, so that one clock times every library, whichever runtime it brings.
"""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p

NON_BLOCKING = 1
CAPTURE_RELAXED = 2
KERNELS = b"""
.version 6.3
.target sm_75
.address_size 64
.visible .entry empty() { ret; }
.visible .entry spin(.param .u64 nanoseconds) {
    .reg .u64 %now, %end;
    .reg .pred %early;
    ld.param.u64 %end, [nanoseconds];
    mov.u64 %now, %globaltimer;
    add.u64 %end, %end, %now;
again:
    mov.u64 %now, %globaltimer;
    setp.lt.u64 %early, %now, %end;
    @%early bra again;
    ret;
}
"""


class Stream:
    """A stream in the primary context of a card, which every peer uses too."""

    def __init__(self, device: str) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.index = int(device.partition(":")[2] or 0)
        card = self._card = c_int()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(card), self.index)
        self._call("cuCtxSetCurrent", self._make("cuDevicePrimaryCtxRetain", card))
        self.handle = self._make("cuStreamCreate", NON_BLOCKING)
        self._start = self._make("cuEventCreate", 0)
        self._stop = self._make("cuEventCreate", 0)
        self._graph: c_void_p | None = None
        self._kernels = self._make("cuModuleLoadData", KERNELS)
        self._spin = self._make("cuModuleGetFunction", self._kernels, b"spin")

    def _call(self, name: str, *arguments: object) -> None:
        if status := self.driver[name](*arguments):
            text = c_char_p()
            self.driver.cuGetErrorName(status, byref(text))
            raise RuntimeError(f"{name}: {(text.value or b'').decode() or status}")

    def _make(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self._call(name, byref(handle), *arguments)
        return handle

    def attribute(self, number: int) -> int:
        """Of the card. The number is a CUdevice_attribute."""
        value = c_int()
        self._call("cuDeviceGetAttribute", byref(value), number, self._card)
        return value.value

    def wait(self) -> None:
        self._call("cuStreamSynchronize", self.handle)

    def seconds(self, enqueue: Callable[[], None]) -> float:
        self._call("cuEventRecord", self._start, self.handle)
        enqueue()
        self._call("cuEventRecord", self._stop, self.handle)
        self._call("cuEventSynchronize", self._stop)
        milliseconds = c_float()
        self._call("cuEventElapsedTime", byref(milliseconds), self._start, self._stop)
        return milliseconds.value / 1000

    def capture(self, enqueue: Callable[[], None]) -> Callable[[], None]:
        """Records a graph, and returns the call that replays it until the next capture."""
        if self._graph:
            self._call("cuGraphExecDestroy", self._graph)
            self._graph = None
        recorded = c_void_p()
        self._call("cuStreamBeginCapture_v2", self.handle, CAPTURE_RELAXED)
        try:
            enqueue()
        finally:
            self._call("cuStreamEndCapture", self.handle, byref(recorded))
        self._graph = self._make("cuGraphInstantiateWithFlags", recorded, c_uint64(0))
        self._call("cuGraphDestroy", recorded)
        return lambda: self._call("cuGraphLaunch", self._graph, self.handle)

    def copy(self, source: int, target: int, size: int) -> None:
        addresses = c_uint64(target), c_uint64(source)
        self._call("cuMemcpyDtoDAsync_v2", *addresses, c_size_t(size), self.handle)

    def empty_kernel(self) -> c_void_p:
        return self._make("cuModuleGetFunction", self._kernels, b"empty")

    def hold(self, seconds: float) -> None:
        """Keeps the stream busy, so that what is queued meanwhile then runs back to back."""
        nanoseconds = c_uint64(int(seconds * 1e9))
        arguments = (c_void_p * 1)(ctypes.addressof(nanoseconds))
        self._call("cuLaunchKernel", self._spin, 1, 1, 1, 1, 1, 1, 0, self.handle, arguments, None)
