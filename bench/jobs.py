"""The jobs that are timed beside peers. A peer takes part if it has a function named Case.key."""

from dataclasses import replace

from .cases import Image, Job, Size, Tolerance

UHD = Size("4K", 3840, 2160)
SMALL = Size("640x480", 640, 480)
LARGE = Size("large", 16384, 16384)
FULL_HD = Size("1080p", 1920, 1080)
SIZES = (UHD, SMALL, FULL_HD, LARGE, UHD.odd(), UHD.crop())
FRAMES = replace(FULL_HD, batch=32)
FRAME_SIZES = (FRAMES, FRAMES.odd(), FRAMES.crop())

U8, U16, F16, F32 = Image("u8"), Image("u16"), Image("f16"), Image("f32")
RGB, RGBA = Image("u8", 3), Image("u8", 4)
NV12 = Image("u8", content="luma"), Image("u8", 2, subsampling=2)
TENSOR = Image("f32", 3, planar=True, size=Size("", 800, 450, FRAMES.batch))

# Peers sum in f32, round their own way, and find resize positions in floating point.
SUMS = Tolerance(relative=1e-4)
ROUNDED = Tolerance(absolute=1)

MEAN = [123.675, 116.28, 103.53]
SCALE = [1 / 58.395, 1 / 57.12, 1 / 57.375]

ALL_STATS = Job(
    "all stats",
    "(a.mean(), a.std(), a.min(), a.max(), a.argmin(), a.argmax(), a.l1(), a.l2(),"
    " a.count_in_range(1.5, 3.5))",
    (F32,),
    SIZES,
    positions=(4, 5),
    tolerance=SUMS,
)
MAX_AND_SUM = Job("max and sum", "maximum(a, b).sum()", (U8, U8), SIZES)
DEPTH_ERROR = Job(
    "depth error",
    "e = (a * 0.001).keep(0.3, 8) - b; (e.count(), e.abs().mean(), e.rms(), e.linf())",
    (U16, F32),
    SIZES,
    tolerance=SUMS,
)
MEDIAN = Job("median", "a.median()", (F32,), SIZES, tolerance=SUMS, ways=("median", "partition"))
PREPROCESS = Job(
    "preprocess",
    f"(a.cast(f32).resize(800, 450, antialias=False) - {MEAN}) * {SCALE}",
    (RGB,),
    FRAME_SIZES,
    TENSOR,
    tolerance=Tolerance(absolute=2e-3),
)
PREPROCESS_ANTIALIASED = replace(
    PREPROCESS,
    name="preprocess antialiased",
    expression=f"(a.cast(f32).resize(800, 450) - {MEAN}) * {SCALE}",
)
LETTERBOX = Job(
    "nv12 letterbox",
    "rgb = from_nv12(a, b, 'bt709', 'limited');"
    f" ((rgb.letterbox(640, 640) - {MEAN}) * {SCALE}).cast(f16)",
    NV12,
    # From 1080p each output falls on a sample, and needs one tap. From 720p it needs all four.
    (FRAMES, Size("720p", 1280, 720, FRAMES.batch)),
    Image("f16", 3, planar=True, size=Size("", 640, 640, FRAMES.batch)),
    tolerance=Tolerance(absolute=1.5 * max(SCALE)),
    ways=("interpolate", "gathering"),
    one_launch=True,
)
CROPS = Job(
    "crops",
    "a.crop_resize(b, 224, 224)",
    (RGB,),
    (FULL_HD,),
    Image("u8", 3, size=Size("", 224, 224, 100)),
    constants=("boxes",),
    # At the edges of a box that it enlarges, OpenCV cannot see the pixels outside.
    tolerance=Tolerance(absolute=1.5, outliers=0.02),
    ways=("grid_sample", "roi_align", "gathering"),
    one_launch=True,
)

