"""The check of an answer, which is the same for every side and trusts none of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from records import Measurement
from system import System

TOLERANCE = 1e-8

# A Krylov method stops on an estimate of the residual, which drifts from the true one.
LARGEST_RESIDUAL = 10 * TOLERANCE

# The peers bound only the plain residual. With rows of unequal size, as in Stokes flow, the scaled one is then up to
# some hundred times as large. A solve that a penalty has misled leaves it near 1.
LARGEST_SCALED_RESIDUAL = 1000 * TOLERANCE

# No x in double has a residual much below 1e-16 |A| |x|. With this weight of |A| |x|, a hundred times that passes.
ROUNDING_WEIGHT = 1e-7


def check(measurement: Measurement, system: System, x: NDArray[Any]) -> None:
    """Enters the errors of x, and fails the measurement if x is wrong.

    The residual r = b - A x is judged by |r| / (|b| + w |(|A| |x|)|) with the rounding weight w, once as it is and once
    with each row divided by its size. The second is not dominated by penalties, or by a field in large units.
    """
    if not np.isfinite(x).all():
        measurement.failure = "wrong answer"
        return
    norm, b, sizes = np.linalg.norm, system.b, system.row_sizes
    residual, rounding = b - system.a @ x, ROUNDING_WEIGHT * (system.magnitudes @ abs(x))
    plain = norm(residual) / (norm(b) + norm(rounding))
    scaled = norm(residual / sizes) / (norm(b / sizes) + norm(rounding / sizes))
    measurement.errors = {
        "residual": float(norm(residual) / norm(b)),
        "scaled_residual": float(norm(residual / sizes) / norm(b / sizes)),
        "backward_error": float(np.max(abs(residual) / (abs(b) + sizes * abs(x).max()))),
    }
    if not (plain <= LARGEST_RESIDUAL and scaled <= LARGEST_SCALED_RESIDUAL):
        measurement.failure = "wrong answer"
