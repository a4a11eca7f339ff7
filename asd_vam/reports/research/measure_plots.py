"""Plots of a study's measures: effect sizes, each person's value, and time courses."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asd_vam.core.errors import InputError, listing
from asd_vam.reports.pdf.figures import plotting
from asd_vam.reports.pdf.style import CASE_COLOUR, INK, MARK_COLOUR, MUTED, OTHER_COLOUR, REFERENCE_COLOUR
from asd_vam.research.difference import ALPHA
from asd_vam.research.measures.courses import BIN_MS
from asd_vam.research.measures.measurements import WHO, Measurements
from asd_vam.research.measures.recorded import ALL_STIMULI, DISTANCE

_MOST_COURSES, _MOST_STEPS = 12, 200
_NAME_CHARACTERS = 24


def label_of(row: Any) -> str:
    """Names a row's stimulus, measure and region."""
    label = row.measure if pd.isna(row.region) else f"{_brief(row.region)}: {row.measure}"
    return label if row.stimulus == ALL_STIMULI else f"{label} ({_brief(row.stimulus)})"


def effects_figure(differences: pd.DataFrame) -> Figure:
    """Of one group against the reference group."""
    with plotting(height=46 + 10.5 * len(differences)) as figure:
        axes, places = figure.subplots(), np.arange(len(differences))
        colours = np.where(differences["p_holm"] < ALPHA, INK, OTHER_COLOUR).tolist()
        axes.axvline(0, color=MUTED, linewidth=0.6)
        axes.hlines(places, differences["ci_low"], differences["ci_high"], colours)
        axes.scatter(differences["hedges_g"], places, 14, colours, zorder=3)
        axes.scatter(differences["hedges_g_everyone"], places, 22, CASE_COLOUR, marker="|", zorder=4)
        axes.set_yticks(places, [label_of(row) for row in differences.itertuples()])
        axes.set(ylim=(len(places) - 0.4, -0.6), xlabel="Hedges' g, with its 95% interval")
        axes.grid(axis="y")
    return figure


def values_figure(found: Measurements, quantities: pd.DataFrame) -> Figure:
    """A panel for each row of `quantities`, and a dot for each person."""
    colours, rng = _colours(found), np.random.default_rng(0)
    with plotting(height=10 + 100 * ceil(len(quantities) / 4)) as figure:
        for at, (axes, row) in enumerate(
            zip(_panels(figure, len(quantities), 4), quantities.itertuples(), strict=True)
        ):
            own = found.table.merge(quantities.iloc[[at]]).merge(found.people, on=WHO).dropna(subset="value")
            for place, (group, colour) in enumerate(colours.items()):
                members = own[own["group"] == group]
                counted, away = members[members["in_group_statistics"]], members[members["reason"].notna()]
                for people, marker, ink in ((counted, "o", colour), (away, "x", INK)):
                    spread = place + rng.uniform(-0.25, 0.25, len(people))
                    axes.plot(spread, people["value"], marker, color=ink, ms=2.6, mew=0.5, alpha=0.7)
                axes.hlines(counted["value"].mean(), place - 0.36, place + 0.36, INK, linewidth=1, zorder=3)
            axes.set_xticks(range(len(colours)), [_brief(group, 20 // len(colours)) for group in colours])
            axes.set_xlim(-0.6, len(colours) - 0.4)
            axes.set_title(fill(label_of(row), 26), fontsize=7)
    return figure


def time_course_figure(found: Measurements, stimulus: str) -> Figure:
    """Plot each group's share of gaze on each region over time, and its distance from typical gaze.

    Args:
        found: What `measures` returns.
        stimulus: Its name in the study.

    Example:
        >>> found = asd_vam.measures("demo")
        >>> asd_vam.time_course_figure(found, found.time_courses["stimulus"][0]).savefig("course.png")
    """
    courses = found.time_courses[found.time_courses["stimulus"] == stimulus]
    if courses.empty:
        raise InputError(
            f"'{stimulus}' has no time course. These have: {listing(found.time_courses.stimulus.unique())}."
        )
    # A region that nobody looked at would be an empty panel.
    panels = [own for _, own in courses.groupby(["measure", "region"], sort=False, dropna=False)]
    panels = [own for own in panels if own["mean"].max() > 0] or panels
    left_out, panels = len(panels[_MOST_COURSES:]), panels[:_MOST_COURSES]
    colours = _colours(found)
    with plotting(height=34 + 92 * ceil(len(panels) / 2)) as figure:
        for axes, panel in zip(_panels(figure, len(panels), min(len(panels), 2)), panels, strict=True):
            for group, own in panel.groupby("group", sort=False):
                _draw_course(axes, own, colours[str(group)])
            is_distance = panel["measure"].iloc[0] == DISTANCE
            name = "Distance from typical gaze (°)" if is_distance else f"Share on {_brief(panel['region'].iloc[0])}"
            # Eyes and mouth can rest on a few children, where the other panels have all.
            name += f", n = {' and '.join(map(str, panel.groupby('group', sort=False)['people'].max()))}"
            # The interval of two or three people would else flatten the means.
            top = min(1.05 * panel["ci_high"].fillna(panel["mean"]).max(), 1.6 * panel["mean"].max())
            axes.set(title=name, ylim=(0, top or 1), xlim=(0, (panel["time_ms"].max() + BIN_MS) / 1000))
            axes.grid()
        more = f". The table of time courses has {left_out} more." if left_out else ""
        figure.supxlabel(f"Seconds from the onset{more}", fontsize=7.3, color=MUTED)
        if found.marks:
            figure.text(0.005, 0.99, ", ".join(found.marks), va="top", color=MARK_COLOUR)
        lines = [Line2D([], [], color=colour) for colour in colours.values()]
        figure.legend(lines, list(map(_brief, colours)), loc="outside upper right", ncols=len(lines))
    return figure


def _draw_course(axes: Axes, course: pd.DataFrame, colour: str) -> None:
    steps = np.arange(len(course)) // ceil(len(course) / _MOST_STEPS)
    means = course[["time_ms", "mean", "ci_low", "ci_high"]].groupby(steps).mean()
    seconds = (means["time_ms"] + BIN_MS / 2) / 1000
    axes.fill_between(seconds, means["ci_low"], means["ci_high"], color=colour, alpha=0.18, linewidth=0)
    axes.plot(seconds, means["mean"], color=colour, linewidth=1)


def _panels(figure: Figure, count: int, columns: int) -> Sequence[Axes]:
    return [figure.add_subplot(ceil(count / columns), columns, number + 1) for number in range(count)]


def _colours(found: Measurements) -> dict[str, str]:
    colours = dict(zip(found.groups.trained, (REFERENCE_COLOUR, CASE_COLOUR), strict=True))
    colours |= zip(found.groups.others, cycle((OTHER_COLOUR, INK)))
    return {group: colour for group, colour in colours.items() if (found.people["group"] == group).any()}


def _brief(name: str, characters: int = _NAME_CHARACTERS) -> str:
    return name if len(name) <= characters else f"{name[: characters - 1]}…"
