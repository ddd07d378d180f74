"""How Python's lists, arrays and tensors become matrices, angles, indices, seeds and sizes."""

import numpy as np
import pixfuse as pf
import pytest

A = np.random.default_rng(0).integers(0, 256, (3, 20, 30, 3), "u1")
MATRICES = np.array([[[1, 0.25, n], [-0.5, 1, 3], [0, 1 / 128, 1]] for n in range(3)])
BOXES = [[1, 2, 10, 8], [5, 5, 20, 10], [0, 0, 4, 4], [9, 9, 9, 9]]
equal = np.testing.assert_array_equal


@pytest.fixture(params=["cpu", "cuda", "opencl"])
def anywhere(request):
    found = next(each for each in pf.devices() if each.name.startswith(request.param))
    if not found.usable:
        pytest.skip(found.reason)
    yield request.param
    # PoCL starts a linker for queued work, and aborts if the next test's set-up disturbs that.
    pf.synchronize()


def at_once_and_fused(function, *arguments):
    result = np.asarray(function(*arguments))
    equal(np.asarray(pf.fuse(function)(*arguments)), result, strict=True)
    return result


@pytest.mark.parametrize("rows", [2, 3])
def test_every_form_of_a_matrix(device, rows):
    frames, matrices = pf.asimage(A).to(device), MATRICES[:, :rows]
    expected = np.stack([pf.warp(A[n], matrices[n].tolist(), 16, 12) for n in range(3)])

    def warp(a, matrix):
        return a.warp(matrix, 16, 12)

    one = matrices[1]
    there = pf.asimage(one).to(device)
    for matrix in one, one.astype("f4"), np.asfortranarray(one), one.ravel(), list(one), there:
        equal(at_once_and_fused(warp, frames[1], matrix), expected[1])
    there = pf.asimage(MATRICES, "nhw").to(device)
    forms = matrices, matrices.copy(), np.asfortranarray(matrices), matrices.tolist()
    for each in (
        *forms,
        list(matrices),
        there[:, :rows],
        there[:, :rows].copy(),
        pf.asimage(matrices),
    ):
        equal(at_once_and_fused(warp, frames, each), expected)
    equal(warp(frames[0], matrices[:1]).shape, (1, 12, 16, 3))
    equal(warp(frames[1], matrices)[1], expected[1])


def test_a_computed_matrix():
    twice = pf.fuse(lambda a, matrix: a.warp(matrix * 2))
    equal(twice(A, MATRICES[0, :2]), pf.warp(A, 2 * MATRICES[0, :2]))
    equal(twice(A, MATRICES[:, :2]), pf.warp(A, 2 * MATRICES[:, :2]))


def test_tensors_as_matrices_angles_and_indices(torch, device):
    frames = torch.tensor(A, device=device)
    for place in "cpu", device:
        matrices, angles = torch.tensor(MATRICES, device=place), torch.arange(3.0, device=place)
        rois = torch.tensor([[2, *box] for box in BOXES], device=place)
        equal(at_once_and_fused(pf.warp, frames, matrices), pf.warp(A, MATRICES))
        equal(at_once_and_fused(pf.warp, frames, matrices[:, :2]), pf.warp(A, MATRICES[:, :2]))
        equal(at_once_and_fused(pf.warp, frames, matrices[0]), pf.warp(A, MATRICES[0]))
        equal(at_once_and_fused(pf.rotate, frames, angles), pf.rotate(A, [0, 1, 2]))
        cut = at_once_and_fused(
            lambda a, rois: pf.crop_resize(a, rois[:, 1:], 4, 4, index=rois[:, 0]), frames, rois
        )
        equal(cut, pf.crop_resize(A[2], BOXES, 4, 4))


def test_an_angle_for_each_image(device):
    frames, angles = pf.asimage(A).to(device), [10, -200, 33.5]
    expected = np.stack([pf.rotate(A[n], angles[n]) for n in range(3)])
    array = np.array(angles)
    for each in angles, tuple(angles), array, array.astype("f4"), array.reshape(3, 1, 1, 1):
        equal(at_once_and_fused(pf.rotate, frames, each), expected)
    equal(pf.rotate(A[0], angles)[0], expected[0])
    equal(pf.rotate(A[0], np.float32(10)), expected[0])
    equal(pf.rotate(A[0], np.array(10)), expected[0])
    by_contents = at_once_and_fused(lambda a: pf.rotate(a, pf.max(a[:, :1, :1, :1])), frames)
    equal(by_contents, pf.rotate(A, A[:, 0, 0, 0]))


