"""Usage: python pardiso_once.py REQUEST

Solves the system that `pardiso_side` has written, with PARDISO's own refinement. Prints the figures as JSON.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from pardiso import Kind, Ordering, Pardiso, PardisoError, Phase, load_libraries
from worker import Meter, available_mib, read_request, read_rows


def solve(request: dict[str, Any]) -> dict[str, Any]:
    folder = Path(request["folder"])
    load_libraries()
    meter = Meter()
    solver = Pardiso(read_rows(folder / "a"), Kind(request["kind"]), Ordering(request["ordering"]))
    if request["pivots_carefully"]:
        solver.pivot_carefully()
    b = np.load(folder / "b.npy")
    room = available_mib()
    meter.forget_peak_memory()

    meter.start(request["limit"])
    solver.run(Phase.ANALYSE, b)
    if solver.needed_mib > room:
        raise PardisoError(f"needs {solver.needed_mib / 1024:.0f} GiB")
    solver.run(Phase.FACTOR, b)
    meter.end_setup()
    x = solver.run(Phase.SOLVE, b)
    figures = meter.stop()
    np.save(folder / "x.npy", x)
    return figures


if __name__ == "__main__":
    try:
        print(json.dumps(solve(read_request())))
    except PardisoError as error:
        print(json.dumps({"failure": str(error)}))
