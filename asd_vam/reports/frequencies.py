"""What a result means in natural frequencies, at a given prevalence."""

from dataclasses import dataclass

from asd_vam.model.validation import Interval, Validation


@dataclass(frozen=True)
class Frequencies:
    """Shares of everyone who is screened, or of those with this result."""

    with_result: float
    cases_with_result: float
    case_share: float | None
    """Of those with this result. None after a validation without one error of a kind: only the range means much."""
    case_share_range: Interval
    """With sensitivity and specificity both at the worse, then both at the better end of their intervals."""


def frequencies(validation: Validation, prevalence: float, *, called_case: bool) -> Frequencies | None:
    sensitivity, specificity = validation.sensitivity, validation.specificity
    if sensitivity is None or specificity is None or not validation.sensitivity_ci or not validation.specificity_ci:
        return None

    def cases_and_all(sensitivity: float, specificity: float) -> tuple[float, float]:
        cases = prevalence * (sensitivity if called_case else 1 - sensitivity)
        return cases, cases + (1 - prevalence) * (1 - specificity if called_case else specificity)

    corners = [cases_and_all(*ends) for ends in zip(validation.sensitivity_ci, validation.specificity_ci, strict=True)]
    shares = [cases / everyone for cases, everyone in corners if everyone > 0]
    cases, everyone = cases_and_all(sensitivity, specificity)
    if not shares or everyone <= 0:
        return None
    return Frequencies(everyone, cases, cases / everyone if 0 < cases < everyone else None, (min(shares), max(shares)))
