"""PNG, JPEG and TIFF from independent writers, and ours in independent readers."""

import io
import itertools
import zlib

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
from io_writers import (
    PHOTO,
    before_chunk,
    exif_of,
    pillow_bytes,
    pillow_read,
    png_chunk,
    pypng_bytes,
    tiff_bytes,
)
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


@pytest.mark.parametrize("height", [1, 254, 255, 256, 510, 4200])
def test_png_around_the_size_of_a_stored_block(tmp_path, height):
    """255 rows of 257 bytes fill one exactly. The tallest takes two chunks."""
    array = noise("u2", height, 128)
    assert_same(load(pypng_bytes(array, bitdepth=16, chunk_limit=1000)), array)
    save(tmp_path / "a.png", array)
    assert_same(pillow_read((tmp_path / "a.png").read_bytes()), array)


def test_png_too_large_to_compress_at_once(tmp_path):
    array = np.zeros((1 << 14, 1 << 13), "u2")
    array[::1000] = noise("u2", 1, 1 << 13)
    save(tmp_path / "a.png", array)
    assert np.array_equal(load(tmp_path / "a.png"), array)


def test_png_streams_with_right_chunks_and_wrong_contents():
    head = pypng_bytes(np.zeros((4, 5), "u1"))[:33]

    def holding(stream):
        return head + png_chunk(b"IDAT", stream) + png_chunk(b"IEND", b"")

    rows = b"\0\7\7\7\7\7" * 4
    whole = zlib.compress(rows)
    for harmless in whole + b"surplus", zlib.compress(2 * rows):
        assert_same(load(holding(harmless)), np.full((4, 5), 7, "u1"))
    bad_filter, bad_sum = zlib.compress(b"\5" + rows[1:]), whole[:-1] + bytes([whole[-1] ^ 1])
    for damaged in zlib.compress(rows[:-1]), whole[:-6], bad_filter, bad_sum:
        with refused(BAD_FILE, "corrupt PNG"):
            load(holding(damaged))
    text, rest = png_chunk(b"tEXt", b"a\0b"), png_chunk(b"IDAT", whole[4:])
    with refused(BAD_FILE, "corrupt PNG"):
        load(before_chunk(holding(whole[:4]), b"IEND", text + rest))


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


def jpeg_of(width, height, mode="RGB", **options):
    return pillow_bytes(
        Image.fromarray(PHOTO).resize((width, height)).convert(mode), "JPEG", **options
    )


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("divisor", [1, 2, 4, 8])
def test_jpeg_reduced_as_in_pillow(mode, progressive, divisor):
    data = jpeg_of(203, 99, mode, progressive=progressive)
    least = 203 // divisor, 99 // divisor
    theirs = Image.open(io.BytesIO(data))
    theirs.draft(None, least)
    expected = np.asarray(theirs.convert("L" if mode == "L" else "RGB"))
    assert_close(load(data, at_least=least), expected, 1)
    with refused(BAD_FILE, "cut off"):
        load(data[:-100], at_least=least)


@pytest.mark.parametrize(
    ("orientation", "raw", "at_least", "size"),
    [
        (1, False, (0, 0), (203, 99)),
        (1, False, (26, 0), (26, 13)),
        (1, False, (27, 1), (51, 25)),
        (1, False, (1, 26), (102, 50)),
        (1, False, (500, 1), (203, 99)),
        (3, False, (50, 10), (51, 25)),
        (6, False, (50, 10), (50, 102)),
        (6, True, (50, 10), (51, 25)),
    ],
)
def test_at_least_is_of_the_picture_that_loads(tmp_path, orientation, raw, at_least, size):
    path = tmp_path / "a.jpg"
    path.write_bytes(jpeg_of(203, 99, exif=exif_of(orientation=orientation)))
    shape = size[1], size[0], 3
    assert load(path, at_least=at_least, raw=raw).shape == shape
    assert describe(path, at_least=at_least, raw=raw)[0].shape == (1, *shape)


def test_at_least_keeps_the_limit_and_the_frames():
    data = jpeg_of(200, 100)
    with refused(TOO_LARGE, "60000 bytes"):
        load(data, at_least=(1, 1), max_bytes=59_999)
    with refused(BAD_FILE, "frames"):
        load(data + data, at_least=(1, 1))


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


@pytest.mark.parametrize("threads", [1, 5])
@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize("blocks", [{"rowsperstrip": 7}, {"tile": (48, 80)}])
def test_tiff_on_any_threads(threads, planar, blocks):
    array = noise("u2", 500, 401, 3)
    stored = array if planar == "contig" else np.moveaxis(array, 2, 0)
    data = tiff_bytes(stored, photometric="rgb", planarconfig=planar, compression="zlib", **blocks)
    assert_same(load(data, threads=threads), array)
    middle = len(data) // 2
    with refused(BAD_FILE, "corrupt or unsupported TIFF"):
        load(data[:middle] + bytes(99) + data[middle + 99 :], threads=threads)


@pytest.mark.parametrize("order", "<>")
def test_tiff_strips_from_several_threads_make_one_file(tmp_path, order):
    array, path = noise("u2", 1001, 401, 3), tmp_path / "a.tif"
    path.write_bytes(tiff_bytes(array[:2], photometric="rgb", byteorder=order))
    save(path, array)
    assert_same(tifffile.imread(path), array)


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
