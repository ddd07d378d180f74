"""Draws the pictures of docs/filters.md, into the folder that is its argument.

The photograph is "Coffee cup", by Rachel Michetti (CC0), which comes with scikit-image.
"""

import sys
from pathlib import Path
from typing import Final

import numpy as np
import pixfuse as pf
from PIL import Image, ImageDraw, ImageFont
from skimage import data

WIDTH, HEIGHT, CAPTION, GAP = 200, 150, 22, 6
BORDERS: Final = ("reflect", "replicate", "wrap", "constant")


def sheet(panels: dict[str, pf.Image], columns: int) -> Image.Image:
    """The panels in rows, each above its caption."""
    across, down = WIDTH + GAP, HEIGHT + CAPTION
    page = Image.new("RGB", (columns * across - GAP, len(panels) // columns * down), "white")
    font = ImageFont.load_default(13)
    for i, (caption, image) in enumerate(panels.items()):
        left, top = i % columns * across, i // columns * down
        page.paste(Image.fromarray(np.asarray(image.convert("u8").rgb())), (left, top))
        ImageDraw.Draw(page).text((left + 2, top + HEIGHT + 2), caption, "black", font)
    return page


def photograph() -> pf.Image:
    return pf.crop(data.coffee(), 70, 10, 480, 360).resize(WIDTH, HEIGHT)


def filters() -> Image.Image:
    a = photograph()
    panels = {
        "a": a,
        "gaussian(2.5)": a.gaussian(2.5),
        "bilateral(6, 3, 45)": a.bilateral(6, 3, 45),
        "median_filter(4)": a.median_filter(4),
        'erode(3, "disc")': a.erode(3, "disc"),
        'dilate(3, "disc")': a.dilate(3, "disc"),
        "sobel(1, 0) of its grey": (a.gray().sobel(1, 0) / 2 + 128).cast("u8"),
        "equalize() of its grey": a.gray().equalize(),
    }
    return sheet(panels, 4)


def borders() -> Image.Image:
    a = photograph().crop(45, 10, 100, 76)
    return sheet({f'"{name}"': a.pad(50, 37, 50, 37, border=name) for name in BORDERS}, 4)


def holes() -> Image.Image:
    """A ball before a wall, in millimetres, with a shadow and other readings of 0."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    ball, shadow = (np.hypot(x - centre, y - 75) for centre in (105, 97))
    depth = np.where(ball < 50, 1300 + ball**2 / 5, 2200 + 4 * x) + random.normal(0, 60, x.shape)
    lost = (random.random((HEIGHT // 3, WIDTH // 2)) < 0.05).repeat(3, 0).repeat(2, 1)
    a = pf.asimage(np.where(lost | (shadow < 50) & (ball >= 50), 0, depth).astype("u2"))
    panels = {
        "a, where 0 is no reading": a.valid(),
        "a.gaussian(2)": a.gaussian(2),
        "a.valid().gaussian(2)": a.valid().gaussian(2),
        "a.valid().median_filter(3)": a.valid().median_filter(3),
    }
    return sheet({caption: z.colormap(800, 3200) for caption, z in panels.items()}, 4)


if __name__ == "__main__":
    for draw in (filters, borders, holes):
        path = Path(sys.argv[1]) / f"{draw.__name__}.jpg"
        draw().save(path, quality=88, subsampling=0, optimize=True)
