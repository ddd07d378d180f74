"""The `pixfuse` command: it hands over to the program that comes with the package."""

import os
import signal
import sys

from . import _bridge, _core


def main() -> None:
    program = os.path.join(os.path.dirname(_core.viewer_path()[0]), "pixfuse")
    if not os.path.isfile(program):
        sys.exit("pixfuse: this package has no command; install Jansson, and build it again")
    _bridge.offer_nvrtc()
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores them, and that is inherited
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["pixfuse", *sys.argv[1:]])


if __name__ == "__main__":
    main()
