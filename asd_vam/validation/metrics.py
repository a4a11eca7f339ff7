"""Measures of accuracy, as small functions of arrays. A higher score is more case-like."""

import numpy as np
from scipy.special import expit, logit
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score, roc_curve

from asd_vam.core.records import Flags, Floats
from asd_vam.model.validation import Counts, Interval
from asd_vam.scoring.likelihood_ratio import Z_95


def _placements(scores: Floats, is_case: Flags) -> tuple[Floats, Floats]:
    """Each case's share of references below it, and each reference's share of cases above. Ties count half."""

    def share_below(values: Floats, among: Floats) -> Floats:
        ordered = np.sort(among)
        return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2 / len(among)

    return share_below(scores[is_case], scores[~is_case]), 1 - share_below(scores[~is_case], scores[is_case])


def _standard_error(cases: Floats, references: Floats) -> float:
    """From placements, by DeLong, DeLong and Clarke-Pearson (1988)."""
    return float(np.sqrt(cases.var(ddof=1) / len(cases) + references.var(ddof=1) / len(references)))


def has_both_groups(is_case: Flags) -> bool:
    return bool(is_case.any() and not is_case.all())


def auc(scores: Floats, is_case: Flags) -> tuple[float, Interval]:
    """With a 95% interval. Needs both groups.

    DeLong's variance follows the data, but is too small by chance in a small cohort. Newcombe's follows the groups'
    sizes alone. Each end is the farther of the two.
    """
    cases, references = _placements(scores, is_case)
    value = float(cases.mean())
    if min(len(cases), len(references)) < 2:
        return value, (0.0, 1.0)
    low, high = auc_interval(value, len(cases), len(references))
    if 0 < value < 1:
        margin = Z_95 * _standard_error(cases, references) / (value * (1 - value))
        low, high = min(low, expit(logit(value) - margin)), max(high, expit(logit(value) + margin))
    return value, (float(low), float(high))


def auc_interval(value: float, cases: float, references: float) -> Interval:
    """The score interval of Newcombe (2006, Stat Med 25:559, method 5), which needs no scores."""
    truths = np.linspace(0, 1, 4001)
    shape = (1 - truths) / (2 - truths) + truths / (1 + truths)
    variances = truths * (1 - truths) * (1 + ((cases + references) / 2 - 1) * shape) / (cases * references)
    possible = np.append(truths[(truths - value) ** 2 <= Z_95**2 * variances], value)
    return float(possible.min()), float(possible.max())


def auc_difference(scores: Floats, others: Floats, is_case: Flags) -> tuple[float, Interval]:
    """The AUC of `scores` minus that of `others` on the same people, with DeLong's paired interval."""
    (cases, references), (other_cases, other_references) = _placements(scores, is_case), _placements(others, is_case)
    value = float((cases - other_cases).mean())
    if min(len(cases), len(references)) < 2:
        return value, (-1.0, 1.0)
    margin = Z_95 * _standard_error(cases - other_cases, references - other_references)
    return value, (max(value - margin, -1.0), min(value + margin, 1.0))


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def share_interval(successes: int, trials: int) -> Interval | None:
    """The exact 95% interval of Clopper and Pearson (1934). A narrower one misses too often in a small cohort."""
    if not trials:
        return None
    failures = trials - successes
    low = beta.ppf(0.025, successes, failures + 1) if successes else 0
    return float(low), float(beta.ppf(0.975, successes + 1, failures) if failures else 1)


def count_labels(called_case: Flags, is_case: Flags) -> Counts:
    return Counts(
        true_positive=int((called_case & is_case).sum()),
        false_negative=int((~called_case & is_case).sum()),
        false_positive=int((called_case & ~is_case).sum()),
        true_negative=int((~called_case & ~is_case).sum()),
    )


def cohens_kappa(called_case: Flags, is_case: Flags) -> float | None:
    """None where everyone is of one group and got its label."""
    return float(cohen_kappa_score(called_case, is_case)) if has_both_groups(np.append(called_case, is_case)) else None


def equal_error_rate(scores: Floats, is_case: Flags) -> float:
    """Where the ROC curve, joined by straight lines, misses as large a share of cases as it falsely calls."""
    false_alarms, hits, _ = roc_curve(is_case, scores)
    return float(np.interp(1, false_alarms + hits, false_alarms))


def ratio_cost(references: Floats, cases: Floats) -> float | None:
    """Cllr, from each group's likelihood ratios."""
    if not len(references) or not len(cases):
        return None
    return float(np.log2(1 + references).mean() + np.log2(1 + 1 / cases).mean()) / 2
