"""The report's first page, which stands alone."""

from functools import partial

from reportlab.platypus import Flowable, HRFlowable, KeepInFrame, Spacer

from asd_vam.reports import blocks
from asd_vam.reports.blocks import Story, caption, heading, paragraph
from asd_vam.reports.clinic import Clinic
from asd_vam.reports.score_chart import score_chart
from asd_vam.reports.sketch import SketchBlock
from asd_vam.reports.style import CASE_COLOUR, CASE_TINT, INK, MUTED, PANEL, REFERENCE_COLOUR, REFERENCE_TINT, WHITE
from asd_vam.reports.summary import Meaning, Summary, hundred_people
from asd_vam.reports.wording import Wording
from asd_vam.screening.model import ModelInfo
from asd_vam.screening.result import Result

OUTCOME_COLOURS = {
    "case": (CASE_COLOUR, CASE_TINT),
    "reference": (REFERENCE_COLOUR, REFERENCE_TINT),
    "inconclusive": (MUTED, PANEL),
}
_LOGO_WIDTH, _LOGO_HEIGHT = 80, 36


def first_page(summary: Summary, result: Result, info: ModelInfo, clinic: Clinic) -> Flowable:
    """Shrunk where long names and many notes need it, so that nothing moves to page 2."""
    words = summary.words
    subtitle = f"{words('report_subtitle')}\n{words('report_model_is', name=info.name)}"
    story = [*letterhead(clinic, words("report_title"), subtitle), identity(words, result), _verdict(summary, result)]
    if summary.notes:
        story += [heading(words("report_notes_heading")), *blocks.bullets(summary.notes)]
    if summary.score:
        chart = SketchBlock(partial(score_chart, words, info.validation, result.cutoff, result))
        story += [heading(words("report_score_heading")), chart, caption(summary.score)]
    if summary.meanings:
        settings = blocks.side_by_side(*map(_setting, summary.meanings))
        story += [heading(words("report_meaning_heading")), settings, Spacer(0, 6), caption(summary.accuracy)]
    story += [heading(words("report_quality_heading")), blocks.tiles(summary.quality, [4, 5, 4.6, 4.6, 4.8, 3.6])]
    story += [heading(words("report_limits_heading")), *blocks.bullets(summary.limits)]
    return KeepInFrame(0, 0, story, mode="shrink")


def letterhead(clinic: Clinic, title: str, subtitle: str) -> Story:
    columns: list[tuple[Flowable | Story, float]] = [([paragraph(title, "title"), paragraph(subtitle, "label")], 300)]
    if clinic.letterhead:
        name, *lines = clinic.letterhead
        address: Story = [paragraph(name, "strong_right"), *(paragraph(line, "label_right") for line in lines)]
        columns.append((address, 190))
    if clinic.logo_png:
        logo = blocks.picture(clinic.logo_png, _LOGO_WIDTH, _LOGO_HEIGHT)
        columns.append((logo, logo.drawWidth + 8))
    head = blocks.side_by_side(*(column for column, _ in columns), widths=[width for _, width in columns])
    return [head, HRFlowable(width="100%", thickness=0.7, color=INK, spaceBefore=6, spaceAfter=8)]


def identity(words: Wording, result: Result) -> Flowable:
    fields = identity_fields(words, result)
    return blocks.tiles([(label, value) for label, value, _ in fields], [width for *_, width in fields])


def identity_fields(words: Wording, result: Result) -> list[tuple[str, str, float]]:
    """Who and when, as far as known: label, value and relative width."""
    child, recorded_on = result.child, result.recording.recorded_on
    age = words("report_years", years=words.brief(child.age_years)) if child.age_years else words("report_not_given")
    fields = [
        ("name", child.name, 9),
        ("participant", result.participant, 5 if child.name else 9),
        ("age", age, 4),
        ("sex", child.sex and words.sex(child.sex), 3.6),
        ("recorded", recorded_on and words.day(recorded_on), 4),
        ("reported", words.day(result.screened_on), 4),
    ]
    return [(words(f"report_field_{name}"), value, width) for name, value, width in fields if value]


def _verdict(summary: Summary, result: Result) -> Flowable:
    content: Story = [paragraph(summary.headline, "lead")]
    if summary.borderline:
        warning = paragraph(summary.borderline, "cell", lead_in=f"▲ {summary.words('report_borderline_mark')}")
        frame = [("BOX", (0, 0), (-1, -1), 0.9, INK), ("BACKGROUND", (0, 0), (-1, -1), WHITE), *blocks.padding(6, 3)]
        content.append(blocks.grid([[warning]], [1], frame, spaceAfter=5))
    if summary.reasons:
        content += [*blocks.bullets(summary.reasons), Spacer(0, 3)]
    content.append(paragraph(summary.advice))
    return blocks.callout(content, *OUTCOME_COLOURS[result.outcome])


def _setting(meaning: Meaning) -> Story:
    return [
        paragraph(f"({meaning.prevalence})", "label", lead_in=meaning.setting),
        SketchBlock(partial(hundred_people, meaning)),
        paragraph(meaning.statement, "strong"),
        paragraph(meaning.detail, "label"),
    ]
