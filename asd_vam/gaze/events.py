"""Fixations, saccades and gaps, as parallel arrays with one value per event. Times are the stimulus's own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Floats, Integers
from asd_vam.gaze.fixations import FixationFilter
from asd_vam.gaze.points import Points
from asd_vam.gaze.showings import PlacedShowing

# Tobii's (Olsen 2012).
SHORTEST_FIXATION_MS = 60


@dataclass(frozen=True, eq=False)
class Fixations:
    stimulus: Integers
    start_ms: Floats
    duration_ms: Floats
    x: Floats
    """0..1 across the stimulus."""
    y: Floats

    def __len__(self) -> int:
        return len(self.stimulus)


@dataclass(frozen=True, eq=False)
class Saccades:
    stimulus: Integers
    start_ms: Floats
    size_deg: Floats

    def __len__(self) -> int:
        return len(self.stimulus)


@dataclass(frozen=True, eq=False)
class Gaps:
    """Time without gaze: a blink, a look away or a lost signal, which the data cannot tell apart."""

    stimulus: Integers
    start_ms: Floats
    duration_ms: Floats

    def __len__(self) -> int:
        return len(self.stimulus)


def fixations_of(points: Points) -> Fixations:
    _, first, fixation = np.unique(points.fixation, return_index=True, return_inverse=True)
    last = np.append(first[1:], len(points))[: len(first)] - 1
    gaze_ms = np.bincount(fixation, points.weight_ms)
    x, y = (np.bincount(fixation, axis * points.weight_ms) / gaze_ms for axis in (points.x, points.y))
    start_ms = points.time_ms[first] - points.weight_ms[first] / 2
    duration_ms = (
        points.clock_ms[last] - points.clock_ms[first] + (points.weight_ms[first] + points.weight_ms[last]) / 2
    )
    kept = duration_ms >= SHORTEST_FIXATION_MS
    return Fixations(points.stimulus[first][kept], start_ms[kept], duration_ms[kept], x[kept], y[kept])


def saccades_of(points: Points, limits: FixationFilter) -> Saccades:
    """Moves from one fixation to the next. What happened during a gap is unknown, and is none."""
    size_deg = np.hypot(*np.diff(points.position_deg, axis=0).T)
    is_saccade = (np.diff(points.fixation) > 0) & (np.diff(points.stimulus) == 0)
    before = np.flatnonzero(
        is_saccade & (np.diff(points.clock_ms) < limits.bridged_ms) & (size_deg >= limits.smallest_saccade_deg)
    )
    return Saccades(points.stimulus[before], points.time_ms[before] + points.weight_ms[before] / 2, size_deg[before])


def gaps_of(showings: Sequence[PlacedShowing], limits: FixationFilter) -> Gaps:
    found = [np.empty((0, 3))]
    for placed in showings:
        starts_ms, ends_ms = (
            bounds_ms[np.isfinite(placed.showing.x_px)] for bounds_ms in placed.row_bounds_ms(placed.shown_ms)
        )
        start_ms, end_ms = np.append(0, ends_ms), np.append(starts_ms, placed.shown_ms)
        rows = np.stack([np.full(len(start_ms), placed.stimulus), start_ms, end_ms - start_ms], axis=1)
        found.append(rows[end_ms - start_ms >= limits.gap_ms])
    stimulus, start_ms, duration_ms = np.concatenate(found).T
    return Gaps(stimulus.astype(int), start_ms, duration_ms)
