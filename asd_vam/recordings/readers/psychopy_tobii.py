"""The data files of psychopy_tobii_controller (github.com/hsogo) and of psychopy_tobii_infant, which grew from it.

Each session has its own clock. Its events are in a second table, in a last column, or in short rows under the gaze.
Gaze is in the units of the PsychoPy window, from its centre with y up. Only psychopy_tobii_infant states those units.
"""

import re
from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Floats
from asd_vam.recordings.coordinates import eye, to_pixels
from asd_vam.recordings.options import ColumnMapping, GazeUnit, ReadOptions
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.recordings.readers import tobii
from asd_vam.recordings.readers.smi_samples import message_spans
from asd_vam.recordings.spans import marks_from_column
from asd_vam.recordings.tables.cells import cell_text, parse_date, parse_number, without_point_zero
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
# PsychoPy's `deg` gives every degree the size of the one at the centre; only its flat units follow the tangent.
_WINDOW_UNITS: dict[str, GazeUnit] = {
    "pix": "px", "norm": "norm", "height": "height", "cm": "cm",
    "deg": "deg_linear", "degflat": "degFlat", "degflatpos": "degFlat",
}  # fmt: skip


def recognises(table: Table) -> bool:
    return table.count("TimeStamp", "GazePointXLeft") == 2 and b"Session Start" in table.document.data[: table.start]


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    table.require(*_NUMBERS.values())
    sessions: list[tuple[Columns, tuple[Mark, ...]]] = []
    for part in _tables(table):
        holds_gaze = part.has("GazePointXLeft")
        body, marks = _events_underneath(part) if holds_gaze and not part.has("Event") else (part, ())
        rows = load_rows(body, ReadOptions(), _NUMBERS if holds_gaze else _TIME, {"message": ["Event"]})
        marks += marks_from_column(rows.number("time"), rows.label("message"))
        if holds_gaze:
            # An embedded event's row is interpolated between two samples.
            sessions.append((rows.take(~rows.label("message").filled), marks))
        else:
            sessions[-1] = (sessions[-1][0], sessions[-1][1] + marks)
    eyes = [_eyes(rows) for rows, _ in sessions]
    mapping = options.columns or ColumnMapping()
    mapped_unit = mapping.unit and _WINDOW_UNITS.get(mapping.unit.casefold(), mapping.unit)
    unit = _WINDOW_UNITS.get(table.stated("PsychoPy units").casefold()) or mapped_unit or _pixels(eyes, table.file_name)
    parts = tuple(
        RawGaze(
            rows.number("time"),
            to_pixels(points, unit, mapping.origin or "centre_y_up", options.screen),
            _spans(marks, options),
            marks,
        )
        for (rows, marks), points in zip(sessions, eyes, strict=True)
    )
    size = re.search(r"Recording resolution\D+(\d+) x (\d+)", table.document.head)
    screen_px = (int(size[1]), int(size[2])) if size else None
    keys = mapping.given_keys & ({"origin", "unit"} if unit == mapped_unit else {"origin"})
    day = parse_date(table.stated("Recording date"))
    return [RawRecording(parts, screen_px=screen_px, recorded_on=day, mapped_keys=keys)]


def _pixels(eyes: list[Floats], file_name: str) -> GazeUnit:
    """The one unit that the numbers themselves give away."""
    reach = np.nan_to_num(np.abs(np.concatenate(eyes, axis=1)), nan=-1).max(axis=(0, 2))
    if (reach >= 0).any() and np.percentile(reach[reach >= 0], 95) < _OTHER_UNITS_REACH:
        raise CodedError("psychopy_unit_unknown", file=file_name)
    return "px"


def _events_underneath(table: Table) -> tuple[Table, tuple[Mark, ...]]:
    """The table without its rows of two cells, which are a time and an event. A last row that is cut off is none."""
    *lines, last_line = table.document.data.split(b"\n")
    kept, marks = [], []
    filler = f'\r "{table.delimiter}'.encode()
    for line in lines:
        # A sample has a dozen cells, and an event's text a few separators at most.
        is_short = line.rstrip(filler).count(table.delimiter.encode()) < len(table.header) // 2
        cells = [*map(cell_text, split_line(line.decode(), table.delimiter))] if is_short else []
        time_ms = parse_number(cells[0]) if len(cells) > 1 and cells[1] and not any(cells[2:]) else None
        if time_ms is None or np.isnan(time_ms):
            kept.append(line)
        else:
            marks.append(Mark(time_ms, without_point_zero(cells[1])))
            kept.append(b"")
    return replace(table, document=replace(table.document, data=b"\n".join([*kept, last_line]))), tuple(marks)


def _tables(first: Table) -> list[Table]:
    data, tables, line = first.document.data, [], first.header_line
    headers = list(_HEADER.finditer(data, first.start))
    for header, stop in zip(headers, [*(later.start() for later in headers[1:]), len(data)], strict=False):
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
    return np.stack(
        [eye(rows.number(f"GazePointX{side}"), rows.number(f"GazePointY{side}"), valid) for side, valid in pairs]
    )


def _spans(marks: tuple[Mark, ...], options: ReadOptions) -> tuple[Span, ...]:
    """Without a rule of the study's, each event opens a stimulus."""
    rule = options.onset
    is_ruled = rule is not None and bool(rule.pattern or rule.stimulus or rule.name_pattern)
    return (Span("", 0, np.inf, onset_from="trial", runs_to_next=True),) if is_ruled else message_spans(marks)
