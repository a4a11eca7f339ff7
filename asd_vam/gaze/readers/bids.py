"""BIDS eye tracking: one headerless file per eye, described by the JSON and event files around it."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from asd_vam.core.errors import CodedError, listing
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Floats
from asd_vam.gaze.clock import MS_PER_UNIT, inside, timed_rows
from asd_vam.gaze.columns import Columns
from asd_vam.gaze.coordinates import eye, to_pixels
from asd_vam.gaze.document import Document, documents, read_bytes
from asd_vam.gaze.options import GazeUnit, Origin, ReadOptions
from asd_vam.gaze.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.gaze.spans import marks_from_column
from asd_vam.gaze.table import Table, candidate_tables

_NAME = re.compile(r"(.*?)(_recording-[^_]+)?_physio\.tsv(\.gz)?")
_GAZE_UNITS: dict[str, GazeUnit] = {"pixel": "px", "pixels": "px", "px": "px", "cm": "cm", "mm": "mm", "deg": "deg"}
# dataset/sub-01/ses-01/beh/
_FOLDER_LEVELS = 4
_Described = TypeVar("_Described", bound=BaseModel)
_EVENT_TIMES = {"time": ["onset"], "duration": ["duration"]}


class _Column(BaseModel):
    Units: str


class _Physio(BaseModel):
    Columns: list[str]
    SampleCoordinateSystem: Literal["gaze-on-screen"] = "gaze-on-screen"
    StartTime: float = Field(0, allow_inf_nan=False)
    timestamp: _Column
    x_coordinate: _Column


class _Presentation(BaseModel):
    ScreenOrigin: tuple[Literal["top", "bottom", "center"], Literal["left", "right", "center"]] = ("top", "left")
    ScreenResolution: tuple[int, int] | Literal["n/a"] = "n/a"


def recognises(document: Document) -> bool:
    """By name: the content is bare numbers."""
    return bool(_NAME.fullmatch(document.file_name))


def read(document: Document, options: ReadOptions) -> list[RawRecording]:
    """Either eye's file gives the recording of both."""
    name, path = _NAME.fullmatch(document.file_name), document.path
    if path is None or name is None:
        raise CodedError("bids_sidecar_missing", file=document.file_name)
    run = name[1]
    screen = _validated(_Presentation, _sidecar(path, "events").get("StimulusPresentation", {}), path)
    others = [other for other in sorted(path.parent.iterdir()) if other != path and _is_eye_of(other, run)]
    first, *rest = (_one_eye(own, screen, options.screen) for own in sorted([path, *others])[:2])
    spans, marks = _events(path.with_name(f"{run}_events.tsv"))
    entities = dict(part.split("-", 1) for part in run.split("_") if "-" in part)
    part, fixations = first
    for other, _ in rest:
        if np.array_equal(other.time_ms, part.time_ms):
            both = (
                None if part.in_fixation is None or other.in_fixation is None else part.in_fixation | other.in_fixation
            )
            part = replace(part, eyes=np.concatenate([part.eyes, other.eyes]), in_fixation=both)
    return [
        RawRecording(
            (replace(part, spans=spans, marks=part.marks + marks),),
            entities.get("sub", ""),
            run.partition("_")[2],
            vendor_fixations=fixations,
            screen_px=None if screen.ScreenResolution == "n/a" else screen.ScreenResolution,
        )
    ]


def _is_eye_of(path: Path, run: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(run)}_recording-eye[12]_physio\.tsv(\.gz)?", path.name))


def _sidecar(path: Path, suffix: str) -> dict[str, Any]:
    """Every JSON file that applies to `path`, the nearest winning (BIDS's inheritance principle)."""
    entities, merged = set(path.name.split("_")[:-1]), {}
    for folder in reversed(path.absolute().parents[:_FOLDER_LEVELS]):
        for file in sorted(folder.glob(f"*{suffix}.json"), key=lambda file: len(file.name)):
            *own, own_suffix = file.stem.split("_")
            if own_suffix == suffix and set(own) <= entities:
                try:
                    merged.update(json.loads(read_bytes(file)))
                except (ValueError, TypeError) as error:
                    raise CodedError("bids_sidecar_wrong", file=file.name, keys="JSON") from error
    return merged


def _validated(kind: type[_Described], content: object, path: Path) -> _Described:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        keys = listing(dict.fromkeys(str(fault["loc"][0]) for fault in error.errors() if fault["loc"]))
        raise CodedError("bids_sidecar_wrong", file=path.name, keys=keys) from error


def _document(path: Path) -> Document:
    return next(documents(path.name, read_bytes(path)))


def _optional(path: Path) -> Document | None:
    """An event file may be absent or empty."""
    try:
        return _document(path)
    except CodedError as error:
        if error.message.code in ("export_not_found", "export_empty"):
            return None
        raise


