"""The I-VT fixation filter, with the steps and defaults of Olsen, "The Tobii I-VT Fixation Filter", Tobii 2012.

It differs from Tobii's in one way: angles are seen from the study's viewing distance, in front of the screen's
centre, and not from each sample's eye position, which most exports lack.
"""

import numpy as np

from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats, Integers
from asd_vam.recordings.clock import runs
from asd_vam.recordings.coordinates import average

GAP_FILL_MS = 75
WINDOW_MS = 20
THRESHOLD_DEG_PER_S = 30
MERGE_MS = 75
MERGE_DEG = 0.5
SHORTEST_FIXATION_MS = 60


def in_fixation(time_ms: Floats, eyes: Floats, screen: Screen, interval_ms: float) -> Flags:
    """Which samples lie in a fixation, or in a pursuit under the threshold. `eyes` is (eye, sample, xy) in pixels."""
    gaze = _median_of_three(average(np.stack([_fill_gaps(time_ms, eye) for eye in eyes])))
    is_slow = _velocity_deg_per_s(time_ms, gaze, screen, interval_ms) < THRESHOLD_DEG_PER_S
    firsts, stops = _merge(time_ms, gaze, *runs(is_slow), screen, interval_ms)
    # An event's edges fall midway between samples, which adds one interval.
    is_long = time_ms[stops - 1] - time_ms[firsts] + interval_ms >= SHORTEST_FIXATION_MS
    changes = np.zeros(len(time_ms) + 1, int)
    changes[firsts[is_long]], changes[stops[is_long]] = 1, -1
    return changes.cumsum()[:-1] > 0


def angle_deg(from_px: Floats, to_px: Floats, screen: Screen) -> Floats:
    chord = np.linalg.norm(_direction(from_px, screen) - _direction(to_px, screen), axis=0)
    return np.asarray(np.degrees(2 * np.arcsin(chord / 2)))


def _direction(gaze_px: Floats, screen: Screen) -> Floats:
    x_cm = (gaze_px[:, 0] / screen.width_px - 0.5) * screen.width_cm
    y_cm = (gaze_px[:, 1] / screen.height_px - 0.5) * screen.height_cm
    rays = np.stack([x_cm, y_cm, np.full(len(gaze_px), screen.distance_cm)])
    return np.asarray(rays / np.linalg.norm(rays, axis=0))


def _fill_gaps(time_ms: Floats, eye: Floats) -> Floats:
    is_lost = np.isnan(eye[:, 0])
    found, lost = np.flatnonzero(~is_lost), np.flatnonzero(is_lost)
    if len(found) < 2:
        return eye
    lost = lost[(lost > found[0]) & (lost < found[-1])]
    after = np.searchsorted(found, lost)
    lost = lost[time_ms[found[after]] - time_ms[found[after - 1]] < GAP_FILL_MS]
    filled = eye.copy()
    for axis in (0, 1):
        filled[lost, axis] = np.interp(time_ms[lost], time_ms[found], eye[found, axis])
    return filled


def _median_of_three(gaze: Floats) -> Floats:
    before, middle, after = gaze[:-2], gaze[1:-1], gaze[2:]
    median = np.maximum(np.minimum(before, middle), np.minimum(np.maximum(before, middle), after))
    smooth = gaze.copy()
    smooth[1:-1] = np.where(np.isnan(median), middle, median)
    return smooth


def _velocity_deg_per_s(time_ms: Floats, gaze: Floats, screen: Screen, interval_ms: float) -> Floats:
    """NaN within half a window of lost gaze or of a gap without rows."""
    steps = max(1, round(WINDOW_MS / interval_ms))
    velocity = np.full(len(time_ms), np.nan)
    if len(time_ms) <= steps:
        return velocity
    elapsed_ms = time_ms[steps:] - time_ms[:-steps]
    lost = np.concatenate([[0], np.isnan(gaze[:, 0]).cumsum()])
    is_whole = (lost[steps + 1 :] == lost[: -steps - 1]) & (elapsed_ms > 0) & (elapsed_ms < WINDOW_MS + GAP_FILL_MS)
    middle = (steps + 1) // 2
    angles = angle_deg(gaze[:-steps], gaze[steps:], screen)
    velocity[middle : middle + len(angles)] = 1000 * angles / np.where(is_whole, elapsed_ms, np.nan)
    return velocity


def _merge(
    time_ms: Floats, gaze: Floats, firsts: Integers, stops: Integers, screen: Screen, interval_ms: float
) -> tuple[Integers, Integers]:
    if len(firsts) < 2:
        return firsts, stops
    sums = np.concatenate([[(0, 0)], np.nan_to_num(gaze).cumsum(axis=0)])
    centres = (sums[stops] - sums[firsts]) / (stops - firsts)[:, None]
    is_soon = time_ms[firsts[1:]] - time_ms[stops[:-1] - 1] - interval_ms < MERGE_MS
    stays_apart = ~(is_soon & (angle_deg(centres[:-1], centres[1:], screen) <= MERGE_DEG))
    return firsts[np.append(True, stays_apart)], stops[np.append(stays_apart, True)]
