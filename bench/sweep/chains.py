"""The rows for chains: things that users write, and that nobody has tuned the library for.

Once you have tuned the library for a chain, replace it with another. Those of the first group have
been tuned for, and stay because they are the measure of a target or of a loss.
"""

import functools
from dataclasses import replace

import numpy as np

from ..data import Array
from .cases import COLOUR, Row

MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
FOCAL = 525  # pixels
STEP = 3000  # between neighbouring depths; about a third of the noise has no greater one
BLACK_LEVEL, BALANCE = 64, [0.0005, 0.00025, 0.0004]


@functools.cache
def rays(width: int, height: int) -> Array:
    """The point of each pixel at a depth of 1 mm. A peer may keep these between frames."""
    y, x = np.ogrid[:height, :width]
    parts = np.broadcast_arrays((x - width // 2) / FOCAL, (y - height // 2) / FOCAL, 1)
    return (np.stack(parts, 2) / 1000).astype(np.float32)


_NEIGHBOURS = " + ".join(
    f"a.shift({dx}, {dy}, fill=0)" if dx or dy else "a" for dy in (1, 0, -1) for dx in (1, 0, -1)
)
_POINTS = f"""z = a / 1000
x = (a.coord_x().cast(f32) - HALF_W) / {FOCAL}
y = (a.coord_y().cast(f32) - HALF_H) / {FOCAL}
merge(x * z, y * z, z)"""
_SHADING = "z = a.gaussian(1); 8 / (z.sobel(1, 0).square() + z.sobel(0, 1).square() + 64).sqrt()"

_ROWS = [
    Row("normalise", f"(a / 255 - {MEAN}) / {DEVIATION}", COLOUR),
    Row("tone_map", "(a / (a + 64)) ** 0.4545", "planar"),
    Row("log_mean", "(a + 0.01).log().mean()", "f32"),
    Row("sum_3x3", f"({_NEIGHBOURS}).cast(u16)", "u8"),
    Row("sum_3x3_floats", _NEIGHBOURS, "f32"),
    Row("grade", "((a.cast(f32) @ matrix) * 0.5 + 16).cast(u8)", "rgb"),
    Row("document", "a.gray().equalize().pyr_down()", "rgb"),
    Row("confident", 'a.softmax().max(axis="channels") > 0.5', "chw21", content="small"),
    # Depth frames
    Row("depth.points", _POINTS, "u16"),
    Row("depth.flying_pixels", f"a.mask(a.dilate(1) - a.erode(1) <= {STEP})", "u16"),
    Row("depth.from_disparity", "(2400 / (a.median_filter(1) + 1)).minimum(30)", "f32"),
    Row("depth.shading", _SHADING, "f32"),
    Row(
        "depth.laser_scan",
        'a.crop(0, HALF_H, W, HALF_H).replace(0, 30000).min(axis="y") / 1000',
        "u16",
    ),
    Row("depth.temporal", "where(absdiff(a, b) <= LO, a * 0.4 + b * 0.6, a).cast(u16)", "u16"),
    Row(
        "depth.preview",
        'a.fill_holes(2).resize(HALF_W, HALF_H, method="area").colormap(0, 255)',
        "f32",
        content="holes",
        even=True,
    ),
    Row("depth.relative", "(a / a.quantile(0.98)).minimum(1).cast(f32)", "f32"),
    # Renders
    Row("render.display", "(a * 1.5).clamp(0, 1).to_srgb().convert(u8)", "planar", content="unit"),
    Row("render.bloom", "a + (a - HI).maximum(0).gaussian(2) * 0.5", "planar"),
    Row("render.feather", "k = m.cast(f32).box(2); (a * k + b * (1 - k)).cast(u8)", "rgb"),
    Row("render.error_map", 'absdiff(a, b).max(axis="channels").colormap(0, 255)', "rgb"),
    Row(
        "render.relative_error", '((a - b).square() / (b.square() + 1)).mean(pool="all")', "planar"
    ),
    Row("render.exposure", "(a * (100 / a.gray().mean())).cast(u8)", COLOUR),
    Row("render.outline", "g = a.gray(); absdiff(g.dilate(1), g)", "rgb"),
    Row(
        "render.desaturate", "(a.convert(f32).to_hsv() * [1, 0.5, 1]).from_hsv().convert(u8)", "rgb"
    ),
    # The inputs and outputs of models
    Row(
        "model.classifier",
        f"(a.center_crop(H, H).resize(160, 160) / 255 - {MEAN}) / {DEVIATION}",
        "rgb",
        even=True,
    ),
    Row("model.detector", "a.letterbox(640, 640).channels(2, 1, 0) / 255", "rgb"),
    Row("model.undistorted", "a.remap(map_x, map_y).gray() / 255", "rgb"),
    Row("model.aligned", "(a.warp(affine, inverse=True) - 127.5) / 128", "rgb"),
    Row(
        "model.raw",
        f'((a.demosaic("rggb") - {BLACK_LEVEL}) * {BALANCE}).clamp(0, 1).cast(f32)',
        "u16",
        even=True,
    ),
    Row("model.denoised", "a.flip_x().median_filter(1) / 255", "u8"),
    Row("model.motion", "absdiff(a, b).erode(1).dilate(1)", "u8"),
    Row(
        "model.matte",
        "((a - 8).sigmoid().resize(W, H) * 255).cast(u8)",
        "f32",
        content="small",
        halved=True,
    ),
]

CHAINS = [replace(row, name=f"chain.{row.name}", is_chain=True) for row in _ROWS]