def _headed(document: Document, names: list[str]) -> Table:
    header = "\t".join(names).encode() + b"\n"
    return Table(replace(document, data=header + document.data), tuple(names), "\t", 0, 0)


def _one_eye(path: Path, presentation: _Presentation, screen: Screen | None) -> tuple[RawGaze, int | None]:
    """One eye, in ms from the start of the run, and the number of its fixations."""
    if not (content := _sidecar(path, "physio")):
        raise CodedError("bids_sidecar_missing", file=path.name)
    physio = _validated(_Physio, content, path)
    ms_per_unit, unit = MS_PER_UNIT.get(physio.timestamp.Units), _GAZE_UNITS.get(physio.x_coordinate.Units.casefold())
    if ms_per_unit is None or unit is None:
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="Units")
    table = _headed(_document(path), physio.Columns)
    wanted = {"time": ["timestamp"], "x": ["x_coordinate"], "y": ["y_coordinate"]}
    table.require(*wanted.values())
    rows = table.load(wanted, {})
    stamps = rows.number("time")
    # Sidecars from before the specification was final list the columns in another order than the file has.
    if not len(stamps) or np.isnan(stamps).any() or (np.diff(stamps) < 0).any():
        raise CodedError("bids_sidecar_wrong", file=path.name, keys="Columns")
    zero_ms = stamps[0] * ms_per_unit - physio.StartTime * 1000
    time_ms = stamps * ms_per_unit - zero_ms
    part = RawGaze(time_ms, _on_screen(eye(rows.number("x"), rows.number("y")), unit, presentation, screen)[None])
    events, by_timestamp = _physio_events(path)
    if events is None:
        return part, None
    onsets_ms = events.number("time") * ms_per_unit - zero_ms
    if not by_timestamp:
        onsets_ms = np.interp(events.number("time"), np.arange(len(time_ms)), time_ms)
    is_fixation = events.label("kind").among("fixation") & (events.number("duration") > 0)
    # The end belongs to the next event.
    ends_ms = onsets_ms + events.number("duration") * 1000 - 0.01
    in_fixation = inside(time_ms, onsets_ms[is_fixation] - 0.01, ends_ms[is_fixation]) if is_fixation.any() else None
    marks = marks_from_column(onsets_ms, events.label("message"))
    return replace(part, in_fixation=in_fixation, marks=marks), int(is_fixation.sum()) or None


def _on_screen(points: Floats, unit: GazeUnit, presentation: _Presentation, screen: Screen | None) -> Floats:
    vertical, horizontal = presentation.ScreenOrigin
    mirrored = points * (-1 if horizontal == "right" else 1, 1)
    x = to_pixels(mirrored, unit, "centre_y_up" if horizontal == "center" else "top_left", screen)[:, 0]
    origins: dict[str, Origin] = {"top": "top_left", "bottom": "bottom_left", "center": "centre_y_up"}
    y = to_pixels(points, unit, origins[vertical], screen)[:, 1]
    return np.stack([x + (screen.width_px if screen and horizontal == "right" else 0), y], axis=-1)


def _physio_events(path: Path) -> tuple[Columns | None, bool]:
    """The tracker's events, and whether their onsets are timestamps and not row numbers."""
    file = path.with_name(path.name.replace("_physio.", "_physioevents."))
    content = _sidecar(path, "physioevents")
    if (document := _optional(file)) is None or not isinstance(names := content.get("Columns"), list):
        return None, False
    rows = _headed(document, list(map(str, names))).load(_EVENT_TIMES, {"kind": ["trial_type"], "message": ["message"]})
    return timed_rows(rows, file.name), content.get("OnsetSource", content.get("ForeignIndexColumn")) == "timestamp"


def _events(path: Path) -> tuple[tuple[Span, ...], tuple[Mark, ...]]:
    """A stimulus for each `stim_file`, and a mark for each `trial_type`."""
    tables = candidate_tables(document) if (document := _optional(path)) else ()
    if (table := next((table for table in tables if table.has("onset")), None)) is None:
        return (), ()
    rows = timed_rows(table.load(_EVENT_TIMES, {"file": ["stim_file"], "kind": ["trial_type"]}), path.name)
    onsets_ms, durations_ms = rows.number("time") * 1000, rows.number("duration") * 1000
    shown = sorted(np.flatnonzero(rows.label("file").filled), key=onsets_ms.__getitem__)
    spans = []
    for row, next_ms in zip(shown, [*onsets_ms[shown[1:]], np.inf], strict=False):
        end_ms = onsets_ms[row] + durations_ms[row] if durations_ms[row] > 0 else next_ms
        spans.append(Span(rows.label("file")[row], float(onsets_ms[row]), float(end_ms)))
    return tuple(spans), marks_from_column(onsets_ms, rows.label("kind"))
