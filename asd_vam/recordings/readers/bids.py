"""BIDS eye tracking: one headerless file per eye, described by the JSON and event files around it.

It also takes what the converter eye2bids writes against the specification: durations in milliseconds, and the
tracker's own clock as StartTime.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Floats
from asd_vam.recordings.clock import MS_PER_UNIT, inside, timed_rows
from asd_vam.recordings.coordinates import eye, to_pixels
from asd_vam.recordings.options import GazeUnit, Origin, ReadOptions
from asd_vam.recordings.rate import sample_interval
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span, StatedAccuracy
from asd_vam.recordings.readers.bids_sidecars import (
    NAME,
    Physio,
    Presentation,
    eye_files,
    inherited,
    sidecar,
    validated,
)
from asd_vam.recordings.spans import marks_from_column
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.document import Document, documents, read_bytes
from asd_vam.recordings.tables.rows import load_rows
from asd_vam.recordings.tables.table import Table, candidate_tables
from asd_vam.recordings.videos import videos_from_messages

_GAZE_UNITS: dict[str, GazeUnit] = {"pixel": "px", "pixels": "px", "px": "px", "cm": "cm", "mm": "mm", "deg": "deg"}
_EVENT_TIMES = {"time": ["onset"], "duration": ["duration"]}
# No typical fixation lasts this many seconds, or so few milliseconds.
_FIXATION_UNIT_SPLIT = 20


@dataclass(frozen=True, eq=False)
class _Eye:
    gaze: RawGaze
    """In ms of the tracker's own clock."""
    physio: Physio
    fixations: int | None = None


def recognises(document: Document) -> bool:
    """By name: the content is bare numbers."""
    return bool(NAME.fullmatch(document.file_name))


def read(document: Document, options: ReadOptions) -> list[RawRecording]:
    """Either eye's file gives the recording of both."""
    name, path = NAME.fullmatch(document.file_name), document.path
    if path is None or name is None:
        raise CodedError("bids_sidecar_missing", file=document.file_name)
    screen = validated(Presentation, sidecar(path, "events").get("StimulusPresentation", {}), path)
    files = [(own, content) for own in eye_files(path) if (content := _optional(own))]
    eyes = [_one_eye(own, content, screen, options.screen) for own, content in files or [(path, document)]]
    spans, marks = _events(path)
    first_ms, start_time = float(eyes[0].gaze.time_ms[0]), eyes[0].physio.StartTime
    if eyes[0].physio.timestamp.Units != "s" and start_time > 0 and abs(start_time - first_ms) < 100:
        # The tracker's clock: nothing then ties events.tsv to the samples.
        if spans and not (options.onset and options.onset.pattern):
            raise CodedError("bids_start_unknown", file=path.name, value=f"{start_time:.0f}")
        spans, marks, start_time = (), (), 0
    zero_ms = first_ms - start_time * 1000
    gaze = eyes[0].gaze if len(eyes) == 1 else _both(*eyes)
    marks += tuple(Mark(at_ms - zero_ms, text) for at_ms, text in gaze.marks)
    errors_deg = [max(own.physio.AverageCalibrationError) for own in eyes if own.physio.AverageCalibrationError]
    gaze = replace(
        gaze,
        time_ms=gaze.time_ms - zero_ms,
        # The run begins at zero, wherever the rows do.
        spans=spans or (Span("", 0, np.inf, onset_from="trial", runs_to_next=True),),
        marks=marks,
        videos=videos_from_messages(marks),
        calibrations=(StatedAccuracy(-np.inf, float(np.mean(errors_deg))),) if errors_deg else (),
    )
    entities = dict(part.split("-", 1) for part in name[1].split("_") if "-" in part)
    return [
        RawRecording(
            (gaze,),
            entities.get("sub", ""),
            name[1].partition("_")[2],
            vendor_fixations=max(filter(None, (own.fixations for own in eyes)), default=None),
            screen_px=None if screen.ScreenResolution == "n/a" else screen.ScreenResolution,
            screen_cm=(100 * screen.ScreenSize[0], 100 * screen.ScreenSize[1]) if len(screen.ScreenSize) == 2 else None,
            distance_cm=100 * screen.ScreenDistance[-1] if screen.ScreenDistance else None,
        )
    ]


def _both(first: _Eye, second: _Eye) -> RawGaze:
    """Rows within half a step of each other are one sample. The rest have one eye."""
    one, other = first.gaze, second.gaze
    if one.time_ms[-1] < other.time_ms[0] or other.time_ms[-1] < one.time_ms[0] or one.time_ms[0] == other.time_ms[0]:
        # Each file counts from its own start.
        lead_s = second.physio.StartTime - first.physio.StartTime
        other = replace(other, time_ms=other.time_ms - other.time_ms[0] + one.time_ms[0] + 1000 * lead_s)
    half_ms = (sample_interval(one.time_ms) or 0) / 2
    places = np.searchsorted(one.time_ms, other.time_ms - half_ms).clip(max=len(one.time_ms) - 1)
    if len(one.time_ms) == len(other.time_ms) and (one.time_ms == other.time_ms).all():
        places = np.arange(len(places))
    is_new = np.abs(one.time_ms[places] - other.time_ms) > half_ms
    places[is_new] = len(one.time_ms) + np.arange(is_new.sum())
    time_ms = np.concatenate([one.time_ms, other.time_ms[is_new]])
    eyes, in_fixation = np.full((2, len(time_ms), 2), np.nan), np.zeros(len(time_ms), bool)
    for own, gaze, rows in zip(eyes, (one, other), (np.arange(len(one.time_ms)), places), strict=True):
        own[rows] = gaze.eyes[0]
        if gaze.in_fixation is not None:
            in_fixation[rows] |= gaze.in_fixation
    is_labelled = all(gaze.in_fixation is not None or np.isnan(gaze.eyes).all() for gaze in (one, other))
    return RawGaze(time_ms, eyes, marks=one.marks or other.marks, in_fixation=in_fixation if is_labelled else None)


