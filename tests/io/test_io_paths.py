"""Names, pipes, links, limits, and output that appears whole or not at all."""

import os
import pty
import signal
import stat
import struct
import subprocess
import sys
import time
import tty
import zlib
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_size_t
from pathlib import Path

import numpy as np
import pytest
from io_library import (
    BAD_FILE,
    FORMATS,
    INVALID,
    IO_ERROR,
    TOO_LARGE,
    assert_same,
    check,
    describe,
    lib,
    load,
    noise,
    refused,
    save,
)

TYPES = {"png": "u2", "exr": "f2", "jpg": "u1", "tif": "i4", "pfm": "f4", "ppm": "u1", "npy": "f8"}
GREY = noise("u1", 4, 5)


def python(code, *prefix, **options):
    """Starts another process with the library in it."""
    command = [*prefix, sys.executable, "-c", f"from io_library import *\n{code}"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    return subprocess.Popen(command, env=environment, **options)


# ---- Reading ----


@pytest.mark.parametrize("extension", TYPES)
def test_odd_names_and_pipes(tmp_path, extension):
    path = tmp_path / f"-é \"%s' \udcff.{extension.upper()}"
    save(path, noise(TYPES[extension], 200, 300, 3))
    data = path.read_bytes()
    wrong = path.rename(tmp_path / "wrong.pgm")
    assert describe(wrong)[0].format == FORMATS[list(TYPES).index(extension)]
    assert_same(load(wrong), load(data))

    pipe = tmp_path / f"pipe.{extension}"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(save, pipe, noise(TYPES[extension], 200, 300, 3))
        assert_same(load(pipe), load(data))
        writing.result()
    assert pipe.is_fifo()


def test_what_is_no_image(tmp_path):
    with refused(IO_ERROR, r"none\.png: cannot open: No such file"):
        load(tmp_path / "none.png")
    with refused(IO_ERROR, "Is a directory"):
        load(tmp_path)
    with refused(BAD_FILE, "empty"):
        load(b"")
    with refused(BAD_FILE, "not a PNG"):
        load(b"<html>404</html>")


def test_type_and_channels_at_load(tmp_path):
    path = tmp_path / "a.png"
    save(path, np.array([[[255, 0, 51]]], "u1"))
    assert_same(load(path, dtype="f4"), np.array([[[1, 0, 0.2]]], "f4"))
    assert_same(load(path, dtype="f4", cast=True), np.array([[[255, 0, 51]]], "f4"))
    assert load(path, channels=1).tolist() == [[82]]
    assert load(path, channels=2).tolist() == [[[82, 255]]]
    assert load(path, channels=4, dtype="u2").tolist() == [[[65535, 0, 13107, 65535]]]
    assert load(path, names=["B", "R"]).tolist() == [[[51, 255]]]
    assert load(path, names=["B"], channels=3).tolist() == [[[51, 51, 51]]]
    for wrong, cause in (({"channels": 5}, "channels is 5"), ({"names": "RR"}, "twice")):
        with refused(INVALID, cause):
            load(path, **wrong)


@pytest.mark.parametrize("extension", TYPES)
def test_limit_from_both_sides(tmp_path, extension):
    path, array = tmp_path / f"a.{extension}", noise(TYPES[extension], 20, 30, 3)
    save(path, array)
    assert load(path, max_bytes=array.nbytes).shape == array.shape
    with refused(TOO_LARGE, f"{array.nbytes} bytes, past the limit of {array.nbytes - 1}"):
        load(path, max_bytes=array.nbytes - 1)
    with refused(TOO_LARGE, "limit"):
        load(path, max_bytes=array.nbytes, channels=4)


def claims(width, height):
    """Tiny files whose headers give that size."""
    text = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({height}, {width})}}".encode()
    ihdr = b"IHDR" + struct.pack(">IIB4x", width, height, 8)
    crc = struct.pack(">I", zlib.crc32(ihdr))
    tags = [(256, width), (257, height), (258, 8), (262, 1), (273, 8), (279, 9)]
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags)
    return [
        b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text,
        b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + ihdr + crc + b"\0\0\0\x10IDAT",
        b"II*\0\x08\0\0\0\x06\0" + entries + bytes(4),
        f"Pf {width // 4} {height} -1 1234".encode(),
        *(f"P{kind} {width} {height} 255 1".encode() for kind in "25"),
    ]


