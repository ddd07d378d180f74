"""The jobs that are timed beside peers. A peer takes part if it has a function named Job.key."""

from dataclasses import replace

from .cases import Image, Job, Size, Tolerance

UHD = Size("4K", 3840, 2160)
SMALL = Size("640x480", 640, 480)
LARGE = Size("large", 16384, 16384)
SIZES = (UHD, SMALL, Size("1080p", 1920, 1080), LARGE, UHD.odd(), UHD.crop())
FRAMES = Size("1080p", 1920, 1080, batch=32)
FRAME_SIZES = (FRAMES, FRAMES.odd(), FRAMES.crop())

U8, U16, F16, F32 = Image("u8"), Image("u16"), Image("f16"), Image("f32")
RGB, RGBA = Image("u8", 3), Image("u8", 4)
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
MEDIAN = Job("median", "a.median()", (F32,), SIZES, tolerance=SUMS)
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
FUSED = (ALL_STATS, MAX_AND_SUM, DEPTH_ERROR, MEDIAN, PREPROCESS, PREPROCESS_ANTIALIASED)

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
