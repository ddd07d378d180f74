"""stats and info, on small files whose figures are known."""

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
    plane,
    run,
    text,
)


def test_every_field():
    npy("x.npy", [[3, 1], [4, 0]], "u2")
    assert line("stats", "x.npy") == {
        "file": "x.npy",
        "part": 0,
        "width": 2,
        "height": 2,
        "channels": 1,
        "type": "u16",
        "names": ["Y"],
        "count": [4],
        "nan": [0],
        "inf": [0],
        "nonzero": [3],
        "sum": [8],
        "mean": [2],
        "std": [pytest.approx(2.5**0.5)],
        "min": [0],
        "max": [4],
        "argmin": [[1, 1]],
        "argmax": [[0, 1]],
        "l1": [8],
        "l2": [pytest.approx(26**0.5)],
        "linf": [4],
    }


def test_table():
    npy("x.npy", [[np.nan, 3, -np.inf, 1.5]], "f4")
    assert text("stats", "x.npy").splitlines() == [
        "x.npy: 4x1 f32",
        "     min  max  mean   std  count  nonzero  nan  inf  min at  max at",
        "  Y  1.5    3  2.25  0.75      2        4    1    1  (3, 0)  (1, 0)",
    ]


def test_nothing_to_count_is_null():
    found = line("stats", npy("x.npy", plane(np.nan)))
    assert pick(found, "count", "nan", "sum", "argmin") == [[0], [12], [0], [[-1, -1]]]
    assert pick(found, "mean", "std", "min", "max", "linf") == [[None]] * 5


def test_numbers_read_back_exactly():
    found = line("stats", npy("wide.npy", [[2**63 - 1, 2**53 + 1]], "i8"))
    assert pick(found, "min", "max", "linf") == [[2**53 + 1], [2**63 - 1], [2**63 - 1]]

    many = np.full((2049, 1025), 2**32 - 1, "u4")
    found = line("stats", npy("many.npy", many))
    assert found["sum"] == found["l1"] == [many.size * (2**32 - 1)]

    found = line("stats", npy("real.npy", [[0.1 + 0.2, 5e-324]]))
    assert pick(found, "min", "max") == [[5e-324], [0.1 + 0.2]]


def test_batch_is_pooled():
    batch = np.ones((3, 2, 2, 1), "u1")
    batch[2, 1, 0] = 9
    found = line("stats", npy("x.npy", batch))
    assert pick(found, "batch", "sum", "argmax", "argmax_image") == [3, [20], [[0, 1]], [2]]


def test_expression():
    npy("x.npy", [[0, 5000, 10000, 60000]], "u2")
    found = line("stats", "x.npy", "-e", "(a / 5000).keep(0.3, 8)")
    assert pick(found, "type", "count", "nan", "mean") == ["f32", [2], [2], [1.5]]
    found = line("stats", "x.npy", "-e", "-a.crop(1, 0, 1, 1).rgb()")
    assert pick(found, "width", "names", "min") == [1, ["R", "G", "B"], [-5000] * 3]
    assert "pixfuse run" in error("stats", "x.npy", "-e", "a.mean()")


def test_mistake_in_expression_is_reported_once():
    files = [npy(f"{i}.npy", plane(i)) for i in range(3)]
    assert error("stats", *files, "-e", "a.sqtr()").splitlines() == [
        "pixfuse: unknown operation 'sqtr'; did you mean 'sqrt'?",
        "    a.sqtr()",
        "      ^",
    ]


def test_total_is_that_of_all_samples():
    images = [noise((5 + i, 7, 3), "i2", seed=i) for i in range(3)]
    images[1][2, 3, 0] = 999
    *each, total = lines("stats", *(npy(f"{i}.npy", x) for i, x in enumerate(images)), "--total")
    together = np.concatenate([x.reshape(-1, 3) for x in images])
    assert len(each) == 3
    assert pick(total, "file", "files", "width") == [None, 3, None]
    assert total["sum"] == together.sum(0).tolist()
    assert total["std"] == pytest.approx(together.std(0), rel=1e-12)
    assert (total["argmax"][0], total["argmax_file"][0]) == ([3, 2], "1.npy")


@pytest.mark.parametrize("other", [plane(255, "u2"), np.full((3, 4, 3), 255, "u1")])
def test_total_of_unlike_files_is_an_error(other):
    files = npy("a.npy", plane(255, "u1")), npy("b.npy", other)
    done = run("stats", *files, "--total", "--json", status=2)
    assert b"convert" in done.stderr
    assert [found["file"] for found in parse_lines(done.stdout)] == ["a.npy", "b.npy"]
    assert lines("stats", *files, "--total", "-e", "a.convert(f32).rgb()")[-1]["count"] == [24] * 3


def test_every_channel_of_an_exr():
    channels = {f"aov{i:03}": plane(i) for i in range(103)} | {"R": plane(-1, "f2")}
    exr("x.exr", channels)
    found, _, total = lines("stats", "x.exr", "x.exr", "--total")
    assert found["channels"] == 104
    assert found["names"] == ["R", *list(channels)[:-1]]
    assert found["mean"] == total["mean"] == list(range(-1, 103))

    found = line("stats", "x.exr", "--channels", "aov077,R", "-e", "a * 2")
    assert pick(found, "names", "max") == [["aov077", "R"], [154, -2]]
    assert "absent" in error("stats", "x.exr", "--channels", "absent")
    found = line("stats", "x.exr", "--channels", "*", "-e", "a * 2")
    assert found["max"] == list(range(-2, 206, 2))


def test_every_part_of_an_exr():
    multipart_exr("x.exr", {"color": {"Y": plane(1)}, "depth": {"Z": plane(2)}})
    found = lines("stats", "x.exr", "x.exr", "--total")
    assert [pick(part, "file", "part", "sum") for part in found[2:]] == [
        ["x.exr", "color", [12]],
        ["x.exr", "depth", [24]],
        [None, "color", [24]],
        [None, "depth", [48]],
    ]


def test_explain_goes_to_standard_error():
    npy("x.npy", plane(1))
    explained = run("stats", "x.npy", "--explain")
    assert b"stage" in explained.stderr.lower()
    assert explained.stdout == run("stats", "x.npy").stdout


def test_info():
    npy("x.npy", np.zeros((2, 5, 7, 3), "i2"))
    found = line("info", "x.npy")
    assert pick(found, "format", "batch", "height", "width", "channels") == ["npy", 2, 5, 7, 3]
    assert text("info", "x.npy") == "x.npy: npy, 2 of 7x5 i16, channels R, G, B\n"

    multipart_exr("x.exr", {"color": {"Y": plane(1, "f2"), "Z": plane(1)}, "id": {"N": plane(2)}})
    first, second = line("info", "x.exr")["parts"]
    assert pick(first, "part", "names", "types") == ["color", ["Y", "Z"], ["f16", "f32"]]
    assert pick(second, "part", "data_window") == ["id", [0, 0, 3, 2]]
    assert "1 id: 4x3 f32, channel N" in text("info", "x.exr", "--channels", "Z,N")
    assert "absent" in error("info", "x.exr", "--channels", "absent")
