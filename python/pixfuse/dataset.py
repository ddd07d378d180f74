"""Statistics of a whole data set, on local threads or on a Dask cluster.

Each file is measured alone. Results are merged here, in the order of the paths, so the numbers do
not depend on who did the work, or when.
"""

import array
import contextlib
import functools
import operator
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, Literal, NamedTuple

from . import _core
from ._calls import devices
from ._files import Loaded, Path, Reader
from ._results import Statistic, Stats
from ._workers import Unreadable, on_cluster, on_threads

__all__ = ["DatasetHistogram", "DatasetStats", "Unreadable", "histogram", "stats"]

Progress = bool | Callable[[int, int | None], object] | None


class DatasetStats(Stats):
    """The `Stats` of `files` files together. The others are listed in `unreadable`."""

    files: int
    unreadable: list[Unreadable]

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = super().__reduce__()[1]
        return DatasetStats, arguments, {"files": self.files, "unreadable": self.unreadable}


class DatasetHistogram(Statistic):
    """The counts of `files` files together. The others are listed in `unreadable`."""

    files: int
    unreadable: list[Unreadable]

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = super().__reduce__()[1]
        return DatasetHistogram, arguments, {"files": self.files, "unreadable": self.unreadable}


def stats(
    paths: Iterable[Path],
    expr: str | None = None,
    client: Any = None,
    *,
    channels: Sequence[str] | None = None,
    part: str | int | None = None,
    level: int = 0,
    raw: bool = False,
    layout: Literal["hwc", "nhw"] = "hwc",
    max_bytes: int | None = None,
    at_least: tuple[int, int] | None = None,
    device: str | None = None,
    progress: Progress = None,
) -> DatasetStats:
    """The record that `stats` gives, for all the files, or for `expr` of each (the file is `a`).

    The work is done by local threads, or by the cluster of a `dask.distributed` client. `device`
    defaults to $PIXFUSE_DEVICE where the work is done. `progress` is True, False, or a function of
    the files done and their number; by default it is shown on a terminal or in a notebook.

    `channels`, `part`, `level`, `raw`, `layout`, `max_bytes` and `at_least` are those of `load`.
    Pages count as images. A file with parts, frames or channels that `load` would leave out is an
    error until you choose among them.
    """
    reader = Reader(channels, part, layout, max_bytes, level, raw, at_least)
    job = _job(reader, expr, "a.stats(pool='batch')", {}, device)
    total, files, unreadable = _gather(job, Stats.merge, paths, client, progress)
    result = DatasetStats(*total.__reduce__()[1])
    result.files, result.unreadable = files, unreadable
    return result


def histogram(
    paths: Iterable[Path],
    expr: str | None = None,
    client: Any = None,
    *,
    bins: int | None = None,
    lo: float | None = None,
    hi: float | None = None,
    channels: Sequence[str] | None = None,
    part: str | int | None = None,
    level: int = 0,
    raw: bool = False,
    layout: Literal["hwc", "nhw"] = "hwc",
    max_bytes: int | None = None,
    at_least: tuple[int, int] | None = None,
    device: str | None = None,
    progress: Progress = None,
) -> DatasetHistogram:
    """The counts that `histogram(bins, lo, hi)` gives, for all the files. See `stats`."""
    given = {name: n for name, n in {"bins": bins, "lo": lo, "hi": hi}.items() if n is not None}
    keywords = "".join(f"{name}={name}, " for name in given)
    # Counts do not tell the type of what was counted, so one pixel of it comes with them.
    measure = f"a.histogram({keywords}pool='batch'), a.crop(0, 0, 1, 1)"
    reader = Reader(channels, part, layout, max_bytes, level, raw, at_least)
    job = _job(reader, expr, measure, given, device)
    (total, _), files, unreadable = _gather(job, _add_counts, paths, client, progress)
    result = DatasetHistogram(*total.__reduce__()[1])
    result.files, result.unreadable = files, unreadable
    return result


class _Counts(NamedTuple):
    counts: Statistic
    dtype: str  # of the images


def _add_counts(total: _Counts, more: _Counts) -> _Counts:
    (a, dtype), (b, other) = total, more
    if (a.shape, dtype) != (b.shape, other):
        raise ValueError(
            f"cannot add a histogram of {b.shape[0]} x {other} to one of {a.shape[0]} x {dtype}; "
            "`convert` the images to one type, with the same channels"
        )
    counts = array.array("q", map(operator.add, a._numbers(), b._numbers()))
    return _Counts(Statistic(counts.tobytes(), "q", a.dtype, *a._sizes), dtype)


# ---- A worker's part ----


class _Job(NamedTuple):
    reader: Reader
    source: bytes
    numbers: tuple[Any, ...]
    device: str | None


