"""Sparse matrices, functions as operators, and their combinations."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from numbers import Complex
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._backends import choose_context
from ._exchange import Exchange, Given
from ._kinds import arithmetic_format, is_complex
from ._sparse import CsrArrays, to_scipy
from ._vector import Vector

if TYPE_CHECKING:
    import scipy.sparse

NARROWEST = "float32"
Locks = frozenset["threading.RLock"]


@contextmanager
def holding(locks: Locks) -> Iterator[None]:
    """A set-up has work vectors of its own, so one thread at a time may use it."""
    with ExitStack() as held:
        for lock in sorted(locks, key=id):
            held.enter_context(lock)
        yield


class Operator:
    """Anything that multiplies vectors: a SparseMatrix, a FunctionOperator, a Preconditioner or a combination.

    `A @ x` takes one vector or the columns of a matrix, and returns the same kind of array. It is summed in the
    operator's format. `A + B`, `A - B`, `2 * A`, `A @ B` and `A.H` are operators that compute nothing when they are made;
    they share their operands and see their new values. SciPy's and CuPy's iterative solvers take an operator as it is.
    """

    __array_ufunc__ = None  # so that NumPy leaves `number * A` to us

    def __init__(self, core: _core.Operator, like: Given, locks: Locks = frozenset()) -> None:
        self._core = core
        self._like = like  # an array of the kind that the caller has given
        self._locks = locks

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns; under MPI, those that this rank owns."""
        return self._core.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type in which products are summed: float32, float64, complex64 or complex128."""
        return np.dtype(self._core.format)

    @property
    def H(self) -> "Operator":
        """The conjugate transpose, which for a real operator is the transpose."""
        return Operator(self._core.adjoint(), self._like, self._locks)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<lafem.{type(self).__name__}: {rows} x {columns} of {self.dtype} on {self._core.context.description}>"

    def matvec(self, x: Any) -> Any:
        """Returns A x for a vector or for the columns of a matrix, in the kind of array of x."""
        given = Given(x, "x")
        rows, columns = self.shape
        if given.shape[0] != columns:
            raise ValueError(f"the operator is {rows} x {columns}, but x has {given.shape[0]} rows")
        own = self._core.format
        splits = is_complex(given.format) and not is_complex(own)
        working = arithmetic_format(own, "complex64") if splits else own
        with holding(self._locks), Exchange(self._core.context) as exchange:
            y, finish = exchange.output(given, (rows, *given.shape[1:]), arithmetic_format(own, given.format), working)
            argument = exchange.take(given, working)
            if splits:
                parts = _core.Array(exchange.context, own, rows, 2 * given.columns)
                self._core.apply(parts, exchange.split_parts(argument, own))
                y.exchange_parts(parts, splits=False)
            else:
                self._core.apply(y, argument)
            return finish()

    def rmatvec(self, x: Any) -> Any:
        """Returns A^H x, which for a real operator is the product with the transpose."""
        return self.H.matvec(x)

    def diagonal(self) -> Any:
        """The diagonal entries, in the kind of array that the operator was made from."""
        with holding(self._locks), Exchange(self._core.context) as exchange:
            return exchange.give(self._core.diagonal().as_array(), self._like, 1)

    def to_scipy(self) -> "scipy.sparse.csr_array[Any]":
        """A copy of the entries on the host. Raises ValueError if the operator is matrix-free or distributed."""
        with holding(self._locks):
            return to_scipy(self._core)

    def __matmul__(self, other: Any) -> Any:
        if not isinstance(other, Operator) and not is_sparse(other):
            return self.matvec(other)
        return combine([self, other], lambda cores: cores[0].times(cores[1]))

    def __add__(self, other: Any) -> "Operator":
        return combine([self, other], lambda cores: cores[0].plus(cores[1]))

    def __sub__(self, other: Any) -> "Operator":
        return combine([self, other], lambda cores: cores[0].plus(cores[1].scaled(-1)))

    def __mul__(self, factor: complex) -> "Operator":
        if not isinstance(factor, Complex):
            raise TypeError("* takes a number; the product with a vector or an operator is @")
        return Operator(self._core.scaled(complex(factor)), self._like, self._locks)

    def __rmul__(self, factor: complex) -> "Operator":
        return self * factor

    def __neg__(self) -> "Operator":
        return self * -1


class SparseMatrix(Operator):
    """A sparse matrix on a backend.

    It takes any format of SciPy's or CuPy's, a PyTorch tensor, or a dense array. CSR arrays that are in the backend's
    memory, with sorted 32-bit columns, are shared and kept alive: lafem never changes them, and sees new values that
    you write into them. Their indices must stay as they are. It also takes an Operator that has entries, and computes
    those: `SparseMatrix(P.H @ A @ P)`.

    With an mpi4py `comm`, each rank passes its own rows with all columns, and the ranks' rows follow each other. A
    matrix that is not square needs `own_columns`, the size of this rank's part of x.
    """

    def __init__(
        self,
        matrix: Any,
        dtype: DTypeLike | None = None,
        *,
        backend: str | None = None,
        comm: Any = None,
        own_columns: int | None = None,
    ) -> None:
        if isinstance(matrix, Operator):
            with holding(matrix._locks):
                core, like = matrix._core.assembled(matrix._core.format), matrix._like
        else:
            arrays = CsrArrays(matrix)
            like = emptied(arrays.values)
            context = choose_context(backend, comm, like.device)
            core = (
                arrays.local(context, NARROWEST)
                if comm is None
                else arrays.distributed(context, NARROWEST, own_columns)
            )
        if dtype is not None and np.dtype(dtype).name != core.format:
            core = core.assembled(np.dtype(dtype).name)
        super().__init__(core, like)


class FunctionOperator(Operator):
    """A matrix-free operator, whose `product(x)` returns A x.

    The functions get a copy of x, in the kind of array of `like`, which is NumPy's by default. `adjoint(x)` returns
    A^H x. Jacobi, Chebyshev and multigrid's smoothers need the `diagonal`.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        product: Callable[[Any], Any],
        *,
        dtype: DTypeLike = "float64",
        adjoint: Callable[[Any], Any] | None = None,
        diagonal: Any = None,
        like: Any = None,
        backend: str | None = None,
        comm: Any = None,
    ) -> None:
        example = emptied(Given(np.empty(0) if like is None else like, "like"))
        context = choose_context(backend, comm, example.device)
        super().__init__(
            _from_function(context, example, np.dtype(dtype).name, shape, product, adjoint, diagonal), example
        )


