"""The people in one frame, and where to look for their hands. Proportions and thresholds are ours."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asd_vam.features.people.detectors import BODY_FINDER_PX, BODY_PX, Detection, Detectors
from asd_vam.features.people.face_search import FoundFace
from asd_vam.features.people.windows import Frame, Window, apart, direction
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Size

# The pose model's joints: the nose, and elbow, wrist and index finger on each side.
_NOSE, _ARMS = 0, ((13, 15, 19), (14, 16, 20))
# The body finder fires on patterns too, so it has to be sure where no face backs it.
_FACELESS_SCORE = 0.8
# Below this share of the frame a body is under a cell wide, and in a crowd only the surest faces get a body.
_SMALLEST_FACE, _MOST_BODIES, _LOWEST_SCORE = 0.012, 12, 0.55
# A head that has moved by less than this share of its width has stayed.
_STAYING_SHARE = 0.25


class Body(NamedTuple):
    mask: Array
    """0..1, covering the frame."""
    wrists: list[Window]
    posed: bool
    """Whether the pose model saw a body here, which speaks for the face above it."""
    head: Detection | None = None
    """Where it saw it on this very frame: the head that it belongs to."""


def bodies_under(
    frame: Frame, faces: Sequence[FoundFace], detectors: Detectors, size: Size, earlier: Sequence[Body] = ()
) -> list[Body | None]:
    """One for each face, the surest first. The pose model sees one person, so each gets a view of their own.

    It is the dearest model, so a body that it saw on the `earlier` key frame serves once more if its head has stayed.
    """
    bodies: list[Body | None] = []
    for rank, face in enumerate(faces):
        head = face.detection
        worth_it = rank < _MOST_BODIES and face.score >= _LOWEST_SCORE
        if worth_it and head.side >= _SMALLEST_FACE * frame.size.max():
            posed = _stayed(head, earlier) or _posed(frame, head, _below(face, 3.5, 11), detectors, size)
            bodies.append(posed or _portrait(frame, face, detectors, size))
        else:
            bodies.append(None)
    return bodies


def _stayed(head: Detection, earlier: Sequence[Body]) -> Body | None:
    for body in earlier:
        if body.head and apart(body.head.centre, head.centre) < _STAYING_SHARE * head.side:
            return body._replace(head=None)
    return None


def faceless_bodies(frame: Frame, faces: Sequence[FoundFace], detectors: Detectors, size: Size) -> Iterator[Body]:
    """People who are turned away or masked."""
    for head in map(frame.whole.placed, detectors.bodies(frame.view(frame.whole, BODY_FINDER_PX))):
        seen = any(apart(head.centre, f.detection.centre) < 0.7 * max(head.side, f.detection.side) for f in faces)
        # As MediaPipe's own pose graph frames a body.
        hips, top = head.keypoints[:2]
        window = Window(hips, max(2.5 * apart(hips, top), 1), direction(hips, top) + np.pi / 2)
        if head.score >= _FACELESS_SCORE and not seen and (body := _posed(frame, head, window, detectors, size)):
            yield body


def foreground(frame: Frame, inverted: bool, detectors: Detectors, size: Size) -> Array:
    """Outlines people near the camera whichever way they face, but also whatever else stands out."""
    step = -1 if inverted else 1
    mask = detectors.portrait_mask(np.ascontiguousarray(frame.squeezed(BODY_PX)[::step, ::step]))
    return cv2.resize(mask[::step, ::step], size, interpolation=cv2.INTER_AREA)


def _below(face: FoundFace, faces_down: float, faces_wide: float) -> Window:
    centre, side = face.detection.centre, face.detection.side
    return Window(centre + Window(centre, side, face.angle).axes[1] * faces_down * side, faces_wide * side, face.angle)


def _posed(frame: Frame, head: Detection, window: Window, detectors: Detectors, size: Size) -> Body | None:
    pose = detectors.pose(frame.view(window, BODY_PX))
    if pose is None:
        return None
    joints, visibility = window.to_frame(pose[0][:, :2]), pose[0][:, 2]
    if apart(joints[_NOSE], head.centre) > 0.6 * head.side:
        return None
    wrists = [
        Window(joints[finger], max(3 * head.side, 1.5 * apart(joints[elbow], joints[wrist])))
        for elbow, wrist, finger in _ARMS
        if visibility[wrist] > 0.5 and frame.holds(joints[finger])
    ]
    return Body(frame.pasted(pose[1], window, size), wrists, posed=True, head=head)


def _portrait(frame: Frame, face: FoundFace, detectors: Detectors, size: Size) -> Body:
    """Head and shoulders, for close-ups and hidden bodies: the part of the foreground that holds the face."""
    window = _below(face, 1, 5)
    mask = detectors.portrait_mask(frame.view(window, BODY_PX))
    _, parts = cv2.connectedComponents((mask > 0.5).astype(np.uint8))
    trunk_parts = parts[round(0.3 * len(parts)), len(parts) // 2]
    return Body(frame.pasted(mask * ((parts == trunk_parts) & (trunk_parts > 0)), window, size), [], posed=False)
