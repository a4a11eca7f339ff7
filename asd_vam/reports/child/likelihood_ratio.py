"""A score's likelihood ratio, graded and put into words."""

from dataclasses import dataclass
from typing import Literal

from asd_vam.model.validation import Interval
from asd_vam.reports.pdf.wording import Wording
from asd_vam.screening.result import Result

Grade = Literal["little", "weak", "moderate", "strong"]
# The customary steps for a diagnostic test's likelihood ratio, or its inverse.
GRADE_STEPS: dict[Grade, float] = {"little": 1, "weak": 2, "moderate": 5, "strong": 10}


@dataclass(frozen=True)
class LikelihoodRatio:
    value: float
    interval: Interval
    caps: Interval | None = None
    """The lowest and highest ratio that the cohort can show."""

    @classmethod
    def of(cls, result: Result) -> "LikelihoodRatio | None":
        if result.likelihood_ratio is None or result.likelihood_ratio_interval is None:
            return None
        return cls(result.likelihood_ratio, result.likelihood_ratio_interval, result.likelihood_ratio_caps)

    @property
    def side(self) -> Literal["case", "reference"]:
        """Where such a score is more common. It can differ from the label's side."""
        return "case" if self.value > 1 else "reference"

    @property
    def times(self) -> float:
        """How many times as common it is there, as printed: 1 or more."""
        return round(max(self.value, 1 / self.value), 1)

    @property
    def grade(self) -> Grade:
        if self.interval[0] <= 1 <= self.interval[1]:
            return "little"
        return [grade for grade, least in GRADE_STEPS.items() if self.times >= least][-1]

    @property
    def open_ends(self) -> tuple[bool, bool]:
        """Whether the interval's low end, and its high end, stop only because the cohort can show no more."""
        return (self.interval[0] <= self.caps[0], self.interval[1] >= self.caps[1]) if self.caps else (False, False)


def ratio_with_interval(words: Wording, ratio: LikelihoodRatio) -> str:
    """As "10 (95% interval: 2.8 to over 10)"."""
    value, low, high = (_figure(words, number) for number in (ratio.value, *ratio.interval))
    low = words("report_under", count=low) if ratio.open_ends[0] else low
    high = words("report_over", count=high) if ratio.open_ends[1] else high
    return words("report_with_interval", value=value, low=low, high=high)


def times_as_common(words: Wording, ratio: LikelihoodRatio) -> str:
    if ratio.grade == "little":
        return words("report_ratio_little")
    return words(f"report_ratio_{ratio.side}", times=words.brief(ratio.times, 0 if ratio.times >= 10 else 1))


def _figure(words: Wording, ratio: float) -> str:
    """A ratio that misses a step never prints as that step: 0.103 is moderate, as 9.7 is, and 0.10 is strong."""
    misses_step = any(round(ratio, 2) == 1 / step and round(1 / ratio, 1) < step for step in GRADE_STEPS.values())
    return words.number(ratio, 3) if misses_step else words.ratio(ratio)
