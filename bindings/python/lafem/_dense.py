"""Dense products. Arrays may be stored by rows or by columns, and neither is copied for that."""

from typing import Any, Literal

from . import _core
from ._backends import choose_context
from ._exchange import Exchange, Given, converted
from ._kinds import arithmetic_format

Op = Literal["N", "T", "C"]


def _modes(op: Op) -> tuple[bool, bool]:
    """Whether to transpose, and whether to conjugate."""
    if op not in ("N", "T", "C"):
        raise ValueError(f"an op is 'N', 'T' or 'C', not {op!r}")
    return op != "N", op == "C"


def _common_format(arrays: list[Given], *factors: complex) -> str:
    formats = {array.format for array in arrays} | {"complex64" for factor in factors if factor.imag != 0}
    return formats.pop() if len(formats) == 1 else arithmetic_format(*formats)


def _operand(exchange: Exchange, given: Given, format: str) -> _core.Array:
    array = exchange.borrow(given)
    return converted(array, exchange.context, format, array.by_rows)


def gemm(
    a: Any,
    b: Any,
    c: Any = None,
    *,
    alpha: complex = 1,
    beta: complex = 1,
    op_a: Op = "N",
    op_b: Op = "N",
    backend: str | None = None,
) -> Any:
    """Returns alpha op_a(A) op_b(B) + beta C as a new array like A. 16-bit factors are summed in float32.

    An op is "N" for none, "T" for the transpose, or "C" for the conjugate transpose.
    """
    left, right = Given(a, "a", (2,)), Given(b, "b", (2,))
    added = [] if c is None else [Given(c, "c", (2,))]
    format = _common_format([left, right, *added], alpha, beta)
    shape = (left.shape[_modes(op_a)[0]], right.shape[not _modes(op_b)[0]])
    with Exchange(choose_context(backend, None, max(left.device, right.device))) as exchange:
        result, finish = exchange.output(left, shape, format)
        for given in added:
            result.copy(exchange.borrow(given))
        result.gemm(
            _operand(exchange, left, format),
            _operand(exchange, right, format),
            _modes(op_a),
            _modes(op_b),
            alpha,
            beta if added else 0,
        )
        return finish()


def _triangular(
    solves: bool,
    t: Any,
    b: Any,
    side: str,
    lower: bool,
    op: Op,
    unit_diagonal: bool,
    alpha: complex,
    backend: str | None,
) -> Any:
    if side not in ("left", "right"):
        raise ValueError(f"the side is 'left' or 'right', not {side!r}")
    triangle, given = Given(t, "t", (2,)), Given(b, "b")
    format = _common_format([triangle, given], alpha)
    with Exchange(choose_context(backend, None, max(triangle.device, given.device))) as exchange:
        factor = _operand(exchange, given, format)
        result, finish = exchange.output(given, given.shape, format, by_rows=factor.by_rows)
        result.triangular(
            _operand(exchange, triangle, format),
            factor,
            solves,
            side == "left",
            lower,
            _modes(op),
            unit_diagonal,
            alpha,
        )
        return finish()


def trmm(
    t: Any,
    b: Any,
    *,
    lower: bool,
    side: Literal["left", "right"] = "left",
    op: Op = "N",
    unit_diagonal: bool = False,
    alpha: complex = 1,
    backend: str | None = None,
) -> Any:
    """Returns alpha op(T) B, or on the right alpha B op(T), as a new array like B. One triangle of T is read."""
    return _triangular(False, t, b, side, lower, op, unit_diagonal, alpha, backend)


def trsm(
    t: Any,
    b: Any,
    *,
    lower: bool,
    side: Literal["left", "right"] = "left",
    op: Op = "N",
    unit_diagonal: bool = False,
    alpha: complex = 1,
    backend: str | None = None,
) -> Any:
    """Returns alpha op(T)^-1 B, or on the right alpha B op(T)^-1, as a new array like B."""
    return _triangular(True, t, b, side, lower, op, unit_diagonal, alpha, backend)
