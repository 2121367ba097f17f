"""Times lafem beside the best peer on real systems, from the assembled matrix to a relative residual of 1e-8.

Each folder holds systems of one size: NAME.mtx, NAME_b.mtx, and any of NAME_xyz.mtx (coordinates), NAME_G.mtx (discrete
gradient), NAME_fields.txt (each row's field) and NAME_M.mtx (mass matrix). From the matrix alone, the peer is PARDISO.
With the side files, it is BoomerAMG, GAMG, PETSc's field split or AMS, at the quickest of its settings. All settings
are tried at a system's smallest size, and the best three at the next. All sides get the same cores: those of the
process, or OMP_NUM_THREADS. Finished systems are kept, so a second run continues the first.

Needs scipy and mkl. The iterative peers need mpi4py and a petsc4py with hypre, such as conda-forge's.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Options:
    build: Path
    folders: list[Path]
    out: Path | None
    only: list[str] | None
    turns: int
    redo: str | None
    search: bool
    plot: bool
    precond: str
    ranks: int
    shuffle: bool
    modes: int | None
    no_iterative: bool
    pardiso_limit: float
    limit: float

    @property
    def root(self) -> Path:
        return (self.out or self.build / "report") / "systems"

    @property
    def results_folder(self) -> Path:
        """Each combination of the options that change what is measured has a folder of its own."""
        words = {
            f"precond-{self.precond}": self.precond != "auto",
            f"ranks-{self.ranks}": self.ranks > 1,
            "shuffle": self.shuffle,
            f"modes-{self.modes}": self.modes is not None,
            "no-iterative": self.no_iterative,
        }
        return self.root / "-".join(word for word, applies in words.items() if applies)

    @property
    def has_iterative_peers(self) -> bool:
        return not (self.no_iterative or self.shuffle or self.modes or self.precond == "direct")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse() -> Options:
    parser = argparse.ArgumentParser(
        "python3 benchmarks/systems", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("build", type=Path)
    add("folders", type=Path, nargs="+", metavar="folder")
    add("--out", type=Path, help="write into the folder `systems` here; by default in BUILD/report")
    add("--only", nargs="+", metavar="NAME", help="measure these systems alone")
    add("--turns", type=positive, default=2, help="each time is the best of so many runs (2)")
    add("--redo", nargs="?", const="all", choices=["all", "lafem"], help="measure finished systems again")
    add("--search", action="store_true", help="try all the peers' settings, whatever earlier runs have found")
    add("--plot", action="store_true", help="run nothing, and write the tables and the plot of the finished systems")
    add("--precond", default="auto", help="lafem's preconditioner; `direct` has only PARDISO as its peer")
    add("--ranks", type=positive, default=1, help="run lafem under mpirun")
    add("--shuffle", action="store_true", help="put the unknowns in a random order, beside PARDISO alone")
    add("--modes", type=positive, metavar="N", help="find so many eigenvalues with NAME_M.mtx, beside ARPACK")
    add("--no-iterative", action="store_true", help="leave out the iterative peers")
    add("--pardiso-limit", type=positive, default=40, metavar="S", help="skip it if smaller sizes predict more (40 s)")
    add("--limit", type=positive, default=300, metavar="S", help="cut off any run after so long (300 s)")
    options = Options(**vars(parser.parse_args()))
    if not (options.build / "bin/lafem").exists():
        parser.error(f"{options.build} has no bin/lafem")
    for folder in options.folders:
        if not any(folder.glob("*_b.mtx")):
            parser.error(f"{folder} has no NAME_b.mtx")
    for name in options.only or []:
        if not any((folder / f"{name}_b.mtx").exists() for folder in options.folders):
            parser.error(f"no folder has {name}_b.mtx")
    return options
