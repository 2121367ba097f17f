"""Usage: python arpack_once.py REQUEST

Finds the lowest eigenpairs of the matrices that `modes` has written, by ARPACK's shift-and-invert Lanczos method with
PARDISO's unrefined solves. Prints the figures as JSON.
"""

import json
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, eigsh

from pardiso import Kind, Ordering, Pardiso, Phase, load_libraries
from worker import Meter, read_request, read_rows


def main() -> None:
    request = read_request()
    folder = Path(request["folder"])
    load_libraries()
    meter = Meter()
    solver = Pardiso(read_rows(folder / "a"), Kind.DEFINITE, Ordering.PARALLEL_METIS)
    solver.skip_refinement()
    offsets, columns, values = read_rows(folder / "mass")
    zero = np.zeros(offsets.size - 1)
    mass = sp.csr_array((values, columns, offsets), shape=(zero.size, zero.size))
    inverse = LinearOperator(
        shape=mass.shape, matvec=lambda b: solver.run(Phase.SOLVE, np.ascontiguousarray(b)), dtype=np.float64
    )
    meter.forget_peak_memory()

    meter.start(request["limit"])
    solver.run(Phase.ANALYSE, zero)
    solver.run(Phase.FACTOR, zero)
    meter.end_setup()
    # With a shift and its inverse, SciPy takes only the shape and the type from its first argument.
    eigenvalues, _ = eigsh(inverse, request["count"], mass, sigma=0.0, OPinv=inverse, tol=request["tolerance"])
    print(json.dumps(meter.stop()))
    np.save(folder / "eigenvalues.npy", np.sort(eigenvalues))


if __name__ == "__main__":
    main()
