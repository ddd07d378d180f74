"""Fused functions, their cache, threads and forks."""

import collections
import inspect
import multiprocessing
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest

A = np.arange(35, dtype=np.uint8).reshape(5, 7)
WIDE = A.astype(np.int64)
equal = np.testing.assert_array_equal


def builds():
    return pf._core.plan_counts()[1]


@pf.fuse
def error(raw, truth, scale=1000):
    """Of a depth frame."""
    return ((raw / scale).keep(0.3, 8) - truth).stats()


def test_the_depth_job():
    stats = error(np.array([[0, 1000, 3000, 9000]], np.uint16), np.ones((1, 4), np.float32))
    assert (float(stats.mean), int(stats.count), int(stats.nan)) == (1, 2, 2)
    assert (error.__name__, error.__doc__) == ("error", "Of a depth frame.")


def test_new_numbers_and_images_reuse_the_plan():
    scale = pf.fuse(lambda a, gain, offsets: a * gain + offsets)
    scale(A, 0.5, [1.0])
    before = builds()
    for i in range(1, 5):
        equal(scale(A + i, i / 4, [i / 2]), (WIDE + i) * i / 4 + i / 2)
    assert builds() == before


def test_nothing_is_stale():
    settings = {}

    @pf.fuse
    def job(a):
        scaled = a * settings["gain"] if settings["multiply"] else a + settings["gain"]
        return scaled << settings["shift"]

    for gain, multiply, shift in (
        (3, 1, 0),
        (300, 1, 0),
        (-3, 1, 0),
        (3, 0, 0),
        (3, 0, 20),
        (True, 0, 1),
        (False, 0, 1),
    ):
        settings.update(gain=gain, multiply=multiply, shift=shift)
        equal(job(A), (WIDE * gain if multiply else WIDE + gain) << shift)
    for bins in 4, 9:
        equal(pf.histogram(A, bins, 0, 35)[0], np.histogram(A, bins, (0, 35))[0])
        assert pf.evaluate("a.resize(w, 2)", a=A, w=bins).shape == (2, bins)


def test_an_expression_takes_each_calls_numbers():
    one = np.ones((8, 8, 3), "f4")
    for k in 2.0, 5.0, 2.0:
        equal(pf.evaluate("a * [k, 1, 1]", a=one, k=k), one * (k, 1, 1))
        equal(pf.evaluate("x, y = k; a * y", a=one, k=(1.0, k)), one * k)
        assert pf.evaluate("a.resize(round(a.width * k), 2)", a=one, k=k).shape == (2, 8 * k, 3)
        assert pf.evaluate("a.resize(w + 1, 2)", a=one, w=int(k)).shape == (2, k + 1, 3)


def refill_array(buffer, k):
    np.asarray(buffer)[:] = k


def refill_by_out(buffer, k):
    pf.fill(buffer, k, out=buffer)


@pytest.mark.parametrize("refill", [refill_array, refill_by_out])
@pytest.mark.parametrize("wrap", [np.asarray, pf.asimage, pf.flip_x])
def test_an_array_counts_as_it_was_when_it_was_used(wrap, refill):
    buffer = wrap(np.full((5, 7), 10, np.float32))

    @pf.fuse
    def job(total):
        for k in 1, 2, 3:
            total = total + buffer
            refill(buffer, k)
        return total

    equal(job(A), WIDE + 13)


def test_a_reused_array_of_boxes():
    boxes = np.zeros((1, 4), np.int32)

    def draw(frame):
        for x in 0, 2, 4:
            boxes[0] = x, 0, 1, 1
            frame = pf.draw_rects(frame, boxes, 99)
        return frame

    equal(pf.fuse(draw)(A), draw(A))


def test_a_bad_number_does_not_spoil_the_plan():
    equal(pf.fill(A, 1.0), 1)
    with pytest.raises(ValueError, match="fill"):
        pf.fill(A, 1e6)
    equal(pf.fill(A, 2.0), 2)


def test_the_cache_is_bounded():
    pf.release_memory()  # the bound is for each device, and the count is of all
    for width in range(1, 300):
        assert pf.resize(A, width, 1).width == width
    assert pf._core.plan_counts()[0] == 128
    pf.release_memory()
    assert pf._core.plan_counts()[0] == 0


