"""The `.gazedata` files of E-Prime's extensions for Tobii: gaze as a share of the screen, from the top left.

The older columns are read as the R package lookr reads them (github.com/tjmahr/lookr, R/gazedata.R).
Tobii Pro's have other names, and a validity in which 0 is lost, where the older one has 0 for good.
"""

from dataclasses import replace

import numpy as np

from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.clock import passes
from asd_vam.recordings.coordinates import eye, to_pixels
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording
from asd_vam.recordings.readers import tobii
from asd_vam.recordings.readers.plain import check_filled
from asd_vam.recordings.readers.trial_variables import variable_columns, variables_of, with_stimulus
from asd_vam.recordings.spans import spans_from_column
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows, named_only
from asd_vam.recordings.tables.table import Table

_SIDES = ("Left", "Right")
_GAZE = {
    f"{side}_{axis}": [f"{axis}GazePos{side}Eye", f"GazePointPositionDisplay{axis}{side}Eye"]
    for side in _SIDES
    for axis in "XY"
}
_NUMBERS = {"time": ["RTTimeMicro", "TETTime", "RTTime"], **{side: [f"Validity{side}Eye"] for side in _SIDES}}
_LABELS = {"participant": ["Subject"], "recording": ["Session"], "trial": ["TrialId", "RunningSample"], "stimulus": []}
_FOUND = {f"{side} found": [f"GazePointValidity{side}Eye"] for side in _SIDES}
_OWN = ("id", "subject", "session", "trialid", "runningsample", "acc", "rt", "resp", "cresp")
_OWN_PARTS = ("lefteye", "righteye", "time", "cursor", "aoi", "userdefined", "currentobject")
# What was on the screen, within a trial.
_PHASES = ("currentobject", "userdefined")


def recognises(table: Table) -> bool:
    return table.has(*_GAZE["Left_X"], *_GAZE["Right_X"]) or table.count("TETTime", "RTTime") == 2


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    sides = [side for side in _SIDES if table.has(*_GAZE[f"{side}_X"])] or ["Left"]
    gaze = {key: names for key, names in _GAZE.items() if key.partition("_")[0] in sides}
    table.require(_NUMBERS["time"], *gaze.values())
    variables = variable_columns(table, lambda _, key: key in _OWN or any(part in key for part in _OWN_PARTS))
    phases = {
        f"message {key}": [name] for name, key in zip(table.header, table.keys, strict=True) if key.startswith(_PHASES)
    }
    messages = {"message": [name]} if (name := named_only(options).message) else phases
    columns = load_rows(table, options, _NUMBERS | gaze, _LABELS | _FOUND | variables | messages)
    if not len(columns):
        return []
    check_filled(columns, table.file_name, "participant")
    columns = with_stimulus(columns, table.file_name)
    ms_per_unit = tobii.ms_per_unit(columns.number("time"))
    recordings = []
    for person in columns.groups("participant", "recording"):
        clocks = passes(person, person.number("time") * ms_per_unit)
        parts = tuple(_raw_gaze(rows, time_ms, sides, options.screen) for rows, time_ms in clocks)
        recordings.append(RawRecording(parts, person.label("participant")[0], person.label("recording")[0]))
    return recordings


def _is_lost(rows: Columns, side: str) -> Flags:
    return (rows.number(side) > tobii.WORST_VALIDITY) | rows.label(f"{side} found").among("0", "false", "invalid")


def _raw_gaze(rows: Columns, time_ms: Floats, sides: list[str], screen: Screen | None) -> RawGaze:
    shares = [eye(rows.number(f"{side}_X"), rows.number(f"{side}_Y"), ~_is_lost(rows, side)) for side in sides]
    opens = np.diff(rows.label("trial").codes, prepend=-1) != 0
    spans = spans_from_column(time_ms, rows.label("stimulus"), opens, onset_from="trial")
    # Any text column marks the moment at which it takes a new value, so that `onset.pattern` can name a phase.
    texts = [cells for key, cells in rows.labels.items() if key.startswith("message")] + [*variables_of(rows).values()]
    marks = tuple(
        Mark(float(time_ms[row]), cells[row])
        for cells in texts
        for row in np.flatnonzero(cells.filled & (opens | (np.diff(cells.codes, prepend=-1) != 0)))
    )
    part = RawGaze(time_ms, to_pixels(np.stack(shares), "normalised", "top_left", screen), spans, marks)
    return replace(part, periods=tuple((span.start_ms, span.end_ms) for span in spans))
