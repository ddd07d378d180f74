"""The pictures of the manual are what their scripts draw today."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from manual_pages import ROOT
from PIL import Image

IMAGES = ROOT / "docs/images"
needs_browser = pytest.mark.skipif(
    not shutil.which("chromium-headless-shell"), reason="chromium-headless-shell is not installed"
)


@pytest.mark.parametrize(
    ("script", "names", "tolerance"),
    [
        ("make_filters.py", ["filters.jpg", "borders.jpg", "holes.jpg"], 0.5),
        ("make_augmented.py", ["augmented.jpg"], 0.5),
        # Browsers and fonts draw text a little differently.
        pytest.param("make_report.py", ["report.jpg"], 3, marks=needs_browser),
    ],
)
def test_the_pictures(script, names, tolerance, readers_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    subprocess.run([sys.executable, IMAGES / script, folder], check=True, timeout=300)
    for name in names:
        drawn, published = (np.asarray(Image.open(path / name), int) for path in (folder, IMAGES))
        assert np.abs(drawn - published).mean() < tolerance, name
