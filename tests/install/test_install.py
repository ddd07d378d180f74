"""Programs in C and C++ are built against pixfuse in each way that docs/install.md offers."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIXFUSE_BUILD", ROOT / "build"))
USER = Path(__file__).parent / "user"
# Nothing may be found through the test runner's environment.
ENV = {k: v for k, v in os.environ.items() if k not in ("LD_LIBRARY_PATH", "PIXFUSE_DEVICE")}


def run(*command, **env):
    done = subprocess.run(command, env=ENV | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def setting(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def needed(binary):
    return re.findall(r"NEEDED +(libpixfuse\S*)", run("objdump", "-p", binary))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Staged and then moved, as a package is."""
    folder = tmp_path_factory.mktemp("installed")
    stage = folder / "a stage"
    run("make", "-C", ROOT, "install", f"BUILD={BUILD}", "PREFIX=/opt/pxf", f"DESTDIR={stage}")
    moved = (stage / "opt/pxf").rename(folder / "moved")
    assert [path.name for path in stage.rglob("*")] == ["opt"]
    return moved


@pytest.fixture(scope="module")
def libraries(prefix):
    return prefix / setting("CMAKE_INSTALL_LIBDIR")


@pytest.fixture
def picture(tmp_path):
    path = tmp_path / "picture.pgm"
    path.write_bytes(b"P5 2 2 255\n" + bytes([10, 20, 30, 200]))
    return path


def test_the_demo_also_builds_the_command_with_its_formats():
    """A dry run, since the real one installs packages. `prefix` builds the same target."""
    steps = run("make", "-C", ROOT, "--dry-run", "demo", f"BUILD={BUILD}")
    assert re.search(r"install-packages .*\bformats\b", steps)
    assert re.search(r"--target .*\bpixfuse_installable\b", steps)


def build_user(folder, languages, *options):
    """With the library's own flags, which may name a sanitizer."""
    flags = setting("CMAKE_C_FLAGS")
    configure = ["cmake", "-S", USER, "-B", folder, "-GNinja", f"-DLANGUAGES={languages}"]
    run(*configure, *options, CFLAGS=flags, CXXFLAGS=flags)
    run("cmake", "--build", folder, "--parallel", "2")


def check_programs(folder, picture, *names):
    for name in names:
        for linkage in ("shared", "static"):
            program = folder / f"{name}_{linkage}"
            assert run(program, picture) == "65\n"
            assert bool(needed(program)) == (linkage == "shared")


def test_libraries_have_sonames_and_only_our_symbols(libraries):
    names = [path.stem for path in libraries.glob("*.so")]
    assert {"libpixfuse", "libpixfuse-io"} <= set(names)
    for name in names:
        shared = libraries / f"{name}.so"
        soname = re.search(r"SONAME +(\S+)", run("objdump", "-p", shared))[1]
        assert re.fullmatch(rf"{name}\.so\.\d+\.\d+", soname)
        assert shared.resolve() == libraries / soname
        exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", shared).split()
        assert exported
        assert [symbol for symbol in exported if not symbol.startswith("pxf_")] == []

        # An archive hides nothing. Weak symbols are C++'s inline code, which cannot clash.
        listing = run("nm", "--extern-only", "--demangle", libraries / f"{name}.a")
        strong = re.findall(r"^\w+ [BCDRT] (.*)$", listing, re.M)
        assert [symbol for symbol in strong if not re.match(r"pxf[_:]|__odr_asan", symbol)] == []


