"""Each transform against torchvision's, with its parameters fixed or read from its result."""

import itertools

import numpy as np
import pixfuse as pf
import pixfuse.transforms as T
import pytest
from transforms_support import (
    drawn_crops,
    levels_apart,
    moved_points,
    photos,
    seeded,
    torch,
    tv_tensors,
    v2,
)

F = v2.functional
BILINEAR = v2.InterpolationMode.BILINEAR
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]

# Each makes the same transform from either library.
CLOSE = {
    "resize": lambda m: m.Resize((40, 57)),
    "resize up": lambda m: m.Resize((150, 201)),
    "resize shorter": lambda m: m.Resize(48),
    "resize max_size": lambda m: m.Resize([48], max_size=60),
    "resize longer": lambda m: m.Resize(None, max_size=70),
    "resize aliased": lambda m: m.Resize((40, 57), antialias=False),
    "rotation": lambda m: m.RandomRotation((30, 30), BILINEAR),
    "rotation, filled": lambda m: m.RandomRotation((-99, -99), BILINEAR, fill=(200, 9, 90)),
    "rotation, unfilled": lambda m: m.RandomRotation((12, 12), BILINEAR, fill=None),
    "rotation, off centre": lambda m: m.RandomRotation((20, 20), BILINEAR, center=(10, 30)),
    "rotation, expanded": lambda m: m.RandomRotation((25, 25), BILINEAR, expand=True),
    "affine": lambda m: m.RandomAffine((15, 15), None, (1.3, 1.3), (9, 9, -20, -20), BILINEAR, 70),
    "affine, off centre": lambda m: m.RandomAffine(0, None, (0.7, 0.7), (9, 9), 2, center=(5, 9)),
    "brightness": lambda m: m.ColorJitter(brightness=(1.3, 1.3)),
    "contrast": lambda m: m.ColorJitter(contrast=(1.7, 1.7)),
    "saturation": lambda m: m.ColorJitter(saturation=(0.3, 0.3)),
    "no saturation": lambda m: m.ColorJitter(saturation=(0, 0)),
    **{f"hue {h}": lambda m, h=h: m.ColorJitter(hue=(h, h)) for h in (-0.5, -0.2, 0.07, 0.34, 0.5)},
    "grey": lambda m: m.RandomGrayscale(1),
    "blur": lambda m: m.GaussianBlur(9, (1.7, 1.7)),
    "blur, cut short": lambda m: m.GaussianBlur(3, 4.0),
    "blur, oblong": lambda m: m.GaussianBlur((5, 9), 2.0),
    "blur of one tap": lambda m: m.GaussianBlur(1),
    "solarize": lambda m: m.RandomSolarize(0.5, 1),
}
EXACT = {
    "center crop": lambda m: m.CenterCrop((51, 64)),
    "center crop, padded": lambda m: m.CenterCrop((121, 130)),
    "pad": lambda m: m.Pad(3),
    "pad, two": lambda m: m.Pad((3, 7), fill=(1.2, 2.9, 3)),
    **{
        f"pad, {mode}": lambda m, mode=mode: m.Pad((1, 20, 5, 0), padding_mode=mode)
        for mode in ("edge", "reflect", "symmetric")
    },
    "flip x": lambda m: m.RandomHorizontalFlip(1),
    "flip y": lambda m: m.RandomVerticalFlip(1),
    "no flip": lambda m: m.RandomHorizontalFlip(0),
    "resize nearest": lambda m: m.Resize((41, 59), v2.InterpolationMode.NEAREST),
    "resize nearest exact": lambda m: m.Resize((43, 59), "nearest-exact"),
    "quarter turn": lambda m: m.RandomRotation((90, 90), expand=True),
    "half turn": lambda m: m.RandomRotation((180, 180)),
    "applied": lambda m: m.RandomApply([m.RandomVerticalFlip(1), m.RandomGrayscale(0)], 1),
    "not applied": lambda m: m.RandomApply([m.RandomVerticalFlip(1)], 0),
    "to image": lambda m: m.ToImage(),
}
# These end in one size, and most are merged into one operation.
CHAINS = {
    "evaluation": lambda m: [m.Resize(64), m.CenterCrop(56)],
    "enlarged": lambda m: [m.Resize(170), m.CenterCrop((170, 101))],
    "max_size": lambda m: [m.Resize(64, max_size=90), m.CenterCrop(40)],
    "flips around": lambda m: [
        m.RandomVerticalFlip(1), m.Resize(65), m.CenterCrop(56), m.RandomHorizontalFlip(1)
    ],
    "flip between": lambda m: [m.Resize(65), m.RandomHorizontalFlip(1), m.CenterCrop(56)],
    "resize and flip": lambda m: [m.Resize((33, 70)), m.RandomHorizontalFlip(1)],
    "crop past the resize": lambda m: [m.Resize(40), m.CenterCrop(57)],
    "crop first": lambda m: [m.CenterCrop(81), m.Resize(30)],
    "flip and padded crop": lambda m: [m.RandomHorizontalFlip(1), m.CenterCrop((121, 129))],
    "colour on mixed sizes": lambda m: [
        m.Resize(50), m.ColorJitter(contrast=(0.6, 0.6)), m.GaussianBlur(5, 1.0), m.CenterCrop(50)
    ],
    "warp on mixed sizes": lambda m: [
        m.Pad(4, 99), m.RandomRotation((17, 17), BILINEAR), m.Resize((30, 30))
    ],
    "nested": lambda m: [m.Compose([m.Resize(64)]), m.Compose([m.CenterCrop(56)])],
}  # fmt: skip


