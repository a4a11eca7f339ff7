"""Bootstrap intervals of means."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import bootstrap

from asd_vam.core.records import Floats, Integers

RESAMPLES = 2000


def resampled_means(values: Floats, clusters: Sequence[Sequence[int]], rng: np.random.Generator) -> Floats:
    """(resample, column). The rows of a cluster are drawn together."""
    sums, sizes = np.array([values[list(rows)].sum(axis=0) for rows in clusters]), np.array(list(map(len, clusters)))

    def means(drawn: Integers, axis: int) -> Floats:
        times = np.array([np.bincount(row, minlength=len(sizes)) for row in np.atleast_2d(drawn)])
        return np.asarray((times @ sums / (times @ sizes)[:, None]).T.reshape(-1, *drawn.shape[:-1]))

    if len(clusters) < 2:
        return np.tile(sums / sizes, (RESAMPLES, 1))
    found = bootstrap((np.arange(len(sizes)),), means, n_resamples=RESAMPLES, method="percentile", random_state=rng)
    return np.asarray(found.bootstrap_distribution.T)


def with_interval(mean: Floats, resampled: Floats) -> Floats:
    """(3, column): the mean, and the ends of its 95% interval."""
    return np.vstack([mean, np.quantile(resampled, [0.025, 0.975], axis=0)])
