"""Runs the examples as their users would, and reads their files with other libraries."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenEXR
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIXFUSE_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("PIXFUSE_DATA", ROOT.parent / "shared/data")).resolve()


def run(program, *arguments, **environment):
    """`program` is a script in examples/, or a program in the build."""
    environment = os.environ | environment
    environment["PATH"] = f"{BUILD}:{environment['PATH']}"
    environment["PYTHONPATH"] = str(BUILD / "python")
    environment["XDG_CACHE_HOME"] = str(BUILD / "tests/cache")
    path = ROOT / "examples" / program if "." in program else BUILD / program
    command = [sys.executable, path] if path.suffix == ".py" else [path]
    command += map(str, arguments)
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def output(*arguments, **environment):
    done = run(*arguments, **environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def read(path):
    if path.suffix == ".exr":
        return OpenEXR.File(str(path), separate_channels=True).channels()["R"].pixels
    return np.load(path) if path.suffix == ".npy" else np.asarray(Image.open(path))
