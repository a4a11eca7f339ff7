"""The catalogue of gates. A result needs positive evidence that this gaze is a person watching this stimulus.

Each gate gives a reason, or None. A reason says what was seen, its likely causes and what to do.
"""

from collections.abc import Callable
from math import hypot

import numpy as np

from asd_vam.core.language import Message, message
from asd_vam.core.settings import Settings
from asd_vam.gaze.gaze import Gaze
from asd_vam.quality.calibration import WORST_ERROR_DEG
from asd_vam.quality.in_step import CERTAIN_Z, CLEAR_Z
from asd_vam.quality.lapses import ONE_SPOT_DEG
from asd_vam.quality.quality import NEEDED_SHARE, CohortGaze, Quality
from asd_vam.quality.targets import LATEST_ONSET_MS, MIRRORS
from asd_vam.quality.timing import STEP_MS

THESIS_TRACKING_RATIO = 0.8
# This much gaze that is clearly in step is enough, however long the stimuli.
AMPLE_GAZE_MS = 30_000
# A stimulus this many times larger or smaller than the cohort's may really be looked at in another way.
LARGEST_SIZE_RATIO = 1.4
LARGEST_OFFSET_DEG, LARGEST_GAIN, LARGEST_CHANGE_DEG = 3.5, 0.3, 4.5
LARGEST_NOISE_DEG = 0.6
BEAT_DEG, BEAT_SHARPNESS, GLIDE_DEG_PER_S = 0.3, 8, 4
# Eyes that point apart make the gaze leave its spot each time that one of them is lost or found.
EYE_CHANGES_PER_S = 0.1


def meets_thesis_rule(gaze: Gaze) -> bool:
    return gaze.tracking_ratio is None or gaze.tracking_ratio > THESIS_TRACKING_RATIO


def _needed_z(quality: Quality, cohort: CohortGaze) -> float:
    """More of gaze that is in step only once it is moved in time, since each such move is one more chance."""
    is_moved = quality.timing.largest_lag_ms >= STEP_MS
    return min(1.5 * cohort.needed_z, 2 * CLEAR_Z) if is_moved else cohort.needed_z


def _is_clearly_in_step(quality: Quality, cohort: CohortGaze) -> bool:
    return (quality.step_z or 0) >= max(CLEAR_Z, _needed_z(quality, cohort)) or quality.jump_z > CLEAR_Z


def _thesis_rule(quality: Quality, cohort: CohortGaze) -> Message | None:
    if meets_thesis_rule(gaze := quality.recorded):
        return None
    return message("under_thesis_rule", percent=100 * gaze.tracked_ms / gaze.shown_ms)


def _same_size(quality: Quality, cohort: CohortGaze) -> Message | None:
    if 1 / LARGEST_SIZE_RATIO <= quality.size_ratio <= LARGEST_SIZE_RATIO:
        return None
    found_deg = quality.recorded.voting[0].size_deg[0]
    return message("size_too_different", found_deg=found_deg, cohort_deg=found_deg / quality.size_ratio)


def _enough_gaze(quality: Quality, cohort: CohortGaze) -> Message | None:
    gaze = quality.recorded
    shown_ms, tracked_ms, needed_ms = gaze.voting_shown_ms, gaze.voting_tracked_ms, gaze.needed_tracked_ms
    if _is_clearly_in_step(quality, cohort):
        needed_ms = min(needed_ms, AMPLE_GAZE_MS)
    needed = {"needed_s": needed_ms / 1000}
    if tracked_ms < needed_ms:
        return message("too_little_gaze", tracked_s=tracked_ms / 1000, shown_s=shown_ms / 1000, **needed)
    frozen_ms = gaze.frozen_voting_ms
    if tracked_ms - frozen_ms < needed_ms:
        return message("gaze_frozen", frozen_s=frozen_ms / 1000, **needed)
    points = quality.mended.in_voting_time
    # Gaze that rests just past the edge is on the stimulus, but for the tracker's error.
    near = (np.abs(points.x - 0.5) < 0.55) & (np.abs(points.y - 0.5) < 0.55)
    on_ms = (tracked_ms - frozen_ms) * points.weight_ms[near].sum() / max(points.weight_ms.sum(), 1e-9)
    if on_ms < needed_ms - 1e-6:
        return message("gaze_off_stimulus", on_s=on_ms / 1000, tracked_s=tracked_ms / 1000, **needed)
    return None


