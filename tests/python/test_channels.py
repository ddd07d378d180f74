"""Images of more than four channels."""

import pickle

import numpy as np
import pixfuse as pf
import pytest

equal = np.testing.assert_array_equal
BANDS = np.random.default_rng(0).integers(0, 1000, (3, 5, 6, 13)).astype("u2")


def test_stats_of_many_channels_merge_and_pickle():
    each = pf.stats(BANDS)
    equal(np.asarray(each.sum), BANDS.sum((1, 2)))
    pooled = [
        each.merge(),
        pf.stats(BANDS, pool="batch"),
        pf.stats(BANDS[:2], pool="batch").merge(pf.stats(BANDS[2])),
        pf.evaluate("a.stats(pool='batch')", a=BANDS),
    ]
    for total in pickle.loads(pickle.dumps(pooled)):
        assert (total.images, total.num_channels) == (3, 13)
        np.testing.assert_allclose(total.std, BANDS.std((0, 1, 2)), rtol=1e-12)
        equal(np.asarray(total.argmax_image), BANDS.max((1, 2)).argmax(0))
    with pytest.raises(ValueError, match="13-channel u16 with those of 5-channel"):
        each.merge(pf.stats(BANDS[..., :5]))


def test_many_channels_have_names():
    image = pf.asimage(BANDS)
    assert image.names == tuple(map(str, range(13)))
    names = tuple(f"B{band}" for band in range(13))
    meta = pf._meta.meta_of(image)._replace(names=tuple(name.encode() for name in names))
    named = pickle.loads(pickle.dumps(image._with_meta(*meta)))
    assert named.names == named.flip_x().names == names


@pytest.mark.parametrize("count", [5, 9, 17, 70])
def test_merge_and_channels_take_any_number(count):
    picks = np.random.default_rng(count).integers(0, 13, count).tolist()

    def picked(x):
        return x.channels(*picks), pf.merge(*(x.channels(i) for i in picks[1:]), 7)

    expected = np.concatenate([BANDS[..., picks[1:]], np.full((3, 5, 6, 1), 7)], -1)
    for chosen, merged in picked(pf.asimage(BANDS)), pf.fuse(picked)(BANDS):
        equal(chosen, BANDS[..., picks])
        equal(merged, expected)
    out = np.empty((3, count, 5, 6), "u2")
    assert pf.channels(BANDS, *picks, out=out, layout="chw") is out
    equal(out, BANDS[..., picks].transpose(0, 3, 1, 2))


@pytest.mark.parametrize("count", [5, 9, 70])
def test_an_expression_picks_and_merges_any_number(count):
    picks = np.random.default_rng(count).integers(0, 13, count).tolist()
    equal(pf.evaluate(f"a.channels{tuple(picks)}", a=BANDS), BANDS[..., picks], strict=True)
    parts = ", ".join(f"a.channels({i})" for i in picks)
    constants = np.broadcast_to([7, 8, 9, 10, 11, 12], (3, 5, 6, 6))
    expected = np.concatenate([BANDS[..., picks], constants], -1)
    equal(pf.evaluate(f"merge({parts}, 7, [8, 9], 10, 11, 12)", a=BANDS), expected)
    equal(pf.merge(*(BANDS[..., i : i + 1] for i in picks), 7, [8, 9], 10, 11, 12), expected)


@pytest.mark.parametrize(
    ("text", "images"),
    [
        ("stack(a, a).stats(pool='batch')", 2),
        ("stack(a, a).stats()", 2),
        ("b.stats(pool='batch')", 3),
        ("a.stats(pool='batch')", 1),
        ("b.slice('batch', 0, 2).stats(pool='batch')", 2),
    ],
)
def test_stats_of_many_channels_count_their_images(text, images):
    assert pf.evaluate(text, a=BANDS[0], b=BANDS).images == images


def test_an_expression_keeps_the_axis_that_it_reduces():
    a = BANDS[0]
    assert pf.evaluate("m = a.channels(0, 1).max(axis='channels'); m + 1", a=a).shape == (5, 6, 1)
    assert pf.evaluate("a.channels(0).max(axis='x')", a=a).shape == (5, 1)
