"""The help and the documents: they are current, and their examples run."""

import re
import shlex
import shutil
import subprocess

import pytest
from cli_support import ROOT, exr, lines, noise, npy, picture, run, text


def commands():
    listing = text("--help").split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.MULTILINE)


def make_example_files():
    depth = noise((120, 160), "u2") * 20
    photo = noise((120, 160, 3))
    render = {name: noise((120, 160), "f4") / 255 for name in "RGBZ"}
    for name in "depth.png", "frame.png", "depth/1.png", "depth/2.png":
        picture(name, depth)
    for name in "in.jpg", "photos/1.jpg", "photos/2.png":
        picture(name, photo)
    for folder in "renders", "golden":
        picture(f"{folder}/1.png", photo)
    for folder in "predictions", "truth":
        npy(f"{folder}/1.npy", depth + 1)
    exr("truth.exr", {"Z": (depth / 1000).astype("f4")})
    exr("render.exr", render)
    exr("golden.exr", render)
    npy("x.npy", [[3, 1], [4, 2]], "u1")


def run_examples(page):
    examples = re.findall(r"^ {0,2}(?:\$ )?pixfuse (.*)", page, re.MULTILINE)
    for example in examples:
        arguments = shlex.split(example, comments=True)
        if arguments[0] != "show":  # it waits for a person, and has tests of its own
            run(*arguments)
    return len(examples)


def test_version():
    header = (ROOT / "include/pixfuse/status.h").read_text()
    assert text("--version") == f"pixfuse {re.search('PXF_VERSION .([0-9.]+)', header)[1]}\n"


def test_examples_in_the_help():
    make_example_files()
    assert {"stats", "run", "diff", "info", "devices", "help"} <= set(commands())
    for command in commands():
        page = text(command, "--help")
        assert text("help", command).startswith(page)
        assert run_examples(page.split("Examples:")[1]) > 0
        assert all(len(row) <= 80 for row in page.splitlines() if "pixfuse " not in row)


def test_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text() == text("help", "--print", "reference"), (
        "run: make generate"
    )


def test_every_operation_has_help_and_an_example_that_runs(subtests):
    files = [npy(f"{name}.npy", noise((480, 640, 3), seed=ord(name))) for name in "abc"]
    overview = text("help", "expressions").split()
    names = re.findall(r"^### (\w+)", text("help", "--print", "reference"), re.MULTILINE)
    assert len(names) > 60
    for name in names:
        with subtests.test(name):
            assert name in overview
            page = text("help", name)
            assert f"{name}(" in page
            assert lines("run", re.search(r"^  example +(.*)", page, re.MULTILINE)[1], *files)


def test_help_on_an_operator():
    assert text("help", "**") == text("help", "pow")
    assert "* / // % @ **" in " ".join(text("help", "expressions").split())
    assert '"lanczos"' in text("help", "resize")


def test_manual_page():
    if not shutil.which("groff"):
        pytest.skip("needs groff")
    source = run("help", "--print", "man").stdout
    done = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou"],
        input=source,
        capture_output=True,
        check=True,
    )
    assert done.stderr == b""
    page = " ".join(done.stdout.decode().split())
    assert "pixfuse stats depth/ -e '(a / 5000).keep(0.3, 8)' --total" in page
    for command in commands():
        for option in re.findall(r"--[a-z-]+", text(command, "--help")):
            assert option in page


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("d", ["devices", "diff"]),
        ("diff a b --tol", ["--tolerance"]),
        ("info --tol", []),
        ("stats --device c", ["cpu", "cuda"]),
        ("help flip", ["flip_x", "flip_y"]),
        ("help media", ["median", "median_filter"]),
        ("stats x", []),  # bash then offers files
    ],
)
def test_completion(typed, offered):
    script = text("help", "--print", "bash") + (
        f"COMP_WORDS=(pixfuse {typed}); COMP_CWORD={len(typed.split())}\n"
        '_pixfuse; echo "${COMPREPLY[@]}"'
    )
    assert sorted(subprocess.check_output(["bash", "-c", script], text=True).split()) == offered


def test_devices():
    cpu, *others = lines("devices")
    assert (cpu["name"], cpu["usable"], cpu["reason"]) == ("cpu", True, None)
    assert {device["name"].split(":")[0] for device in others} == {"cuda", "opencl"}
    assert all(device["usable"] or device["reason"] for device in others)
    assert text("devices").startswith("cpu ")
