"""What a file says that its samples mean: `info` shows it, `diff` compares it, `run` keeps it."""

from pathlib import Path

import numpy as np
import pytest
from cli_support import error, exr, line, npy, pages, pick, picture, plane, read_picture, run, text
from PIL import Image, ImageCms, PngImagePlugin

ACES = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767)
REC709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)
RGB = {name: plane(0.5) for name in "RGB"}
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
ORIENTATION, ARTIST, NODATA = 274, 315, 42113


def tiff(name, samples, **options):
    pytest.importorskip("tifffile").imwrite(name, samples, **options)
    return name


def rgba_tiff(name, kind, alpha=128):
    samples = np.array([[[100, 50, 0, alpha]]], "u1")
    return tiff(name, samples, photometric="rgb", extrasamples=[kind])


def nodata_tiff(name):
    samples = np.array([[65535, 1, 1]], "u2")
    return tiff(name, samples, extratags=[(NODATA, "s", 0, "65535", True)])


def pgm(name, maxval, *samples):
    Path(name).write_text(f"P2 {len(samples)} 1 {maxval} {' '.join(map(str, samples))}\n")
    return name


def photo(name, size=(8, 8), profile=PROFILE, tags=None):
    exif = Image.Exif()
    exif.update(tags or {})
    Image.new("RGB", size).save(name, icc_profile=profile, exif=exif)
    return name


def png_with_gamma(name, gamma, srgb=False):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", round(gamma * 100_000).to_bytes(4, "big"))
    if srgb:
        chunks.add(b"sRGB", b"\0")
    Image.new("RGB", (8, 8)).save(name, pnginfo=chunks)
    return name


def labels(name):
    image = Image.fromarray(np.array([[0, 1, 2]], "u1"))
    image.putpalette([9, 9, 9, 200, 0, 0, 0, 200, 0])
    image.save(name)
    return name


def test_info_of_a_file_that_says_nothing():
    found = line("info", npy("x.npy", np.zeros((1, 1, 4), "u1")))
    assert pick(found, "alpha", "pixel_aspect", "orientation", "levels") == ["none", 1, 1, 1]
    assert pick(found, "white", "nodata", "profile", "chromaticities") == [None] * 4
    assert pick(found, "palette", "min_is_white", "more_images") == [False] * 3


@pytest.mark.parametrize(
    ("make", "field", "value", "words"),
    [
        (lambda: rgba_tiff("x.tif", "unspecified"), "alpha", "none", "no alpha"),
        (lambda: rgba_tiff("x.tif", "unassalpha"), "alpha", "straight", "straight alpha"),
        (lambda: rgba_tiff("x.tif", "assocalpha"), "alpha", "premultiplied", "premultiplied"),
        (lambda: pgm("x.pgm", 1023, 5), "white", 1023, "white 1023"),
        (lambda: nodata_tiff("x.tif"), "nodata", 65535, "nodata 65535"),
        (lambda: photo("x.jpg"), "profile", len(PROFILE), "ICC profile"),
        (lambda: photo("x.jpg", tags={ORIENTATION: 6}), "orientation", 6, "orientation 6"),
        (lambda: exr("x.exr", RGB, pixelAspectRatio=2.0), "pixel_aspect", 2, "pixel aspect 2"),
        (
            lambda: exr("x.exr", RGB, chromaticities=ACES),
            "chromaticities",
            ACES,
            "(0.7347, 0.2653)",
        ),
        (lambda: png_with_gamma("x.png", 1), "gamma", 1, "gamma 1"),
        (lambda: labels("x.png"), "palette", True, "palette"),
        (
            lambda: tiff("x.tif", plane(1, "u1"), photometric="miniswhite"),
            "min_is_white",
            True,
            "min is white",
        ),
    ],
)
def test_info_shows_each_fact(make, field, value, words):
    name = make()
    assert line("info", name)[field] == pytest.approx(value)
    assert words in text("info", name)


def test_raw_gives_the_stored_samples():
    assert line("run", "a.sum()", labels("x.png"), "--raw") == [3]
    assert line("run", "a.sum()", "x.png") == [209, 209, 9]
    assert line("stats", nodata_tiff("x.tif"), "--raw")["max"] == [65535]
    assert pick(line("stats", "x.tif"), "count", "max") == [[2], [1]]
    turned = photo("x.jpg", (16, 8), tags={ORIENTATION: 6})
    assert [line("stats", turned, *raw)["width"] for raw in ([], ["--raw"])] == [8, 16]