def test_the_command_finds_its_libraries_and_the_viewer(prefix, libraries, picture, tmp_path):
    command = prefix / "bin/pixfuse"
    assert json.loads(run(command, "stats", picture, "--json"))["mean"] == [65]
    ours = re.findall(r"libpixfuse\S* => (\S+)", run("ldd", command))
    assert {Path(path).resolve().parent for path in ours} == {libraries}
    assert ".TH" in (prefix / "share/man/man1/pixfuse.1").read_text()
    completion = prefix / "share/bash-completion/completions/pixfuse"
    assert "pixfuse" in run("bash", "-c", 'source "$0" && complete -p pixfuse', completion)

    if not (BUILD / "libpixfuse-view.so").exists():
        pytest.skip("this build has no viewer")
    run(command, "show", picture, "--screenshot", tmp_path / "shot.png")
    assert json.loads(run(command, "stats", tmp_path / "shot.png", "--json"))["max"][0] == 200


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_visualize_finds_its_program(prefix, libraries, tmp_path, linkage):
    """Only that program asks GLFW about the display, which here has no valid name."""
    if not (BUILD / "libpixfuse-view.so").exists():
        pytest.skip("this build has no viewer")
    query = "pkg-config", "--cflags", "--libs", "--static", "pixfuse-view"
    flags = run(*query, PKG_CONFIG_PATH=str(libraries / "pkgconfig"))
    variables = {"DISPLAY": "none", "WAYLAND_DISPLAY": "", "XDG_SESSION_TYPE": "x11"}
    if linkage == "static":
        flags = re.sub(r"-l(pixfuse\S*)", r"-l:lib\1.a", flags)
        variables["PATH"] = str(prefix / "bin")
    flags += f" {setting('CMAKE_C_FLAGS')} -Wl,-rpath,{libraries}"
    run("cc", USER / "visualize.c", *shlex.split(flags), "-o", tmp_path / "app")
    assert "no display (X11" in run(tmp_path / "app", **variables)


@pytest.mark.parametrize(("languages", "names"), [("C", ["c"]), ("C;CXX", ["c", "cxx"])])
def test_find_package(prefix, picture, tmp_path, languages, names):
    build_user(tmp_path, languages, f"-DCMAKE_PREFIX_PATH={prefix}")
    check_programs(tmp_path, picture, *names)


@pytest.mark.parametrize(("name", "compiler", "source"), [("c", "cc", "c"), ("cxx", "c++", "cpp")])
def test_pkg_config(libraries, picture, tmp_path, name, compiler, source):
    def flags(*options):
        path = str(libraries / "pkgconfig")
        return shlex.split(run("pkg-config", *options, "pixfuse-io", PKG_CONFIG_PATH=path))

    driver = [compiler, *shlex.split(setting("CMAKE_C_FLAGS"))]
    code = tmp_path / "user.o"
    run(*driver, "-c", USER / f"user.{source}", *flags("--cflags"), "-o", code)
    shared = [*flags("--libs"), f"-Wl,-rpath,{libraries}"]
    run(*driver, code, *shared, "-o", tmp_path / f"{name}_shared")
    static = [re.sub("^-l(pixfuse.*)", r"-l:lib\1.a", flag) for flag in flags("--libs", "--static")]
    run(*driver, code, *static, "-o", tmp_path / f"{name}_static")
    check_programs(tmp_path, picture, name)


def test_add_subdirectory_forces_nothing_on_the_parent(picture, tmp_path):
    folder = tmp_path / "parent"
    # A debug build has no optimiser to wait for.
    quick = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O0", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]
    quick += [f"-DPIXFUSE_{part}=OFF" for part in ("EXR", "TIFF", "VIEW")]
    build_user(folder, "C;CXX", f"-DPIXFUSE_SOURCE={ROOT}", *quick)
    check_programs(folder, picture, "c", "cxx")

    assert "Total Tests: 0" in run("ctest", "--test-dir", folder, "--show-only")
    assert not any((folder / "pixfuse" / part).exists() for part in ("tests", "examples", "bench"))
    assert not (folder / "compile_commands.json").exists()
    command = run("ninja", "-C", folder, "-t", "commands", "CMakeFiles/c_code.dir/user.c.o")
    assert not re.search(
        r" -(W|f|std)", command.splitlines()[-1].replace(setting("CMAKE_C_FLAGS"), "")
    )
    run("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()
