"""The rows for single operations.

Each operation in the library's table has a row of its own name, on all the formats that it takes,
and a test holds it to that. Further rows time its other everyday uses. Their names start with the
operation's name and a dot.
"""

from .cases import ALL, BYTES, COLOUR, DEGREES, EVERY, FLOATS, GREY, INTEGERS, MANY, Row

_ON_ONE_IMAGE = """neg abs square sqrt log floor ceil round gray rgb rgba flip_x flip_y coord_x
    coord_y transpose rot90 stats count count_nan count_inf count_nonzero sum mean std l1 l2 linf
    rms min max argmin argmax median pyr_down laplacian sin cos sign"""
_ON_TWO_IMAGES = "add sub mul div absdiff minimum maximum lt le gt ge eq ne stack atan2 hypot"

# The rows that reduce along an axis, each with its statistic and that axis.
ALONG_AXES = {
    f"{name}.{axis}": (name, axis)
    for name in ("sum", "mean", "max", "argmax")
    for axis in ("x", "y", "batch", "channels")
}


def _along(name: str, statistic: str, axis: str) -> Row:
    formats = f"{COLOUR} {MANY}" if axis == "channels" else ALL
    text = f'{statistic}(a, axis="{axis}")'
    return Row(name, text, formats, batched=axis == "batch")


