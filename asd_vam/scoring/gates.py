"""The catalogue of gates. A label needs positive evidence that this gaze is a person watching this stimulus.

Each gate gives a reason, or None. A reason says what was seen, its likely causes and what to do.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import hypot

import numpy as np

from asd_vam.core.language import Message, message
from asd_vam.gaze.gaze import Gaze
from asd_vam.scoring.evidence import Evidence
from asd_vam.scoring.frames import MIRRORS
from asd_vam.scoring.lapses import Lapse
from asd_vam.scoring.limits import Limits
from asd_vam.scoring.playback import Playback
from asd_vam.scoring.records import Repair, Repaired

THESIS_TRACKING_RATIO = 0.8
_FEWEST_VOTES = 3


@dataclass(frozen=True, eq=False)
class Findings:
    """What the gates see."""

    found: Repaired
    repair: Repair
    limits: Limits
    evidence: Evidence | None
    """None before there are maps."""

    @property
    def gaze(self) -> Gaze:
        return self.found.recorded

    @property
    def needed_z(self) -> float:
        is_retimed = self.found.playback != Playback() or abs(self.found.lag_ms) > self.limits.retimed_lag_ms
        return max(self.limits.needed_z, self.limits.retimed_z * is_retimed)

    @property
    def is_clearly_in_step(self) -> bool:
        by_place = (self.found.step_z or 0) >= max(self.limits.clear_z, self.needed_z)
        return by_place or self.found.jump_z > self.repair.step.clear_jump_z


def meets_thesis_rule(gaze: Gaze) -> bool:
    return gaze.tracking_ratio is None or gaze.tracking_ratio > THESIS_TRACKING_RATIO


def _thesis_rule(findings: Findings) -> Message | None:
    gaze = findings.gaze
    return (
        None if meets_thesis_rule(gaze) else message("under_thesis_rule", percent=100 * gaze.tracked_ms / gaze.shown_ms)
    )


def _enough_gaze(findings: Findings) -> Message | None:
    gaze, found = findings.gaze, findings.found
    shown_ms, tracked_ms, needed_ms = gaze.voting_shown_ms, gaze.voting_tracked_ms, gaze.needed_tracked_ms
    if findings.is_clearly_in_step:
        needed_ms = min(needed_ms, findings.limits.ample_gaze_ms)
    if tracked_ms < needed_ms:
        return message(
            "too_little_gaze", tracked_s=tracked_ms / 1000, shown_s=shown_ms / 1000, needed_s=needed_ms / 1000
        )
    frozen_ms = gaze.frozen_voting_ms
    if tracked_ms - frozen_ms < needed_ms:
        return message("gaze_frozen", frozen_s=frozen_ms / 1000, needed_s=needed_ms / 1000)
    points = (found.with_lapse or found).mended.points
    points = points[gaze.atlas.can_vote(points.stimulus, points.time_ms)]
    per_point_ms = (tracked_ms - frozen_ms) / max(points.weight_ms.sum(), 1e-9)
    # Gaze that rests just past the edge is on the stimulus, but for the tracker's error.
    near = (np.abs(points.x - 0.5) < 0.55) & (np.abs(points.y - 0.5) < 0.55)
    if (on_ms := points.weight_ms[near].sum() * per_point_ms) < needed_ms:
        return message("gaze_off_stimulus", on_s=on_ms / 1000, tracked_s=tracked_ms / 1000, needed_s=needed_ms / 1000)
    if found.with_lapse is None or found.lapse is None:
        return None
    near &= found.lapse.spares(points)
    return lapse_reason(found.lapse) if points.weight_ms[near].sum() * per_point_ms < needed_ms else None


def lapse_reason(lapse: Lapse) -> Message:
    return message("lapse_decides", start_s=lapse.start_ms / 1000, end_s=lapse.end_ms / 1000)


def has_enough_votes(evidence: Evidence, limits: Limits) -> bool:
    is_long = evidence.voting_segments >= _FEWEST_VOTES and evidence.voting_ms >= (limits.or_voting_ms or np.inf)
    return is_long or evidence.voting_segments >= limits.needed_votes


def _enough_votes(findings: Findings) -> Message | None:
    if findings.evidence is None or has_enough_votes(findings.evidence, findings.limits):
        return None
    return message("too_few_votes", votes=findings.evidence.voting_segments, needed=findings.limits.needed_votes)


def _steady_eyes(findings: Findings) -> Message | None:
    signal, limits = findings.gaze.signal, findings.limits
    if signal.eyes_apart_deg > limits.eyes_apart_deg and signal.eye_changes_per_s > limits.eye_changes_per_s:
        return message("eyes_apart", apart_deg=2 * signal.eyes_apart_deg)
    if signal.beat_deg > limits.beat_deg and signal.beat_sharpness > limits.beat_sharpness:
        return message("gaze_oscillates", hz=signal.beat_hz, amplitude_deg=signal.beat_deg)
    if signal.glide_deg_per_s > limits.glide_deg_per_s:
        return message("gaze_glides", deg_per_s=signal.glide_deg_per_s)
    if signal.fixation_noise_deg > limits.fixation_noise_deg:
        return message("gaze_noisy", noise_deg=signal.noise_deg)
    return None


def _calibrated(findings: Findings) -> Message | None:
    calibration, limit_deg = findings.found.calibration, findings.limits.accuracy_deg
    if calibration and calibration.mirror:
        return message(f"targets_{calibration.mirror}")
    if calibration and calibration.accuracy_deg is not None:
        is_poor = calibration.accuracy_deg > limit_deg
        return (
            message("targets_missed", accuracy_deg=calibration.accuracy_deg, limit_deg=limit_deg) if is_poor else None
        )
    stated_deg = findings.gaze.stated_accuracy_deg or 0
    return message("calibration_poor", accuracy_deg=stated_deg, limit_deg=limit_deg) if stated_deg > limit_deg else None


def _right_frame(findings: Findings) -> Message | None:
    found, screen = findings.found, findings.gaze.showings[0].screen
    if found.frame_z <= findings.limits.frame_z or (found.by_targets and found.frame not in MIRRORS):
        return None
    if found.frame in MIRRORS:
        return message(f"gaze_{found.frame}")
    return message("gaze_other_screen", found=found.frame, given=f"{screen.width_px} × {screen.height_px}")


def _played_once(findings: Findings) -> Message | None:
    restart_ms = findings.found.restart_ms
    return None if restart_ms is None else message("video_restarted", at_s=restart_ms / 1000)


def _moving(findings: Findings) -> Message | None:
    spread_deg = findings.gaze.placed[0].spread_deg
    # A child who meets the targets and then stares at one thing is watching.
    is_watching = (findings.found.step_z or 0) > findings.repair.step.clear_z + 1
    is_stuck = spread_deg < findings.limits.least_spread_deg and not is_watching
    return message("gaze_stuck", spread_deg=spread_deg) if is_stuck else None


def _on_time(findings: Findings) -> Message | None:
    lag_ms = findings.found.steady_lag_ms
    return (
        message("onset_lag", lag_s=lag_ms / 1000)
        if lag_ms > findings.limits.lag_ms and findings.is_clearly_in_step
        else None
    )


def _in_step(findings: Findings) -> Message | None:
    found, limits = findings.found, findings.limits
    if found.step_z is None:
        # Those who saw a rare stimulus must still shape its maps, or it could never gain viewers.
        is_unjudged = findings.repair.examines and findings.evidence is not None
        return message("too_few_votes", votes=0, needed=limits.needed_votes) if is_unjudged else None
    share = min(found.telling_ms / limits.usual_telling_ms, 1) if limits.usual_telling_ms else 1
    may_be_enough = (
        found.step_z >= max(findings.needed_z * share**0.5, limits.least_z) and found.likeness >= limits.needed_likeness
    )
    return (
        None
        if findings.is_clearly_in_step or (may_be_enough and found.steady_lag_ms <= limits.lag_ms)
        else message("not_in_step")
    )


def _in_place(findings: Findings) -> Message | None:
    distortion, limits = findings.found.distortion, findings.limits
    if (offset_deg := hypot(*distortion.offset_deg)) > limits.offset_deg:
        return message("calibration_offset", offset_deg=offset_deg, limit_deg=limits.offset_deg)
    if (gain := max(map(abs, distortion.gain))) > limits.gain:
        return message("gaze_stretched", percent=100 * gain)
    change_deg = hypot(*distortion.change_deg)
    return message("gaze_shifted", change_deg=change_deg) if change_deg > limits.change_deg else None


def _mendable(findings: Findings) -> Message | None:
    found, repair, limits = findings.found, findings.repair, findings.limits
    if repair.fixations.kind == "velocity" and findings.gaze.signal.noise_deg > limits.unmended_noise_deg:
        return message("unmended_noise", noise_deg=findings.gaze.signal.noise_deg)
    delay_ms = np.ptp(np.append(found.playback.delay_ms(findings.gaze.points, findings.gaze.atlas), 0))
    if repair.mends_lag and not repair.mends_playback and delay_ms > limits.unmended_delay_ms:
        return message("unmended_playback", delay_s=delay_ms / 1000)
    is_distorted = found.distortion.evidence > limits.unmended_evidence
    return message("unmended_distortion") if is_distorted and not repair.mends_distortion else None


Gate = Callable[[Findings], Message | None]
# In order: a fault that explains later ones comes first.
GATES: dict[str, tuple[Gate, ...]] = {
    "enough_gaze": (
        _enough_gaze,
        _steady_eyes,
        _calibrated,
        _right_frame,
        _moving,
        _played_once,
        _on_time,
        _in_step,
        _in_place,
        _mendable,
        _enough_votes,
    ),
    "tracked_80": (_thesis_rule, _enough_votes, _calibrated),
}


def first_reason(findings: Findings) -> Message | None:
    return next(filter(None, (gate(findings) for gate in GATES[findings.limits.kind])), None)
