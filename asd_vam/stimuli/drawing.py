"""A drawn region over time, and whether a place lies in it."""

from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.stimuli.regions import Kind, Region


@dataclass(frozen=True, eq=False)
class Drawing:
    """It begins at its first key frame, moves evenly from each to the next, and stays as at the last."""

    name: str
    region: Region
    kind: Kind
    times_ms: Floats
    """(key frame,)"""
    visible: Flags
    corners: Floats
    """(key frame, corner, xy), in shares of the stimulus. A polygon with fewer corners repeats its last."""
    moves_per_ms: Floats
    """Shaped like `corners`; 0 where the next key frame has another number of them."""

    @classmethod
    def of(cls, name: str, region: Region) -> Self:
        frames = region.frames
        kind = next(frame.kind for frame in frames if frame.kind)
        times_ms = np.array([frame.time_ms for frame in frames])
        counts = np.array([len(frame.corners) for frame in frames])
        corners = np.zeros((len(frames), counts.max(), 2))
        for own, frame in zip(corners, frames, strict=True):
            if frame.corners:
                own[:], own[: len(frame.corners)] = frame.corners[-1], frame.corners
        corners /= region.size_px or 1
        moves = np.zeros_like(corners)
        moves[:-1] = np.diff(corners, axis=0) * ((np.diff(counts) == 0) / np.diff(times_ms))[:, None, None]
        return cls(name, region, kind, times_ms, np.array([frame.visible for frame in frames]), corners, moves)

    @property
    def first_ms(self) -> float:
        return max(self.region.start_ms, float(self.times_ms[self.visible][0]))

    def covers(self, time_ms: Floats, x: Floats, y: Floats) -> Flags:
        """(point,), at one time for each point or one for all."""
        frame = np.maximum(np.searchsorted(self.times_ms, time_ms, side="right") - 1, 0)
        since_ms, region = time_ms - self.times_ms[frame], self.region
        shown = (
            self.visible[frame] & (since_ms >= 0) & (time_ms >= region.start_ms) & (time_ms < (region.end_ms or inf))
        )
        corners = self.corners[frame] + self.moves_per_ms[frame] * since_ms[:, None, None]
        (left, top), (right, bottom) = corners.min(axis=1).T, corners.max(axis=1).T
        inside: Flags = shown & (x >= left) & (x < right) & (y >= top) & (y < bottom)
        if self.kind != "rectangle":
            near = np.broadcast_to(corners, (len(x), *corners.shape[1:]))[inside] - np.c_[x, y][inside, None]
            inside[inside] = _ellipse_holds_origin(near) if self.kind == "ellipse" else _polygon_holds_origin(near)
        return inside


def _ellipse_holds_origin(boxes: Floats) -> Flags:
    return np.asarray(((boxes.sum(axis=1) / (boxes[:, 1] - boxes[:, 0])) ** 2).sum(axis=1) <= 1)


def _polygon_holds_origin(corners: Floats) -> Flags:
    """A ray to the right crosses an odd number of its sides."""
    (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=1).T
    crosses = ((y > 0) != (next_y > 0)) & ((x * next_y - next_x * y > 0) == (next_y > y))
    return np.asarray(crosses.sum(axis=0) % 2 == 1)
