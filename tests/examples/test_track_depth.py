"""examples/track_depth.cpp as a program. test_tracker.cpp checks its poses and sums."""

import numpy as np
import pytest
from examples_support import output, read, run
from PIL import Image


@pytest.fixture
def frame(depth):
    return read(depth / "tum_depth.png").astype(np.uint16)


def write_frames(folder, frames):
    folder.mkdir(parents=True)
    for name, frame in frames.items():
        Image.fromarray(frame).save(folder / f"{name}.png")


def turned(frame, angle):
    """What the camera sees after it turns about y, by the nearest readings."""
    v, u = (np.mgrid[:480, :640] - np.reshape([239.5, 319.5], (2, 1, 1))) / 525
    x, z = u * np.cos(angle) + np.sin(angle), np.cos(angle) - u * np.sin(angle)
    rows, columns = np.rint([v / z * 525 + 239.5, x / z * 525 + 319.5]).astype(int)
    return np.rint(np.pad(frame, 32)[rows + 32, columns + 32] / z).astype(np.uint16)


def test_it_prints_a_trajectory_in_the_order_of_time(tmp_path, frame, device):
    frames = {"9.5": frame, "10.0": np.zeros_like(frame), "10.5": turned(frame, 0.02)}
    write_frames(tmp_path / "depth", frames)
    (tmp_path / "depth/._9.5.png").write_text("what macOS leaves")
    done = run("track_depth", tmp_path, PIXFUSE_DEVICE=device)
    assert done.returncode == 0, done.stderr
    assert "ms for each frame" in done.stderr
    first, lost, last = done.stdout.splitlines()
    assert first == "9.5 0.000000 0.000000 0.000000 0.000000 0.000000 0.000000 1.000000"
    assert lost == "# 10.0 is lost: it has no valid depth"
    time, *position, qx, qy, qz, qw = map(float, last.split())
    assert time == 10.5
    assert np.linalg.norm(position) < 0.001
    assert [qx, qy, qz, qw] == pytest.approx([0, 0.01, 0, 1], abs=3e-4)


def test_it_writes_what_the_colour_camera_would_see(tmp_path, frame):
    write_frames(tmp_path / "frames", {"1": frame})
    (tmp_path / "frames/calibration.txt").write_text(
        "525 525 319.5 239.5 0 0 0 0 0\n630 480 525 525 309.5 239.5\n0 0 0 0 0 0.1\n"
    )
    output("track_depth", tmp_path / "frames", tmp_path / "out")
    registered = read(tmp_path / "out/1.png")
    assert registered.shape == (480, 630)
    around = frame[239:241, 319:321]
    assert around.min() > 0
    assert registered[240, 310] - 500 in around


def test_bad_input_is_named(tmp_path, frame):
    def error(*arguments):
        done = run("track_depth", *arguments)
        assert done.returncode == 1
        return done.stderr

    assert "has no frames" in error(tmp_path)
    write_frames(tmp_path / "a", {"1": frame, "2": frame[:100]})
    assert "2.png must be one channel of 16 bits, as large as the first" in error(tmp_path / "a")
    assert "must be a new or empty folder" in error(tmp_path / "a", tmp_path / "a")
    for numbers, cause in [
        ("525 525", "21 numbers"),
        ("1 " * 22, "21 numbers"),
        ("0 " * 21, "focal lengths and sizes above 0"),
    ]:
        (tmp_path / "a/calibration.txt").write_text(numbers)
        assert f"calibration.txt must have {cause}" in error(tmp_path / "a")