def test_every_form_of_an_index(device):
    frames, index = pf.asimage(A).to(device), [2, 0, 2, 1]
    crops = [pf.crop_resize(A[n], [box], 6, 5)[0] for n, box in zip(index, BOXES, strict=True)]
    drawn = [pf.draw_rects(A[n], np.array(BOXES)[np.equal(index, n)], 0) for n in range(3)]
    there = pf.asimage(np.array([index], "i4")).to(device)[0]
    for each in index, np.array(index), np.array(index, "u1"), np.array(index)[:, None], there:
        cut = at_once_and_fused(lambda a, i: a.crop_resize(BOXES, 6, 5, index=i), frames, each)
        equal(cut, np.stack(crops))
        marked = at_once_and_fused(lambda a, i: a.draw_rects(BOXES, 0, index=i), frames, each)
        equal(marked, np.stack(drawn))
    for none in [], np.zeros(0, int):
        equal(frames.draw_rects([], 0, index=none), A)


@pytest.mark.parametrize(
    ("error", "text", "call"),
    [
        (ValueError, r"\(2, 2\)", lambda: pf.warp(A, [[1, 0], [0, 1]])),
        (ValueError, r"\(4, 4\)", lambda: pf.warp(A, np.eye(4))),
        (ValueError, r"\(0, 2, 3\)", lambda: pf.warp(A, np.zeros((0, 2, 3)))),
        (ValueError, "one length", lambda: pf.warp(A, [[1, 0, 0], [0, 1]])),
        (ValueError, "matrix", lambda: pf.warp(A, MATRICES[:2])),
        (TypeError, "matrix", lambda: pf.warp(A, "identity")),
        (ValueError, "degrees", lambda: pf.rotate(A, [1, 2])),
        (ValueError, "degrees", lambda: pf.rotate(A, [])),
        (ValueError, "expand", lambda: pf.rotate(A, [1, 2, 3], expand=True)),
        (
            ValueError,
            r"`index`\[1\] is 3",
            lambda: pf.crop_resize(A, BOXES[:2], 4, 4, index=[0, 3]),
        ),
        (ValueError, r"`index`\[0\] is 0.5", lambda: pf.draw_rects(A, BOXES[:1], 0, index=[0.5])),
        (ValueError, "each of the 4 boxes", lambda: pf.crop_resize(A, BOXES, 4, 4, index=[0])),
        (TypeError, "`width` must be an int, not 7.5", lambda: pf.resize(A, 7.5)),
        (TypeError, "not nan", lambda: pf.resize(A, np.nan)),
        (ValueError, "shorter", lambda: pf.resize(A, 8, shorter=8)),
    ],
)
def test_mistakes(error, text, call):
    with pytest.raises(error, match=text):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda a, k: a.warp([[1, 0, k], [0, 1, 0]]),
        lambda a, k: a.warp(np.full((3, 3, 3), k, "f4") + np.eye(3, dtype="f4")),
        lambda a, k: a.rotate(k),
        lambda a, k: a.rotate([k, 1, 2]),
        lambda a, k: a.noise(int(k)),
        lambda a, k: a.noise([int(k), 1, 2], "normal"),
        lambda a, k: a.crop_resize(BOXES[:2], 4, 4, index=[int(k) % 3, 0]),
    ],
)
def test_new_numbers_neither_plan_nor_compile(anywhere, call):
    frames = pf.asimage(A).to(anywhere)
    call(frames, 1)
    before = pf._core.plan_counts(), pf._core.compiled(anywhere)
    for k in 0, 90, -3, 2.5, 300, 70_000, 2**40:
        equal(call(frames, k).shape[1:], call(frames, 1).shape[1:])
    assert (pf._core.plan_counts(), pf._core.compiled(anywhere)) == before


