"""The most memory that some work holds at once, by the C library's own count."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait


class _Counts(ctypes.Structure):
    """struct mallinfo2"""

    _NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = tuple((name, ctypes.c_size_t) for name in _NAMES.split())


def peak_bytes(work: Callable[[], object]) -> int:
    """Over what was held before. It looks every 0.1 ms or so, and once more at the end."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _Counts

    def held() -> int:
        counts = mallinfo2()
        return int(counts.uordblks + counts.hblkhd)

    with ThreadPoolExecutor(1) as pool:
        most = before = pool.submit(held).result()
        done = pool.submit(work)
        while wait([done], timeout=1e-4).not_done:
            most = max(most, held())
        done.result()
        return max(most, held()) - before
