"""What a file says of its samples is applied on loading, and goes along on saving."""

import io
import struct
import zlib

import numpy as np
import OpenEXR
import pytest
import tifffile
from io_library import (
    BAD_FILE,
    INVALID,
    assert_same,
    describe,
    load,
    load_with_facts,
    noise,
    refused,
    save,
)
from io_writers import (
    P3,
    PHOTO,
    PROFILE,
    before_chunk,
    exif_of,
    nodata_tag,
    pillow_bytes,
    png_chunk,
    pypng_bytes,
    tiff_bytes,
    tiff_of_pages,
    write_exr,
)
from PIL import Image

GREY = np.array([[10, 200]], "u1")


def with_tags(data, **tags):
    out = io.BytesIO(data)
    with tifffile.TiffFile(out) as file:
        for name, change in tags.items():
            tag = file.pages[0].tags[name]
            tag.overwrite(change(tag.value))
    return out.getvalue()


# ---- Alpha, names and colour ----


@pytest.mark.parametrize(
    ("extra", "alpha"),
    [("unspecified", None), ("unassalpha", "straight"), ("assocalpha", "premultiplied")],
)
def test_tiff_keeps_its_kind_of_alpha(tmp_path, extra, alpha):
    array = noise("u1", 2, 3, 4)
    data = tiff_bytes(array, photometric="rgb", extrasamples=[extra])
    image, facts = load_with_facts(data)
    assert facts.get("alpha") == alpha
    assert load_with_facts(data, names=["R", "G", "A", "B"])[1] == {}
    save(tmp_path / "a.tif", image, facts=facts)
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        assert tifffile.EXTRASAMPLE(file.pages[0].extrasamples[0]).name.lower() == extra
        assert_same(file.asarray(), array)


def test_png_is_straight_and_exr_premultiplied(tmp_path):
    png, exr = tmp_path / "a.png", tmp_path / "a.exr"
    pixels = np.array([[[128, 128, 128, 128], [0, 0, 0, 0], [9, 0, 1, 3]]], "u1")
    save(png, pixels, facts={"alpha": "premultiplied"})
    image, facts = load_with_facts(png)
    assert image[0].tolist() == [[255, 255, 255, 128], [0, 0, 0, 0], [255, 0, 85, 3]]
    assert facts == {"alpha": "straight"}

    pixels = np.array([[[1, 0.5]]], "f2")
    for alpha, grey in ("straight", 0.5), ("premultiplied", 1), (None, 1):
        save(exr, pixels, facts={"alpha": alpha})
        image, facts = load_with_facts(exr)
        assert (image.ravel().tolist(), facts) == ([grey, 0.5], {"alpha": "premultiplied"})


def test_names_go_from_exr_to_exr(tmp_path):
    names = ["N.x", "N.y", "N.z", "Z"]
    image, facts = load_with_facts(write_exr(tmp_path / "a.exr", dict.fromkeys(names, 1)))
    assert facts == {"names": names}
    save(tmp_path / "b.exr", image, facts=facts)
    assert list(OpenEXR.File(str(tmp_path / "b.exr"), separate_channels=True).channels()) == names


@pytest.mark.parametrize(
    ("name", "held"),
    [
        ("a.png", "profile chromaticities pixel_aspect"),
        ("a.tif", "profile chromaticities pixel_aspect"),
        ("a.jpg", "profile pixel_aspect"),
        ("a.exr", "chromaticities pixel_aspect"),
    ],
)
@pytest.mark.parametrize("aspect", [2, 10 / 11])
def test_colour_and_aspect_go_to_a_new_file(tmp_path, name, held, aspect):
    path, facts = tmp_path / name, {"profile": PROFILE, "chromaticities": P3}
    facts["pixel_aspect"] = aspect
    save(path, PHOTO.astype("f4") if name == "a.exr" else PHOTO, facts=facts)
    facts["pixel_aspect"] = pytest.approx(aspect)
    wanted = {key: facts[key] for key in held.split()}
    assert load_with_facts(path)[1] == describe(path)[0].facts == wanted
    if name == "a.exr":
        header = OpenEXR.File(str(path)).header()
        assert (header["pixelAspectRatio"], *header["chromaticities"]) == pytest.approx(
            (aspect, *P3)
        )
    else:
        assert Image.open(path).info["icc_profile"] == PROFILE
    if name == "a.png":
        assert Image.open(path).info["chromaticity"] == pytest.approx(P3[6:] + P3[:6])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_profile_and_aspect_from_pillow(kind):
    profile = PROFILE + bytes(100_000)
    options = {"icc_profile": profile, "dpi": (254, 508), "exif": exif_of(orientation=6)}
    data = pillow_bytes(Image.fromarray(PHOTO), kind, **options)
    assert load_with_facts(data, raw=True)[1] == {"profile": profile, "pixel_aspect": 2}
    assert load_with_facts(data)[1] == {"profile": profile, "pixel_aspect": 0.5}
    assert "profile" not in load_with_facts(data, names=["G"])[1]


