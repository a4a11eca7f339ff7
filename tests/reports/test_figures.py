import numpy as np
import pytest
from asd_vam.reports.frequencies import frequencies
from sklearn.metrics import roc_auc_score

from asd_vam.reports.clinic import Clinic
from asd_vam.reports.map_pictures import segment_pictures
from asd_vam.reports.summary import summarise
from asd_vam.reports.validation_plots import roc_points, score_bands
from tests.reports.records import make_empty_validation, make_model, make_result, make_validation


def test_frequencies_worked_by_hand():
    # Of 1,000 people, 100 are cases: 80 of them test positive, and so do 225 of the other 900.
    positive = frequencies(make_validation(), 0.1, called_case=True)
    assert (positive.with_result, positive.case_share) == pytest.approx((0.305, 80 / 305))
    assert positive.case_share_range == pytest.approx((65 / (65 + 360), 90 / (90 + 126)))
    negative = frequencies(make_validation(), 0.1, called_case=False)
    assert negative.case_share == pytest.approx(20 / 695)
    assert negative.case_share_range == pytest.approx((10 / (10 + 774), 35 / (35 + 540)))
    assert frequencies(make_empty_validation(), 0.1, called_case=True) is None


def test_a_validation_without_false_positives_promises_no_certainty():
    model = make_model(validation=make_validation(specificity=1.0, specificity_ci=(0.9, 1.0)))
    general = summarise(make_result(model, 0.9), model.info, Clinic()).meanings[0]
    assert general.statement.startswith("6 to over 99 in 100")


def test_the_roc_has_the_area_of_the_scores_with_ties():
    reference, case = np.random.default_rng(0).integers(0, 8, (2, 30)) / 10 + [[0], [0.25]]
    reference[:3] = case[:3]
    false_positives, true_positives = roc_points(reference, case)
    expected = roc_auc_score([0] * 30 + [1] * 30, [*reference, *case])
    assert np.trapezoid(true_positives, false_positives) == pytest.approx(expected)


def test_score_bands_count_everyone_once():
    assert score_bands([0, 0.1, 0.5], [0.2, 0.55, 1]) == [
        (0, 0.2, 0, 2),
        (0.2, 0.4, 1, 1),
        (0.4, 0.6, 1, 2),
        (0.8, 1, 1, 1),
    ]


def test_in_grey_each_map_is_darkest_where_its_group_looks():
    _, *maps = segment_pictures(make_model(files=False).stimuli[0], 0)
    darkest = [np.asarray(picture.convert("L")).min(axis=0).argmin() / picture.width for picture in maps]
    assert darkest == pytest.approx([0.25, 0.75], abs=0.03)
