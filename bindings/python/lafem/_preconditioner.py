"""Preconditioners as operators of their own."""

import threading
from typing import Any

from . import _core
from ._operators import Operator, as_operator, holding
from ._options import Options, operator_for
from ._results import Level


class Preconditioner(Operator):
    """An operator that is about A^-1. See `lafem.preconditioner`."""

    def __init__(self, A: Any, **options: Any) -> None:
        matrix = operator_for(A, options)
        settings = Options(matrix, options)
        with holding(settings.locks):
            self._part = _core.Part(matrix._core, settings.core)
        super().__init__(self._part.as_operator(), matrix._like, settings.locks | {threading.RLock()})

    @property
    def kind(self) -> str:
        """Its name, as the option `precond` has it."""
        return self._part.kind

    @property
    def notes(self) -> list[str]:
        """Options that went unused, and what was done in another way than asked."""
        with holding(self._locks):
            return self._part.notes

    @property
    def levels(self) -> list[Level]:
        """The levels of multigrid, from the finest on. Other preconditioners have none."""
        with holding(self._locks):
            return [Level(*level) for level in self._part.levels]

    def refresh(self, A: Any) -> None:
        """Sets up for new values, which all combinations and Solvers that hold it then see."""
        matrix = as_operator(A, beside=self, format=self._core.format)
        with holding(self._locks | matrix._locks):
            self._part.refresh(matrix._core)


def preconditioner(A: Any, **options: Any) -> Preconditioner:
    """Sets up one preconditioner: for SciPy's `M=`, for lafem's `precond=`, or to combine with others.

    It takes the options of `lafem.solve`. `precond` names it: "amg" for one multigrid cycle, "jacobi", "block-jacobi",
    "chebyshev", "ilu0", "ilu", "direct", "fieldsplit" or "auxiliary". By default it is the one that a Solver would start
    with. Multigrid cycles in single precision where that is safe, unless you pass `precision="double"`.

    Raises numpy.linalg.LinAlgError, naming the row, if the matrix's values defeat the set-up. With
    `allow_singular=True`, "direct" takes a singular matrix.
    """
    return Preconditioner(A, **options)
