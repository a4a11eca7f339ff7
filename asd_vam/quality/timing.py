"""The model of timing: how far the gaze runs behind the video, moment by moment.

It is a hidden Markov model over the video's own time, and its state is the lag. A late start, a stall, a skip and a
wrong speed are all paths of that lag. No path is chosen: each point counts at every lag, by that lag's probability.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asd_vam.core.records import Floats, Integers
from asd_vam.gaze.crowd import MOMENT_MS
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.quality.cues import Cues, cue_cells, lag_grid

# Neighbouring samples are alike, so a second of gaze counts as this many independent looks.
LOOKS_PER_S = 3.5
# The lag is constant within a step, and is as fine as the crowd's moments. A long video has longer steps.
STEP_MS = 500
LONGEST_LAG_MS = 6000
LARGEST_SPEED_ERROR = 0.12
ORDINARY_LAG_MS = 150
# In each step: the chance that the lag drifts by one moment, and that the video stalls. A skip is as rare as two.
DRIFT_CHANCE, STALL_CHANCE = 0.01, 4e-3
WRONG_SPEED_CHANCE = 0.02
# In any step the person may look at something else. That is no reason to look for another lag.
ELSEWHERE_CHANCE = 0.3
_NEGLIGIBLE_CHANCE = 0.05
_MOST_STEPS, _TICKS_READ, _REACH = 100, STEP_MS // MOMENT_MS, LONGEST_LAG_MS // MOMENT_MS


@dataclass(frozen=True, eq=False)
class LagPath:
    """Of one showing of a video."""

    stimulus: int
    began_ms: float
    """On the points' clock."""
    step_ms: float
    lags_ms: Floats
    chances: Floats
    """(step, lag)"""
    slowness: float
    """The likeliest speed: the lag grows by this share of the time played. Negative for a video that ran fast."""

    @cached_property
    def median_ms(self) -> Floats:
        """(step,)"""
        return np.asarray(self.lags_ms[(self.chances.cumsum(axis=1) < 0.5).sum(axis=1).clip(max=len(self.lags_ms) - 1)])

    @cached_property
    def likeliest_ms(self) -> Floats:
        """(step,): the mean of the lags near the median, which unlike the median does not leap."""
        near = self.chances * (np.abs(self.lags_ms - self.median_ms[:, None]) < STEP_MS)
        return np.asarray(near @ self.lags_ms / near.sum(axis=1))

    def stalls_ms(self) -> Iterator[tuple[float, float]]:
        """When, on the points' clock, and for how long; negative where the video skipped ahead."""
        path_ms = self.median_ms
        jumps_ms = np.diff(path_ms)
        for step in np.flatnonzero(np.abs(jumps_ms - self.slowness * self.step_ms) > 2.5 * MOMENT_MS).tolist():
            yield self.began_ms + (step + 1) * self.step_ms + float(path_ms[step]), float(jumps_ms[step])


@dataclass(frozen=True, eq=False)
class Timing:
    """Without paths, the gaze is taken to be on time."""

    paths: tuple[LagPath, ...] = ()

    @property
    def lag_ms(self) -> float:
        """At the start; the median over the videos."""
        return float(np.median([path.chances[0] @ path.lags_ms for path in self.paths] or [0]))

    @property
    def steady_lag_ms(self) -> float:
        """The size of the lag at the start, or over most of the time if that is less."""
        return min(abs(self.lag_ms), abs(float(np.median(self._medians_ms))))

    @property
    def largest_lag_ms(self) -> float:
        return float(np.abs(self._medians_ms).max())

    @property
    def slowness(self) -> float:
        return max((path.slowness for path in self.paths), key=abs, default=0.0)

    @property
    def stalls_ms(self) -> list[tuple[float, float]]:
        return [stall for path in self.paths for stall in path.stalls_ms()]

    @property
    def _medians_ms(self) -> Floats:
        return np.concatenate([path.median_ms for path in self.paths] or [np.zeros(1)])

    def on_time(self, points: Points, *, likeliest: bool = False) -> Points:
        """Each point once for every lag that it may have, weighed by its chance. Gaze during a stall is left out.

        With `likeliest`, each point is given once, at its likeliest lag.
        """
        if not self.paths:
            return points
        untimed = np.flatnonzero(~np.isin(points.stimulus, [path.stimulus for path in self.paths]))
        found = [_copies(points, path, likeliest) for path in self.paths]
        found.append((untimed, np.zeros(len(untimed)), np.ones(len(untimed))))
        rows, lag_ms, chance = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(rows, kind="stable")
        copies = points[rows[order]]
        return replace(copies, time_ms=copies.time_ms - lag_ms[order], weight_ms=copies.weight_ms * chance[order])


