"""Gazepoint's `all_gaze` and `fixations` files, which share one header."""

import re

import numpy as np

from asd_vam.core.geometry import Screen
from asd_vam.core.records import Floats
from asd_vam.gaze.cells import parse_date
from asd_vam.gaze.clock import inside, passes, timed_rows
from asd_vam.gaze.columns import Columns
from asd_vam.gaze.coordinates import eye, to_pixels
from asd_vam.gaze.options import ReadOptions
from asd_vam.gaze.raw import RawGaze, RawRecording, Span
from asd_vam.gaze.spans import marks_from_column, spans_from_column
from asd_vam.gaze.table import Table

_NUMBERS = {name: [name] for name in ("BPOGX", "BPOGY", "BPOGV", "FPOGX", "FPOGY", "FPOGV", "FPOGS", "FPOGD", "FPOGID")}
_LABELS = {"stimulus": ["MEDIA_NAME", "MEDIA_ID"], "media": ["MEDIA_ID"], "message": ["USER"]}


def recognises(table: Table) -> bool:
    return table.has("BPOGX", "FPOGX")


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    # The name holds the recording's start, as in TIME(2025/04/04 11:57:50.638).
    time = next(
        (name for name, key in zip(table.header, table.keys, strict=True) if re.fullmatch(r"time\d*", key)), "TIME"
    )
    table.require([time])
    columns = timed_rows(table.load({"time": [time], **_NUMBERS}, _LABELS), table.file_name, "BPOGX")
    ids = columns.number("FPOGID")
    are_fixations = "FPOGID" in columns and len(columns) > 0 and (np.diff(ids) != 0).all()
    table.require(*([f"FPOG{end}"] for end in "XYSD") if are_fixations else ([f"BPOG{end}"] for end in "XYV"))
    if are_fixations:
        parts, fixations = _fixations(columns, options.screen), len(columns)
    else:
        # The clock starts again with each medium.
        runs = list(passes(columns, columns.number("time") * 1000))
        parts = [_samples(rows, time_ms, options.screen) for rows, time_ms in runs]
        fixations = sum(len(np.unique(rows.number("FPOGID")[rows.number("FPOGV") == 1])) for rows, _ in runs)
    counted = fixations if "FPOGID" in columns else None
    return [RawRecording(tuple(parts), vendor_fixations=counted, recorded_on=parse_date(time.partition("(")[2]))]


def _eyes(rows: Columns, kind: str, screen: Screen | None) -> Floats:
    # Rows that are not valid still hold numbers.
    shares = eye(rows.number(f"{kind}X"), rows.number(f"{kind}Y"), rows.number(f"{kind}V") != 0)
    return to_pixels(shares, "normalised", "top_left", screen)[None]


def _samples(rows: Columns, time_ms: Floats, screen: Screen | None) -> RawGaze:
    opens = np.diff(rows.label("media").codes, prepend=-1) != 0
    is_fixation = rows.number("FPOGV") == 1
    # A fixation is flagged only once it has lasted a while; FPOGS says when it began.
    began_ms = np.fmin(rows.number("FPOGS") * 1000, time_ms)[is_fixation]
    return RawGaze(
        time_ms,
        _eyes(rows, "BPOG", screen),
        spans_from_column(time_ms, rows.label("stimulus"), opens),
        marks_from_column(time_ms, rows.label("message")),
        inside(time_ms, began_ms, time_ms[is_fixation]) if is_fixation.any() else None,
    )


def _fixations(columns: Columns, screen: Screen | None) -> list[RawGaze]:
    columns = columns.take(~np.isnan(columns.number("FPOGS") + columns.number("FPOGD")))
    start_ms, duration_ms = columns.number("FPOGS") * 1000, columns.number("FPOGD") * 1000
    restarts = np.diff(start_ms, prepend=np.inf) < 0
    changes = np.any([np.diff(columns.label(key).codes, prepend=-1) != 0 for key in ("media", "stimulus")], axis=0)
    parts = []
    for own in np.split(np.arange(len(columns)), np.flatnonzero(restarts | changes))[1:]:
        rows, end_ms = columns.take(own), float((start_ms + duration_ms)[own].max())
        span = Span(rows.label("stimulus")[0], 0 if restarts[own[0]] else float(start_ms[own[0]]), end_ms)
        parts.append(RawGaze(start_ms[own], _eyes(rows, "FPOG", screen), (span,), duration_ms=duration_ms[own]))
    return parts
