"""Whole data sets, against NumPy, on threads and on a cluster of real processes."""

import contextlib
import os
import pickle
import time

import dask
import numpy as np
import OpenEXR
import pixfuse as pf
import pytest
import tifffile
from distributed import Client, LocalCluster
from PIL import Image

EXPR = "metres = a / 1000; metres.keep(0.3, 8)"


@pytest.fixture
def frames(tmp_path):
    rng = np.random.default_rng(7)
    arrays = [rng.integers(0, 9000, (5 + i, 9), np.uint16) for i in range(30)]
    arrays[17][3, 4] = 60000
    paths = [tmp_path / f"{i}.npy" for i in range(30)]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    return paths, np.concatenate(arrays).ravel()


def test_stats_are_those_of_all_samples(frames):
    paths, samples = frames
    total = pickle.loads(pickle.dumps(pf.dataset.stats(paths)))
    assert (total.files, total.images, total.unreadable) == (30, 30, [])
    assert (int(total.count), int(total.sum)) == (samples.size, samples.sum())
    assert float(total.std) == pytest.approx(samples.std(), rel=1e-9)
    assert (total.argmax.tolist(), int(total.argmax_image)) == ([[4, 3]], 17)

    metres = samples.astype(np.float32) / 1000
    kept = metres[(metres >= np.float32(0.3)) & (metres <= 8)]
    total = pf.dataset.stats(iter(paths), EXPR)
    assert int(total.nan) == samples.size - kept.size
    assert float(total.mean) == pytest.approx(kept.mean(dtype=float), rel=1e-12)


@pytest.mark.parametrize("channels", [13, 224])
@pytest.mark.parametrize("extension", ["npy", "tif", "exr"])
def test_any_number_of_channels(channels, extension):
    batch = np.random.default_rng(3).integers(0, 100, (3, 5, 7, channels)).astype("f4")
    batch[2, 1, 4, -1] = 200
    paths = [f"{i}.{extension}" for i in range(3)]
    for path, array in zip(paths, batch, strict=True):
        pf.save(path, array)
    total = pickle.loads(pickle.dumps(pf.dataset.stats(paths)))
    assert total.sum.tolist() == batch.sum((0, 1, 2)).tolist()
    assert total.std.tolist() == pytest.approx(batch.astype("f8").std((0, 1, 2)))
    assert (total.argmax.tolist()[-1], total.argmax_image.tolist()[-1]) == ([4, 1], 2)
    counts = pf.dataset.histogram(paths, bins=4, lo=0, hi=256)
    assert counts.tolist() == [np.histogram(band, 4, (0, 256))[0].tolist() for band in batch.T]
    labels = pf.dataset.histogram(paths, "a.argmax(axis='channels')", bins=256, lo=0, hi=256)
    assert labels.tolist() == [np.bincount(batch.argmax(3).ravel(), minlength=256).tolist()]


def test_histograms_add_up(frames):
    paths, samples = frames
    counts = pickle.loads(pickle.dumps(pf.dataset.histogram(paths, bins=7, lo=100, hi=8000.5)))
    assert counts.tolist() == [np.histogram(samples, 7, (100, 8000.5))[0].tolist()]
    assert (counts.files, counts.unreadable) == (30, [])
    counts = pf.dataset.histogram(paths, "(a >> 8).cast(u8)")
    assert counts.tolist() == [np.bincount(samples >> 8, minlength=256).tolist()]


@pytest.mark.parametrize(
    "expr", ["t = a / 2\nt * 2", "a * 1.0  # as floats; (no change", "t = a / 1; t;\n"]
)
def test_any_expression_is_taken_as_it_is(frames, expr):
    paths, samples = frames
    assert float(pf.dataset.stats(paths, expr).sum) == samples.sum()
    counts = pf.dataset.histogram(paths, expr, bins=3, lo=0, hi=9000)
    assert counts.tolist() == [np.histogram(samples, 3, (0, 9000))[0].tolist()]