def test_huge_claims_are_refused_before_memory_is_taken(tmp_path):
    code = """
import resource
from test_io_paths import claims
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for data in claims(2**17, 2**17 + 1) + claims(2**31 - 1, 2**20):
    with refused(TOO_LARGE, "limit of 16 GiB"):
        load(data)
for data in claims(2**17, 2**17):
    with refused(BAD_FILE, "cut off"):
        load(data)
for name, dtype, small, large in (
    ("a.jpg", "u1", b"\\x08\\0\\1\\0\\1\\3", b"\\x08\\xf0\\0\\xf0\\0\\3"),
    ("a.exr", "f4", b"\\x10" + bytes(19), b"\\x10" + bytes(14) + b"\\x30" + bytes(4)),
):
    save(name, noise(dtype, 1, 1, 3))
    with refused(BAD_FILE, "cut off|corrupt"):
        load(Path(name).read_bytes().replace(small, large, 1))
"""
    assert python(code, cwd=tmp_path).wait() == 0


def test_a_locale_changes_nothing(tmp_path):
    made = subprocess.run(
        f"localedef -i tr_TR -f ISO-8859-9 '{tmp_path}/tr_TR'", shell=True, capture_output=True
    )
    if made.returncode:
        pytest.skip("localedef or its Turkish definition is not installed")
    code = """
import locale
os.environ["LOCPATH"] = "."
locale.setlocale(locale.LC_ALL, "tr_TR")
assert locale.localeconv()["decimal_point"] == ","
for name in ("a.TIF", "a.pfm"):
    save(name, noise("f4", 2, 1234))
    assert_same(load(name), noise("f4", 2, 1234))
"""
    assert python(code, cwd=tmp_path).wait() == 0
    assert (tmp_path / "a.pfm").read_bytes().startswith(b"Pf\n1234 2\n-1.0\n")


