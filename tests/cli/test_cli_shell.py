"""Life in a shell: arguments, names, pipes, terminals, locales, full disks and interrupts."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    PROGRAM,
    error,
    exr,
    line,
    lines,
    noise,
    npy,
    parse_lines,
    picture,
    plane,
    run,
    text,
)


def files_of(*arguments, **options):
    return [found["file"] for found in lines("stats", *arguments, **options)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Usage"),
        (["stat"], "did you mean 'stats'"),
        (["--json", "stats"], "command first"),
        (["stats"], "Usage: pixfuse stats"),
        (["stats", "x.npy", "--totl"], "did you mean '--total'"),
        (["stats", "x.npy", "-q"], "neither a file nor an option"),
        (["stats", "x.npy", "-e"], "needs a value"),
        (["stats", "x.npy", "-e", "a", "-e", "-a"], "twice"),
        (["stats", "x.npy", "--json=1"], "no value"),
        (["stats", "x.npy", "--threads", "0"], "--threads"),
        (["stats", "x.npy", "--threads", "2x"], "--threads"),
        (["stats", "x.npy", "--threads", "9" * 30], "at most"),
        (["stats", "x.npy", "--channels", "Y,"], "empty name"),
        (["stats", "x.npy", "--max-bytes", "10"], "x.npy"),
        (["stats", "x.npy", "--device", "tpu"], "tpu"),
        (["stats", "x.npy", "--device", "cuda:99"], "cuda"),
        (["stats", "absent.png"], "absent.png"),
        (["run"], "needs an expression"),
        (["run", "x.npy", "a.mean()"], "before the files"),
        (["run", "a", "--each"], "needs a file"),
        (["diff", "x.npy"], "two files"),
        (["diff", "x.npy", "x.npy", "--tolerance", "0,5"], "0.5"),
        (["diff", "x.npy", "x.npy", "--tolerance", "-1"], "--tolerance"),
        (["diff", "x.npy", "x.npy", "--tolerance", "nan"], "--tolerance"),
        (["devices", "x.npy"], "no files"),
        (["help", "resiez"], "did you mean 'resize'"),
    ],
)
def test_misuse(arguments, cause):
    npy("x.npy", plane(1))
    assert cause in error(*arguments)


def test_forms_of_options():
    npy("x.npy", plane(1))
    assert line("stats", "--expr=a*2", "--threads=1", "x.npy")["max"] == [2]
    assert line("stats", "-ea*2", "x.npy", "--device", "cpu")["max"] == [2]


def test_device_comes_from_the_option_then_the_environment():
    npy("x.npy", plane(1))
    assert "tpu" in error("stats", "x.npy", env={"PIXFUSE_DEVICE": "tpu"})
    run("stats", "x.npy", "--device", "cpu", env={"PIXFUSE_DEVICE": "tpu"})


def test_no_driver_is_loaded_unless_asked():
    def libraries_sought(*arguments):
        return run(*arguments, env={"LD_DEBUG": "libs"}).stderr

    sought = libraries_sought("stats", npy("x.npy", plane(1)))
    for name in b"libcuda", b"libnvrtc", b"libOpenCL", b"libGL", b"libEGL", b"libglfw":
        assert name not in sought
    assert b"libcuda" in libraries_sought("devices")


@pytest.mark.parametrize(
    "name",
    [
        "two words.npy",
        'it\'s "x".npy',
        "café 深度.npy",
        "-1.npy",
        "-edge.npy",
        "--x",
        "%s%n",
        "X.PNG",
    ],
)
def test_names(name):
    npy(name, plane(1))
    assert files_of(name) == [name]
    assert text("stats", name).startswith(name + ": ")
    run("run", "a", "--each", name, "-o", "out/{name}.npy")
    assert os.listdir("out") == [name + ".npy"]


def test_after_two_dashes_nothing_is_an_option():
    assert files_of("--", npy("--total", plane(1))) == ["--total"]


def test_odd_bytes_stay_text():
    name = os.fsdecode(b"a\xff\x1b[2J\n\xc2\x9b\xe2\x80\xae\xed\xa0\x80.exr")
    os.rename(exr("x.exr", {"\x1b]0;x\x07\n": plane(1)}), name)
    found = line("stats", name)
    assert found["file"] == "a\\xff\x1b[2J\n\x9b\u202e\\xed\\xa0\\x80.exr"
    assert found["names"] == ["\x1b]0;x\x07\n"]

    for done in (
        run("stats", name, "--total"),
        run("stats", name, "--json"),
        run("info", name),
        run("diff", name, name),
        run("run", "(a.min(), a)", "--each", name),
        run("stats", name + "-absent", status=2),
        run("stats", name, "--channels", "absent", status=2),
        run("stats", name, "-e", "a.crop(0, 0, 9, 9)", status=2),
    ):
        shown = (done.stdout + done.stderr).decode()
        assert shown.replace("\n", "").isprintable()
        assert "[2J\n" not in shown


def test_folder_stands_for_its_images_in_order():
    for name in "b.npy", "a10.NPY", "a2.png", "Z", ".hidden.npy", "sub.png/x.npy":
        npy(f"in/{name}", plane(1))
    Path("in/notes.txt").write_text("not an image")
    os.mkfifo("in/pipe.png")
    expected = ["in/Z", "in/a10.NPY", "in/a2.png", "in/b.npy"]
    assert files_of("in") == files_of("in/") == expected
    os.mkdir("empty")
    assert "no images" in error("stats", "empty")


def test_bad_file_does_not_stop_the_others():
    for name in "123":
        picture(f"in/{name}.png", noise((40, 40)))
    os.truncate("in/2.png", 500)
    done = run("stats", "absent", "in", "--total", "--json", status=2)
    *each, total = parse_lines(done.stdout)
    assert [found["file"] for found in each] == ["in/1.png", "in/3.png"]
    assert total["files"] == 2
    assert [message.split(b": ")[1] for message in done.stderr.splitlines()] == [
        b"absent",
        b"in/2.png",
    ]
    run("run", "a", "--each", "in", "-o", "out/{name}", status=2)
    assert sorted(os.listdir("out")) == ["1.png", "3.png"]


@pytest.mark.parametrize("name", ["x.png", "x.tif", "x.exr", "x.npy", "x.jpg"])
def test_pipes(name):
    source = "a.cast(f16)" if name == "x.exr" else "a"
    run("run", source, npy("in.npy", noise((300, 300, 3))), "-o", name)
    content = Path(name).read_bytes()
    assert line("stats", "-", input=content) == line("stats", name) | {"file": "-"}
    run("diff", name, "-", input=content)
    subprocess.run(["bash", "-c", '"$0" diff <(cat "$1") - < "$1"', PROGRAM, name], check=True)
    assert "only once" in error("diff", "-", "-", input=content)


def test_decimal_comma(tmp_path):
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists()):
        pytest.skip("needs localedef and the sources of locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=os.environ | german) == b",\n"

    npy("x.npy", plane(1))
    assert text("run", "(a * 0.25).max()", "x.npy", env=german) == "0.25\n"
    assert line("stats", "x.npy", "-e", "a * 0.25", env=german)["mean"] == [0.25]
    run("diff", "x.npy", npy("y.npy", plane(1.25)), "--tolerance", "0.5", env=german)

    # Unlike the command, a program that calls the library may have taken on the locale.
    parser_tests = PROGRAM.parent / "tests" / "test_expression"
    if not parser_tests.exists():
        pytest.skip("the command passed, but the parser's own tests are not built")
    subprocess.run([parser_tests], env=os.environ | german, check=True)


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    done = run(*arguments, stderr=theirs)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return done.stdout, shown.removesuffix(b"END")


def test_progress_bar_is_for_terminals_alone():
    files = [npy(f"{i}.npy", plane(i)) for i in range(3)]
    plain = run("stats", *files)
    assert plain.stderr == b""
    results, shown = on_terminal("stats", *files)
    assert results == plain.stdout
    assert b"2/3" in shown
    assert shown.endswith(b"\r\x1b[K")
    assert on_terminal("stats", files[0])[1] == b""


def test_terminal_is_not_read_as_a_file():
    ours, theirs = pty.openpty()
    assert "terminal" in error("stats", "-", stdin=theirs)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("arguments", [["stats", "x.npy", "x.npy"], ["--help"], ["--version"]])
def test_full_disk_on_standard_output(arguments):
    npy("x.npy", plane(1))
    with open("/dev/full", "w") as full:
        assert error(*arguments, stdout=full).count("No space left") == 1


def test_closed_pipe_stops_the_work_quietly():
    files = [npy(f"{i:03}.npy", plane(i)) for i in range(300)]
    reader, writer = os.pipe()
    os.close(reader)
    arguments = "(a, a.max())", "--each", *files, "-o", "out/{name}", "--threads", "2"
    assert error("run", *arguments, stdout=writer) == ""
    os.close(writer)
    assert len(os.listdir("out")) < 50


def test_full_disk_leaves_the_old_output():
    npy("x.npy", noise((300, 300)))
    Path("out.png").write_text("old")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "out.png" in error("run", "a", "x.npy", "-o", "out.png", preexec_fn=little_room)
    assert Path("out.png").read_text() == "old"
    assert sorted(os.listdir()) == ["out.png", "x.npy"]


def test_files_are_done_when_no_thread_can_start():
    files = [npy(f"{i}.npy", noise((600, 600), seed=i)) for i in range(3)]

    def impossible_stacks():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 36, 1 << 36))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 35, 1 << 35))

    arguments = "stats", *files, "--threads", "4"
    assert run(*arguments, preexec_fn=impossible_stacks).stdout == run(*arguments).stdout


def is_writing_in(process, folder):
    try:
        links = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
    except FileNotFoundError:  # a file was closed as we looked
        return False
    return any(link.startswith(f"{folder}/") for link in links)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interrupt_leaves_the_old_outputs(number, tmp_path):
    os.mkdir("out")
    for name in "ab":
        npy(f"{name}.npy", noise((999, 999, 3)))
        Path(f"out/{name}.png").write_text("old")
    process = subprocess.Popen(
        [PROGRAM, "run", "a.resize(4000, 4000)", "--each", ".", "-o", "out/{stem}.png"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not is_writing_in(process, tmp_path / "out"):
        time.sleep(0.001)
    process.send_signal(number)
    assert process.wait(60) == -number
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {
        "a.png": b"old",
        "b.png": b"old",
    }


def test_threads_do_not_change_results():
    npy("x.npy", np.random.default_rng(1).normal(size=(700, 900)), "f4")
    assert text("stats", "x.npy", "--json", "--threads", "1") == text(
        "stats", "x.npy", "--json", "--threads", "5"
    )
