"""Runs every snippet of every page, in order, and checks what the page says that it prints."""

import contextlib
import io
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from manual_pages import PAGES, snippets

GIVEN = Path(__file__).with_name("given.h")
WARNINGS = "-Wall -Wextra -Werror -Wno-unused"

# A window would wait for a person.
SHOW_OFF_SCREEN = """pixfuse() {
    [[ $1 != show || $* == *--screenshot* ]] || set -- "$@" --screenshot 'shown/{stem}.png'
    command pixfuse "$@"
}
"""

CMAKE_PROJECT = "cmake_minimum_required(VERSION 3.18)\nproject(app C)\nadd_executable(app app.c)\n"


def shell(script):
    command = ["bash", "-euo", "pipefail", "-c", SHOW_OFF_SCREEN + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compile_and_run(compiler, name, code, before_fragment):
    """A snippet is a whole program, or else the body of a function."""
    if "int main(" not in code:
        includes = "".join(re.findall(r"^#include .*\n", code, re.MULTILINE))
        code = f"{includes}{before_fragment}\n{{\n{code}return 0;\n}}\n"
    Path(name).write_text(code)
    shows = bool(re.search(r"pixfuse/view\.h|\.show\(", code))
    flags = f"$(pkg-config --cflags --libs pixfuse-io {'pixfuse-view' * shows}) -lm"
    return shell(f"{compiler} {WARNINGS} {name} {flags}\n{'xvfb-run -a' * shows} ./a.out")


def c(code):
    return compile_and_run("cc", "app.c", code, f'#include "{GIVEN}"\nstatic int snippet(void)')


def cpp(code):
    return compile_and_run("c++ -std=c++17", "app.cpp", code, "int main()")


def cmake(code):
    Path("CMakeLists.txt").write_text(CMAKE_PROJECT + code)
    return shell("cmake -S . -B app && cmake --build app")


def expression(code):
    return shell(f"pixfuse run {shlex.quote(code)} frame.png truth.exr")


def python_session():
    """Later snippets of a page see the names of earlier ones."""
    names = {"__name__": "__main__"}

    def python(code):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        return printed.getvalue()

    return python


@pytest.mark.parametrize("page", [*filter(snippets, PAGES)], ids=lambda page: page.name)
def test_snippets(page, readers_folder, subtests):
    runners = {"sh": shell, "c": c, "cpp": cpp, "cmake": cmake, "expression": expression}
    runners["python"] = python_session()
    for snippet in snippets(page):
        with subtests.test(f"{page.name}:{snippet.line}"):
            if snippet.skip:
                pytest.skip(f"{page.name}:{snippet.line}: {snippet.skip}")
            if snippet.needs:
                pytest.importorskip(snippet.needs)
            assert snippet.language in runners, "name its language, or call it `text`"
            printed = runners[snippet.language](snippet.code)
            assert snippet.output in (None, printed)
