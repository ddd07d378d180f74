"""Masks and boxes stay on their objects."""

import numpy as np
import pixfuse.transforms as T
import pytest
from PIL import Image
from transforms_support import seeded, torch, tv_tensors, v2

BILINEAR = T.InterpolationMode.BILINEAR
UPRIGHT = {
    "resized crop": [T.RandomResizedCrop(64), T.RandomHorizontalFlip(), T.RandomVerticalFlip()],
    "flip first": [T.RandomHorizontalFlip(), T.RandomResizedCrop((48, 80))],
    "nearest": [T.RandomHorizontalFlip(), T.RandomResizedCrop(64, interpolation="nearest")],
    "resize and crop": [T.Resize(70), T.RandomCrop(64), T.RandomHorizontalFlip()],
    "padded crop": [T.Pad((3, 9)), T.RandomCrop(100, 4, True), T.RandomVerticalFlip()],
    "colour between": [T.Resize(70), T.ColorJitter(hue=0.1), T.CenterCrop(80)],
    "sometimes": [
        T.Resize((64, 64)),
        T.RandomApply([T.RandomCrop(64, 9), T.RandomApply([T.RandomHorizontalFlip(1)])]),
        T.RandomApply([T.RandomResizedCrop(64)]),
    ],
}
TURNED = {
    "rotation": [T.RandomRotation(180, BILINEAR), T.Resize((64, 64))],
    "affine": [T.Resize((64, 80)), T.RandomAffine(40, (0.2, 0.2), (0.7, 1.3), 15, BILINEAR)],
    "perspective": [T.RandomPerspective(), T.RandomResizedCrop(64, (0.5, 1))],
    "sometimes turned": [T.RandomApply([T.RandomRotation(60)]), T.CenterCrop(72)],
}


def scenes(count=48):
    """White rectangles on black, with their masks and boxes."""
    random, masks, boxes = np.random.default_rng(1), [], []
    for height, width in random.integers(70, 120, (count, 2)):
        (left, top), (right, bottom) = random.integers(5, 25, 2), random.integers(45, 65, 2)
        masks.append(torch.zeros(height, width, dtype=torch.int64))
        masks[-1][top:bottom, left:right] = 1 << 40
        boxes.append(torch.tensor([[left, top, right, bottom]], dtype=torch.float32))
    return [(mask > 0).byte().expand(3, -1, -1) * 255 for mask in masks], masks, boxes


@pytest.mark.parametrize("name", UPRIGHT | TURNED)
def test_they_stay_on_their_objects(name):
    images, masks, boxes = scenes()
    images, masks, boxes = seeded(*(UPRIGHT | TURNED)[name])(images, masks=masks, boxes=boxes)
    assert masks.unique().tolist() == [0, 1 << 40]
    assert ((masks > 0) != (images[:, 0] > 127)).float().mean() < (
        0.006 if name in TURNED else 0.003
    )
    assert images[:, 0][masks > 0].min() > 0
    assert images[:, 0][masks == 0].max() < 255
    tight = 0
    for mask, (box,) in zip(masks, boxes, strict=True):
        assert 0 <= box[0] <= box[2] <= mask.shape[1]
        assert 0 <= box[1] <= box[3] <= mask.shape[0]
        pixels = mask.nonzero().flip(1)
        if not len(pixels):
            assert min(box[2:] - box[:2]) < 1 or name in TURNED
            continue
        margins = torch.cat([pixels.amin(0) - box[:2], box[2:] - pixels.amax(0) - 1])
        assert margins.min() > -1.5
        tight += margins.max() < 2
        assert margins.max() < 1.5 or name in TURNED  # where the frame may cut off a corner
    assert tight > len(masks) / 3


@pytest.mark.parametrize(
    "make",
    [
        lambda m: m.Resize(33),
        lambda m: m.CenterCrop((41, 90)),
        lambda m: m.Pad((1, 2, 3, 4)),
        lambda m: m.RandomHorizontalFlip(1),
        lambda m: m.RandomVerticalFlip(1),
        lambda m: m.RandomRotation((25, 25)),
        lambda m: m.RandomAffine((10, 10), None, (1.2, 1.2), (5, 5, 9, 9), center=(20, 9)),
    ],
)
def test_boxes_are_torchvisions(make):
    image = torch.zeros(3, 60, 81, dtype=torch.uint8)
    boxes = torch.tensor([[10, 5, 30, 40], [0, 0, 81, 60], [50.5, 30, 70, 59.25]])
    _, theirs = make(v2)(
        image, tv_tensors.BoundingBoxes(boxes, format="XYXY", canvas_size=(60, 81))
    )
    assert torch.allclose(make(T)(image, boxes=boxes)[1], theirs, atol=1e-3)


def test_a_box_that_is_cropped_away_stays_empty():
    both = T.Compose([T.CenterCrop(40), T.RandomRotation((30, 30))])
    _, [(left, top, right, bottom)] = both(np.zeros((99, 99), "u1"), boxes=[[0, 40, 20, 60]])
    assert (right - left) * (bottom - top) == 0


def test_colour_and_erasing_leave_them_alone():
    images, masks, boxes = (each[0] for each in scenes())
    colour = seeded(T.ColorJitter(0.5), T.RandomErasing(1), T.ToDtype(torch.float32, True))
    _, mask, box = colour(images, masks=masks, boxes=boxes)
    assert torch.equal(mask, masks)
    assert torch.equal(box, boxes)


