"""Draws the results. A plot for which there are none is left out."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from run import Contest, Results

OURS = "#1f5fa8"
PEER = "#b0b0b0"


def matching(contests: list[Contest], pattern: str) -> list[tuple[re.Match[str], Contest]]:
    return [(match, contest) for contest in contests if (match := re.fullmatch(pattern, contest["name"]))]


def peer_rate(contest: Contest) -> float:
    return (contest["rate"] or 0) / (contest["speedup"] or math.inf)


def bandwidth(axes: Axes, contests: list[Contest], device: str) -> None:
    points = matching(contests, rf"{device}/bandwidth/(\w+)/(\d+)")
    for name in dict.fromkeys(match[1] for match, _ in points):
        own = [(2 ** int(match[2]), contest) for match, contest in points if match[1] == name]
        sizes = [size for size, _ in own]
        axes.plot(sizes, [contest["rate"] or 0 for _, contest in own], marker=".", label=name.replace("_", " "))
        if name == "double":
            rates = [peer_rate(contest) for _, contest in own]
            axes.plot(sizes, rates, color="black", linestyle=":", label=own[0][1]["label"])
    for _, ceiling in matching(contests, f"{device}/bandwidth/ceiling"):
        axes.axhline(ceiling["rate"] or 0, color="black", linewidth=1, label="a copy in memory")
    axes.set(title="axpy", xscale="log", xlabel="bytes in each vector", ylabel="GB/s")


def bars(axes: Axes, rows: list[tuple[str, float, float]], peer: str) -> None:
    """Each row has a name, our figure and the peer's."""
    if rows:
        places = range(len(rows))
        axes.barh([k - 0.2 for k in places], [row[1] for row in rows], 0.4, color=OURS, label="lafem")
        axes.barh([k + 0.2 for k in places], [row[2] for row in rows], 0.4, color=PEER, label=peer)
        axes.set_yticks(places, [row[0] for row in rows])
        axes.invert_yaxis()


def dense(axes: Axes, contests: list[Contest], device: str) -> None:
    found = matching(contests, rf"{device}/((?:gemm|trmm|trsm)/(?:double|float|[sd]/(?:1024|4096)))")
    peer = "cuBLAS" if device == "gpu" else "OpenBLAS"
    bars(axes, [(match[1], contest["rate"] or 0, peer_rate(contest)) for match, contest in found], peer)
    axes.set(title="Dense", xlabel="GFLOP/s")


def times(contests: list[Contest], pattern: str, unit: float) -> list[tuple[str, float, float]]:
    """A missing peer has the time 0, which draws no bar."""
    return [(m[1], c["seconds"] / unit, (c["peer_seconds"] or 0) / unit) for m, c in matching(contests, pattern)]


def sparse(axes: Axes, contests: list[Contest], device: str) -> None:
    peer = "cuSPARSE CSR, double" if device == "gpu" else "Eigen, double"
    bars(axes, times(contests, rf"{device}/sparse/(\w+:\d+/(?:double|float|half))", 1e-3), peer)
    axes.set(title="Sparse products", xlabel="ms")


def solution(axes: Axes, contests: list[Contest], device: str) -> None:
    pattern = r"gpu/solve/(\w+:\d+)" if device == "gpu" else r"cpu/hypre/(\w+:\d+)"
    bars(axes, times(contests, pattern, 1), "hypre, measured apart on an H100" if device == "gpu" else "hypre")
    axes.set(title="Set-up and solve, to 1e-8", xlabel="seconds")


def scaling(axes: Axes, contests: list[Contest], device: str) -> None:
    for kind, colour in (("strong", "C0"), ("weak", "C1")):
        if rows := times(contests, rf"{device}/scaling/{kind}/(\d+)", 1):
            cores, ranks, threads = zip(*rows, strict=True)
            axes.plot(cores, ranks, color=colour, marker="o", label=f"{kind}: ranks")
            axes.plot(cores, threads, color=colour, marker="x", linestyle=":", label=f"{kind}: threads")
    axes.set(title="Scaling", xlabel="cores", ylabel="seconds", ylim=(0, None))


def study(rows: list[dict[str, str]]) -> Figure:
    def line(outer: str, inner: str, column: str) -> tuple[list[float], list[float]]:
        own = [row for row in rows if (row["outer"], row["inner"]) == (outer, inner)]
        return [float(row["unknowns"]) for row in own], [float(row[column]) for row in own]

    figure = Figure((10, 4), layout="constrained")
    errors, iterations = figure.add_subplot(121), figure.add_subplot(122)
    for k, inner in enumerate(dict.fromkeys(row["inner"] for row in rows)):
        for outer, colour, marker in (("quad", "C0", "o"), ("double", "C1", "x"), ("float", "C3", ".")):
            label = f"outer {outer}" if k == 0 else None
            errors.loglog(*line(outer, inner, "l2_error"), color=colour, marker=marker, linewidth=1, label=label)
        iterations.semilogx(*line("double", inner, "iterations"), marker=".", label=f"inner {inner}")
    errors.set(title="L2 error, with each inner precision", xlabel="unknowns")
    iterations.set(title="Iterations under an outer loop in double", xlabel="unknowns", ylim=(0, None))
    errors.legend()
    iterations.legend()
    return figure


def figures(results: Results) -> Iterator[tuple[str, Figure]]:
    for device in ("cpu", "gpu"):
        for draw in (bandwidth, dense, sparse, solution, scaling):
            figure = Figure((7, 4), layout="constrained")
            axes = figure.add_subplot()
            draw(axes, results["contests"], device)
            if axes.has_data():
                axes.set_title(f"{device.upper()}: {axes.get_title()}")
                axes.legend(fontsize="small")
                yield f"{device}-{draw.__name__}", figure
    if results["study"]:
        yield "precision-study", study(results["study"])


def write_plots(results: Results, folder: Path) -> None:
    rcParams["svg.fonttype"] = "none"
    for name, figure in figures(results):
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
