"""SMI BeGaze's raw data table."""

from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.clock import LONGEST_SAMPLE_MS, passes, runs
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import RawGaze, RawRecording, Span
from asd_vam.recordings.readers.plain import check_filled
from asd_vam.recordings.spans import marks_from_column, spans_from_column
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table

_TIME = ["RecordingTime [ms]"]
_WINDOW_START = ["Export Start Trial Time [ms]"]
_LABELS = {
    "participant": ["Participant"],
    "stimulus": ["Stimulus"],
    "trial": ["Trial"],
    "group": ["Category Group"],
    "message": ["Annotation Name", "Content"],
}


def recognises(table: Table) -> bool:
    return table.has(*_TIME) or any(key.startswith("pointofregard") for key in table.keys)


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    sides = [side for side in ("Left", "Right") if table.has(_gaze(side, "X"))]
    sides = sides or ["Binocular" if table.has(_gaze("Binocular", "X")) else "Right"]
    gaze = {f"{side}_{axis}": [_gaze(side, axis)] for side in sides for axis in "XY"}
    table.require(_TIME, *gaze.values())
    categories = {side: [f"Category {side}", "Category Binocular", "Category"] for side in sides}
    columns = load_rows(table, options, {"time": _TIME, "window": _WINDOW_START, **gaze}, _LABELS | categories, *gaze)
    check_filled(columns, table.file_name, "participant")
    recordings = []
    for person in columns.groups("participant"):
        clocks = list(passes(person, person.number("time"), _sample_rows(person, sides)))
        fixations = max(sum(len(runs(_is_fixation(rows, side))[0]) for rows, _ in clocks) for side in sides)
        parts = tuple(_raw_gaze(rows, time_ms, sides, table.file_name, fixations > 0) for rows, time_ms in clocks)
        counted = fixations if sides[0] in person else None
        recordings.append(RawRecording(parts, person.label("participant")[0], vendor_fixations=counted))
    return recordings


def _gaze(side: str, axis: str) -> str:
    return f"Point of Regard {side} {axis} [px]"


def _is_fixation(rows: Columns, side: str) -> Flags:
    return rows.label(side).among("fixation", "visual intake")


def _sample_rows(rows: Columns, sides: list[str]) -> Flags:
    is_other = rows.label(sides[0]).among("separator", "user event", "left click", "right click", "key pressed")
    return ~is_other & rows.label("group").among("", "eye")


def _raw_gaze(rows: Columns, time_ms: Floats, sides: list[str], file_name: str, is_labelled: bool) -> RawGaze:
    is_sample = _sample_rows(rows, sides)
    opens = rows.label(sides[0]).among("separator") | (np.diff(rows.label("trial").codes, prepend=-1) != 0)
    spans = spans_from_column(time_ms, rows.label("stimulus"), opens)
    samples = rows.take(is_sample)
    # A blink's rows can hold plausible coordinates.
    eyes = np.stack(
        [eye(samples.number(f"{s}_X"), samples.number(f"{s}_Y"), ~samples.label(s).among("blink")) for s in sides]
    )
    in_fixation = (np.stack([_is_fixation(samples, side) for side in sides]) & ~np.isnan(eyes[..., 0])).any(axis=0)
    return RawGaze(
        time_ms[is_sample],
        eyes,
        tuple(_from_trial_start(span, samples, time_ms[is_sample], file_name) for span in spans),
        marks_from_column(time_ms[~is_sample], rows.take(~is_sample).label("message")),
        np.asarray(in_fixation) if is_labelled else None,
        periods=tuple((span.start_ms, span.end_ms) for span in spans),
    )


def _from_trial_start(span: Span, samples: Columns, time_ms: Floats, file_name: str) -> Span:
    """BeGaze can export a part of each trial. The stimulus still began with the trial, and the rest counts as lost."""
    first = int(np.searchsorted(time_ms, span.start_ms))
    if first == len(time_ms) or time_ms[first] >= span.end_ms or not samples.number("window")[first] > 0:
        return span
    onset_ms = min(span.start_ms, float(time_ms[first] - samples.number("window")[first]))
    if first and time_ms[first - 1] > onset_ms + LONGEST_SAMPLE_MS:
        raise CodedError("export_window_unclear", file=file_name, row=int(samples.lines[first]))
    return replace(span, start_ms=onset_ms)
