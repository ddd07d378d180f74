"""diff --report, as a browser shows it, and diff --junit."""

import base64
import io
import os
import re
import resource
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from cli_browser import Browser
from cli_support import error, exr, noise, npy, picture, plane, read_picture, run

BOTH = "--report", "r.html", "--junit", "j.xml"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def pictures(view):
    """Those of one view in the report: of each difference the whole, then the close-up."""
    found = re.findall(rf'<img class="{view}"[^>]*;base64,([^"]*)"', Path("r.html").read_text())
    return [read_picture(io.BytesIO(base64.b64decode(text, validate=True))) for text in found]


def cases():
    """The name of each JUnit case, with its outcome."""
    root = ElementTree.parse("j.xml").getroot()
    found = [(case.get("name"), next(iter(case), None)) for case in root.iter("testcase")]
    tags = [outcome.tag for _, outcome in found if outcome is not None]
    for totals in root, root.find("testsuite"):
        counts = [int(totals.get(key)) for key in ("tests", "failures", "errors")]
        assert counts == [len(found), tags.count("failure"), tags.count("error")]
    return dict(found)


def test_the_slider_shows_a_on_its_left(browser):
    red, green = (np.full((90, 160, 3), colour, "u1") for colour in ([255, 0, 0], [0, 255, 0]))
    run("diff", picture("a.png", red), picture("b.png", green), *BOTH, status=1)
    browser.open("r.html")

    def share_of_a():
        row = browser.look(".slider")[-10]
        is_a, is_b = (row == red[0, 0]).all(1), (row == green[0, 0]).all(1)
        assert is_a[5] and is_b[-5] and (is_a | is_b).mean() > 0.98
        return is_a.mean()

    assert share_of_a() == pytest.approx(0.5, abs=0.02)
    for start, end in (0.5, 0.2), (0.6, 0.85):
        browser.drag(".slider", start, end)
        assert share_of_a() == pytest.approx(end, abs=0.02)


def test_one_pixel_of_a_large_frame_is_plain_to_see(browser):
    b = np.full((1080, 1920, 3), 120, "u1")
    a = b.copy()
    a[777, 1301, 1] += 1
    run("diff", npy("a.npy", a), npy("b.npy", b), *BOTH, status=1)
    browser.open("r.html")
    heat = browser.look(".views .heat")
    lit = np.argwhere(heat.min(2) > 200)
    assert len(lit) >= 9 and np.median(heat) == pytest.approx(0.3 * 120, abs=2)
    place = pytest.approx([777 / 1080, 1301 / 1920], abs=0.01)
    assert lit.mean(0) / heat.shape[:2] == place
    assert (
        np.argwhere(heat[..., 2] - heat[..., 0] > 100).mean(0) / heat.shape[:2] == place
    )  # a ring
    assert browser.texts(".legend")[0].startswith("Error 01tolerated")
    for view, frame in ("a", a), ("b", b):
        np.testing.assert_array_equal(pictures(view)[1], frame[767:788, 1291:1312])


def test_the_worst_comes_first(browser):
    values = {"1-same": 0, "2-slight": 0.1, "3-tolerated": 0.001, "4-large": 5, "5-hole": np.nan}
    for name, value in values.items():
        npy(f"a/{name}.npy", plane(value))
    npy("a/6-size.npy", plane(0).T)
    Path("a/7-broken.npy").write_text("no array")
    for name in [*values, "6-size", "7-broken", "8-missing"]:
        npy(f"b/{name}.npy", plane(0))
    run("diff", "a", "b", "--tolerance", "0.01", *BOTH, status=2)

    browser.open("r.html")
    assert [title[2] for title in browser.texts("h2")] == list("76854231")
    assert [title[2] for title in browser.texts("section:has(.slider) h2")] == list("6542")
    assert browser.texts("h1") == ["2 same, 5 different, 1 could not be checked"]

    found = cases()
    outcomes = [None, "failure", None, "failure", "failure", "failure", "error", "failure"]
    assert [getattr(outcome, "tag", None) for outcome in found.values()] == outcomes
    assert found["a/4-large.npy"].get("message") == "12 pixels differ"
    assert "5 against 0" in found["a/4-large.npy"].text
    assert "7-broken.npy: unsupported" in found["a/7-broken.npy"].text


def test_names_stay_text(browser):
    markup = "<script>window.ran=1<script>\"'><img src=x onerror=window.ran=1>&amp;]]><!--%s"
    names = {
        markup: markup,
        "\x01\x1b\t\r\n\x7f": r"\x01\x1b\x09\x0d\x0a\x7f",
        os.fsdecode(b"\xff\xc0<\xed\xa0\x80"): r"\xff\xc0<\xed\xa0\x80",
        "\ufffe\uffff\u202e": r"\xef\xbf\xbe\xef\xbf\xbf\xe2\x80\xae",
        "été 🎞": "été 🎞",
    }
    channel = "</pre></script><b>"
    for name in names:
        for folder, value in ("<a>", 1), ("<b>", 2):
            os.renames(exr("x.exr", {channel: plane(value)}), f"{folder}/{name}.exr")
    Path(f"<a>/{markup}.broken.png").write_text("no picture")
    run("diff", "<a>", "<b>", "--channels", channel, *BOTH, status=2)

    expected = {f"<a>/{shown}.exr" for shown in names.values()} | {f"<a>/{markup}.broken.png"}
    browser.open("r.html")
    assert set(browser.texts("h2")) == expected == set(cases())
    assert browser.evaluate("[window.ran, document.scripts.length]") == [None, 1]
    assert not browser.texts("a, b")
    assert browser.texts("code") == ["<a>", "<b>", "--channels", channel]
    assert f"in {channel}" in browser.texts(".close pre")[0]
    assert f"in {channel}" in cases()[f"<a>/{markup}.exr"].text


