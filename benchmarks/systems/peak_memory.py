"""Usage: python peak_memory.py FILE SECONDS COMMAND...

Runs the command for at most so many seconds, and appends its peak resident memory in MiB to the file. Linux starts a
child's peak at the size of its parent, so the parent has to be as small as this script.
"""

import os
import signal
import sys


def main() -> int:
    file, seconds, *command = sys.argv[1:]
    child = os.fork()
    if child == 0:
        signal.setitimer(signal.ITIMER_REAL, float(seconds))
        os.execv(command[0], command)
    _, status, usage = os.wait4(child, 0)
    with open(file, "a") as out:
        print(usage.ru_maxrss / 1024, file=out)
    return os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)


if __name__ == "__main__":
    sys.exit(main())
