"""A tracker's true rate, and the rows that an export left out where gaze was lost."""

from typing import NamedTuple

import numpy as np

from asd_vam.core.records import Flags, Floats, Integers

# Clocks that Windows advances stamp a steady tracker with steps of one and two ticks. No tracker runs at 64 Hz.
_WINDOWS_TICK_MS = 15.625
# On an uneven clock, such as a webcam's, only a step of this many usual ones shows that rows are missing.
_UNEVEN_STEPS = 3
# A row that is stamped late is followed by up to this many that catch up.
_CATCHING_UP_ROWS = 4
_MOST_ROWS_ADDED = 5_000_000
_LONGEST_FILL_MS = 60_000


class Beat(NamedTuple):
    interval: float
    """The mean step outside gaps. The median would read 300 Hz in whole ms as 333 Hz."""
    longest_step: float
    """A longer step has lost rows in it."""


def beat_of(time: Floats, is_valid: Flags | None = None) -> Beat | None:
    """In the unit of `time`. It rests on the shortest usual step, since most steps can span rows that were left out."""
    steps = every_step = np.diff(time)
    # SMI trackers write rows more slowly while gaze is lost.
    if is_valid is not None and (steps[is_tracked := is_valid[1:] & is_valid[:-1]] > 0).any():
        steps = steps[is_tracked]
    steps = np.sort(steps[steps >= 0])
    if not steps.any():
        return None

    def count(low: float | Floats, high: float | Floats) -> Integers:
        return np.asarray(np.searchsorted(steps, high, "right") - np.searchsorted(steps, low))

    def mean(low: float, high: float) -> float:
        return float(every_step[(every_step >= low) & (every_step <= high)].mean())

    candidates = np.quantile(steps[steps > 0], np.linspace(0, 1, 101), method="lower")
    alike = count(candidates / 1.25, candidates * 1.25)
    interval = shortest = float(candidates[(alike >= 0.4 * alike.max()).argmax()])
    # In whole milliseconds, 600 Hz steps 2, 2, 1 and 1200 Hz 1 or 0. Lost rows at 1000 Hz give fewer twos than ones.
    if shortest in (1, 2) and count(1, 1) < count(2, 2) < 3 * count(1, 1):
        return Beat(mean(0, 2), 2.5)
    if shortest == 1:
        return Beat(mean(0, 1), 1.5)
    for _ in range(3):
        interval = mean(interval / 2, 1.5 * interval)
    is_even = count(1.8 * interval, 2.2 * interval) >= count(1.3 * interval, 1.7 * interval)
    if is_even and abs(interval / _WINDOWS_TICK_MS - 1) > 0.01:
        return Beat(interval, 1.5 * interval)
    interval = mean(0, 1.6 * min(float(np.median(steps[steps > 0])), 1.5 * interval))
    return Beat(interval, _UNEVEN_STEPS * interval)


def sample_interval(time: Floats, is_valid: Flags | None = None) -> float | None:
    beat = beat_of(time, is_valid)
    return beat.interval if beat else None


def left_out_rows(time_ms: Floats, beat: Beat) -> tuple[Integers, Floats]:
    """For each row that the tracker's beat calls for and the export lacks: the row that it precedes, and its time."""
    steps = np.diff(time_ms)
    gaps = np.flatnonzero(steps > beat.longest_step)
    # Above 500 Hz, short steps come from rounding to whole milliseconds.
    if beat.interval > 2:
        caught_up = np.where(steps < beat.interval / 2, beat.interval - steps, 0)
        after = np.pad(caught_up, (0, _CATCHING_UP_ROWS))[gaps[:, None] + np.arange(1, _CATCHING_UP_ROWS + 1)]
        gaps = gaps[steps[gaps] - (after * (after > 0).cumprod(axis=1)).sum(axis=1) > beat.longest_step]
    beats = (steps[gaps] / beat.interval).round().clip(min=2)
    most = max(1, min(_LONGEST_FILL_MS / beat.interval, _MOST_ROWS_ADDED / max(1, len(gaps))))
    added = np.minimum(beats - 1, most).astype(int)
    place = np.arange(added.sum()) - np.repeat(added.cumsum() - added, added) + 1
    return np.repeat(gaps + 1, added), np.repeat(time_ms[gaps], added) + place * beat.interval
