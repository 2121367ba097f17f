"""Runs the benchmark programs of a build, and gathers their results as JSON."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any, TypedDict

QUICK = (
    "/bandwidth/(ceiling|[a-z0-9_]+/(12|18|24|28))/"
    "|/(gemm|trmm|trsm)/(double|d/1024|d/4096)/"
    "|cpu/sparse/rough:100/|gpu/sparse/rough:160/(double|float|half)/iter"
    "|/hypre/q1:48/iter|/solve/q1:160/|/scaling/weak/"
)


class Contest(TypedDict):
    """`speedup` is our rate over the peer's; `rate` is ours, in billions a second. A plain timing has no peer."""

    name: str
    label: str
    seconds: float
    peer_seconds: float | None
    speedup: float | None
    rate: float | None
    target: float | None


class Results(TypedDict):
    machine: dict[str, Any]
    contests: list[Contest]
    profiles: dict[str, Any]
    study: list[dict[str, str]]


def output_of(command: list[str | Path], **environment: str) -> str:
    return subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def has_contests(program: Path, pattern: str) -> bool:
    command = [str(program), f"--benchmark_filter={pattern}", "--benchmark_list_tests"]
    return bool(subprocess.run(command, capture_output=True, check=True).stdout)


def run_contests(program: Path, pattern: str, quick: bool, raw: Path) -> list[Contest]:
    """Google Benchmark shows its table on the way, and writes `raw`."""
    environment = os.environ | ({"LAFEM_BENCHMARK_QUICK": "1"} if quick else {})
    command = [str(program), f"--benchmark_filter={pattern}", f"--benchmark_out={raw}"]
    subprocess.run(command, env=environment, check=True)
    return [
        Contest(
            name=entry["name"].split("/iterations")[0],
            label=entry.get("label", ""),
            seconds=entry["real_time"] / 1e6,
            peer_seconds=entry["peer_us"] / 1e6 if "peer_us" in entry else None,
            speedup=entry.get("speedup"),
            rate=entry.get("rate"),
            target=entry.get("target"),
        )
        for entry in json.loads(raw.read_text() or "{}").get("benchmarks", [])
    ]


def run_all(programs: Path, folder: Path, pattern: str | None, quick: bool) -> Results:
    """A pattern runs just the contests that match it."""
    machine = json.loads(output_of([programs / "lafem", "info", "--json"]))
    chosen = pattern or (QUICK if quick else ".")
    contests = []
    for name, raw in (("lafem_benchmarks", "raw.json"), ("lafem_beside_mkl", "raw-mkl.json")):
        if (programs / name).exists() and has_contests(programs / name, chosen):
            contests += run_contests(programs / name, chosen, quick, folder / raw)
    if not contests:
        raise ValueError(f"no benchmark matches {chosen}")
    results = Results(machine=machine, contests=contests, profiles={}, study=[])
    if pattern is not None:
        return results
    for device, backend, problem in (("cpu", "generic", "rough:100"), ("gpu", "cuda", "rough:160")):
        if any(contest["name"].startswith(device) for contest in contests):
            text = output_of([programs / "lafem_solve_once", problem, "profile"], LAFEM_BACKEND=backend)
            results["profiles"][f"{device}/{problem}"] = json.loads(text)
    table = output_of([programs / "lafem_precision_study", "6" if quick else "9"])
    results["study"] = list(csv.DictReader(table.splitlines()))
    return results
