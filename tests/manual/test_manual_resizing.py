"""The tables of docs/resizing.md, row by row, against the libraries that they speak of."""

import os
from pathlib import Path

import cv2
import numpy as np
import pixfuse as pf
import pytest
from manual_pages import ROOT, code_in, table
from PIL import Image

DATA = Path(os.environ.get("PIXFUSE_DATA", ROOT.parent / "shared/data"))

# From 301x203, none of these puts a position exactly between two samples.
SHRUNK, GROWN, MIXED, WHOLE_FACTOR = (128, 96), (640, 482), (400, 64), (43, 29)
SIZES = {
    "any": [SHRUNK, GROWN, MIXED, WHOLE_FACTOR],
    "any, but see below": [SHRUNK, GROWN, MIXED],
    "both sides shrink, or both grow": [SHRUNK, GROWN, WHOLE_FACTOR],
    "shrunk by whole factors": [WHOLE_FACTOR],
}


def opencv(pixels, size, name):
    return cv2.resize(pixels, size, interpolation=getattr(cv2, name))


def pillow(pixels, size, name):
    planes = [Image.fromarray(plane) for plane in pixels.transpose(2, 0, 1)]
    return np.dstack([plane.resize(size, Image.Resampling[name]) for plane in planes])


def pytorch(pixels, size, arguments):
    torch = pytest.importorskip("torch")
    batch = torch.tensor(pixels).permute(2, 0, 1)[None]
    resized = torch.nn.functional.interpolate(batch, size[::-1], **eval(f"dict({arguments})"))
    return resized[0].permute(1, 2, 0).numpy()


ROWS = [
    pytest.param(library, *row, id=f"{library.__name__} {code_in(row[0])[0]}")
    for library, heading in [
        (opencv, "cv2.resize"),
        (pillow, "Pillow's Image.resize"),
        (pytorch, "torch.nn.functional.interpolate"),
    ]
    for row in table("resizing.md", heading)
]


@pytest.fixture(scope="module")
def photo():
    if not DATA.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{DATA} is absent")
    return np.array(Image.open(DATA / "photos/kodim19.png").crop((100, 400, 401, 603)))


@pytest.mark.parametrize(("library", "theirs", "ours", "u8_error", "sizes"), ROWS)
def test_row(photo, library, theirs, ours, u8_error, sizes):
    def errors(pixels, size):
        expected = library(pixels, size, code_in(theirs)[0])
        text = f"a.resize({size[0]}, {size[1]}, {code_in(ours)[0]})"
        return abs(np.asarray(pf.evaluate(text, a=pixels), "f8") - expected)

    for size in SIZES[sizes]:
        assert errors(photo.astype("f4") / 255, size).max() <= 1e-4, size
        if u8_error == "see below":
            assert (errors(photo, size) <= 1).mean() > 0.99, size
        elif u8_error != "floats only":
            assert errors(photo, size).max() <= int(u8_error), size
