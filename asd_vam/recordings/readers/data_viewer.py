"""EyeLink Data Viewer's fixation report and sample report.

Fixations are timed from the start of their trial. Samples, TRIAL_START_TIME and the interest period are on the
tracker's clock (SR Research, sr-research.com/support/thread-151.html).
"""

from dataclasses import replace

import numpy as np

from asd_vam.core.errors import CodedError, listing
from asd_vam.core.records import Floats
from asd_vam.recordings.clock import passes, runs
from asd_vam.recordings.coordinates import eye
from asd_vam.recordings.names import is_stimulus
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.recordings.readers.plain import check_filled, from_onset, recordings_from_onset
from asd_vam.recordings.readers.trial_variables import variable_columns, with_stimulus
from asd_vam.recordings.spans import marks_from_column, spans_from_column
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows, named_only
from asd_vam.recordings.tables.table import Table, Wanted
from asd_vam.recordings.videos import video_at_frames, videos_from_messages

_FIXATIONS = {
    "time": ["CURRENT_FIX_START"],
    "x": ["CURRENT_FIX_X"],
    "y": ["CURRENT_FIX_Y"],
    "duration": ["CURRENT_FIX_DURATION"],
    "end": ["CURRENT_FIX_END"],
}
_TIMING = {
    "trial_start": ["TRIAL_START_TIME"],
    "period_start": ["IP_START_TIME"],
    "period_end": ["IP_END_TIME"],
    "frame": ["VIDEO_FRAME_INDEX_START", "VIDEO_FRAME_INDEX"],
}
_LABELS = {
    "participant": ["RECORDING_SESSION_LABEL", "DATA_FILE"],
    "stimulus": [],
    "trial": ["TRIAL_INDEX", "TRIAL_LABEL"],
    "period": ["IP_LABEL"],
    "video": ["VIDEO_NAME_START", "VIDEO_NAME"],
}
# Any other column is one of the lab's trial variables. Labs use the second words too, but not in capitals.
_OWN = ("current", "next", "previous", "trial", "recording", "eyeused", "datafile", "ipl", "lastbutton", "sessionname")
_OWN_IN_CAPITALS = ("LEFT_", "RIGHT_", "AVERAGE_", "SAMPLE_", "TIMESTAMP", "IP_", "EYE_", "RESOLUTION_", "HTARGET_")
_VIDEO_COLUMNS = ("videonamestart", "videonameend", "videoframeindex")


def recognises_fixations(table: Table) -> bool:
    return any(key.startswith("currentfix") for key in table.keys)


def recognises_samples(table: Table) -> bool:
    has_gaze = table.has("LEFT_GAZE_X", "RIGHT_GAZE_X", "AVERAGE_GAZE_X")
    # PsychoPy's ioHub has columns of these names too, in other coordinates.
    is_report = table.has("RECORDING_SESSION_LABEL", "TRIAL_INDEX", "TRIAL_LABEL", "SAMPLE_INDEX", "SAMPLE_MESSAGE")
    return is_report and (has_gaze or (table.has("TIMESTAMP") and table.has("RECORDING_SESSION_LABEL")))


def read_fixations(table: Table, options: ReadOptions) -> list[RawRecording]:
    table.require(_FIXATIONS["time"], _FIXATIONS["x"], _FIXATIONS["y"], _FIXATIONS["duration"] + _FIXATIONS["end"])
    if not len(columns := _load(table, options, _FIXATIONS, {}, "x")):
        return []
    if _has_period(columns) or ("period_start" in columns and "period" not in columns):
        table.require(_TIMING["period_start"], _TIMING["trial_start"])
    duration_ms = columns.numbers.get("duration", columns.number("end") - columns.number("time"))

    def trial_of(rows: Columns) -> RawGaze:
        part = from_onset(rows, eye(rows.number("x"), rows.number("y"))[None])
        part = replace(part, spans=tuple(replace(span, onset_from="trial") for span in part.spans))
        return _placed(part, rows, zero_ms=rows.number("trial_start")[0])

    columns = replace(columns, numbers=columns.numbers | {"duration": duration_ms})
    return recordings_from_onset(columns, table.file_name, trial_of)


