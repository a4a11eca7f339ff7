"""From held-out people's evidence to the rule that labels others: a reference value per segment, and a cut-off."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.core.settings import Settings
from asd_vam.screening.evidence import score_of

# Ours (see docs/method.md).
REFERENCE_QUANTILE = 0.75
SHRINKAGE_VIEWERS = 2
# The published vote gives a tie to the case group.
_JUST_UNDER_A_TIE = -1e-9


@dataclass(frozen=True, eq=False)
class Rule:
    reference: Floats
    cutoff: float


def reference_values(evidence: Floats, settings: Settings) -> Floats:
    """(segment,), from the reference group's (person, segment) evidence, shrunk towards all segments' value."""
    if settings.vote == "hits":
        return np.full(evidence.shape[1], _JUST_UNDER_A_TIE)
    voted = np.isfinite(evidence)
    if not voted.any():
        return np.zeros(evidence.shape[1])
    viewers = voted.sum(axis=0)
    # NaN sorts last, so each segment's viewers come first.
    ordered = np.nan_to_num(np.sort(evidence, axis=0))
    position = np.maximum(viewers - 1, 0) * REFERENCE_QUANTILE
    below, above = (ordered[bound(position).astype(int), np.arange(len(viewers))] for bound in (np.floor, np.ceil))
    own = below + (above - below) * (position % 1)
    overall = np.quantile(evidence[voted], REFERENCE_QUANTILE)
    return np.asarray((viewers * own + SHRINKAGE_VIEWERS * overall) / (viewers + SHRINKAGE_VIEWERS))


def choose_cutoff(scores: Floats, is_case: Flags, settings: Settings) -> float:
    """Midway between two scores: at Youden's index, or as good as a target allows."""
    values = np.unique(scores)
    # The outer two call everyone, and no one, a case.
    cutoffs = np.concatenate([[values[0] - 1e-6], (values[1:] + values[:-1]) / 2, [values[-1]]])
    sensitivity = (scores[is_case, None] > cutoffs).mean(axis=0)
    specificity = (scores[~is_case, None] <= cutoffs).mean(axis=0)
    if settings.target_sensitivity:
        return float(cutoffs[sensitivity >= settings.target_sensitivity - 1e-12][-1])
    if settings.target_specificity:
        return float(cutoffs[specificity >= settings.target_specificity - 1e-12][0])
    youden = sensitivity + specificity
    best = cutoffs[np.isclose(youden, youden.max())]
    return float(best[(len(best) - 1) // 2])


def learn_rule(evidence: Floats, is_case: Flags, folds: Sequence[str], settings: Settings) -> Rule | None:
    """From (person, segment) evidence under maps that left each person out. None without people of both groups."""
    if is_case.all() or not is_case.any():
        return None
    scores, fold_of = np.empty(len(evidence)), np.array(folds)
    for fold in set(folds):
        # No one's score, on which the cut-off rests, is measured against their own evidence.
        reference = reference_values(evidence[~is_case & (fold_of != fold)], settings)
        scores[fold_of == fold] = [score_of(own, reference) for own in evidence[fold_of == fold]]
    return Rule(reference_values(evidence[~is_case], settings), choose_cutoff(scores, is_case, settings))
