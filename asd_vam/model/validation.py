"""What a model knows of its cohort and of its own accuracy. Nothing here names a person.

Dictionaries "per group" are keyed by the study's labels.
"""

from asd_vam.core.records import Record

Interval = tuple[float, float]
"""95%, low then high."""


class Counts(Record):
    true_positive: int
    false_negative: int
    false_positive: int
    true_negative: int


class Baseline(Record):
    """One simple measure used as the score, on the scored people who have it."""

    auc: float
    auc_ci: Interval
    difference: float
    """The model's AUC minus this one, on the same people."""
    difference_ci: Interval
    people: int


class Subgroup(Record):
    by: str
    """`sex`, `age` or `site`."""
    value: str
    scored: dict[str, int]
    inconclusive: dict[str, int]
    auc: float | None
    auc_ci: Interval | None
    sensitivity: float | None
    specificity: float | None


class CurvePoint(Record):
    amount: float
    """Seconds of viewing, or people trained on."""
    auc: float
    auc_ci: Interval


class Separation(Record):
    """How well one second of a video, or one picture, tells held-out people's groups apart."""

    stimulus: str
    start_ms: float
    end_ms: float
    auc: float
    people: int


class Validation(Record):
    """Held-out accuracy, on scored people. A figure that cannot be had is None."""

    split: str
    """`participants`, `segments`, a column's name, `external` or `transfer`."""
    folds: int
    repeats: int
    participants: dict[str, int]
    """Per group: everyone with a recording, the inconclusive too."""
    inconclusive: dict[str, int]
    inconclusive_reasons: dict[str, dict[str, int]]
    """Per group: the first reason's message code -> people."""
    auc: float | None
    auc_ci: Interval | None
    sensitivity: float | None
    sensitivity_ci: Interval | None
    specificity: float | None
    specificity_ci: Interval | None
    precision: float | None
    accuracy: float | None
    balanced_accuracy: float | None
    f1: float | None
    kappa: float | None
    equal_error_rate: float | None
    counts: Counts
    scores: dict[str, tuple[float, ...]]
    """Per group, further groups too: the held-out scores, sorted."""
    called_case: dict[str, int]
    """Per group, further groups too: how many got the case label."""
    baselines: dict[str, Baseline | None]
    """`tracking_ratio`, `face_share`, `age`, `sex`, `site`."""
    subgroups: tuple[Subgroup, ...]
    separation: tuple[Separation, ...]
    viewing_time: tuple[CurvePoint, ...]


class Severity(Record):
    """Spearman's correlation of the score with CARS, within the case group. No model file holds this."""

    rho: float
    p_value: float
    people: int
    points: tuple[tuple[float, float], ...]
    """CARS, then the score."""


class Spread(Record):
    """The 10th, 50th and 90th percentile."""

    low: float
    median: float
    high: float


class GroupSummary(Record):
    people: int
    ages_known: int
    age_range_years: Interval | None
    """Youngest and oldest."""
    age_median_years: float | None
    sexes: dict[str, int]
    sites: dict[str, int]
    regions: dict[str, Spread]
    """The share of gaze on each region."""


class Exclusion(Record):
    stage: str
    """`excluded` (by the table), `filtered` (by a condition), `no_recording`, `no_stimulus` or `in_training`."""
    reason: str | None
    """The table's own words. The model file leaves them out, since they can name someone."""
    people: dict[str, int]


class Cohort(Record):
    listed: dict[str, int]
    """Per group: rows of the participants table."""
    exclusions: tuple[Exclusion, ...]
    where: str | None
    groups: dict[str, GroupSummary]
    age_range_years: Interval | None
    """Over the two groups that were trained on."""
    trackers: tuple[str, ...]
    formats: tuple[str, ...]
    sampling_range_hz: Interval | None
