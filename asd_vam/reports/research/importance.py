"""Ranked dot-and-interval plots of feature importance."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from reportlab.platypus import KeepTogether

from asd_vam.core.files import replacing
from asd_vam.reports.blocks import Story, caption, heading, paragraph, table, title
from asd_vam.reports.figures import figure_block, plotting
from asd_vam.reports.pdf import write_pdf
from asd_vam.reports.research.numbers import estimate, p_text
from asd_vam.reports.style import CASE_COLOUR, MARK_COLOUR, MUTED, REFERENCE_COLOUR
from asd_vam.research.importance import Importance

_ROW_HEIGHT = 10.5
_TABLE_ROWS = 15
_METHODS = {
    "people": "Each held-out person's gaze is told from random pixels by their group's model. Importance is the AUC "
    "that is lost when a feature is shuffled. Intervals (95%) come from resampling people.",
    "trees": "As published: the rise in each tree's out-of-bag error when a feature is shuffled. Intervals (95%) are "
    "over trees. Pixels and trees are not independent evidence, so these say nothing about other people.",
}
_WITHOUT_IDENTITIES = (
    "The gaze on held-out {units} is told from random pixels by the group's model. Importance is the AUC that is lost "
    "when a feature is shuffled. The study has no identities: intervals (95%) come from resampling {units}, and say "
    "nothing about other people."
)


def importance_figure(ranked: Importance) -> Figure:
    """Plot the features by their mean over the groups, and under them the blocks that were shuffled whole.

    Args:
        ranked: What `importance` returns.

    Example:
        >>> asd_vam.importance_figure(asd_vam.importance("demo")).savefig("importance.png")
    """
    shown = ranked.table[ranked.table["note"].isna()]
    parts = [shown[shown["kind"] == "feature"], shown[shown["kind"] != "feature"]]
    counts = [part["feature"].nunique() for part in parts]
    differing = set(ranked.differences["feature"][ranked.differences["differs"]])
    with plotting(height=90 + _ROW_HEIGHT * sum(counts)) as figure:
        panels = figure.subplots(2, height_ratios=counts)
        for axes, part in zip(panels, parts, strict=True):
            _dots(axes, part, ranked.groups, differing)
        panels[0].legend(loc="lower right")
        panels[1].set_title("Shuffled together")
        panels[1].set_xlabel("Rise in out-of-bag error" if ranked.units == "trees" else "AUC lost when shuffled")
        if ranked.marks:
            panels[0].set_title(", ".join(ranked.marks), loc="right", color=MARK_COLOUR)
        figure.draw_without_rendering()
    return figure


def _dots(axes: Axes, rows: pd.DataFrame, groups: tuple[str, str], differing: set[str]) -> None:
    order = rows.groupby("feature")["importance"].mean().sort_values().index
    looks = ((REFERENCE_COLOUR, "o", 0.17), (CASE_COLOUR, "D", -0.17))
    for group, (colour, marker, shift) in zip(groups, looks, strict=True):
        own = rows[rows["group"] == group].set_index("feature").loc[order]
        places = np.arange(len(own)) + shift
        axes.hlines(places, own["ci_low"], own["ci_high"], colour, linewidth=1)
        axes.plot(own["importance"], places, marker, color=colour, markersize=3, label=group)
    labels = [
        f"{'* ' * (name in differing)}{name[:40]} ({level})"
        for name, level in own["level"].items()
        if isinstance(name, str)
    ]
    axes.set_yticks(range(len(order)), labels)
    axes.set_ylim(-0.7, len(order) - 0.3)
    axes.axvline(0, color=MUTED, linewidth=0.6)
    axes.grid(axis="y")


def write_importance_report(path: Path, ranked: Importance) -> None:
    """The PDF, and its plot as an SVG beside it."""
    figure = importance_figure(ranked)
    with replacing(path.with_suffix(".svg")) as draft:
        figure.savefig(draft)
    method = _METHODS.get(ranked.units, _WITHOUT_IDENTITIES.format(units=ranked.units))
    story: Story = [*title("Feature importance", ranked.name), paragraph(method), figure_block(figure)]
    story.append(caption("Correlated features stand in for each other: a low rank does not show that one is ignored."))
    if unused := sorted(set(ranked.table["feature"][ranked.table["note"].notna()])):
        story.append(caption(f"Not applicable to these stimuli: {', '.join(unused)}."))
    write_pdf(
        path,
        [*story, KeepTogether(_differences(ranked))],
        title=f"Feature importance: {ranked.name}",
        marks=ranked.marks,
    )


def _differences(ranked: Importance) -> Story:
    reference, case = ranked.groups
    rows = ranked.differences
    if ranked.units == "people":
        named = ", ".join(rows["feature"][rows["differs"]])
        finding = f"These differ (* in the plot): {named}." if named else "No feature was shown to differ."
        text = (
            f"{finding} The test uses one model fitted to both groups without their labels, so these differences are "
            f"not those between the dots. Labels are shuffled among people of one site, and each p-value is corrected "
            f"for all features (max-T). The intervals are not."
        )
    else:
        text = "No p-value is given, since no people were held out. The largest differences:"
        rows = rows.sort_values("difference", key=abs, ascending=False)
    cells = [
        [
            row["feature"],
            row["level"],
            estimate(row["difference"], row["ci_low"], row["ci_high"], 4),
            p_text(row["p_value"]),
        ]
        for _, row in rows.head(_TABLE_ROWS).iterrows()
    ]
    header = ["Feature", "Level", f"{case} minus {reference} (95% interval)", "p"]
    return [
        heading("Differences between the groups"),
        paragraph(text),
        table(header, cells, [3, 1.5, 3.5, 1], text_columns=2),
    ]
