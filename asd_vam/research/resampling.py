"""Bootstrap intervals of means."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.records import Floats

RESAMPLES = 2000


def resampled_means(values: Floats, clusters: Sequence[Sequence[int]], rng: np.random.Generator) -> Floats:
    """(resample, column). The rows of a cluster are drawn together."""
    sums, sizes = np.array([values[list(own)].sum(axis=0) for own in clusters]), np.array(list(map(len, clusters)))
    drawn = rng.multinomial(len(clusters), np.full(len(clusters), 1 / len(clusters)), RESAMPLES)
    return np.asarray(drawn @ sums / (drawn @ sizes)[:, None])


def with_interval(mean: Floats, resampled: Floats) -> Floats:
    """(3, column): the mean, and the ends of its 95% interval."""
    return np.vstack([mean, np.quantile(resampled, [0.025, 0.975], axis=0)])