def _optional(path: Path) -> Document | None:
    """A file may be absent or empty."""
    try:
        return next(documents(path.name, read_bytes(path)))
    except CodedError as error:
        if error.message.code in ("export_not_found", "export_empty"):
            return None
        raise


def _headed(document: Document, names: list[str]) -> Table:
    header = "\t".join(names).encode() + b"\n"
    return Table(replace(document, data=header + document.data), tuple(names), "\t", 0, 0)


def _one_eye(path: Path, document: Document, presentation: Presentation, screen: Screen | None) -> _Eye:
    if not (content := sidecar(path, "physio")):
        raise CodedError("bids_sidecar_missing", file=path.name)
    physio = validated(Physio, content, path)
    ms_per_unit, unit = MS_PER_UNIT.get(physio.timestamp.Units), _GAZE_UNITS.get(physio.x_coordinate.Units.casefold())
    if ms_per_unit is None or unit is None:
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="Units")
    table = _headed(document, physio.Columns)
    wanted = {"time": ["timestamp"], "x": ["x_coordinate"], "y": ["y_coordinate"]}
    table.require(*wanted.values())
    rows = load_rows(table, ReadOptions(), wanted, {})
    time_ms = rows.number("time") * ms_per_unit
    # Sidecars from before the specification was final list the columns in another order than the file has.
    if not len(time_ms) or (np.diff(time_ms) < 0).any():
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="Columns")
    gaze = RawGaze(time_ms, _on_screen(eye(rows.number("x"), rows.number("y")), unit, presentation, screen)[None])
    events, by_timestamp = _physio_events(path)
    if events is None:
        return _Eye(gaze, physio)
    onsets = events.number("time")
    # Row numbers below zero, or past the end, stand for events outside the samples.
    outside_ms = (onsets - onsets.clip(0, len(time_ms) - 1)) * (sample_interval(time_ms) or 0)
    onsets_ms = onsets * ms_per_unit if by_timestamp else np.interp(onsets, range(len(time_ms)), time_ms) + outside_ms
    gaze = replace(gaze, marks=marks_from_column(onsets_ms, events.label("message")))
    if not (is_fixation := events.label("kind").among("fixation") & (events.number("duration") > 0)).any():
        return _Eye(gaze, physio)
    starts_ms, durations = onsets_ms[is_fixation] - 0.01, events.number("duration")[is_fixation]
    # The end belongs to the next event.
    ends_ms = starts_ms + durations * (1 if np.median(durations) > _FIXATION_UNIT_SPLIT else 1000)
    return _Eye(replace(gaze, in_fixation=inside(time_ms, starts_ms, ends_ms)), physio, len(durations))


def _on_screen(points: Floats, unit: GazeUnit, presentation: Presentation, screen: Screen | None) -> Floats:
    vertical, horizontal = presentation.ScreenOrigin
    mirrored = points * (-1 if horizontal == "right" else 1, 1)
    x = to_pixels(mirrored, unit, "centre_y_up" if horizontal == "center" else "top_left", screen)[:, 0]
    origins: dict[str, Origin] = {"top": "top_left", "bottom": "bottom_left", "center": "centre_y_up"}
    y = to_pixels(points, unit, origins[vertical], screen)[:, 1]
    return np.stack([x + (screen.width_px if screen and horizontal == "right" else 0), y], axis=-1)


def _physio_events(path: Path) -> tuple[Columns | None, bool]:
    """The tracker's events, and whether their onsets are timestamps and not row numbers."""
    file = path.with_name(path.name.replace("_physio.", "_physioevents."))
    content = sidecar(path, "physioevents")
    if (document := _optional(file)) is None or not isinstance(names := content.get("Columns"), list):
        return None, False
    rows = _headed(document, list(map(str, names))).load(_EVENT_TIMES, {"kind": ["trial_type"], "message": ["message"]})
    return timed_rows(rows, file.name), content.get("OnsetSource", content.get("ForeignIndexColumn")) == "timestamp"


def _events(path: Path) -> tuple[tuple[Span, ...], tuple[Mark, ...]]:
    """A stimulus for each `stim_file`, and a mark for each `trial_type`."""
    files = list(inherited(path, "events", ".tsv"))
    tables = candidate_tables(document) if files and (document := _optional(files[-1])) else ()
    if (table := next((table for table in tables if table.has("onset")), None)) is None:
        return (), ()
    rows = timed_rows(table.load(_EVENT_TIMES, {"file": ["stim_file"], "kind": ["trial_type"]}), table.file_name)
    onsets_ms, durations_ms = rows.number("time") * 1000, rows.number("duration") * 1000
    shown = sorted(np.flatnonzero(rows.label("file").filled), key=onsets_ms.__getitem__)
    spans = []
    for row, next_ms in zip(shown, [*onsets_ms[shown[1:]], np.inf], strict=False):
        is_timed = durations_ms[row] > 0
        end_ms = float(onsets_ms[row] + durations_ms[row] if is_timed else next_ms)
        spans.append(Span(rows.label("file")[row], float(onsets_ms[row]), end_ms, runs_to_next=not is_timed))
    return tuple(spans), marks_from_column(onsets_ms, rows.label("kind"))