@pytest.mark.parametrize("name", CLOSE | EXACT)
def test_one_transform(name):
    make = (CLOSE | EXACT)[name]
    for photo in photos():
        assert levels_apart(make(T)(photo), make(v2)(photo)).max() <= 2 * (name in CLOSE)


@pytest.mark.parametrize("name", CLOSE)
def test_floats(name):
    photo = photos()[0] / 255
    theirs = CLOSE[name](v2)(photo)  # whose fill may be far above 1
    assert levels_apart(CLOSE[name](T)(photo), theirs).max() < 1e-4 * theirs.max()


@pytest.mark.parametrize("name", ["resize", "contrast", "saturation", "hue 0.07", "grey", "blur"])
def test_grey_images(name):
    photo = photos()[0][:1]
    assert levels_apart(CLOSE[name](T)(photo), CLOSE[name](v2)(photo)).max() <= 2


@pytest.mark.parametrize("name", CHAINS)
def test_chains_on_mixed_sizes(name):
    ours, theirs = (m.Compose(CHAINS[name](m)) for m in (T, v2))
    assert levels_apart(ours(photos()), torch.stack(list(map(theirs, photos())))).max() <= 2


@pytest.mark.parametrize(
    "make",
    [
        lambda m: m.RandomRotation((33, 33), fill=7),
        lambda m: m.RandomAffine((-10, -10), scale=(0.9, 0.9), shear=(5, 5)),
    ],
)
def test_nearest_warps_differ_only_where_a_position_is_between_pixels(make):
    for photo in photos():
        assert levels_apart(make(T)(photo), make(v2)(photo)).any(0).float().mean() < 1e-3


@pytest.mark.parametrize("mode", [v2.InterpolationMode.BICUBIC, 1])  # Pillow's number for Lanczos
def test_filters_that_overshoot(mode):
    """On a CPU, torchvision clips bytes between its two passes. In floats it does not."""
    ours, theirs = T.Resize((40, 57), mode), v2.Resize((40, 57), mode)
    for photo in photos():
        assert levels_apart(ours(photo).float(), theirs(photo.float()).clamp(0, 255)).max() <= 1
        assert (levels_apart(ours(photo), theirs(photo)) > 2).float().mean() < 0.002


