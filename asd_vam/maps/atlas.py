"""All segments of all stimuli under one index, so that a person's gaze is looked up in one step.

A map over the whole atlas is a flat array of cells: stimulus by stimulus, each (segment, y, x).
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from asd_vam.core.records import Flags, Floats, Integers
from asd_vam.maps.timeline import Timeline

GEOMETRIC = "geometric_scene"
# Keeps one stimulus's times clear of the next one's on a common axis.
_STIMULUS_STRIDE_MS = 1e8


class Atlas:
    def __init__(self, timelines: Sequence[Timeline], regions: Sequence[Mapping[str, Floats]] = ()) -> None:
        """`regions` holds each stimulus's masks, as (segment, y, x)."""
        self.timelines = tuple(timelines)
        self.regions = tuple(regions) or ({},) * len(timelines)
        self.has_two_scenes = np.array([GEOMETRIC in masks for masks in self.regions])
        counts = [len(timeline.segments) for timeline in timelines]
        segments = [segment for timeline in timelines for segment in timeline.segments]
        self.first_segment = np.cumsum([0, *counts])
        self.stimulus = np.repeat(np.arange(len(counts)), counts)
        self.start_ms = np.array([segment.start_ms for segment in segments])
        self.end_ms = np.array([segment.end_ms for segment in segments])
        self.rows, self.columns = np.repeat([timeline.grid for timeline in timelines], counts, axis=0).T
        self.first_cell = np.cumsum([0, *(self.rows * self.columns)])
        self.is_moving = np.array([timeline.is_moving for timeline in timelines])
        self.length_ms = sum(timeline.duration_ms for timeline in timelines)
        self._axis_ms = self.stimulus * _STIMULUS_STRIDE_MS + self.start_ms

    def __len__(self) -> int:
        return len(self.stimulus)

    @cached_property
    def geometric_cells(self) -> Flags:
        """(cell,)"""
        cells = np.zeros(self.first_cell[-1], np.float16)
        for own, masks in zip(self.by_stimulus(cells), self.regions, strict=True):
            own[:] = masks.get(GEOMETRIC, 0)
        return cells > 0.5

    def nearest_segment(self, stimulus: Integers, time_ms: Floats) -> Integers:
        """The stimulus's last segment to begin by each time, or its first."""
        segment = np.searchsorted(self._axis_ms, stimulus * _STIMULUS_STRIDE_MS + time_ms, side="right") - 1
        return np.asarray(np.maximum(segment, self.first_segment[stimulus]))

    def covers(self, segment: Integers, time_ms: Floats) -> Flags:
        return (time_ms >= self.start_ms[segment]) & (time_ms < self.end_ms[segment])

    def cell(self, segment: Integers, x: Floats, y: Floats) -> Integers:
        """The cell under each point; for one off the stimulus, the nearest."""
        rows, columns = self.rows[segment], self.columns[segment]
        row = np.clip((y * rows).astype(int), 0, rows - 1)
        column = np.clip((x * columns).astype(int), 0, columns - 1)
        return np.asarray(self.first_cell[segment] + row * columns + column)

    def corners(self, segment: Integers, x: Floats, y: Floats) -> tuple[Integers, Floats]:
        """The four cells around each point and their bilinear weights, each (4, point)."""
        rows, columns = self.rows[segment], self.columns[segment]
        across, down = np.clip(x * columns - 0.5, 0, columns - 1), np.clip(y * rows - 0.5, 0, rows - 1)
        left, top = across.astype(int), down.astype(int)
        right, bottom = np.minimum(left + 1, columns - 1), np.minimum(top + 1, rows - 1)
        across, down = across - left, down - top
        cells = [row * columns + column for row in (top, bottom) for column in (left, right)]
        weights = [vertical * horizontal for vertical in (1 - down, down) for horizontal in (1 - across, across)]
        return self.first_cell[segment] + np.stack(cells), np.stack(weights)

    def interpolate(self, cells: Floats, segment: Integers, x: Floats, y: Floats) -> Floats:
        """Values at points, from flat maps shaped (..., cell)."""
        corners, weights = self.corners(segment, x, y)
        return np.asarray((cells[..., corners] * weights).sum(axis=-2))

    def segments_of(self, stimulus: int) -> slice:
        return slice(self.first_segment[stimulus], self.first_segment[stimulus + 1])

    def picture(self, cells: Floats, segment: int) -> Floats:
        """One segment of a flat map, as a (y, x) view."""
        return cells[self.first_cell[segment] : self.first_cell[segment + 1]].reshape(self.rows[segment], -1)

    def by_stimulus(self, cells: Floats) -> list[Floats]:
        """Views shaped (..., segment, y, x) of flat maps shaped (..., cell)."""
        bounds = pairwise(self.first_cell[self.first_segment])
        return [
            cells[..., start:end].reshape(*cells.shape[:-1], -1, *timeline.grid)
            for timeline, (start, end) in zip(self.timelines, bounds, strict=True)
        ]
