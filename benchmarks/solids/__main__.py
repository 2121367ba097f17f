"""Times lafem's multigrid beside PETSc's GAMG and hypre's BoomerAMG on a solid, given as NAME.mtx and NAME_xyz.mtx.

All get the coordinates, and the nodes in reverse Cuthill-McKee order, which also partitions them for the peers. lafem
has a thread on each core and no options; a peer has a rank on each, and the quickest of its settings. Needs scipy,
mpi4py and a petsc4py with hypre, such as conda-forge's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee

GAMG = "-pc_type gamg -pc_gamg_esteig_ksp_type cg "
ONE_STEP = "-mg_levels_ksp_max_it 1 "


def hypre(*options: str) -> str:
    common = (
        "coarsen_type HMIS",
        "interp_type ext+i",
        "P_max 4",
        "no_CF",
        "relax_type_down l1-Gauss-Seidel",
        "relax_type_up backward-l1-Gauss-Seidel",
    )
    return " -pc_hypre_boomeramg_".join(["-pc_type hypre", *common, *options])


WITH_MODES = (
    "nodal_coarsen 4",
    "nodal_coarsen_diag 1",
    "vec_interp_variant 2",
    "relax_type_coarse l1scaled-SOR/Jacobi",
)
SETTINGS = {
    "GAMG": [
        GAMG,
        GAMG + ONE_STEP,
        GAMG + ONE_STEP + "-mg_levels_pc_type pbjacobi",
        GAMG + ONE_STEP + "-mg_levels_pc_type sor",
        GAMG + ONE_STEP + "-mg_levels_pc_type sor -pc_gamg_aggressive_square_graph 0",
        GAMG + ONE_STEP + "-mg_levels_pc_type sor -pc_gamg_aggressive_coarsening 0",
        GAMG + ONE_STEP + "-mg_levels_pc_type sor -pc_gamg_threshold 0.04",
        GAMG + ONE_STEP + "-mg_levels_pc_type sor -mg_levels_ksp_type richardson",
    ],
    "hypre": [
        hypre(*WITH_MODES, "vec_interp_qmax 2"),
        hypre(*WITH_MODES, "vec_interp_qmax 4"),
        hypre(),
        hypre("strong_threshold 0.5"),
        hypre("agg_nl 1"),
    ],
}
PETSC_MATRIX_CLASS = 1211216


@dataclass
class Figures:
    setup: float
    solve: float
    iterations: float
    mib: float

    @property
    def seconds(self) -> float:
        return self.setup + self.solve


def write_inputs(matrix_file: Path, folder: Path) -> None:
    """Writes the reordered system in the formats of both sides."""
    a = sp.csr_array(scipy.io.mmread(matrix_file, spmatrix=False))
    points = np.asarray(scipy.io.mmread(matrix_file.with_name(matrix_file.stem + "_xyz.mtx"), spmatrix=False))
    size = points.shape[1]
    nodes = reverse_cuthill_mckee(a[::size, ::size], symmetric_mode=True)
    order = (nodes[:, None] * size + np.arange(size)).ravel()
    a = a[order][:, order].sorted_indices()
    scipy.io.mmwrite(folder / "a.mtx", a, symmetry="general")
    scipy.io.mmwrite(folder / "xyz.mtx", points[nodes])
    np.save(folder / "xyz.npy", points[nodes])
    with open(folder / "a.petsc", "wb") as file:
        np.concatenate([[PETSC_MATRIX_CLASS, *a.shape, a.nnz], np.diff(a.indptr), a.indices]).astype(">i4").tofile(file)
        a.data.astype(">f8").tofile(file)


def measure(command: list[str | Path], **environment: str) -> Figures:
    output = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Figures(*map(float, output.split()))


def by_lafem(build: Path, folder: Path) -> Figures:
    return measure([build / "bin/lafem_solve_once", folder / "a.mtx", folder / "xyz.mtx"], LAFEM_BACKEND="generic")


def by_petsc(settings: str, folder: Path) -> Figures:
    launcher: list[str | Path] = [Path(sys.prefix, "bin/mpirun"), "-n", str(len(os.sched_getaffinity(0)))]
    program = Path(__file__).with_name("petsc_solve_once.py")
    files = [folder / "a.petsc", folder / "xyz.npy"]
    return measure([*launcher, sys.executable, program, *files, settings], OMP_NUM_THREADS="1")


def print_row(name: str, figures: Figures, settings: str = "") -> None:
    times = f"{figures.setup:.2f} + {figures.solve:.2f}"
    print(f"| {name} | {times} | {figures.iterations:.0f} | {figures.mib:.0f} | {settings} |", flush=True)


def quickest_settings(peer: str, folder: Path) -> str:
    seconds = {}
    for settings in SETTINGS[peer]:
        try:
            figures = by_petsc(settings, folder)
        except subprocess.CalledProcessError:
            print(f"| {peer}, a trial | crashed | | | {settings} |")
            continue
        print_row(f"{peer}, a trial", figures, settings)
        seconds[settings] = figures.seconds
    return min(seconds, key=seconds.__getitem__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("matrix", type=Path, metavar="NAME.mtx")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(arguments.matrix, folder)
        print("| | Set-up and solve, s | Iterations | Peak, MiB | Settings |\n" + "|---" * 5 + "|")
        chosen = {peer: quickest_settings(peer, folder) for peer in SETTINGS}
        turns = [
            {"lafem": by_lafem(arguments.build, folder)} | {peer: by_petsc(chosen[peer], folder) for peer in chosen}
            for _ in range(arguments.turns)
        ]
    best = {side: min((turn[side] for turn in turns), key=lambda figures: figures.seconds) for side in turns[0]}
    for side, figures in best.items():
        print_row(side, figures, chosen.get(side, ""))
    ratio = min(best[peer].seconds for peer in chosen) / best["lafem"].seconds
    print(f"\nThe better peer takes {ratio:.2f} times as long as lafem.")


if __name__ == "__main__":
    main()
