from itertools import product

import numpy as np
import pytest

from asd_vam.stimuli.compose.targets import CLOSING, OPENING, Spot, draw_target
from asd_vam.stimuli.records import Target
from asd_vam.stimuli.survey import survey
from asd_vam.stimuli.target_frames import target_spans
from tests.stimuli.clips import opened, panning, save_video, texture


def test_no_mirror_image_or_shift_of_the_places_passes_for_them():
    places = np.array([spot[:2] for spot in (*OPENING, *CLOSING)]) - 0.5
    assert np.ptp(places[: len(OPENING)], axis=0).min() > 0.65
    for *mirror, shift in product((1, -1), (1, -1), range(len(places))):
        near = np.linalg.norm(places[shift:] * mirror - places[: len(places) - shift], axis=1) < 0.1
        assert near.all() if (mirror, shift) == ([1, 1], 0) else near.sum() <= 2


@pytest.mark.parametrize("time_s", [0, 0.3, 0.6, 1.1])
def test_a_target_is_centred_on_its_place_and_ends_small(time_s):
    frame = np.full((1080, 1920, 3), 100, np.uint8)
    draw_target(frame, Spot(0.14, 0.85), 1, time_s)
    rows, columns = np.nonzero((frame != 100).any(axis=2))
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((0.14 * 1920, 0.85 * 1080), abs=0.5)
    assert np.ptp(rows) < 80 if time_s > 0.5 else np.ptp(rows) > 80


def test_a_studys_targets_are_in_no_shot_unless_they_fill_the_video(tmp_path):
    clip = opened(save_video(tmp_path / "clip.mp4", panning(texture(1), 30)))
    for start_ms, end_ms, shots in [(500, 1000, [range(10), range(20, 30)]), (0, 1500, [range(30)])]:
        spans = target_spans(clip, [Target(start_ms=start_ms, end_ms=end_ms, x=0.5, y=0.5)])
        assert survey(clip, 1, spans).shots == shots
