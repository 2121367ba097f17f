"""Vectors, dense products and files."""

import itertools
import subprocess
import sys

import lafem
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from conftest import error, grid

ROUNDING = {
    "float16": 2.0**-11,
    "bfloat16": 2.0**-8,
    "fixed16": 2.0**-15,
    "float32": 2.0**-24,
    "float64": 2.0**-53,
    "complex_fixed16": 2.0**-15,
    "complex64": 2.0**-24,
    "complex128": 2.0**-53,
}


def numbers(random, shape, dtype):
    return random.uniform(1, 2, shape) + (1j * random.uniform(1, 2, shape) if "complex" in dtype else 0)


@pytest.mark.parametrize("dtype", ROUNDING)
def test_vectors_in_every_format(random, dtype):
    given = numbers(random, 100, dtype)
    x = lafem.Vector(given, dtype)
    stored = np.asarray(x).astype(given.dtype)
    assert (x.dtype, len(x)) == (dtype, 100) and error(stored, given) <= 2 * ROUNDING[dtype]
    sums = 100 * max(2.0**-53, 2.0**-24 * ("fixed" in dtype))
    assert x.dot(x) == pytest.approx(np.vdot(stored, stored), rel=sums) and x.sum() == pytest.approx(
        stored.sum(), rel=sums
    )
    for order in (1, 2, np.inf):
        assert x.norm(order) == pytest.approx(np.linalg.norm(stored, order), rel=max(sums, 2 * ROUNDING[dtype]))

    y = lafem.Vector.zeros(100, dtype)
    y.fill(1)
    y.axpby(x, 2, 3)
    y.component_product(y, x)
    assert error(np.asarray(y), (2 * stored + 3) * stored) <= 8 * ROUNDING[dtype]
    wide = x.astype(given.dtype)
    wide.axpy(x, -1)
    assert wide.norm() == 0


def test_vectors_take_and_give_any_kind(kind):
    y = lafem.Vector(kind.array([1.0, 2.0]))
    operand = kind.array([10.0, 20.0])
    y.axpy(operand)
    assert np.asarray(y).tolist() == [11, 22] and kind.back(operand).tolist() == [10, 20]
    A = lafem.SparseMatrix(sp.diags([2.0, 4.0]))
    for result, expected in ((A @ y, [22, 88]), (lafem.spsolve(A, y), [5.5, 5.5])):
        assert isinstance(result, lafem.Vector) and np.allclose(result, expected, rtol=1e-8, atol=0)
    with pytest.raises(TypeError, match="complex"):
        y.fill(1j)


def test_a_vector_shares_its_memory_by_dlpack():
    y = lafem.Vector([1.0, 2.0])
    shared = (np if y.__dlpack_device__()[0] == 1 else pytest.importorskip("cupy")).from_dlpack(y)
    y.scale(y, 3)
    del y
    assert shared.tolist() == [3, 6]


def test_bfloat16_from_pytorch(pytorch):
    a = pytorch.array([[1.0, 2.0], [3.0, 4.0]]).bfloat16()
    product = lafem.gemm(a, a)
    assert product.dtype == a.dtype and product.tolist() == [[7, 10], [15, 22]]


def apply(op, matrix):
    return {"N": matrix, "T": matrix.T, "C": matrix.conj().T}[op]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
def test_gemm(kind, random, dtype):
    for op_a, op_b, order in itertools.product("NTC", "NC", "CF"):
        a, b, c = (numbers(random, shape, dtype).astype(dtype) for shape in ((5, 7), (7, 4), (5, 4)))
        given = [kind.array(np.array(each, order=order)) for each in (apply(op_a, a), apply(op_b, b), c)]
        result = kind.back(lafem.gemm(*given, alpha=2, beta=3, op_a=op_a, op_b=op_b))
        exact = 2 * a.astype(np.clongdouble) @ b + 3 * c.astype(np.clongdouble)
        assert result.dtype == dtype and error(result, exact) <= 10 * ROUNDING[dtype]
        assert np.array_equal(kind.back(given[2]), c)
    with pytest.raises(ValueError, match="gemm"):
        lafem.gemm(kind.array(a), kind.array(a))


