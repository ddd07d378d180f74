"""The parameters have torchvision's distributions. Ours are read from what the transforms do."""

import numpy as np
import pixfuse.transforms as T
import pytest
from transforms_support import drawn_crops, moved_points, seeded, torch, tv_tensors, v2

stats = pytest.importorskip("scipy.stats")

COUNT = 2000


@pytest.fixture(autouse=True)
def one_thread():
    """PyTorch's threads take far longer to meet than to do these thousands of tiny calls."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def their_draws(transform, height, width):
    torch.manual_seed(1)
    image = torch.zeros(3, height, width)
    return [transform.make_params([image]) for _ in range(COUNT)]


def check_alike(ours, theirs):
    """Each has a row for each sample. Every column is compared, and every pair's correlation."""
    ours, theirs = (np.asarray(x, float).reshape(COUNT, -1) for x in (ours, theirs))
    for a, b in zip(ours.T, theirs.T, strict=True):
        assert stats.ks_2samp(a, b, method="asymp").pvalue > 1e-4
        for one, other in (a, b), (b, a):  # what is common in one is possible in the other
            values, counts = np.unique(one, return_counts=True)
            assert set(values[counts > 20]) <= set(other)
    varies = (theirs != np.median(theirs, 0)).mean(0) > 0.1
    if varies.sum() > 1:
        ours, theirs = (np.corrcoef(stats.rankdata(x.T[varies], axis=1)) for x in (ours, theirs))
        assert np.abs(ours - theirs).max() < 0.15


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((30, 40), {}),
        ((40, 9), {"scale": (0.3, 1)}),  # most tries fail
        ((9, 40), {"scale": (0.9, 1), "ratio": (0.5, 2)}),  # all do
        ((30, 30), {"scale": (0.01, 0.2), "ratio": (0.2, 1)}),
    ],
)
def test_resized_crops(size, options):
    ours = drawn_crops(lambda to: seeded(T.RandomResizedCrop(to, **options)), *size, COUNT)
    theirs = their_draws(v2.RandomResizedCrop(8, **options), *size)
    check_alike(
        ours, [[each[key] for key in ("top", "left", "height", "width")] for each in theirs]
    )


@pytest.mark.parametrize("options", [{}, {"padding": (3, 1)}, {"pad_if_needed": True}])
def test_crops(options):
    size = (20, 34) if options else (20, 24)
    ours = (15, 12) - moved_points(seeded(T.RandomCrop(size, **options)), 24, 30, [(15, 12)], COUNT)
    theirs = their_draws(v2.RandomCrop(size, **options), 24, 30)
    check_alike(ours, [(x["left"] - x["padding"][0], x["top"] - x["padding"][1]) for x in theirs])


@pytest.mark.parametrize(
    "make",
    [
        lambda m: m.RandomRotation((-10, 70)),
        lambda m: m.RandomAffine(30, (0.1, 0.2), (0.5, 1.2), (-5, 20, -10, 0)),
        lambda m: m.RandomAffine(0, shear=25),
    ],
)
def test_affine_maps(make):
    points, xyxy = np.array([(20, 15), (24, 15), (20, 19)]), tv_tensors.BoundingBoxFormat.XYXY
    theirs = []
    for each in their_draws(make(v2), 30, 40):
        if "scale" not in each:  # a rotation, which turns the other way
            each = {"angle": -each["angle"], "translate": (0, 0), "scale": 1, "shear": (0, 0)}
        boxes = torch.tensor(np.tile(points, 2), dtype=torch.float64)
        moved = v2.functional.affine_bounding_boxes(boxes, xyxy, (30, 40), **each)
        theirs.append(moved[:, :2].numpy())
    ours = moved_points(seeded(make(T)), 30, 40, points, COUNT)
    check_alike(ours.round(4), np.round(theirs, 4))


