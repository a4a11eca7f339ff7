"""How strong a result is as evidence: its likelihood ratio, graded and put into words."""

from dataclasses import dataclass
from typing import Literal

from asd_vam.model.validation import Interval
from asd_vam.reports.wording import Wording
from asd_vam.screening.result import INCONCLUSIVE, Result

Grade = Literal["little", "weak", "moderate", "strong"]
# The customary steps for a diagnostic test's likelihood ratio, or its inverse.
_GRADES: dict[Grade, float] = {"strong": 10, "moderate": 5, "weak": 2}


@dataclass(frozen=True)
class Weight:
    """A score as evidence. Its side follows from the ratio, so it can differ from the label's."""

    side: Literal["case", "reference"]
    times: float
    """How many times as often the score is met on that side: 1 or more."""
    grade: Grade


def weight_of(ratio: float, interval: Interval) -> Weight:
    times = round(max(ratio, 1 / ratio), 1)
    grades = [grade for grade, least in _GRADES.items() if times >= least and not interval[0] <= 1 <= interval[1]]
    return Weight("case" if ratio > 1 else "reference", times, grades[0] if grades else "little")


def weighed(result: Result) -> tuple[Weight, str]:
    """With the result's kind: its outcome where the ratio bears that out, and else `little` or `opposed`."""
    weight = weight_of(result.likelihood_ratio or 1, result.likelihood_ratio_interval or (1, 1))
    if result.outcome == INCONCLUSIVE:
        return weight, INCONCLUSIVE
    if weight.grade == "little":
        return weight, "little"
    return weight, result.outcome if weight.side == result.outcome else "opposed"


def open_ends(result: Result) -> tuple[bool, bool]:
    """Whether the interval's low end, and its high end, stop only because the cohort can show no more."""
    interval, caps = result.likelihood_ratio_interval, result.likelihood_ratio_caps
    return (interval[0] <= caps[0], interval[1] >= caps[1]) if interval and caps else (False, False)


def ratio_in_words(words: Wording, result: Result, weight: Weight) -> str | None:
    if result.likelihood_ratio is None or result.likelihood_ratio_interval is None:
        return None
    (low, high), are_open = map(words.ratio, result.likelihood_ratio_interval), open_ends(result)
    low = words("report_under", count=low) if are_open[0] else low
    high = words("report_over", count=high) if are_open[1] else high
    sentences = [
        words("report_ratio", ratio=words.ratio(result.likelihood_ratio), low=low, high=high),
        words("report_ratio_little")
        if weight.grade == "little"
        else words(f"report_ratio_{weight.side}", times=words.brief(weight.times, 0 if weight.times >= 10 else 1)),
    ]
    return " ".join([*sentences, words("report_ratio_capped")] if any(are_open) else sentences)
