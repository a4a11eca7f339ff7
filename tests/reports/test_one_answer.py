"""The box, the first page's figure and the family's page agree, in the PDF and on the web page."""

import re

import numpy as np
import pytest
from flask import Flask

import asd_vam.web
from asd_vam.core.language import LANGUAGES, message
from asd_vam.reports.card import sections
from asd_vam.reports.child.clinic import Clinic
from asd_vam.reports.child.likelihood_ratio import LikelihoodRatio, ratio_with_interval
from asd_vam.reports.child.meaning import ratio_against_others
from asd_vam.reports.child.screening_report import render_report
from asd_vam.reports.child.summary import summarise
from asd_vam.reports.pdf.wording import Wording
from asd_vam.study.setup import Groups
from asd_vam.web.result_view import whole_result
from tests.pdfs import page_texts
from tests.reports.records import make_cohort, make_model, make_result, make_validation

MODEL = make_model()
HIGH, LOW = make_result(MODEL, 0.9), make_result(MODEL, 0.1)
ENGLISH, REFERRALS = Clinic(), Clinic(prevalence={"": 0.3})
WITH_DELAY = Groups(others=("language delay",))
WORDS = Wording.of("en", WITH_DELAY, make_cohort())
IN_HUNDRED = r"\d+ (?:in|em cada) 100"
GRADE = "(?:Weak|Moderate|Strong) evidence|Evidência (?:fraca|moderada|forte)|sign\\b|sinal"


def pages(result, model=MODEL, clinic=ENGLISH):
    return page_texts(render_report(result, model, clinic))


def on_the_web(result, model=MODEL, clinic=ENGLISH):
    with Flask(asd_vam.web.__name__).app_context():
        return whole_result(result, model, clinic)