def test_triangles_in_every_mode(kind, random):
    t = numbers(random, (5, 5), "complex") / 10 + np.eye(5)
    for lower, side, op, unit, t_order, b_order in itertools.product(
        (True, False), ("left", "right"), "NTC", (True, False), "CF", "CF"
    ):
        triangle = np.tril(t) if lower else np.triu(t)
        if unit:
            np.fill_diagonal(triangle, 1)
        b = numbers(random, (5, 3) if side == "left" else (3, 5), "complex")
        exact = apply(op, triangle) @ b if side == "left" else b @ apply(op, triangle)
        modes = {"lower": lower, "side": side, "op": op, "unit_diagonal": unit}
        own = kind.array(np.array(t, order=t_order))
        assert (
            error(kind.back(lafem.trmm(own, kind.array(np.array(b, order=b_order)), alpha=2, **modes)), 2 * exact)
            < 1e-15
        )
        assert error(kind.back(lafem.trsm(own, kind.array(np.array(exact, order=b_order)), **modes)), b) < 1e-14


def test_checkpoints(kind, random, tmp_path):
    A, x, X = grid(5, flow=1), numbers(random, 25, "complex"), random.random((3, 2))
    narrow = lafem.Vector(x.real, "fixed16")
    path = tmp_path / "state.lafem"
    lafem.save(path, A=kind.matrix(A), x=kind.array(x), X=kind.array(X), narrow=narrow, **{"time, in ß": 0.25})
    with pytest.raises(TypeError):
        lafem.save(path, A=A, wrong=["text"])
    items = lafem.load(path)
    assert list(items) == ["A", "x", "X", "narrow", "time, in ß"] and items["time, in ß"] == 0.25
    assert (items["A"] != A).nnz == 0 and np.array_equal(items["x"], x) and np.array_equal(items["X"], X)
    assert items["narrow"].dtype == "fixed16" and np.array_equal(items["narrow"], narrow)
    assert [each.name for each in tmp_path.iterdir()] == ["state.lafem"]


def test_the_command_reads_a_checkpoint(tmp_path):
    lafem.save(tmp_path / "a.lafem", A=grid(5), b=grid(5) @ np.arange(25.0))
    subprocess.run(
        [sys.executable, "-m", "lafem", "solve", "a.lafem", "--rhs", "a.lafem", "--out", "x.mtx"],
        cwd=tmp_path,
        check=True,
    )
    assert error(lafem.read(tmp_path / "x.mtx"), np.arange(25.0)) < 25 * 1e-8


def test_files_that_scipy_and_numpy_write(random, tmp_path):
    A = sp.random(30, 30, 0.3, format="csc", rng=random, data_rvs=lambda size: random.normal(size=size))
    scipy.io.hb_write(tmp_path / "a.rua", A)
    assert error(lafem.read(tmp_path / "a.rua").toarray(), A.toarray()) < 1e-15
    entries = A.tocoo()
    np.savetxt(tmp_path / "a.dat", np.c_[entries.row + 1, entries.col + 1, entries.data])
    assert (lafem.read(tmp_path / "a.dat") != A).nnz == 0
    assert lafem.read(tmp_path / "a.dat", sparse=False).shape == (A.nnz, 3)
    with pytest.raises(FileNotFoundError, match="absent"):
        lafem.read(tmp_path / "absent")


@pytest.mark.parametrize("name", ["A.npz", "A.mat", "b.npy"])
def test_the_line_that_converts_a_foreign_file_works(name, tmp_path):
    sp.save_npz(tmp_path / "A.npz", grid(3))
    scipy.io.savemat(tmp_path / "A.mat", {"A": grid(3)})
    np.save(tmp_path / "b.npy", np.arange(3.0))
    with pytest.raises(OSError, match=name[1:]) as failure:
        lafem.read(tmp_path / name)
    subprocess.run([sys.executable, "-c", str(failure.value).split('"')[1]], cwd=tmp_path, check=True)
    if name == "b.npy":
        assert lafem.read(tmp_path / "b.txt").tolist() == [0, 1, 2]
    else:
        assert (lafem.read(tmp_path / "A.mtx") != grid(3)).nnz == 0
