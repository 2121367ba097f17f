"""A scikit-fem program with lafem as its solver: a cantilever under its own weight, and its lowest vibrations.

The change is `solver=lafem.spsolve`. The program solves both ways, and compares.
"""

import lafem
import numpy as np
import skfem
from skfem.helpers import dot
from skfem.models.elasticity import lame_parameters, linear_elasticity

mesh = skfem.MeshTet.init_tensor(np.linspace(0, 5, 31), np.linspace(0, 1, 7), np.linspace(0, 1, 7))
basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP1()))
clamped = basis.get_dofs(lambda x: x[0] == 0)
K = linear_elasticity(*lame_parameters(210e9, 0.3)).assemble(basis)
M = skfem.BilinearForm(lambda u, v, _: 7850 * dot(u, v)).assemble(basis)
f = skfem.LinearForm(lambda v, _: -9.81 * 7850 * v[2]).assemble(basis)

with_scipy = skfem.solve(*skfem.condense(K, f, D=clamped))
with_lafem = skfem.solve(*skfem.condense(K, f, D=clamped), solver=lafem.spsolve)
print(f"the tip sinks by {-with_lafem.min():.6e} m; with SciPy by {-with_scipy.min():.6e} m")
np.testing.assert_allclose(with_lafem, with_scipy, rtol=0, atol=1e-8 * abs(with_scipy).max())

# To name the method or see what was done, call lafem yourself. Clamped unknowns may stay in, as identity rows.
result = lafem.solve(*skfem.enforce(K, f, D=clamped), precond="amg", coordinates=mesh.p.T)
print(f"{result.iterations} iterations of {result.solver} with {result.preconditioner}")
np.testing.assert_allclose(result.x, with_scipy, rtol=0, atol=1e-8 * abs(with_scipy).max())

free_K, free_M = skfem.condense(K, M, D=clamped, expand=False)
values, _ = lafem.eigsh(free_K, k=4, M=free_M)
print("natural frequencies in Hz:", np.sqrt(values) / (2 * np.pi))
np.testing.assert_allclose(values, np.sort(skfem.solver_eigen_scipy_sym(k=4, sigma=0)(free_K, free_M)[0]), rtol=1e-8)
