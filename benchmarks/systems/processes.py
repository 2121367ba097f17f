"""Starts each solve in fresh processes, on the same cores for every side."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from records import Measurement

# Open MPI leaves the ranks on the cores that we have, talks through shared memory, and ends a cut-off job at once.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}

# The exit status of a process that its alarm has ended, alone and under a launcher.
CUT_OFF = (-signal.SIGALRM, 128 + signal.SIGALRM)


def cores() -> int:
    return int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


def script(name: str) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name(name))]


def run(command: list[str], ranks: int = 1, mpirun: str = "mpirun") -> subprocess.CompletedProcess[str]:
    """The ranks share the cores equally."""
    threads = str(max(1, cores() // ranks))
    environment = OPEN_MPI | dict(os.environ) | {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
    launcher = [mpirun, "-n", str(ranks)] if ranks > 1 else []
    return subprocess.run(
        launcher + command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )


def failure_of(process: subprocess.CompletedProcess[str], limit: float) -> str:
    """Why a process has printed no report. Shows its last words, unless it was cut off."""
    if process.returncode in CUT_OFF:
        return f"cut off at {limit:.3g} s"
    print(*process.stderr.splitlines()[-12:], sep="\n", file=sys.stderr)
    return f"ended with status {process.returncode}"


def run_peer(
    solver: str, setting: str, name: str, request: dict[str, Any], ranks: int = 1, mpirun: str = "mpirun"
) -> Measurement:
    """Runs a script that is built on `worker`. The request has at least the `folder` and the `limit` in seconds."""
    process = run([*script(name), json.dumps(request)], ranks, mpirun)
    if process.returncode != 0:
        return Measurement(solver, setting, failure=failure_of(process, request["limit"]))
    return Measurement(solver, setting, **json.loads(process.stdout.splitlines()[-1]))
