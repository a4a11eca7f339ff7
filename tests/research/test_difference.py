"""Pixels whose face, colour and texture go together, and people who are drawn by one of them."""

import numpy as np
import pytest

from asd_vam.research.blocks import blocks_of
from asd_vam.research.difference import ALPHA, group_differences
from asd_vam.research.profiles import Profiles
from asd_vam.study.participant import Participant

BLOCKS = blocks_of(["face", "red", "itti_intensity"])
PEOPLE = [Participant(str(number), ("TD", "ASD")[number % 2]) for number in range(60)]


def rows_for(pulls, correlation=0.7):
    """`pulls` is how much less each of the three draws the cases. A person's means come from 60 looks."""
    rng = np.random.default_rng(0)
    correlations = np.where(np.eye(3), 1, correlation)
    weights = rng.normal(0, 0.1, (60, 3)) - np.outer(np.arange(60) % 2, pulls)
    means = weights @ correlations + rng.multivariate_normal(np.zeros(3), correlations / 60, 60)
    traits = (*BLOCKS[:6], *BLOCKS[3:6])
    profiles = Profiles(traits, np.arange(9) < 6, np.tile(means, 3), np.tile(correlations, (3, 3)))
    return group_differences(profiles, BLOCKS, PEOPLE, "ASD", 0).set_axis([block.name for block in BLOCKS])


@pytest.mark.parametrize(
    ("pulls", "named"),
    [
        ((0.5, 0, 0), {"face family", "face", "all_semantic"}),
        ((0, 0.5, 0), {"colour family", "red", "all_pixel"}),
        ((0.5, 0, 0.5), {"face family", "face", "all_semantic", "texture family", "itti_intensity", "all_pixel"}),
    ],
)
def test_all_differ_but_only_what_draws_the_gaze_differs_beyond_the_others(pulls, named):
    rows = rows_for(pulls)
    assert (rows["p_value"] <= ALPHA).all()
    assert set(rows.index[rows["p_beyond_others"] <= ALPHA]) == named
    assert (rows.loc[list(named), "beyond_high"] < 0).all()
    assert (rows["ci_high"] < 0).all()


def test_what_cannot_be_told_apart_goes_to_the_face():
    rows = rows_for((0, 0.5, 0), correlation=1)
    assert set(rows.index[rows["p_beyond_others"] <= ALPHA]) == {"face family", "face", "all_semantic"}


def test_alike_groups_differ_in_nothing():
    assert (rows_for((0, 0, 0))["p_value"] > ALPHA).all()
