import os

import pytest
from examples_support import DATA, run


@pytest.fixture(scope="session", params=["cpu", "opencl", "cuda"])
def device(request):
    reason = run("pixfuse", "run", "1", "--device", request.param).stderr
    if reason:
        if request.param in ["cpu", *os.environ.get("PIXFUSE_TEST_DEVICES", "").split(",")]:
            pytest.fail(reason)
        pytest.skip(reason.strip())
    return request.param


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{DATA} is absent")
    return DATA


@pytest.fixture(scope="session")
def depth(data):
    return data / "depth"
