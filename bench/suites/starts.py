"""The first run of a pipeline on a GPU, with an empty cache of kernels and then with a warm one."""

import importlib
import sys
import tempfile
from collections.abc import Iterator

import numpy as np

from .. import timing
from ..cases import Case, Job
from ..channels import SEGMENTS
from ..filters import FAMILIES
from ..geometry import AUGMENT, MIXED_SIZES, ROTATIONS, SIDE
from ..jobs import (
    ALL_STATS,
    CROPS,
    DEPTH_ERROR,
    DEPTH_SCORES,
    F32,
    LETTERBOX,
    OTHERS,
    PREPROCESS,
    RGB,
    SMALL,
    U16,
)
from ..library import build_folder
from ..peers.pixfuse import Pixfuse
from ..report import Row, at_most
from ..team import Worker
from ..tracking import ICP
from ..worker import Missing
from .run import Run

_SHARES = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
_CLEANING = (
    "z = a.median_filter(1, mask=a > 0).valid() / 1000; z = z.mask(z.dilate(1) - z.erode(1) < 0.1);"
    " (z.count(), (z.gaussian(1.5).sobel(1, 0) / 8).median())"
)
_OWN = (
    Job("seven quantiles", f"({', '.join(f'a.quantile({q})' for q in _SHARES)})", (F32,), (SMALL,)),
    Job("quantile list", f"a.quantile({_SHARES})", (F32,), (SMALL,)),
    Job("stats of RGB", "a.stats()", (RGB,), (SMALL,)),
    Job("clean depth", _CLEANING, (U16,), (SMALL,)),
)
_FILTERS = [FAMILIES[name][0] for name in ("ssim", "median filter", "harris", "blur")]
_HEAVY = (*_OWN, *_FILTERS, OTHERS[0], ROTATIONS[0], MIXED_SIZES, DEPTH_SCORES, LETTERBOX, CROPS)

# The most milliseconds for each first run.
STARTS = {
    Case(DEPTH_ERROR, SMALL): 300,
    Case(ALL_STATS, SMALL): 300,
    Case(PREPROCESS, PREPROCESS.sizes[0]): 300,
    **{Case(job, job.sizes[0]): 500 for job in (*_HEAVY, SEGMENTS[0], ICP, AUGMENT)},
}
WARM = tuple(STARTS)[:3]


def _augment_seconds(device: str, count: int) -> float:
    sys.path.insert(0, str(build_folder() / "python"))
    pf, steps = map(importlib.import_module, ("pixfuse", "pixfuse.transforms"))
    sides = np.random.default_rng(0).integers(300, 500, (count, 2)).tolist()
    photos = [pf.asimage(np.zeros((*each, 3), np.uint8)).to(device) for each in sides]
    transform = steps.Compose(
        [
            steps.RandomResizedCrop(SIDE),
            steps.RandomHorizontalFlip(),
            steps.ColorJitter(0.4, 0.4, 0.4, 0.1),
            steps.ToDtype(pf.f16, scale=True),
            steps.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )
    pf.synchronize()
    return timing.host_seconds(lambda: (transform(photos), pf.synchronize()))


def first_run_us(ours: Pixfuse, case: Case, device: str) -> float:
    """From the text to a finished run, with the device open and the images there."""
    if case.job.recipe:
        return _augment_seconds(device, case.size.batch) * 1e6
    ours.allocate(case, slots=1)
    ours.wait()
    try:
        return timing.host_seconds(ours.build_and_run) * 1e6
    finally:
        ours.unload()


def rows(run: Run) -> Iterator[Row]:
    """Two new processes share a cache that starts empty. The drivers' own caches are off."""
    if run.on_cpu:
        return
    with tempfile.TemporaryDirectory() as cache:
        environment = {"XDG_CACHE_HOME": cache, "CUDA_CACHE_DISABLE": "1"}
        for name, limits in ("first run", STARTS), ("warm cache", dict.fromkeys(WARM, 5)):
            with Worker(run.ours(), run.team.patience, environment) as worker:
                for case in (case for case in limits if run.chosen([case.job])):
                    row = run.row(f"{name}: {case.job.name}", case.size.name)
                    if isinstance(us := worker.call(first_run_us, case, run.device), Missing):
                        row.lacks("pixfuse", us)
                    else:
                        row.ours_us = us
                    row.judge(f"{limits[case]} ms", at_most(row.ours_us, limits[case] * 1000))
                    yield row
