"""Vectors in lafem's own memory."""

from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._backends import HOST, choose_context, context_on
from ._exchange import Exchange, Given, dlpack_device, export
from ._kinds import Kind, is_complex

_FIXED_POINT = {"fixed16": "float32", "complex_fixed16": "complex64"}


def format_named(dtype: DTypeLike) -> str:
    return dtype if isinstance(dtype, str) and dtype in ("bfloat16", *_FIXED_POINT) else np.dtype(dtype).name


class _VectorKind(Kind):
    def as_array(self, data: Any) -> Any:
        return data.astype(_FIXED_POINT[data.dtype]) if data.dtype in _FIXED_POINT else data

    def device(self, array: Any) -> int:
        return int(array._core.context.device)

    def format(self, array: Any) -> str:
        return str(array.dtype)

    def packed(self, array: Any, format: str) -> Any:
        return array

    def empty(self, like: Any, shape: tuple[int, ...], format: str) -> Any:
        return Vector._around(_core.Vector(like._core.context, format, shape[0]))

    def stream(self, array: Any) -> int:
        return int(array._core.context.stream)


class Vector:
    """A vector that stays on its backend, in any of lafem's formats.

    The formats are "float16", "bfloat16", "float32", "float64", "complex64" and "complex128"; and "fixed16" and
    "complex_fixed16", which store 16-bit integers with a scale for each 32. Sums are taken in double precision.
    Operations write to the vector itself, which is y in their formulas, and wait for a GPU only if they return a
    number. An operand may be any array, and may have a narrower format.

    `numpy.asarray(v)` gives a copy on the host. A library's `from_dlpack(v)` shares the memory.
    """

    _kind = _VectorKind()

    def __init__(
        self, data: Any, dtype: DTypeLike | None = None, *, backend: str | None = None, comm: Any = None
    ) -> None:
        """Copies an array, rounding once. With an mpi4py `comm`, it has this rank's entries, and sums span all ranks."""
        given = Given(data, "a vector", (1,))
        context = choose_context(backend, comm, given.device)
        own_format = data.dtype if isinstance(data, Vector) else given.format
        self._core = _core.Vector(context, own_format if dtype is None else format_named(dtype), given.shape[0])
        self.assign(data)

    @classmethod
    def zeros(cls, size: int, dtype: DTypeLike = "float64", *, backend: str | None = None, comm: Any = None) -> Self:
        """A vector of so many zeros."""
        return cls._around(_core.Vector(choose_context(backend, comm), format_named(dtype), size))

    @classmethod
    def _around(cls, core: _core.Vector) -> Self:
        vector = cls.__new__(cls)
        vector._core = core
        return vector

    @property
    def dtype(self) -> str:
        """The name of the format."""
        return self._core.format

    @property
    def shape(self) -> tuple[int]:
        """The number of entries, as a tuple."""
        return (len(self),)

    def __len__(self) -> int:
        return self._core.size

    def __repr__(self) -> str:
        return f"<lafem.Vector: {len(self)} of {self.dtype} on {self._core.context.description}>"

    def __dlpack__(self, *, stream: int | None = None, **_: Any) -> object:
        return export(self._core.as_array(), 1, stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self._core.context)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Vector becomes NumPy's by a copy; numpy.from_dlpack shares one that is on the CPU")
        result = np.empty(len(self), {**_FIXED_POINT, "bfloat16": "float32"}.get(self.dtype, self.dtype))
        _core.Vector.of_column(_core.Array.borrow(context_on(HOST), result)).copy(self._core)
        return result if dtype is None else result.astype(dtype, copy=False)

    def _operand(self, exchange: Exchange, data: Any) -> _core.Vector:
        if isinstance(data, Vector):
            return data._core
        given = Given(data, "an operand", (1,))
        return _core.Vector.of_column(exchange.take(given, given.format))

    def _number(self, value: complex) -> complex:
        return value if is_complex(self.dtype) else value.real

    def astype(self, dtype: DTypeLike) -> "Vector":
        """A copy in another format, rounded once."""
        copy = _core.Vector(self._core.context, format_named(dtype), len(self))
        copy.copy(self._core)
        return Vector._around(copy)

    def assign(self, x: Any) -> None:
        """y = x, from any format and backend."""
        with Exchange(self._core.context) as exchange:
            self._core.copy(self._operand(exchange, x))

    def fill(self, a: complex) -> None:
        """y_i = a"""
        self._core.fill(a)

    def fill_random(self, seed: int = 0) -> None:
        """Draws each real number from (-1, 1). A seed gives the same numbers on every backend."""
        self._core.fill_random(seed)

    def scale(self, x: Any, a: complex) -> None:
        """y = a x"""
        with Exchange(self._core.context) as exchange:
            self._core.scale(self._operand(exchange, x), a)

    def axpy(self, x: Any, a: complex = 1) -> None:
        """y += a x"""
        self.axpby(x, a, 1)

    def axpby(self, x: Any, a: complex, b: complex) -> None:
        """y = a x + b y"""
        with Exchange(self._core.context) as exchange:
            self._core.axpby(self._operand(exchange, x), a, b)

    def component_product(self, x: Any, z: Any) -> None:
        """y_i = x_i z_i, for three vectors of one format."""
        with Exchange(self._core.context) as exchange:
            self._core.component_product(self._operand(exchange, x), self._operand(exchange, z))

    def dot(self, x: Any) -> complex:
        """The sum of conj(y_i) x_i."""
        with Exchange(self._core.context) as exchange:
            return self._number(self._core.dot(self._operand(exchange, x)))

    def sum(self) -> complex:
        """The sum of the entries."""
        return self._number(self._core.sum())

    def norm(self, order: float = 2) -> float:
        """The norm of order 1, 2 or `math.inf`."""
        norms = {1: self._core.norm1, 2: self._core.norm2, np.inf: self._core.norm_max}
        if order not in norms:
            raise ValueError(f"the order is {order}, and must be 1, 2 or inf")
        return norms[order]().real
