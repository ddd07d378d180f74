"""Files that others wrote, against the figures of independent decoders, and on every device."""

import json

import numpy as np
import pytest
from cli_support import line, lines, need_data, pick, run

TYPES = {"uint8": "u8", "uint16": "u16", "int16": "i16", "float16": "f16", "float32": "f32"}
TYPES["mixed"] = "f32"


def check_file(found, expected):
    assert pick(found, "width", "height", "channels") == pick(
        expected, "width", "height", "channels"
    )
    assert found["type"] == TYPES[expected["sample_type"]]
    assert found["names"] == expected.get("channel_names", found["names"])
    assert found["nan"] == expected["nan_count"]
    assert found["inf"] == np.add(expected["posinf_count"], expected["neginf_count"]).tolist()
    share = 0.01 if expected["approximate"] else 1e-12
    for name, other in ("sum", "sum"), ("l1", "sum_abs"):
        gap = abs(np.subtract(found[name], expected[other]))
        assert (gap <= share * np.array(expected["sum_abs"])).all()
    if not expected["approximate"]:
        assert pick(found, "min", "max") == pick(expected, "min", "max")
        pixels = found["width"] * found["height"]
        assert [pixels - count for count in found["nonzero"]] == expected["zero_count"]


@pytest.mark.parametrize("folder", ["png", "exr", "jpeg", "tiff", "depth", "photos"])
def test_every_file(folder, subtests):
    data = need_data()
    files = json.loads((data / "expected.json").read_text())["files"]
    names = sorted(name for name in files if name.startswith(folder + "/"))
    found = lines("stats", folder, cwd=data)
    assert list(dict.fromkeys(part["file"] for part in found)) == names
    for name in names:
        with subtests.test(name):
            parts = [part for part in found if part["file"] == name]
            assert len(parts) == files[name].get("parts", files[name].get("pages", 1))
            check_file(parts[0], files[name])


def test_every_file_is_the_same_as_itself():
    folder = need_data() / "exr"
    assert all(part["same"] for part in lines("diff", folder, folder))


def assert_agree(found, expected):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_agree(list(found.values()), list(expected.values()))
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_agree(*pair)
    else:
        assert found == (pytest.approx(expected, rel=1e-9) if type(expected) is float else expected)


@pytest.fixture(params=["cuda", "opencl"])
def devices(request, monkeypatch):
    # PoCL would otherwise compile each kernel a second time, for its block size.
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")
    listed = [device for device in lines("devices") if device["name"].startswith(request.param)]
    usable = [device["name"] for device in listed if device["usable"]]
    return usable or pytest.skip(listed[0]["reason"])


def test_stats_agree_with_the_cpu(devices):
    # A build may leave a format out; test_every_file is what insists on them all.
    files = [found["file"] for found in lines("info", need_data() / "depth", status=None)]
    for device in devices:
        assert_agree(lines("stats", *files, "--device", device), lines("stats", *files))


def test_run_agrees_with_the_cpu(devices):
    depth = need_data() / "depth"
    files = depth / "tum_depth.png", depth / "teddy_disp.pfm"
    expression = "e = (a.crop(1, 0, 450, 375) / 5000).keep(0.3, 8) - b; e, e.rms(), e.argmax()"
    expected = line("run", expression, *files, "-o", "e.npy")
    image = np.load("e.npy")
    for device in devices:
        assert_agree(line("run", expression, *files, "-o", "e.npy", "--device", device), expected)
        assert np.array_equal(np.load("e.npy"), image, equal_nan=True)


def test_diff_agrees_with_the_cpu(devices):
    original = need_data() / "depth" / "teddy_disp.pfm"
    run("run", "a.flip_x()", original, "-o", "flipped.npy")
    compare = "diff", original, "flipped.npy", "--tolerance", "5", "-o"
    expected = line(*compare, "cpu.npy", status=1)
    for device in devices:
        assert_agree(line(*compare, "device.npy", "--device", device, status=1), expected)
        run("diff", "cpu.npy", "device.npy")
