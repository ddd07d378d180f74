"""The pictures of docs/filters.md are what their script draws today."""

import subprocess
import sys

import numpy as np
from manual_pages import ROOT
from PIL import Image

IMAGES = ROOT / "docs/images"


def test_the_pictures_of_filters(readers_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    subprocess.run([sys.executable, IMAGES / "make_filters.py", folder], check=True, timeout=300)
    for name in ["filters.jpg", "borders.jpg", "holes.jpg"]:
        drawn, published = (np.asarray(Image.open(path / name), int) for path in (folder, IMAGES))
        assert np.abs(drawn - published).mean() < 0.5, name
