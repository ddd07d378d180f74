"""Draws the picture of docs/render-checks.md, into the folder that is its argument.

It renders three spheres twice, runs `pixfuse diff --report`, and takes a screenshot of the page
with Debian's chromium-headless-shell.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]

WIDTH, HEIGHT = 960, 540
# Each has a centre, a radius and a colour. The last is so large that it serves as the floor.
SPHERES = [
    ((-1.5, -0.4, 5.0), 0.6, (0.8, 0.2, 0.1)),
    ((0.1, -0.1, 5.6), 0.9, (0.9, 0.7, 0.3)),
    ((1.5, -0.5, 4.6), 0.5, (0.1, 0.4, 0.8)),
    ((0.0, -1001.0, 5.0), 1000.0, (0.6, 0.6, 0.55)),
]
LIGHT = np.array([-0.6, 0.64, -0.48])


def distance(start: Floats, ray: Floats, centre: tuple[float, ...], radius: float) -> Floats:
    """Along each ray to a sphere, or a million if it misses."""
    along = ((centre - start) * ray).sum(-1)
    square = along**2 - ((centre - start) ** 2).sum(-1) + radius**2
    near = along - np.sqrt(abs(square))
    return np.where((square > 0) & (near > 1e-3), near, 1e6)


def render(path: Path, shadows: int) -> None:
    """Only so many of the spheres cast a shadow."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    ray = np.dstack([x - WIDTH / 2, HEIGHT * 0.4 - y, np.full(x.shape, WIDTH)])
    ray /= np.linalg.norm(ray, axis=2, keepdims=True)
    hits = np.array([distance(np.zeros(3), ray, centre, radius) for centre, radius, _ in SPHERES])
    nearest, depth = hits.argmin(0), hits.min(0)[..., None]
    centres, radii, colours = (np.array(column)[nearest] for column in zip(*SPHERES, strict=True))
    light = ((ray * depth - centres) @ LIGHT / radii).clip(0)
    for centre, radius, _ in SPHERES[:shadows]:
        light *= distance(ray * depth, LIGHT, centre, radius) == 1e6
    haze = 1 - np.exp(-depth / 80)
    colour = colours * (0.15 + 0.8 * light[..., None].clip(0, 1)) * (1 - haze)
    colour += haze * (0.45, 0.6, 0.85)
    path.parent.mkdir()
    Image.fromarray((255 * colour ** (1 / 2.2)).astype(np.uint8)).save(path)


def screenshot(folder: Path) -> Image.Image:
    render(folder / "golden/spheres.png", shadows=3)
    render(folder / "renders/spheres.png", shadows=2)
    diff = "pixfuse", "diff", "renders", "golden", "--report", "report.html"
    if subprocess.run(diff, cwd=folder).returncode != 1:
        sys.exit("pixfuse found no difference, or failed")
    browser = "chromium-headless-shell --no-sandbox --disable-gpu --disable-background-networking"
    options = "--window-size=1100,660", "--hide-scrollbars", "--screenshot=page.png"
    page = (folder / "report.html").as_uri()
    no_bus = {f"DBUS_{bus}_BUS_ADDRESS": "disabled:" for bus in ("SYSTEM", "SESSION")}
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), **no_bus}
    subprocess.run([*browser.split(), *options, page], cwd=folder, env=env, check=True)
    return Image.open(folder / "page.png").convert("RGB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        screenshot(Path(scratch)).save(Path(sys.argv[1]) / "report.jpg", quality=85, subsampling=0)
