import numpy as np
import pytest

from asd_vam.scoring.likelihood_ratio import fit_ratio_line
from asd_vam.validation.metrics import ratio_cost


def fitted(per_group, shift, seed=0):
    is_case = np.repeat([False, True], per_group)
    return fit_ratio_line(np.random.default_rng(seed).normal(shift * is_case), is_case)


def test_a_large_cohort_gives_the_true_ratio_whatever_the_groups_sizes():
    line = fitted([5000, 20_000], 1.2)
    for total in (-0.5, 0.6, 1.5):
        assert np.log(line.ratio(total).value) == pytest.approx(1.2 * total - 0.72, abs=0.15)


def test_the_ratio_never_falls_and_is_capped_by_the_cohorts_size():
    values = [fitted([12, 30], 4).ratio(total).value for total in np.linspace(-10, 10, 41)]
    assert values == sorted(values)
    assert (values[0], values[-1]) == pytest.approx((3 / 30, 12 / 3))
    assert fitted(50, -1).ratio(2).value == 1


def test_the_ratios_interval_covers_where_an_end_at_a_cap_is_open():
    lines = [fitted(20, 1.2, seed) for seed in range(150)]
    for total in (-0.5, 0.6, 1.7, 3):
        truth = np.clip(np.exp(1.2 * total - 0.72), 3 / 20, 20 / 3)
        assert np.mean([one.ratio(total).low <= truth <= one.ratio(total).high for one in lines]) > 0.9


def test_the_interval_claims_no_more_than_the_ratio_may():
    line = fitted(30, 2)
    for total in (-1e6, -3, 0, 1, 2, 5, 1e6):
        value, low, high = line.ratio(total)
        assert 3 / 30 <= low <= value <= high <= 30 / 3


def test_a_ratio_of_one_costs_one():
    assert ratio_cost(np.ones(3), np.ones(5)) == 1
    assert ratio_cost(np.array([1 / 3]), np.array([3.0])) == pytest.approx(np.log2(4 / 3))