def test_the_channel_that_differs_is_the_one_shown():
    b = {name: plane(0.2) for name in ["R", "G", "B", "glow.R", "glow.G", "glow.B"]}
    b["Z"] = np.arange(100, 112, dtype="f4").reshape(3, 4)
    exr("b.exr", b)
    run("diff", exr("a.exr", b | {"glow.G": plane(1)}), "b.exr", *BOTH, status=1)
    assert pictures("a")[0][0, 0].tolist() == [124, 255, 124]  # sRGB
    assert "glow.R, glow.G and glow.B" in Path("r.html").read_text()

    run("diff", exr("a.exr", b | {"Z": plane(np.nan)}), "b.exr", *BOTH, status=1)
    assert (pictures("a")[0] == [255, 0, 255]).all()
    assert pictures("b")[0][[0, -1], [0, -1]].tolist() == [[0] * 3, [255] * 3]


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u2", "i8", "f2", "f8"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5000, 2), (2, 30, 20, 4), (5, 5, 9)])
def test_any_image_has_pictures(shape, dtype):
    a = np.zeros(shape, dtype)
    a.flat[-1] = 1
    run("diff", npy("a.npy", a), npy("b.npy", np.zeros_like(a)), "--layout=hwc", *BOTH, status=1)
    assert all((heat == 255).all(2).any() for heat in pictures("heat")) and pictures("heat")


def test_only_the_worst_have_pictures():
    for number in range(1000):
        npy(f"a/{number}.npy", plane(1 + number * 7 % 1000))
        npy(f"b/{number}.npy", plane(0))
    run("diff", "a", "b", *BOTH, status=1)
    page = Path("r.html").read_text()
    assert re.findall(r"(\d+) against 0", page) == [str(error) for error in range(1000, 0, -1)]
    assert ["<img" in entry for entry in page.split("<section")[1:]] == [True] * 100 + [False] * 900
    assert "only the worst 100 " in page and len(cases()) == 1000


def test_pictures_that_do_not_compress_stay_within_the_bound():
    for folder, seed in ("a", 1), ("b", 2):
        first = npy(f"{folder}/0.npy", noise((250, 250, 3), seed=seed))
        for number in range(1, 40):
            os.link(first, f"{folder}/{number}.npy")
    run("diff", "a", "b", *BOTH, status=1)
    assert 15 << 20 < Path("r.html").stat().st_size < 16.1 * (1 << 20)


def test_a_check_that_fails_early_replaces_an_old_report():
    npy("a/1.npy", plane(1))
    run("diff", "a", "a", *BOTH)
    assert cases() == {"a/1.npy": None} and "<img" not in Path("r.html").read_text()
    Path("empty").mkdir()
    for arguments in ["empty"], ["a", "--device", "absent"]:
        error("diff", "a", *arguments, *BOTH)
        assert cases()["a"].tag == "error"
        assert "1 could not be checked" in Path("r.html").read_text()


@pytest.mark.parametrize("option", ["--report", "--junit"])
def test_a_bad_path_is_refused_before_the_work(option):
    content = Path(npy("a/1.npy", plane(1))).read_bytes()
    npy("b/1.npy", plane(2))
    Path("a/nameless").write_bytes(content)
    Path("cut").write_text("what is left of a picture")
    os.symlink("a/1.npy", "link.html")
    os.link("a/1.npy", "hard.html")
    before = set(Path().rglob("*"))
    for path in "absent/r.html", "cut/r.html", "x" * 300:
        assert "cannot write" in error("diff", "a", "b", option, path)
    for path in "a/1.npy", "a/nameless", "link.html", "hard.html", "1.png":
        assert "picture" in error("diff", "a", "b", "-o", "{stem}.png", option, path)
    assert "folder" in error("diff", "a", "b", option, "a")
    assert "replace the input" in error("diff", "cut", "b/1.npy", option, "./cut")
    assert "both" in error("diff", "a", "b", "--report", "x", "--junit", "a/../x")
    assert set(Path().rglob("*")) == before and Path("a/1.npy").read_bytes() == content


def test_a_file_that_cannot_be_finished_leaves_the_old_one():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    files = npy("a.npy", plane(1)), npy("b.npy", plane(2))
    Path("r.html").write_text("old")
    done = run("diff", *files, *BOTH, status=2, preexec_fn=limit_files)
    assert b"r.html: cannot write" in done.stderr and b"j.xml: cannot write" in done.stderr
    assert Path("r.html").read_text() == "old" and sorted(os.listdir()) == [*files, "r.html"]
