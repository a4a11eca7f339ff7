"""Result tables written as CSV."""

from pathlib import Path

import pandas as pd

from asd_vam.core.files import write_csv


def write_table(path: Path, table: pd.DataFrame, marks: tuple[str, ...] = ()) -> None:
    """`marks` (SIMULATED, RESEARCH ONLY) go on every row, so that they travel with any part of the table."""
    if marks:
        table = table.assign(marks=", ".join(marks))
    write_csv(path, list(table.columns), table.astype(object).where(table.notna(), None).to_numpy().tolist())
