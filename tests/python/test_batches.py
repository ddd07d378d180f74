"""Letterboxes, boxes, decoder surfaces and stacks, as a detector's user meets them."""

import numpy as np
import pixfuse as pf
import pytest

equal = np.testing.assert_array_equal


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def builds():
    return pf._core.plan_counts()[1]


FRAME = noise(40, 60, 3)
BOXES = [[4, 2, 8, 6], [30, 20, 8, 6], [52, 34, 8, 6]]
CROPS = np.stack([FRAME[y : y + h, x : x + w] for x, y, w, h in BOXES])


def test_stack_takes_images_however_they_come():
    parts = [noise(5, 7, 3, seed=i) for i in range(3)]
    a, b, c = map(pf.asimage, parts)
    for result in (
        pf.stack(*parts),
        pf.stack(parts),
        pf.stack(part for part in parts),
        a.stack(b, c),
        a.stack([b, c]),
        pf.stack(pf.stack(a, b), c),
        pf.fuse(pf.stack)(a, b, c),
        pf.fuse(lambda last: pf.stack(a, b, last))(c),
        pf.evaluate("stack(a, b, c)", a=a, b=b, c=c),
    ):
        equal(np.asarray(result), np.stack(parts), strict=True)
    equal(pf.stack(a, b, a, a), np.stack(parts)[[0, 1, 0, 0]])


def test_hundreds_of_frames_of_any_size_become_one_planar_batch():
    def prepare(frame):
        return (pf.letterbox(frame, 8, 6) / 255).cast(pf.f16)

    as_list = pf.fuse(lambda frames: pf.stack([prepare(frame) for frame in frames]))
    as_arguments = pf.fuse(lambda *frames: pf.stack(*map(prepare, frames)))
    out = np.zeros((300, 3, 6, 8), np.float16)
    for seed in 0, 1000:
        frames = [noise(4 + i % 5, 5 + i % 7, 3, seed=seed + i) for i in range(300)]
        expected = np.stack([prepare(frame) for frame in frames]).transpose(0, 3, 1, 2)
        before = builds()
        assert as_list(frames, out=out, layout="chw") is out
        equal(out, expected)
        equal(as_arguments(*frames, layout="chw"), expected)
        assert builds() - before == (seed == 0)


def test_one_image_or_box_is_still_a_batch():
    both = pf.fuse(lambda a, boxes: (a.crop_resize(boxes, 8, 6) + 0, a.draw_rects(boxes, 0)))
    crops, drawn = both(FRAME, BOXES[:1])
    assert (crops.shape, drawn.shape) == ((1, 6, 8, 3), FRAME.shape)
    assert pf.crop_resize(FRAME, BOXES[0], 8, 6).gray().shape == (1, 6, 8, 1)
    assert pf.crop_resize(FRAME, BOXES[:1], 8, 6, layout="chw").shape == (1, 3, 6, 8)
    assert pf.stack([FRAME]).shape == (1, *FRAME.shape)
    assert pf.fuse(lambda a: pf.stack(a).shape)(FRAME) == (1, *FRAME.shape)
    results = pf.evaluate("a.crop_resize([[0, 0, 2, 2]], 8, 6) + 1, stack(a), a + 1", a=FRAME)
    assert [len(result.shape) for result in results] == [4, 4, 3]


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", "i4", "i8", "u1"])
def test_boxes_of_any_type_and_layout(dtype):
    boxes = np.array(BOXES, dtype)
    detections = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:], boxes[:, :2]])
    cut = pf.fuse(lambda a, boxes, format: a.crop_resize(boxes, 8, 6, format))
    for given in boxes, boxes.tolist(), list(boxes), np.asfortranarray(boxes), pf.asimage(boxes):
        equal(pf.crop_resize(FRAME, given, 8, 6), CROPS)
        equal(cut(FRAME, given, "xywh"), CROPS)
    equal(cut(FRAME, detections[:, :4], "xyxy"), CROPS)
    equal(pf.draw_rects(FRAME, detections[:, :4], 9, format="xyxy"), pf.draw_rects(FRAME, BOXES, 9))
    equal(pf.draw_rects(FRAME, detections[:0, :4], 9, format="xyxy"), FRAME)
    with pytest.raises(ValueError, match="boxes"):
        cut(FRAME, boxes[:0], "xywh")


def test_boxes_are_mapped_back_in_the_pipeline():
    @pf.fuse
    def cut(frame, boxes):
        return frame.crop_resize(boxes / frame.letterbox_map(120, 80)[0], 8, 6)

    equal(cut(FRAME, np.array(BOXES, np.float32) * 2), CROPS)


