"""What a model learns from: the features of every cell of an atlas, and where viewers looked on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Floats, Integers
from asd_vam.gaze.atlas import Atlas
from asd_vam.gaze.points import Points
from asd_vam.stimuli.opencv import cv2


@dataclass(frozen=True, eq=False)
class Canvas:
    atlas: Atlas
    names: tuple[str, ...]
    features: tuple[Floats | None, ...]
    """Per stimulus, (segment, y, x, feature); None where it is not learned from."""
    size_deg: Floats
    """(stimulus, 2): width and height."""

    def rows(self, cells: Integers) -> Floats:
        """(cell, feature), float32."""
        first_cells = self.atlas.first_cell[self.atlas.first_segment]
        order = np.argsort(cells, kind="stable")
        rows = np.empty((len(cells), len(self.names)), np.float32)
        for stimulus, chosen in enumerate(np.split(order, np.searchsorted(cells[order], first_cells[1:-1]))):
            if (features := self.features[stimulus]) is not None:
                rows[chosen] = features.reshape(-1, len(self.names))[cells[chosen] - first_cells[stimulus]]
        return rows

    def segment_rows(self, segment: int) -> Floats:
        """Every cell of a segment. OpenCV widens float16 several times faster than NumPy."""
        stimulus = self.atlas.stimulus[segment]
        features = self.features[stimulus]
        assert features is not None
        stored = features[segment - self.atlas.first_segment[stimulus]]
        return np.asarray(cv2.convertFp16(stored.reshape(-1, len(self.names)).view(np.int16)), np.float32)

    def cells_per_degree(self, stimulus: int) -> tuple[float, float]:
        """Across, then down."""
        rows, columns = self.atlas.timelines[stimulus].grid
        return columns / self.size_deg[stimulus, 0], rows / self.size_deg[stimulus, 1]


@dataclass(frozen=True, eq=False)
class Pool:
    """Gaze points on an atlas, by segment. Each viewer's weights add up to 1 in each segment that they looked at."""

    segment: Integers
    x: Floats
    y: Floats
    weight: Floats

    def viewers(self, atlas: Atlas) -> Integers:
        """(segment,)"""
        return np.bincount(self.segment, self.weight, len(atlas)).round().astype(int)

    def histogram(self, atlas: Atlas) -> Floats:
        """(cell,)"""
        return np.bincount(atlas.cell(self.segment, self.x, self.y), self.weight, atlas.first_cell[-1]).astype("f4")


def pool_of(points: Points, atlas: Atlas) -> Pool:
    points, segment = points.placed(atlas)
    return Pool(segment, points.x, points.y, points.weight_ms / np.bincount(segment, points.weight_ms)[segment])


def pooled(viewers: Sequence[Pool]) -> Pool:
    segment = np.concatenate([np.empty(0, int), *(pool.segment for pool in viewers)])
    order = np.argsort(segment, kind="stable")
    x, y, weight = (
        np.concatenate([np.empty(0), *(getattr(pool, name) for pool in viewers)])[order]
        for name in ("x", "y", "weight")
    )
    return Pool(segment[order], x, y, weight)
