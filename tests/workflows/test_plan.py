import numpy as np
import pytest
from scipy.stats import binom

import asd_vam
from asd_vam.validation.metrics import auc, share_interval


def simulated_widths(cases, references, rng):
    """Scores that are skewed, unlike the plan's: an AUC of 0.8, and at the cut-off 0.71 and 0.75."""
    is_case = np.repeat([True, False], [cases, references])
    is_case = is_case[rng.random(len(is_case)) > np.where(is_case, 0.3, 0.05)]
    scores = rng.exponential(np.where(is_case, 4, 1))
    is_right = (scores > np.log(4)) == is_case
    shares = (share_interval(is_right[group].sum(), group.sum()) for group in (is_case, ~is_case))
    return np.diff([auc(scores, is_case)[1], *shares]).ravel()


@pytest.mark.parametrize("references_per_case", [1, 3])
def test_the_planned_numbers_give_the_widths_and_many_fewer_do_not(references_per_case):
    losses = {"inconclusive_cases": 0.3, "inconclusive_references": 0.05}
    planned = asd_vam.plan(sensitivity=0.71, auc_width=0.15, references_per_case=references_per_case, **losses)
    assert (planned.cases, planned.references) == (
        planned.table["cases_needed"].max(),
        planned.cases * references_per_case,
    )
    rng = np.random.default_rng(1)
    for place, row in enumerate(planned.table.itertuples()):
        for share, fewest, most in ((1, 0.7, 1), (0.6, 0, 0.5)):
            counts = round(row.cases_needed * share), round(row.references_needed * share)
            widths = np.array([simulated_widths(*counts, rng)[place] for _ in range(200)])
            assert fewest <= np.mean(widths <= row.wanted_width) <= most, (row.figure, share)


def test_a_given_number_of_children_gets_its_intervals():
    planned = asd_vam.plan(cases=50, sensitivity=0.7, inconclusive_cases=0)
    row = planned.table.set_index("figure").loc["sensitivity"]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(share_interval(35, 50))
    assert planned.references == 50
    assert row["chance"] < 0.01


def test_the_first_stage_records_just_enough_for_twenty_sound_recordings():
    lost = 0.4
    children = asd_vam.plan(inconclusive_references=lost, width=0.9).references_for_norms
    assert binom.sf(19, children - 1, 1 - lost) < 0.8 <= binom.sf(19, children, 1 - lost)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"sensitivity": 80}, "from 0 to 1"),
        ({"inconclusive_cases": 1}, "inconclusive_cases"),
        ({"width": 0.001}, "Allow a wider one"),
        ({"cases": 0}, "10 to 5000"),
    ],
)
def test_what_cannot_be_planned_is_refused(given, said):
    with pytest.raises(asd_vam.InputError, match=said):
        asd_vam.plan(**given)
