"""Gazepoint's `all_gaze` and `fixations` files, which share one header.

Gazepoint Analysis starts TIME, CNT and FPOGID again with each medium, so time 0 is the onset. USER keeps its value
until the next is set (gazept.com, "OpenGaze API USER_DATA Update").
"""

import re
from dataclasses import replace

import numpy as np

from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.clock import inside, passes
from asd_vam.recordings.coordinates import eye, to_pixels
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import RawGaze, RawRecording, Span
from asd_vam.recordings.readers.plain import check_filled
from asd_vam.recordings.spans import marks_from_column, spans_from_column
from asd_vam.recordings.tables.cells import parse_date
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table

_NAMES = ("BPOGX", "BPOGY", "BPOGV", "FPOGX", "FPOGY", "FPOGV", "FPOGS", "FPOGD", "FPOGID", "CNT")
_LABELS = {"stimulus": ["MEDIA_NAME", "MEDIA_ID"], "media": ["MEDIA_ID"], "message": ["USER"]}


def recognises(table: Table) -> bool:
    return table.has("BPOGX", "FPOGX")


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    # The name holds the recording's start, as in TIME(2025/04/04 11:57:50.638).
    time = next(
        (name for name, key in zip(table.header, table.keys, strict=True) if re.fullmatch(r"time\d*", key)), "TIME"
    )
    table.require([time])
    columns = load_rows(table, options, {"time": [time], **{name: [name] for name in _NAMES}}, _LABELS, "BPOGX")
    check_filled(columns, table.file_name, "participant")
    are_fixations = _is_list(columns)
    table.require(*([f"FPOG{end}"] for end in "XYSD") if are_fixations else ([f"BPOG{end}"] for end in "XYV"))
    recordings = []
    for person in columns.groups("participant"):
        if are_fixations:
            parts, fixations = _fixations(person, options.screen), len(person)
        else:
            clocks = _clocks(person, person.number("time") * 1000)
            parts = [_samples(rows, time_ms, not _runs_on(person), options.screen) for rows, time_ms in clocks]
            fixations = sum(len(np.unique(rows.number("FPOGID")[rows.number("FPOGV") == 1])) for rows, _ in clocks)
        recordings.append(
            RawRecording(
                tuple(parts),
                person.label("participant")[0],
                vendor_fixations=fixations if "FPOGID" in columns else None,
                recorded_on=parse_date(time.partition("(")[2]),
            )
        )
    return recordings


def _is_list(columns: Columns) -> bool:
    """In a list, each row of a medium is another fixation. Samples repeat an id many times."""
    moves_on = (np.diff(columns.number("time")) > 0) & ~_changes(columns)[1:]
    return "FPOGID" in columns and len(columns) > 0 and not (np.diff(columns.number("FPOGID")) == 0)[moves_on].any()


def _medium(rows: Columns) -> str:
    return "media" if rows.label("media").filled.any() else "stimulus"


def _name(rows: Columns) -> str:
    """Of one medium, whatever an odd cell says."""
    names = rows.label("stimulus")
    return names.names[np.bincount(names.codes).argmax()]


def _changes(rows: Columns) -> Flags:
    keys = ("participant", _medium(rows))
    return np.asarray(np.any([np.diff(rows.label(key).codes, prepend=-1) != 0 for key in keys], axis=0))


def _runs_on(rows: Columns) -> bool:
    """Whether one clock runs through all the media, as in a log taken from the API."""
    changes = _changes(rows)[1:]
    restarts = [np.diff(rows.number(key))[changes] <= 0 for key in ("time", "CNT")]
    ids = rows.number("FPOGID")
    return bool(changes.any() and not np.any([*restarts, (np.diff(ids) < 0)[changes]]))


def _clocks(rows: Columns, time_ms: Floats, duration_ms: Floats | None = None) -> list[tuple[Columns, Floats]]:
    rows = replace(rows, numbers=rows.numbers | {"ms": time_ms} | ({} if duration_ms is None else {"for": duration_ms}))
    media = [rows] if _runs_on(rows) else rows.groups(_medium(rows))
    clocks = [
        clock
        for medium in media
        for clock in passes(medium, medium.number("ms"), duration_ms=medium.numbers.get("for"))
    ]
    return sorted(clocks, key=lambda clock: clock[0].lines.min())


def _eyes(rows: Columns, kind: str, screen: Screen | None) -> Floats:
    # Rows that are not valid still hold numbers.
    shares = eye(rows.number(f"{kind}X"), rows.number(f"{kind}Y"), rows.number(f"{kind}V") != 0)
    return to_pixels(shares, "normalised", "top_left", screen)[None]


def _samples(rows: Columns, time_ms: Floats, from_zero: bool, screen: Screen | None) -> RawGaze:
    spans = spans_from_column(time_ms, rows.label("stimulus"), _changes(rows))
    if from_zero and "media" in rows:
        spans = (Span(_name(rows), 0, spans[-1].end_ms),)
    is_fixation = rows.number("FPOGV") == 1
    # A fixation is flagged only once it has lasted a while; FPOGS says when it began.
    began_ms = np.fmin(rows.number("FPOGS") * 1000, time_ms)[is_fixation]
    return RawGaze(
        time_ms,
        _eyes(rows, "BPOG", screen),
        spans,
        marks_from_column(time_ms, rows.label("message")),
        inside(time_ms, began_ms, time_ms[is_fixation]) if is_fixation.any() else None,
    )


def _fixations(columns: Columns, screen: Screen | None) -> list[RawGaze]:
    columns = columns.take(~np.isnan(columns.number("FPOGS") + columns.number("FPOGD")))
    runs_on = _runs_on(columns)
    parts: list[RawGaze] = []
    for clock, _ in _clocks(columns, columns.number("FPOGS") * 1000, columns.number("FPOGD") * 1000):
        for medium in np.split(np.arange(len(clock)), np.flatnonzero(_changes(clock)))[1:]:
            rows = clock.take(medium)
            start_ms, duration_ms = rows.number("ms"), rows.number("for")
            span = Span(_name(rows), 0, float((start_ms + duration_ms).max()))
            if runs_on and parts:
                span = replace(span, start_ms=float(start_ms[0]), onset_from="first_look")
            parts.append(RawGaze(start_ms, _eyes(rows, "FPOG", screen), (span,), duration_ms=duration_ms))
    return parts
