"""Which part of a social clip stays where it must be cropped. The crop never moves in a shot: that would add motion."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.stimuli.compose.footage import MIDDLE, PICTURE_ZOOM, Clip, covering
from asd_vam.stimuli.media import Source, fitted
from asd_vam.stimuli.picture import Pixels, Size

# All ours. Rounding a scene to even pixels crops less than this.
UNCROPPED_SHARE = 0.98
_SEARCHED_PX, _LOOKS_PER_S, _MOST_LOOKS = 600, 2, 12
# In sides of the detector's box, which runs from the brows to the chin: a face with its forehead, and a whole head.
_FACE_REACH, _HEAD_REACH, _HEAD_RISE = 0.65, 0.8, 0.2
_PLACES = 201


class Face(NamedTuple):
    centre_px: Floats
    side_px: float
    angle: float
    """Radians, clockwise; 0 is upright."""


FaceFinder = Callable[[Pixels], Sequence[Face]]


class Framing(NamedTuple):
    kept_share: float
    centre: tuple[float, float] = MIDDLE
    """In shares of the clip."""
    cuts_a_face: bool | None = None
    """None where none was looked for."""

    @property
    def follows_faces(self) -> bool:
        return self.centre != MIDDLE


def frame_shot(source: Source, size: Size, times_s: Floats, find_faces: FaceFinder | None, may_move: bool) -> Framing:
    """The middle, unless that cuts a face. Then the place with the most whole faces, and the most of their heads."""
    shares = np.array(covering(source, size)[2:]) / source.whole[2:]
    axis, kept_share = int(shares.argmin()), float(shares.min())
    if kept_share > UNCROPPED_SHARE or find_faces is None:
        return Framing(kept_share)
    searched = fitted(*source.whole[2:], _SEARCHED_PX)
    if not (found := [face for pixels in _looks(source, searched, times_s) for face in find_faces(pixels)]):
        return Framing(kept_share, cuts_a_face=False)
    middles = np.array([face.centre_px[axis] for face in found]) / searched[axis]
    sides = np.array([face.side_px for face in found]) / searched[axis]
    upwards = np.array([(np.sin(face.angle), -np.cos(face.angle))[axis] for face in found])
    half_window = kept_share / 2 / (1 if source.media.duration_ms else PICTURE_ZOOM)
    places = np.linspace(kept_share / 2, 1 - kept_share / 2, _PLACES)

    def shown(centres: Floats, reaches: Floats) -> Floats:
        """(place, face): the share in view of what the clip itself shows of each."""
        first, last = np.clip([centres - reaches, centres + reaches], 0, 1)
        inside = np.minimum(last, places[:, None] + half_window) - np.maximum(first, places[:, None] - half_window)
        return np.asarray(inside.clip(0) / (last - first))

    faces = shown(middles, _FACE_REACH * sides)
    whole_faces = (faces > 0.99).sum(axis=1)
    if not may_move or whole_faces[_PLACES // 2] == len(found):
        return Framing(kept_share, cuts_a_face=bool(whole_faces[_PLACES // 2] < len(found)))
    heads = shown(middles + _HEAD_RISE * sides * upwards, _HEAD_REACH * sides)
    merit = whole_faces + (faces / 2 + heads / 20).mean(axis=1)
    best = np.flatnonzero(merit > merit.max() - 1e-6)
    # Equally good places can lie apart, each around another person. The middle of the first run is taken.
    run = np.split(best, np.flatnonzero(np.diff(best) > 1) + 1)[0]
    place = run[len(run) // 2]
    centre = (0.5, float(places[place])) if axis else (float(places[place]), 0.5)
    return Framing(kept_share, centre, bool(whole_faces[place] < len(found)))


def _looks(source: Source, size: Size, times_s: Floats) -> list[Pixels]:
    if source.media.duration_ms is None:
        return [next(source.frames(size))[1]]
    count = min(2 + int(_LOOKS_PER_S * (times_s[-1] - times_s[0])), _MOST_LOOKS)
    return list(Clip(source).frames(size, np.linspace(times_s[0], times_s[-1], count)))
