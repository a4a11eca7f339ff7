"""Hands, and the thesis's four gestures from the geometry of their 21 landmarks. The thresholds are ours."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from asd_vam.features.people.detectors import HAND_PX, Detectors
from asd_vam.features.people.windows import Frame, Window, apart
from asd_vam.stimuli.opencv import Array

Gesture = Literal["none", "thumb_up", "thumb_down", "pointing_up", "open_palm"]
GESTURES: tuple[Gesture, ...] = ("none", "thumb_up", "thumb_down", "pointing_up", "open_palm")
HAND = np.dtype([("frame", "i4"), ("centre", "f4", 2), ("size", "f4"), ("points", "f4", (21, 2)), ("gesture", "i1")])
"""`gesture` is a position in GESTURES."""

# Each digit is four landmarks from its base to its tip.
WRIST, THUMB, KNUCKLES = 0, 1, (5, 9, 13, 17)
# Up and down mean within 45° of the picture's vertical.
_VERTICAL = np.cos(np.pi / 4)


def find_hands(frame: Frame, wrists: Sequence[Window], detectors: Detectors) -> Array:
    """HAND records in the frame's pixels. Around the wrists, or in the whole frame where no body shows any."""
    hands: list[Array] = []
    searched: list[Window] = []
    for window in wrists or [frame.whole]:
        if any(apart(window.centre, w.centre) < w.side / 4 for w in searched):
            continue
        searched.append(window)
        for landmarks in map(window.to_frame, detectors.hands(frame.view(window, HAND_PX))):
            points = landmarks[:, :2]
            centre, size = points.mean(axis=0), np.ptp(points, axis=0).max()
            if frame.holds(centre) and not any(apart(centre, hand["centre"]) < size / 3 for hand in hands):
                hands.append(np.array((0, centre, size, points, GESTURES.index(gesture(landmarks))), HAND))
    return np.array(hands, HAND)


def gesture(landmarks: Array) -> Gesture:
    """From (21, 3) landmarks, with y downwards."""

    def reach(base: int) -> float:
        """How far the fingertip is from the wrist, against the finger's middle joint."""
        return apart(landmarks[base + 3], landmarks[WRIST]) / apart(landmarks[base + 1], landmarks[WRIST])

    def rise(start: int, end: int) -> float:
        return float(landmarks[start, 1] - landmarks[end, 1]) / apart(landmarks[start], landmarks[end])

    reaches = np.array([reach(base) for base in KNUCKLES])
    straight, curled = reaches > 1.15, reaches < 1
    palm = apart(landmarks[WRIST], landmarks[KNUCKLES[1]])
    thumb_out = apart(landmarks[THUMB + 3], landmarks[KNUCKLES[1]]) > 0.6 * palm
    # The knuckles must be stacked the way that the thumb points: a hanging hand's thumb points down too.
    rises = np.array([rise(THUMB + 1, THUMB + 3), rise(KNUCKLES[-1], KNUCKLES[0])])
    if curled.all() and thumb_out and (rises.min() > _VERTICAL or rises.max() < -_VERTICAL):
        return "thumb_up" if rises[0] > 0 else "thumb_down"
    if straight[0] and curled[1:].all() and rise(KNUCKLES[0], KNUCKLES[0] + 3) > _VERTICAL:
        return "pointing_up"
    # A hand that hangs, or is seen edge on as against a cheek, is at rest and not shown.
    broadside = apart(landmarks[KNUCKLES[0], :2], landmarks[KNUCKLES[-1], :2]) > 0.5 * palm
    if straight.all() and thumb_out and broadside and rise(WRIST, KNUCKLES[1] + 3) > _VERTICAL:
        return "open_palm"
    return "none"
