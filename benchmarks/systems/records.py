"""What is measured for one system, and the speed-ups that follow from it."""

import math
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Measurement:
    """One run of one solver, from the assembled matrix to the solution."""

    solver: str
    setting: str = ""
    setup_seconds: float = 0
    solve_seconds: float = 0
    iterations: int = 0
    mib: float = 0  # the peak of all ranks, with the matrix and without the idle program
    errors: dict[str, float] = field(default_factory=dict)
    failure: str = ""  # why the run does not count

    @property
    def label(self) -> str:
        return f"{self.solver}: {self.setting}"

    @property
    def seconds(self) -> float:
        return math.inf if self.failure else self.setup_seconds + self.solve_seconds


def quickest(*measurements: Measurement) -> Measurement:
    return min(measurements, key=lambda each: each.seconds)


@dataclass
class Pair:
    """lafem and a peer on the same input."""

    lafem: Measurement
    peer: Measurement

    @property
    def speedup(self) -> float | None:
        """The peer's time over lafem's. It is 0 if only lafem fails, and there is none if the peer does."""
        return None if self.peer.failure else self.peer.seconds / self.lafem.seconds


@dataclass
class Record:
    name: str
    folder: str
    rows: int
    entries: int
    build: str  # tells the builds of lafem apart
    direct: Pair  # from the matrix alone
    iterative: Pair | None = None  # with the side files
    trials: list[Measurement] = field(default_factory=list)

    @property
    def best(self) -> Pair:
        """The pair with the quickest peer, or one that lafem has solved if no peer has."""
        pairs = [self.direct, self.iterative] if self.iterative else [self.direct]
        return min(pairs, key=lambda pair: (pair.peer.seconds, pair.lafem.seconds))

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Record":
        nested: dict[str, Any] = {"trials": [Measurement(**each) for each in fields["trials"]]}
        for key in ("direct", "iterative"):
            if pair := fields[key]:
                nested[key] = Pair(Measurement(**pair["lafem"]), Measurement(**pair["peer"]))
        return Record(**fields | nested)