def test_a_mask_and_a_scale_count():
    scale = '<GDALMetadata><Item sample="0" role="scale">0.5</Item></GDALMetadata>'
    tiff("x.tif", np.array([[4, 0]], "u1"), extratags=[(42112, "s", 0, scale)])
    run("diff", "x.tif", npy("x.npy", [[2, 0]], "u1"))  # by value, and not by brightness
    tiff("x.tif", np.array([[True, False]]), subfiletype=4, photometric="mask", append=True)
    assert pick(line("info", "x.tif"), "masked", "scaled", "type") == [True, True, "f32"]
    assert pick(line("stats", "x.tif"), "count", "mean") == [[1], [2]]
    assert line("diff", "x.tif", npy("x.npy", [[2, 0]], "u1"), status=1)["max_error"] == 0


def test_channels_picks_a_layer():
    layers = {"View.AO": (9, 9, 9), "View.Combined": (1, 2, 3)}
    channels = {
        f"{layer}.{name}": plane(value)
        for layer, values in layers.items()
        for name, value in zip("RGB", values, strict=True)
    }
    assert line("run", "a.max()", exr("x.exr", channels)) == [1, 2, 3]
    assert line("run", "a.max()", "x.exr", "--channels", "View.AO") == [9, 9, 9]
    assert line("stats", "x.exr", "-e", "a")["max"] == [1, 2, 3]
    assert line("stats", "x.exr", "--channels", "View.Combined")["max"] == [1, 2, 3]


def test_pages_of_one_shape_are_a_batch():
    alike = pages("alike.tif", plane(1), plane(np.nan))
    assert line("run", "a.count_nan()", alike) == [[0], [12]]
    assert line("run", "a.count_nan()", alike, "--part", "1") == [12]
    assert "--part" in error("run", "a.max()", pages("unlike.tif", plane(1), plane(1)[:2]))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: (exr("a.exr", RGB), exr("b.exr", RGB, chromaticities=ACES)), "chromaticities"),
        (lambda: (exr("a.exr", RGB), exr("b.exr", RGB, pixelAspectRatio=2.0)), "pixel aspect"),
        (
            lambda: (exr("a.exr", RGB), exr("b.exr", RGB, displayWindow=((0, 0), (9, 9)))),
            "display window",
        ),
        (lambda: (pgm("a.pgm", 1023, 5), pgm("b.pgm", 4095, 5)), "maxval"),
        (lambda: (png_with_gamma("a.png", 1), photo("b.png", profile=None)), "gamma"),
        (lambda: (pgm("a.pgm", 100, 5), pgm("b.pgm", 255, 5)), "maxval"),
        (lambda: (photo("a.png"), photo("b.png", profile=None)), "ICC profile"),
        (lambda: (photo("a.png"), photo("b.tif", profile=PROFILE[:-1] + b"!")), "ICC profile"),
        (lambda: (rgba_tiff("a.tif", "unspecified"), rgba_tiff("b.tif", "unassalpha")), "alpha"),
        (
            lambda: (
                rgba_tiff("a.tif", "assocalpha"),
                picture("b.png", np.array([[[100, 50, 0, 128]]], "u1")),
            ),
            "alpha",
        ),
    ],
)
def test_the_same_samples_with_another_meaning_differ(make, reason):
    a, b = make()
    for files in (a, b), (b, a):
        assert reason in line("diff", *files, "--tolerance", "9", status=1)["reason"]


def test_a_fact_that_changes_nothing_is_no_difference():
    run("diff", exr("a.exr", RGB), exr("b.exr", RGB, chromaticities=REC709))
    run("diff", exr("c.exr", RGB, chromaticities=ACES), npy("c.npy", np.full((3, 4, 3), 0.5)))
    run("diff", png_with_gamma("a.png", 1 / 2.2), png_with_gamma("b.png", 1, srgb=True))
    opaque = picture("a.png", np.array([[[100, 50, 0, 255]]], "u1"))
    run("diff", opaque, rgba_tiff("b.tif", "assocalpha", alpha=255))


def test_another_type_is_compared_by_the_files_own_white():
    ten_bits = pgm("x.pgm", 1023, 0, 341, 1023)
    for other in npy("u8.npy", [[0, 85, 255]], "u1"), npy("f32.npy", [[0, 1 / 3, 1]], "f4"):
        run("diff", ten_bits, other)
        run("diff", other, ten_bits)