def test_perspective():
    corners = np.array([(0, 0), (39, 0), (39, 30), (0, 30)])
    theirs = []
    for each in their_draws(v2.RandomPerspective(0.45), 31, 40):
        forward = np.linalg.inv(np.reshape([*each["coefficients"], 1], (3, 3)))
        ends = np.c_[corners, [1] * 4] @ forward.T
        theirs.append(ends[:, :2] / ends[:, 2:])
    ours = moved_points(seeded(T.RandomPerspective(0.45, 1)), 31, 40, corners, COUNT)
    check_alike(ours.round(), np.round(theirs))


@pytest.mark.parametrize("options", [{}, {"scale": (0.5, 0.9), "ratio": (1, 6)}])
def test_erasing(options):
    erased = seeded(T.RandomErasing(1, value=1, **options))(torch.zeros(COUNT, 1, 24, 36))[:, 0]
    rows, columns = erased.amax(2), erased.amax(1)
    ours = torch.stack([rows.argmax(1), columns.argmax(1), rows.sum(1), columns.sum(1)], 1)
    theirs = their_draws(v2.RandomErasing(1, **options), 24, 36)
    check_alike(ours, [[each[key] * (each["v"] is not None) for key in "ijhw"] for each in theirs])


@pytest.mark.parametrize(
    ("name", "reach"),
    [("brightness", 1.5), ("contrast", 0.4), ("saturation", (0.5, 2)), ("hue", 0.1)],
)
def test_jitter(name, reach):
    image = torch.tensor([[[0.3, 0.2]], [[0.25, 0.2]], [[0.2, 0.2]]])
    ours = seeded(T.ColorJitter(**{name: reach}))(image.expand(COUNT, -1, -1, -1))
    torch.manual_seed(1)
    jitter = v2.ColorJitter(**{name: reach})
    theirs = torch.stack([jitter(image) for _ in range(COUNT)])
    check_alike(ours[:, 1, 0, 0], theirs[:, 1, 0, 0])


def test_blur():
    dot = torch.zeros(1, 5, 5)
    dot[0, 2, 2] = 1
    blurred = seeded(T.GaussianBlur(3, (0.5, 2)))(dot.expand(COUNT, -1, -1, -1))
    sigmas = (2 * (blurred[:, 0, 2, 2] / blurred[:, 0, 2, 1]).log()) ** -0.5
    check_alike(
        sigmas, [each["sigma"][0] for each in their_draws(v2.GaussianBlur(3, (0.5, 2)), 5, 5)]
    )


@pytest.mark.parametrize(
    ("transform", "p"),
    [
        (T.RandomHorizontalFlip(), 0.5),
        (T.RandomVerticalFlip(0.2), 0.2),
        (T.RandomGrayscale(), 0.1),
        (T.RandomSolarize(128), 0.5),
        (T.RandomErasing(0.7), 0.7),
        (T.RandomPerspective(1, 0.3), 0.3),
        (T.RandomApply([T.RandomHorizontalFlip(0.5)], 0.8), 0.4),
        (
            T.RandomApply([T.RandomApply([T.GaussianBlur(3, 1)], 0.5), T.RandomSolarize(0)], 0.4),
            0.3,
        ),
    ],
)
def test_probabilities(transform, p):
    image = torch.randint(1, 256, (3, 12, 12), generator=torch.Generator().manual_seed(1)).byte()
    changed = (seeded(transform)(image.expand(COUNT, -1, -1, -1)) != image).flatten(1).any(1)
    assert stats.binomtest(int(changed.sum()), COUNT, p).pvalue > 1e-4


def test_places_seeds_epochs_and_neighbouring_samples_are_independent():
    def flips(seed, **options):
        both = seeded(T.RandomHorizontalFlip(), T.RandomVerticalFlip(), seed=seed)
        return moved_points(lambda *a, **k: both(*a, **k, **options), 2, 2, [(0, 0)], COUNT)[:, 0]

    draws = flips(0), flips(1), flips(0, epoch=1), flips(0, indices=range(1, COUNT + 1))
    correlations = np.corrcoef(np.hstack(draws).T) - np.eye(8)
    assert np.abs(correlations).max() < 0.09
