"""From held-out people's evidence to the scale that labels others: the usual values, the weights and the cut-off."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from asd_vam.core.records import Flags, Floats
from asd_vam.core.settings import Settings
from asd_vam.gaze.crowd import quantile_of_known
from asd_vam.scoring.evidence import PART_KINDS, VOTES, VOTES_WEIGHT, Evidence, Vote
from asd_vam.scoring.rule import Part, Scale, part_values
from asd_vam.scoring.strength import fit_strength
from asd_vam.training.metrics import has_both_groups

# All ours (see docs/method.md).
USUAL_VOTE_QUANTILE = 0.75
SHRINKAGE_VIEWERS = 2
SOFTNESS = 1.0
"""In standard deviations of the reference group's margins."""
# Before any data, each part is expected to part the groups by this many standard deviations, give or take.
EXPECTED_EFFECT, EFFECT_SPREAD = 0.7, 0.3
# Each part's ridge is this over its fixed weight.
RIDGE, LEAST_VOTES_SHARE = 1.0, 0.15
# A part that hardly varies, such as faces where there are none, says nothing.
LEAST_PART_SD, PEOPLE_FOR_A_PART = 0.015, 3
# A group's own spread is trusted as far as it has this many people.
SPREAD_PEOPLE = 30
# The published vote gives a tie to the case group.
_JUST_UNDER_A_TIE = -1e-9


def usual_values(values: Floats, name: str, vote: Vote) -> Floats:
    """(segment,), from the reference group's (person, segment) values, shrunk towards all segments' value."""
    if vote.kind == "hits":
        return np.full(values.shape[1], _JUST_UNDER_A_TIE)
    if not (known := np.isfinite(values)).any():
        return np.zeros(values.shape[1])
    viewers = known.sum(axis=0)
    if name == VOTES:
        own = np.nan_to_num(quantile_of_known(values, USUAL_VOTE_QUANTILE, 1))
        overall = np.quantile(values[known], USUAL_VOTE_QUANTILE)
    else:
        own, overall = np.nansum(values, axis=0) / np.maximum(viewers, 1), values[known].mean()
    return np.asarray((viewers * own + SHRINKAGE_VIEWERS * overall) / (viewers + SHRINKAGE_VIEWERS))


def mean_value(evidence: Evidence, name: str, usual: Floats, vote: Vote) -> float:
    values = part_values(evidence, name, usual, vote)
    weights = evidence.weights * np.isfinite(values)
    return float(np.nan_to_num(values) @ weights / weights.sum()) if weights.any() else np.nan


def learn_scale(
    held_out: Sequence[Evidence], is_case: Flags, folds: Sequence[str] | None, vote: Vote, settings: Settings
) -> tuple[Vote, Scale | None]:
    """From evidence under maps that left each person out. No scale without people of both groups.

    No one's score is measured against the usual values of their own fold, unless `folds` is None.
    """
    if not has_both_groups(is_case):
        return vote, None
    tables = {name: np.array([one.parts[name] for one in held_out]) for name in held_out[0].parts}
    usual = {name: usual_values(table[~is_case], name, vote) for name, table in tables.items()}
    if vote.kind == "evidence":
        margins = tables[VOTES][~is_case] - usual[VOTES]
        vote = vote.model_copy(update={"softness": max(SOFTNESS * float(np.nanstd(margins)), 1e-3)})
    means: dict[str, Floats] = {name: np.empty(len(held_out)) for name in tables}
    fold_of = np.array(folds or [""] * len(held_out))
    for fold in set(fold_of):
        for name, table in tables.items():
            others = usual_values(table[~is_case & (fold_of != fold)], name, vote) if folds else usual[name]
            for index in np.flatnonzero(fold_of == fold).tolist():
                means[name][index] = mean_value(held_out[index], name, others, vote)
    if vote.kind == "hits":
        scale = Scale(parts=(Part(name=VOTES, usual=usual[VOTES].tolist()),), link="none", cutoff=0)
        totals = means[VOTES]
    else:
        parts, totals = _weighed(means, usual, is_case)
        scale = Scale(parts=parts, link="logistic", cutoff=0.5)
    if settings.target_sensitivity or settings.target_specificity or vote.kind == "hits":
        cutoff = choose_cutoff(np.array([scale.score_of(total) for total in totals]), is_case, settings)
        scale = scale.model_copy(update={"cutoff": cutoff})
    return vote, scale.model_copy(update={"strength": fit_strength(totals, is_case)})


