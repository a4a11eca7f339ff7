"""SMI's event export: one header per event type, then mixed rows. Only fixations and messages are read."""

import re

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.gaze.cells import column_key, parse_date, parse_number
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
    marks = []
    for number, line in enumerate(document.data.decode().split("\n"), 1):
        cells = split_line(line, delimiter)
        if len(cells) > max(positions) and cells[0].startswith("Fixation"):
            values = [_number(cells[at], names[at], number, document) for at in positions]
            by_eye.setdefault(cells[0], []).append(values)
        elif len(cells) > 4 and cells[0] == "UserEvent":
            time_ms = _number(cells[3], "Start", number, document) / 1000
            marks.append(Mark(time_ms, message_text(delimiter.join(cells[4:]))))
    # Each fixation is listed once per eye: take the eye that was tracked longest.
    rows = np.array(max(by_eye.values(), key=lambda own: np.nansum([row[1] for row in own]), default=[])).reshape(-1, 4)
    start_us, duration_us, x, y = rows[~np.isnan(rows[:, :2]).any(axis=1)].T
    marks = [mark for mark in marks if not np.isnan(mark.time_ms)]
    spans = message_spans(marks) or (Span(stated(preamble, "Stimulus"), start_us.min(initial=np.inf) / 1000, np.inf),)
    stated_hz = parse_number(stated(preamble, "Sample Rate"))
    return [
        RawRecording(
            (RawGaze(start_us / 1000, eye(x, y)[None], spans, tuple(marks), duration_ms=duration_us / 1000),),
            stated(preamble, "Subject"),
            vendor_fixations=len(start_us),
            stated_hz=stated_hz if stated_hz and 0 < stated_hz < np.inf else None,
            recorded_on=parse_date(stated(preamble, "Date")),
        )
    ]


def _number(cell: str, column: str, row: int, document: Document) -> float:
    value = parse_number(cell.replace(",", "."))
    if value is None or np.isinf(value):
        raise CodedError("not_a_number", file=document.file_name, row=row, column=column, value=cell[:40])
    return value
