"""The data file of psychopy_tobii_controller, as `flush_data` in its core.py writes it (github.com/hsogo).

Each session has its own clock, and its events in a second table or in a last column. Gaze is in the units of the
PsychoPy window, from its centre with y up. The file does not say which units those were.
"""

import re
from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Floats
from asd_vam.recordings.coordinates import eye, to_pixels
from asd_vam.recordings.options import ColumnMapping, ReadOptions
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.recordings.readers import tobii
from asd_vam.recordings.readers.smi_samples import message_spans
from asd_vam.recordings.spans import marks_from_column
from asd_vam.recordings.tables.cells import cell_text, parse_date
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table, split_line

_SIDES = ("Left", "Right")
_TIME = {"time": ["TimeStamp"]}
_NUMBERS = {
    name: [name] for side in _SIDES for name in (f"GazePointX{side}", f"GazePointY{side}", f"Validity{side}")
} | _TIME
_HEADER = re.compile(rb'^[ "]*Time[ _.]?Stamp\b.*', re.MULTILINE | re.IGNORECASE)
# In any unit but pixels, all of a screen lies within this of its centre.
_OTHER_UNITS_REACH = 60


def recognises(table: Table) -> bool:
    return table.count("TimeStamp", "GazePointXLeft") == 2 and b"Session Start" in table.document.data[: table.start]


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    table.require(*_NUMBERS.values())
    sessions: list[tuple[Columns, tuple[Mark, ...]]] = []
    for own in _tables(table):
        holds_gaze = own.has("GazePointXLeft")
        rows = load_rows(own, ReadOptions(), _NUMBERS if holds_gaze else _TIME, {"message": ["Event"]})
        marks = marks_from_column(rows.number("time"), rows.label("message"))
        if holds_gaze:
            # An embedded event's row is interpolated between two samples.
            sessions.append((rows.take(~rows.label("message").filled), marks))
        else:
            sessions[-1] = (sessions[-1][0], sessions[-1][1] + marks)
    eyes = [_eyes(rows) for rows, _ in sessions]
    mapping = options.columns or ColumnMapping()
    reach = np.nan_to_num(np.abs(np.concatenate(eyes, axis=1)), nan=-1).max(axis=(0, 2))
    if mapping.unit is None and (reach >= 0).any() and np.percentile(reach[reach >= 0], 95) < _OTHER_UNITS_REACH:
        raise CodedError("psychopy_unit_unknown", file=table.file_name)
    parts = tuple(
        RawGaze(
            rows.number("time"),
            to_pixels(own, mapping.unit or "px", mapping.origin or "centre_y_up", options.screen),
            _spans(marks, options),
            marks,
        )
        for (rows, marks), own in zip(sessions, eyes, strict=True)
    )
    size = re.search(r"Recording resolution\D+(\d+) x (\d+)", table.document.head)
    screen_px = (int(size[1]), int(size[2])) if size else None
    return [RawRecording(parts, screen_px=screen_px, recorded_on=parse_date(table.stated("Recording date")))]


def _tables(first: Table) -> list[Table]:
    data, tables, line = first.document.data, [], first.header_line
    headers = list(_HEADER.finditer(data, first.start))
    for header, stop in zip(headers, [*(one.start() for one in headers[1:]), len(data)], strict=False):
        text = data[header.start() : stop]
        rows = re.split(rb"Session (?:End|Start)", text, maxsplit=1)[0]
        names = tuple(map(cell_text, split_line(header[0].decode(), first.delimiter)))
        document = replace(first.document, data=rows.rstrip(b'"'))
        tables.append(Table(document, names, first.delimiter, line, 0))
        line += text.count(b"\n")
    return tables if headers and headers[0].start() == first.start else [first]


def _eyes(rows: Columns) -> Floats:
    """1 is valid and 0 lost. Scripts for Tobii's older SDK wrote its scale, from 0 for good to 4."""
    validity = np.stack([rows.number(f"Validity{side}") for side in _SIDES])
    is_older = (validity > 1).any() or not (validity == 1).any()
    is_valid = validity <= tobii.WORST_VALIDITY if is_older else validity == 1
    pairs = zip(_SIDES, is_valid, strict=True)
    return np.stack([eye(rows.number(f"GazePointX{s}"), rows.number(f"GazePointY{s}"), own) for s, own in pairs])


def _spans(marks: tuple[Mark, ...], options: ReadOptions) -> tuple[Span, ...]:
    """Without a rule of the study's, each event opens a stimulus."""
    rule = options.onset
    is_ruled = rule is not None and bool(rule.pattern or rule.stimulus or rule.name_pattern)
    return (Span("", 0, np.inf, onset_from="trial", runs_to_next=True),) if is_ruled else message_spans(marks)
