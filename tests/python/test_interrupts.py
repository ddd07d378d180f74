"""Ctrl-C ends a long call within a second, and the library still works."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

import numpy as np
import pixfuse as pf
import pytest

SMALL = np.arange(12, dtype="f4").reshape(3, 4)
KERNEL = np.random.default_rng(1).random((63, 63), "f4")
# From any image, this would take the CPU many minutes.
ENDLESS = "a.resize(40000, 40000).bilateral(15, 5, 5)"


def delay_of(call: Callable[[], object], after: float = 0.2) -> float:
    """The seconds from a Ctrl-C during the call to its KeyboardInterrupt."""
    pressed = []

    def press() -> None:
        pressed.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(after, press)
    # A process that was started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, before)
    return time.monotonic() - pressed[0]


@pytest.fixture(autouse=True)
def still_works():
    yield
    pf.set_num_threads(0)
    assert float(pf.sum(SMALL)) == 66


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    "text",
    [
        f"{ENDLESS}.mean()",
        f"{ENDLESS}.resize(2, 2, method='area')",
        "a.resize(40000, 40000).median_filter(7).median()",
    ],
)
def test_a_run_on_the_cpu(text, threads):
    pf.set_num_threads(threads)
    assert delay_of(lambda: pf.evaluate(text, a=SMALL)) < 1


def test_nothing_is_kept():
    a, out = np.ones((4000, 4000), "f4"), np.empty((4000, 4000), "f4")
    pf.set_num_threads(1)
    pf.release_memory()
    gc.collect()
    before = sys.getrefcount(a), sys.getrefcount(out), pf._core.plan_counts()[0]
    assert delay_of(lambda: pf.correlate(a, KERNEL, out=out), after=0.05) < 1
    gc.collect()
    assert (sys.getrefcount(a), sys.getrefcount(out), pf._core.plan_counts()[0]) == before


def test_a_handler_may_call_the_library_and_raise_anything():
    sums = []

    def handle(number: int, frame: object) -> None:
        sums.append(float(pf.sum(SMALL)))
        if len(sums) == 2:
            raise TimeoutError("enough")

    before = signal.signal(signal.SIGVTALRM, handle)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05, 0.05)
    try:
        with pytest.raises(TimeoutError, match="enough"):
            pf.evaluate(f"{ENDLESS}.mean()", a=SMALL)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert sums[:2] == [66, 66]


def test_a_data_set_stops_its_threads():
    pf.save("a.npy", SMALL)
    threads = threading.active_count()
    assert delay_of(lambda: pf.dataset.stats(["a.npy"] * 3, ENDLESS)) < 1
    assert threading.active_count() == threads


def test_a_pipe_that_stalls():
    reader, writer = os.pipe()
    assert delay_of(lambda: pf.load(f"/dev/fd/{reader}")) < 1
    assert delay_of(lambda: pf.save(f"/dev/fd/{writer}", np.ones((999, 999)), format="npy")) < 1
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg"])
def test_a_long_save_leaves_no_file(name):
    row = np.random.default_rng(1).integers(0, 256, (1, 60000), "u1")
    tall = np.lib.stride_tricks.as_strided(np.tile(row, 2), (60000, 60000), (1, 1))
    assert delay_of(lambda: pf.save(name, tall)) < 1
    assert os.listdir() == []


def wait_for_a_gpu(device: str) -> None:
    """Queues some seconds of work, which cannot be taken back, and so leaves without waiting."""
    side = 4096 if device == "cuda" else 512
    a = pf.asimage(np.ones((side, side), "f4")).to(device)
    out = a.bilateral(15, 5, 5)
    float(out.mean())
    start = time.monotonic()
    a.bilateral(15, 5, 5, out=out)
    pf.synchronize()
    for _ in range(min(int(20 / (time.monotonic() - start)), 900) + 1):
        a.bilateral(15, 5, 5, out=out)
    delays = [delay_of(call, 0.05) for call in (out.mean, lambda: out.to("cpu"), pf.synchronize)]
    print(max(delays), flush=True)
    os._exit(0)


@pytest.mark.parametrize("name", ["opencl", "cuda"])
def test_a_wait_for_a_gpu(name):
    if not any(each.usable and each.name.startswith(name) for each in pf.devices()):
        pytest.skip(f"there is no {name} device")
    done = subprocess.run(
        [sys.executable, __file__, name], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) < 1


if __name__ == "__main__":
    wait_for_a_gpu(sys.argv[1])
