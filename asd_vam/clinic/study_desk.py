"""Files each recorded child in a study: a row in its table, and a file where its `recordings` pattern finds it."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePosixPath

from asd_vam.clinic.file_names import file_stem, numbered
from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.text import folded
from asd_vam.live.desk import Intake
from asd_vam.live.programme import Programme
from asd_vam.live.session import Booking
from asd_vam.study.new_participant import add_participant, listed_participants
from asd_vam.study.participant import Participant
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.study import Study

# A table may give whole years, or the age at enrolment.
_SAME_AGE_YEARS = 1
# A pattern with one place for the id, and the ending of a text table or none.
_FILE_PATTERN = re.compile(r"([^*?\[]*)\*([^*?\[.]*)(\.tsv|\.csv|\.txt|\.\*|)", re.IGNORECASE)


class StudyDesk:
    def __init__(self, study: Study, site: str | None, programme: Programme) -> None:
        self._study, self._site, self._programme = study, site, programme
        self._table = study.file(study.participants)
        self._pattern, self._folder, self._name_parts = _place_for_files(study, site)
        self.title, self.groups = study.name, study.groups.labels
        listed_participants(self._table, study.groups, study.table)

    def recordings(self) -> list[Path]:
        return [path for path in self._study.matching_files(self._pattern) if path != self._table]

    def book(self, intake: Intake) -> Booking:
        if intake.group not in self.groups:
            raise CodedError("live_group_needed")
        child = intake.child
        person = Participant(intake.participant, intake.group, child.age_years, child.sex, self._site)
        if rows := self._rows_of(person):
            _check_same_child(person, rows, self._table)
        else:
            self._add(person, is_rehearsal=True)
        participant = (rows[0].export_id or rows[0].id) if rows else person.id
        stems = {folded(next(self._file_names(participant)).rpartition(".")[0]), folded(participant)}
        if not intake.is_same_child and any(folded(path.stem) in stems for path in self.recordings()):
            raise CodedError("live_recorded_before", participant=participant)
        return Booking(
            participant,
            child,
            self._programme,
            self._folder,
            self._file_names(participant),
            before_stimulus=lambda path: None if self._rows_of(person) else self._add(person),
        )

    def _rows_of(self, person: Participant) -> list[Participant]:
        return [
            row
            for row in listed_participants(self._table, self._study.groups, self._study.table)
            if participant_key(row.export_id or row.id) == participant_key(person.id)
            and not (row.site and person.site and folded(row.site) != folded(person.site))
        ]

    def _add(self, person: Participant, *, is_rehearsal: bool = False) -> None:
        try:
            add_participant(self._table, self._study.groups, person, self._study.table, is_rehearsal=is_rehearsal)
        except OSError as error:
            raise CodedError("live_table_locked", file=str(self._table), reason=str(error.strerror)) from error

    def _file_names(self, participant: str) -> Iterator[str]:
        before, after = self._name_parts
        return (before + numbered(file_stem(participant), number) + after for number in count(1))


def _check_same_child(person: Participant, rows: list[Participant], table: Path) -> None:
    """A mistyped id must not put this child's gaze under another's row."""

    def agrees(row: Participant) -> bool:
        is_same_age = abs((row.age_years or person.age_years or 0) - (person.age_years or 0)) < _SAME_AGE_YEARS
        return is_same_age and row.group == person.group and (not (row.sex and person.sex) or row.sex == person.sex)

    if not any(map(agrees, rows)):
        raise CodedError("live_row_differs", participant=person.id, file=table.name, row=rows[0].row)


def _place_for_files(study: Study, site: str | None) -> tuple[str, Path, tuple[str, str]]:
    """The first pattern that can hold a recording, its folder, and what stands before and after the id."""
    for pattern in (*(study.sites[site].recordings if site else ()), *study.recordings):
        path = PurePosixPath(pattern.replace("\\", "/"))
        folder = PurePosixPath(*(part for part in path.parent.parts if part != "**"))
        if (name := _FILE_PATTERN.fullmatch(path.name)) and not re.search(r"[*?\[]", str(folder)):
            suffix = ".tsv" if name[3] in ("", ".*") else name[3]
            return pattern, study.file(str(folder)), (name[1], name[2] + suffix)
    raise InputError(
        f"{study.path}: no pattern under `recordings` would find a new recording. Add `recordings/*.tsv` to them."
    )
