"""An assessment's findings on the recording itself, as the records of a result."""

import numpy as np

from asd_vam.scoring.assess import Assessment
from asd_vam.screening.result import Quality, TargetCheck, TargetLook


def quality_of(assessment: Assessment) -> Quality:
    found = assessment.found
    gaze = found.recorded
    return Quality(
        shown_ms=gaze.shown_ms,
        tracked_ms=gaze.tracked_ms,
        off_stimulus_share=assessment.measures["off_stimulus_share"],
        voting_segments=assessment.evidence.voting_segments,
        sampling_hz=gaze.sampling_hz,
        precision_deg=gaze.precision_deg,
        calibration_accuracy_deg=gaze.stated_accuracy_deg,
        offset_deg=found.distortion.offset_deg,
        lag_ms=found.lag_ms,
        corrected_by="targets" if found.by_targets else "maps" if assessment.rule.repair.mends_offset else "nothing",
        noise_deg=gaze.signal.noise_deg,
        in_step_z=None if found.step_z is None else max(found.step_z, found.jump_z),
    )


def target_check(assessment: Assessment) -> TargetCheck | None:
    """None where the model's stimuli have no targets."""
    gaze, calibration, repair = assessment.found.recorded, assessment.found.calibration, assessment.rule.repair
    if calibration is None:
        return None
    left_deg = calibration.held_out_deg
    arrival_ms = calibration.arrival_ms(repair.calibration.needed_arrivals)
    return TargetCheck(
        shown=calibration.shown,
        looks=tuple(
            TargetLook(
                time_ms=look.clock_ms,
                target_deg=look.target_deg,
                before_deg=look.gaze_deg,
                after_deg=None if left_deg is None else (left_deg[index] + look.target_deg).tolist(),
            )
            for index, look in enumerate(calibration.looks)
        ),
        size_deg=next((one for one in gaze.showings if one.timeline.targets), gaze.showings[0]).size_deg,
        accuracy_before_deg=calibration.recorded_accuracy_deg,
        accuracy_deg=calibration.accuracy_deg,
        precision_deg=gaze.signal.noise_deg,
        offset_deg=None if calibration.offsets_deg is None else np.mean(calibration.offsets_deg, axis=0).tolist(),
        gain=None if calibration.gain is None else calibration.gain.tolist(),
        drift_deg=calibration.drift_deg,
        lag_ms=None if arrival_ms is None or repair.usual_arrival_ms is None else arrival_ms - repair.usual_arrival_ms,
    )
