"""The participant flow and the table of groups."""

from pathlib import Path

import pandas as pd

from asd_vam.reports.pdf.blocks import Cell, Story, caption, heading, table, title
from asd_vam.reports.pdf.page import write_pdf
from asd_vam.reports.research.numbers import p_text
from asd_vam.research.cohort import CohortDescription


def write_cohort_report(path: Path, description: CohortDescription) -> None:
    labels = description.groups.labels
    columns = list(description.flow.columns[1:])
    story: Story = [
        *title("Cohort", description.name),
        heading("Participant flow"),
        table(["Stage", *columns], description.flow.astype(str).to_numpy().tolist(), [4, *[1] * len(columns)]),
        caption(
            "Below: mean ± standard deviation (range; people). A t-test is used where Shapiro-Wilk and Levene find no "
            f"fault, else Mann-Whitney U. It compares {' with '.join(description.groups.trained)}. The p-values are "
            "not corrected for their number. Someone with several visits counts once."
        ),
    ]
    for name, condition in description.subgroups.items():
        subgroup = description.table[description.table["subgroup"] == name]
        rows = [_row(str(measure), some, labels) for measure, some in subgroup.groupby("measure", sort=False)]
        story.append(heading(f"Subgroup {name}: {condition or 'everyone'}"))
        story.append(table(["Measure", *labels, "Test", "p"], rows, [2.2, *[2.6] * len(labels), 1.5, 0.8]))
    write_pdf(path, story, title=f"Cohort: {description.name}", marks=description.marks)


def _row(measure: str, rows: pd.DataFrame, labels: tuple[str, ...]) -> list[Cell]:
    cells = {row["group"]: _summary(row) for _, row in rows.iterrows()}
    first = rows.iloc[0]
    test = None if pd.isna(first["test"]) else first["test"]
    return [measure, *map(cells.get, labels), test, p_text(first["p_value"])]


def _summary(row: pd.Series) -> str:
    if pd.isna(row["mean"]):
        return str(row["people"])
    decimals = 2 if row["max"] <= 1 else 1
    mean, spread, low, high = (f"{row[name]:.{decimals}f}" for name in ("mean", "sd", "min", "max"))
    return f"{mean} ± {spread} ({low}–{high}; {row['people']})" if row["people"] > 1 else f"{mean} (1)"
