"""Maps and a scorer from a training. The scorer is learned from people who were each left out of their own maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from asd_vam.core.parallel import in_threads
from asd_vam.core.settings import Settings
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.maps import Maps
from asd_vam.quality.check import check_quality
from asd_vam.quality.quality import CohortGaze
from asd_vam.scoring.assess import Assessment, assess, assessment_of, showings_disagree
from asd_vam.scoring.evidence import PART_KINDS, evidence_of
from asd_vam.scoring.scorer import Scorer
from asd_vam.training.admission import Admission, Folds, Training, admit
from asd_vam.training.experiment import Experiment
from asd_vam.training.folds import deal_folds
from asd_vam.training.scorer import HeldOut, learn_scorer

# Up to this many people are each left out alone. In a larger group, a twentieth is left out at a time.
NORMS_FOLDS = 20


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that it takes to assess a new person."""

    maps: Maps
    cohort_gaze: CohortGaze
    scorer: Scorer | None
    """None where nobody of one group could be scored."""
    settings: Settings
    members: Training = frozenset()
    """Those who shaped it."""
    left_out: dict[int, Assessment] = field(default_factory=dict, repr=False)
    """For norms, and where evidence is asked for: each person of the training, under maps that left them out."""
    held_out: dict[int, HeldOut] = field(default_factory=dict, repr=False)
    """The evidence that the scorer was learned from, where asked for."""

    def assess(self, gaze: Gaze, age_years: float | None = None) -> Assessment:
        quality = check_quality(gaze, self.maps.crowd, self.cohort_gaze, self.settings)
        return assess(quality, self.maps, self.scorer, age_years)


def members_of(folds: Mapping[int, str]) -> dict[str, Training]:
    return {
        name: frozenset(index for index, fold in folds.items() if fold == name) for name in sorted(set(folds.values()))
    }


def inner_folds(experiment: Experiment, training: Training, folds: Sequence[str] | None) -> Folds:
    """Those given, or new ones. A person's later visits join them, to show how much scores differ between days."""
    persons, settings = experiment.persons, experiment.settings
    ids = {persons[index].participant.id for index in training}
    people = [index for index, person in enumerate(persons) if person.participant.id in ids]
    people = [index for index in people if index in training or persons[index].is_later_visit]
    if folds is not None and not settings.norms:
        return members_of({index: folds[index] for index in people})
    count = NORMS_FOLDS if settings.norms else settings.folds
    dealt = deal_folds([persons[index].participant for index in people], count, settings.seed)
    return members_of(dict(zip(people, dealt, strict=True)))


def fit_models(
    experiment: Experiment,
    trainings: Mapping[Training, Folds],
    jobs: int,
    *,
    votes_alone: bool = False,
    with_evidence: bool = False,
) -> dict[Training, Fitted]:
    """Maps that several trainings need are fitted once. With `votes_alone`, no other part joins the score."""
    parts = () if votes_alone or experiment.settings.vote == "hits" else tuple(PART_KINDS)
    admissions = admit(experiment, trainings, jobs)
    fitted, disagreeing = _fitted(experiment, trainings, admissions, parts, jobs, with_evidence)
    # Only a scorer can tell that two showings disagree. Such people get no result, so they must shape no model.
    again = {training: trainings[training] for training, people in disagreeing.items() if people}
    admissions = {training: admissions[training].without(disagreeing[training]) for training in again}
    return fitted | (_fitted(experiment, again, admissions, parts, jobs, with_evidence)[0] if again else {})


def _fitted(
    experiment: Experiment,
    trainings: Mapping[Training, Folds],
    admissions: Mapping[Training, Admission],
    parts: Sequence[str],
    jobs: int,
    with_evidence: bool,
) -> tuple[dict[Training, Fitted], dict[Training, dict[int, int]]]:
    """Also, for each training, the people whose showings disagree, with the number of those."""
    members = {training: admission.passed & training for training, admission in admissions.items()}
    # The people that maps are fitted on -> those to be read under them, and for which training.
    to_read: dict[Training, list[tuple[Training, str, int]]] = {people: [] for people in members.values()}
    kept = set(to_read)
    for training, folds in trainings.items():
        for fold, people in folds.items():
            to_read.setdefault(members[training] - people, []).extend((training, fold, index) for index in people)
    # A rank among the left-out is only fair if their maps are as good as a new person's.
    rough = experiment if experiment.settings.norms else experiment.roughly()
    no_crowd = experiment.crowd(())
    votes = {training: experiment.vote(people) for training, people in members.items()}

    def fit_and_read(people: Training) -> tuple[Maps | None, dict[tuple[Training, int], HeldOut]]:
        maps, read = experiment.fit(people) if people in kept else rough.fit(people, no_crowd), {}
        for training, fold, index in to_read[people]:
            quality = admissions[training].qualities[index]
            evidence = partial(evidence_of, maps=maps, vote=votes[training], names=parts)
            read[training, index] = HeldOut(
                person=experiment.persons[index],
                quality=quality,
                evidence=evidence(quality.mended),
                fold=fold,
                without_lapse=evidence(quality.without_lapse) if quality.without_lapse else None,
                repeats=tuple(evidence(repeat.mended) for repeat in quality.repeats),
            )
        return maps if people in kept else None, read

    all_maps: dict[Training, Maps] = {}
    all_read: dict[tuple[Training, int], HeldOut] = {}
    outcomes = in_threads(fit_and_read, list(to_read), jobs, "Fitting maps")
    for people, (maps, read) in zip(to_read, outcomes, strict=True):
        all_read |= read
        all_maps |= {people: maps} if maps else {}
    fitted, disagreeing = {}, {}
    for training, admission in admissions.items():
        maps = all_maps[members[training]]
        held_out = {index: all_read[training, index] for index in sorted(admission.qualities)}
        scorer, as_strangers = learn_scorer(held_out, maps, votes[training], experiment.study, experiment.settings)
        is_assessed = with_evidence or experiment.settings.norms
        left_out = {index: row.assessment(maps, scorer) for index, row in as_strangers.items() if is_assessed}
        fitted[training] = Fitted(
            maps,
            admission.cohort_gaze,
            scorer,
            experiment.settings,
            members[training],
            left_out,
            held_out if with_evidence else {},
        )
        disagreeing[training] = {
            index: 1 + len(row.repeats)
            for index, row in held_out.items()
            if scorer and row.repeats and _showings_disagree(row, maps, scorer)
        }
    return fitted, disagreeing


def _showings_disagree(row: HeldOut, maps: Maps, scorer: Scorer) -> bool:
    rounds = zip((row.quality, *row.quality.repeats), (row.evidence, *row.repeats), strict=True)
    age_years = row.person.participant.age_years
    return showings_disagree(
        [assessment_of(quality, evidence, None, maps, scorer, age_years) for quality, evidence in rounds]
    )
