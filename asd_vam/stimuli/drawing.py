"""A drawn region over time, and whether a place lies in it."""

from dataclasses import dataclass
from itertools import accumulate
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
    angles_rad: Floats
    """(key frame,), each reached from the one before by the shorter way round."""

    @classmethod
    def of(cls, name: str, region: Region) -> Self:
        frames = region.frames
        kind = next(frame.kind for frame in frames if frame.kind)
        times_ms = np.array([frame.time_ms for frame in frames])
        counts = np.array([len(frame.corners) for frame in frames])
        corners = np.zeros((len(frames), counts.max(), 2))
        for points, frame in zip(corners, frames, strict=True):
            if frame.corners:
                points[:], points[: len(frame.corners)] = frame.corners[-1], frame.corners
        corners /= region.size_px or 1
        moves = np.zeros_like(corners)
        moves[:-1] = np.diff(corners, axis=0) * ((np.diff(counts) == 0) / np.diff(times_ms))[:, None, None]
        # A key frame that only hides the region has no angle to turn towards.
        angles_deg = list(accumulate(frames, lambda last, frame: frame.angle_deg if frame.kind else last, initial=0.0))
        visible = np.array([frame.visible for frame in frames])
        return cls(name, region, kind, times_ms, visible, corners, moves, np.unwrap(np.radians(angles_deg[1:])))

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
        if self.angles_rad.any():
            x, y = self._turned_back(time_ms, x, y, (left + right) / 2, (top + bottom) / 2)
        inside: Flags = shown & (x >= left) & (x < right) & (y >= top) & (y < bottom)
        if self.kind != "rectangle":
            near = np.broadcast_to(corners, (len(x), *corners.shape[1:]))[inside] - np.c_[x, y][inside, None]
            inside[inside] = _ellipse_holds_origin(near) if self.kind == "ellipse" else _polygon_holds_origin(near)
        return inside

    def _turned_back(
        self, time_ms: Floats, x: Floats, y: Floats, centre_x: Floats, centre_y: Floats
    ) -> tuple[Floats, Floats]:
        """The places as the upright shape sees them. A turn keeps a shape only in pixels, not in shares."""
        width, height = self.region.size_px or (1, 1)
        offsets_px = (x - centre_x) * width + 1j * (y - centre_y) * height
        upright_px = offsets_px * np.exp(-1j * np.interp(time_ms, self.times_ms, self.angles_rad))
        return centre_x + upright_px.real / width, centre_y + upright_px.imag / height


def _ellipse_holds_origin(boxes: Floats) -> Flags:
    return np.asarray(((boxes.sum(axis=1) / (boxes[:, 1] - boxes[:, 0])) ** 2).sum(axis=1) <= 1)


def _polygon_holds_origin(corners: Floats) -> Flags:
    """A ray to the right crosses an odd number of its sides."""
    (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=1).T
    crosses = ((y > 0) != (next_y > 0)) & ((x * next_y - next_x * y > 0) == (next_y > y))
    return np.asarray(crosses.sum(axis=0) % 2 == 1)
