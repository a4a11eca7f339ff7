import numpy as np
import pytest
from scipy import stats

from asd_vam.research.measures.recorded import Quantity
from asd_vam.research.measures.statistics import effect, holm, reliability

SOME = Quantity("all", "some")


def test_the_interval_covers_the_true_effect_when_spreads_and_sizes_differ():
    rng = np.random.default_rng(0)
    samples = [(rng.normal(1, 2, 15), rng.normal(0, 1, 40)) for _ in range(1000)]
    g, low, high, p_value = np.transpose([effect(*pair) for pair in samples])
    true = 1 / np.sqrt(2.5)
    assert np.mean((low < true) & (true < high)) == pytest.approx(0.95, abs=0.02)
    assert g.mean() == pytest.approx(true, abs=0.04)
    assert p_value[0] == pytest.approx(stats.ttest_ind(*samples[0], equal_var=False).pvalue)


def test_holm_counts_only_the_tests_that_were_made():
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])


@pytest.mark.parametrize(("own_spread", "expected"), [(0, 0), (1, 2 / 3)])
def test_reliability_is_of_the_whole_and_owes_nothing_to_the_groups_difference(own_spread, expected):
    rng = np.random.default_rng(0)
    halves = {
        group: [[{SOME: value} for value in rng.normal(rng.normal(mean, own_spread), 1, 2)] for _ in range(2000)]
        for group, mean in (("TD", 0), ("ASD", 5))
    }
    assert reliability([SOME], halves)["reliability"].item() == pytest.approx(expected, abs=0.05)
