"""results.csv: a row for each report."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from asd_vam.core.files import csv_bytes
from asd_vam.core.language import Language, Message
from asd_vam.recordings.recording import place_of
from asd_vam.reports.child.summary import model_code

TABLE = "results.csv"
# Version 0.1.0 wrote these. A new column goes last, so that every earlier table opens.
_FIRST_COLUMNS = [
    "participant", "label", "score", "reason", "tracking_ratio", "score_low", "score_high", "cutoff", "crosses_cutoff",
    "marks", "age_years", "screened_on", "model", "recording", "report",
]  # fmt: skip
COLUMNS = [*_FIRST_COLUMNS, "likelihood_ratio", "notes", "model_code", "centile", "centile_low", "centile_high"]
Cells = dict[str, str]


def row_of(record: Mapping[str, Any], report: str, language: Language) -> Cells:
    """From a result as its JSON holds it, whichever version wrote that."""
    low, high = record["score_interval"] or (None, None)
    recordings = record.get("recordings") or [record["recording"]]
    places = (place_of(recording["file_name"], recording["name"]) for recording in recordings)
    notes = [*record.get("cautions", ()), *record["notes"]]
    cells = {
        **record,
        "score_low": low,
        "score_high": high,
        "marks": "; ".join(record["marks"]),
        "age_years": record["child"]["age_years"],
        "model": record["model_name"],
        "recording": "; ".join(places),
        "report": report,
        "notes": " ".join(_in_words(Message(**note), language) for note in notes),
        "model_code": model_code(record["model_sha256"]),
    }
    return {column: "" if cells.get(column) is None else str(cells[column]) for column in COLUMNS}


def table_bytes(rows: Iterable[Cells]) -> bytes:
    """Highest score or centile first, inconclusive last."""
    ordered = sorted(rows, key=lambda row: (-float(row["score"] or -1), -float(row.get("centile") or -1)))
    return csv_bytes(COLUMNS, ([row.get(column, "") for column in COLUMNS] for row in ordered))


def read_table(path: Path) -> list[Cells] | None:
    """None for a table that is not in the form in which we write it."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *lines = filter(any, csv.reader(file))
        rows = [dict(zip(header, line, strict=True)) for line in lines]
    except (csv.Error, ValueError):
        return None
    is_ours = len(header) >= len(_FIRST_COLUMNS) and header == COLUMNS[: len(header)]
    return rows if is_ours and all(map(is_our_row, rows)) else None


def is_our_row(row: Cells) -> bool:
    numbers = (re.fullmatch(r"(\d\d?(\.\d+)?(e-\d+)?)?", row.get(column, "")) for column in ("score", "centile"))
    return row["report"].endswith(".pdf") and all(numbers)


def _in_words(note: Message, language: Language) -> str:
    try:
        return note.text(language)
    except (KeyError, ValueError):  # a note that only another version has
        return note.code
