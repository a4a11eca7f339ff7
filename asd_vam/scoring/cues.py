"""What changes in a stimulus from moment to moment, as tables in which any gaze can be looked up at any time.

Autistic children look elsewhere, but in step with the stimulus. So each place's own mean over time is taken out, and
only the timing is left: gaze that ignores the stimulus sums to nothing, wherever it rests.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.atlas import GEOMETRIC
from asd_vam.gaze.crowd import Crowd, blurred, nearest_cells
from asd_vam.gaze.points import Points


class CueTables(Record):
    """All ours."""

    rows: int = Field(18, ge=1, le=200)
    columns: int = Field(32, ge=1, le=200)
    blur_deg: float = Field(1.5, gt=0)
    tick_ms: float = Field(50, ge=10)
    change_power: float = 2
    """Above 1, a cut counts for more than a drift."""
    scene_preference: float = 1.7
    """The log odds of someone who gives one of two scenes 85% of the time."""


@dataclass(frozen=True, eq=False)
class Cues:
    crowd: Crowd
    tables: CueTables
    place: Floats
    """(moment + 1, cell): the log density, with two scenes made equal. The last row, all 0, is for no moment."""
    scene: Floats | None
    """The same shape: high in the geometric scene."""
    telling: Floats
    """(moment + 1,): the mean of `place` for gaze that follows the crowd; 0 where the moment tells nothing."""
    change: Floats
    """(moment + 1,): how much viewers' gaze moves."""
    moment_of_tick: Integers
    """Over all stimuli, with a tick of no moment before and after each."""
    first_tick: Integers
    """(stimulus + 1,)"""
    ring: Integers
    """The moment of every tick that has a map."""

    def cells(self, points: Points) -> Integers:
        rows, columns = self.tables.rows, self.tables.columns
        row = np.clip((points.y * rows).astype(int), 0, rows - 1)
        return np.asarray(row * columns + np.clip((points.x * columns).astype(int), 0, columns - 1))

    def moments(self, stimulus: Integers, time_ms: Floats) -> Integers:
        first, last = self.first_tick[stimulus], self.first_tick[stimulus + 1] - 1
        tick = first + 1 + np.floor(time_ms / self.tables.tick_ms).astype(int)
        return np.asarray(self.moment_of_tick[np.clip(tick, first, last)])

    def look_up(self, moments: Integers, cells: Integers, scene_sign: int) -> Floats:
        """For someone who prefers the geometric scene (1), the other (-1) or neither (0)."""
        index = moments * self.place.shape[1] + cells
        values = self.place.take(index)
        return np.asarray(values if self.scene is None else values + scene_sign * self.scene.take(index))


@lru_cache(maxsize=4)
def cues_of(crowd: Crowd, tables: CueTables) -> Cues:
    atlas, shape = crowd.atlas, (tables.rows, tables.columns)
    density = np.concatenate(
        [
            blurred(own, size_deg, tables.blur_deg, shape).reshape(len(own), -1)
            for own, size_deg in zip(atlas.by_stimulus(crowd.density), crowd.size_deg, strict=True)
        ]
    )
    geometric = np.zeros(density.shape, bool)
    for index, masks in enumerate(atlas.regions):
        if GEOMETRIC in masks:
            rows, columns = map(nearest_cells, masks[GEOMETRIC].shape[1:], shape)
            own = masks[GEOMETRIC][:, rows][:, :, columns] > 0.5
            geometric[atlas.segments_of(index)] = own.reshape(len(own), -1)
    moment_of_tick, first_tick = _ticks(crowd, tables.tick_ms)
    ring = moment_of_tick[moment_of_tick < len(atlas)]
    time_share = (np.bincount(ring, minlength=len(atlas)) / max(len(ring), 1)).astype(np.float32)

    def centred(values: Floats) -> Floats:
        return np.concatenate([values - time_share @ values, np.zeros_like(values[:1])])

    scene = None
    change = _change(density, crowd) ** tables.change_power
    if geometric.any():
        has_scenes = geometric.any(axis=1, keepdims=True)
        for side in (geometric, ~geometric & has_scenes):
            level = (density * side).sum(axis=1, keepdims=True) / np.maximum(side.sum(axis=1, keepdims=True), 1)
            np.divide(density, level, out=density, where=side)
        scene = centred((tables.scene_preference * (geometric - 0.5) * has_scenes).astype(np.float32))
    place = centred(np.log(density))
    telling = np.append((place[:-1] * density).sum(axis=1) / density.sum(axis=1), 0).clip(min=0)
    return Cues(crowd, tables, place, scene, telling, centred(change), moment_of_tick, first_tick, ring)


def _ticks(crowd: Crowd, tick_ms: float) -> tuple[Integers, Integers]:
    atlas, parts = crowd.atlas, []
    for index, timeline in enumerate(atlas.timelines):
        time_ms = np.arange(tick_ms / 2, timeline.duration_ms, tick_ms)
        moment = atlas.nearest_segment(np.full(len(time_ms), index), time_ms)
        parts.append(np.pad(np.where(crowd.usable[moment], moment, len(atlas)), 1, constant_values=len(atlas)))
    return np.concatenate(parts), np.cumsum([0, *map(len, parts)])


def _change(density: Floats, crowd: Crowd) -> Floats:
    change = np.zeros(len(density), np.float32)
    is_inner = (crowd.atlas.stimulus[2:] == crowd.atlas.stimulus[:-2]) & crowd.usable[2:] & crowd.usable[:-2]
    change[1:-1] = np.abs(density[2:] - density[:-2]).mean(axis=1) * is_inner
    return change
