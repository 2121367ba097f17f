"""Times `lafem solve` beside MKL's PARDISO, on each NAME.mtx of a folder that has a NAME_b.mtx.

Both get the same threads, and are timed from the assembled matrix to the solution. PARDISO is told the kind of the
matrix, and has the quickest of its orderings. Needs PyPI's mkl and scipy.
"""

import argparse
import json
import math
import multiprocessing
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
from numpy.typing import NDArray

import pardiso

# Minimum degree is tried only where nested dissection took less than this; on the others it takes many times as long.
QUICK_SECONDS = 1.5


def read_vector(file: Path) -> NDArray[Any]:
    return np.asarray(scipy.io.mmread(file)).ravel()


@dataclass
class System:
    matrix_file: Path
    rhs_file: Path
    a: sp.csr_matrix
    b: NDArray[Any]

    @staticmethod
    def read(rhs_file: Path) -> "System":
        matrix_file = rhs_file.with_name(rhs_file.name.removesuffix("_b.mtx") + ".mtx")
        a = sp.csr_matrix(scipy.io.mmread(matrix_file))
        return System(matrix_file, rhs_file, a, read_vector(rhs_file).astype(a.dtype))

    def shuffled(self, folder: Path) -> "System":
        """With the unknowns in a random order, written to the folder."""
        order = np.random.default_rng(1).permutation(self.b.size)
        a, b = self.a[order][:, order], self.b[order]
        scipy.io.mmwrite(folder / self.matrix_file.name, a, symmetry="general")
        scipy.io.mmwrite(folder / self.rhs_file.name, b[:, None])
        return System(folder / self.matrix_file.name, folder / self.rhs_file.name, a, b)

    def backward_error(self, x: NDArray[Any]) -> float:
        """The largest |b - A x| / (|b| + |A| max|x|) of a row, in extended precision. No scaling of rows changes it."""
        wide = np.result_type(self.a.dtype, np.longdouble)
        residual = self.b - self.a.astype(wide) @ x.astype(wide)
        return float(np.max(abs(residual) / (abs(self.b) + abs(self.a) @ np.full(x.size, abs(x).max()))))


def solve_by_lafem(command: list[str], system: System) -> tuple[pardiso.Solution, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "x.mtx")
        files = [str(system.matrix_file), "--rhs", str(system.rhs_file), "--out", str(out)]
        arguments = [*command, *files, "--backend", "generic", "--json"]
        report = json.loads(subprocess.run(arguments, stdout=subprocess.PIPE, check=False).stdout)
        x = read_vector(out)
    return pardiso.Solution(x, report["setup_seconds"] + report["solve_seconds"]), report


def solve_by_pardiso(system: System, ordering: pardiso.Ordering) -> pardiso.Solution:
    """In a process of its own, as lafem is; else MKL would find its memory mapped already."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(pardiso.solve, system.a, system.b, pardiso.kind_of(system.a), ordering).result()


def compare(command: list[str], system: System, turns: int) -> float:
    """Prints a row of the table, and returns our time over PARDISO's. Each has the best of its turns."""
    orderings = [pardiso.Ordering.PARALLEL_METIS, pardiso.Ordering.MINIMUM_DEGREE]
    our_seconds = their_seconds = math.inf
    for _ in range(turns):
        ours, report = solve_by_lafem(command, system)
        our_seconds = min(our_seconds, ours.seconds)
        for ordering in orderings:
            theirs = solve_by_pardiso(system, ordering)
            their_seconds = min(their_seconds, theirs.seconds)
            if their_seconds > QUICK_SECONDS:
                break
    difference = abs(ours.x - theirs.x).max() / abs(theirs.x).max()
    print(
        f"| {system.matrix_file.stem} | {our_seconds:.2f} | {their_seconds:.2f} | {our_seconds / their_seconds:.2f} "
        f"| {report['solver']}, {report['preconditioner']}, {report['precision']}, {report['iterations']} "
        f"| {'yes' if report['solved'] else report['status']} | {system.backward_error(ours.x):.0e} "
        f"| {system.backward_error(theirs.x):.0e} | {difference:.0e} |",
        flush=True,
    )
    return our_seconds / their_seconds


def compare_modes(command: list[str], system: System, count: int, turns: int) -> float:
    """The same for the lowest eigenvalues with the mass matrix NAME_M.mtx, beside ARPACK with PARDISO."""
    mass_file = system.matrix_file.with_name(system.matrix_file.stem + "_M.mtx")
    mass = sp.csr_matrix(scipy.io.mmread(mass_file))
    files = [str(system.matrix_file), "--mass", str(mass_file), "--count", str(count)]
    our_seconds = their_seconds = math.inf
    for _ in range(turns):
        arguments = [*command, *files, "--backend", "generic", "--json"]
        report = json.loads(subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout)
        our_seconds = min(our_seconds, report["setup_seconds"] + report["solve_seconds"])
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            theirs = pool.submit(pardiso.lowest_eigenvalues, system.a, mass, count).result()
        their_seconds = min(their_seconds, theirs.seconds)
    print(
        f"| {system.matrix_file.stem} | {our_seconds:.2f} | {their_seconds:.2f} | {our_seconds / their_seconds:.2f} "
        f"| {report['preconditioner']}, {report['iterations']} | {abs(report['eigenvalues'] / theirs.x - 1).max():.0e} |"
    )
    return our_seconds / their_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these systems alone")
    parser.add_argument("--ranks", type=int, default=1, help="run lafem under mpirun")
    parser.add_argument("--precond", default="auto", help="lafem's; by default it has no options")
    parser.add_argument("--shuffle", action="store_true", help="put the unknowns in a random order")
    parser.add_argument("--modes", type=int, metavar="N", help="find so many eigenvalues, with NAME_M.mtx")
    parser.add_argument("--turns", type=int, default=2)
    arguments = parser.parse_args()

    os.environ.setdefault("MKL_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", str(len(os.sched_getaffinity(0)))))
    launcher = ["mpirun", "-n", str(arguments.ranks)] if arguments.ranks > 1 else []
    command = [
        *launcher,
        str(arguments.build / "bin" / "lafem"),
        "eigen" if arguments.modes else "solve",
        "--precond",
        arguments.precond,
    ]
    files = [arguments.folder / f"{name}_b.mtx" for name in arguments.only or []]
    accuracy = ["Values apart"] if arguments.modes else ["Solved", "Backward error", "PARDISO's", "x apart"]
    headings = ["System", "lafem, s", "PARDISO, s", "Ratio", "Method, steps", *accuracy]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    ratios = []
    for file in files or sorted(arguments.folder.glob("*_b.mtx")):
        with tempfile.TemporaryDirectory() as folder:
            system = System.read(file)
            if arguments.modes:
                ratios.append(compare_modes(command, system, arguments.modes, arguments.turns))
            else:
                given = system.shuffled(Path(folder)) if arguments.shuffle else system
                ratios.append(compare(command, given, arguments.turns))
    print(f"\nThe ratio's geometric mean is {statistics.geometric_mean(ratios):.2f}, and its worst {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
