"""Which of a lab's own columns names the stimulus, in exports that have no such column themselves."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError, listing
from asd_vam.recordings.names import is_media_file
from asd_vam.recordings.tables.cells import is_missing, parse_number
from asd_vam.recordings.tables.columns import Columns, Labels
from asd_vam.recordings.tables.table import Table

_PREFIX = "variable "


def variable_columns(table: Table, is_makers: Callable[[str, str], bool]) -> dict[str, list[str]]:
    """To load as labels. `is_makers` tells the software's own columns by their name and key."""
    pairs = zip(table.header, table.keys, strict=True)
    return {
        _PREFIX + name: [name] for name, key in pairs if key and table.keys.count(key) == 1 and not is_makers(name, key)
    }


def variables_of(columns: Columns) -> dict[str, Labels]:
    return {key.removeprefix(_PREFIX): own for key, own in columns.labels.items() if key.startswith(_PREFIX)}


def with_stimulus(columns: Columns, file_name: str) -> Columns:
    """Unless the study names it: the variable that holds media files or, failing any, best tells the trials apart."""
    if "stimulus" in columns:
        return columns
    variables, trial, person = variables_of(columns), columns.label("trial"), columns.label("participant")
    same_trial = (np.diff(trial.codes) == 0) & (np.diff(person.codes) == 0) & (np.diff(columns.number("time")) > 0)
    words = {
        name: [text for text in labels.names if not is_missing(text) and parse_number(text) is None]
        for name, labels in variables.items()
    }
    steady = [name for name, labels in variables.items() if not np.diff(labels.codes)[same_trial].any()]
    media = [name for name, texts in words.items() if any(map(is_media_file, texts))]
    most = max((len(words[name]) for name in steady), default=0)
    found = (
        [name for name in words if name.casefold() == "stimulus"]
        or [name for name in media if name in steady]
        or media
        or [name for name in steady if len(words[name]) == most > 0]
    )
    if len({variables[name].names for name in found}) == 1:
        stimulus = variables[found[0]]
    elif found or "trial" not in columns:
        raise CodedError("stimulus_column_unknown", file=file_name, found=listing(found or variables))
    else:
        stimulus = Labels(trial.codes, tuple(name and f"TRIALID {name}" for name in trial.names))
    return replace(columns, labels=columns.labels | {"stimulus": stimulus})
