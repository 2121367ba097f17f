"""Usage: mpirun python petsc_once.py REQUEST

Solves the system that `petsc_side` has written, with the hints that lie beside it. Prints the figures as JSON.
"""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray
from petsc4py import PETSc

from worker import Meter, Rows, read_request, read_rows

WORLD = MPI.COMM_WORLD


def take_own_core() -> None:
    """Ranks wait by spinning, so two that share a core would stall each other."""
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) == WORLD.size:
        os.sched_setaffinity(0, {allowed[WORLD.rank]})


def own_share(size: int, block_size: int = 1) -> range:
    first, last = (size // block_size * rank // WORLD.size * block_size for rank in (WORLD.rank, WORLD.rank + 1))
    return range(first, last)


def distributed(own: Rows, own_columns: int, block_size: int = 1) -> PETSc.Mat:
    arrays = own.offsets.astype(PETSc.IntType), own.columns.astype(PETSc.IntType), np.ascontiguousarray(own.values)
    sizes = (own.offsets.size - 1, PETSc.DETERMINE), (own_columns, PETSc.DETERMINE)
    return PETSc.Mat().createAIJ(sizes, bsize=block_size, csr=arrays)


def add_rigid_body_modes(a: PETSc.Mat, own_points: NDArray[Any]) -> None:
    coordinates = a.createVecRight()
    coordinates.setArray(own_points.ravel())
    modes = PETSc.NullSpace().createRigidBody(coordinates)
    if PETSc.Options().getString("pc_type") == "hypre":  # it has the translations from the block size
        modes = PETSc.NullSpace().create(vectors=modes.getVecs()[own_points.shape[1] :])
    a.setNearNullSpace(modes)


def split_fields(preconditioner: PETSc.PC, folder: Path, rows: range, uses_mass: bool) -> None:
    """The last field holds the multipliers. Their Schur complement is near minus their mass matrix."""
    fields = np.load(folder / "fields.npy")
    is_last = fields == fields.max()
    own = np.arange(rows.start, rows.stop, dtype=PETSc.IntType)
    members = {"u": own[~is_last[own]], "p": own[is_last[own]]}
    preconditioner.setType("fieldsplit")
    preconditioner.setFieldSplitIS(*((name, PETSc.IS().createGeneral(each)) for name, each in members.items()))
    preconditioner.setFieldSplitType(PETSc.PC.CompositeType.SCHUR)
    if uses_mass:
        multipliers = range(is_last[: rows.start].sum(), is_last[: rows.stop].sum())
        mass = distributed(read_rows(folder / "mass", multipliers), len(multipliers))
        mass.scale(-1)
        preconditioner.setFieldSplitSchurPreType(PETSc.PC.FieldSplitSchurPreType.USER, mass)


def describe_edges(preconditioner: PETSc.PC, folder: Path, rows: range) -> None:
    points = np.load(folder / "coordinates.npy")
    vertices = own_share(len(points))
    preconditioner.setType("hypre")
    preconditioner.setHYPREType("ams")
    preconditioner.setHYPREDiscreteGradient(distributed(read_rows(folder / "gradient", rows), len(vertices)))
    preconditioner.setCoordinates(np.ascontiguousarray(points[vertices.start : vertices.stop]))


class Presb:
    """The preconditioner [K -M; M K + 2 M] for the real form [K -M; M K] of K + i M (Axelsson and Kucherov, 2000).

    It takes two solves with K + M, for each of which one cycle of `inner` stands. PETSc calls the methods.
    """

    def __init__(self, inner: PETSc.PC, imaginary: PETSc.Mat) -> None:
        self.inner, self.imaginary = inner, imaginary
        self.load, self.total, self.second = (imaginary.createVecRight() for _ in range(3))

    def setUp(self, _: PETSc.PC) -> None:
        self.inner.setUp()

    def apply(self, _: PETSc.PC, residual: PETSc.Vec, correction: PETSc.Vec) -> None:
        f, g = np.split(residual.array_r, 2)
        self.load.setArray(f + g)
        self.inner.apply(self.load, self.total)
        self.imaginary.mult(self.total, self.load)
        self.load.setArray(g - self.load.array_r)
        self.inner.apply(self.load, self.second)
        correction.setArray(np.concatenate([self.total.array_r - self.second.array_r, self.second.array_r]))


def describe_complex_edges(solver: PETSc.KSP, folder: Path, rows: range) -> None:
    """hypre is real, so each rank holds the real parts of its unknowns and then their imaginary parts."""
    own = read_rows(folder / "a", rows)

    def part(values: NDArray[Any]) -> PETSc.Mat:
        is_stored = values != 0
        offsets = np.concatenate([[0], np.cumsum(is_stored)])[own.offsets]
        return distributed(Rows(offsets, own.columns[is_stored], values[is_stored]), len(rows))

    real, imaginary = part(own.values.real), part(own.values.imag)
    solver.setOperators(PETSc.Mat().createNest([[real, part(-own.values.imag)], [imaginary, real]]))
    inner = PETSc.PC().create()
    inner.setOperators(part(own.values.real + own.values.imag))
    describe_edges(inner, folder, rows)
    inner.setFromOptions()
    solver.getPC().setType("python")
    solver.getPC().setPythonContext(Presb(inner, imaginary))


def load(request: dict[str, Any]) -> tuple[PETSc.KSP, NDArray[Any]]:
    """Returns the solver, which is not set up, and this rank's part of the right-hand side."""
    folder = Path(request["folder"])
    b = np.load(folder / "b.npy")
    has_edges = (folder / "gradient.values.npy").exists()
    points = np.load(file) if (file := folder / "coordinates.npy").exists() and not has_edges else None
    block_size = 1 if points is None else points.shape[1]
    rows = own_share(b.size, block_size)
    solver = PETSc.KSP().create()
    if np.iscomplexobj(b):
        describe_complex_edges(solver, folder, rows)
    else:
        a = distributed(read_rows(folder / "a", rows), len(rows), block_size)
        if request["is_definite"]:
            a.setOption(PETSc.Mat.Option.SPD, True)
        solver.setOperators(a)
        if has_edges:
            describe_edges(solver.getPC(), folder, rows)
        elif points is not None:
            add_rigid_body_modes(a, points[rows.start // block_size : rows.stop // block_size])
        elif (folder / "fields.npy").exists():
            split_fields(solver.getPC(), folder, rows, request["uses_mass"])
    solver.setFromOptions()
    return solver, b[rows.start : rows.stop].copy()


def main() -> None:
    request = read_request()
    take_own_core()
    PETSc.Options().insertString(request["options"])
    meter = Meter()
    solver, own_b = load(request)
    is_complex = np.iscomplexobj(own_b)
    b = PETSc.Vec().createWithArray(np.concatenate([own_b.real, own_b.imag]) if is_complex else own_b)
    x = b.duplicate()
    meter.forget_peak_memory()

    WORLD.barrier()
    meter.start(request["limit"])
    solver.setUp()
    solver.setUpOnBlocks()
    meter.end_setup()
    solver.solve(b, x)
    figures = meter.stop()

    own_x = x.array_r[: own_b.size] + 1j * x.array_r[own_b.size :] if is_complex else x.array_r
    np.save(Path(request["folder"], f"x.{WORLD.rank}.npy"), own_x)
    figures["mib"] = WORLD.allreduce(figures["mib"])
    figures["iterations"] = solver.getIterationNumber()
    figures["failure"] = "" if solver.getConvergedReason() > 0 else "did not converge"
    if WORLD.rank == 0:
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
