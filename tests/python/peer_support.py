"""Real images, and the promised accuracy, for the tests against other libraries."""

import functools
import os
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest

DATA = Path(os.environ.get("PIXFUSE_DATA", Path(__file__).parents[3] / "shared/data"))

BORDERS = ["reflect", "symmetric", "replicate", "wrap", "constant"]
SCIPY_MODES = dict(zip(BORDERS, ["mirror", "reflect", "nearest", "wrap", "constant"], strict=True))
NUMPY_MODES = dict(zip(BORDERS, ["reflect", "symmetric", "edge", "wrap", "constant"], strict=True))


@functools.cache
def pixels(name):
    """A file's samples, as (H, W, C)."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"there is no test data in {DATA}; set PIXFUSE_DATA")
    return np.atleast_3d(pf.load(DATA / name))


def lighthouse():
    return pixels("photos/kodim19.png")[420:551, 150:451]


def room():
    return pixels("photos/hdr_room.png")[100:231, 300:601]


def kinect():
    """u16 depths, where 0 is no reading."""
    return pixels("depth/tum_depth.png")[40:171, 330:631]


# The sides are odd, and the crops are views into longer rows.
WHOLE = {
    "u8": lighthouse,
    "u16": room,
    "i16": lambda: (room()[..., :2].astype("i4") - 32768).astype("i2"),
    "f16": lambda: pixels("exr/Cannon.exr")[200:291, 300:441],
    "f32": lambda: pixels("exr/comp_dwaa_v2.exr")[250:381, 150:451, :3].astype("f4"),
    "f64": lambda: kinect() / 5000,
    "7x5": lambda: lighthouse()[60:65, 90:97],
    "row": lambda: lighthouse()[60:61].astype("f4"),
    "pixel": lambda: room()[:1, :1],
}


def footprint(shape, radius):
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return {"square": x == x, "cross": x * y == 0, "disc": x * x + y * y <= radius**2}[shape]


def assert_same(ours, theirs, dtype):
    assert np.asarray(ours).dtype == dtype
    np.testing.assert_array_equal(ours, np.atleast_3d(theirs))


def assert_close(ours, theirs, dtype):
    """Integers within 1, floats within 1e-5 of the largest magnitude, and the very same holes."""
    assert np.asarray(ours).dtype == dtype
    theirs = np.atleast_3d(theirs).astype("f8")
    error = 1e-5 * abs(theirs[np.isfinite(theirs)]).max() if np.dtype(dtype).kind == "f" else 1
    f16_rounding = 2**-11 if dtype == "f2" else 0
    np.testing.assert_allclose(np.asarray(ours, "f8"), theirs, f16_rounding, error, strict=True)


def bilateral_by_definition(a, radius, sigma_space, sigma_range, opacity=None):
    """OpenCV and scikit-image have other windows or distances, and neither knows of holes."""
    height, width, _ = a.shape
    valid = np.isfinite(a).all(axis=2, keepdims=True)
    values = np.where(valid, a, 0).astype("f8")
    seen, shares = values.copy(), np.broadcast_to(valid, a.shape).astype("f8")
    if opacity is not None:
        seen[..., :-1] *= opacity
        shares[..., :-1] *= np.maximum(opacity, 1e-30)
    padded = np.pad([values, seen, shares], [(0, 0), (radius, radius), (radius, radius), (0, 0)])
    total = weights = 0
    for y, x in np.ndindex(2 * radius + 1, 2 * radius + 1):
        tap, tap_seen, share = padded[:, y : y + height, x : x + width]
        exponent = ((x - radius) ** 2 + (y - radius) ** 2) / sigma_space**2
        exponent += ((tap_seen - seen) ** 2).sum(axis=2, keepdims=True) / sigma_range**2
        weight = share * np.exp(-exponent / 2)
        total, weights = total + weight * tap, weights + weight
    return np.divide(total, weights, out=np.array(a, "f8"), where=valid)
