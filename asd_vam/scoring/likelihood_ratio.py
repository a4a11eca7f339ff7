"""The likelihood ratio of a score, learned from held-out people's scores."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtri

from asd_vam.core.records import Flags, Floats, Record

Z_95 = float(ndtri(0.975))
# Ours: before any data, a standard deviation of the score is worth a log ratio of 0, give or take this.
_SLOPE_SPREAD = 2.0
# With no error among n people, the error rate can still be 3/n (Hanley and Lippman-Hand 1983).
_RULE_OF_THREE = 3


class LikelihoodRatio(NamedTuple):
    """How many times as often a score is met in the case group as in the reference group, with its 95% interval."""

    value: float
    low: float
    high: float


class RatioLine(Record):
    """A line from the score's sum to the log ratio, which never falls."""

    intercept: float
    slope: float
    covariance: tuple[tuple[float, float], tuple[float, float]]
    lowest: float
    highest: float
    """No cohort of this size can show a ratio beyond these."""

    def ratio(self, total: float) -> LikelihoodRatio:
        """The interval stops at the caps too: beyond them the line rests on nobody, so an end there is an open one."""
        value, low, high = self._uncapped(total)
        capped = float(np.clip(value, self.lowest, self.highest))
        if capped != value and self.slope:
            # Past a cap, doubt stays as it was at the cap: a more telling score must not seem to tell less.
            at_cap = self._uncapped((np.log(capped) - self.intercept) / self.slope)
            low, high = min(low, at_cap.low), max(high, at_cap.high)
        return LikelihoodRatio(capped, *np.clip([low, high], self.lowest, self.highest).tolist())

    def _uncapped(self, total: float) -> LikelihoodRatio:
        at = np.array([1, total])
        log_ratio, margin = self.intercept + self.slope * total, Z_95 * np.sqrt(max(at @ self.covariance @ at, 0))
        with np.errstate(over="ignore"):
            return LikelihoodRatio(*np.exp(log_ratio + np.array([0, -margin, margin])).tolist())


def fit_ratio_line(totals: Floats, is_case: Flags) -> RatioLine:
    """A logistic regression, shrunk twice: by a prior on its slope, and by Platt's (1999) softened labels."""
    cases, references = int(is_case.sum()), int((~is_case).sum())
    centre, spread = float(totals.mean()), max(float(totals.std()), 1e-6)
    design = np.stack([np.ones(len(totals)), (totals - centre) / spread], axis=1)
    labels = np.where(is_case, (cases + 1) / (cases + 2), 1 / (references + 2))
    prior = np.diag([1e-6, _SLOPE_SPREAD**-2])
    prior_log_odds = float(np.log(labels.sum() / (1 - labels).sum()))

    def cost(line: Floats) -> tuple[float, Floats]:
        log_odds = design @ line + prior_log_odds
        value = np.logaddexp(0, log_odds).sum() - labels @ log_odds + line @ prior @ line / 2
        return float(value), design.T @ (expit(log_odds) - labels) + prior @ line

    line = minimize(cost, np.zeros(2), jac=True).x
    chance = expit(design @ line + prior_log_odds)
    covariance = np.linalg.inv(design.T * (chance * (1 - chance)) @ design + prior)
    # The groups' sizes were chosen, not drawn, so they add no doubt (Prentice and Pyke 1979).
    covariance[0, 0] = max(covariance[0, 0] - 1 / cases - 1 / references, covariance[0, 1] ** 2 / covariance[1, 1])
    to_totals = np.array([[1, -centre / spread], [0, 1 / spread]])
    intercept, slope = to_totals @ line if line[1] > 0 else (0.0, 0.0)
    return RatioLine(
        intercept=intercept,
        slope=slope,
        covariance=(to_totals @ covariance @ to_totals.T).tolist(),
        lowest=min(_RULE_OF_THREE / cases, 1),
        highest=max(references / _RULE_OF_THREE, 1),
    )
