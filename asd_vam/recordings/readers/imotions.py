"""iMotions' sensor data export, in which the eye tracker's rows lie among those of other sensors.

The newer layout has `ET_` before the tracker's columns, and marks each medium's start and end. The older one names
each row's sensor, and gives the blank slide before a stimulus that stimulus's name. Gaze is in screen pixels.
"""

import re
from dataclasses import replace

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.clock import passes, runs
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import RawGaze, RawRecording, Span
from asd_vam.recordings.readers import tobii
from asd_vam.recordings.spans import marks_from_column, spans_from_column
from asd_vam.recordings.tables.columns import Columns, Labels
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table

_SIDES = ("Left", "Right")
_LABELS = {
    "participant": ["Respondent Name", "Respondent", "Name"],
    "stimulus": ["SourceStimuliName", "StimulusName"],
    "slide": ["SlideType"],
    "event": ["SlideEvent"],
    "message": ["MarkerName", "LiveMarker", "MarkerText"],
}
_RESPONDENT = re.compile(r'^"?#Respondent Name"?[:,;\t]+ *("[^"]*"|[^,;\t\r\n]*)', re.MULTILINE | re.IGNORECASE)
# The older layout's Timestamp can be a date and a time, as in 20240305_100008500.
_DATED = re.compile(r"\d{8}_\d+")


def recognises(table: Table) -> bool:
    # The lines that describe the columns begin with #, and repeat their names.
    is_description = table.header[0].startswith("#")
    is_older = table.count("StimulusName", "EventSource") == 2 or table.count("StimulusName", "SlideType") == 2
    return not is_description and (is_older or table.has("SourceStimuliName", "ET_GazeLeftx"))


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    sides = [side for side in _SIDES if table.has(*_names(f"Gaze{side}x"))] or [""]
    gaze = {f"{side}_{axis}": _names(f"Gaze{side}{axis}") for side in sides for axis in "XY"}
    time = ["TimeSignal"] if any(map(_DATED.fullmatch, table.sample_of(["Timestamp"]))) else ["Timestamp"]
    table.require(time, *gaze.values())
    validity = {side: _names(f"Validity{side}") for side in sides}
    sensor = {"sensor": ["EventSource"]} if table.has("StimulusName") else {}
    columns = load_rows(table, options, {"time": time, **gaze, **validity}, _LABELS | sensor)
    columns = replace(columns, labels=columns.labels | {"participant": columns.label("participant").carried()})
    stated = _RESPONDENT.search(table.document.head)
    recordings = []
    for person in columns.groups("participant"):
        clocks = passes(person, person.number("time"), _sample_rows(person, sides))
        name = person.label("participant")[0] or (stated[1].strip('" ') if stated else "")
        recordings.append(RawRecording(tuple(_raw_gaze(rows, time_ms, sides) for rows, time_ms in clocks), name))
    return recordings


def _names(column: str) -> list[str]:
    return [f"ET_{column}", column]


def _sample_rows(rows: Columns, sides: list[str]) -> Flags:
    """Another sensor's row is empty or, in the older layout, repeats the last gaze. Lost gaze is -1."""
    is_trackers = rows.label("sensor").where(lambda sensors: "et" in re.split(r"\W+", sensors))
    if is_trackers.any():
        return is_trackers
    return np.asarray(np.any([~np.isnan(rows.number(key)) for side in sides for key in (f"{side}_X", side)], axis=0))


def _raw_gaze(rows: Columns, time_ms: Floats, sides: list[str]) -> RawGaze:
    is_sample = _sample_rows(rows, sides)
    samples, sample_ms = rows.take(is_sample), time_ms[is_sample]
    eyes = [
        eye(samples.number(f"{side}_X"), samples.number(f"{side}_Y"), ~(samples.number(side) > tobii.WORST_VALIDITY))
        for side in sides
    ]
    is_blank = samples.label("slide").where(lambda kind: "interslide" in kind or kind == "random")
    stimulus = Labels(np.where(is_blank, 0, samples.label("stimulus").codes), samples.label("stimulus").names)
    is_marked = rows.label("event").filled.any()
    spans = _marked_spans(rows, time_ms) if is_marked else spans_from_column(sample_ms, stimulus, onset_from="trial")
    marks = marks_from_column(time_ms, rows.label("event")) + marks_from_column(time_ms, rows.label("message"))
    return RawGaze(sample_ms, np.stack(eyes), spans, marks)


def _marked_spans(rows: Columns, time_ms: Floats) -> tuple[Span, ...]:
    # Scripts often fill the event down to the next one.
    starts, _ = runs(rows.label("event").among("startmedia"))
    ends_ms = time_ms[rows.label("event").among("endmedia")]
    spans = []
    for row, next_ms in zip(starts, [*time_ms[starts[1:]], np.inf], strict=False):
        marked_ms = ends_ms[(ends_ms > time_ms[row]) & (ends_ms <= next_ms)]
        end_ms = float(marked_ms.min(initial=next_ms))
        spans.append(Span(rows.label("stimulus")[row], float(time_ms[row]), end_ms, end_is_marked=len(marked_ms) > 0))
    return tuple(spans)
