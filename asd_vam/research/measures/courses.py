"""Each person's and each group's gaze, step by step."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.core.records import Floats
from asd_vam.gaze.timeline import Timeline
from asd_vam.research.measures.quantity import KEY, SHARE, Quantity
from asd_vam.research.measures.recorded import Recorded

STEP_MS = 100
_COURSE = KEY[:3]
_GROUP_COLUMNS = ["group", *_COURSE, "time_ms", "people", "mean", "ci_low", "ci_high"]


class TimeCourses:
    """Arrays are (person, step), with NaN where a person has no gaze."""

    def __init__(self, timelines: Sequence[Timeline], people: int) -> None:
        self._people = people
        self._steps = {timeline.name: int(np.ceil(timeline.duration_ms / STEP_MS)) for timeline in timelines}
        self._values: dict[str, dict[Quantity, Floats]] = {name: {} for name in self._steps}
        self.places = {name: np.full((2, people, steps), np.nan, np.float16) for name, steps in self._steps.items()}
        """By stimulus: x and y, 0..1 across it."""

    @property
    def values(self) -> dict[Quantity, Floats]:
        """In the order of the study's stimuli."""
        return {quantity: values for courses in self._values.values() for quantity, values in courses.items()}

    def add(self, person: int, recorded: Recorded) -> None:
        for quantity, *trace in recorded.over_time():
            means, courses = self._means(quantity.stimulus, *trace), self._values[quantity.stimulus]
            if np.isfinite(means).any():
                if quantity not in courses:
                    courses[quantity] = np.full((self._people, len(means)), np.nan, np.float32)
                courses[quantity][person] = means
        for stimulus, time_ms, points in recorded.places():
            self.places[stimulus][:, person] = [
                self._means(stimulus, time_ms, points.weight_ms, at) for at in points.xy
            ]

    def _means(self, stimulus: str, time_ms: Floats, weight_ms: Floats, values: Floats) -> Floats:
        steps = self._steps[stimulus]
        known = np.isfinite(values) & (time_ms < steps * STEP_MS)
        step = (time_ms[known] // STEP_MS).astype(int)
        gaze_ms = np.bincount(step, weight_ms[known], steps)
        return np.bincount(step, (values * weight_ms)[known], steps) / np.where(gaze_ms > 0, gaze_ms, np.nan)

    def of_groups(self, members: Mapping[str, Sequence[int]]) -> pd.DataFrame:
        """Each person weighs the same in each step."""
        parts = [
            _group_course(group, quantity, values[list(people)].astype(float))
            for quantity, values in self.values.items()
            for group, people in members.items()
            if np.isfinite(values[list(people)]).any()
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_GROUP_COLUMNS)

    def of_people(self, who: pd.DataFrame) -> pd.DataFrame:
        """`who` has a row for each person. A step without gaze has no row."""
        if not (courses := self.values):
            return pd.DataFrame(columns=[*who, *_COURSE, "time_ms", "value"])
        known = [np.nonzero(np.isfinite(values)) for values in courses.values()]
        person, step = np.hstack(known)
        course = np.repeat(np.arange(len(known)), [len(people) for people, _ in known])
        names = pd.DataFrame(list(courses))[_COURSE]
        labels = [table.astype("category").take(rows) for table, rows in ((who, person), (names, course))]
        means = np.concatenate([values[cells] for values, cells in zip(courses.values(), known, strict=True)])
        table = pd.concat([table.reset_index(drop=True) for table in labels], axis=1)
        return table.assign(time_ms=step * STEP_MS, value=means.astype(float).round(4))


def _group_course(group: str, quantity: Quantity, values: Floats) -> pd.DataFrame:
    people = np.isfinite(values).sum(axis=0)
    mean = np.nansum(values, axis=0) / np.where(people > 0, people, np.nan)
    freedom = np.where(people > 1, people - 1, np.nan)
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(np.nansum((values - mean) ** 2, axis=0) / freedom / (freedom + 1))
    low, high = np.clip([mean - margin, mean + margin], 0, 1 if quantity.measure == SHARE else np.inf)
    columns = group, *quantity[:3], np.arange(len(mean)) * STEP_MS, people, mean, low, high
    return pd.DataFrame(dict(zip(_GROUP_COLUMNS, columns, strict=True)))
