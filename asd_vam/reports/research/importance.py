"""Importance as a PDF: the families, whether they differ between the groups, and then the single features."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from reportlab.platypus import KeepTogether

from asd_vam.core.files import replacing
from asd_vam.features.catalogue import BUILT_IN_FEATURES, feature_family
from asd_vam.reports.pdf.blocks import Story, callout, caption, heading, paragraph, table, title
from asd_vam.reports.pdf.figures import figure_block, plotting
from asd_vam.reports.pdf.page import write_pdf
from asd_vam.reports.pdf.style import CASE_COLOUR, MARK_COLOUR, MUTED, REFERENCE_COLOUR
from asd_vam.reports.research.numbers import estimate, p_text, people_text
from asd_vam.research.difference import ALPHA
from asd_vam.research.importance import Importance

_ROW_HEIGHT = 10.5
_FEATURE_ROWS = 10
_PARTS = {"Families": ("family",), "Features": ("feature",), "Levels, and the pyramid": ("block", "level")}
_SHUFFLED = "Left: the AUC lost when a family is shuffled. Right: the AUC of a small model of that family alone."
_METHODS = {
    "people": "Each held-out person's gaze is told from random pixels by their group's model. "
    f"{_SHUFFLED} Intervals (95%) come from resampling people.",
    "trees": "Left, as published: the rise in each tree's out-of-bag error when a family is shuffled, with 95% "
    "intervals over trees. Right: the AUC of a small model of that family alone, on other pixels of the same gaze. "
    "Pixels and trees are not independent evidence, so these say nothing about other people.",
}
_WITHOUT_IDENTITIES = (
    "The gaze on held-out {units} is told from random pixels by the group's model. {shuffled} The study has no "
    "identities: intervals (95%) come from resampling {units}, and say nothing about other people."
)
_TEST = (
    "The test compares what lay under each person's gaze, not the dots above. A family is named (*) if it differs "
    "alone, and also beyond the families that could explain it. What a thing (a scene, a face, a body) explains as "
    "well as a place, a motion or a colour goes to the thing. So a thing may also be named because something else "
    "drew the gaze away from it. Labels are shuffled among people of one site, and the p-values are corrected for all "
    "families (max-T). A named family's difference is in standard deviations between people: above 0, it draws {case} "
    "gaze more. It can be near 0 where gaze moves within the family, as from the eyes to the mouth. Its interval is "
    "not corrected."
)
_UNTESTABLE = (
    "The groups could not be tested. Labels are shuffled within a site, between families of one size, and here that "
    "hardly changes them. If each group has its own site, you can test without the table's site column, but a "
    "difference may then come from the site."
)


def importance_figure(ranked: Importance) -> Figure:
    """Plot the families, the features and the levels: what is lost when each is shuffled, and what it does alone.

    Args:
        ranked: What `importance` returns.

    Example:
        >>> asd_vam.importance_figure(asd_vam.importance("demo")).savefig("importance.png")
    """
    return _figure(ranked, *_PARTS)


def findings(ranked: Importance) -> list[str]:
    """What the test showed, in sentences."""
    families = ranked.differences[ranked.differences["kind"] == "family"]
    if families["p_value"].isna().all():
        return [_UNTESTABLE]
    named = ", ".join(f"{row.feature} ({_p_said(row.p_value)})" for row in families[families["differs"]].itertuples())
    others = ", ".join(families["family"][~families["differs"] & (families["p_alone"] <= ALPHA)])
    built_in = dict.fromkeys(map(feature_family, BUILT_IN_FEATURES))
    absent = ", ".join(family for family in built_in if family not in set(families["family"]))
    return [
        f"These differ between the groups: {named}." if named else "No family was shown to differ in itself.",
        *([f"These differ when taken alone, but other families could explain that: {others}."] if others else []),
        *(
            [f"These were not among the features, and could be the cause instead: {absent}."]
            if named and absent
            else []
        ),
    ]


def _p_said(p_value: object) -> str:
    return f"p = {p_text(p_value)}".replace("= <", "<")


def _figure(ranked: Importance, *headings: str) -> Figure:
    shown = ranked.table[ranked.table["note"].isna()]
    parts = {name: part for name in headings if len(part := shown[shown["kind"].isin(_PARTS[name])])}
    counts = [len(part) // 2 for part in parts.values()]
    differing = set(ranked.differences["feature"][ranked.differences["differs"]])
    with plotting(height=50 + 35 * len(parts) + _ROW_HEIGHT * sum(counts)) as figure:
        panels = figure.subplots(max(len(parts), 1), 2, sharey="row", height_ratios=counts or None, squeeze=False)
        for (shuffled, alone), (name, part) in zip(panels, parts.items(), strict=False):
            means = part.groupby(["feature", "kind"])["importance"].transform("mean")
            part = part.assign(mean=means).sort_values(["mean", "feature", "kind"])
            _dots(shuffled, part[["group", "importance", "ci_low", "ci_high"]], ranked.groups, 0)
            _dots(alone, part[["group", "alone", "alone_low", "alone_high"]], ranked.groups, 0.5)
            labels = [_label(row, differing) for _, row in part[part["group"] == ranked.groups[0]].iterrows()]
            shuffled.set_yticks(range(len(labels)), labels)
            shuffled.set_ylim(-0.7, len(labels) - 0.3)
            shuffled.set_title(name)
        panels[0, 0].legend(loc="lower right")
        panels[-1, 0].set_xlabel("Rise in out-of-bag error" if ranked.units == "trees" else "AUC lost when shuffled")
        panels[-1, 1].set_xlabel("AUC alone")
        if ranked.marks:
            panels[0, 1].set_title(", ".join(ranked.marks), loc="right", color=MARK_COLOUR)
        figure.draw_without_rendering()
    return figure


def _label(row: "pd.Series[str]", differing: set[str]) -> str:
    name = row["family"] if row["kind"] == "family" else row["feature"]
    family = f" ({row['family'][:20]})" if row["kind"] == "feature" else ""
    return f"{'* ' * (row['feature'] in differing)}{name[:40]}{family}"


def _dots(axes: Axes, rows: pd.DataFrame, groups: tuple[str, str], useless: float) -> None:
    """`rows` has the group, a value and its interval. `useless` is the value of a feature that says nothing."""
    looks = ((REFERENCE_COLOUR, "o", 0.17), (CASE_COLOUR, "D", -0.17))
    for group, (colour, marker, shift) in zip(groups, looks, strict=True):
        value, low, high = rows[rows["group"] == group].iloc[:, 1:].to_numpy().T
        places = np.arange(len(value)) + shift
        axes.hlines(places, low, high, colour, linewidth=1)
        axes.plot(value, places, marker, color=colour, markersize=3, label=group)
    axes.axvline(useless, color=MUTED, linewidth=0.6)
    axes.grid(axis="y")


def write_importance_report(path: Path, ranked: Importance) -> None:
    """The PDF, and its plots as one SVG beside it."""
    with replacing(path.with_suffix(".svg")) as draft:
        importance_figure(ranked).savefig(draft)
    is_tested = ranked.units == "people"
    story: Story = [
        *title("Feature importance", ranked.name),
        *([callout(" ".join(findings(ranked)))] if is_tested else []),
        *([paragraph(people_text(ranked.people))] if ranked.people else []),
        heading("What draws each group's gaze"),
        paragraph(_METHODS.get(ranked.units, _WITHOUT_IDENTITIES.format(units=ranked.units, shuffled=_SHUFFLED))),
        figure_block(_figure(ranked, "Families", "Levels, and the pyramid")),
        caption("Low on the left and high on the right: others stand in for it, so it may still matter."),
        KeepTogether([heading("Differences between the groups"), *_differences(ranked, "family")]),
        KeepTogether([heading("Single features"), figure_block(_figure(ranked, "Features"))]),
    ]
    if unused := sorted(_unused(ranked)):
        story.append(caption(f"Not applicable to these stimuli: {', '.join(unused)}."))
    story.append(KeepTogether([heading("Differences in single features"), *_differences(ranked, "feature")]))
    write_pdf(path, story, title=f"Feature importance: {ranked.name}", marks=ranked.marks)


def _unused(ranked: Importance) -> set[str]:
    return set(ranked.table["feature"][ranked.table["note"].notna()])


def _differences(ranked: Importance, kind: str) -> Story:
    reference, case = ranked.groups
    rows = ranked.differences[
        (ranked.differences["kind"] == kind) & ~ranked.differences["feature"].isin(_unused(ranked))
    ]
    rows = rows.sort_values("difference", key=abs, ascending=False).sort_values("p_value", kind="stable")
    is_tested, tests = ranked.units == "people", {}
    if not is_tested:
        text = "The largest differences in importance. No p-value is given, since no people were held out."
    elif kind == "family":
        text, tests = _TEST.format(case=case), {"p alone": "p_alone", "p": "p_value"}
    else:
        text, tests = (
            f"A feature is named only if its family is. Above 0, its value is higher where {case} gaze falls: more "
            f"of a mask, or a greater distance. Which feature of a family leads is largely chance.",
            {"p": "p_value"},
        )
    named = set(ranked.differences["family"][ranked.differences["differs"]])
    cells = [
        [
            _label(row, {row["feature"]} if row["differs"] else set()),
            # Among so many uncorrected intervals, one that leaves out 0 would be read as a finding.
            estimate(row["difference"], row["ci_low"], row["ci_high"], 2 if is_tested else 4)
            if row["family"] in named or not is_tested
            else None,
            *(p_text(row[column]) for column in tests.values()),
        ]
        for _, row in (rows if kind == "family" else rows.head(_FEATURE_ROWS)).iterrows()
    ]
    header = [kind.capitalize(), f"{case} minus {reference} (95% interval)", *tests]
    return [paragraph(text), table(header, cells, [3, 3.5, *[1] * len(tests)])]
