"""Files that version 0.1 wrote must open in every later version. Never write them anew."""

import shutil
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest

# Each is named after its type and its number of channels, which are the first of these.
FILES = sorted(Path(__file__).with_name("files-0.1").iterdir())
SAMPLES = np.arange(24).reshape(2, 3, 4) * 10 + 5
ALPHAS = {".png": "straight", ".tif": "straight", ".exr": "premultiplied"}


@pytest.mark.parametrize("old", FILES, ids=lambda path: path.name)
def test_it_loads_and_may_be_written_over(old):
    dtype, channels = old.stem.split("-")
    expected = SAMPLES[..., : int(channels)].astype(dtype).squeeze()
    alpha = ALPHAS.get(old.suffix, "none") if channels in "24" else "none"
    path = shutil.copy(old, old.name)
    pf.save(path, pf.load(path))
    for image in pf.load(old), pf.load(path):
        np.testing.assert_array_equal(np.asarray(image), expected, strict=True)
        assert (image.alpha, image.white, image.nodata) == (alpha, None, None)
