"""`pixfuse show` and the example, as a user runs them: with no display, and in real windows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from view_support import BUILD, HEADLESS, eventually, needs_viewer

BACKGROUND = (24, 26, 32)

pytestmark = needs_viewer


def pixfuse(*arguments, status=0, program=BUILD / "pixfuse", **variables):
    done = subprocess.run(
        [program, *arguments], env=HEADLESS | variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def read(path):
    return np.asarray(Image.open(path))


def noise(path, seed=0):
    picture = np.random.default_rng(seed).integers(0, 256, (200, 300, 3), np.uint8)
    Image.fromarray(picture).save(path)
    return picture


def screenshot(array, *options):
    np.save("in.npy", array)
    assert pixfuse("show", "in.npy", *options, "--screenshot", "out.png").stderr == ""
    return read("out.png")


@pytest.mark.parametrize("channels", [13, 224])
def test_of_many_channels_the_first_three_are_shown(channels):
    bands = np.random.default_rng(0).integers(0, 256, (230, 20, channels), np.uint8)
    assert np.array_equal(screenshot(bands, "-e", "a.channels(12, 2, 1)"), bands[..., [12, 2, 1]])
    assert "first three" in pixfuse("show", "in.npy", "--screenshot", "out.png").stderr
    assert np.array_equal(read("out.png"), bands[..., :3])


def test_a_screenshot_of_rgb_u8_equals_the_image():
    picture = noise("in.png")
    pixfuse("show", "in.png", "--screenshot", "out.png")
    assert np.array_equal(read("out.png"), picture)


def test_the_expression_range_and_size_reach_the_picture():
    row = np.array([[0, 1, 3]], np.uint16)
    shown = screenshot(row, "-e", "(a * 2).keep(1, inf)", "--range", "-2,18", "--size", "6x4")
    colours = np.repeat([[255, 0, 255], [51] * 3, [102] * 3], 2, axis=0)
    assert np.array_equal(shown, [[BACKGROUND] * 6, colours, colours, [BACKGROUND] * 6])


def exr_screenshot(samples, *options):
    channels = {name: np.full((1, 1), value, "f4") for name, value in samples.items()}
    pytest.importorskip("OpenEXR").File({}, channels).write("in.exr")
    pixfuse("show", "in.exr", *options, "--screenshot", "out.png")
    return read("out.png")[0, 0].tolist()


def test_an_exr_is_linear_and_premultiplied():
    color = {"R": 0.18, "G": 0.5, "B": 1}
    assert exr_screenshot(color) == [118, 188, 255]
    assert exr_screenshot(color, "-e", "a.convert(u8)") == [46, 128, 255]
    assert exr_screenshot(color, "-e", "a.sqrt()") == [108, 180, 255]  # a curve of its own
    edge = exr_screenshot(dict.fromkeys("RGBA", 0.4), "-e", "a * 1")
    assert edge == [194] * 3  # white, over the board's 153
    assert exr_screenshot({"Y": 1}, "--range", "0,2") == [188] * 3
    assert exr_screenshot({"Z": 1}, "--range", "0,5") == [51] * 3


def test_white_is_the_files_own():
    Path("in.pgm").write_text("P2 2 1 1023 341 1023\n")
    pixfuse("show", "in.pgm", "--screenshot", "out.png")
    assert read("out.png")[0, :, 0].tolist() == [85, 255]


def test_the_orbit_and_intrinsics_reach_the_surface():
    wall = np.full((60, 80), 2, np.float32)

    def width(*options):
        row = screenshot(wall, "--mode", "surface", *options)[30]
        return np.count_nonzero((row != BACKGROUND).any(axis=1))

    assert width("--orbit", "0,0") >= 79
    # Through a long lens, a turn of 60 degrees halves the wall; the view also steps back by 1.43.
    assert width("--orbit", "60,0", "--intrinsics", "8000,8000,39.5,29.5") == 28
    assert width("--orbit", "60,0") == 34


def test_each_file_gets_a_screenshot_and_a_bad_one_is_reported():
    Path("in").mkdir()
    first, last = noise("in/a.png", 1), noise("in/c.png", 2)
    Path("in/b.png").write_bytes(Path("in/a.png").read_bytes()[:100])
    assert "b.png" in pixfuse("show", "in", "--screenshot", "out/{stem}.png", status=2).stderr
    assert sorted(os.listdir("out")) == ["a.png", "c.png"]
    assert np.array_equal(read("out/a.png"), first)
    assert np.array_equal(read("out/c.png"), last)


def test_a_screenshot_of_a_batch_says_that_it_is_of_the_first():
    np.save("in.npy", np.arange(7, 10, dtype=np.uint8).reshape(3, 1, 1, 1))
    assert "batch of 3" in pixfuse("show", "in.npy", "--screenshot", "out.png").stderr
    assert read("out.png").tolist() == [[[7, 7, 7]]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.png", "no display.*--screenshot"),
        ("--screenshot out.png", "needs a file"),
        ("missing.png", "missing.png"),
        ("a.png --screenshot a.png", "would replace the input"),
        ("a.png b.png --screenshot out.png", "put {stem} in --screenshot"),
        ("a.png --screenshot out.tga", "extension"),
        ("a.png -e a.mean() --screenshot out.png", "one image"),
        ("a.png -e (a,a) --screenshot out.png", "one image"),
        ("a.png --mode grey", "--mode.*gray"),
        ("a.png --range 3,3", "--range"),
        ("a.png --range 1,2,3", "--range"),
        ("a.png --range 0,inf", "--range"),
        ("a.png --intrinsics 0,0,0,0", "--intrinsics"),
        ("a.png --intrinsics 500,500", "--intrinsics"),
        ("a.png --orbit 0,100", "--orbit"),
        ("a.png --size 0x0", "--size"),
        ("a.png --size 4294967297x1", "--size"),
        ("a.png --size 640", "--size"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(arguments, cause):
    noise("a.png", 1)
    noise("b.png", 2)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert re.search(cause, pixfuse("show", *arguments.split(), status=2).stderr)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_with_no_graphics_driver_the_error_names_one():
    noise("in.png")
    arguments = "show", "in.png", "--screenshot", "out.png"
    no_vendors = {"__EGL_VENDOR_LIBRARY_DIRS": os.getcwd()}
    assert "libegl-mesa0" in pixfuse(*arguments, status=2, **no_vendors).stderr


def test_only_show_loads_opengl():
    noise("in.png")
    graphics = re.compile(r"lib(pixfuse-view|glfw|epoxy|EGL|GL|X11)\.so")
    assert not graphics.search(pixfuse("stats", "in.png", LD_DEBUG="libs").stderr)
    assert graphics.search(pixfuse("show", "in.png", status=2, LD_DEBUG="libs").stderr)


def test_without_the_viewers_library_only_show_fails():
    noise("in.png")
    for path in [
        BUILD / "pixfuse",
        *BUILD.glob("libpixfuse.so*"),
        *BUILD.glob("libpixfuse-io.so*"),
    ]:
        shutil.copy(path, ".")
    alone = {"program": "./pixfuse", "LD_LIBRARY_PATH": os.getcwd()}
    assert "300x200" in pixfuse("stats", "in.png", **alone).stdout
    assert "cannot load the viewer" in pixfuse("show", "in.png", status=2, **alone).stderr


def test_arrows_step_through_files_and_batches(desktop):
    first = noise("a.png")
    batch = np.stack([first[::-1], first[:, ::-1]])
    Path("b.png").write_bytes(b"\x89PNG")
    np.save("c.npy", batch)
    with desktop.running("pixfuse", "show", "a.png", "b.png", "c.npy") as program:
        desktop.expect("pixfuse | a.png (1 of 3)", first)
        for key, title, picture in [
            ("Right", "c.npy (3 of 3), image 1 of 2", batch[0]),
            ("Down", "c.npy (3 of 3), image 2 of 2", batch[1]),
            ("Right", "a.png (1 of 3)", first),
            ("Left", "c.npy (3 of 3), image 2 of 2", batch[1]),
        ]:
            desktop.xdotool(f"key {key}")
            desktop.expect(f"pixfuse | {title}", picture)
        desktop.xdotool("key q")
        assert program.wait(60) == 2
        assert b"b.png" in program.stderr.read()


def test_one_file_shows_its_values_and_escape_leaves(desktop):
    picture = noise("tab\there.png")
    with desktop.running("pixfuse", "show", "tab\there.png") as program:
        desktop.window("pixfuse")
        desktop.xdotool("key Left mousemove 17 5")
        values = " ".join(map(str, picture[5, 17]))
        desktop.expect(rf"pixfuse | tab\x09here.png | (17, 5) = {values}", picture)
        desktop.xdotool("key Escape")
        assert program.wait(60) == 0


def test_the_example_moves_as_a_picture_and_as_a_surface(desktop):
    with desktop.running("moving_scene") as program:
        desktop.xdotool(f"windowmove {desktop.window('surface')} 700 0")

        def both_are_drawn():
            picture, surface = (desktop.grab(640, 480, x)[200:280, 280:360] for x in (0, 700))
            grey = picture.any() and not np.ptp(picture, axis=2).any()
            return grey and np.ptp(surface, axis=2).mean() > 30

        eventually(both_are_drawn)
        before = desktop.grab(1340, 480).astype(int)

        def both_moved():
            moved = np.abs(desktop.grab(1340, 480) - before).max(axis=2) > 15
            return min(moved[:, :640].mean(), moved[:, 700:].mean()) > 0.01

        eventually(both_moved)
        desktop.xdotool("key q")
        assert program.wait(60) == 0


def test_the_picture_in_the_manual_is_what_the_example_draws():
    pixfuse("scene.png", program=BUILD / "moving_scene")
    published = read(Path(__file__).parents[2] / "docs/images/scene.png").astype(int)
    assert np.abs(read("scene.png") - published).mean() < 2
