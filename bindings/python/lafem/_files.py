"""Checkpoints, the matrix files of other programs, and the built-in matrices."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._backends import HOST, context_on
from ._exchange import Exchange, Given
from ._operators import Operator, as_operator, holding, is_sparse
from ._sparse import to_scipy
from ._vector import Vector

_NUMPY_FORMATS = ("float16", "float32", "float64", "complex64", "complex128")


@contextmanager
def _telling_missing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if str(error).startswith(f"{path}: cannot open") and not path.exists():
            raise FileNotFoundError(str(error)) from None
        raise


def _for_python(item: float | _core.Vector | _core.Array | _core.Operator) -> Any:
    if isinstance(item, _core.Operator):
        return to_scipy(item)
    if isinstance(item, _core.Vector):
        return np.asarray(Vector._around(item)) if item.format in _NUMPY_FORMATS else Vector._around(item)
    if isinstance(item, _core.Array):
        result = np.empty(item.shape, item.format if item.format in _NUMPY_FORMATS else "float32", order="F")
        _core.Array.borrow(context_on(HOST), result).copy(item)
        return result
    return item


def _add(writer: _core.CheckpointWriter, name: str, item: Any) -> None:
    if isinstance(item, Real):
        writer.add(name, float(item))
    elif isinstance(item, Vector):
        writer.add(name, item._core)
    elif isinstance(item, Operator) or is_sparse(item):
        operator = as_operator(item, "generic")
        with holding(operator._locks):
            writer.add(name, operator._core)
    else:
        given = Given(item, name)
        with Exchange(context_on(given.device)) as exchange:
            array = exchange.take(given, given.format)
            if len(given.shape) == 1:
                writer.add(name, _core.Vector.of_column(array))
            else:
                writer.add(name, array)


def save(path: str | os.PathLike[str], /, **items: Any) -> None:
    """Writes sparse matrices, arrays and real numbers into one checkpoint, which C++ and the command read too.

    Whole numbers are stored as doubles. If it fails, a file that was there stays as it was.
    """
    writer = _core.CheckpointWriter(Path(path))
    try:
        for name, item in items.items():
            _add(writer, name, item)
        writer.commit()
    finally:
        del writer  # a traceback would keep the unfinished file open


def load(path: str | os.PathLike[str], names: Iterable[str] | None = None) -> dict[str, Any]:
    """Reads a checkpoint's items, or the named ones, as SciPy's CSR, NumPy's arrays and numbers.

    A vector in a format that NumPy lacks comes as a lafem.Vector, and a dense matrix of bfloat16 as float32. Batches and
    index maps have no counterpart, and raise TypeError unless `names` leaves them out.
    """
    with _telling_missing(Path(path)):
        reader = _core.CheckpointReader(Path(path))
    kinds = dict(reader.kinds())
    wanted = list(kinds if names is None else names)
    for name in wanted:
        if kinds.get(name) in ("batch", "index_map"):
            raise TypeError(f"{path}: the item {name!r} is a {kinds[name]}, which Python cannot read; name the others")
    return {name: _for_python(reader.read(name)) for name in wanted}


def read(path: str | os.PathLike[str], *, sparse: bool | None = None) -> Any:
    """Reads Matrix Market, PETSc binary, Rutherford-Boeing, hypre's parts, triplets, Abaqus's entries or a table.

    A list of entries becomes SciPy's CSR, and anything else NumPy's array, of one dimension if it has one column.
    `sparse` asks for the one or the other: False takes bare numbers as a table, and the right-hand sides from a file
    that has both.
    """
    with _telling_missing(Path(path)):
        result = _for_python(_core.read_matrix(Path(path), sparse))
    return result[:, 0] if isinstance(result, np.ndarray) and result.shape[1] == 1 else result


def make_problem(name_and_size: str) -> Any:
    """A built-in matrix as SciPy's CSR, named as for the command's --problem: "rough:32", "elasticity:20", ..."""
    return to_scipy(_core.make_problem(name_and_size))
