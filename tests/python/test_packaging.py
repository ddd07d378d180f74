"""The three ways to install, each into a clean environment outside the checkout."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
USE = """
import pixfuse as pf
image = pf.asimage(memoryview(bytes(range(12))).cast("B", (3, 4)))
pf.save("a.png", pf.fuse(lambda a: (a * 2).cast("u8"))(image))
pf.save("a.exr", pf.load("a.png").cast("f32"))
print(int(pf.load("a.exr").sum()), pf.__file__)
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libpng" in line})
"""
# These need no NumPy either, and the transforms are a package inside ours.
FILTER_AND_TRANSFORM = """
import pixfuse as pf
from pixfuse import transforms
image = pf.load("a.png")
print(memoryview(image.box(1, border="replicate")).tolist()[1])
both = transforms.Compose([transforms.RandomHorizontalFlip(1), transforms.CenterCrop((1, 2))])
print(memoryview(both([image, image.crop(0, 0, 2, 1)])).tolist())
"""
READ = """
import sys, pixfuse as pf
print(*(pf.load(name).shape for name in sys.argv[1:]), sep="\\n")
print(*{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})
"""
# Only the visualizer, a program in the package, asks GLFW about the display.
VISUALIZE = """
import os, pixfuse as pf
os.environ.update(DISPLAY="none", WAYLAND_DISPLAY="", XDG_SESSION_TYPE="x11")
try:
    pf.load("a.png").visualize()
except pf.DeviceError as error:
    print(error)
"""

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("auditwheel") and os.environ.get("CI") != "true",
    reason="needs auditwheel, and a package index for the build's tools",
)


def run(*command, cwd=None):
    hidden = ("PYTHONPATH", "LD_LIBRARY_PATH")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_and_use(*arguments, cwd=None):
    """Returns the path of the libpng that the package loaded."""
    venv = Path("venv").resolve()
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(
        sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", *arguments, cwd=cwd
    )
    total, home, libpng = run(venv / "bin/python", "-c", USE).split()
    assert total == "132"
    assert Path(home).is_relative_to(venv)
    assert (Path(home).parent / "_core.pyi").exists()
    filtered, transformed = run(venv / "bin/python", "-c", FILTER_AND_TRANSFORM).splitlines()
    assert filtered == "[9, 10, 12, 13]"
    assert transformed == "[[[[12, 10]]], [[[2, 0]]]]"
    (notice,) = Path(home).parents[1].glob("pixfuse-*.dist-info/licenses/NOTICE")
    assert "Apache License" in notice.read_text()
    assert json.loads(run(venv / "bin/pixfuse", "stats", "a.png", "--json"))["max"] == [22]
    if (Path(home).parent / "libpixfuse-view.so").exists():
        run(venv / "bin/pixfuse", "show", "a.png", "--screenshot", "shown.png")
        assert Path("shown.png").exists()
        assert "no display (X11" in run(venv / "bin/python", "-c", VISUALIZE)
    return Path(libpng)


def libraries_after_reading_every_format():
    """With the package that `install_and_use` left."""
    names = [f"b.{extension}" for extension in ("jpg", "tif", "webp", "gif", "bmp")]
    for name in names:
        Image.new("RGB", (4, 3), "teal").save(name)
    Path("b.hdr").write_bytes(b"#?RADIANCE\n\n-Y 3 +X 4\n" + b"\x80" * 48)
    *shapes, libraries = run("venv/bin/python", "-c", READ, *names, "b.hdr").splitlines()
    assert shapes == ["(3, 4, 3)"] * 6
    return [Path(path) for path in libraries.split()]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree's files."""
    folder = tmp_path_factory.mktemp("source")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    run("git", *identity, "commit", "--no-gpg-sign", "-m", "Source", cwd=folder)
    return folder


def test_pip_install_of_a_folder(source):
    install_and_use(".", "--config-settings=build-dir=build", cwd=source)


def test_a_repaired_wheel_brings_its_codecs_and_their_notices(source):
    shared_build = "--config-settings=build-dir=build"  # so nothing is compiled again
    run(sys.executable, "-m", "pip", "wheel", source, shared_build, "--wheel-dir", "plain")
    run(sys.executable, ROOT / "scripts/repair_wheel.py", *Path("plain").iterdir(), "repaired")
    (wheel,) = Path("repaired").resolve().iterdir()
    assert "-cp311-abi3-manylinux" in wheel.name
    assert install_and_use("--no-index", wheel).parent.name == "pixfuse.libs"
    libraries = libraries_after_reading_every_format()
    for codec in "deflate", "jpeg", "tiff", "OpenEXR", "webp", "webpdemux", "gif":
        homes = {path.parent.name for path in libraries if path.name.startswith(f"lib{codec}")}
        assert homes == {"pixfuse.libs"}, codec
    (notices,) = Path("venv").glob("lib/*/site-packages/pixfuse-*.dist-info/licenses/bundled")
    for library in "deflate", "jpeg", "tiff", "openexr", "webp", "gif", "png", "jansson":
        (notice, *_) = notices.glob(f"lib{library}*")
        assert "Copyright" in notice.read_text()
    assert (notices / "common-licenses/GPL-2").exists()
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        needs = [line for line in archive.read(name).decode().splitlines() if "extra ==" in line]
    assert any("nvidia-cuda-nvrtc" in line and '"cuda"' in line for line in needs)
    assert any("dask[distributed]" in line and '"dask"' in line for line in needs)


def test_pip_install_from_git(source):
    """pip clones to a new folder, so this must compile again. Unoptimised, that is quick."""
    install_and_use(f"git+{source.as_uri()}", "--config-settings=cmake.build-type=None")
