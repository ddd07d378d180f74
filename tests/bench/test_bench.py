"""The benchmark reports truthfully. Nothing here asserts a time."""

import importlib.util
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bench import check, data, jobs, networks, targets, timing
from bench.__main__ import SUITES, rows_of
from bench.cases import Case, Size
from bench.channels import BANDS, SEGMENTS
from bench.filters import FAMILIES, FILTERS
from bench.geometry import ON_PHOTOS, ROTATIONS
from bench.peers.pixfuse import Pixfuse
from bench.recipes import Crop
from bench.report import Row
from bench.suites import chains
from bench.suites.run import Run
from bench.team import Entry, Team, Worker
from bench.worker import Missing

ROOT = Path(__file__).parents[2]
BRIEF = timing.Effort(rotation_bytes=2**20, rounds=1, seconds=0.01)


def bench(*arguments):
    command = [sys.executable, "-m", "bench", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def worker(name, on_photos=False):
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    return Worker(Entry(name, "cpu", 1, on_photos), patience=120, environment={"PYTHONPATH": path})


def test_json_rows_name_absent_peers_and_checked_ones():
    options = "--device cpu --threads 1 --quick --json --jobs max_and_sum --peers numpy,cupy"
    done = bench(*options.split())
    assert done.returncode == 0, done.stderr
    copy, row = map(json.loads, done.stdout.splitlines())
    assert copy["job"] == "copy"
    assert (row["job"], row["size"], row["device"]) == ("max and sum", "4K", "cpu")
    assert row["ratio"] == row["peers_us"]["NumPy"] / row["ours_us"]
    assert row["agrees"] == {"NumPy": True}
    assert row["peers_us"]["CuPy"] is None
    assert row["missing"] == {"CuPy": "absent"}
    assert (row["target"], row["met"]) == (None, None)


def test_files_are_compared_by_their_pixels_and_sizes():
    options = "--device cpu --quick --json --jobs load_tif,save_jpg --sizes 640x480 --peers opencv"
    done = bench(*options.split())
    assert done.returncode == 0, done.stderr
    rows = {row["job"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert rows["load tif depth u16"]["agrees"] == {"OpenCV": True}
    saved = rows["save jpg photo"]
    assert saved["figures"]["OpenCV KiB"] == pytest.approx(saved["figures"]["pixfuse KiB"], 0.01)
    assert saved["ratio"] == saved["peers_us"]["OpenCV"] / saved["ours_us"]
    assert rows["$ save jpg photo"]["ours_us"] > 0


@pytest.mark.parametrize("size", [jobs.SMALL.odd(), jobs.SMALL.crop()], ids=lambda size: size.name)
def test_pixfuse_and_numpy_agree(size):
    compared = 0
    with worker("pixfuse") as ours, worker("NumPy") as theirs:
        for case in (way for job in jobs.JOBS for way in Case(job, size).ways):
            job = case.job
            reference = theirs.call(timing.measure, case, BRIEF, False)
            if reference != Missing("unsupported"):
                result = ours.call(timing.measure, Case(job, size), BRIEF, False)
                assert isinstance(result, timing.Timing), (job.name, result)
                assert check.disagreement(case, result.digest, reference.digest) is None, job.name
                compared += 1
    assert compared == 20


@pytest.mark.parametrize(
    ("peer", "module", "count"), [("OpenCV", "cv2", 6), ("PyTorch", "torchvision", 13)]
)
def test_the_peers_agree_on_depth_frames_and_model_inputs(peer, module, count):
    if not importlib.util.find_spec(module):
        pytest.skip(f"needs {module}")
    size = jobs.FULL_HD
    two_frames = replace(jobs.LETTERBOX.output, size=Size("", 640, 640, 2))
    cases = [
        Case(replace(jobs.LETTERBOX, output=two_frames), replace(size, batch=2)),
        Case(jobs.CROPS, size),
        *(Case(job, jobs.SMALL) for job in (jobs.DEPTH_SCORES, jobs.LIDAR_SCORES)),
        *(Case(job, job.sizes[0] if job.name == "pad" else jobs.SMALL) for job in jobs.OTHERS),
    ]
    compared = 0
    with worker("pixfuse") as ours, worker(peer) as theirs:
        for case in cases:
            digest = ours.call(digest_of, case)[0]
            for way in case.ways:
                if (reference := theirs.call(digest_of, way)) != Missing("unsupported"):
                    assert check.disagreement(case, digest, *reference) is None, way.key
                    compared += 1
    assert compared == count


@pytest.mark.parametrize(
    ("peer", "module", "count"),
    [
        ("OpenCV", "cv2", 37),
        ("PyTorch", "torch", 47),
        ("kornia", "kornia", 24),
        ("scikit-image", "skimage", 4),
    ],
)
def test_the_peers_agree_on_every_filter(peer, module, count):
    if not importlib.util.find_spec(module):
        pytest.skip(f"needs {module}")
    compared = 0
    with worker("pixfuse") as ours, worker(peer) as theirs:
        for job in FILTERS:
            for size in job.sizes:
                case = Case(job, size.over(20) if size.name != "odd" else Size("odd", 191, 60))
                digest, _ = ours.call(digest_of, case)
                assert np.nanstd(digest) > 0, f"{job.name} would agree with a blank image"
                for way in case.ways:
                    if (reference := theirs.call(digest_of, way)) != Missing("unsupported"):
                        assert not isinstance(reference, Missing), (job.name, way.way)
                        difference = check.disagreement(case, digest, *reference)
                        assert difference is None, (job.name, way.way)
                        compared += 1
    assert compared == count


@pytest.mark.parametrize(
    ("peer", "module", "count"), [("NumPy", "numpy", 16), ("PyTorch", "torch", 27)]
)
def test_the_peers_agree_on_many_channels(peer, module, count):
    if not importlib.util.find_spec(module):
        pytest.skip(f"needs {module}")
    cases = [Case(job, Size("", 37, 20)) for job in BANDS]
    for job in SEGMENTS:
        labels = replace(job.output, size=job.output.size.over(8))
        cases.append(Case(replace(job, output=labels), job.sizes[0].over(8)))
    compared = 0
    with worker("pixfuse") as ours, worker(peer) as theirs:
        for case in cases:
            digest, _ = ours.call(digest_of, case)
            for way in case.ways:
                if (reference := theirs.call(digest_of, way)) != Missing("unsupported"):
                    assert check.disagreement(case, digest, *reference) is None, way.key
                    compared += 1
    assert compared == count


def count_agreements(cases, peers, on_photos=False):
    """Of each peer's ways with ours. Any that differs fails the test."""
    with worker("pixfuse", on_photos) as ours:
        digests = [ours.call(digest_of, case)[0] for case in cases]
    counts = dict.fromkeys(peers, 0)
    for peer in peers:
        with worker(peer, on_photos) as theirs:
            for case, digest in zip(cases, digests, strict=True):
                for way in case.ways:
                    if (reference := theirs.call(digest_of, way)) != Missing("unsupported"):
                        difference = check.disagreement(case, digest, *reference)
                        assert difference is None, (peer, case.job.name, way.way)
                        counts[peer] += 1
    return counts


def test_the_peers_agree_on_rotations():
    if not importlib.util.find_spec("cv2") or not importlib.util.find_spec("torch"):
        pytest.skip("needs OpenCV and PyTorch")
    cases = [Case(job, jobs.SMALL) for job in ROTATIONS]
    assert count_agreements(cases, ["OpenCV", "PyTorch"]) == {"OpenCV": 2, "PyTorch": 4}


def test_the_peers_follow_each_recipe_as_we_do():
    if not importlib.util.find_spec("cv2") or not importlib.util.find_spec("torchvision"):
        pytest.skip("needs OpenCV and torchvision")
    cases = [Case(job, replace(job.sizes[0], batch=3)) for job in ON_PHOTOS]
    counts = count_agreements(cases, ["OpenCV", "torchvision"], on_photos=True)
    assert counts == {"OpenCV": 6, "torchvision": 12}


def sizes_of_calls(contestant, case):
    with contestant.loaded(case, slots=2):
        return [tuple(photo.shape for photo in photos) for photos in contestant.lists]


def test_no_two_calls_get_the_same_sizes():
    if not importlib.util.find_spec("cv2"):
        pytest.skip("needs OpenCV")
    with worker("OpenCV", on_photos=True) as peer:
        calls = peer.call(sizes_of_calls, Case(ON_PHOTOS[1], Size("", 50, 40, 16)))
    assert len(set(calls)) == len(calls)
    assert {sizes.count((4320, 7680, 3)) for sizes in calls} == {1}


def test_the_peers_boxes_have_torchvisions_distribution():
    v2 = pytest.importorskip("torchvision.transforms.v2")
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    photo, transform = torch.empty(3, 300, 625), v2.RandomResizedCrop(224)
    drawn = (transform.make_params([photo]) for _ in range(2000))
    theirs = [[box[name] for name in ("top", "left", "height", "width")] for box in drawn]
    ours = Crop(224).boxes(np.full((2000, 2), (300, 625)), np.random.default_rng(0))
    ours[:, 2:] -= ours[:, :2]
    assert np.allclose(ours.mean(0), np.mean(theirs, 0), rtol=0.1)


@pytest.mark.parametrize(("launches", "met"), [(4, True), (5, False), (None, None)])
def test_augment_must_keep_to_four_launches(launches, met):
    figures = {"launches": launches} if launches else {}
    row = Row("augment", "×256", "cuda", ours_us=100, peers_us={"CV-CUDA": 500}, figures=figures)
    targets.judge(row)
    assert row.met is met


@pytest.mark.parametrize("job", SEGMENTS, ids=lambda job: job.key)
def test_a_segmentation_needs_no_temporary(job):
    with worker("pixfuse") as ours:
        assert ours.call(Pixfuse.launches, Case(job, job.sizes[0])) == (1, 0)


def test_a_variant_of_a_filter_would_not_pass_for_the_filter():
    size = Size("", 96, 64)
    with worker("pixfuse") as ours:
        for job, *variants in FAMILIES.values():
            digest, _ = ours.call(digest_of, Case(job, size))
            for variant in variants:
                sampled_alike = replace(variant, filter=job.filter)
                other, _ = ours.call(digest_of, Case(sampled_alike, size))
                assert check.disagreement(Case(job, size), digest, other), variant.name


@pytest.mark.parametrize("table", [targets.CUDA, targets.CPU_ONE_THREAD])
def test_a_filter_has_one_target_for_its_four_rows(table):
    for family in FAMILIES.values():
        rows = [table[job.name, size.name] for job in family for size in job.sizes]
        assert rows == [rows[0]] * 4


def test_the_filters_have_their_own_peers():
    options = "--device cpu --threads 1 --quick --json --jobs clean_mask --peers numpy,cv-cuda"
    done = bench(*options.split())
    assert done.returncode == 0, done.stderr
    (row,) = map(json.loads, done.stdout.splitlines())
    assert (row["suite"], row["missing"]) == ("filters", {"CV-CUDA": "absent"})
    assert (row["target"], row["met"]) == ("at most 11% behind OpenCV", None)
    assert "launches" in row["figures"]


def test_a_fifth_of_the_depth_frame_is_holes():
    (image,) = Case(FILTERS[-1], jobs.SMALL).inputs
    assert round(100 * np.isnan(data.tile(image, 0)).mean()) == 20


@pytest.mark.parametrize("count", [9, 25])
def test_a_network_finds_the_median(count):
    taps = np.random.default_rng(0).random((count, 20_000))
    assert (networks.median(taps, np.minimum, np.maximum) == np.median(taps, 0)).all()


def digest_of(contestant, case):
    with contestant.loaded(case, slots=1):
        contestant.queue(1)
        return check.digest(case, contestant.results()), contestant.same_grid(case.job)


def test_a_peers_fastest_way_counts():
    options = "--device cpu --threads 1 --quick --json --jobs lidar_scores --peers numpy"
    done = bench(*options.split())
    assert done.returncode == 0, done.stderr
    row = json.loads(done.stdout.splitlines()[1])
    ways = [row["figures"][f"NumPy by {way}, µs"] for way in ("median", "partition")]
    assert row["peers_us"] == {"NumPy": min(ways)}
    assert round(row["figures"]["% of the truth valid"]) == 5
    assert (row["agrees"], row["target"]) == ({"NumPy": True}, "1× NumPy")


@pytest.mark.parametrize(
    ("figures", "met"),
    [
        ({"launches": 1, "temporaries": 0}, True),
        ({"launches": 2, "temporaries": 0}, False),
        ({"launches": 1, "temporaries": 1}, False),
        ({}, None),
    ],
)
def test_speed_alone_does_not_meet_a_target_of_one_launch(figures, met):
    peers_us = {"NPP": 150, "torch.compile": 150}
    row = Row("nv12 letterbox", "1080p", "cuda", ours_us=100, peers_us=peers_us, figures=figures)
    targets.judge(row)
    assert row.met == met


def test_launches_and_temporaries_are_counted():
    twice = replace(jobs.OTHERS[0], expression="a.fill_holes(2) - a.fill_holes(2).mean()")
    with worker("pixfuse") as ours:
        assert ours.call(Pixfuse.launches, Case(twice, jobs.SMALL)) == (2, 1)
        assert ours.call(Pixfuse.launches, Case(jobs.LETTERBOX, jobs.FRAMES)) == (1, 0)


def test_every_chain_runs():
    with worker("pixfuse") as ours:
        for case in {case for pair in chains.PAIRS for case in pair}:
            small = replace(case, size=replace(case.size, height=8))
            assert ours.call(timing.run_once, small) is None, case.job.expression


def crash(_contestant):
    os._exit(3)


def version(contestant):
    return contestant.version


def test_a_crash_costs_one_result():
    with worker("NumPy") as numpy:
        assert numpy.call(crash) == Missing("failed", "its process ended with status 3")
        assert numpy.call(version) == np.__version__


def test_an_error_in_a_suite_keeps_its_earlier_rows(monkeypatch):
    def rows(run):
        yield run.row("first", "4K")
        raise FileNotFoundError("strip")

    monkeypatch.setitem(SUITES, "broken", rows)
    run = Run(Team(BRIEF, patience=1, graphs=False), "cpu", [1], [], None, None)
    first, rest = rows_of("broken", run)
    assert (first.faulty, rest.faulty) == (False, True)
    assert rest.notes == {"pixfuse": "FileNotFoundError: strip"}


def test_wrong_results_are_caught():
    case = Case(jobs.ALL_STATS, jobs.UHD)
    ours = np.array([2.5, 1, -3, 8, 5_000_000, 6_000_000, 2e7, 7e3, 5e6])
    assert check.disagreement(case, ours, ours * [1 + 1e-6, *[1] * 8]) is None
    for index, wrong in (0, 2.501), (1, np.nan), (4, 5_000_001):
        theirs = ours.copy()
        theirs[index] = wrong
        assert f"[{index}]" in check.disagreement(case, ours, theirs)
    assert "number of results" in check.disagreement(case, ours, ours[1:])


@pytest.mark.parametrize(
    ("peers_us", "agrees", "met"),
    [
        ({"NPP": 800, "JAX": 120}, {}, True),
        ({"NPP": 799, "JAX": 120}, {}, False),
        ({"NPP": 800, "JAX": 119}, {}, False),
        ({"NPP": None, "JAX": 120}, {}, None),
        ({"NPP": 800, "JAX": 120}, {"JAX": False}, False),
    ],
)
def test_a_target_is_met_only_when_all_of_it_is(peers_us, agrees, met):
    row = Row("preprocess", "1080p", "cuda:0", ours_us=100, peers_us=peers_us, agrees=agrees)
    targets.judge(row)
    assert (row.target, row.met) == ("1.2× the best peer, 8× NPP", met)


@pytest.mark.parametrize(
    ("why", "cupy_us", "met"),
    [
        ("unsupported", 600, True),
        ("absent", 600, None),
        ("failed", 600, None),
        ("failed", 599, False),
    ],
)
def test_the_best_peer_may_be_one_that_did_not_run(why, cupy_us, met):
    peers_us = {"CuPy": cupy_us, "JAX": None}
    row = Row("median", "4K", "cuda:0", ours_us=100, peers_us=peers_us, missing={"JAX": why})
    targets.judge(row)
    assert row.met is met


@pytest.mark.parametrize(
    ("arguments", "cause"), [("--jobs mediam", "'mediam' is not one of"), ("--device tpu", "tpu")]
)
def test_a_mistake_is_named(arguments, cause):
    done = bench(*arguments.split())
    assert done.returncode == 2
    assert cause in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("votes", "faulty"),
    [([True, True, False], False), ([True, False], True), ([True, True, False, False], True)],
)
def test_one_peer_that_differs_is_outvoted_by_two(votes, faulty):
    agrees = {f"peer {i}": vote for i, vote in enumerate(votes)}
    assert Row("sum u8", "large", "cuda:0", ours_us=1, agrees=agrees).faulty == faulty
