"""Choosing key frames, and running every detector on one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.features.grid import working_size
from asd_vam.features.people.bodies import Body, bodies_under, faceless_bodies, foreground
from asd_vam.features.people.detectors import Detectors, borrowed_detectors
from asd_vam.features.people.face_search import FoundFace, find_faces
from asd_vam.features.people.face_shape import FACE, describe_face
from asd_vam.features.people.hands import find_hands
from asd_vam.features.people.windows import Frame
from asd_vam.stimuli.media import resized
from asd_vam.stimuli.opencv import Array
from asd_vam.stimuli.picture import Pixels, Size

# Ours: the detectors take most of the time, and flow carries a face this far without loss of recall.
KEY_FRAME_MS = 334
# Ours: the first of this many key frames is searched in full, for someone who comes in lying, inverted or turned away.
KEY_FRAMES_IN_RUN = 4
# Ours: a find is likely a face from the second score, and may prove one from the first.
_BORDERLINE_SCORE, LIKELY_SCORE = 0.55, 0.68
# Ours: what a body under a face adds to its score.
_BODY_BONUS = 0.08
# Ours: below this, the face under a hand may be the hand itself.
_PROPPED_SCORE = 0.7


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one frame seems to show, in grid cells. Masks are of 255."""

    faces: Array
    """Doubtful ones included."""
    bodies: list[Pixels]
    """One for each face."""
    faceless: Pixels
    foreground: Pixels
    hands: Array


def key_frames(shot: range, edges_ms: Floats) -> list[int]:
    """Evenly spaced in time, with the shot's first and last frame."""
    starts_ms = edges_ms[shot.start : shot.stop]
    count = int(np.ceil((starts_ms[-1] - starts_ms[0]) / KEY_FRAME_MS - 0.01)) + 1
    frames = np.interp(np.linspace(starts_ms[0], starts_ms[-1], count), starts_ms, shot).round().astype(int)
    return sorted({shot[0], *frames.tolist(), shot[-1]})


def sight_run(frames: Iterable[tuple[int, Pixels]], grid: Size) -> list[Sighting]:
    """Consecutive key frames of one shot. The first is searched in full, and each guides the search of the next."""
    sightings: list[Sighting] = []
    bodies: list[Body] = []
    for index, pixels in frames:
        sighting, bodies = _sight(pixels, index, grid, sightings[-1] if sightings else None, bodies)
        sightings.append(sighting)
    return sightings


def _way_up(faces: Array) -> float | None:
    """Upright or inverted, if all the likely faces are within 45° of it."""
    angles = faces["angle"][faces["score"] >= LIKELY_SCORE]
    return next((way for way in (0, np.pi) if len(angles) and (np.cos(angles - way) > np.sqrt(0.5)).all()), None)


def _guided_faces(frame: Frame, before: Sighting, detectors: Detectors) -> list[FoundFace] | None:
    """Sought only the way up that they were before. None where that will not do, as when someone has turned away."""
    way_up = _way_up(before.faces)
    if way_up is None or before.faceless.any():
        return None
    found = find_faces(frame, detectors, way_up)
    lost = len(found) < np.count_nonzero(before.faces["score"] >= LIKELY_SCORE)
    # A face in profile may be seen better from another angle.
    return None if lost or any(_BORDERLINE_SCORE <= face.score < LIKELY_SCORE for face in found) else found


def _sight(
    pixels: Pixels, index: int, grid: Size, before: Sighting | None, bodies_before: Sequence[Body]
) -> tuple[Sighting, list[Body]]:
    frame, size = Frame(pixels), working_size(grid)
    with borrowed_detectors() as detectors:
        guided = _guided_faces(frame, before, detectors) if before else None
        found = guided or find_faces(frame, detectors)
        bodies = bodies_under(frame, found, detectors, size, bodies_before)
        faceless = [] if guided else list(faceless_bodies(frame, found, detectors, size))
        inverted = bool(found) and np.cos(found[0].angle) < 0
        standing_out = foreground(frame, inverted, detectors, size)
        hands = find_hands(frame, [wrist for body in (*bodies, *faceless) if body for wrist in body.wrists], detectors)
    faces = np.array([describe_face(face) for face in found], FACE)
    faces["score"] += [_BODY_BONUS if body and body.posed else 0 for body in bodies]
    for face in faces:
        # A hand that props up a head is at rest, whatever its shape.
        touching = np.linalg.norm(hands["centre"] - face["centre"], axis=1) < 0.8 * face["size"]
        hands["gesture"] *= ~touching | (face["score"] < _PROPPED_SCORE)
    cells_per_px = grid / frame.size
    for shapes in (faces, hands):
        shapes["frame"] = index
        shapes["centre"] *= cells_per_px
        shapes["points"] *= cells_per_px
        shapes["size"] *= cells_per_px.min()

    def on_grid(*masks: Array) -> Pixels:
        union = resized(np.maximum.reduce(masks), grid) if masks else np.zeros(grid[::-1])
        return np.asarray((union.clip(0, 1) * 255).round(), np.uint8)

    masks = [on_grid(body.mask) if body else on_grid() for body in bodies]
    sighting = Sighting(faces, masks, on_grid(*(body.mask for body in faceless)), on_grid(standing_out), hands)
    return sighting, [body for body in bodies if body]
