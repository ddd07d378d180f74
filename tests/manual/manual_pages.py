"""Finds the snippets and tables of the manual. docs/contributing.md describes their marks."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

SNIPPET = re.compile(
    r"""^(?:<!--\ (?:skip:\ (?P<skip>.+)|needs:\ (?P<needs>\w+))\ -->\n)?
        \ *```(?P<language>.*)\n (?P<code>(?s:.*?)) ^\ *```\n
        (?:\n```output\n (?P<output>(?s:.*?)) ^```\n)?""",
    re.MULTILINE | re.VERBOSE,
)


class Snippet(NamedTuple):
    line: int
    language: str
    code: str
    output: str | None  # what it prints, if the page shows that
    skip: str | None  # why it cannot be run
    needs: str | None  # an optional Python module


def snippets(page):
    text = page.read_text()
    return [
        Snippet(line=text.count("\n", 0, found.start("code")), **found.groupdict())
        for found in SNIPPET.finditer(text)
        if found["language"] != "text"
    ]


def table(page, heading):
    """The cells of the first table under a heading, row by row."""
    section = (ROOT / "docs" / page).read_text().split(f"# {heading}\n")[1]
    rows = re.search(r"^\|---.*\n((?:\|.*\n)+)", section, re.MULTILINE)[1].splitlines()
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in rows]


def code_in(cell):
    return re.findall("`(.+?)`", cell.replace(r"\|", "|"))
