"""Nested cross-validation over people: no map, limit, weight or cut-off used on a person depends on that person."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.language import Message
from asd_vam.core.parallel import in_threads
from asd_vam.core.progress import track
from asd_vam.gaze.maps import Maps
from asd_vam.scoring.assess import Assessment, assess
from asd_vam.scoring.evidence import PART_KINDS, Evidence, Vote, evidence_of
from asd_vam.scoring.gates import has_enough_votes
from asd_vam.scoring.rule import Rule
from asd_vam.training.admission import Admission, Folds, Training, admit
from asd_vam.training.experiment import Experiment
from asd_vam.training.folds import deal_folds, families
from asd_vam.training.people import Person
from asd_vam.training.scale import learn_scale


@dataclass(frozen=True, eq=False)
class Verdict:
    """One person's assessment in a validation."""

    person: Person
    fold: str
    assessment: Assessment

    @property
    def reasons(self) -> tuple[Message, ...]:
        return self.assessment.reasons

    @property
    def score(self) -> float:
        """NaN when inconclusive."""
        return np.nan if self.assessment.score is None else self.assessment.score


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that it takes to label a new person."""

    maps: Maps
    rule: Rule
    members: Training = frozenset()

    def verdict(self, person: Person, fold: str) -> Verdict:
        return Verdict(person, fold, assess(person.gaze, self.maps, self.rule, person.participant.age_years))

    def validation(self, persons: Sequence[Person], fold: str) -> "CrossValidation":
        """Of people who are all in one fold."""
        verdicts = tuple(self.verdict(person, fold) for person in track(persons, "Scoring", len(persons)))
        return CrossValidation(verdicts, {fold: self}, None)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    verdicts: tuple[Verdict, ...]
    folds: dict[str, Fitted]
    final: Fitted | None
    """Fitted on everyone, where asked for."""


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
    votes_alone: bool = False,
) -> CrossValidation:
    """Assess each fold with a model of the others.

    That model's rule comes from cross-validating its own people: over the remaining folds, so that each pair of folds
    is fitted once, or over new ones with `redeal_inside`. With `votes_alone`, no other part joins the score.
    """
    everyone = frozenset(experiment.trainable() if trainable is None else trainable)
    tested = members_of(dict(enumerate(folds)))
    trainings = {fold: everyone - _with_relatives(experiment, people) for fold, people in tested.items()}
    models = sorted({*trainings.values(), *([everyone] if fit_everyone else [])}, key=sorted)
    parts = () if votes_alone or experiment.settings.vote == "hits" else tuple(PART_KINDS)
    inner = {training: _inner_folds(experiment, training, folds, redeal_inside) for training in models}
    fitted = _fit_models(experiment, inner, parts, jobs)
    verdicts = {
        index: fitted[trainings[fold]].verdict(experiment.persons[index], fold)
        for fold, people in track(tested.items(), "Scoring held-out people", len(tested))
        for index in people
    }
    return CrossValidation(
        tuple(verdicts[index] for index in sorted(verdicts)),
        {fold: fitted[training] for fold, training in trainings.items()},
        fitted[everyone] if fit_everyone else None,
    )


def admitted(experiment: Experiment) -> Admission:
    """Those who would shape a model of the whole study."""
    everyone = frozenset(experiment.trainable())
    return admit(experiment, {everyone: _inner_folds(experiment, everyone, person_folds(experiment), False)})[everyone]


def with_sound_recordings(experiment: Experiment) -> Experiment:
    """Without the people whom the gates turn away. Without identities nobody has gaze enough to be judged."""
    if not experiment.study.identities:
        return experiment
    persons = tuple(experiment.persons[index] for index in sorted(admitted(experiment).members))
    return replace(experiment, people=replace(experiment.people, persons=persons))


def final_fit(experiment: Experiment, validation: CrossValidation) -> Fitted:
    if validation.final is None or validation.final.rule.scale is None:
        raise InputError(
            f"{experiment.study.path}: in one group nobody could be scored, so no cut-off can be set. "
            f"`asd-vam check` gives each person's reason."
        )
    return validation.final


def members_of(folds: Mapping[int, str]) -> dict[str, Training]:
    return {
        fold: frozenset(index for index, own in folds.items() if own == fold) for fold in sorted(set(folds.values()))
    }


def _fit_models(
    experiment: Experiment, trainings: Mapping[Training, Folds], parts: Sequence[str], jobs: int
) -> dict[Training, Fitted]:
    admissions = admit(experiment, trainings)
    # The people that maps are fitted on -> those to be read under them, and for which training.
    to_read: dict[Training, list[tuple[Training, int]]] = {one.members: [] for one in admissions.values()}
    kept = set(to_read)
    for training, folds in trainings.items():
        members = admissions[training].members
        for people in folds.values():
            to_read.setdefault(members - people, []).extend((training, index) for index in sorted(people & members))
    rough = experiment.roughly()
    votes = {training: experiment.vote(admission.members) for training, admission in admissions.items()}

    def fit_and_read(members: Training) -> tuple[Maps | None, dict[tuple[Training, int], Evidence]]:
        maps = (experiment if members in kept else rough).fit(members)
        read = {
            (training, index): evidence_of(admissions[training].found[index].mended, maps, votes[training], parts)
            for training, index in to_read[members]
        }
        return maps if members in kept else None, read

    maps: dict[Training, Maps] = {}
    evidence: dict[tuple[Training, int], Evidence] = {}
    for members, (own, read) in zip(
        to_read, in_threads(fit_and_read, list(to_read), jobs, "Fitting maps"), strict=True
    ):
        evidence |= read
        if own:
            maps[members] = own
    return {
        training: Fitted(
            maps[admission.members],
            _rule(
                experiment,
                admission,
                trainings[training],
                votes[training],
                {index: evidence[training, index] for index in admission.found},
            ),
            admission.members,
        )
        for training, admission in admissions.items()
    }


def _rule(
    experiment: Experiment, admission: Admission, folds: Folds, vote: Vote, evidence: Mapping[int, Evidence]
) -> Rule:
    fold_of = {index: fold for fold, people in folds.items() for index in people}
    people = [index for index in sorted(evidence) if has_enough_votes(evidence[index], admission.limits)]
    is_case = np.isin(people, experiment.of_group(experiment.study.groups.case, people))
    vote, scale = learn_scale(
        [evidence[index] for index in people], is_case, [fold_of[index] for index in people], vote, experiment.settings
    )
    return Rule(repair=admission.repair, limits=admission.limits, vote=vote, scale=scale)


def _with_relatives(experiment: Experiment, people: Training) -> set[int]:
    """A split by a column can part a family, or a child's visits; those others are then not trained on."""
    blocks = families([person.participant for person in experiment.persons])
    return {index for block in blocks if not people.isdisjoint(block) for index in block}


def _inner_folds(experiment: Experiment, training: Training, folds: Sequence[str], redeal: bool) -> Folds:
    people = sorted(training)
    if not redeal:
        return members_of({index: folds[index] for index in people})
    settings = experiment.settings
    dealt = deal_folds([experiment.persons[index].participant for index in people], settings.folds, settings.seed)
    return members_of(dict(zip(people, dealt, strict=True)))
