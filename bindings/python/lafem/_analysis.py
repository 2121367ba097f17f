"""What a matrix is, and what solving it would take."""

from dataclasses import dataclass
from typing import Any

from . import _core
from ._operators import holding
from ._options import Options, operator_for


@dataclass(frozen=True)
class Analysis:
    """What a Solver finds in a matrix. From `symmetric` on, it tells of the system without its constraint rows."""

    solver: str
    """The method that a Solver starts with."""
    preconditioner: str
    """The preconditioner that a Solver starts with, named as for the option `precond`."""
    reason: str
    """The reason for that choice, in words."""
    hints: list[str]
    """Further input that would make a solve quicker, or possible."""
    rows: int
    """The number of rows, over all ranks."""
    nonzeros: int
    """The number of stored entries."""
    identity_rows: int
    """The number of rows that prescribe their unknown by having nothing but a diagonal entry."""
    penalty_rows: int
    """The number of rows that prescribe their unknown by a diagonal entry that dwarfs the rest."""
    symmetric: bool
    """Whether A = A^T up to a relative error of 1e-6, once rows and columns are scaled alike."""
    hermitian: bool
    """Whether A = A^H within the same error. For a real matrix it equals `symmetric`."""
    convection: float
    """How far the rows' couplings differ from the columns': 0 for diffusion, and 1 for pure upwinded convection."""
    field_rows: list[int]
    """The number of rows in each of a saddle point's two fields."""
    row_spread: float
    """The largest of the rows' sums of magnitudes over the least."""
    block_size: int
    """The unknowns at a node."""
    node_order: str
    """How the unknowns of the nodes are numbered: "by node", "by component" or "irregular"."""
    long_rows: int
    """The number of rows that have far more entries than is usual in this matrix."""
    empty_rows: int
    """The number of rows that are all zero."""
    floating_parts: int
    """The number of connected sets of unknowns that nothing keeps from moving together."""
    known_singular: bool
    """Whether an empty row, an empty column or a floating part shows the matrix to be singular."""


@dataclass(frozen=True)
class DirectCost:
    """What a sparse factorisation will take. Pivoting may add to it."""

    library: str
    """The code that factors: "lafem", "MUMPS" or "cuDSS"."""
    factorization: str
    """The form of the factors: "LL^H", "LDL^T", "LDL^H" or "LU"."""
    flops: float
    """The floating-point operations of one factorisation."""
    factor_entries: int
    """The number of entries in the factors."""
    bytes: int
    """The memory that the factorisation needs at its peak, over all ranks."""


def analyze(A: Any, **options: Any) -> Analysis:
    """Looks at a square matrix as a Solver with these options would, but sets nothing up."""
    matrix = operator_for(A, options)
    settings = Options(matrix, options)
    with holding(settings.locks):
        return Analysis(**_core.analyze(matrix._core, settings.core))


def direct_cost(A: Any, **options: Any) -> DirectCost:
    """Orders the unknowns as the direct solver would, but factors nothing."""
    matrix = operator_for(A, options)
    settings = Options(matrix, options)
    with holding(settings.locks):
        return DirectCost(**_core.direct_cost(matrix._core, settings.core))
