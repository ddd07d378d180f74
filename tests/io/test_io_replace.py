"""Writing over a file keeps its metadata, or is refused."""

import struct

import numpy as np
import OpenEXR
import pytest
import tifffile
from io_library import INVALID, assert_same, describe, load, load_with_facts, noise, refused, save
from io_writers import (
    P3,
    PHOTO,
    PROFILE,
    exif_of,
    exr_with_levels,
    nodata_tag,
    pillow_bytes,
    tiff_bytes,
    tiff_of_pages,
    write_exr,
)
from PIL import Image, PngImagePlugin

IMAGE = Image.fromarray(PHOTO)
GREY = PHOTO[..., 0]
DEPTH = np.ones((2, 2), "f4")
EXIF_DIRECTORY, GPS_DIRECTORY, GEO_SCALE = 34665, 34853, 33550


def tags_of(path, page=0):
    with tifffile.TiffFile(path) as file:
        return {tag.code: tag.value for tag in file.pages[page].tags}


def test_exr_attributes(tmp_path):
    window = (np.array([3, 4], "i4"), np.array([4, 5], "i4"))
    kept = {"owner": "studio", "pixelAspectRatio": 2.0, "compression": OpenEXR.PIZ_COMPRESSION}
    path = tmp_path / "a.exr"
    write_exr(path, dict.fromkeys("RGB", 1), chromaticities=tuple(P3), dataWindow=window, **kept)
    save(path, load(path) * 2)
    header = OpenEXR.File(str(path)).header()
    assert {name: header[name] for name in kept} == kept
    assert header["chromaticities"] == pytest.approx(P3)
    assert np.ravel(header["dataWindow"]).tolist() == [3, 4, 4, 5]
    assert (load(path) == 2).all()
    save(path, load(path), strip=True)
    assert "owner" not in OpenEXR.File(str(path)).header()


@pytest.mark.parametrize(("name", "kind"), [("a.jpg", "JPEG"), ("a.png", "PNG"), ("a.tif", "TIFF")])
@pytest.mark.parametrize("raw", [False, True])
def test_exif_profile_and_density(tmp_path, name, kind, raw):
    exif = exif_of(orientation=6, make="Maker")
    exif[EXIF_DIRECTORY] = {36867: "2020:01:02 03:04:05"}
    exif[GPS_DIRECTORY] = {1: "N"}
    path, new = tmp_path / name, tmp_path / f"new_{name}"
    IMAGE.save(path, kind, exif=exif.tobytes(), icc_profile=PROFILE, dpi=(254, 254))
    image, facts = load_with_facts(path, raw=raw)
    save(path, image, raw=raw)
    assert (describe(path)[0].orientation, load(path).shape) == (6 if raw else 1, (70, 53, 3))
    with Image.open(path) as after:
        assert (after.info["icc_profile"], after.info["dpi"]) == (PROFILE, (254, 254))
        assert after.getexif()[0x10F] == "Maker"
        for directory in EXIF_DIRECTORY, GPS_DIRECTORY:
            assert after.getexif().get_ifd(directory) == exif[directory]

    save(new, image, facts=facts)
    assert b"Maker" not in new.read_bytes()
    save(path, image, strip=True)
    assert b"Maker" not in path.read_bytes()
    assert load_with_facts(path)[1] == {}


def test_no_stale_thumbnail(tmp_path):
    thumbnail = pillow_bytes(IMAGE.resize((8, 8)), "JPEG", comment=b"the old picture")
    first = struct.pack("<HHHI4sI", 1, 0x10F, 2, 4, b"Mak", 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(thumbnail), 0)
    path = tmp_path / "a.jpg"
    IMAGE.save(path, exif=b"Exif\0\0II*\0\x08\0\0\0" + first + second + thumbnail)
    save(path, PHOTO)
    assert b"the old picture" not in path.read_bytes()
    assert first[:-4] + bytes(4) in path.read_bytes()


