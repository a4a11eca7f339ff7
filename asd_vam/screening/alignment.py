"""A calibration error or a late video must not read as autism: find the one offset and lag that fit the gaze best.

The fit is to the mean of both groups' maps, so it favours neither.
"""

import numpy as np

from asd_vam.core.records import Floats, Integers
from asd_vam.core.settings import Settings
from asd_vam.maps.maps import Maps
from asd_vam.screening.watch import Points

# All ours; docs/method.md has the measurements behind them.
SEARCH_DEG = 4.0
STEP_DEG = 0.5
SEARCH_MS = 1500
STEP_MS = 50
FIT_POINTS = 400
# Past the search, a fault is only recognised: where it raises the mean log-likelihood by this much.
FAR_DEG, FAR_MS, FAR_POINTS, FAULT_GAIN = 12.0, 10_000, 100, 0.7
# What a correction costs, in log-likelihood times seconds of gaze: little or aimless gaze is left where it is.
# The offset's cost levels off past an ordinary one, so that a large offset is measured in full.
OFFSET_COST, ORDINARY_OFFSET_DEG = 0.5, 0.7
LAG_COST_PER_S = 0.5
# Maps from few viewers mislead however long the recording is, so past an ordinary lag the cost grows with it too.
ORDINARY_LAG_S, EXCESS_COST_PER_S_AND_GAZE_S = 0.25, 0.2


def _disc(radius: float, step: float) -> Floats:
    steps = np.arange(-radius, radius + step / 2, step)
    offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return np.asarray(offsets[np.hypot(*offsets.T) <= radius + 1e-9])


_COARSE_DEG = _disc(SEARCH_DEG, STEP_DEG)
_FINE_DEG = _disc(STEP_DEG, STEP_DEG / 4)
_LAGS_MS = np.arange(-SEARCH_MS, SEARCH_MS + 1.0, STEP_MS)
_FAR_DEG = np.array([offset for offset in _disc(FAR_DEG, 2 * STEP_DEG) if np.hypot(*offset) > SEARCH_DEG])
_FAR_LAGS_MS = np.array([lag for lag in np.arange(-FAR_MS, FAR_MS + 1.0, 2 * STEP_MS) if abs(lag) > SEARCH_MS])


def align(points: Points, maps: Maps, settings: Settings) -> tuple[tuple[float, float], float]:
    """The offset in degrees (rightwards, downwards) and the lag in ms."""
    if not len(points := on_maps(points, maps)):
        return (0.0, 0.0), 0.0
    fit = _Fit(points, maps)
    offset_deg: Floats = np.zeros(2)
    lag_ms = 0.0
    for attempt in range(3):
        earlier_ms = lag_ms
        if settings.remove_lag:
            lag_ms = fit.best_lag(offset_deg)
        if not settings.recentre or (attempt and lag_ms == earlier_ms):
            break
        offset_deg = fit.best_offset(lag_ms)
    if settings.recentre and settings.remove_lag:
        offset_deg, lag_ms = _Fit(points, maps, FAR_POINTS).or_far_fault(offset_deg, lag_ms)
    return (float(offset_deg[0]), float(offset_deg[1])), lag_ms


def on_maps(points: Points, maps: Maps) -> Points:
    return points[maps.usable[maps.atlas.nearest_segment(points.stimulus, points.time_ms)]]


def coarse_fit(points: Points, maps: Maps, *, far: bool) -> float:
    """The mean log-likelihood of the gaze at its best lag and offset, or its best `far` offset. Uniform is 0."""
    fit = _Fit(points, maps)
    return float((fit.mean_log(_FAR_DEG, 0) if far else fit.mean_log(_COARSE_DEG, fit.best_lag(np.zeros(2)))).max())


