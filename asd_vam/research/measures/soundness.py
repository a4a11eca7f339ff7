"""Whose recording the gates would turn away, and why. No group's label is used, so one group is enough."""

from dataclasses import dataclass

from asd_vam.core.language import Message
from asd_vam.maps.crowd import Crowd
from asd_vam.maps.gaze import Gaze
from asd_vam.scoring.gates import Findings, first_reason
from asd_vam.scoring.limits import Limits
from asd_vam.scoring.records import Repair, Repaired
from asd_vam.scoring.repair import repaired
from asd_vam.training.admission import Folds, admit
from asd_vam.training.experiment import Experiment


@dataclass(frozen=True, eq=False)
class Soundness:
    found: Repaired
    reason: Message | None = None

    @property
    def passes(self) -> bool | None:
        """None where no fault was found, but too few others saw the stimuli to hold this gaze against theirs."""
        return False if self.reason else None if self.found.step_z is None else True


def soundness_of(experiment: Experiment, folds: Folds) -> dict[int, Soundness]:
    """Each person is judged against the other folds, as training does before it learns from them."""
    everyone = frozenset(range(len(experiment.persons)))
    admission = admit(experiment, {everyone: folds})[everyone]
    judged = {index: Soundness(found) for index, found in admission.found.items()}
    viewers = admission.members if 2 * len(admission.members) >= len(everyone) else everyone
    for people in folds.values():
        if refused := people - admission.members:
            crowd, repair = experiment.crowd(viewers - people), experiment.repair(viewers - people)
            judged |= {i: _judged(experiment.persons[i].gaze, crowd, repair, admission.limits) for i in refused}
    return judged


def _judged(gaze: Gaze, crowd: Crowd, repair: Repair, limits: Limits) -> Soundness:
    """Of repeated showings, the first that passes counts."""
    rounds = (repaired(one, crowd, repair) for one in (gaze, *gaze.repeats))
    judged = [Soundness(found, first_reason(Findings(found, repair, limits, None))) for found in rounds]
    return next((one for one in judged if one.passes), judged[0])
