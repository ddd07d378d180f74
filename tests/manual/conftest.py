"""The manual is tried as a reader would try it: on an installed copy, among files of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from manual_pages import ROOT
from PIL import Image

BUILD = Path(os.environ.get("PIXFUSE_BUILD") or ROOT / "build").resolve()
sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def readers_files(tmp_path_factory):
    random = np.random.default_rng(1)
    metres = (np.linspace(1, 4, 160) + random.normal(0, 0.01, (120, 160))).astype("f4")
    millimetres = (1000 * metres * (random.random(metres.shape) > 0.05)).astype("u2")
    photo = random.integers(0, 256, (120, 160, 3), "u1")
    render = {name: random.random(metres.shape, "f4") for name in "RGBZ"}
    folder = tmp_path_factory.mktemp("files")
    for names, pixels in [
        ("depth.png frame.png depth/1.png depth/2.png truth/1.png truth/2.png", millimetres),
        ("predictions/1.npy predictions/2.npy", metres / 2),
        ("disparity.pfm", 50 / metres),
        ("truth.exr", {"Z": metres}),
        ("in.jpg photos/1.jpg", photo),
        ("photos/2.png", photo[:100, :70]),
        ("logits/1.npy", np.random.default_rng(2).normal(0, 3, (21, 30, 40)).astype("f2")),
        ("classes/1.png", np.where(photo[..., 0] < 21, 255, photo[..., 1] % 21).astype("u1")),
        ("render.exr golden.exr renders/1.exr renders/2.exr golden/1.exr golden/2.exr", render),
    ]:
        for path in (folder / name for name in names.split()):
            path.parent.mkdir(exist_ok=True)
            if path.suffix == ".exr":
                OpenEXR.File({}, dict(pixels)).write(str(path))
            elif path.suffix == ".npy":
                np.save(path, pixels)
            else:
                Image.fromarray(pixels).save(path)
    shutil.copy(ROOT / "tests/install/user/user.c", folder / "app.c")
    return folder


@pytest.fixture
def readers_folder(readers_files, prefix, tmp_path, monkeypatch):
    shutil.copytree(readers_files, tmp_path, dirs_exist_ok=True)
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    (pkgconfig,) = prefix.rglob("pkgconfig")
    for name, path in [
        ("PATH", Path(sys.executable).parent),
        ("PATH", prefix / "bin"),
        ("PKG_CONFIG_PATH", pkgconfig),
        ("LD_LIBRARY_PATH", pkgconfig.parent),
        ("CMAKE_PREFIX_PATH", prefix),
        ("PYTHONPATH", BUILD / "python"),
    ]:
        monkeypatch.setenv(name, str(path), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(BUILD / "tests/cache"))
    monkeypatch.delenv("PIXFUSE_DEVICE", raising=False)
