"""An experiment validated in the way asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.core.errors import InputError
from asd_vam.core.settings import Settings
from asd_vam.maps.atlas import Atlas
from asd_vam.model.model import marks
from asd_vam.model.validation import Cohort, CurvePoint, Severity, Validation
from asd_vam.screening.result import INCONCLUSIVE
from asd_vam.study.setup import Groups
from asd_vam.study.study import Study
from asd_vam.training.crossval import Verdict, cross_validate, person_folds
from asd_vam.training.curves import learning_curve
from asd_vam.training.experiment import Experiment
from asd_vam.training.folds import column_folds
from asd_vam.training.segment_split import cross_validate_segments, with_fold_intervals
from asd_vam.training.summary import averaged, summarise

Round = Sequence[Verdict]
SEVERITY_COLUMN = "cars"
# A rank correlation on fewer people says nothing.
SEVERITY_PEOPLE = 5
MAX_REPEATS = 100


@dataclass(frozen=True, eq=False)
class Evaluation:
    name: str
    simulated: bool
    groups: Groups
    settings: Settings
    cohort: Cohort
    validation: Validation
    round_aucs: tuple[float | None, ...]
    """Of each repeat, or of each fold over segments."""
    round_scores: tuple[dict[str, float], ...]
    """Of the people scored in each."""
    scores: pd.DataFrame
    """A row per person; over several rounds, the mean score, the commonest label and the first fold."""
    severity: Severity | None
    learning_curve: tuple[CurvePoint, ...] = ()
    permutation_aucs: tuple[float, ...] = ()

    @property
    def marks(self) -> tuple[str, ...]:
        return marks(self.simulated, self.settings.research_only)

    @property
    def permutation_p(self) -> float | None:
        if not self.permutation_aucs or self.validation.auc is None:
            return None
        as_high = sum(auc >= self.validation.auc for auc in self.permutation_aucs)
        return (as_high + 1) / (len(self.permutation_aucs) + 1)


def split_name(typed: str | None, settings: Settings) -> str:
    if not typed:
        return "segments" if settings.protocol == "thesis" else "participants"
    name = typed.strip().lower()
    return {"participant": "participants", "segment": "segments"}.get(name, name)


def split_rounds(experiment: Experiment, split: str, jobs: int) -> Sequence[Round]:
    experiment.require_groups()
    if split == "segments":
        return cross_validate_segments(experiment, jobs)
    return [cross_validate(experiment, _folds(experiment, split), jobs=jobs, redeal_inside=_is_column(split)).verdicts]


def _is_column(split: str) -> bool:
    return split not in ("participants", "segments")


def _folds(experiment: Experiment, split: str) -> list[str]:
    if _is_column(split):
        return column_folds([person.participant for person in experiment.persons], split)
    return person_folds(experiment)


def evaluate_experiment(
    experiment: Experiment, *, split: str, repeats: int = 1, with_learning_curve: bool = False, jobs: int
) -> Evaluation:
    """Repeat n uses the seed plus n, for its folds and its fits."""
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"--repeats {repeats}: give a number from 1 to {MAX_REPEATS}.")
    if with_learning_curve and split == "segments":
        raise InputError("A learning curve needs people to be held out. Add --split participants.")
    settings = experiment.settings
    rounds: list[Round] = []
    for repeat in range(repeats):
        reseeded = settings.model_copy(update={"seed": (settings.seed + repeat) % 2**32})
        rounds += split_rounds(replace(experiment, settings=reseeded), split, jobs)
    evaluation = evaluation_of(rounds, experiment.study, settings, experiment.atlas, experiment.people.cohort, split)
    if not with_learning_curve:
        return evaluation
    curve = learning_curve(experiment, _folds(experiment, split), rounds[0], jobs, _is_column(split))
    return replace(evaluation, learning_curve=curve)


def evaluation_of(
    rounds: Sequence[Round], study: Study, settings: Settings, atlas: Atlas, cohort: Cohort, split: str
) -> Evaluation:
    validations = [summarise(verdicts, study.groups, atlas, split) for verdicts in rounds]
    validation, repeats = averaged(validations, study.groups), len(rounds)
    if split == "segments":
        validation, repeats = with_fold_intervals(validation, validations, settings.folds), repeats // settings.folds
    scores = pd.DataFrame([_score_row(own, study.groups, split) for own in zip(*rounds, strict=True)])
    return Evaluation(
        name=study.name,
        simulated=study.simulated,
        groups=study.groups,
        settings=settings,
        cohort=cohort,
        validation=validation.model_copy(update={"repeats": repeats}),
        round_aucs=tuple(one.auc for one in validations),
        round_scores=tuple({one.person.participant.id: one.score for one in own if not one.reasons} for own in rounds),
        scores=scores,
        severity=severity_of(scores[scores["group"] == study.groups.case]),
    )


def _score_row(verdicts: Sequence[Verdict], groups: Groups, split: str) -> dict[str, object]:
    person = verdicts[0].person
    scored = [one for one in verdicts if not one.reasons]
    is_scored = 2 * len(scored) > len(verdicts)
    case_share = np.mean([one.called_case for one in scored]) if is_scored else 0.5
    if is_scored and case_share == 0.5:
        case_share = scored[0].called_case
    severity = person.participant.columns.get(SEVERITY_COLUMN)
    return {
        "participant": person.participant.id,
        "group": person.participant.group,
        "fold": "all" if split == "segments" else verdicts[0].fold,
        "score": np.mean([one.score for one in scored]) if is_scored else np.nan,
        "label": groups.trained[int(case_share > 0.5)] if is_scored else INCONCLUSIVE,
        "reason": None if is_scored else next(one.reasons[0].text() for one in verdicts if one.reasons),
        "tracking_ratio": person.watch.tracking_ratio,
        "face_share": person.regions.get("face"),
        SEVERITY_COLUMN: severity if isinstance(severity, float) else np.nan,
    }


def severity_of(cases: pd.DataFrame) -> Severity | None:
    known = cases[["score", SEVERITY_COLUMN]].dropna()
    if len(known) < SEVERITY_PEOPLE or known.nunique().min() < 2:
        return None
    correlation = stats.spearmanr(known["score"], known[SEVERITY_COLUMN])
    return Severity(
        rho=correlation.statistic,
        p_value=correlation.pvalue,
        people=len(known),
        points=known[[SEVERITY_COLUMN, "score"]].to_numpy().tolist(),
    )
