"""Calling transforms: their inputs, their repeatability, their plans and their errors."""

import concurrent.futures
import copy
import functools
import multiprocessing
import os
import pickle
import subprocess
import sys
import weakref
import zlib
from pathlib import Path

import numpy as np
import pixfuse as pf
import pixfuse.transforms as T
import pytest
from cuda_support import need_cuda
from PIL import Image
from transforms_support import photos, seeded, torch, tv_tensors, v2

JITTER = T.ColorJitter(0.4, 0.4, 0.4, 0.1)
NORMALIZE = T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
RECIPES = {
    "classification": [
        *(T.RandomResizedCrop(32), T.RandomHorizontalFlip(), JITTER),
        *(T.ToDtype(torch.float16, scale=True), NORMALIZE),
    ],
    "self-supervised": [
        *(T.RandomResizedCrop(24, interpolation="bicubic"), T.RandomApply([JITTER], 0.8)),
        *(T.RandomGrayscale(0.3), T.RandomApply([T.GaussianBlur(5)]), T.RandomSolarize(128, 0.3)),
    ],
    "warps on mixed sizes": [
        *(T.RandomAffine(20, (0.1, 0.1), (0.8, 1.2), 9, "bilinear"), T.RandomPerspective()),
        *(T.RandomRotation(30), T.Resize(40), T.RandomCrop(32)),
    ],
    "float mean": [T.CenterCrop(32), T.ToDtype(torch.float32, True), T.ColorJitter(contrast=0.5)],
    "floats": [
        *(T.ToDtype(torch.float32, scale=True), T.RandomErasing(value="random"), T.Resize(40)),
        *(
            T.ColorJitter(contrast=0.5),
            T.GaussianBlur((3, 5)),
            T.RandomCrop(32, 3, padding_mode="reflect"),
        ),
    ],
}
INDICES = [5, 0, 2**40, 3, 77, 6, 1, 9]


def train(seed=7):
    return T.Compose(RECIPES["classification"], seed=seed)


def bits(x):
    return np.asarray(x).tobytes()


def arrays():
    return [photo.permute(1, 2, 0).contiguous().numpy() for photo in photos()]


# ---- What a call takes and gives ----


def test_every_kind_of_input_gives_the_same_pixels():
    expected = train()(photos())
    assert (type(expected), expected.shape) == (torch.Tensor, (4, 3, 32, 32))
    assert expected.is_contiguous()
    for images in tuple(map(tv_tensors.Image, photos())), pf.batch(photos(), layout="chw"):
        assert torch.equal(train()(images), expected)
    planar = [pf.asimage(photo.numpy(), "chw") for photo in photos()]
    for images in arrays(), list(map(Image.fromarray, arrays())), pf.batch(arrays()), planar:
        found = train()(images)
        assert (type(found), found.axes, bits(found)) == (pf.Image, "nchw", bits(expected))
    for image in photos()[0], arrays()[0], Image.fromarray(arrays()[0]), planar[0]:
        found = train()(image)
        assert (found.shape, bits(found)) == ((3, 32, 32), bits(expected[0]))


def test_grey_images_get_a_channel():
    assert T.CenterCrop(4)(np.zeros((5, 6), "u1")).shape == (1, 4, 4)
    assert T.CenterCrop(4)([torch.zeros(5, 6), torch.zeros(7, 7)]).shape == (2, 1, 4, 4)


def test_a_list_of_one_size_needs_no_resize():
    photo = photos()[0]
    assert torch.equal(T.RandomVerticalFlip(1)([photo] * 2), torch.stack([photo.flip(1)] * 2))


def test_a_batch_that_is_still_to_be_computed():
    flipped = [photo[::-1] for photo in arrays()]
    assert bits(train()(pf.batch(arrays()).flip_y())) == bits(train()(flipped))


@pytest.mark.parametrize("name", RECIPES)
def test_tiny_and_thin_images(name):
    images = [torch.full((3, *size), 99, dtype=torch.uint8) for size in [(1, 1), (1, 60), (9, 2)]]
    x, boxes = seeded(*RECIPES[name])(images * 4, boxes=[torch.tensor([[0, 0, 1, 1]])] * 12)
    assert x.isfinite().all()
    assert torch.cat(boxes).isfinite().all()


