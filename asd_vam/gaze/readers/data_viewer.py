"""EyeLink Data Viewer's fixation report. Time runs from each trial's start."""

from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError, listing
from asd_vam.gaze.cells import is_missing, parse_number
from asd_vam.gaze.clock import timed_rows
from asd_vam.gaze.columns import Columns, Labels
from asd_vam.gaze.coordinates import eye
from asd_vam.gaze.names import is_media_file
from asd_vam.gaze.options import ColumnMapping, ReadOptions
from asd_vam.gaze.raw import RawRecording
from asd_vam.gaze.readers.plain import recordings_from_onset
from asd_vam.gaze.table import Table

_NUMBERS = {
    "time": ["CURRENT_FIX_START"],
    "x": ["CURRENT_FIX_X"],
    "y": ["CURRENT_FIX_Y"],
    "duration": ["CURRENT_FIX_DURATION"],
    "end": ["CURRENT_FIX_END"],
}
# Any other column is one of the lab's trial variables.
_DATA_VIEWERS_OWN = ("current", "next", "previous", "trial", "recording", "eyeused", "datafile", "ipl", "lastbutton")


def recognises(table: Table) -> bool:
    return any(key.startswith("currentfix") for key in table.keys)


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    table.require(_NUMBERS["time"], _NUMBERS["x"], _NUMBERS["y"], _NUMBERS["duration"] + _NUMBERS["end"])
    mapping = options.columns if options.columns and not options.columns.time else ColumnMapping()
    table.require(*([name] for name in (mapping.stimulus, mapping.participant) if name))
    variables = [mapping.stimulus] if mapping.stimulus else _trial_variables(table)
    labels = {
        "participant": [mapping.participant or "RECORDING_SESSION_LABEL"],
        "recording": ["RECORDING_SESSION_LABEL"] if mapping.participant else [],
        "trial": ["TRIAL_INDEX", "TRIAL_LABEL"],
    }
    columns = table.load(_NUMBERS, labels | {f"variable {name}": [name] for name in variables})
    columns = timed_rows(columns, table.file_name, "x")
    if not len(columns):
        return []
    candidates = {name: columns.label(f"variable {name}") for name in variables}
    stimulus = candidates[mapping.stimulus] if mapping.stimulus else _stimulus(columns, candidates, table)
    duration_ms = columns.numbers.get("duration", columns.number("end") - columns.number("time"))
    kept = {key: columns.labels[key] for key in labels if key in columns}
    columns = replace(
        columns, numbers=columns.numbers | {"duration": duration_ms}, labels=kept | {"stimulus": stimulus}
    )
    return recordings_from_onset(columns, table.file_name, lambda rows: eye(rows.number("x"), rows.number("y"))[None])


def _trial_variables(table: Table) -> list[str]:
    pairs = zip(table.header, table.keys, strict=True)
    return [name for name, key in pairs if table.keys.count(key) == 1 and key and not key.startswith(_DATA_VIEWERS_OWN)]


def _stimulus(columns: Columns, variables: dict[str, Labels], table: Table) -> Labels:
    """The one variable that holds media files or, failing any, the one that best tells the trials apart."""
    trial, person = columns.label("trial"), columns.label("participant")
    same_trial = (np.diff(trial.codes) == 0) & (np.diff(person.codes) == 0) & (np.diff(columns.number("time")) > 0)
    words = {
        name: [text for text in labels.names if not is_missing(text) and parse_number(text) is None]
        for name, labels in variables.items()
        if not np.diff(labels.codes)[same_trial].any()
    }
    most = max(map(len, words.values()), default=0)
    found = (
        [name for name in words if name.casefold() == "stimulus"]
        or [name for name, texts in words.items() if any(map(is_media_file, texts))]
        or [name for name, texts in words.items() if len(texts) == most > 0]
    )
    if len({variables[name].names for name in found}) == 1:
        return variables[found[0]]
    if found or "trial" not in columns:
        raise CodedError("stimulus_column_unknown", file=table.file_name, found=listing(found or variables))
    return Labels(trial.codes, tuple(name and f"TRIALID {name}" for name in trial.names))
