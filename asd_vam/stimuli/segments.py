"""Cutting shots into segments of equal summed motion."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.records import Floats

# Ours: without a limit, a still stretch would be one vote however long it lasted.
LONGEST_SEGMENT_MS = 1000
# Ours: and every frame of a fast pan would be a vote. A share of the length asked for.
_SHORTEST_SHARE = 0.35
_BISECTIONS = 24


def split_by_motion(
    shots: Sequence[range],
    motion: Floats,
    edges_ms: Floats,
    threshold: float,
    limits_ms: tuple[float, float] = (0, np.inf),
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
            full = summed >= threshold and edges[index] - edges[start] >= limits_ms[0]
            if full or round(edges[index + 1] - edges[start]) > limits_ms[1]:
                segments.append(range(start, index))
                start, summed = index, 0.0
        segments.append(range(start, shot.stop))
    return segments


def split_to_length(shots: Sequence[range], motion: Floats, edges_ms: Floats, segment_ms: float) -> list[range]:
    """By the threshold that makes the mean segment `segment_ms` long, whatever the resolution and frame rate."""
    wanted = max(1, round(sum(edges_ms[shot.stop] - edges_ms[shot.start] for shot in shots) / segment_ms))
    limits_ms = _SHORTEST_SHARE * segment_ms, LONGEST_SEGMENT_MS
    low, high = 0.0, float(motion.sum()) + 1
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if len(split_by_motion(shots, motion, edges_ms, middle, limits_ms)) > wanted:
            low = middle
        else:
            high = middle
    return split_by_motion(shots, motion, edges_ms, high, limits_ms)
