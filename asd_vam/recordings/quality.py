"""Measures of a recording's quality."""

import numpy as np

from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.clock import LONGEST_SAMPLE_MS

# About 200 ms at 60 Hz, the window usual for precision (Hooge et al. 2018).
_WINDOW_STEPS = 12


def sample_weights_ms(time_ms: Floats, interval_ms: float) -> Floats:
    """The time that each sample stands for. What a gap holds beyond that belongs to no sample, and so is lost."""
    return np.minimum(np.diff(time_ms, append=time_ms[-1:] + interval_ms), LONGEST_SAMPLE_MS)


def fixation_steps_deg(gaze_px: Floats, is_gaze_point: Flags, screen: Screen) -> Floats:
    """The distance from each sample in a fixation to the next."""
    steps = np.diff(gaze_px, axis=0)[is_gaze_point[1:] & is_gaze_point[:-1]] / screen.px_per_degree
    return np.asarray(np.hypot(steps[:, 0], steps[:, 1]))


def precision_deg(steps_deg: Floats) -> float | None:
    """Sample-to-sample RMS: the median over short windows, so that a few wild samples do not set it."""
    windows = steps_deg[: len(steps_deg) // _WINDOW_STEPS * _WINDOW_STEPS].reshape(-1, _WINDOW_STEPS)
    return float(np.sqrt(np.median((windows**2).mean(axis=1)))) if len(windows) else None
