"""A study's measures, gathered into tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from asd_vam.core.errors import InputError
from asd_vam.core.progress import track
from asd_vam.gaze.showings import PlacedShowing
from asd_vam.model.model import marks
from asd_vam.research.measures.corrected import corrected_showings, gaze_table
from asd_vam.research.measures.courses import TimeCourses
from asd_vam.research.measures.recorded import ALL_STIMULI, Quantity, Recorded, Values
from asd_vam.research.measures.regions import study_regions
from asd_vam.research.measures.statistics import ByGroup, differences, reliability
from asd_vam.scoring.measures import MEASURES
from asd_vam.study.participant import Participant
from asd_vam.study.setup import Groups
from asd_vam.training.admission import admit
from asd_vam.training.experiment import Experiment
from asd_vam.training.fitting import members_of
from asd_vam.validation.crossval import person_folds

WHO = ["participant", "group", "visit"]
# File -> the field of Measurements that it holds.
TABLE_FILES = {
    "measures.csv": "table",
    "people.csv": "people",
    "time_courses.csv": "time_courses",
    "differences.csv": "differences",
    "reliability.csv": "reliability",
}


@dataclass(frozen=True, eq=False)
class Measurements:
    """docs/measures.md describes each table."""

    name: str
    marks: tuple[str, ...]
    groups: Groups
    table: pd.DataFrame
    """measures.csv: one value to a row."""
    people: pd.DataFrame
    """Age, sex, site and family, who is in the group statistics, and why a value is missing or in doubt."""
    time_courses: pd.DataFrame
    differences: pd.DataFrame
    reliability: pd.DataFrame
    _showings: Sequence[tuple[Participant, Sequence[PlacedShowing]]] = field(repr=False)

    @cached_property
    def gaze(self) -> pd.DataFrame:
        """gaze.csv: every sample in screen pixels, corrected by the targets."""
        return gaze_table(self._showings)


def measurements_of(experiment: Experiment, participants: Sequence[Participant], jobs: int) -> Measurements:
    study, persons = experiment.study, experiment.persons
    if any(item.name == ALL_STIMULI for item in study.stimuli):
        raise InputError(
            f"{study.path}: in the table, '{ALL_STIMULI}' stands for all stimuli. Give the stimulus of that name "
            f"another `name`, and put '{ALL_STIMULI}' in its `aliases`."
        )
    regions = study_regions(experiment, participants, jobs)
    folds = members_of(dict(enumerate(person_folds(experiment))))
    listed = frozenset(range(len(persons)))
    qualities = admit(experiment, {listed: folds})[listed].qualities
    enrolled = {participant: participant for participant in participants}
    rows = [enrolled[person.participant] for person in persons]
    compared = _first_visits(rows, (index for index in range(len(rows)) if qualities[index].passes is not False))
    courses = TimeCourses(regions.atlas.timelines)
    values, halves, notes, showings = {}, {}, {}, {}
    for fold in track(folds.values(), "Measuring", len(folds)):
        # As in `evaluate`: both groups are held against a median of other people, and a child's visits share a fold.
        maps = experiment.fit(compared - fold)
        for index in sorted(fold):
            showings[index] = corrected_showings(rows[index].recordings, persons[index].gaze)
            recorded = Recorded(rows[index], qualities[index], showings[index], regions, maps)
            values[index], notes[index] = recorded.values(), _notes(recorded, index in compared)
            if index in compared:
                halves[index] = recorded.halves()
                courses.add(recorded)
    labels = study.groups.labels
    quantities = _compared_quantities(values, [item.name for item in study.stimuli if not item.votes])

    def by_group(among: Iterable[int]) -> ByGroup:
        return {label: [values[index] for index in experiment.of_group(label, among)] for label in labels}

    counted = {rows[index].id for index in compared}
    everyone = compared | _first_visits(rows, (index for index, row in enumerate(rows) if row.id not in counted))
    return Measurements(
        name=study.name,
        marks=marks(study.simulated),
        groups=study.groups,
        table=pd.DataFrame(
            [(*_who(row), *key, value) for index, row in enumerate(rows) for key, value in values[index].items()],
            columns=[*WHO, *Quantity._fields, "value"],
        ).astype({"value": float}),
        people=pd.DataFrame([notes[index] for index in range(len(rows))]),
        time_courses=courses.table(labels),
        differences=differences(quantities, by_group(compared), by_group(everyone), study.groups),
        reliability=reliability(
            quantities, {label: [halves[index] for index in experiment.of_group(label, compared)] for label in labels}
        ),
        _showings=[(row, showings[index]) for index, row in enumerate(rows)],
    )


def _first_visits(rows: Sequence[Participant], among: Iterable[int]) -> frozenset[int]:
    return frozenset({rows[index].id: index for index in sorted(among, reverse=True)}.values())


def _compared_quantities(values: Mapping[int, Values], unscored: Sequence[str]) -> list[Quantity]:
    """Fixed before any value is seen: all stimuli together, and the regions of those that are never scored."""
    return [
        quantity
        for quantity in dict.fromkeys(key for index in sorted(values) for key in values[index])
        if (quantity.stimulus == ALL_STIMULI and (quantity.region or quantity.measure in MEASURES))
        or (quantity.stimulus in unscored and quantity.region)
    ]


def _who(participant: Participant) -> tuple[str, str, str | None]:
    return participant.id, participant.group, participant.visit


def _notes(recorded: Recorded, is_compared: bool) -> dict[str, object]:
    reason = recorded.quality.reason
    eyes = recorded.face_parts_doubt
    return dict(zip(WHO, _who(recorded.participant), strict=True)) | {
        **{name: getattr(recorded.participant, name) for name in ("age_years", "sex", "site", "family")},
        "in_group_statistics": is_compared,
        "reason_code": reason and reason.code,
        "reason": reason and reason.text(),
        "eyes_and_mouth_missing": eyes and eyes.text(),
        "shares_in_doubt": recorded.shares_doubt,
    }