@pytest.mark.parametrize("options", [{}, {"antialias": False}, {"interpolation": "bicubic"}])
@pytest.mark.parametrize("flips", [0, 1])
def test_resized_crops(options, flips):
    for photo in photos()[:2]:
        crops = drawn_crops(lambda size: seeded(T.RandomResizedCrop(size)), *photo.shape[1:], 8)
        ours = seeded(T.RandomResizedCrop((40, 64), **options), T.RandomHorizontalFlip(flips))
        for x, crop in zip(ours([photo] * 8), crops.tolist(), strict=True):
            theirs = F.resized_crop(photo.float(), *crop, (40, 64), **options).clamp(0, 255)
            assert levels_apart(x.float(), theirs.flip(-1) if flips else theirs).max() <= 1


def place_in(whole, part):
    """Whether `part` is a crop of `whole`, give or take 2 levels."""
    windows = whole.unfold(1, part.shape[1], 1).unfold(2, part.shape[2], 1)
    return (windows.short() - part[:, None, None]).abs().amax((0, 3, 4)).min() <= 2


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric"])
def test_random_crops(mode):
    photo = photos()[0][:, 40:60, 60:84]
    padded = F.pad(photo, [4, 2, 4, 2], 9, mode)
    crop = T.RandomCrop((20, 24), (4, 2), fill=9, padding_mode=mode)
    assert all(place_in(padded, x) for x in seeded(crop)([photo] * 12))
    assert all(
        place_in(padded.flip(-1), x) for x in seeded(crop, T.RandomHorizontalFlip(1))([photo] * 9)
    )
    crop = T.RandomCrop((26, 22), pad_if_needed=True, fill=9, padding_mode=mode)
    assert all(place_in(F.pad(photo, [0, 6], 9, mode), x) for x in seeded(crop)([photo] * 12))


def test_random_crops_of_a_resize():
    crops = seeded(T.Resize(24), T.RandomCrop(20))(photos() * 2)
    for x, photo in zip(crops, photos() * 2, strict=True):
        assert place_in(F.resize(photo, 24), x)


def test_shifts():
    photo, make = photos()[0], lambda: seeded(T.RandomAffine((9, 9), (0.2, 0.3), interpolation=2))
    shifts = moved_points(make(), 113, 151, [(75.5, 56.5)], 6)[:, 0] - (75.5, 56.5)
    assert np.allclose(shifts, shifts.round())
    for x, shift in zip(make()([photo] * 6), shifts.round().tolist(), strict=True):
        assert levels_apart(x, F.affine(photo, 9, shift, 1, [0, 0], BILINEAR, 0)).max() <= 2


def test_perspective():
    photo, make = photos()[0], lambda: seeded(T.RandomPerspective(0.6, 1, fill=40))
    corners = [(0, 0), (150, 0), (150, 112), (0, 112)]
    moved = moved_points(make(), 113, 151, corners, 6)
    assert np.allclose(moved, moved.round())
    for x, ends in zip(make()([photo] * 6), moved.round().tolist(), strict=True):
        assert levels_apart(x, F.perspective(photo, corners, ends, fill=40)).max() <= 2


@pytest.mark.parametrize("factors", [(1.37, 0.62, 1.21, -0.083), (0.6, 1.4, 0.6, 0.1)])
def test_jitter_takes_each_of_the_24_orders_equally_often(factors):
    photo = photos()[1][:, ::4, ::4].contiguous()
    adjust = F.adjust_brightness, F.adjust_contrast, F.adjust_saturation, F.adjust_hue
    expected = []
    for order in itertools.permutations(range(4)):
        expected.append(photo)
        for i in order:
            expected[-1] = adjust[i](expected[-1], float(np.float32(factors[i])))
    found = seeded(T.ColorJitter(*zip(factors, factors, strict=True)))([photo] * 1200)
    results, counts = found.unique(dim=0, return_counts=True)
    apart = (results[:, None].short() - torch.stack(expected)).abs().flatten(2)
    closest = apart.sum(2).argmin(1)
    assert apart[range(len(results)), closest].max() <= 2
    assert sorted(closest.tolist()) == list(range(24))
    assert ((counts - 50) ** 2 / 50).sum() < 50  # chi-squared, at one in a thousand


