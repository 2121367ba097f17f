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
    reason: str
    hints: list[str]
    """Further input that would make a solve quicker, or possible."""
    rows: int
    nonzeros: int
    identity_rows: int
    """Rows that prescribe their unknown by nothing but a diagonal entry."""
    penalty_rows: int
    """Rows that do so by a diagonal entry that dwarfs the rest."""
    symmetric: bool
    hermitian: bool
    convection: float
    """0 for diffusion, and 1 for pure upwinded convection."""
    field_rows: list[int]
    """The rows of a saddle point's two fields."""
    row_spread: float
    """The largest of the rows' sums of magnitudes over the least."""
    block_size: int
    """The unknowns at a node."""
    node_order: str
    long_rows: int
    empty_rows: int
    floating_parts: int
    """Connected sets of unknowns that nothing keeps from moving together."""
    known_singular: bool


@dataclass(frozen=True)
class DirectCost:
    """What a sparse factorisation will take. Pivoting may add to it."""

    library: str
    factorization: str
    flops: float
    factor_entries: int
    bytes: int
    """At the peak, over all ranks."""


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
