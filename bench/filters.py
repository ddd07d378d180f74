"""The jobs that filter.

A target must not rest on one tuned kernel. So each of the six is also timed at an odd width, with
one more operation in its chain, and with another radius, and all four rows have the same target.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from .cases import Filter, Image, Job, Size, Tolerance
from .jobs import F32, FULL_HD, RGB, U8, UHD

AMOUNT = 1.5  # of the detail that unsharp adds
HARRIS_K = 0.04
SSIM_C1, SSIM_C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
VIDEO_RANGE = 16, 235
MASK_LEVEL = 8  # so low that about half of a thresholded noise outlasts an erosion


def bell(sigma: float) -> tuple[float, ...]:
    """The weights of `gaussian(sigma)`."""
    radius = math.ceil(3 * sigma)
    heights = [math.exp(-0.5 * (x / sigma) ** 2) for x in range(-radius, radius + 1)]
    return tuple(height / sum(heights) for height in heights)


def _gaussian(name: str, sigma: float) -> Filter:
    weights = bell(sigma)
    return Filter(name, len(weights) // 2, sigma, weights)


def _job(
    settings: Filter,
    expression: str,
    inputs: tuple[Image, ...],
    output: Image | None,
    tolerance: Tolerance,
    ways: str,
    size: Size = UHD,
) -> Job:
    return Job(
        settings.name.replace("_", " "),
        expression,
        inputs,
        (size, size.odd()),
        output,
        tolerance=tolerance,
        ways=tuple(ways.split()),
        one_launch=True,
        as_graph=False,
        filter=settings,
    )


def _blur(sigma: float) -> Job:
    """Peers round, or truncate, between the rows and the columns."""
    tolerance = Tolerance(absolute=2, outliers=0.001)
    text, ways = f"a.gaussian({sigma})", "lines fixed_mask shifts"
    return _job(_gaussian("blur", sigma), text, (RGB,), RGB, tolerance, ways)


def _unsharp(sigma: float) -> Job:
    text = f"(a + {AMOUNT} * (a - a.gaussian({sigma}))).cast(u8)"
    tolerance = Tolerance(absolute=4, outliers=0.001)
    return _job(_gaussian("unsharp", sigma), text, (RGB,), RGB, tolerance, "lines shifts")


def _harris(radius: int) -> Job:
    text = (
        f"gx = a.sobel(1, 0); gy = a.sobel(0, 1); xx = (gx * gx).box({radius});"
        f" yy = (gy * gy).box({radius}); xy = (gx * gy).box({radius});"
        f" (xx * yy - xy * xy - {HARRIS_K} * (xx + yy).square())"
    )
    # NPP takes only u8, and can be given the same levels.
    inputs = (Image("f32", content="levels"),)
    tolerance = Tolerance(relative=5e-3, absolute=5e-3, any_scale=True)
    return _job(Filter("harris", radius), text, inputs, F32, tolerance, "steps shifts")


def _ssim(sigma: float) -> Job:
    """`ssim` has one window. Any other is spelled out, as a user would have to."""
    settings = _gaussian("ssim", sigma)
    margin, blur = settings.radius, f"gaussian({sigma})"
    spelled_out = (
        f"x = a.cast(f32); y = b.cast(f32); mx = x.{blur}; my = y.{blur};"
        " both = mx * my; each = mx * mx + my * my;"
        f" spread = (x * x + y * y).{blur} - each; shared = (x * y).{blur} - both;"
        f" s = (2 * both + {SSIM_C1}) * (2 * shared + {SSIM_C2})"
        f" / ((each + {SSIM_C1}) * (spread + {SSIM_C2}));"
        f" s.crop({margin}, {margin}, {{width}} - {2 * margin}, {{height}} - {2 * margin}).mean()"
    )
    text = "ssim(a, b)" if sigma == 1.5 else spelled_out
    inputs = replace(RGB, content="noisy levels"), replace(RGB, content="levels")
    return _job(settings, text, inputs, None, Tolerance(absolute=1e-3), "shifts", FULL_HD)


def _clean_mask(radius: int) -> Job:
    text, ways = f"a.erode({radius}).dilate({radius})", "lines fixed_mask shifts"
    return _job(Filter("clean_mask", radius), text, (U8,), U8, Tolerance(), ways)


def _median_filter(radius: int) -> Job:
    text, ways = f"a.median_filter({radius})", "interior shifts"
    return _job(Filter("median_filter", radius), text, (U8,), U8, Tolerance(), ways)


def _family(job: Job, other: Job, ending: str, lengthen: Callable[[str], str]) -> list[Job]:
    """The job, the job with one more operation, and `other`, which has another radius."""
    assert job.filter and other.filter
    longer = replace(
        job,
        name=f"{job.name} {ending}",
        expression=lengthen(job.expression),
        sizes=job.sizes[:1],
        filter=replace(job.filter, longer=True),
    )
    other = replace(other, name=f"{job.name} radius {other.filter.radius}", sizes=job.sizes[:1])
    return [job, longer, other]


BLUR = _family(_blur(2), _blur(3), "to gray", lambda text: f"{text}.gray()")
BLUR[1] = replace(BLUR[1], output=U8)

FAMILIES = {
    family[0].name: family
    for family in (
        BLUR,
        _family(_unsharp(1), _unsharp(1.5), "inverted", lambda text: f"~{text}"),
        _family(_harris(1), _harris(2), "positive", lambda text: f"{text}.maximum(0)"),
        _family(_ssim(1.5), _ssim(0.8), "clamped", lambda _: f"ssim(a.clamp{VIDEO_RANGE}, b)"),
        _family(
            _clean_mask(2),
            _clean_mask(3),
            "thresholded",
            lambda text: f"a.threshold({MASK_LEVEL}, below=0, above=255){text.removeprefix('a')}",
        ),
        _family(
            _median_filter(2), _median_filter(1), "residual", lambda text: f"absdiff(a, {text})"
        ),
    )
}

_DEPTH = (Image("f32", content="many holes"),)
_WITH_HOLES = (
    _job(_gaussian("holes_blur", 2), "a.gaussian(2)", _DEPTH, F32, Tolerance(2e-3), "shifts"),
    _job(Filter("holes_median", 2), "a.median_filter(2)", _DEPTH, F32, Tolerance(), "shifts"),
)

FILTERS = (
    *(job for family in FAMILIES.values() for job in family),
    *(replace(job, sizes=(UHD,)) for job in _WITH_HOLES),
)