NEAREST, FARTHEST = 0.001, 80
THRESHOLDS = [1.25, 1.25**2, 1.25**3]
DEPTH_SCORES = Job(
    "depth scores",
    f"t = b.keep({NEAREST}, {FARTHEST}); p = a.mask(t.isfinite());"
    " p = p * (t.median() / p.median()); e = p - t; r = maximum(p / t, t / p);"
    " ((e.abs() / t).mean(), (e * e / t).mean(), e.rms(), r.log().rms(),"
    f" {', '.join(f'r.fraction_below({threshold})' for threshold in THRESHOLDS)})",
    (Image("f32", content="prediction"), Image("f32", content="truth")),
    (Size("1216x352", 1216, 352),),
    tolerance=Tolerance(relative=2e-3),  # PyTorch's median is the lower of the middle two
    ways=("median", "partition", "sorting"),
)
LIDAR_SCORES = replace(
    DEPTH_SCORES,
    name="lidar scores",
    inputs=(DEPTH_SCORES.inputs[0], Image("f32", content="lidar")),
)
FUSED = (
    *(ALL_STATS, MAX_AND_SUM, DEPTH_ERROR, MEDIAN, PREPROCESS, PREPROCESS_ANTIALIASED),
    *(LETTERBOX, CROPS, DEPTH_SCORES, LIDAR_SCORES),
)

RESIZE_LINEAR = Job(
    "resize linear",
    "a.resize({width}, {height}, antialias=False)",
    (RGB,),
    SIZES,
    RGB,
    output_scale=2 / 3,
    tolerance=ROUNDED,
)
SINGLES = (
    Job("sum u8", "a.sum()", (U8,), SIZES),
    Job("sum rgb", "a.sum()", (RGB,), SIZES),
    Job("sum f32", "a.sum()", (F32,), SIZES, tolerance=SUMS),
    Job(
        "min and max", "(a.min(), a.max(), a.argmin(), a.argmax())", (F32,), SIZES, positions=(2, 3)
    ),
    Job("count in range", "a.count_in_range(64, 191)", (U8,), SIZES),
    Job("count nonzero", "a.count_nonzero()", (U8,), SIZES),
    Job("histogram", "a.histogram()", (U8,), SIZES),
    Job("absdiff", "absdiff(a, b)", (U8, U8), SIZES, U8),
    Job("gray", "a.gray()", (RGB,), SIZES, U8, tolerance=ROUNDED),
    Job("lut", "a.lut(b)", (U8,), SIZES, U8, constants=("table",)),
    Job(
        "resize nearest",
        "a.resize({width}, {height}, method='nearest')",
        (RGB,),
        SIZES,
        RGB,
        output_scale=2 / 3,
        tolerance=Tolerance(outliers=0.01),
    ),
    RESIZE_LINEAR,
    Job(
        "rectangles",
        "a.draw_rects(b, [255, 255, 255])",
        (RGB,),
        SIZES,
        in_place=True,
        constants=("rectangles",),
    ),
)

JOBS = FUSED + SINGLES

HOLES = Image("f32", content="holes")
MARGIN = 32
SHARES = [index / 1023 for index in range(1024)]
_QUANTILES = Job(
    "many quantiles",
    f"a.quantile({SHARES})",
    (U8,),
    (FULL_HD,),
    tolerance=SUMS,
    ways=("sorting",),
)
OTHERS = (
    Job("bilateral", "a.bilateral(2, 2.0, 0.5)", (F32,), (UHD,), F32),
    Job("fill holes", "a.fill_holes(2)", (HOLES,), (UHD,), F32),
    Job("decimate", "a.decimate(2)", (HOLES,), (UHD,), F32, output_scale=1 / 2),
    Job(
        "pad",
        f"a.pad({MARGIN}, {MARGIN}, {MARGIN}, {MARGIN})",
        (RGB,),
        (UHD,),
        replace(RGB, size=Size("", UHD.width + 2 * MARGIN, UHD.height + 2 * MARGIN)),
    ),
    Job("from nv12", "from_nv12(a, b, 'bt601', 'limited')", NV12, (UHD,), RGB, tolerance=ROUNDED),
    Job(
        "colormap", "a.colormap(0, 10000)", (U16,), (UHD,), RGB, tolerance=Tolerance(outliers=0.01)
    ),
    _QUANTILES,
    replace(_QUANTILES, name="many quantiles f32", inputs=(F32,), function=_QUANTILES.key),
)
