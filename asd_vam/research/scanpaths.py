"""For a study without identities: how well the groups' held-out maps tell one scanpath's group."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score

from asd_vam.core.records import Integers
from asd_vam.model.validation import Interval
from asd_vam.research.held_out_maps import HeldOutMaps
from asd_vam.training.experiment import Experiment

_RESAMPLES = 400


class ScanpathAucs(NamedTuple):
    auc: float
    auc_ci: Interval
    """From resampling the pictures or scenes. The children stay the same."""
    auc_centre: float
    """With each group's centre bias in place of its model."""
    scanpaths: int


def scanpath_aucs(experiment: Experiment, maps: HeldOutMaps) -> ScanpathAucs:
    """A scanpath is one viewer's gaze on one picture or scene. Its score is the mean log ratio of the two maps."""
    atlas, (reference, case) = experiment.atlas, maps.densities.values()
    log_ratios = np.log([case["model"] / reference["model"], case["centre"] / reference["centre"]])
    rows = []
    for is_case, members in enumerate(maps.members.values()):
        for pool in (experiment.persons[index].pool for index in members):
            unit, weight = maps.dealt.unit[pool.segment], pool.weight * maps.seen[pool.segment]
            values = atlas.interpolate(log_ratios, pool.segment, pool.x, pool.y)
            totals, *sums = (np.bincount(unit, row * weight) for row in (1, *values))
            rows += [(at, is_case, *(row[at] / totals[at] for row in sums)) for at in np.flatnonzero(totals)]
    table = pd.DataFrame(rows, columns=["unit", "is_case", "model", "centre"])
    unit = table["unit"].factorize()[0]
    units = np.arange(unit.max() + 1)

    def auc(drawn: Integers, source: str = "model") -> float:
        times = np.bincount(drawn, minlength=len(units))[unit]
        return float(roc_auc_score(table["is_case"], table[source], sample_weight=times))

    low, high = 0.0, 1.0
    if len(units) > 1:
        rng = np.random.default_rng(experiment.settings.seed)
        found = bootstrap(
            (units,), auc, n_resamples=_RESAMPLES, vectorized=False, method="percentile", random_state=rng
        )
        low, high = map(float, found.confidence_interval)
    return ScanpathAucs(auc(units), (low, high), auc(units, "centre"), len(table))
