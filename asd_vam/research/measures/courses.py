"""Each group's gaze, moment by moment."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.core.records import Floats
from asd_vam.gaze.timeline import Timeline
from asd_vam.research.measures.looks import SHARE
from asd_vam.research.measures.recorded import Quantity, Recorded

BIN_MS = 100
_COLUMNS = ["group", *Quantity._fields, "time_ms", "people", "mean", "ci_low", "ci_high"]


class TimeCourses:
    """Running sums, so that memory does not grow with the people. Each person weighs the same in each bin."""

    def __init__(self, timelines: Sequence[Timeline]) -> None:
        self._bins = {timeline.name: int(np.ceil(timeline.duration_ms / BIN_MS)) for timeline in timelines}
        self._sums: dict[Quantity, dict[str, Floats]] = {}

    def add(self, person: Recorded) -> None:
        for quantity, time_ms, weight_ms, values in person.over_time():
            bins = self._bins[quantity.stimulus]
            known = np.isfinite(values) & (time_ms < bins * BIN_MS)
            at = (time_ms[known] // BIN_MS).astype(int)
            gaze_ms = np.bincount(at, weight_ms[known], bins)
            means = np.bincount(at, (values * weight_ms)[known], bins) / np.where(gaze_ms > 0, gaze_ms, 1)
            groups = self._sums.setdefault(quantity, {})
            groups.setdefault(person.participant.group, np.zeros((3, bins)))[:] += np.array(
                [gaze_ms > 0, means, means**2]
            )

    def table(self, groups: Sequence[str]) -> pd.DataFrame:
        order = {name: index for index, name in enumerate(self._bins)}
        parts = [
            _course(group, quantity, self._sums[quantity][group])
            for quantity in sorted(self._sums, key=lambda quantity: order[quantity.stimulus])
            for group in groups
            if group in self._sums[quantity] and self._sums[quantity][group].any()
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_COLUMNS)


def _course(group: str, quantity: Quantity, sums: Floats) -> pd.DataFrame:
    people, total, squares = sums
    mean = total / np.where(people > 0, people, np.nan)
    freedom = np.where(people > 1, people - 1, np.nan)
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(np.maximum(squares - total * mean, 0) / freedom / (freedom + 1))
    low, high = np.clip([mean - margin, mean + margin], 0, 1 if quantity.measure == SHARE else np.inf)
    values = group, *quantity, np.arange(len(mean)) * BIN_MS, people.astype(int), mean, low, high
    return pd.DataFrame(dict(zip(_COLUMNS, values, strict=True)))
