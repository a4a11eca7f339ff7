"""Differences between groups, and the split-half reliability of each measure. Each child counts once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.core.records import Floats
from asd_vam.research.measures.recorded import Quantity, Values
from asd_vam.scoring.likelihood_ratio import Z_95
from asd_vam.study.setup import Groups

# Ours. With fewer, a spread or a correlation says nothing.
NEEDED_TO_COMPARE, NEEDED_TO_CORRELATE = 3, 8
_DIFFERENCES = [
    *Quantity._fields, "group", "people", "mean", "sd", "reference_people", "reference_mean", "reference_sd",
    "hedges_g", "ci_low", "ci_high", "p_value", "p_holm", "hedges_g_everyone",
]  # fmt: skip
_RELIABILITY = [*Quantity._fields, "people", "reliability", "ci_low", "ci_high"]

ByGroup = dict[str, list[Values]]


def differences(quantities: Sequence[Quantity], sound: ByGroup, everyone: ByGroup, groups: Groups) -> pd.DataFrame:
    """Each group against the reference group, among the `sound`. `everyone` shows what leaving out the rest did."""
    rows = []
    for group in (label for label in groups.labels[1:] if everyone[label]):
        for quantity in quantities:
            own, reference = (_known(sound[label], quantity) for label in (group, groups.reference))
            if len(own) or len(reference):
                with_all = effect(*(_known(everyone[label], quantity) for label in (group, groups.reference)))[0]
                tested = *effect(own, reference), np.nan, with_all
                rows.append((*quantity, group, *_described(own), *_described(reference), *tested))
    table = pd.DataFrame(rows, columns=_DIFFERENCES)
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))


def effect(own: Floats, reference: Floats) -> tuple[float, float, float, float]:
    """Hedges' g, its 95% interval (Bonett 2008) and Welch's p. None of them takes the two spreads to be equal."""
    sizes = np.array([len(own), len(reference)])
    if sizes.min() < NEEDED_TO_COMPARE or max(np.ptp(own), np.ptp(reference)) < 1e-9:
        return np.nan, np.nan, np.nan, np.nan
    variances = np.array([own.var(ddof=1), reference.var(ddof=1)])
    d, weights = (own.mean() - reference.mean()) / np.sqrt(variances.mean()), variances / variances.mean()
    margin = Z_95 * np.sqrt(((d**2 * weights**2 / 8 + weights) / (sizes - 1)).sum())
    summaries = [(values.mean(), values.std(ddof=1), len(values)) for values in (own, reference)]
    p_value = stats.ttest_ind_from_stats(*summaries[0], *summaries[1], equal_var=False).pvalue
    return float(d * (1 - 3 / (4 * sizes.sum() - 9))), float(d - margin), float(d + margin), float(p_value)


def holm(p_values: Floats) -> Floats:
    """NaN is no test, and stays NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def reliability(quantities: Sequence[Quantity], halves: dict[str, list[list[Values]]]) -> pd.DataFrame:
    """The halves' correlation, stepped up by Spearman-Brown. Within groups, so that their difference adds nothing."""
    rows = []
    for quantity in quantities:
        pairs = [
            np.array([[half.get(quantity) for half in one] for one in own], float) for own in halves.values() if own
        ]
        pairs = [own[np.isfinite(own).all(axis=1)] for own in pairs]
        if centred := [own - own.mean(axis=0) for own in pairs if len(own)]:
            both = np.concatenate(centred)
            rows.append((*quantity, len(both), *_stepped_up(both, len(centred))))
    return pd.DataFrame(rows, columns=_RELIABILITY)


def _stepped_up(both: Floats, groups: int) -> list[float]:
    if len(both) - groups + 1 < NEEDED_TO_CORRELATE or both.std(axis=0).min() < 1e-9:
        return [np.nan] * 3
    z = np.arctanh(np.clip(stats.zscore(both).prod(axis=1).mean(), -0.999999, 0.999999))
    # Halves that disagree mean no reliability; the formula would run to minus infinity.
    r = np.maximum(np.tanh(z + np.array([0, -Z_95, Z_95]) / np.sqrt(len(both) - groups - 2)), 0)
    return list(2 * r / (1 + r))


def _known(people: Sequence[Values], quantity: Quantity) -> Floats:
    return np.array([value for one in people if (value := one.get(quantity)) is not None], float)


def _described(values: Floats) -> tuple[int, float, float]:
    return len(values), values.mean() if len(values) else np.nan, values.std(ddof=1) if len(values) > 1 else np.nan
