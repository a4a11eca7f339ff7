"""Nested cross-validation over people: no map, reference value or cut-off used on a person depends on that person."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.language import Message, message
from asd_vam.core.parallel import in_threads
from asd_vam.core.records import Floats
from asd_vam.core.settings import Settings
from asd_vam.maps.atlas import Atlas
from asd_vam.maps.maps import Maps
from asd_vam.screening.evidence import Reading, read_gaze, score_of
from asd_vam.screening.gate import recording_reasons
from asd_vam.training.experiment import Experiment
from asd_vam.training.folds import deal_folds, families
from asd_vam.training.people import Person
from asd_vam.training.rule import Rule, learn_rule

Training = frozenset[int]


@dataclass(frozen=True, eq=False)
class Verdict:
    person: Person
    fold: str
    reasons: tuple[Message, ...]
    """Why the person is inconclusive."""
    score: float
    """NaN when inconclusive."""
    called_case: bool
    margins: Floats
    """(segment,): evidence minus the reference value."""
    reading: Reading | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that it takes to label a new person."""

    maps: Maps
    rule: Rule | None
    """None where no one of a group could be scored to set it."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    verdicts: tuple[Verdict, ...]
    folds: dict[str, Fitted]
    final: Fitted | None
    """Fitted on everyone, where asked for."""


def judge(person: Person, fold: str, reading: Reading, rule: Rule | None, atlas: Atlas, settings: Settings) -> Verdict:
    reasons = recording_reasons(person.watch, reading, atlas.length_ms, settings)
    if reasons or rule is None:
        return unscored(person, fold, reasons or (message("no_cutoff"),), atlas)
    score = score_of(reading.evidence, rule.reference)
    if np.isnan(score):  # no gaze in this fold's segments
        return unscored(person, fold, (message("too_few_votes", votes=0, needed=1),), atlas)
    return Verdict(person, fold, (), score, score > rule.cutoff, reading.evidence - rule.reference, reading)


def unscored(person: Person, fold: str, reasons: tuple[Message, ...], atlas: Atlas) -> Verdict:
    return Verdict(person, fold, reasons, np.nan, False, np.full(len(atlas), np.nan))


def person_folds(experiment: Experiment) -> list[str]:
    settings = experiment.settings
    return deal_folds([person.participant for person in experiment.persons], settings.folds, settings.seed)


def cross_validate(
    experiment: Experiment,
    folds: Sequence[str],
    *,
    jobs: int,
    fit_everyone: bool = False,
    trainable: Collection[int] | None = None,
    redeal_inside: bool = False,
) -> CrossValidation:
    """Score each fold with a model of the others.

    That model's rule comes from cross-validating its own people: over the remaining folds, so that each pair of folds
    is fitted once, or over new ones with `redeal_inside`.
    """
    atlas, settings = experiment.atlas, experiment.settings
    everyone = frozenset(experiment.trainable() if trainable is None else trainable)
    tested = _members(dict(enumerate(folds)))
    trainings = {fold: everyone - _with_relatives(experiment, people) for fold, people in tested.items()}
    models = {*trainings.values(), *([everyone] if fit_everyone else [])}
    inner = {training: _inner_folds(experiment, training, folds, redeal_inside) for training in models}

    to_read: dict[Training, set[int]] = {training: set() for training in sorted(models, key=sorted)}
    for fold, training in trainings.items():
        to_read[training] |= tested[fold]
    for training in list(to_read):
        for people in inner[training].values():
            to_read.setdefault(training - people, set()).update(people)

    def fit_and_read(training: Training) -> tuple[Maps | None, dict[int, Reading]]:
        maps = experiment.fit(training)
        readings = {index: read_gaze(experiment.persons[index].watch, maps, settings) for index in to_read[training]}
        return maps if training in models else None, readings

    fits = dict(zip(to_read, in_threads(fit_and_read, list(to_read), jobs, "Fitting and validating"), strict=True))
    fitted = {}
    for training, (maps, _) in fits.items():
        if maps is not None:
            held_out = {fold: (people, fits[training - people][1]) for fold, people in inner[training].items()}
            fitted[training] = Fitted(maps, _rule(experiment, held_out))
    verdicts = tuple(
        judge(person, fold, fits[trainings[fold]][1][index], fitted[trainings[fold]].rule, atlas, settings)
        for index, (person, fold) in enumerate(zip(experiment.persons, folds, strict=True))
    )
    final = fitted[everyone] if fit_everyone else None
    return CrossValidation(verdicts, {fold: fitted[training] for fold, training in trainings.items()}, final)


def final_rule(experiment: Experiment, validation: CrossValidation) -> tuple[Maps, Rule]:
    if validation.final is None or validation.final.rule is None:
        raise InputError(
            f"{experiment.study.path}: in one group nobody could be scored, so no cut-off can be set. "
            f"`asd-vam evaluate` gives each person's reason, and `asd-vam check` each recording's quality."
        )
    return validation.final.maps, validation.final.rule


def _members(folds: Mapping[int, str]) -> dict[str, set[int]]:
    members: dict[str, set[int]] = {fold: set() for fold in sorted(set(folds.values()))}
    for index, fold in folds.items():
        members[fold].add(index)
    return members


def _with_relatives(experiment: Experiment, people: set[int]) -> set[int]:
    """A split by a column can part a family; the relatives are then not trained on."""
    blocks = families([person.participant for person in experiment.persons])
    return {index for block in blocks if not people.isdisjoint(block) for index in block}


def _inner_folds(experiment: Experiment, training: Training, folds: Sequence[str], redeal: bool) -> dict[str, set[int]]:
    people = sorted(training)
    if not redeal:
        return _members({index: folds[index] for index in people})
    settings = experiment.settings
    dealt = deal_folds([experiment.persons[index].participant for index in people], settings.folds, settings.seed)
    return _members(dict(zip(people, dealt, strict=True)))


def _rule(experiment: Experiment, held_out: Mapping[str, tuple[set[int], Mapping[int, Reading]]]) -> Rule | None:
    persons, atlas, settings = experiment.persons, experiment.atlas, experiment.settings
    passed = [
        (readings[index].evidence, persons[index].participant.group == experiment.study.groups.case, fold)
        for fold, (people, readings) in held_out.items()
        for index in sorted(people)
        if not recording_reasons(persons[index].watch, readings[index], atlas.length_ms, settings)
    ]
    if not passed:
        return None
    evidence, is_case, folds = zip(*passed, strict=True)
    return learn_rule(np.array(evidence), np.array(is_case), folds, settings)
