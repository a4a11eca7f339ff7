"""The table that `check` reads, and the one that it writes."""

from pathlib import Path

from asd_vam.checking.findings import PersonQuality, Problem, StudyCheck, error
from asd_vam.core.errors import InputError
from asd_vam.core.files import write_csv
from asd_vam.model.model import marks
from asd_vam.study.participant import Participant
from asd_vam.study.participants import survey_participants
from asd_vam.study.study import Study


def check_participants(study: Study) -> tuple[tuple[Participant, ...], list[Problem]]:
    path = study.file(study.participants)
    try:
        people, faults = survey_participants(path, study.groups)
    except (InputError, OSError) as cause:
        return (), [error(cause)]
    return people, [error(f"{path.name}, {fault.text()}") for fault in faults]


def write_quality(found: StudyCheck, path: Path) -> None:
    own_marks = marks(found.simulated)
    rows = ([*person.model_dump().values(), *own_marks] for person in found.quality)
    write_csv(path, [*PersonQuality.model_fields, *(["marks"] if own_marks else [])], rows)
