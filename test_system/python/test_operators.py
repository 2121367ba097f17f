import gc
import weakref

import lafem
import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from conftest import error, grid, needs_direct

EPS = np.finfo(float).eps


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_products(kind, random, dtype):
    A = (sp.random(40, 30, 0.2, rng=random) * (1 + 2j if "complex" in dtype else 1)).astype(dtype)
    own = lafem.SparseMatrix(kind.matrix(A))
    bound = 30 * np.finfo(dtype).eps
    assert own.shape == (40, 30) and own.dtype == dtype
    for x in (random.random(30).astype(dtype), random.random((30, 3)).astype(dtype), random.random(30) * (1 + 1j)):
        assert error(kind.back(own @ kind.array(x)), A @ x) < bound
    y = random.random(40).astype(dtype)
    assert error(kind.back(own.H @ kind.array(y)), A.conj().T @ y) < bound
    assert (
        error(
            lafem.SparseMatrix(2 * own.H @ own - sp.eye(30, dtype=dtype)).to_scipy().toarray(),
            (2 * A.conj().T @ A - sp.eye(30)).toarray(),
        )
        < bound
    )
    with pytest.raises(ValueError, match="40 x 30, but x has 40"):
        own @ kind.array(y)


def test_arrays_in_place_are_shared_and_kept_alive(kind):
    if hasattr(kind, "jax"):
        pytest.skip("JAX has no matrices that lafem takes")
    A = kind.matrix(grid(4))
    values = A.values() if hasattr(kind, "torch") else A.data
    own = lafem.SparseMatrix(A, backend="cuda" if "cuda" in str(getattr(values, "device", "")).lower() else "generic")
    combination = own + own
    values *= 3
    del A, values, own
    gc.collect()
    litter = [kind.array(np.zeros(64)) for _ in range(100)]
    assert np.array_equal(kind.back(combination @ kind.array(np.ones(16))), 6 * grid(4) @ np.ones(16)) and litter


def test_arrays_are_let_go():
    A = grid(20)
    values = weakref.ref(A.data if A.data.base is None else A.data.base)
    solver = lafem.Solver(A, backend="generic", progress=lambda *_: None)
    solver.solve(np.ones(400))
    del A
    assert values() is not None
    del solver
    assert values() is None


def test_any_object_with_dlpack():
    class Bare:
        def __dlpack__(self, **keywords):
            return np.arange(4.0).__dlpack__(**keywords)

        def __dlpack_device__(self):
            return (1, 0)

    assert np.array_equal(lafem.SparseMatrix(2 * sp.eye(4)) @ Bare(), [0, 2, 4, 6])


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_work_is_ordered_with_the_callers_stream(library):
    """A long kernel delays the input on a stream that nothing else waits for, and the input is then overwritten."""
    xp = pytest.importorskip(library)
    if not lafem.describe_backend().startswith("GPU"):
        pytest.skip("there is no GPU")
    A = lafem.SparseMatrix(2 * sp.eye(1 << 20))
    where = {"device": "cuda"} if library == "torch" else {}
    stream = xp.cuda.Stream() if library == "torch" else xp.cuda.Stream(non_blocking=True)
    for _ in range(3):
        with xp.cuda.stream(stream) if library == "torch" else stream:
            x = xp.zeros(1 << 20, dtype=xp.float64, **where)
            ones = xp.ones((4096, 4096), dtype=xp.float64, **where)
            x += (ones @ ones @ ones)[0, 0]
            y = A @ x
            x *= 0
            total = y.sum()
            stream.synchronize()
        assert float(total) == 2.0 * 4096**2 * (1 << 20)


@pytest.mark.parametrize(
    "name", ["jacobi", "block-jacobi", "chebyshev", "ilu0", "ilu", "amg", pytest.param("direct", marks=needs_direct)]
)
def test_parts_speed_up_scipy(name, random):
    A = grid(40) + sp.diags(random.uniform(0, 30, 1600) ** 2 * (random.random(1600) < 0.05))
    b = random.random(1600)
    M = lafem.preconditioner(
        A, precond=name, precision="double", **({"block_size": 2} if name == "block-jacobi" else {})
    )
    counts = []
    for each in (None, M):
        steps = []
        x, info = sla.gmres(A, b, M=each, rtol=1e-10, restart=500, callback=steps.append, callback_type="pr_norm")
        counts.append(len(steps))
    assert info == 0 and M.kind == name and counts[1] < 0.7 * counts[0]
    assert np.linalg.norm(A @ x - b) <= 1e-10 * np.linalg.norm(b)


