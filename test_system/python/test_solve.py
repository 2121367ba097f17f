"""Each error bound is the condition number, which is below n^2, times the residual's tolerance."""

import pickle

import lafem
import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from conftest import error, grid, needs_direct

N = 30
BOUND = N**2 * 1e-8


@pytest.fixture
def system(random):
    A = grid(N)
    exact = random.uniform(-1, 1, N * N)
    return A, A @ exact, exact


def test_results_come_in_the_callers_kind(kind, system):
    A, b, exact = system
    result = lafem.solve(kind.matrix(A), kind.array(b), precond="amg")
    assert (result.solver, result.preconditioner, result.status) == ("cg", "amg", "converged")
    assert error(kind.back(result.x), exact) < BOUND
    assert len(result.history) == result.iterations + 1 and result.levels[0].rows == N * N


@pytest.mark.parametrize("order", "CF")
def test_columns_in_either_order_and_complex(kind, system, order):
    A, b, exact = system
    factors = np.array([1, 2j, 3 - 1j])
    solver = lafem.Solver(kind.matrix(A))
    for scale in (factors.real + 1, factors):
        result = solver.solve(kind.array(np.array(np.outer(b, scale), order=order)))
        assert error(kind.back(result.x), np.outer(exact, scale)) < BOUND
    assert len(result.columns) == 6


@pytest.mark.parametrize("container", [sp.csr_matrix, sp.csr_array])
@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_every_format_of_scipy(system, container, format):
    A, b, exact = system
    assert error(lafem.spsolve(container(A).asformat(format), b), exact) < BOUND


def test_unusual_arrays(system):
    A, b, exact = system
    wide = A.copy()
    wide.indptr, wide.indices = A.indptr.astype(np.int64), A.indices.astype(np.int64)
    frozen = b.copy()
    frozen.flags.writeable = False
    for matrix in (wide, A.astype(int), A.toarray(), sla.aslinearoperator(A)):
        assert error(lafem.spsolve(matrix, b), exact) < BOUND
    for load in (
        list(b),
        frozen,
        np.repeat(b, 2)[::2],
        b[::-1].copy()[::-1],
        b.astype(">f8"),
        b[:, None],
        sp.csc_array(b[:, None]),
    ):
        assert error(lafem.spsolve(A, load), exact) < BOUND
    assert lafem.spsolve(sp.csr_array((0, 0)), np.zeros(0)).shape == (0,)
    assert lafem.solve(A, np.zeros((N * N, 0))).x.shape == (N * N, 0)


def test_unsorted_and_repeated_entries_stay_as_they_are(kind):
    A = sp.csr_matrix(([1.0, 2, 2, 3, 1], [1, 0, 0, 1, 0], [0, 3, 5]), shape=(2, 2))
    given = A if hasattr(kind, "torch") else kind.matrix(A)
    assert np.allclose(kind.back(lafem.spsolve(given, kind.array([6.0, 7.0]))), [1, 2], rtol=1e-7, atol=0)
    assert given.indices.tolist() == [1, 0, 0, 1, 0]


def test_single_precision(kind, system):
    A, b, exact = system
    narrow = kind.matrix(A.astype(np.float32))
    x = kind.back(lafem.spsolve(narrow, kind.array(b.astype(np.float32))))
    assert x.dtype == np.float32 and error(x, exact) < N**2 * 2.0**-22
    for x in (lafem.spsolve(narrow, kind.array(b), tol=1e-12), lafem.Solver(narrow).solve(kind.array(b), tol=1e-12).x):
        assert error(kind.back(x), exact) < N**2 * 1e-12


def test_limits_of_one_solve_do_not_last(system):
    A, b, exact = system
    solver = lafem.Solver(A, solver="cg", precond="jacobi")
    with pytest.raises(lafem.NotSolved, match="3 iterations") as failure:
        solver.solve(b, max_iter=3)
    assert pickle.loads(pickle.dumps(failure.value)).result.iterations == 3
    assert solver.solve(b, tol=1e-2).iterations < solver.solve(b).iterations
    start = exact.copy()
    assert solver.solve(2 * b, x0=start).converged and np.array_equal(start, exact)


def test_a_tolerance_that_is_given_must_be_met(system):
    A, b, _ = system
    with pytest.raises(lafem.NotSolved) as failure:
        lafem.solve(A, b, tol=1e-20)
    assert failure.value.result.solved and not failure.value.result.converged


def test_refresh_takes_new_values_patterns_and_formats(kind, system):
    A, b, exact = system
    solver = lafem.Solver(kind.matrix(A), precond="amg")
    for matrix, factor in ((2 * A, 2), (A + 0 * A @ A, 1), (1j * A, 1j)):
        solver = lafem.Solver(kind.matrix(A)) if factor == 1j else solver
        solver.refresh(kind.matrix(matrix))
        assert error(kind.back(solver.solve(kind.array(b)).x), exact / factor) < BOUND