def emptied(given: Given) -> Given:
    """An array of the same kind that keeps no large one alive."""
    empty = given.kind.empty(given.array, (0,), "float32")
    return given if empty is None else Given(empty, "an array")


def _from_function(
    context: _core.Context,
    like: Given,
    format: str,
    shape: tuple[int, int],
    product: Callable[[Any], Any],
    adjoint: Callable[[Any], Any] | None = None,
    diagonal: Any = None,
) -> _core.Operator:
    def calling(function: Callable[[Any], Any]) -> Callable[[_core.Vector, _core.Vector], None]:
        def call(y: _core.Vector, x: _core.Vector) -> None:
            with Exchange(context) as exchange:
                argument = exchange.give(x.as_array(), like, 1)
            Vector._around(y).assign(function(argument))

        return call

    entries = None
    if diagonal is not None:
        entries = _core.Vector(context, format, min(shape))
        Vector._around(entries).assign(diagonal)
    return _core.Operator.from_function(context, format, shape, calling(product), adjoint and calling(adjoint), entries)


def is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsr") or "sparse" in str(getattr(data, "layout", ""))


def _array_for(matrix: Any) -> Given:
    """An array of the kind that another library's matrix-free operator takes."""
    if type(matrix).__module__.startswith("cupyx"):
        import cupy

        return Given(cupy.empty(0), "an array")
    return Given(np.empty(0), "an array")


def as_operator(
    matrix: Any,
    backend: str | None = None,
    comm: Any = None,
    *,
    beside: Operator | None = None,
    format: str = NARROWEST,
) -> Operator:
    """An Operator stays itself, unless it needs a wider format. Anything else goes to the backend of the operator
    `beside` it, if there is one."""
    if isinstance(matrix, Operator):
        wide = arithmetic_format(matrix._core.format, format)
        return matrix if wide == matrix._core.format else Operator(matrix._core.assembled(wide), matrix._like)
    if hasattr(matrix, "matvec") and not is_sparse(matrix):
        like = _array_for(matrix)
        context = beside._core.context if beside else choose_context(backend, comm, like.device)
        wide = arithmetic_format(Given(np.empty(0, matrix.dtype), "an array").format, format)
        return Operator(
            _from_function(context, like, wide, matrix.shape, matrix.matvec, getattr(matrix, "rmatvec", None)), like
        )
    arrays = CsrArrays(matrix)
    context = beside._core.context if beside else choose_context(backend, comm, arrays.values.device)
    is_local = context.same_as(context.local())
    return Operator(
        arrays.local(context, format) if is_local else arrays.distributed(context, format, None), emptied(arrays.values)
    )


def locks_of(operators: Iterable[Operator]) -> Locks:
    return frozenset(lock for operator in operators for lock in operator._locks)


def combine(operands: Sequence[Any], make: Callable[[list[_core.Operator]], _core.Operator]) -> Operator:
    """Brings matrices to the backend and the format of the first Operator among them."""
    first = next((operand for operand in operands if isinstance(operand, Operator)), None) or as_operator(operands[0])
    operators = [
        operand if isinstance(operand, Operator) else as_operator(operand, beside=first, format=first._core.format)
        for operand in operands
    ]
    return Operator(make([operator._core for operator in operators]), first._like, locks_of(operators))


def from_grid(grid: Sequence[Sequence[Any]], inverses: Sequence[Any] = (), lower: bool = True) -> Operator:
    places = [(i, j) for i, row in enumerate(grid) for j, block in enumerate(row) if block is not None]
    if not places:
        raise ValueError("the grid has no block")

    def make(cores: list[_core.Operator]) -> _core.Operator:
        blocks = [(i, j, core) for (i, j), core in zip(places, cores, strict=False)]
        return _core.Operator.from_blocks(blocks, cores[len(places) :], lower)

    return combine([*(grid[i][j] for i, j in places), *inverses], make)


def block_operator(grid: Sequence[Sequence[Any]]) -> Operator:
    """The operator of a coupled system, from rows of matrices or operators, in which None is a zero block."""
    return from_grid(grid)
