"""Gradients against those of PyTorch's dense solve. The grids' condition numbers are below 1000."""

import importlib

import lafem
import numpy as np
import pytest
import scipy.sparse as sp
from conftest import error, grid, needs_direct


def with_identity_rows(A):
    keeps = sp.diags((np.arange(A.shape[0]) % 7 > 0) * 1.0)
    return (keeps @ A + 3 * (sp.eye(A.shape[0]) - keeps)).tocsr()


UPPER = sp.triu(grid(16), 1)
CASES = {
    "symmetric": (grid(16), {}, 1),
    "identity rows": (with_identity_rows(grid(16)), {"precond": "amg"}, 1),
    "hermitian": (grid(16) + 0.01j * (UPPER - UPPER.T), {}, 1),
    "complex symmetric": (with_identity_rows(grid(16) + 0.5j * sp.eye(256)), {}, 1),
    "factored flow": (with_identity_rows(grid(16, flow=2)), {"precond": "direct"}, 1),
    "factored complex flow": (grid(16, flow=2) + 0.5j * sp.eye(256), {"precond": "direct"}, 1),
    "flow by multigrid": (grid(16, flow=2), {"precond": "amg"}, 2),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs_direct if "factored" in name else ()) for name in CASES]
)
@pytest.mark.parametrize("shape", [(256,), (256, 2)])
def test_gradients(pytorch, random, monkeypatch, name, shape):
    differentiable = importlib.import_module("lafem.torch")
    matrix, options, expected_set_ups = CASES[name]
    matrix = matrix.tocsr().sorted_indices()
    weights = pytorch.array(random.uniform(-1, 1, shape))
    b = pytorch.array(random.uniform(-1, 1, shape)).requires_grad_()
    values = pytorch.array(matrix.data).requires_grad_()

    def gradients(x):
        return [
            pytorch.back(each) for each in pytorch.torch.autograd.grad((weights * x).abs().square().sum(), (values, b))
        ]

    dense = values.new_zeros(matrix.shape).index_put(
        tuple(pytorch.array(each.astype(np.int64)) for each in matrix.tocoo().coords), values
    )
    expected = gradients(pytorch.torch.linalg.solve(dense, b.to(dense.dtype)))

    set_ups = []
    for kind in ("Solver", "Part"):
        own = getattr(lafem._core, kind)
        monkeypatch.setattr(lafem._core, kind, lambda *given, own=own: set_ups.append(own(*given)) or set_ups[-1])
    solver = differentiable.Solver(pytorch.matrix(matrix), values, tol=1e-12, **options)
    for _ in range(2):
        for found, exact in zip(gradients(solver.solve(b)), expected, strict=True):
            assert error(found, exact) < 2 * 1000 * 1e-12
    parts = [each for each in set_ups if hasattr(each, "kind")]
    assert len(parts or set_ups) == expected_set_ups


def test_the_gradient_reaches_a_sparse_tensor(pytorch):
    A = pytorch.matrix(sp.diags([2.0, 4.0])).requires_grad_()
    importlib.import_module("lafem.torch").solve(A, pytorch.array([1.0, 1.0])).sum().backward()
    assert np.allclose(pytorch.back(A.grad.to_dense()), np.diag([-1 / 4, -1 / 16]), rtol=1e-7, atol=0)
