import numpy as np
import pytest

from tests.recordings.checks import refused
from tests.recordings.formats import read, text

RNG = np.random.default_rng(0)
SAMPLES = 400


def around(x, y, spread=(150, 100)):
    return RNG.normal((x, y), spread, (SAMPLES, 2))


def mixed(share, points, others):
    return np.where(RNG.random((SAMPLES, 1)) < share, points, others)


def read_points(points):
    return read(
        text({"stimulus": "clip", "time_ms": np.arange(SAMPLES) * 40, "x_px": points[:, 0], "y_px": points[:, 1]})
    )


WATCHING = mixed(0.5, around(450, 420), around(1150, 420))
MISTAKES = {
    "normalised": (WATCHING / (1600, 900), "gaze_unit_wrong"),
    "millimetres": (WATCHING * 0.3, "gaze_unit_wrong"),
    "degrees": ((WATCHING - (800, 450)) / 35, "gaze_unit_wrong"),
    "centred": (WATCHING - (800, 450), "gaze_origin_wrong"),
    "centred, y up, one side": ((around(1200, 450) - (800, 450)) * (1, -1), "gaze_origin_wrong"),
    "twice the resolution": (WATCHING * 2, "gaze_screen_larger"),
    "second monitor": (WATCHING + np.array([1920, 0]), "gaze_off_screen"),
    "y negative": (WATCHING * (1, -1), "gaze_off_screen"),
}
CHILDREN = {
    "left side": around(400, 450),
    "right side": around(1200, 450),
    "top left": around(300, 200),
    "one spot": around(800, 450, (5, 5)),
    "mostly at the lap": mixed(0.85, around(800, 1200), WATCHING),
    "mostly at a parent, low right": mixed(0.8, around(1900, 1000), WATCHING),
    "right side, then at a parent": mixed(0.6, around(1900, 1000), around(1200, 450)),
    "mostly up and left": mixed(0.8, around(-200, -150), WATCHING),
    "left side, then past its edge": mixed(0.5, around(-200, 450), around(400, 450)),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_gaze_that_cannot_be_in_these_coordinates_is_refused(name):
    points, code = MISTAKES[name]
    with refused(code, "1600 × 900"):
        read_points(points)


@pytest.mark.parametrize("name", CHILDREN)
def test_a_child_who_looks_away_or_to_one_side_is_not(name):
    np.testing.assert_allclose(read_points(CHILDREN[name]).showings[0].x_px, CHILDREN[name][:, 0])
