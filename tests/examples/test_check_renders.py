"""examples/check_renders.sh on real renders, against the same checks in NumPy."""

import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import OpenEXR
import pytest
from examples_support import read, run

FRAME = "shot/frame.exr"


def channels_of(path):
    file = OpenEXR.File(str(path), separate_channels=True)
    return {name: channel.pixels.astype("f4") for name, channel in file.channels().items()}


@pytest.fixture
def check(tmp_path):
    for folder in "renders", "golden":
        (tmp_path / folder / FRAME).parent.mkdir(parents=True)
    return lambda: run("check_renders.sh", *(tmp_path / f for f in ("renders", "golden", "report")))


@pytest.mark.parametrize("name", ["BrightRingsNanInf.exr", "AllHalfValues.exr", "t08.exr"])
def test_bad_pixels(name, check, data, tmp_path):
    for folder in "renders", "golden":
        shutil.copy(data / "exr" / name, tmp_path / folder / FRAME)
    expected = set()
    for channel, pixels in channels_of(data / "exr" / name).items():
        for kind, bad in ("NaN", np.isnan(pixels)), ("Inf", np.isinf(pixels)):
            for y, x in np.argwhere(bad)[:1]:
                expected.add(f"{channel} has {bad.sum()} {kind}, first at ({x}, {y})")

    done = check()
    assert set(re.findall(rf"{FRAME}: channel (.*)", done.stderr)) == expected
    assert done.returncode == (name != "t08.exr")


def test_every_part_is_covered(check, data, tmp_path):
    source = data / "exr/multipart.0001.exr"
    for folder in "renders", "golden":
        shutil.copy(source, tmp_path / folder / FRAME)
    done = check()
    assert done.returncode == 0
    parts = [part.name() for part in OpenEXR.File(str(source), header_only=True).parts]
    assert re.findall(r"part (\S+): same", done.stdout) == parts
    with (tmp_path / "report/stats.jsonl").open() as lines:
        assert [json.loads(line)["part"] for line in lines] == parts


@pytest.mark.parametrize(
    ("share", "error", "status"),
    [(0, 0, 0), (0.0005, 0.3, 0), (0.002, 0.3, 1), (0.0001, 0.7, 1)],
    ids=["noise", "a few fireflies", "many", "a bright one"],
)
def test_a_render_that_moves(share, error, status, check, data, tmp_path):
    golden = channels_of(data / "exr/derived_float_piz.exr")
    random = np.random.default_rng(1)
    render = {
        name: b * random.uniform(0.995, 1.005, b.shape).astype("f4") for name, b in golden.items()
    }
    spoilt = render[max(render)]
    spoilt[random.random(spoilt.shape) < share] += error
    for folder, channels in ("renders", render), ("golden", golden):
        OpenEXR.File({}, dict(channels)).write(str(tmp_path / folder / FRAME))

    a, b = (np.array(list(channels.values()), "f8") for channels in (render, golden))
    differs = (abs(a - b) > 0.002 + 0.01 * abs(b)).any(0)
    assert (differs.mean() > 0.001 or abs(a - b).max() > 0.5) == status

    done = check()
    assert done.returncode == status
    assert f"differing pixels  {differs.sum()} of {differs.size}" in done.stdout
    report = tmp_path / "report"
    assert f"{1 - status} same, {status} different" in (report / "report.html").read_text()
    assert ElementTree.parse(report / "junit.xml").getroot().get("failures") == str(status)
    if status:
        np.testing.assert_array_equal(read(report / "shot/frame.png")[..., 0] > 0, differs)
    else:
        assert not (report / "shot").exists()


def test_looking_at_nothing_does_not_pass(check, data, tmp_path):
    assert check().returncode == 2
    whole = (data / "exr/t08.exr").read_bytes()
    for path in f"renders/{FRAME}", f"golden/{FRAME}", "golden/unrendered.exr":
        (tmp_path / path).write_bytes(whole)
    assert check().returncode == 1
    (tmp_path / "renders/unrendered.exr").write_bytes(whole[: len(whole) // 2])
    assert check().returncode == 2
