"""Result tables written as CSV."""

from pathlib import Path

import pandas as pd

from asd_vam.core.files import replacing, spreadsheet_cell, write_csv


def write_table(path: Path, table: pd.DataFrame, marks: tuple[str, ...] = ()) -> None:
    """`marks` (SIMULATED, RESEARCH ONLY) go on every row, so that they travel with any part of the table."""
    if marks:
        table = table.assign(marks=", ".join(marks))
    write_csv(path, list(table.columns), table.astype(object).where(table.notna(), None).to_numpy().tolist())


def write_long_table(path: Path, table: pd.DataFrame, marks: tuple[str, ...] = ()) -> None:
    """The same file, streamed: for millions of rows that repeat a few texts."""
    table = table.assign(marks=", ".join(marks)) if marks else table
    texts = {
        str(name): cells.astype("category").map(spreadsheet_cell, na_action="ignore")
        for name, cells in table.select_dtypes(exclude=["number", "bool"]).items()
    }
    is_ascii = all(str(text).isascii() for cells in texts.values() for text in cells.unique())
    with replacing(path) as draft:
        encoding = "utf-8" if is_ascii else "utf-8-sig"
        table.assign(**texts).to_csv(draft, index=False, lineterminator="\r\n", encoding=encoding)
