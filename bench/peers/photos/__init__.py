"""The contestants in the jobs on photos of mixed sizes. All are called from Python.

A module here has a `Peer` class, and a function for each way that it has, named by Case.key. That
takes the peer and the job's `Recipe`, and returns the call to time: from a list of photos to a list
of batches, one for each of the recipe's crops.
"""

import importlib.util

from ... import worker
from .. import PEERS
from ..contestant import Unsupported
from .pool import PhotoPeer


def start(name: str, device: str, threads: int) -> PhotoPeer:
    module = f"{__name__}.{PEERS[name].module}"
    if not importlib.util.find_spec(module):
        raise Unsupported
    peer: PhotoPeer = importlib.import_module(module).Peer(device, threads)
    return peer


def main() -> None:
    worker.main(start)