@pytest.mark.parametrize("measure", [pf.dataset.stats, pf.dataset.histogram])
def test_channels_and_parts_are_never_passed_over(measure):
    depth = np.arange(6, dtype=np.float32).reshape(2, 3)
    pf.save("a.exr", np.dstack([depth * 0, depth * 0, depth * 0, depth]), channels="R,G,B,Z")
    bins = {"bins": 2, "lo": 0, "hi": 8} if measure is pf.dataset.histogram else {}
    with pytest.raises(ValueError, match=r"(?s)4 channels, and only 3.*`channels`.*a\.exr"):
        measure(["a.exr"], **bins)
    total = measure(["a.exr"], channels=["Z"], **bins)
    assert total.tolist() == [[4, 2]] if bins else total.sum.tolist() == [15]
    total = measure(["a.exr"], channels="*", **bins)
    assert total.tolist()[3] == [4, 2] if bins else total.sum.tolist() == [0, 0, 0, 15]

    page = np.zeros((2, 2), np.uint8)
    tifffile.imwrite("pages.tif", page)
    tifffile.imwrite("pages.tif", np.ones((3, 3), np.uint8), append=True)
    frames = [Image.fromarray(page + i) for i in range(2)]
    frames[0].save("frames.png", save_all=True, append_images=frames[1:])
    for path in "pages.tif", "frames.png":
        with pytest.raises(ValueError, match="`part`"):
            measure([path])
        assert measure([path], part=0).files == 1
    with pytest.raises(ValueError, match="`layout`"):
        measure(["a.exr"], layout="chw")


def test_every_page_is_measured():
    pages = np.ones((3, 2, 5), np.float32)
    pages[2, 1, 4] = np.nan
    tifffile.imwrite("pages.tif", pages, photometric="minisblack")
    total = pf.dataset.stats(["pages.tif"])
    assert (total.files, total.images, int(total.count), int(total.nan)) == (1, 3, 29, 1)
    assert pf.dataset.histogram(["pages.tif"], bins=1, lo=0, hi=2).tolist() == [[29]]
    assert int(pf.dataset.stats(["pages.tif"], part=2).count) == 9

    np.save("one.npy", pages[0])
    assert pf.dataset.stats(["one.npy", "pages.tif"]).images == 4
    assert pf.dataset.histogram(["pages.tif", "one.npy"], bins=1, lo=0, hi=2).tolist() == [[39]]


def test_nodata_is_counted_only_when_raw():
    gdal_nodata = (42113, "s", 0, "-1", True)
    tifffile.imwrite("dem.tif", np.array([[-1, 100, 200]], np.int16), extratags=[gdal_nodata])
    assert float(pf.dataset.stats(["dem.tif"]).mean) == 150
    assert int(pf.dataset.stats(["dem.tif"], raw=True).sum) == 299
    assert pf.dataset.histogram(["dem.tif"], bins=1, lo=-5, hi=300, raw=True).tolist() == [[3]]
    with pytest.raises(OSError, match="level"):
        pf.dataset.stats(["dem.tif"], level=1)


def test_a_part_is_chosen():
    header = {"type": OpenEXR.scanlineimage, "compression": OpenEXR.NO_COMPRESSION}
    parts = [
        OpenEXR.Part(dict(header), {"Z": np.full((2, 3), depth, np.float32)}, name)
        for name, depth in (("left", 1), ("right", 2))
    ]
    OpenEXR.File(parts).write("eyes.exr")
    with pytest.raises(ValueError, match=r"2 parts.*`part`"):
        pf.dataset.stats(["eyes.exr"])
    assert [float(pf.dataset.stats(["eyes.exr"], part=p).sum) for p in (0, "right")] == [6, 12]


def test_a_batch_counts_as_its_images():
    np.save("batch.npy", np.arange(24, dtype=np.uint8).reshape(3, 2, 2, 2))
    total = pf.dataset.stats(["batch.npy"])
    assert (total.files, total.images, total.max.tolist()) == (1, 3, [22, 23])
    assert pf.dataset.histogram(["batch.npy"]).shape == (2, 256)
    np.save("nhw.npy", np.ones((3, 2, 7), np.uint8))
    total = pf.dataset.stats(["nhw.npy"])
    assert (total.images, total.sum.tolist()) == (1, [6] * 7)
    total = pf.dataset.stats(["nhw.npy"], layout="nhw")
    assert (total.images, total.sum.tolist()) == (3, [42])


