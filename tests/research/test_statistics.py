import numpy as np
import pytest
from scipy import stats

from asd_vam.research.measures.reliability import split_half
from asd_vam.research.measures.statistics import effect, holm, rank_correlation

IS_MEMBER = np.arange(55) < 15
CONSTANT = np.ones((55, 1))


def test_the_interval_covers_the_true_effect_when_spreads_and_sizes_differ():
    samples = np.random.default_rng(0).normal(IS_MEMBER, 1 + IS_MEMBER, (1000, 55))
    g, low, high, p_value = np.transpose([effect(values, IS_MEMBER, CONSTANT) for values in samples])
    true = 1 / np.sqrt(2.5)
    assert np.mean((low < true) & (true < high)) == pytest.approx(0.95, abs=0.02)
    assert g.mean() == pytest.approx(true, abs=0.04)
    assert p_value[0] == pytest.approx(stats.ttest_ind(samples[0, :15], samples[0, 15:], equal_var=False).pvalue)


def test_a_difference_that_is_all_age_is_found_no_more_often_than_chance_once_adjusted():
    rng = np.random.default_rng(0)
    age = rng.normal(IS_MEMBER, 1)
    samples, covariates = age + rng.normal(0, 0.5 + IS_MEMBER, (1000, 55)), np.column_stack([CONSTANT, age])
    g, low, high, p_value = np.transpose([effect(values, IS_MEMBER, covariates) for values in samples])
    assert np.mean(p_value < 0.05) == pytest.approx(0.05, abs=0.02)
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.02)
    assert g.mean() == pytest.approx(0, abs=0.03)
    assert np.isnan(effect(samples[0], IS_MEMBER, np.column_stack([CONSTANT, IS_MEMBER])).p_value)


def test_rho_is_spearmans_and_the_partial_one_leaves_out_what_is_shared():
    age, *noise = np.random.default_rng(0).normal(size=(3, 55))
    first, second = age + noise[0] / 2, np.round(age + noise[1] / 2)
    rho, low, high, p_value = rank_correlation(first, second, CONSTANT)
    assert rho == pytest.approx(stats.spearmanr(first, second).statistic)
    assert stats.spearmanr(first, second).pvalue < p_value < 0.001
    assert 0 < low < rho < high < 1
    to_first, to_second = (stats.spearmanr(values, age).statistic for values in (first, second))
    partial = (rho - to_first * to_second) / np.sqrt((1 - to_first**2) * (1 - to_second**2))
    assert rank_correlation(first, second, np.column_stack([CONSTANT, age])).value == pytest.approx(partial)


def test_one_child_who_stands_out_in_both_is_no_strong_evidence():
    alone = (np.arange(55) == 0).astype(float)
    assert rank_correlation(alone, alone, CONSTANT).p_value == pytest.approx(1 / 55)


def test_holm_counts_only_the_tests_that_were_made():
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])


@pytest.mark.parametrize(("spread", "expected"), [(0, 0), (1, 2 / 3)])
def test_reliability_is_of_the_whole_and_owes_nothing_to_the_groups_difference(spread, expected):
    rng = np.random.default_rng(0)
    halves = [rng.normal(rng.normal(mean, spread, (2000, 1)), 1, (2000, 2)) for mean in (0, 5)]
    assert split_half(halves)[1] == pytest.approx(expected, abs=0.05)
