"""Skips a test that needs a GPU where there is none."""

import pytest


def need_cuda():
    import pixfuse as pf  # which conftest.py has by then put on the path

    cuda = next(device for device in pf.devices() if device.name.startswith("cuda"))
    if not cuda.usable:
        pytest.skip(cuda.reason)
