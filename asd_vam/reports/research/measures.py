"""measures.pdf: who was measured, how the groups differ, how reliable each measure is, and the plots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from asd_vam.core.errors import listing
from asd_vam.reports.pdf.blocks import Cell, Story, caption, heading, paragraph, table, title
from asd_vam.reports.pdf.figures import figure_block
from asd_vam.reports.pdf.page import write_pdf
from asd_vam.reports.research.measure_plots import effects_figure, label_of, time_course_figure, values_figure
from asd_vam.reports.research.numbers import estimate, p_text
from asd_vam.research.difference import ALPHA
from asd_vam.research.measures.looks import SHARE
from asd_vam.research.measures.measurements import Measurements
from asd_vam.research.measures.recorded import ALL_STIMULI, Quantity
from asd_vam.research.measures.statistics import NEEDED_TO_COMPARE, NEEDED_TO_CORRELATE

_MOST_STIMULI, _MOST_ROWS = 8, 200
_EFFECTS_ON_A_PAGE, _PANELS_AT_ONCE = 50, 8
_KEY = list(Quantity._fields)


def write_measures_report(path: Path, found: Measurements) -> None:
    story = [*title("Gaze measures", found.name), *_people(found), *_differences(found), *_reliability(found)]
    write_pdf(path, [*story, *_values(found), *_courses(found)], title=f"Measures: {found.name}", marks=found.marks)


def _people(found: Measurements) -> Story:
    people = found.people
    labels = [label for label in found.groups.labels if (people["group"] == label).any()]

    def counted(name: str, chosen: pd.Series) -> list[Cell]:
        return [name, *(int((chosen & (people["group"] == label)).sum()) for label in labels)]

    compared = people["in_group_statistics"]
    rows = [counted("Recordings measured (each visit is one)", people["group"].notna())]
    for code, own in people.groupby("reason_code", sort=False):
        first = own.iloc[0]
        text = f"Turned away: {listing(own['participant'], 8)}. For {first['participant']}: {first['reason']}"
        rows.append(counted(text, people["reason_code"] == code))
    rows.append(counted("People in the group statistics, once each", compared))
    for column, name in (("eyes_and_mouth_missing", "eyes and mouth missing"), ("shares_in_doubt", "shares in doubt")):
        if (noted := compared & people[column].notna()).any():
            first = people[noted].iloc[0]
            rows.append(counted(f"Of these, with {name}. For {first['participant']}: {first[column]}", noted))
    story: Story = [heading("Who was measured"), table(["", *labels], rows, [8, *[1] * len(labels)])]
    if unjudged := found.table.loc[found.table["measure"] == "passes_gates", "value"].isna().sum():
        story.append(
            paragraph(
                f"Too few other people saw the same stimuli to check {unjudged} of the recordings against their gaze. "
                f"These count, though they may be mirrored, shifted or out of step."
            )
        )
    return [*story, caption("measures.csv holds everyone, and people.csv gives each person's reasons.")]


def _differences(found: Measurements) -> Story:
    tested, reference = found.differences.dropna(subset="p_value"), found.groups.reference
    if tested.empty:
        needed = f"It takes {NEEDED_TO_COMPARE} sound recordings in the group {reference}, and in another."
        return [heading("Group differences"), paragraph(f"Nothing can be compared. {needed}")]
    story: Story = []
    for group, own in tested.groupby("group", sort=False):
        named = [label_of(row) for row in own[own["p_holm"] < ALPHA].itertuples()]
        verdict = f"{listing(named, 20)}." if named else "no measure."
        header = ["Measure", reference, str(group), "g (95% interval)", "g, all", "p", "Corrected p"]
        story += [
            paragraph(f"{group} against {reference}", "heading_of_long"),
            paragraph(verdict, lead_in=f"Shown to differ, after Holm's correction for {len(tested)} tests:"),
            *(figure_block(effects_figure(page)) for page in _pages(own, _EFFECTS_ON_A_PAGE)),
            caption(
                f"To the right, {group} is higher. Dark: corrected p under {ALPHA}. The intervals are not corrected. "
                f"The orange tick, and “g, all” below, is the effect if those who were turned away count too."
            ),
            table(header, map(_difference, own[:_MOST_ROWS].itertuples()), [3.3, 2.6, 2.6, 2.7, 0.9, 1.1, 1.25]),
            caption(
                "Mean ± standard deviation (people), and Welch's test. It does not allow for age, sex, site or family. "
                "Times and counts grow with the gaze that was tracked; shares do not. differences.csv has every row."
            ),
        ]
    return story


def _difference(row: Any) -> list[Cell]:
    largest = max(abs(row.mean), abs(row.reference_mean))
    decimals = 0 if largest >= 100 else 1 if largest >= 10 else 2 if largest >= 0.1 else 3
    groups = (row.reference_mean, row.reference_sd, row.reference_people), (row.mean, row.sd, row.people)
    return [
        label_of(row),
        *(f"{mean:.{decimals}f} ± {sd:.{decimals}f} ({people})" for mean, sd, people in groups),
        estimate(row.hedges_g, row.ci_low, row.ci_high),
        estimate(row.hedges_g_everyone),
        p_text(row.p_value),
        p_text(row.p_holm),
    ]


def _reliability(found: Measurements) -> Story:
    known: Any = found.reliability.dropna(subset="reliability")[:_MOST_ROWS]
    if known.empty:
        return [heading("Split-half reliability"), paragraph(f"It takes at least {NEEDED_TO_CORRELATE} people.")]
    rows = [
        [label_of(row), row.people, estimate(row.reliability, row.ci_low, row.ci_high)] for row in known.itertuples()
    ]
    return [
        paragraph("Split-half reliability", "heading_of_long"),
        table(["Measure", "People", "Reliability (95% interval)"], rows, [3, 1, 2]),
        caption(
            "Whether two halves of one recording rank people alike, within their groups (Spearman-Brown). Under about "
            "0.7, a measure says little about one child. A calibration error is the same in both halves, and raises it."
        ),
    ]


def _values(found: Measurements) -> Story:
    rows = found.table
    rows = rows[(rows["stimulus"] == ALL_STIMULI) & (rows["region"].isna() | (rows["measure"] == SHARE))]
    varying = rows.groupby(_KEY, sort=False, dropna=False)["value"].transform("nunique") > 1
    quantities = rows.loc[varying & ~rows["measure"].isin(["passes_gates", "shown_s"]), _KEY].drop_duplicates()
    if quantities.empty:
        return []
    return [
        heading("Each person, over all stimuli"),
        *(figure_block(values_figure(found, page)) for page in _pages(quantities, _PANELS_AT_ONCE)),
        caption("A line is the group's mean. A cross is a recording that was turned away, and is not in the mean."),
    ]


def _courses(found: Measurements) -> Story:
    stimuli = found.time_courses.groupby("stimulus", sort=False)["people"].max().astype(int)
    story: Story = []
    for stimulus in stimuli.index[stimuli.rank(method="first", ascending=False) <= _MOST_STIMULI]:
        story += [heading(f"Time course: {stimulus}"), figure_block(time_course_figure(found, stimulus))]
    rest = f" time_courses.csv has all {len(stimuli)} stimuli." if len(stimuli) > _MOST_STIMULI else ""
    note = (
        "The mean of those who were looking at the stimulus, with a 95% interval for each moment by itself. n is "
        f"the most people of each group at one moment. Targets and transitions leave gaps.{rest}"
    )
    return [*story, caption(note)] if story else []


def _pages(rows: pd.DataFrame, size: int) -> Iterator[pd.DataFrame]:
    return (rows[start : start + size] for start in range(0, min(len(rows), _MOST_ROWS), size))
