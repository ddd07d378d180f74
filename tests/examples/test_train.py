"""examples/train.py learns, and sees the same pixels wherever they are augmented."""

import re

import numpy as np
import pytest
from examples_support import output, run
from PIL import Image

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Reddish, bluish and grey noise of many sizes. The grey files have one channel."""
    folder, random = tmp_path_factory.mktemp("photos"), np.random.default_rng(1)
    for name, colour in {"red": [180, 50, 50], "blue": [50, 50, 180], "grey": 120}.items():
        (folder / name).mkdir()
        for number in range(8):
            shape = (*random.integers(40, 300, 2), *np.shape(colour))
            pixels = (colour + random.integers(-40, 40, shape)).astype("u1")
            Image.fromarray(pixels).save(folder / name / f"{number}.jpg")
    return folder


def train(photos, *options):
    printed = output("train.py", photos, "--epochs", 4, *options)
    losses, checksums = zip(*re.findall(r"loss (\S+), .* (\w+)\n", printed), strict=True)
    return list(map(float, losses)), checksums


@pytest.fixture(scope="module")
def in_workers(photos):
    return train(photos, "--device", "cpu", "--augment", "workers", "--batch-size", 8)


def test_it_learns_from_new_pixels_in_each_epoch(in_workers):
    losses, checksums = in_workers
    assert losses[-1] < 0.6 * losses[0]
    assert len(set(checksums)) == 4


@pytest.mark.parametrize("where", ["cpu", "cuda"])
def test_the_device_and_the_batches_change_no_pixel(photos, in_workers, where):
    if where == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    options = "--device", where, "--augment", "device", "--batch-size", 5, "--workers", 1
    assert train(photos, *options)[1] == in_workers[1]


def test_a_folder_with_no_photos_is_named(tmp_path):
    done = run("train.py", tmp_path)
    assert done.returncode == 2
    assert str(tmp_path) in done.stderr