@pytest.mark.parametrize("count", [0, 1, 3, 4])
def test_boxes_are_computed_as_numpy_would(count):
    found = np.array([*BOXES, [1, 9, 5, 5]], np.float32)[:count] * 2 + np.float32([3, 5, 0, 0])

    def draw(frame, found):
        boxes = (found - (3, 5, 0, 0)) / 2
        assert (found.shape, (found * 2).shape) == ((count, 4), (count, 4))
        crops = pf.crop_resize(frame, boxes, 8, 6) if found.shape[0] else frame
        return pf.draw_rects(frame, boxes, 9), pf.draw_rects(frame, found / 2, 9), crops

    for fused, plain in zip(pf.fuse(draw)(FRAME, found), draw(FRAME, found), strict=True):
        equal(np.asarray(fused), np.asarray(plain), strict=True)


@pytest.mark.parametrize(
    "use", [lambda b: b * 2, lambda b: b.max(), lambda b: pf.stack(b + 1), lambda b: b.resize(4, 4)]
)
def test_no_boxes_are_not_an_image(use):
    with pytest.raises(ValueError, match="array with no rows"):
        pf.fuse(use)(np.zeros((0, 4)))


def test_counting_boxes_needs_no_new_plan():
    job = pf.fuse(lambda a, boxes: (a.draw_rects(boxes, 0), boxes.shape[0]))
    job(FRAME, np.ones((1, 4)))
    before = builds()
    assert [job(FRAME, np.ones((count, 4)))[1] for count in range(4)] == [0, 1, 2, 3]
    assert builds() == before


def test_a_result_is_a_batch_only_if_it_comes_from_one():
    for batch in FRAME[None], np.stack([FRAME, FRAME]):
        results = pf.evaluate("t = a + b; a, b, t, b + a.width", a=batch, b=FRAME)
        assert [len(result.shape) for result in results] == [4, 3, 4, 3]


def test_an_expression_takes_boxes_as_rows_and_none_at_all():
    equal(pf.evaluate("a.crop_resize(boxes, 8, 6)", a=FRAME, boxes=BOXES), CROPS)
    for none in [], np.zeros((0, 4), np.float32):
        equal(pf.evaluate("a.draw_rects(boxes, 255)", a=FRAME, boxes=none), FRAME)


@pytest.mark.parametrize(
    ("shape", "layout"),
    [((3, 40, 60), None), ((40, 60, 3), "chw"), ((3, 60, 40), "chw"), ((7200,), None)],
)
def test_an_out_of_the_wrong_shape_is_told_the_right_ones(shape, layout):
    with pytest.raises(ValueError, match=r'\(40, 60, 3\), or \(3, 40, 60\) with layout="chw"'):
        pf.flip_x(FRAME, out=np.empty(shape, np.uint8), layout=layout)


def test_an_out_of_the_right_shape_keeps_its_own_error():
    misaligned = np.zeros(17, np.uint8)[1:].view(np.float32).reshape(2, 2)
    with pytest.raises(ValueError, match="align"):
        pf.flip_x(np.zeros((2, 2), np.float32), out=misaligned)


def test_new_boxes_reuse_the_plan():
    job = pf.fuse(lambda a, boxes: (a.crop_resize(boxes, 8, 6), a.draw_rects(boxes, 0)))
    job(FRAME, BOXES)
    pf.draw_rects(FRAME, BOXES, 0)
    before = builds()
    for boxes in BOXES[:1], [[-9, 300, 70000, 1]], [[0.5, 1, 2, 3]] * 40, [1, 2, 300, 4]:
        assert job(FRAME, boxes)[0].batch == np.size(boxes) // 4
    equal(job(FRAME, BOXES[::-1])[0], CROPS[::-1])
    equal(pf.draw_rects(FRAME, [], 0), FRAME)
    assert builds() == before


def test_lists_are_not_rounded_on_the_way():
    a = np.zeros((2, 4))
    drawn = pf.draw_rects(a, [[0.5 + 1e-9, 0, 1, 1]], [[0.1]])
    equal(drawn, [[0, 0.1, 0, 0], [0, 0, 0, 0]])


def test_letterbox_map_gives_floats_at_once():
    seen = []

    @pf.fuse
    def job(a):
        seen.extend([a.letterbox_map(30, 31), pf.letterbox_map(a.pad(0, 0, 0, 80), 30, 30)])
        return a.letterbox(30, 31)

    assert (np.asarray(job(FRAME))[:5] == 114).all()
    seen += [pf.letterbox_map(FRAME, 30, 31), pf.asimage(FRAME).letterbox_map(height=31, width=30)]
    assert seen == [(0.5, 0, 5), (0.25, 7, 0), (0.5, 0, 5), (0.5, 0, 5)]
    assert {type(number) for numbers in seen for number in numbers} == {float}


