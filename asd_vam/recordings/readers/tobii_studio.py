"""Tobii Studio's exports: the 3.x layout and the older "All-Data" one.

The older columns are those of "Data Sample Output" in Tobii's product descriptions of the X2-30 and the TX300.
"""

import re
from dataclasses import replace

import numpy as np

from asd_vam.core.records import Flags
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import RawRecording
from asd_vam.recordings.readers import tobii
from asd_vam.recordings.spans import marks_from_column
from asd_vam.recordings.tables.cells import parse_date
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table

# Each list has the 3.x name, then the older one.
_GAZE = {
    "x": ["GazePointX (ADCSpx)", "GazePointX"],
    "y": ["GazePointY (ADCSpx)", "GazePointY"],
    "left_x": ["GazePointLeftX (ADCSpx)", "GazePointXLeft"],
    "left_y": ["GazePointLeftY (ADCSpx)", "GazePointYLeft"],
    "right_x": ["GazePointRightX (ADCSpx)", "GazePointXRight"],
    "right_y": ["GazePointRightY (ADCSpx)", "GazePointYRight"],
}
_MEDIA_GAZE = {"x": ["GazePointX (MCSpx)"], "y": ["GazePointY (MCSpx)"]}
_NUMBERS = {
    "time": ["RecordingTimestamp", "Timestamp"],
    "left_validity": ["ValidityLeft"],
    "right_validity": ["ValidityRight"],
    "index": ["FixationIndex"],
    "left": ["MediaPosX (ADCSpx)", "MediaPosX"],
    "top": ["MediaPosY (ADCSpx)", "MediaPosY"],
    "width": ["MediaWidth"],
    "height": ["MediaHeight"],
}
_LABELS = {
    "participant": ["ParticipantName"],
    "recording": ["RecordingName"],
    "date": ["RecordingDate"],
    "resolution": ["RecordingResolution"],
    "filter": ["FixationFilter"],
    "event": ["StudioEvent", "Event"],
    "value": ["StudioEventData", "Descriptor"],
    "external": ["ExternalEventValue", "ExternalEvent"],
    "mouse": ["MouseEvent"],
    "key": ["KeyPressEvent"],
    "media": ["MediaName", "StimuliName"],
    "stimulus": [],
    "movement": ["GazeEventType"],
}


def recognises(table: Table) -> bool:
    is_new = table.has("StudioEvent", "GazeEventType", "MediaName") or any("adcspx" in key for key in table.keys)
    # PyGaze logs have the older layout's gaze columns with validity reversed, but none of these.
    is_old = table.has("StimuliName", "MappedFixationPointX", "Descriptor", "CamXLeft", "MicroSecondTimestamp")
    return (is_new or is_old) and table.has(*_NUMBERS["time"], *_GAZE["x"], *_LABELS["participant"])


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    on_media = not any(table.has(*names) for names in _GAZE.values()) and table.has(*_MEDIA_GAZE["x"])
    if on_media:
        table.require(_NUMBERS["time"], _MEDIA_GAZE["y"], _NUMBERS["left"], _NUMBERS["top"])
    else:
        side = next((side for side in ("", "left_", "right_") if table.has(*_GAZE[f"{side}x"])), "")
        table.require(_NUMBERS["time"], _GAZE[f"{side}x"], _GAZE[f"{side}y"])
    columns = load_rows(table, options, _NUMBERS | (_MEDIA_GAZE if on_media else _GAZE), _LABELS, "x")
    recordings = []
    for name, rows, time_ms in tobii.recordings(columns, 1, _sample_rows):
        is_sample = _sample_rows(rows)
        samples = rows.take(is_sample)
        is_fixation = (
            samples.label("movement").among("fixation") if "movement" in rows else samples.number("index") >= 0
        )
        fixations = tobii.count_fixations(samples, is_fixation)
        labels = tobii.trusted_labels(samples, is_fixation, fixations)
        eyes = tobii.eyes_px(samples, _validity(samples), prefer_both=labels is None)
        if on_media:
            eyes = eyes + np.stack([samples.number("left"), samples.number("top")], axis=-1)
        part = tobii.raw_gaze(rows, time_ms, samples, time_ms[is_sample], eyes, labels)
        size = re.findall(r"\d+", rows.label("resolution").first or table.stated("Recording resolution"))
        recordings.append(
            RawRecording(
                (replace(part, marks=part.marks + marks_from_column(time_ms, rows.label("external"))),),
                rows.label("participant")[0] or table.stated("Participant"),
                name,
                vendor_fixations=fixations if "movement" in rows or "index" in rows else None,
                screen_px=(int(size[0]), int(size[1])) if len(size) == 2 else None,
                recorded_on=parse_date(rows.label("date").first or table.stated("Recording date")),
            )
        )
    return recordings


def _sample_rows(rows: Columns) -> Flags:
    has_validity = ~np.isnan(rows.number("left_validity")) | ~np.isnan(rows.number("right_validity"))
    is_event = np.any([rows.label(key).filled for key in ("event", "external", "mouse", "key")], axis=0)
    return np.asarray(has_validity if has_validity.any() else ~is_event)


def _validity(samples: Columns) -> tuple[Flags, Flags]:
    left, right = (~(samples.number(f"{side}_validity") > tobii.WORST_VALIDITY) for side in ("left", "right"))
    return left, right
