"""Where gaze rested while each target was shown, if the person looked at it at all."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Record
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.gaze.showings import PlacedShowing
from asd_vam.scoring.step import lag_grid


class TargetSearch(Record):
    """All ours."""

    travel_ms: float = 250
    """The eyes may still be on their way for this long, and stay about as long after the target has gone."""
    search_ms: float = Field(1500, ge=0, le=10_000)
    reach_deg: float = Field(8, gt=0)
    """Gaze farther than this is not on the target, however poor the calibration."""
    rest_deg: float = 1
    rest_ms: float = 150
    """A look is gaze that stays within that radius for this long."""


@dataclass(frozen=True)
class Look:
    """One target that was looked at. Places are in degrees from the stimulus's centre."""

    clock_ms: float
    target_deg: tuple[float, float]
    gaze_deg: tuple[float, float]
    rest_ms: float
    arrival_ms: float | None
    """How long after its start the eyes arrived; None where they were not seen to, or it is outside the video."""


def looks_at_targets(gaze: Gaze, points: Points, search: TargetSearch) -> list[Look]:
    looks = []
    ends_ms = np.append(gaze.began_ms[1:], np.inf)
    for placed, began_ms, end_ms in zip(gaze.showings, gaze.began_ms, ends_ms, strict=True):
        if placed.timeline.targets:
            own = (points.stimulus == placed.stimulus) & (points.clock_ms >= began_ms) & (points.clock_ms < end_ms)
            looks += _looks(placed, points[own], search) if own.any() else []
    return looks


def _looks(placed: PlacedShowing, points: Points, search: TargetSearch) -> list[Look]:
    timeline = placed.timeline
    time_ms, position_deg = points.time_ms + timeline.reaction_ms, points.position_deg
    targets_deg = (placed.targets_xy - 0.5) * placed.size_deg
    spans_ms = np.array([(one.start_ms, one.end_ms) for one in timeline.targets])
    apart_deg = np.linalg.norm(position_deg - targets_deg[:, None], axis=2)
    nearness_ms = np.exp(-0.5 * (2 * apart_deg / search.reach_deg) ** 2) * points.weight_ms
    looks = []
    lag_ms = _lag_ms(time_ms, nearness_ms, spans_ms + search.travel_ms, search)
    for target_deg, (start_ms, end_ms), near_ms in zip(targets_deg, spans_ms, nearness_ms, strict=True):
        inside = np.flatnonzero((time_ms >= start_ms + search.travel_ms + lag_ms) & (time_ms < end_ms + lag_ms))
        if not len(inside):
            continue
        seeds = inside[:: len(inside) // 50 + 1]
        together = np.linalg.norm(position_deg[seeds, None] - position_deg[inside], axis=2) < search.rest_deg
        resting = inside[together[(together @ near_ms[inside]).argmax()]]
        rest_ms = float(points.weight_ms[resting].sum())
        gaze_deg = np.average(position_deg[resting], axis=0, weights=points.weight_ms[resting])
        if rest_ms >= search.rest_ms and np.linalg.norm(gaze_deg - target_deg) < search.reach_deg:
            arrived_ms = _arrival_ms(time_ms, position_deg, resting[0], gaze_deg, search) if timeline.votes else None
            arrival_ms = None if arrived_ms is None else arrived_ms - start_ms
            clock_ms = float(points.clock_ms[resting].mean())
            looks.append(Look(clock_ms, tuple(target_deg.tolist()), tuple(gaze_deg.tolist()), rest_ms, arrival_ms))
    return looks


def _lag_ms(time_ms: Floats, nearness_ms: Floats, spans_ms: Floats, search: TargetSearch) -> float:
    """The shift that puts the most gaze near its target. Of nearly equal ones, the smallest."""
    lags_ms = lag_grid(search.search_ms, 50)
    totals = np.pad(nearness_ms.cumsum(axis=1), ((0, 0), (1, 0)))
    first, last = np.searchsorted(time_ms, spans_ms.T[:, None] + lags_ms[:, None])
    near_ms = (totals[np.arange(len(totals)), last] - totals[np.arange(len(totals)), first]).sum(axis=1)
    return float(lags_ms[(near_ms - 0.1 * len(totals) * np.abs(lags_ms)).argmax()])


def _arrival_ms(
    time_ms: Floats, position_deg: Floats, resting: int, gaze_deg: Floats, search: TargetSearch
) -> float | None:
    """When the saccade landed that brought the eyes there. Gaze that comes out of a gap shows no arrival."""
    away = np.flatnonzero(np.linalg.norm(position_deg[:resting] - gaze_deg, axis=1) > 2 * search.rest_deg)
    if not len(away) or time_ms[away[-1] + 1] - time_ms[away[-1]] > search.rest_ms:
        return None
    return float(time_ms[away[-1] + 1])
