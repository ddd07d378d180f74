"""EXR, against OpenEXR's own Python package."""

import struct
import zlib

import numpy as np
import OpenEXR
import pytest
from io_library import (
    BAD_FILE,
    INVALID,
    TOO_LARGE,
    assert_same,
    describe,
    load,
    load_layers,
    noise,
    refused,
    save,
)

COMPRESSIONS = ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.exr"


def ramp(dtype, seed, height=9, width=11):
    y, x = np.mgrid[:height, :width]
    return (seed + x // 3 + y / 8).astype(dtype)


def header(compression="ZIP", tiled=False, **rest):
    rest["compression"] = getattr(OpenEXR, f"{compression}_COMPRESSION")
    if tiled:
        tiles = OpenEXR.TileDescription()
        tiles.xSize, tiles.ySize = 24, 40
        rest |= {"type": OpenEXR.tiledimage, "tiles": tiles}
    return {"type": OpenEXR.scanlineimage} | rest


def write(path, channels, **options):
    OpenEXR.File(header(**options), dict(channels)).write(str(path))


def theirs(path):
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return {name: channel.pixels for name, channel in channels.items()}


@pytest.mark.parametrize("compression", COMPRESSIONS)
@pytest.mark.parametrize("tiled", [False, True])
def test_compressions_on_any_threads(path, compression, tiled):
    window = (np.array([-7, -300], "i4"), np.array([293, 230], "i4"))
    types = {"R": "f2", "G": "f2", "B": "f2", "Z": "f4"}
    others = {"A": "f2", "id": "u4", "light.R": "f4"}  # DWA treats each in its own way
    channels = {
        name: ramp(dtype, ord(name[0]), 531, 301) for name, dtype in (types | others).items()
    }
    write(path, channels, compression=compression, tiled=tiled, dataWindow=window)
    wanted = np.dstack([theirs(path)[name] for name in types])
    results = [load(path, names=list(types), threads=threads) for threads in (1, 5)]
    assert_same(*results)
    np.testing.assert_allclose(results[0], wanted, rtol=2e-3 if "DWA" in compression else 0)


@pytest.mark.parametrize(
    ("stored", "ordered", "loaded"),
    [
        ("A B G R Z a.x", "R G B A Z a.x", 4),
        ("B G R Z", "R G B Z", 3),  # depth is no alpha
        ("A Y", "Y A", 2),
        ("X Y Z", "X Y Z", 3),
        ("b é a B2 c d", "B2 a b c d é", 4),
    ],
)
def test_order_of_channels(path, stored, ordered, loaded):
    channels = {name: ramp("f2", i) for i, name in enumerate(stored.split())}
    write(path, channels)
    assert list(describe(path)[0].channels) == list(load_layers(path)) == ordered.split()
    assert_same(load(path), np.dstack([channels[name] for name in ordered.split()[:loaded]]))


def test_mixed_types_lose_nothing(path):
    channels = {f"half{i}": ramp("f2", i / 7) for i in range(9)}
    channels |= {"float": ramp("f4", 1e-3), "id": noise("u4", 9, 11)}
    write(path, channels)
    planes = load_layers(path)
    assert len(planes) == 11
    for name, plane in planes.items():
        assert_same(plane, channels[name].astype("f8"))
    for names, dtype in ((["half3", "float"], "f4"), (["id", "half1"], "f8"), (["id"], "u4")):
        wanted = np.dstack([channels[name].astype(dtype) for name in names])
        assert_same(np.atleast_3d(load(path, names=names)), wanted)


def test_parts(path):
    depth, beauty = ramp("f4", 1), ramp("f2", 2)
    parts = [
        OpenEXR.Part(header(), {"Z": depth}, "depth"),
        OpenEXR.Part(header("PIZ", tiled=True), {"G": beauty}, "beauty"),
        OpenEXR.Part(header("RLE"), {"G": -beauty}, "0"),
    ]
    OpenEXR.File(parts).write(str(path))
    assert [part.name for part in describe(path)] == ["depth", "beauty", "0"]
    for choice in {}, {"names": ["G"]}:
        with refused(BAD_FILE, "3 parts; choose one with `part`: depth, beauty, 0$"):
            load(path, **choice)
    assert_same(load(path, part="depth"), depth)
    for choice in ({"part": "beauty"}, {"part": "1"}, {"part_index": 1}):
        assert_same(load(path, **choice), beauty)
    assert_same(load(path, part="0"), -beauty)
    with refused(INVALID, "no part '3'.*depth, beauty, 0"):
        load(path, part="3")
    with refused(INVALID, "no part 3"):
        load(path, part_index=3)
    with refused(INVALID, "no channel 'R'; the channels are Z"):
        load(path, part="depth", names=["R"])
    with refused(BAD_FILE, "cut off"):
        load(path.read_bytes()[:-1], part="depth")


def test_deep_is_described_but_refused(path):
    samples = np.empty((9, 11), object)
    samples.fill(np.ones(2, "f4"))
    deep = OpenEXR.Part(header("ZIPS", type=OpenEXR.deepscanline), {"Z": samples}, "deep")
    OpenEXR.File([deep, OpenEXR.Part(header(), {"Z": ramp("f4", 0)}, "flat")]).write(str(path))
    assert [part.deep for part in describe(path)] == [True, False]
    with refused(BAD_FILE, r"a\.exr: deep EXR is not supported"):
        load(path, part="deep")
    assert_same(load(path, part="flat"), ramp("f4", 0))


def test_luminance_and_chroma_with_alpha(path):
    y, ry, by = (np.full((2, 2), value, "f2") for value in (2, 0.5, -0.5))
    write(path, {"Y": y, "RY": ry, "BY": by, "A": y / 4})
    green = (2 - 0.2126 * 3 - 0.0722 * 1) / 0.7152
    np.testing.assert_allclose(load(path)[0, 0], [3, green, 1, 0.5], rtol=1e-3)
    assert load(path, names=["A", "B"])[0, 0].tolist() == [0.5, 1]


def with_corner(data, old, new):
    window = b"dataWindow\0box2i\0" + struct.pack("<3i", 16, 0, 0)
    return data.replace(window + struct.pack("<2i", *old), window + struct.pack("<2i", *new))


@pytest.mark.parametrize("compression", COMPRESSIONS)
@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("corner", [(69, 23), (55, 23), (63, 31), (63, 15)])
def test_a_window_that_does_not_suit_the_pixels(path, compression, tiled, corner):
    write(path, {"Y": ramp("f2", 0, 24, 64)}, compression=compression, tiled=tiled)
    with refused(BAD_FILE, "corrupt|cut off"):
        load(with_corner(path.read_bytes(), (63, 23), corner))


def test_padding_before_the_chunks(path):
    pixels = ramp("f2", 0, 1, 4)
    write(path, {"Y": pixels}, compression="NO")
    data = path.read_bytes()
    head, chunk = data[:-24], data[-16:]
    assert_same(load(head + struct.pack("<Q", len(head) + 40) + bytes(32) + chunk), pixels)


@pytest.mark.parametrize("spread", [0, 1, 30, 3000])
@pytest.mark.parametrize("dtype", ["f2", "u4"])
def test_piz_is_measured_to_the_sample(path, spread, dtype):
    """From nothing but runs to long codes."""
    pixels = np.random.default_rng(1).exponential(spread, (32, 700)).astype(dtype)
    pixels[:, 300:] = 0
    write(path, {"Y": pixels}, compression="PIZ")
    assert_same(load(path), pixels)
    for right in (698, 700):
        with refused(BAD_FILE, "does not hold the pixels"):
            load(with_corner(path.read_bytes(), (699, 31), (right, 31)))


@pytest.mark.parametrize("compression", ["NO", "RLE"])
def test_a_short_chunk_before_the_last(path, compression):
    write(path, {"Y": np.zeros((3, 500), "f2")}, compression=compression)
    data = path.read_bytes()
    size = struct.unpack_from("<i", data, data.rindex(struct.pack("<i", 2)) + 4)[0]
    with refused(BAD_FILE, "does not hold the pixels"):
        load(data.replace(struct.pack("<2i", 1, size), struct.pack("<2i", 1, size - 2)))


@pytest.mark.parametrize("compression", ["ZIPS", "ZIP"])
@pytest.mark.parametrize("tiled", [False, True])
def test_a_first_chunk_that_inflates_to_too_little(path, compression, tiled):
    """OpenEXR would fill it out with old memory."""
    write(path, {"Y": ramp("f2", 0, 100, 50)}, compression=compression, tiled=tiled)
    data = path.read_bytes()
    first = data.index(b"\x78\x5e")  # zlib's header
    short = zlib.compress(b"ab")
    with refused(BAD_FILE, "does not hold the pixels"):
        load(data[:first] + short + data[first + len(short) :])


def test_rows_too_wide_for_sixteen_to_a_chunk(path):
    row = np.zeros((1, 2**25), "f4")
    row[0, -1] = 7
    save(path, row)
    assert_same(load(path), row)
    with refused(TOO_LARGE, "row of 2 GiB"):
        save(path, np.zeros((1, 2**29), "f4"))


def test_limit_counts_every_channel_that_is_read(path):
    write(path, {f"c{i}": ramp("f4", i) for i in range(8)})
    assert load(path, max_bytes=99 * 16).shape == (9, 11, 4)
    with refused(TOO_LARGE, "limit"):
        load_layers(path, max_bytes=99 * 16)


@pytest.mark.parametrize("dtype", ["u4", "f2", "f4"])
@pytest.mark.parametrize("names", ["Y", "YA", "RGB", "RGBA"])
def test_ours_in_openexr(path, dtype, names):
    array = noise(dtype, 19, 7, len(names))
    save(path, array[::-1])
    assert_same(np.dstack([theirs(path)[name] for name in names]), np.atleast_3d(array[::-1]))


@pytest.mark.parametrize("compression", ["NO", "RLE", "ZIPS", "ZIP", "PIZ"])
def test_bands_from_several_threads_make_one_file(path, compression):
    write(path, {"Y": ramp("f2", 0)}, compression=compression)
    array = ramp("f2", 1, 1001, 400)
    save(path, array, data_window=(-3, -7, 396, 993))
    assert_same(theirs(path)["Y"], array)
    assert_same(load(path), array)


def test_saving_windows_and_names(path):
    array = noise("f4", 3, 5, 2)
    save(
        path, array, ["flow.v", "flow.u"], data_window=(-2, 7, 2, 9), display_window=(0, 0, 99, 49)
    )
    file = OpenEXR.File(str(path))
    assert np.ravel(file.header()["dataWindow"]).tolist() == [-2, 7, 2, 9]
    assert np.ravel(file.header()["displayWindow"]).tolist() == [0, 0, 99, 49]
    assert_same(theirs(path)["flow.u"], array[..., 1])
    for wrong, cause in (
        ({"names": ["a", "a"]}, "two channels"),
        ({"names": ["a"]}, r"names\[1\]"),
        ({"names": ["a", "b" * 256]}, r"names\[1\]"),
        ({"data_window": (0, 0, 5, 3)}, "data_window"),
        ({"display_window": (5, 5, 0, 0)}, "display window"),
    ):
        with refused(INVALID, cause):
            save(path, array, **wrong)
