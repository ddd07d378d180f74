"""What a suite is given: the device, what the user chose, and the team that does the timing."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from .. import timing
from ..cases import Case, Job
from ..peers.pixfuse import Pixfuse
from ..report import Row
from ..team import OURS, Entry, Team
from ..timing import Effort, Timing
from ..worker import Missing


def _copy_on_threads(size: int, threads: int, rounds: int) -> float:
    source, target = (np.array_split(np.ones(size, np.uint8), threads) for _ in range(2))
    with ThreadPoolExecutor(threads) as pool:
        return timing.median_us(
            lambda: timing.host_seconds(lambda: list(pool.map(np.copyto, target, source))), rounds
        )


def copy_bandwidth(ours: Pixfuse, threads: int, effort: Effort) -> float:
    """Bytes read and written per µs, by the driver's copy or by memcpy on that many threads."""
    size, device = effort.rotation_bytes, ours.device
    if device.is_cpu:
        return 2 * size / _copy_on_threads(size, threads, effort.rounds)
    source, target = device.noise(size), device.allocate(size)

    def copy() -> None:
        if ours.stream:
            ours.stream.copy(source.data + source.offset, target.data + target.offset, size)
        else:
            device.copy(source, target)

    ours.seconds(copy)
    us = timing.median_us(lambda: ours.seconds(copy), effort.rounds)
    device.free()
    return 2 * size / us


@dataclass
class Run:
    team: Team
    device: str
    threads: list[int]  # the counts to try on the CPU; [1] elsewhere
    peers: list[str]
    jobs: list[str] | None  # None leaves the choice to the suite
    sizes: list[str] | None
    peers_are_named: bool = False  # by the user; else they are those that belong on the device
    on_photos: bool = False
    _bandwidths: dict[int, float | Missing] = field(default_factory=dict)

    @property
    def on_cpu(self) -> bool:
        return self.device == "cpu"

    @property
    def on_cuda(self) -> bool:
        return self.device.startswith("cuda")

    def entry(self, name: str, threads: int | None = None) -> Entry:
        return Entry(name, self.device, threads or self.threads[-1], self.on_photos)

    def ours(self, threads: int | None = None) -> Entry:
        return self.entry(OURS, threads)

    def chosen(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if self.jobs is None or job.key in self.jobs]

    def bandwidth(self, threads: int) -> float | Missing:
        if threads not in self._bandwidths:
            worker = self.team.worker(self.ours(threads))
            self._bandwidths[threads] = worker.call(copy_bandwidth, threads, self.team.effort)
        return self._bandwidths[threads]

    def row(self, job: str, size: str, threads: int | None = None) -> Row:
        return Row(job, size, self.device, self.ours(threads).threads if self.on_cpu else None)

    def timed_row(self, case: Case, threads: int | None = None) -> Row:
        """With our time, and our share of the copy's bandwidth."""
        entry = self.ours(threads)
        row = self.row(case.job.name, case.size.name, threads)
        bandwidth = None if self.on_photos else self.bandwidth(entry.threads)
        result = self.team.measure(entry, case)
        row.set_ours(result, self.team.effort)
        if isinstance(result, Timing) and isinstance(bandwidth, float) and not case.job.in_place:
            row.copy_share = case.bytes / result.us / bandwidth
        return row
