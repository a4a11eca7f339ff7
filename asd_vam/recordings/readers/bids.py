"""BIDS eye tracking: one headerless file per eye, described by the JSON and event files around it.

It also takes what the converter eye2bids writes against the specification: durations in milliseconds, and the
tracker's own clock as StartTime.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Floats
from asd_vam.core.text import folded
from asd_vam.recordings.clock import inside, timed_rows
from asd_vam.recordings.coordinates import eye, to_pixels
from asd_vam.recordings.options import ColumnMapping, GazeUnit, Origin, ReadOptions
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
from asd_vam.recordings.tables.cells import is_missing
from asd_vam.recordings.tables.columns import Columns
from asd_vam.recordings.tables.document import Document, documents, read_bytes
from asd_vam.recordings.tables.rows import load_rows, named_only
from asd_vam.recordings.tables.table import Table, candidate_tables
from asd_vam.recordings.videos import videos_from_messages


class _Scale(NamedTuple):
    unit: GazeUnit
    factor: float = 1


_GAZE_UNITS = {
    **dict.fromkeys(("pixel", "pix", "px"), _Scale("px")),
    **dict.fromkeys(("m", "metre"), _Scale("cm", 100)),
    **dict.fromkeys(("cm", "centimetre"), _Scale("cm")),
    **dict.fromkeys(("mm", "millimetre"), _Scale("mm")),
    **dict.fromkeys(("um", "micrometre"), _Scale("mm", 0.001)),
    **dict.fromkeys(("deg", "degree", "°"), _Scale("deg")),
    **dict.fromkeys(("rad", "radian"), _Scale("deg", 180 / np.pi)),
    **dict.fromkeys(("%", "percent"), _Scale("normalised", 0.01)),
}
_MS_PER_UNIT = {
    **dict.fromkeys(("s", "sec", "second"), 1e3),
    **dict.fromkeys(("ms", "msec", "millisecond"), 1.0),
    **dict.fromkeys(("us", "usec", "microsecond"), 1e-3),
    **dict.fromkeys(("ns", "nsec", "nanosecond"), 1e-6),
}
_EVENT_LABELS = {"stimulus": ["stim_file"], "message": ["trial_type"]}
_EVENT_TIMES = {"time": ["onset"], "duration": ["duration"]}
# No typical fixation lasts this many seconds, or so few milliseconds.
_FIXATION_UNIT_SPLIT = 20
# No run goes on for this long before its first sample, and a tracker's clock in ms is always past it.
_LATEST_START_S = 1000


@dataclass(frozen=True, eq=False)
class _Eye:
    gaze: RawGaze
    """In ms of the tracker's own clock."""
    physio: Physio
    ms_per_unit: float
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
    files = [(file, content) for file in eye_files(path) if (content := _optional(file))]
    eyes = [_one_eye(file, content, screen, options.screen) for file, content in files or [(path, document)]]
    spans, marks, mapped_keys = _events(path, named_only(options))
    first_ms, start_time = float(eyes[0].gaze.time_ms[0]), eyes[0].physio.StartTime
    ms_per_unit = eyes[0].ms_per_unit
    apart_ms = min(abs(start_time - first_ms), abs(start_time * ms_per_unit - first_ms))
    if ms_per_unit != 1000 and start_time > _LATEST_START_S and apart_ms < 100:
        # The tracker's clock: nothing then ties events.tsv to the samples.
        if spans and not (options.onset and options.onset.pattern):
            raise CodedError("bids_start_unknown", file=path.name, value=f"{start_time:.0f}")
        spans, marks, start_time = (), (), 0
    zero_ms = first_ms - start_time * 1000
    gaze = eyes[0].gaze if len(eyes) == 1 else _both(*eyes)
    marks += tuple(Mark(at_ms - zero_ms, text) for at_ms, text in gaze.marks)
    errors_deg = [max(errors) for side in eyes if (errors := side.physio.AverageCalibrationError)]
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
            vendor_fixations=max(filter(None, (side.fixations for side in eyes)), default=None),
            screen_px=None if screen.ScreenResolution == "n/a" else screen.ScreenResolution,
            screen_cm=(100 * screen.ScreenSize[0], 100 * screen.ScreenSize[1]) if len(screen.ScreenSize) == 2 else None,
            distance_cm=100 * screen.ScreenDistance[-1] if screen.ScreenDistance else None,
            mapped_keys=mapped_keys,
        )
    ]


