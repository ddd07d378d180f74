"""Memory and streams shared with PyTorch, CuPy and JAX.

Each test is skipped where its library, or a GPU for it, is absent.
A test of order first keeps a stream busy, so that work which fails to wait sees stale pixels.
It also runs its calls once beforehand: preparing a plan waits for the device, and would hide that.
"""

import gc
import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pixfuse as pf
import pytest
from cuda_support import need_cuda

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

BUSY_CYCLES = 200_000_000
A = np.arange(48 * 64 * 3, dtype=np.float32).reshape(48, 64, 3)
equal = np.testing.assert_array_equal
double = pf.fuse(lambda a: a * 2)


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")
        self.stream, self.on = self.module.cuda.Stream, self.module.cuda.stream
        self.wait = self.module.cuda.synchronize

    def upload(self, array):
        return self.module.tensor(array, device="cuda")

    def download(self, tensor):
        return tensor.cpu().numpy()

    def order(self, earlier, later):
        later.wait_stream(earlier)

    def stay_busy(self, cycles=BUSY_CYCLES):
        self.module.cuda._sleep(cycles)


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.wait = self.module.cuda.runtime.deviceSynchronize
        self.upload, self.download = self.module.asarray, self.module.asnumpy
        loop = "long long end = clock64() + cycles; while (clock64() < end) {}"
        source = f'extern "C" __global__ void spin(long long cycles) {{ {loop} }}'
        self.spin = self.module.RawKernel(source, "spin")

    def stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def on(self, stream):
        return stream

    def order(self, earlier, later):
        later.wait_event(earlier.record())

    def stay_busy(self, cycles=BUSY_CYCLES):
        self.spin((1,), (1,), (np.int64(cycles),))


@pytest.fixture(params=[Torch, CuPy])
def gpu(request):
    need_cuda()
    library = request.param()
    yield library
    pf.synchronize()


def test_jax_shares_arrays_but_is_never_written(device):
    jax = pytest.importorskip("jax")
    array = jax.device_put(A, jax.devices("gpu" if device == "cuda" else "cpu")[0])
    assert pf.asimage(array).device.startswith(device)
    result = double(array + 1)
    first, second = jax.dlpack.from_dlpack(result), jax.dlpack.from_dlpack(result)
    equal(first, (A + 1) * 2)
    assert first.unsafe_buffer_pointer() == second.unsafe_buffer_pointer()
    with pytest.raises(ValueError, match="read-only"):
        double(array, out=array)


def test_jax_still_computing(torch):
    need_cuda()
    jax = pytest.importorskip("jax")
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 200, lambda _, x: x[::-1] + 1, x))
    side = torch.cuda.Stream()
    for i in range(10):
        result = double(slow(jax.numpy.full((4096, 4096), i, "float32")), stream=side)
        assert float(jax.dlpack.from_dlpack(result).min()) == (i + 200) * 2


class OnlyCudaInterface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


def test_an_object_with_only_the_cuda_array_interface(gpu):
    array = gpu.upload(A)
    for view, expected in (array, A), (array[1:, ::2], A[1:, ::2]):
        equal(double(OnlyCudaInterface(view)), expected * 2)
    image = pf.asimage(OnlyCudaInterface(array), "chw")
    array += 1
    gpu.wait()
    assert (image.device, image.shape, image.num_channels) == ("cuda:0", A.shape, 48)
    equal(image, A + 1)
    with pytest.raises(TypeError, match="dtype"):
        pf.asimage(OnlyCudaInterface(array, typestr="<c8"))


def test_the_stream_of_the_cuda_array_interface_is_waited_for(gpu):
    array, side = gpu.upload(A), gpu.stream()
    source = OnlyCudaInterface(array, stream=pf._arrays.stream_handle(side))
    double(source)
    gpu.wait()
    with gpu.on(side):
        gpu.stay_busy()
        array += 1
    equal(double(source, stream=gpu.stream()), (A + 1) * 2)


def test_numpys_habits_stay_on_the_gpu(gpu):
    weights = np.arange(64, dtype="f4")
    image = pf.asimage(gpu.upload(A))
    for function in (
        lambda x: x[1:, ::2] - np.mean(x, (0, 1)),
        lambda x: x[..., 0] * weights,
        lambda x: (x + 1)[..., 0][:, None] @ np.ones((64, 5), "f4"),
    ):
        for result in function(image), pf.fuse(function)(image):
            assert result.device == image.device
            np.testing.assert_allclose(gpu.download(gpu.module.from_dlpack(result)), function(A))


