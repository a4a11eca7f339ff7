"""`init`: a draft of study.yaml and the participants table from a folder of exports and media."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from statistics import median

from asd_vam.core.errors import CodedError, InputError, listing
from asd_vam.core.files import write_csv, write_text
from asd_vam.core.geometry import Screen
from asd_vam.core.progress import track
from asd_vam.core.yaml_files import as_record
from asd_vam.gaze.export import read_export
from asd_vam.gaze.names import is_media_file, stimulus_key
from asd_vam.study.participants import participant_key

STUDY_FILE, TABLE_FILE = "study.yaml", "participants.csv"
# Ten files each for the largest study. More is a wrong folder, such as a whole disk.
MAX_FILES = 100_000
_EXPORT_SUFFIXES = (".tsv", ".csv", ".txt", ".asc", ".xlsx", ".xls", ".gz")
_TABLE_NAMES = [f"{stem}{suffix}" for stem in ("participants", "participantes") for suffix in (".csv", ".xlsx", ".tsv")]
_SCREEN_HINTS = {
    "width_px": "the resolution while recording",
    "height_px": "the resolution while recording",
    "width_cm": "the lit area, measured",
    "height_cm": "the lit area, measured",
    "distance_cm": "from the eyes to the screen",
}


@dataclass(frozen=True)
class Draft:
    written: tuple[Path, ...]
    participants: int
    recordings: int
    stimuli: int
    to_do: tuple[str, ...]
    """What only the user can supply or decide."""


@dataclass
class _Survey:
    """What the exports say."""

    files: list[PurePosixPath] = field(default_factory=list)
    participants: dict[str, str] = field(default_factory=dict)
    resolutions: set[tuple[int, int]] = field(default_factory=set)
    shown: dict[str, tuple[str, str | None, list[float]]] = field(default_factory=dict)
    """Key -> name, media name and the length of each showing."""
    refusals: list[str] = field(default_factory=list)
    unknown: list[PurePosixPath] = field(default_factory=list)


def init(folder: Path | str, screen: Screen | None = None) -> Draft:
    """Never overwrites. Groups and the screen's measures are left empty unless given: no export holds them."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Give the folder that holds the exports and the media.")
    if (folder / STUDY_FILE).exists():
        raise InputError(f"{folder / STUDY_FILE} exists already. Run `asd-vam check` on it, or move it away first.")
    files = _files(folder)
    table = next((str(file) for file in files if str(file).casefold() in _TABLE_NAMES), None)
    survey = _survey(folder, [file for file in files if str(file) != table])
    if not survey.files and not survey.unknown:
        causes = "".join(f"\n  {refusal}" for refusal in survey.refusals[:5])
        raise InputError(f"{folder}: holds no export that can be read. Copy the recordings into it.{causes}")
    stimuli, stimulus_notes = _stimulus_lines(survey, [file for file in files if is_media_file(file.name)])
    lines = [
        "# Drafted by `asd-vam init`. Fill in what is empty, then run `asd-vam check`.",
        f"name: {_quoted(folder.resolve().name)}",
        f"participants: {_quoted(table or TABLE_FILE)}",
        "groups: {reference: TD, case: ASD}  # the two labels of the table's group column",
        "recordings:",
        *(
            f"- {_quoted(pattern)}"
            for pattern in _patterns(folder, survey.files or survey.unknown, table or TABLE_FILE)
        ),
        "screen:",
        *_screen_lines(screen, survey.resolutions),
        "stimuli:",
        *stimuli,
    ]
    written = [folder / STUDY_FILE]
    if table is None:
        written.append(folder / TABLE_FILE)
        rows = ([participant, "", "", ""] for participant in survey.participants.values())
        write_csv(folder / TABLE_FILE, ["participant", "group", "age_years", "sex"], rows)
    write_text(folder / STUDY_FILE, "\n".join(lines) + "\n")
    to_do = (*_to_do(survey, screen, table), *stimulus_notes)
    listed = sum(line.startswith("- name") for line in stimuli)
    return Draft(tuple(written), len(survey.participants), len(survey.files), listed, to_do)


def screen_of(resolution: tuple[float, float], size_cm: tuple[float, float], distance_cm: float) -> Screen:
    return as_record(Screen, dict(zip(_SCREEN_HINTS, (*resolution, *size_cm, distance_cm), strict=True)), "The screen")


def _files(folder: Path) -> list[PurePosixPath]:
    files = []
    for count, path in enumerate(folder.rglob("*")):
        if count >= MAX_FILES:
            raise InputError(f"{folder}: holds over {MAX_FILES} files. Give the folder of one study.")
        relative = PurePosixPath(path.relative_to(folder).as_posix())
        if path.is_file() and not any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts):
            files.append(relative)
    return sorted(files)


