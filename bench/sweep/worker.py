"""The process of one contestant in the sweep."""

import importlib
import os

from .. import worker
from .peers import PEERS
from .runner import Runner


def start(name: str, device: str, _threads: int) -> Runner:
    if device == "cpu":
        # Every library then sees one core, and all are timed on the same one.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    place = f"peers.{PEERS[name].place}" if name in PEERS else "ours.Pixfuse"
    module, _, class_name = place.rpartition(".")
    runner: Runner = getattr(importlib.import_module(f".{module}", __package__), class_name)(device)
    return runner


def main() -> None:
    worker.main(start)
