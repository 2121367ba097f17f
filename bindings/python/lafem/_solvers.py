"""A x = b."""

import threading
from typing import Any

from . import _core
from ._exchange import Exchange, Given
from ._kinds import arithmetic_format, is_complex, real_format
from ._operators import Locks, Operator, as_operator, holding
from ._options import Options, operator_for
from ._results import Result, check


class Solver:
    """Sets up once for a matrix, and solves any number of times. It takes the options of `lafem.solve`.

    It works in the matrix's precision. A right-hand side in double precision makes it set up anew for a float32
    matrix. Threads that share a Solver take turns.
    """

    def __init__(self, A: Any, **options: Any) -> None:
        self._keywords = options
        self._lock = threading.RLock()
        self._set_up(operator_for(A, options))

    def _set_up(self, matrix: Operator) -> None:
        options = Options(matrix, self._keywords)
        with holding(options.locks):
            self._core = _core.Solver(matrix._core, options.core)
        self._matrix, self._options = matrix, options

    @property
    def _locks(self) -> Locks:
        return self._options.locks | self._matrix._locks

    @property
    def shape(self) -> tuple[int, int]:
        """The matrix's rows and columns; under MPI, this rank's rows."""
        return self._matrix.shape

    def refresh(self, A: Any, precond_matrix: Any = None) -> None:
        """Sets up for new values. On the same pattern that is much quicker than a new Solver."""
        with self._lock:
            own = self._matrix._core.format
            matrix = as_operator(A, beside=self._matrix, format=own)
            other = None
            if precond_matrix is not None:
                other = self._keywords["precond_matrix"] = as_operator(
                    precond_matrix, beside=matrix, format=matrix._core.format
                )
            if matrix._core.format != own:
                return self._set_up(matrix)
            with holding(self._locks | matrix._locks):
                self._core.refresh(matrix._core, other._core if other else None)
            self._matrix = matrix

    def solve(self, b: Any, x0: Any = None, *, tol: float | None = None, max_iter: int | None = None) -> Result:
        """Solves for a vector or for each column of a matrix, from zero or from `x0`. `tol` and `max_iter` hold for this
        solve alone. Raises NotSolved on failure."""
        loads = Given(b, "b")
        start = None if x0 is None else Given(x0, "x0")
        if start is not None and start.shape != loads.shape:
            raise ValueError(f"x0 has the shape {start.shape}, and b has {loads.shape}")
        with self._lock:
            wide = as_operator(self._matrix, format=real_format(loads.format))
            if wide is not self._matrix:
                self._set_up(wide)
            usual = self._options.core
            tolerance = usual.tolerance if tol is None else tol
            self._core.set_limits(tolerance, usual.max_iterations if max_iter is None else max_iter)
            with holding(self._locks), self._options.showing_progress(tolerance):
                result = self._solve(loads, start)
        check(result, self._options.has_tolerance or tol is not None)
        return result

    def _solve(self, loads: Given, start: Given | None) -> Result:
        own = self._matrix._core.format
        format = arithmetic_format(own, loads.format)
        with Exchange(self._matrix._core.context) as exchange:
            x, finish = exchange.output(loads, loads.shape, format)
            if start is None:
                x.clear()
            else:
                x.copy(exchange.borrow(start))
            b = exchange.take(loads, format)
            if is_complex(format) and not is_complex(own):
                parts = exchange.split_parts(x, own)
                reports = self._core.solve(parts, exchange.split_parts(b, own))
                x.exchange_parts(parts, splits=False)
            else:
                reports = self._core.solve(x, b)
            return Result._of(finish(), *reports)


def solve(A: Any, b: Any, x0: Any = None, **options: Any) -> Result:
    """Solves A x = b for a vector or for each column of a matrix, and chooses the method by itself.

    A is a sparse matrix of SciPy's, CuPy's or PyTorch's, a LinearOperator, or a lafem.Operator. It raises NotSolved
    unless x meets the tolerance or, if you gave none, is as good as its precision allows. Ctrl-C ends it.

    The options are keywords:

    - `tol`: the bound on |b - A x| / |b|; 1e-8 by default.
    - `max_iter`, `solver`, `precond`, `precision`, `block_size`, ...: the command line's options, with underscores.
      `precond` also takes an operator that is about A^-1.
    - `coordinates`: a row for each node of a solid, or for each vertex of `gradient`.
    - `fields`: the number of each row's field in a saddle point, with the multipliers' the highest.
    - `gradient`: the discrete gradient of edge elements, edges by vertices.
    - `schur_matrix`, `precond_matrix`, `near_null_space`, `prolongations`: as on the command line.
    - `progress`: True for a bar, or a function of the iteration and the residual's estimate.
    - `backend`: "generic" for the CPU, "cuda" or "cuda:NUMBER". By default it is a GPU if there is one.
    - `comm`: an mpi4py communicator. Each rank passes its own rows of A, with all columns, and its part of b.
    """
    return Solver(operator_for(A, options, real_format(Given(b, "b").format)), **options).solve(b, x0)


def spsolve(A: Any, b: Any, **options: Any) -> Any:
    """Returns x with A x = b, in the place of SciPy's function. It takes the options of `lafem.solve`.

    As there, a b of one column gives a vector. The default tolerance is 1e-8, where SciPy solves to rounding.
    """
    for meant_for_superlu in ("permc_spec", "use_umfpack"):
        options.pop(meant_for_superlu, None)
    x = solve(A, b, **options).x
    return x[:, 0] if len(x.shape) == 2 and x.shape[1] == 1 else x