def _survey(folder: Path, files: Sequence[PurePosixPath]) -> _Survey:
    survey = _Survey()
    # A BIDS recording is read whole from its first eye's file.
    companions = ("_events.tsv", "_physioevents.tsv.gz", "-eye2_physio.tsv.gz", "-eye3_physio.tsv.gz")
    exports = [file for file in files if file.suffix.casefold() in _EXPORT_SUFFIXES and not _is_bids(file, companions)]
    for file in track(exports, "Reading recordings", len(exports)):
        try:
            recordings = read_export(folder / file)
        except (InputError, OSError) as cause:
            if isinstance(cause, CodedError) and cause.message.code == "format_unknown":
                survey.unknown.append(file)
            else:
                survey.refusals.append(str(cause))
            continue
        survey.files.append(file)
        for recording in recordings:
            survey.participants.setdefault(participant_key(recording.participant), recording.participant)
            survey.resolutions |= {recording.screen_px} if recording.screen_px else set()
            for showing in recording.showings:
                entry = survey.shown.setdefault(
                    stimulus_key(showing.stimulus), (showing.stimulus, showing.media_name, [])
                )
                entry[2].append(showing.duration_ms)
    return survey


def _is_bids(file: PurePosixPath, endings: tuple[str, ...]) -> bool:
    return file.name.startswith("sub-") and file.name.endswith(endings)


def _quoted(text: object) -> str:
    """JSON's strings are YAML too, whatever they hold."""
    return json.dumps(str(text), ensure_ascii=False)


def _patterns(folder: Path, exports: Sequence[PurePosixPath], table: str) -> Iterator[str]:
    """A wildcard where it matches exports alone, so that later recordings are found; else each file."""
    kinds = defaultdict(list)
    for file in exports:
        kinds[file.parent, file.suffix].append(file)
    for (parent, suffix), own in kinds.items():
        pattern = str(PurePosixPath(glob.escape(str(parent))) / f"*{suffix}")
        matched = {PurePosixPath(path.relative_to(folder).as_posix()) for path in folder.glob(pattern)}
        strangers = {file for file in matched - {*own, PurePosixPath(table)} if not file.name.startswith((".", "~$"))}
        yield from map(str, own) if strangers else [pattern]


def _screen_lines(screen: Screen | None, resolutions: set[tuple[int, int]]) -> Iterator[str]:
    stated = dict(zip(_SCREEN_HINTS, *resolutions, strict=False)) if len(resolutions) == 1 else {}
    for key, hint in _SCREEN_HINTS.items():
        if screen:
            yield f"  {key}: {getattr(screen, key):g}"
        else:
            yield f"  {key}: {stated[key]}  # from the exports" if key in stated else f"  {key}:  # FILL IN: {hint}"


def _stimulus_lines(survey: _Survey, media: Sequence[PurePosixPath]) -> tuple[list[str], list[str]]:
    """Names that have a file are listed. The rest, often instructions and fixation crosses, are commented out."""
    files = defaultdict(list)
    for file in media:
        files[stimulus_key(file.name)].append(file)
    paired, alone, notes, used = [], [], [], set()
    for key, (name, media_name, lengths_ms) in survey.shown.items():
        found = files.get(stimulus_key(media_name or name)) or files.get(key, [])
        exact = [file for file in found if file.name.casefold() == (media_name or name).casefold()]
        if found:
            file = (exact or found)[0]
            paired += _entry(
                name, f"file: {_quoted(file)}", "placement: fit  # or stretch, native, [left, top, width, height]"
            )
            used.add(file)
        else:
            alone.append(
                (name, _entry(name, f"duration_ms: {max(100, round(median(lengths_ms)))}  # replace by `file:`"))
            )
        if len(exact or found) > 1:
            notes.append(f"'{name}' could be any of {listing(found)}. The first is used: check it.")
    unused = [file for file in media if file not in used]
    without_file = [line for _, lines in alone for line in lines]
    never_shown = [line for file in unused for line in _entry(file.stem, f"file: {_quoted(file)}")]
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
    if not survey.shown:
        notes.append("The exports mark no stimulus. Add an `onset:` rule, and list the stimuli.")
    return listed + others, notes


def _entry(name: str, *entries: str) -> list[str]:
    return [f"- name: {_quoted(name)}", *(f"  {entry}" for entry in entries)]


def _to_do(survey: _Survey, screen: Screen | None, table: str | None) -> Iterator[str]:
    yield (
        f"{table} was there already and is left as it is." if table else f"Fill in each person's group in {TABLE_FILE}."
    )
    if screen is None:
        yield f"Fill in the screen's measures in {STUDY_FILE}."
    if len(survey.resolutions | ({(screen.width_px, screen.height_px)} if screen else set())) > 1:
        sizes = listing(f"{width} × {height}" for width, height in sorted(survey.resolutions))
        yield f"The exports state {sizes} pixels. Mend the screen or, if there were several, give each under `sites:`."
    if survey.unknown:
        yield f"No reader knows {listing(survey.unknown, 5)}. If they hold gaze, add a `columns:` mapping for them."
    yield from (f"Left out: {refusal}" for refusal in survey.refusals)
