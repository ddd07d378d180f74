"""`ssim` and `psnr` on real images, against scikit-image and OpenCV."""

import cv2
import numpy as np
import pixfuse as pf
import pytest
from peer_support import kinect, lighthouse, pixels, room
from scipy import ndimage
from skimage import metrics

# Each with its white, or the range that it is scored over.
REFERENCES = {
    "u8": (lighthouse, 255),
    "u16": (room, 65535),
    "f32": (lambda: lighthouse().astype("f4") / 255, 1),
    "f16": (lambda: pixels("exr/Cannon.exr")[200:291, 300:441], 1),
    "hdr": (lambda: pixels("exr/comp_dwaa_v2.exr")[250:381, 150:451, :3].astype("f4"), 1),
    "rings": (lambda: pixels("exr/BrightRingsNanInf.exr")[100:231, 300:501].astype("f4"), 1),
    "depth": (kinect, 65535),
    "one window": (lambda: lighthouse()[60:71, 90:101], 255),
    "sky": (lambda: pixels("photos/kodim19.png")[:60, :90], 255),
}


def like(b, values):
    if b.dtype.kind != "f":
        values = values.round().clip(0, np.iinfo(b.dtype).max)
    return values.astype(b.dtype)


def noisy(b, deviation):
    return like(b, b + np.random.default_rng(1).normal(0, deviation, b.shape))


DAMAGE = {
    "noise": lambda b, white: noisy(b, white / 20),
    "faint noise": lambda b, white: noisy(b, white / 600),
    "blur": lambda b, _: like(b, ndimage.gaussian_filter(b.astype("f8"), (2, 2, 0))),
    "darker": lambda b, _: like(b, b * 0.9),
    "moved": lambda b, _: np.roll(b, 1, axis=1),
    "negative": lambda b, _: b.max() - b,
}


def their_ssim(a, b, data_range):
    """In f64, since scikit-image would work on f32 in f32."""
    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return [
        metrics.structural_similarity(x, y, data_range=data_range, **options)
        for x, y in zip(*(np.moveaxis(image.astype("f8"), 2, 0) for image in (a, b)), strict=True)
    ]


def assert_ssim(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", REFERENCES)
def test_scores_are_scikit_images(name, damage):
    reference, white = REFERENCES[name]
    b = reference()
    a = DAMAGE[damage](b, white)
    theirs = their_ssim(a, b, white)
    assert_ssim(pf.ssim(a, b), theirs)
    assert_ssim(pf.ssim(a, b, pool="all"), np.mean(theirs))
    theirs = metrics.peak_signal_noise_ratio(b.astype("f8"), a.astype("f8"), data_range=white)
    np.testing.assert_allclose(pf.psnr(a, b, pool="all"), theirs, rtol=1e-6)


@pytest.mark.parametrize("share", [1 / 50, 1 / 4, 30])
@pytest.mark.parametrize("name", REFERENCES)
def test_another_data_range(name, share):
    reference, white = REFERENCES[name]
    b = reference()
    a = noisy(b, white / 300)
    assert_ssim(pf.ssim(a, b, white * share), their_ssim(a, b, white * share))
    errors = ((a.astype("f8") - b) ** 2).mean(axis=(0, 1))
    theirs = 10 * np.log10((white * share) ** 2 / errors)
    np.testing.assert_allclose(pf.psnr(a, b, white * share), theirs, rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", REFERENCES)
def test_equal_images(name):
    b = REFERENCES[name][0]()
    assert float(pf.ssim(b.copy(), b, pool="all")) == 1
    assert float(pf.psnr(b.copy(), b, pool="all")) == np.inf


@pytest.mark.parametrize("share", [1, 1 / 16], ids=["of white", "of a narrow range"])
@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535), ("f4", 1)])
def test_flat_images(dtype, white, share):
    """Every window has the same rounding error, so the mean does not hide it."""
    levels = np.linspace(0, white, 52).astype(dtype)
    b = np.broadcast_to(levels[:, None, None, None], (len(levels), 13, 13, 1))
    data_range = None if share == 1 else white * share
    for a in [b[::-1], np.roll(b, 1, axis=0), b * 0, noisy(b, white / 400), noisy(b, white / 60)]:
        theirs = [their_ssim(x, y, white * share) for x, y in zip(a, b, strict=True)]
        assert_ssim(pf.ssim(a, b, data_range), theirs)


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535)])
def test_every_pair_of_flat_levels(dtype, white):
    levels = np.linspace(0, white, 256).round()
    x, y = (grid.reshape(-1, 1) for grid in np.meshgrid(levels, levels))
    a, b = (np.tile(level.astype(dtype)[:, None, None], (1, 11, 11, 1)) for level in (x, y))
    c1 = (0.01 * white) ** 2
    assert_ssim(pf.ssim(a, b), (2 * x * y + c1) / (x * x + y * y + c1))


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535)])
def test_single_bright_windows(dtype, white):
    """A small variance of large samples is the hardest to keep."""
    levels = np.linspace(0.96 * white, white, 150).astype(dtype)
    b = np.tile(levels[:, None, None, None], (1, 11, 11, 1))
    a = noisy(b, white / 35)
    assert_ssim(pf.ssim(a, b), [their_ssim(x, y, white) for x, y in zip(a, b, strict=True)])


