"""Writes the C and C++ calls that follow from the table of operations, and their lines in tests.

C++ gets a method for every row, with its enum classes and keywords, and free functions and
operators. C gets the calls of the plain rows: those of arithmetic or logic whose parameters are one
to three operands. They go between the marks START and END, and the rest of each file is written by
hand. `make generate` runs this.
"""

import re
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pixfuse import _bridge, _core

ROOT = Path(__file__).resolve().parents[1]
START, END = "/* Written by `make generate`: */", "/* End of what it writes. */"
ARITHMETIC, LOGIC = "Arithmetic", "Comparisons and logic"
COLUMNS = 100
# These take any number of arguments, or give neither an image nor a statistic.
BY_HAND = {"channels", "merge", "stack", "letterbox_map"}
# Of a parameter that is a choice: its enum class, the C enum, and how C's constants start.
# Any other gets an enum class of its own name, which C does not have.
ENUMS = {
    "align": ("Align", "pxf_align", "PXF_ALIGN_"),
    "axis": ("Axis", "pxf_axis", "PXF_AXIS_"),
    "border": ("Border", "pxf_border", "PXF_BORDER_"),
    "combine": ("Pick", "pxf_pick", "PXF_PICK_"),
    "format": ("BoxFormat", "pxf_box_format", "PXF_"),
    "holes": ("Holes", "pxf_holes", "PXF_HOLES_"),
    "kind": ("Distribution", "pxf_distribution", "PXF_"),
    "matrix": ("ColorMatrix", "pxf_matrix", "PXF_"),
    "method": ("Method", "pxf_method", "PXF_"),
    "name": ("Palette", "pxf_palette", "PXF_PALETTE_"),
    "pattern": ("Bayer", "pxf_bayer", "PXF_"),
    "per": ("Per", "pxf_per", "PXF_PER_"),
    "pick": ("Pick", "pxf_pick", "PXF_PICK_"),
    "pool": ("Pool", "pxf_pool", "PXF_POOL_"),
    "range": ("ColorRange", "pxf_range", "PXF_RANGE_"),
    "shape": ("Footprint", "pxf_footprint", "PXF_FOOTPRINT_"),
}
OPERANDS = {_bridge.OPERAND, _bridge.IMAGE, _bridge.NUMBERS, _bridge.LIST}
COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
NOT_IN_CXX = {"//", "**", "@"}
FORMS = {1: "UNARY", 2: "BINARY", 3: "TERNARY"}


class Parameter(NamedTuple):
    name: str
    kind: int
    optional: bool
    fallback: str | None
    choices: list[str]

    @property
    def variable(self) -> str:
        return f"{self.name}_value" if self.name in ("old", "new") else self.name

    @property
    def enum(self) -> str:
        return ENUMS[self.name][0] if self.name in ENUMS else self.name.title().replace("_", "")

    def declaration(self, siblings: list["Parameter"]) -> str:
        if not self.optional and self.kind in (_bridge.INTEGER, _bridge.FLAG):
            return f"{'bool' if self.kind == _bridge.FLAG else 'int32_t'} {self.variable}"
        own = {
            _bridge.IMAGE: "Mask" if self.optional else "Source",
            _bridge.INTEGER: "Int",
            _bridge.FLAG: "Flag",
            _bridge.TYPE: "Choice<Type>",
            _bridge.CHOICE: f"Choice<{self.enum}>",
        }.get(_bridge.IMAGE if self.name == "mask" else self.kind, "Arg")
        if not self.optional:
            return f"const {own} &{self.variable}"
        others = [each.enum for each in siblings if each.choices and each.optional and each != self]
        return f"const Optional<{', '.join([own, *others])}> &{self.variable} = {{}}"


class Row(NamedTuple):
    name: str
    symbol: str | None
    group: str
    result: str
    parameters: list[Parameter]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.parameters]

    @property
    def form(self) -> str:
        return FORMS[len(self.parameters)]

    @property
    def is_plain(self) -> bool:
        return (
            self.group in (ARITHMETIC, LOGIC)
            and len(self.parameters) in FORMS
            and all(each.kind == _bridge.OPERAND for each in self.parameters)
        )

    @property
    def number(self) -> str | None:
        """The type of a statistic's numbers; None for any other row."""
        if "pool" not in self.names:
            return None
        if self.result.startswith("a record"):
            return "Summary"
        counts = self.result.startswith(("a position", "a list of i64"))
        return "int64_t" if counts or self.result in ("i64", "bool") else "double"


