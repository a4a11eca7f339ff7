"""The outcome of screening one recording. The JSON and the PDF are both made from it."""

from datetime import date
from typing import Literal

from pydantic import Field

from asd_vam.core.language import Message
from asd_vam.core.records import Record
from asd_vam.model.validation import Interval

INCONCLUSIVE = "inconclusive"


class Child(Record):
    name: str | None = None
    age_years: float | None = Field(None, gt=0, le=120)
    sex: str | None = None


class RecordingFacts(Record):
    name: str
    file_name: str
    file_sha256: str
    format: str
    tracker: str | None
    recorded_on: date | None


class Quality(Record):
    shown_ms: float
    tracked_ms: float
    off_stimulus_share: float | None
    """Of the gaze points' time."""
    voting_segments: int
    sampling_hz: float | None
    precision_deg: float | None
    calibration_accuracy_deg: float | None
    offset_deg: tuple[float, float]
    """The constant error that was removed: rightwards, downwards."""
    lag_ms: float
    """The onset error that was removed; positive when gaze ran behind the video."""


class SegmentVote(Record):
    stimulus: int
    """Index into the model's stimuli."""
    segment: int
    start_ms: float
    end_ms: float
    vote: Literal["case", "reference"] | None
    margin: float | None
    """Evidence minus the reference value: the farther from 0, the more telling."""
    gaze: tuple[tuple[float, float, float], ...]
    """Re-centred (time_ms, x, y), 25 a second at most, with x and y in 0..1 of the segment's frame and maps."""


class Result(Record):
    participant: str
    label: str
    """One of the study's two labels, or `inconclusive`."""
    outcome: Literal["case", "reference", "inconclusive"]
    score: float | None
    score_interval: Interval | None
    """Variation within this recording."""
    cutoff: float
    crosses_cutoff: bool
    reason: str | None
    """`reasons` in words, in the language asked for."""
    reasons: tuple[Message, ...]
    """Why the result is inconclusive, each with what to do."""
    notes: tuple[Message, ...]
    """What a reader must know beside the result."""
    tracking_ratio: float | None
    simulated: bool
    research_only: bool
    marks: tuple[str, ...]
    """`SIMULATED` and `RESEARCH ONLY`, where they hold."""
    screened_on: date
    version: str
    model_name: str
    model_sha256: str
    child: Child
    recording: RecordingFacts
    quality: Quality
    regions: dict[str, float]
    """The share of gaze on `face`, `eyes`, `mouth`, `person` and `geometric_scene`, where the model has them."""
    votes: tuple[SegmentVote, ...]
    """Every segment of each stimulus that was shown."""
