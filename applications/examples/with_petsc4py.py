"""A petsc4py program that knows nothing of lafem: diffusion in a cube, with a coefficient that jumps.

    mpiexec -n 2 python3 with_petsc4py.py -pc_type gamg
    mpiexec -n 2 python3 with_petsc4py.py -dll_append build/lib/liblafem_petsc.so -pc_type lafem

Both print the same answer. With `-ksp_type preonly`, lafem chooses the Krylov method too.
"""

import sys
from itertools import product

import petsc4py

petsc4py.init(sys.argv)
from petsc4py import PETSc

n = PETSc.Options().getInt("n", 16)
grid = PETSc.DMDA().create([n, n, n], stencil_width=1)
A = grid.createMatrix()
row, column = PETSc.Mat.Stencil(), PETSc.Mat.Stencil()
for point in product(*(range(*span) for span in grid.getRanges())):
    row.index = point
    for axis, step in product(range(3), (-1, 1)):
        column.index = neighbour = tuple(place + step * (own == axis) for own, place in enumerate(point))
        conductivity = 100.0 if point[0] + neighbour[0] < n else 1.0
        A.setValueStencil(row, row, conductivity, addv=True)
        if 0 <= neighbour[axis] < n:
            A.setValueStencil(row, column, -conductivity, addv=True)
A.assemble()

x, b = A.createVecs()
b.set(1)
ksp = PETSc.KSP().create()
ksp.setOperators(A)
ksp.setType("cg")
ksp.setTolerances(rtol=1e-11)
ksp.setFromOptions()
ksp.solve(b, x)

PETSc.Sys.Print(f"{ksp.getIterationNumber()} iterations with {ksp.getPC().getType()}")
PETSc.Sys.Print(f"answer: the largest temperature is {x.max()[1]:.6f}, and the mean {x.sum() / n**3:.6f}")
sys.exit(0 if ksp.getConvergedReason() > 0 else 1)
