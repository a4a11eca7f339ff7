import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from asd_vam.model.validation import Baseline
from asd_vam.reports.card.cautions import baseline_verdict, uneven_rates
from asd_vam.reports.card.validation_plots import ratio_bands, roc_points
from asd_vam.reports.child.likelihood_ratio import LikelihoodRatio
from asd_vam.reports.child.map_pictures import segment_pictures
from asd_vam.reports.child.meaning import case_share, of_thousand
from asd_vam.reports.pdf.wording import Wording
from asd_vam.scoring.likelihood_ratio import fit_ratio_line
from tests.reports.records import TD_AND_ASD, make_cohort, make_model, make_validation

WORDS = Wording.of("en", TD_AND_ASD, make_cohort())


def test_frequencies_worked_by_hand():
    assert case_share(0.1, 3) == pytest.approx(0.25)
    # Of 100 cases, 5/45 get no result and 32/45 the case label. So do 10/40 of the other 900.
    assert of_thousand(make_validation(), "ASD", ["TD"], 0.1, "case") == {"without": 11, "with_label": 296, "cases": 71}
    assert of_thousand(make_validation(), "ASD", ["TD"], 0.1, "reference") == {
        "without": 11,
        "with_label": 693,
        "cases": 18,
    }


@pytest.mark.parametrize(
    ("ratio", "interval", "side", "grade"),
    [
        (1.8, (1.2, 3), "case", "little"), (6, (0.9, 40), "case", "little"), (2, (1.1, 4), "case", "weak"),
        (0.2, (0.1, 0.5), "reference", "moderate"), (0.08, (0.01, 0.3), "reference", "strong"),
    ],
)  # fmt: skip
def test_grades(ratio, interval, side, grade):
    graded = LikelihoodRatio(ratio, interval)
    assert (graded.side, graded.grade) == (side, grade)


def test_a_more_telling_score_never_gets_a_lower_grade():
    is_case = np.repeat([False, True], 30)
    strength = fit_ratio_line(np.random.default_rng(0).normal(2 * is_case - 1), is_case)
    for side in (1, -1):
        ratios = [strength.ratio(side * total) for total in np.linspace(0.3, 9, 30)]
        grades = [LikelihoodRatio(ratio.value, ratio[1:]).grade for ratio in ratios]
        assert grades == sorted(grades, key=["little", "weak", "moderate", "strong"].index) and grades[-1] == "strong"


@pytest.mark.parametrize(
    ("reference", "case", "is_uneven"), [(1, 17, True), (17, 1, True), (0, 2, False), (8, 14, False)]
)
def test_far_more_often_inconclusive(reference, case, is_uneven):
    counts = {"participants": {"TD": 50, "ASD": 50}, "inconclusive": {"TD": reference, "ASD": case}}
    assert uneven_rates(WORDS, make_validation(**counts)) == ((reference / 50, case / 50) if is_uneven else None)


def test_a_registered_measure_that_wins_is_named():
    winner = Baseline(auc=0.95, auc_ci=(0.9, 1), difference=-0.1, difference_ci=(-0.2, -0.01), people=80)
    verdict = baseline_verdict(WORDS, make_validation(baselines={"blinks_per_s": winner}))
    assert verdict == "The model did clearly worse than these simple measures: the added measure “blinks_per_s”."


@pytest.mark.parametrize(
    ("cohort_ages", "age", "one", "many"),
    [((2, 6), 4, "child", "children"), (None, 2, "child", "people"), ((19, 40), 2, "child", "people")],
)
def test_only_a_cohort_of_children_is_called_so(cohort_ages, age, one, many):
    sentence = Wording.of("en", TD_AND_ASD, make_cohort(ages=cohort_ages), age)("report_family_case")
    assert f"the {one} is" in sentence and f"most {many} with" in sentence


def test_p_values_in_the_readers_language():
    portuguese = Wording.of("pt-BR", TD_AND_ASD, make_cohort())
    assert [portuguese.p_value(p) for p in (1, 0.25, 0.00099, 0)] == ["1,00", "0,25", "0,00099", "< 0,000001"]


def test_the_roc_has_the_area_of_the_scores_with_ties():
    reference, case = np.random.default_rng(0).integers(0, 8, (2, 30)) / 10 + [[0], [0.25]]
    reference[:3] = case[:3]
    false_positives, true_positives = roc_points(reference, case)
    expected = roc_auc_score([0] * 30 + [1] * 30, [*reference, *case])
    assert np.trapezoid(true_positives, false_positives) == pytest.approx(expected)


def test_a_band_of_ratios_compares_each_groups_share():
    lone, even, mixed = ratio_bands([0.1] * 5 + [1] * 4 + [4], [1] * 2 + [2.25, 4, 4])
    assert (lone.observed, even.observed, mixed.observed) == pytest.approx((0.01, 1, 6))
    assert mixed.stated == pytest.approx(144**0.25) and mixed.low < 6 < mixed.high


def test_in_grey_each_map_is_darkest_where_its_group_looks():
    _, *maps = segment_pictures(make_model(files=False).stimuli[0], 0)
    darkest = [np.asarray(picture.convert("L")).min(axis=0).argmin() / picture.width for picture in maps]
    assert darkest == pytest.approx([0.25, 0.75], abs=0.03)
