"""Solves that PyTorch can differentiate, in b and in the values of A.

With A x = b and g the gradient of a loss in x, the adjoint solve A^H y = g gives the gradient y in b, and
-y_i conj(x_j) in each stored entry (i, j) of A.
"""

from collections.abc import Callable
from typing import Any

import torch

from . import _solvers
from ._analysis import analyze
from ._operators import SparseMatrix
from ._preconditioner import Preconditioner

__all__ = ["Solver", "solve"]


class _Entries:
    """A CSR tensor's entries, with the row of each."""

    def __init__(self, A: torch.Tensor) -> None:
        self.size = A.shape[0]
        self.values = A.values().detach()  # a view of a sparse tensor cannot be conjugated
        self.columns = A.col_indices()
        self.rows = torch.repeat_interleave(A.crow_indices().diff(), output_size=len(self.values))

    def row_sums(self, terms: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return terms.new_zeros(self.size).index_add_(0, rows, terms)

    def free_rows(self) -> torch.Tensor:
        """Whether each row does more than prescribe its unknown by a lone diagonal entry."""
        return self.row_sums(self.values.abs() * (self.rows != self.columns), self.rows) > 0

    def mirrors_itself(self, free: torch.Tensor, conjugated: bool) -> bool:
        """Whether the free rows and columns are symmetric, or Hermitian, to a few roundings of each row's size."""
        random = torch.Generator(self.values.device).manual_seed(0)
        probe = (1 + torch.rand(self.size, generator=random, dtype=torch.float64, device=self.values.device)) * free
        terms = self.values * probe[self.columns]
        mirrored = (self.values.conj() if conjugated else self.values) * probe[self.rows]
        gaps = (self.row_sums(terms, self.rows) - self.row_sums(mirrored, self.columns)).abs() * free
        return bool((gaps <= 64 * torch.finfo(self.values.dtype).eps * self.row_sums(terms.abs(), self.rows)).all())


class _Adjoint:
    """Solves A x = b and A^H y = g with as few set-ups as the matrix allows."""

    def __init__(self, A: torch.Tensor, options: dict[str, Any]) -> None:
        self.entries = _Entries(A)
        self._matrix = SparseMatrix(A, backend=options.get("backend"))
        self._options = options
        self._free = self.entries.free_rows()
        self._is_hermitian = self.entries.mirrors_itself(self._free, conjugated=True)
        self._is_symmetric = A.is_complex() and self.entries.mirrors_itself(self._free, conjugated=False)
        self._factors: Preconditioner | None = None
        self._transposed: _solvers.Solver | None = None
        if (
            not (self._is_hermitian or self._is_symmetric)
            and analyze(self._matrix, **options).preconditioner == "direct"
        ):
            self._factors = Preconditioner(self._matrix, **(options | {"precond": "direct"}))
            options = options | {"precond": self._factors}
        self.forward = _solvers.Solver(self._matrix, **options)

    def solve(self, g: torch.Tensor) -> torch.Tensor:
        if self._is_hermitian:
            return self._by_symmetry(g, lambda load: self.forward.solve(load).x)
        if self._is_symmetric:
            return self._by_symmetry(g, lambda load: self.forward.solve(load.conj()).x.conj())
        if self._transposed is None:
            own = self._factors or self._options.get("precond")
            self._transposed = _solvers.Solver(
                SparseMatrix(self._matrix.H), **(self._options | {"precond": getattr(own, "H", own)})
            )
        y: torch.Tensor = self._transposed.solve(g).x
        return y

    def _by_symmetry(self, g: torch.Tensor, solve_free: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor:
        """A prescribed unknown may keep its column. Its row of A^H then gives it from the free ones."""
        free = self._free[:, None]
        y = solve_free(g * free)
        return torch.where(free, y, (g - self._matrix.H @ y) / self._matrix.diagonal().conj()[:, None])


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: torch.Tensor, b: torch.Tensor, adjoint: _Adjoint) -> torch.Tensor:
        x: torch.Tensor = adjoint.forward.solve(b).x
        ctx.adjoint, ctx.b_is_complex = adjoint, b.is_complex()
        ctx.save_for_backward(values, x)  # so that PyTorch notices if either is changed before the backward pass
        return x

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, g: torch.Tensor) -> tuple[torch.Tensor | None, torch.Tensor, None]:
        values, x = ctx.saved_tensors
        y = ctx.adjoint.solve(g)
        in_values = None
        if ctx.needs_input_grad[0]:
            entries = ctx.adjoint.entries
            in_values = -sum(y[entries.rows, j] * x[entries.columns, j].conj() for j in range(x.shape[1]))
            in_values = in_values if values.is_complex() else in_values.real
        return in_values, y if ctx.b_is_complex else y.real, None


class Solver:
    """Sets up once for a sparse tensor, and takes the options of `lafem.solve`.

    The backward pass uses the forward one's set-up if A is symmetric or Hermitian, apart from identity rows, or if it
    goes to the direct solver. Multigrid for a flow follows the flow's direction, so there A^H gets a set-up of its own,
    once. To differentiate in the values of a large matrix, pass them as `values`, with A giving the pattern: PyTorch's
    own way through a CSR tensor forms a dense gradient.
    """

    def __init__(self, A: torch.Tensor, values: torch.Tensor | None = None, **options: Any) -> None:
        csr = A if A.layout == torch.sparse_csr else A.to_sparse_csr()
        self._values = csr.values() if values is None else values
        if self._values.shape != csr.col_indices().shape:
            raise ValueError(
                f"A has {len(csr.col_indices())} entries, but the values have the shape {tuple(self._values.shape)}"
            )
        plain = torch.sparse_csr_tensor(
            csr.crow_indices(), csr.col_indices(), self._values.detach(), csr.shape, check_invariants=False
        )
        self._adjoint = _Adjoint(plain, options)

    def solve(self, b: torch.Tensor) -> torch.Tensor:
        """Returns x for a vector or for each column of a matrix. Raises lafem.NotSolved on failure."""
        x: torch.Tensor = _Solve.apply(self._values, b[:, None] if b.ndim == 1 else b, self._adjoint)
        return x[:, 0] if b.ndim == 1 else x


def solve(A: torch.Tensor, b: torch.Tensor, values: torch.Tensor | None = None, **options: Any) -> torch.Tensor:
    """Returns x with A x = b. See Solver."""
    return Solver(A, values, **options).solve(b)
