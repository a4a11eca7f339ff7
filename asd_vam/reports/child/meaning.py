"""What one score means in natural frequencies, at a given prevalence."""

from dataclasses import dataclass

from asd_vam.model.validation import Validation
from asd_vam.reports.child.weight import open_ends
from asd_vam.reports.clinic import Clinic
from asd_vam.reports.pdf.sketch import Sketch
from asd_vam.reports.pdf.style import CASE_COLOUR, RULE
from asd_vam.reports.wording import Wording
from asd_vam.screening.result import Result

# About 1 child in 100 worldwide (Zeidan et al., Autism Research 15:778, 2022).
GENERAL_PREVALENCE = 0.01
# Ours: round examples, which a clinic replaces with its own figure.
REFERRAL_PREVALENCE, UNCOMMON_PREVALENCE = 0.5, 0.1


@dataclass(frozen=True)
class Meaning:
    """This result in one setting."""

    setting: str
    prevalence: str
    statement: str
    detail: str
    case_share: float


def case_share(prevalence: float, ratio: float) -> float:
    """Bayes' rule."""
    return prevalence * ratio / (prevalence * ratio + 1 - prevalence)


def of_thousand(words: Wording, validation: Validation, prevalence: float, outcome: str) -> dict[str, int]:
    """Of 1,000 who are screened: those without a result, those with this label, and the cases among the latter."""
    shares = dict(zip(words.groups.trained, (1 - prevalence, prevalence), strict=True))
    without, labelled = [], []
    for label, share in shares.items():
        scored, called_case = len(validation.scores[label]), validation.called_case[label]
        each = 1000 * share / validation.participants[label]
        without.append(each * validation.inconclusive.get(label, 0))
        labelled.append(each * (called_case if outcome == "case" else scored - called_case))
    return {"without": round(sum(without)), "with_label": round(sum(labelled)), "cases": round(labelled[1])}


def meanings(words: Wording, result: Result, validation: Validation, clinic: Clinic) -> list[Meaning]:
    if result.likelihood_ratio is None or result.likelihood_ratio_interval is None:
        return []
    settings = {name or words("report_this_clinic"): share for name, share in clinic.prevalence.items()} or {
        words("report_setting_low"): GENERAL_PREVALENCE if words.about_autism else UNCOMMON_PREVALENCE,
        words("report_setting_high"): REFERRAL_PREVALENCE,
    }
    found = []
    for name, prevalence in settings.items():
        share = case_share(prevalence, result.likelihood_ratio)
        ends = [case_share(prevalence, end) for end in result.likelihood_ratio_interval]
        span = _plausible_range(words, ends, open_ends(result))
        details = [words("report_plausible_range", range=span)] if span else []
        screened = of_thousand(words, validation, prevalence, result.outcome)
        # A validation without one error of a kind would promise that there is none.
        if 0 < screened["cases"] < screened["with_label"]:
            details.append(words("report_of_thousand", side=words(f"report_score_{result.outcome}"), **screened))
        assumed = words("report_prevalence", count=words.brief(100 * prevalence, 1 if prevalence >= 0.01 else 2))
        statement = words("report_in_hundred", count=_in_hundred(words, share, "report_about").capitalize())
        found.append(Meaning(name, assumed, statement, " ".join(details), share))
    return found


def hundred_people(meaning: Meaning, width: float) -> Sketch:
    """100 people with this score, with the cases filled in."""
    step = min(width / 25, 9.0)
    sketch = Sketch(width, 4 * step + 4)
    for person in range(100):
        x, y = (person // 4 + 0.5) * step, (3.5 - person % 4) * step
        if person < min(round(100 * meaning.case_share), 99):
            sketch.dot(x, y, step * 0.38, CASE_COLOUR, CASE_COLOUR)
        else:
            sketch.dot(x, y, step * 0.26, RULE)
    return sketch


def _plausible_range(words: Wording, shares: list[float], are_open: tuple[bool, bool]) -> str | None:
    fewest, most = (round(100 * share) for share in shares)
    if fewest == most:
        return None
    if fewest == 0 and most < 100 and not are_open[1]:
        return words("report_up_to", count=most)
    low = _in_hundred(words, shares[0], "report_under" if are_open[0] else "")
    high = _in_hundred(words, shares[1], "report_over" if are_open[1] else "")
    return words.span(low, high)


def _in_hundred(words: Wording, share: float, code: str = "") -> str:
    """Never 0 or 100: no cohort is large enough to show that."""
    count = round(100 * share)
    if count in (0, 100):
        return words("report_under", count=1) if count == 0 else words("report_over", count=99)
    return words(code, count=count) if code else str(count)