def _copies(points: Points, path: LagPath, likeliest: bool) -> tuple[Integers, Floats, Floats]:
    """For each copy of a point: its row, its lag and its chance."""
    if likeliest:
        step, chance, lag_ms = np.arange(len(path.chances)), np.ones(len(path.chances)), path.likeliest_ms
    else:
        chances = np.maximum(path.chances - _NEGLIGIBLE_CHANCE * path.chances.max(axis=1, keepdims=True), 0)
        step, state = np.nonzero(chances)
        chance, lag_ms = chances[step, state] / chances.sum(axis=1)[step], path.lags_ms[state]
    rows = np.flatnonzero(points.stimulus == path.stimulus)
    first, last = np.searchsorted(points.time_ms[rows], np.array([step, step + 1]) * path.step_ms + lag_ms)
    counts = last - first
    copied = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
    return rows[copied], np.repeat(lag_ms, counts), np.repeat(chance, counts)


def fit_timing(gaze: Gaze, points: Points, cues: Cues) -> Timing:
    """From these points of a person's gaze, whose position is already corrected as far as it is known."""
    watching = points[points.on_stimulus]
    return Timing(
        tuple(
            _lag_path(watching[watching.stimulus == placed.stimulus], placed.stimulus, float(began_ms), cues)
            for placed, began_ms in zip(gaze.showings, gaze.began_ms, strict=True)
            if placed.timeline.is_moving and placed.timeline.votes and not placed.showing.is_timed_by_frames
        )
    )


