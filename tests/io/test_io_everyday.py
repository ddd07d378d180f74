"""WebP, BMP, GIF and Radiance HDR, on files that Pillow and OpenCV wrote."""

import io
import struct

import cv2
import numpy as np
import pytest
from io_library import (
    BAD_FILE,
    INVALID,
    TOO_LARGE,
    Error,
    assert_same,
    describe,
    load,
    load_with_facts,
    noise,
    opened,
    read_layers,
    refused,
    save,
)
from io_writers import pillow_bytes
from PIL import Image, ImageCms, ImageOps, ImageSequence

RGBA = noise("u1", 23, 37, 4)
RGB = np.ascontiguousarray(RGBA[..., :3])
LIGHT = (RGB / np.float32(40)) ** 4
PALETTED = Image.fromarray(RGB).quantize(200)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def swapped(array):
    return array[..., [2, 1, 0, 3][: array.shape[2]]] if array.ndim == 3 else array


def opencv_bytes(array, extension, *options):
    return cv2.imencode(extension, swapped(array), options)[1].tobytes()


def by_opencv(data):
    return swapped(cv2.imdecode(np.frombuffer(data, "u1"), cv2.IMREAD_UNCHANGED))


def by_pillow(data, mode):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    stack = np.stack([np.asarray(frame.convert(mode)) for frame in frames])
    return stack if len(stack) > 1 else stack[0]


def visible(array):
    return array * (array[..., 3:] > 0) if array.shape[-1] == 4 else array


def moving_square(kind, background, **options):
    frames = []
    for i in range(5):
        frames.append(Image.new("RGBA" if background[3] == 0 else "RGB", (37, 23), background))
        frames[-1].paste((250, 50 * i, 9, 255), (5 * i, 3 * i, 5 * i + 8, 3 * i + 8))
    return pillow_bytes(frames[0], kind, save_all=True, append_images=frames[1:], **options)


OPAQUE, CLEAR = (0, 90, 200, 255), (0, 0, 0, 0)
STILLS = {
    "webp lossy": (pillow_bytes(Image.fromarray(RGB), "WEBP"), "RGB"),
    "webp lossy alpha": (pillow_bytes(Image.fromarray(RGBA), "WEBP"), "RGBA"),
    "webp lossless": (pillow_bytes(Image.fromarray(RGBA), "WEBP", lossless=True), "RGBA"),
    "webp opencv": (opencv_bytes(RGB, ".webp"), "RGB"),
    "bmp": (pillow_bytes(Image.fromarray(RGB), "BMP"), "RGB"),
    "bmp spare byte": (pillow_bytes(Image.fromarray(RGBA), "BMP"), "RGB"),
    "bmp palette": (pillow_bytes(PALETTED, "BMP"), "RGB"),
    "bmp grey": (pillow_bytes(Image.fromarray(RGB[..., 0]), "BMP"), "L"),
    "bmp one bit": (pillow_bytes(Image.fromarray(RGB[..., 0] > 99), "BMP"), "L"),
    "bmp opencv alpha": (opencv_bytes(RGBA, ".bmp"), "RGBA"),
    "bmp opencv grey": (opencv_bytes(RGB[..., 0], ".bmp"), "L"),
    "gif": (pillow_bytes(PALETTED, "GIF", interlace=False), "RGB"),
    "gif interlaced": (pillow_bytes(PALETTED, "GIF", interlace=True), "RGB"),
    "gif transparent": (pillow_bytes(PALETTED, "GIF", transparency=3), "RGBA"),
}
ANIMATIONS = {
    "webp": (moving_square("WEBP", OPAQUE), None),
    "webp lossless": (moving_square("WEBP", OPAQUE, lossless=True), None),
    "webp alpha": (moving_square("WEBP", CLEAR, lossless=True), 4),
    "gif": (moving_square("GIF", OPAQUE), 3),
    "gif cleared": (moving_square("GIF", OPAQUE, disposal=2), 3),
    "gif alpha": (moving_square("GIF", CLEAR, disposal=2), 4),
    "gif trail": (moving_square("GIF", CLEAR, disposal=1), 4),
    "gif restored": (moving_square("GIF", OPAQUE, disposal=[1, 3, 3, 1, 3]), 3),
}
HDR = opencv_bytes(LIGHT, ".hdr")
HDRS = {
    "hdr": HDR,
    "hdr runs": opencv_bytes(np.repeat(LIGHT[:4, :3], 90, 1), ".hdr"),
    "hdr flat": opencv_bytes(LIGHT, ".hdr", cv2.IMWRITE_HDR_COMPRESSION, 0),
    "hdr narrow": opencv_bytes(LIGHT[:, :5], ".hdr"),
}
FILES = {
    **{name: data for name, (data, _) in STILLS.items()},
    **{f"animated {name}": data for name, (data, _) in ANIMATIONS.items()},
    **HDRS,
}


