"""One recording in every format: the same gaze, and the same score."""

import numpy as np
import pytest

from asd_vam.recordings.export import read_export
from asd_vam.screening.screen import screen_person
from tests.cohorts import clip_gaze
from tests.recordings.checks import assert_same_gaze, clip_of
from tests.recordings.exports import ALL, FIXATIONS, SAMPLES, read_as
from tests.recordings.formats import options, simulate, write_bids


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_are_read_as_written(name, gaze):
    recording = read_as(name, gaze)
    assert_same_gaze(recording, gaze)
    showing = clip_of(recording)
    assert recording.participant == "P01"
    assert recording.sampling_hz == pytest.approx(100)
    assert showing.weight_ms[~np.isnan(showing.x_px)].sum() == pytest.approx(gaze.duration_ms - 150)
    assert 0.93 < recording.tracking_ratio < 0.95
    # Our filter gives up one sample at each edge of a fixation.
    assert (showing.is_gaze_point != (gaze.shown.fixation > 0)).sum() <= 7


@pytest.mark.parametrize("name", FIXATIONS)
def test_fixations_are_read_as_written(name, gaze):
    recording, fixations = read_as(name, gaze), gaze.fixations[gaze.fixations.on]
    showing = clip_of(recording)
    np.testing.assert_allclose([showing.time_ms, showing.weight_ms], [fixations.t, fixations.duration], atol=0.01)
    np.testing.assert_allclose([showing.x_px, showing.y_px], [fixations.x, fixations.y], atol=1.5)
    assert recording.tracking_ratio is None
    assert showing.is_fixation_list
    assert recording.vendor_fixations in (len(fixations), len(gaze.fixations))


def test_every_format_gets_the_same_score(clip_model, tmp_path):
    places = clip_gaze("P01", 0.3, np.random.default_rng(5)).set_index("time_ms")
    gaze = simulate(places.loc[np.arange(120, 12_000, 250) // 40 * 40, ["x_px", "y_px"]].to_numpy(), dwell_ms=250)
    recordings = {name: read_as(name, gaze) for name in ALL}
    (recordings["bids"],) = read_export(write_bids(tmp_path, gaze), options())
    scores = {name: screen_person(clip_model, [recording]).score for name, recording in recordings.items()}
    assert 0.1 < scores["pro lab"] < 0.9
    # A list of fixations was cut up by another filter than ours, and this model's groups are very narrow.
    lists = {name: scores.pop(name) for name in FIXATIONS}
    assert scores == pytest.approx(dict.fromkeys(scores, scores["pro lab"]), abs=0.02)
    assert lists == pytest.approx(dict.fromkeys(lists, lists["fixation table"]), abs=0.02)
    assert lists["fixation table"] == pytest.approx(scores["pro lab"], abs=0.05)