def test_histograms_of_two_types_are_not_added(frames):
    np.save("bytes.npy", np.zeros((2, 2), np.uint8))
    paths = [frames[0][0], "bytes.npy"]
    with pytest.raises(ValueError, match="1 x u8 to one of 1 x u16"):
        pf.dataset.histogram(paths, bins=2, lo=0, hi=256)
    assert pf.dataset.histogram(paths, "a.convert(f32)", bins=2, lo=0, hi=1).files == 2


def test_unreadable_files_are_listed_with_a_warning(frames):
    paths, _ = frames
    paths[1].write_bytes(paths[1].read_bytes()[:-5])
    with pytest.warns(UserWarning, match="2 of 4 files could not be read"):
        total = pickle.loads(pickle.dumps(pf.dataset.stats([*paths[:3], "absent.png"])))
    assert [each.path for each in total.unreadable] == [str(paths[1]), "absent.png"]
    assert "No such file" in total.unreadable[1].reason
    assert total.asdict() == pf.dataset.stats([paths[0], paths[2]]).asdict()


@pytest.mark.parametrize("measure", [pf.dataset.stats, pf.dataset.histogram])
def test_mistakes_raise(frames, measure):
    paths, _ = frames
    np.save("bytes.npy", np.zeros((2, 2), np.uint8))
    with pytest.raises(ValueError, match=r"bytes\.npy.*convert"):
        measure([paths[0], "bytes.npy"])
    with pytest.raises(ValueError, match=r"(?m)^ *a\.kep\(0, 1\)$"):
        measure(paths, "a.kep(0, 1)")
    for expr in "a.mean()", "a, a":
        with pytest.raises(ValueError, match="`expr` must give one image"):
            measure(paths, expr)
    with pytest.raises(TypeError, match="`expr` must be text"):
        measure(paths, lambda a: a)
    with pytest.raises((ValueError, pf.DeviceError), match="abacus"):
        measure(paths, device="abacus")
    with pytest.raises(OSError, match=r"absent\.png"):
        measure(["absent.png"])
    with pytest.raises(ValueError, match="empty"):
        measure([])
    with pytest.raises(TypeError, match="list"):
        measure(paths[0])


def test_progress_and_how_far_ahead_it_reads(frames, capsys):
    paths, _ = frames
    pf.dataset.stats(paths)
    assert capsys.readouterr().err == ""
    pf.dataset.stats(paths, progress=True)
    assert capsys.readouterr().err.endswith("\r30 of 30 files\n")

    window = 4 * len(os.sched_getaffinity(0))
    done = [0]

    def many():
        for taken in range(3 * window):
            assert taken - done[-1] <= window
            yield paths[0]

    pf.dataset.stats(many(), progress=lambda count, _: done.append(count))
    assert done == list(range(3 * window + 1))


@contextlib.contextmanager
def local_cluster(folder, workers, processes=True):
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    options |= {"local_directory": folder, "processes": processes}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_files_go_to_a_cluster_in_groups(frames, tmp_path, monkeypatch):
    paths = frames[0] * 20
    np.save("bytes.npy", np.zeros((2, 2), np.uint8))
    with local_cluster(tmp_path, 2, processes=False) as client:
        tasks, submit = [], client.submit
        monkeypatch.setattr(client, "submit", lambda *a, **k: tasks.append(1) or submit(*a, **k))
        monkeypatch.setattr("pixfuse._workers._TASK_SECONDS", 1e6)  # however slow this machine is
        total = pf.dataset.stats(iter(paths), EXPR, client)
        assert len(tasks) < len(paths) / 10
        assert total.asdict() == pf.dataset.stats(paths, EXPR).asdict()

        bins = {"bins": 9, "lo": 0, "hi": 8000}
        with pytest.warns(UserWarning, match="1 of 601"):
            counts = pf.dataset.histogram(
                [*paths[:-9], "absent", *paths[-9:]], None, client, **bins
            )
        assert counts.tolist() == pf.dataset.histogram(paths, **bins).tolist()
        assert counts.files == len(paths)
        with pytest.raises(ValueError, match=r"bytes\.npy.*convert"):
            pf.dataset.histogram([*paths, "bytes.npy", *paths[:3]], None, client, **bins)


