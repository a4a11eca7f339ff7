"""The lines of a drafted study.yaml."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from statistics import median

from asd_vam.core.errors import InputError, listing
from asd_vam.core.geometry import Screen
from asd_vam.core.yaml_files import as_record, read_record
from asd_vam.recordings.names import stimulus_key
from asd_vam.recordings.recording import Recording, Showing
from asd_vam.stimuli.records import description_path
from asd_vam.study.study import Stimulus

STUDY_FILE, TABLE_FILE = "study.yaml", "participants.csv"
SCREEN_HINTS = {
    "width_px": "the resolution while recording",
    "height_px": "the resolution while recording",
    "width_cm": "the lit area, measured",
    "height_cm": "the lit area, measured",
    "distance_cm": "from the eyes to the screen",
}


def quoted(text: object) -> str:
    """JSON's strings are YAML too, whatever they hold."""
    return json.dumps(str(text), ensure_ascii=False)


def patterns(folder: Path, exports: Sequence[PurePosixPath], table: str) -> Iterator[str]:
    """A wildcard where it matches exports alone, so that later recordings are found; else each file."""
    kinds = defaultdict(list)
    for file in exports:
        kinds[file.parent, file.suffix].append(file)
    for (parent, suffix), files in kinds.items():
        pattern = str(PurePosixPath(glob.escape(str(parent))) / f"*{suffix}")
        matched = {PurePosixPath(path.relative_to(folder).as_posix()) for path in folder.glob(pattern)}
        strangers = {file for file in matched - {*files, PurePosixPath(table)} if not file.name.startswith((".", "~$"))}
        yield from map(str, files) if strangers else [pattern]


def screen_of(resolution: tuple[float, float], size_cm: tuple[float, float], distance_cm: float) -> Screen:
    return as_record(Screen, dict(zip(SCREEN_HINTS, (*resolution, *size_cm, distance_cm), strict=True)), "The screen")


def stated_screen(recordings: Sequence[Recording]) -> dict[str, float]:
    """Each measure on which all the exports that state it agree, if a screen can have it."""
    found: dict[str, set[float]] = defaultdict(set)
    for recording in recordings:
        values = (*(recording.screen_px or (0, 0)), *(recording.screen_cm or (0, 0)), recording.distance_cm)
        for key, value in zip(SCREEN_HINTS, values, strict=True):
            found[key] |= {round(value, 1)} if value else set()
    stated = {key: value for key, values in found.items() if len(values) == 1 for value in values}
    limits = Screen.model_json_schema()["properties"]
    return {key: value for key, value in stated.items() if limits[key]["minimum"] <= value <= limits[key]["maximum"]}


def screen_lines(screen: Screen | None, stated: dict[str, float]) -> Iterator[str]:
    for key, hint in SCREEN_HINTS.items():
        if screen:
            yield f"  {key}: {getattr(screen, key):g}"
        else:
            yield f"  {key}: {stated[key]:g}  # from the exports" if key in stated else f"  {key}:  # FILL IN: {hint}"


def stimulus_lines(
    folder: Path, recordings: Sequence[Recording], media: Sequence[PurePosixPath]
) -> tuple[list[str], list[str]]:
    """Names that have a file are listed. The rest, often instructions and fixation crosses, are commented out."""
    files = defaultdict(list)
    for file in media:
        files[stimulus_key(file.name)].append(file)
    shown: dict[str, list[Showing]] = defaultdict(list)
    for showing in (showing for recording in recordings for showing in recording.showings):
        shown[stimulus_key(showing.stimulus)].append(showing)
    paired, alone, used = [], [], set()
    notes: list[str] = []
    for key, showings in shown.items():
        name, media_name = showings[0].stimulus, showings[0].media_name or showings[0].stimulus
        found = files.get(stimulus_key(media_name)) or files.get(key, [])
        exact = [file for file in found if file.name.casefold() == media_name.casefold()]
        if found:
            paired += _with_file(folder, name, file := (exact or found)[0], notes)
            used.add(file)
        else:
            length_ms = max(100, round(median(showing.duration_ms for showing in showings)))
            alone.append((name, _entry(name, f"duration_ms: {length_ms}  # replace by `file:`")))
        if len(exact or found) > 1:
            notes.append(f"'{name}' could be any of {listing(found)}. The first is used: check it.")
    unused = [file for file in media if file not in used]
    without_file = [line for _, lines in alone for line in lines]
    never_shown = [line for file in unused for line in _with_file(folder, file.stem, file, notes)]
    listed = paired or without_file or never_shown
    others = [f"# {line}" for lines in (without_file, never_shown) if lines is not listed for line in lines]
    if alone:
        fate = "are commented out" if paired else "are listed without one"
        notes.append(f"No media file has the name of {listing(name for name, _ in alone)}. They {fate}: add `file:`.")
    if unused:
        notes.append(
            f"No recording shows {listing(unused)}. If one does under another name, make it that one's `file:`."
        )
    if paired:
        notes.append("Check `placement`: the draft assumes that each stimulus was fitted to the screen.")
    if not shown:
        notes.append("The exports mark no stimulus. Add an `onset:` rule, and list the stimuli.")
    return listed + others, notes


def description_beside(video: Path) -> Stimulus | None:
    """As `compose` wrote it."""
    path = description_path(video)
    return read_record(Stimulus, path) if path.is_file() else None


def _with_file(folder: Path, name: str, file: PurePosixPath, notes: list[str]) -> list[str]:
    described = {}
    try:
        if stimulus := description_beside(folder / file):
            described = stimulus.model_dump(mode="json", exclude={"name", "file", "masks"}, exclude_defaults=True)
    except InputError as cause:
        notes.append(f"The description of {file} was left out: {cause}")
    placement = json.dumps(described.pop("placement")) if "placement" in described else "fit"
    lines = [f"file: {quoted(file)}", f"placement: {placement}  # or stretch, native, [left, top, width, height]"]
    for key, value in described.items():
        items = value if key in ("scenes", "targets") else None
        lines += [f"{key}:", *(f"- {json.dumps(item)}" for item in items)] if items else [f"{key}: {json.dumps(value)}"]
    return _entry(name, *lines)


def _entry(name: str, *entries: str) -> list[str]:
    return [f"- name: {quoted(name)}", *(f"  {entry}" for entry in entries)]
