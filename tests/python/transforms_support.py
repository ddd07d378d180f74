"""What the tests of pixfuse.transforms share."""

import functools

import numpy as np
import pixfuse.transforms as T
import pytest

torch = pytest.importorskip("torch")
v2 = pytest.importorskip("torchvision.transforms.v2")
tv_tensors = pytest.importorskip("torchvision.tv_tensors")
data = pytest.importorskip("skimage.data")


@functools.cache
def photos():
    """Tensors of (3, H, W): wide, tall and square, with odd and even sides."""
    parts = [
        data.coffee()[::3, ::3][:113, :151],
        data.astronaut()[::3, ::3][:140, 20:110],
        data.chelsea()[::3, ::3][:96, 20:116],
        data.rocket()[::2, ::2][60:161, 80:260],
    ]
    return [torch.tensor(part.copy()).permute(2, 0, 1).contiguous() for part in parts]


def seeded(*transforms, seed=1):
    return T.Compose(transforms, seed=seed)


def levels_apart(ours, theirs):
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    return (ours.double() - theirs.double()).abs()


def drawn_crops(transform_of_size, height, width, count):
    """(top, left, height, width) of each sample's crop. They are read from a mask of positions,
    which is enlarged so that it loses no row or column."""
    image = torch.zeros(count, 1, height, width, dtype=torch.uint8)
    positions = torch.arange(height * width, dtype=torch.int32).view(1, height, width)
    _, seen = transform_of_size((height, width))(image, masks=positions.expand(count, -1, -1))
    first, last = seen[:, 0, 0], seen[:, -1, -1]
    top, left = first // width, first % width
    return torch.stack([top, left, last // width - top + 1, last % width - left + 1], 1)


def moved_points(transform, height, width, points, count):
    """(count, points, 2): where each sample takes the points, as boxes of no size."""
    boxes = np.tile(np.array(points, float), 2)
    _, moved = transform(np.zeros((count, height, width, 1), "u1"), boxes=[boxes] * count)
    return np.array(moved)[..., :2]
