"""How many threads the CPU uses."""

import os
import subprocess
import sys

import pytest

COUNT_THREADS = """
import os, numpy as np, pixfuse as pf
a = np.ones((2048, 2048), "f4")
before = len(os.listdir("/proc/self/task"))
{}
assert float(pf.exp(a).sum()) > 0
print(pf.get_num_threads(), 1 + len(os.listdir("/proc/self/task")) - before)
"""


def run(statement, variable):
    command = [sys.executable, "-c", COUNT_THREADS.format(statement)]
    environment = {
        **os.environ,
        "PIXFUSE_THREADS": variable,
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("statement", "variable", "threads"),
    [
        ("", "1", 1),
        ("", "3", 3),
        ("pf.set_num_threads(1)", "3", 1),
        ("pf.set_num_threads(5)", "1", 5),
        ("pf.set_num_threads(5); pf.set_num_threads(0)", "2", 2),
    ],
)
def test_the_count_is_kept_to(statement, variable, threads):
    assert run(statement, variable).stdout.split() == [str(threads)] * 2


@pytest.mark.parametrize(
    ("statement", "variable", "message"),
    [
        ("", "many", "PIXFUSE_THREADS"),
        ("", "-2", "PIXFUSE_THREADS"),
        ("pf.set_num_threads(-1)", "", "-1"),
    ],
)
def test_a_bad_count_is_refused(statement, variable, message):
    assert message in run(statement, variable).stderr.splitlines()[-1]
