"""Pages, levels and layers: nothing in a file goes unread in silence."""

import io
import os
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from io_library import (
    BAD_FILE,
    INVALID,
    TOO_LARGE,
    assert_same,
    describe,
    lib,
    load,
    load_layers,
    load_with_facts,
    noise,
    refused,
    save,
)
from io_writers import (
    PHOTO,
    before_chunk,
    exr_with_levels,
    nodata_tag,
    pillow_bytes,
    png_chunk,
    tiff_bytes,
    tiff_of_pages,
    write_exr,
)
from PIL import Image

PAGES = noise("u1", 5, 6, 7)


def arrays_in_a_row(pages):
    out = io.BytesIO()
    for page in pages:
        np.save(out, page)
    return out.getvalue()


def pgms_in_a_row(pages):
    return b"".join(b"P5 %d %d 255\n" % page.shape[::-1] + page.tobytes() for page in pages)


def plain_pgms_in_a_row(pages):
    texts = (" ".join(map(str, ["P2", *page.shape[::-1], 255, *page.ravel()])) for page in pages)
    return "\n".join(texts).encode()


def tiff_with_children(pages):
    return tiff_of_pages((pages[0], {"subifds": len(pages) - 1}), *pages[1:])


ANY_PAGES = [
    lambda pages: tiff_of_pages(*pages),
    tiff_with_children,
    arrays_in_a_row,
    pgms_in_a_row,
    plain_pgms_in_a_row,
]
STACKS = [
    lambda pages: tiff_bytes(pages, imagej=True),
    lambda pages: tiff_bytes(pages, imagej=True, truncate=True),
    lambda pages: tiff_bytes(pages, truncate=True),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a"


@pytest.mark.parametrize("encode", ANY_PAGES + STACKS)
def test_pages_load_as_a_batch_and_as_parts(path, encode):
    path.write_bytes(encode(PAGES))
    assert [part.shape for part in describe(path)] == [(1, 6, 7, 1)] * 5
    assert_same(load(path), PAGES[..., None])
    assert_same(load(path, dtype="f4", cast=True), PAGES[..., None].astype("f4"))
    assert_same(load(path, part="0"), PAGES[0])
    assert_same(load(path, part_index=4), PAGES[4])
    assert_same(load_layers(path)["Y"], PAGES[0])
    with refused(INVALID, "no part '5'; the last is 4"):
        load(path, part="5")
    with refused(TOO_LARGE, "limit"):
        load(path, max_bytes=PAGES.nbytes - 1)


@pytest.mark.parametrize("encode", [*ANY_PAGES[:4], *STACKS[1:]])
def test_a_file_cut_in_a_later_page(encode):
    with refused(BAD_FILE, "cut off"):
        load(encode(PAGES)[:-20], part="0")


@pytest.mark.parametrize("encode", ANY_PAGES)
def test_pages_that_differ(encode):
    data = encode([PAGES[0], PAGES[1, :3]])
    with refused(BAD_FILE, "2 pages differ.*`part`"):
        load(data)
    assert_same(load(data, part="1"), PAGES[1, :3])


def test_pages_of_another_type_or_white():
    for data in tiff_of_pages(PAGES[0], PAGES[0].view("i1")), b"P2 1 1 9 1 P2 1 1 99 1":
        with refused(BAD_FILE, "`part`"):
            load(data)


def test_nodata_on_the_first_page_holds_for_the_rest():
    pages = np.array([[[1, -9]], [[-9, 2]]], "i2")
    loaded = load(tiff_bytes(pages, photometric="minisblack", **nodata_tag(-9)))
    np.testing.assert_array_equal(loaded.ravel(), [1, np.nan, np.nan, 2])


def test_what_is_no_page(path):
    page, small = (PAGES[0], {}), (PAGES[0, ::2, ::2], {"subfiletype": 1})
    mask = (PAGES[0] > 9, {"subfiletype": 4, "photometric": "mask"})
    for pages in (
        [page, small, mask],
        [small, page],
        [(page[0], {"subifds": 1}), small],
        [(small[0], {"subfiletype": 1, "subifds": 1}), page],
        [(page[0], {"subfiletype": 1})],
    ):
        assert_same(load(tiff_of_pages(*pages), dtype="u1"), PAGES[0])
    image = Image.fromarray(PHOTO)
    mpo = pillow_bytes(image, "MPO", save_all=True, append_images=[image])
    assert load(mpo).shape == PHOTO.shape
    still = pillow_bytes(image, "PNG")
    frame = png_chunk(b"acTL", b"\0\0\0\1\0\0\0\0") + png_chunk(b"fcTL", bytes(26))
    assert_same(load(before_chunk(still, b"IDAT", frame)), PHOTO)


def test_frames_that_cannot_be_decoded(path):
    image, other = Image.fromarray(PHOTO), Image.fromarray(~PHOTO)
    for data in (
        pillow_bytes(image, "PNG", save_all=True, append_images=[other]),
        pillow_bytes(image, "JPEG") + pillow_bytes(other, "JPEG"),
        tiff_of_pages(PHOTO, np.zeros((2, 2), "c8")),
        arrays_in_a_row([PHOTO, np.zeros((2, 2), "c8")]),
    ):
        path.write_bytes(data)
        assert [part.has_more_images for part in describe(path)] == [True]
        for read in load, load_layers:
            with refused(BAD_FILE, "more frames.*`part`"):
                read(path)
        assert np.abs(load(path, part="0").astype(int) - PHOTO).mean() < 9


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_batch_is_saved_as_pages(tmp_path, dtype):
    batch = noise(dtype, 3, 5, 7, 3)
    save(tmp_path / "a.tif", batch[::-1])
    assert_same(tifffile.imread(tmp_path / "a.tif"), batch[::-1])
    assert_same(load(tmp_path / "a.tif"), batch[::-1])


def test_reads_are_linear_in_the_pages(tmp_path):
    counters = Path("/proc/self/io")
    if not counters.exists():
        pytest.skip("the kernel does not count a process's reads")

    def reads_so_far():
        return int(re.search(r"syscr: (\d+)", counters.read_text())[1])

    def reads(pages):
        batch, path = noise("u1", pages, 2, 2, 1), tmp_path / f"{pages}.tif"
        before = reads_so_far()
        for _ in range(2):
            save(path, batch)
        assert_same(load(path), batch)
        return reads_so_far() - before

    assert reads(1000) <= 12 * reads(100)


@pytest.mark.parametrize("mode", [1, 2])
def test_levels(path, mode):
    steps = [(x, y) for y in range(3) for x in range(3) if mode == 2 or x == y]
    levels = {(x, y): noise("f4", 5 >> y, 7 >> x) for x, y in steps}
    path.write_bytes(exr_with_levels(levels, mode))
    assert describe(path)[0].level_count == len(levels)
    for level, array in enumerate(levels.values()):
        assert_same(load(path, level=level), array)
        assert_same(load_layers(path, level=level)["Y"], array)
    with refused(INVALID, f"no level {len(levels)}"):
        load(path, level=len(levels))


def layer(name, channels, first):
    return {f"{name}.{channel}": first + i for i, channel in enumerate(channels)}


@pytest.mark.parametrize("main", ["View.Combined", "beauty", "rgba"])
def test_the_main_layer_loads(path, main):
    write_exr(path, layer("View.AO", "RGB", 10) | layer(main, "RGBA", 1) | {"Z": 9})
    image, facts = load_with_facts(path)
    assert image[0, 0].tolist() == [1, 2, 3, 4]
    assert facts == {"alpha": "premultiplied", "names": list(layer(main, "RGBA", 1))}
    assert load(path, names=["View.AO"])[0, 0].tolist() == [10, 11, 12]


def test_layers_by_name(path):
    spelled = layer("c", ["red", "green", "blue"], 20)
    write_exr(path, layer("a", "PQRSTU", 30) | layer("b", "RGBZ", 10) | spelled)
    assert load(path)[0, 0].tolist() == [10, 11, 12]
    assert load(path, names=["c"])[0, 0].tolist() == [20, 21, 22]
    assert list(load_layers(path, names=["b"])) == ["b.R", "b.G", "b.B", "b.Z"]
    assert load(path, names=["a"])[0, 0].tolist() == [32, 30, 31, 33, 34, 35]  # R comes first
    write_exr(path, layer("beauty", "RGB", 10) | {"R": 1, "G": 2, "B": 3})
    assert load(path)[0, 0].tolist() == [1, 2, 3]


def test_pictures_are_told_from_notes(tmp_path):
    def is_picture(name, content):
        (tmp_path / name).write_bytes(content)
        return lib.pxf_path_is_picture(os.fsencode(tmp_path / name))

    for extension in "png", "TGA", "bmp", "webp", "hdr", "dpx", "avif", "heic", "jxl", "JP2", "npz":
        assert is_picture(f"a.{extension}", b"")
    for kind in "PNG", "BMP", "GIF", "WEBP", "JPEG2000", "PPM":
        assert is_picture("frame.0001", pillow_bytes(Image.fromarray(PHOTO), kind))
    for note in b"", b"P", b"P1 is the priority", b"BMW shoot, day 2", b"Pfennig", b'{"a": 1}':
        assert not is_picture("notes.txt", note)
    os.mkfifo(tmp_path / "pipe")
    assert not lib.pxf_path_is_picture(os.fsencode(tmp_path / "pipe"))
