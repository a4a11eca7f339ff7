"""Effect sizes and correlations with their intervals, and Holm's correction."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.linalg import orth
from scipy.special import gammaln

from asd_vam.core.records import Flags, Floats
from asd_vam.research.measures.covariates import NEEDED_TO_COMPARE, NOTHING_LEFT, left_by
from asd_vam.scoring.likelihood_ratio import Z_95

# Ours. With fewer, a correlation says nothing.
NEEDED_TO_CORRELATE = 8


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan


def effect(values: Floats, is_member: Flags, covariates: Floats) -> Estimate:
    """Hedges' g of the members against the rest, with the 95% interval of Bonett (2008).

    The spreads may differ. The test is Welch's, or a regression's if the covariates are more than a constant.
    """
    groups = values[is_member], values[~is_member]
    sizes = np.array([len(group) for group in groups])
    if sizes.min() < NEEDED_TO_COMPARE or max(map(np.ptp, groups)) < 1e-9:
        return Estimate()
    variances = np.array([group.var(ddof=1) for group in groups])
    if covariates.shape[1] > 1:
        difference, variance, freedom = _regression(values, is_member, covariates)
        critical = stats.t.ppf(0.975, freedom)
        error_variance = variance * (critical / Z_95) ** 2
    else:
        difference, variance = groups[0].mean() - groups[1].mean(), (variances / sizes).sum()
        freedom = variance**2 / ((variances / sizes) ** 2 / (sizes - 1)).sum()
        error_variance = (variances / (sizes - 1)).sum()
    d, weights = difference / np.sqrt(variances.mean()), variances / variances.mean()
    margin = Z_95 * np.sqrt((d**2 * weights**2 / 8 / (sizes - 1)).sum() + error_variance / variances.mean())
    p_value = 2 * stats.t.sf(abs(difference) / np.sqrt(variance), freedom)
    return Estimate(d * (1 - 3 / (4 * sizes.sum() - 9)), d - margin, d + margin, p_value)


def _regression(values: Floats, is_member: Flags, covariates: Floats) -> tuple[float, float, float]:
    """The group's coefficient, its HC2 variance, and the degrees of freedom of Bell and McCaffrey (2002)."""
    membership = left_by(covariates, is_member.astype(float))
    basis = orth(np.column_stack([covariates, is_member]))
    residuals, leverage = values - basis @ (basis.T @ values), (basis**2).sum(axis=1)
    if membership.var() < NOTHING_LEFT or residuals.var() < NOTHING_LEFT * values.var():
        return np.nan, np.nan, np.nan
    shares = membership / (membership @ membership)
    # Someone who is alone at their site is fitted exactly, and adds nothing.
    weights = shares**2 / np.maximum(1 - leverage, 1e-9)
    squares = weights**2 @ (1 - 2 * leverage) + ((basis.T * weights @ basis) ** 2).sum()
    return float(shares @ values), weights @ residuals**2, (weights @ (1 - leverage)) ** 2 / squares


def rank_correlation(first: Floats, second: Floats, covariates: Floats) -> Estimate:
    """Spearman's rho, of what the covariates leave. The interval and the test use Bonett and Wright's (2000) error."""
    people = len(first) - np.linalg.matrix_rank(covariates) + 1 if len(first) else 0
    if people < NEEDED_TO_CORRELATE:
        return Estimate()
    ranks = stats.rankdata(np.column_stack([first, second]), axis=0).astype(float)
    left = left_by(stats.rankdata(covariates, axis=0).astype(float), ranks)
    if (left.var(axis=0) <= NOTHING_LEFT * len(first)).any():
        return Estimate()
    rho = np.corrcoef(left[:, 0], left[:, 1])[0, 1]
    z, error = np.arctanh(np.clip(rho, -0.999999, 0.999999)), np.sqrt((1 + rho**2 / 2) / (people - 3))
    low, high = np.tanh([z - Z_95 * error, z + Z_95 * error])
    # The usual t approximation is too small in the far tail, which is where a corrected test looks.
    p_value = 2 * stats.norm.sf(abs(z) / error)
    # With many ties, the very pairing that was seen can be likelier than that.
    alike = max(gammaln(np.unique(column, return_counts=True)[1] + 1).sum() for column in ranks.T)
    return Estimate(rho, min(low, rho), max(high, rho), max(p_value, np.exp(alike - gammaln(len(first) + 1))))


def holm(p_values: "Floats | pd.Series[float]") -> Floats:
    """NaN is no test, and stays NaN."""
    raw = np.asarray(p_values, float)
    order = np.argsort(raw)[: np.isfinite(raw).sum()]
    corrected = np.full(len(raw), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return corrected
