"""How far a recording, or an age, may go before there is no label."""

from typing import Literal

from asd_vam.core.language import Message, message
from asd_vam.core.records import Record


class Limits(Record):
    """Ours (see docs/method.md). Those from `needed_z` to `least_spread_deg`, and the ages, come from the cohort."""

    kind: Literal["enough_gaze", "tracked_80"] = "enough_gaze"
    needed_votes: int = 8
    or_voting_ms: float | None = 9000
    """Where a vote is not all or nothing, three long segments do as well, with the fixations that 10 s of gaze hold."""
    ample_gaze_ms: float = 30_000
    """This much gaze that is clearly in step is enough, however long the stimuli."""
    clear_z: float = 3.3
    """Broken gaze hardly ever gets this far."""
    least_z: float = 1
    needed_z: float = 3.3
    """Lower where the stimulus has so little timing that its own viewers do not reach that."""
    retimed_z: float = 0
    """Asked instead, if higher, of gaze that is in step only once moved in time: each such fit is one more chance."""
    usual_telling_ms: float | None = None
    """Gaze that was lost at the telling moments can show less timing, so less is asked of it."""
    needed_likeness: float = 0.15
    """Gaze that is not clearly in step must at least fall where other viewers' does."""
    least_spread_deg: float = 1.5
    retimed_lag_ms: float = 400
    frame_z: float = 1.0
    offset_deg: float = 3.5
    accuracy_deg: float = 3.0
    lag_ms: float = 1300
    gain: float = 0.22
    change_deg: float = 4.5
    fixation_noise_deg: float = 0.6
    beat_deg: float = 0.35
    beat_sharpness: float = 11
    glide_deg_per_s: float = 4
    eyes_apart_deg: float = 1.5
    eye_changes_per_s: float = 0.1
    halves_cuts: tuple[float, ...] = (0.35, 0.5, 0.65)
    blocks_in_a_half: int = 3
    halves_t: float = 5
    halves_few_blocks: float = 8
    """Few blocks can agree among themselves by chance: with this many, twice `halves_t` is asked."""
    halves_apart: float = 0.6
    unmended_noise_deg: float = 0.45
    unmended_delay_ms: float = 450
    unmended_evidence: float = 3.5
    """These three are for a rule that finds a fault and cannot mend it."""
    age_range_years: tuple[float, float] | None = None
    age_margin_years: float = 1

    @property
    def is_loose(self) -> bool:
        """The stimulus has so little timing that gaze from another one can pass."""
        return self.needed_z < self.clear_z


def age_reason(age_years: float | None, limits: Limits) -> Message | None:
    if age_years is None:
        return None
    if limits.age_range_years is None:
        return message("model_knows_no_ages", age_years=age_years)
    # To a tenth of a year, as a report prints ages: 6 years 11 months must fare as 6.9 years does.
    age, youngest, oldest = (round(years, 1) for years in (age_years, *limits.age_range_years))
    if round(max(youngest - age, age - oldest), 1) <= limits.age_margin_years:
        return None
    return message("age_outside_cohort", age_years=age_years, youngest=half_years(youngest), oldest=half_years(oldest))


def half_years(years: float) -> float:
    """As an age of the cohort is stored and printed, so that it is nobody's own."""
    return round(2 * years) / 2
