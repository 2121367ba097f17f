"""The sparse matrices of SciPy, CuPy and PyTorch as the library's."""

from typing import Any

import numpy as np
import scipy.sparse

from . import _core
from ._exchange import Exchange, Given
from ._kinds import arithmetic_format, kind_of, on_host


class CsrArrays:
    """A matrix's own three arrays if it is in CSR, and else those of a converted copy."""

    def __init__(self, matrix: Any) -> None:
        if not hasattr(matrix, "tocsr") and not hasattr(matrix, "to_sparse_csr"):
            matrix = scipy.sparse.csr_array(on_host(Given(matrix, "a matrix", (2,)).array))
        if len(matrix.shape) != 2:
            raise ValueError(f"a matrix has the shape {tuple(matrix.shape)}, but must have 2 dimensions")
        self.shape = (int(matrix.shape[0]), int(matrix.shape[1]))
        if hasattr(matrix, "tocsr"):
            csr = matrix.tocsr()
            self._offsets, self._columns, values = csr.indptr, csr.indices, csr.data
        else:
            csr = matrix.detach().to_sparse_csr()
            self._offsets, self._columns, values = csr.crow_indices(), csr.col_indices(), csr.values()
        self.values = Given(values, "a sparse matrix's values", (1,))
        self._kind = kind_of(values)
        self._count = int(self._offsets[-1])
        if not 0 <= self._count <= min(len(self._columns), len(values)):
            raise ValueError(
                f"the row offsets end at {self._count}, but there are {len(self._columns)} column indices and {len(values)} values"
            )

    def _indices(self, array: Any) -> Any:
        return self._kind.packed(array, "int32" if self._kind.format(array) == "int32" else "int64")

    def _values_in(self, format: str) -> Any:
        return self._kind.packed(self.values.array[: self._count], arithmetic_format(self.values.format, format))

    def _on_host(self, format: str) -> list[Any]:
        arrays = (self._indices(self._offsets), self._indices(self._columns[: self._count]), self._values_in(format))
        return [np.ascontiguousarray(self._kind.on_host(array)) for array in arrays]

    def _narrow_columns(self) -> Any:
        columns = self._columns[: self._count]
        if (
            self._kind.format(columns) != "int32"
            and self._count > 0
            and not 0 <= columns.min() <= columns.max() < self.shape[1]
        ):
            raise ValueError("a column is outside the matrix")
        return self._kind.packed(columns, "int32")

    def local(self, context: _core.Context, format: str) -> _core.Operator:
        """In at least this format. It shares each array that is where and what the library needs."""
        try:
            with Exchange(context) as exchange:
                arrays = (self._indices(self._offsets), self._narrow_columns(), self._values_in(format))
                lent = [exchange.lend(self._kind, array) for array in arrays]
                return _core.Operator.sparse_view(context, exchange.home_of(self.values.device), self.shape, *lent)
        except ValueError:  # the copy sorts and sums the rows, and names any other fault
            return _core.Operator.sparse_copy(context, self.shape, *self._on_host(format))

    def distributed(self, context: _core.Context, format: str, own_columns: int | None) -> _core.Operator:
        own = (self.shape[0], self.shape[0] if own_columns is None else own_columns)
        return _core.Operator.distributed(context, own, self.shape[1], *self._on_host(format))


def to_scipy(core: _core.Operator) -> "scipy.sparse.csr_array[Any]":
    offsets, columns, values = core.csr_arrays()
    return scipy.sparse.csr_array((values, columns, offsets), shape=core.shape)
