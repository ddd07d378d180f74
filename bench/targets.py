"""What the jobs must reach. Targets are ratios within one run, and go by the queued times."""

from dataclasses import dataclass

from .cases import Job
from .channels import BANDS, SEGMENTS
from .filters import FAMILIES, FILTERS
from .geometry import ON_PHOTOS, ROTATIONS
from .jobs import JOBS, SINGLES
from .report import Row, at_least, at_most
from .tracking import ICP


@dataclass(frozen=True)
class Faster:
    times: float
    peer: str | None = None  # by default the best one

    def __str__(self) -> str:
        peer = self.peer or "the best peer"
        if self.times < 1:
            return f"at most {1 / self.times - 1:.0%} behind {peer}"
        return f"{self.times:g}× {peer}"

    def verdict(self, row: Row) -> bool | None:
        if self.peer:
            return at_least(row.over(self.peer), self.times)
        met = at_least(row.over(), self.times)
        lacks_one = any(why != "unsupported" for why in row.missing.values())
        return None if met and lacks_one else met  # it might have been the best


@dataclass(frozen=True)
class FasterThanGraph:
    """Our time is the worse of those queued and as a graph."""

    times: float
    peer: str

    def __str__(self) -> str:
        return f"{self.times:g}× {self.peer} as a graph"

    def verdict(self, row: Row) -> bool | None:
        if not row.ours_us or self.peer not in row.peers_graph_us:
            return None
        return row.peers_graph_us[self.peer] >= self.times * max(
            row.ours_us, row.ours_graph_us or 0
        )


@dataclass(frozen=True)
class ShareOfCopy:
    share: float

    def __str__(self) -> str:
        return f"{self.share:.0%} of copy bandwidth"

    def verdict(self, row: Row) -> bool | None:
        return at_least(row.copy_share, self.share)


class OneLaunch:
    def __str__(self) -> str:
        return "one launch, no temporary"

    def verdict(self, row: Row) -> bool | None:
        if "launches" not in row.figures:
            return None
        return row.figures["launches"] == 1 and row.figures["temporaries"] == 0


@dataclass(frozen=True)
class Launches:
    most: int

    def __str__(self) -> str:
        return f"at most {self.most} launches"

    def verdict(self, row: Row) -> bool | None:
        return at_most(row.figures.get("launches"), self.most)


Target = Faster | FasterThanGraph | ShareOfCopy | OneLaunch | Launches
Targets = dict[tuple[str, str], list[Target]]  # by job and size

CLOSE_BEHIND = 1 / 1.05


def _for_variants(targets: dict[str, list[Target]]) -> Targets:
    """A filter's targets hold for each of its variants, at each size."""
    return {
        (job.name, size.name): targets[name]
        for name, family in FAMILIES.items()
        for job in family
        for size in job.sizes
    }


def _for_each(jobs: tuple[Job, ...], *targets: Target) -> Targets:
    return {(job.name, size.name): list(targets) for job in jobs for size in job.sizes}


CUDA_FILTERS: dict[str, list[Target]] = {
    "blur": [Faster(4)],
    "unsharp": [Faster(4)],
    "harris": [Faster(2.5), OneLaunch()],
    "ssim": [Faster(30), OneLaunch()],
    "clean mask": [Faster(5), OneLaunch()],
    "median filter": [Faster(2)],
}
CPU_FILTERS: dict[str, list[Target]] = {
    "blur": [Faster(1, "OpenCV")],
    "unsharp": [Faster(1.3, "OpenCV")],
    "harris": [Faster(6, "OpenCV")],
    "ssim": [Faster(3, "OpenCV")],
    "clean mask": [Faster(0.9, "OpenCV")],
    "median filter": [Faster(0.9, "OpenCV")],
}

CUDA: Targets = {
    ("all stats", "4K"): [Faster(3)],
    ("all stats", "large"): [ShareOfCopy(0.85)],
    ("max and sum", "4K"): [Faster(2)],
    ("max and sum", "large"): [ShareOfCopy(0.9)],
    ("depth error", "4K"): [Faster(2)],
    ("depth error", "large"): [ShareOfCopy(0.9)],
    ("median", "4K"): [Faster(6)],
    ("preprocess", "1080p"): [Faster(1.2), Faster(8, "NPP")],
    ("nv12 letterbox", "1080p"): [Faster(1.5, "torch.compile"), Faster(1.5, "NPP"), OneLaunch()],
    ("crops", "1080p"): [Faster(2, "torch.compile"), Faster(2, "PyTorch"), OneLaunch()],
    ("depth scores", "1216x352"): [Faster(5, "PyTorch")],
    ("lidar scores", "1216x352"): [Faster(5, "PyTorch")],
    **{(job.name, "4K"): [Faster(CLOSE_BEHIND, "NPP")] for job in SINGLES if not job.in_place},
    **_for_variants(CUDA_FILTERS),
    **_for_each(SEGMENTS, Faster(2.5), OneLaunch()),
    **_for_each(BANDS, ShareOfCopy(0.7)),
    **_for_each(ROTATIONS, Faster(1.5)),
    ("ragged eval", "×256"): [Faster(8)],
    ("augment", "×256"): [Faster(5), Launches(4)],
    ("icp", "640x480"): [FasterThanGraph(2, "torch.compile"), OneLaunch()],
}
CPU: Targets = {
    ("all stats", "4K"): [Faster(5)],
    ("depth error", "4K"): [Faster(5)],
    ("median", "4K"): [Faster(8)],
    ("preprocess", "1080p"): [Faster(3)],
}
CPU_ONE_THREAD: Targets = {
    **CPU,
    # NumPy selects with `np.partition`, and more than this is past the limit of memory.
    ("median", "4K"): [Faster(3, "NumPy")],
    ("depth scores", "1216x352"): [Faster(2, "NumPy")],
    ("lidar scores", "1216x352"): [Faster(1, "NumPy")],
    **{(job.name, "4K"): [Faster(CLOSE_BEHIND)] for job in SINGLES},
    **_for_variants(CPU_FILTERS),
    **_for_each(SEGMENTS, Faster(3, "PyTorch"), OneLaunch()),
    **_for_each(ROTATIONS, Faster(0.9, "OpenCV")),
    ("augment", "×256"): [Faster(3, "torchvision"), Faster(1.5, "OpenCV")],
    ("icp", "640x480"): [Faster(1 / 1.5, "plain C"), OneLaunch()],
}

# For the geometric mean of the singles: on CUDA, and on all of the CPU's threads.
CUDA_SINGLES = Faster(1.4, "NPP")
CPU_SINGLES = Faster(1.5)

FILES = Faster(1 / 1.1)  # for every load and save, at the same compression

_JOBS = (*JOBS, *FILTERS, *SEGMENTS, *BANDS, *ROTATIONS, *ON_PHOTOS, ICP)
assert {name for name, _ in CUDA | CPU_ONE_THREAD} <= {job.name for job in _JOBS}


def judge(row: Row) -> None:
    tables = {"cuda": CUDA, "cpu": CPU_ONE_THREAD if row.threads == 1 else CPU}
    if targets := tables.get(row.device.partition(":")[0], {}).get((row.job, row.size)):
        row.judge(", ".join(map(str, targets)), *(target.verdict(row) for target in targets))
