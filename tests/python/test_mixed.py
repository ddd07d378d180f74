"""Batches of mixed sizes: what they take, what they give, what they keep, and what they cost."""

import gc
import os
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import OpenEXR
import pixfuse as pf
import pytest
from PIL import Image

SIZES = [(17, 31), (40, 9), (1, 1), (23, 23), (8, 70)]
equal = np.testing.assert_array_equal


def photos(sizes=SIZES, channels=(3,), dtype="u1", seed=0):
    random = np.random.default_rng(seed)
    return [random.integers(0, 256, (*size, *channels)).astype(dtype) for size in sizes]


def one_by_one(function, images):
    """Each image as a batch of its own."""
    return np.concatenate([function(pf.batch([image])) for image in images])


def shrink(a):
    return a.resize(12, 10)


CHAINS = {
    "resize": shrink,
    "letterbox": lambda a: a.letterbox(16, 16, antialias=True),
    "center_crop": lambda a: a.center_crop(12, 10),
    "classifier": lambda a: (a.resize(shorter=14).center_crop(12, 12) - (1, 2, 3)) / 255,
    "warp": lambda a: a.warp([[1, 0.3, 2], [-0.2, 1, 1]], 20, 12),
    "filters": lambda a: shrink(a.gaussian(1).sobel(1, 0).abs()),
    "turns": lambda a: shrink(a.flip_x().rot90().rotate(20).transpose()),
    "flips": lambda a: shrink(a[..., ::1, ::-1, :][..., ::-1, :, :]),
    "shared": lambda a: shrink((lambda soft: soft * soft - a)(a.box(1))),
    "statistics": lambda a: shrink(a - a.mean()),
    "sides": lambda a: shrink(a.coord_x() * 1000 // a.width + a.height),
    "numpy": lambda a: shrink(np.tanh(np.clip(a, 9, 99).astype(np.float32) / 50)),
    "channels": lambda a: shrink(a[..., ::-1] @ [[1, 0], [0, 2], [1, 1]]),
}


@pytest.mark.parametrize("name", CHAINS)
def test_a_chain_gives_what_each_image_would_alone(device, name):
    chain, images = CHAINS[name], [pf.asimage(photo).to(device) for photo in photos()]
    expected, plain = (
        one_by_one(chain, images),
        np.stack([np.atleast_3d(chain(image)) for image in images]),
    )
    rounding = 1e-6 * abs(plain).max() if plain.dtype.kind == "f" else 0
    np.testing.assert_allclose(expected, plain, rtol=0, atol=rounding, strict=True)
    equal(np.asarray(chain(pf.batch(images))), expected, strict=True)
    equal(pf.fuse(chain)(pf.batch(images)), expected)
    equal(pf.fuse(lambda items: chain(pf.batch(items)))(images), expected)


def test_statistics_are_for_each_image_unless_pooled():
    images = photos()
    batch = pf.batch(images)
    equal(batch.sum(), [image.sum((0, 1)) for image in images])
    equal((batch * 2).max(), [2 * image.max((0, 1)).astype(int) for image in images])
    equal(batch.sum((1, 2)), batch.sum())
    equal(batch.stats().count, [[height * width] * 3 for height, width in SIZES])
    assert int(batch.sum(pool="all")) == sum(int(image.sum()) for image in images)


def test_it_describes_itself():
    batch = pf.batch(photos())
    for each, dtype in (batch, "u8"), (batch / 2, "f32"):
        assert (len(each), each.num_channels, each.dtype, each.device) == (5, 3, dtype, "cpu")
        assert (each.shape, each.axes, each.layout) == ((5, None, None, 3), "nhwc", "hwc")
        equal(np.hstack([each.height, each.width]), SIZES)
    assert (batch.deferred, (batch / 2).deferred) == (False, True)
    assert repr(batch) == "<pixfuse.Batch (5, None, None, 3) u8 on cpu>"
    equal(batch.rot90().width, batch.height)
    equal(pf.fuse(lambda a: a.width * a.height)(batch), np.prod(SIZES, 1, keepdims=True))
    assert pf.fuse(lambda a: (len(a), a.shape))(batch) == (5, (5, None, None, 3))
    assert pf.batch(batch) is batch


def test_it_is_a_sequence_of_views():
    images = photos()
    batch = pf.batch(images)
    for image, view in zip(images, batch, strict=True):
        assert view.shape == image.shape
        assert np.shares_memory(view, image)
    equal(batch[-1], images[-1])
    equal(batch[1::2].sum(), batch.sum()[1::2])
    equal(batch[[3, 0]].sum(), np.asarray(batch.sum())[[3, 0]])
    equal((batch + 1)[1], images[1].astype(int) + 1)
    equal(batch[np.array([3, 0])].sum(), batch[[3, 0]].sum())
    equal(np.asarray(batch[..., 2][1]), images[1][..., 2], strict=True)
    equal((batch / 0)[0], pf.div(images[0], 0))
    equal(pf.fuse(lambda a: a[3, 2:, ::2] + 0)(batch), images[3][2:, ::2])
    equal(pickle.loads(pickle.dumps(batch))[4], images[4])
    with pytest.raises(IndexError, match="5 images"):
        batch[5]
    with pytest.raises(IndexError, match="use crop"):
        batch[:, 2:]


def test_any_kind_of_item_and_any_strides():
    a, b, c, d, e = photos()
    frozen = c.copy()
    frozen.flags.writeable = False
    items = [a[::-1, ::2], pf.asimage(b), frozen, Image.fromarray(d), memoryview(e)]
    expected = one_by_one(shrink, [a[::-1, ::2], b, c, d, e])
    for sequence in items, tuple(items), iter(items):
        equal(shrink(pf.batch(sequence)), expected)
    equal(shrink(pf.batch(*items)), expected)
    equal(pf.fuse(lambda given: shrink(pf.batch(given)))(items), expected)
    equal(pf.evaluate("a.resize(12, 10)", a=pf.batch(items)), expected)
    assert [image.readonly for image in pf.batch([a, frozen, b])] == [False, True, False]


def test_grey_images_one_image_and_batches_as_items():
    grey = photos(channels=())
    equal(np.asarray(shrink(pf.batch(grey))), one_by_one(shrink, grey), strict=True)
    assert shrink(pf.batch(grey[:1])).shape == (1, 10, 12, 1)
    first, many = photos()[0], np.stack(photos([(6, 7)] * 3))
    equal(shrink(pf.batch([many, first])), one_by_one(shrink, [*many, first]))
    equal(shrink(pf.batch(many)), one_by_one(shrink, many))
    for join in (
        lambda parts: shrink(pf.batch(parts)),
        pf.fuse(lambda parts: shrink(pf.batch(parts))),
    ):
        equal(join([pf.batch(many), first]), one_by_one(shrink, [*many, first]))


def test_planar_images_stay_planar():
    images = photos()
    planar = [np.ascontiguousarray(image.transpose(2, 0, 1)) for image in images]
    for name in "resize", "classifier", "filters", "turns", "statistics":
        expected = one_by_one(CHAINS[name], images)
        equal(CHAINS[name](pf.batch(planar, "chw")), expected.transpose(0, 3, 1, 2))
    out = np.empty((5, 10, 12, 3), "u1")
    pf.batch(planar, layout="chw").resize(12, 10, out=out, layout="hwc")
    equal(out, one_by_one(shrink, images))
    assert pf.batch(planar, "chw")[0].shape == planar[0].shape


def test_alpha_and_names_go_along():
    images = [pf.asimage(image, alpha="straight") for image in photos(channels=(4,))]
    result = shrink(pf.batch(images))
    assert result.alpha == pf.batch(images).box(1).alpha == "straight"
    equal(result, one_by_one(shrink, images))
    for name, channel in ("a", "Z"), ("b", "Z"), ("c", "Y"):
        OpenEXR.File({}, {channel: photos(channels=(), dtype="f4")[0]}).write(f"{name}.exr")
    a, b, c = (pf.load(f"{name}.exr") for name in "abc")
    assert shrink(pf.batch([a, b])).names == ("Z",)
    assert shrink(pf.batch([a, c])).names == ("Y",)
    assert pf.batch([a, c])[0].names == ("Z",)


def test_tensors_are_shared(torch, device):
    images = photos()
    tensors = [torch.tensor(image, device=device).permute(2, 0, 1) for image in images]
    expected = one_by_one(shrink, images).transpose(0, 3, 1, 2)

    class Photo(torch.Tensor):
        pass

    for items in tensors, [tensor.contiguous().as_subclass(Photo) for tensor in tensors]:
        batch = pf.batch(items, layout="chw")
        assert torch.from_dlpack(batch[3]).data_ptr() == items[3].data_ptr()
        equal(shrink(batch), expected)
        equal(pf.fuse(lambda given: shrink(pf.batch(given, "chw")))(items), expected)


def test_a_batch_outlives_its_tensors(torch, device):
    tensors = [torch.full((50 + i, 60), 7.0, device=device) for i in range(4)]
    batch = pf.batch(tensors)
    tensors[0].data = torch.zeros(1, device=device)
    del tensors
    others = [torch.zeros((50 + i, 60), device=device) for i in range(4)]
    equal(batch.min(), np.full((len(others), 1), 7))


def test_a_batch_lets_go_of_its_arrays():
    images = photos()
    alive = weakref.ref(images[2])
    batch = pf.batch(images)
    del images
    shrink(batch)
    assert alive() is not None
    del batch
    assert alive() is None


def test_a_setting_and_a_box_for_each_image(device):
    images = [pf.asimage(photo).to(device) for photo in photos()]
    gains, angles = np.arange(5, dtype="f4").reshape(5, 1, 1, 1), [0, 10, 20, 30, 40.5]
    boxes = [[0, 0, width / 2, height] for height, width in SIZES]

    def augment(a, gain, degrees, box):
        return (a * gain).rotate(degrees, fill=0).crop_resize(box, 8, 6)

    each = zip(images, gains.ravel().tolist(), angles, boxes, strict=True)
    expected = np.concatenate(
        [augment(pf.batch([a]), gain, turn, [box]) for a, gain, turn, box in each]
    )
    for function in augment, pf.fuse(augment):
        equal(function(pf.batch(images), gains, angles, boxes), expected)
    crops = pf.batch(images).crop_resize([boxes[4], boxes[0]], 8, 6, index=[4, 0])
    equal(crops[0], images[4].crop_resize([boxes[4]], 8, 6)[0])


# ---- Mistakes ----


@pytest.mark.parametrize(
    ("odd", "error", "text"),
    [
        (np.zeros((4, 4, 3), "f4"), ValueError, r"it is f32, but images\[0\] is u8"),
        (np.zeros((4, 4), "u1"), ValueError, r"it has 1 channel, but images\[0\] has 3"),
        (np.zeros((3, 9, 9), "u1"), ValueError, 'layout="chw"'),
        (np.zeros((0, 4, 3), "u1"), ValueError, ""),
        (np.zeros((1, 65536, 3), "u1"), ValueError, "65,535"),
        (np.zeros(4, "u1"), ValueError, "1 dimensions"),
        (np.zeros((4, 4, 3), "c8"), TypeError, "dtype"),
        (np.ma.zeros((4, 4, 3), "u1"), TypeError, "masked"),
        ("photo.jpg", TypeError, "str"),
        (None, TypeError, "NoneType"),
    ],
)
def test_the_image_at_fault_is_named(odd, error, text):
    for make in pf.batch, pf.fuse(lambda items: shrink(pf.batch(items))):
        with pytest.raises(error, match=r"images\[3\].*" + text):
            make([*photos()[:3], odd])


def test_tensors_that_cannot_be_read_are_named(torch):
    plain = torch.ones((2, 2))
    lazy = torch.ones((2, 2), dtype=torch.complex64).conj().imag
    for odd in plain.clone().requires_grad_(), lazy, plain.to_sparse(), plain.to("meta"):
        with pytest.raises((BufferError, ValueError), match=r"images\[1\]"):
            pf.batch([plain, odd])


def test_mixed_devices_are_named():
    others = [each.name for each in pf.devices() if each.usable and each.name != "cpu"]
    if not others:
        pytest.skip("there is no device but the CPU")
    images = photos()
    images[2] = pf.asimage(images[2]).to(others[0])
    with pytest.raises(ValueError, match=r"images\[2\], it is on .* but images\[0\] is on cpu"):
        pf.batch(images)
    equal(shrink(pf.batch(photos()).to(others[0]) + 1), shrink(pf.batch(photos()) + 1))


def test_other_mistakes():
    batch = pf.batch(photos())
    for error, text, call in [
        (ValueError, "empty", lambda: pf.batch([])),
        (TypeError, "sequence", lambda: pf.batch(3)),
        (ValueError, "layout", lambda: pf.batch(photos(), "whc")),
        (ValueError, "resize it first", lambda: pf.fuse(lambda a: a + 1)(batch)),
        (ValueError, "resize it first", lambda: pf.evaluate("a + 1", a=batch)),
        (ValueError, "no `out`", lambda: batch.abs(out=photos()[0])),
        (ValueError, "resize", lambda: batch + photos()[0]),
        (ValueError, "resize", lambda: pf.stack(batch, batch)),
        (TypeError, "resize it first", lambda: np.asarray(batch + 1)),
        (TypeError, "resize it first", lambda: pf.asimage(batch)),
        (ValueError, "mixed sizes", lambda: batch.letterbox_map(8, 8)),
        (
            TypeError,
            r"images\[0\].*computed",
            lambda: pf.fuse(lambda a: pf.batch([a + 1]))(batch[0]),
        ),
    ]:
        with pytest.raises(error, match=text):
            call()


# ---- Deferred results ----


def test_a_batch_sees_a_change_but_a_deferred_result_does_not():
    images, gains = photos(), np.ones((5, 1, 1, 1), "f4")
    batch = pf.batch(images)
    expected = one_by_one(lambda a: shrink(a.gaussian(1) * 1.0), images)
    soft = batch.gaussian(1) * gains
    images[1][:] = gains[:] = 0
    equal(shrink(soft), expected)
    equal(pf.fuse(shrink)(soft), expected)
    assert batch.max()[1] == [0, 0, 0]


def test_our_own_images_are_copied_before_they_change(device):
    images = [(pf.asimage(photo) + 0).to(device) for photo in photos()]
    expected = one_by_one(lambda a: shrink(a + 1), images)
    dropped, kept = pf.batch(images) + 2, pf.batch(images) + 1
    del dropped
    images[0].fill(0, out=images[0])
    if device == "cpu":
        np.asarray(images[1])[:] = 0
    equal(shrink(kept), expected)


def test_a_changed_tensor_is_never_read(torch, device):
    tensors = [torch.tensor(photo, device=device) for photo in photos()]
    expected = one_by_one(lambda a: shrink(a + 1), photos())
    brighter = pf.batch(tensors) + 1
    equal(shrink(brighter), expected)
    tensors[3].zero_()
    if device == "cpu":
        equal(shrink(brighter), expected)
    else:
        with pytest.raises(RuntimeError, match=r"images\[3\] was changed"):
            shrink(brighter)
    with torch.inference_mode():
        tensors = [torch.tensor(photo, device=device) for photo in photos()]
        brighter = pf.batch(tensors) + 1
        tensors[3].zero_()
        equal(shrink(brighter), expected)


def test_a_batch_that_is_no_argument_is_seen_as_it_was():
    images = photos()
    expected = one_by_one(lambda a: shrink(a * 2.0), images)

    @pf.fuse
    def scale(gain):
        scaled = pf.batch(images) * gain
        images[0][:] = 0
        return shrink(scaled)

    equal(scale(np.full((1, 1, 1, 1), 2, "f4")), expected)


def test_a_deferred_value_that_is_used_twice_is_computed_once():
    value = pf.batch(photos()).cast("f32")
    for _ in range(40):
        value = (value + value) / 2
    equal(value.max(), pf.batch(photos()).max())


def test_threads_share_a_deferred_result():
    soft = pf.batch([pf.asimage(photo) + 0 for photo in photos()]).box(1)
    with ThreadPoolExecutor(4) as threads:
        sums = list(threads.map(lambda k: np.asarray((soft + k).min()) - k, range(40)))
    equal(sums, [soft.min()] * 40)


# ---- The cache ----


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_a_thousand_batches_of_new_sizes_and_counts_share_one_pipeline(device):
    @pf.fuse
    def augment(images, gains, angles, boxes):
        turned = (pf.batch(images) * gains).rotate(angles, fill=0)
        return turned.crop_resize(boxes + 1, 8, 8).cast("f16")

    random = np.random.default_rng(0)
    sheet = pf.asimage(photos([(64, 64)])[0]).to(device)

    def run():
        count = int(random.integers(2, 24))
        images = [sheet[:height, :width] for height, width in random.integers(1, 64, (count, 2))]
        gains, boxes = random.random((count, 1, 1, 1), "f4"), 9 * random.random((count, 4), "f4")
        assert len(augment(images, gains, (90 * random.random(count)).tolist(), boxes)) == count

    for _ in range(50):
        run()
    plans, memory, compiled = pf._core.plan_counts(), resident_bytes(), pf._core.compiled(device)
    for _ in range(1000):
        run()
    assert (pf._core.plan_counts(), pf._core.compiled(device)) == (plans, compiled)
    assert resident_bytes() - memory < 2 << 20
