"""examples/depth_error.c against the same job in NumPy, on real frames and on each device."""

import numpy as np
import pytest
from examples_support import output, read, run

# Metres in a unit. The last is disparity, which its scale brings into a camera's range.
FRAMES = {"tum_depth.png": 0.0002, "d435_depth.exr": None, "motorcycle_disp.npy": 0.15}


def figures(*arguments):
    lines = [line.split() for line in output("depth_error", *arguments).splitlines()]
    return {words[0]: [float(word) for word in words if word[-1].isdigit()] for words in lines}


def metres(samples, scale):
    z = samples.astype("f4") * np.float32(scale or 1)
    return np.where((z >= np.float32(0.3)) & (z <= 8), z, np.float32("nan"))


def triangle_weights(size, new_size):
    step = size / new_size
    centers = (np.arange(new_size)[:, None] + 0.5) * step - 0.5
    return np.maximum(0, 1 - abs(np.arange(size) - centers) / step)


def preview_of(z):
    rows, columns = triangle_weights(z.shape[0], 240), triangle_weights(z.shape[1], 320).T
    with np.errstate(invalid="ignore"):
        return (rows @ np.nan_to_num(z) @ columns) / (rows @ np.isfinite(z) @ columns)


@pytest.mark.parametrize("name", FRAMES)
def test_figures_and_preview_match_numpy(name, device, depth, tmp_path):
    z = metres(read(depth / name), FRAMES[name])
    reference = np.roll(z, (2, 3), (0, 1)) + np.float32(0.01)
    np.save(tmp_path / "reference.npy", reference)
    arguments = [depth / name, tmp_path / "reference.npy"]
    arguments += ["--scale", FRAMES[name]] if FRAMES[name] else []
    got = figures("--device", device, *arguments, tmp_path / "preview.npy")

    error = (z - reference).astype("f8")
    valid = error[np.isfinite(error)]
    assert valid.size > error.size / 2
    assert (got["compared"], got["skipped"]) == ([valid.size], [error.size - valid.size])
    assert got["mean"] == pytest.approx([valid.mean()], abs=1e-12 * abs(valid).mean())
    assert got["mean_abs"] == pytest.approx([abs(valid).mean()], rel=1e-12)
    assert got["std"] == pytest.approx([valid.std()], rel=1e-9)
    assert got["rms"] == pytest.approx([np.sqrt(np.mean(valid**2))], rel=1e-12)
    for figure, at in {"min": np.nanargmin(error), "max": np.nanargmax(error)}.items():
        y, x = np.unravel_index(at, error.shape)
        assert got[figure] == [error[y, x], x, y]

    preview = np.load(tmp_path / "preview.npy")
    np.testing.assert_allclose(preview, preview_of(z), rtol=1e-5)
    figures("--device", "cpu", *arguments, tmp_path / "on_cpu.npy")
    np.testing.assert_array_equal(preview, np.load(tmp_path / "on_cpu.npy"))


def test_an_integer_reference_is_millimetres_and_a_png_preview_is_a_picture(depth, tmp_path):
    frame = depth / "tum_depth.png"
    z = metres(read(frame), 0.001)
    got = figures(frame, frame, tmp_path / "preview.png")
    assert (got["compared"], got["rms"]) == ([np.isfinite(z).sum()], [0])
    brightness = np.nan_to_num(preview_of(z)) / 8 * 255
    np.testing.assert_allclose(read(tmp_path / "preview.png"), brightness, atol=0.501)


def test_mistakes_are_named(tmp_path):
    wide, tall, preview = tmp_path / "wide.npy", tmp_path / "tall.npy", tmp_path / "preview.png"
    np.save(wide, np.ones((2, 7), "f4"))
    np.save(tall, np.ones((9, 5), "f4"))
    for done, cause in [
        (run("depth_error", wide), "usage"),
        (run("depth_error", "--scale", "1,5", wide, wide), "usage"),
        (run("depth_error", wide, tmp_path / "absent.exr"), "absent.exr"),
        (run("depth_error", wide, tall, preview), "5x9"),
        (run("depth_error", wide, wide, PIXFUSE_DEVICE="abacus"), "abacus"),
    ]:
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr
    assert not preview.exists()


def test_the_demo_finds_the_sensor_noise_on_every_device():
    done = run("demo")
    assert (done.returncode, done.stderr) == (0, "")
    results = [line.split() for line in done.stdout.splitlines() if line.startswith("  error")]
    assert len(results) == 1 + done.stdout.count("identical to the CPU's")
    assert all(result == results[0] for result in results)
    # Noise is at most z * z millimetres, and readings past 8 m are dropped.
    mean, rms, worst, pixels = (float(word) for word in results[0] if word[0].isdigit())
    assert 1 < mean < rms < worst <= 8 * 8 + 0.5
    assert 0.9 < pixels / (1920 * 1080) < 0.99