def test_an_adaptive_cluster_sees_enough_work_to_grow(frames, tmp_path, monkeypatch):
    read = pf.dataset.Reader.read
    monkeypatch.setattr(pf.dataset.Reader, "read", lambda *a: time.sleep(0.4) or read(*a))

    class EnoughError(Exception):
        pass

    def stop_if_it_would_grow(done, _):
        if client.sync(client.scheduler.adaptive_target) > 1:
            raise EnoughError
        assert done < 10

    with local_cluster(tmp_path, 1, processes=False) as client, pytest.raises(EnoughError):
        pf.dataset.stats(frames[0] * 10, client=client, progress=stop_if_it_would_grow)


def test_files_that_a_worker_cannot_see_are_read_by_another(frames, tmp_path):
    names = [path.name for path in frames[0]] * 4
    (tmp_path / "empty").mkdir()
    with local_cluster(tmp_path, 3) as client:
        sighted, *blind = client.nthreads()
        client.run(os.chdir, tmp_path, workers=[sighted])
        client.run(os.chdir, tmp_path / "empty", workers=blind)
        with pytest.warns(UserWarning, match="1 of 121"):
            total = pf.dataset.stats([*names, "absent.png"], EXPR, client)
    assert [each.path for each in total.unreadable] == ["absent.png"]
    assert total.asdict() == pf.dataset.stats(frames[0] * 4, EXPR).asdict()


def test_a_file_that_kills_workers_does_not_take_its_group_along(frames, tmp_path):
    def die_at_fatal():
        read = pf.dataset.Reader.read
        pf.dataset.Reader.read = lambda r, path: os._exit(1) if path == "fatal" else read(r, path)

    paths = frames[0] * 4
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        local_cluster(tmp_path, 1) as client,
    ):
        client.register_worker_callbacks(die_at_fatal)
        with pytest.warns(UserWarning, match="1 of 121.*died"):
            total = pf.dataset.stats([*paths[:-20], "fatal", *paths[-20:]], EXPR, client)
    assert total.asdict() == pf.dataset.stats(paths, EXPR).asdict()


def test_a_cluster_gives_the_same_numbers_though_a_worker_dies(frames, tmp_path):
    paths, _ = frames
    with local_cluster(tmp_path, 2) as client:
        before = client.run(os.getpid)
        victim = min(before)

        def kill_one(done, _):
            if done == 10:
                os.kill(before[victim], 9)

        with pytest.warns(UserWarning, match="1 of 31"):
            total = pf.dataset.stats([*paths, "absent.png"], EXPR, client, progress=kill_one)
        assert total.asdict() == pf.dataset.stats(paths, EXPR).asdict()
        assert (total.files, [each.path for each in total.unreadable]) == (30, ["absent.png"])
        assert victim not in client.nthreads()

        bins = {"bins": 9, "lo": 0, "hi": 8}
        counts = pf.dataset.histogram(paths, EXPR, client, **bins)
        assert counts.tolist() == pf.dataset.histogram(paths, EXPR, **bins).tolist()

        # The device is the worker's own setting, and not this process's.
        client.wait_for_workers(2)
        client.run(lambda: os.environ.update(PIXFUSE_DEVICE="abacus"))
        with pytest.raises((ValueError, pf.DeviceError), match="abacus"):
            pf.dataset.stats(paths, client=client)


def test_formats_that_are_only_read(tmp_path):
    frames = [Image.new("RGB", (9, 4), (i, 7, 9)) for i in range(3)]
    frames[0].save(tmp_path / "a.bmp")
    for name in "b.gif", "c.webp":
        frames[1].save(tmp_path / name, save_all=True, append_images=frames[2:], lossless=True)
    (tmp_path / "d.hdr").write_bytes(b"#?RADIANCE\n\n-Y 1 +X 1\n\x80\x40\x20\x81")
    total = pf.dataset.stats(sorted(tmp_path.glob("[abc].*")))
    assert (total.files, total.images, total.sum.tolist()) == (3, 5, [6 * 36, 35 * 36, 45 * 36])
    assert pf.dataset.stats([tmp_path / "d.hdr"]).sum.tolist() == [1, 0.5, 0.25]
    assert pf.load(tmp_path / "d.hdr").linear
