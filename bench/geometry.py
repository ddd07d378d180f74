"""The jobs that turn an image, and those that make a model's batch from photos of mixed sizes."""

import math
from dataclasses import replace

import numpy as np

from .cases import Image, Job, Size, Tolerance
from .data import Array
from .jobs import RGB, SCALE, UHD
from .recipes import Crop, Jitter, Recipe

SLIGHT, STEEP = 0.3, 2.0  # radians


def rotation(radians: float, width: int, height: int, scale: float = 1) -> Array:
    """The 2×3 matrix that turns anticlockwise about the centre. That of -radians turns back."""
    cos, sin = scale * math.cos(radians), scale * math.sin(radians)
    turn, centre = np.array([[cos, sin], [-sin, cos]]), np.array([width - 1, height - 1]) / 2
    return np.column_stack([turn, centre - turn @ centre])


def _rotate(name: str, radians: float, *sizes: Size) -> Job:
    """Some peers round a position to 1/32 of a pixel, and NPP leaves the corners unwritten."""
    return Job(
        name,
        f"a.rotate({math.degrees(radians)})",
        (RGB,),
        sizes,
        RGB,
        tolerance=Tolerance(absolute=6, outliers=0.01, middle=0.3),
        ways=("angle", "grid_sample", "gathering"),
        one_launch=True,
        as_graph=False,
    )


ROTATIONS = _rotate("rotate", SLIGHT, UHD, UHD.odd()), _rotate("rotate steeply", STEEP, UHD)

SIDE = 224
# Peers round after each step, and OpenCV shrinks by area.
_LEVELS = Tolerance(absolute=6 * max(SCALE), outliers=0.01)


def _on_photos(name: str, function: str, recipe: Recipe, count: int, ways: str) -> Job:
    return Job(
        name,
        "",
        (RGB,),
        (Size(f"×{count}", 500, 400, count),),
        Image("f16", 3, planar=True, size=Size("", SIDE, SIDE, count)),
        tolerance=_LEVELS,
        ways=tuple(ways.split()),
        as_graph=False,
        function=function,
        recipe=recipe,
    )


def _augment(name: str, *crops: Crop, count: int = 256, with_8k: bool = False) -> Job:
    return _on_photos(name, "augment", Recipe(crops, with_8k), count, "each plain_wrapping")


def _evaluate(name: str, with_8k: bool = False) -> Job:
    ways = "pillow tv plain_wrapping"
    return _on_photos(name, "evaluate", Recipe((Crop(SIDE),), with_8k), 256, ways)


_TRAINING = Crop(SIDE, jitter=Jitter.within(0.4, 0.4, 0.4, 0.1))
_DINO = Crop(SIDE, (0.32, 1), jitter=Jitter.within(0.4, 0.4, 0.2, 0.1, chance=0.8), gray=0.2)

RAGGED_EVAL = _evaluate("ragged eval")
AUGMENT = _augment("augment", _TRAINING)
ON_PHOTOS = (
    RAGGED_EVAL,
    _evaluate("ragged eval 8K", with_8k=True),
    AUGMENT,
    _augment("augment 8K", _TRAINING, with_8k=True),
    replace(AUGMENT, name="augment planar", inputs=(replace(RGB, planar=True),)),
    _augment("augment aliased", replace(_TRAINING, antialias=False)),
    _augment(
        "dinov2",
        replace(_DINO, blur=1),
        replace(_DINO, blur=0.1, solarize=0.2),
        replace(_DINO, side=96, scale=(0.05, 0.32), blur=0.5, count=8),
        count=64,
    ),
)

# Six images, of a size and of its half, third and so on. Unlike the photos, it runs from C.
MIXED_SIZES = Job(
    "mixed sizes",
    f"batch([a, b, c, d, e, f]).resize({SIDE}, {SIDE})",
    tuple(replace(RGB, subsampling=n) for n in range(1, 7)),
    (UHD,),
    replace(RGB, size=Size("", SIDE, SIDE, 6)),
    as_graph=False,
)
