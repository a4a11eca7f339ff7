"""Find what went wrong in a recording, and mend what the rule allows. The gates then judge what was found."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from asd_vam.core.records import Record
from asd_vam.maps.crowd import Crowd
from asd_vam.maps.fixations import FixationFilter
from asd_vam.maps.gaze import TYPICAL_FIXATION_MS, Gaze
from asd_vam.maps.points import Points
from asd_vam.scoring.alignment import AlignmentSearch, align
from asd_vam.scoring.calibration import Calibration, CalibrationFit, calibrate
from asd_vam.scoring.cues import cues_of
from asd_vam.scoring.distortion import Distortion, DistortionSearch, find_distortion
from asd_vam.scoring.frames import better_frame
from asd_vam.scoring.lapses import Lapse, LapseSearch, find_lapse, restart_ms
from asd_vam.scoring.playback import Playback, PlaybackSearch, find_playback
from asd_vam.scoring.step import StepTest, jump_z, step_of


class Repair(Record):
    """What a rule mends, and every constant of the search for it."""

    fixations: FixationFilter = FixationFilter()
    examines: bool = True
    """False under the published vote, which takes gaze as it is."""
    mends_offset: bool = True
    mends_distortion: bool = True
    mends_lag: bool = True
    mends_playback: bool = True
    mends_lapses: bool = True
    """Else a lapse stays in the score, and only a label that depends on it is withheld."""
    usual_arrival_ms: float | None = None
    """How long the cohort's eyes took to reach a target in the video. A person's lag is counted from it."""
    fitted_z: float = 1.5
    """What fitting the place of gaze can add to the z of a broken recording."""
    chance_likeness: float = 1
    """Gaze that is no more like the crowd's than this even when fitted, and not clearly in step, met it by chance."""
    noise_pull: float = 1
    """See `_less_noise`."""
    outliving_evidence: float = 2
    """How clear a change of the error must be to overrule the targets. A child may just turn from eyes to mouth."""
    calibration: CalibrationFit = CalibrationFit()
    step: StepTest = StepTest()
    playback: PlaybackSearch = PlaybackSearch()
    alignment: AlignmentSearch = AlignmentSearch()
    distortion: DistortionSearch = DistortionSearch()
    lapses: LapseSearch = LapseSearch()


@dataclass(frozen=True, eq=False)
class Repaired:
    recorded: Gaze
    """Corrected by its targets alone. Whatever is shown as a fact about the person comes from this."""
    mended: Gaze
    """Also fitted to the crowd. The score comes from this."""
    calibration: Calibration | None = None
    by_targets: bool = False
    """The targets' correction stands, with no fit of place to the crowd."""
    playback: Playback = field(default_factory=Playback)
    lag_ms: float = 0
    distortion: Distortion = field(default_factory=Distortion)
    telling_ms: float = 0
    """The time with gaze, each moment weighed by how much timing it can show."""
    jump_z: float = 0
    step_z: float | None = None
    """How clearly the gaze is in step with the stimulus. None where no crowd saw what this person saw."""
    likeness: float = 0
    """The mean log-likelihood of the mended gaze under the crowd's maps; 0 for uniform."""
    frame: str = ""
    frame_z: float = 0
    """How much better in step the gaze is in that other frame."""
    restart_ms: float | None = None
    lapse: Lapse | None = None
    with_lapse: Self | None = None
    """Where the lapse was bad enough to be left out: the same recording with it left in."""

    @property
    def steady_lag_ms(self) -> float:
        """The size of the lag at the start, or over most of the time if that is less."""
        delay_ms = self.playback.delay_ms(self.recorded.points, self.recorded.atlas)
        return min(abs(self.lag_ms), abs(self.lag_ms + float(np.median(delay_ms)))) if len(delay_ms) else 0


def by_targets(gaze: Gaze, repair: Repair) -> tuple[Gaze, Calibration | None]:
    """All that a recording says of its own error. It needs no other person."""
    calibration = calibrate(gaze, gaze.points, repair.calibration)
    return gaze.with_points(
        calibration.corrected(gaze.points)
    ) if calibration and repair.mends_offset else gaze, calibration


def repaired(gaze: Gaze, crowd: Crowd, repair: Repair) -> Repaired:
    whole = _repaired(gaze, crowd, repair)
    lapse, clock_ms = whole.lapse, gaze.points.clock_ms
    if lapse is None or lapse.severity < repair.lapses.least_severity or whole.restart_ms is not None:
        return whole
    rest = gaze.with_points(gaze.points[(clock_ms < lapse.start_ms) | (clock_ms > lapse.end_ms)])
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
    began_again_ms, timed = restart_ms(step, cues, repair.lapses), gaze.points
    if playback != Playback():
        undone = playback.undone(gaze.points, gaze.atlas, repair.playback)
        calibration = calibrate(gaze, undone, repair.calibration)
        if not len(seen := _watching(calibration.corrected(undone) if calibration else undone, crowd)):
            return found
        timed = undone if repair.mends_playback else timed
    if playback != Playback() or cues.scene is not None:
        step = step_of(seen, cues, test)
    found = _in_place(replace(found, calibration=calibration, playback=playback, step_z=step.z), timed, crowd, repair)
    if repair.noise_pull and repair.mends_offset:
        found = replace(found, mended=_less_noise(found.mended, crowd, repair.noise_pull))
    mended = _watching(found.mended.points, crowd)
    after = step_of(mended, cues, test) if len(mended) else step
    voting = after.points[gaze.atlas.can_vote(after.points.stimulus, after.points.time_ms)]
    likeness, jumps_z = (
        float(crowd.likeness(voting).mean()) if len(mended) and len(voting) else 0,
        jump_z(seen, cues, test),
    )
    is_chance_fit = (
        after.z < test.clear_z + repair.fitted_z and likeness < repair.chance_likeness and not found.by_targets
    )
    if is_chance_fit and jumps_z > test.clear_jump_z and repair.mends_distortion:
        # In step, but somewhere else than the crowd: there is nothing to fit this gaze to.
        found = replace(found, mended=recorded, playback=Playback(), lag_ms=0, distortion=Distortion())
    frame, frame_z = better_frame(gaze, step, after.z, cues, test)
    return replace(
        found,
        telling_ms=float(seen.weight_ms @ cues.telling[cues.moments(seen.stimulus, seen.time_ms)]),
        jump_z=jumps_z,
        step_z=max(step.z, after.z - repair.fitted_z),
        likeness=likeness,
        frame=frame,
        frame_z=frame_z,
        restart_ms=began_again_ms,
        lapse=find_lapse(after, cues, test, repair.lapses),
    )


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
