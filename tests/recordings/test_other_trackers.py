"""SMI, Gazepoint and BIDS."""

import json

import numpy as np
import pandas as pd
import pytest

from asd_vam.recordings.export import read_export, read_upload
from tests.recordings.checks import assert_same_gaze, clip_of, refused
from tests.recordings.formats import gazepoint_table, options, read, smi_raw_table, smi_samples, text, write_bids

TIME = "RecordingTime [ms]"


@pytest.mark.parametrize("jump_ms", [2800, 5_000_000, -4000, 3])
def test_smi_repeats_are_showings_of_one_recording_whatever_the_clock_does(gaze, jump_ms):
    table = smi_raw_table(gaze)
    recording = read(text(pd.concat([table, table.assign(**{TIME: table[TIME] + jump_ms})])))
    assert [showing.duration_ms for showing in recording.showings] == [gaze.duration_ms] * 2
    assert recording.tracking_ratio == pytest.approx(1 - 150 / 2800, abs=1e-4)


def test_smi_blinks_are_lost_even_with_plausible_points(gaze):
    assert_same_gaze(read(text(smi_raw_table(gaze).replace(0, 640))), gaze)


def test_smi_rows_that_slow_down_while_gaze_is_lost():
    times_us = np.concatenate([np.arange(120) * 8333, 1_000_000 + np.arange(180) * 50_000])
    x = np.where(times_us < 1_000_000, 700, 0)
    recording = read(text({"Time": times_us, "Type": "SMP", "Trial": 1, "L POR X [px]": x, "L POR Y [px]": x / 2}))
    assert recording.sampling_hz == pytest.approx(120, rel=0.001)
    assert recording.tracking_ratio == pytest.approx(0.1, abs=0.002)


def test_smi_messages_can_hold_the_separator(gaze):
    showings = read(smi_samples(gaze).replace("\t", ",")).showings
    assert [showing.stimulus for showing in showings] == ["clip.avi", "end, thanks.jpg"]


def test_gazepoint_s_clock_restarts_with_each_medium(gaze):
    table = gazepoint_table(gaze)
    recording = read(text(pd.concat([table.assign(MEDIA_NAME="intro"), table.assign(MEDIA_ID=1)]), ","))
    assert [showing.stimulus for showing in recording.showings] == ["intro", "clip"]
    assert recording.vendor_fixations == 12
    assert_same_gaze(recording, gaze)


@pytest.mark.parametrize("origin", [("top", "left"), ("bottom", "left"), ("center", "center")])
def test_bids_origins(tmp_path, gaze, origin):
    (recording,) = read_export(write_bids(tmp_path, gaze, origin, eyes=2), options())
    assert_same_gaze(recording, gaze)
    assert (recording.participant, recording.vendor_fixations) == ("P01", 8)
    np.testing.assert_array_equal(clip_of(recording).is_gaze_point, gaze.shown.fixation > 0)


def test_bids_without_the_tracker_s_events(tmp_path, gaze):
    path = write_bids(tmp_path, gaze)
    path.with_name(path.name.replace("physio", "physioevents")).write_bytes(b"")
    (recording,) = read_export(path, options())
    assert recording.vendor_fixations is None
    assert_same_gaze(recording, gaze)


def test_bids_sidecars_that_are_wrong_or_missing(tmp_path, gaze):
    path, sidecar = write_bids(tmp_path, gaze), tmp_path / "task-view_physio.json"
    with refused("bids_sidecar_missing"):
        read_upload(path.name, path.read_bytes())
    content = json.loads(sidecar.read_text())
    faults = {"Columns": ["x_coordinate", "y_coordinate", "timestamp"], "SampleCoordinateSystem": "eye-in-head"}
    for key, value in faults.items():
        sidecar.write_text(json.dumps(content | {key: value}))
        with refused("bids_sidecar_wrong", key):
            read_export(path)
    sidecar.unlink()
    with refused("bids_sidecar_missing"):
        read_export(path)
