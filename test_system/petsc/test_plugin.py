"""The plug-in through petsc4py, on any number of ranks. Error bounds are the condition number, below n^2, times the
residual's tolerance."""

import ctypes
import os
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import petsc4py
import scipy.sparse as sp

petsc4py.init(sys.argv)
from petsc4py import PETSc

WORLD = PETSc.COMM_WORLD
Reason = PETSc.KSP.ConvergedReason
ZERO_PIVOT, OUT_OF_MEMORY, INCONSISTENT_RHS, SUBPC_ERROR = 2, 3, 5, 6  # of PCFailedReason, which petsc4py lacks
N = 40

# CTest passes on what the build has found.
HAS_DIRECT = os.environ.get("LAFEM_HAS_MUMPS" if WORLD.size == 1 else "LAFEM_HAS_PARALLEL_MUMPS") != "OFF"
NO_DIRECT = "lafem was built without a direct solver for so many ranks"


def grid(flow=0.0, ends=2.0):
    line = sp.diags([-1.0, np.r_[ends, np.full(N - 2, 2.0), ends], -1.0], [-1, 0, 1], shape=(N, N))
    return sp.kronsum(line + flow * sp.diags([-1.0, 1.0], [-1, 0], shape=(N, N)), line).tocsr()


def truss():
    """Bars between neighbours on a strip, with soft supports at one end; and the nodes."""
    nodes = np.array([(i, j) for i in range(120) for j in range(12)], float)
    K = sp.diags(np.repeat(nodes[:, 0] == 0, 2) * 1.0)
    for step in ((1, 0), (0, 1), (1, 1), (1, -1)):
        ends = nodes + step
        first = np.flatnonzero((ends[:, 0] < 120) & (ends[:, 1] >= 0) & (ends[:, 1] < 12))
        every = sp.eye(len(nodes), format="csr")
        stretch = sp.kron(every[first + 12 * step[0] + step[1]] - every[first], [step])
        K = K + stretch.T @ stretch
    return K.tocsr(), nodes


def distributed(whole, block_size=1, kind="aij"):
    A = PETSc.Mat().createAIJ(whole.shape, bsize=block_size, nnz=(40, 40))
    own = whole[slice(*A.getOwnershipRange())]
    A.setValuesCSR(own.indptr, own.indices, own.data)
    A.assemble()
    if kind == "sbaij":
        A.setOption(PETSc.Mat.Option.SYMMETRIC, True)
    return A.convert(kind)


def share(A, whole):
    x = A.createVecLeft()
    x.array[:] = whole[slice(*A.getOwnershipRange())]
    return x


def make_ksp(A, ksp_type, **own):
    options = PETSc.Options("own_")
    given = {"ksp_type": ksp_type, "pc_type": "lafem", "ksp_rtol": 1e-10} | {
        f"pc_lafem_{name}": value for name, value in own.items()
    }
    ksp = PETSc.KSP().create()
    ksp.setOptionsPrefix("own_")
    ksp.setOperators(A)
    for name, value in given.items():
        options[name] = value
    try:
        ksp.setFromOptions()
    finally:
        for name in given:
            del options[name]
    return ksp


def failed_reason(pc):
    reason = ctypes.c_int()
    ctypes.CDLL(PETSc.__file__).PCGetFailedReason(ctypes.c_void_p(pc.handle), ctypes.byref(reason))
    return reason.value


def view(ksp):
    with tempfile.TemporaryDirectory() as folder:
        name = WORLD.tompi4py().bcast(f"{folder}/view")
        viewer = PETSc.Viewer().createASCII(name)
        ksp.view(viewer)
        viewer.destroy()
        return WORLD.tompi4py().bcast(Path(name).read_text() if WORLD.rank == 0 else None)


