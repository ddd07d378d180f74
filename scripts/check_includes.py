"""Checks that the includes in src/ point one way. docs/architecture.md describes the folders."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"

# A file may include those of its own folder, and those of any earlier line.
LAYERS = [
    ["base"],
    ["portable"],
    ["ir"],
    ["kernel"],
    ["backend"],
    ["backend/gpu"],
    ["backend/cpu", "backend/cuda", "backend/opencl"],
    ["image"],
    ["ops"],
    ["graph"],
    ["schedule"],
    ["run"],
    ["direct", "expr"],
    ["io", "view", "cli"],
]
RANKS = {folder: rank for rank, layer in enumerate(LAYERS) for folder in layer}

# These folders are hidden from all but the ones listed, even by way of another header. So
# operations know no device, and the rest of the engine knows one only by backend/backend.h.
SEEN_ONLY_BY = {
    "kernel": ["backend/gpu", "backend/cuda", "backend/opencl"],
    "backend": [
        *["backend/gpu", "backend/cpu", "backend/cuda", "backend/opencl"],
        *["image", "graph", "schedule", "run", "direct"],
    ],
    "backend/gpu": ["backend/cuda", "backend/opencl"],
    "backend/cpu": [],
    "backend/cuda": [],
    "backend/opencl": [],
}

# The last layer is built apart from the engine. It may use the public API, and these.
SHARED_WITH_CLIENTS = ("base/", "expr/nearest.h")


def folder_of(name: str) -> str:
    """The longest folder of LAYERS that holds the file, or "" if none does."""
    return max((folder for folder in RANKS if name.startswith(f"{folder}/")), key=len, default="")


def includes_of(path: Path) -> list[str]:
    """The files of src/ that it includes. Public and generated headers are not there."""
    names = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)
    found = ((folder / name).resolve() for name in names for folder in (path.parent, SOURCES))
    return [
        header.relative_to(SOURCES).as_posix()
        for header in found
        if header.is_file() and header.is_relative_to(SOURCES)
    ]


def reached_from(name: str, includes: dict[str, list[str]]) -> list[str]:
    reached = [name]
    for header in reached:
        reached += [other for other in includes.get(header, []) if other not in reached]
    return reached


def faults_of(name: str, includes: dict[str, list[str]]) -> Iterator[str]:
    own = folder_of(name)
    if not own:
        yield "is in a folder that has no layer"
        return
    for header in includes[name]:
        other = folder_of(header)
        if other in (own, ""):
            continue
        if RANKS[other] >= RANKS[own]:
            yield f"includes {header}, but {other} does not come before {own}"
        elif own in LAYERS[-1] and not header.startswith(SHARED_WITH_CLIENTS):
            yield f"includes {header}, but {own} may use only the engine's public API"
    for header in reached_from(name, includes):
        other = folder_of(header)
        if other != own and own not in SEEN_ONLY_BY.get(other, RANKS):
            yield f"reaches {header}, but {other} is hidden from {own}"


def main() -> int:
    includes = {
        path.relative_to(SOURCES).as_posix(): includes_of(path)
        for path in sorted(SOURCES.rglob("*"))
        if path.suffix in (".c", ".h", ".cpp", ".hpp")
    }
    faults = [f"src/{name} {fault}" for name in includes for fault in faults_of(name, includes)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
