"""Solvers for the sparse systems of finite-element codes, on the CPU and on CUDA.

The simplest call is::

    x = lafem.spsolve(A, b)

Matrices are SciPy's, CuPy's or PyTorch's, and vectors are NumPy's or anything with DLPack. Results come back in the
caller's kind of array. `lafem.solve` lists the options.
"""

from . import _libraries

with _libraries.explaining_missing_libraries():
    from . import _core

from . import precond
from ._analysis import Analysis, DirectCost, analyze, direct_cost
from ._backends import describe_backend
from ._dense import gemm, trmm, trsm
from ._eigen import EigenSolver, eigsh
from ._files import load, make_problem, read, save
from ._operators import FunctionOperator, Operator, SparseMatrix, block_operator
from ._preconditioner import Preconditioner, preconditioner
from ._results import EigenResult, Level, NotSolved, Result
from ._solvers import Solver, solve, spsolve
from ._vector import Vector

__version__: str = _core.version

__all__ = [
    "Analysis",
    "DirectCost",
    "EigenResult",
    "EigenSolver",
    "FunctionOperator",
    "Level",
    "NotSolved",
    "Operator",
    "Preconditioner",
    "Result",
    "Solver",
    "SparseMatrix",
    "Vector",
    "analyze",
    "block_operator",
    "describe_backend",
    "direct_cost",
    "eigsh",
    "gemm",
    "load",
    "make_problem",
    "precond",
    "preconditioner",
    "read",
    "save",
    "solve",
    "spsolve",
    "trmm",
    "trsm",
]
