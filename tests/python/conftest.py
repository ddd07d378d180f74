"""The package under test is the one in the build folder."""

import os
import sys
from pathlib import Path

import pytest
from cuda_support import need_cuda

BUILD = Path(os.environ.get("PIXFUSE_BUILD") or Path(__file__).parents[2] / "build").resolve()
sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PIXFUSE_DEVICE", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        need_cuda()
    return request.param
