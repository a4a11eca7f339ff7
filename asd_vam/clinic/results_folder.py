"""The folder that `screen` writes to: safe file names, and a results.csv that loses no earlier row."""

import csv
import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from asd_vam.core.files import write_bytes, write_csv
from asd_vam.reports.summary import recording_name
from asd_vam.screening.result import Result

TABLE = "results.csv"
COLUMNS = [
    "participant", "label", "score", "reason", "tracking_ratio", "score_low", "score_high", "cutoff", "crosses_cutoff",
    "marks", "age_years", "screened_on", "model", "recording", "report",
]  # fmt: skip
_SCORE, _REPORT = COLUMNS.index("score"), COLUMNS.index("report")
# At four bytes a character, a name stays under the 255 bytes that file systems allow.
_STEM_CHARACTERS = 55
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def file_stem(participant: str) -> str:
    """The id itself where every system takes it as a plain file name; else a tamed form that no other id shares."""
    name = unicodedata.normalize("NFC", participant)
    stem = re.sub(r"[^\w .-]", "_", name)[:_STEM_CHARACTERS].lstrip(" .-").rstrip(" .")
    if stem and stem == name and not _WINDOWS_DEVICE.match(stem):
        return stem
    return f"{stem.replace('.', '_')}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"


def numbered(stem: str) -> Iterator[str]:
    """The stem, then `stem (2)` and so on, which `file_stem` never gives."""
    yield stem
    yield from (f"{stem} ({number})" for number in count(2))


def update_table(folder: Path, results: Mapping[str, Result]) -> Path | None:
    """Add `results`, by their report's file name, to the folder's table: highest score first, inconclusive last.

    A table that this module did not write as it stands is kept under another name, which is returned.
    """
    path, kept = folder / TABLE, None
    earlier = _earlier_rows(path) if path.exists() else []
    if earlier is None:
        kept = next(copy for stem in numbered("results earlier") if not (copy := folder / f"{stem}.csv").exists())
        write_bytes(kept, path.read_bytes())
    rows = [row for row in earlier or [] if row[_REPORT] not in results]
    rows += [_row(result, report) for report, result in results.items()]
    write_csv(path, COLUMNS, sorted(rows, key=lambda row: -float(row[_SCORE] or -1)))
    return kept


def _earlier_rows(path: Path) -> list[list[str]] | None:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = filter(any, csv.reader(file))
    except (csv.Error, ValueError):
        return None
    return rows if header == COLUMNS and all(map(_is_our_row, rows)) else None


def _is_our_row(row: list[str]) -> bool:
    has_our_cells = len(row) == len(COLUMNS) and row[_REPORT].endswith(".pdf")
    return has_our_cells and re.fullmatch(r"(\d(\.\d+)?)?", row[_SCORE]) is not None


def _row(result: Result, report: str) -> list[str]:
    low, high = result.score_interval or (None, None)
    cells = {"score_low": low, "score_high": high, "age_years": result.child.age_years, "model": result.model_name}
    cells |= {
        "marks": "; ".join(result.marks),
        "recording": recording_name(result),
        "report": report,
    }
    values = (cells[column] if column in cells else getattr(result, column) for column in COLUMNS)
    return ["" if value is None else str(value) for value in values]