def _job(
    reader: Reader, expr: str | None, measure: str, numbers: dict[str, Any], device: str | None
) -> _Job:
    """The two texts are one pipeline. In `measure`, `a` is what `expr` gives."""
    text = "a" if expr is None else expr
    if not isinstance(text, str):
        raise TypeError(f'`expr` must be text, such as "a / 1000", not {type(text)}')
    if "\0" in text:
        raise ValueError("an expression cannot hold a null character")
    source = "\0".join((text, "a", *numbers, measure)).encode()
    return _Job(reader, source, tuple(numbers.values()), device)


def _refuse_unseen(reader: Reader, file: Loaded) -> None:
    """A result must not seem to cover more of a file than it does."""
    if not reader.names and file.image.num_channels < file.channels:
        raise ValueError(
            f"the file has {file.channels} channels, and only {file.image.num_channels} would be "
            'measured; choose with `channels`, where "*" is all. `pixfuse info` lists them'
        )


def _measure(job: _Job, path: str, worker: object) -> Any:
    """Only reading is forgiven: a wrong expression or a failed device would spoil every file."""
    try:
        file = job.reader.read(path)
    except (OSError, ValueError) as error:
        if job.reader.part is None and "`part`" in str(error):
            raise  # the file is sound, but one of its parts, pages or frames has to be chosen
        return Unreadable(path, str(error))
    _refuse_unseen(job.reader, file)
    device = _own_device(job.device or os.environ.get("PIXFUSE_DEVICE") or "cpu", worker)
    values = (file.image.to(device), *job.numbers)
    result = _core.run_expression(job.source, values, None, None, None)
    return result if isinstance(result, Stats) else _Counts(result[0], result[1].dtype)


def _measure_group(job: _Job, paths: list[str], worker: object) -> list[Any]:
    """A result for each file, or None where it was added to an earlier file's.

    Histograms are large, and their sum is exact in any order, so they are added here. The floats of
    `Stats` would depend on how the files were grouped.
    """
    results: list[Any] = []
    first = None  # the index of the first histogram
    for path in paths:
        try:
            result = _measure(job, path, worker)
        except Exception as error:
            error.add_note(f"while measuring {path!r}")
            raise
        if isinstance(result, _Counts) and first is None:
            first = len(results)
        elif isinstance(result, _Counts) and first is not None:
            with contextlib.suppress(ValueError):  # _gather reports a mismatch, with the path
                results[first], result = _add_counts(results[first], result), None
        results.append(result)
    return results


@functools.cache
def _own_device(name: str, worker: object) -> str:
    """Numbered workers take turns among the GPUs of a kind, unless one was named."""
    if name not in ("cuda", "opencl") or not isinstance(worker, int):
        return name
    usable = [each.name for each in devices() if each.usable and each.name.startswith(name)]
    return usable[worker % len(usable)] if usable else name


# ---- All the files ----


@contextlib.contextmanager
def _reporter(progress: Progress) -> Iterator[Callable[[int, int | None], object]]:
    if callable(progress):
        yield progress
        return
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    line, due = "", 0.0

    def show(done: int, total: int | None) -> None:
        nonlocal line, due
        line = f"\r{done} files" if total is None else f"\r{done} of {total} files"
        if progress and time.monotonic() >= due:
            due = time.monotonic() + 0.1
            print(line, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if progress and line:
            print(line, file=sys.stderr)


def _gather(
    job: _Job,
    merge: Callable[[Any, Any], Any],
    paths: Iterable[Path],
    client: Any,
    progress: Progress,
) -> tuple[Any, int, list[Unreadable]]:
    """The merged result, how many files it covers, and those that it does not."""
    if isinstance(paths, str | bytes | os.PathLike):
        raise TypeError("`paths` is one path; pass a list, such as sorted(folder.glob('*.png'))")
    expected = len(paths) if isinstance(paths, Sized) else None
    total, files, unreadable = None, 0, []
    measure, names = functools.partial(_measure_group, job), map(os.fsdecode, paths)
    results = on_threads(measure, names) if client is None else on_cluster(measure, names, client)
    with _reporter(progress) as report, contextlib.closing(results):
        for path, result in results:
            if isinstance(result, Unreadable):
                unreadable.append(result)
            else:
                try:
                    if result is not None:
                        total = result if total is None else merge(total, result)
                except ValueError as error:
                    raise ValueError(f"{path!r}: {error}") from None
                files += 1
            report(files + len(unreadable), expected)

    if unreadable:
        shown = ", ".join(repr(each.reason) for each in unreadable[:3])
        what = f"{len(unreadable)} of {files + len(unreadable)} files could not be read: {shown}"
        if total is None:
            raise OSError(what)
        warnings.warn(f"{what}; the result's `unreadable` lists them all", stacklevel=3)
    if total is None:
        raise ValueError("`paths` is empty, so there is nothing to measure")
    return total, files, unreadable
