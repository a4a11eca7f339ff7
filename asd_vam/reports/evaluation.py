"""The PDF of `evaluate`."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from reportlab.platypus import Flowable

from asd_vam import __version__
from asd_vam.core.settings import Settings
from asd_vam.model.model import marks
from asd_vam.model.validation import Cohort, CurvePoint, Severity, Validation
from asd_vam.reports import blocks, sections, validation_plots
from asd_vam.reports.blocks import Story, heading, paragraph
from asd_vam.reports.methods import how_validated, methods
from asd_vam.reports.pdf import write_pdf
from asd_vam.reports.style import CASE_COLOUR, CASE_TINT
from asd_vam.reports.validation_sections import section, validation_sections
from asd_vam.reports.wording import Wording
from asd_vam.study.setup import Groups


def write_evaluation_report(
    path: Path,
    *,
    name: str,
    groups: Groups,
    settings: Settings,
    cohort: Cohort,
    validation: Validation,
    simulated: bool,
    learning_curve: Sequence[CurvePoint] = (),
    permutation_aucs: Sequence[float] = (),
    permutation_p: float | None = None,
    severity: Severity | None = None,
) -> None:
    words = Wording.of("en", groups, cohort)
    leaks = validation.split == "segments"
    title = words("card_evaluation_title", name=name)
    story = [
        *blocks.title(title, f"{words.day(date.today())} · asd-vam {__version__}"),
        _design(words, validation, leaks),
        sections.headline_accuracy(words, validation),
        blocks.caption(words("card_accuracy_caption")),
        *validation_sections(words, cohort, validation, None),
    ]
    if learning_curve:
        curve = validation_plots.auc_curve(words, learning_curve, words("card_people_trained_on"))
        story.append(section(words, "card_learning_curve", curve))
    if permutation_aucs:
        p_value = blocks.MISSING if permutation_p is None else f"{permutation_p:.2g}"
        verdict = paragraph(words("card_permutation_result", count=len(permutation_aucs), p=p_value))
        shuffles = validation_plots.shuffled_aucs(words, permutation_aucs, validation.auc)
        story.append(section(words, "card_permutation", verdict, shuffles))
    if severity:
        found = words("card_severity_result", rho=severity.rho, p=severity.p_value, count=severity.people)
        story.append(
            section(words, "card_severity", paragraph(found), validation_plots.against_severity(words, severity))
        )
    story += [heading(words("card_methods")), paragraph(methods(words, settings, validation), "cell")]
    # A reader who opens at any page must learn that these figures are no accuracy on new people.
    footer = f"{words('card_both_sides_footer')} · {title}" if leaks else title
    write_pdf(path, story, title=footer, marks=marks(simulated, settings.research_only))


def _design(words: Wording, validation: Validation, leaks: bool) -> Flowable:
    content: Story = [paragraph(how_validated(words, validation))]
    if leaks:
        return blocks.callout([paragraph(words("card_both_sides"), "lead"), *content], CASE_COLOUR, CASE_TINT)
    return blocks.callout([*content, paragraph(sections.baseline_verdict(words, validation))])
