"""The one quality check. Screening, training, `check` and `measures` all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose

import numpy as np

from asd_vam.core.blas import one_blas_thread
from asd_vam.core.settings import Settings
from asd_vam.gaze.crowd import MOMENT_MS, Crowd
from asd_vam.gaze.gaze import TYPICAL_FIXATION_MS, Gaze, gaze_of
from asd_vam.gaze.points import Points
from asd_vam.quality.blind_area import find_visible_area
from asd_vam.quality.calibration import Calibration, calibrate
from asd_vam.quality.cues import CUE_BLUR_DEG, Cues, cues_of
from asd_vam.quality.gates import first_reason
from asd_vam.quality.in_step import CERTAIN_Z, CLEAR_Z, better_frame, jump_z, restart_ms, step_test
from asd_vam.quality.lapses import find_lapse
from asd_vam.quality.position import PositionError, fit_position
from asd_vam.quality.quality import CohortGaze, Quality
from asd_vam.quality.timing import STEP_MS, Timing, fit_timing
from asd_vam.quality.wander import wander_deg

# What fitting the position can add to the z of a broken recording.
FITTED_Z = 1.5
_MOST_POINTS = 400


def check_quality(gaze: Gaze, crowd: Crowd, cohort: CohortGaze, settings: Settings) -> Quality:
    return judged(examine(gaze, crowd, settings), cohort, settings)


@one_blas_thread()
def examine(gaze: Gaze, crowd: Crowd, settings: Settings) -> tuple[Quality, ...]:
    """What is found in each round of showings, before any gate. A cohort's limits are learned from this."""
    return tuple(_examined(showings, crowd, settings) for showings in (gaze, *gaze.repeats))


def judged(rounds: Sequence[Quality], cohort: CohortGaze, settings: Settings) -> Quality:
    """The first round that passes the gates, or else the first."""
    gated = [replace(quality, reason=first_reason(quality, cohort, settings)) for quality in rounds]
    first, *later = [quality for quality in gated if not quality.reason] or gated[:1]
    return replace(first, repeats=tuple(later))


def by_targets(gaze: Gaze, settings: Settings) -> tuple[Gaze, Calibration | None]:
    """All that a recording says of its own error. It needs no other person."""
    calibration = calibrate(gaze, gaze.points)
    return gaze.with_points(_corrected(gaze.points, calibration, settings)), calibration


def _corrected(points: Points, calibration: Calibration | None, settings: Settings) -> Points:
    return (
        calibration.error.corrected(points) if calibration and calibration.error and settings.mends_position else points
    )


def _examined(gaze: Gaze, crowd: Crowd, settings: Settings) -> Quality:
    ratios = [placed.size_deg[0] / crowd.size_deg[placed.stimulus, 0] for placed in gaze.voting]
    if not isclose(size_ratio := float(np.median(ratios or [1])), 1, abs_tol=0.01):
        # The same gaze on the same picture must fall into the same fixations, whatever the screen.
        gaze = gaze_of(gaze.atlas, gaze.showings, gaze.fixation_filter.scaled(size_ratio))
    recorded, calibration = by_targets(gaze, settings)
    found = Quality(recorded, recorded, calibration, size_ratio=size_ratio)
    points = recorded.points.seen_at(crowd.size_deg)
    if settings.vote == "hits" or not len(seen := _watching(_coarse(points, gaze), crowd)):
        return found
    cues, raw = cues_of(crowd), gaze.points.seen_at(crowd.size_deg)
    found, on_time = _mended(found, gaze, cues, settings)
    as_recorded = step_test(seen, cues)
    before, after = (
        step_test(watching, cues) if len(watching := _watching(coarse, crowd)) else as_recorded
        for coarse in (on_time, found.position.corrected(on_time))
    )
    is_timed_by_frames = all(placed.showing.is_timed_by_frames for placed in gaze.voting)
    found = replace(
        found,
        step_z=max(before.z, after.z - FITTED_Z),
        jump_z=jump_z(_watching(raw, crowd), cues),
        information_ms=float(seen.weight_ms @ cues.information[cues.moments(seen.stimulus, seen.time_ms)]),
        likeness=_likeness(after.points, crowd),
        spread_deg=points.placed(gaze.atlas)[0].spread_deg,
        wander_deg=wander_deg(after.points, crowd),
        better_frame=better_frame(gaze, as_recorded, after.z, cues),
        restart_ms=None if is_timed_by_frames else restart_ms(as_recorded, before.z, cues),
        lapse=find_lapse(_watching(raw, crowd), found.visible.fair(after.points, cues), crowd),
    )
    lapse = found.lapse
    # As recorded, since the fits can put any gaze on something that others looked at.
    awake = seen[lapse.spares(seen.clock_ms)] if lapse else seen
    is_elsewhere = found.jump_z > CLEAR_Z and after.z < CERTAIN_Z + FITTED_Z and _likeness(awake, crowd) < 1
    if is_elsewhere:
        # In step, but somewhere else than the crowd: there is nothing to fit this gaze to, or to fall short of.
        found = replace(found, mended=recorded, timing=Timing(), position=PositionError(), lapse=None, wander_deg=0)
    if lapse is None or (is_elsewhere and not lapse.is_still):
        return found
    lapse = lapse.with_stalls(found.timing.stalls_ms, float(raw.clock_ms[-1]))
    # The lapse has pulled the fits too.
    rest = gaze.with_points(gaze.points[lapse.spares(gaze.points.clock_ms)])
    recorded, calibration = by_targets(rest, settings)
    mended = (
        recorded if is_elsewhere else _mended(Quality(recorded, recorded, calibration), rest, cues, settings)[0].mended
    )
    return replace(found, lapse=lapse, without_lapse=mended)