def test_it_needs_neither_pytorch_nor_numpy():
    script = """
import sys
sys.modules["numpy"] = sys.modules["torch"] = None
import pixfuse.transforms as T
image = memoryview(bytes(range(6))).cast("B", (2, 3))
flip = T.Compose([T.RandomHorizontalFlip(1), T.ToDtype("f32")])
x, boxes = flip([image], boxes=[[[0, 0, 1, 2]]], indices=[4])
print(x.tolist(), boxes)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "[[[[2.0, 1.0, 0.0], [5.0, 4.0, 3.0]]]] [[[2.0, 0.0, 3.0, 2.0]]]\n"


def test_the_list_of_transforms_may_change():
    both = T.Compose([T.CenterCrop(8)])
    both(photos())
    both.transforms.append(T.Resize(4))
    assert both(photos()).shape == (4, 3, 4, 4)
    both.transforms[1].size = (5, 6)
    assert both(photos()).shape == (4, 3, 5, 6)
    assert "    CenterCrop(size=(8, 8)),\n    Resize(" in repr(both)


@pytest.mark.parametrize(
    ("kind", "arguments", "name", "value"),
    [
        (T.Resize, {"size": 12}, "size", 20),
        (T.Resize, {"size": 12}, "interpolation", T.InterpolationMode.NEAREST),
        (T.RandomResizedCrop, {"size": 12}, "size", 20),
        (T.Pad, {"padding": 2}, "padding", (3, 8)),
        (T.Pad, {"padding": 200}, "fill", 3),
        (T.RandomRotation, {"degrees": 2}, "degrees", 30),
        (T.RandomAffine, {"degrees": 2}, "shear", (5, 30)),
        (T.RandomAffine, {"degrees": 2, "scale": (2, 3)}, "scale", None),
        (T.ColorJitter, {"hue": 0.1}, "brightness", 0.5),
        (T.GaussianBlur, {"kernel_size": 5}, "sigma", [3]),
        (T.ToDtype, {"dtype": torch.float32}, "dtype", {"others": torch.float16}),
        (T.Compose, {"transforms": [T.RandomCrop(1)], "seed": 1}, "seed", 2),
    ],
)
def test_an_attribute_takes_what_the_constructor_takes(kind, arguments, name, value):
    def run(recipe):
        return bits(recipe(photos(), indices=range(4)))

    changed = seeded(kind(**arguments), T.Resize((9, 9)))
    before = run(changed)
    setattr(changed.transforms[0], name, value)
    assert before != run(changed)
    assert run(changed) == run(seeded(kind(**arguments | {name: value}), T.Resize((9, 9))))


def test_a_changed_attribute_is_checked():
    with pytest.raises(ValueError, match="`p` is 7, but must be from 0 to 1"):
        T.RandomHorizontalFlip().p = 7
    both = T.Compose([T.Resize(80), T.CenterCrop(4)])
    both(photos())
    both.transforms[0].max_size = 60
    with pytest.raises(ValueError, match="with `max_size`, `size` must be"):
        both(photos())
    both.transforms[0].size = 5
    assert both(photos()).shape == (4, 3, 4, 4)


def test_a_method_of_a_subclass_is_not_ignored():
    with pytest.raises(TypeError, match=r"Own\.forward would never be called"):
        type("Own", (T.Resize,), {"forward": lambda self, x: x})
    own = type("Own", (T.Resize,), {"__call__": lambda self, x: x})
    with pytest.raises(TypeError, match=r"transforms\[0\] is .*Own"):
        T.Compose([own(8)])


@pytest.mark.parametrize(("dtype", "white"), [("f32", 1), ("u8", 255), ("u16", 65535)])
def test_a_white_level_outlasts_a_transform_of_colour(tmp_path, dtype, white):
    (tmp_path / "a.pgm").write_bytes(b"P5 2 2 1000\n" + np.full(4, 200, ">u2").tobytes())
    image, scale = pf.load(tmp_path / "a.pgm"), T.ToDtype(dtype, scale=True)
    assert np.array_equal(scale(image)[0], image.convert(dtype))
    for colour, level in (T.RandomSolarize(1, p=1), 0.8), (T.ColorJitter((2, 2)), 0.4):
        assert np.allclose(T.Compose([colour, scale])([image]), level * white)


def test_one_transform_takes_each_white_level_in_turn():
    solarize = T.RandomSolarize(1, p=1)
    for white in 1000, 4095:
        assert np.asarray(solarize(pf.load(b"P2 1 1 %d\n200\n" % white))).item() == white - 200


def test_a_crop_pads_the_result_of_the_resize_before_it():
    crops = seeded(T.Resize(8), T.RandomCrop(8, padding=4, fill=7))(
        np.full((9, 20, 20, 1), 99, "u1")
    )
    assert np.unique(np.asarray(crops)).tolist() == [7, 99]


def test_one_transform_takes_many_kinds_of_input_in_turn():
    def recipe():
        return seeded(T.RandomHorizontalFlip(), JITTER, T.RandomRotation(20))

    photo, shared = photos()[0], recipe()
    inputs = [
        *(photo, photo[:1], photo / 255, photo[:, :9], [photo] * 2, [photo] * 3, arrays()[1]),
        *(photo.expand(count, -1, -1, -1) for count in (1, 2, 3)),
        np.stack([arrays()[0]] * 3),
        pf.asimage(np.full((5, 5, 4), 99, "u1"), alpha="straight"),
        np.full((5, 5, 4), 99, "u1"),
    ]
    for images in inputs + inputs[::-1]:
        indices = range(len(expected)) if (expected := recipe()(images)).ndim == 4 else 0
        assert bits(shared(images, indices=indices)) == bits(expected)


def test_a_second_call_traces_nothing_and_keeps_no_image(monkeypatch):
    recipe, images = train(), [photo.clone() for photo in photos()]
    recipe(images)
    monkeypatch.setattr(pf._core, "record", None)
    assert torch.equal(recipe(images[:3], indices=range(3)), recipe(images, indices=range(4))[:3])
    first = weakref.ref(images[0])
    del images
    assert first() is None


# ---- The same bits ----


@pytest.mark.parametrize("name", RECIPES)
def test_batching_changes_no_bit(name):
    recipe, images = seeded(*RECIPES[name]), photos() * 2
    whole = recipe(images, indices=INDICES, epoch=3)
    assert len(whole.unique(dim=0)) == 8
    for image, index, expected in zip(images, INDICES, whole, strict=True):
        assert bits(recipe(image, indices=index, epoch=3)) == bits(expected)
    backwards = recipe(images[:2:-1], indices=torch.tensor(INDICES[:2:-1]), epoch=3)
    assert bits(backwards.flip(0)) == bits(whole[3:])
    stacked = recipe(torch.stack(images[1::4]), indices=np.array(INDICES[1::4]), epoch=3)
    assert bits(stacked) == bits(whole[1::4])


@pytest.mark.parametrize(  # OpenCL on a CPU takes ten seconds to compile a recipe
    ("name", "kind"),
    [("classification", "opencl"), ("float mean", "opencl"), *((name, "cuda") for name in RECIPES)],
)
def test_the_device_changes_no_bit(name, kind):
    found = next(each for each in pf.devices() if each.name.startswith(kind))
    if not found.usable:
        pytest.skip(found.reason)
    recipe, images = seeded(*RECIPES[name]), arrays() * 2
    masks = [image[..., 0] // 32 for image in images]
    expected = recipe(images, masks=masks, indices=INDICES)
    images, masks = ([pf.asimage(x).to(kind) for x in each] for each in (images, masks))
    for x, y in zip(recipe(images, masks=masks, indices=INDICES), expected, strict=True):
        assert x.device.startswith(kind)
        assert bits(x) == bits(y)


def test_tensors_on_a_gpu_follow_the_current_stream():
    need_cuda()
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    boxes = [torch.tensor([[9.0, 9, 60, 60]])] * 4
    expected = train()(photos(), boxes=boxes)
    images = [photo.cuda() for photo in photos()]
    train()(images)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        late = [image.clone() for image in images]
        assert torch.equal(train()(late).cpu(), expected[0])
        x, moved = train()(late, boxes=[each.cuda() for each in boxes])
        assert x.device == moved[0].device == images[0].device
        assert torch.equal(torch.cat(moved).cpu(), torch.cat(expected[1]))


def test_a_seed_keeps_its_draws_on_every_machine():
    """Boxes of f64 show the geometry to its last bit. A change here changes everyone's training."""
    y, x, c = np.indices((50, 70, 3))
    images, boxes = [(x * (c + 2) + y * y // (c + 3)).astype("u1")] * 40, [[20.0, 15, 50, 35]]
    geometry = seeded(*RECIPES["warps on mixed sizes"], *RECIPES["classification"])
    found = geometry(images, boxes=[boxes] * 40)[1], seeded(JITTER, T.RandomErasing())(images)
    assert [zlib.crc32(bits(each)) for each in found] == [0x3D0D9CFE, 0xE0A874F7]


def test_samples_are_numbered_as_they_come():
    recipe = train()
    counted = torch.cat([recipe(photos()[:3]), recipe(photos()[3])[None], recipe(photos())])
    assert torch.equal(counted, train()(photos() * 2, indices=range(8)))


def test_seeds_and_epochs():
    def pixels(recipe, epoch=0):
        return bits(recipe(photos(), indices=range(4), epoch=epoch))

    unseeded = train(None)
    assert pixels(unseeded) == pixels(train(unseeded.seed))
    others = pixels(train(8)), pixels(train(), 1), pixels(unseeded), pixels(train(None))
    assert len({pixels(train()), *others}) == 5
    assert pixels(T.Compose([train()])) == pixels(T.Compose([unseeded], seed=7)) == pixels(train())


def test_fixed_transforms_do_not_disturb_the_draws():
    crop = T.RandomCrop(16)
    assert torch.equal(seeded(crop)(photos()), seeded(T.ToImage(), T.Pad(0), crop)(photos()))


def test_a_transform_by_itself_draws_anew():
    crop, photo = T.RandomResizedCrop(8), photos()[0]
    assert len({bits(x) for x in (crop(photo), crop(photo), T.RandomResizedCrop(8)(photo))}) == 3
    assert bits(crop(photo, indices=4)) == bits(crop(photo, indices=[4]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize("name", RECIPES)
def test_a_copy_goes_on_from_the_same_place(name, clone):
    recipe = T.Compose(RECIPES[name])
    recipe(photos())
    assert bits(clone(recipe)(photos())) == bits(recipe(photos()))


# ---- Workers ----


def loader_of(transform, **options):
    """Its workers transform the same photo six times in each epoch."""
    same = [photos()[0]] * 6
    return torch.utils.data.DataLoader(same, None, num_workers=2, collate_fn=transform, **options)


@pytest.mark.parametrize(
    ("start", "persistent"), [("fork", False), ("fork", True), ("spawn", True)]
)
def test_a_loaders_workers_never_repeat(start, persistent):
    recipe = train()
    loader = loader_of(recipe, multiprocessing_context=start, persistent_workers=persistent)
    assert len({bits(x) for _ in range(3) for x in loader} | {bits(recipe(photos()[0]))}) == 19


def test_nor_do_workers_that_make_their_own_transform():
    made = functools.cache(train)
    loader = loader_of(lambda photo: made()(photo), multiprocessing_context="fork")
    assert len({bits(x) for _ in range(3) for x in loader}) == 18


def test_a_loaders_own_seed_repeats_its_workers():
    first, second = (loader_of(train(), generator=torch.Generator().manual_seed(3)) for _ in "ab")
    assert list(map(bits, first)) == list(map(bits, second))


def test_other_processes_and_threads_never_repeat():
    recipe, images = train(), [arrays()[0]] * 12
    with multiprocessing.get_context("fork").Pool(2) as pool:
        found = pool.map(recipe, images, chunksize=1)
    with concurrent.futures.ThreadPoolExecutor(3) as threads:
        found += threads.map(recipe, images)
    assert len(set(map(bits, found))) == 24


# ---- Plans ----


@pytest.mark.parametrize("kind", ["cpu", "opencl", "cuda"])
def test_new_sizes_plan_and_compile_nothing_and_leave_memory_flat(kind):
    found = next(each for each in pf.devices() if each.name.startswith(kind))
    if not found.usable:
        pytest.skip(found.reason)
    random, recipe = np.random.default_rng(1), train()
    source = pf.asimage(random.integers(0, 256, (200, 200, 3), "u1")).to(kind)

    def run(batches):
        for _ in range(batches):
            sizes = random.integers(1, 200, (random.integers(2, 9), 2))
            images = [source[:height, :width] for height, width in sizes]
            recipe(images, boxes=[np.ones((2, 4))] * len(images))
        pf.synchronize()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return (pf._core.plan_counts()[1], pf._core.compiled(kind)), pages * os.sysconf(
            "SC_PAGE_SIZE"
        )

    recipe([source] * 8)
    built, memory = run(20)
    built_later, memory_later = run(1000)
    assert built_later == built
    assert memory_later - memory < 4 << 20


# ---- Errors ----


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: T.Resize(0), "`size`"),
        (lambda: T.Resize((1, 2, 3)), "`size`"),
        (lambda: T.Resize(None), "`size` or `max_size`"),
        (lambda: T.Resize((8, 8), max_size=9), "`max_size`"),
        (lambda: T.Resize(8, max_size=8), "`max_size`"),
        (lambda: T.Resize(8, v2.InterpolationMode.HAMMING), "`interpolation` is 'hamming'"),
        (lambda: T.Resize(8, "bicubic", antialias=False), "needs antialias"),
        (lambda: T.CenterCrop("8"), "`size`"),
        (lambda: T.Pad(-1), "`padding`"),
        (lambda: T.Pad((1, 2, 3)), "`padding`"),
        (lambda: T.Pad(1, padding_mode="wrap"), "`padding_mode`"),
        (lambda: T.Pad(1, {tv_tensors.Mask: 1}), "`fill` has nothing for images"),
        (lambda: T.RandomResizedCrop(8, scale=(1, 0.5)), "`scale`"),
        (lambda: T.RandomResizedCrop(8, ratio=(0, 1)), "`ratio`"),
        (lambda: T.RandomHorizontalFlip(1.5), "`p`"),
        (lambda: T.RandomRotation(-5), "`degrees`"),
        (lambda: T.RandomRotation(float("nan")), "`degrees`"),
        (lambda: T.RandomRotation(30, expand=True), "`expand`"),
        (lambda: T.RandomRotation((9, 9), expand=True, center=(1, 1)), "`center`"),
        (lambda: T.RandomRotation(30, "bicubic"), "`interpolation`"),
        (lambda: T.RandomAffine(0, translate=(2, 0)), "`translate`"),
        (lambda: T.RandomAffine(0, scale=(0, 1)), "`scale`"),
        (lambda: T.RandomAffine(0, shear=(1, 2, 3)), "`shear`"),
        (lambda: T.RandomPerspective(2), "`distortion_scale`"),
        (lambda: T.ColorJitter(brightness=-1), "`brightness`"),
        (lambda: T.ColorJitter(hue=0.6), "`hue`"),
        (lambda: T.GaussianBlur(4), "`kernel_size`"),
        (lambda: T.GaussianBlur((3, 65)), "`kernel_size`"),
        (lambda: T.GaussianBlur(3, 0), "`sigma`"),
        (lambda: T.RandomErasing(value="noise"), "`value`"),
        (lambda: T.Normalize([0], [0]), "`std`"),
        (lambda: T.ToDtype(torch.complex64), "not a type of sample"),
        (lambda: T.Compose([]), "empty"),
        (lambda: T.Compose([T.ToImage(), v2.RandAugment()]), r"transforms\[1\] .*RandAugment"),
        (lambda: T.Compose([T.ToImage()], seed=0.5), "`seed`"),
    ],
)
def test_arguments_that_are_refused(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def with_third(image):
    return [*photos()[:2], image]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: train()([]), "`images` is empty"),
        (lambda: train()(torch.zeros(0, 3, 9, 9)), "in `images`"),
        (lambda: train()("a.jpg"), "`images` must be"),
        (lambda: train()(with_third(torch.zeros(3, 9, 9))), r"images\[2\]"),
        (lambda: train()(with_third(photos()[0][:1])), r"images\[2\]"),
        (lambda: train()(with_third(photos()[0][:, :0])), r"images\[2\]"),
        (lambda: train()(with_third(None)), r"images\[2\]"),
        (lambda: JITTER(photos()), r"images\[1\] becomes 90 wide and 140 high.*Resize"),
        (lambda: T.Resize(20)(photos()), r"images\[1\] becomes 20 wide and 31 high"),
        (lambda: T.Resize(20, max_size=30)(photos()), r"images\[1\] .*`max_size`"),
        (lambda: T.RandomRotation((9, 9), expand=True)(photos()), r"images\[1\] .*expands"),
        (lambda: T.RandomCrop(95)(photos()), r"images\[1\] is 90 wide and 140 high"),
        (lambda: seeded(T.Resize(20, max_size=31), T.CenterCrop(19))(photos()), r"images\[3\]"),
        (
            lambda: T.RandomApply([T.Pad(1)])(photos()[0]),
            r"keep each image's size, but images\[0\]",
        ),
        (lambda: T.RandomApply([T.ToDtype("f32")])(photos()[0]), "keep the type"),
        (lambda: NORMALIZE(photos()[0]), "ToDtype"),
        (lambda: NORMALIZE(torch.zeros(2, 4, 4)), "`mean` has 3 numbers"),
        (lambda: T.Normalize([0], [1], inplace=True)(torch.zeros(1, 4, 4)), "`inplace`"),
        (lambda: T.RandomErasing(inplace=True)(photos()[0]), "`inplace`"),
        (lambda: T.RandomErasing(value=(1, 2))(photos()[0]), "`value` has 2 numbers"),
        (lambda: T.Pad(1, (1, 2, 3))(torch.zeros(1, 4, 4)), "`fill` has 3 numbers"),
        (lambda: T.RandomPerspective(fill=(1, 2))(photos()[0]), "`fill` has 2 numbers"),
        (lambda: T.Pad(1, 300)(photos()[0]), "fill"),
        (lambda: T.RandomSolarize(128)(torch.zeros(3, 4, 4)), "`threshold`"),
        (lambda: JITTER(torch.zeros(5, 4, 4)), "not 5 channels"),
        (lambda: train()(photos(), indices=[1, 2]), "`indices` has 2 numbers"),
        (lambda: train()(photos(), indices=[1, 2, 3, -4]), "`indices`"),
        (lambda: train()(photos(), indices=[0.5] * 4), "`indices`"),
        (lambda: train()(photos(), epoch="1"), "`epoch`"),
        (lambda: train()(photos(), masks=photos()[:3]), "3 masks for 4 images"),
        (lambda: train()(photos()[:3], masks=with_third(photos()[0])), r"masks\[2\] is 151 wide"),
        (lambda: train()(photos()[:3], masks=with_third(torch.zeros(3, 9, 9))), r"masks\[2\]"),
        (lambda: train()(photos(), boxes=[[]]), "each of 4 images"),
        (lambda: train()(photos()[:2], boxes=[np.ones((1, 4)), np.ones((1, 5))]), r"boxes\[1\]"),
        (lambda: train()(photos()[0], boxes=torch.ones(4)), r"boxes\[0\] has the shape \(4,\)"),
    ],
)
def test_calls_that_are_refused(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_boxes_of_another_format_are_refused():
    boxes = tv_tensors.BoundingBoxes([[1, 1, 2, 2]], format="XYWH", canvas_size=(9, 9))
    with pytest.raises(ValueError, match=r"boxes\[0\] has the format XYWH"):
        train()(torch.zeros(3, 9, 9), boxes=boxes)


def test_mixed_devices_are_refused():
    if not any(each.usable and each.name.startswith("opencl") for each in pf.devices()):
        pytest.skip("there is no OpenCL device")
    with pytest.raises(ValueError, match=r"images\[1\]"):
        train()([pf.asimage(arrays()[0]), pf.asimage(arrays()[1]).to("opencl")])
