"""Faces, bodies and hands on every frame: detected on key frames, and carried between them within each shot."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from asd_vam.core.progress import track
from asd_vam.core.records import Floats
from asd_vam.features.bodies import find_bodies
from asd_vam.features.carrying import carried_masks, link, on_every_frame
from asd_vam.features.detectors import borrowed_detectors
from asd_vam.features.face_search import CERTAIN_SCORE, find_faces
from asd_vam.features.face_shape import FACE, describe_face
from asd_vam.features.grid import grid_size, working_size
from asd_vam.features.hands import HAND, find_hands
from asd_vam.features.windows import Frame
from asd_vam.stimuli.media import MAX_SIDE_PX, Source, fitted, resized
from asd_vam.stimuli.opencv import Array
from asd_vam.stimuli.picture import Pixels, Size
from asd_vam.stimuli.streaming import streamed
from asd_vam.stimuli.survey import Survey

# Ours: about one key frame to a segment.
KEY_FRAME_MS = 250
# A change in the mouth's opening of this share of the eyes' span, from one key frame to the next, is lively speech.
_FULL_MOUTH_MOVEMENT = 0.1


@dataclass(frozen=True, eq=False)
class People:
    """In grid cells. Records are in order of frame."""

    faces: Array
    hands: Array
    masks: Pixels
    """(frame, y, x), of 255."""


def key_frames(shot: range, edges_ms: Floats) -> list[int]:
    """Evenly spaced in time, with the shot's first and last frame."""
    starts_ms = edges_ms[shot.start : shot.stop]
    count = int(np.ceil((starts_ms[-1] - starts_ms[0]) / KEY_FRAME_MS - 0.01)) + 1
    frames = np.interp(np.linspace(starts_ms[0], starts_ms[-1], count), starts_ms, shot).round().astype(int)
    return sorted({shot[0], *frames.tolist(), shot[-1]})


def detect_people(pixels: Pixels, grid: Size) -> People:
    """In one frame, doubtful faces included."""
    frame = Frame(pixels)
    with borrowed_detectors() as detectors:
        found = find_faces(frame, detectors)
        certain = [face for face in found if face.score >= CERTAIN_SCORE]
        mask, wrists = find_bodies(frame, certain, detectors, working_size(grid))
        hands = find_hands(frame, wrists, detectors)
    faces = np.array([describe_face(face) for face in found], FACE)
    cells_per_px = grid / frame.size
    for shapes in (faces, hands):
        shapes["centre"] *= cells_per_px
        shapes["points"] *= cells_per_px
        shapes["size"] *= cells_per_px.min()
    return People(faces, hands, (resized(mask, grid).clip(0, 1)[None] * 255).round().astype(np.uint8))


def find_people(source: Source, survey: Survey, flow: Floats, jobs: int) -> People:
    area, grid = survey.picture_area, grid_size(survey.picture_area)
    size = fitted(area.width, area.height, min(max(area.width, area.height), MAX_SIDE_PX))
    keys_by_shot = [key_frames(shot, survey.edges_ms) for shot in survey.shots]
    wanted = {key for keys in keys_by_shot for key in keys}
    detected = streamed(lambda timed: detect_people(timed[1], grid), source.frames(size, area, wanted), jobs)
    sightings = iter(list(track(detected, f"People in {source.path.name}", len(wanted))))
    faces, hands, masks = [np.zeros(0, FACE)], [np.zeros(0, HAND)], np.zeros(flow.shape[:3], np.uint8)
    for keys in keys_by_shot:
        seen = list(islice(sightings, len(keys)))
        for key, people in zip(keys, seen, strict=True):
            people.faces["frame"], people.hands["frame"] = key, key
        for face in link([people.faces for people in seen], keys, flow):
            if _is_face(face, len(keys)):
                faces.append(on_every_frame(_smoothed(face), keys, flow))
        hands += [on_every_frame(hand, keys, flow) for hand in link([people.hands for people in seen], keys, flow)]
        for frame, mask in enumerate(carried_masks([people.masks[0] for people in seen], keys, flow), keys[0]):
            masks[frame] = np.round(mask)
    return People(_in_order(faces), _in_order(hands), masks)


def _is_face(sightings: Array, key_frames_in_shot: int) -> bool:
    return bool(sightings["score"].max() >= CERTAIN_SCORE)


def _smoothed(sightings: Array) -> Array:
    """With the gaze and the mouth's movement averaged over neighbouring sightings."""

    def averaged(values: Array) -> Array:
        return np.convolve(np.pad(values, 1, "edge"), [0.25, 0.5, 0.25], "valid")

    meshed = ~np.isnan(sightings["mouth_opening"])
    if meshed.sum() > 1:
        smoothed = sightings.copy()
        changes = np.pad(np.abs(np.diff(sightings["mouth_opening"][meshed])), 1, "edge")
        movement = averaged((changes[:-1] + changes[1:]) / 2) / _FULL_MOUTH_MOVEMENT
        smoothed["mouth_movement"][meshed] = np.minimum(movement, 1)
        smoothed["gaze"][meshed] = np.column_stack([averaged(axis) for axis in sightings["gaze"][meshed].T])
        return smoothed
    return sightings


def _in_order(tracks: list[Array]) -> Array:
    shapes = np.concatenate(tracks)
    return shapes[np.argsort(shapes["frame"], kind="stable")]


def on_frame(shapes: Array, frame: int) -> Array:
    first, stop = np.searchsorted(shapes["frame"], [frame, frame + 1])
    return shapes[first:stop]
