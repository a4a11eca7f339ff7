"""From the times at which frames were shown to the stimulus's own time, for any sample."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asd_vam.core.records import Flags, Floats, Integers

# All ours. A frame waits up to one refresh of the screen, 17 ms; a longer delay that lasts is a stall.
_STALL_MS, _SMOOTHED_FRAMES = 20, 7
# A picture that stands still for longer than this while the video's time runs on has not shown that part.
_FROZEN_MS = 250
# Browsers count a dropped frame up to this many frames later.
_LATE_COUNT_FRAMES = 15
_LONGEST_FRAME_MS = 100


@dataclass(frozen=True, eq=False)
class Frames:
    """In the order shown. A busy browser reports only some of the frames that it shows."""

    time_ms: Floats
    media_ms: Floats
    shown: Floats
    """The player's running count, as is `dropped`."""
    dropped: Floats
    is_pause: Flags


class Stretch(NamedTuple):
    """A part of the stimulus that played steadily."""

    start_ms: float
    end_ms: float
    offset_ms: float
    """The recording's time less the stimulus's."""


def steady_stretches(frames: Frames, duration_ms: float) -> list[Stretch]:
    """In order and never overlapping: where a part was shown twice, the first time counts."""
    steps_ms = np.diff(frames.media_ms)
    frame_ms = min(float(np.median(steps_ms[steps_ms > 0])), _LONGEST_FRAME_MS) if (steps_ms > 0).any() else 0
    offsets_ms, stretches, reached_ms = frames.time_ms - frames.media_ms, list[Stretch](), 0.0
    for first, stop in pairwise(_breaks(frames, offsets_ms)):
        offset_ms, start_ms = float(np.median(offsets_ms[first:stop])), float(frames.media_ms[first])
        end_ms = min(float(frames.media_ms[stop - 1]) + frame_ms * (not frames.is_pause[stop - 1]), duration_ms)
        # A browser does not report the first few frames after a start.
        start_ms = reached_ms if start_ms - reached_ms < _FROZEN_MS else start_ms
        if stretches:
            start_ms = max(start_ms, stretches[-1].end_ms + stretches[-1].offset_ms - offset_ms)
        if end_ms > start_ms:
            stretches.append(Stretch(start_ms, end_ms, offset_ms))
            reached_ms = end_ms
    return stretches


def on_stretches(time_ms: Floats, stretches: list[Stretch]) -> tuple[Integers, Floats]:
    """Which of these sorted samples fall in a stretch, and their times on the stimulus."""
    rows = [np.arange(*np.searchsorted(time_ms, (start + offset, end + offset))) for start, end, offset in stretches]
    offsets_ms = np.repeat([offset for _, _, offset in stretches], list(map(len, rows)))
    taken = np.concatenate([np.empty(0, int), *rows])
    return taken, time_ms[taken] - offsets_ms


def _breaks(frames: Frames, offsets_ms: Floats) -> list[int]:
    """The first frame of each stretch, then the number of frames."""
    counted_soon = frames.dropped[np.minimum(np.arange(1, len(offsets_ms)) + _LATE_COUNT_FRAMES, len(offsets_ms) - 1)]
    # Without dropped frames, a long frame is the video's own.
    was_frozen = (np.diff(frames.media_ms) > _FROZEN_MS * np.diff(frames.shown).clip(min=1)) & (
        counted_soon > frames.dropped[:-1]
    )
    edges = [0, *(np.flatnonzero(frames.is_pause[:-1] | was_frozen) + 1).tolist(), len(offsets_ms)]
    breaks = []
    for first, stop in pairwise(edges):
        padded_ms = np.pad(offsets_ms[first:stop], _SMOOTHED_FRAMES // 2, "edge")
        steady_ms = np.inf
        for row, offset_ms in enumerate(np.median(sliding_window_view(padded_ms, _SMOOTHED_FRAMES), axis=1), first):
            if abs(offset_ms - steady_ms) > _STALL_MS:
                breaks.append(row)
                steady_ms = offset_ms
    return [*breaks, len(offsets_ms)]
