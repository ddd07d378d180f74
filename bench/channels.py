"""The jobs on many channels: labels from a segmentation model's logits, and statistics of bands.

A target must not rest on one tuned kernel, so `segment` has two variants with the same targets.
"""

from dataclasses import replace

from .cases import Image, Job, Size, Tolerance
from .jobs import SUMS

IMAGES = 8


def _segment(name: str, logits: Image, size: Size, labels: tuple[int, int], ties: float) -> Job:
    """Rounding to the logits' type makes ties, and a peer that skips it picks another class."""
    return Job(
        name,
        "a.resize({width}, {height}).argmax(axis='channels')",
        (logits,),
        (replace(size, batch=IMAGES),),
        Image("i32", size=Size("", *labels, IMAGES)),
        tolerance=Tolerance(outliers=ties),
        ways=("max", "packing", "single_floats"),
        one_launch=True,
        function="segment" if logits.planar else "segment_packed",
    )


SEGMENTS = (
    _segment("segment", Image("f16", 150, True), Size("128²", 128, 128), (512, 512), 0.01),
    _segment("segment bf16", Image("bf16", 21, True), Size("97x65", 97, 65), (773, 517), 0.05),
    _segment("segment packed", Image("f32", 40), Size("160x120", 160, 120), (640, 480), 0.001),
)


def _bands(statistic: str, image: Image, width: int) -> Job:
    """About 300 MB, in either type."""
    height = 300_000_000 // (width * image.channels * image.dtype.itemsize) // 64 * 64
    layout = "planar" if image.planar else "packed"
    return Job(
        f"{statistic} {image.channels} {image.type} {layout}",
        f"a.{statistic}()",
        (image,),
        (Size("large", width, height),),
        tolerance=SUMS,
        function=f"band_{statistic}_{layout}",
    )


BANDS = tuple(
    _bands(statistic, Image(type_name, channels, planar), width)
    for statistic in ("mean", "stats")
    for channels, width in ((13, 2745), (224, 614))  # as from Sentinel-2, and from AVIRIS
    for type_name in ("f32", "u16")
    for planar in (False, True)
)