def test_a_profile_of_other_colours_is_left_out(tmp_path):
    inks = PROFILE[:16] + b"CMYK" + PROFILE[20:]
    data = pillow_bytes(Image.new("CMYK", (2, 2)), "JPEG", icc_profile=inks)
    assert load_with_facts(data)[1] == {}
    assert load_with_facts(data, raw=True)[1] == {"names": list("CMYK")}
    save(tmp_path / "a.png", GREY, facts={"profile": PROFILE})
    assert "icc_profile" not in Image.open(tmp_path / "a.png").info


# ---- White ----


@pytest.mark.parametrize("bits", [10, 12])
@pytest.mark.parametrize("name", ["a.pgm", "a.tif"])
def test_white(tmp_path, name, bits):
    white = 2**bits - 1
    array = np.array([[0, white, 5], [1, 2, 3]], "u2")
    pgm = b"P5 3 2 %d\n" % white + array.astype(">u2").tobytes()
    for data in pgm, tiff_bytes(array, bitspersample=bits):
        image, facts = load_with_facts(data)
        assert_same(image, array)
        assert facts == {"white": white}
        np.testing.assert_allclose(load(data, dtype="f4"), array / white, rtol=1e-6)
    save(tmp_path / name, array, facts=facts)
    assert load_with_facts(tmp_path / name)[1] == facts
    if name == "a.tif":
        assert_same(tifffile.imread(tmp_path / name), array)
    save(tmp_path / name, array + 1, facts=facts)  # a sample past white keeps its value
    assert_same(load(tmp_path / name), array + 1)


# ---- Nodata ----


@pytest.mark.parametrize(
    ("dtype", "nodata", "loaded"),
    [
        ("i2", -32768, "f4"),
        ("u1", 0, "f4"),
        ("i4", 1700000001, "f8"),
        ("f2", -9999, "f2"),
        ("f4", -9999.9, "f4"),
        ("f8", -9999.9, "f8"),
    ],
)
def test_nodata(tmp_path, dtype, nodata, loaded):
    path, array = tmp_path / "a.tif", np.array([[100, 200, nodata]], dtype)
    path.write_bytes(tiff_bytes(array, **nodata_tag(nodata)))
    image, facts = load_with_facts(path)
    np.testing.assert_array_equal(image, np.array([[100, 200, np.nan]], loaded), strict=True)
    part = describe(path)[0]
    assert (part.dtype, part.nodata) == (loaded, nodata)
    assert part.facts == facts == {"nodata": "holes"}
    save(tmp_path / "holes.tif", image, facts=facts)
    assert np.isnan(describe(tmp_path / "holes.tif")[0].nodata)

    image, facts = load_with_facts(path, raw=True)
    assert_same(image, array)
    save(tmp_path / "marked.tif", image, facts=facts)
    with tifffile.TiffFile(tmp_path / "marked.tif") as file:
        assert float(file.pages[0].tags[42113].value) == nodata


def test_nodata_in_other_forms():
    def holes(array, nodata, **options):
        return np.isnan(load(tiff_bytes(array, **nodata_tag(nodata), **options))).ravel().tolist()

    assert holes(np.array([[1, np.finfo("f4").min]], "f4"), "-3.40282e+38") == [False, True]
    assert holes(GREY, 10, photometric="miniswhite") == [True, False]
    assert holes(GREY, 10, colormap=noise("u2", 3, 256)) == [True] * 3 + [False] * 3
    assert_same(load(tiff_bytes(GREY, **nodata_tag(-9999))), GREY)


def test_nodata_with_a_type():
    data = tiff_bytes(np.array([[255, 7]], "u1"), **nodata_tag(7))
    np.testing.assert_array_equal(load(data, dtype="f4"), [[1, np.nan]])
    np.testing.assert_array_equal(load(data, dtype="f4", cast=True), [[255, np.nan]])
    image, facts = load_with_facts(data, dtype="u1")
    assert (image.tolist(), facts) == ([[255, 7]], {"nodata": 7})


def mask_page(mask, subfiletype=4):
    return np.array(mask, bool), {"subfiletype": subfiletype, "photometric": "mask"}


