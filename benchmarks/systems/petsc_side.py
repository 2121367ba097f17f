"""The side of the iterative peers, which all run through PETSc with a rank on each core."""

import importlib.util
import sys
from pathlib import Path

import numpy as np

import accuracy
from binary import write_arrays
from petsc_settings import Setting
from processes import cores, run_peer
from records import Measurement
from system import System


def is_installed() -> bool:
    return all(importlib.util.find_spec(module) for module in ("petsc4py", "mpi4py"))


class PetscSide:
    """Solves one system, whose files it writes into a folder."""

    def __init__(self, system: System, folder: Path) -> None:
        self.system, self.folder = system, folder
        for name, matrix in {"a": system.a, "gradient": system.gradient, "mass": system.mass}.items():
            if matrix is not None:
                write_arrays(folder / name, matrix)
        for name, array in {"b": system.b, "coordinates": system.coordinates, "fields": system.fields}.items():
            if array is not None:
                np.save(folder / f"{name}.npy", array)

    def solve(self, setting: Setting, limit: float) -> Measurement:
        request = {
            "folder": str(self.folder),
            "limit": limit,
            "options": f"-ksp_rtol {accuracy.TOLERANCE} {setting.options}",
            "uses_mass": setting.uses_mass,
            "is_definite": self.system.is_symmetric and self.system.has_positive_diagonal,
        }
        own_mpirun = Path(sys.prefix, "bin/mpirun")
        mpirun = str(own_mpirun) if own_mpirun.exists() else "mpirun"
        measurement = run_peer(setting.solver, setting.description, "petsc_once.py", request, cores(), mpirun)
        if not measurement.failure:
            x = np.concatenate([np.load(self.folder / f"x.{rank}.npy") for rank in range(cores())])
            accuracy.check(measurement, self.system, x)
        return measurement
