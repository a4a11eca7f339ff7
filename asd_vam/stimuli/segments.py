"""Cutting shots into segments of equal summed motion."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.records import Floats

# Ours: without a limit, a still stretch would be one vote however long it lasted.
LONGEST_SEGMENT_MS = 1000
_BISECTIONS = 24


def split_by_motion(
    shots: Sequence[range], motion: Floats, edges_ms: Floats, threshold: float, longest_ms: float = np.inf
) -> list[range]:
    """The thesis's rule: the frame at which the summed motion reaches `threshold` opens the next segment.

    `edges_ms` holds every frame's start, and then the last frame's end.
    """
    steps, edges = motion.tolist(), edges_ms.tolist()
    segments = []
    for shot in shots:
        start, summed = shot.start, 0.0
        for index in shot[1:]:
            summed += steps[index]
            if summed >= threshold or round(edges[index + 1] - edges[start]) > longest_ms:
                segments.append(range(start, index))
                start, summed = index, 0.0
        segments.append(range(start, shot.stop))
    return segments


def split_to_length(shots: Sequence[range], motion: Floats, edges_ms: Floats, segment_ms: float) -> list[range]:
    """By the threshold that makes the mean segment `segment_ms` long, whatever the resolution and frame rate."""
    wanted = max(1, round(sum(edges_ms[shot.stop] - edges_ms[shot.start] for shot in shots) / segment_ms))
    low, high = 0.0, float(motion.sum()) + 1
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if len(split_by_motion(shots, motion, edges_ms, middle, LONGEST_SEGMENT_MS)) > wanted:
            low = middle
        else:
            high = middle
    return split_by_motion(shots, motion, edges_ms, high, LONGEST_SEGMENT_MS)
