"""Starts the `lafem` command that the package brings."""

import os
import signal
import sys

from . import _libraries


def main() -> None:
    command = _libraries.PACKAGE / "bin" / "lafem"
    if advice := _libraries.advice_on(command):
        print(f"lafem: {advice}", file=sys.stderr)
        sys.exit(3)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command, ["lafem", *sys.argv[1:]])


if __name__ == "__main__":
    main()
