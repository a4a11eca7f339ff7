"""Which of a lab's own columns names the stimulus, in exports that have no such column themselves."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError, listing
from asd_vam.core.text import folded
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
    return {key.removeprefix(_PREFIX): cells for key, cells in columns.labels.items() if key.startswith(_PREFIX)}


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
    found = (
        [name for name in words if name.casefold() == "stimulus"]
        or [name for name in media if name in steady]
        or media
        or _most_telling(columns, {name: words[name] for name in steady if words[name]})
    )
    if len({variables[name].names for name in found}) == 1:
        stimulus = variables[found[0]]
    elif found or "trial" not in columns:
        raise CodedError("stimulus_column_unknown", file=file_name, found=listing(found or variables))
    else:
        stimulus = Labels(trial.codes, tuple(name and f"TRIALID {name}" for name in trial.names))
    return replace(columns, labels=columns.labels | {"stimulus": stimulus})


def _most_telling(columns: Columns, words: dict[str, list[str]]) -> list[str]:
    """The variables with the most values within one person. A name, a group or a sex differs only between people."""
    people = columns.label("participant")
    has_trials = _most_in_one_person(people, columns.label("trial")) > 1
    ids = set(map(folded, people.names))
    ranks = {}
    for name, texts in words.items():
        cells = variables_of(columns)[name]
        within = min(len(texts), _most_in_one_person(people, cells))
        is_personal = ids.issuperset(map(folded, texts)) or (has_trials and within == 1 and len(texts) > 1)
        if not is_personal:
            ranks[name] = within, len(texts) * (within > 1)
    return [name for name, rank in ranks.items() if rank == max(ranks.values())]


def _most_in_one_person(people: Labels, cells: Labels) -> int:
    pairs = np.unique(people.codes.astype(np.int64) * len(cells.names) + cells.codes)
    return int(np.bincount(pairs // len(cells.names)).max())
