"""What Python and the PETSc plug-in add to a solve: python benchmarks/bindings BUILD [--problem rough:100].

Each way sets up and solves for A times ones, in a fresh process that has the matrix in its own form already. They take
turns, and the best time of each counts. The interpreter needs SciPy, and petsc4py for the plug-in.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import timeit
from importlib.util import find_spec
from pathlib import Path


def in_python(problem: str) -> float:
    import lafem

    A = lafem.make_problem(problem)
    b = A.sum(axis=1)
    if lafem.describe_backend().startswith("GPU"):  # where the command's problem lies too
        A, b = lafem.SparseMatrix(A), lafem.Vector(b)
    start = time.perf_counter()
    lafem.solve(A, b)
    return time.perf_counter() - start


def small_in_python(problem: str) -> float:
    import lafem

    A = lafem.make_problem(problem)
    b = A.sum(axis=1)
    return sorted(timeit.repeat(lambda: lafem.spsolve(A, b), number=1, repeat=101))[50]


def in_petsc(problem: str, build: Path, outer: str) -> float:
    import lafem
    import petsc4py

    options = f"-pc_type lafem -ksp_type {outer} -ksp_rtol 1e-8" + (
        " -ksp_norm_type unpreconditioned" * (outer == "cg")
    )
    petsc4py.init(["", "-dll_append", str(build / "lib/liblafem_petsc.so"), *options.split()])
    from petsc4py import PETSc

    own = lafem.make_problem(problem)
    A = PETSc.Mat().createAIJ(own.shape, csr=(own.indptr, own.indices, own.data))
    x, b = A.createVecs()
    A.getRowSum(b)
    ksp = PETSc.KSP().create()
    ksp.setOperators(A)
    ksp.setFromOptions()
    start = time.perf_counter()
    ksp.solve(b, x)
    seconds = time.perf_counter() - start
    if ksp.getConvergedReason() <= 0:
        sys.exit("PETSc has not converged")
    return seconds


def measure(way: str, problem: str, build: Path) -> float:
    if way == "C++":
        line = [str(build / "bin/lafem"), "solve", "--problem", problem, "--json"]
        result = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
        return float(result["setup_seconds"] + result["solve_seconds"])
    line = [sys.executable, __file__, str(build), "--problem", problem, "--way", way]
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    return float(subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--problem", default="rough:100")
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--way", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.way in ("Python", "small"):
        return print((in_python if given.way == "Python" else small_in_python)(given.problem))
    if given.way:
        return print(in_petsc(given.problem, given.build, given.way.removeprefix("PETSc, ")))

    ways = ["C++", "Python", *(["PETSc, preonly", "PETSc, cg"] if find_spec("petsc4py") else [])]
    turns = [{way: measure(way, given.problem, given.build) for way in ways} for _ in range(given.turns)]
    best = {way: min(turn[way] for turn in turns) for way in ways}
    for way, seconds in best.items():
        print(f"{way:16}{seconds:8.4f} s{seconds / best['C++']:7.3f} of C++")
    for problem in ("laplace7:10", "rough:10"):
        print(f"{problem}, the median of 101 solves from Python: {1e3 * measure('small', problem, given.build):.2f} ms")


if __name__ == "__main__":
    main()
