"""Keeps each finished system's record, and the peers' quickest settings, from run to run."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from processes import cores
from records import Record


def write_json(file: Path, content: Any) -> None:  # noqa: ANN401
    """An interrupted run leaves the old file or the new one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(".partial")
    partial.write_text(json.dumps(content, indent=1))
    partial.replace(file)


class Records:
    """A record is found again while the matrix's file and the number of cores stay the same."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, matrix_file: Path) -> Record | None:
        file = self._file_for(matrix_file)
        return Record.from_json(json.loads(file.read_text())) if file.exists() else None

    def keep(self, matrix_file: Path, record: Record) -> None:
        write_json(self._file_for(matrix_file), asdict(record))

    def smaller(self, name: str, rows: int) -> list[Record]:
        """The records of the same system at smaller sizes, one for each size and the largest last."""
        files = sorted(self.folder.glob("*.json"), key=lambda file: file.stat().st_mtime)
        records = [Record.from_json(json.loads(file.read_text())) for file in files]
        by_rows = {record.rows: record for record in records if record.name == name and record.rows < rows}
        return [by_rows[size] for size in sorted(by_rows)]

    def _file_for(self, matrix_file: Path) -> Path:
        status = matrix_file.stat()
        identity = f"{matrix_file.resolve()} {status.st_size} {status.st_mtime_ns} {cores()}"
        return self.folder / f"{matrix_file.stem}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.json"


class Rankings:
    """For each search and number of rows, the labels of the best settings, with the quickest first."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.labels: dict[str, dict[str, list[str]]] = json.loads(file.read_text()) if file.exists() else {}

    def choice(self, search: str, rows: int) -> str | None:
        return next(iter(self.labels.get(search, {}).get(str(rows), [])), None)

    def shortlist(self, search: str, rows: int) -> list[str]:
        """The choice made at this size, or else the best few at the next smaller one."""
        if choice := self.choice(search, rows):
            return [choice]
        known = self.labels.get(search, {})
        smaller = [int(size) for size in known if int(size) < rows]
        return known[str(max(smaller))] if smaller else []

    def keep(self, search: str, rows: int, labels: list[str]) -> None:
        """A rerun of the one choice does not drop the runners-up, which larger sizes still try."""
        known = self.labels.setdefault(search, {})
        if labels != known.get(str(rows), [])[:1]:
            known[str(rows)] = labels
            write_json(self.file, self.labels)
