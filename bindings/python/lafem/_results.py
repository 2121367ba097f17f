"""What solvers return."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Level(NamedTuple):
    """One level of a multigrid hierarchy."""

    rows: int
    """The number of rows of the level's matrix."""
    nonzeros: int
    """The number of entries that it stores."""
    precision: str
    """The format in which the cycle holds its values, named as for the option `precision`."""


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of a solve. With several right-hand sides, it tells of the one that fared worst."""

    x: Any = field(repr=False)
    """The solution, with the shape of b and in its kind of array."""
    solved: bool
    """Whether x meets the tolerance, or else is as good as its precision allows."""
    converged: bool
    """Whether |b - A x| / |b| is within the tolerance, and as small with the rows scaled to like size."""
    status: str
    """One of converged, max_iterations, stagnated, diverged, indefinite, not_finite, singular or zero_diagonal."""
    message: str
    """If it did not converge: why, and what to try."""
    iterations: int
    """The number of outer iterations, summed over all that was tried."""
    relative_residual: float
    """|b - A x| / |b|, recomputed in double precision."""
    backward_error: float
    """The relative change of A and b, row by row, that would make x exact."""
    solver: str
    """The Krylov method that was used last."""
    preconditioner: str
    """The preconditioner that was used last, named as for the option `precond`."""
    precision: str
    """The precision that was used last, named as for the option `precision`."""
    setup_seconds: float
    """The wall-clock time of the set-up, including any for a change of method."""
    solve_seconds: float
    """The rest of the wall-clock time that the solve took."""
    notes: list[str]
    """Each change of method or precision on the way, and the options that went unused."""
    history: NDArray[np.float64] = field(repr=False)
    """The relative residual at the start, and its estimate after each iteration."""
    levels: list[Level] = field(repr=False)
    """The levels of multigrid from the finest on, if it was used."""
    columns: "list[Result]" = field(default_factory=list, repr=False)
    """If there were several solves, the outcome of each, without its x. A real matrix takes two solves for a complex
    right-hand side."""

    @classmethod
    def _of(cls, x: Any, report: dict[str, Any], columns: list[dict[str, Any]]) -> Self:
        plain: dict[str, Any] = {
            "history": np.array(report["history"]),
            "levels": [Level(*level) for level in report["levels"]],
        }
        return cls(x=x, columns=[cls._of(None, each, []) for each in columns if len(columns) > 1], **(report | plain))

    def plot(self, axes: Any = None) -> Any:
        """Draws the residual against the iteration, on new matplotlib axes or on the given ones, and returns them."""
        if axes is None:
            try:
                from matplotlib import pyplot
            except ImportError as error:
                raise ImportError("the plot needs matplotlib: pip install matplotlib") from error
            axes = pyplot.subplots()[1]
        for number, result in enumerate(self.columns or [self]):
            label = f"{result.solver} with {result.preconditioner}" + (f", solve {number}" if self.columns else "")
            axes.semilogy(result.history, marker=".", label=label)
        axes.set(xlabel="iteration", ylabel="|b - A x| / |b|")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend()
        return axes


@dataclass(frozen=True, eq=False)
class EigenResult:
    """Eigenpairs of K x = w M x, and how the search for them went."""

    values: Any
    """The eigenvalues rise, and each comes as often as it is repeated."""
    vectors: Any = field(repr=False)
    """A column for each value, with X^H M X = I."""
    residuals: list[float]
    """|K x - w M x| / (|w| |M x|) of each pair."""
    solved: bool
    """Whether the pairs meet the tolerance, or else are as good as their precision allows."""
    converged: bool
    """Whether all residuals are within the tolerance."""
    status: str
    """Why the iteration ended, with the names of `Result.status`."""
    message: str
    """If it did not converge: why, and what to try."""
    iterations: int
    """The number of iterations of LOBPCG."""
    preconditioner: str
    """The preconditioner that was used last, named as for the option `precond`."""
    setup_seconds: float
    """The wall-clock time of the set-up."""
    solve_seconds: float
    """The wall-clock time of the iteration."""
    notes: list[str]
    """Each change of preconditioner on the way, and other remarks for the user."""


class NotSolved(np.linalg.LinAlgError):
    """A solve has failed, or has missed a tolerance that you gave. Its `result` has the best x, and the cause."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result
        """The Result or EigenResult of the solve that failed."""

    def __str__(self) -> str:
        return str(self.result.message)


def check(result: Result | EigenResult, has_tolerance: bool) -> None:
    if not (result.converged if has_tolerance else result.solved):
        raise NotSolved(result)