def read_samples(table: Table, options: ReadOptions) -> list[RawRecording]:
    sides = [side for side in ("LEFT", "RIGHT") if table.has(f"{side}_GAZE_X")]
    sides = sides or ["AVERAGE" if table.has("AVERAGE_GAZE_X") else "RIGHT"]
    gaze = {name: [name] for side in sides for name in (f"{side}_GAZE_X", f"{side}_GAZE_Y")}
    table.require(["TIMESTAMP"], *gaze.values())
    flags = {name: [name] for side in sides for name in (f"{side}_IN_BLINK", f"{side}_IN_SACCADE")}
    columns = _load(table, options, {"time": ["TIMESTAMP"], **gaze, **flags}, {"message": ["SAMPLE_MESSAGE"]}, *gaze)
    check_filled(columns, table.file_name, "participant")
    recordings = []
    for person in columns.groups("participant", "recording"):
        trials = (rows for trial in person.groups("trial") for rows, _ in passes(trial, trial.number("time")))
        parts = tuple(_sampled_trial(rows, sides) for rows in trials)
        counts = [len(runs(part.in_fixation)[0]) for part in parts if part.in_fixation is not None]
        who = person.label("participant")[0], person.label("recording")[0]
        recordings.append(RawRecording(parts, *who, vendor_fixations=sum(counts) if counts else None))
    return recordings


def _load(table: Table, options: ReadOptions, numbers: Wanted, labels: Wanted, *gaze_keys: str) -> Columns:
    mapping = named_only(options)
    variables = {} if mapping.stimulus else variable_columns(table, _is_own)
    recording = {"recording": _LABELS["participant"] if mapping.participant else []}
    columns = load_rows(
        table, options, {**numbers, **_TIMING}, {**_LABELS, **labels, **recording, **variables}, *gaze_keys
    )
    for trial in columns.groups("participant", "recording", "trial") if "trial" in columns else ():
        if len(periods := np.unique(trial.label("period").codes)) > 1:
            found = listing(trial.label("period").names[code] for code in periods)
            raise CodedError("periods_several", file=table.file_name, found=found)
    return with_stimulus(columns, table.file_name) if len(columns) else columns


def _is_own(name: str, key: str) -> bool:
    return key.startswith(_OWN + _VIDEO_COLUMNS) or name.startswith(_OWN_IN_CAPITALS)


def _has_period(rows: Columns) -> bool:
    return bool(rows.label("period").where(lambda label: label not in ("", ".") and "full trial" not in label).any())


def _sampled_trial(rows: Columns, sides: list[str]) -> RawGaze:
    time_ms = rows.number("time")
    eyes = np.stack(
        [eye(rows.number(f"{s}_GAZE_X"), rows.number(f"{s}_GAZE_Y"), rows.number(f"{s}_IN_BLINK") != 1) for s in sides]
    )
    is_still = np.stack([rows.number(f"{side}_IN_SACCADE") == 0 for side in sides])
    in_fixation = np.asarray((is_still & ~np.isnan(eyes[..., 0])).any(axis=0)) if is_still.any() else None
    # Messages sent within one sample share its cell.
    cells = marks_from_column(time_ms, rows.label("message"))
    marks = tuple(Mark(at_ms, text.strip()) for at_ms, cell in cells if cell != "." for text in cell.split(";"))
    spans = spans_from_column(time_ms, rows.label("stimulus"), onset_from="trial")
    spans = tuple(span for span in spans if span.stimulus != ".")
    return _placed(RawGaze(time_ms, eyes, spans, marks, in_fixation), rows, zero_ms=0)


def _placed(part: RawGaze, rows: Columns, zero_ms: float) -> RawGaze:
    """With what the trial says of its video: the frames, or else the interest period."""
    videos = videos_from_messages(part.marks) or _videos_from_frames(rows, part.time_ms)
    start_ms, end_ms = (rows.number(key)[0] - zero_ms for key in ("period_start", "period_end"))
    is_later = rows.number("period_start")[0] > rows.number("trial_start")[0]
    if len(part.spans) == 1 and end_ms > start_ms:
        part = replace(part, spans=(replace(part.spans[0], end_ms=float(end_ms)),))
    if not videos and (is_later or _has_period(rows)):
        videos = (Span("", float(part.time_ms[0] if np.isnan(start_ms) else start_ms), np.inf),)
    return replace(part, videos=videos)


def _videos_from_frames(rows: Columns, time_ms: Floats) -> tuple[Span, ...]:
    framed = np.flatnonzero(rows.number("frame") >= 0)
    numbers, names = rows.number("frame")[framed], rows.label("video")
    opens = (np.diff(numbers, prepend=np.inf) < 0) | (np.diff(names.codes[framed], prepend=-1) != 0)
    videos = []
    for played in np.split(framed, np.flatnonzero(opens))[1:]:
        name = names[played[0]] if is_stimulus(names[played[0]]) and names[played[0]] != "." else ""
        videos.append(video_at_frames(name, time_ms[played], rows.number("frame")[played]))
    return tuple(videos)
