"""Measures each system that has no record yet, and writes results.json, results.md and time.svg. See `options`."""

import importlib.util
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import scipy.io

import petsc_side
import tables
from comparison import Comparison
from lafem_side import Command
from modes import beside_arpack
from options import Options, parse
from pardiso_side import reason_to_skip
from petsc_settings import settings_for
from processes import cores
from records import Measurement, Pair, Record
from store import Rankings, Records, write_json
from system import System, beside


def rows_in(file: Path) -> int:
    return int(scipy.io.mminfo(file)[0])


def matrix_files(options: Options) -> list[Path]:
    """With --modes, those that have a mass matrix of their own size."""
    files = [
        file.with_name(file.name.removesuffix("_b.mtx") + ".mtx")
        for folder in options.folders
        for file in sorted(folder.glob("*_b.mtx"))
    ]
    if options.modes:
        return [file for file in files if (mass := beside(file, "_M.mtx")).exists() and rows_in(mass) == rows_in(file)]
    return files


class Benchmark:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.command = Command(options.build, options.precond, options.ranks, options.limit)
        self.records = Records(options.results_folder / "records")
        self.rankings = Rankings(options.root / "settings.json")

    def measure(self, file: Path, scratch: Path) -> Record:
        options = self.options
        system = System.read(file, with_mass=bool(options.modes))
        if options.shuffle:
            system = system.shuffled()
        title = file.stem, str(file.parent), system.b.size, system.a.nnz, self.command.stamp
        if options.modes and system.mass is not None:
            pair = beside_arpack(self.command, system.a, system.mass, options.modes, options.turns, scratch)
            return Record(*title, pair)

        kept = self.records.find(file) if options.redo == "lafem" else None
        trials = kept.trials if kept else []
        comparison = Comparison(file.stem, self.command, options.turns, self.rankings, options.search, scratch, trials)
        direct = self.beside_pardiso(comparison, system, kept.direct.peer if kept else None)
        iterative = None
        if self.options.has_iterative_peers:
            kept_peer = kept.iterative.peer if kept and kept.iterative else None
            iterative = comparison.beside_iterative_peer(system, direct.peer.seconds, kept_peer)
        return Record(*title, direct, iterative, trials)

    def beside_pardiso(self, comparison: Comparison, system: System, kept: Measurement | None) -> Pair:
        """Where PARDISO is out of reach, lafem runs on the matrix alone only if it will not run with hints."""
        smaller = self.records.smaller(comparison.name, system.b.size)
        reason = reason_to_skip(smaller, system.b.size, self.options.pardiso_limit)
        if not reason or (kept and not kept.failure):
            return comparison.beside_pardiso(system, kept)
        skipped = Measurement("PARDISO", failure=reason)
        if self.options.has_iterative_peers and settings_for(system):
            return Pair(Measurement("lafem", failure="run only with the hints"), skipped)
        return comparison.beside_pardiso(system, skipped)

    def measure_missing(self, files: list[Path]) -> None:
        """Small systems come first, since they choose the settings for the large ones."""
        options = self.options
        for file in sorted(files, key=rows_in):
            if (options.only and file.stem not in options.only) or (self.records.find(file) and not options.redo):
                continue
            start = time.perf_counter()
            with tempfile.TemporaryDirectory() as scratch:
                record = self.measure(file, Path(scratch))
            self.records.keep(file, record)
            pairs = [pair for pair in (record.direct, record.iterative) if pair]
            outcomes = [tables.remarks(pair) or f"{tables.speedup(pair)} over {pair.peer.solver}" for pair in pairs]
            print(f"{file} ({time.perf_counter() - start:.0f} s): {'; '.join(outcomes)}", flush=True)

    def write_results(self, files: list[Path]) -> None:
        records = [record for file in files if (record := self.records.find(file))]
        if not records:
            sys.exit("systems: there are no results for these folders and options")
        folder = self.options.results_folder
        speedups, systems = [asdict(each) for each in tables.summaries(records)], [asdict(each) for each in records]
        write_json(folder / "results.json", {"cores": cores(), "speedups": speedups, "systems": systems})
        (folder / "results.md").write_text(tables.document(records))
        print(f"\n{tables.comparisons(records)}\n\n{tables.summary(records)}\n")
        if stale := sum(record.build != self.command.stamp for record in records):
            print(f"{stale} of the systems were measured with another build; --redo measures them again.")
        if importlib.util.find_spec("matplotlib"):
            from plot import write_plot  # here, so that all else works without matplotlib

            write_plot(records, folder / "time.svg")
        else:
            print("There is no matplotlib. Where there is, --plot draws the results.")
        print(f"The results are in {folder}")


def main() -> None:
    options = parse()
    if options.has_iterative_peers and not options.plot and not petsc_side.is_installed():
        print("There is no petsc4py or no mpi4py, so this run is one with --no-iterative.")
        options.no_iterative = True
    benchmark, files = Benchmark(options), matrix_files(options)
    if not options.plot:
        benchmark.measure_missing(files)
    benchmark.write_results(files)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"systems: {error}")
