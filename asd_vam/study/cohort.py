"""Who is in a study: the participants table joined with the recordings."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from asd_vam.core.errors import InputError, listing
from asd_vam.core.progress import track
from asd_vam.core.text import folded
from asd_vam.gaze.coordinates import check_coordinates
from asd_vam.gaze.export import read_export
from asd_vam.gaze.options import ReadOptions
from asd_vam.gaze.recording import Recording
from asd_vam.study.duplicates import copies
from asd_vam.study.participant import Participant
from asd_vam.study.participants import participant_key, read_participants
from asd_vam.study.setup import Setup
from asd_vam.study.study import Study

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Enrolment:
    participants: tuple[Participant, ...]
    """Every row of the table, by id; some have no recording."""
    unlisted: tuple[str, ...]
    """Ids in the recordings that the table lacks."""
    problems: tuple[InputError, ...]

    def checked(self) -> tuple[Participant, ...]:
        if self.problems:
            more = f"\n({len(self.problems) - 1} more: `asd-vam check` lists them all.)" * (len(self.problems) > 1)
            raise InputError(f"{self.problems[0]}{more}")
        if self.unlisted:
            _log.warning("Recorded but not in the participants table, so left out: %s", listing(self.unlisted))
        return self.participants


def enrol(study: Study, table: tuple[Participant, ...] | None = None) -> Enrolment:
    """Read every recording of the study. What is wrong with them is gathered, not raised."""
    if table is None:
        table = read_participants(study.file(study.participants), study.groups)
    listed = {participant_key(participant.id): participant for participant in table}
    found: dict[str, list[tuple[Recording, Setup]]] = {key: [] for key in listed}
    unlisted: dict[str, None] = {}
    problems: list[InputError] = []
    files = _files(study, problems)
    for path, site_name in track(files.items(), "Reading recordings", len(files)):
        try:
            for recording, setup in _read(study, path, site_name, listed):
                if setup is None:
                    unlisted[recording.participant] = None
                else:
                    found[participant_key(recording.participant)].append((recording, setup))
        except InputError as error:
            problems.append(error)
    participants = tuple(
        replace(_with_site(listed[key], found[key]), recordings=tuple(found[key])) for key in sorted(listed)
    )
    problems.extend(_shared_recordings(study, participants))
    if not problems and not any(found.values()):
        problems.append(
            InputError(
                f"{study.participants} lists {listing(person.id for person in table)}, but the recordings are of "
                f"{listing(unlisted)}. Use the same ids in both."
            )
        )
    return Enrolment(participants, tuple(unlisted), tuple(problems))


def _files(study: Study, problems: list[InputError]) -> dict[Path, str | None]:
    """File -> the site that claims it. A site's pattern wins over the study's."""
    files: dict[Path, str | None] = {}
    for site_name, site in ((None, study), *study.sites.items()):
        for pattern in site.recordings:
            paths = study.matching_files(pattern)
            if not paths:
                problems.append(InputError(f"{study.path}: no file matches '{pattern}'. Paths start at this file."))
            for path in paths:
                if files.get(path) not in (None, site_name):
                    problems.append(
                        InputError(f"{path} is claimed by the sites {files[path]} and {site_name}. Narrow a pattern.")
                    )
                files[path] = site_name
    files.pop(study.file(study.participants), None)
    return files


def _read(
    study: Study, path: Path, site_name: str | None, listed: dict[str, Participant]
) -> Iterator[tuple[Recording, Setup | None]]:
    """Each recording with its set-up, which is None for an unlisted person."""
    by_table = {} if site_name else {folded(name): name for name in study.sites}
    file_setup = study.setup(site_name)
    # Where the table's site column chooses the screen, the file must first say who is in it.
    first = ReadOptions(columns=study.columns, onset=study.onset)
    if file_setup and not by_table:
        first = file_setup.read_options
    read = {first.model_dump_json(): read_export(path, first, checked=False)}
    for index, recording in enumerate(read[first.model_dump_json()]):
        participant = listed.get(participant_key(recording.participant))
        if participant is None:
            yield recording, None
            continue
        setup = study.setup(by_table.get(folded(participant.site or ""), site_name))
        if setup is None:
            raise InputError(
                f"{path}: no screen is known for {participant.id}, whose site is none of {listing(study.sites)}. "
                f"Mend the site column, or give the study a screen."
            )
        key = setup.read_options.model_dump_json()
        if key not in read:
            read[key] = read_export(path, setup.read_options, checked=False)
        if not participant.exclude:
            check_coordinates(read[key][index], setup.screen)
        yield read[key][index], setup


def _with_site(participant: Participant, recordings: list[tuple[Recording, Setup]]) -> Participant:
    site = participant.site or next((setup.site for _, setup in recordings if setup.site), None)
    return replace(participant, site=site, columns=participant.columns | {"site": site}) if site else participant


def _shared_recordings(study: Study, participants: tuple[Participant, ...]) -> Iterator[InputError]:
    owned = [(person, recording) for person in participants if not person.exclude for recording, _ in person.recordings]
    for (first, one), (second, other) in ((owned[a], owned[b]) for a, b in copies([own for _, own in owned])):
        if first is not second:
            yield InputError(
                f"{study.participants}, rows {first.row} and {second.row}: one recording is filed under two "
                f"people, {first.id} ({one.file_name}) and {second.id} ({other.file_name}). "
                f"Remove the copy, or exclude one of them."
            )
