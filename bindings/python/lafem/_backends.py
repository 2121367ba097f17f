"""Where a call runs."""

from functools import cache
from typing import Any

from . import _core

HOST = -1  # in place of a GPU's number


@cache
def context_on(device: int) -> _core.Context:
    return _core.Context("generic" if device == HOST else "cuda", device)


@cache
def _attribute_key() -> int:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval()


def _context_across(comm: Any, backend: str) -> _core.Context:
    """A communicator keeps its contexts, so that all operators on it can be combined."""
    contexts: dict[str, _core.Context] | None = comm.Get_attr(_attribute_key())
    if contexts is None:
        comm.Set_attr(_attribute_key(), contexts := {})
    if backend not in contexts:
        contexts[backend] = _core.Context.across(comm.py2f(), backend)
    return contexts[backend]


def choose_context(backend: str | None, comm: Any = None, data_device: int = HOST) -> _core.Context:
    """With no backend named, it is the GPU that holds the data, or else the library's default."""
    if comm is not None:
        return _context_across(comm, backend or ("auto" if data_device == HOST else "cuda"))
    name, _, number = (backend or "auto").partition(":")
    if name == "cuda" and number.isdigit():
        return context_on(int(number))
    if data_device != HOST and backend in (None, "auto", "cuda"):
        return context_on(data_device)
    return _core.Context(backend or "auto")


def describe_backend(backend: str | None = None) -> str:
    """The hardware that a backend runs on: "auto", "generic" for the CPU, "cuda" or "cuda:NUMBER"."""
    return choose_context(backend).description
