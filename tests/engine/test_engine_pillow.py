"""Resizing float photographs gives what Pillow gives, on every back end."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

Image = pytest.importorskip("PIL.Image")

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIXFUSE_BUILD", ROOT / "build"))
PROGRAM = os.environ.get("PIXFUSE", BUILD / "pixfuse")
DATA = Path(os.environ.get("PIXFUSE_DATA", ROOT.parent / "shared" / "data"))
NAMED = os.environ.get("PIXFUSE_TEST_DEVICES", "").replace(",", " ").split()
LEVELS = {"baseline", "avx2", "avx512"}
DEVICES = sorted({"cpu" if name in LEVELS else name for name in NAMED}) or ["cpu", "cuda", "opencl"]
FILTERS = {"linear": Image.BILINEAR, "cubic": Image.BICUBIC, "lanczos": Image.LANCZOS}


def pixfuse(*arguments):
    environment = os.environ | {"XDG_CACHE_HOME": str(BUILD / "tests" / "cache")}
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=DEVICES)
def device(request):
    if not NAMED:
        listed = map(json.loads, pixfuse("devices", "--json").splitlines())
        entries = [entry for entry in listed if entry["name"].startswith(request.param)]
        if not any(entry["usable"] for entry in entries):
            pytest.skip(f"{request.param}: {entries[0]['reason']}")
    return request.param


@pytest.fixture(scope="module")
def photograph():
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"there is no test data in {DATA}; set PIXFUSE_DATA")
    with Image.open(DATA / "photos" / "kodim19.png") as image:
        return np.asarray(image.convert("RGB"), np.float32) / 255


@pytest.mark.parametrize("size", [(224, 224), (37, 101), (700, 901), (601, 96)], ids=str)
@pytest.mark.parametrize("method", FILTERS)
def test_resize_matches_pillow(device, photograph, method, size, tmp_path):
    source, result = tmp_path / "in.npy", tmp_path / "out.npy"
    np.save(source, photograph)
    expression = f'a.resize({size[0]}, {size[1]}, method="{method}")'
    pixfuse("run", expression, source, "-o", result, "--device", device)

    planes = [Image.fromarray(photograph[..., c]).resize(size, FILTERS[method]) for c in range(3)]
    expected = np.stack([np.asarray(plane) for plane in planes], axis=-1)
    np.testing.assert_allclose(np.load(result), expected, rtol=0, atol=1e-4 * np.ptp(photograph))