def test_text(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("plain", "a")
    text.add_text("packed", "b", zip=True)
    text.add_itxt("wide", "é")
    text.add(b"gAMA", struct.pack(">I", 100_000))
    IMAGE.save(tmp_path / "a.png", pnginfo=text)
    IMAGE.save(tmp_path / "a.jpg", comment=b"a", xmp=b"<x/>")
    for name in "a.png", "a.jpg":
        before = Image.open(tmp_path / name).info
        save(tmp_path / name, ~PHOTO)
        assert Image.open(tmp_path / name).info == before
    assert_same(load(tmp_path / "a.png"), ~PHOTO)


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("bigtiff", [False, True])
def test_tiff_tags(tmp_path, byteorder, bigtiff):
    path, batch = tmp_path / "a.tif", noise("u2", 2, 5, 7, 1)
    kept = [{GEO_SCALE: (1.0, 2.0, 0.0), 65000: f"page {page}", 65001: 7} for page in range(2)]
    kinds = {GEO_SCALE: ("d", 3), 65000: ("s", 0), 65001: ("H", 1)}
    extras = [[(code, *kinds[code], value) for code, value in tags.items()] for tags in kept]
    options = [{"extratags": tags, "tile": (16, 16), "resolution": (3, 6)} for tags in extras]
    pages = zip(batch[..., 0], options, strict=True)
    path.write_bytes(tiff_of_pages(*pages, byteorder=byteorder, bigtiff=bigtiff))
    for _ in range(2):
        save(path, ~batch)
    for page in range(2):
        assert (kept[page] | {283: (6, 1)}).items() <= tags_of(path, page).items()
        assert_same(tifffile.imread(path, key=page), ~batch[page, ..., 0])
    assert_same(load(path), ~batch)


@pytest.mark.parametrize("options", [{}, {"imagej": True}])
@pytest.mark.parametrize("truncate", [False, True])
def test_a_stack_is_still_one(tmp_path, options, truncate):
    path, stack = tmp_path / "a.tif", noise("u2", 5, 6, 7)
    path.write_bytes(tiff_bytes(stack, truncate=truncate, **options))
    save(path, ~load(path))
    assert_same(tifffile.imread(path), ~stack)
    assert_same(load(path)[..., 0], ~stack)


def test_a_description_of_the_old_shape_goes(tmp_path):
    path = tmp_path / "a.tif"
    path.write_bytes(tiff_bytes(PHOTO))
    save(path, GREY[:9])
    assert 270 not in tags_of(path)


def test_maxval(tmp_path):
    path = tmp_path / "a.pgm"
    for array, facts in ([[5, 1000]], {"white": 1023}), ([[5, 1024]], {}), ([[5]], {}):
        path.write_bytes(b"P2 2 1 1023 0 1023")
        save(path, np.array(array, "u2"))
        image, after = load_with_facts(path)
        assert (image.tolist(), after) == (array, facts)


def test_raw_samples_stay_inverted(tmp_path):
    path = tmp_path / "a.tif"
    for raw in False, True:
        path.write_bytes(tiff_bytes(GREY, photometric="miniswhite"))
        save(path, load(path, raw=raw), raw=raw)
        assert_same(load(path), ~GREY)


def test_old_facts_give_new_samples_no_wrong_meaning(tmp_path):
    path, array = tmp_path / "a.tif", np.zeros((2, 2, 4), "u1")
    options = {"photometric": "rgb", "extrasamples": ["assocalpha"], "resolution": (1, 2)}
    path.write_bytes(tiff_bytes(array, iccprofile=PROFILE, **options, **nodata_tag(0)))
    save(path, array)
    assert load_with_facts(path)[1] == {"profile": PROFILE, "pixel_aspect": 2}
    own = {"chromaticities": P3, "pixel_aspect": 3}
    save(path, array, facts=own)
    assert load_with_facts(path)[1] == own
    save(path, GREY)
    assert load_with_facts(path)[1] == {}


LOSSES = {
    "mip levels": ("a.exr", exr_with_levels({(0, 0): DEPTH, (1, 1): DEPTH[:1, :1]}, 1)),
    "CMYK inks": ("a.jpg", pillow_bytes(IMAGE.convert("CMYK"), "JPEG")),
    "its CMYK": ("a.tif", pillow_bytes(IMAGE.convert("CMYK"), "TIFF")),
    "video": ("a.jpg", pillow_bytes(IMAGE, "JPEG") + b"\0\0\0\x18ftypmp42"),
    "data after": ("a.png", pillow_bytes(IMAGE, "PNG") + b"a trailer"),
    "palette": ("a.png", pillow_bytes(IMAGE.quantize(), "PNG")),
    "other frames": ("a.png", pillow_bytes(IMAGE, "PNG", append_images=[IMAGE.rotate(9)])),
    "other pages": ("a.tif", tiff_of_pages(PHOTO, PHOTO)),
    "pages": ("a.ppm", b"P3 1 1 9 1 2 3 " * 2),
    "overviews": ("a.tif", tiff_of_pages(PHOTO, (PHOTO[::2, ::2], {"subfiletype": 1}))),
    "other channels": (
        "a.tif",
        tiff_bytes(noise("u1", 2, 2, 5), photometric="minisblack", planarconfig="contig"),
    ),
    "colours or alpha": (
        "a.tif",
        tiff_bytes(noise("u1", 2, 2, 5), photometric="rgb", planarconfig="contig"),
    ),
    "georeferencing": ("a.tif", tiff_bytes(GREY[1:], extratags=[(GEO_SCALE, "d", 3, (1, 1, 0))])),
    "before turning": (
        "a.tif",
        tiff_bytes(GREY, extratags=[(GEO_SCALE, "d", 3, (1, 1, 0)), (274, "H", 1, 3)]),
    ),
    "description": ("a.tif", tiff_bytes(GREY[1:], imagej=True)),
    "another format": ("a.png", pillow_bytes(IMAGE, "JPEG", exif=exif_of(make="Maker"))),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_is_refused(tmp_path, loss):
    name, data = LOSSES[loss]
    path, array = tmp_path / name, DEPTH if name == "a.exr" else PHOTO
    path.write_bytes(data)
    with refused(INVALID, f"would lose .*{loss}.*`strip`"):
        save(path, array)
    assert path.read_bytes() == data
    save(path, array, strip=True)
    assert load(path).shape == array.shape


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jpg", pillow_bytes(IMAGE, "JPEG").replace(b"\xc0\0\x11\x08", b"\xc1\0\x11\x0c"), "12"),
        ("a.tif", tiff_bytes(np.ones((2, 2), "c8")), "complex"),
        ("a.png", pillow_bytes(IMAGE, "JPEG2000"), "unsupported format"),
    ],
    ids=["jpeg", "tiff", "jpeg2000"],
)
def test_a_picture_that_does_not_open_is_not_replaced(tmp_path, name, data, cause):
    path = tmp_path / name
    path.write_bytes(data)
    with refused(INVALID, f"cannot tell.*{cause}.*`strip`"):
        save(path, PHOTO)
    assert path.read_bytes() == data
    save(path, PHOTO, strip=True)
    assert load(path).shape == PHOTO.shape


