"""Whose recording the gates would turn away, and why. No group's label is used, so one group is enough."""

from asd_vam.scoring.repair import repaired
from asd_vam.training.admission import Folds, Soundness, admit, soundness
from asd_vam.training.experiment import Experiment


def soundness_of(experiment: Experiment, folds: Folds) -> dict[int, Soundness]:
    """As training judges people before it learns from them. Where a first showing fails, a later one may count."""
    everyone = frozenset(range(len(experiment.persons)))
    admission = admit(experiment, {everyone: folds})[everyone]
    judged = dict(admission.judged)
    for people in folds.values():
        for index in people - admission.members:
            for again in experiment.persons[index].gaze.repeats:
                found = repaired(again, experiment.crowd(admission.viewers - people), admission.repair)
                if (later := soundness(found, admission.repair, admission.limits)).passes:
                    judged[index] = later
                    break
    return judged
