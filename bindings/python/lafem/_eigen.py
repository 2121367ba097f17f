"""K x = w M x."""

import threading
from typing import Any

import numpy as np

from . import _core
from ._exchange import Exchange, Given
from ._kinds import real_format
from ._operators import as_operator, holding
from ._options import Options, operator_for
from ._results import EigenResult, check


class EigenSolver:
    """The k lowest eigenpairs of a Hermitian A with a positive definite M, or those nearest to `sigma`.

    It takes the options of `lafem.solve`, which describe A's preconditioner; `tol` bounds |A x - w M x| / (|w| |M x|).
    Unknowns that A prescribes, by identity rows or a penalty, are zero in all vectors and add no eigenvalue.
    """

    def __init__(self, A: Any, k: int = 6, M: Any = None, sigma: float | None = None, **options: Any) -> None:
        matrix = operator_for(A, options)
        mass = None if M is None else as_operator(M, beside=matrix, format=matrix._core.format)
        self._matrix = matrix if mass is None else as_operator(matrix, format=mass._core.format)
        self._options = Options(self._matrix, options)
        self._locks = self._options.locks | (mass._locks if mass else set()) | {threading.RLock()}
        with holding(self._locks):
            self._core = _core.EigenSolver(
                self._matrix._core, mass._core if mass else None, k, sigma, self._options.core
            )

    def refresh(self, A: Any, M: Any = None) -> None:
        """Sets up for new values. Without a new M, the earlier one is read again."""
        format = self._matrix._core.format
        mass = None if M is None else as_operator(M, beside=self._matrix, format=format)._core
        with holding(self._locks):
            self._core.refresh(as_operator(A, beside=self._matrix, format=format)._core, mass)

    def solve(self) -> EigenResult:
        """Starts from the vectors of the last call. Raises NotSolved on failure."""
        with holding(self._locks), self._options.showing_progress(self._options.core.tolerance):
            report, vectors = self._core.solve()
        like = self._matrix._like
        with Exchange(vectors.context) as exchange:
            values = exchange.take(Given(np.array(report.pop("values")), "the values"), real_format(vectors.format))
            result = EigenResult(
                values=exchange.give(values, like, 1), vectors=exchange.give(vectors, like, 2), **report
            )
        check(result, self._options.has_tolerance)
        return result


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    *,
    which: str | None = None,
    return_eigenvectors: bool = True,
    **options: Any,
) -> Any:
    """Returns the k lowest eigenvalues in rising order, or those nearest to `sigma`, and their vectors as columns.

    It stands in the place of SciPy's function, whose `which` it takes where that asks for the same. See EigenSolver.
    """
    if which not in ((None, "SA") if sigma is None else (None, "LM")):
        raise ValueError(
            f"which={which!r} is not offered: without sigma it finds the lowest values ('SA'), and with sigma the nearest ('LM')"
        )
    result = EigenSolver(A, k, M, sigma, **options).solve()
    return (result.values, result.vectors) if return_eigenvectors else result.values