def _lag_path(points: Points, stimulus: int, began_ms: float, cues: Cues) -> LagPath:
    ticks = cues.crowd.atlas.timelines[stimulus].duration_ms / MOMENT_MS
    ticks_per_step = max(_TICKS_READ, ceil(ticks / _MOST_STEPS))
    steps = ceil(ticks / ticks_per_step)
    slopes = lag_grid(LARGEST_SPEED_ERROR, max(2 / ticks, LARGEST_SPEED_ERROR / _MOST_STEPS))
    # (slope, step): by how many moments a wrong speed has moved the lag.
    shifts = np.round(slopes[:, None] * (np.arange(steps) + 0.5) * ticks_per_step).astype(int)
    reach = _REACH + int(shifts.max())
    log_likelihood = _log_likelihoods(points, stimulus, steps, ticks_per_step, reach, cues)
    start, _ = _prior()

    def window(shifts: Integers, reach_used: int) -> Floats:
        """(..., step, lag): the lags around a line of each slope."""
        windows = sliding_window_view(log_likelihood, 2 * reach_used + 1, axis=1)
        return np.asarray(windows[np.arange(steps), shifts + reach - reach_used])

    # Only the best of the wrong speeds is followed through the whole model, beside the right speed.
    near = _REACH // 4
    along_lines = window(shifts, near).sum(axis=1) + np.log(start[_REACH - near : _REACH + near + 1])
    by_slope = np.logaddexp.reduce(along_lines, axis=1)
    best = int(by_slope.argmax())
    lines = shifts[[len(slopes) // 2, best]]
    chances, log_evidence = _forward_backward(window(lines, _REACH))
    log_evidence[1] += np.log(WRONG_SPEED_CHANCE / len(slopes)) + np.logaddexp.reduce(by_slope) - by_slope[best]
    shares = np.exp(log_evidence - np.logaddexp.reduce(log_evidence))
    mixed = np.zeros(log_likelihood.shape)
    for share, line, along_line in zip(shares, lines, chances, strict=True):
        mixed[np.arange(steps)[:, None], line[:, None] + reach + np.arange(-_REACH, _REACH + 1)] += share * along_line
    slowness = float(slopes[best]) if shares[1] > 0.5 else 0.0
    return LagPath(stimulus, began_ms, ticks_per_step * MOMENT_MS, lag_grid(reach * MOMENT_MS), mixed, slowness)


def _log_likelihoods(points: Points, stimulus: int, steps: int, ticks_per_step: int, reach: int, cues: Cues) -> Floats:
    """(step of the video, lag): how well the gaze that came this much later fits the crowd."""
    ticks = steps * ticks_per_step
    tick = np.floor(points.time_ms / MOMENT_MS).astype(int) + reach
    tick, size = tick.clip(0, ticks + 2 * reach), ticks + 2 * reach + 1
    gaze_ms = np.bincount(tick, points.weight_ms, size)[:-1]
    x, y = (np.bincount(tick, axis * points.weight_ms, size)[:-1] / np.maximum(gaze_ms, 1e-9) for axis in points.xy)
    looks = (gaze_ms * LOOKS_PER_S / 1000 * ticks_per_step / _TICKS_READ).astype(np.float32)
    # A long video has evidence to spare, so only some ticks of each step are read.
    read = ((np.arange(steps * _TICKS_READ) + 0.5) * ticks_per_step / _TICKS_READ).astype(int)
    cells, looks = (sliding_window_view(row, 2 * reach + 1)[read] for row in (cue_cells(x, y), looks))
    values = cues.look_up(cues.moments(stimulus, (read + 0.5) * MOMENT_MS)[:, None], cells)
    following = ((values - cues.by_chance.take(cells)) * looks).reshape(steps, _TICKS_READ, -1).sum(axis=1)
    return np.asarray(np.log((1 - ELSEWHERE_CHANCE) * np.exp(np.minimum(following, 80)) + ELSEWHERE_CHANCE))


@cache
def _prior() -> tuple[Floats, Floats]:
    """The chance of each first lag, which has heavy tails, and (from, to) that of each change."""
    lags_ms = lag_grid(LONGEST_LAG_MS)
    start = (1 + (lags_ms / ORDINARY_LAG_MS) ** 2 / 2) ** -1.5
    change = np.round((lags_ms - lags_ms[:, None]) / MOMENT_MS)
    # Short stalls are more common than long ones.
    jumps = np.where(change > 0, STALL_CHANCE, STALL_CHANCE**2) / np.maximum(np.abs(change), 1) / np.log(_REACH)
    transitions = np.select([change == 0, np.abs(change) == 1], [1 - DRIFT_CHANCE, DRIFT_CHANCE / 2], jumps)
    return start / start.sum(), transitions


def _forward_backward(log_likelihood: Floats) -> tuple[Floats, Floats]:
    """From (model, step, lag): the chance of each lag at each step, and each model's log evidence."""
    start, transitions = _prior()
    # One row at a time is much the faster way to multiply.
    likelihood = np.exp(log_likelihood.swapaxes(0, 1), dtype=float)[:, :, None]
    forward, backward = np.empty_like(likelihood), np.ones_like(likelihood)
    totals, expected = np.empty((*likelihood.shape[:3], 1)), start
    for seen, joint, total in zip(likelihood, forward, totals, strict=True):
        np.multiply(expected, seen, out=joint)
        joint /= np.add.reduce(joint, -1, out=total, keepdims=True)
        expected = joint @ transitions
    scaled = likelihood / totals
    for step in range(len(likelihood) - 1, 0, -1):
        np.matmul(backward[step] * scaled[step], transitions.T, out=backward[step - 1])
    return (forward * backward)[:, :, 0].swapaxes(0, 1), np.log(totals).sum(axis=(0, 2, 3))