def test_side_data_reach_their_preconditioners(random):
    skfem = pytest.importorskip("skfem")
    from skfem.helpers import curl, div, dot
    from skfem.models import elasticity, poisson

    def solved(A, **options):
        exact = random.uniform(-1, 1, A.shape[0])
        result = lafem.solve(A, A @ exact, tol=1e-12, **options)
        assert error(result.x, exact) < 1e-12 * np.linalg.cond(A.toarray()) < 1e-3
        assert not any("unused" in note for note in result.notes)
        return result

    mesh = skfem.MeshTet().refined(2)
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP1()))
    solid = skfem.enforce(elasticity.linear_elasticity().assemble(basis), D=basis.get_dofs(lambda x: x[0] == 0))
    assert solved(solid, precond="amg", coordinates=mesh.p.T, coarse_rows=60).levels[1].rows % 6 == 0

    edges = skfem.Basis(mesh, skfem.ElementTetN0())
    maxwell = skfem.BilinearForm(lambda u, v, _: dot(curl(u), curl(v)) + dot(u, v)).assemble(edges)
    ends = (np.tile(np.arange(edges.N), 2), mesh.edges.ravel())
    gradient = sp.csr_array((np.repeat([-1, 1], edges.N), ends))
    assert solved(maxwell, precond="auxiliary", gradient=gradient, coordinates=mesh.p.T).iterations < 60

    velocity = skfem.Basis(skfem.MeshTri.init_symmetric().refined(3), skfem.ElementVector(skfem.ElementTriP2()))
    pressure = velocity.with_element(skfem.ElementTriP1())
    B = skfem.BilinearForm(lambda u, q, _: div(u) * q).assemble(velocity, pressure)
    stokes = sp.bmat([[poisson.vector_laplace.assemble(velocity), B.T], [B, None]], "csr")
    walls = velocity.mesh.facets_satisfying(lambda x: x[0] < 1, boundaries_only=True)
    stokes = skfem.enforce(stokes, D=velocity.get_dofs(walls).all())
    fields = np.repeat([0, 1], [velocity.N, pressure.N])
    assert (
        solved(stokes, precond="fieldsplit", fields=fields, schur_matrix=poisson.mass.assemble(pressure)).iterations
        < 100
    )


@needs_direct
def test_analysis_and_cost():
    A = grid(N, flow=2).tolil()
    A[0, :] = 0
    A[0, 0] = 1
    analysis = lafem.analyze(A)
    assert (analysis.rows, analysis.identity_rows, analysis.symmetric) == (N * N, 1, False)
    assert lafem.solve(A, np.ones(N * N)).preconditioner == analysis.preconditioner
    cost = lafem.direct_cost(A)
    assert cost.factorization == "LU" and A.nnz < cost.factor_entries < N**4


@pytest.mark.parametrize(
    ("call", "kind_of_error", "text"),
    [
        (lambda A, b: lafem.solve(A, b, tolerance=1), TypeError, "no option 'tolerance'.* max_iter"),
        (lambda A, b: lafem.solve(A, b, precond="mg"), ValueError, "'mg' is none of"),
        (lambda A, b: lafem.solve(A, b, backend="tpu"), ValueError, "'tpu' is none of"),
        (lambda A, b: lafem.solve(A[:5], b[:5]), ValueError, "square"),
        (lambda A, b: lafem.solve(A, b.reshape(N, N, 1)), ValueError, "b has the shape"),
        (lambda A, b: lafem.solve(A, b, x0=b[1:]), ValueError, "x0 has the shape"),
        (lambda A, b: lafem.solve(A, b, x0=1j * b), TypeError, "must be real"),
        (lambda A, b: lafem.solve(A, b.astype(np.longdouble)), TypeError, "float128"),
        (lambda A, b: lafem.solve(A, ["a"] * len(b)), TypeError, "str"),
        (lambda A, b: lafem.solve(A, b * np.nan), lafem.NotSolved, "NaN"),
        (lambda A, b: lafem.solve(A, b, fields=b), ValueError, "whole number"),
        (lambda A, b: lafem.solve(A, b, coordinates=np.ones((3, 300))), ValueError, "2 or 3 columns"),
        pytest.param(
            lambda A, b: lafem.solve(A, b, precond="direct", direct_memory=1e3),
            MemoryError,
            "its limit",
            marks=needs_direct,
        ),
        (lambda A, b: lafem.preconditioner(A - 4 * sp.eye(N * N), precond="jacobi"), np.linalg.LinAlgError, "row 0"),
        (lambda A, b: lafem.solve(sp.csr_array([[1.0, 1], [1, 1]]), [1, 2]), lafem.NotSolved, "singular"),
    ],
)
def test_errors_are_the_usual_kinds(system, call, kind_of_error, text):
    with pytest.raises(kind_of_error, match=text):
        call(*system[:2])


@pytest.mark.parametrize("width", [np.int32, np.int64])
def test_damaged_indices_are_refused(width):
    A = grid(3)
    A.indices = A.indices.astype(width)
    A.indices[-1] = 9 if width is np.int32 else 2**32 + 8
    with pytest.raises(ValueError, match="in row 8 is outside"):
        lafem.SparseMatrix(A)
    A.indices = A.indices[:-1]
    with pytest.raises(ValueError, match="row offsets end at 33"):
        lafem.SparseMatrix(A)