def test_views_are_shared(gpu):
    array = gpu.upload(A)
    back = gpu.module.from_dlpack(pf.asimage(array[1:, ::2]))
    array += 1
    equal(gpu.download(back), A[1:, ::2] + 1)
    with pytest.raises(ValueError, match="cpu"):
        pf.add(array, A)


def test_cupy_with_negative_strides():
    need_cuda()
    cupy = pytest.importorskip("cupy")
    equal(double(cupy.asarray(A)[::-1]), A[::-1] * 2)


@pytest.mark.parametrize("ours", ["the producer's", "another", "the default"])
@pytest.mark.parametrize("wrapped_early", [False, True])
def test_a_producer_still_writing(gpu, ours, wrapped_early):
    array, producer, consumer = gpu.upload(A), gpu.stream(), gpu.stream()
    stream = {"the producer's": None, "another": gpu.stream(), "the default": 0}[ours]
    source = pf.asimage(array) if wrapped_early else array
    for step in range(1, 4):
        gpu.wait()
        with gpu.on(producer):
            gpu.stay_busy()
            array += 2
            result = double(source, stream=stream)
            array -= 1  # which must wait for our reading
        with gpu.on(consumer):
            equal(gpu.download(gpu.module.from_dlpack(result) + 0), (A + step + 1) * 2)


def test_boxes_still_being_written(gpu):
    frame, boxes = gpu.upload(A), gpu.upload(np.array([[0, 0, 8, 6]], np.float32))
    step, detector = gpu.upload(np.array([1, 2, 0, 0], np.float32)), gpu.stream()
    for i in range(1, 4):
        gpu.wait()
        with gpu.on(detector):
            gpu.stay_busy()
            boxes += step
            crops = pf.crop_resize(frame, boxes, 8, 6, stream=0)
        equal(crops, A[None, 2 * i : 2 * i + 6, i : i + 8])


def test_out_is_ready_on_the_owners_stream(gpu):
    array, out, ours, theirs = gpu.upload(A), gpu.upload(A), gpu.stream(), gpu.stream()
    for gain in 2.0, 3.0, 4.0:
        gpu.wait()
        with gpu.on(ours):
            gpu.stay_busy()
        with gpu.on(theirs):
            pf.mul(array, gain, out=out, stream=ours)
            equal(gpu.download(out + 0), A * gain)


def test_an_input_is_held_until_the_work_is_done(gpu):
    ours, theirs, ones = gpu.stream(), gpu.stream(), gpu.upload(np.ones_like(A))
    for _ in range(3):
        gpu.wait()
        with gpu.on(theirs):
            array = ones * 5
        gpu.wait()
        with gpu.on(ours):
            gpu.stay_busy()
            result = double(array)
        del array
        with gpu.on(theirs):
            others = [ones * 7 for _ in range(4)]  # one would get its memory
        equal(result, 10)
        del others


def test_memory_that_a_consumer_still_reads_is_not_reused(gpu):
    image, consumer = pf.asimage(A).to("cuda"), gpu.stream()
    for _ in range(3):
        with gpu.on(consumer):
            lent = gpu.module.from_dlpack(image * 2.0)
            gpu.stay_busy()
            read = lent + 0
        del lent
        for _ in range(4):
            image * 3.0
        with gpu.on(consumer):
            equal(gpu.download(read), A * 2)


