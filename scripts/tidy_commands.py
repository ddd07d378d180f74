"""Usage: tidy_commands.py FOLDER BUILD_FOLDER... < SOURCES

Writes clang-tidy's compile_commands.json in FOLDER, and prints the sources that are in it. Each is
taken from the first build that has it, and once for each set of macros that it is compiled with.
"""

import json
import re
import sys
from pathlib import Path

Command = dict[str, str]


def commands_of(build: Path) -> dict[Path, list[Command]]:
    path = build / "compile_commands.json"
    variants: dict[Path, dict[tuple[str, ...], Command]] = {}
    for entry in json.loads(path.read_text()) if path.exists() else []:
        entry["command"] = entry["command"].replace(" -fno-thread-jumps", "")  # Clang refuses it
        macros = tuple(re.findall(r" -D(\S+)", entry["command"]))
        variants.setdefault(Path(entry["file"]).resolve(), {})[macros] = entry
    return {source: list(entries.values()) for source, entries in variants.items()}


def main(folder: Path, *builds: Path) -> None:
    commands: dict[Path, list[Command]] = {}
    for build in reversed(builds):
        commands |= commands_of(build)
    folder.mkdir(parents=True, exist_ok=True)
    flat = [entry for entries in commands.values() for entry in entries]
    (folder / "compile_commands.json").write_text(json.dumps(flat))

    for source in sys.stdin.read().splitlines():
        if Path(source).resolve() in commands:
            print(source)
        else:
            print(f"clang-tidy skips {source}, which is not in this build", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