def _mended(found: Quality, gaze: Gaze, cues: Cues, settings: Settings) -> tuple[Quality, Points]:
    """Also gives fewer points, which are on time and corrected by the targets alone."""
    crowd, calibration, position, timing = cues.crowd, found.calibration, PositionError(), Timing()
    points = found.recorded.points.seen_at(crowd.size_deg)
    # Timing and position each need the other, so they are fitted in turn.
    for _ in range(2):
        timing = fit_timing(gaze, position.corrected(points), cues) if settings.remove_lag else timing
        if calibration and not calibration.mirror and timing.largest_lag_ms > STEP_MS:
            # After a stall, the targets were looked for at the wrong time.
            calibration = calibrate(gaze, timing.on_time(gaze.points, likeliest=True))
            points = _corrected(gaze.points, calibration, settings).seen_at(crowd.size_deg)
        on_time = timing.on_time(points, likeliest=True)
        visible = find_visible_area(gaze, on_time, cues)
        on_time = _coarse(on_time, gaze)
        if settings.recentre:
            checks_ms = calibration.error.knots_ms if calibration and calibration.error else None
            position = fit_position(visible.fair(crowd.seen(on_time), cues), cues, checks_ms)
        # The timing's maps are too blurred to notice a smaller correction.
        errors_deg = np.hypot(*position.at(on_time.position_deg, on_time.clock_ms).T)
        if not timing.paths or errors_deg.sum() <= CUE_BLUR_DEG * len(errors_deg):
            break
    # Saccades are left out, and take long with a tracker that smooths. Restless gaze must not weigh less for that.
    mended = gaze.with_points(
        visible.fair(timing.on_time(position.corrected(points.bridged(TYPICAL_FIXATION_MS))), cues)
    )
    return replace(
        found, mended=mended, calibration=calibration, timing=timing, position=position, visible=visible
    ), on_time


def _likeness(points: Points, crowd: Crowd) -> float:
    free = points[crowd.atlas.is_free_viewing(points.stimulus, points.time_ms)]
    return float(np.average(crowd.likeness(free)[0], weights=free.weight_ms)) if len(free) else 0


def _coarse(points: Points, gaze: Gaze) -> Points:
    """Fewer points, for speed. The step follows from the stimuli alone, so a lost sample changes only its own point."""
    return points.in_steps(max(MOMENT_MS, gaze.shown_ms / _MOST_POINTS // MOMENT_MS * MOMENT_MS))


def _watching(points: Points, crowd: Crowd) -> Points:
    return crowd.seen(points[points.on_stimulus])
