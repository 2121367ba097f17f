"""lafem's side: the `lafem` command on the CPU."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import scipy.io

import accuracy
import processes
from binary import write_checkpoint
from records import Measurement
from system import System, read_dense


@dataclass
class Command:
    build: Path
    precond: str
    ranks: int
    limit: float  # in seconds

    @property
    def program(self) -> Path:
        return self.build / "bin/lafem"

    @property
    def stamp(self) -> str:
        """Changes with each build."""
        return str(max(file.stat().st_mtime_ns for file in [self.program, *self.build.glob("lib/liblafem.so")]))

    def measure(self, arguments: list[str | Path]) -> tuple[Measurement, dict[str, Any]]:
        """Also returns the command's own report, which is empty if there is none."""
        process, mib = self._run([*arguments, "--precond", self.precond])
        if not process.stdout.startswith("{"):
            return Measurement("lafem", failure=processes.failure_of(process, self.limit)), {}
        report = json.loads(process.stdout)
        method = ", ".join(report[key] for key in ("solver", "preconditioner", "precision") if key in report)
        figures = {key: report[key] for key in ("setup_seconds", "solve_seconds", "iterations")}
        failure = "" if report["solved"] else report["status"]
        return Measurement("lafem", method, **figures, mib=max(0, mib - self._idle_mib), failure=failure), report

    @cached_property
    def _idle_mib(self) -> float:
        return self._run(["solve", "--problem", "laplace7:2"])[1]

    def _run(self, arguments: list[str | Path]) -> tuple[subprocess.CompletedProcess[str], float]:
        with tempfile.NamedTemporaryFile("r") as peaks:
            command = [peaks.name, self.limit, self.program, *arguments, "--backend", "generic", "--json"]
            process = processes.run([*processes.script("peak_memory.py"), *map(str, command)], self.ranks)
            return process, sum(map(float, peaks))


class Lafem:
    """Solves one system, whose files it writes into a folder."""

    def __init__(self, command: Command, system: System, folder: Path) -> None:
        self.command, self.system, self.folder = command, system, folder
        self.arguments: list[str | Path] = [write_checkpoint(folder / "a.lafem", system.a)]
        self.arguments += ["--rhs", write_checkpoint(folder / "b.lafem", system.b), "--out", folder / "x.mtx"]

    def add_hints(self, with_mass: bool) -> None:
        system, folder = self.system, self.folder
        if system.coordinates is not None:
            scipy.io.mmwrite(folder / "xyz.mtx", system.coordinates, symmetry="general")
            self.arguments += ["--coordinates", folder / "xyz.mtx"]
        if system.gradient is not None:
            self.arguments += ["--gradient", write_checkpoint(folder / "gradient.lafem", system.gradient)]
        if system.fields is not None:
            self.arguments += ["--fields", write_checkpoint(folder / "fields.lafem", system.fields.astype(float))]
        if system.mass is not None and with_mass:
            self.arguments += ["--schur-matrix", write_checkpoint(folder / "mass.lafem", system.mass)]

    def solve(self) -> Measurement:
        measurement, _ = self.command.measure(["solve", *self.arguments])
        if not measurement.failure:
            accuracy.check(measurement, self.system, read_dense(self.folder / "x.mtx").ravel())
        return measurement
