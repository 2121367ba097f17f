"""Usage: mpirun python petsc_solve_once.py SYSTEM PETSC_OPTIONS

Solves a system that __main__ has stored, and prints the seconds in all, those of the set-up, and the iterations. A
solve that fails takes an infinite time.
"""

import math
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from mpi4py import MPI
from petsc4py import PETSc

WORLD = MPI.COMM_WORLD


def own_share(size: int) -> range:
    return range(size * WORLD.rank // WORLD.size, size * (WORLD.rank + 1) // WORLD.size)


def distributed(a: sp.csr_array, rows: range, columns: range) -> PETSc.Mat:
    own = a[rows.start : rows.stop].sorted_indices()
    arrays = own.indptr.astype(PETSc.IntType), own.indices.astype(PETSc.IntType), own.data
    return PETSc.Mat().createAIJ(((len(rows), a.shape[0]), (len(columns), a.shape[1])), csr=arrays)


def split_fields(preconditioner: PETSc.PC, system: dict[str, Any], rows: range) -> None:
    """The Schur complement is near minus the mass matrix."""
    is_pressure = system["_fields"].ravel() > 0
    own = np.array(rows, PETSc.IntType)
    fields = [("u", own[~is_pressure[own]]), ("p", own[is_pressure[own]])]
    pressures = range(is_pressure[: rows.start].sum(), is_pressure[: rows.stop].sum())
    preconditioner.setType("fieldsplit")
    preconditioner.setFieldSplitIS(*((name, PETSc.IS().createGeneral(members)) for name, members in fields))
    preconditioner.setFieldSplitType(PETSc.PC.CompositeType.SCHUR)
    mass = distributed(-system["_M"], pressures, pressures)
    preconditioner.setFieldSplitSchurPreType(PETSc.PC.FieldSplitSchurPreType.USER, mass)
    PETSc.Options().insertString("-fieldsplit_u_ksp_type preonly -fieldsplit_p_ksp_type preonly")


def describe_edges(preconditioner: PETSc.PC, system: dict[str, Any], rows: range) -> None:
    vertices = own_share(system["_G"].shape[1])
    preconditioner.setType("hypre")
    preconditioner.setHYPREType("ams")
    preconditioner.setHYPREDiscreteGradient(distributed(system["_G"], rows, vertices))
    preconditioner.setCoordinates(system["_xyz"][vertices.start : vertices.stop])


def main() -> None:
    system = pickle.loads(Path(sys.argv[1]).read_bytes())
    PETSc.Options().insertString(f"-ksp_norm_type unpreconditioned -ksp_rtol 1e-8 -ksp_max_it 500 {sys.argv[2]}")
    rows = own_share(system[""].shape[0])
    a = distributed(system[""], rows, rows)
    x, b = a.createVecs()
    b.setArray(system["_b"][rows.start : rows.stop].ravel())
    solver = PETSc.KSP().create()
    solver.setOperators(a)
    (describe_edges if "_G" in system else split_fields)(solver.getPC(), system, rows)
    solver.setFromOptions()

    WORLD.barrier()
    start = MPI.Wtime()
    solver.setUp()
    solver.setUpOnBlocks()
    set_up = MPI.Wtime()
    solver.solve(b, x)
    solved = MPI.Wtime() if solver.getConvergedReason() > 0 else math.inf
    if WORLD.rank == 0:
        print(solved - start, set_up - start, solver.getIterationNumber())


if __name__ == "__main__":
    main()
