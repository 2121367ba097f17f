"""The results as Markdown. A speed-up is the peer's time over lafem's."""

import statistics
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from records import Measurement, Pair, Record


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [headings, *rows]]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def seconds(run: Measurement) -> str:
    return "" if run.failure else f"{run.seconds:.{3 if run.seconds < 1 else 2}f}"


def mib(run: Measurement) -> str:
    return "" if run.failure else f"{run.mib:.0f}"


def speedup(pair: Pair) -> str:
    return "" if pair.speedup is None else f"{pair.speedup:.2f}"


def remarks(pair: Pair) -> str:
    return "; ".join(f"{run.solver}: {run.failure}" for run in (pair.peer, pair.lafem) if run.failure)


def comparison(pairs: list[tuple[Record, Pair]]) -> str:
    headings = ["System", "Rows", "Peer", "lafem, s", "Peer, s", "Speed-up", "lafem, MiB", "Peer, MiB", "Remarks"]
    return table(
        headings,
        (
            [record.name, f"{record.rows:,}", pair.peer.solver, seconds(pair.lafem), seconds(pair.peer), speedup(pair)]
            + [mib(pair.lafem), mib(pair.peer), remarks(pair)]
            for record, pair in pairs
        ),
    )


def methods(records: list[Record]) -> str:
    def cells(record: Record, given: str, run: Measurement) -> list[str]:
        errors = [run.errors.get(key) for key in ("residual", "scaled_residual", "eigenvalues_apart")]
        times = [f"{run.setup_seconds:.3f}", f"{run.solve_seconds:.3f}", str(run.iterations or "")]
        return [record.name, given, run.label, *times, *("" if error is None else f"{error:.0e}" for error in errors)]

    rows = [
        cells(record, given, run)
        for record in records
        for given, pair in (("matrix", record.direct), ("hints", record.iterative))
        if pair
        for run in (pair.lafem, pair.peer)
        if not run.failure
    ]
    headings = ["System", "Given", "Method", "Set-up, s", "Solve, s", "Iterations"]
    headings += ["Residual", "Scaled residual", "Eigenvalues apart"]
    used = [k for k in range(len(headings)) if any(row[k] for row in rows)]
    return table([headings[k] for k in used], ([row[k] for k in used] for row in rows))


def by_folder(records: list[Record]) -> dict[str, list[Record]]:
    folders = dict.fromkeys(record.folder for record in records)
    return {folder: [record for record in records if record.folder == folder] for folder in folders}


@dataclass
class Summary:
    """The speed-ups in one folder, over the systems that the peer has solved. One that lafem fails makes them 0."""

    folder: str
    over: str
    systems: int
    without_peer: int
    geometric_mean: float
    worst: float
    worst_system: str


def summaries(records: list[Record]) -> list[Summary]:
    result = []
    for folder, own in by_folder(records).items():
        direct, best = {each.name: each.direct for each in own}, {each.name: each.best for each in own}
        for over, pairs in ((own[0].direct.peer.solver, direct), ("the best peer", best)):
            if ratios := {name: pair.speedup for name, pair in pairs.items() if pair.speedup is not None}:
                worst = min(ratios, key=ratios.__getitem__)
                mean = statistics.geometric_mean(ratios.values()) if ratios[worst] > 0 else 0.0
                result.append(Summary(folder, over, len(ratios), len(own) - len(ratios), mean, ratios[worst], worst))
    return result


def summary(records: list[Record]) -> str:
    return table(
        ["Folder", "Speed-up over", "Systems", "Without the peer", "Geometric mean", "Worst", "Worst system"],
        (
            [f"{value:.2f}" if isinstance(value, float) else str(value) for value in astuple(each)]
            for each in summaries(records)
        ),
    )


def comparisons(records: list[Record]) -> str:
    sections = []
    for folder, own in by_folder(records).items():
        sections += [f"## {folder}: from the matrix alone", comparison([(record, record.direct) for record in own])]
        if hinted := [(record, record.iterative) for record in own if record.iterative]:
            sections += [f"## {folder}: beside iterative peers, with the same hints", comparison(hinted)]
    return "\n\n".join(sections)


def document(records: list[Record]) -> str:
    details = [f"## {folder}: methods and errors\n\n{methods(own)}" for folder, own in by_folder(records).items()]
    return "\n\n".join(["# Real systems", summary(records), comparisons(records), *details]) + "\n"
