"""The mask of everyone in one frame, and where to look for their hands. Proportions and thresholds are ours."""

from collections.abc import Iterator, Sequence

import numpy as np

from asd_vam.features.detectors import BODY_FINDER_PX, BODY_PX, Detection, Detectors
from asd_vam.features.face_search import FoundFace
from asd_vam.features.windows import Frame, Window, apart, direction
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Size

# The pose model's joints: the nose, and elbow, wrist and index finger on each side.
_NOSE, _ARMS = 0, ((13, 15, 19), (14, 16, 20))
# The body finder fires on patterns too, so it has to be sure where no face backs it.
_FACELESS_SCORE = 0.8
# Below this share of the frame a body is under a cell wide, and in a crowd only the largest are outlined.
_SMALLEST_FACE, _MOST_BODIES = 0.012, 12


def find_bodies(
    frame: Frame, faces: Sequence[FoundFace], detectors: Detectors, size: Size
) -> tuple[Array, list[Window]]:
    """A 0..1 mask of `size`, and a window around each visible wrist."""
    mask, wrists = np.zeros(size[::-1], np.float32), []
    heads = _bodies_in(frame, frame.whole, detectors)
    largest = sorted(faces, key=lambda face: -face.detection.side)[:_MOST_BODIES]
    people: list[tuple[Detection, Window, FoundFace | None]] = [
        (face.detection, _body_window(frame, face, heads, detectors), face)
        for face in largest
        if face.detection.side >= _SMALLEST_FACE * frame.size.max()
    ]
    people += [
        (head, _around_body(head), None)
        for head in heads
        if head.score >= _FACELESS_SCORE and not any(_same_head(head, face.detection) for face in faces)
    ]
    for head, window, face in people:
        if pose := detectors.pose(frame.view(window, BODY_PX)):
            joints = window.to_frame(pose[0][:, :2])
            if apart(joints[_NOSE], head.centre) < head.side:
                mask = np.maximum(mask, frame.pasted(pose[1], window, size))
                wrists += _wrist_windows(frame, joints, pose[0][:, 2], head.side)
                continue
        if face:
            mask = np.maximum(mask, _portrait(frame, face, detectors, size))
    return mask, wrists


def _bodies_in(frame: Frame, window: Window, detectors: Detectors) -> list[Detection]:
    return [window.placed(found) for found in detectors.bodies(frame.view(window, BODY_FINDER_PX))]


def _same_head(head: Detection, face: Detection) -> bool:
    return apart(head.centre, face.centre) < 0.7 * max(head.side, face.side)


def _below(face: FoundFace, faces_down: float, faces_wide: float) -> Window:
    centre, side = face.detection.centre, face.detection.side
    return Window(centre + Window(centre, side, face.angle).axes[1] * faces_down * side, faces_wide * side, face.angle)


def _body_window(frame: Frame, face: FoundFace, heads: Sequence[Detection], detectors: Detectors) -> Window:
    """From the whole frame's finds, else from a look around the face, else straight below the face."""

    def own(found: Sequence[Detection]) -> Detection | None:
        return next((head for head in found if _same_head(head, face.detection)), None)

    # The finder assumes that people are upright.
    head = own(heads) if np.cos(face.angle) > 0 else None
    head = head or own(_bodies_in(frame, _below(face, 1.5, 8), detectors))
    return _around_body(head) if head else _below(face, 4, 12)


def _around_body(head: Detection) -> Window:
    """As MediaPipe's own pose graph frames a body."""
    hips, top = head.keypoints[:2]
    return Window(hips, max(2.5 * apart(hips, top), 1), direction(hips, top) + np.pi / 2)


def _portrait(frame: Frame, face: FoundFace, detectors: Detectors, size: Size) -> Array:
    """Head and shoulders, for close-ups and hidden bodies: the part of the foreground that holds the face."""
    window = _below(face, 1, 5)
    mask = detectors.portrait_mask(frame.view(window, BODY_PX))
    _, parts = cv2.connectedComponents((mask > 0.5).astype(np.uint8))
    own = parts[round(0.3 * len(parts)), len(parts) // 2]
    return frame.pasted(mask * ((parts == own) & (own > 0)), window, size)


def _wrist_windows(frame: Frame, joints: Array, visibility: Array, head_side: float) -> Iterator[Window]:
    for elbow, wrist, finger in _ARMS:
        if visibility[wrist] > 0.5 and frame.holds(joints[finger]):
            yield Window(joints[finger], max(3 * head_side, 1.5 * apart(joints[elbow], joints[wrist])))
