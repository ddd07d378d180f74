"""What samples mean goes with an image from `load`, through every call, to `save`."""

import copy
import gc
import io
import os
import pickle
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest

equal = np.testing.assert_array_equal
HALO = np.array([[[255, 0, 0, 255], [0, 255, 0, 0]]], np.uint8)
NORMALS = ("N.x", "N.y", "N.z", "Z")
ONES = np.ones((4, 6, 4), np.float32)


@pytest.fixture(params=["cpu", "cuda", "opencl"])
def device(request):
    found = next(device for device in pf.devices() if device.name.startswith(request.param))
    if not found.usable:
        pytest.skip(found.reason)
    return found.name


def need_format(extension):
    try:
        pf.save(f"trial.{extension}", ONES, strip=True)
    except (OSError, ValueError) as error:
        if "left out of this build" not in str(error) or os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))


def named(*names):
    need_format("exr")
    pf.save("named.exr", ONES[..., : len(names)], channels=names, strip=True)
    return pf.load("named.exr", channels=names)


def shrink(image):
    return image.resize(1, 1, "area")


def test_colour_is_weighed_only_by_what_is_said_to_be_alpha(device):
    plain = pf.asimage(HALO).to(device)
    kinds = {kind: pf.asimage(plain, alpha=kind) for kind in ("straight", "premultiplied", "none")}
    assert plain.alpha == "none"
    for _ in range(2):  # with plans that are new, and then with cached ones
        for kind, image in kinds.items():
            expected = (255, 0, 0, 128) if kind == "straight" else (128, 128, 0, 128)
            for small in (
                shrink(image),
                pf.fuse(shrink)(image),
                pf.evaluate('a.resize(1, 1, "area")', a=image),
            ):
                assert small.alpha == kind
                equal(small, [[expected]])


def test_saying_what_alpha_is_shares_the_memory(device):
    image = pf.asimage(HALO).copy().to(device)
    view = pf.asimage(image, alpha="straight")
    pf.fill(image, 7, out=image)
    del image
    equal(view, 7)
    assert np.shares_memory(pf.asimage(HALO, alpha="straight"), HALO)
    with pytest.raises(ValueError, match="2 or 4 channels"):
        pf.asimage(HALO[..., :3], alpha="straight")
    with pytest.raises(ValueError, match="premultiplied"):
        pf.asimage(HALO, alpha="yes")


def test_alpha_inside_a_fused_function():
    @pf.fuse
    def job(array):
        image = pf.asimage(array, alpha="straight")
        return shrink(image), [value.alpha for value in (array, image, image.flip_x(), image.rgb())]

    small, kinds = job(HALO)
    equal(small, [[(255, 0, 0, 128)]])
    assert kinds == ["none", "straight", "straight", "none"]
    with pytest.raises(TypeError, match="argument"):
        pf.fuse(lambda a: pf.asimage(a.flip_x(), alpha="straight"))(HALO)


def test_names_go_wherever_the_channels_do(device):
    image = named(*NORMALS).to(device)
    out = pf.asimage(ONES).copy().to(device)
    results = [
        image.resize(8, 8),
        pf.fuse(lambda a: a.flip_x() * 2)(image),
        pf.fuse(lambda a: a + image)(out),
        pf.evaluate("a + 1", a=image),
        image.flip_y(out=out),
        image.flip_y(out=image),
        image.copy(),
        image.to("cpu"),
        copy.deepcopy(image),
        pickle.loads(pickle.dumps(image)),
    ]
    image = None
    for number in range(40):  # until nothing but the results keeps those names
        named(f"other{number}")
    gc.collect()
    assert {result.names for result in results} == {NORMALS}
    assert results[0].channels(3).names == ("Z",)
    pf.save("small.exr", results[0])
    assert pf.load("small.exr", channels=NORMALS).names == NORMALS


def test_an_out_image_forgets_what_it_held():
    out = named(*NORMALS)
    pf.flip_x(pf.asimage(ONES, alpha="straight"), out=out)
    assert (out.alpha, out.names) == ("straight", ("R", "G", "B", "A"))


def test_equal_meta_shares_a_plan_and_other_meta_is_not_mistaken_for_it():
    job = pf.fuse(lambda a: (a * 2).flip_x())
    first = job(named("U", "V"))
    before = pf._core.plan_counts()[1]
    assert job(job(named("U", "V"))).names == first.names == ("U", "V")
    assert pf._core.plan_counts()[1] == before
    assert job(named("S", "T")).names == ("S", "T")
    assert job(ONES[..., :2]).names == ("Y", "A")


def test_a_profile_and_a_white_level_pickle():
    pillow = pytest.importorskip("PIL.Image")
    colours = pytest.importorskip("PIL.ImageCms")
    profile = colours.ImageCmsProfile(colours.createProfile("sRGB")).tobytes()
    pillow.new("RGB", (2, 2)).save("a.png", icc_profile=profile)
    assert pickle.loads(pickle.dumps(pf.load("a.png").flip_x())).profile == profile
    Path("ten.pgm").write_bytes(b"P5 1 1 1023\n\x03\xff")
    ten = pickle.loads(pickle.dumps(pf.load("ten.pgm")))
    assert (ten.white, ten.nodata, ten.pixel_aspect, ten.chromaticities) == (1023, None, 1, None)
    equal(ten.convert("f32"), 1)


