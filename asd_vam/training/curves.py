"""How accuracy grows with viewing time, and with the size of the cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asd_vam.core.parallel import in_threads
from asd_vam.gaze.crowd import NEEDED_VIEWERS
from asd_vam.model.validation import CurvePoint
from asd_vam.scoring.assess import tallied
from asd_vam.scoring.evidence import VOTES
from asd_vam.scoring.rule import Tally
from asd_vam.training.crossval import CrossValidation, Verdict, cross_validate
from asd_vam.training.experiment import NEEDED_PER_GROUP, Experiment
from asd_vam.training.metrics import auc, has_both_groups
from asd_vam.training.summary import scored

VIEWING_SHARES = (0.1, 0.25, 0.5, 0.75)
COHORT_SHARES = (0.25, 0.5, 0.75)


def viewing_time_curve(experiment: Experiment, validation: CrossValidation, jobs: int) -> tuple[CurvePoint, ...]:
    """The scored people, scored anew on the first seconds of their mended gaze, without the gates."""
    atlas = experiment.atlas
    verdicts, whole_scores, is_case = scored(validation.verdicts, experiment.study.groups)
    if not has_both_groups(is_case):
        return ()
    whole_ms = float(np.median([one.person.gaze.shown_ms for one in verdicts]))

    def score_until(verdict: Verdict, clock_ms: float) -> float:
        fitted, gaze = validation.folds[verdict.fold], verdict.assessment.found.mended
        began_ms = gaze.began_ms[gaze.showings.index(gaze.voting[0])]
        early = gaze.with_points(gaze.points[gaze.points.clock_ms < began_ms + clock_ms])
        evidence, _ = tallied(early, fitted.maps, fitted.rule)
        # Under the published vote a segment without gaze votes, which those not yet reached must not.
        reached = np.isin(np.arange(len(atlas)), early.placed[1])
        if fitted.rule.scale is None or not (reached & np.isfinite(evidence.parts[VOTES])).any():
            return np.nan
        evidence = replace(evidence, weights=evidence.weights * reached)
        return Tally.of(evidence, fitted.rule.scale, fitted.rule.vote, np.zeros(len(atlas), int)).total

    def scores_until(share: float) -> np.ndarray:
        return np.array([score_until(verdict, share * whole_ms) for verdict in verdicts])

    all_scores = [*in_threads(scores_until, VIEWING_SHARES, jobs, "Trying shorter recordings"), whole_scores]
    points = []
    for share, scores in zip((*VIEWING_SHARES, 1), all_scores, strict=True):
        if has_both_groups(is_case[voted := np.isfinite(scores)]):
            value, interval = auc(scores[voted], is_case[voted])
            points.append(CurvePoint(amount=share * whole_ms / 1000, auc=value, auc_ci=interval))
    return tuple(points)


def learning_curve(
    experiment: Experiment, folds: Sequence[str], whole: Sequence[Verdict], jobs: int, redeal_inside: bool
) -> tuple[CurvePoint, ...]:
    """Everyone is scored each time, by models trained on a growing part of each group. `whole` is the last point."""
    rng = np.random.default_rng(experiment.settings.seed)
    groups = experiment.study.groups
    queues = []
    for group in groups.trained:
        people = rng.permutation(experiment.of_group(group, experiment.trainable())).tolist()
        # Taking one from each fold in turn keeps every part spread over the folds.
        turn = [sum(folds[other] == folds[index] for other in people[:place]) for place, index in enumerate(people)]
        queues.append([people[place] for place in np.argsort(turn, kind="stable")])
    points = []
    for share in (*COHORT_SHARES, 1):
        parts = [queue[: round(share * len(queue))] for queue in queues]
        if min(map(len, parts)) <= NEEDED_VIEWERS:
            continue
        trainable = [index for part in parts for index in part]
        verdicts = whole
        if share < 1:
            verdicts = cross_validate(
                experiment, folds, jobs=jobs, trainable=trainable, redeal_inside=redeal_inside
            ).verdicts
        _, scores, is_case = scored(verdicts, groups)
        if min(is_case.sum(), (~is_case).sum()) >= NEEDED_PER_GROUP:
            value, interval = auc(scores, is_case)
            trained_on = len(trainable) * (1 - 1 / len(set(folds)))
            points.append(CurvePoint(amount=round(trained_on), auc=value, auc_ci=interval))
    return tuple(points)