def test_a_whole_jpeg():
    b = pixels("photos/kodim19.png")
    a = cv2.imdecode(cv2.imencode(".jpg", b, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], cv2.IMREAD_COLOR)
    assert_ssim(pf.ssim(a, b), their_ssim(a, b, 255))
    np.testing.assert_allclose(pf.psnr(a, b, pool="all"), cv2.PSNR(a, b), rtol=1e-9)


# ---- Holes ----


def ssim_of_valid(a, b, valid, data_range):
    """No peer leaves samples out, so this is the definition, on SciPy's blur."""
    a, b = (np.where(valid, image, 0).astype("f8") for image in (a, b))
    inside = valid[5:-5, 5:-5]
    weight, *sums = (
        ndimage.gaussian_filter(term, 1.5, radius=5, axes=(0, 1))[5:-5, 5:-5][inside]
        for term in (valid.astype("f8"), a, b, a * a, b * b, a * b)
    )
    x, y, xx, yy, xy = sums / weight
    c1, c2 = (0.01 * data_range) ** 2, (0.03 * data_range) ** 2
    above = (2 * x * y + c1) * (2 * (xy - x * y) + c2)
    return np.mean(above / ((x * x + y * y + c1) * (xx - x * x + yy - y * y + c2)))


@pytest.mark.parametrize("name", ["depth/motorcycle_disp.npy", "depth/teddy_disp.pfm"])
def test_the_references_holes_are_left_out(name):
    b = pixels(name)
    valid = np.isfinite(b)
    for a in [noisy(b, 1), np.where(valid, noisy(b, 1), 9)]:
        assert_ssim(pf.ssim(a, b, 60), ssim_of_valid(a, b, valid, 60))
        theirs = metrics.peak_signal_noise_ratio(b[valid], a[valid], data_range=60)
        np.testing.assert_allclose(pf.psnr(a, b, 60), theirs, rtol=1e-6)


def test_samples_off_the_mask_are_left_out():
    b = kinect()
    a, valid = noisy(b, 900), b > 0
    assert_ssim(pf.ssim(a, b, mask=valid), ssim_of_valid(a, b, valid, 65535))
    theirs = metrics.peak_signal_noise_ratio(b[valid], a[valid])
    np.testing.assert_allclose(pf.psnr(a, b, mask=valid), theirs, rtol=1e-6)


@pytest.mark.parametrize("score", [pf.ssim, pf.psnr])
def test_a_hole_in_the_image_alone_spoils_its_channel(score):
    rings = pixels("exr/BrightRingsNanInf.exr")[300:500, 300:500]
    b = np.where(np.isfinite(rings), rings, 1)
    assert np.isnan(score(rings, b)).all()
    for hole in [np.nan, np.inf, -np.inf]:
        for y, x in [(0, 0), (100, 100), (199, 3)]:
            a = b / 2
            a[y, x, 1] = hole
            assert np.isnan(score(a, b)).tolist() == [False, True, False]


@pytest.mark.parametrize("levels", [(105, 254), (254, 71), (0, 255), (160, 240)])
def test_ssim_of_nearly_flat_bytes_at_different_levels(levels):
    a, b = (np.full((11, 11), level, np.uint8) for level in levels)
    a[4, 3] += 1
    theirs = metrics.structural_similarity(
        a, b, data_range=255, gaussian_weights=True, use_sample_covariance=False
    )
    assert float(pf.ssim(a, b)) == pytest.approx(theirs, abs=1e-4)
