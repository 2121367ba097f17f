"""Arrays on their way in and out of one call."""

from collections.abc import Callable
from typing import Any, Self

from . import _core
from ._backends import HOST, context_on
from ._kinds import DLPACK_CPU, DLPACK_CUDA, Kind, floating_format, kind_of

LEGACY_DEFAULT_STREAM = 1
NO_STREAM = -1


def dlpack_device(context: _core.Context) -> tuple[int, int]:
    return (DLPACK_CPU, 0) if context.device == HOST else (DLPACK_CUDA, context.device)


def export(array: _core.Array, dimensions: int, stream: int | None) -> object:
    """A DLPack capsule. The consumer's stream is made to wait for ours."""
    if stream != NO_STREAM:
        array.context.order_before(stream or LEGACY_DEFAULT_STREAM)
    return array.export(dimensions)


class Exported:
    """One of our arrays, for any library's `from_dlpack`."""

    def __init__(self, array: _core.Array, dimensions: int) -> None:
        self._array = array
        self.shape = array.shape[:dimensions]
        self.dtype = array.format

    def __dlpack__(self, *, stream: int | None = None, **_: Any) -> object:
        return export(self._array, len(self.shape), stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self._array.context)


class Given:
    """One of the caller's arrays."""

    def __init__(self, data: Any, name: str, dimensions: tuple[int, ...] = (1, 2)) -> None:
        if hasattr(data, "toarray"):
            data = data.toarray()
        self.kind: Kind = data._kind if hasattr(data, "_kind") else kind_of(data)
        self.array = self.kind.as_array(data)
        self.shape: tuple[int, ...] = tuple(self.array.shape)
        self.format = floating_format(self.kind.format(self.array))
        self.device = self.kind.device(self.array)
        if len(self.shape) not in dimensions:
            raise ValueError(
                f"{name} has the shape {self.shape}, but must have {' or '.join(map(str, dimensions))} dimensions"
            )

    @property
    def columns(self) -> int:
        return self.shape[1] if len(self.shape) == 2 else 1


def converted(array: _core.Array, context: _core.Context, format: str, by_rows: bool = False) -> _core.Array:
    """The array itself if it is as wanted, and else such a copy."""
    if (
        array.context.same_as(context)
        and array.format == format
        and (array.by_rows == by_rows or 1 in array.shape and not array.by_rows)
    ):
        return array
    copy = _core.Array(context, format, *array.shape, by_rows=by_rows)
    copy.copy(array)
    return copy


class Exchange:
    """Borrows the caller's arrays for the length of a `with` block. On a GPU, our stream first waits for the
    caller's, and at the end the caller's waits for ours. The host waits for neither."""

    def __init__(self, context: _core.Context) -> None:
        self.context = context
        self._streams: set[tuple[int, int | None]] = set()
        self._kept: list[object] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for device, stream in self._streams:
            if stream is None:
                context_on(device).synchronize()
            else:
                context_on(device).order_before(stream)

    def home_of(self, device: int) -> _core.Context:
        return self.context if device == self.context.device else context_on(device)

    def lend(self, kind: Kind, array: Any) -> object:
        """What the extension module takes for an array that has no gaps."""
        self._kept.append(array)
        device = kind.device(array)
        if device == HOST:
            return array
        self._streams.add((device, kind.stream(array)))
        return array.__dlpack__(stream=self.home_of(device).stream)

    def borrow(self, given: Given) -> _core.Array:
        """Where it lies, and in its own format and order."""
        return _core.Array.borrow(
            self.home_of(given.device), self.lend(given.kind, given.kind.packed(given.array, given.format))
        )

    def take(self, given: Given, format: str) -> _core.Array:
        """In our context, column by column. It may be the caller's memory, and is not to be written."""
        return converted(self.borrow(given), self.context, format)

    def output(
        self, like: Given, shape: tuple[int, ...], format: str, working_format: str | None = None, by_rows: bool = False
    ) -> tuple[_core.Array, Callable[[], Any]]:
        """An array in our context to write, and a function that then returns it as an array like the given one."""
        rows, columns = (*shape, 1)[:2]
        is_transposed = len(shape) == 2 and not by_rows
        result = like.kind.empty(like.array, shape[::-1] if is_transposed else shape, format)
        if result is None:
            home = _core.Array(self.home_of(like.device), format, rows, columns, by_rows=by_rows)
        else:
            result = result.T if is_transposed else result
            home = _core.Array.borrow(self.home_of(like.device), self.lend(like.kind, result))
        working = home
        if not home.context.same_as(self.context) or working_format not in (None, format) or home.by_rows != by_rows:
            working = _core.Array(self.context, working_format or format, rows, columns, by_rows=by_rows)

        def finish() -> Any:
            if working is not home:
                home.copy(working)
            return like.kind.adopt(like.array, Exported(home, len(shape))) if result is None else result

        return working, finish

    def give(self, array: _core.Array, like: Given, dimensions: int) -> Any:
        """A copy of one of our arrays, like the given one."""
        target, finish = self.output(like, array.shape[:dimensions], array.format)
        target.copy(array)
        return finish()

    def split_parts(self, array: _core.Array, format: str) -> _core.Array:
        """Two real columns for each complex one."""
        rows, columns = array.shape
        parts = _core.Array(self.context, format, rows, 2 * columns)
        array.exchange_parts(parts, splits=True)
        return parts