def _steady_eyes(quality: Quality, cohort: CohortGaze) -> Message | None:
    signal = quality.recorded.signal
    if signal.eyes_apart_deg > ONE_SPOT_DEG and signal.eye_changes_per_s > EYE_CHANGES_PER_S:
        return message("eyes_apart", apart_deg=2 * signal.eyes_apart_deg)
    if signal.beat_deg > BEAT_DEG and signal.beat_sharpness > BEAT_SHARPNESS:
        return message("gaze_oscillates", hz=signal.beat_hz, amplitude_deg=signal.beat_deg)
    if signal.glide_deg_per_s > GLIDE_DEG_PER_S:
        return message("gaze_glides", deg_per_s=signal.glide_deg_per_s)
    if signal.fixation_noise_deg > LARGEST_NOISE_DEG:
        return message("gaze_noisy", noise_deg=signal.noise_deg)
    return None


def _calibrated(quality: Quality, cohort: CohortGaze) -> Message | None:
    calibration = quality.calibration
    if calibration and calibration.mirror:
        return message(f"targets_{calibration.mirror}")
    if calibration and calibration.accuracy_deg is not None:
        code, accuracy_deg = "targets_missed", calibration.accuracy_deg
    else:
        code, accuracy_deg = "calibration_poor", quality.recorded.stated_accuracy_deg or 0
    return (
        message(code, accuracy_deg=accuracy_deg, limit_deg=WORST_ERROR_DEG) if accuracy_deg > WORST_ERROR_DEG else None
    )


def _right_frame(quality: Quality, cohort: CohortGaze) -> Message | None:
    frame, screen = quality.better_frame, quality.recorded.showings[0].screen
    if frame in MIRRORS:
        return message(f"gaze_{frame}")
    if frame is None or (quality.calibration and quality.calibration.is_enough):
        return None
    return message("gaze_other_screen", found=frame, given=f"{screen.width_px} × {screen.height_px}")


def _moving(quality: Quality, cohort: CohortGaze) -> Message | None:
    # A child who meets the targets and then stares at one thing is watching.
    if quality.step_z is None or quality.step_z > CERTAIN_Z + 1:
        return None
    is_stuck = quality.spread_deg < min(ONE_SPOT_DEG, NEEDED_SHARE * (cohort.spread_deg or np.inf))
    return message("gaze_stuck", spread_deg=quality.spread_deg) if is_stuck else None


def _played_once(quality: Quality, cohort: CohortGaze) -> Message | None:
    return None if quality.restart_ms is None else message("video_restarted", at_s=quality.restart_ms / 1000)


def _in_step(quality: Quality, cohort: CohortGaze) -> Message | None:
    if quality.step_z is None:
        return None
    lag_ms = quality.timing.steady_lag_ms
    if _is_clearly_in_step(quality, cohort):
        return message("onset_lag", lag_s=lag_ms / 1000) if lag_ms > LATEST_ONSET_MS else None
    # Gaze that was lost at the moments that show timing can show less of it.
    share = min(quality.information_ms / cohort.information_ms, 1) if cohort.information_ms else 1
    is_enough = quality.step_z >= max(_needed_z(quality, cohort) * share**0.5, 1) and lag_ms <= LATEST_ONSET_MS
    return None if is_enough and quality.likeness > cohort.least_likeness else message("not_in_step")


def _in_place(quality: Quality, cohort: CohortGaze) -> Message | None:
    position = quality.position
    if (offset_deg := hypot(*position.offset_deg)) > LARGEST_OFFSET_DEG:
        return message("calibration_offset", offset_deg=offset_deg, limit_deg=LARGEST_OFFSET_DEG)
    if (gain := float(np.abs(position.gain).max())) > LARGEST_GAIN:
        return message("gaze_stretched", percent=100 * gain)
    return message("gaze_shifted", change_deg=position.change_deg) if position.change_deg > LARGEST_CHANGE_DEG else None


Gate = Callable[[Quality, CohortGaze], Message | None]
# In order: a fault that explains later ones comes first.
GATES: dict[str, tuple[Gate, ...]] = {
    "enough_gaze": (
        _enough_gaze,
        _steady_eyes,
        _calibrated,
        _right_frame,
        _same_size,
        _moving,
        _played_once,
        _in_step,
        _in_place,
    ),
    "tracked_80": (_thesis_rule, _calibrated),
}


def first_reason(quality: Quality, cohort: CohortGaze, settings: Settings) -> Message | None:
    return next(filter(None, (gate(quality, cohort) for gate in GATES[settings.gate])), None)
