"""Times lafem beside PETSc's field split on a saddle point, or beside hypre's AMS on edge elements.

The system is NAME.mtx with NAME_b.mtx. A saddle point has NAME_fields.txt and the pressure's mass matrix NAME_M.mtx,
which only the peer gets. Edge elements have NAME_G.mtx and NAME_xyz.mtx, which both get. The unknowns are put in
reverse Cuthill-McKee order, which also partitions them for the peer. lafem has a thread on each core; the peer has a
rank on each, and the quickest of its settings. Needs scipy, mpi4py and a petsc4py with hypre, such as conda-forge's.
"""

import argparse
import json
import math
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee


def field_split(method: str, form: str, velocity: str, pressure: str = "jacobi") -> str:
    blocks = f"-fieldsplit_u_pc_type {velocity} -fieldsplit_p_pc_type {pressure}"
    return f"-ksp_type {method} -pc_fieldsplit_schur_fact_type {form} {blocks}"


def boomer(*options: str) -> str:
    common = ("coarsen_type HMIS", "interp_type ext+i", "P_max 4", "no_CF")
    sweeps = ("relax_type_down l1-Gauss-Seidel", "relax_type_up backward-l1-Gauss-Seidel")
    return " -fieldsplit_u_pc_hypre_boomeramg_".join(["hypre", *common, *sweeps, *options])


def ams(cycle: int, aggressive_levels: int) -> str:
    levels = f"10,{aggressive_levels},8,6,4"
    spaces = f"-pc_hypre_ams_amg_alpha_options {levels} -pc_hypre_ams_amg_beta_options {levels}"
    return f"-ksp_type cg -pc_hypre_ams_cycle_type {cycle} {spaces}"


GMRES = "gmres -ksp_gmres_restart 100 -ksp_pc_side right"
GAMG = "gamg -fieldsplit_u_mg_levels_pc_type sor -fieldsplit_u_mg_levels_ksp_max_it 1"
SADDLE_POINT_SETTINGS = [
    field_split(GMRES, form, velocity, pressure)
    for form, pressure in [("upper", "jacobi"), ("upper", "bjacobi"), ("lower", "bjacobi")]
    for velocity in [boomer(), boomer("agg_nl 1"), boomer("strong_threshold 0.5"), GAMG]
]
EDGE_SETTINGS = [ams(cycle, levels) for cycle in (1, 7, 13, 14) for levels in (0, 1)]


class Figures(NamedTuple):
    seconds: float
    setup: float
    iterations: float


def read_system(file: Path) -> dict[str, Any]:
    """By the suffixes of the files, and reordered."""

    def beside(suffix: str) -> Path:
        return file.with_name(file.stem + suffix)

    a = sp.csr_array(scipy.io.mmread(file, spmatrix=False))
    order = reverse_cuthill_mckee(a, symmetric_mode=True)
    system = {"": a[order][:, order], "_b": np.asarray(scipy.io.mmread(beside("_b.mtx"), spmatrix=False))[order]}
    if beside("_G.mtx").exists():
        gradient = sp.csr_array(scipy.io.mmread(beside("_G.mtx"), spmatrix=False))[order]
        _, first_places = np.unique(gradient.indices, return_index=True)
        vertices = gradient.indices[np.sort(first_places)]
        points = np.asarray(scipy.io.mmread(beside("_xyz.mtx"), spmatrix=False))
        return system | {"_G": gradient[:, vertices], "_xyz": points[vertices]}
    is_pressure = np.loadtxt(beside("_fields.txt")) > 0
    pressures = (np.cumsum(is_pressure) - 1)[order][is_pressure[order]]
    mass = sp.csr_array(scipy.io.mmread(beside("_M.mtx"), spmatrix=False))
    return system | {"_M": mass[pressures][:, pressures], "_fields": is_pressure[order][:, None].astype(int)}


def by_lafem(build: Path, folder: Path) -> Figures:
    command = [str(build.resolve() / "bin/lafem"), "solve", "a.mtx", "--rhs", "a_b.mtx", "--backend", "generic"]
    if (folder / "a_G.mtx").exists():
        command += ["--gradient", "a_G.mtx", "--coordinates", "a_xyz.mtx"]
    report = json.loads(subprocess.run([*command, "--json"], cwd=folder, stdout=subprocess.PIPE, check=True).stdout)
    return Figures(report["setup_seconds"] + report["solve_seconds"], report["setup_seconds"], report["iterations"])


def by_petsc(settings: str, folder: Path) -> Figures:
    launcher = [str(Path(sys.prefix, "bin/mpirun")), "-n", str(len(os.sched_getaffinity(0)))]
    program = [sys.executable, str(Path(__file__).with_name("petsc_solve_once.py")), str(folder / "system"), settings]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    run = subprocess.run(launcher + program, env=environment, stdout=subprocess.PIPE, check=False)
    return Figures(*map(float, run.stdout.split())) if run.returncode == 0 else Figures(math.inf, math.inf, 0)


def shown(name: str, figures: Figures, settings: str = "") -> Figures:
    print(
        f"| {name} | {figures.seconds:.2f} | {figures.setup:.2f} | {figures.iterations:.0f} | {settings} |", flush=True
    )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("matrix", type=Path, metavar="NAME.mtx")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()

    system = read_system(arguments.matrix)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "system").write_bytes(pickle.dumps(system))
        for suffix, part in system.items():
            scipy.io.mmwrite(folder / f"a{suffix}.mtx", part, symmetry="general")
        print("| | Seconds | Of those, set-up | Iterations | Settings |\n" + "|---" * 5 + "|")
        trials = EDGE_SETTINGS if "_G" in system else SADDLE_POINT_SETTINGS
        chosen = min(trials, key=lambda settings: shown("a trial", by_petsc(settings, folder), settings))
        turns = [(by_lafem(arguments.build, folder), by_petsc(chosen, folder)) for _ in range(arguments.turns)]
    ours = shown("lafem", min(turn[0] for turn in turns))
    theirs = shown("peer", min(turn[1] for turn in turns), chosen)
    print(f"\nThe peer takes {theirs.seconds / ours.seconds:.2f} times as long as lafem.")


if __name__ == "__main__":
    main()
