"""SMI's event export: one header per event type, then mixed rows. Every kind has Trial, Number, Start and End."""

import re
from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.gaze.cells import column_key, parse_date, parse_number
from asd_vam.gaze.clock import of_either_eye
from asd_vam.gaze.coordinates import eye
from asd_vam.gaze.document import Document, stated
from asd_vam.gaze.options import ReadOptions
from asd_vam.gaze.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.gaze.readers.smi_samples import message_spans, message_text
from asd_vam.gaze.table import split_line

_HEADER = re.compile(r"Table Header for Fixations:.*\s+(Event Type([\t,;]).*)")
_FIELDS = ("Start", "Duration", "Location X", "Location Y")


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
    by_eye: dict[str, list[list[float]]] = {}
    by_trial: dict[str, list[float]] = {}
    marks = []
    for number, line in enumerate(document.data.decode().split("\n"), 1):
        cells = split_line(line, delimiter)
        is_fixation = len(cells) > max(positions) and cells[0].startswith("Fixation")
        if is_fixation or (len(cells) > max(positions[:2]) and cells[0].startswith(("Saccade", "Blink"))):
            values = [_number(cells[at], names[at], number, document) for at in positions[: 4 if is_fixation else 2]]
            values[:2] = values[0] / 1000, values[1] / 1000
            if not np.isnan(values[:2]).any():
                by_trial.setdefault(cells[1] if "trial" in keys else "", []).extend((values[0], sum(values[:2])))
                by_eye.setdefault(cells[0], []).extend([values] if is_fixation else [])
        elif len(cells) > 4 and cells[0] == "UserEvent":
            time_ms = _number(cells[3], "Start", number, document) / 1000
            marks.append(Mark(time_ms, message_text(delimiter.join(cells[4:]))))
    eyes = [np.array(own, float).reshape(-1, 4) for own in by_eye.values()] or [np.empty((0, 4))]
    eyes.sort(key=lambda own: -own[:, 1].sum())
    start_ms, duration_ms, x, y = of_either_eye(eyes).T
    marks = [mark for mark in marks if not np.isnan(mark.time_ms)]
    # Without a message, the first event of any kind is the nearest that the file comes to the onset.
    periods = tuple(sorted((min(own), max(own)) for own in by_trial.values()))
    trials = tuple(Span(stated(preamble, "Stimulus"), *period, onset_from="first_look") for period in periods)
    spans = tuple(_within(span, periods) for span in message_spans(marks)) or trials
    stated_hz = parse_number(stated(preamble, "Sample Rate"))
    return [
        RawRecording(
            (RawGaze(start_ms, eye(x, y)[None], spans, tuple(marks), duration_ms=duration_ms, periods=periods),),
            stated(preamble, "Subject"),
            vendor_fixations=len(eyes[0]),
            stated_hz=stated_hz if stated_hz and 0 < stated_hz < np.inf else None,
            recorded_on=parse_date(stated(preamble, "Date")),
        )
    ]


def _within(span: Span, periods: tuple[tuple[float, float], ...]) -> Span:
    """Ended with the last trial that it overlaps, so that the pause before the next message is left out."""
    ends_ms = [end_ms for start_ms, end_ms in periods if start_ms < span.end_ms and end_ms > span.start_ms]
    return replace(span, end_ms=min(span.end_ms, max(ends_ms))) if ends_ms and len(periods) > 1 else span


def _number(cell: str, column: str, row: int, document: Document) -> float:
    value = parse_number(cell.replace(",", "."))
    if value is None or np.isinf(value):
        raise CodedError("not_a_number", file=document.file_name, row=row, column=column, value=cell[:40])
    return value