class PlugIn(unittest.TestCase):
    def solves(self, ksp, whole, condition=N**2, transposed=False):
        A = ksp.getOperators()[0]
        exact = np.random.default_rng(1).uniform(-1, 1, whole.shape[0])
        exact -= exact.mean()
        x = A.createVecRight()
        (ksp.solveTranspose if transposed else ksp.solve)(share(A, (whole.T if transposed else whole) @ exact), x)
        self.assertGreater(ksp.getConvergedReason(), 0, view(ksp))
        self.assertLess((x - share(A, exact)).norm(), condition * 1e-10 * np.linalg.norm(exact))
        return ksp.getIterationNumber()

    def test_formats_and_outer_methods(self):
        whole = sp.kron(grid(), [[2, 1], [1, 2]], format="csr")
        for kind in ("aij", "baij", "sbaij"):
            for outer in ("cg", "gmres", "minres", "bcgs", "preonly"):
                with self.subTest(kind=kind, outer=outer):
                    ksp = make_ksp(distributed(whole, 2, kind), outer, precond="amg")
                    self.assertLess(self.solves(ksp, whole, 3 * N**2), 30)
                    text = view(ksp)
                    self.assertIn("block size: 2", text)
                    self.assertIn(f"level 0: {2 * N * N} rows", text)
                    self.assertIn("is a solve, by cg" if outer == "preonly" else "one of the preconditioner amg", text)

    def test_a_nest_with_a_zero_block(self):
        B = sp.kron(sp.eye(N * N // 4), [[1, -1, 0, 0]], format="csr")
        nest = PETSc.Mat().createNest([[distributed(grid()), distributed(B.T.tocsr())], [distributed(B), None]])
        ksp = make_ksp(nest, "preonly")
        exact, x, b = nest.createVecRight(), nest.createVecRight(), nest.createVecLeft()
        exact.set(1)
        nest.mult(exact, b)
        ksp.solve(b, x)
        self.assertLess((x - exact).norm(), N**2 * 1e-10 * exact.norm())

    def test_rigid_body_modes_come_from_coordinates_or_a_near_null_space(self):
        whole, nodes = truss()
        iterations = []
        for source in ("nodes", "unknowns", "space"):
            A = distributed(whole, 2)
            own = share(A, nodes.ravel())
            ksp = make_ksp(A, "cg", precond="amg")
            if source == "space":
                A.setNearNullSpace(PETSc.NullSpace().createRigidBody(own))
            else:
                ksp.getPC().setCoordinates(np.repeat(own.array.reshape(-1, 2), 1 if source == "nodes" else 2, axis=0))
            iterations.append(self.solves(ksp, whole, 1e7))
            self.assertIn("near-null-space vectors: 3" if source == "space" else "coordinates in 2", view(ksp))
        self.assertLess(max(iterations), 45)

    def test_a_gradient_that_is_meant_for_hypre(self):
        step = sp.diags([-1.0, 1.0], [0, 1], shape=(N - 1, N))
        gradient = sp.vstack([sp.kron(step, sp.eye(N)), sp.kron(sp.eye(N), step)], "csr")
        curl = sp.hstack([-sp.kron(sp.eye(N - 1), step), sp.kron(step, sp.eye(N - 1))])
        whole = (curl.T @ curl + 1e-3 * sp.eye(curl.shape[1])).tocsr()
        G = distributed(gradient)
        ksp = make_ksp(distributed(whole), "cg")
        ksp.getPC().setHYPREDiscreteGradient(G)
        ksp.getPC().setCoordinates(np.array(np.divmod(np.arange(*G.getOwnershipRangeColumn()), N), float).T.copy())
        self.assertLess(self.solves(ksp, whole, 8 / 1e-3), 50)
        self.assertIn("the preconditioner auxiliary", view(ksp))

    def test_a_null_space(self):
        whole = grid(ends=1.0)
        for outer, precond in (("cg", "amg"), ("gmres", "direct"), ("cg", "auto"), ("preonly", "auto")):
            with self.subTest(outer=outer, precond=precond):
                if precond == "direct" and not HAS_DIRECT:
                    self.skipTest(NO_DIRECT)
                A = distributed(whole)
                A.setNullSpace(PETSc.NullSpace().create(constant=True))
                self.assertLess(self.solves(make_ksp(A, outer, precond=precond), whole), 30)

    def test_the_same_pattern_is_refreshed(self):
        for outer in ("cg", "preonly"):
            A = distributed(grid())
            ksp = make_ksp(A, outer, precond="amg")
            self.solves(ksp, grid())
            self.solves(ksp, grid())
            A.shift(0.5)
            self.solves(ksp, grid() + 0.5 * sp.eye(N * N))
            self.assertIn("set-ups: 1; refreshes on the same pattern: 1", view(ksp))
            wider = grid() + 0.01 * grid() @ grid()
            ksp.setOperators(distributed(wider))
            self.solves(ksp, wider)
            self.assertIn("set-ups: 2; refreshes on the same pattern: 1", view(ksp))

    @unittest.skipUnless(HAS_DIRECT, NO_DIRECT)
    def test_a_reused_preconditioner_outlives_its_matrix(self):
        ksp = make_ksp(distributed(grid()), "cg", precond="direct")
        self.solves(ksp, grid())
        ksp.getPC().setReusePreconditioner(True)
        ksp.setOperators(distributed(3 * grid()))
        self.assertLessEqual(self.solves(ksp, 3 * grid()), 2)
        self.assertIn("set-ups: 1; refreshes on the same pattern: 0", view(ksp))

    def test_a_reused_preconditioner_bears_a_new_pattern(self):
        A = distributed(grid())
        A.setOption(PETSc.Mat.Option.NEW_NONZERO_ALLOCATION_ERR, False)
        ksp = make_ksp(A, "cg", precond="amg")
        self.solves(ksp, grid())
        ksp.getPC().setReusePreconditioner(True)
        whole = grid()
        for _ in range(3):
            A.axpy(1e-4, distributed(grid() @ grid()), structure=PETSc.Mat.Structure.DIFFERENT_NONZERO_PATTERN)
            whole = whole + 1e-4 * grid() @ grid()
            self.assertLess(self.solves(ksp, whole), 30)
        self.assertRegex(view(ksp), "set-ups: [12]; refreshes on the same pattern: 0")

    def test_flows_and_their_transposes(self):
        for outer in ("gmres", "preonly"):
            ksp = make_ksp(distributed(grid(flow=5)), outer, precond="amg")
            for transposed in (False, True):
                self.assertLess(self.solves(ksp, grid(flow=5), transposed=transposed), 30)

    def test_failures_have_petscs_reasons_and_do_not_last(self):
        def fails(ksp, reason, text):
            x, b = ksp.getOperators()[0].createVecs()
            b.set(1)
            ksp.solve(b, x)
            self.assertEqual(
                (ksp.getConvergedReason(), failed_reason(ksp.getPC())), (Reason.DIVERGED_PCSETUP_FAILED, reason)
            )
            self.assertIn(text, view(ksp))

        singular = make_ksp(distributed(grid(ends=1.0)), "preonly")
        fails(singular, INCONSISTENT_RHS, "singular")
        x, b = singular.getOperators()[0].createVecs()
        singular.solve(b, x)
        self.assertEqual((singular.getConvergedReason() > 0, x.norm()), (True, 0))

        A = distributed(grid())
        fails(make_ksp(A, "preonly", precond="none", max_iter=2), SUBPC_ERROR, "2 iterations")
        if HAS_DIRECT:
            fails(make_ksp(A, "gmres", precond="direct", direct_memory=1000), OUT_OF_MEMORY, "its limit")
        A.shift(-4)
        ksp = make_ksp(A, "gmres", precond="jacobi")
        fails(ksp, ZERO_PIVOT, "row 0")
        A.shift(8)
        self.solves(ksp, grid() + 4 * sp.eye(N * N))

    def test_bad_options_are_errors(self):
        for option in ({"precond": "mg"}, {"apply": "twice"}):
            with self.assertRaisesRegex(PETSc.Error, "is none of"):
                make_ksp(distributed(grid()), "cg", **option)

    def test_one_cycle_under_preonly(self):
        A = distributed(grid())
        x, b = A.createVecs()
        b.set(1)
        make_ksp(A, "preonly", apply="cycle", precond="jacobi").solve(b, x)
        self.assertEqual(set(x.array), {0.25})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
