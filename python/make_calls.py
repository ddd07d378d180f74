"""Writes the C and C++ calls of the plain operations, and their lines in the tests.

A plain operation is one of arithmetic or logic whose parameters are one to three operands. Its
calls follow from its row. They go between the marks START and END, and the rest of each file is
written by hand. `make generate` runs this.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pixfuse import _bridge, _core

ROOT = Path(__file__).resolve().parents[1]
START, END = "/* Written by `make generate`: */", "/* End of what it writes. */"
ARITHMETIC, LOGIC = "Arithmetic", "Comparisons and logic"
FORMS = {1: "UNARY", 2: "BINARY", 3: "TERNARY"}
COLUMNS = 100


class Row(NamedTuple):
    name: str
    group: str
    operands: list[str]

    @property
    def form(self) -> str:
        return FORMS[len(self.operands)]


def _plain_rows() -> list[Row]:
    return [
        Row(name, group, [parameter[0] for parameter in parameters])
        for name, _, group, *_, parameters in _core.operation_table()
        if group in (ARITHMETIC, LOGIC)
        and len(parameters) in FORMS
        and all(kind == _bridge.OPERAND for _, kind, *_ in parameters)
    ]


def _fill(start: str, items: list[str]) -> list[str]:
    """Lines of as many items as fit, lined up after `start`, as clang-format has them."""
    lines = [start + items[0]]
    for item in items[1:]:
        if len(f"{lines[-1]} {item}") <= COLUMNS:
            lines[-1] += f" {item}"
        else:
            lines.append(" " * len(start) + item)
    return lines


def _declaration(function: str, parameters: list[str]) -> list[str]:
    *others, last = parameters
    return _fill(f"PXF_API {function}(", [f"{each}," for each in others] + [f"{last});"])


def _declare_node(row: Row) -> list[str]:
    return _declaration(f"pxf_value pxf_{row.name}", [f"pxf_value {each}" for each in row.operands])


def _declare_form(row: Row) -> list[str]:
    first, *others = row.operands
    operands = [f"const pxf_image *{first}"] + [f"pxf_arg {each}" for each in others]
    return _declaration(
        f"pxf_status pxf_image_{row.name}", [*operands, "pxf_image *out", "pxf_stream stream"]
    )


def _define_node(row: Row) -> str:
    return f"{row.form}({', '.join([row.name, *row.operands])})"


def _define_form(row: Row) -> str:
    how = "CALCULATE" if row.group == ARITHMETIC else "APPLY"
    return f'{row.form}(pxf_image_{row.name}, {how}, "{row.name}")'


def _regions() -> dict[str, list[list[str]]]:
    """The lines of each marked region of each file."""
    rows = _plain_rows()

    def by_group(declare: Callable[[Row], list[str]]) -> list[list[str]]:
        return [
            [line for row in rows if row.group == group for line in declare(row)]
            for group in (ARITHMETIC, LOGIC)
        ]

    methods = _fill("    ", [f"PXF_{row.form}({row.name})" for row in rows])
    checks = _fill("    ", [f"PLAIN_{row.form}({row.name});" for row in rows])
    return {
        "include/pixfuse/operations.h": by_group(_declare_node),
        "include/pixfuse/direct.h": by_group(_declare_form),
        "include/pixfuse/cxx/value.hpp": [methods],
        "include/pixfuse/cxx/any_image.hpp": [methods],
        "src/run/operations.c": [list(map(_define_node, rows))],
        "src/direct/operations.c": [list(map(_define_form, rows))],
        "tests/direct/test_forms.c": [checks],
        "tests/cxx/operations.cpp": [checks],
    }


def sources() -> dict[Path, str]:
    """The text that each file should have."""
    region = re.compile(rf"{re.escape(START)}.*?(?= *{re.escape(END)})", re.DOTALL)
    texts = {}
    for name, regions in _regions().items():
        text, *rest = region.split((ROOT / name).read_text(encoding="utf-8"))
        for lines, by_hand in zip(regions, rest, strict=True):
            text += "\n".join([START, *lines, by_hand])
        texts[ROOT / name] = text
    return texts


if __name__ == "__main__":
    for path, text in sources().items():
        if text != path.read_text(encoding="utf-8"):  # or all that includes it is built again
            path.write_text(text, encoding="utf-8")
