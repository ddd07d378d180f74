"""Files of more than four channels, against tifffile and OpenEXR."""

import numpy as np
import OpenEXR
import pytest
import tifffile
from io_library import (
    INVALID,
    TOO_LARGE,
    assert_same,
    describe,
    load,
    load_layers,
    load_with_facts,
    noise,
    refused,
    save,
)
from io_writers import nodata_tag, tiff_bytes

BANDS = {"photometric": "minisblack", "planarconfig": "contig"}


def exr_planes(path):
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return {name: channel.pixels for name, channel in channels.items()}


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f2", "f8"])
@pytest.mark.parametrize("shape", [(9, 7, 5), (9, 7, 6), (3, 5, 224), (2, 3, 5, 13), (2, 2, 4096)])
def test_tifffile_reads_our_bands(tmp_path, dtype, shape):
    path, array = tmp_path / "a.tif", noise(dtype, *shape)
    for _ in "new", "replaced":
        save(path, array)
        with tifffile.TiffFile(path) as file:
            assert file.pages[0].photometric == tifffile.PHOTOMETRIC.MINISBLACK
            assert file.pages[0].extrasamples == (0,) * (shape[-1] - 1)
            assert_same(file.asarray(), array)
        assert_same(load(path), array)


@pytest.mark.parametrize("dtype", ["f2", "f4", "u4"])
@pytest.mark.parametrize("channels", [5, 13, 224, 4096])
def test_an_exr_keeps_the_order_of_channels_with_no_names(tmp_path, dtype, channels):
    path, array = tmp_path / "a.exr", noise(dtype, 3, 5, channels)
    for _ in "new", "replaced":
        save(path, array)
    planes = exr_planes(path)
    assert_same(np.dstack([planes[f"channel{i:04}"] for i in range(channels)]), array)
    assert_same(load(path), array)


def test_an_exr_of_named_channels_keeps_its_default_choice(tmp_path):
    path, array, names = tmp_path / "a.exr", noise("f4", 3, 5, 6), [*"RGBA", "N.x", "Z"]
    save(path, array, facts={"names": names})
    assert_same(np.dstack([exr_planes(path)[name] for name in names]), array)
    assert_same(load(path), array[..., :4])
    whole, facts = load_with_facts(path, names=["*"])
    assert_same(whole, array)
    assert facts == {"names": names}
    assert_same(load(path, names=["Z", "R", "N.x", "1", "A"]), array[..., [5, 0, 4, 1, 3]])
    with refused(INVALID, "no channel '6'"):
        load(path, names=["6"])
    with refused(INVALID, "room for 4 channels, not 6"):
        save(tmp_path / "b.exr", array, names=names[:4])


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.pfm", "a.pnm"])
@pytest.mark.parametrize("channels", [5, 33, 224])
def test_other_formats_name_those_that_can(tmp_path, name, channels):
    with refused(INVALID, f"cannot hold {channels} channels.*NPY, TIFF or EXR"):
        save(tmp_path / name, noise("u1", 2, 2, channels))
    assert not (tmp_path / name).exists()


def test_nodata_is_a_hole_in_every_band():
    array = np.arange(26, dtype="u2").reshape(1, 2, 13) % 9
    wanted = np.where(array == 0, np.nan, array).astype("f4")
    np.testing.assert_array_equal(
        load(tiff_bytes(array, **BANDS, **nodata_tag(0))), wanted, strict=True
    )


def test_more_channels_than_an_image_holds(tmp_path):
    path = tmp_path / "a.tif"
    path.write_bytes(tiff_bytes(noise("u1", 1, 2, 4097), **BANDS))
    assert describe(path)[0].shape == (1, 1, 2, 4097)
    for read in load, load_layers:
        with refused(TOO_LARGE, "4097 channels are past the limit of 4096"):
            read(path)
