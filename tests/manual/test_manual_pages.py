"""The pages hang together, and the names in the table of equivalents exist."""

import re
from functools import reduce

import cv2
import numpy as np
import pixfuse as pf
import pytest
from manual_pages import PAGES, ROOT, code_in, table


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert set(others) <= {ROOT / path for path, _ in links(readme)}


@pytest.mark.parametrize(
    "heading",
    ["Arithmetic", "Statistics", "Channels and axes", "Colour, geometry and drawing", "Filters"],
)
def test_equivalents(heading):
    a, b = np.random.default_rng(1).integers(0, 256, (2, 12, 14, 3), "u1")
    images = {"a": a, "b": b, "y": a[..., 0], "uv": b[::2, ::2, :2]}
    values = {name: pf.asimage(array) for name, array in images.items()}
    values["table"] = list(range(256))
    for ours, _, opencv, _ in table("equivalents.md", heading):
        assert code_in(ours)
        for text in code_in(ours):
            in_python = eval(text, vars(pf) | values | {"nan": np.nan})
            np.testing.assert_equal(plain(pf.evaluate(text, **values)), plain(in_python))
        for name in code_in(opencv):
            if not name.startswith(("Mat", "cv::")):  # these are only in C++
                assert reduce(getattr, name.split("::"), cv2)


def plain(result):
    return result.asdict() if isinstance(result, pf.Stats) else np.asarray(result)
