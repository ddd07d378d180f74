"""Every sample file gives the values that independent decoders found in it."""

import json

import numpy as np
import OpenEXR
import pytest
from io_library import (
    BAD_FILE,
    DATA,
    assert_same,
    data_path,
    describe,
    load,
    load_layers,
    opened,
    read_layers,
    refused,
)

LISTING = DATA / "expected.json"
EXPECTED = json.loads(LISTING.read_text())["files"] if LISTING.exists() else {"expected.json": {}}


def check_channel(plane, facts, c):
    plane = plane.astype(np.float64)
    finite = plane[np.isfinite(plane)]
    probes = [plane[probe["y"], probe["x"]] for probe in facts["probes"]]
    wanted = [float(probe["values"][c]) for probe in facts["probes"]]
    assert np.isnan(plane).sum() == facts["nan_count"][c]
    assert np.isposinf(plane).sum() == facts["posinf_count"][c]
    assert np.isneginf(plane).sum() == facts["neginf_count"][c]
    tolerance = 1e-3 if facts["approximate"] else 1e-12
    assert abs(finite.sum() - facts["sum"][c]) <= tolerance * facts["sum_abs"][c]
    if facts["approximate"]:
        step = 1 if facts["sample_type"] == "uint8" else 0
        np.testing.assert_allclose(probes, wanted, rtol=2e-3, atol=step)
    else:
        np.testing.assert_array_equal(probes, wanted)
        assert (finite.min(), finite.max()) == (facts["min"][c], facts["max"][c])
        assert (plane == 0).sum() == facts["zero_count"][c]


@pytest.mark.parametrize("name", EXPECTED)
def test_values(name):
    path, facts = data_path(name), EXPECTED[name]
    planes = load_layers(path)
    assert len(planes) == facts["channels"]
    assert list(planes) == facts.get("channel_names", list(planes))
    for c, plane in enumerate(planes.values()):
        assert plane.shape == (facts["height"], facts["width"])
        assert plane.dtype == facts["sample_type"].replace("mixed", "float32")
        check_channel(plane, facts, c)

    parts = describe(path)
    assert len(parts) == facts.get("parts", facts.get("pages", 1))
    for window in ("data_window", "display_window"):
        whole = [0, 0, facts["width"] - 1, facts["height"] - 1]
        assert getattr(parts[0], window) == facts.get(window, whole)
    image = np.atleast_3d(load(path.read_bytes(), part="0"))
    assert ((1, *image.shape), image.dtype) == (parts[0].shape, parts[0].dtype)
    np.testing.assert_array_equal(image, np.dstack(list(planes.values()))[..., : image.shape[2]])


@pytest.mark.parametrize("name", EXPECTED)
def test_cut_off(name):
    whole = data_path(name).read_bytes()
    for length in (len(whole) // 2, len(whole) * 9 // 10):
        with refused(BAD_FILE, "cut off"):
            load(whole[:length], part="0")


def test_every_channel_of_every_part():
    path = data_path("exr/multipart.0001.exr")
    theirs = OpenEXR.File(str(path), separate_channels=True).parts
    assert [part.name for part in describe(path)] == [part.name() for part in theirs]
    with opened(path, threads=3) as file:
        for part in theirs:
            planes = read_layers(file, part=part.name())
            assert set(planes) == set(part.channels)
            for name, plane in planes.items():
                assert_same(plane, part.channels[name].pixels)
