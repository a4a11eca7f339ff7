"""The targets of a composed video: where they stand, how they look and how they sound. The numbers are ours."""

from typing import NamedTuple

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.stimuli.media import fitted, resized
from asd_vam.stimuli.opencv import Array


class Spot(NamedTuple):
    """A target before it has its time. The place is in shares of the frame."""

    x: float
    y: float
    seconds: float = 1.2


# No place mirrors another and the sides do not alternate, so mirrored or shifted gaze cannot pass for true gaze.
# The first stays longer, since a child may not be watching yet.
OPENING = (Spot(0.8, 0.15, 1.5), Spot(0.14, 0.16), Spot(0.22, 0.85), Spot(0.28, 0.5), Spot(0.86, 0.84))
BEFORE_A_SHOT_S = 1.0
CLOSING = (Spot(0.76, 0.42), Spot(0.34, 0.26), Spot(0.6, 0.8))

# Radii, in shares of the frame's shorter side. On a 24-inch screen at 65 cm, 0.02 is half a degree.
_FIRST_RADIUS, _LAST_RADIUS, _DOT_RADIUS = 0.1, 0.03, 0.006
# A picture must be larger than the flower to be recognised. At its first size it still fits at every place.
_FIRST_SIDE, _LAST_SIDE = 0.27, 0.1
# Large while the eyes are on their way, and small by the time they rest.
_SHRINK_S = 0.55
_PETALS, _TURNS_PER_S, _PULSES_PER_S = 6, 0.4, 2.5
_COLOURS = ((255, 214, 0), (0, 200, 255), (255, 90, 170), (110, 230, 60), (255, 140, 20))
# Semitones above C5, on a pentatonic scale so that any two go together.
_NOTES, _C5_HZ = (0, 7, 4, 12, 2, 9, 14), 523.25
_CHIME_S, _SECOND_NOTE_S, _CHIME_LEVEL = 0.6, 0.14, 0.3


def added_seconds(shots: int) -> float:
    return sum(spot.seconds for spot in (*OPENING, *CLOSING)) + shots * BEFORE_A_SHOT_S


def _shrunk(first: float, last: float, time_s: float) -> float:
    left_to_shrink = max(0.0, 1 - time_s / _SHRINK_S) ** 1.5
    pulse = 1 + 0.12 * np.sin(2 * np.pi * _PULSES_PER_S * time_s)
    return float(last * pulse + (first - last) * left_to_shrink)


def getter_side_px(frame: Array, time_s: float = 0) -> float:
    return float(min(frame.shape[:2]) * _shrunk(_FIRST_SIDE, _LAST_SIDE, time_s))


def draw_getter(frame: Array, spot: Spot, picture: Array, time_s: float) -> None:
    """A lab's own picture, which shrinks about its middle and pulses as the flower does."""
    height, width = frame.shape[:2]
    # Even sides keep its middle on one spot.
    half_width, half_height = fitted(picture.shape[1], picture.shape[0], getter_side_px(frame, time_s) / 2)
    x, y = round(spot.x * width), round(spot.y * height)
    frame[y - half_height : y + half_height, x - half_width : x + half_width] = resized(
        picture, (2 * half_width, 2 * half_height)
    )


def draw_target(frame: Array, spot: Spot, number: int, time_s: float) -> None:
    """A flower that turns and shrinks onto a dot. At every moment it is symmetric about its place."""
    height, width = frame.shape[:2]
    unit_px = min(width, height)
    radius_px = unit_px * _shrunk(_FIRST_RADIUS, _LAST_RADIUS, time_s)
    x, y = np.arange(width) + 0.5 - spot.x * width, np.arange(height) + 0.5 - spot.y * height
    columns, rows = (np.flatnonzero(np.abs(offsets) < 1.2 * radius_px + 2) for offsets in (x, y))
    offsets = x[columns] + 1j * y[rows, None]
    distance_px = np.abs(offsets)
    turned = np.angle(offsets) + (-1) ** number * 2 * np.pi * _TURNS_PER_S * time_s
    petals_px = radius_px * (0.6 + 0.4 * np.abs(np.cos(_PETALS / 2 * turned)))
    # Black and white both, so that it stands out from any grey.
    layers = (
        (petals_px + 0.08 * radius_px, (0, 0, 0)),
        (petals_px, _COLOURS[number % len(_COLOURS)]),
        (0.5 * radius_px, (255, 255, 255)),
        (max(_DOT_RADIUS * unit_px, 0.2 * radius_px), (0, 0, 0)),
    )
    patch = frame[np.ix_(rows, columns)].astype(float)
    for edge_px, colour in layers:
        patch += np.clip(edge_px - distance_px + 0.5, 0, 1)[..., None] * (colour - patch)
    frame[np.ix_(rows, columns)] = patch.round()


def chime(number: int, rate_hz: int) -> Floats:
    """Two bell-like notes. Consecutive targets get different ones, since a child tires of one sound."""
    time_s = np.arange(round(_CHIME_S * rate_hz)) / rate_hz
    sound = np.zeros(len(time_s))
    for step, delay_s in enumerate((0, _SECOND_NOTE_S)):
        since_s = np.maximum(time_s - delay_s, 0)
        phase = 2 * np.pi * _C5_HZ * 2 ** (_NOTES[(number + step) % len(_NOTES)] / 12) * since_s
        sound += np.minimum(since_s / 0.004, 1) * np.exp(-since_s / 0.12) * (np.sin(phase) + 0.3 * np.sin(2 * phase))
    return np.asarray(_CHIME_LEVEL * sound * np.minimum((_CHIME_S - time_s) / 0.05, 1), np.float32)
