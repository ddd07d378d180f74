"""Sharing memory with NumPy, by DLPack and by the buffer protocol, and moving it to GPUs."""

import ctypes
import enum
import hashlib
import os
import weakref

import numpy as np
import pixfuse as pf
import pytest

TYPES = "bool uint8 int8 uint16 int16 uint32 int32 int64 float16 float32 float64"
equal = np.testing.assert_array_equal


class Versioned:
    """Offers DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class Unversioned(Versioned):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def ramp(dtype="uint8"):
    return np.arange(2 * 5 * 7 * 3).reshape(2, 5, 7, 3).astype(dtype)


@pytest.mark.parametrize("wrap", [np.asarray, Versioned, Unversioned])
@pytest.mark.parametrize("dtype", TYPES.split())
def test_both_ways_with_no_copy(wrap, dtype):
    a = ramp(dtype)
    for view in a, a[1], a[0, :, :, 1], a[:, 1:, ::2, :2], a[0].transpose(1, 0, 2), a[:1, ..., :1]:
        image = pf.asimage(wrap(view))
        equal(image.flip_y().flip_y().copy().__array__().ravel(), view.ravel())
        for back in np.asarray(image), np.from_dlpack(image), np.from_dlpack(Unversioned(image)):
            equal(back, view, strict=True)
            assert np.shares_memory(back, a)


@pytest.mark.parametrize("wrap", [np.asarray, Versioned, Unversioned])
def test_owners_live_as_long_as_they_are_needed(wrap):
    a = ramp()
    alive, image = weakref.ref(a), pf.asimage(wrap(a))
    users = [np.from_dlpack(image), np.asarray(image), image.__dlpack__(max_version=(1, 0))]
    del a, image
    while users:
        assert alive() is not None
        users.pop()
    assert alive() is None


def test_negative_strides_come_in_as_they_are_and_leave_as_a_copy():
    a = ramp()[0, ::-1, :, ::-1]
    image = pf.asimage(a)
    assert np.shares_memory(np.asarray(image), a)
    equal(np.from_dlpack(image), a)
    assert min(np.from_dlpack(image).strides) > 0
    with pytest.raises(BufferError, match="negative"):
        np.from_dlpack(image, copy=False)


@pytest.mark.parametrize("wrap", [np.asarray, Versioned])
def test_read_only_stays_so(wrap):
    a = ramp()
    a.flags.writeable = False
    image = pf.asimage(wrap(a))
    assert not np.asarray(image).flags.writeable
    assert not np.from_dlpack(image).flags.writeable
    assert np.from_dlpack(image, copy=True).flags.writeable
    assert not np.shares_memory(np.from_dlpack(Unversioned(image)), a)
    with pytest.raises(ValueError, match="read-only"):
        pf.fill(a, 0, out=image)


@pytest.mark.parametrize("kind", [bool, np.bool_, int])
def test_copy_is_obeyed(kind):
    a = ramp()
    assert not np.shares_memory(np.from_dlpack(pf.asimage(a), copy=kind(True)), a)
    assert np.shares_memory(np.from_dlpack(pf.asimage(a), copy=kind(False)), a)
    with pytest.raises(BufferError, match="copied"):
        pf.asimage(a[::-1]).__dlpack__(copy=kind(False))


def test_a_producers_copy_is_read_but_never_written():
    class Copying(Versioned):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options, copy=True)

    a = ramp()
    equal(pf.flip_x(Copying(pf.asimage(a))), a[:, :, ::-1])
    with pytest.raises(ValueError, match="only a copy"):
        pf.fill(a, 0, out=Copying(pf.asimage(a)))


def test_the_cpu_has_no_streams():
    image = pf.asimage(ramp())
    kind, number = image.__dlpack_device__()
    assert isinstance(kind, enum.IntEnum)
    assert (kind, number) == (1, 0)
    assert image.__dlpack__(stream=-1)
    for stream in 0, 1, 2**70, "default":
        with pytest.raises(ValueError, match="`stream`"):
            image.__dlpack__(stream=stream)


def test_a_deleter_that_runs_python_leaves_an_exception_alone():
    deleted = []
    deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(deleted.append)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )

    def capsule():
        made = pf.asimage(ramp()).__dlpack__(max_version=(1, 0))
        header = (ctypes.c_void_p * 3).from_address(pointer_of(made, b"dltensor_versioned"))
        header[2] = ctypes.cast(deleter, ctypes.c_void_p)
        return made

    with pytest.raises(TypeError, match="PyCapsule"):
        len(capsule())
    assert len(deleted) == 1


def test_a_consumer_that_needs_contiguous_bytes():
    a = ramp()
    assert hashlib.sha1(pf.asimage(a)).digest() == hashlib.sha1(a).digest()
    with pytest.raises(BufferError, match="copy"):
        hashlib.sha1(pf.asimage(a[:, ::2]))


def test_misaligned_memory_is_refused():
    with pytest.raises(ValueError, match="align"):
        pf.asimage(np.zeros(17, np.uint8)[1:].view(np.float32).reshape(2, 2))


@pytest.mark.parametrize("kind", ["cuda", "opencl"])
def test_a_gpu(kind):
    found = [device for device in pf.devices() if device.name.startswith(kind)]
    if not any(device.usable for device in found):
        needed = kind == "opencl" and os.environ.get("CI") == "true"
        (pytest.fail if needed else pytest.skip)(found[0].reason)
    a = ramp()[0, :, :, 0]
    pf.save("a.npy", a)
    image = pf.load("a.npy", device=kind)
    assert image.to(image.device) is image
    kept = [image + i for i in range(3)]
    for i in range(3, 20):  # these take one another's memory, and must leave the kept ones alone
        equal(image + i, a.astype(int) + i)
    equal(kept, [a + i for i in range(3)])
    equal(np.from_dlpack(image, device="cpu"), a)
    if kind == "cuda":
        with pytest.raises(ValueError, match="pass 1"):
            image.__dlpack__(stream=0)
    assert int(image.max()) == a.max()
    with pytest.raises(ValueError, match=f'to\\("{kind}'):
        image + a
    boxes = np.array([[0, 0, 2, 2], [2, 0, 4, 2]], np.float32)  # these may stay on the host
    drawn = pf.draw_rects(a, boxes / 2, 0)
    equal(pf.evaluate("a.draw_rects(b, 0)", a=image, b=boxes / 2), drawn)
    halved = pf.fuse(lambda a, b: a.draw_rects(b / (2, 2, 2, 2), 0))
    equal(halved(image, boxes), drawn)
    equal(halved(image, boxes[:0]), a)
    pf.synchronize()
    pf.release_memory()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "RGB", "RGBA", "I", "I;16", "F", "P", "CMYK"])
def test_a_pil_image(mode):
    pillow = pytest.importorskip("PIL.Image")
    samples = np.random.default_rng(0).integers(0, 256, (4, 5, 4), np.uint8)
    picture = pillow.fromarray(samples[..., 0] if "I" in mode else samples)
    picture = picture.convert("RGB").convert(mode) if mode == "P" else picture.convert(mode)
    expected = np.asarray(picture.convert("RGB") if mode in ("P", "CMYK") else picture)
    for image in pf.asimage(picture), pf.fuse(lambda x: x[...])(picture), pf.flip_y(picture)[::-1]:
        np.testing.assert_array_equal(np.asarray(image), expected, strict=True)
        assert image.alpha == ("straight" if mode.endswith("A") else "none")
    with pytest.raises(ValueError, match='PIL image does not have the layout "chw"'):
        pf.asimage(picture, layout="chw")


def test_grey_images_in_a_batch():
    labels = np.arange(2 * 3 * 5000).reshape(2, 3, 5000)
    image = pf.asimage(labels, layout="nhw")
    assert (image.batch, image.width, image.num_channels, image.layout) == (2, 5000, 1, "nhw")
    np.testing.assert_array_equal(image + 1, labels + 1, strict=True)
    assert pf.fuse(lambda x: pf.asimage(x, "nhw").max())(labels).shape == (2, 1)
    with pytest.raises(ValueError, match="nhw"):
        pf.asimage(labels[0], layout="nhw")


def test_the_cuda_array_interface_is_read(monkeypatch):
    """Host memory stands in for CUDA's here. test_frameworks.py has the real thing."""
    monkeypatch.setattr(pf._arrays, "_cuda_device_of", lambda _: "cpu")
    whole = np.arange(24, dtype="i2").reshape(2, 4, 3)
    for array in whole, whole[:, ::-2]:
        source = type("Source", (), {"__cuda_array_interface__": array.__array_interface__})()
        assert np.shares_memory(np.asarray(pf.asimage(source)), array)
        np.testing.assert_array_equal(pf.fuse(lambda x: x + 1)(source), array + 1)
