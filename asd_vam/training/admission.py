"""Who may shape a model: the people whose recordings pass the gates, each judged against the others' gaze."""

from collections.abc import Mapping
from dataclasses import dataclass

from asd_vam.core.progress import track
from asd_vam.scoring.defaults import cohort_limits, with_cohort_lapses
from asd_vam.scoring.gates import Findings, first_reason
from asd_vam.scoring.limits import Limits
from asd_vam.scoring.records import Repair, Repaired
from asd_vam.scoring.repair import repaired
from asd_vam.training.experiment import Experiment

Training = frozenset[int]
"""Indices into an experiment's persons."""
Folds = Mapping[str, Training]
# With more failures than this share, the others are judged again without their gaze.
_TOLERATED_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Admission:
    found: dict[int, Repaired]
    """Of those admitted."""
    repair: Repair
    limits: Limits

    @property
    def members(self) -> Training:
        return frozenset(self.found)


def admit(experiment: Experiment, trainings: Mapping[Training, Folds]) -> dict[Training, Admission]:
    """Each fold of each training is judged against that training's other folds. No label is used."""
    first = _judged(experiment, {training: (folds, training) for training, folds in trainings.items()})
    again = {
        training: (trainings[training], admission.members)
        for training, admission in first.items()
        if len(training) / 2 <= len(admission.members) < (1 - _TOLERATED_SHARE) * len(training)
    }
    return first | _judged(experiment, again)


def _judged(experiment: Experiment, trainings: Mapping[Training, tuple[Folds, Training]]) -> dict[Training, Admission]:
    to_repair: dict[Training, set[int]] = {}
    for folds, viewers in trainings.values():
        for people in folds.values():
            to_repair.setdefault(viewers - people, set()).update(people)
    found = {}
    for viewers, judged in track(to_repair.items(), "Checking recordings", len(to_repair)):
        crowd, repair = experiment.crowd(viewers), experiment.repair(viewers)
        found[viewers] = {index: repaired(experiment.persons[index].gaze, crowd, repair) for index in judged}
    return {
        training: _admission(
            experiment, {index: found[viewers - own][index] for own in folds.values() for index in sorted(own)}
        )
        for training, (folds, viewers) in trainings.items()
    }


def _admission(experiment: Experiment, found: dict[int, Repaired]) -> Admission:
    limits = cohort_limits(experiment.settings, found.values(), experiment.age_range_years(found))
    repair, passed = with_cohort_lapses(experiment.repair(found), found.values()), {}
    for index, one in found.items():
        is_slight = one.lapse is not None and one.lapse.severity < repair.lapses.least_severity
        counted = one.with_lapse if one.with_lapse and is_slight else one
        if not first_reason(Findings(counted, repair, limits, None)):
            passed[index] = counted
    return Admission(passed, repair, limits)
