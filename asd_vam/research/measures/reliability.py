"""The split-half reliability of each measure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.core.records import Floats
from asd_vam.research.measures.people import MeasuredPeople
from asd_vam.research.measures.quantity import KEY, Quantity
from asd_vam.research.measures.statistics import NEEDED_TO_CORRELATE
from asd_vam.scoring.likelihood_ratio import Z_95

_FIGURES = ["people", "reliability", "ci_low", "ci_high"]


def reliability_tables(measured: MeasuredPeople) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Over all groups, and for each."""
    overall, by_group = [], []
    for quantity in measured.compared_quantities():
        if pairs := halves_by_group(measured, quantity):
            overall.append((*quantity, *split_half(list(pairs.values()))))
            by_group += [(*quantity, group, *split_half([halves])) for group, halves in pairs.items()]
    return pd.DataFrame(overall, columns=[*KEY, *_FIGURES]), pd.DataFrame(by_group, columns=[*KEY, "group", *_FIGURES])


def halves_by_group(measured: MeasuredPeople, quantity: Quantity) -> dict[str, Floats]:
    """(person, half), of those who have both halves."""
    pairs = {}
    for group, members in measured.members().items():
        halves = np.array([[half.get(quantity) for half in measured.halves[person]] for person in members], float)
        if members and (known := np.isfinite(halves).all(axis=1)).any():
            pairs[group] = halves[known]
    return pairs


def split_half(groups: Sequence[Floats]) -> tuple[float, ...]:
    """The halves' correlation, stepped up by Spearman-Brown. Within groups, so that their difference adds nothing."""
    both = np.concatenate([halves - halves.mean(axis=0) for halves in groups])
    if len(both) - len(groups) + 1 < NEEDED_TO_CORRELATE or both.std(axis=0).min() < 1e-9:
        return len(both), np.nan, np.nan, np.nan
    z = np.arctanh(np.clip(stats.zscore(both).prod(axis=1).mean(), -0.999999, 0.999999))
    # Halves that disagree mean no reliability; the formula would run to minus infinity.
    r = np.maximum(np.tanh(z + np.array([0, -Z_95, Z_95]) / np.sqrt(len(both) - len(groups) - 2)), 0)
    return len(both), *(2 * r / (1 + r))