def test_a_mask_makes_holes():
    page = np.array([[[1, 2, 255], [4, 5, 6]]], "u1")
    wanted = np.array([[[1, 2, 255], [np.nan] * 3]], "f4")
    overview = [(page[:, :1], {"subfiletype": 1}), mask_page([[0]], 5)]
    data = tiff_of_pages(page, mask_page([[1, 0]]), *overview)
    image, facts = load_with_facts(data)
    np.testing.assert_array_equal(image, wanted, strict=True)
    assert facts == {"nodata": "holes"}
    np.testing.assert_allclose(load(data, dtype="f4"), wanted / 255, rtol=1e-6)
    assert_same(load(data, raw=True), page)
    assert_same(load(tiff_of_pages(page, *overview)), page)

    turned = tiff_of_pages((page, {"extratags": [(274, "H", 1, 8)]}), mask_page([[1, 0]]))
    np.testing.assert_array_equal(load(turned), np.rot90(wanted))
    each = tiff_of_pages(GREY, mask_page([[1, 0]]), GREY, mask_page([[0, 1]]))
    np.testing.assert_array_equal(load(each).ravel(), [10, np.nan, np.nan, 200])


def scaled_tiff(array, *items, **options):
    """Each item is a role, a channel and its text."""
    lines = [f'<Item name="{r.upper()}" sample="{c}" role="{r}">{v}</Item>' for r, c, v in items]
    text = "\n  ".join(["<GDALMetadata>", '<Item name="SCALE">9</Item>', *lines, "</GDALMetadata>"])
    tags = [(42112, "s", 0, text), *options.pop("extratags", [])]
    return tiff_bytes(array, extratags=tags, **options)


def test_scale_and_offset(tmp_path):
    path, array = tmp_path / "a.tif", np.array([[100, 0]], "u2")
    path.write_bytes(scaled_tiff(array, ("offset", 0, -3), ("scale", 0, 0.25), **nodata_tag(0)))
    wanted = np.array([[22, np.nan]], "f4")
    for options in {}, {"dtype": "f4"}:
        np.testing.assert_array_equal(load(path, **options), wanted, strict=True)
    assert describe(path)[0].dtype == "f4"
    assert_same(load(path, raw=True), array)
    with refused(INVALID, "scale and offset.*`raw`"):
        save(path, wanted)
    save(path, array * 2, raw=True)
    np.testing.assert_array_equal(load(path), [[47, np.nan]])


def test_scales_of_other_forms():
    bands = np.ones((1, 1, 5), "i4")
    layout = {"photometric": "minisblack", "planarconfig": "contig"}
    data = scaled_tiff(bands, ("scale", 4, "0,5"), ("offset", 1, 2), ("scale", 5, 7), **layout)
    assert_same(load(data, names=["4", "G", "R"]), np.array([[[0.5, 3, 1]]]))
    assert_same(load(data), np.array([[[1, 3, 1, 1, 0.5]]]))
    assert_same(load(scaled_tiff(GREY, ("scale", 0, 1), ("offset", 0, 0))), GREY)
    assert_same(load(scaled_tiff(GREY, ("offset", 0, -1))), GREY.astype("f4") - 1)
    broken = scaled_tiff(GREY, ("scale", 0, "much"))
    with refused(BAD_FILE, "not a number"):
        load(broken)
    assert_same(load(broken, raw=True), GREY)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    ("blocks", "tags"), [({"tile": (16, 16)}, "Tile"), ({"rowsperstrip": 16}, "Strip")]
)
@pytest.mark.parametrize("missing", [0, 1])
@pytest.mark.parametrize("nodata", [{}, nodata_tag(-7)])
def test_sparse_blocks(compression, blocks, tags, missing, nodata):
    def without(values):
        return [0 if i == missing else value for i, value in enumerate(values)]

    data = tiff_bytes(np.full((32, 16), 5, "i2"), compression=compression, **blocks, **nodata)
    data = with_tags(data, **{f"{tags}Offsets": without, f"{tags}ByteCounts": without})
    assert np.nansum(load(data)) == 1280
    assert (load(data, raw=True)[16 * missing :][:16] == (-7 if nodata else 0)).all()


def test_missing_blocks_are_not_sparse():
    data = tiff_bytes(np.full((32, 16), 5, "i2"), compression="zlib", rowsperstrip=16)
    with refused(BAD_FILE, "corrupt"):
        load(with_tags(data, ImageLength=lambda _: 48))


