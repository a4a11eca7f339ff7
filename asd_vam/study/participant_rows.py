"""The participants table as rows of text, under each column's own name."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from asd_vam.core.errors import CodedError, listing
from asd_vam.core.text import folded
from asd_vam.recordings.tables.cells import cell_text, column_key
from asd_vam.recordings.tables.document import Document, documents, read_bytes
from asd_vam.recordings.tables.table import Table, candidate_tables
from asd_vam.study.participant_words import COLUMNS

# 10,000 people with a thousand REDCap fields each.
MAX_TABLE_BYTES = 100_000_000


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    is_too_wide: bool = False
    study_id: str = ""
    """The id with its site in front, where another site uses it too."""
    has_visits: bool = False


def read_rows(path: Path) -> tuple[dict[str, str], list[Row]]:
    """Each column's name -> its header as typed, and the rows that hold anything."""
    sheets = list(documents(path.name, read_bytes(path, MAX_TABLE_BYTES), limit_bytes=MAX_TABLE_BYTES))
    tables = [table for sheet in sheets for table in _headers(sheet) if _known_columns(table)]
    if not tables:
        first_lines = [sheet.head.strip().partition("\n")[0][:200] for sheet in sheets]
        raise CodedError("participants_no_header", file=path.name, found=listing(first_lines[:1]))
    # A title such as "Participant, by site" can look like a header, but has fewer known columns than the real one.
    table = max(tables, key=_known_columns)
    names = _column_names(table)
    return {name: header for name, header in zip(names, table.header, strict=True) if name}, _rows(table, names)


def _headers(sheet: Document) -> list[Table]:
    """With the first line as a lone column too, for a table that lists only ids."""
    return [*candidate_tables(sheet), Table(sheet, (cell_text(sheet.head.partition("\n")[0]),), "\t", 1, 0)]


def _known_columns(table: Table) -> int:
    known = {name for name, keys in COLUMNS.items() if set(keys) & set(table.keys)}
    return len(known) if "participant" in known else 0


def _column_names(table: Table) -> list[str]:
    names = [folded(header) for header in table.header]
    for name, keys in COLUMNS.items():
        if key := next((key for key in keys if key in table.keys), None):
            if table.keys.count(key) > 1:
                raise CodedError("column_repeated", file=table.file_name, column=table.header[table.keys.index(key)])
            names[table.keys.index(key)] = name
    # REDCap's labelled exports repeat headers such as "Complete?".
    seen: dict[str, int] = {}
    for at, name in enumerate(names):
        seen[name] = seen.get(name, 0) + 1
        names[at] = f"{name} {seen[name]}" if name and seen[name] > 1 else name
    return names


def _rows(table: Table, names: list[str]) -> list[Row]:
    text = io.StringIO(table.document.data[table.start :].decode(), newline="")
    try:
        lines = list(csv.reader(text, delimiter=table.delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise CodedError("table_broken", file=table.file_name) from error
    rows, id_at = [], names.index("participant")
    for number, line in enumerate(lines[1:], table.header_line + 1):
        cells = [*map(cell_text, line), *[""] * (len(names) - len(line))]
        # An open quotation mark swallows the rows after it into one cell, and leaves its own row short.
        if any("\n" in cell for cell in line[-1:]) and (len(line) < len(names) or line[-1].endswith("\n")):
            raise CodedError("table_broken", file=table.file_name)
        named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
        if any(named.values()) and column_key(cells[id_at]) != table.keys[id_at]:
            rows.append(Row(number, named, is_too_wide=any(cells[len(names) :])))
    return rows
