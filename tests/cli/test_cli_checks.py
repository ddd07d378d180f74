"""Checks over many files: bad pixels, tolerances, pairs, lists, and jobs in parallel."""

import os
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    error,
    exr,
    line,
    lines,
    multipart_exr,
    noise,
    npy,
    parse_lines,
    pick,
    picture,
    plane,
    run,
    text,
)


def test_fail_on_names_the_first_hole_in_any_channel_of_any_part():
    aovs = {f"aov{i}": plane(i) for i in range(7)}
    aovs["aov5"][[1, 2], [3, 0]] = np.nan
    aovs["aov6"][2, 1] = -np.inf
    multipart_exr("x.exr", {"color": {"Y": plane(1)}, "extra": aovs})
    done = run("stats", "x.exr", "--fail-on", "nan,inf", "--json", status=1)
    assert done.stderr.decode().splitlines() == [
        "pixfuse: x.exr, part extra: channel aov5 has 2 NaN, first at (3, 1)",
        "pixfuse: x.exr, part extra: channel aov6 has 1 Inf, first at (1, 2)",
    ]
    extra = parse_lines(done.stdout)[1]
    assert extra["first_nan"][4:] == [[-1, -1], [3, 1], [-1, -1]]
    assert extra["first_inf"][6] == [1, 2]

    run("stats", "x.exr")
    run("stats", "x.exr", "--fail-on", "nan,inf", "--part", "color")
    run("stats", "x.exr", "--fail-on", "inf", "--part", "1", "--channels", "aov5")
    run("stats", "x.exr", "--fail-on", "nan", "--total-only", status=1)
    run("stats", "x.exr", "absent", "--fail-on", "nan", status=2)
    assert "nan,inf" in error("stats", "x.exr", "--fail-on", "nans")


def test_part_in_every_command():
    multipart_exr("a.exr", {"color": {"Y": plane(1)}, "depth": {"Z": plane(2)}})
    multipart_exr("b.exr", {"depth": {"Z": plane(2)}, "color": {"Y": plane(5)}})
    assert line("stats", "a.exr", "--part", "1")["part"] == "depth"
    assert line("info", "a.exr", "--part", "depth")["names"] == ["Z"]
    assert line("run", "(b - a).max()", "a.exr", "b.exr", "--part", "color") == [4]
    assert line("diff", "a.exr", "b.exr", "--part", "depth")["same"]
    assert "absent" in error("stats", "a.exr", "--part", "absent")


def test_channels_are_found_in_whichever_parts_have_them():
    color, depth = {"Y": plane(1)}, {"Z": plane(2)}
    multipart_exr("a.exr", {"color": color, "left": depth, "right": {"Z": plane(np.nan)}})
    found = lines("stats", "a.exr", "--channels", "Z", "--fail-on", "nan", status=1)
    assert [part["part"] for part in found] == ["left", "right"]
    assert len(lines("stats", "a.exr", "a.exr", "--channels", "Z", "--total-only")) == 2
    assert "'W'" in error("stats", "a.exr", "--channels", "W")
    assert "'W'" in error("stats", "a.exr", "--channels", "Z,W")
    assert "'Z'" in error("stats", "a.exr", "--channels", "Z", "--part", "color")

    multipart_exr("b.exr", {"color": {"Y": plane(5)}, "left": depth, "mask": color})
    found = lines("diff", "a.exr", "b.exr", "--channels", "Z", status=1)
    assert [pick(part, "part", "same") for part in found] == [["left", True], ["right", False]]
    multipart_exr("c.exr", {"color": color, "left": depth, "right": color})
    assert b"'Z'" in run("diff", "a.exr", "c.exr", "--channels", "Z", status=2).stderr
    assert "'W'" in error("diff", "a.exr", "a.exr", "--channels", "W")


def test_namesakes_say_why_they_have_no_partner():
    npy("a/x.npy", plane(1, "u1"))
    for name in "a/x.png", "b/x.pgm":
        picture(name, plane(1, "u1"))
    assert "extensions must match" in error("run", "a - b", "--pairs", "a", "b")
    assert "extensions must match" in lines("diff", "a", "b", status=1)[0]["reason"]


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_relative_tolerance_follows_b(dtype):
    files = npy("a.npy", [[100, 0]], dtype), npy("b.npy", [[200, 1]], dtype)
    run("diff", *files, "--relative", "0.5", "--tolerance", "0.5")
    assert line("diff", *files, "--relative", "0.5", status=1)["differing"] == 1
    run("diff", *reversed(files), "--relative", "0.5", "--tolerance", "1", status=1)