def _both(first: _Eye, second: _Eye) -> RawGaze:
    """Rows within half a step of each other are one sample. The rest have one eye."""
    main, other = first.gaze, second.gaze
    if (
        main.time_ms[-1] < other.time_ms[0]
        or other.time_ms[-1] < main.time_ms[0]
        or main.time_ms[0] == other.time_ms[0]
    ):
        # Each file counts from its own start.
        lead_s = second.physio.StartTime - first.physio.StartTime
        other = replace(other, time_ms=other.time_ms - other.time_ms[0] + main.time_ms[0] + 1000 * lead_s)
    half_ms = (sample_interval(main.time_ms) or 0) / 2
    places = np.searchsorted(main.time_ms, other.time_ms - half_ms).clip(max=len(main.time_ms) - 1)
    if len(main.time_ms) == len(other.time_ms) and (main.time_ms == other.time_ms).all():
        places = np.arange(len(places))
    is_new = np.abs(main.time_ms[places] - other.time_ms) > half_ms
    places[is_new] = len(main.time_ms) + np.arange(is_new.sum())
    time_ms = np.concatenate([main.time_ms, other.time_ms[is_new]])
    eyes, in_fixation = np.full((2, len(time_ms), 2), np.nan), np.zeros(len(time_ms), bool)
    for points, gaze, rows in zip(eyes, (main, other), (np.arange(len(main.time_ms)), places), strict=True):
        points[rows] = gaze.eyes[0]
        if gaze.in_fixation is not None:
            in_fixation[rows] |= gaze.in_fixation
    is_labelled = all(gaze.in_fixation is not None or np.isnan(gaze.eyes).all() for gaze in (main, other))
    return RawGaze(time_ms, eyes, marks=main.marks or other.marks, in_fixation=in_fixation if is_labelled else None)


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
    table = _headed(document, physio.Columns)
    events, source = _physio_events(path)
    wanted = {"time": ["timestamp"], "x": ["x_coordinate"], "y": ["y_coordinate"]}
    table.require(*wanted.values())
    if source and not table.has(source):
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="OnsetSource")
    rows = load_rows(table, ReadOptions(), wanted | ({"source": [source]} if source else {}), {})
    # Sidecars from before the specification was final list the columns in another order than the file has.
    if not len(rows) or (np.diff(rows.number("time")) < 0).any():
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="Columns")
    ms_per_unit = _ms_per_unit(physio, rows.number("time"), path)
    points_px = _on_screen(eye(rows.number("x"), rows.number("y")), physio, presentation, screen, path)
    gaze = RawGaze(time_ms := rows.number("time") * ms_per_unit, points_px[None])
    if events is None:
        return _Eye(gaze, physio, ms_per_unit)
    clock = rows.number("source") if source else rows.lines - 1.0
    onsets_ms = _times_at(events.number("time"), clock, time_ms, path)
    gaze = replace(gaze, marks=marks_from_column(onsets_ms, events.label("message")))
    if not (is_fixation := events.label("kind").among("fixation") & (events.number("duration") > 0)).any():
        return _Eye(gaze, physio, ms_per_unit)
    starts_ms, durations = onsets_ms[is_fixation] - 0.01, events.number("duration")[is_fixation]
    # The end belongs to the next event.
    ends_ms = starts_ms + durations * (1 if np.median(durations) > _FIXATION_UNIT_SPLIT else 1000)
    if not (in_fixation := inside(time_ms, starts_ms, ends_ms)).any():
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="OnsetSource")
    return _Eye(replace(gaze, in_fixation=in_fixation), physio, ms_per_unit, len(durations))


def _unit_key(unit: str) -> str:
    """Both forms of μ are one, and so are `pixel` and `pixels`."""
    key = folded(unit).replace("μ", "u").replace("meter", "metre")
    return key.removesuffix("s") if len(key) > 3 else key


def _ms_per_unit(physio: Physio, timestamps: Floats, path: Path) -> float:
    """The specification does not ask for the timestamp's unit. The sampling frequency then gives it."""
    if stated := _MS_PER_UNIT.get(_unit_key(physio.timestamp.Units)):
        return stated
    step, hz = sample_interval(timestamps), max(physio.SamplingFrequency, default=0)
    if not (step and hz):
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="timestamp > Units, SamplingFrequency")
    # A tracker runs a little off its stated rate, so a real unit is trusted before that rate.
    measured = 1000 / hz / step
    return next((unit for unit in _MS_PER_UNIT.values() if abs(unit / measured - 1) < 0.05), measured)


