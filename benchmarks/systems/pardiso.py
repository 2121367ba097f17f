"""MKL's PARDISO, from PyPI's `mkl`, told the kind of the matrix."""

import ctypes
import sys
import time
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, eigsh


class Ordering(IntEnum):
    """The values of iparm(2)."""

    MINIMUM_DEGREE = 0
    METIS = 2
    PARALLEL_METIS = 3


class Kind(IntEnum):
    """The values of mtype."""

    DEFINITE = 2
    INDEFINITE = -2
    COMPLEX_SYMMETRIC = 6
    REAL = 11
    COMPLEX = 13


@dataclass
class Solution:
    x: NDArray[Any]
    seconds: float


def kind_of(a: sp.csr_matrix) -> Kind:
    """Symmetry is judged after scaling, so that a penalty on the diagonal does not feign it."""
    scales = sp.diags(1 / np.sqrt(abs(a).max(axis=1).toarray().ravel()))
    is_symmetric = abs(scales @ (a - a.T) @ scales).max() < 1e-12
    if np.iscomplexobj(a):
        return Kind.COMPLEX_SYMMETRIC if is_symmetric else Kind.COMPLEX
    if not is_symmetric:
        return Kind.REAL
    return Kind.DEFINITE if a.diagonal().min() > 0 else Kind.INDEFINITE


def upper_triangle(a: sp.csr_matrix) -> sp.csr_matrix:
    """PARDISO needs every diagonal entry stored, zeros too."""
    upper, rows = sp.triu(a, format="coo"), np.arange(a.shape[0])
    places = np.concatenate([upper.row, rows]), np.concatenate([upper.col, rows])
    return sp.csr_matrix((np.concatenate([upper.data, np.zeros(rows.size)]), places), shape=a.shape)


class Pardiso:
    """One matrix, and the calls on it."""

    def __init__(self, a: sp.csr_matrix, kind: Kind, ordering: Ordering) -> None:
        self.mkl = ctypes.CDLL(str(next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
        stored = a if kind in (Kind.REAL, Kind.COMPLEX) else upper_triangle(a)
        stored.sort_indices()
        self.kind = kind
        self.matrix = (a.shape[0], stored.data, stored.indptr.astype(np.int32), stored.indices.astype(np.int32))
        self.handle, self.iparm = np.zeros(64, np.int64), np.zeros(64, np.int32)
        self.call("pardisoinit", self.handle, kind, self.iparm)
        self.iparm[1] = ordering
        self.iparm[34] = 1  # indices count from 0

    def call(self, function: str, *arguments: int | NDArray[Any]) -> None:
        arrays = [np.array([each], np.int32) if isinstance(each, int) else each for each in arguments]
        getattr(self.mkl, function)(*(each.ctypes.data_as(ctypes.c_void_p) for each in arrays))

    def run(self, phase: int, b: NDArray[Any]) -> NDArray[Any]:
        x, error = np.zeros_like(b), np.zeros(1, np.int32)
        self.call("pardiso", self.handle, 1, 1, self.kind, phase, *self.matrix, 0, 1, self.iparm, 0, b, x, error)
        if error[0] != 0:
            raise RuntimeError(f"PARDISO failed with error {error[0]}")
        return x


def solve(a: sp.csr_matrix, b: NDArray[Any], kind: Kind, ordering: Ordering) -> Solution:
    """The time covers the analysis, the factorisation, and a solve with PARDISO's own refinement."""
    solver = Pardiso(a, kind, ordering)
    start = time.perf_counter()
    x = solver.run(13, b)
    return Solution(x, time.perf_counter() - start)


def lowest_eigenvalues(k: sp.csr_matrix, m: sp.csr_matrix, count: int) -> Solution:
    """By ARPACK's shift-and-invert Lanczos method to 1e-8, with solves that are not refined. It forms the vectors."""
    solver = Pardiso(k, Kind.DEFINITE, Ordering.PARALLEL_METIS)
    solver.iparm[7] = 0
    start = time.perf_counter()
    solver.run(12, np.zeros(k.shape[0]))
    inverse = LinearOperator(shape=k.shape, matvec=lambda b: solver.run(33, np.ascontiguousarray(b)), dtype=np.float64)
    values, _ = eigsh(k, count, m, sigma=0.0, OPinv=inverse, tol=1e-8)
    return Solution(np.sort(values), time.perf_counter() - start)
