"""MKL's PARDISO, from PyPI's or conda-forge's `mkl`."""

import ctypes
import sys
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker import Rows


class Ordering(IntEnum):
    """The values of iparm(2)."""

    MINIMUM_DEGREE = 0
    PARALLEL_METIS = 3


class Kind(IntEnum):
    """The values of mtype."""

    DEFINITE = 2
    INDEFINITE = -2
    COMPLEX_SYMMETRIC = 6
    REAL = 11
    COMPLEX = 13


class Phase(IntEnum):
    ANALYSE = 11
    FACTOR = 22
    SOLVE = 33


class PardisoError(Exception):
    pass


def find_library() -> Path | None:
    return next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"), None)


class Pardiso:
    """One matrix, and the calls on it. Of a symmetric matrix it takes the upper triangle."""

    def __init__(self, a: Rows, kind: Kind, ordering: Ordering) -> None:
        self.mkl = ctypes.CDLL(str(find_library()))
        self.kind = kind
        self.matrix = (a.offsets.size - 1, a.values, a.offsets, a.columns)
        self.handle, self.iparm = np.zeros(64, np.int64), np.zeros(64, np.int32)
        self._call("pardisoinit", self.handle, kind, self.iparm)
        self.iparm[1] = ordering
        self.iparm[34] = 1  # indices count from 0

    def pivot_carefully(self) -> None:
        """Turns on scaling and weighted matching, as Intel advises for saddle points, and allows more refinement."""
        self.iparm[7], self.iparm[10], self.iparm[12] = 10, 1, 1

    def skip_refinement(self) -> None:
        self.iparm[7] = 0

    @property
    def needed_mib(self) -> float:
        """Known after the analysis."""
        return (int(self.iparm[15]) + int(self.iparm[16])) / 1024

    def run(self, phase: Phase, b: NDArray[Any]) -> NDArray[Any]:
        x, error = np.zeros_like(b), np.zeros(1, np.int32)
        self._call("pardiso", self.handle, 1, 1, self.kind, phase, *self.matrix, 0, 1, self.iparm, 0, b, x, error)
        if error[0] != 0:
            raise PardisoError(f"error {error[0]}")
        return x

    def _call(self, function: str, *arguments: int | NDArray[Any]) -> None:
        arrays = [np.array([each], np.int32) if isinstance(each, int) else each for each in arguments]
        getattr(self.mkl, function)(*(each.ctypes.data_as(ctypes.c_void_p) for each in arrays))


def load_libraries() -> None:
    """MKL loads most of itself on first use. A solve with one row keeps that out of the time and the memory."""
    one = Rows(np.array([0, 1], np.int32), np.zeros(1, np.int32), np.ones(1))
    solver = Pardiso(one, Kind.DEFINITE, Ordering.PARALLEL_METIS)
    for phase in Phase:
        solver.run(phase, np.ones(1))
