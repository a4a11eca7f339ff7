"""Find what went wrong in a recording, and mend what the rule allows. The gates then judge what was found."""

from dataclasses import replace

import numpy as np

from asd_vam.gaze.crowd import Crowd
from asd_vam.gaze.gaze import TYPICAL_FIXATION_MS, Gaze
from asd_vam.gaze.points import Points
from asd_vam.scoring.alignment import align
from asd_vam.scoring.calibration import Calibration, calibrate
from asd_vam.scoring.cues import Cues, cues_of
from asd_vam.scoring.distortion import Distortion, find_distortion
from asd_vam.scoring.frames import better_frame
from asd_vam.scoring.lapses import find_lapse, restart_ms
from asd_vam.scoring.playback import Playback, find_playback
from asd_vam.scoring.records import Repair, Repaired
from asd_vam.scoring.step import Step, jump_z, step_of


def by_targets(gaze: Gaze, repair: Repair) -> tuple[Gaze, Calibration | None]:
    """All that a recording says of its own error. It needs no other person."""
    calibration = calibrate(gaze, gaze.points, repair.calibration)
    if calibration and repair.mends_offset:
        return gaze.with_points(calibration.corrected(gaze.points)), calibration
    return gaze, calibration


def repaired(gaze: Gaze, crowd: Crowd, repair: Repair) -> Repaired:
    whole = _repaired(gaze, crowd, repair)
    lapse = whole.lapse
    if lapse is None or lapse.severity < repair.lapses.least_severity or whole.restart_ms is not None:
        return whole
    rest = lapse.left_out_of(gaze)
    return replace(_repaired(rest, crowd, repair), recorded=whole.recorded, lapse=lapse, with_lapse=whole)


def _repaired(gaze: Gaze, crowd: Crowd, repair: Repair) -> Repaired:
    recorded, calibration = by_targets(gaze, repair)
    found = Repaired(recorded, recorded, calibration)
    if not repair.examines or not len(seen := _watching(recorded.points, crowd)):
        return found
    cues, test = cues_of(crowd, repair.step.tables), repair.step
    # With neither scene preferred, or a stall could turn one preference into the other.
    step = step_of(seen, cues, test, either_scene=False)
    playback = find_playback(step, cues, test, repair.playback)
    timed, undone_z = gaze.points, 0.0
    if playback != Playback():
        undone = playback.undone(gaze.points, gaze.atlas, repair.playback)
        calibration = calibrate(gaze, undone, repair.calibration)
        if not len(seen := _watching(calibration.corrected(undone) if calibration else undone, crowd)):
            return found
        timed = undone if repair.mends_playback else timed
        undone_z = step_of(seen, cues, test, either_scene=False).z
    # Where shots come in a rhythm, the gaze after a stall also meets the opening.
    began_again_ms = restart_ms(step, cues, repair.lapses, rival_z=undone_z)
    if playback != Playback() or cues.scene is not None:
        step = step_of(seen, cues, test)
    found = _in_place(replace(found, calibration=calibration, playback=playback, step_z=step.z), timed, crowd, repair)
    if repair.noise_pull and repair.mends_offset:
        found = replace(found, mended=_less_noise(found.mended, crowd, repair.noise_pull))
    return _examined(replace(found, restart_ms=began_again_ms), seen, step, cues, repair)


