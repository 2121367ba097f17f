"""Draws time against unknowns, with a panel for each kind of equation. A system's kind is its name's first word."""

import math
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from records import Record

PANELS_IN_A_ROW = 4
PEER_MARKERS = {"BoomerAMG": "^", "GAMG": "v", "field split": "D", "AMS": "P"}
DIRECT_MARKER = "s"


def kind_of(record: Record) -> str:
    return record.name.split("_")[0]


def marker_of(solver: str) -> str:
    return PEER_MARKERS.get(solver, DIRECT_MARKER)


def draw_kind(axes: Axes, records: list[Record]) -> None:
    names = sorted({record.name for record in records})
    for k, name in enumerate(names):
        colour = f"C{k}"
        own = sorted((record for record in records if record.name == name), key=lambda record: record.rows)
        rows = [record.rows for record in own]
        # Matplotlib leaves out the infinite time of a failure.
        axes.plot(rows, [record.best.lafem.seconds for record in own], "o-", color=colour, markersize=4, label=name)
        peers = [record.best.peer for record in own]
        axes.plot(rows, [peer.seconds for peer in peers], "--", color=colour, linewidth=1)
        for size, peer in zip(rows, peers, strict=True):
            axes.plot(size, peer.seconds, marker_of(peer.solver), color=colour, markerfacecolor="white", markersize=5)
    axes.set(title=names[0] if len(names) == 1 else kind_of(records[0]), xscale="log", yscale="log")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(linewidth=0.3)
    if len(names) > 1:
        axes.legend(fontsize="xx-small", loc="upper left", framealpha=0.5)


def write_plot(records: list[Record], file: Path) -> None:
    kinds = sorted({kind_of(record) for record in records})
    columns = min(PANELS_IN_A_ROW, len(kinds))
    rows = math.ceil(len(kinds) / columns)
    figure = Figure((max(6, 3.2 * columns), 2.8 * rows + 0.8), layout="constrained")
    for k, kind in enumerate(kinds):
        first = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(rows, columns, k + 1, sharex=first, sharey=first)
        draw_kind(axes, [record for record in records if kind_of(record) == kind])
    peers = sorted({record.best.peer.solver for record in records if not record.best.peer.failure})
    key = [Line2D([], [], color="black", marker="o", label="lafem")]
    key += [Line2D([], [], color="black", ls="--", marker=marker_of(peer), mfc="white", label=peer) for peer in peers]
    figure.legend(handles=key, loc="outside upper center", ncols=len(key), title="lafem and the best peer at each size")
    figure.supxlabel("unknowns")
    figure.supylabel("seconds for set-up and solve")
    rcParams["svg.fonttype"] = "none"
    figure.savefig(file, metadata={"Date": None})