def test_a_plain_fill_is_no_label():
    image, mask = T.Pad(1, fill=114)(np.ones((1, 1), "u1"), masks=np.ones((1, 1), "u1"))
    assert (image[0, 0, 0].item(), mask[0, 0].item()) == (114, 0)


@pytest.mark.parametrize("dtype", ["bool", "u1", "i1", "u2", "i2", "u4", "i4", "i8", "f4"])
def test_masks_of_any_type(dtype):
    highest = np.iinfo(dtype).max if dtype[0] in "ui" else 1
    mask = (np.random.default_rng(1).random((9, 12)) < 0.5) * np.array(highest, dtype)
    flip = T.Compose([T.Resize((18, 24)), T.RandomHorizontalFlip(1), T.RandomRotation((180, 180))])
    _, found = flip([np.zeros((9, 12, 3), "u1")], masks=[mask])
    np.testing.assert_array_equal(found, mask.repeat(2, 0).repeat(2, 1)[None, ::-1], strict=True)


@pytest.mark.parametrize(
    ("images", "masks", "shape"),
    [
        (torch.zeros(3, 6, 8), torch.zeros(6, 8), (4, 5)),
        (torch.zeros(3, 6, 8), torch.zeros(7, 6, 8), (7, 4, 5)),
        (torch.zeros(2, 3, 6, 8), torch.zeros(2, 6, 8), (2, 4, 5)),
        (torch.zeros(2, 3, 6, 8), torch.zeros(2, 1, 6, 8), (2, 1, 4, 5)),
        (torch.zeros(2, 3, 6, 8), [torch.zeros(6, 8)] * 2, (2, 4, 5)),
        ([torch.zeros(3, 6, 8)] * 2, torch.zeros(2, 6, 8), (2, 4, 5)),
        ([torch.zeros(3, 6, 8)] * 2, [torch.zeros(1, 6, 8)] * 2, (2, 1, 4, 5)),
        ([np.zeros((6, 8, 3))] * 2, [np.zeros((6, 8, 2))] * 2, (2, 2, 4, 5)),
        (np.zeros((2, 6, 8, 3)), np.zeros((2, 6, 8)), (2, 4, 5)),
        ([Image.new("RGB", (8, 6))], [Image.new("L", (8, 6))], (1, 4, 5)),
    ],
)
def test_masks_keep_their_axes(images, masks, shape):
    assert T.RandomResizedCrop((4, 5))(images, masks=masks)[1].shape == shape


def test_a_mask_with_a_palette_gives_its_indices():
    mask = Image.fromarray(np.array([[1, 2, 255]], "u1"))
    mask.putpalette(np.random.default_rng(1).bytes(768))  # as in Pascal VOC
    image, flip = Image.new("RGB", (3, 1)), T.RandomHorizontalFlip(1)
    assert flip(image, masks=mask)[1].tolist() == [[255, 2, 1]]
    assert flip([image], masks=[mask])[1].tolist() == [[[255, 2, 1]]]


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [
        (lambda rows: torch.tensor(rows).view(-1, 4).long(), torch.float32),
        (lambda rows: torch.tensor(rows, dtype=torch.float64), torch.float64),
        (lambda rows: np.array(rows, "i4").reshape(-1, 4), np.dtype("f4")),
        (lambda rows: np.array(rows, "f8"), np.dtype("f8")),
        (lambda rows: np.array(rows, "f4") if rows else [], None),
        (list, None),
    ],
)
@pytest.mark.parametrize("rows", [[], [[1, 2, 3, 4], [-5, 0, 99, 1]]])
def test_boxes_come_back_as_they_came(kind, dtype, rows):
    given = [kind([]), kind(rows), kind([])]
    _, moved = T.RandomHorizontalFlip(1)(np.zeros((3, 8, 10, 1), "u1"), boxes=given)
    expected = [[7, 2, 9, 4], [0, 0, 10, 1]][: len(rows)]
    assert [np.asarray(each).tolist() for each in moved] == [[], expected, []]
    assert type(moved[1]) is type(given[1])
    assert np.asarray(given[1]).tolist() == rows
    if dtype:
        assert {(each.dtype, each.shape[1]) for each in moved} == {(dtype, 4)}


def test_labels_are_not_taken_for_images():
    image = tv_tensors.Image(torch.zeros(1, 8, 8, dtype=torch.uint8))
    mask, resize = tv_tensors.Mask(image), T.Resize(4)
    with pytest.raises(TypeError, match=r"images\[1\] is a tv_tensors.Mask; pass it in `masks`"):
        resize((image, mask))
    with pytest.raises(TypeError, match="pass it in `masks`"):
        resize(mask)
    with pytest.raises(TypeError, match="pass it in `boxes`"):
        resize(tv_tensors.BoundingBoxes([[0, 0, 4, 4]], format="XYXY", canvas_size=(8, 8)))
    assert resize([image], masks=[mask])[1].shape == (1, 1, 4, 4)


def test_a_list_has_only_tensors_or_none():
    with pytest.raises(TypeError, match=r"images\[2\] is a .*ndarray.*cannot have both"):
        T.Resize(4)([torch.zeros(3, 3, 3)] * 2 + [np.zeros((3, 3, 3), "f4")])


def test_a_palette_gives_labels_anywhere_in_a_list():
    labels = np.arange(12, dtype="u1").reshape(3, 4)
    masks = [labels, Image.fromarray(labels).convert("P")]
    assert np.array_equal(T.ToImage()([labels] * 2, masks=masks)[1], [labels] * 2)
