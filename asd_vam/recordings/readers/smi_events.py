"""SMI's event export: one header per event type, then mixed rows. Every kind begins with its trial.

Times are in microseconds: from the start of each trial by the BeGaze 2.3 manual (section 8.2.2.3), and on the
tracker's clock in BeGaze 3.5's files.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.recordings.clock import of_either_eye
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.recordings.readers.smi_samples import message_spans, message_text
from asd_vam.recordings.tables.cells import column_key, parse_date, parse_number
from asd_vam.recordings.tables.document import Document, stated
from asd_vam.recordings.tables.table import split_line

_HEADER = re.compile(r"Table Header for Fixations:.*\s+(Event Type([\t,;]).*)")
_FIELDS = ("Start", "Duration", "Location X", "Location Y")
# A tracker's clock has run for longer than this before a child is seated and calibrated.
_LATEST_FIRST_EVENT_MS = 60_000


@dataclass
class _Events:
    times_ms: list[float] = field(default_factory=list)
    by_eye: dict[str, list[list[float]]] = field(default_factory=lambda: defaultdict(list))
    """Each fixation's start, duration, x and y."""
    marks: list[Mark] = field(default_factory=list)


def recognises(document: Document) -> bool:
    return bool(_HEADER.search(document.head))


def read(document: Document, options: ReadOptions) -> list[RawRecording]:
    header = _HEADER.search(document.head)
    assert header
    delimiter, preamble = header[2], document.head[: header.start()]
    names = split_line(header[1], delimiter)
    keys = list(map(column_key, names))
    if missing := [name for name in _FIELDS if column_key(name) not in keys]:
        raise CodedError("columns_missing", file=document.file_name, missing=", ".join(missing), found=", ".join(names))
    positions = [keys.index(column_key(name)) for name in _FIELDS]
    trials: dict[str, _Events] = defaultdict(_Events)
    for number, line in enumerate(document.data.decode().split("\n"), 1):
        cells = split_line(line, delimiter)
        is_fixation = len(cells) > max(positions) and cells[0].startswith("Fixation")
        if is_fixation or (len(cells) > max(positions[:2]) and cells[0].startswith(("Saccade", "Blink"))):
            start_us, duration_us, *place = (
                _number(cells[at], names[at], number, document) for at in positions[: 4 if is_fixation else 2]
            )
            if not np.isnan(start_us + duration_us):
                trials[cells[1]].times_ms += (start_us / 1000, (start_us + duration_us) / 1000)
                trials[cells[1]].by_eye[cells[0]] += [[start_us / 1000, duration_us / 1000, *place]] * is_fixation
        elif len(cells) > 4 and cells[0] == "UserEvent":
            mark = Mark(_number(cells[3], "Start", number, document) / 1000, message_text(delimiter.join(cells[4:])))
            trials[cells[1]].marks += [] if np.isnan(mark.time_ms) else [mark]
    from_zero = all(min(trial.times_ms, default=0) < _LATEST_FIRST_EVENT_MS for trial in trials.values())
    clocks = [[trial] for trial in trials.values()] if from_zero else [list(trials.values())]
    parts = [_raw_gaze(clock, stated(preamble, "Stimulus"), from_zero) for clock in clocks]
    stated_hz = parse_number(stated(preamble, "Sample Rate"))
    return [
        RawRecording(
            tuple(part for part, _ in parts),
            stated(preamble, "Subject"),
            vendor_fixations=sum(count for _, count in parts),
            stated_hz=stated_hz if stated_hz and 0 < stated_hz < np.inf else None,
            recorded_on=parse_date(stated(preamble, "Date")),
        )
    ]


def _raw_gaze(trials: list[_Events], stimulus: str, from_zero: bool) -> tuple[RawGaze, int]:
    """Of trials on one clock, with the number of fixations of the eye that was tracked longest."""
    sides = dict.fromkeys(side for trial in trials for side in trial.by_eye) or {"": None}
    eyes = [np.array([row for trial in trials for row in trial.by_eye[side]], float).reshape(-1, 4) for side in sides]
    eyes.sort(key=lambda rows: -rows[:, 1].sum())
    start_ms, duration_ms, x, y = of_either_eye(eyes).T
    marks = tuple(mark for trial in trials for mark in trial.marks)
    periods = tuple(sorted((min(trial.times_ms), max(trial.times_ms)) for trial in trials if trial.times_ms))
    # Without messages or a clock per trial, the first event of any kind is the nearest to the onset.
    unmarked = tuple(
        Span(stimulus, 0 if from_zero else first_ms, last_ms, onset_from="trial" if from_zero else "first_look")
        for first_ms, last_ms in periods
    )
    spans = tuple(_within(span, periods) for span in message_spans(marks)) or unmarked
    return RawGaze(start_ms, eye(x, y)[None], spans, marks, duration_ms=duration_ms, periods=periods), len(eyes[0])


def _within(span: Span, periods: tuple[tuple[float, float], ...]) -> Span:
    """Ended with the last trial that it overlaps, so that the pause before the next message is left out."""
    ends_ms = [end_ms for start_ms, end_ms in periods if start_ms < span.end_ms and end_ms > span.start_ms]
    return replace(span, end_ms=min(span.end_ms, max(ends_ms))) if ends_ms and len(periods) > 1 else span


def _number(cell: str, column: str, row: int, document: Document) -> float:
    value = parse_number(cell.replace(",", "."))
    if value is None or np.isinf(value):
        raise CodedError("not_a_number", file=document.file_name, row=row, column=column, value=cell[:40])
    return value