# ---- Writing ----


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("a.png", noise("f4", 2, 2), "PNG cannot hold f32: use cast.*convert.*u8 or u16"),
        ("a.exr", noise("f8", 2, 2), "EXR cannot hold f64"),
        ("a.jpg", noise("u1", 2, 2, 4), "1 or 3 channels, not 4"),
        ("a.jpg", noise("u1", 1, 70_000), "65500"),
        ("a.pgm", noise("u1", 2, 2, 3), r"gray, or write \.ppm"),
        ("a.png", noise("u1", 2, 2, 2, 1), "batch of 2.*NPY or TIFF"),
        ("a.tga", GREY, "extension"),
        ("a.gif", GREY, "GIF is read but not written"),
        ("png", GREY, "extension"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_format_cannot_hold(tmp_path, name, array, cause):
    with refused(INVALID, f"{name}: .*{cause}"):
        save(tmp_path / name, array)
    assert not os.listdir(tmp_path)


def test_bool_is_black_and_white(tmp_path):
    mask = np.array([[0, 1, 7]], "u1").view(bool)
    for name in ("a.png", "a.tif", "a.pgm"):
        save(tmp_path / name, mask)
        assert load(tmp_path / name).tolist() == [[0, 255, 255]]
    save(tmp_path / "a.npy", mask)
    assert np.load(tmp_path / "a.npy").tobytes() == b"\0\1\1"


def test_permissions(tmp_path):
    path = tmp_path / "a.png"
    before = os.umask(0o027)
    save(path, GREY)
    os.umask(before)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    path.chmod(0o606)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    save(path, ~GREY)
    assert stat.S_IMODE(path.stat().st_mode) == 0o606
    assert (path.stat().st_uid, path.stat().st_gid) == owner
    assert_same(load(path), ~GREY)
    assert os.listdir(tmp_path) == ["a.png"]


def test_a_read_only_file_stays(tmp_path):
    (tmp_path / "a.png").write_bytes(b"old")
    (tmp_path / "a.png").chmod(0o444)
    tmp_path.chmod(0o777)
    code = """
grey = noise("u1", 2, 2)
if os.geteuid() == 0:
    os.seteuid(65534)
with refused(IO_ERROR, "Permission denied"):
    save("a.png", grey)
save("b.png", grey)
"""
    assert python(code, cwd=tmp_path).wait() == 0
    assert (tmp_path / "a.png").read_bytes() == b"old"


def test_links_are_followed(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/next").symlink_to("real")
    (tmp_path / "a.png").symlink_to("folder/next")
    for array in (GREY, ~GREY):  # first to a file that is not there yet
        save(tmp_path / "a.png", array)
        assert_same(load(tmp_path / "folder/real"), array)
    assert (tmp_path / "a.png").is_symlink()
    (tmp_path / "loop.png").symlink_to("loop.png")
    (tmp_path / "folder.png").mkdir()
    for name, cause in (("loop", "symbolic links"), ("folder", "directory"), ("no/a", "No such")):
        with refused(IO_ERROR, cause):
            save(tmp_path / f"{name}.png", GREY)


def test_open_files_and_devices_are_written_to(tmp_path):
    pnm = FORMATS.index("pnm") + 1
    with open(tmp_path / "redirected", "w+b") as file:
        save(f"/dev/fd/{file.fileno()}", GREY, format=pnm)
        data = file.read()
    assert_same(load(data), GREY)
    master, terminal = pty.openpty()
    tty.setraw(terminal)
    save(os.ttyname(terminal), GREY, format=pnm)
    assert os.read(master, 1000) == data
    os.close(master)
    os.close(terminal)


def test_a_closed_pipe_is_an_error_not_a_signal(tmp_path):
    os.mkfifo(tmp_path / "pipe.npy")
    code = """
import signal
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
with refused(IO_ERROR, "Broken pipe"):
    save("pipe.npy", noise("u1", 2000, 2000))
"""
    writer = python(code, cwd=tmp_path)
    with open(tmp_path / "pipe.npy", "rb") as pipe:
        pipe.read(1)
    assert writer.wait() == 0


def failing_saves(cause):
    return f"""
for extension, dtype in {TYPES}.items():
    old = Path("old." + extension)
    old.write_bytes(b"old")
    for path in (old, "new." + extension):
        with refused(IO_ERROR, "cannot write: {cause}"):
            save(path, noise(dtype, 400, 400, 3))
    assert old.read_bytes() == b"old" and os.listdir() == [old.name]
    old.chmod(0o604)
    save(old, noise(dtype, 4, 4, 3))
    assert load(old).shape == (4, 4, 3) and old.stat().st_mode & 0o777 == 0o604
    old.unlink()
"""


def test_a_limit_on_file_size(tmp_path):
    code = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
"""
    assert python(code + failing_saves("File too large"), cwd=tmp_path).wait() == 0


@pytest.mark.parametrize("unnamed_files", [True, False])
def test_a_full_disk(tmp_path, unnamed_files):
    """In a mount namespace of its own. With no /proc, output needs a temporary name."""
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    code = f"""
assert os.system("mount -t tmpfs -o size=64k none '{tmp_path}'") == 0
assert {unnamed_files} or os.system("mount -t tmpfs none /proc") == 0
os.chdir("{tmp_path}")
"""
    assert python(code + failing_saves("No space left"), *private).wait() == 0


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt(tmp_path, how):
    (tmp_path / "a.png").write_bytes(b"old")
    code = "save('a.png', noise('u2', 3000, 3000, 3))"
    writer = python(code, cwd=tmp_path)

    def has_written():
        try:
            files = Path(f"/proc/{writer.pid}/fd").iterdir()
            return any(file.readlink().parent == tmp_path and file.stat().st_size for file in files)
        except FileNotFoundError:
            return False

    while not has_written():
        assert writer.poll() is None
        time.sleep(0.002)
    writer.send_signal(how)
    assert writer.wait() == -how
    assert os.listdir(tmp_path) == ["a.png"]
    assert (tmp_path / "a.png").read_bytes() == b"old"


def test_any_bytes_are_saved_as_a_picture_is(tmp_path):
    def save_bytes(path, data, size):
        check(lib.pxf_save_bytes(os.fsencode(path), data, c_size_t(size)))

    path = tmp_path / "notes"
    save_bytes(path, None, 0)
    path.chmod(0o640)
    save_bytes(path, b"a\0b", 3)
    with refused(INVALID, "data is NULL"):
        save_bytes(path, None, 1)
    with refused(IO_ERROR, "notes/a: cannot write"):
        save_bytes(path / "a", b"a", 1)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"a\0b", 0o640)
