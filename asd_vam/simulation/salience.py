"""Where a made-up child looks when nothing is known of the stimulus but its pixels: at what moves or stands out."""

import numpy as np
from scipy.ndimage import gaussian_filter

from asd_vam.core.records import Floats
from asd_vam.stimuli.media import Source, fitted

# Ours, and of no real child.
_CELLS, _STEP_MS, _SURROUND_CELLS, _MOTION_WEIGHT, _POWER = 48, 100, 4, 2, 6


def salience(source: Source) -> Floats:
    """(moment, y, x) weights, in even steps over the whole stimulus."""
    size, pictures = fitted(source.media.width_px, source.media.height_px, _CELLS), list[Floats]()
    for time_ms, view in source.views(source.whole):
        if (due := int(time_ms // _STEP_MS) + 1 - len(pictures)) > 0:
            pictures += [view(size).astype(np.float32)] * due
    frames = np.stack(pictures)
    contrast = np.abs(frames - gaussian_filter(frames, (0, _SURROUND_CELLS, _SURROUND_CELLS, 0))).sum(axis=-1)
    motion = np.abs(np.diff(frames, axis=0, prepend=frames[:1])).sum(axis=-1)
    pull = gaussian_filter(contrast + _MOTION_WEIGHT * motion, (0, 1, 1)) + 1
    return np.asarray((pull / pull.max(axis=(1, 2), keepdims=True)) ** _POWER)
