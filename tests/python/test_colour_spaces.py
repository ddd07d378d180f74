"""HSV and the sRGB curve, against scikit-image."""

import numpy as np
import pixfuse as pf
import pytest
from skimage import color


def colours(dtype):
    """Every mix of a few levels, so greys and ties too, and then random ones."""
    levels = [0, 0.002, 0.04, 0.25, 0.5, 1]
    mixes = np.stack(np.meshgrid(levels, levels, levels), -1).reshape(-1, 3)
    return (
        np.vstack([mixes, np.random.default_rng(0).random((784, 3))])
        .reshape(25, 40, 3)
        .astype(dtype)
    )


@pytest.mark.parametrize(("dtype", "error"), [("f4", 1e-6), ("f8", 1e-14)])
def test_hsv(dtype, error):
    a = colours(dtype)
    np.testing.assert_allclose(pf.to_hsv(a), color.rgb2hsv(a.astype("f8")), atol=error, rtol=0)
    np.testing.assert_allclose(pf.from_hsv(a), color.hsv2rgb(a.astype("f8")), atol=error, rtol=0)


def test_the_curve_is_the_one_before_xyz():
    a = colours("f4")
    linear = color.rgb2xyz(a.astype("f8")) @ np.linalg.inv(color.colorconv.xyz_from_rgb).T
    np.testing.assert_allclose(pf.from_srgb(a), linear, atol=1e-6)
    np.testing.assert_allclose(pf.to_srgb(linear), a, atol=1e-6)


@pytest.mark.parametrize("curve", [pf.to_srgb, pf.from_srgb])
def test_black_white_and_alpha_stay_as_they_are(curve):
    a = np.array([[[0, 0.5], [1, 0.25]]], "f4")
    np.testing.assert_array_equal(curve(pf.asimage(a, alpha="straight")), a)


def test_a_decoded_image_is_linear_light():
    decoded = pf.from_srgb(colours("f4"))
    assert decoded.linear
    assert not decoded.to_srgb().linear


def test_a_hole_in_one_channel_is_a_hole_in_the_colour():
    a = np.array([[[0.5, np.nan, 0.2, 0.7], [-np.inf, 0.1, 0.2, 0.7]]], "f4")
    np.testing.assert_array_equal(pf.to_hsv(a), np.array([[[np.nan] * 3 + [0.7]] * 2], "f4"))


def test_what_they_refuse():
    with pytest.raises(ValueError, match=r"is u8.*convert"):
        pf.to_srgb(np.zeros((2, 2, 3), "u1"))
    with pytest.raises(ValueError, match="1 channel,"):
        pf.to_hsv(np.zeros((2, 2), "f4"))