@pytest.mark.parametrize("name", STILLS)
def test_a_picture_has_the_pixels_that_pillow_and_opencv_see(name):
    data, mode = STILLS[name]
    pixels, facts = load_with_facts(data)
    assert_same(pixels, by_pillow(data, mode))
    assert_same(visible(pixels), visible(by_opencv(data)))
    assert facts == ({"alpha": "straight"} if mode == "RGBA" else {})


@pytest.mark.parametrize("extension", [".bmp", ".webp", ".gif", ".hdr"])
def test_a_larger_file_from_opencv(tmp_path, extension):
    pixels = noise("u1", 301, 257, 3)
    data = opencv_bytes(pixels / np.float32(9) if extension == ".hdr" else pixels, extension)
    (tmp_path / "a").write_bytes(data)
    assert_same(load(tmp_path / "a")[..., :3], by_opencv(data)[..., :3])
    assert describe(tmp_path / "a")[0].format == extension[1:]


@pytest.mark.parametrize("name", HDRS)
def test_hdr_has_the_values_that_opencv_sees(name):
    assert_same(load(HDRS[name]), by_opencv(HDRS[name]))


@pytest.mark.parametrize("name", ANIMATIONS)
def test_frames_are_composed_and_load_as_pages(tmp_path, name):
    data, channels = ANIMATIONS[name]
    frames = load(data)
    assert frames.shape[-1] == (channels or len(Image.open(io.BytesIO(data)).mode))
    expected = by_pillow(data, "RGBA")
    assert_same(visible(frames), visible(expected)[..., : frames.shape[-1]])
    (tmp_path / "a").write_bytes(data)
    with opened(tmp_path / "a") as file:
        for index in 3, 3, 1, 4, 0, 2:
            assert_same(read_layers(file, part=str(index))["G"], frames[index, ..., 1])


def gif_of(*frames):
    """On a screen of 6 x 4, from (left, top, width, height, grey, disposal)."""
    data = b"GIF89a" + struct.pack("<HHBBB", 6, 4, 0, 0, 0)
    for left, top, width, height, grey, disposal in frames:
        still = pillow_bytes(Image.new("RGB", (width, height), (grey,) * 3), "GIF")
        table = 13 + 3 * (2 << (still[10] & 7))
        data += b"!\xf9\4" + bytes([disposal << 2, 0, 0, 0, 0]) + b","
        data += struct.pack("<4HB", left, top, width, height, 0x80 | still[10] & 7)
        data += still[13:table] + still[still.index(b",", table) + 10 : -1]
    return data + b";"


def test_a_gifs_background_is_transparent_and_its_frames_are_clipped():
    frames = load(gif_of((0, 0, 6, 4, 10, 1), (1, 1, 2, 2, 20, 2), (4, 2, 9, 9, 30, 3),
                         (7, 0, 1, 1, 40, 2), (0, 0, 1, 1, 50, 0)))  # fmt: skip
    expected = np.full((5, 4, 6), 10, "u1")
    expected[1, 1:3, 1:3] = 20
    expected[2:, 1:3, 1:3] = 0
    expected[2, 2:, 4:] = 30
    expected[4, 0, 0] = 50
    assert_same(frames[..., 0], expected)
    assert_same(frames[..., 3] == 255, expected > 0)
    assert load(gif_of((2, 1, 7, 2, 10, 0)))[..., 3].tolist() == [
        [0] * 9, *[[0, 0] + [255] * 7] * 2, [0] * 9,
    ]  # fmt: skip


@pytest.mark.parametrize("kind", ["GIF", "BMP"])
def test_raw_gives_the_indices_of_a_palette(kind):
    data = pillow_bytes(PALETTED, kind)
    assert_same(load(data, raw=True), np.asarray(Image.open(io.BytesIO(data))))


def bmp_of(rows, bits, size=40, masks=(), palette=b"", top_down=False, gap=0, profile=b""):
    height, width = len(rows), rows[0].nbytes * 8 // bits
    pixels = b"".join(row.tobytes() + bytes(-row.nbytes % 4) for row in rows[:: top_down or -1])
    if size == 12:
        info = struct.pack("<I4H", size, width, height, 1, bits)
    else:
        info = struct.pack("<IiiHH", size, width, -height if top_down else height, 1, bits)
        info += struct.pack(f"<{6 + len(masks)}I", 3 * bool(masks), 0, 100, 200, 0, 0, *masks)
    if profile:
        info = info.ljust(56, b"\0") + b"DEBM" + bytes(52)
        info += struct.pack("<II", size + len(pixels), len(profile))
    before = info.ljust(size, b"\0") + palette + bytes(gap)
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(before)) + before + pixels + profile


