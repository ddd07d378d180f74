"""The files of the extension depend on one another in one direction."""

import graphlib
import re
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "python/src"


def test_includes_have_no_cycle():
    sorter = graphlib.TopologicalSorter()
    for path in SOURCES.glob("*.[ch]"):
        included = set(re.findall(r'^#include "(\w+)\.h"', path.read_text(), re.M))
        sorter.add(path.stem, *included - {path.stem})
    order = list(sorter.static_order())
    assert (order[0], order[-1]) == ("extension", "module")
