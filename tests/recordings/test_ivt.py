import numpy as np
import pytest

from asd_vam.core.geometry import Screen
from asd_vam.recordings.clock import runs
from asd_vam.recordings.ivt import in_fixation
from tests.cohorts import PX_PER_DEGREE, SCREEN
from tests.recordings.formats import read, text

STEP_MS = 5


def fixations_ms(*eyes_deg, time_ms=None):
    """The first and last time of each fixation, for horizontal gaze in degrees from the centre."""
    eyes = np.array([[(800 + x * PX_PER_DEGREE, 450 + 0 * x) for x in eye] for eye in eyes_deg])
    time_ms = np.arange(eyes.shape[1]) * STEP_MS if time_ms is None else time_ms
    firsts, stops = runs(in_fixation(time_ms, eyes, Screen(**SCREEN), STEP_MS))
    return list(zip(time_ms[firsts], time_ms[stops - 1], strict=True))


def test_a_jump_parts_two_fixations_by_the_velocity_window():
    assert fixations_ms([0] * 40 + [5] * 40) == [(10, 185), (210, 385)]


@pytest.mark.parametrize(("deg_per_s", "fixations"), [(28, 1), (32, 0)])
def test_the_threshold(deg_per_s, fixations):
    assert len(fixations_ms(np.arange(-20, 20) * STEP_MS / 1000 * deg_per_s)) == fixations


@pytest.mark.parametrize(("lost", "fixations"), [(13, 1), (14, 2)])
def test_gaps_under_75_ms_are_filled(lost, fixations):
    assert len(fixations_ms([0] * 40 + [np.nan] * lost + [0] * 40)) == fixations


def test_a_gap_without_rows_parts_fixations():
    assert len(fixations_ms([0] * 80, time_ms=np.arange(80) * STEP_MS + 380 * (np.arange(80) >= 40))) == 2


def test_one_eye_s_dropout_makes_no_jump():
    assert fixations_ms([0] * 20 + [np.nan] * 5 + [0] * 20, [3] * 45) == [(10, 210)]


def test_the_median_removes_one_wild_sample():
    assert fixations_ms([0] * 8 + [4] + [0] * 11) == [(10, 85)]


@pytest.mark.parametrize(("landing_deg", "fixations"), [(0.4, 1), (0.7, 2)])
def test_close_fixations_merge(landing_deg, fixations):
    assert len(fixations_ms([0] * 40 + [3] * 4 + [landing_deg] * 40)) == fixations


@pytest.mark.parametrize(("samples", "fixations"), [(15, 2), (16, 3)])
def test_fixations_under_60_ms_are_discarded(samples, fixations):
    assert len(fixations_ms([0] * 40 + [5] * samples + [10] * 40)) == fixations


def test_under_50_hz_every_valid_sample_is_a_gaze_point():
    content = text({"stimulus": "clip", "time_ms": np.arange(20) * 33, "x_px": [300, 1300, None, 800] * 5, "y_px": 400})
    assert read(content).showings[0].is_gaze_point.tolist() == [True, True, False, True] * 5


def test_precision_is_the_rms_step():
    x_px = 800 + np.arange(200) % 2 * 0.1 * PX_PER_DEGREE
    content = text({"stimulus": "clip", "time_ms": np.arange(200) * 10, "x_px": x_px, "y_px": 450})
    assert read(content).precision_deg == pytest.approx(0.1, rel=0.01)
