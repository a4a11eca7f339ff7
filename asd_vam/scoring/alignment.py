"""A calibration error or a late video must not read as autism: find the one offset and lag that fit the gaze best."""

from functools import cache

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.crowd import Crowd
from asd_vam.gaze.points import Points
from asd_vam.scoring.step import lag_grid


class AlignmentSearch(Record):
    """All ours. A cost is in log-likelihood times seconds of gaze, so little or aimless gaze is left where it is."""

    search_deg: float = Field(4, gt=0, le=20)
    step_deg: float = Field(1, ge=0.1)
    search_ms: float = Field(1500, ge=0, le=10_000)
    step_ms: float = Field(50, ge=10)
    points: int = Field(240, ge=1, le=10_000)
    offset_cost: float = 0.5
    ordinary_offset_deg: float = Field(0.7, gt=0)
    """The offset's cost levels off past this, so that a large offset is measured in full."""
    lag_cost_per_s: float = 0.5
    ordinary_lag_s: float = 0.25
    excess_cost_per_s_and_gaze_s: float = 0.2
    """Maps from few viewers mislead however long the recording is, so past an ordinary lag the cost grows with it."""
    far_deg: float = Field(16, le=30)
    far_ms: float = Field(10_000, le=60_000)
    far_points: int = Field(80, ge=1, le=10_000)
    far_gain: float = 0.7
    """Past the search, a fault is only recognised: where it raises the mean log-likelihood by this much."""


@cache
def disc(radius: float, step: float) -> Floats:
    steps = np.arange(-radius, radius + step / 2, step)
    offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return np.asarray(offsets[np.hypot(*offsets.T) <= radius + 1e-9])


def align(
    points: Points, crowd: Crowd, search: AlignmentSearch, *, offset: bool, lag: bool
) -> tuple[tuple[float, float], float]:
    """The offset in degrees (rightwards, downwards) and the lag in ms. From points at moments that have a map."""
    if not len(points):
        return (0.0, 0.0), 0.0
    fit = _Fit(points, crowd, search, search.points)
    offset_deg: Floats = np.zeros(2)
    lag_ms = 0.0
    for attempt in range(3):
        earlier_ms = lag_ms
        if lag:
            lag_ms = fit.best_lag(offset_deg)
        if not offset or (attempt and lag_ms == earlier_ms):
            break
        offset_deg = fit.best_offset(lag_ms)
    if offset and lag:
        offset_deg, lag_ms = _Fit(points, crowd, search, search.far_points).or_far_fault(offset_deg, lag_ms)
    return (float(offset_deg[0]), float(offset_deg[1])), lag_ms


class _Fit:
    """The likelihood of some of the gaze under the crowd's maps."""

    def __init__(self, points: Points, crowd: Crowd, search: AlignmentSearch, count: int) -> None:
        self._points, self._crowd, self._atlas, self._search = points.evenly(count), crowd, crowd.atlas, search
        self._gaze_s = points.weight_ms.cumsum()[-1] / 1000

    def best_lag(self, offset_deg: Floats) -> float:
        if not self._atlas.is_moving[self._points.stimulus].any():
            return 0.0
        search = self._search
        lags_ms = lag_grid(search.search_ms, search.step_ms)
        lags_s = np.abs(lags_ms) / 1000
        excess_s = np.maximum(lags_s - search.ordinary_lag_s, 0)
        cost = search.lag_cost_per_s * lags_s + search.excess_cost_per_s_and_gaze_s * excess_s * self._gaze_s
        return float(lags_ms[(self._own_way(offset_deg, lags_ms) * self._gaze_s - cost).argmax()])

    def _own_way(self, offset_deg: Floats, lags_ms: Floats) -> Floats:
        """(lag,): the mean log-likelihood, with this person's preference between two scenes for the crowd's.

        Else a child who follows the geometric scene across a swap would seem to be late for the social one.
        """
        moment = self._moment(lags_ms[:, None])
        cells = self._atlas.cell(moment, *self._position(offset_deg[None]))
        mean_log = self._crowd.log_density.take(cells).mean(axis=1)
        if not (paired := self._atlas.has_two_scenes[self._points.stimulus]).any():
            return np.asarray(mean_log)
        geometric = self._atlas.geometric_cells[cells[:, paired]]
        shares = np.stack([geometric.mean(axis=1), 1 - geometric.mean(axis=1)])
        own = (shares * np.log(np.maximum(shares, 1e-9))).sum(axis=0)
        typical = self._crowd.scene_levels[geometric.astype(int), moment[:, paired]].mean(axis=1)
        return np.asarray(mean_log + (own - typical) * paired.mean())

    def best_offset(self, lag_ms: float) -> Floats:
        search = self._search
        coarse_deg = disc(search.search_deg, search.step_deg)
        fine_deg = self._best(coarse_deg, self._mean_log(coarse_deg, lag_ms)) + disc(
            search.step_deg, search.step_deg / 4
        )
        density = self._atlas.interpolate(self._crowd.density, self._moment(lag_ms), *self._position(fine_deg))
        return self._best(fine_deg, np.log(density).mean(axis=1))

    def or_far_fault(self, offset_deg: Floats, lag_ms: float) -> tuple[Floats, float]:
        """Within the search, gaze with a larger fault finds some chance optimum, which would pass the gate."""
        search = self._search
        far_deg, far_ms = disc(search.far_deg, 2 * search.step_deg), lag_grid(search.far_ms, 2 * search.step_ms)
        far_deg, far_ms = far_deg[np.hypot(*far_deg.T) > search.search_deg], far_ms[np.abs(far_ms) > search.search_ms]
        at_offsets, at_lags = self._mean_log(far_deg, 0), self._mean_log(np.zeros((1, 2)), far_ms[:, None])
        if max(at_offsets.max(), at_lags.max()) < max(self._mean_log(offset_deg[None], lag_ms)[0], 0) + search.far_gain:
            return offset_deg, lag_ms
        if at_offsets.max() >= at_lags.max():
            return far_deg[at_offsets.argmax()], 0.0
        return np.zeros(2), float(far_ms[at_lags.argmax()])

    def _mean_log(self, offsets_deg: Floats, lags_ms: Floats | float) -> Floats:
        cells = self._atlas.cell(self._moment(lags_ms), *self._position(offsets_deg))
        return np.asarray(self._crowd.log_density.take(cells).mean(axis=1))

    def _best(self, offsets_deg: Floats, mean_log: Floats) -> Floats:
        cost = self._search.offset_cost * np.log1p((offsets_deg**2).sum(axis=1) / self._search.ordinary_offset_deg**2)
        return np.asarray(offsets_deg[(mean_log * self._gaze_s - cost).argmax()])

    def _moment(self, lag_ms: Floats | float) -> Integers:
        points = self._points
        moving = self._atlas.is_moving[points.stimulus]
        return self._atlas.nearest_segment(points.stimulus, points.time_ms - lag_ms * moving)

    def _position(self, offsets_deg: Floats) -> tuple[Floats, Floats]:
        points = self._points
        return points.x - offsets_deg[:, :1] / points.width_deg, points.y - offsets_deg[:, 1:] / points.height_deg