def with_delay(like, people=40):
    """A model whose referred group scored as the group `like` did."""
    usual = make_validation(WITH_DELAY)
    scores = usual.scores[like][:: 40 // people]
    validation = make_validation(
        WITH_DELAY,
        scores=usual.scores | {"language delay": scores},
        participants=usual.participants | {"language delay": people},
        called_case=usual.called_case | {"language delay": sum(score > 0.45 for score in scores)},
    )
    return make_model(WITH_DELAY, validation=validation)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_borderline_result_has_no_grade_and_no_figure_however_high_its_ratio(language):
    result, clinic = HIGH.model_copy(update={"crosses_cutoff": True}), Clinic(language=language)
    first, _, figures, _, family = pages(result, clinic=clinic)
    shown = on_the_web(result, clinic=clinic)["html"].split("<details")[0]
    assert all(re.search("Borderline|Limítrofe", text) for text in (first, shown))
    assert not re.search(f"{GRADE}|{IN_HUNDRED}", first + family + shown)
    assert re.search("no clear answer|não dá uma resposta clara", family) and not re.search("was diff|foi dif", family)
    assert re.search("this exact score|este escore exato", figures)


def test_a_borderline_result_leans_as_its_ratio_does():
    for ratio, interval, leaning in ((12, (4, 13), "autistic"), (0.3, (0.1, 0.6), "typical"), (1.2, (0.5, 3), None)):
        changes = {"crosses_cutoff": True, "likelihood_ratio": ratio, "likelihood_ratio_interval": interval}
        advice = summarise(HIGH.model_copy(update=changes), MODEL.info, ENGLISH).verdict.advice
        assert re.findall(r"leans towards (?:the )?(\w+)", advice) == ([leaning] if leaning else [])


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_first_page_has_one_figure(language):
    clinic = Clinic(language=language, prevalence={"Check-ups": 0.02, "Schools": 0.01})
    first, _, figures, *_ = pages(HIGH, clinic=clinic)
    for text in (first, on_the_web(HIGH, clinic=clinic)["html"].split("<details")[0]):
        assert [figure[:2] for figure in re.findall(IN_HUNDRED, text)] == ["21"]
        assert not re.search("1[,.]000|ratio\\b|razão|sensi|Schools", text)
    assert "Schools" in figures and re.search("1[,.]000", figures)


def test_a_ratio_and_its_inverse_get_one_grade_and_no_printed_ratio_gets_two():
    grades = {}
    for times in np.arange(1.5, 12, 0.01):
        ratios = [LikelihoodRatio(value, (value, value)) for value in (times, 1 / times)]
        assert ratios[0].grade == ratios[1].grade
        for ratio in ratios:
            assert grades.setdefault(ratio_with_interval(WORDS, ratio).split()[0], ratio.grade) == ratio.grade
    assert [grades[printed] for printed in ("10", "0.10", "9.7", "0.103")] == ["strong"] * 2 + ["moderate"] * 2


def test_one_time_tracked_where_a_reason_leaves_out_the_targets():
    reasons = (message("too_little_gaze", tracked_s=3.7, shown_s=8.0, needed_s=4.0),)
    result = make_result(MODEL, 0.9, 0.4).model_copy(update={"reasons": reasons})
    first = pages(result)[0]
    assert "3.7 s were tracked" in first and not re.search("of 12 s|40%", first)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_caution_is_in_the_box_and_takes_away_the_grade(language):
    cautions = (message("age_missing"), message("left_out", stimuli="<b>"))
    result, clinic = HIGH.model_copy(update={"cautions": cautions}), Clinic(language=language)
    first, _, figures, _, family = pages(result, clinic=clinic)
    html = on_the_web(result, clinic=clinic)["html"]
    advice = summarise(result, MODEL.info, clinic).verdict.advice
    assert all(first.index(caution.text(language)) < first.index(advice[:20]) for caution in cautions)
    box = html.split('class="verdict"')[1].split("</div>")[0]
    assert box.count("▲") == 2 and "&lt;b&gt;" in box
    assert not re.search(f"{GRADE}|{IN_HUNDRED}", first + family + box)
    assert re.search("less certain|menos seguro", family) and re.search("may not hold|podem não valer", figures)


@pytest.mark.parametrize("result", [HIGH, LOW])
def test_without_a_referred_group_there_is_no_figure_for_referred_children(result):
    first, _, figures, *_ = pages(result)
    assert "General population" in first and "For a referred child no figure can be given" in first
    assert "Referral clinic" in figures and figures.count("with this score are autistic") == 1
    in_clinic = pages(result, clinic=REFERRALS)
    assert "never tried against other delays" in in_clinic[0] and "times as common" in in_clinic[0]
    assert not re.search(IN_HUNDRED, " ".join(in_clinic))


def test_a_handful_of_referred_children_gives_no_figure():
    meaning = summarise(HIGH, with_delay("TD", people=8).info, REFERRALS).main_meaning
    assert not meaning.figure and "too few children with other delays" in meaning.basis


def test_a_referred_group_that_scores_as_the_autistic_one_leaves_the_prevalence_as_it_was():
    first, _, figures, basis, family = pages(HIGH, with_delay("ASD"), REFERRALS)
    assert "About 30 in 100" in first and "does not point to autism more than to another delay" in first
    assert not re.search(GRADE, first + family) and "cannot tell autism from other delays" in family
    assert re.search(r"“language delay”, \d+ of 40 scored above", figures) and "language delay" in basis
    low = summarise(LOW, with_delay("ASD").info, REFERRALS).verdict
    assert not low.grade and "lowers" not in low.advice


def test_a_referred_group_that_scores_as_the_typical_one_bears_out_the_result():
    summary = summarise(HIGH, with_delay("TD").info, ENGLISH)
    assert summary.main_meaning.setting.startswith("Referral clinic") and "language delay" in summary.main_meaning.basis
    assert summary.main_meaning.figure.startswith("About 93") and summary.verdict.grade == "Strong evidence."
    assert summarise(HIGH, with_delay("TD", people=10).info, ENGLISH).verdict.grade == "Weak evidence."


def test_the_ratio_against_referred_children_is_the_true_one():
    random = np.random.default_rng(0)
    scores = {"ASD": tuple(random.normal(0.6, 0.1, 3000)), "language delay": tuple(random.normal(0.5, 0.1, 1000))}
    ratio = ratio_against_others(WORDS, make_validation(WITH_DELAY, scores=scores), 0.7)
    # Two normal curves, one standard deviation apart, 1.5 past their midpoint.
    assert ratio.value == pytest.approx(np.exp(1.5), rel=0.15)


def test_the_limits_on_the_card_and_the_report_say_when_other_delays_were_never_tried():
    for groups, is_said in ((Groups(), True), (WITH_DELAY, False), (Groups(reference="mild", case="severe"), False)):
        assert ("never tried" in " ".join(sections.limits(Wording.of("en", groups, make_cohort())))) == is_said


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_replay_speaks_plainly_and_explains_a_missing_picture(language):
    clinic = Clinic(language=language)
    replay = on_the_web(make_result(MODEL, 0.5), clinic=clinic)["replay"]
    assert {moment["side"] for moment in replay["segments"]} == {"case", "reference"}
    spoken = [*replay["titles"], *(moment["title"] for moment in replay["segments"])]
    spoken += [replay["caption"], replay["legend"], message("web_replay_limit").text(language)]
    assert not re.search(r"vot[eo]|segment|\bmap", " ".join(spoken), re.IGNORECASE)
    assert not any(moment["missing"] for moment in replay["segments"])
    frameless = on_the_web(HIGH, make_model(files=False), clinic)["replay"]
    assert all(re.search("grey area|área cinza", moment["missing"]) for moment in frameless["segments"])
