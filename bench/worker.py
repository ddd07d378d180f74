"""The process of one contestant. It runs the functions that it is sent, and sends back the results.

Libraries in separate processes cannot disturb each other's threads, allocators or CUDA state, they
can compile side by side, and a crash in one costs a single cell of the table.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Literal, Protocol

from . import peers
from .peers.contestant import Absent, Unsupported


@dataclass(frozen=True)
class Missing:
    """Why there is no result."""

    kind: Literal["absent", "unsupported", "failed"]
    reason: str = ""


class Served(Protocol):
    """What a process needs of its contestant."""

    version: str
    spoiled: bool

    def wait(self) -> None: ...


Start = Callable[[str, str, int], Served]  # from a name, a device and a number of threads


def explain(error: Exception) -> Missing:
    if isinstance(error, Unsupported):
        return Missing("unsupported")
    if isinstance(error, Absent | ModuleNotFoundError):
        return Missing("absent", str(error))
    return Missing("failed", f"{type(error).__name__}: {error}")


def _still_works(contestant: Served) -> bool:
    with contextlib.suppress(Exception):
        contestant.wait()
        return not contestant.spoiled
    return False


def serve(connection: Connection, start: Start, name: str, device: str, threads: int) -> None:
    """Every message is a result, and whether this process will take another request."""
    try:
        contestant = start(name, device, threads)
    except Exception as error:
        connection.send((explain(error), False))
        return
    connection.send((contestant.version, True))
    alive = True
    while alive:
        function, arguments = connection.recv()
        try:
            result = function(contestant, *arguments)
        except Exception as error:
            result = explain(error)
        alive = _still_works(contestant)
        connection.send((result, alive))


def main(start: Start = peers.start) -> None:
    descriptor, name, device, threads = sys.argv[1:]
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt):
        serve(Connection(int(descriptor)), start, name, device, int(threads))
    os._exit(0)  # some peers take seconds to tear down
