"""Keywords as the library's options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _core
from ._kinds import on_host
from ._operators import Locks, Operator, as_operator, locks_of

_TEXT_OPTIONS = {name.replace("-", "_"): name for name in _core.option_names()}
_MATRICES = ("precond_matrix", "schur_matrix", "gradient")
_OTHERS = ("coordinates", "fields", "near_null_space", "prolongations", "allow_singular", "progress", "backend", "comm")


class ProgressBar:
    """Shows the digits that the residual has gained, of those that the tolerance asks for."""

    def __init__(self) -> None:
        try:
            from tqdm.auto import tqdm
        except ImportError as error:
            raise ImportError("progress=True needs tqdm: pip install tqdm") from error
        self._make = tqdm
        self._bar: Any = None

    @contextmanager
    def shown(self, tolerance: float) -> Iterator[None]:
        digits = max(-np.log10(max(tolerance, 1e-16)), 1)
        with self._make(total=digits, desc="lafem", bar_format="{l_bar}{bar}| {elapsed}{postfix}") as self._bar:
            yield

    def __call__(self, iteration: int, estimate: float) -> None:
        gained = np.nan_to_num(-np.log10(max(estimate, 1e-300)))
        self._bar.set_postfix_str(f"iteration {iteration}, residual {estimate:.1e}", refresh=False)
        self._bar.update(float(np.clip(gained, 0, self._bar.total)) - self._bar.n)


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else str(value)


def _real_columns(data: Any, name: str) -> Any:
    array = on_host(data)
    if np.iscomplexobj(array) or array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must be real, with one or two dimensions; it is {array.dtype}, of the shape {array.shape}"
        )
    return array.astype(np.float64).reshape(len(array), array.shape[1] if array.ndim == 2 else 1)


class Options:
    """The keywords of one call, for a matrix that is on its backend already. None stands for the default."""

    def __init__(self, matrix: Operator, keywords: dict[str, Any]) -> None:
        self.core = _core.Options()
        self.has_tolerance = keywords.get("tol") is not None
        self._matrix = matrix
        self._operators = [matrix]
        self._bar: ProgressBar | None = None
        self._watch(keywords.get("progress"))
        for name, value in keywords.items():
            if name not in _TEXT_OPTIONS and name not in _MATRICES + _OTHERS:
                raise TypeError(
                    f"there is no option {name!r}; there are {', '.join([*_TEXT_OPTIONS, *_MATRICES, *_OTHERS])}"
                )
            if value is not None:
                self._set(name, value)

    @property
    def locks(self) -> Locks:
        return locks_of(self._operators)

    @contextmanager
    def showing_progress(self, tolerance: float) -> Iterator[None]:
        if self._bar is None:
            yield
        else:
            with self._bar.shown(tolerance):
                yield

    def operator(self, matrix: Any) -> _core.Operator:
        self._operators.append(as_operator(matrix, beside=self._matrix))
        return self._operators[-1]._core

    def _watch(self, progress: Callable[[int, float], None] | bool | None) -> None:
        if progress is True:
            progress = self._bar = ProgressBar()
        self.core.watch(progress or None)

    def _set(self, name: str, value: Any) -> None:
        if name == "precond" and not isinstance(value, str):
            self.core.set_preconditioner(self.operator(value))
        elif name in _TEXT_OPTIONS:
            self.core.set(_TEXT_OPTIONS[name], _as_text(value))
        elif name in _MATRICES:
            getattr(self.core, f"set_{name}")(self.operator(value))
        elif name == "prolongations":
            for prolongation in value:
                self.core.add_prolongation(self.operator(prolongation))
        elif name == "near_null_space":
            for column in _real_columns(value, name).T:
                self.core.add_near_null_vector(np.ascontiguousarray(column))
        elif name == "coordinates":
            self._set_coordinates(_real_columns(value, name))
        elif name == "fields":
            self._set_fields(on_host(value))
        elif name == "allow_singular":
            self.core.allow_singular(bool(value))

    def _set_coordinates(self, points: Any) -> None:
        if points.shape[1] not in (2, 3):
            raise ValueError(
                f"coordinates has the shape {points.shape}, but needs a row for each node, and 2 or 3 columns"
            )
        self.core.set_coordinates(np.ascontiguousarray(points), points.shape[1])

    def _set_fields(self, numbers: Any) -> None:
        whole = np.ascontiguousarray(numbers, np.int32)
        if numbers.ndim != 1 or not np.array_equal(whole, numbers):
            raise ValueError("fields needs one whole number for each row")
        self.core.set_fields(whole)


def operator_for(matrix: Any, keywords: dict[str, Any], format: str = "float32") -> Operator:
    """A call's matrix, on the backend that its keywords name."""
    return as_operator(matrix, keywords.get("backend"), keywords.get("comm"), format=format)
