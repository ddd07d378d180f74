"""`load` and `save` with bytes, file objects and many channels, against other libraries."""

import io
import os
import zipfile
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest
import tifffile
from PIL import Image

PHOTO = np.random.default_rng(0).integers(0, 256, (9, 11, 3), np.uint8)
BANDS = np.random.default_rng(1).random((5, 7, 13), np.float32)


def same(image, array):
    np.testing.assert_array_equal(np.asarray(image), array, strict=True)


def pillow_bytes(kind):
    Image.fromarray(PHOTO).save(out := io.BytesIO(), kind)
    return out.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("holder", [bytes, bytearray, memoryview, io.BytesIO])
def test_load_from_memory(kind, holder):
    same(pf.load(holder(pillow_bytes(kind))), PHOTO)


def test_bytes_are_a_path_unless_they_hold_a_file():
    pf.save(b"P1 a.png", PHOTO)
    same(pf.load(b"P1 a.png"), PHOTO)
    same(pf.load(b"P2 2 1 255 3 9"), np.array([[3, 9]], "u1"))
    with pytest.raises(FileNotFoundError, match="absent"):
        pf.load(b"absent.png")


def test_a_file_object_is_read_from_where_it_stands():
    Path("a.bin").write_bytes(b"junk" + pillow_bytes("PNG"))
    with open("a.bin", "rb") as file:
        with pytest.raises(OSError, match=r"a\.bin: unsupported format"):
            pf.load(file)
        file.seek(4)
        same(pf.load(file, channels="B,R"), PHOTO[..., [2, 0]])
        assert not file.closed


def test_the_members_of_an_archive():
    with zipfile.ZipFile("a.zip", "w") as archive, archive.open("a.npy", "w") as member:
        pf.save(member, BANDS, format="npy")
    same(np.load("a.zip")["a"], BANDS)
    with zipfile.ZipFile("a.zip") as archive, archive.open("a.npy") as member:
        same(pf.load(member), BANDS)


@pytest.mark.parametrize(
    ("format", "kind"), [("png", "PNG"), ("TIF", "TIFF"), (".tiff", "TIFF"), ("ppm", "PPM")]
)
def test_format_decides(format, kind):
    pf.save(out := io.BytesIO(), PHOTO, format=format)
    pf.save("a.jpg", PHOTO, format=format)
    assert out.getvalue() == Path("a.jpg").read_bytes() == pf.save(None, PHOTO, format=format)
    with Image.open(out) as image:
        assert image.format == kind
        same(image, PHOTO)


def test_a_file_objects_name_gives_the_format():
    with open("a.png", "wb") as file:
        pf.save(file, PHOTO)
    same(Image.open("a.png"), PHOTO)


def test_a_file_that_takes_a_little_at_a_time():
    class Narrow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:100]
            return len(data[:100])

    pf.save(file := Narrow(), BANDS, format="npy")
    same(np.load(io.BytesIO(file.taken)), BANDS)


@pytest.mark.parametrize("quality", [20, 95])
def test_quality_is_pillows(quality):
    ours = Image.open(io.BytesIO(pf.save(None, PHOTO, format="jpeg", quality=quality)))
    Image.fromarray(PHOTO).save(theirs := io.BytesIO(), "JPEG", quality=quality)
    assert ours.quantization == Image.open(theirs).quantization


@pytest.mark.parametrize("format", ["npy", "tiff", "exr"])
def test_many_channels_go_there_and_back(format):
    same(pf.load(pf.save(None, BANDS, format=format)), BANDS)
    planar = pf.asimage(BANDS.transpose(2, 0, 1).copy(), layout="chw")
    same(pf.load(pf.save(None, planar, format=format)), BANDS)
    data = pf.save(None, BANDS, format=format)
    same(pf.load(data, channels=pf.load(data).names[::-2]), BANDS[..., ::-2])


def test_many_channels_are_named_in_an_exr():
    names = tuple(f"B{i:02}" for i in range(13))
    pf.save("a.exr", BANDS, channels=names)
    assert pf.load("a.exr").names == names[:4]
    whole = pf.load("a.exr", channels="*")
    assert whole.names == names
    same(whole, BANDS)


def test_bf16_is_saved_as_f32():
    bits = BANDS.view("u4") & 0xFFFF0000
    pf.save("a.tif", pf.cast(bits.view("f4"), "bf16"))
    same(tifffile.imread("a.tif"), bits.view("f4"))


@pytest.mark.parametrize(
    ("call", "error", "fix"),
    [
        (lambda: pf.load(b""), OSError, "empty"),
        (lambda: pf.load(b"<html>\nNot found" * 999), OSError, "unsupported format"),
        (lambda: pf.load(pillow_bytes("PNG")[:60]), OSError, r"\(memory\).*cut off"),
        (lambda: pf.load(pillow_bytes("PNG"), max_bytes=9), ValueError, "limit of 9"),
        (lambda: pf.load(io.StringIO("P1 1 1 0")), TypeError, "open for text"),
        (lambda: pf.load(7), TypeError, "path or a file object"),
        (lambda: pf.save(io.StringIO(), PHOTO, format="png"), TypeError, "open for text"),
        (lambda: pf.save(bytearray(), PHOTO, format="png"), TypeError, "path or a file object"),
        (lambda: pf.save(io.BytesIO(), PHOTO), ValueError, "give `format`"),
        (lambda: pf.save(None, PHOTO), ValueError, "give `format`"),
        (lambda: pf.save("a.png", PHOTO, format="tga"), ValueError, "tga' names no format"),
        (lambda: pf.save("a.jpg", PHOTO, quality=101), ValueError, "1 to 100"),
        (lambda: pf.save("a.png", BANDS), ValueError, "PNG cannot hold 13 channels"),
        (lambda: pf.save("a.exr", BANDS, channels="R,G"), ValueError, "2 names.*has 13"),
    ],
)
def test_mistakes_name_their_fix(call, error, fix):
    with pytest.raises(error, match=fix):
        call()
    assert not os.listdir()


@pytest.mark.parametrize(("name", "shape"), [("a.jpg", (3, 3, 3)), ("a.png", (9, 11, 3))])
def test_at_least_reduces_only_a_jpeg(tmp_path, name, shape):
    pf.save(path := tmp_path / name, PHOTO)
    assert pf.load(path, at_least=np.array([3, 2])).shape == shape
    counts = pf.dataset.stats([path], at_least=(3, 2)).count
    assert list(counts) == [shape[0] * shape[1]] * 3


@pytest.mark.parametrize(
    ("at_least", "error"),
    [(224, TypeError), ((1, 2, 3), TypeError), ((1.5, 2), TypeError), ((-1, 2), ValueError)],
)
def test_a_wrong_at_least_is_named(at_least, error):
    with pytest.raises(error, match="at_least"):
        pf.load(pillow_bytes("JPEG"), at_least=at_least)