@pytest.mark.parametrize(
    "options", [{"photometric": "miniswhite"}, {"extratags": [(274, "H", 1, 6)]}]
)
def test_raw_samples_go_back_as_they_came(options):
    tifffile = pytest.importorskip("tifffile")
    need_format("tif")
    samples = np.arange(6, dtype=np.uint8).reshape(2, 3)
    tifffile.imwrite("a.tif", samples, **options)
    tifffile.imwrite("other.tif", samples, extratags=[(274, "H", 1, 3)])
    before, stored = pf.load("a.tif"), pickle.loads(pickle.dumps(pf.load("a.tif", raw=True)))
    pf.asimage(samples).minimum(9)  # a plan for the same shape, with other meta
    for name in "a.tif", "other.tif":
        pf.save(name, stored.minimum(9))
    equal(pf.load("a.tif"), before)
    equal(pf.load("other.tif"), samples)


def test_a_raw_array_keeps_its_files_nodata():
    tifffile = pytest.importorskip("tifffile")
    need_format("tif")
    tifffile.imwrite("dem.tif", np.int16([[100, -9999]]), extratags=[(42113, "s", 0, "-9999")])
    pf.save("dem.tif", np.asarray(pf.load("dem.tif", raw=True)), raw=True)
    assert float(pf.load("dem.tif").mean()) == 100


def test_loading_raw_samples_pages_and_layers():
    tifffile = pytest.importorskip("tifffile")
    need_format("tif")
    heights = np.array([[100, -32768, 200]], np.int16)
    tifffile.imwrite("dem.tif", heights, extratags=[(42113, "s", 0, "-32768")])
    assert float(pf.load("dem.tif").mean()) == 150
    equal(np.asarray(pf.load("dem.tif", raw=True)), heights, strict=True)

    pages = np.arange(2 * 4 * 5, dtype=np.float32).reshape(2, 4, 5)
    tifffile.imwrite("pages.tif", pages, photometric="minisblack")
    equal(pf.load("pages.tif"), pages[..., None])
    equal(pf.load("pages.tif", part=1), pages[1])

    named("Beauty.R", "Beauty.G", "Beauty.B", "AO.Y")
    assert pf.load("named.exr", channels="AO").num_channels == 1
    assert pf.load("named.exr", channels="Beauty").num_channels == 3


def test_saving_over_a_file_loses_nothing_unless_it_is_stripped():
    tifffile = pytest.importorskip("tifffile")
    need_format("tif")
    tifffile.imwrite("pages.tif", np.ones((2, 4, 5), np.uint8), photometric="minisblack")
    first = pf.load("pages.tif", part=0)
    with pytest.raises(ValueError, match="strip"):
        pf.save("pages.tif", first)
    pf.save("pages.tif", first, strip=True)
    assert pf.load("pages.tif").shape == (4, 5)


def test_jupyter_shows_what_samples_mean_and_every_hole():
    pillow = pytest.importorskip("PIL.Image")

    def picture(image):
        return np.asarray(pillow.open(io.BytesIO(image._repr_png_())).convert("RGBA"))

    half = pf.asimage(np.full((1, 1, 4), 128, np.uint8), alpha="premultiplied")
    equal(picture(half), [[(255, 255, 255, 128)]])
    Path("ten.pgm").write_bytes(b"P5 1 1 1023\n\x03\xff")
    equal(picture(pf.load("ten.pgm")), 255)
    for channels in 1, 4:
        wide = np.zeros((4, 4096, channels), np.float32)
        wide[0, 0, -1] = np.nan
        assert (picture(pf.asimage(wide)) == (255, 0, 255, 255)).all(-1).sum() == 1


def test_an_exr_is_linear_light_until_it_gets_a_curve():
    need_format("exr")
    pf.save("a.exr", np.full((2, 2, 3), 0.18, np.float32))
    light = pf.load("a.exr")
    double = pf.fuse(lambda a: a * 2)
    kept = double(light), light.resize(1, 1), light.gray(), light.channels(2, 1, 0), light.copy()
    assert all(image.linear for image in (light, *kept, pickle.loads(pickle.dumps(light))))
    lost = light ** (1 / 2.2), light.sqrt(), light.convert("u8").cast("f32"), light > 0
    assert not any(image.linear for image in (*lost, double(np.asarray(light))))
    assert not light._with_meta(*light._meta()[:7]).linear  # as an older pickle has it


def test_a_lone_channel_of_data_is_not_light():
    pf.save("a.exr", named("Y", "Z"))
    both = pf.load("a.exr", channels=["Y", "Z"])
    assert (both.channels(0).linear, both.channels(1).linear) == (True, False)
    assert [pf.load("a.exr", channels=[name]).linear for name in "YZ"] == [True, False]


def test_jupyter_puts_linear_light_through_the_curve():
    need_format("exr")
    pillow = pytest.importorskip("PIL.Image")

    def shown(*samples, alpha=None):
        pf.save("a.exr", pf.asimage(np.float32([[samples]]), alpha=alpha))
        picture = pillow.open(io.BytesIO(pf.load("a.exr")._repr_png_()))
        return picture.convert("RGBA").getpixel((0, 0))

    assert shown(0.18, 0.002, 9) == (118, 7, 255, 255)
    assert shown(0.09, 0.25, 0, 0.5, alpha="premultiplied") == (118, 188, 0, 128)
    assert shown(0.09, 0.5, alpha="premultiplied") == (118, 118, 118, 128)
    assert shown(np.nan, 0, 0) == (255, 0, 255, 255)
