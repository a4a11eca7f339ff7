"""A video that stalled, or ran fast or slow, leaves gaze with a lag that changes. Find that change."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.atlas import Atlas
from asd_vam.gaze.points import Points
from asd_vam.scoring.cues import Cues
from asd_vam.scoring.step import Step, StepTest, lag_grid


class PlaybackSearch(Record):
    """All ours. A cost is what the change must add to the z of being in step."""

    shortest_video_ms: float = 6000
    shortest_stall_ms: float = 300
    longest_stall_ms: float = Field(5000, le=60_000)
    stall_cost: float = 0.3
    side_z: float = 2.2
    """Gaze must be this well in step on each side of a stall."""
    likeness_apart: float = 1.2
    """It must also fit the crowd about as well on each side: else a stall only chases a stretch of stray gaze."""
    most_stalls: int = Field(3, le=10)
    most_speed: float = Field(0.12, gt=0, le=0.5)
    speed_cost: float = 0.1
    z_per_change: float = 0.5
    """Each change is one more chance for broken gaze to seem in step, so the whole must be this much clearer."""
    unsure_share: float = 0.8
    """Gaze this near to a stall, as a share of its length, is left out."""


@dataclass(frozen=True)
class Playback:
    slowness: float = 0
    """The lag grows by this share of the time played; negative for a video that ran fast."""
    stalls_ms: tuple[tuple[float, float], ...] = ()
    """When, on the points' clock, and for how long; negative where the video skipped ahead."""

    def delay_ms(self, points: Points, atlas: Atlas) -> Floats:
        jumps_ms = sum(length_ms * (points.clock_ms > clock_ms) for clock_ms, length_ms in self.stalls_ms)
        return np.asarray((self.slowness * points.time_ms + jumps_ms) * atlas.is_moving[points.stimulus])

    def undone(self, points: Points, atlas: Atlas, search: PlaybackSearch) -> Points:
        kept = np.ones(len(points), bool)
        for clock_ms, length_ms in self.stalls_ms:
            kept &= np.abs(points.clock_ms - clock_ms) > search.unsure_share * abs(length_ms)
        return replace(points, time_ms=points.time_ms - self.delay_ms(points, atlas))[kept]


def find_playback(step: Step, cues: Cues, test: StepTest, search: PlaybackSearch) -> Playback:
    """The fewest changes that put the gaze clearly in step; none where it stays doubtful even with them."""
    points, atlas = step.points, cues.crowd.atlas
    moving = atlas.is_moving[points.stimulus]
    if moving.sum() * step.point_ms < search.shortest_video_ms:
        return Playback()
    longest_ms = float(points.time_ms[moving].max())
    reach_ms = test.search_ms + max(search.longest_stall_ms, search.most_speed * longest_ms)
    lags_ms = lag_grid(reach_ms, test.tables.tick_ms * max(1, round(reach_ms / 8000)))
    table = _LagTable(step.at_lags(lags_ms, cues) / step.sd, step.variances / step.sd**2, lags_ms, test.search_ms)
    steady_z = table.along(np.zeros(len(points))).sum(axis=1).max()

    slownesses = lag_grid(search.most_speed, max(150 / longest_ms, search.most_speed / 80))
    sloped_z = table.sloped(slownesses, points.time_ms * moving)
    starts = [(steady_z, Playback())]
    if sloped_z.max() > steady_z + search.speed_cost:
        starts.append((sloped_z.max(), Playback(float(slownesses[sloped_z.argmax()]))))

    def fits_throughout(playback: Playback) -> bool:
        delay_ms = playback.delay_ms(points, atlas)
        on_time = replace(points, time_ms=points.time_ms - delay_ms).earlier(table.best_start_ms(delay_ms), atlas)
        piece = np.searchsorted(sorted(clock_ms for clock_ms, _ in playback.stalls_ms), points.clock_ms)
        counts = np.bincount(piece)
        likeness = np.bincount(piece, cues.crowd.likeness(on_time))[counts > 0] / counts[counts > 0]
        return bool(np.ptp(likeness) < search.likeness_apart)

    def with_stalls(z: float, playback: Playback) -> tuple[float, Playback]:
        while len(playback.stalls_ms) < search.most_stalls:
            stalled_z, *stall = table.with_stall(playback.delay_ms(points, atlas), points.clock_ms, search)
            stalled = replace(playback, stalls_ms=(*playback.stalls_ms, (stall[0], stall[1])))
            if stalled_z < z + search.stall_cost or not fits_throughout(stalled):
                break
            z, playback = stalled_z, stalled
        return z, playback

    def cost(playback: Playback) -> float:
        return search.speed_cost * bool(playback.slowness) + search.stall_cost * len(playback.stalls_ms)

    z, playback = max((with_stalls(*start) for start in starts), key=lambda one: one[0] - cost(one[1]))
    return playback if z >= test.clear_z + search.z_per_change * len(playback.stalls_ms) else Playback()