@pytest.mark.parametrize(
    ("white", "output", "kind"),
    [(1023, "x.png", "u16"), (1000, "x.tif", "u16"), (85, "x.png", "u8")],
)
def test_a_white_level_is_not_dropped(white, output, kind):
    message = error("run", "a", pgm("x.pgm", white, 0, white), "-o", output)
    assert not Path(output).exists()
    ways = {f"convert({kind})": 2 ** int(kind[1:]) - 1, f"cast(f32).cast({kind})": white}
    for advice, largest in ways.items():
        assert advice in message
        run("run", f"a.{advice}", "x.pgm", "-o", output)
        assert read_picture(output).tolist() == [[0, largest]]
    run("run", "a", "x.pgm", "-o", "x.npy")


def test_integers_that_load_as_floats_are_no_brightness():
    white = npy("white.npy", [[0, 65535, 65535]], "u2")
    assert line("diff", nodata_tiff("x.tif"), white, status=1)["max_error"] == 65534


def test_an_output_keeps_what_its_samples_mean():
    names = ["N.x", "N.y", "N.z", "Z"]
    exr("x.exr", dict.fromkeys(names, plane(1)), pixelAspectRatio=2.0)
    run("run", "a.resize(8, 6)", "x.exr", "-o", "y.exr")
    assert pick(line("info", "y.exr"), "names", "pixel_aspect") == [names, 2]
    assert line("run", "a.resize(8, 6)", "x.exr")["names"] == names
    assert line("run", "a.stats()", "x.exr")["names"] == names
    assert line("stats", "x.exr", "-e", "a.channels(3, 2, 1, 0)")["names"] != names

    run("run", "a.flip_x()", rgba_tiff("x.tif", "unspecified"), "-o", "y.tif")
    assert line("info", "y.tif")["alpha"] == "none"
    run("run", "a.flip_x()", rgba_tiff("x.tif", "assocalpha"), "-o", "y.png")
    assert read_picture("y.png").tolist() == [[[199, 100, 0, 128]]]


def test_gamma_goes_along_and_stays():
    png_with_gamma("x.png", 1)
    png_with_gamma("other.png", 0.7)
    for expression, output in ("~a", "new.png"), ("a", "other.png"), ("a.gray()", "x.png"):
        run("run", expression, "x.png", "-o", output)
        assert Path(output).read_bytes().count(b"gAMA") == 1
        with Image.open(output) as image:
            assert image.info["gamma"] == 1


def test_a_channel_of_data_does_not_become_alpha():
    infrared = rgba_tiff("x.tif", "unspecified")
    assert "use rgba" in error("run", "a.flip_x()", infrared, "-o", "y.png")
    exr("normals.exr", dict.fromkeys(["N.x", "N.y", "N.z", "Z"], plane(1)))
    assert "use rgba" in error("run", "a.convert(u8)", "normals.exr", "-o", "y.png")
    run("run", "a.convert(f32)", infrared, "-o", "y.exr")
    assert pick(line("info", "y.exr"), "names", "alpha") == [["R", "G", "B", "data"], "none"]
    for expression, source in (
        ("a.rgba()", infrared),
        ("a", npy("x.npy", [[[100, 50, 0, 128]]], "u1")),
    ):
        run("run", expression, source, "-o", "y.png")
        assert read_picture("y.png").tolist() == [[[100, 50, 0, 128]]]


def test_exif_stays_in_its_file_and_the_profile_goes_along():
    def kept(name):
        with Image.open(name) as image:
            return image.getexif().get(ARTIST), image.info.get("icc_profile")

    photo("x.jpg", tags={ARTIST: "me"})
    for output in "new.jpg", "x.jpg":
        run("run", "~a", "x.jpg", "-o", output)
    assert kept("new.jpg") == (None, PROFILE)
    assert kept("x.jpg") == ("me", PROFILE)
    run("run", "~a", "x.jpg", "-o", "x.jpg", "--strip")
    assert kept("x.jpg") == (None, PROFILE)


def test_a_photo_that_is_written_over_stays_upright():
    for raw in [], ["--raw"]:
        photo("x.jpg", (16, 8), tags={ORIENTATION: 6})
        run("run", "~a", "x.jpg", "-o", "x.jpg", *raw)
        assert pick(line("info", "x.jpg"), "width", "height") == [8, 16]


def test_writing_over_an_exr_keeps_its_attributes():
    exr("x.exr", RGB, owner="me", pixelAspectRatio=2.0)
    run("run", "a * 2", "x.exr", "-o", "x.exr")
    header = pytest.importorskip("OpenEXR").File("x.exr").header()
    assert pick(header, "owner", "pixelAspectRatio") == ["me", 2]
