"""The label-permutation test: what the whole validation gives when the groups mean nothing."""

from dataclasses import replace

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.parallel import on_workers
from asd_vam.training.experiment import Experiment
from asd_vam.training.folds import shuffled_groups
from asd_vam.validation.evaluation import split_rounds
from asd_vam.validation.summary import held_out_auc

MAX_PERMUTATIONS = 100_000
_TRIAL_SHUFFLES, _MOST_UNCHANGED = 200, 0.05


def with_shuffled_labels(experiment: Experiment, number: int) -> Experiment:
    persons = [person for person in experiment.persons if person.participant.group in experiment.study.groups.trained]
    rng = np.random.default_rng([experiment.settings.seed, number])
    groups = shuffled_groups([person.participant for person in persons], rng)
    relabelled = tuple(
        replace(person, participant=replace(person.participant, group=group))
        for person, group in zip(persons, groups, strict=True)
    )
    return replace(experiment, people=replace(experiment.people, persons=relabelled))


def require_exchangeable(experiment: Experiment) -> None:
    """Without it the p-value would be near 1, whatever the gaze."""
    trained = experiment.study.groups.trained
    people = [person.participant for person in experiment.persons if person.participant.group in trained]
    rng, groups = np.random.default_rng(0), [row.group for row in people]
    if np.mean([shuffled_groups(people, rng) == groups for _ in range(_TRIAL_SHUFFLES)]) > _MOST_UNCHANGED:
        raise InputError(
            f"{experiment.study.path}: labels are shuffled only within a site, and between families of one size. Here "
            "that hardly changes them, as when each group has its own site. Leave out --permutations."
        )


def _shuffled_auc(experiment: Experiment, task: tuple[str, int]) -> float:
    split, number = task
    rounds = split_rounds(with_shuffled_labels(experiment, number), split, jobs=1)
    aucs = [held_out_auc(crossval.verdicts, experiment.study.groups)[0] for crossval in rounds]
    return float(np.mean([0.5 if auc is None else auc for auc in aucs]))


def permutation_aucs(
    experiment: Experiment, split: str, permutations: int, jobs: int, scheduler: str | None
) -> tuple[float, ...]:
    """Folds, maps, reference values and cut-offs are all made anew for each shuffle."""
    tasks = [(experiment, (split, number)) for number in range(permutations)]
    return tuple(on_workers(_shuffled_auc, tasks, jobs, "Refitting with shuffled labels", scheduler))
