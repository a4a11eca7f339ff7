"""SMI's IDF Converter samples: a `##` preamble, then samples with messages among them.

A message with a file's name opens a stimulus (SMI, RED250mobile System User Guide, section 15.8). BeGaze
writes the same layout, with a `Stimulus` column and often without the messages.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Floats
from asd_vam.recordings.clock import passes, runs
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.recordings.spans import spans_from_column, spans_from_marks
from asd_vam.recordings.tables.cells import parse_date
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows, mapped_labels
from asd_vam.recordings.tables.table import Table

_MESSAGE_ROW = re.compile(rb'^"?(\d+)"?[\t,;]"?MSG"?[\t,;][^\t,;\n]*[\t,;]([^\n]*)', re.MULTILINE)
_FILE_NAME = re.compile(r"\.[a-z][a-z\d]{2,3}$", re.IGNORECASE)


def recognises(table: Table) -> bool:
    return table.count("Time", "Type") == 2 and table.has("Trial", *(f"{side} POR X [px]" for side in "LRB"))


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    sides = [side for side in "LR" if table.has(f"{side} POR X [px]")] or ["B" if table.has("B POR X [px]") else "L"]
    gaze = {f"{side}_{axis}": [f"{side} POR {axis} [px]"] for side in sides for axis in "XY"}
    table.require(*gaze.values())
    # A message sits in a number column and may hold the separator, so it is taken out before the table is parsed.
    found = _MESSAGE_ROW.findall(table.document.data)
    marks = tuple(Mark(int(time_us) / 1000, message_text(text.decode())) for time_us, text in found)
    table = replace(table, document=replace(table.document, data=_MESSAGE_ROW.sub(b"", table.document.data)))
    labels = {side: [f"{side} Event Info", "B Event Info"] for side in sides}
    labels |= {"stimulus": ["Stimulus"], "trial": ["Trial"]}
    columns = load_rows(table, options, {"time": ["Time"], **gaze}, labels, *gaze)
    (rows, time_ms), *others = passes(columns, columns.number("time") / 1000)
    people = columns.label("participant").carried().codes
    if others or np.diff(people).any():
        row = others[0][0].lines.min() if others else columns.lines[(people != people[0]).argmax()]
        raise CodedError("clock_restarts", file=table.file_name, row=int(row))
    eyes = [eye(rows.number(f"{s}_X"), rows.number(f"{s}_Y"), ~rows.label(s).among("blink")) for s in sides]
    is_fixation = np.stack([rows.label(side).among("fixation") for side in sides])
    fixations = max(len(runs(flags)[0]) for flags in is_fixation)
    in_fixation = np.asarray(is_fixation.any(axis=0)) if fixations else None
    spans = _spans(rows, time_ms, marks, table.stated("Stimulus"), "stimulus" in mapped_labels(table, options))
    size = re.findall(r"\d+", table.stated("Calibration Area"))
    size_mm, distance_mm = (
        re.findall(r"\d+", table.stated(f"{key} [mm]")) for key in ("Stimulus Dimension", "Head Distance")
    )
    return [
        RawRecording(
            (RawGaze(time_ms, np.stack(eyes), spans, marks, in_fixation),),
            rows.label("participant").first or table.stated("Subject"),
            vendor_fixations=fixations if sides[0] in rows else None,
            screen_px=(int(size[0]), int(size[1])) if len(size) == 2 else None,
            recorded_on=parse_date(table.stated("Date")),
            screen_cm=(int(size_mm[0]) / 10, int(size_mm[1]) / 10) if len(size_mm) == 2 else None,
            distance_cm=int(distance_mm[0]) / 10 if distance_mm else None,
        )
    ]


def _spans(rows: Columns, time_ms: Floats, marks: Sequence[Mark], stated: str, is_mapped: bool) -> tuple[Span, ...]:
    """A message that names a file is more exact than the column, and any other message says less."""
    by_message = message_spans(marks)
    names_files = any(_FILE_NAME.search(span.stimulus) for span in by_message)
    if rows.label("stimulus").filled.any() and (is_mapped or not names_files):
        opens = np.diff(rows.label("trial").carried().codes, prepend=-1) != 0
        return spans_from_column(time_ms, rows.label("stimulus"), opens)
    if by_message or not (stated and len(time_ms)):
        return by_message
    return (Span(stated, float(time_ms[0]), np.inf, onset_from="trial"),)


def message_text(cell: str) -> str:
    return cell.strip(' \t\r,;"').removeprefix("# Message:").strip()


def message_spans(marks: Sequence[Mark]) -> tuple[Span, ...]:
    """SMI's software sends each stimulus's file name, and `UE-` for keys and clicks. Scripts send any text."""
    messages = [mark for mark in marks if not mark.text.startswith("UE-")]
    files = [mark for mark in messages if _FILE_NAME.search(mark.text)]
    return spans_from_marks(files or messages)
