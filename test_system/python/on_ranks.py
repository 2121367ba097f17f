"""Each rank builds the whole problem, and checks its own share against SciPy."""

import lafem
import numpy as np
import pytest
import scipy.sparse as sp
from conftest import grid, has_direct_solver
from mpi4py import MPI

n = 40
A = grid(n)
exact = np.random.default_rng(1).uniform(-1, 1, n * n)

for comm in (MPI.COMM_WORLD, MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank % 2)):
    starts = np.linspace(0, 1, comm.size + 1) ** 2 * n * n // 2 * 2
    own = slice(int(starts[comm.rank]), int(starts[comm.rank + 1]))
    b = (A @ exact)[own]

    def is_close(x, whole, own=own):
        return np.linalg.norm(x - whole[own]) < n**2 * 1e-8 * np.linalg.norm(whole)

    solver = lafem.Solver(A[own], comm=comm, precond="amg")
    result = solver.solve(b)
    assert is_close(result.x, exact) and result.iterations < 30 and result.levels[0].rows == n * n
    solver.refresh(2 * A[own])
    assert is_close(solver.solve(1j * b).x, 0.5j * exact)

    matrix = lafem.SparseMatrix(A[own], comm=comm)
    assert np.allclose(matrix @ exact[own], b, rtol=0, atol=1e-14)
    assert lafem.Vector(exact[own], comm=comm).norm() == pytest.approx(np.linalg.norm(exact), rel=1e-14)

    pairs = sp.kron(sp.eye(n * n // 2), np.ones((2, 1)), format="csr")
    P = lafem.SparseMatrix(pairs[own], comm=comm, own_columns=len(b) // 2)
    if has_direct_solver(comm.size):
        coarse = lafem.preconditioner(lafem.SparseMatrix(P.H @ matrix @ P), precond="direct")
        two_levels = lafem.preconditioner(matrix, precond="jacobi") + lafem.precond.on_subspace(P, coarse)
        result = lafem.solve(matrix, b, precond=two_levels)
        assert is_close(result.x, exact) and result.iterations < 40

    lowest = lafem.eigsh(A[own], k=1, comm=comm, return_eigenvectors=False)
    assert lowest[0] == pytest.approx(4 - 4 * np.cos(np.pi / (n + 1)), rel=1e-8)

    with pytest.raises(ValueError, match="entries"):
        solver.solve(b[1:] if comm.rank == comm.size - 1 else b)
    if comm.size > 1:
        with pytest.raises(ValueError, match="its own rows"):
            lafem.solve(A, exact, comm=comm)