def test_sizes():
    a = pf.asimage(A[0])
    assert a.resize(a.width / 2).shape == a.resize(height=np.float32(10)).shape == (10, 15, 3)
    assert a.resize(shorter=7).shape == (7, 10, 3)
    assert a.resize(16).shape == (11, 16, 3)
    assert pf.fuse(lambda a: a.crop(0, 0, a.width / 3, a.height / 4))(a).shape == (5, 10, 3)


def test_positions_do_not_meet_the_image():
    """(1, W) and (H, 1) broadcast with each other, whatever the image's own shape."""
    x, y = np.array([[2, 0, 1]], "f4"), np.array([[1], [0], [2]], "f4")
    for image in A[0], A[0, :3, :3], A[0, :3, :3, 0]:
        equal(at_once_and_fused(pf.remap, image, x, y), image[y.astype(int), x.astype(int)])


@pytest.mark.parametrize(
    "call",
    [
        lambda a: a.transpose(),
        lambda a: a.rot90(3),
        lambda a: a.rotate([10, 20, 30]),
        lambda a: a.warp(MATRICES, 8, 9),
        lambda a: a.remap(np.ones((4, 5), "f4"), np.ones((4, 5), "f4")),
        lambda a: a.scatter(a.coord_y(), a.coord_x(), 9, 8),
        lambda a: a.center_crop(7, 6),
        lambda a: a.resize(shorter=9),
        lambda a: a.crop_resize(BOXES, 4, 5, index=[0, 1, 2, 0]),
        lambda a: a.draw_rects(BOXES, 0, index=[0, 1, 2, 0]),
        lambda a: a.noise([1, 2, 3]),
        lambda a: a.channels(0).demosaic("rggb"),
        lambda a: a.channels(0, 1).from_yuyv("bt601", "full"),
    ],
)
def test_planar_images_stay_planar(call):
    planar = pf.asimage(np.ascontiguousarray(A.transpose(0, 3, 1, 2)), "chw")
    equal(at_once_and_fused(call, planar), np.asarray(call(pf.asimage(A))).transpose(0, 3, 1, 2))


ARRANGEMENTS = [
    lambda x: x.T,
    lambda x: x.swapaxes(0, 1),
    lambda x: x.transpose(*range(1, x.ndim), 0),
    lambda x: x.transpose((1, 0, *range(2, x.ndim))),
    lambda x: np.swapaxes(x, -1, -2),
    lambda x: np.transpose(x),
    *[lambda x, k=k: np.rot90(x, k) for k in range(-1, 5)],
    *[lambda x, k=k: np.rot90(x, k, (-1, -2)) for k in range(4)],
]


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_numpys_ways_to_turn_an_array(device, arrangement):
    for array, layout in (A[0], "hwc"), (A[0, ..., 0], "hwc"), (A[0], "chw"), (A, "hwc"):
        image = pf.asimage(array, layout).to(device)
        equal(at_once_and_fused(arrangement, image), arrangement(array), strict=True)
        equal(pf.fuse(lambda x: arrangement(x + 0))(image), arrangement(array))


def test_turning_a_computed_value_stays_fused():
    pf.release_memory()
    pf.fuse(lambda x: np.rot90((x + 1).T, 1, (1, 2)) * 2)(A[0])
    assert pf._core.plan_counts()[0] == 2  # its pipeline, and the sketch that gave the shapes
    assert np.shares_memory(pf.asimage(A).T, A)
    assert np.shares_memory(pf.asimage(A).transpose(0, 3, 1, 2), A)


@pytest.mark.parametrize("scale", [2.0**200, -(2.0**-200), 4])
@pytest.mark.parametrize("inverse", [False, True])
def test_any_multiple_of_a_homography_is_the_same_warp(scale, inverse):
    image = np.random.default_rng(0).integers(0, 256, (9, 11), np.uint8)
    matrix = np.array([[1, 0.25, -1], [0, 1, 0.5], [0.01, 0, 1]])
    expected = pf.warp(image, matrix, inverse=inverse)
    assert np.any(expected)
    assert np.array_equal(pf.warp(image, matrix * scale, inverse=inverse), expected)
