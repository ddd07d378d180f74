"""The pictures of the manual are what their scripts draw today."""

import subprocess
import sys

import numpy as np
import pytest
from manual_pages import ROOT
from PIL import Image

IMAGES = ROOT / "docs/images"


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ("make_filters.py", ["filters.jpg", "borders.jpg", "holes.jpg"]),
        ("make_augmented.py", ["augmented.jpg"]),
    ],
)
def test_the_pictures(script, names, readers_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    subprocess.run([sys.executable, IMAGES / script, folder], check=True, timeout=300)
    for name in names:
        drawn, published = (np.asarray(Image.open(path / name), int) for path in (folder, IMAGES))
        assert np.abs(drawn - published).mean() < 0.5, name