@pytest.mark.parametrize("value", [0, 7.9, (1, 2, 3)])
def test_erasing(value):
    photo = photos()[0].clamp(min=10)
    for x in seeded(T.RandomErasing(1, value=value))([photo] * 6):
        rows, columns = (x != photo).any(0).nonzero().T
        top, left = rows.min(), columns.min()
        part = top, left, rows.max() + 1 - top, columns.max() + 1 - left
        assert torch.equal(x, F.erase(photo, *part, torch.tensor(value).view(-1, 1, 1)))


def test_erasing_with_noise():
    x = seeded(T.RandomErasing(1, value="random"))(torch.full((40, 3, 50, 50), 99.0))
    noise = x[x != 99]
    assert abs(noise.mean()) < 0.03
    assert abs(noise.std() - 1) < 0.03
    assert len(noise.unique()) > 0.95 * len(noise)


@pytest.mark.parametrize(
    ("dtype", "tolerance"),
    [(torch.float64, 1e-12), (torch.float32, 1e-6), (torch.float16, 4e-3), (torch.bfloat16, 4e-2)],
)
def test_normalized_floats(dtype, tolerance):
    for photo in photos()[0], photos()[0][:, :3, :3]:  # whose rows are as long as the lists
        ours, theirs = (
            m.Compose([m.ToDtype(dtype, True), m.Normalize(MEAN, STD, inplace=True)])(photo)
            for m in (T, v2)
        )
        assert levels_apart(ours, theirs).max() < tolerance


@pytest.mark.parametrize("scale", [False, True])
def test_floats_to_bytes(scale):
    photo = photos()[0] * (0.0039 if scale else 0.99)
    ours, theirs = (m.ToDtype(torch.uint8, scale)(photo) for m in (T, v2))
    assert levels_apart(ours, theirs).max() <= scale


def test_dicts_name_fills_and_types_for_images_and_masks():
    photo, mask = photos()[0], photos()[0][0] // 50
    fill = {tv_tensors.Image: (1, 2, 3), tv_tensors.Mask: 255}
    types = {tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64, "others": None}
    ours, theirs = (m.Compose([m.Pad(2, fill), m.ToDtype(types, scale=True)]) for m in (T, v2))
    expected = theirs(tv_tensors.Image(photo), tv_tensors.Mask(mask))
    for x, y in zip(ours(photo, masks=mask), expected, strict=True):
        assert levels_apart(x, y).max() < 1e-6


@pytest.mark.parametrize("channels", [1, 3])
def test_alpha_is_left_alone(channels):
    colours, alpha = photos()[0][:channels], photos()[0][2:].flip(-1)
    transforms = T.ColorJitter(0.4, 0.4, 0.4, 0.1), T.RandomSolarize(99, 1), T.RandomGrayscale(1)
    expected = torch.cat([seeded(*transforms)(colours), alpha])
    assert torch.equal(seeded(*transforms)(torch.cat([colours, alpha])), expected)


def test_straight_alpha_stays_declared():
    image = pf.asimage(np.full((4, 4, 4), 99, "u1"), alpha="straight")
    assert T.ColorJitter(0.4)(image).alpha == "straight"


@pytest.mark.parametrize("dtype", [torch.float16, torch.float64, torch.int16, torch.uint16])
def test_colour_in_other_types(dtype):
    photo = F.to_dtype(photos()[0], dtype, scale=True)
    white = 1 if dtype.is_floating_point else torch.iinfo(dtype).max
    found, expected = (
        seeded(T.ColorJitter(0.4, 0.4, 0.4, 0.1))([x] * 8) for x in (photo, photo.double() / white)
    )
    assert found.dtype == dtype
    assert levels_apart(found.double() / white, expected).max() < 1e-3