def _rows() -> list[Row]:
    return [
        Row(name, symbol, group, result, [Parameter(*each) for each in parameters])
        for name, symbol, group, _, result, _, parameters in _core.operation_table()
    ]


def _fill(start: str, items: list[str], indent: int | None = None) -> list[str]:
    """Lines of as many items as fit, lined up after `start`, as clang-format has them."""
    lines = [start + items[0]]
    for item in items[1:]:
        if len(f"{lines[-1]} {item}") <= COLUMNS:
            lines[-1] += f" {item}"
        else:
            lines.append(" " * (len(start) if indent is None else indent) + item)
    return lines


def _listed(start: str, items: list[str], end: str, indent: int | None = 8) -> list[str]:
    *others, last = items or [""]
    return _fill(start, [f"{each}," for each in others] + [last + end], indent)


# ---- C++ ----


def _choices(table: list[Row]) -> list[tuple[Parameter, list[str]]]:
    """For each enum class, the first parameter that takes it, and the words of all that do."""
    found: dict[str, tuple[Parameter, list[str]]] = {}
    for each in (each for row in table for each in row.parameters if each.choices):
        words = found.setdefault(each.enum, (each, []))[1]
        words += [word for word in each.choices if word not in words]
    return [found[name] for name in sorted(found)]


def _spelling(parameter: Parameter, words: list[str]) -> list[str]:
    enum = parameter.enum
    _, c_enum, prefix = ENUMS.get(parameter.name, (enum, enum, ""))
    constants = [prefix + word.upper() if prefix else f"{enum}::{word}" for word in words]
    return [
        f"template <> struct Spelling<{enum}> {{",
        f"    using C = {c_enum};",
        f'    static constexpr const char *keyword = "{parameter.name}";',
        *_listed("    static constexpr const char *words[] = {", [f'"{w}"' for w in words], "};"),
        *_listed("    static constexpr C in_c[] = {", constants, "};"),
        "};",
    ]


def _method(head: str, parameters: list[str], call: str, arguments: list[str]) -> list[str]:
    signature = _listed(f"    [[nodiscard]] {head}(", parameters, ") const")
    body = _listed(f"    {{ return {call}(", arguments, "); }")
    joined = f"{signature[0]} {body[0].lstrip()}"
    return [joined] if len(signature + body) == 2 and len(joined) <= COLUMNS else signature + body


def _overload(row: Row, result: str, call: str, parameters: list[Parameter]) -> list[str]:
    declared = [each.declaration(parameters) for each in parameters]
    kept = {each.name for each in parameters}
    passed = [each.variable if each.name in kept else "Arg()" for each in row.parameters[1:]]
    while passed and passed[-1] == "Arg()":
        passed.pop()
    return _method(f"{result} {row.name}", declared, call, [f'"{row.name}"', *passed])


def _statistic(row: Row) -> Iterator[str]:
    """With an axis, which comes first, it gives an image, and so is an overload of its own."""
    result = f"Measured<{row.number}>"
    others = [each for each in row.parameters[1:] if each.name != "axis"]
    yield "    template <int = 0>"
    yield from _overload(row, result, f"measure<{row.number}>", others)
    for axis in (each for each in row.parameters if each.name == "axis"):
        yield from _overload(row, "Source", "apply", [axis._replace(optional=False), *others])

    own = others[: [each.name for each in others].index("mask")]
    required = [each for each in own if not each.optional]
    for given in [own] if required == own else [required, own]:
        declared = [each._replace(optional=False).declaration([]) for each in given]
        passed = [f'"{row.name}"', "params", *(each.variable for each in given)]
        yield from _method(
            f"{result} {row.name}",
            [*declared, "const StatParams &params"],
            f"measure_with<{row.number}>",
            passed,
        )


def _methods(table: list[Row]) -> Iterator[str]:
    group = None
    for row in (row for row in table if row.name not in BY_HAND):
        if row.group != group:
            group = row.group
            yield from ["", f"    /* ---- {group} ---- */", ""]
        if row.number:
            yield from _statistic(row)
            continue
        yield from _overload(row, "Source", "apply", row.parameters[1:])
        if [each.kind for each in row.parameters[1:]] == [_bridge.TYPE]:
            yield "    template <typename T>"
            yield from _method(f"Source {row.name}", [], row.name, ["sample_type<T>()"])


