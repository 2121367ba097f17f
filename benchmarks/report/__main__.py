"""Runs every benchmark beside its peer, and writes results.json and plots into a folder."""

import argparse
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

from run import Results, run_all


def print_misses(results: Results) -> None:
    judged = [
        (contest["name"], speedup, target)
        for contest in results["contests"]
        if (speedup := contest["speedup"]) and (target := contest["target"])
    ]
    missed = [(name, speedup, target) for name, speedup, target in judged if speedup < target]
    print(f"{len(judged) - len(missed)} of {len(judged)} targets are met")
    for name, speedup, target in missed:
        print(f"  {name}: {speedup:.2f} of {target:.2f}")


def run_systems(arguments: argparse.Namespace) -> int:
    """In a process of its own, so that the rest of the report needs no SciPy. Returns its exit status."""
    command = [
        sys.executable,
        str(Path(__file__).resolve().parent.with_name("systems")),
        arguments.build,
        *arguments.systems,
    ]
    command += ["--out", arguments.out] if arguments.out else []
    command += ["--plot"] if arguments.plot else []
    return subprocess.run(command, check=False).returncode


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 benchmarks/report", description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with LAFEM_BENCHMARKS=ON")
    parser.add_argument("--out", type=Path, help="the folder to write to; by default BUILD/report")
    parser.add_argument("--quick", action="store_true", help="a sample of each kind, in about a minute")
    parser.add_argument("--only", metavar="REGEX", help="just the contests that match, such as gpu/sparse")
    parser.add_argument("--plot", action="store_true", help="run nothing, and plot the folder's results.json")
    parser.add_argument(
        "--systems",
        nargs=argparse.REMAINDER,
        help="run the real systems in these folders instead; all that follows is for benchmarks/systems, see its --help",
    )
    arguments = parser.parse_args()
    if arguments.systems is not None:
        if arguments.only or arguments.quick:
            parser.error("--quick and --only REGEX choose contests; to choose systems, put --only NAME after --systems")
        sys.exit(run_systems(arguments))
    folder: Path = arguments.out or arguments.build / "report"

    if not arguments.plot:
        if not (arguments.build / "bin/lafem_benchmarks").exists():
            parser.error(f"{arguments.build} has no bin/lafem_benchmarks; build it with -DLAFEM_BENCHMARKS=ON")
        folder.mkdir(parents=True, exist_ok=True)
        measured = run_all(arguments.build / "bin", folder, arguments.only, arguments.quick)
        (folder / "results.json").write_text(json.dumps(measured, indent=1))
    results: Results = json.loads((folder / "results.json").read_text())
    print_misses(results)
    if importlib.util.find_spec("matplotlib") is None:
        print(f"There is no matplotlib. Where there is, --plot draws {folder}/results.json.")
        return
    from plots import write_plots  # here, so that all else works without matplotlib

    write_plots(results, folder)
    print(f"The results and plots are in {folder}")


try:
    main()
except (OSError, ValueError, subprocess.CalledProcessError) as error:
    sys.exit(f"report: {error}")