def _weighed(means: dict[str, Floats], usual: dict[str, Floats], is_case: Flags) -> tuple[tuple[Part, ...], Floats]:
    """The parts, and each person's sum: in standard deviations from where the two groups meet."""
    centres, units, effects, priors = {}, {}, [], []
    for name, values in means.items():
        cases, references = (values[group & np.isfinite(values)] for group in (is_case, ~is_case))
        if name != VOTES and (
            min(len(cases), len(references)) < PEOPLE_FOR_A_PART or _pooled_sd(cases, references) < LEAST_PART_SD
        ):
            continue
        sign, prior = (1, VOTES_WEIGHT) if name == VOTES else (PART_KINDS[name].sign, PART_KINDS[name].weight)
        centres[name], units[name] = (
            (cases.mean() + references.mean()) / 2,
            sign * max(_pooled_sd(cases, references), LEAST_PART_SD),
        )
        trust = EFFECT_SPREAD**2 / (EFFECT_SPREAD**2 + 1 / len(cases) + 1 / len(references))
        effects.append(trust * (cases.mean() - references.mean()) / units[name] + (1 - trust) * EXPECTED_EFFECT)
        priors.append(prior)
    standard = np.nan_to_num([(means[name] - centres[name]) / units[name] for name in centres])
    weights = {
        name: weight / units[name]
        for name, weight in zip(centres, _weights(standard, is_case, np.array(effects), np.array(priors)), strict=True)
    }
    totals = np.nansum([(means[name] - centres[name]) * weights[name] for name in weights], axis=0)
    cases, references = totals[is_case], totals[~is_case]
    sd, meeting = max(_pooled_sd(cases, references), 1e-3 * abs(weights[VOTES])), _meeting_point(cases, references)
    # Each part takes its share of the shift to the cut-off, so that the parts add up to the sum.
    spans = {name: abs(weight) * max(float(np.nanstd(means[name])), 1e-9) for name, weight in weights.items()}
    parts = tuple(
        Part(
            name=name,
            usual=usual[name].round(6).tolist(),
            centre=centres[name] + meeting * spans[name] / sum(spans.values()) / weight,
            weight=weight / sd,
        )
        for name, weight in weights.items()
        if weight
    )
    return parts, (totals - meeting) / sd


def _weights(standard: Floats, is_case: Flags, effects: Floats, priors: Floats) -> Floats:
    """Fisher's discriminant of (part, person), held near the fixed weights by a ridge, and never of the wrong sign.

    Parts that say the same thing then share one weight, and do not outvote a part that says something else.
    """
    within = standard - np.where(
        is_case, *(standard[:, own].mean(axis=1, keepdims=True) for own in (is_case, ~is_case))
    )
    root = np.linalg.cholesky(within @ within.T / len(is_case) + np.diag(RIDGE / priors))
    weights = nnls(root.T, np.linalg.solve(root, effects))[0]
    # The votes stay in every score.
    weights[0] = max(weights[0], LEAST_VOTES_SHARE * weights.sum(), 1e-3)
    return np.asarray(weights)


def _pooled_sd(cases: Floats, references: Floats) -> float:
    return float(np.sqrt((cases.var() + references.var()) / 2))


def _meeting_point(cases: Floats, references: Floats) -> float:
    """Equally many of its own standard deviations from each group's mean.

    Youden's index leaps from one pair of people to another in a small cohort. Means and spreads do not.
    """
    pooled = _pooled_sd(cases, references) + 1e-9
    case_sd, reference_sd = (
        (len(group) * group.std() + SPREAD_PEOPLE * pooled) / (len(group) + SPREAD_PEOPLE)
        for group in (cases, references)
    )
    return float((cases.mean() * reference_sd + references.mean() * case_sd) / (case_sd + reference_sd))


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
