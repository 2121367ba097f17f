"""The tests run on the backend that LAFEM_BACKEND names, with each library of arrays that is installed."""

import os

import numpy as np
import pytest
import scipy.sparse as sp


def has_direct_solver(ranks=1):
    """CTest passes on what the build has found."""
    return os.environ.get("LAFEM_HAS_MUMPS" if ranks == 1 else "LAFEM_HAS_PARALLEL_MUMPS") != "OFF"


needs_direct = pytest.mark.skipif(not has_direct_solver(), reason="lafem was built without a direct solver")


class NumPy:
    def array(self, data):
        return np.array(data)

    def matrix(self, A):
        return A.tocsr(copy=True)

    def back(self, result):
        assert type(result) is np.ndarray
        return result


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")

    def array(self, data):
        return self.cupy.array(data)

    def matrix(self, A):
        return pytest.importorskip("cupyx.scipy.sparse").csr_matrix(A.tocsr())

    def back(self, result):
        assert type(result) is self.cupy.ndarray
        return result.get()


class PyTorch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch")
        if device == "cuda" and not self.torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        self.device = device

    def array(self, data):
        return self.torch.from_numpy(np.array(data)).to(self.device)

    def matrix(self, A):
        A = A.tocsr()
        indices = [self.array(each.astype(np.int64)) for each in (A.indptr, A.indices)]
        return self.torch.sparse_csr_tensor(*indices, self.array(A.data), A.shape, check_invariants=True)

    def back(self, result):
        assert type(result) is self.torch.Tensor and result.device.type == self.device
        return result.detach().cpu().numpy()


class Jax(NumPy):
    """It stands for any library that lafem knows only by DLPack."""

    def __init__(self):
        self.jax = pytest.importorskip("jax")
        self.jax.config.update("jax_enable_x64", True)

    def array(self, data):
        return self.jax.numpy.array(data)

    def back(self, result):
        assert isinstance(result, self.jax.Array) and result.device == self.jax.devices()[0]
        return np.asarray(result)


KINDS = {
    "numpy": NumPy,
    "cupy": CuPy,
    "torch": lambda: PyTorch("cpu"),
    "torch_cuda": lambda: PyTorch("cuda"),
    "jax": Jax,
}


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]()


@pytest.fixture(params=["torch", "torch_cuda"])
def pytorch(request):
    return KINDS[request.param]()


@pytest.fixture
def random():
    return np.random.default_rng(7)


def grid(n, flow=0.0):
    """Five points on n x n, with upwinded flow along one axis. Without flow its condition number is below n^2."""
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n))
    return sp.kronsum(line + flow * sp.diags([-1.0, 1.0], [-1, 0], shape=(n, n)), line).tocsr()


def error(x, exact):
    assert x.shape == exact.shape
    return np.linalg.norm(x - exact) / np.linalg.norm(exact)
