"""The charts of the report's evidence."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from math import ceil

from asd_vam.gaze.timeline import Timeline
from asd_vam.model.validation import Cohort, Spread
from asd_vam.reports.card.score_chart import group_colour
from asd_vam.reports.pdf.sketch import Sketch
from asd_vam.reports.pdf.style import CASE_COLOUR, INK, MUTED, OTHER_COLOUR, PANEL, REFERENCE_COLOUR, RULE, WHITE
from asd_vam.reports.pdf.wording import Wording
from asd_vam.screening.result import INCONCLUSIVE, Result, SegmentVote

_LABELS_WIDTH = 112
_TICK_STEPS_S = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600)
_NAMES_WIDTH = 168
_REGION_ORDER = ("face", "eyes", "mouth", "person", "geometric_scene")


def vote_chart(
    words: Wording, result: Result, timelines: Sequence[Timeline], moments: Sequence[SegmentVote], width: float
) -> Sketch:
    """A bar per segment: up for the case group, down for the reference group. Stimuli follow one another."""
    shown = list(dict.fromkeys(vote.stimulus for vote in result.votes))
    *starts_ms, total_ms = accumulate((timelines[index].duration_ms for index in shown), initial=0.0)
    onsets_ms = dict(zip(shown, starts_ms, strict=True))
    reach = 8 if result.outcome == INCONCLUSIVE else 24
    floor, middle, top = 13, 13 + reach, 13 + 2 * reach
    sketch = Sketch(width, top + 11)

    def x_of(time_ms: float) -> float:
        return _LABELS_WIDTH + time_ms / (total_ms or 1) * (width - _LABELS_WIDTH - 10)

    sketch.box(x_of(0), floor, x_of(total_ms) - x_of(0), 2 * reach, PANEL)
    for onset_ms in starts_ms[1:]:
        sketch.line(x_of(onset_ms), floor, x_of(onset_ms), top, WHITE, 0.8)
    step_s = next((step for step in _TICK_STEPS_S if total_ms / step <= 10_000), 3600)
    for tick_s in range(0, int(total_ms / 1000) + 1, step_s):
        sketch.line(x_of(tick_s * 1000), floor - 3, x_of(tick_s * 1000), floor)
        sketch.text(x_of(tick_s * 1000), 2, f"{tick_s} s", "middle")

    margins = sorted(abs(vote.margin or 0) for vote in result.votes if vote.vote)
    # A few far-off glances must not flatten all the other bars.
    full_margin = (margins[len(margins) * 9 // 10] if margins else 0) or 1
    label_x = 0.0
    for vote in result.votes:
        left, right = (x_of(onsets_ms[vote.stimulus] + time_ms) for time_ms in (vote.start_ms, vote.end_ms))
        bar_width = right - left - min(0.7, (right - left) / 5)
        height = 3 + (reach - 4) * min(abs(vote.margin or 0) / full_margin, 1)
        if vote.vote and result.outcome == INCONCLUSIVE:
            sketch.box(left, floor, bar_width, 2 * reach, OTHER_COLOUR)
        elif vote.vote:
            up = vote.vote == "case"
            sketch.box(left, middle, bar_width, height if up else -height, CASE_COLOUR if up else REFERENCE_COLOUR)
        if vote in moments:
            label_x = max((left + right) / 2, label_x + 7)
            sketch.text(label_x, top + 3, str(moments.index(vote) + 1), "middle", bold=True)
            sketch.line((left + right) / 2, middle, (left + right) / 2, top + 1, INK, 0.4)
    if result.outcome == INCONCLUSIVE:
        sketch.text(0, middle - 2.5, words("report_usable_gaze"), bold=True)
        return sketch
    sketch.line(x_of(0), middle, x_of(total_ms), middle)
    sketch.text(0, middle + 10, "▲ " + words("report_side_case"), bold=True, room=_LABELS_WIDTH - 4)
    sketch.text(0, middle - 15, "▼ " + words("report_side_reference"), bold=True, room=_LABELS_WIDTH - 4)
    return sketch


def region_chart(words: Wording, shares: Mapping[str, float], cohort: Cohort | None, width: float) -> Sketch:
    rows = {name: shares[name] for name in (*_REGION_ORDER, *shares) if name in shares}
    ranges = {label: group.regions for label, group in cohort.groups.items()} if cohort else {}
    ticks = [tick / 5 for tick in range(6)]
    return _range_chart(words, "report_region", rows, ranges, ticks, words.percent, width)


def part_chart(words: Wording, parts: Mapping[str, float], cohort: Cohort, width: float) -> Sketch:
    """On one scale around 0, so that a part that weighs more looks larger."""
    ranges = {label: cohort.groups[label].parts for label in words.groups.trained}
    ends = [end for spreads in ranges.values() for spread in spreads.values() for end in (spread.low, spread.high)]
    reach = max(map(abs, (*parts.values(), *ends, 0.1)))
    step = next((step for step in (0.1, 0.2, 0.25, 0.5, 1, 2) if reach <= 4 * step), ceil(reach / 4))
    ticks = [step * tick for tick in range(-ceil(reach / step), ceil(reach / step) + 1)]
    return _range_chart(
        words, "report_part", parts, ranges, ticks, lambda at: words.number(at, signed=True) if at else "0", width
    )


def _range_chart(
    words: Wording,
    kind: str,
    values: Mapping[str, float],
    ranges: Mapping[str, Mapping[str, Spread]],
    ticks: Sequence[float],
    as_text: Callable[[float], str],
    width: float,
) -> Sketch:
    """Per row: the reference group's range above, the case group's below, and the person between them."""
    has_sides = ticks[0] < 0
    floor, row_height = 23 if has_sides else 13, 17.5
    top = floor + len(values) * row_height
    sketch = Sketch(width, top + 14)

    def x_of(value: float) -> float:
        return _NAMES_WIDTH + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (width - _NAMES_WIDTH - 14)

    for tick in ticks:
        sketch.line(x_of(tick), floor - 2, x_of(tick), top, MUTED if has_sides and not tick else RULE, 0.4)
        sketch.text(x_of(tick), floor - 11, as_text(tick), "middle")
    if has_sides:
        room = x_of(0) - _NAMES_WIDTH
        sketch.text(x_of(0) - 6, 2, f"← {words.group(words.groups.reference)}", "end", room=room)
        sketch.text(x_of(0) + 6, 2, f"{words.group(words.groups.case)} →", room=room)
    for row, (name, value) in enumerate(values.items()):
        y = top - (row + 0.5) * row_height
        sketch.text(0, y - 2.5, words.term(kind, name), bold=True, room=_NAMES_WIDTH - 38)
        sketch.text(_NAMES_WIDTH - 10, y - 2.5, as_text(value), "end", bold=True)
        for label, bottom in zip(words.modelled, (y - 2.5,) if words.is_norms else (y + 0.7, y - 5.7), strict=True):
            if spread := ranges.get(label, {}).get(name):
                length = max(x_of(spread.high) - x_of(spread.low), 1.5)
                sketch.box(x_of(spread.low), bottom, length, 5, group_colour(words, label))
                if length > 6:
                    sketch.line(x_of(spread.median), bottom, x_of(spread.median), bottom + 5, WHITE, 1)
        sketch.diamond(x_of(value), y, 4.5)

    sketch.diamond(_NAMES_WIDTH + 4, top + 7.5, 4.5)
    sketch.text(_NAMES_WIDTH + 13, top + 5, words("report_this_person"))
    column = (width - _NAMES_WIDTH - 80) / 2
    for place, label in enumerate(words.modelled if ranges else ()):
        left = _NAMES_WIDTH + 80 + place * column
        sketch.box(left, top + 5, 14, 5, group_colour(words, label))
        sketch.text(left + 18, top + 5, words.group(label), room=column - 22)
    return sketch
