"""`visualize`, in programs that go on, stop, end or are debugged. With no window manager each
window opens at the top left of the screen, over those before it."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from view_support import BUILD, HEADLESS, eventually, needs_viewer

pytestmark = needs_viewer

PICTURE = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
# It runs each line of its input, and answers with what that gave or raised.
OBEY = """
import os, sys, threading, numpy as np, pixfuse as pf
a = np.load("a.npy")
for line in sys.stdin:
    try:
        answer = eval(line)
    except Exception as error:
        answer = f"{type(error).__name__}: {error}"
    print(answer, flush=True)
"""


class Program(subprocess.Popen):
    def __init__(self, environment, **options):
        np.save("a.npy", PICTURE)
        environment = environment | {"PYTHONPATH": str(BUILD / "python")}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", OBEY]
        super().__init__(command, env=environment, text=True, process_group=0, **pipes, **options)

    def __exit__(self, *reason):
        self.kill()
        super().__exit__(*reason)

    def ask(self, line):
        print(line, file=self.stdin, flush=True)
        return self.stdout.readline().strip()

    def do(self, line):
        assert self.ask(line) == "None"


@pytest.fixture
def program(desktop):
    with Program(desktop.environment) as running:
        yield running


def titles(desktop):
    windows = desktop.xdotool("search --onlyvisible --name ^pixfuse").split()
    return [desktop.xdotool(f"getwindowname {window}") for window in windows]


def expect(desktop, picture):
    eventually(lambda: np.array_equal(desktop.grab(300, 200), picture))


def check_zoom(desktop, picture):
    """Four notches double the picture, about the cursor."""
    expect(desktop, picture)
    desktop.xdotool("mousemove 0 0 click --repeat 4 --delay 1 4")
    doubled = picture[:100, :150]
    eventually(lambda: np.array_equal(desktop.grab(300, 200)[::2, ::2], doubled))


def visualizer(desktop):
    return int(desktop.xdotool(f"getwindowpid {desktop.window('pixfuse')}"))


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "gone"


def has_ended(pid):
    return state(pid) in ("gone", "Z")  # init reaps it in its own time


@pytest.mark.parametrize("stop", [signal.SIGSTOP, signal.SIGTSTP])
def test_the_window_zooms_while_the_program_is_stopped(desktop, program, stop):
    program.do("pf.visualize(a) or a.fill(0)")
    os.killpg(program.pid, stop)
    eventually(lambda: state(program.pid) == "T")
    check_zoom(desktop, PICTURE)
    values = " ".join(map(str, PICTURE[0, 0]))
    ending = f" {program.pid}, call 1 | 300x200x3 u8 | (0, 0) = {values}"
    eventually(lambda: titles(desktop)[0].endswith(ending))
    assert state(program.pid) == "T"


@pytest.mark.skipif(not shutil.which("gdb") and os.environ.get("CI") != "true", reason="needs gdb")
def test_a_debugger_can_call_it(desktop):
    Image.fromarray(PICTURE).save("a.png")
    steps = "run", "set scheduler-locking on", "call (int)pxf_visualize(&mirrored, 0)"
    command = ["gdb", "-q", "-nx", "-iex=set debuginfod enabled off"]
    command += [
        *(f"-ex={step}" for step in steps),
        "--args",
        BUILD / "tests/view_debuggee",
        "a.png",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=desktop.environment, text=True, **pipes) as gdb:
        for line in gdb.stdout:
            if "ptrace" in line:
                pytest.skip(f"gdb may not trace here: {line}")
            assert "Error" not in line
            if line.startswith("$1"):
                break
        assert line == "$1 = 0\n"
        check_zoom(desktop, PICTURE[:, ::-1])


def test_the_window_outlives_ctrl_c_and_holds_nothing_of_the_program(desktop):
    reader, writer = os.pipe()
    with Program(desktop.environment, pass_fds=[writer]) as program:
        os.close(writer)
        program.do("pf.visualize(a)")
        assert "ChildProcessError" in program.ask("os.waitpid(-1, os.WNOHANG)")
        os.killpg(program.pid, signal.SIGINT)
        assert "KeyboardInterrupt" in program.communicate(timeout=60)[1]
    with open(reader, "rb") as pipe:
        os.set_blocking(reader, False)
        assert pipe.read() == b""  # it would be None while anyone could still write
    check_zoom(desktop, PICTURE)

    process = visualizer(desktop)
    desktop.xdotool("key q")
    eventually(lambda: has_ended(process))
    assert os.listdir() == ["a.npy"]


def test_a_loop_fills_eight_windows_and_then_updates_the_newest(desktop, program):
    program.do("pf.visualize(a[::-1], caption='%s é')")
    program.do("[pf.visualize(a + np.uint8(i % 256)) for i in range(300)].clear()")
    expect(desktop, PICTURE + np.uint8(299 % 256))
    program.do("pf.visualize(a, caption='%s é')")

    def calls():
        return sorted(int(title.split("call ")[-1].split()[0]) for title in titles(desktop))

    eventually(lambda: any("| %s é | " in t and "call 302" in t for t in titles(desktop)))
    assert calls() == [2, 3, 4, 5, 6, 7, 301, 302]


def test_a_call_after_the_last_window_has_gone_opens_another(desktop, program):
    program.do("pf.visualize(a)")
    descriptors = program.ask("len(os.listdir('/proc/self/fd'))")
    expect(desktop, PICTURE)
    process = visualizer(desktop)
    desktop.xdotool("mousemove 9 9 key Escape")
    eventually(lambda: has_ended(process))
    program.do("pf.visualize(a[::-1])")
    expect(desktop, PICTURE[::-1])
    assert program.ask("len(os.listdir('/proc/self/fd'))") == descriptors


def test_threads_and_a_forked_child_can_call_it(desktop, program):
    program.do("[threading.Thread(target=pf.visualize, args=[a]).start() for _ in 'abc'].clear()")
    eventually(lambda: sum(f" {program.pid}, call" in title for title in titles(desktop)) == 3)
    child = program.ask("os.fork() or os._exit(pf.visualize(a[::-1]) or 0)")
    eventually(lambda: any(f" {child}, call 1 " in title for title in titles(desktop)))
    expect(desktop, PICTURE[::-1])


def test_layouts_devices_holes_meta_and_batches(desktop, program):
    program.do("pf.asimage(a.transpose(2, 0, 1).copy(), layout='chw').visualize()")
    expect(desktop, PICTURE)

    devices = program.ask("' '.join(d.name for d in pf.devices() if d.usable)").split()
    assert "cpu" in devices
    for i, device in enumerate(devices):
        program.do(f"pf.asimage(a + np.uint8({i + 1})).to('{device}')[:, ::-1].visualize()")
        expect(desktop, PICTURE[:, ::-1] + np.uint8(i + 1))

    program.do("pf.visualize(np.where(a[..., 0] < 9, np.nan, a[..., 0]), range=(0, 255))")
    expect(desktop, np.where(PICTURE[..., :1] < 9, [255, 0, 255], PICTURE[..., :1]))

    Path("ten.pgm").write_text("P2 300 200 1023" + " 341" * 60000 + "\n")
    program.do("pf.load('ten.pgm').visualize()")
    expect(desktop, np.full_like(PICTURE, 85))

    program.do("pf.visualize(np.stack([a, a[::-1], a[:, ::-1]]), caption='batch')")
    expect(desktop, PICTURE)
    desktop.xdotool("mousemove 9 9 key Left")
    expect(desktop, PICTURE[:, ::-1])
    eventually(lambda: any("image 3 of 3" in title for title in titles(desktop)))


def test_mistakes_are_named():
    with Program(HEADLESS) as program:
        assert "DeviceError: visualize: there is no display" in program.ask("pf.visualize(a)")
        program.do("os.environ.update(DISPLAY='none', XDG_SESSION_TYPE='x11')")
        assert "DeviceError: visualize: there is no display" in program.ask("pf.visualize(a)")
        assert "needs no name" in program.ask("pf.visualize('a', a)")
        assert "no pixels yet" in program.ask("pf.fuse(lambda x: x.visualize())(a)")
