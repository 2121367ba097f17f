"""A linear system with its side files, and what its entries say about it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.sparse.csgraph import reverse_cuthill_mckee

Matrix = sp.csr_array

# Assembly leaves a scaled matrix unsymmetric by a few roundoffs in each entry, and a row sums up to hundreds of them.
ROUNDING_ASYMMETRY = 1e-11

# A diagonal entry this many times the median is a penalty. Coefficients jump by less, and penalties are 1e20 or more.
PENALTY_RATIO = 1e14


def beside(matrix_file: Path, suffix: str) -> Path:
    return matrix_file.with_name(matrix_file.stem + suffix)


def read_sparse(file: Path) -> Matrix:
    return Matrix(scipy.io.mmread(file, spmatrix=False))


def read_dense(file: Path) -> NDArray[Any]:
    entries = scipy.io.mmread(file, spmatrix=False)
    return entries if isinstance(entries, np.ndarray) else entries.toarray()


def permuted(a: Matrix, order: NDArray[Any]) -> Matrix:
    result = a[order][:, order]
    result.sort_indices()
    return result


@dataclass
class System:
    a: Matrix
    b: NDArray[Any]
    coordinates: NDArray[Any] | None = None  # of a solid's nodes, or of the gradient's vertices
    gradient: Matrix | None = None
    fields: NDArray[Any] | None = None
    mass: Matrix | None = None  # of the last field if there are fields, and else of all unknowns

    @staticmethod
    def read(matrix_file: Path, with_mass: bool = False) -> "System":
        """Reads the mass matrix of a system without fields only if asked, since only eigenvalues need it."""
        a, b = read_sparse(matrix_file), read_dense(beside(matrix_file, "_b.mtx")).ravel()
        if a.shape != (b.size, b.size):
            raise ValueError(f"{matrix_file} is {a.shape[0]} x {a.shape[1]}, but its right-hand side has {b.size} rows")
        if not b.any():
            raise ValueError(f"the right-hand side of {matrix_file} is zero")
        scalar = np.result_type(a.dtype, b.dtype, np.float64)
        system = System(a.astype(scalar, copy=False), b.astype(scalar))
        if (file := beside(matrix_file, "_xyz.mtx")).exists():
            system.coordinates = read_dense(file)
        if (file := beside(matrix_file, "_G.mtx")).exists():
            system.gradient = read_sparse(file).astype(np.float64)
        if (file := beside(matrix_file, "_fields.txt")).exists():
            system.fields = np.loadtxt(file, np.int32)
        if (file := beside(matrix_file, "_M.mtx")).exists() and (with_mass or system.fields is not None):
            system.mass = read_sparse(file)
        return system

    @property
    def is_complex(self) -> bool:
        return np.iscomplexobj(self.b)

    @property
    def is_solid(self) -> bool:
        return self.gradient is None and self.coordinates is not None and self.coordinates.size == self.b.size

    @property
    def has_edges(self) -> bool:
        return self.gradient is not None and self.coordinates is not None

    @cached_property
    def magnitudes(self) -> Matrix:
        return Matrix((abs(self.a.data), self.a.indices, self.a.indptr), shape=self.a.shape)

    @cached_property
    def row_sizes(self) -> NDArray[Any]:
        """The sum of each row's magnitudes, or 1 for an empty row."""
        sums = self.magnitudes @ np.ones(self.b.size)
        return np.where(sums > 0, sums, 1)

    @cached_property
    def is_symmetric(self) -> bool:
        return self._is_symmetric_within(np.ones(self.b.size, bool))

    @property
    def is_symmetric_but_for_identity_rows(self) -> bool:
        return self._is_symmetric_within(self.row_sizes != abs(self.a.diagonal()))

    @property
    def has_positive_diagonal(self) -> bool:
        return not self.is_complex and bool(self.a.diagonal().min() > 0)

    @property
    def has_penalised_load(self) -> bool:
        """Whether penalties make up the norm of b, so that the relative residual says nothing of the other rows."""
        diagonal = abs(self.a.diagonal())
        is_penalised = diagonal > PENALTY_RATIO * np.median(diagonal)
        return bool(np.linalg.norm(self.b[is_penalised]) > np.linalg.norm(self.b[~is_penalised]))

    def _is_symmetric_within(self, rows: NDArray[np.bool_]) -> bool:
        """Applies S (A - A^T) S to a random vector. The scaling S keeps a penalty from feigning symmetry."""
        scales = rows / np.sqrt(self.row_sizes)
        probe = scales * np.random.default_rng(1).uniform(-1, 1, self.b.size)
        return bool(abs(scales * (self.a @ probe - self.a.T @ probe)).max() < ROUNDING_ASYMMETRY)

    def shuffled(self) -> "System":
        """The matrix alone, with the unknowns in a random order."""
        order = np.random.default_rng(1).permutation(self.b.size)
        mass = permuted(self.mass, order) if self.mass is not None and self.fields is None else None
        return System(permuted(self.a, order), self.b[order], mass=mass)

    def banded(self) -> "System":
        """In reverse Cuthill-McKee order, in which equal runs of rows partition the mesh. Nodes stay whole."""
        size = self.coordinates.shape[1] if self.is_solid and self.coordinates is not None else 1
        nodes = reverse_cuthill_mckee(self.a[::size, ::size] if size > 1 else self.a, symmetric_mode=True)
        order = (nodes[:, None] * size + np.arange(size)).ravel()
        result = System(permuted(self.a, order), self.b[order])
        if self.gradient is not None and self.coordinates is not None:
            gradient = self.gradient[order]
            _, first_places = np.unique(gradient.indices, return_index=True)
            vertices = gradient.indices[np.sort(first_places)]
            result.gradient, result.coordinates = gradient[:, vertices].sorted_indices(), self.coordinates[vertices]
        elif self.is_solid and self.coordinates is not None:
            result.coordinates = self.coordinates[nodes]
        elif self.fields is not None:
            result.fields = self.fields[order]
            is_last = self.fields == self.fields.max()
            if self.mass is not None:
                result.mass = permuted(self.mass, (np.cumsum(is_last) - 1)[order][is_last[order]])
        return result