def test_containers_and_nested_calls():
    Pair = collections.namedtuple("Pair", "low high")
    double = pf.fuse(lambda a: a * 2)

    @pf.fuse
    def job(frames, *, extra):
        total = double(frames[0]) + frames[1] + extra
        return {"image": total, "range": Pair(total.min(), total.max()), "rest": [None, 3]}

    before = builds()
    result = job([A, A], extra=pf.asimage(A))
    assert builds() == before + 1
    equal(result["image"], WIDE * 4)
    assert (int(result["range"].high), result["rest"]) == (136, [None, 3])


def test_many_questions_about_shapes_cost_one_more_plan():
    @pf.fuse
    def job(frames):
        colour = (frame.rgb() for frame in frames)
        answers = [(x.letterbox(8, 8), x.letterbox_map(8, 8), x.width) for x in colour]
        return pf.stack(answer[0] for answer in answers), [answer[1:] for answer in answers]

    frames = [np.ones((2, 1 + i % 7), np.uint8) for i in range(200)]
    expected = [(pf.letterbox_map(frame, 8, 8), frame.shape[1]) for frame in frames]
    pf.release_memory()
    before = builds()
    for _ in range(2):
        assert job(frames)[1] == expected
        assert builds() == before + 2


def test_answers_about_shapes_are_never_stale():
    @pf.fuse
    def job(a, counts, bits, widths):
        answers = []
        for count, shift, width in zip(counts, bits, widths, strict=True):
            crops = a.crop_resize([[0, 0, 2, 2]] * count, width, 2)
            answers.append((crops.batch, crops.width, (crops << shift).dtype))
        return answers

    a = np.ones((3, 5), np.uint8)
    types = {shift: pf.shift_left(a, shift).dtype for shift in (0, 1, 9)}
    assert len(set(types.values())) > 1
    rng = np.random.default_rng(5)
    for _ in range(40):
        size = rng.choice([1, 3, 20])
        counts, bits = rng.integers(1, 4, size).tolist(), rng.choice([0, 1, 9], size).tolist()
        widths = rng.choice([2, 3], size, p=[0.95, 0.05]).tolist()
        assert job(a, counts, bits, widths) == list(
            zip(counts, widths, map(types.get, bits), strict=True)
        )
    with pytest.raises(ValueError, match="boxes"):
        job(a, [0], [0], [2])


