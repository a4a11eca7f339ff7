"""Stretches in which gaze stops following the stimulus: it rests on one spot, wanders, or follows an earlier part."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from asd_vam.core.records import Flags, Record
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.scoring.cues import Cues
from asd_vam.scoring.step import Step, StepTest, moments_at


class LapseSearch(Record):
    """All ours. Autistic people look away from the action for some seconds, which must stay in their scores."""

    edges: int = Field(60, ge=2, le=200)
    shares: tuple[float, float] = (0.2, 0.8)
    """The least and the most of the gaze that a lapse can be."""
    most_z: float = 2
    """A lapse is no better in step than this."""
    stay_deg: float = 1.7
    stay_ms: float = 4000
    """Gaze that spreads no wider than that for this long is stuck."""
    wander_likeness: float = 0.55
    wander_ms: float = 13_000
    """Gaze wanders when it falls short of that share of the likeness that was due, by this much x ms."""
    least_severity: float = 1
    """Times those two lengths. Higher where the cohort's own viewers often come near them."""
    earliest_restart_ms: float = 3200
    shortest_restart_ms: float = 3000
    """Of gaze. Less can meet the opening by chance, as when one look misses the last target and lands on the first."""
    restart_z: float = 2.5
    restarted_z: float = 6
    """What the restart must add, and how well the whole must then be in step."""


class Lapse(NamedTuple):
    start_ms: float
    """On the points' clock."""
    end_ms: float
    severity: float

    def spares(self, points: Points) -> Flags:
        return (points.clock_ms < self.start_ms) | (points.clock_ms > self.end_ms)

    def left_out_of(self, gaze: Gaze) -> Gaze:
        return gaze.with_points(gaze.points[self.spares(gaze.points)])


def find_lapse(step: Step, cues: Cues, test: StepTest, search: LapseSearch) -> Lapse | None:
    """The worst stretch, however slight. The rest must be clearly in step."""
    points = step.points
    likeness = cues.crowd.likeness(points)
    usual = cues.crowd.usual_likeness[cues.crowd.atlas.nearest_segment(points.stimulus, points.time_ms)]
    position_deg = points.position_deg
    series = [
        np.ones(len(points)),
        likeness,
        usual,
        step.values,
        step.variances,
        *position_deg.T,
        (position_deg**2).sum(axis=1),
    ]
    edges = np.unique(np.linspace(0, len(points), search.edges + 1).astype(int))
    totals = np.pad(np.cumsum(series, axis=1), ((0, 0), (1, 0)))[:, edges]
    first, last = np.triu_indices(len(edges), 1)
    count, like, due, value, variance, x, y, square = inside = totals[:, last] - totals[:, first]
    _, rest_like, rest_due, rest_value, rest_variance, *_ = totals[:, -1:] - inside
    possible = (count >= search.shares[0] * len(points)) & (count <= search.shares[1] * len(points))
    possible &= value < search.most_z * np.sqrt(variance.clip(min=0))
    possible &= rest_value > (test.clear_z - 1) * np.sqrt(rest_variance.clip(min=1e-9))
    is_still = square / count - (x / count) ** 2 - (y / count) ** 2 < search.stay_deg**2
    shortfall = search.wander_likeness * due * np.minimum(rest_like / np.maximum(rest_due, 1e-9), 1) - like
    # Each is 1 at its limit.
    severity = np.maximum(count * is_still / search.stay_ms, shortfall / search.wander_ms) * step.point_ms * possible
    if not len(severity) or severity[worst := severity.argmax()] <= 0:
        return None
    start, end = edges[first[worst]], edges[last[worst]]
    return Lapse(float(points.clock_ms[start]), float(points.clock_ms[end - 1]), float(severity[worst]))


def restart_ms(step: Step, cues: Cues, search: LapseSearch, rival_z: float) -> float | None:
    """When, in the video, gaze begins to follow its opening again, and clearly better than what was due then.

    `rival_z` is how well another fault explains the same gaze.
    """
    points, time_ms = step.points, step.points.time_ms * cues.crowd.atlas.is_moving[step.points.stimulus]
    lags_ms = np.arange(search.earliest_restart_ms, time_ms.max(), max(2 * cues.tables.tick_ms, time_ms.max() / 400))
    if not len(lags_ms):
        return None
    is_after = time_ms >= lags_ms[:, None]
    again = (cues.look_up(moments_at(points, lags_ms, cues), cues.cells(points), step.scene_sign) * is_after).sum(
        axis=1
    )
    z = (again - np.maximum(is_after @ step.values, 0)) / np.sqrt(is_after @ step.variances + 1e-9)
    z[again + ~is_after @ step.values < max(search.restarted_z, rival_z) * step.sd] = 0
    z[is_after.sum(axis=1) * step.point_ms < search.shortest_restart_ms] = 0
    return float(lags_ms[z.argmax()]) if z.max() > search.restart_z else None
