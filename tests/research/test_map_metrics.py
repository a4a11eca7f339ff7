import numpy as np
import pytest

from asd_vam.research.map_metrics import auc_judd, cc, kl, nss, sim

SALIENCY = np.array([[4.0, 3.0], [2.0, 1.0]])


def test_nss_worked_by_hand():
    # The map's mean is 2.5 and its standard deviation the root of 1.25.
    assert nss(SALIENCY, np.array([[3.0, 0], [0, 1]])) == pytest.approx((3 * 1.5 - 1.5) / 4 / 1.25**0.5)
    assert nss(np.ones((2, 2)), np.eye(2)) == 0


def test_auc_judd_worked_by_hand():
    # Gaze on the values 4 and 2 gives the points (0, 1/2) and (1/2, 1).
    assert auc_judd(SALIENCY, np.array([[1.0, 0], [1, 0]])) == pytest.approx(0.875)
    assert auc_judd(SALIENCY, np.array([[1.0, 1], [0, 0]])) == 1
    assert auc_judd(np.ones((2, 2)), np.eye(2)) == 0.5


def test_map_against_map_worked_by_hand():
    flipped = SALIENCY[::-1, ::-1]
    assert (cc(SALIENCY, SALIENCY * 3), cc(SALIENCY, flipped)) == pytest.approx((1, -1))
    assert (sim(SALIENCY, SALIENCY * 3), sim(SALIENCY, flipped)) == pytest.approx((1, 0.6))
    assert kl(SALIENCY, SALIENCY * 3) == pytest.approx(0, abs=1e-12)
    assert kl(SALIENCY, np.array([[1.0, 1], [0, 0]])) == pytest.approx(
        0.5 * np.log(0.5 / 0.4) + 0.5 * np.log(0.5 / 0.3)
    )