def full_range_bt601(y, uv):
    u, v = np.moveaxis(uv.repeat(2, -3).repeat(2, -2) - 128.0, -1, 0)
    chroma = np.stack([1.402 * v, -0.344136 * u - 0.714136 * v, 1.772 * u], -1)
    return np.clip(y[..., None] + chroma, 0, 255)


@pytest.mark.parametrize("count", [1, 32])
def test_from_nv12_reads_views_of_a_decoders_surfaces(count):
    surfaces = noise(count, 16 + 8, 64)  # 12 rows of 20 pixels, in 16 rows with a pitch of 64
    y, chroma = surfaces[:, :12, :20], surfaces[:, 16:22, :20]
    uv = chroma.reshape(count, 6, 10, 2)
    assert np.shares_memory(uv, surfaces)
    rgb = np.asarray(pf.from_nv12(y[..., None], uv, "bt601", "full"))
    np.testing.assert_allclose(rgb, full_range_bt601(y, uv), atol=1)

    @pf.fuse
    def decode(surface):
        planes = surface.crop(0, 0, 20, 12), surface.crop(0, 16, 20, 6)
        return pf.from_nv12(*planes, matrix="bt601", range="full")

    equal(decode(surfaces[..., None]), rgb)
    for pairs in uv[0], chroma[0]:
        equal(pf.from_nv12(y[0], pairs, "bt601", "full"), rgb[0])


def test_back_projection():
    def x_of(a):
        return (pf.coord_x(a) - a.width / 2) * a / 525

    depth = noise(5, 7).astype(np.float32)
    expected = (np.arange(7, dtype=np.float32) - 3.5) * depth / 525
    equal(x_of(pf.asimage(depth)), expected)
    equal(pf.fuse(x_of)(depth), expected)
    equal(pf.evaluate("(a.coord_x() - a.width / 2) * a / 525", a=depth), expected)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda a: pf.stack(), ValueError, "`images` is empty"),
        (lambda a: pf.stack([]), ValueError, "`images` is empty"),
        (lambda a: pf.stack(a, None), TypeError, "must be images"),
        (lambda a: pf.stack(a, 3), ValueError, "image"),
        (lambda a: pf.stack(a, a[1:]), ValueError, "60x39"),
        (lambda a: pf.stack(a, axis=0), TypeError, "axis"),
        (lambda a: pf.stack(1 / 0 for _ in a), ZeroDivisionError, "zero"),
        (lambda a: pf.stack(a, out=a[1:]), ValueError, r"\(1, 40, 60, 3\)"),
        (lambda a: pf.crop_resize(a, [], 8, 8), ValueError, "boxes"),
        (lambda a: pf.crop_resize(a, [1, 2, 3], 8, 8), ValueError, "rows of 4"),
        (lambda a: pf.crop_resize(a, np.ones((2, 6)), 8, 8), ValueError, r"`boxes`.*\(N, 4\)"),
        (lambda a: pf.draw_rects(a, np.ones((1, 8)), 255), ValueError, r"`rects`.*\(N, 4\)"),
        (lambda a: pf.crop_resize(a, [BOXES[0], 5], 8, 8), ValueError, "rows of `boxes`"),
        (lambda a: pf.evaluate("stack(fs)", fs=[a, a]), TypeError, "`fs` is a list of images"),
        (lambda a: pf.add(a, [pf.asimage(a)]), TypeError, "`b` is a list of images"),
        (lambda a: pf.draw_rects(a, [BOXES[0], pf.asimage(a)], 0), ValueError, "rows of `rects`"),
        (lambda a: pf.colormap(a[..., 0], hole=[300, 0, 0]), ValueError, "300, but a colour"),
        (lambda a: pf.shift(a, 2**70, 0), OverflowError, "`dx`"),
        (lambda a: pf.stack(images=[a]), TypeError, "not an argument"),
        (lambda a: pf.crop_resize(a, BOXES, 8, 8, "ltrb"), ValueError, '"xyxy"'),
        (lambda a: pf.from_nv12(a[..., 0], a[:20, :30, :2]), TypeError, "`matrix` is missing"),
        (lambda a: pf.letterbox_map(a, 0, 8), ValueError, "width"),
        (lambda a: pf.letterbox_map(a, 2**32 + 8, 8), ValueError, "width"),
        (lambda a: pf.letterbox_map((60, 40), 8, 8), TypeError, "must be an image"),
        (lambda a: pf.letterbox_map(pf.mean(a), 8, 8), TypeError, "must be an image"),
        (lambda a: pf.fuse(lambda a: a.mean().letterbox_map(8, 8))(a), TypeError, "an image"),
        (lambda a: pf.letterbox_map(a, 8, 8, out=a), TypeError, "`out`"),
    ],
)
def test_mistakes_are_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call(FRAME)