def _functions(table: list[Row]) -> list[str]:
    """Those of the rows that read as mathematics, and their operators."""
    vectors = next(row.group for row in table if row.name == "dot")
    functions, operators = [], []
    for row in table:
        kinds = [each.kind for each in row.parameters]
        if row.name in BY_HAND or len(kinds) not in FORMS or not OPERANDS.issuperset(kinds):
            continue
        if kinds[0] == _bridge.OPERAND or row.group == vectors:
            functions.append(f'PXF_{row.form}({row.name}, "{row.name}")')
        if row.symbol and row.symbol not in NOT_IN_CXX:
            operators.append(f'PXF_{row.form}(operator{row.symbol}, "{row.name}")')
            if row.form == "BINARY" and row.symbol not in COMPARISONS:
                operators.append(f'PXF_UPDATE(operator{row.symbol}=, "{row.name}")')
    return [*_fill("", functions), "", *_fill("", operators)]


def _cxx_regions(table: list[Row]) -> dict[str, list[list[str]]]:
    choices = _choices(table)
    enums = [f"enum class {each.enum} {{ {', '.join(words)} }};" for each, words in choices]
    keywords = sorted(
        {
            each.name
            for row in table
            for each in row.parameters
            if each.optional and not each.choices and row.name not in BY_HAND
        }
    )
    return {
        "include/pixfuse/cxx/choices.hpp": [
            [line for enum in enums for line in textwrap.wrap(enum, COLUMNS)],
            [line for choice in choices for line in _spelling(*choice)],
        ],
        "include/pixfuse/cxx/parameters.hpp": [
            _listed(
                "inline constexpr detail::Keyword ", [f'{k}{{"{k}"}}' for k in keywords], ";", 4
            )
        ],
        "include/pixfuse/cxx/methods.hpp": [list(_methods(table))],
        "include/pixfuse/cxx/functions.hpp": [_functions(table)],
    }


# ---- C ----


def _declaration(function: str, parameters: list[str]) -> list[str]:
    return _listed(f"PXF_API {function}(", parameters, ");", None)


def _declare_node(row: Row) -> list[str]:
    return _declaration(f"pxf_value pxf_{row.name}", [f"pxf_value {each}" for each in row.names])


def _declare_form(row: Row) -> list[str]:
    first, *others = row.names
    operands = [f"const pxf_image *{first}"] + [f"pxf_arg {each}" for each in others]
    return _declaration(
        f"pxf_status pxf_image_{row.name}", [*operands, "pxf_image *out", "pxf_stream stream"]
    )


def _define_node(row: Row) -> str:
    return f"{row.form}({', '.join([row.name, *row.names])})"


def _define_form(row: Row) -> str:
    how = "CALCULATE" if row.group == ARITHMETIC else "APPLY"
    return f'{row.form}(pxf_image_{row.name}, {how}, "{row.name}")'


def _c_regions(table: list[Row]) -> dict[str, list[list[str]]]:
    rows = [row for row in table if row.is_plain]

    def by_group(declare: Callable[[Row], list[str]]) -> list[list[str]]:
        return [
            [line for row in rows if row.group == group for line in declare(row)]
            for group in (ARITHMETIC, LOGIC)
        ]

    checks = _fill("    ", [f"PLAIN_{row.form}({row.name});" for row in rows])
    return {
        "include/pixfuse/operations.h": by_group(_declare_node),
        "include/pixfuse/direct.h": by_group(_declare_form),
        "src/run/operations.c": [list(map(_define_node, rows))],
        "src/direct/operations.c": [list(map(_define_form, rows))],
        "tests/direct/test_forms.c": [checks],
        "tests/cxx/operations.cpp": [checks],
    }


def sources() -> dict[Path, str]:
    """The text that each file should have, given the lines of each of its marked regions."""
    region = re.compile(rf"{re.escape(START)}.*?(?= *{re.escape(END)})", re.DOTALL)
    table = _rows()
    texts = {}
    for name, regions in (_c_regions(table) | _cxx_regions(table)).items():
        text, *rest = region.split((ROOT / name).read_text(encoding="utf-8"))
        for lines, by_hand in zip(regions, rest, strict=True):
            text += "\n".join([START, *lines, by_hand])
        texts[ROOT / name] = text
    return texts


if __name__ == "__main__":
    for path, text in sources().items():
        if text != path.read_text(encoding="utf-8"):  # or all that includes it is built again
            path.write_text(text, encoding="utf-8")
