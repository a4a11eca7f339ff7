"""The usual saliency metrics, as defined by Bylinskii et al. (IEEE TPAMI 2019). All arrays have one shape.

`gaze` is the gaze time on each cell, and `observed` a smoothed map of it.
"""

import numpy as np

from asd_vam.core.records import Floats

_EPSILON = np.finfo(float).eps


def _standardised(values: Floats) -> Floats:
    spread = values.std(dtype=float)
    return (values - values.mean(dtype=float)) / spread if np.ptp(values) > 0 else np.zeros(values.shape)


def _distribution(values: Floats) -> Floats:
    return np.asarray(values / values.sum(dtype=float), float)


def nss(saliency: Floats, gaze: Floats) -> float:
    return float(np.average(_standardised(saliency), weights=gaze))


def auc_judd(saliency: Floats, gaze: Floats) -> float:
    """The ROC curve has a point at each fixated cell's value; the cells without gaze are the negatives."""
    thresholds, level = np.unique(-saliency[gaze > 0], return_inverse=True)
    hits = np.bincount(level, gaze[gaze > 0]).cumsum() / gaze.sum()
    negatives = np.sort(-saliency[gaze == 0])
    false_alarms = np.searchsorted(negatives, thresholds, "right") / max(len(negatives), 1)
    return float(np.trapezoid([0, *hits, 1], [0, *false_alarms, 1]))


def cc(saliency: Floats, observed: Floats) -> float:
    return float((_standardised(saliency) * _standardised(observed)).mean())


def sim(saliency: Floats, observed: Floats) -> float:
    return float(np.minimum(_distribution(saliency), _distribution(observed)).sum())


def kl(saliency: Floats, observed: Floats) -> float:
    """In nats; lower is better."""
    predicted, truth = _distribution(saliency), _distribution(observed)
    return float((truth * np.log(_EPSILON + truth / (predicted + _EPSILON))).sum())


AT_GAZE = {"nss": nss, "auc_judd": auc_judd}
AGAINST_MAP = {"cc": cc, "sim": sim, "kl": kl}
