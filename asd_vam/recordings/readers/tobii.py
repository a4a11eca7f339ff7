"""What Tobii Pro Lab and Tobii Studio share: sample rows mixed with event rows, under the same keys."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Flags, Floats
from asd_vam.core.text import folded
from asd_vam.recordings.clock import passes, runs
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.rate import sample_interval
from asd_vam.recordings.raw import Mark, RawGaze, Span
from asd_vam.recordings.spans import spans_from_column
from asd_vam.recordings.tables.columns import Columns

_MEDIA_EVENT = re.compile(r"(?:videostimulus|imagestimulus|movie|image)(start|end)")
# Validity runs from 0 to 4, and Tobii's own filter takes 0 and 1 (Olsen, "The Tobii I-VT Fixation Filter", 2012).
WORST_VALIDITY = 1
# Samples are at most 100 ms and at least 400 μs apart, so a step of 200 tells the units apart.
_MICROSECOND_STEP = 200


def ms_per_unit(sample_times: Floats) -> float:
    """The same header can hold milliseconds or microseconds."""
    return 0.001 if (sample_interval(np.unique(sample_times[:5000])) or 0) > _MICROSECOND_STEP else 1


def recordings(
    columns: Columns, unit_ms: float, sample_rows: Callable[[Columns], Flags]
) -> Iterator[tuple[str, Columns, Floats]]:
    """Each recording's name, rows and times. Where time restarts, another recording begins, even under one name."""
    keys = ("participant", "recording", "started")
    columns = replace(columns, labels=columns.labels | {key: columns.label(key).carried() for key in keys})
    for group in columns.groups(*keys):
        name = group.label("recording")[0]
        parts = list(passes(group, group.number("time") * unit_ms, sample_rows(group)))
        for number, (rows, time_ms) in enumerate(parts, 1):
            yield (f"{name} ({number})".strip() if len(parts) > 1 else name), rows, time_ms


def eyes_px(samples: Columns, is_valid: tuple[Flags, Flags], prefer_both: bool) -> Floats:
    """The vendor's gaze point, which honours its eye selection, or each eye for our own filter."""
    has_eyes = not np.isnan(samples.number("left_x")).all() or not np.isnan(samples.number("right_x")).all()
    if "x" in samples and not (prefer_both and has_eyes):
        return eye(samples.number("x"), samples.number("y"), is_valid[0] | is_valid[1])[None]
    sides = zip(("left", "right"), is_valid, strict=True)
    return np.stack([eye(samples.number(f"{side}_x"), samples.number(f"{side}_y"), valid) for side, valid in sides])


def count_fixations(samples: Columns, is_fixation: Flags) -> int:
    indexes = samples.number("index")[is_fixation]
    return len(runs(is_fixation)[0]) if np.isnan(indexes).all() else len(np.unique(indexes[~np.isnan(indexes)]))


def trusted_labels(samples: Columns, is_fixation: Flags, fixations: int) -> Flags | None:
    """None under the filter `Raw`, which calls each sample a fixation, also where its name was not exported."""
    is_raw = "raw" in folded(samples.label("filter").first).split() or fixations > is_fixation.sum() / 2
    has_saccades = samples.label("movement").among("saccade").any() or "movement" not in samples
    return is_fixation if fixations and has_saccades and not is_raw else None


def raw_gaze(
    rows: Columns, time_ms: Floats, samples: Columns, sample_ms: Floats, eyes: Floats, in_fixation: Flags | None
) -> RawGaze:
    events, values = rows.label("event"), rows.label("value")
    event_rows = np.flatnonzero(events.filled)
    marks = tuple(Mark(float(time_ms[row]), f"{events[row]} {values[row]}".strip()) for row in event_rows)
    name_key = "stimulus" if samples.label("stimulus").filled.any() else "media"
    spans = _merged(_marked_spans(rows, time_ms), spans_from_column(sample_ms, samples.label(name_key)), marks)
    return RawGaze(sample_ms, eyes, tuple(_described(span, samples, sample_ms) for span in spans), marks, in_fixation)


def _marked_spans(rows: Columns, time_ms: Floats) -> list[Span]:
    spans: list[Span] = []
    events = rows.label("event")
    media_rows = np.flatnonzero(events.where(_MEDIA_EVENT.fullmatch))
    # An end and the next start can share a timestamp, in either order.
    for row in sorted(media_rows, key=lambda row: (time_ms[row], folded(events[row]).endswith("start"))):
        name, at_ms, is_start = rows.label("value")[row], float(time_ms[row]), folded(events[row]).endswith("start")
        if spans and np.isinf(spans[-1].end_ms) and (is_start or name in ("", spans[-1].stimulus)):
            spans[-1] = replace(spans[-1], end_ms=at_ms, end_is_marked=not is_start)
        if is_start:
            spans.append(Span(name, at_ms, np.inf))
    return spans


def _merged(marked: list[Span], shown: tuple[Span, ...], marks: tuple[Mark, ...]) -> list[Span]:
    """Events are exact, so they lead. The stimulus column supplies the names, ends and showings that they lack."""
    spans, starts_ms, matched = [], [run.start_ms for run in shown], set()
    for span in marked:
        first, stop = max(0, bisect_left(starts_ms, span.start_ms) - 1), bisect_left(starts_ms, span.end_ms)
        overlaps = {at: _overlap_ms(span, shown[at]) for at in range(first, stop) if shown[at].stimulus}
        matches = [at for at in overlaps if overlaps[at] > 0 and span.stimulus in ("", shown[at].stimulus)]
        if matches and not span.end_is_marked:
            span = replace(span, end_ms=min(span.end_ms, shown[matches[-1]].end_ms))
        if matches and not span.stimulus:
            span = replace(span, stimulus=shown[max(matches, key=overlaps.__getitem__)].stimulus)
        matched |= {*matches, *(at for at in overlaps if 2 * _overlap_ms(span, shown[at]) > _length_ms(shown[at]))}
        spans.append(span)
    # A stimulus that is already up on the first row, in a file with start marks, has an unknown onset.
    if any(_MEDIA_EVENT.match(folded(mark.text)) for mark in marks):
        matched.add(0)
    spans += [run for at, run in enumerate(shown) if at not in matched and run.stimulus]
    return sorted(spans, key=lambda span: span.start_ms)


def _overlap_ms(span: Span, other: Span) -> float:
    return min(span.end_ms, other.end_ms) - max(span.start_ms, other.start_ms)


def _length_ms(span: Span) -> float:
    return span.end_ms - span.start_ms


def _described(span: Span, samples: Columns, time_ms: Floats) -> Span:
    """With the media's name, place and size from the middle of the showing, clear of its neighbours' rows."""
    first, stop = np.searchsorted(time_ms, (span.start_ms, span.end_ms))
    if first == stop:
        return span
    row, keys = (first + stop) // 2, (*Rect._fields, "media_width", "media_height")
    *place, width, height = (float(samples.numbers[key][row]) if key in samples else np.nan for key in keys)
    box = Rect(*place)
    return replace(
        span,
        media_name=samples.label("media")[row] or None,
        placement=box if np.isfinite(box).all() and box.width > 0 and box.height > 0 else None,
        media_size_px=(int(width), int(height)) if width >= 1 and height >= 1 else None,
    )
