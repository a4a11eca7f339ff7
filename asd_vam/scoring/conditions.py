"""How a fault of the tracker would have moved the groups' scores.

Imagined viewers are drawn from each group's maps, and are given the same fault: the same part of the screen is hidden
from the tracker, and the same error is left in their gaze.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.optimize import fminbound

from asd_vam.core.records import Floats, Integers
from asd_vam.gaze.maps import Maps
from asd_vam.gaze.points import Points
from asd_vam.quality.blind_area import VisibleArea
from asd_vam.scoring.evidence import by_segment, values_at
from asd_vam.scoring.scorer import Scorer

_IMAGINED_LOOKS = 8000


@dataclass(frozen=True, eq=False)
class ImaginedViewers:
    """Of one group. Each array has a value per look."""

    maps: Maps
    scorer: Scorer
    points: Points
    segment: Integers
    errors: Floats
    """(look, xy), standard normal."""
    values: Floats
    """(part, look)"""
    weights: Floats

    @cached_property
    def usual_means(self) -> Floats:
        return self.means(0, VisibleArea())

    def means(self, error_deg: float, visible: VisibleArea) -> Floats:
        """(part, segment); NaN where a part has no value."""
        values, weights = self.values, self.weights * visible.holds(*self.points.xy)
        if error_deg:
            moved = self.points.less(error_deg * self.errors)
            values, weights = _values(moved, self.segment, self.maps, self.scorer), weights * moved.on_stimulus
        return np.array([by_segment(row, weights, self.segment, len(self.maps.atlas)) for row in values])


@lru_cache(maxsize=256)
def changes_by_fault(maps: Maps, scorer: Scorer, error_deg: float, visible: VisibleArea) -> Floats:
    """(group, part, segment)"""
    groups = imagined_viewers(maps, scorer)
    return np.nan_to_num([group.means(error_deg, visible) - group.usual_means for group in groups])


@lru_cache(maxsize=6)
def imagined_viewers(maps: Maps, scorer: Scorer) -> list[ImaginedViewers]:
    """For each group; always the same ones."""
    atlas, rng = maps.atlas, np.random.default_rng(0)
    usable = np.flatnonzero(maps.groups.usable)
    each = _IMAGINED_LOOKS // max(len(usable), 1) + 8
    segment = np.repeat(usable, each)
    shares = (np.tile(np.arange(each), len(usable)) + rng.random(len(segment))) / each
    stimulus, time_ms = atlas.stimulus[segment], (atlas.start_ms + atlas.end_ms)[segment] / 2
    width_deg, height_deg = maps.crowd.size_deg[stimulus].T
    totals = [scorer.norm.mean, *([scorer.contrast.case_mean] if scorer.contrast else [])]
    groups = []
    for density, total in zip(maps.groups.values, totals, strict=True):
        x, y = atlas.draw(density, segment, rng, shares)
        points = Points(stimulus, time_ms, time_ms, np.ones(len(segment)), x, y, width_deg, height_deg, segment)
        values = _values(points, segment, maps, scorer)
        weights = _weights_for(total, values, scorer, each)
        groups.append(ImaginedViewers(maps, scorer, points, segment, rng.normal(size=(len(x), 2)), values, weights))
    return groups


def _values(points: Points, segment: Integers, maps: Maps, scorer: Scorer) -> Floats:
    vote = scorer.vote
    return np.array(
        [part.values(values_at(part.name, points, segment, maps, vote), vote, segment) for part in scorer.parts]
    )


def _weights_for(total: float, values: Floats, scorer: Scorer, each: int) -> Floats:
    """A map is more blurred than the gaze that made it. So the looks are tilted until their sum is the group's."""
    added = np.nansum(
        [(row - part.centre) * part.weight for row, part in zip(values, scorer.parts, strict=True)], axis=0
    )
    added = added.reshape(-1, each)
    standard = (added - added.mean(axis=1, keepdims=True)) / max(added.std(), 1e-9)

    def weights(tilt: float) -> Floats:
        tilted = np.exp(tilt * standard)
        return np.asarray(tilted / tilted.mean(axis=1, keepdims=True))

    def miss(tilt: float) -> float:
        return float((weights(tilt) * added).mean() - total) ** 2

    return weights(float(fminbound(miss, -3, 3, xtol=1e-3))).ravel()
