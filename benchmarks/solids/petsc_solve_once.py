"""Usage: mpirun python petsc_solve_once.py MATRIX COORDINATES.npy PETSC_OPTIONS...

Solves a solid in PETSc's binary format by CG, and prints the same figures as lafem_solve_once. A solve that
fails takes an infinite time.
"""

import ctypes
import math
import re
import sys
from pathlib import Path

import numpy as np
from mpi4py import MPI
from petsc4py import PETSc


def resident_mib(key: str) -> float:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def forget_peak_memory() -> None:
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def load_solid(matrix_file: str, coordinates_file: str) -> PETSc.Mat:
    """The matrix has its block size and its rigid-body modes."""
    points = np.load(coordinates_file)
    a = PETSc.Mat().create()
    a.setBlockSize(points.shape[1])
    a.load(PETSc.Viewer().createBinary(matrix_file))
    a.setOption(PETSc.Mat.Option.SPD, True)
    coordinates = a.createVecRight()
    coordinates.setArray(points.ravel()[slice(*a.getOwnershipRange())])
    modes = PETSc.NullSpace().createRigidBody(coordinates)
    if PETSc.Options().getString("pc_type") == "hypre":  # it has the translations from the block size
        modes = PETSc.NullSpace().create(vectors=modes.getVecs()[points.shape[1] :])
    a.setNearNullSpace(modes)
    return a


def main() -> None:
    world = MPI.COMM_WORLD
    PETSc.Options().insertString(
        " ".join(["-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-8 -ksp_max_it 1000", *sys.argv[3:]])
    )
    idle = resident_mib("VmRSS")
    a = load_solid(sys.argv[1], sys.argv[2])
    x, b = a.createVecs()
    b.setArray(np.random.default_rng(world.rank).uniform(-1, 1, b.getLocalSize()))
    solver = PETSc.KSP().create()
    solver.setOperators(a)
    solver.setFromOptions()
    forget_peak_memory()

    world.barrier()
    start = MPI.Wtime()
    solver.setUp()
    set_up = MPI.Wtime()
    solver.solve(b, x)
    solved = MPI.Wtime() if solver.getConvergedReason() > 0 else math.inf
    memory = world.allreduce(resident_mib("VmHWM") - idle)
    if world.rank == 0:
        print(set_up - start, solved - set_up, solver.getIterationNumber(), memory)


if __name__ == "__main__":
    main()