# ---- Palettes, inversion and turning ----


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_raw_palette(tmp_path, kind):
    labels = np.array([[0, 1, 2, 255]], "u1")
    image = Image.fromarray(labels)
    image.putpalette(noise("u1", 256, 3).tobytes())
    (tmp_path / "a").write_bytes(pillow_bytes(image, kind))
    assert_same(load(tmp_path / "a", raw=True), labels)
    assert describe(tmp_path / "a")[0].palette


def test_raw_samples_of_few_bits():
    bits = np.array([[1, 0, 1]], "u1")
    for data in (
        pypng_bytes(bits, greyscale=True, bitdepth=1, transparent=1),
        tiff_bytes(bits > 0, photometric="miniswhite"),
        b"P4 3 1\n\xa0",
    ):
        image, facts = load_with_facts(data, raw=True)
        assert (image.tolist(), facts) == (bits.tolist(), {"white": 1})


def test_floats_are_not_inverted():
    array = np.array([[12.5, 400]], "f4")
    for raw in False, True:
        assert_same(load(tiff_bytes(array, photometric="miniswhite"), raw=raw), array)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_turning(tmp_path, kind):
    path = tmp_path / "a"
    path.write_bytes(pillow_bytes(Image.fromarray(PHOTO), kind, exif=exif_of(orientation=6)))
    stored = load(path, raw=True)
    assert stored.shape == PHOTO.shape
    assert_same(load(path), np.rot90(stored, -1))
    assert (describe(path)[0].orientation, describe(path)[0].shape) == (6, (1, 70, 53, 3))


def test_png_turned_after_its_pixels():
    chunk = png_chunk(b"eXIf", exif_of(orientation=6).tobytes()[6:])
    assert_same(load(before_chunk(pypng_bytes(GREY), b"IEND", chunk)), GREY.T)


def test_palette_of_8_bits():
    table = np.zeros((3, 256), "u2")
    table[:, 200] = 255, 128, 0
    assert load(tiff_bytes(GREY, colormap=table))[0, 1].tolist() == [255, 128, 0]


def test_predictor_without_compression():
    data = tiff_bytes(np.full((1, 4), 100, "u2"), extratags=[(316, "H", 1, 2)])
    with refused(BAD_FILE, "predictor"):
        load(data.replace(struct.pack("<HH", 316, 3), struct.pack("<HH", 317, 3)))


# ---- Flaws that leave the pixels whole ----


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_jpeg_flaws(options):
    data = pillow_bytes(Image.fromarray(PHOTO), "JPEG", **options)
    huge = b"Exif\0\0II*\0\x08\0\0\0\1\0" + struct.pack("<HHII", 0x112, 5, 2**28, 2**31)
    for flawed in (
        data[:-2],
        data[:-2] + b"\1\2\3" * 9 + data[-2:],
        data.replace(b"\xff\xd1", b"\1\2\3" * 9 + b"\xff\xd1"),
        data[:2] + b"\xff\xe1" + struct.pack(">H", len(huge) + 2) + huge + data[2:],
    ):
        assert_same(load(flawed), load(data))
    for length in len(data) - 20, data.rindex(b"\xff\xda"), data.rindex(b"\xff\xc4"):
        with refused(BAD_FILE, "cut off"):
            load(data[:length])


def test_png_flaws():
    def with_pixels(pixels, *chunks):
        head = pypng_bytes(GREY)[:33]
        return head + b"".join(chunks) + png_chunk(b"IDAT", pixels) + png_chunk(b"IEND", b"")

    def damaged(data):
        return data[:-1] + bytes([data[-1] ^ 1])

    rows = b"\0" + GREY.tobytes()
    pixels = zlib.compress(rows)
    for flawed in (
        with_pixels(pixels, damaged(png_chunk(b"tEXt", b"a\0b"))),
        with_pixels(pixels, png_chunk(b"eXIf", b"MM\0*\xff\xff\xff\xff")),
        with_pixels(pixels + b"surplus"),
        with_pixels(zlib.compress(rows * 2)),
        before_chunk(with_pixels(pixels), b"IEND", png_chunk(b"IDAT", b"surplus")),
    ):
        assert_same(load(flawed), GREY)
    for broken in (
        with_pixels(damaged(pixels)),
        with_pixels(zlib.compress(rows[:-1])),
        with_pixels(pixels, damaged(png_chunk(b"tRNS", b"\0\x0a"))),
        damaged(with_pixels(pixels)[:-12]) + png_chunk(b"IEND", b""),
    ):
        with refused(BAD_FILE, "corrupt PNG"):
            load(broken)