def _times_at(onsets: Floats, clock: Floats, time_ms: Floats, path: Path) -> Floats:
    """`onsets` are on another `clock` of the same rows. Events can lie before the first row and after the last."""
    clock, time_ms = clock[~np.isnan(clock)], time_ms[~np.isnan(clock)]
    if not len(clock) or (np.diff(clock) < 0).any():
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="OnsetSource")
    ms_per_tick = (sample_interval(time_ms) or 0) / (sample_interval(clock) or 1)
    return np.asarray(np.interp(onsets, clock, time_ms) + (onsets - onsets.clip(clock[0], clock[-1])) * ms_per_tick)


def _on_screen(points: Floats, physio: Physio, presentation: Presentation, screen: Screen | None, path: Path) -> Floats:
    x_unit = _GAZE_UNITS.get(_unit_key(physio.x_coordinate.Units))
    y_unit = _GAZE_UNITS.get(_unit_key(physio.y_coordinate.Units or physio.x_coordinate.Units))
    if x_unit is None or y_unit is None:
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="Units (pixel, m, cm, mm, deg, rad, %)")
    vertical, horizontal = presentation.ScreenOrigin
    points = points * (x_unit.factor * (-1 if horizontal == "right" else 1), y_unit.factor)
    x = to_pixels(points, x_unit.unit, "centre_y_up" if horizontal == "center" else "top_left", screen)[:, 0]
    origins: dict[str, Origin] = {"top": "top_left", "bottom": "bottom_left", "center": "centre_y_up"}
    y = to_pixels(points, y_unit.unit, origins[vertical], screen)[:, 1]
    return np.stack([x + (screen.width_px if screen and horizontal == "right" else 0), y], axis=-1)


def _physio_events(path: Path) -> tuple[Columns | None, str | None]:
    """The tracker's events, and the column of the samples that their onsets refer to. None stands for row numbers."""
    file = path.with_name(path.name.replace("_physio.", "_physioevents."))
    content = sidecar(path, "physioevents")
    if (document := _optional(file)) is None or not isinstance(names := content.get("Columns"), list):
        return None, None
    rows = _headed(document, list(map(str, names))).load(_EVENT_TIMES, {"kind": ["trial_type"], "message": ["message"]})
    source = str(content.get("OnsetSource", content.get("ForeignIndexColumn", "")))
    return timed_rows(rows, file.name), None if is_missing(source) else source


def _events(path: Path, mapping: ColumnMapping) -> tuple[tuple[Span, ...], tuple[Mark, ...], frozenset[str]]:
    """A stimulus for each `stim_file` and a mark for each `trial_type`, or for the columns that the study names."""
    files = list(inherited(path, "events", ".tsv"))
    tables = candidate_tables(document) if files and (document := _optional(files[-1])) else ()
    if (table := next((table for table in tables if table.has("onset")), None)) is None:
        return (), (), frozenset()
    named = {key: [name] for key in _EVENT_LABELS if (name := getattr(mapping, key))}
    # A model's mapping may be for another tracker's export, so the specification's own column can stand in.
    labels = {key: named.get(key, []) + names for key, names in _EVENT_LABELS.items()}
    table.require(*(labels[key] for key in named))
    rows = timed_rows(table.load(_EVENT_TIMES, labels), table.file_name)
    onsets_ms, durations_ms = rows.number("time") * 1000, rows.number("duration") * 1000
    shown = sorted(np.flatnonzero(rows.label("stimulus").filled), key=onsets_ms.__getitem__)
    spans = []
    for row, next_ms in zip(shown, [*onsets_ms[shown[1:]], np.inf], strict=False):
        is_timed = durations_ms[row] > 0
        end_ms = float(onsets_ms[row] + durations_ms[row] if is_timed else next_ms)
        spans.append(Span(rows.label("stimulus")[row], float(onsets_ms[row]), end_ms, runs_to_next=not is_timed))
    keys = frozenset(key for key, names in named.items() if table.has(*names))
    return tuple(spans), marks_from_column(onsets_ms, rows.label("message")), keys