def test_share_and_hard_tolerance():
    b = np.zeros((100, 100))
    b[0, :29] = 3
    files = npy("a.npy", b * 0), npy("b.npy", b)
    run("diff", *files, "--max-differing", "0.29%")
    run("diff", *files, "--max-differing", "0.28%", status=1)
    run("diff", *files, "--max-differing", "100%", "--hard-tolerance", "3")
    run("diff", *files, "--max-differing", "100%", "--hard-tolerance", "2.9", status=1)
    run("diff", *files, "--tolerance", "9", "--hard-tolerance", "2.9", status=1)
    for wrong in "%", "101%", "0,1%", "0.1":
        assert "--max-differing" in error("diff", *files, "--max-differing", wrong)


def test_recursive():
    names = ["in/a.npy", "in/a/x.npy", "in/b/c/x.npy"]
    for name in names:
        npy(name, plane(1, "u1"))
    os.symlink("..", "in/a/loop")
    assert [found["file"] for found in lines("stats", "in", "--recursive")] == names
    assert "--recursive" in error("stats", "in/b")
    run("run", "a", "--each", "in", "-r", "-o", "out/{folder}/{stem}.png")
    assert [pair["file"] for pair in lines("diff", "in", "out", "-r")] == names


@pytest.mark.parametrize(
    "listing", ["{}\n{}\n", "{}\r\n\r\n{}", "{}\r{}\r", "{} \t\n{} ", "\ufeff{}\n \n{}\n"]
)
def test_files_from(listing):
    names = [npy("b é.npy", plane(1)), npy("-a.npy ", plane(2))]
    Path("list").write_bytes(listing.format(*names).encode())
    assert [found["file"] for found in lines("stats", "--files-from", "list")] == names
    piped = Path("list").read_bytes()
    assert lines("run", "a.max()", "--each", "--files-from", "-", input=piped) == [[1], [2]]


def test_list_that_names_nothing_is_an_error():
    assert "no files" in error("stats", "--files-from", "-", input=b"\n")
    assert "UTF-16" in error("stats", "--files-from", "-", input="a.npy\n".encode("utf-16"))
    assert "absent" in error("stats", "--files-from", "absent")


def test_parallel_jobs_are_reported_in_order():
    for i in range(90):
        npy(f"in/{i:02}.npy", noise((600 if i % 9 == 0 else 2, 600), "f4", seed=i))
    alone = text("stats", "in", "--total", "--json", "--threads", "1")
    assert text("stats", "in", "--total", "--json", "--threads", "7") == alone
    assert text("stats", "in", "--total-only", "--json") == alone.splitlines(keepends=True)[-1]


def test_output_keeps_the_windows_and_names_of_an_exr():
    windows = {"dataWindow": ((5, -2), (8, 0)), "displayWindow": ((0, 0), (19, 9))}
    exr("x.exr", {"N.x": plane(1), "N.y": plane(2)}, **windows)
    fields = "names", "data_window", "display_window"
    run("run", "a * 2", "x.exr", "-o", "twice.exr")
    assert pick(line("info", "twice.exr"), *fields) == [
        ["N.x", "N.y"],
        [5, -2, 8, 0],
        [0, 0, 19, 9],
    ]
    run("diff", "x.exr", "twice.exr", "-o", "heat.exr", status=1)
    assert line("info", "heat.exr")["data_window"] == [5, -2, 8, 0]
    run("run", "a.resize(2, 2)", "x.exr", "-o", "small.exr")
    assert line("info", "small.exr")["data_window"] == [0, 0, 1, 1]


def test_pairs_and_their_average():
    for i in 1, 2:
        npy(f"a/{i}.npy", plane(10 * i))
        picture(f"b/{i}.png", plane(i, "u1"))
    arguments = "run", "((a - b).mean(), b.max())", "--pairs", "a/", "b/", "--average"
    assert lines(*arguments) == [[[9], [1]], [[18], [2]], [[13.5], [1.5]]]
    assert "average of 2:\n  (a - b).mean()  13.5\n" in text(*arguments)

    npy("b/3.npy", plane(3))
    assert b"b/3.npy has no partner" in run(*arguments, status=2).stderr


def test_average_needs_like_numbers():
    files = npy("a.npy", plane(1)), npy("b.npy", np.ones((2, 2, 3)))
    assert "a.argmax()" in error("run", "a.argmax()", "--each", *files, "--average")
    assert len(lines("run", "a.max()", "--each", *files, "--average", status=2)) == 2
    assert "--pairs" in error("run", "a.max()", "a.npy", "--average")


def test_layout():
    npy("x.npy", np.arange(8).reshape(2, 2, 2), "u1")
    assert line("run", "a.sum()", "x.npy") == [12, 16]
    assert line("run", "a.sum()", "x.npy", "--layout", "nhw") == [[6], [22]]
    assert "nhw" in error("stats", "x.npy", "--layout", "chw")
