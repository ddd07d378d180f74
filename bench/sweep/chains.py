"""The rows for chains: things that users write, and that nobody has tuned the library for.

Once you have tuned the library for a chain, replace it with another.
"""

from dataclasses import replace

from .cases import COLOUR, Row

MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]

_NEIGHBOURS = " + ".join(
    f"a.shift({dx}, {dy}, fill=0)" if dx or dy else "a" for dy in (1, 0, -1) for dx in (1, 0, -1)
)
_BLUR = """r = a.shift(1, 0, fill=0) + a * 2 + a.shift(-1, 0, fill=0)
blurred = (r.shift(0, 1, fill=0) + r * 2 + r.shift(0, -1, fill=0)) / 16
"""
_EDGES = """dx = a.shift(-1, 0, fill=0) - a.shift(1, 0, fill=0)
dy = a.shift(0, -1, fill=0) - a.shift(0, 1, fill=0)
dx.abs() + dy.abs() > HI"""
_HALF = "resize(HALF_W, HALF_H, antialias=False)"

_ROWS = [
    # Pointwise
    Row("normalise", f"(a / 255 - {MEAN}) / {DEVIATION}", COLOUR),
    Row("blend", "(a * 0.7 + b * 0.3).cast(TYPE)", "rgb f32"),
    Row("contrast", "((a - 128) * 1.2 + 140).cast(u8)", "rgb"),
    Row("gamma", "((a / 255) ** 2.2 * 255).cast(u8)", "rgb"),
    Row("tone_map", "(a / (a + 64)) ** 0.4545", "planar"),
    Row("motion_mask", "absdiff(a, b).gray() > LO", "rgb"),
    Row("mean_of_four", "((a + b + c + d) >> 2).cast(TYPE)", "u8 u16"),
    Row("composite", "((a * c + b * (255 - c)) / 255).cast(u8)", "u8"),
    Row("magnitude", "(a * a + b * b).sqrt()", "f32"),
    Row("ndvi", "(a - b) / (a + b + 1)", "u16 f32"),
    Row("depth_view", "(a / 1000).clamp(0.5, 3.5).colormap(0.5, 3.5)", "u16"),
    # With statistics
    Row("changed_pixels", "(absdiff(a, b) > LO).count_nonzero()", "u8"),
    Row("squared_error", "(a - b).square().mean()", "u8 f32"),
    Row("log_mean", "(a + 0.01).log().mean()", "f32"),
    Row("depth_error", "(a.keep(LO, HI) - b).abs().mean()", "u16"),
    Row("standardise", "(a - a.mean()) / a.std()", "f32"),
    Row("stretch", "((a - a.min()) * (255 / (a.max() - a.min()))).cast(u8)", "u16"),
    # With neighbours
    Row("sum_3x3", f"({_NEIGHBOURS}).cast(u16)", "u8"),
    Row("sum_3x3_floats", _NEIGHBOURS, "f32"),
    Row("unsharp", _BLUR + "(a + (a - blurred) * 1.5).cast(TYPE)", "rgb f32"),
    Row("edges", _EDGES, "u8 f32"),
    # With filters
    Row("band_pass", "a.gaussian(1) - a.gaussian(2)", "f32"),
    Row("gradient_size", "(a.sobel(1, 0).square() + a.sobel(0, 1).square()).sqrt()", "f32"),
    Row("focus", "a.gray().laplacian().std()", "rgb"),
    Row("local_threshold", "a - a.box(7) > 5", "u8"),
    Row("outline", "(a.dilate(1) - a.erode(1)).cast(u8)", "u8 rgb"),
    Row("denoised_half", "a.median_filter(1).pyr_down() / 255", "u8"),
    # With geometry
    Row("thumbnail", 'a.resize(HALF_W, HALF_H, method="area").gray() / 255', "rgb", even=True),
    Row("model_input", f"a.{_HALF}.channels(2, 1, 0) / 255", "rgb"),
    Row("augment", "(a.crop(9, 9, W - 18, H - 18).flip_x() * 1.2).cast(TYPE)", COLOUR),
    Row("video_frame", f'from_nv12(a, uv, "bt601", "limited").{_HALF} / 255', "u8", even=True),
    Row("padded_input", "(a.flip_y() / 255).pad(8, 8, 8, 8)", "rgb"),
]

CHAINS = [replace(row, name=f"chain.{row.name}", is_chain=True) for row in _ROWS]