class _Fit:
    def __init__(self, points: Points, maps: Maps, count: int = FIT_POINTS) -> None:
        elapsed_ms = points.weight_ms.cumsum()
        # Equal steps of gaze time, so that each point weighs the same.
        chosen = np.searchsorted(elapsed_ms, (np.arange(count) + 0.5) / count * elapsed_ms[-1])
        self._points, self._maps, self._atlas = points[chosen], maps, maps.atlas
        self._gaze_s = elapsed_ms[-1] / 1000

    def best_lag(self, offset_deg: Floats) -> float:
        if not self._atlas.is_moving[self._points.stimulus].any():
            return 0.0
        segment = self._segment(_LAGS_MS[:, None])
        cells = self._atlas.cell(segment, *self._position(offset_deg[None]))
        lags_s = np.abs(_LAGS_MS) / 1000
        excess_s = np.maximum(lags_s - ORDINARY_LAG_S, 0)
        cost = LAG_COST_PER_S * lags_s + EXCESS_COST_PER_S_AND_GAZE_S * excess_s * self._gaze_s
        gain = np.log(self._at(cells)).mean(axis=1) * self._gaze_s + self._own_preference(segment, cells) - cost
        return float(_LAGS_MS[gain.argmax()])

    def or_far_fault(self, offset_deg: Floats, lag_ms: float) -> tuple[Floats, float]:
        """Within the search, gaze with a larger fault finds some chance optimum, which would pass the gate."""
        far_offsets = self.mean_log(_FAR_DEG, 0)
        far_lags = self.mean_log(np.zeros((1, 2)), _FAR_LAGS_MS[:, None])
        if max(far_offsets.max(), far_lags.max()) < max(self.mean_log(offset_deg[None], lag_ms)[0], 0) + FAULT_GAIN:
            return offset_deg, lag_ms
        if far_offsets.max() >= far_lags.max():
            return _FAR_DEG[far_offsets.argmax()], 0.0
        return np.zeros(2), float(_FAR_LAGS_MS[far_lags.argmax()])

    def mean_log(self, offsets_deg: Floats, lags_ms: Floats | float) -> Floats:
        cells = self._atlas.cell(self._segment(lags_ms), *self._position(offsets_deg))
        return np.asarray(np.log(self._at(cells) / 2).mean(axis=1))

    def _own_preference(self, segment: Integers, cells: Integers) -> Floats | float:
        """(lag,): replaces the maps' preference between two scenes with this person's own.

        Else a child who follows the geometric scene across a swap would seem to be late for the social one.
        """
        if not (paired := self._atlas.has_two_scenes[self._points.stimulus]).any():
            return 0.0
        geometric = self._atlas.geometric_cells[cells[:, paired]]
        shares = np.stack([geometric.mean(axis=1), 1 - geometric.mean(axis=1)])
        own = (shares * np.log(np.maximum(shares, 1e-9))).sum(axis=0)
        typical = self._maps.scene_levels[geometric.astype(int), segment[:, paired]].mean(axis=1)
        return np.asarray((own - typical) * paired.mean() * self._gaze_s)

    def best_offset(self, lag_ms: float) -> Floats:
        coarse = self._best(_COARSE_DEG, self.mean_log(_COARSE_DEG, lag_ms))
        corners, weights = self._atlas.corners(self._segment(lag_ms), *self._position(coarse + _FINE_DEG))
        return self._best(coarse + _FINE_DEG, np.log((self._at(corners) * weights).sum(axis=0)).mean(axis=1))

    def _best(self, offsets_deg: Floats, mean_log: Floats) -> Floats:
        gain = mean_log * self._gaze_s - OFFSET_COST * np.log1p((offsets_deg**2).sum(axis=1) / ORDINARY_OFFSET_DEG**2)
        return np.asarray(offsets_deg[gain.argmax()])

    def _segment(self, lag_ms: Floats | float) -> Integers:
        points = self._points
        moving = self._atlas.is_moving[points.stimulus]
        return self._atlas.nearest_segment(points.stimulus, points.time_ms - lag_ms * moving)

    def _position(self, offsets_deg: Floats) -> tuple[Floats, Floats]:
        points = self._points
        return points.x - offsets_deg[:, :1] / points.width_deg, points.y - offsets_deg[:, 1:] / points.height_deg

    def _at(self, cells: Integers) -> Floats:
        reference, case = self._maps.values
        return np.asarray(reference.take(cells).astype(np.float32) + case.take(cells))