def _examined(found: Repaired, seen: Points, step: Step, cues: Cues, repair: Repair) -> Repaired:
    """With all that the gates ask about. `seen` and `step` are of the gaze before its place was fitted."""
    test, crowd = repair.step, cues.crowd
    mended = _watching(found.mended.points, crowd)
    after = step_of(mended, cues, test) if len(mended) else step
    voting = after.points[crowd.atlas.can_vote(after.points.stimulus, after.points.time_ms)]
    frame, frame_z = better_frame(found.recorded, step, after.z, cues, test)
    found = replace(
        found,
        telling_ms=float(seen.weight_ms @ cues.telling[cues.moments(seen.stimulus, seen.time_ms)]),
        jump_z=jump_z(seen, cues, test),
        step_z=max(step.z, after.z - repair.fitted_z),
        likeness=float(crowd.likeness(voting).mean()) if len(mended) and len(voting) else 0,
        frame=frame,
        frame_z=frame_z,
        lapse=find_lapse(after, cues, test, repair.lapses),
    )
    is_chance_fit = after.z < test.clear_z + repair.fitted_z and found.likeness < repair.chance_likeness
    if is_chance_fit and found.jump_z > test.clear_jump_z and repair.mends_distortion and not found.by_targets:
        # In step, but somewhere else than the crowd: there is nothing to fit this gaze to.
        return replace(found, mended=found.recorded, playback=Playback(), lag_ms=0, distortion=Distortion())
    return found


def _less_noise(gaze: Gaze, crowd: Crowd, pull: float) -> Gaze:
    """The noise left in a fixation's mean spreads gaze off what it rested on, which would read as looking less at it.

    Tweedie's formula takes that spread back: a step up the crowd's map, as long as the noise's variance. Without
    noise, nothing moves.
    """
    points = gaze.points
    if not len(points):
        return gaze
    fixation_ms = np.bincount(points.fixation, points.weight_ms)[points.fixation]
    variance_deg2 = np.minimum(
        gaze.signal.fixation_noise_deg**2 * TYPICAL_FIXATION_MS / fixation_ms, gaze.signal.noise_deg**2
    )
    moment = crowd.atlas.nearest_segment(points.stimulus, points.time_ms)
    _, slopes = crowd.atlas.with_slopes(crowd.log_density, moment, points.x, points.y)
    return gaze.with_points(points.less((-pull * variance_deg2 * slopes / (points.width_deg, points.height_deg)).T))


def _watching(points: Points, crowd: Crowd) -> Points:
    return crowd.seen(points[points.on_stimulus])


def _in_place(found: Repaired, points: Points, crowd: Crowd, repair: Repair) -> Repaired:
    """With the lag and the errors of place taken out: by the targets where there are enough, and else by the crowd."""
    gaze, calibration = found.recorded, found.calibration
    if calibration and calibration.is_enough and repair.mends_offset:
        points = calibration.corrected(points)
        arrival_ms = calibration.arrival_ms(repair.calibration.needed_arrivals)
        if arrival_ms is None or repair.usual_arrival_ms is None or not repair.mends_lag:
            lag_ms = align(crowd.seen(points), crowd, repair.alignment, offset=False, lag=repair.mends_lag)[1]
        else:
            lag_ms = arrival_ms - repair.usual_arrival_ms
        on_time = points.earlier(lag_ms, gaze.atlas)
        seen = _watching(on_time, crowd)
        # The head may have moved where no check could see it. Only then is the measured error given up.
        left = find_distortion(seen, crowd, (0, 0), repair.distortion, gain=False) if len(seen) else Distortion()
        if left.evidence < repair.outliving_evidence or (found.step_z or 0) < repair.step.clear_z + repair.fitted_z:
            return replace(found, mended=gaze.with_points(on_time), lag_ms=lag_ms, by_targets=True)
    offset_deg, lag_ms = align(
        crowd.seen(points), crowd, repair.alignment, offset=repair.mends_offset, lag=repair.mends_lag
    )
    points, distortion = points.earlier(lag_ms, gaze.atlas), Distortion(offset_deg)
    seen = crowd.seen(points[points.less(offset_deg).on_stimulus])
    if repair.mends_offset and len(seen) and np.hypot(*offset_deg) <= repair.alignment.search_deg:
        distortion = find_distortion(seen, crowd, offset_deg, repair.distortion, gain=True)
    if repair.mends_distortion:
        points = points.less(distortion.error_deg(points))
    else:
        points, distortion = points.less(offset_deg), replace(distortion, offset_deg=offset_deg)
    return replace(found, mended=gaze.with_points(points), lag_ms=lag_ms, distortion=distortion)
