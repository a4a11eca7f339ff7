"""The result in words, the same on the report's first page and on the web page."""

from dataclasses import dataclass
from math import hypot

from asd_vam.core.errors import listing
from asd_vam.gaze.recording import place_of
from asd_vam.model.model import ModelInfo
from asd_vam.reports.blocks import MISSING
from asd_vam.reports.clinic import Clinic
from asd_vam.reports.frequencies import Frequencies, frequencies
from asd_vam.reports.score_chart import score_digits
from asd_vam.reports.sections import baseline_verdict, limits
from asd_vam.reports.sketch import Sketch
from asd_vam.reports.style import CASE_COLOUR, RULE, WHITE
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
    frequencies: Frequencies


@dataclass(frozen=True)
class Summary:
    words: Wording
    source: str
    """Tells two recordings of one person apart."""
    headline: str
    advice: str
    borderline: str | None
    reasons: list[str]
    notes: list[str]
    score: str | None
    meanings: list[Meaning]
    accuracy: str
    quality: list[tuple[str, str]]
    limits: list[str]


def summarise(result: Result, info: ModelInfo, clinic: Clinic) -> Summary:
    words = Wording.of(clinic.language, info.groups, info.cohort, result.child.age_years)
    validation = info.validation
    accuracy = words(
        "report_accuracy",
        sensitivity=words.share_estimate(validation.sensitivity, validation.sensitivity_ci),
        specificity=words.share_estimate(validation.specificity, validation.specificity_ci),
    )
    return Summary(
        words=words,
        source=words(
            "report_made_from", recording=recording_name(result), model=model_label(info, result.model_sha256)
        ),
        headline=words(f"report_headline_{result.outcome}"),
        advice=words(f"report_advice_{result.outcome}"),
        borderline=words("report_borderline") if result.score is not None and result.crosses_cutoff else None,
        reasons=[reason.text(clinic.language) for reason in result.reasons],
        notes=[note.text(clinic.language) for note in result.notes],
        score=_score(words, result),
        meanings=_meanings(words, result, info, clinic),
        accuracy=f"{accuracy} {baseline_verdict(words, validation)}",
        quality=_quality(words, result),
        limits=limits(words),
    )


def model_label(info: ModelInfo, sha256: str) -> str:
    return f"{info.name} ({model_code(sha256)})"


def model_code(sha256: str) -> str:
    """Tells two models of one study apart. The letter keeps a spreadsheet from taking it for a number."""
    return f"M-{sha256[:6]}"


def recording_name(result: Result) -> str:
    return listing((place_of(one.file_name, one.name) for one in result.recordings), 3)


def hundred_people(meaning: Meaning, width: float) -> Sketch:
    """100 people with this result: the cases filled in, and those who may be cases ringed."""
    share, (low, high) = meaning.frequencies.case_share, meaning.frequencies.case_share_range
    step = min(width / 25, 9.0)
    sketch = Sketch(width, 4 * step + 4)
    for person in range(100):
        x, y = (person // 4 + 0.5) * step, (3.5 - person % 4) * step
        if person < round(100 * (low if share is None else share)):
            sketch.dot(x, y, step * 0.38, CASE_COLOUR, CASE_COLOUR)
        elif share is None and person < round(100 * high):
            sketch.dot(x, y, step * 0.38, WHITE, CASE_COLOUR)
        else:
            sketch.dot(x, y, step * 0.26, RULE)
    return sketch


def _score(words: Wording, result: Result) -> str | None:
    if result.score is None:
        return None
    score, cutoff = (words.number(value, score_digits(result)) for value in (result.score, result.cutoff))
    sentence = words("report_score", score=score, cutoff=cutoff)
    if result.score_interval:
        low, high = (words.number(end) for end in result.score_interval)
        sentence += " " + words("report_score_variation", low=low, high=high)
    return sentence


def _meanings(words: Wording, result: Result, info: ModelInfo, clinic: Clinic) -> list[Meaning]:
    if result.outcome == "inconclusive":
        return []
    settings = {name or words("report_this_clinic"): share for name, share in clinic.prevalence.items()} or {
        words("report_setting_low"): GENERAL_PREVALENCE if words.about_autism else UNCOMMON_PREVALENCE,
        words("report_setting_high"): REFERRAL_PREVALENCE,
    }
    return [
        _meaning(words, name, prevalence, found)
        for name, prevalence in settings.items()
        if (found := frequencies(info.validation, prevalence, called_case=result.outcome == "case"))
    ]


def _meaning(words: Wording, setting: str, prevalence: float, found: Frequencies) -> Meaning:
    ends = [_in_hundred(words, end) for end in found.case_share_range]
    starts_at_none = ends[0] == words("report_under_one") != ends[1]
    span = words("report_up_to", count=ends[1]) if starts_at_none else words.span(*ends)
    if found.case_share is None:
        count, detail = span, words("report_only_range")
    else:
        count = _in_hundred(words, found.case_share, "report_about")
        screened = {"with_result": round(1000 * found.with_result), "cases": round(1000 * found.cases_with_result)}
        plausible = words("report_plausible_range", range=span) if ends[0] != ends[1] else ""
        detail = f"{plausible} {words('report_of_thousand', **screened) if screened['cases'] else ''}".strip()
    assumed = words("report_prevalence", count=words.brief(100 * prevalence, 1 if prevalence >= 0.01 else 2))
    return Meaning(setting, assumed, words("report_in_hundred", count=count.capitalize()), detail, found)


def _in_hundred(words: Wording, share: float, code: str = "") -> str:
    """Never 0 or 100: no cohort is large enough to show that."""
    count = round(100 * share)
    if count in (0, 100):
        return words("report_under_one" if count == 0 else "report_over_99")
    return words(code, count=count) if code else str(count)


def _quality(words: Wording, result: Result) -> list[tuple[str, str]]:
    quality = result.quality
    tracked_s, shown_s = words.brief(quality.tracked_ms / 1000), words.brief(quality.shown_ms / 1000)
    values = {
        "tracked": words.percent(result.tracking_ratio),
        "time": words("report_part_of", part=tracked_s, whole=f"{shown_s} s"),
        "voting": words("report_part_of", part=quality.voting_segments, whole=len(result.votes)),
        "off_stimulus": words.percent(quality.off_stimulus_share),
        "offset": f"{words.number(hypot(*quality.offset_deg), 1)}°",
        "rate": f"{words.number(quality.sampling_hz, 0)} Hz" if quality.sampling_hz else MISSING,
    }
    return [(words(f"report_quality_{name}"), value) for name, value in values.items()]