@pytest.mark.parametrize("side", [64, 1024, 4096])
def test_a_prefetchers_batches_are_not_overwritten(gpu, side):
    """Each is handed over on the stream that made it, and is read on another."""
    source, loader, model = gpu.upload(np.zeros((side, side), "f4")), gpu.stream(), gpu.stream()
    for _ in range(2):
        gpu.wait()
        lowest = []
        for k in range(40):
            with gpu.on(loader):
                batch = gpu.module.from_dlpack(pf.add(source, float(k)))
            gpu.order(loader, model)
            with gpu.on(model):
                gpu.stay_busy(BUSY_CYCLES // 40)
                lowest.append(batch.min())
            del batch
        gpu.wait()
        assert [float(value) for value in lowest] == list(range(40))


def test_a_prefetcher_stays_ahead_of_its_model(torch):
    need_cuda()
    source, loader = torch.zeros((4096, 4096), device="cuda"), torch.cuda.Stream()
    with torch.cuda.stream(loader):
        for _ in range(8):
            torch.from_dlpack(pf.add(source, 1.0))
    torch.cuda.synchronize()
    torch.cuda._sleep(10 * BUSY_CYCLES)
    with torch.cuda.stream(loader):
        torch.from_dlpack(pf.add(source, 1.0))
    loader.synchronize()
    assert not torch.cuda.current_stream().query()


def test_prefetchers_in_several_threads(gpu):
    source = gpu.upload(np.zeros((512, 512), "f4"))

    def prefetch(first):
        loader, model, lowest = gpu.stream(), gpu.stream(), []
        for k in range(first, first + 100):
            with gpu.on(loader):
                batch = gpu.module.from_dlpack(pf.add(source, float(k)))
            gpu.order(loader, model)
            with gpu.on(model):
                gpu.stay_busy(BUSY_CYCLES // 200)
                lowest.append(batch.min())
        gpu.wait()
        return [float(value) for value in lowest]

    gpu.wait()
    with ThreadPoolExecutor(4) as threads:
        seen = list(threads.map(prefetch, range(0, 400, 100)))
    equal(np.ravel(seen), range(400))


def test_a_prefetcher_for_jax():
    need_cuda()
    jax = pytest.importorskip("jax")
    source = pf.asimage(np.zeros((1024, 1024), "f4")).to("cuda")
    state = jax.numpy.zeros((4096, 4096))

    @jax.jit
    def model(state, batch):
        state = jax.lax.fori_loop(0, 100, lambda _, x: x[::-1] + 1, state)
        return state, (batch + state[:1024, :1024]).min() - state[0, 0]

    lowest = []
    for k in range(40):
        state, value = model(state, jax.dlpack.from_dlpack(source + float(k)))
        lowest.append(value)
    assert [float(value) for value in lowest] == list(range(40))


def test_memory_that_a_consumer_still_reads_is_not_freed(gpu):
    source, reader = gpu.upload(np.ones((1024, 1024), "f4")), gpu.stream()
    for _ in range(2):
        lent = gpu.module.from_dlpack(double(source))
        gpu.wait()
        with gpu.on(reader):
            gpu.stay_busy()
            total = lent.sum()
        del lent
        pf.release_memory()
        others = [source * 0 for _ in range(4)], pf.mul(source, 0.0)
        gpu.wait()
        assert float(total) == 2 * 1024 * 1024
        del others


def test_an_array_that_we_passed_on_is_held_for_its_consumer(gpu):
    ones, reader = gpu.upload(np.ones_like(A)), gpu.stream()
    for _ in range(3):
        lent = gpu.module.from_dlpack(pf.asimage(ones * 5))
        gpu.wait()
        with gpu.on(reader):
            gpu.stay_busy()
            read = lent + 0
        del lent
        double(A)  # any call lets go of what is finished
        others = [ones * 7 for _ in range(4)]  # one would get its memory
        gpu.wait()
        equal(gpu.download(read), 5)
        del others


def test_a_result_outlives_its_stream(gpu):
    result = double(gpu.upload(A), stream=gpu.stream())
    gc.collect()
    equal(pf.add(result, 1, stream=0), A * 2 + 1)


def test_results_reuse_memory_and_inputs_are_let_go(torch):
    need_cuda()
    pf.synchronize()
    gc.collect()
    before = torch.cuda.memory_allocated()
    addresses = {
        torch.from_dlpack(double(torch.ones((99, 99), device="cuda"))).data_ptr()
        for _ in range(600)
    }
    pf.synchronize()
    assert len(addresses) <= 2
    assert torch.cuda.memory_allocated() <= before


def test_tensors_that_share_an_event_are_let_go_by_later_calls(torch):
    need_cuda()
    own, side = torch.tensor(A, device="cuda"), torch.cuda.Stream()
    pf.synchronize()
    for stream in torch.cuda.current_stream(), side:
        with torch.cuda.stream(stream):
            tensors = [own + 1 for _ in range(100)]
            for index in range(len(tensors)):
                double(tensors[index])
            watched = [weakref.ref(tensor) for tensor in tensors]
            tensors.clear()
        for _ in range(2):  # one records the event, and the next finds it done
            double(own)
            torch.cuda.synchronize()
        assert sum(each() is not None for each in watched) == 0


@pytest.mark.filterwarnings("ignore:.*empty")
def test_a_graph_cannot_capture_a_call(torch):
    need_cuda()
    tensor = torch.tensor(A, device="cuda")
    pf.release_memory()  # reclaiming lent blocks would wait for the device
    captured, side = torch.cuda.Stream(), torch.cuda.Stream()
    image = double(tensor, stream=captured)
    for call in (
        lambda: double(tensor),
        lambda: double(tensor, stream=side),
        lambda: double(image, stream=side),
        lambda: image.to("cpu"),
    ):
        capture = torch.cuda.graph(torch.cuda.CUDAGraph(), stream=captured)
        with capture, pytest.raises(RuntimeError, match="cannot capture a call"):
            call()
    equal(double(tensor), A * 2)


@pytest.mark.filterwarnings("ignore:.*empty")
def test_an_input_that_is_dropped_during_a_capture_is_held(torch):
    need_cuda()
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    double(torch.tensor(A, device="cuda"), stream=stream)
    pf.synchronize()
    image = pf.asimage(torch.tensor(A, device="cuda"))
    with torch.cuda.stream(stream):
        torch.cuda._sleep(5 * BUSY_CYCLES)
        result = double(image)
        graph.capture_begin()
        del image
        graph.capture_end()
        allocated = torch.cuda.memory_allocated()
        double(A)  # any call lets go of what is finished
        assert torch.cuda.memory_allocated() == allocated or stream.query()
    pf.synchronize()
    assert torch.cuda.memory_allocated() < allocated
    equal(result, A * 2)


def test_the_default_stream_keeps_out_of_a_blocking_capture():
    cupy = pytest.importorskip("cupy")
    need_cuda()
    image, kept = pf.asimage(cupy.asarray(A)), pf.asimage(A).to("cuda")
    result = double(image)
    blocking = cupy.cuda.Stream()
    blocking.begin_capture()
    del image
    with pytest.raises(RuntimeError, match="cannot capture a call"):
        kept.to("cpu")
    blocking.end_capture()  # which raises if the capture was ruined
    equal(result, A * 2)


# ---- Batches of mixed sizes ----

SIDES = [(300 + 7 * i, 400 - 5 * i) for i in range(32)]
corners = pf.fuse(lambda images: pf.batch(images).center_crop(2, 2))


def test_a_batch_is_read_after_its_librarys_stream(gpu):
    photos, side, other = [gpu.upload(np.zeros(s, "f4")) for s in SIDES], gpu.stream(), gpu.stream()
    for k, stream in enumerate([None, None, other, other], 1):
        gpu.wait()
        with gpu.on(side):
            gpu.stay_busy()
            for photo in photos:
                photo += 1
            result = corners(photos, stream=stream)
        equal(result, np.full((32, 2, 2, 1), k))


def test_a_batch_is_read_before_its_library_writes_again(gpu):
    photos, side, other = [gpu.upload(np.zeros(s, "f4")) for s in SIDES], gpu.stream(), gpu.stream()
    for k in range(3):
        gpu.wait()
        with gpu.on(other):
            gpu.stay_busy()
        with gpu.on(side):
            result = corners(photos, stream=other)
            for photo in photos:
                photo += 1
        equal(result, np.full((32, 2, 2, 1), k))


@pytest.mark.parametrize("wrap", [lambda array: array, pf.asimage])
def test_a_batch_that_is_freed_at_once_is_not_reused(gpu, wrap):
    """Its memory is from the default stream, which does not wait for the one that reads it."""
    ones, side = [gpu.upload(np.ones(s, "f4")) for s in SIDES], gpu.stream()
    for _ in range(3):
        photos = [wrap(one * 7) for one in ones]
        gpu.wait()
        with gpu.on(side):
            gpu.stay_busy()
            result = corners(photos)
        del photos
        others = [one * 0 for one in ones]
        equal(result, np.full((32, 2, 2, 1), 7))
        del others


def test_a_batch_of_our_images_from_several_streams(gpu):
    ones = [pf.asimage(np.ones(s, "f4")).to("cuda") for s in SIDES]
    streams = [gpu.stream() for _ in range(3)]
    for k in range(3):
        gpu.wait()
        for stream in streams[1:]:
            with gpu.on(stream):
                gpu.stay_busy()
        photos = [pf.mul(one, float(k), stream=streams[1 + i // 16]) for i, one in enumerate(ones)]
        equal(corners(photos, stream=streams[0]), np.full((32, 2, 2, 1), k))


def test_the_tensors_of_a_batch_are_let_go(torch):
    need_cuda()
    pf.synchronize()
    before = torch.cuda.memory_allocated()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(300):
            corners([torch.zeros(s, device="cuda") for s in SIDES])
    pf.synchronize()
    assert torch.cuda.memory_allocated() == before
