"""Preconditioners from preconditioners. Sums and products are `+` and `@` on what `lafem.preconditioner` returns."""

from collections.abc import Sequence
from typing import Any

from ._operators import Operator, combine, from_grid

__all__ = ["block_diagonal", "block_triangular", "in_turn", "on_subspace"]


def on_subspace(P: Any, M: Any) -> Operator:
    """P M P^H: the preconditioner M of a subspace, such as a coarse level, which P maps into the whole space."""
    return combine([P, M], lambda cores: cores[0].times(cores[1]).times(cores[0].adjoint()))


def in_turn(A: Any, steps: Sequence[Any]) -> Operator:
    """Preconditioners of A, one after the other: from y = 0, y += M (x - A y) for each M."""
    return combine([A, *steps], lambda cores: cores[0].in_turn(cores[1:]))


def block_diagonal(blocks: Sequence[Any]) -> Operator:
    """The operator that has these blocks on its diagonal, and zeros elsewhere."""
    return from_grid([[None] * place + [block] for place, block in enumerate(blocks)])


def block_triangular(grid: Sequence[Sequence[Any]], inverses: Sequence[Any], *, lower: bool = True) -> Operator:
    """Substitution with one triangle of a grid of blocks: y_i = M_i (x_i - the sum of A_ij y_j).

    M_i stands for the inverse of diagonal block i. For a saddle point the last is that of the Schur complement.
    """
    if not inverses:
        raise ValueError("block_triangular needs an inverse for each row of blocks")
    return from_grid(grid, inverses, lower)