def test_a_part_in_cupys_cg():
    cupy = pytest.importorskip("cupy")
    from cupyx.scipy import sparse
    from cupyx.scipy.sparse import linalg

    A = sparse.csr_matrix(grid(100))
    steps = []
    x, info = linalg.cg(
        A, A @ cupy.ones(10000), M=lafem.preconditioner(A, precond="amg"), rtol=1e-9, callback=steps.append
    )
    assert info == 0 and len(steps) < 30 and error(x.get(), np.ones(10000)) < 1e4 * 1e-9


@needs_direct
def test_combinations_against_dense_algebra(random):
    A, P = grid(5, flow=1), sp.random(25, 4, 0.9, rng=random)
    dense, x = A.toarray(), random.random(25)
    jacobi = lafem.preconditioner(A, precond="jacobi")
    coarse = lafem.precond.on_subspace(P, lafem.preconditioner(P.T @ A @ P, precond="direct"))
    D, C = np.diag(1 / dense.diagonal()), P @ np.linalg.inv(P.T @ dense @ P) @ P.T
    bound = 1e3 * EPS
    assert error((jacobi + coarse) @ x, (D + C) @ x) < bound
    assert error(coarse.H @ x, C.T @ x) < bound
    assert error(lafem.precond.in_turn(A, [jacobi, coarse]) @ x, (D + C - C @ dense @ D) @ x) < bound

    blocks, both = [[A, P], [P.T, None]], random.random(29)
    assert error(lafem.block_operator(blocks) @ both, sp.bmat(blocks) @ both) < bound
    assert error(lafem.precond.block_diagonal([jacobi, -sp.eye(4)]) @ both, np.r_[D @ both[:25], -both[25:]]) < bound
    upper = lafem.precond.block_triangular(blocks, [jacobi, sp.eye(4)], lower=False)
    assert error(upper @ both, np.r_[D @ (both[:25] - P @ both[25:]), both[25:]]) < bound

    jacobi.refresh(2 * A)
    assert error((-jacobi) @ x, -D @ x / 2) < bound
    result = lafem.solve(A, A @ x, precond=jacobi + coarse)
    assert result.preconditioner == "user" and error(result.x, x) < 25 * 1e-8


def test_functions_as_operators(kind):
    A = grid(12)
    own = lafem.SparseMatrix(kind.matrix(A))

    def product(x):
        kind.back(x)
        return own @ x

    free = lafem.FunctionOperator(A.shape, product, diagonal=A.diagonal(), like=kind.array([0.0]))
    result = lafem.solve(free, kind.array(A @ np.ones(144)), precond="jacobi")
    assert error(kind.back(result.x), np.ones(144)) < 144 * 1e-8


def test_an_exception_in_a_function_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        lafem.solve(lafem.FunctionOperator((3, 3), lambda _: 1 / 0), np.ones(3))
    with pytest.raises(ValueError, match="2"):
        lafem.solve(lafem.FunctionOperator((3, 3), lambda x: x[1:]), np.ones(3))


def grid_eigenvalues(n):
    line = 2 - 2 * np.cos(np.pi * np.arange(1, n + 1) / (n + 1))
    return np.sort((line[:, None] + line).ravel())


@needs_direct
def test_eigenvalues_near_a_shift(kind):
    exact = grid_eigenvalues(20)
    back = np.asarray if hasattr(kind, "jax") else kind.back
    near = back(lafem.eigsh(kind.matrix(grid(20)), k=2, sigma=1.0, which="LM", return_eigenvectors=False))
    assert error(near, np.sort(exact[np.argsort(abs(exact - 1))[:2]])) < 1e-8


def test_eigenvalues(kind):
    n = 20
    exact = grid_eigenvalues(n)
    A = kind.matrix(grid(n))
    back = np.asarray if hasattr(kind, "jax") else kind.back
    w, v = map(back, lafem.eigsh(A, k=3))
    assert error(w, exact[:3]) < 1e-8 and error(grid(n) @ v, v * w) < 1e-7

    solver = lafem.EigenSolver(A, 3, M=sp.eye(n * n))
    solver.refresh(A, M=4 * sp.eye(n * n))
    assert error(back(solver.solve().values), exact[:3] / 4) < 1e-8
    with pytest.raises(ValueError, match="lowest"):
        lafem.eigsh(A, which="LM")
    with pytest.raises(lafem.NotSolved):
        lafem.eigsh(A, max_iter=1, precond="none")
