"""A private X server, and a user at it."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

BUILD = Path(os.environ.get("PIXFUSE_BUILD") or Path(__file__).parents[2] / "build").resolve()
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE")
HEADLESS = {name: value for name, value in os.environ.items() if name not in DISPLAY_VARIABLES}

needs_viewer = pytest.mark.skipif(
    not (BUILD / "libpixfuse-view.so").exists() and os.environ.get("CI") != "true",
    reason="the viewer was not built",
)


def eventually(condition):
    """The deadline only ends a test that has failed."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Desktop:
    def __init__(self, display):
        self.display = display
        self.environment = HEADLESS | {"DISPLAY": display}

    def xdotool(self, words):
        command = ["xdotool", *words.split()]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=False
        ).stdout.strip()

    def window(self, name):
        return eventually(lambda: self.xdotool(f"search --onlyvisible --name ^{name}"))

    def grab(self, width, height, left=0):
        screen = ImageGrab.grab((left, 0, left + width, height), xdisplay=self.display)
        return np.asarray(screen.convert("RGB"))

    def expect(self, title, picture):
        window = self.window("pixfuse")
        eventually(lambda: self.xdotool(f"getwindowname {window}") == title)
        eventually(lambda: np.array_equal(self.grab(300, 200), picture))

    @contextmanager
    def running(self, program, *arguments):
        command = [BUILD / program, *arguments]
        with subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.kill()
