import re

import pytest

from asd_vam.core.settings import Settings, make_settings
from asd_vam.model.validation import CurvePoint, Separation
from asd_vam.reports.evaluation import write_evaluation_report
from asd_vam.reports.model_card import write_model_card
from asd_vam.study.setup import Groups
from tests.pdfs import page_texts
from tests.reports.records import make_cohort, make_empty_validation, make_model, make_validation


@pytest.fixture
def card(tmp_path):
    def pages(model, **options):
        write_model_card(model, tmp_path / "card.pdf", **options)
        return page_texts(tmp_path / "card.pdf")

    return pages


@pytest.fixture
def evaluation(tmp_path):
    def pages(validation, settings, **extras):
        path, known = tmp_path / "evaluation.pdf", {"name": "a <b>", "groups": Groups(), "cohort": make_cohort()}
        write_evaluation_report(path, settings=settings, validation=validation, simulated=False, **known, **extras)
        return page_texts(path)

    return pages


def test_the_card_reports_the_validation_and_ends_with_how_to_record(card):
    *pages, last = card(make_model(simulated=True, settings=Settings(trees=77, target_sensitivity=0.9)))
    for part in (
        "No recording 7 2", "Inconclusive: too little gaze 0 4", "Scored 40 40", "5 (11%)", "Autistic 32 8",
        "not been shown to do better than these simple measures: share of gaze on faces.", "ROC and calibration",
        "Sex: Female 18 / 2", "clip 0 · 11 to 12 s 70", "How short", "77 trees", "aims at a sensitivity of 90%",
    ):  # fmt: skip
        assert part in " ".join(pages)
    assert all(part in last for part in ("How to record", "ef" * 32, "65 cm", "Calibrate", "Gaze point X"))
    assert all("SIMULATED" in page for page in (*pages, last))


def test_the_card_of_a_model_without_figures_says_that_it_gives_no_results(card):
    pages = card(make_model(validation=make_empty_validation(), cohort=make_cohort(ages=None), files=False))
    assert "gives no results" in pages[0] and "None" not in " ".join(pages)


def test_many_pictures_and_other_groups_in_portuguese(card):
    groups = Groups(reference="leve", case="$grave$", others=("outro",))
    parts = [Separation(stimulus=f"clip {n}", start_ms=0, end_ms=3000, auc=n / 120, people=9) for n in range(120)]
    model = make_model(groups, stimuli=120, segments=1, validation=make_validation(groups, separation=parts))
    *pages, last = card(model, language="pt-BR", paper="Letter")
    text = " ".join(pages)
    assert text.count("ef" * 32) == 120 and "outro" in text and not re.search("autis|típic", text + last)
    assert "Como gravar" in last and "Exporte" in last


def test_a_split_over_segments_is_named_on_every_page(evaluation):
    pages = evaluation(make_validation(split="segments"), make_settings(protocol="thesis"))
    assert "Every person is on both sides" in pages[0] and "held out" not in " ".join(pages)
    assert all("in both training and test" in page and "RESEARCH ONLY" in page for page in pages)


def test_an_evaluation_shows_its_learning_curve_and_shuffles(evaluation):
    curve = [CurvePoint(amount=people, auc=0.7, auc_ci=(0.6, 0.8)) for people in (20, 40)]
    extras = {"learning_curve": curve, "permutation_aucs": [0.4, 0.5, 0.6], "permutation_p": 0.25}
    text = " ".join(evaluation(make_validation(split="site"), Settings(), **extras))
    assert all(part in text for part in ("a <b>", "each value of “site”", "more people help", "3 times", "p = 0.25"))
    assert "both sides" not in text and "RESEARCH ONLY" not in text
