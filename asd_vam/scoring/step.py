"""Is this gaze in step with the stimulus? Its cues at the right time, against the same gaze at other times."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.points import Points
from asd_vam.scoring.cues import Cues, CueTables


class StepTest(Record):
    """All ours."""

    tables: CueTables = CueTables()
    block_ms: float = Field(1500, gt=0)
    """Gaze this far apart in a video is taken to be independent."""
    point_ms: float = Field(100, gt=0)
    most_points: int = Field(480, ge=1, le=10_000)
    shifts: int = Field(32, ge=1, le=1000)
    search_ms: float = Field(1500, ge=0, le=10_000)
    jump_deg: float = Field(2, gt=1)
    jump_search_ms: float = Field(150, ge=0, le=10_000)
    """Jumps match by chance at some lag, so they are sought only near the usual one."""
    rhythm_ms: float = Field(5000, ge=0, le=60_000)
    rhythm_factor: float = 1.3
    """They must match this much better than at any other lag up to that one."""
    clear_jump_z: float = 3.2
    clear_z: float = 4.5
    """No accident reaches this at any lag, stall or speed."""


@dataclass(frozen=True, eq=False)
class Step:
    """The evidence, point by point."""

    points: Points
    """Those looked up, at equal steps of gaze time."""
    point_ms: float
    scene_sign: int
    """See `Cues.look_up`."""
    lag_ms: float
    values: Floats
    """(point,): 0 on average for gaze that ignores the stimulus."""
    variances: Floats
    """(point,): for such gaze, the variance of a stretch's sum is the sum of these."""

    @property
    def sd(self) -> float:
        return float(np.sqrt(max(self.variances.sum(), 1e-9)))

    @property
    def z(self) -> float:
        return float(self.values.sum()) / self.sd

    def at_lags(self, lags_ms: Floats, cues: Cues) -> Floats:
        """(lag, point)"""
        return cues.look_up(moments_at(self.points, lags_ms, cues), cues.cells(self.points), self.scene_sign)


def step_of(points: Points, cues: Cues, test: StepTest, *, either_scene: bool = True) -> Step:
    """At the best lag; with `either_scene`, also at the best preference between two. Needs points that have a map."""
    gaze_ms = float(points.weight_ms.sum())
    chosen = points.evenly(int(np.clip(gaze_ms / test.point_ms, 1, test.most_points)))
    lags_ms = lag_grid(test.search_ms, 2 * test.tables.tick_ms)
    cells, moments, others = cues.cells(chosen), moments_at(chosen, lags_ms, cues), _other_moments(chosen, cues, test)
    firsts = _blocks(chosen, cues, test)
    sizes = np.diff(firsts, append=len(chosen))
    found = []
    for sign in (0, -1, 1) if either_scene and cues.scene is not None else (0,):
        at_lags = cues.look_up(moments, cells, sign)
        by_chance = np.add.reduceat(cues.look_up(others, cells, sign), firsts, axis=1)
        variances = np.repeat((by_chance**2).mean(axis=0) / sizes, sizes)
        best = at_lags.sum(axis=1).argmax()
        found.append(Step(chosen, gaze_ms / len(chosen), sign, float(lags_ms[best]), at_lags[best], variances))
    return max(found, key=lambda one: one.z)


def lag_grid(reach_ms: float, step_ms: float) -> Floats:
    steps = int(reach_ms / step_ms)
    return step_ms * np.arange(-steps, steps + 1.0)


def moments_at(points: Points, lags_ms: Floats, cues: Cues) -> Integers:
    return cues.moments(
        points.stimulus, points.time_ms - lags_ms[:, None] * cues.crowd.atlas.is_moving[points.stimulus]
    )


def _other_moments(points: Points, cues: Cues, test: StepTest) -> Integers:
    """(shift, point): the moments met when all of the gaze is shifted round the stimuli, by even steps."""
    position = np.searchsorted(cues.ring, cues.moments(points.stimulus, points.time_ms))
    shifts = ((np.arange(test.shifts) + 1) * len(cues.ring) / (test.shifts + 1)).astype(int)
    return np.asarray(cues.ring[(position + shifts[:, None]) % len(cues.ring)])


def _blocks(points: Points, cues: Cues, test: StepTest) -> Integers:
    """The first point of each. A picture is one block, however long it is shown."""
    block = points.time_ms // test.block_ms * cues.crowd.atlas.is_moving[points.stimulus]
    return np.flatnonzero(np.append(True, (np.diff(block) != 0) | (np.diff(points.stimulus) != 0)))


def jump_z(points: Points, cues: Cues, test: StepTest) -> float:
    """How far the eyes jump when other viewers' do, wherever they land."""
    follows = (np.diff(points.stimulus) == 0) & cues.crowd.atlas.is_moving[points.stimulus[1:]]
    follows &= np.diff(points.clock_ms) < 2 * test.point_ms
    size_deg = np.hypot(*np.diff(points.position_deg, axis=0).T)
    jumps = np.flatnonzero(follows & (size_deg > test.jump_deg))
    # One or two jumps can meet a cut by chance, and their sum is far from normal.
    if len(jumps) < 6:
        return 0.0
    weights = np.log(size_deg[jumps])
    lags_ms = lag_grid(test.rhythm_ms, test.tables.tick_ms)
    meanwhile = cues.change[cues.moments(points.stimulus[1:][follows], points.time_ms[1:][follows])]
    at_lags = (cues.change[moments_at(points[jumps + 1], lags_ms, cues)] - meanwhile.mean()) @ weights
    on_time = at_lags[np.abs(lags_ms) <= test.jump_search_ms].max()
    # Where cuts come in an even rhythm, any video with that rhythm would do.
    if on_time < test.rhythm_factor * at_lags[np.abs(lags_ms) > 4 * test.jump_search_ms].max(initial=0):
        return 0.0
    return float(on_time / np.sqrt(max(meanwhile.var() * (weights**2).sum(), 1e-9)))
