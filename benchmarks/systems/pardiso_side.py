"""PARDISO's side: it is told the kind of the matrix, and has the quicker of two orderings."""

import math
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import accuracy
from binary import write_arrays
from pardiso import Kind, Ordering, find_library
from processes import run_peer
from records import Measurement, Record
from system import Matrix, System
from worker import available_mib

DISSECTION = "nested dissection"
MINIMUM_DEGREE = "minimum degree"
MATCHING = "nested dissection, matching"

# Minimum degree is tried only where nested dissection took less than this; on the others it takes many times as long.
QUICK_SECONDS = 1.5

# With nested dissection, time grows as n^1.5 in 2D and n^2 in 3D, and memory as n log n and n^(4/3) (George, 1973).
TIME_EXPONENTS = (1.5, 2.0)
MEMORY_EXPONENTS = (1.0, 4 / 3)


def kind_of(system: System) -> Kind:
    if system.is_complex:
        return Kind.COMPLEX_SYMMETRIC if system.is_symmetric else Kind.COMPLEX
    if not system.is_symmetric:
        return Kind.REAL
    return Kind.DEFINITE if system.has_positive_diagonal else Kind.INDEFINITE


def upper_triangle(a: Matrix) -> Matrix:
    """PARDISO needs every diagonal entry stored, zeros too."""
    upper, rows = sp.triu(a, format="coo"), np.arange(a.shape[0])
    places = np.concatenate([upper.row, rows]), np.concatenate([upper.col, rows])
    return Matrix((np.concatenate([upper.data, np.zeros(rows.size)]), places), shape=a.shape)


def extrapolated(points: list[tuple[int, float]], rows: int, exponents: tuple[float, float]) -> float:
    """Continues the last two points as a power of the rows, within the exponents. One point gets the lower exponent."""
    last_rows, last = points[-1]
    exponent = exponents[0]
    if len(points) > 1 and min(last, points[-2][1]) > 0:
        slope = math.log(last / points[-2][1]) / math.log(last_rows / points[-2][0])
        exponent = min(max(slope, exponents[0]), exponents[1])
    return last * math.pow(rows / last_rows, exponent)


def reason_to_skip(smaller: list[Record], rows: int, most_seconds: float) -> str:
    """Judges from the records of smaller sizes. The reason is empty if PARDISO should run."""
    if find_library() is None:
        return "not installed"
    runs = [(record.rows, record.direct.peer) for record in smaller if not record.direct.peer.failure]
    if not runs:
        return ""
    seconds = extrapolated([(size, run.seconds) for size, run in runs], rows, TIME_EXPONENTS)
    mib = extrapolated([(size, run.mib) for size, run in runs], rows, MEMORY_EXPONENTS)
    if seconds <= most_seconds and mib <= available_mib():
        return ""
    return f"skipped, as it would take about {seconds:.0f} s and {mib / 1024:.1f} GiB"


class PardisoSide:
    """Solves one system, whose files it writes into a folder."""

    def __init__(self, system: System, folder: Path) -> None:
        self.system, self.folder, self.kind = system, folder, kind_of(system)
        write_arrays(folder / "a", upper_triangle(system.a) if system.is_symmetric else system.a)
        np.save(folder / "b.npy", system.b)

    def solve(self, setting: str, limit: float) -> Measurement:
        request = {
            "folder": str(self.folder),
            "limit": limit,
            "kind": Kind.INDEFINITE if setting == MATCHING and self.kind == Kind.DEFINITE else self.kind,
            "ordering": Ordering.MINIMUM_DEGREE if setting == MINIMUM_DEGREE else Ordering.PARALLEL_METIS,
            "pivots_carefully": setting == MATCHING,
        }
        measurement = run_peer("PARDISO", setting, "pardiso_once.py", request)
        if not measurement.failure:
            accuracy.check(measurement, self.system, np.load(self.folder / "x.npy"))
        return measurement

    def search(self, limit: float) -> list[Measurement]:
        """Tries nested dissection, and then the one other setting that may do better."""
        first = self.solve(DISSECTION, limit)
        if first.failure.startswith(("wrong", "error")):
            return [first, self.solve(MATCHING, limit)]
        return [first, self.solve(MINIMUM_DEGREE, first.seconds)] if first.seconds < QUICK_SECONDS else [first]
