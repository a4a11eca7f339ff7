from datetime import date

import numpy as np
import pandas as pd
import pytest

from asd_vam.recordings.export import read_upload
from tests.recordings.checks import assert_same_gaze, refused
from tests.recordings.formats import ASC_ONSET, MARGIN_MS, asc, data_viewer_table, options, read, text


def block(start, eyes, samples, trial=0):
    """Samples 4 ms apart, each a list of x or None per eye."""
    lines = [f"MSG\t{start - 20} TRIALID {trial}", f"START\t{start} \t{eyes}\tSAMPLES\tEVENTS"]
    lines.append(f"SAMPLES\tGAZE\t{eyes}\tHTARGET\tRATE\t 250.00")
    for number, sample in enumerate(samples):
        cells = ("   .\t   .\t    0.0" if x is None else f"{x:7.1f}\t  400.0\t  900.0" for x in sample)
        lines.append("\t".join([str(start + 4 * number), *cells, "....."]))
    return "\n".join([*lines, f"END\t{start + 4 * len(samples)} \tSAMPLES\n"])


def test_without_a_rule_a_trial_is_what_was_recorded(gaze):
    recording = read(asc(gaze))
    assert [(one.stimulus, one.duration_ms) for one in recording.showings] == [
        ("TRIALID 0", gaze.duration_ms + 2 * MARGIN_MS)
    ]
    assert (recording.calibration_accuracy_deg, recording.recorded_on) == (0.61, date(2025, 5, 6))
    assert (recording.screen_px, recording.vendor_fixations) == ((1600, 900), 8)


def test_an_empty_date_and_no_display_coords(gaze):
    content = asc(gaze).replace("Tue May  6 08:43:40 2025", "").replace("DISPLAY_COORDS", "other")
    recording = read(content, onset=ASC_ONSET)
    assert_same_gaze(recording, gaze)
    assert (recording.recorded_on, recording.screen_px) == (None, None)


def test_a_block_that_opens_on_lost_gaze_and_lacks_declared_columns():
    (showing,) = read(block(1000, "LEFT", [[None], [None], [500], [502]])).showings
    np.testing.assert_array_equal(showing.x_px, [np.nan, np.nan, 500, 502])


def test_one_eye_s_blink_ends_first():
    (showing,) = read(block(1000, "LEFT\tRIGHT", [[500, 510], [None, None], [None, 512], [504, 514]])).showings
    np.testing.assert_array_equal(showing.x_px, [505, np.nan, 512, 509])


def test_the_tracked_eye_changes_between_blocks_and_pauses_are_not_lost_gaze():
    content = block(1000, "LEFT", [[500]] * 3) + block(9000, "LEFT\tRIGHT", [[600, 700]] * 3, 1)
    recording = read(content + block(20_000, "RIGHT", [[800]] * 3, 2))
    assert [showing.x_px.tolist() for showing in recording.showings] == [[500] * 3, [650] * 3, [800] * 3]
    assert (recording.tracking_ratio, recording.sampling_hz) == (1, 250)


def test_2000_hz_in_whole_milliseconds():
    samples = "".join(f"{1000 + n // 2}\t{500 + n / 10}\t400.0\t900.0\n" for n in range(400))
    assert read(f"START\t1000 \tLEFT\n{samples}END\t1200\n").sampling_hz == pytest.approx(2000, rel=0.01)


def test_gaze_coords_centred_on_zero():
    (showing,) = read("MSG\t1 GAZE_COORDS -800 450 799 -449\n" + block(1000, "LEFT", [[-300]] * 3)).showings
    assert (showing.x_px[0], showing.y_px[0]) == (500, 50)


def test_what_is_not_gaze_or_not_one_recording_is_refused():
    content = block(1000, "LEFT", [[500]] * 3)
    with refused("asc_not_gaze", "HREF"):
        read(content.replace("GAZE", "HREF"))
    with refused("clock_restarts"):
        read(block(5000, "LEFT", [[500]] * 3) + content)


def test_a_report_without_x_and_y_is_refused(gaze):
    content = text(data_viewer_table(gaze).drop(columns=["CURRENT_FIX_X", "CURRENT_FIX_Y"]), ";").replace("\n", "\r")
    with refused("columns_missing", "CURRENT_FIX_X, CURRENT_FIX_Y"):
        read(content)


def test_a_report_of_several_people_without_a_trial_index(gaze):
    trial = data_viewer_table(gaze).drop(columns="TRIAL_INDEX")
    table = pd.concat([trial.assign(video="one"), trial.assign(video="two"), trial.assign(video="one")])
    content = text(pd.concat([table, table.assign(RECORDING_SESSION_LABEL="007")]))
    recordings = read_upload("report.xls", content.encode(), options())
    assert [recording.participant for recording in recordings] == ["P01", "007"]
    assert [showing.stimulus for showing in recordings[1].showings] == ["one", "two", "one"]


def test_two_columns_of_media_files_need_a_mapping(gaze):
    content = text(data_viewer_table(gaze).assign(cue="bell.png"))
    with refused("stimulus_column_unknown", "video, cue"):
        read(content)
    assert read(content, columns={"stimulus": "cue"}).showings[0].stimulus == "bell.png"