def test_the_versions_of_bmp():
    bgr, indices, colours = swapped(RGB), RGB[:, :36, 0], noise("u1", 256, 4)
    for size in 12, 40, 52, 56, 108, 124:
        assert_same(load(bmp_of(bgr, 24, size, gap=6)), RGB)
        table = colours[:, : 3 if size == 12 else 4].tobytes()
        assert_same(load(bmp_of(indices, 8, size, palette=table)), colours[indices, 2::-1])
    assert_same(load(bmp_of(bgr, 24, top_down=True)), RGB)
    for size in 56, 108, 124:
        assert_same(load(bmp_of(RGBA, 32, size, [255 << 8 * c for c in range(4)])), RGBA)
    nibbles = bmp_of(indices, 4, palette=colours[:16].tobytes())
    assert_same(load(nibbles), by_pillow(nibbles, "RGB"))
    for masks in (), (0xF800, 0x7E0, 0x1F):
        data = bmp_of(noise("u2", 5, 7), 16, masks=masks)
        assert abs(load(data).astype(int) - by_pillow(data, "RGB")).max() <= 1
    facts = load_with_facts(bmp_of(bgr, 24, 124, profile=PROFILE))[1]
    assert facts == {"profile": PROFILE, "pixel_aspect": 2}


@pytest.mark.parametrize("orientation", range(1, 9))
def test_webp_and_hdr_are_turned_upright(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = pillow_bytes(Image.fromarray(RGB), "WEBP", lossless=True, exif=exif)
    assert_same(load(data), np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))))
    assert_same(load(data, raw=True), RGB)

    rows, columns = "-+"[orientation & 1], "+-"[orientation >> 1 & 1]
    expected = load(HDR)[:: 1 if rows == "-" else -1, :: 1 if columns == "+" else -1]
    size = f"{rows}Y 23 {columns}X 37"
    if orientation > 4:  # each stored row is a column, and Y still points up
        size = f"{columns}X 23 {rows}Y 37"
        expected = load(HDR).swapaxes(0, 1)[:: 1 if rows == "-" else -1]
        expected = expected[:, :: 1 if columns == "+" else -1]
    assert_same(load(HDR.replace(b"-Y 23 +X 37", size.encode())), expected)


def test_what_the_samples_mean():
    webp = pillow_bytes(Image.fromarray(RGB), "WEBP", icc_profile=PROFILE)
    assert load_with_facts(webp)[1] == {"profile": PROFILE}
    blocks = [PROFILE[at : at + 255] for at in range(0, len(PROFILE), 255)]
    extension = b"!\xff\x0bICCRGBG1012" + b"".join(bytes([len(b)]) + b for b in blocks) + b"\0"
    gif = gif_of((0, 0, 6, 4, 10, 0))
    facts = load_with_facts(gif[:12] + bytes([113]) + extension + gif[13:])[1]
    assert facts == {"profile": PROFILE, "pixel_aspect": 2}
    lines = b"\nPIXASPECT=0.5\nEXPOSURE=2\nPRIMARIES= .64 .33 .3 .6 .15 .06 .31 .32\nFORMAT"
    pixels, facts = load_with_facts(HDR.replace(b"\nFORMAT", lines))
    assert_same(pixels, load(HDR))
    primaries = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.31, 0.32]
    assert facts == {"pixel_aspect": 2, "chromaticities": primaries}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_off_or_past_the_limit_is_refused(name):
    data = FILES[name]
    for length in *range(1, len(data), 7), *range(len(data) - 5, len(data)):
        with refused(BAD_FILE, "cut off"):
            load(data[:length])
    size = load(data).nbytes
    load(data, max_bytes=size)
    with refused(TOO_LARGE, "past the limit"):
        load(data, max_bytes=size - 1)


@pytest.mark.parametrize("name", FILES)
def test_a_changed_byte_gives_a_picture_or_an_error(name):
    data, statuses = FILES[name], set()
    for at in *range(100), *range(100, len(data), 11):
        try:
            load(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :], max_bytes=1 << 22)
        except Error as error:
            statuses.add(error.status)
    assert BAD_FILE in statuses
    assert statuses <= {BAD_FILE, TOO_LARGE}


def patched(data, at, layout, *values):
    return data[:at] + struct.pack(layout, *values) + data[at + struct.calcsize(layout) :]


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (patched(FILES["bmp"], 18, "<ii", 10**6, 10**6), TOO_LARGE, "16 GiB"),
        (patched(FILES["bmp"], 18, "<ii", 60000, 60000), BAD_FILE, "cut off"),
        (patched(FILES["bmp palette"], 30, "<I", 1), BAD_FILE, "RLE.* not supported"),
        (HDR.replace(b"23 +X 37", b"999999 +X 999999"), TOO_LARGE, "16 GiB"),
        (HDR.replace(b"23 +X 37", b"9000 +X 9000"), BAD_FILE, "cut off"),
        (HDR.replace(b"rgbe", b"xyze"), BAD_FILE, "XYZE"),
        (patched(gif_of((0, 0, 6, 4, 9, 0)), 26, "<HH", 65535, 65535), BAD_FILE, "too few bytes"),
    ],
    ids=range(7),
)
def test_a_header_that_cannot_be_honoured_is_refused(data, status, cause):
    with refused(status, cause):
        load(data)


@pytest.mark.parametrize("extension", ["webp", "bmp", "gif", "hdr"])
def test_saving_is_refused(tmp_path, extension):
    with refused(INVALID, "is read but not written; use"):
        save(tmp_path / f"a.{extension}", RGB)
    assert not list(tmp_path.iterdir())
