"""The sweep covers every operation, and its contestants do the same jobs. No time is asserted."""

import ctypes
import importlib.util
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bench.library import View, build_folder
from bench.sweep import check, report, spelling, table
from bench.sweep.cases import ALL, Case, Row
from bench.sweep.figures import Figures, Key, Result
from bench.sweep.from_c import native
from bench.sweep.operations import OPERATIONS
from bench.sweep.ours import BUILD_VARIABLE, Pixfuse
from bench.sweep.race import Race, Side

ROOT = Path(__file__).parents[2]


def sweep(*arguments):
    command = [sys.executable, "-m", "bench", "sweep", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def swept(folder, *arguments):
    done = sweep("--sizes", "224", "--rounds", "1", "--output", folder / "out.json", *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return Figures.load(folder / "out.json")


def test_every_operation_has_a_row():
    assert table.operations_without_a_row() == [], "add rows to bench/sweep/operations.py"
    assert all(row in table.rows() for row in OPERATIONS), "a row is named after no operation"


def test_a_row_leaves_out_only_formats_that_its_operation_refuses(monkeypatch):
    monkeypatch.setenv(BUILD_VARIABLE, str(build_folder()))
    ours = Pixfuse("cpu")
    taken = []
    for row in (row for row in OPERATIONS if row.name in table.groups()):
        for name in set(ALL.split()) - set(row.formats.split()):
            try:
                ours.output_of(Case(replace(row, formats=name), name, "224"))
                taken.append((row.name, name))
            except RuntimeError:
                pass
    ours.release()
    assert taken == []


def test_the_description_of_an_image_has_the_size_that_it_has_in_c():
    assert ctypes.sizeof(View) == native().pxf_bench_image_size()


@pytest.mark.parametrize(
    ("peer", "module"),
    [("NumPy", "numpy"), ("OpenCV", "cv2"), ("C", "ctypes"), ("PyTorch", "torch")],
)
def test_every_way_of_a_peer_gives_our_result(tmp_path, peer, module):
    if not importlib.util.find_spec(module):
        pytest.skip(f"{peer} is not installed")
    results = swept(tmp_path, "--peers", peer, "--interfaces", "c").results
    assert {key: result.errors for key, result in results.items() if result.errors} == {}
    assert any(peer in result.us for result in results.values())


def test_python_the_steps_and_another_build_give_the_same_results(tmp_path):
    results = swept(tmp_path, "--peers", "none", "--against", build_folder()).results
    assert {key.row for key in results} == {row.name for row in table.rows()}
    for key, result in results.items():
        has_steps = key.row.startswith("chain.") and key.interface == "c"
        assert result.us.keys() == {"pixfuse", "other", "copy", *["steps"] * has_steps}, key
        assert (result.errors, result.notes) == ({}, {}), key


def test_a_row_that_fails_costs_no_other_row():
    side = Side("pixfuse", "cpu", patience=120, build=build_folder())
    race = Race("cpu", [side], ["c"], rounds=1)
    try:
        (refused,) = race.run(Case(Row("wrong", "a << 2"), "f32", "224")).values()
        (timed,) = race.run(Case(Row("right", "a * 2"), "f32", "224")).values()
    finally:
        side.stop()
    assert (refused.us, list(refused.errors)) == ({}, ["pixfuse"])
    assert (timed.us.keys(), timed.errors) == ({"pixfuse", "copy"}, {})


def test_a_chain_is_split_at_each_image():
    steps = spelling.steps("d = a - a.min(); (d * (2 / d.max())).abs().mean()", ["a"])
    assert list(steps.values()) == [
        "a - a.min()",
        "step0 * (2 / step0.max())",
        "step1.abs()",
        "step2.mean()",
    ]


def test_a_less_exact_result_gets_a_note_and_a_wrong_one_is_refused():
    ours = np.random.default_rng(0).integers(1, 256, 1000)
    assert check.compare(ours, ours.astype(np.float32)) == ""
    assert check.compare(ours, ours - 1).startswith("off by 0.")
    assert check.compare(ours, ours[::-1], note="another filter") == "another filter"
    for wrong, note in ((ours[::-1], ""), (ours[1:], ""), (ours * 2, "x"), (ours * np.nan, "x")):
        with pytest.raises(check.Differs):
            check.compare(ours, wrong, note)


def test_saved_figures_are_compared_and_the_worst_row_comes_first(tmp_path):
    add, pad = Key("add", "u8", "1080p", "c"), Key("pad", "u8", "1080p", "c")
    for name, times in (("old", (10, 10)), ("new", (5, 20))):
        results = [Result({"pixfuse": us, "OpenCV": 40, "NumPy": 15}) for us in times]
        Figures("cpu", {}, dict(zip((add, pad), results, strict=True))).save(tmp_path / name)
    lines = sweep("--show", tmp_path / "new", "--against", tmp_path / "old").stdout.splitlines()
    assert lines[2].split() == [*pad, "20.0", "0.50×", "0.75×", "NumPy", "15.0"]
    assert "Geometric mean against the best peer: 1.50× (1080p from c 1.50×)" in lines
    verdicts = [line.split()[0] for line in lines[-3:]]
    assert verdicts == ["MISSED", "met", "MISSED"]


def test_a_target_that_no_row_bears_on_has_no_verdict():
    figures = Figures("cuda", {}, {Key("add", "u8", "4K", "c"): Result({"pixfuse": 1})})
    assert list(report.verdicts(figures)) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("--ops blur_x", "matches none of"), ("--against nowhere", "neither a build folder")],
)
def test_a_mistake_is_named(arguments, cause):
    done = sweep(*arguments.split())
    assert done.returncode == 2
    assert cause in done.stderr
