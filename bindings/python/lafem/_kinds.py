"""What differs between the libraries whose arrays lafem takes. PyTorch and CuPy are never imported here: an array of
theirs shows that the caller has done so."""

import sys
from typing import Any

import numpy as np

from ._backends import HOST

FLOATING_FORMATS = ("float16", "bfloat16", "float32", "float64", "complex64", "complex128")
DLPACK_CPU, DLPACK_CUDA, DLPACK_MANAGED = 1, 2, 13


class Kind:
    """NumPy, which also serves for lists and for all else that it can convert."""

    def as_array(self, data: Any) -> Any:
        return np.asarray(data)

    def device(self, array: Any) -> int:
        return HOST

    def format(self, array: Any) -> str:
        return str(array.dtype.name)

    def packed(self, array: Any, format: str) -> Any:
        """The array itself if it has this format and no gaps, and else such a copy."""
        return np.require(array, np.dtype(format), ["A"] if array.flags.forc else ["A", "C"])

    def empty(self, like: Any, shape: tuple[int, ...], format: str) -> Any:
        """A new array on the device of `like`, stored row by row; None if the library offers no way to write one."""
        return None if format == "bfloat16" else np.empty(shape, format)

    def adopt(self, like: Any, result: Any) -> Any:
        """One of our arrays as the caller's, where `empty` has none."""
        return result

    def stream(self, array: Any) -> int | None:
        """The CUDA stream on which the caller works, if it can be known."""
        return None

    def on_host(self, array: Any) -> Any:
        """As NumPy's."""
        return array


class _CuPy(Kind):
    def as_array(self, data: Any) -> Any:
        return data

    def device(self, array: Any) -> int:
        return int(array.device.id)

    def packed(self, array: Any, format: str) -> Any:
        return array.astype(format, order="A", copy=False)

    def empty(self, like: Any, shape: tuple[int, ...], format: str) -> Any:
        with like.device:
            return sys.modules["cupy"].empty(shape, format)

    def stream(self, array: Any) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr)

    def on_host(self, array: Any) -> Any:
        return array.get()


class _PyTorch(Kind):
    def as_array(self, data: Any) -> Any:
        return data.detach().resolve_conj().resolve_neg()

    def device(self, array: Any) -> int:
        return int(array.device.index) if array.is_cuda else HOST

    def format(self, array: Any) -> str:
        return str(array.dtype).removeprefix("torch.")

    def packed(self, array: Any, format: str) -> Any:
        converted = array.to(getattr(sys.modules["torch"], format))
        return converted if converted.ndim == 2 and converted.mT.is_contiguous() else converted.contiguous()

    def empty(self, like: Any, shape: tuple[int, ...], format: str) -> Any:
        torch = sys.modules["torch"]
        return torch.empty(shape, dtype=getattr(torch, format), device=like.device)

    def stream(self, array: Any) -> int:
        return int(sys.modules["torch"].cuda.current_stream(array.device).cuda_stream)

    def on_host(self, array: Any) -> Any:
        return array.cpu().numpy()


class _AnyWithDLPack(Kind):
    """Results are converted through the array API's `from_dlpack`, where the library has that."""

    def as_array(self, data: Any) -> Any:
        return data

    def device(self, array: Any) -> int:
        kind, number = array.__dlpack_device__()
        return int(number) if kind in (DLPACK_CUDA, DLPACK_MANAGED) else HOST

    def format(self, array: Any) -> str:
        return str(array.dtype).rpartition(".")[2]

    def packed(self, array: Any, format: str) -> Any:
        if self.format(array) == format:
            return array
        library = array.__array_namespace__()
        return library.astype(array, getattr(library, format))

    def empty(self, like: Any, shape: tuple[int, ...], format: str) -> Any:
        return None

    def adopt(self, like: Any, result: Any) -> Any:
        return like.__array_namespace__().from_dlpack(result) if hasattr(like, "__array_namespace__") else result

    def on_host(self, array: Any) -> Any:
        return np.from_dlpack(array, device="cpu")


class _BareDLPack(Kind):
    """An object on the host that has DLPack and no more."""

    def as_array(self, data: Any) -> Any:
        return np.from_dlpack(data)


def _is_from(library: str, class_name: str, data: Any) -> bool:
    return library in sys.modules and isinstance(data, getattr(sys.modules[library], class_name))


def kind_of(data: Any) -> Kind:
    if isinstance(data, np.ndarray) or not hasattr(data, "__dlpack__"):
        return Kind()
    if _is_from("torch", "Tensor", data):
        return _PyTorch()
    if _is_from("cupy", "ndarray", data):
        return _CuPy()
    if (
        data.__dlpack_device__()[0] == DLPACK_CPU
        and not hasattr(data, "__array_namespace__")
        and not hasattr(data, "dtype")
    ):
        return _BareDLPack()
    return _AnyWithDLPack()


def floating_format(format: str) -> str:
    """Whole numbers become doubles. Numbers wider than those are refused, since they would lose digits."""
    if format in FLOATING_FORMATS:
        return format
    if format.startswith(("int", "uint", "bool")):
        return "float64"
    raise TypeError(f"the entries are {format}, and must be whole numbers or one of {', '.join(FLOATING_FORMATS)}")


def is_complex(format: str) -> bool:
    return format.startswith("complex")


def real_format(format: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(format, format)


def arithmetic_format(*formats: str) -> str:
    """The narrowest of float32, float64 and their complex formats that holds all of these."""
    is_wide = any(real_format(format) == "float64" for format in formats)
    if any(map(is_complex, formats)):
        return "complex128" if is_wide else "complex64"
    return "float64" if is_wide else "float32"


def on_host(data: Any) -> Any:
    """Any array as NumPy's."""
    kind = kind_of(data)
    return kind.on_host(kind.as_array(data))