OPERATIONS = [
    *(Row(name, f"{name}(a)") for name in _ON_ONE_IMAGE.split()),
    *(Row(name, f"{name}(a, b)") for name in _ON_TWO_IMAGES.split()),
    # Arithmetic
    Row("add.scalar", "add(a, 10)"),
    Row("add.saturating", "add(a, b).cast(TYPE)", INTEGERS),
    Row("add.row", "add(a, row)"),
    Row("add.column", "add(a, column)"),
    Row("sub.saturating", "sub(a, b).cast(TYPE)", INTEGERS),
    Row("mul.scalar", "mul(a, 0.37)"),
    Row("div.scalar", "div(a, 255)"),
    Row("pow", "pow(a, 2.2)"),
    Row("pow.two", "pow(a, 2)"),
    Row("exp", "exp(a)", content="small"),
    Row("tanh", "tanh(a)", content="small"),
    Row("sigmoid", "sigmoid(a)", content="small"),
    Row("floor_div", "floor_div(a, 7)"),
    Row("mod", "mod(a, 7)"),
    Row("clamp", "clamp(a, LO, HI)"),
    Row("shift_left", "shift_left(a, 2)", INTEGERS),
    Row("shift_right", "shift_right(a, 2)", INTEGERS),
    # Comparisons and logic
    Row("gt.scalar", "gt(a, LO)"),
    Row("isnan", "isnan(a)", content="holes"),
    Row("isfinite", "isfinite(a)", content="holes"),
    Row("bit_and", "bit_and(a, b)", INTEGERS),
    Row("bit_or", "bit_or(a, b)", INTEGERS),
    Row("bit_xor", "bit_xor(a, b)", INTEGERS),
    Row("bit_not", "bit_not(a)", INTEGERS),
    Row("where", "where(m, a, b)"),
    # Colour spaces
    Row("to_srgb", "to_srgb(a)", FLOATS),
    Row("from_srgb", "from_srgb(a)", FLOATS),
    Row("to_hsv", "to_hsv(a)", "planar"),
    Row("from_hsv", "from_hsv(a)", "planar"),
    # Types
    Row("cast", "cast(a, i16)"),
    Row("cast.f32", "cast(a, f32)", INTEGERS),
    Row("cast.u8", "cast(a, u8)", "u16 f32 planar"),
    # NumPy has no bf16, so these keep it in arrays of u16. Reinterpreting costs nothing.
    Row("cast.to_bf16", "cast(a, bf16).reinterpret(u16)", FLOATS),
    Row("cast.from_bf16", "cast(a.reinterpret(bf16), f32)", "u16", content="bf16"),
    Row("convert", "convert(a, f32)"),
    Row("convert.u8", "convert(a, u8)", "u16 f32 planar", content="unit"),
    Row("reinterpret", "reinterpret(a, TYPE)"),
    # Replacing samples
    Row("fill", "fill(a, 7)"),
    Row("replace", "replace(a, 0, 255)"),
    Row("threshold", "threshold(a, LO, below=0, above=255)"),
    Row("mask", "mask(a, m, fill=0)"),
    Row("keep", "keep(a, LO, HI)"),
    Row("valid", "valid(a)"),
    Row("lut", "lut(a, table)", f"{INTEGERS} i32"),
    # Colour and channels
    Row("channels", "channels(a, 0)"),
    Row("channels.bgr", "channels(a, 2, 1, 0)", COLOUR),
    Row("merge", "merge(a, 0)"),
    Row("merge.three", "merge(a, b, c)", GREY),
    Row("colormap", "colormap(a, 0, 255)", GREY),
    Row("from_nv12", 'from_nv12(a, uv, "bt601", "limited")', "u8", even=True),
    Row("from_i420", 'from_i420(a, u, v, "bt601", "limited")', "u8", even=True),
    Row("from_yuyv", 'from_yuyv(a, "bt601", "limited")', "u8", even=True, paired=True),
    Row("demosaic", 'demosaic(a, "rggb")', "u8 u16", even=True),
    # Pixels as vectors
    Row("softmax", "softmax(a)", EVERY, content="small"),
    Row("matmul", "matmul(a, matrix)", EVERY),
    Row("dot", "dot(a, b)", EVERY),
    Row("cross", "cross(a, b)", COLOUR),
    Row("outer", "outer(a, b)"),
    # Geometry
    Row("slice", 'slice(a, "y", 0, HALF_H, step=2)'),
    Row("slice.x", 'slice(a, "x", 0, HALF_W, step=2)'),
    Row("slice.channels", 'slice(a, "channels", 2, 8)', MANY),
    Row("crop", "crop(a, 9, 9, W - 18, H - 18)"),
    Row("center_crop", "center_crop(a, W - 18, H - 18)"),
    Row("rot90.twice", "rot90(a, 2)"),
    Row("shift", "shift(a, 3, 2, fill=0)"),
    Row("shift.wrap", 'shift(a, 3, 2, border="wrap")'),
    Row("pad", "pad(a, 8, 8, 8, 8)"),
    Row("pad.reflect", 'pad(a, 8, 8, 8, 8, border="reflect")'),
    Row("pad.replicate", 'pad(a, 8, 8, 8, 8, border="replicate")'),
    Row("resize", "resize(a, HALF_W, HALF_H)"),
    Row("resize.linear", "resize(a, HALF_W, HALF_H, antialias=False)"),
    Row("resize.nearest", 'resize(a, HALF_W, HALF_H, method="lower")', even=True),
    Row("resize.area", 'resize(a, HALF_W, HALF_H, method="area")', even=True),
    Row("resize.linear_up", "resize(a, W, H)", halved=True),
    Row("resize.cubic_up", 'resize(a, W, H, method="cubic")', halved=True),
    Row("resize.lanczos_up", 'resize(a, W, H, method="lanczos")', halved=True),
    Row("resize.shorter", "resize(a, shorter=H // 3)"),
    Row("batch", "batch([a, half]).resize(100, 100)"),
    Row("letterbox", "letterbox(a, 640, 640, fill=114)"),
    Row("letterbox.cubic", 'letterbox(a, 640, 640, fill=114, method="cubic")'),
    Row("letterbox_map", "scale, left, top = letterbox_map(a, 640, 640); a * scale"),
    Row("crop_resize", "crop_resize(a, boxes, 112, 112)"),
    Row("crop_resize.cubic", 'crop_resize(a, boxes, 112, 112, method="cubic")'),
    Row("crop_resize.antialias", "crop_resize(a, boxes, 112, 112, antialias=True)"),
    Row("crop_resize.isolate", "crop_resize(a, boxes, 112, 112, antialias=True, isolate=True)"),
    Row("crop_resize.index", "crop_resize(a, boxes, 112, 112, index=owners)", batched=True),
    Row("remap", "remap(a, map_x, map_y)"),
    Row("remap.nearest", 'remap(a, map_x, map_y, method="nearest")'),
    Row("remap.cubic", 'remap(a, map_x, map_y, method="cubic")'),
    Row("warp", "warp(a, affine, inverse=True)"),
    Row("warp.nearest", 'warp(a, affine, inverse=True, method="nearest")'),
    Row("warp.cubic", 'warp(a, affine, inverse=True, method="cubic")'),
    Row("warp.perspective", "warp(a, perspective, inverse=True)"),
    Row("rotate", f"rotate(a, {DEGREES}, fill=0)"),
    Row("rotate.reflect", f'rotate(a, {DEGREES}, border="reflect")'),
    Row("rotate.expand", f"rotate(a, {DEGREES}, expand=True, fill=0)"),
    Row("scatter", 'scatter(a, map_x, map_y, W, H, combine="max")'),
    # Filters
    Row("gaussian", "gaussian(a, 1)"),
    Row("gaussian.wide", "gaussian(a, 5)"),
    Row("box", "box(a, 2)"),
    Row("box.wide", "box(a, 15)"),
    Row("erode", "erode(a, 1)"),
    Row("erode.disc", 'erode(a, 3, shape="disc")'),
    Row("dilate", "dilate(a, 2)"),
    Row("dilate.wide", "dilate(a, 10)"),
    Row("median_filter", "median_filter(a, 1)"),
    Row("median_filter.wide", "median_filter(a, 2)"),
    Row("correlate", "correlate(a, kernel)"),
    Row("convolve", "convolve(a, kernel)"),
    Row("sobel", "sobel(a, 1, 0)"),
    Row("equalize", "equalize(a)", BYTES, content="small"),
    Row("decimate", "decimate(a, 2)", even=True),
    Row("bilateral", "bilateral(a, 3, 2.0, 30.0)"),
    Row("fill_holes", "fill_holes(a, 2)", FLOATS, content="holes"),
    # Drawing
    Row("draw_rects", "draw_rects(a, boxes, 255)"),
    Row("draw_rects.index", "draw_rects(a, boxes, 255, index=owners)", batched=True),
    Row("noise", "noise(a, 7)"),
    Row("noise.normal", 'noise(a, 7, kind="normal")'),
    # Statistics
    Row("count_in_range", "count_in_range(a, LO, HI)"),
    Row("fraction_below", "fraction_below(a, LO)"),
    Row("mean.masked", "mean(a, mask=m)"),
    Row("l2.difference", 'l2(a - b, pool="all")'),
    Row("quantile", "quantile(a, [0.05, 0.95])"),
    Row("histogram", "histogram(a, 64, 0, 256)"),
    Row("histogram.bytes", "histogram(a)", BYTES),
    Row("ssim", "ssim(a, b, 255)"),
    Row("psnr", 'psnr(a, b, 255, pool="all")'),
    # On these contents no sample settles the answer, so all must be read.
    Row("any", "any(a)", content="zeros"),
    Row("all", "all(a)", content="no zeros"),
    *(_along(name, *parts) for name, parts in ALONG_AXES.items()),
    # Many channels
    Row("mul.many", "mul(a, 0.37)", MANY),
    Row("maximum.many", "maximum(a, b)", MANY),
    Row("sub.many", "sub(a, pixel)", MANY),
    Row("flip_x.many", "flip_x(a)", MANY),
    Row("resize.many", "resize(a, W, H)", MANY, halved=True),
    Row("gaussian.many", "gaussian(a, 1)", MANY),
    Row("mean.many", "mean(a)", MANY),
    Row("max.many", "max(a)", MANY),
    Row("stats.many", "stats(a)", MANY),
]
