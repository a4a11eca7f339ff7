"""Who may shape a model: the people whose recordings pass the gates, each judged against the others' gaze."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from asd_vam.core.language import Message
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
class Soundness:
    found: Repaired
    reason: Message | None

    @property
    def passes(self) -> bool | None:
        """None where no fault was found, but too few others saw the stimuli to hold this gaze against theirs."""
        return False if self.reason else None if self.found.step_z is None else True


@dataclass(frozen=True, eq=False)
class Admission:
    judged: dict[int, Soundness]
    viewers: Training
    """Each person was held against those of these who are in other folds."""
    repair: Repair
    limits: Limits

    @cached_property
    def found(self) -> dict[int, Repaired]:
        """Of those admitted."""
        return {index: one.found for index, one in self.judged.items() if not one.reason}

    @cached_property
    def members(self) -> Training:
        return frozenset(self.found)


def soundness(found: Repaired, repair: Repair, limits: Limits) -> Soundness:
    is_slight = found.lapse is not None and found.lapse.severity < repair.lapses.least_severity
    counted = found.with_lapse if found.with_lapse and is_slight else found
    return Soundness(counted, first_reason(Findings(counted, repair, limits, None)))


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
            experiment, {index: found[viewers - own][index] for own in folds.values() for index in sorted(own)}, viewers
        )
        for training, (folds, viewers) in trainings.items()
    }


def _admission(experiment: Experiment, found: dict[int, Repaired], viewers: Training) -> Admission:
    limits = cohort_limits(experiment.settings, found.values(), experiment.age_range_years(found))
    repair = with_cohort_lapses(experiment.repair(found), found.values())
    return Admission({index: soundness(one, repair, limits) for index, one in found.items()}, viewers, repair, limits)
