"""A face's outlines, expression and gaze, from the geometry of its landmarks. Numbers are the mesh's indices."""

import numpy as np

from asd_vam.features.people.face_search import FoundFace
from asd_vam.features.people.windows import Window, apart
from asd_vam.stimuli.opencv import Array

# Each eye with its lids and socket: the opening alone is smaller than a tracker's error.
_OUTLINES = {
    "oval": (10, 297, 284, 389, 454, 361, 397, 379, 400, 152, 176, 150, 172, 132, 234, 162, 54, 67),
    "right_eye": (226, 225, 223, 221, 244, 232, 230, 228),
    "left_eye": (446, 445, 443, 441, 464, 452, 450, 448),
    "nose": (168, 351, 420, 358, 326, 97, 129, 198, 122, 4),
    "mouth": (61, 40, 37, 267, 270, 291, 321, 314, 84, 91),
    "brows": (70, 63, 105, 107, 336, 334, 293, 300),
}
_STOPS = np.cumsum([len(outline) for outline in _OUTLINES.values()]).tolist()
PARTS = {name: slice(stop - len(_OUTLINES[name]), stop) for name, stop in zip(_OUTLINES, _STOPS, strict=True)}

FACE = np.dtype(
    [
        ("frame", "i4"),
        ("score", "f4"),
        ("centre", "f4", 2),
        ("size", "f4"),
        ("angle", "f4"),
        ("points", "f4", (_STOPS[-1], 2)),
        ("expression", "f4"),
        ("gaze", "f4", 2),
        ("mouth_opening", "f4"),
        ("mouth_movement", "f4"),
    ]
)
"""`gaze` is the line of sight's unit vector without its depth. `mouth_opening` is NaN where no mesh fitted."""

# Ours, in distances between the outer eye corners: (at rest, the change that counts as full, whether less counts too).
_ACTIONS = {
    "mouth_opening": (0.02, 0.30, False),
    "mouth_width": (0.56, 0.25, False),
    "corner_lift": (0.0, 0.15, True),
    "brow_height": (0.28, 0.2, True),
    "eye_opening": (0.10, 0.1, False),
}
# An eyeball's radius is about 12 mm, and the eye's opening about 28 mm wide.
_EYEBALL_RADIUS = 12 / 28


def describe_face(found: FoundFace) -> Array:
    """One FACE record, in the frame's pixels."""
    face = np.zeros((), FACE)
    face["score"], face["centre"], face["size"] = found.score, found.detection.centre, found.detection.side
    face["angle"] = found.angle
    if found.mesh is None:
        face["points"], face["mouth_opening"] = _sketched_outlines(found), np.nan
        face["gaze"] = _head_turn(found)
        return face
    actions = facial_actions(found.mesh)
    face["points"] = found.mesh[np.concatenate(list(_OUTLINES.values())), :2]
    face["expression"], face["mouth_opening"] = expression_intensity(actions), actions["mouth_opening"]
    face["gaze"] = line_of_sight(found.mesh)[:2]
    return face


def _sketched_outlines(found: FoundFace) -> Array:
    """Ellipses of usual proportions around the detector's keypoints, for faces that the mesh cannot fit."""
    _, centre, side, keypoints = found.detection
    right_eye, left_eye, nose, mouth = keypoints[:4]
    axes = Window(centre, side, found.angle).axes * side
    eyes, up = (right_eye + left_eye) / 2, -axes[1]
    # A profile fills only part of its box: from the nose to the ear.
    across = (keypoints - centre) @ axes[0] / side**2
    ellipses = {
        "oval": (centre + 0.04 * up + (across.min() + across.max()) / 2 * axes[0], max(np.ptp(across) / 2, 0.3), 0.56),
        "right_eye": (right_eye, 0.12, 0.08),
        "left_eye": (left_eye, 0.12, 0.08),
        "nose": (nose + 0.06 * up, 0.1, 0.14),
        "mouth": (mouth, 0.15, 0.07),
        "brows": (eyes + 0.11 * up, apart(right_eye, left_eye) / side / 2 + 0.12, 0.03),
    }
    outlines = []
    for name, (middle, half_width, half_height) in ellipses.items():
        turn = np.linspace(0, 2 * np.pi, len(_OUTLINES[name]), endpoint=False)
        outlines.append(middle + np.column_stack([half_width * np.cos(turn), half_height * np.sin(turn)]) @ axes)
    return np.concatenate(outlines)


def _head_turn(found: FoundFace) -> Array:
    """Where the nose points. In full profile it lies about two thirds of the box ahead of the ears."""
    _, centre, side, keypoints = found.detection
    across = Window(centre, side, found.angle).axes[0]
    return np.asarray(across * np.clip((keypoints[2] - keypoints[4:].mean(axis=0)) @ across / (0.65 * side), -1, 1))


def _head_axes(mesh: Array) -> Array:
    """Unit rows: across the eyes, down the face, and out of it."""
    across, down = mesh[263] - mesh[33], mesh[2] + mesh[152] - mesh[10] - mesh[168]
    down = down - across * (down @ across) / (across @ across)
    axes = np.array([across, down, np.cross(down, across)])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def facial_actions(mesh: Array) -> dict[str, float]:
    """Measured along the head's own axes, so that turning the head is no expression."""
    x, y, _ = _head_axes(mesh) @ mesh.T / apart(mesh[263], mesh[33])
    return {
        "mouth_opening": y[14] - y[13],
        "mouth_width": x[291] - x[61],
        "corner_lift": (y[13] + y[14] - y[61] - y[291]) / 2,
        "brow_height": (y[33] + y[133] + y[263] + y[362]) / 4 - (y[105] + y[334]) / 2,
        "eye_opening": (y[145] - y[159] + y[374] - y[386]) / 2,
    }


def expression_intensity(actions: dict[str, float]) -> float:
    """0 at rest; 1 when one action is full, or several are part of the way."""
    changes = []
    for name, (at_rest, full, both_ways) in _ACTIONS.items():
        change = (actions[name] - at_rest) / full
        changes.append(change if both_ways else max(change, 0))
    return min(1.0, float(np.linalg.norm(changes)))


def line_of_sight(mesh: Array) -> Array:
    """The head's direction, turned by how far both irises lie from the middle of their eyes."""
    axes = _head_axes(mesh)
    offsets = [
        (mesh[iris] - (mesh[outer] + mesh[inner]) / 2)[:2] / (apart(mesh[outer], mesh[inner]) * _EYEBALL_RADIUS)
        for iris, outer, inner in ((468, 33, 133), (473, 263, 362))
    ]
    # At rest an iris sits a little above the line between its eye's corners.
    sight = axes[2] + np.append(np.mean(offsets, axis=0), 0) + 0.07 * axes[1]
    return np.asarray(sight / np.linalg.norm(sight))
