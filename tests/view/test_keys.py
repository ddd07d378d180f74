"""The keys for exposure, channels, parts, layers and help, pressed in real windows."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from view_support import BUILD, eventually, needs_viewer

WIDTH, HEIGHT, BAR = 300, 200, 104
ACCENT = (255, 200, 70)

pytestmark = needs_viewer


def planes(**values):
    return {k.replace("_", "."): np.full((HEIGHT, WIDTH), v, "f4") for k, v in values.items()}


def srgb(light):
    return 255 * (1.055 * min(light, 1) ** (1 / 2.4) - 0.055)


def press(desktop, keys, title, colour):
    """Waits for the end of the title, and for the colour at the picture's top right."""
    window = desktop.window("pixfuse")
    desktop.xdotool(f"key {keys}")
    eventually(lambda: desktop.xdotool(f"getwindowname {window}").endswith(title))
    eventually(lambda: np.abs(desktop.grab(WIDTH, 1)[0, -1] - np.array(colour)).max() <= 1)


def has_accent(pixels):
    return (pixels == ACCENT).all(axis=2).any()


def test_exposure_and_channels_of_linear_light(desktop):
    OpenEXR.File({}, planes(R=0.1, G=0.2, B=0.4, A=1)).write("a.exr")
    with desktop.running("pixfuse", "show", "a.exr"):
        for keys, title, colour in [
            ("r", "a.exr", map(srgb, [0.1, 0.2, 0.4])),
            ("plus equal", "a.exr | exposure +1", map(srgb, [0.2, 0.4, 0.8])),
            ("c c", "a.exr | channel G | exposure +1", [srgb(0.4)]),
            ("minus minus minus minus", "channel G | exposure -1", [srgb(0.1)]),
            ("c c", "channel A | exposure -1", [127.5]),
            ("c", "a.exr | exposure -1", map(srgb, [0.05, 0.1, 0.2])),
            ("C C", "channel B | exposure -1", [srgb(0.2)]),
            ("r", "a.exr", map(srgb, [0.1, 0.2, 0.4])),
        ]:
            press(desktop, keys, title, list(colour))
        window = desktop.grab(WIDTH, HEIGHT + BAR)
        assert (window[:HEIGHT] == window[0, 0]).all()  # the bar hides none of the picture
        assert has_accent(window[HEIGHT:])


def test_parts_and_layers_are_stepped_through_and_carry_over(desktop):
    for name, red in ("a.exr", 0.1), ("b.exr", 0.3):
        beauty = planes(R=red, G=red, B=red, ao_R=2 * red, ao_G=0.5, ao_B=1, Z=1)
        beauty["Z"][0, -1] = 9
        parts = [("left", beauty), ("right", planes(R=1, G=red, B=1))]
        OpenEXR.File([OpenEXR.Part({}, channels, part) for part, channels in parts]).write(name)
    with desktop.running("pixfuse", "show", "a.exr", "b.exr") as program:
        for keys, title, light in [
            ("r", "a.exr, part left (1 of 2)", [0.1]),
            ("l", "a.exr, part left, layer Z (1 of 2)", [1]),
            ("l", "a.exr, part left, layer ao (1 of 2)", [0.2, 0.5, 1]),
            ("Right", "b.exr, part left, layer ao (2 of 2)", [0.6, 0.5, 1]),
            ("c", "layer ao (2 of 2) | channel ao.R", [0.6]),
            ("r L L", "b.exr, part left (2 of 2)", [0.3]),
            ("p", "b.exr, part right (2 of 2)", [1, 0.3, 1]),
            ("Left", "a.exr, part right (1 of 2)", [1, 0.1, 1]),
            ("P", "a.exr, part left (1 of 2)", [0.1]),
        ]:
            press(desktop, keys, title, list(map(srgb, light)))
        desktop.xdotool("key q")
        assert (program.wait(60), program.stderr.read()) == (0, b"")


def test_pages_of_any_sizes_and_frames_are_parts(desktop):
    pages = [Image.new("RGB", (WIDTH * n, HEIGHT * n), (50 * n, 0, 0)) for n in (1, 2)]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:])
    pages[0].save("b.gif", save_all=True, append_images=[pages[1].resize(pages[0].size)])
    with desktop.running("pixfuse", "show", "a.tif"):
        press(desktop, "r", "a.tif, part 0", [50, 0, 0])
        press(desktop, "l p", "a.tif, part 1", [100, 0, 0])
    eventually(lambda: not desktop.xdotool("search --name ^pixfuse"))
    with desktop.running("pixfuse", "show", "b.gif"):
        press(desktop, "r", "b.gif, image 1 of 2", [50, 0, 0])
        press(desktop, "P", "b.gif, image 2 of 2", [100, 0, 0])


def test_the_help_and_the_bar_come_and_go_and_are_not_saved(desktop):
    picture = np.full((HEIGHT, WIDTH, 3), (40, 80, 120), "u1")
    Image.fromarray(picture).save("é.png")
    with desktop.running("pixfuse", "show", "é.png"):
        desktop.expect("pixfuse | é.png", picture)
        for show, hide, region in ("h", "question", np.s_[:]), ("i", "i", np.s_[HEIGHT // 2 :]):
            desktop.xdotool(f"key {show}")
            eventually(lambda region=region: has_accent(desktop.grab(WIDTH, HEIGHT)[region]))
            desktop.xdotool(f"key {hide}")
            desktop.expect("pixfuse | é.png", picture)
        desktop.xdotool("key h i plus plus ctrl+s")
        eventually(Path("pixfuse-001.png").exists)
        assert np.array_equal(Image.open("pixfuse-001.png"), picture * 2)


@pytest.mark.parametrize("call", ["pf.visualize(a)", "pf.show('pixfuse', a)"])
def test_a_programs_window_has_the_keys_and_the_names(desktop, call):
    OpenEXR.File({}, planes(N_x=0.1, N_y=0.2, N_z=0.4)).write("n.exr")
    code = f"import pixfuse as pf; a = pf.load('n.exr'); {call}; print(pf.wait(), end='')"
    code += "\nwhile pf.wait() not in (None, 'q'): pass"
    environment = desktop.environment | {"PYTHONPATH": str(BUILD / "python")}
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True
    ) as program:
        try:
            eventually(lambda: desktop.grab(WIDTH, 1).any())
            press(desktop, "C plus plus", "channel N.z | exposure +1", [srgb(0.8)])
            desktop.xdotool("key q")
            assert program.communicate(timeout=60)[0] == ("C" if "show" in call else "None")
        finally:
            program.kill()


def test_the_picture_in_the_manual_is_what_the_viewer_shows(desktop):
    """To renew it, copy the viewer.png that this leaves in its temporary folder."""
    images = Path(__file__).parents[2] / "docs/images"
    light = (np.asarray(Image.open(images / "scene.png").resize((640, 480))) / 255) ** 2.2
    light[400:406, 500:506, 0] = np.nan
    colours = {name: light[..., c].astype("f2") for c, name in enumerate("RGB")}
    parts = [("left", colours | {"Z": colours["G"].copy()}), ("right", dict(colours))]
    OpenEXR.File([OpenEXR.Part({}, channels, part) for part, channels in parts]).write("room.exr")

    def looks_as_published():
        shown = desktop.grab(640, 480 + BAR)
        Image.fromarray(shown).save("viewer.png")
        return np.abs(shown - np.asarray(Image.open(images / "viewer.png"), int)).mean() < 0.5

    with desktop.running("pixfuse", "show", "room.exr"):
        desktop.window("pixfuse")
        desktop.xdotool("key plus h")
        eventually(looks_as_published)
