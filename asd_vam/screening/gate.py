"""When a label may be given. Each reason against it says what to do."""

import math

from asd_vam.core.language import Message, message
from asd_vam.core.settings import Settings
from asd_vam.maps.viewing import needed_tracked_ms
from asd_vam.model.model import ModelInfo
from asd_vam.screening.evidence import Reading
from asd_vam.screening.watch import Watch

# Ours (see docs/method.md), except the thesis's 80%.
NEEDED_VOTES = 8
MAX_OFFSET_DEG = 3.0
MAX_LAG_MS = 1300
NEEDED_PEOPLE = 10
AGE_MARGIN_YEARS = 1.0
THESIS_TRACKING_RATIO = 0.8


def meets_thesis_rule(watch: Watch) -> bool:
    return watch.tracking_ratio is None or watch.tracking_ratio > THESIS_TRACKING_RATIO


def recording_reasons(watch: Watch, reading: Reading, length_ms: float, settings: Settings) -> tuple[Message, ...]:
    """`length_ms` is the total length of the model's stimuli."""
    reasons = []
    needed_ms = needed_tracked_ms(length_ms, watch.shown_ms)
    needed_votes = NEEDED_VOTES if settings.gate == "enough_gaze" else 1
    if settings.gate == "tracked_80" and not meets_thesis_rule(watch):
        reasons.append(message("under_thesis_rule", percent=100 * watch.tracked_ms / watch.shown_ms))
    elif settings.gate == "enough_gaze" and watch.tracked_ms < needed_ms:
        seconds = {"tracked_s": watch.tracked_ms / 1000, "shown_s": watch.shown_ms / 1000, "needed_s": needed_ms / 1000}
        reasons.append(message("too_little_gaze", **seconds))
    elif reading.voting_segments < needed_votes:
        reasons.append(message("too_few_votes", votes=reading.voting_segments, needed=needed_votes))
    elif (offset_deg := math.hypot(*reading.offset_deg)) > MAX_OFFSET_DEG:
        reasons.append(message("calibration_offset", offset_deg=offset_deg, limit_deg=MAX_OFFSET_DEG))
    elif abs(reading.lag_ms) > MAX_LAG_MS:
        reasons.append(message("onset_lag", lag_s=abs(reading.lag_ms) / 1000))
    if (accuracy_deg := watch.calibration_accuracy_deg or 0) > MAX_OFFSET_DEG:
        reasons.append(message("calibration_poor", accuracy_deg=accuracy_deg, limit_deg=MAX_OFFSET_DEG))
    return tuple(reasons)


def model_reasons(info: ModelInfo) -> tuple[Message, ...]:
    validation = info.validation
    reasons = [
        message("model_too_small", group=group, people=people, needed=NEEDED_PEOPLE)
        for group in info.groups.trained
        if (people := len(validation.scores[group])) < NEEDED_PEOPLE
    ]
    if validation.auc is not None and validation.auc_ci is not None and validation.auc_ci[0] <= 0.5:
        low, high = validation.auc_ci
        reasons.append(message("model_not_above_chance", auc=validation.auc, low=low, high=high))
    return tuple(reasons)


def age_reasons(info: ModelInfo, age_years: float | None) -> tuple[Message, ...]:
    if age_years is None or info.cohort.age_range_years is None:
        return ()
    youngest, oldest = info.cohort.age_range_years
    # To a tenth of a year, as a report prints ages: 6 years 11 months must fare as 6.9 years does.
    age, youngest, oldest = (round(years, 1) for years in (age_years, youngest, oldest))
    if round(max(youngest - age, age - oldest), 1) <= AGE_MARGIN_YEARS:
        return ()
    return (message("age_outside_cohort", age_years=age_years, youngest=youngest, oldest=oldest),)