def test_an_exrs_other_channels_and_parts(tmp_path):
    path = write_exr(tmp_path / "a.exr", dict.fromkeys("RGBZ", 1))
    with refused(INVALID, "other channels"):
        save(path, load(path))
    save(path, np.zeros((2, 2, 4), "f4"), names=list("RGBZ"))
    OpenEXR.File([OpenEXR.Part({}, {"Z": DEPTH}, name) for name in "ab"]).write(str(path))
    with refused(INVALID, "other parts"):
        save(path, DEPTH)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.exr", "a.pnm", "a.pfm", "a.npy"])
def test_saving_again_and_over_what_is_no_picture(tmp_path, name):
    path, fresh = tmp_path / name, tmp_path / f"fresh_{name}"
    array = PHOTO.astype("f4") if name in ("a.exr", "a.pfm") else PHOTO
    save(fresh, array)
    for old in b"", b"a note", fresh.read_bytes()[:200], fresh.read_bytes():
        path.write_bytes(old)
        for each in array[:9, :, 0], array, array:
            save(path, each)
        assert_same(load(path), load(fresh))


def test_a_batch_replaces_a_batch(tmp_path):
    for pages in 5, 2, 3:
        save(tmp_path / "a.tif", noise("u1", pages, 2, 2, 1))
    assert len(describe(tmp_path / "a.tif")) == 3
