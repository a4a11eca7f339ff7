"""Measures of accuracy, as small functions of arrays. A higher score is more case-like."""

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.model.validation import Counts, Interval

Z_95 = 1.959964


def _placements(scores: Floats, is_case: Flags) -> tuple[Floats, Floats]:
    """Each case's share of references below it, and each reference's share of cases above. Ties count half."""

    def share_below(values: Floats, among: Floats) -> Floats:
        ordered = np.sort(among)
        return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2 / len(among)

    return share_below(scores[is_case], scores[~is_case]), 1 - share_below(scores[~is_case], scores[is_case])


def _estimate(cases: Floats, references: Floats, lowest: float) -> tuple[float, Interval]:
    value = float(cases.mean())
    if min(len(cases), len(references)) < 2:
        return value, (lowest, 1.0)
    margin = Z_95 * float(np.sqrt(cases.var(ddof=1) / len(cases) + references.var(ddof=1) / len(references)))
    return value, (max(value - margin, lowest), min(value + margin, 1.0))


def has_both_groups(is_case: Flags) -> bool:
    return bool(is_case.any() and not is_case.all())


def auc(scores: Floats, is_case: Flags) -> tuple[float, Interval]:
    """With the 95% interval of DeLong, DeLong and Clarke-Pearson (1988). Needs both groups."""
    value, interval = _estimate(*_placements(scores, is_case), lowest=0.0)
    # Groups that do not overlap have no variance. The exact bound for that many separate pairs stands in.
    bound = 0.025 ** (1 / min(int(is_case.sum()), int((~is_case).sum())))
    return value, (bound, 1.0) if value == 1 else (0.0, 1 - bound) if value == 0 else interval


def auc_difference(scores: Floats, others: Floats, is_case: Flags) -> tuple[float, Interval]:
    """The AUC of `scores` minus that of `others` on the same people, with DeLong's paired interval."""
    (cases, references), (other_cases, other_references) = _placements(scores, is_case), _placements(others, is_case)
    return _estimate(cases - other_cases, references - other_references, lowest=-1.0)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def wilson_interval(successes: int, trials: int) -> Interval | None:
    if not trials:
        return None
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    margin = Z_95 * (successes * (trials - successes) / trials + Z_95**2 / 4) ** 0.5 / (trials + Z_95**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def count_labels(called_case: Flags, is_case: Flags) -> Counts:
    return Counts(
        true_positive=int((called_case & is_case).sum()),
        false_negative=int((~called_case & is_case).sum()),
        false_positive=int((called_case & ~is_case).sum()),
        true_negative=int((~called_case & ~is_case).sum()),
    )


def cohens_kappa(counts: Counts) -> float | None:
    hit, miss, alarm, rejection = counts.model_dump().values()
    return share(
        2 * (hit * rejection - miss * alarm), (hit + alarm) * (alarm + rejection) + (hit + miss) * (miss + rejection)
    )


def equal_error_rate(scores: Floats, is_case: Flags) -> float:
    """Where the ROC curve, joined by straight lines, misses as large a share of cases as it falsely calls."""
    cutoffs = np.concatenate([[-np.inf], np.unique(scores)])
    missed = (scores[is_case, None] <= cutoffs).mean(axis=0)
    false_alarms = (scores[~is_case, None] > cutoffs).mean(axis=0)
    return float(np.interp(0, missed - false_alarms, missed))


def ratio_cost(references: Floats, cases: Floats) -> float | None:
    """Cllr, from each group's likelihood ratios."""
    if not len(references) or not len(cases):
        return None
    return float(np.log2(1 + references).mean() + np.log2(1 + 1 / cases).mean()) / 2