class _LagTable:
    """What each point adds to z at each lag."""

    def __init__(self, values: Floats, variances: Floats, lags_ms: Floats, search_ms: float) -> None:
        self._variance_until = variances.cumsum()[:-1].clip(0, 1)
        self._values, self._lags_ms, self._step_ms = values, lags_ms, lags_ms[1] - lags_ms[0]
        self._starts = np.flatnonzero(np.abs(lags_ms) <= search_ms)

    def along(self, delay_ms: Floats, rows: Integers | None = None) -> Floats:
        """(lag at the start, point), where each point is later by its delay."""
        shifted = (self._starts if rows is None else rows)[:, None] + np.round(delay_ms / self._step_ms).astype(int)
        return np.asarray(self._values[shifted.clip(0, len(self._lags_ms) - 1), np.arange(len(delay_ms))])

    def best_start_ms(self, delay_ms: Floats) -> float:
        return float(self._lags_ms[self._starts[self.along(delay_ms).sum(axis=1).argmax()]])

    def sloped(self, slownesses: Floats, time_ms: Floats) -> Floats:
        """(slowness,): z at the best starting lag. Neighbouring points share their lag, which is quicker."""
        firsts = np.arange(0, len(time_ms), 4)
        sums = np.add.reduceat(self._values, firsts, axis=1)
        shifts = np.round(slownesses[:, None, None] * time_ms[np.minimum(firsts + 2, len(time_ms) - 1)] / self._step_ms)
        rows = (self._starts[:, None] + shifts.astype(int)).clip(0, len(self._lags_ms) - 1)
        return np.asarray(sums[rows, np.arange(len(firsts))].sum(axis=2).max(axis=1))

    def with_stall(self, delay_ms: Floats, clock_ms: Floats, search: PlaybackSearch) -> tuple[float, float, float]:
        """The z with the best further stall, its moment and its length."""
        sums = (self.along(delay_ms, np.arange(len(self._lags_ms))) if delay_ms.any() else self._values).cumsum(axis=1)
        before, after = sums[self._starts, :-1], sums[:, -1:] - sums[:, :-1]
        jump_ms = self._lags_ms[:, None] - self._lags_ms[self._starts[before.argmax(axis=0)]]
        after[(np.abs(jump_ms) < search.shortest_stall_ms) | (np.abs(jump_ms) > search.longest_stall_ms)] = -np.inf
        sides = np.stack([before.max(axis=0), after.max(axis=0)])
        is_clear = (sides > search.side_z * np.sqrt([self._variance_until, 1 - self._variance_until])).all(axis=0)
        z = np.where(is_clear, sides.sum(axis=0), -np.inf)
        cut = z.argmax()
        return float(z[cut]), float(clock_ms[cut : cut + 2].mean()), float(jump_ms[after[:, cut].argmax(), cut])
