"""Tobii Pro Lab's data export, in any selection of columns and any of its header styles."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Rect, Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.raw import RawGaze, RawRecording, StatedAccuracy
from asd_vam.recordings.readers import tobii
from asd_vam.recordings.tables.cells import could_be_thousands, parse_date, parse_number
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table, Wanted

_SCREEN_PX = ("", " [DACS px]", " [RCS px]", " [px]")
_CLOCKS = ("Recording timestamp", "Computer timestamp")
_NUMBERS = {
    "index": ["Eye movement type index"],
    "left": [f"Presented Media position X{unit}" for unit in _SCREEN_PX],
    "top": [f"Presented Media position Y{unit}" for unit in _SCREEN_PX],
    "width": ["Presented Media width", "Presented Media width [px]"],
    "height": ["Presented Media height", "Presented Media height [px]"],
    "media_width": ["Original Media width", "Original Media width [px]"],
    "media_height": ["Original Media height", "Original Media height [px]"],
}
_LABELS = {
    "participant": ["Participant name"],
    "recording": ["Recording name"],
    "started": ["Recording start time"],
    "date": ["Recording date"],
    "filter": ["Recording Fixation filter name"],
    "screen_width": ["Recording resolution width", "Recording resolution width [px]"],
    "screen_height": ["Recording resolution height", "Recording resolution height [px]"],
    # A spreadsheet that takes UTF-8 for Windows-1252 saves ° as Â°.
    "validation": [f"Average validation accuracy {unit}" for unit in ("(degrees)", "[°]", "[Â°]")],
    "calibration": [f"Average calibration accuracy {unit}" for unit in ("(degrees)", "[°]", "[Â°]")],
    "sensor": ["Sensor"],
    "event": ["Event"],
    "value": ["Event value"],
    "stimulus": ["Presented Stimulus name"],
    "media": ["Presented Media name"],
    "left_validity": ["Validity left"],
    "right_validity": ["Validity right"],
    "movement": ["Eye movement type"],
}
# The gaze columns' units, the best first.
_UNITS = {"screen": _SCREEN_PX, "media_px": (" [MCS px]",), "media_share": (" [MCS norm]",)}


def recognises(table: Table) -> bool:
    starts = ("recordingtimestamp", "gazepoint", "eyemovementtype", "participantname", "presented", "eventvalue")
    return sum(any(key.startswith(start) for key in table.keys) for start in starts) >= 2


def read(table: Table, options: ReadOptions) -> list[RawRecording]:
    unit, gaze_columns = _gaze_columns(table)
    # The steps give the unit, so it does not matter how a spreadsheet has garbled the header's μs.
    time = [name for clock in _CLOCKS for name in table.beginning_with(clock)] or _CLOCKS
    table.require(time)
    columns = load_rows(table, options, {"time": time, **_NUMBERS, **gaze_columns}, _LABELS, "x")
    unit_ms = tobii.ms_per_unit(columns.number("time")[_sample_rows(columns)])
    recordings = []
    for name, rows, time_ms in tobii.recordings(columns, unit_ms, _sample_rows):
        is_sample = _sample_rows(rows)
        samples = rows.take(is_sample)
        is_fixation = samples.label("movement").among("fixation")
        fixations = tobii.count_fixations(samples, is_fixation)
        labels = tobii.trusted_labels(samples, is_fixation, fixations)
        eyes = tobii.eyes_px(samples, _validity(samples), prefer_both=labels is None)
        part = tobii.raw_gaze(rows, time_ms, samples, time_ms[is_sample], eyes, labels)
        if unit != "screen" and options.screen:
            part = _from_media(part, samples, unit, options.screen, table.file_name)
        width, height = _stated(rows, "screen_width"), _stated(rows, "screen_height")
        recordings.append(
            RawRecording(
                (replace(part, calibrations=_calibrations(rows, time_ms)),),
                rows.label("participant")[0],
                name,
                vendor_fixations=fixations if "movement" in rows else None,
                screen_px=(int(width), int(height)) if width and height else None,
                recorded_on=parse_date(rows.label("date").first),
            )
        )
    return recordings


def _gaze_columns(table: Table) -> tuple[str, Wanted]:
    for unit, suffixes in _UNITS.items():
        wanted: dict[str, list[str]] = {}
        for side in ("", "left", "right"):
            x, y = ([f"Gaze point {side} {axis}{suffix}" for suffix in suffixes] for axis in "XY")
            if table.has(*x) and table.has(*y):
                wanted |= {f"{side}_x".lstrip("_"): x, f"{side}_y".lstrip("_"): y}
        if wanted:
            shares = {"share_x": ["Gaze point X [MCS norm]"], "share_y": ["Gaze point Y [MCS norm]"]}
            return unit, wanted | (shares if unit == "media_px" else {})
    table.require(["Gaze point X"], ["Gaze point Y"])
    raise AssertionError("the gaze columns are there after all")


def _sample_rows(rows: Columns) -> Flags:
    if rows.label("sensor").filled.any():
        return rows.label("sensor").among("eye tracker")
    has_validity = rows.label("left_validity").filled | rows.label("right_validity").filled
    return has_validity if has_validity.any() else ~rows.label("event").filled


def _validity(samples: Columns) -> tuple[Flags, Flags]:
    left, right = (~samples.label(f"{side}_validity").among("invalid") for side in ("left", "right"))
    return left, right


def _calibrations(rows: Columns, time_ms: Floats) -> tuple[StatedAccuracy, ...]:
    """One for each change in the accuracy that the rows state."""
    codes = np.stack([rows.label(key).carried().codes for key in ("validation", "calibration")])
    firsts = np.flatnonzero(np.diff(codes, prepend=-1).any(axis=0))
    parts = (rows.take(slice(first, stop)) for first, stop in pairwise([*firsts, None]))
    return tuple(
        StatedAccuracy(
            time_ms[first] if first else -np.inf, _stated(part, "validation") or _stated(part, "calibration")
        )
        for first, part in zip(firsts, parts, strict=True)
    )


def _stated(rows: Columns, key: str) -> float | None:
    cell = rows.label(key).first
    is_grouped = key.startswith("screen") and could_be_thousands(cell)
    value = parse_number(cell[:-4] + cell[-3:] if is_grouped else cell.replace(",", "."))
    return value if value and 0 < value < 1e5 else None


def _from_media(part: RawGaze, samples: Columns, unit: str, screen: Screen, file_name: str) -> RawGaze:
    """Gaze exported on the media alone, put back on the screen. Media without a stated place fill the screen."""
    whole = Rect(0, 0, screen.width_px, screen.height_px)
    box = np.stack([samples.number(key) for key in Rect._fields], axis=-1)
    box[~(np.isfinite(box).all(axis=1) & (box[:, 2:] > 0).all(axis=1))] = whole
    shares = part.eyes if unit == "media_share" else part.eyes / _media_size_px(samples, file_name)
    spans = tuple(replace(span, placement=span.placement or whole) for span in part.spans)
    return replace(part, eyes=box[:, :2] + shares * box[:, 2:], spans=spans)


def _media_size_px(samples: Columns, file_name: str) -> Floats:
    """(row, xy): as stated, or from the same gaze in pixels and as a share."""
    size_px = np.stack([samples.number("media_width"), samples.number("media_height")], axis=-1)
    if (size_px > 0).any():
        return np.where(size_px > 0, size_px, np.nan)
    pixels = np.stack([samples.number("x"), samples.number("y")], axis=-1)
    shares = np.stack([samples.number("share_x"), samples.number("share_y")], axis=-1)
    is_telling = ((shares > 0.1) & (pixels > 0)).all(axis=1)
    if not is_telling.any():
        raise CodedError("media_size_unknown", file=file_name)
    return np.asarray(np.median(pixels[is_telling] / shares[is_telling], axis=0))
