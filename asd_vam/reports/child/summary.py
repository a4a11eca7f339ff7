"""The result in words, the same on the report's first page and on the web page."""

from dataclasses import dataclass
from math import hypot

from asd_vam.core.errors import listing
from asd_vam.model.anonymity import anonymised
from asd_vam.model.model import ModelInfo
from asd_vam.recordings.recording import place_of
from asd_vam.reports.cautions import baseline_verdict, uneven_rates
from asd_vam.reports.child.meaning import Meaning, meanings
from asd_vam.reports.child.weight import Weight, ratio_in_words, weighed
from asd_vam.reports.clinic import Clinic
from asd_vam.reports.methods import is_share_of_votes
from asd_vam.reports.pdf.blocks import MISSING
from asd_vam.reports.score_chart import score_digits
from asd_vam.reports.sections import limits
from asd_vam.reports.wording import Wording
from asd_vam.screening.result import INCONCLUSIVE, Result


@dataclass(frozen=True)
class Summary:
    words: Wording
    info: ModelInfo
    """As it may be printed."""
    source: str
    """Tells two recordings of one person apart."""
    tone: str
    """The outcome whose colour the verdict takes. A label that its ratio does not bear out gets neither group's."""
    headline: str
    grade: str
    advice: str
    family: list[str]
    family_next: str
    borderline: str | None
    reasons: list[str]
    notes: list[str]
    score: str | None
    ratio: str | None
    meanings: list[Meaning]
    accuracy: str
    quality: list[tuple[str, str]]
    correction: str | None
    limits: list[str]


def summarise(result: Result, info: ModelInfo, clinic: Clinic) -> Summary:
    info = anonymised(info)
    words = Wording.of(clinic.language, info.groups, info.cohort, result.child.age_years)
    validation, outcome = info.validation, result.outcome
    accuracy = words(
        "report_accuracy",
        sensitivity=words.share_estimate(validation.sensitivity, validation.sensitivity_ci),
        specificity=words.share_estimate(validation.specificity, validation.specificity_ci),
    )
    weight, kind = weighed(result)
    is_borderline = result.score is not None and result.crosses_cutoff
    family = [words(f"report_family_{kind}")]
    family += [words(f"report_family_{weight.grade}")] if kind == weight.side else []
    family += [words("report_family_borderline")] if is_borderline else []
    return Summary(
        words=words,
        info=info,
        source=words(
            "report_made_from", recording=recording_name(result), model=model_label(info, result.model_sha256)
        ),
        tone=outcome if kind == outcome else INCONCLUSIVE,
        headline=words(f"report_headline_{outcome}" + ("" if kind == outcome else f"_{kind}")),
        grade=words(f"report_grade_{weight.grade}") if kind == weight.side else "",
        advice=_advice(words, kind, weight, info),
        family=family,
        family_next=words(f"report_family_next_{kind if kind == outcome else 'unclear'}"),
        borderline=words("report_borderline") if is_borderline else None,
        reasons=[reason.text(clinic.language) for reason in result.reasons],
        notes=[note.text(clinic.language) for note in result.notes],
        score=_score(words, result, info),
        ratio=ratio_in_words(words, result, weight),
        meanings=meanings(words, result, validation, clinic),
        accuracy=f"{accuracy} {baseline_verdict(words, validation)}",
        quality=_quality(words, result),
        correction=_correction(words, result),
        limits=limits(words),
    )


def model_label(info: ModelInfo, sha256: str) -> str:
    return f"{info.name} ({model_code(sha256)})"


def model_code(sha256: str) -> str:
    """Tells two models of one study apart. The letter keeps a spreadsheet from taking it for a number."""
    return f"M-{sha256[:6]}"


def recording_name(result: Result) -> str:
    return listing((place_of(one.file_name, one.name) for one in result.recordings), 3)


def _advice(words: Wording, kind: str, weight: Weight, info: ModelInfo) -> str:
    if kind == "opposed":
        # Only the ratio's side may say whether the likelihood rises or falls.
        return f"{words(f'report_advice_opposed_{weight.side}')} {words(f'report_advice_{weight.side}')}"
    rates = uneven_rates(words, info.validation) if kind == INCONCLUSIVE and not info.reasons_against else None
    if rates and rates[1] > rates[0]:
        return words("report_advice_uneven", reference_rate=words.percent(rates[0]), case_rate=words.percent(rates[1]))
    return words(f"report_advice_{kind}")


def _score(words: Wording, result: Result, info: ModelInfo) -> str | None:
    if result.score is None:
        return None
    score, cutoff = (words.number(value, score_digits(result)) for value in (result.score, result.cutoff))
    sentences = [
        words("report_score_is_share" if is_share_of_votes(info.rule) else "report_score_is_sum"),
        words("report_score", score=score, cutoff=cutoff),
    ]
    if result.score_interval:
        low, high = (words.number(end) for end in result.score_interval)
        sentences.append(words("report_score_variation", low=low, high=high))
    return " ".join(sentences)


def _quality(words: Wording, result: Result) -> list[tuple[str, str]]:
    quality, check = result.quality, result.targets
    tracked_s, shown_s = words.brief(quality.tracked_ms / 1000), words.brief(quality.shown_ms / 1000)
    is_uncorrected = quality.corrected_by == "nothing"
    error_deg = None if check is None else check.accuracy_before_deg if is_uncorrected else check.accuracy_deg
    values = {
        "tracked": words.percent(result.tracking_ratio),
        "time": words("report_part_of", part=tracked_s, whole=f"{shown_s} s"),
        "voting": words("report_part_of", part=quality.voting_segments, whole=len(result.votes)),
        "off_stimulus": words.percent(quality.off_stimulus_share),
        "error": words("report_not_measured") if error_deg is None else words.degrees(error_deg),
        "rate": f"{words.number(quality.sampling_hz, 0)} Hz" if quality.sampling_hz else MISSING,
    }
    return [(words(f"report_quality_{name}"), value) for name, value in values.items()]


def _correction(words: Wording, result: Result) -> str | None:
    """A fit to gaze that got no label may mean nothing."""
    if result.quality.corrected_by != "maps" or result.score is None:
        return None
    return words("report_fitted", offset=words.degrees(hypot(*result.quality.offset_deg)))
