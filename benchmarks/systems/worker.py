"""What the processes of the peers share: their request, their input, their clock and their peak memory."""

import ctypes
import json
import re
import signal
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rows(NamedTuple):
    offsets: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: NDArray[Any]


def read_request() -> dict[str, Any]:
    return dict(json.loads(sys.argv[1]))


def read_rows(stem: Path, rows: range | None = None) -> Rows:
    """Some rows of a matrix that `binary.write_arrays` has written, or all."""
    offsets, columns, values = (np.load(f"{stem}.{part}.npy", mmap_mode="r") for part in Rows._fields)
    own = offsets if rows is None else offsets[rows.start : rows.stop + 1]
    return Rows(own - own[0], np.array(columns[own[0] : own[-1]]), np.array(values[own[0] : own[-1]]))


def mib_in(file: str, key: str) -> float:
    return int(re.findall(rf"{key}:\s*(\d+)", Path(file).read_text())[0]) / 1024


def available_mib() -> float:
    return mib_in("/proc/meminfo", "MemAvailable")


class Meter:
    """Measures one solve. It must be made before the matrix is read, so that the memory includes the matrix."""

    def __init__(self) -> None:
        self.idle_mib = mib_in("/proc/self/status", "VmRSS")
        self.started = self.set_up = 0.0

    def forget_peak_memory(self) -> None:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")

    def start(self, limit: float) -> None:
        """An alarm ends the process after `limit` seconds, wherever in the library it is."""
        signal.setitimer(signal.ITIMER_REAL, limit)
        self.started = time.perf_counter()

    def end_setup(self) -> None:
        self.set_up = time.perf_counter()

    def stop(self) -> dict[str, Any]:
        """Returns fields of a Measurement."""
        solved = time.perf_counter()
        signal.setitimer(signal.ITIMER_REAL, 0)
        mib = mib_in("/proc/self/status", "VmHWM") - self.idle_mib
        return {"setup_seconds": self.set_up - self.started, "solve_seconds": solved - self.set_up, "mib": mib}