def test_shapes_are_known_while_tracing():
    @pf.fuse
    def job(planar):
        a = pf.asimage(planar, layout="chw")
        small = a.resize(a.width // 2, a.height) + 1
        return small.crop(0, 0, small.width - 1, 2), small.dtype, small.shape

    image, dtype, shape = job(np.stack([A] * 3))
    assert (image.shape, dtype, shape) == ((3, 2, 2), "u16", (3, 5, 3))


def test_out_takes_an_array_for_each_image():
    outs = np.zeros((1, 5, 7), np.uint16), np.zeros((1, 5, 7), np.uint8)
    results = pf.fuse(lambda a: (a + 1, a.sum(), a.flip_y()))(A, out=outs, layout="chw")
    assert results[0] is outs[0] and results[2] is outs[1]
    equal(outs, [[A + 1], [A[::-1]]])


@pytest.mark.parametrize(
    ("function", "fix"),
    [
        (lambda a: a if a.mean() > 1 else -a, "pf.where"),
        (lambda a: float(a.mean()), "pf.where"),
        (lambda a: np.asarray(a), "return it"),
        (lambda a: a.resize(a.max(), 2), "an int"),
        (lambda a: a * [a.mean()], "pf.merge"),
        (lambda a: a.stats().mean, r"x.mean\(\)"),
        (lambda a: a.flip_x(out=A), "to the fused function"),
        (lambda a, out: a, "rename"),
    ],
)
def test_mistakes_name_their_fix(function, fix):
    with pytest.raises(TypeError, match=fix):
        pf.fuse(function)(A)


def test_a_value_cannot_outlive_its_call():
    kept = []
    pf.fuse(lambda a: kept.append(a + 1))(A)
    for use in (
        lambda: kept[0] + 1,
        lambda: kept[0].width,
        lambda: pf.fuse(lambda a: a + kept[0])(A),
    ):
        with pytest.raises(RuntimeError, match="another call"):
            use()


def test_calls_keep_no_reference():
    array, gain = A.copy(), float("2.5")
    image, gone = pf.asimage(array), weakref.ref(array)
    counts = [sys.getrefcount(x) for x in (array, image, gain)]
    for _ in range(10):
        error(image, array, scale=gain), pf.evaluate("(a, a + b)", a=image, b=gain), image * gain
    assert [sys.getrefcount(x) for x in (array, image, gain)] == counts
    del array, image
    assert gone() is None


@pytest.mark.parametrize(
    "mistake",
    [
        lambda a: a + 2**70,
        lambda a: a * [1, 2**70],
        lambda a: a.resize(),
        lambda a: pf.batch([a, a.tolist]),
        lambda a: a.warp([[1, 0, 0], [0, 1]]),
        lambda a: a.cast("u7"),
        lambda a: a + A[:2, :3],
        lambda a: pf.stack(a, object()),
        lambda a: a.draw_rects([1, 2, 3], 0),
        lambda a: pf.letterbox_map(a, -1, 4),
        lambda a: a.flip_x(out=A[:2]),
    ],
)
@pytest.mark.parametrize("fused", [False, True])
def test_failed_calls_keep_no_reference(mistake, fused):
    array = A.copy()
    gone = weakref.ref(array)
    with pytest.raises((TypeError, ValueError, OverflowError)):
        (pf.fuse(mistake) if fused else mistake)(pf.asimage(array))
    del array
    assert gone() is None


def scaled_sum(gain):
    image = np.ones((300, 400), np.uint8)
    return int(pf.fuse(lambda a: (a * gain).sum())(image))


def test_threads_share_a_function():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scaled_sum, range(400))) == [120000 * i for i in range(400)]


def test_other_threads_run_during_a_call():
    """With so long an interval, the other thread gets the GIL only if a call lets go of it."""
    image, go, ran = pf.asimage(np.ones((1000, 1000), np.float32)), threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        assert any(image.exp().width and ran for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forks_while_a_thread_works():
    with ThreadPoolExecutor(1) as threads:
        working = threads.map(scaled_sum, range(500))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map_async(scaled_sum, [1, 2, 3]).get(60) == [120000, 240000, 360000]
        assert list(working)[-1] == 120000 * 499


@pf.fuse
def brighten(image, gain: float = 2):
    return image * gain


def test_a_fused_function_pickles_and_keeps_its_signature():
    assert pickle.loads(pickle.dumps(brighten)) is brighten
    equal(pickle.loads(pickle.dumps(pf.fuse(np.square)))(A), np.square(A.astype(int)))
    assert str(inspect.signature(brighten)) == "(image, gain: float = 2)"
    program = """if True:
        import pickle, pixfuse as pf
        @pf.fuse
        def twice(x):
            return x * 2
        for _ in range(2):
            assert pickle.loads(pickle.dumps(twice))(memoryview(b"!").cast("B", (1, 1))) == 66
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_a_fused_method_is_bound():
    class Gain:
        factor = 3

        @pf.fuse
        def apply(self, image):
            return image * self.factor

    equal(Gain().apply(A, layout="chw"), [A.astype(int) * 3])


def test_mypy_sees_the_signature_of_a_fused_function(monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.setenv("MYPYPATH", str(Path(pf.__file__).parents[1]))
    program = """
import pixfuse as pf
@pf.fuse
def scale(image: pf.Image, gain: float) -> tuple[pf.Image, pf.Statistic]:
    return image[1:].sum(0) * gain, image.mean()
image: pf.Image
reveal_type(scale(image, 2))
scale(image, 2, out=image)
scale(image, "2")
"""
    lines = api.run(["--follow-imports=silent", "-c", program])[0].splitlines()
    assert "tuple[pixfuse._core.Image, pixfuse._results.Statistic]" in lines[0]
    assert [line.split(":")[1] for line in lines if "error:" in line] == ["9"]
