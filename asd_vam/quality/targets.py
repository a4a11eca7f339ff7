"""Where the gaze rested while each target was shown, if the person looked at it at all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from asd_vam.core.records import Floats
from asd_vam.gaze.crowd import MOMENT_MS
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.gaze.showings import PlacedShowing
from asd_vam.quality.cues import lag_grid
from asd_vam.recordings.checks import REACH_DEG, error_deg, resting_points
from asd_vam.recordings.recording import Showing

MIRRORS = {"left_right": (-1, 1), "upside_down": (1, -1), "turned": (-1, -1)}
# A video that starts farther than this from its mark gets no result.
LATEST_ONSET_MS = 1300
# The eyes may still be on their way for this long, and stay about as long after the target has gone.
TRAVEL_MS = 250
# A look is gaze that stays within this radius for this long.
REST_DEG, REST_MS = 1, 150


@dataclass(frozen=True)
class Look:
    """One target that was looked at. Places are in degrees from the stimulus's centre."""

    clock_ms: float
    target_deg: tuple[float, float]
    gaze_deg: tuple[float, float]


def targets_shown(gaze: Gaze) -> int:
    in_stimuli = sum(
        target.start_ms < placed.shown_ms for placed in gaze.showings for target in placed.timeline.targets
    )
    return in_stimuli + sum(len(check.targets) for check, _, _ in _live_checks(gaze))


def looks_at_targets(gaze: Gaze, points: Points, mirror: tuple[int, int] = (1, 1)) -> list[Look]:
    """In the order of time: at the stimuli's targets, and at those of a live recording's own checks."""
    if mirror != (1, 1):
        (x,), (y,) = gaze.reframed(points, np.array([mirror], float), np.array([0.5]))
        points = replace(points, x=x, y=y)
    looks = [look for check in _live_checks(gaze) for look in _looks_in_check(*check, mirror)]
    ends_ms = np.append(gaze.began_ms[1:], np.inf)
    for placed, began_ms, end_ms in zip(gaze.showings, gaze.began_ms, ends_ms, strict=True):
        if placed.timeline.targets:
            during = (points.stimulus == placed.stimulus) & (points.clock_ms >= began_ms) & (points.clock_ms < end_ms)
            looks += _looks(placed, points[during]) if during.any() else []
    return sorted(looks, key=lambda look: look.clock_ms)


def _live_checks(gaze: Gaze) -> Iterator[tuple[Showing, PlacedShowing, float]]:
    """Those of the recordings that count, each with the showing next to it and that moment on the points' clock."""
    for recording in gaze.recordings:
        numbers = [number for number, placed in enumerate(gaze.showings) if placed.recording is recording]
        first, last = gaze.showings[numbers[0]], gaze.showings[numbers[-1]]
        if recording.opening_check:
            yield recording.opening_check, first, float(gaze.began_ms[numbers[0]])
        if recording.closing_check:
            yield recording.closing_check, last, float(gaze.began_ms[numbers[-1]]) + last.shown_ms


def _looks_in_check(check: Showing, beside: PlacedShowing, clock_ms: float, mirror: tuple[int, int]) -> Iterator[Look]:
    """The operator saw each look, so there is no lag to find."""
    screen, (left, top, width, height) = beside.screen, beside.area
    for target, rested in resting_points(check, screen):
        gaze = rested and (0.5 + (rested[0] - 0.5) * mirror[0], 0.5 + (rested[1] - 0.5) * mirror[1])
        if error_deg(target, gaze, screen) is not None:
            places_px = np.array([target, gaze]) * (screen.width_px, screen.height_px)
            target_deg, gaze_deg = ((places_px - (left + width / 2, top + height / 2)) / screen.px_per_degree).tolist()
            yield Look(clock_ms, tuple(target_deg), tuple(gaze_deg))


def _looks(placed: PlacedShowing, points: Points) -> list[Look]:
    timeline = placed.timeline
    points = points.in_steps(REST_MS / 3)
    points = points[np.argsort(points.time_ms, kind="stable")]
    time_ms, position_deg = points.time_ms + timeline.reaction_ms, points.position_deg
    targets_deg = (placed.targets_xy - 0.5) * placed.size_deg
    spans_ms = np.array([(target.start_ms, target.end_ms) for target in timeline.targets])
    apart_deg = cdist(targets_deg, position_deg)
    nearness_ms = np.exp(-0.5 * (2 * apart_deg / REACH_DEG) ** 2) * points.weight_ms
    lag_ms = 0 if placed.showing.is_timed_by_frames else _lag_ms(time_ms, nearness_ms, spans_ms + TRAVEL_MS)
    looks = []
    for target_deg, (start_ms, end_ms), near_ms in zip(targets_deg, spans_ms, nearness_ms, strict=True):
        during = np.flatnonzero((time_ms >= start_ms + TRAVEL_MS + lag_ms) & (time_ms < end_ms + lag_ms))
        if not len(during):
            continue
        seeds = during[:: len(during) // 200 + 1]
        together = cdist(position_deg[seeds], position_deg[during]) < REST_DEG
        resting = during[together[(together @ near_ms[during]).argmax()]]
        gaze_deg = np.average(position_deg[resting], axis=0, weights=points.weight_ms[resting])
        if points.weight_ms[resting].sum() >= REST_MS and np.linalg.norm(gaze_deg - target_deg) < REACH_DEG:
            clock_ms = float(points.clock_ms[resting].mean())
            looks.append(Look(clock_ms, tuple(target_deg.tolist()), tuple(gaze_deg.tolist())))
    return looks


def _lag_ms(time_ms: Floats, nearness_ms: Floats, spans_ms: Floats) -> float:
    """The shift that puts the most gaze near its target; of nearly equal ones, the smallest.

    The timing model cannot be asked: the crowd that it needs is made of gaze that the targets have corrected.
    """
    lags_ms = lag_grid(LATEST_ONSET_MS + MOMENT_MS, MOMENT_MS / 2)
    totals = np.pad(nearness_ms.cumsum(axis=1), ((0, 0), (1, 0)))
    first, last = np.searchsorted(time_ms, spans_ms.T[:, None] + lags_ms[:, None])
    near_ms = (totals[np.arange(len(totals)), last] - totals[np.arange(len(totals)), first]).sum(axis=1)
    return float(lags_ms[(near_ms - 0.1 * len(totals) * np.abs(lags_ms)).argmax()])
