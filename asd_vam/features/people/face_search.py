"""Finding faces of any size and any way up in one frame. Scores are BlazeFace's; the thresholds are ours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asd_vam.features.people.detectors import FACE_PX, Detection, Detectors
from asd_vam.features.people.windows import Frame, Window, apart, direction
from asd_vam.stimuli.opencv import Array

# Such a face only counts if it is seen better at another moment of its shot.
DOUBTFUL_SCORE = 0.4
# The detector sees faces from about a twentieth of its view, so tiles this wide show those of 30 px.
_WIDEST_LAST_TILE_PX = 600
_TILE_SHRINK, _TILE_OVERLAP = 0.55, 0.15
# A close-up is only seen once it has room around it.
_PADDED = 2.5
# The detector is surest of a face a fifth as wide as its view; the mesh wants one two thirds as wide.
_CLOSE_LOOK, _MESH_LOOK = 4.5, 1.5
# The mesh's own check that it sees a face is a second opinion.
_MESH_BONUS = 0.1
# From this score a face needs no second look, and no other way up can beat it.
_SURE_SCORE = 0.85


class FoundFace(NamedTuple):
    score: float
    detection: Detection
    angle: float
    """Of the face's own left-to-right, clockwise in the frame."""
    mesh: Array | None


def find_faces(frame: Frame, detectors: Detectors, way_up: float | None = None) -> list[FoundFace]:
    """The surest first, doubtful ones included, in the frame's pixels. With `way_up`, only that angle is searched."""
    candidates = [
        (found, _upright_angle(found))
        for window in _search_windows(frame, way_up)
        for found in map(window.placed, detectors.faces(frame.view(window, FACE_PX)))
        if frame.holds(found.centre)
    ]
    candidates.sort(key=lambda candidate: -candidate[0].score)
    faces: list[FoundFace] = []
    for index, (found, angle) in enumerate(candidates):
        # The detector takes an inverted face for an upright one too, so both ways up are compared unless one is clear.
        rivals = [(other, turn) for other, turn in candidates[:index] if _same_face(found, other)]
        if any(np.cos(angle - turn) > 0.5 or other.score > found.score + 0.25 for other, turn in rivals):
            continue
        if any(face.score >= _SURE_SCORE + _MESH_BONUS and _same_face(found, face.detection) for face in faces):
            continue
        if face := _closer_look(frame, found, angle, detectors):
            faces.append(face)
    faces.sort(key=lambda face: -face.score)
    kept: list[FoundFace] = []
    for face in faces:
        if not any(_same_face(face.detection, other.detection) for other in kept):
            kept.append(face)
    return kept


def _search_windows(frame: Frame, way_up: float | None) -> Iterator[Window]:
    whole = frame.whole
    for angle in np.arange(4) * np.pi / 2 if way_up is None else [way_up]:
        yield Window(whole.centre, whole.side, angle)
    for centre, side in [(whole.centre, whole.side * _PADDED), *_tiles(frame.size)]:
        for angle in (0, np.pi) if way_up is None else (way_up,):
            yield Window(centre, side, angle)


def _tiles(size: Array) -> Iterator[tuple[Array, float]]:
    side = float(size.max())
    while side > _WIDEST_LAST_TILE_PX:
        side *= _TILE_SHRINK
        if side < size.min() < 1.25 * side:
            # One row of slightly larger tiles does for two.
            side = float(size.min())
        counts = np.ceil(np.maximum(size - side, 0) / (side * (1 - _TILE_OVERLAP)) - 0.05).astype(int) + 1
        xs, ys = (
            np.linspace(side / 2, length - side / 2, count) if count > 1 else [length / 2]
            for length, count in zip(size, counts, strict=True)
        )
        yield from ((np.array([x, y]), side) for y in ys for x in xs)


def _upright_angle(found: Detection) -> float:
    """From the line between eyes and mouth, which a profile keeps when its eyes fall together."""
    right_eye, left_eye, _, mouth = found.keypoints[:4]
    down, across = mouth - (right_eye + left_eye) / 2, left_eye - right_eye
    return direction(np.zeros(2), across + np.array([down[1], -down[0]]))


def _same_face(first: Detection, second: Detection) -> bool:
    return apart(first.centre, second.centre) < 0.5 * max(first.side, second.side)


def _closer_look(frame: Frame, candidate: Detection, angle: float, detectors: Detectors) -> FoundFace | None:
    found = candidate
    if candidate.score < _SURE_SCORE:
        window = Window(candidate.centre, candidate.side * _CLOSE_LOOK, angle)
        seen = map(window.placed, detectors.faces(frame.view(window, FACE_PX)))
        alike = [other for other in seen if _same_face(other, candidate) and 0.5 < other.side / candidate.side < 2]
        if not alike:
            return None
        found = max(alike, key=lambda other: other.score)
    angle = _upright_angle(found)
    mesh = _fitted_mesh(frame, Window(found.centre, found.side * _MESH_LOOK, angle), detectors)
    score = (candidate.score + 2 * found.score) / 3 + (0 if mesh is None else _MESH_BONUS)
    return FoundFace(score, found, angle, mesh) if score >= DOUBTFUL_SCORE else None


def _fitted_mesh(frame: Frame, window: Window, detectors: Detectors) -> Array | None:
    mesh = detectors.mesh(frame.view(window, FACE_PX))
    return None if mesh is None else window.to_frame(mesh)
