"""The plain gaze table, and what it shares with other tables whose time runs from each stimulus's onset."""

from collections.abc import Callable

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Floats
from asd_vam.recordings.clock import LONGEST_SAMPLE_MS, passes, rounded_time
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.rate import sample_interval
from asd_vam.recordings.raw import RawGaze, RawRecording, Span
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table

_NUMBERS = {"time": ["time_ms"], "x": ["x_px"], "y": ["y_px"], "duration": ["duration_ms"]}
_LABELS = {
    "participant": ["participant"],
    "stimulus": ["stimulus"],
    "recording": ["recording", "session", "visit"],
    "site": ["site"],
    "trial": ["showing"],
}
# No stimulus runs for ten minutes before its first row.
_LATEST_FIRST_ROW_MS = 600_000


def recognises(table: Table) -> bool:
    return table.count("participant", "stimulus", "time_ms", "x_px", "y_px") >= 3


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    table.require(_LABELS["stimulus"], _NUMBERS["time"], _NUMBERS["x"], _NUMBERS["y"])
    columns = load_rows(table, options, _NUMBERS, _LABELS, "x")
    return recordings_from_onset(
        columns, table.file_name, lambda rows: from_onset(rows, eye(rows.number("x"), rows.number("y"))[None])
    )


def recordings_from_onset(
    columns: Columns, file_name: str, part_of: Callable[[Columns], RawGaze]
) -> list[RawRecording]:
    """`columns` has `time` and any `duration` in ms, `stimulus`, and any of `participant`, `recording` and `trial`."""
    check_filled(columns, file_name, "participant")
    if columns.label("stimulus").filled.sum() < len(columns) / 2:
        check_filled(columns, file_name, "stimulus", always=True)
    if not (has_stimulus := columns.label("stimulus").filled).all():
        columns = columns.take(has_stimulus)
    if "duration" in columns:
        columns = with_durations(columns, file_name)
    recordings = []
    for person in columns.groups("participant", "site", "recording"):
        showings = [
            rows
            for trial in person.groups("stimulus", "trial")
            for rows, _ in passes(trial, trial.number("time"), duration_ms=trial.numbers.get("duration"))
        ]
        showings.sort(key=lambda rows: rows.lines.min())
        _check_times(showings, file_name)
        recordings.append(
            RawRecording(
                tuple(map(part_of, showings)),
                person.label("participant")[0],
                " ".join(filter(None, (person.label("site")[0], person.label("recording")[0]))),
                vendor_fixations=len(person) if "duration" in person else None,
            )
        )
    return recordings


def check_filled(columns: Columns, file_name: str, key: str, always: bool = False) -> None:
    """A column must be filled on every row or, unless `always`, on none."""
    filled = columns.label(key).filled
    if not filled.all() and (always or filled.any()):
        raise CodedError("cell_empty", file=file_name, row=int(columns.lines[filled.argmin()]), column=key)


def with_durations(columns: Columns, file_name: str) -> Columns:
    has_duration = columns.number("duration") >= 0
    if (faults := ~has_duration & ~np.isnan(columns.number("x"))).any():
        raise CodedError("duration_missing", file=file_name, row=int(columns.lines[faults.argmax()]))
    return columns.take(has_duration)


def from_onset(rows: Columns, eyes: Floats) -> RawGaze:
    time_ms, duration_ms = rows.number("time"), rows.numbers.get("duration")
    if duration_ms is None:
        end_ms = time_ms[-1] + min(sample_interval(np.unique(time_ms)) or 0, LONGEST_SAMPLE_MS)
    else:
        end_ms = (time_ms + duration_ms).max()
    span = Span(rows.label("stimulus")[0], 0, float(end_ms))
    return RawGaze(time_ms, eyes, (span,), duration_ms=duration_ms, periods=((0, span.end_ms),))


def _check_times(showings: list[Columns], file_name: str) -> None:
    firsts_ms = np.array([rows.number("time")[0] for rows in showings])
    lasts_ms = np.array([rows.number("time")[-1] for rows in showings])
    # One clock running through every stimulus; with only a few rows to each, that could be chance.
    runs_on = len(showings) > 1 and (firsts_ms[1:] > lasts_ms[:-1]).all() and min(map(len, showings)) > 5
    if firsts_ms.max() > _LATEST_FIRST_ROW_MS or (runs_on and (len(showings) > 2 or _adjoin(firsts_ms, lasts_ms))):
        late = showings[firsts_ms.argmax()]
        raise CodedError("time_not_from_onset", file=file_name, row=int(late.lines[0]), ms=float(firsts_ms.max()))
    for rows in showings:
        if (value_ms := rounded_time(rows.number("time"))) is not None:
            raise CodedError("times_rounded", file=file_name, value=f"{value_ms:.0f} ms")
        steps_ms, duration_ms = np.diff(rows.number("time")), rows.numbers.get("duration")
        moves = np.diff(np.nan_to_num(rows.number("x"))) != 0
        clashes = moves & (steps_ms == 0) if duration_ms is None else steps_ms < duration_ms[:-1] / 2
        # Whole milliseconds at 1200 Hz repeat on a sixth of the rows.
        if clashes.sum() > max(2, len(rows) / 4):
            row = int(rows.lines[clashes.argmax() + 1])
            raise CodedError("times_repeat" if duration_ms is None else "fixations_overlap", file=file_name, row=row)


def _adjoin(firsts_ms: Floats, lasts_ms: Floats) -> bool:
    return bool(firsts_ms[1] - lasts_ms[0] <= LONGEST_SAMPLE_MS)
