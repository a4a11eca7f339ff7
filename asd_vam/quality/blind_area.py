"""A part of the screen in which the tracker loses the eyes, as it does at the edge of its range."""

from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.gaze.atlas import clamped
from asd_vam.gaze.crowd import MOMENT_MS
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.quality.cues import Cues
from asd_vam.quality.timing import LOOKS_PER_S

# The log odds by which a blind side must explain the lost time better than chance does.
BLIND_EVIDENCE = 3
MOST_HIDDEN_SHARE = 0.35


@dataclass(frozen=True)
class VisibleArea:
    """In 0..1 across the stimuli."""

    left: float = -np.inf
    right: float = np.inf
    top: float = -np.inf
    bottom: float = np.inf
    mean_hidden_share: float = 0
    """Of the crowd's gaze, over all that was shown."""

    def holds(self, x: Floats, y: Floats) -> Flags:
        return (x >= self.left) & (x <= self.right) & (y >= self.top) & (y <= self.bottom)

    def hidden_share(self, cues: Cues) -> Floats:
        """(moment,): of the crowd's gaze."""
        hidden = np.zeros(len(cues.shares))
        for shares, low, high in zip(cues.shares_along, (self.left, self.top), (self.right, self.bottom), strict=True):
            if low > 0 or high < 1:
                cell = np.arange(cells := shares.shape[1], dtype=np.float32)
                outside = clamped(low * cells - cell, 0, 1) + clamped(cell + 1 - high * cells, 0, 1)
                hidden += (1 - hidden) * (shares @ outside)
        return hidden

    def fair(self, points: Points, cues: Cues) -> Points:
        """Without the moments when many viewers look at the blind part: whoever is still seen then seems unusual."""
        if self == VisibleArea():
            return points
        hidden = self.hidden_share(cues)[cues.crowd.atlas.nearest_segment(points.stimulus, points.time_ms)]
        return points[hidden < MOST_HIDDEN_SHARE]


def find_visible_area(gaze: Gaze, points: Points, cues: Cues) -> VisibleArea:
    """A side is blind if the gaze never goes there, and is lost at the moments when other viewers look there."""
    atlas = cues.crowd.atlas
    shown_ms = np.minimum(atlas.end_ms, gaze.stimulus_shown_ms[atlas.stimulus]) - atlas.start_ms
    shown = np.flatnonzero((shown_ms >= MOMENT_MS / 2) & cues.crowd.usable)
    if not len(points) or not len(shown):
        return VisibleArea()
    gaze_ms = np.bincount(atlas.nearest_segment(points.stimulus, points.time_ms), points.weight_ms, len(atlas))
    lost, looks = (1 - gaze_ms[shown] / shown_ms[shown]).clip(0, 1), shown_ms[shown] * LOOKS_PER_S / 1000

    def log_likelihood(visible: VisibleArea) -> float:
        """Of the lost time, if the tracker sees only this area, and loses the gaze in it at one rate."""
        hidden = visible.hidden_share(cues)[shown]
        rate = min(max(looks @ (lost - hidden) / max(looks @ (1 - hidden), 1e-9), 0.02), 0.98)
        chance = np.minimum(rate + (1 - rate) * hidden, 0.98)
        return float(looks @ (lost * np.log(chance) + (1 - lost) * np.log(1 - chance)))

    # Not the very last points, which noise or a blink may have thrown there.
    extent = (np.quantile(axis, [0.005, 0.995], weights=points.weight_ms, method="inverted_cdf") for axis in points.xy)
    edges = dict(zip(("left", "right", "top", "bottom"), np.ravel(list(extent)).tolist(), strict=True))
    blind: dict[str, float] = {}
    # One side at a time, since the same lost moments can seem to speak for two.
    while edges:
        to_beat = log_likelihood(VisibleArea(**blind)) + BLIND_EVIDENCE
        tried = {side: log_likelihood(VisibleArea(**blind, **{side: edge})) for side, edge in edges.items()}
        if tried[best := max(tried, key=tried.__getitem__)] < to_beat:
            break
        blind[best] = edges.pop(best)
    return VisibleArea(**blind, mean_hidden_share=float(VisibleArea(**blind).hidden_share(cues)[shown].mean()))
