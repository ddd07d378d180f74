"""PNG, JPEG and TIFF from independent writers, and ours in independent readers."""

import itertools

import imagecodecs
import numpy as np
import png
import pytest
import tifffile
from io_library import (
    BAD_FILE,
    DTYPES,
    TOO_LARGE,
    assert_same,
    describe,
    load,
    load_layers,
    noise,
    refused,
    save,
)
from io_writers import PHOTO, pillow_bytes, pillow_read, pypng_bytes, tiff_bytes
from PIL import Image, PngImagePlugin


def assert_close(actual, expected, tolerance):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert np.abs(actual.astype(int) - expected).max() <= tolerance


# ---- PNG ----


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_both_ways(tmp_path, dtype, channels):
    array = noise(dtype, 11, 13, channels)
    kind = {"greyscale": channels < 3, "alpha": channels % 2 == 0, "bitdepth": 8 * array.itemsize}
    for interlace in (False, True):
        assert_same(load(pypng_bytes(array, interlace=interlace, gamma=0.3, **kind)), array)
    save(tmp_path / "a.png", array)
    rows = png.Reader(bytes=(tmp_path / "a.png").read_bytes()).read()[2]
    assert_same(np.array(list(rows), dtype).reshape(array.shape), array)


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
def test_png_grey_key_and_palette(bits):
    highest = 2**bits - 1
    array = noise("u1", 9, 11) & highest
    keyed = pypng_bytes(array, greyscale=True, bitdepth=bits, transparent=1)
    alpha = np.where(array == 1, 0, 255).astype("u1")
    assert_same(load(keyed), np.dstack([array * (255 // highest), alpha]))
    for channels in (3, 4):
        palette = noise("u1", highest + 1, channels)
        data = pypng_bytes(array, bitdepth=bits, palette=list(map(tuple, palette.tolist())))
        assert_same(load(data), palette[array])


def test_png_extras_are_ignored():
    text = PngImagePlugin.PngInfo()
    text.add_text("note", "x" * 9_000_000)
    image = Image.fromarray(PHOTO)
    for options in ({"pnginfo": text}, {"icc_profile": b"no profile"}):
        assert_same(load(pillow_bytes(image, "PNG", **options) + b"trailer"), PHOTO)


def test_png_wider_than_a_million(tmp_path):
    array = noise("u1", 1, 1_000_003)
    save(tmp_path / "a.png", array)
    assert_same(load(tmp_path / "a.png"), array)


# ---- JPEG ----


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize(
    "options",
    [{}, {"progressive": True}, {"subsampling": 0}, {"subsampling": 1, "restart_marker_rows": 1}],
)
def test_jpeg_kinds(mode, options):
    pixels = np.dstack([PHOTO, PHOTO[::-1, :, 0]])
    image = Image.frombytes("CMYK", (70, 53), pixels.tobytes()).convert(mode)
    data = pillow_bytes(image, "JPEG", icc_profile=bytes(100_000), **options)
    assert_close(load(data), pillow_read(data, "L" if mode == "L" else "RGB"), 1)


def test_jpeg_cmyk_without_adobe_marker_is_not_inverted():
    data = pillow_bytes(Image.new("CMYK", (8, 8), (255, 0, 255, 255)), "JPEG", quality=100)
    assert load(data)[0, 0].tolist() == [0, 0, 0]
    assert load(data.replace(b"Adobe", b"Other"))[0, 0].tolist() == [255, 0, 255]


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("endian", "<>")
def test_jpeg_orientation(tmp_path, orientation, endian):
    exif = Image.Exif()
    exif.endian = endian
    exif[0x112] = orientation
    data = pillow_bytes(Image.fromarray(PHOTO), "JPEG", exif=exif.tobytes(), xmp=b"<x/>")
    upright = pillow_read(data)
    assert_close(load(data), upright, 1)
    (tmp_path / "a.jpg").write_bytes(data)
    assert describe(tmp_path / "a.jpg")[0].shape == (1, *upright.shape)


def test_jpeg_orientation_among_a_million_markers():
    exif = Image.Exif()
    exif[0x112] = 6
    data = pillow_bytes(Image.fromarray(PHOTO), "JPEG", exif=exif.tobytes())
    empty, not_exif = b"\xff\xe1\0\2", b"\xff\xe1\0\x0aExif?!?!"
    assert_same(load(data[:2] + (empty + not_exif) * 500_000 + data[2:]), load(data))


def test_jpeg_padding_is_harmless_but_lost_data_is_not():
    data = pillow_bytes(Image.fromarray(PHOTO), "JPEG")
    for padded in (
        data[:-2] + bytes(40) + data[-2:],
        data.replace(b"\xff\xdb", b"junk\xff\xdb", 1),
        data + b"a phone's video",
        data[:-2] + b"left over" * 9 + data[-2:],
    ):
        assert_same(load(padded), load(data))
    with refused(BAD_FILE, "Corrupt JPEG data"):
        load(data[:-200] + data[-2:])


@pytest.mark.parametrize("array", [PHOTO, PHOTO[..., 0]])
def test_jpeg_in_pillow(tmp_path, array):
    save(tmp_path / "fine.jpg", array)
    save(tmp_path / "coarse.jpg", array, quality=20)
    assert_close(np.asarray(Image.open(tmp_path / "fine.jpg")), array, 12)
    assert (tmp_path / "coarse.jpg").stat().st_size < (tmp_path / "fine.jpg").stat().st_size


# ---- TIFF ----


@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_tiff_both_ways(tmp_path, dtype, channels):
    array = noise(dtype, 37, 21, channels)
    for planar, blocks, order, packing in itertools.product(
        (False, True),
        ({}, {"rowsperstrip": 5}, {"tile": (16, 16)}),
        "<>",
        (
            {},
            {"compression": "packbits", "bigtiff": True},
            {"compression": "lzw"},
            {"compression": "zlib", "predictor": dtype != "i8"},
        ),
    ):
        data = tiff_bytes(
            np.moveaxis(array, 2, 0) if planar and channels > 1 else array,
            photometric="minisblack" if channels < 3 else "rgb",
            planarconfig=None if channels == 1 else "separate" if planar else "contig",
            byteorder=order,
            **blocks,
            **packing,
        )
        assert_same(load(data), array)
    save(tmp_path / "a.tif", array)
    assert_same(tifffile.imread(tmp_path / "a.tif"), array)


@pytest.mark.parametrize(("dtype", "channels"), [("u1", 5), ("u2", 13), ("f8", 8)])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("blocks", [{"rowsperstrip": 5}, {"tile": (16, 16)}])
@pytest.mark.parametrize("orientation", [1, 7])
def test_tiff_of_many_channels(tmp_path, dtype, channels, planar, blocks, orientation):
    path, array = tmp_path / "a.tif", noise(dtype, 37, 21, channels)
    tifffile.imwrite(
        path,
        np.moveaxis(array, 2, 0) if planar else array,
        photometric="minisblack",
        planarconfig="separate" if planar else "contig",
        compression="zlib",
        extratags=[(0x112, "H", 1, orientation)],
        **blocks,
    )
    upright = array if orientation == 1 else array.swapaxes(0, 1)[::-1, ::-1]
    planes = load_layers(path)
    assert list(planes) == [*"RGBA", *map(str, range(4, channels))]
    assert_same(np.dstack(list(planes.values())), upright)
    assert_same(load(path), upright)
    assert_same(load(path, channels=3), upright[..., :3])
    assert_same(load(path, names=["2", "0"]), upright[..., [2, 0]])
    assert_same(load(path, names=["4", "G"]), upright[..., [4, 1]])
    with refused(TOO_LARGE, "limit"):
        load(path, max_bytes=array.nbytes - 1)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 12, 16])
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_tiff_grey_depths(bits, photometric):
    highest = 2**bits - 1
    array = noise("u1" if bits <= 8 else "u2", 19, 21) & highest
    wanted = highest - array if photometric == "miniswhite" else array
    data = tiff_bytes(
        array > 0 if bits == 1 else array, bitspersample=bits, photometric=photometric
    )
    assert_same(load(data), wanted * (255 // highest) if bits < 8 else wanted)


@pytest.mark.parametrize("bits", [8, 16])
def test_tiff_palette(bits):
    array = noise("u1" if bits <= 8 else "u2", 19, 21) & (2**bits - 1)
    colours = noise("u2", 3, 2**bits)
    data = tiff_bytes(array, bitspersample=bits, photometric="palette", colormap=colours)
    assert_same(load(data), (colours.T >> 8).astype("u1")[array])


@pytest.mark.parametrize(
    ("mode", "compression", "result"),
    [
        ("1", "group4", "L"),
        ("1", "group3", "L"),
        ("LA", "tiff_lzw", "LA"),
        ("PA", "raw", "RGBA"),
        ("RGB", "jpeg", "RGB"),
        ("YCbCr", "jpeg", "RGB"),
        ("YCbCr", "tiff_lzw", "RGB"),
        ("CMYK", "tiff_adobe_deflate", "RGB"),
    ],
)
def test_tiff_from_pillow(mode, compression, result):
    image = Image.fromarray(PHOTO)
    image = (image.quantize() if mode == "PA" else image).convert(mode)
    data = pillow_bytes(image, "TIFF", compression=compression)
    assert_close(load(data), pillow_read(data, result), 1)


@pytest.mark.parametrize("blocks", [{"tile": (32, 32)}, {"rowsperstrip": 16}])
def test_tiff_jpeg_with_halved_chroma(blocks):
    data = tiff_bytes(PHOTO, compression="jpeg", **blocks)
    assert_close(load(data), imagecodecs.tiff_decode(data), 1)


def test_tiff_cmyk_of_16_bits():
    inks = noise("u2", 4, 5, 6)
    data = tiff_bytes(inks, photometric="separated", planarconfig="separate")
    light = 65535.0 - np.moveaxis(inks, 0, 2)
    assert_same(load(data), np.round(light[..., :3] * light[..., 3:] / 65535).astype("u2"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_tiff_orientation(orientation):
    data = tiff_bytes(PHOTO, extratags=[(0x112, "H", 1, orientation), (65000, "s", 0, "private")])
    assert_same(load(data), pillow_read(data))


def test_tiff_in_pillow(tmp_path):
    for array in (PHOTO, noise("u1", 700, 400, 4), noise("u2", 9, 7), noise("f4", 9, 7)):
        facts = {"alpha": "straight"} if array.shape[2:] == (4,) else {}
        save(tmp_path / "a.tiff", array, facts=facts)
        assert_same(np.asarray(Image.open(tmp_path / "a.tiff")), array)


@pytest.mark.parametrize(
    ("array", "options", "cause"),
    [
        (np.zeros((4, 4), "u8"), {}, "unsigned samples of 64 bits"),
        (np.zeros((4, 4), "c8"), {}, "complex"),
        (np.zeros((4, 4, 3), "u1"), {"photometric": "cielab"}, "photometric interpretation 8"),
        (np.zeros((4, 4), "u1"), {"compression": "png"}, "not implemented"),
    ],
)
def test_tiff_unsupported(array, options, cause):
    with refused(BAD_FILE, cause):
        load(tiff_bytes(array, **options))


@pytest.mark.parametrize("compression", ["jpeg", "zlib", "lzw", "packbits"])
def test_tiff_with_a_short_strip(tmp_path, compression):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, PHOTO, compression=compression)
    with tifffile.TiffFile(path, mode="r+") as file:
        counts = file.pages[0].tags["StripByteCounts"]
        counts.overwrite([counts.value[0] * 3 // 4])
    with refused(BAD_FILE, r"a\.tif: corrupt"):
        load(path)
