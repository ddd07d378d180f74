"""Runs the pixfuse command, and makes files for it with other libraries."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIXFUSE_BUILD", ROOT / "build"))
PROGRAM = Path(os.environ.get("PIXFUSE", BUILD / "pixfuse")).resolve()
DATA = Path(os.environ.get("PIXFUSE_DATA", ROOT.parent / "shared" / "data")).resolve()


def need_data():
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"no test data in {DATA}; set PIXFUSE_DATA")
    return DATA


def run(*arguments, status=0, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120} | options
    done = subprocess.run([PROGRAM, *arguments], env=os.environ | (env or {}), **options)
    assert status in (done.returncode, None), done.stderr
    return done


def text(*arguments, **options):
    return run(*arguments, **options).stdout.decode()


def parse_lines(output):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in output.decode().splitlines()]


def lines(command, *arguments, **options):
    return parse_lines(run(command, "--json", *arguments, **options).stdout)


def line(*arguments, **options):
    (only,) = lines(*arguments, **options)
    return only


def error(*arguments, **options):
    """The message of a command that must fail before it prints any result."""
    done = run(*arguments, status=2, **options)
    assert not done.stdout
    return done.stderr.decode()


def pick(record, *keys):
    return [record[key] for key in keys]


def npy(name, values, dtype=None):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with open(name, "wb") as file:
        np.save(file, np.asarray(values, dtype))
    return name


def picture(name, values):
    image = pytest.importorskip("PIL.Image")
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    image.fromarray(np.asarray(values)).save(name)
    return name


def read_picture(name):
    with pytest.importorskip("PIL.Image").open(name) as image:
        return np.asarray(image)


def exr(name, channels, **header):
    pytest.importorskip("OpenEXR").File(header, dict(channels)).write(str(name))
    return name


def multipart_exr(name, parts):
    openexr = pytest.importorskip("OpenEXR")
    openexr.File([openexr.Part({}, dict(part), key) for key, part in parts.items()]).write(name)
    return name


def pages(name, *images):
    with pytest.importorskip("tifffile").TiffWriter(name) as file:
        for image in images:
            file.write(image, photometric="minisblack")
    return name


def plane(value, dtype=np.float32):
    return np.full((3, 4), value, dtype)


def noise(shape, dtype=np.uint8, seed=1):
    return np.random.default_rng(seed).integers(0, 256, shape).astype(dtype)
