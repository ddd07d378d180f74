"""examples/clean_depth.c against the same job in NumPy and OpenCV."""

import cv2
import numpy as np
import pytest
from examples_support import output, read, run
from numpy.lib.stride_tricks import sliding_window_view

# Metres in a unit, and the pinhole.
CAMERAS = {
    "tum_depth.png": (0.0002, 517.3, 516.5, 318.6, 255.3),
    "d435_depth.exr": (1, 921, 921, 642, 359),
}


def squares(z):
    return sliding_window_view(np.pad(z, 2, constant_values=np.nan), (5, 5))


def clean(raw, unit):
    z = np.where(raw > 0, raw.astype("f4") * np.float32(unit), np.nan)

    dy, dx = np.mgrid[-2:3, -2:3].astype("f4")
    steps = squares(z) - z[..., None, None]
    weights = np.exp(-(dx**2 + dy**2) / (2 * 1.5**2) - steps**2 / (2 * 0.03**2))
    with np.errstate(invalid="ignore"):
        z = z + np.nansum(weights * steps, (2, 3)) / np.nansum(weights, (2, 3))

    z = np.where(np.isnan(z), np.fmax.reduce(squares(z), (2, 3)), z)

    blocks = np.sort([z[::2, ::2], z[::2, 1::2], z[1::2, ::2], z[1::2, 1::2]], 0)
    return np.where(np.isfinite(blocks[2]), blocks[1], blocks[0])


@pytest.mark.parametrize("name", CAMERAS)
def test_points_and_pictures(name, device, depth, tmp_path):
    unit, fx, fy, cx, cy = CAMERAS[name]
    frames = {tmp_path / "a.npy": read(depth / name), tmp_path / "b.npy": read(depth / name)[::-1]}
    for path, raw in frames.items():
        np.save(path, raw)
    output("clean_depth", *CAMERAS[name], tmp_path, *frames, PIXFUSE_DEVICE=device)

    z = clean(read(depth / name), unit)
    assert 0 < np.isnan(z).mean() < (read(depth / name) == 0).mean()
    for number, expected in enumerate([z, z[::-1]]):
        row, column = 2 * np.indices(z.shape) + 0.5
        xyz = np.dstack([(column - cx) / fx * expected, (row - cy) / fy * expected, expected])
        points = read(tmp_path / f"{number}.npy")
        np.testing.assert_allclose(points, xyz, rtol=2e-5, atol=1e-6)

        picture = read(tmp_path / f"{number}.png")
        index = 255 * (np.nan_to_num(points[..., 2].astype("f8")) - 0.3) / (4 - 0.3)
        colours = cv2.applyColorMap(index.round().clip(0, 255).astype("u1"), cv2.COLORMAP_TURBO)
        colours[np.isnan(expected)] = 0
        no_tie = abs(index % 1 - 0.5) > 1e-4
        np.testing.assert_array_equal(picture[no_tie], colours[no_tie, ::-1])


def test_mistakes_are_named(depth, tmp_path):
    def error(*frames, unit=0.001):
        done = run("clean_depth", unit, 525, 525, 319.5, 239.5, tmp_path, *frames)
        assert done.returncode == 2
        return done.stderr

    assert "usage" in error()
    assert "usage" in error(depth / "tum_depth.png", unit="1,5")
    assert "channel" in error(depth / "tum_color.png")
    assert "320x240" in error(depth / "tum_depth.png", depth / "motorcycle_disp.npy")
