"""Times the lowest eigenvalues of K x = w M x: `lafem eigen` beside ARPACK with PARDISO."""

from pathlib import Path

import numpy as np

from accuracy import TOLERANCE
from binary import write_arrays, write_checkpoint
from comparison import in_turns
from lafem_side import Command
from pardiso_side import upper_triangle
from processes import run_peer
from records import Measurement, Pair
from system import Matrix

# Eigenvalues that differ by more than this are not the same ones, or have not converged.
LARGEST_DIFFERENCE = 100 * TOLERANCE


def beside_arpack(command: Command, stiffness: Matrix, mass: Matrix, count: int, turns: int, folder: Path) -> Pair:
    """ARPACK's eigenvalues are the reference for lafem's."""
    write_arrays(folder / "a", upper_triangle(stiffness))
    write_arrays(folder / "mass", mass)
    request = {"folder": str(folder), "limit": command.limit, "count": count, "tolerance": TOLERANCE}
    files = write_checkpoint(folder / "a.lafem", stiffness), write_checkpoint(folder / "mass.lafem", mass)

    def by_arpack() -> Measurement:
        return run_peer("ARPACK with PARDISO", "shift and invert", "arpack_once.py", request)

    def by_lafem() -> Measurement:
        measurement, report = command.measure(["eigen", files[0], "--mass", files[1], "--count", str(count)])
        if not measurement.failure and (reference := folder / "eigenvalues.npy").exists():
            difference = float(abs(report["eigenvalues"] / np.load(reference) - 1).max())
            measurement.errors = {"eigenvalues_apart": difference}
            if difference > LARGEST_DIFFERENCE:
                measurement.failure = "other eigenvalues than ARPACK's"
        return measurement

    return in_turns(turns, by_lafem, by_arpack, by_arpack())
