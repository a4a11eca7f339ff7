"""What a format's specification allows, beyond its most usual file."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from asd_vam.recordings.export import read_export, read_upload
from tests.recordings import formats
from tests.recordings.checks import assert_same_gaze, clip_of, refused
from tests.recordings.formats import MARGIN_MS, ONSET_MS, options, read, text, write_bids

CM_PER_PX = 0.03


@pytest.fixture
def bids(tmp_path, gaze):
    """Reads a run after changing its samples, and entries of its sidecars."""
    path = write_bids(tmp_path, gaze)

    def read_run(samples=lambda table: table, physio=(), physioevents=(), events=None, **entries):
        table = samples(pd.DataFrame({"t": gaze.rows.clock, "x": gaze.rows.x, "y": gaze.rows.y}))
        path.write_bytes(gzip.compress(text(table, header=False, na_rep="n/a").encode()))
        for suffix, changes in {"physio": physio, "physioevents": physioevents}.items():
            sidecar = tmp_path / f"task-view_{suffix}.json"
            sidecar.write_text(json.dumps(json.loads(sidecar.read_text()) | dict(changes)))
        if events:
            path.with_name("sub-P01_task-view_events.tsv").write_text(text(events))
        if not physioevents:
            path.with_name(path.name.replace("physio", "physioevents")).write_bytes(b"")
        return read_export(path, options(**entries))[0]

    return read_run


@pytest.mark.parametrize(("unit", "per_ms"), [("µs", 1000), ("seconds", 0.001), ("ns", 1e6), ("", 1000), ("", 0.1)])
def test_bids_units_of_time(bids, gaze, unit, per_ms):
    physio = {"timestamp": {"Units": unit} if unit else {}, "SamplingFrequency": 100}
    assert_same_gaze(bids(lambda table: table.assign(t=table.t * per_ms), physio), gaze)


def test_bids_units_of_place_may_differ_by_axis(bids, gaze):
    physio = {"x_coordinate": {"Units": "m"}, "y_coordinate": {"Units": "%"}}
    assert_same_gaze(bids(lambda table: table.assign(x=table.x * CM_PER_PX / 100, y=table.y / 9), physio), gaze)
    with refused("bids_sidecar_wrong", "Units"):
        bids(physio={"x_coordinate": {"Units": "arbitrary"}})


def test_bids_samples_that_start_late(bids, gaze):
    events = {"onset": [2.5 + MARGIN_MS / 1000], "duration": gaze.duration_ms / 1000, "stim_file": "clip.mp4"}
    assert_same_gaze(bids(lambda table: table.assign(t=table.t - table.t[0]), {"StartTime": 2.5}, events=events), gaze)


def test_bids_onsets_on_another_column_s_clock(bids, gaze):
    def with_device_clock(table):
        return table.assign(t=table.t + 7_000_000, device=table.t)

    physio = {"Columns": ["timestamp", "x_coordinate", "y_coordinate", "device_time"]}
    showing = clip_of(bids(with_device_clock, physio, {"OnsetSource": "device_time"}))
    np.testing.assert_array_equal(showing.is_gaze_point, gaze.shown.fixation > 0)
    for source in ("no_such_column", "timestamp", "n/a"):
        with refused("bids_sidecar_wrong", "OnsetSource"):
            bids(with_device_clock, physio, {"OnsetSource": source})


def test_bids_takes_the_study_s_columns_from_its_events(bids, gaze):
    events = {"onset": [0], "duration": gaze.duration_ms / 1000, "video": "clip"}
    assert_same_gaze(recording := bids(events=events, columns={"stimulus": "video"}), gaze)
    assert recording.mapped_keys == {"stimulus"}
    assert clip_of(bids(events=events, columns={"message": "video"}, onset={"pattern": "(clip)"})).onset_from == "mark"
    with refused("columns_missing", "movie"):
        bids(events=events, columns={"stimulus": "movie"})


def test_psychopy_s_degrees_are_linear_unless_they_are_flat(gaze):
    px_per_degree = (60 * np.radians(1) / CM_PER_PX,) * 2
    assert_same_gaze(read(formats.psychopy_tobii(gaze, px_per_degree), columns={"unit": "deg"}), gaze)
    assert_same_gaze(read(formats.psychopy_infant(gaze, "deg", px_per_degree), columns={"unit": "height"}), gaze)
    flat = clip_of(read(formats.psychopy_infant(gaze, "degFlat", px_per_degree)))
    np.testing.assert_allclose(flat.x_px, 800 + 2000 * np.tan((gaze.shown.x - 800) / 2000), atol=0.06)


def test_an_infant_file_s_event_that_is_a_number(gaze):
    recording = read(formats.psychopy_infant(gaze).replace("clip.mp4", "1").replace("end.png", "2"))
    assert [(showing.stimulus, showing.duration_ms) for showing in recording.showings] == [("1", 2400), ("2", 200)]


def test_smi_s_stimulus_column_comes_before_messages_that_name_no_file(gaze):
    assert_same_gaze(read(formats.smi_stimulus_column(gaze) + f"{ONSET_MS + 500}000\tMSG\t1\t# Message: beep\n"), gaze)


def test_begaze_s_export_window_keeps_the_trial_s_own_time(gaze):
    table = formats.smi_raw_table(gaze).assign(**{"Export Start Trial Time [ms]": 1000})
    window = table[table["RecordingTime [ms]"].between(ONSET_MS + 1000, ONSET_MS + gaze.duration_ms, "left")]
    showing = clip_of(read(text(window)))
    assert (showing.time_ms[0], showing.duration_ms) == (1000, gaze.duration_ms)
    with refused("export_window_unclear"):
        read(text(table))


def test_e_prime_3_marks_lost_gaze_with_0(gaze):
    rows = gaze.shown
    table = {"Subject": "P01", "RTTime": rows.clock, "Stimulus": "clip", "GazePointValidityLeftEye": 1 - rows.lost}
    table["GazePointPositionDisplayXLeftEye"] = rows.x.fillna(500) / 1600
    table["GazePointPositionDisplayYLeftEye"] = rows.y.fillna(500) / 900
    assert_same_gaze(read(text(table)), gaze)


@pytest.mark.parametrize("variable", [{"Session_Name_": "ab"}, {"kid": ("P01", "P02")}, {"list": ("x", "y")}])
def test_what_differs_only_between_children_is_no_stimulus(gaze, variable):
    ((name, values),) = variable.items()
    trial = formats.data_viewer_table(gaze).drop(columns="condition").assign(video="clip")
    table = pd.concat(
        trial.assign(RECORDING_SESSION_LABEL=child, TRIAL_INDEX=index, **{name: value})
        for child, value in zip(("P01", "P02"), values, strict=True)
        for index in (1, 2)
    )
    showings = [showing for recording in read_upload("a.tsv", text(table).encode()) for showing in recording.showings]
    assert [(showing.stimulus, showing.onset_from) for showing in showings] == [("clip", "trial")] * 4


@pytest.mark.parametrize("skin_step_ms", [20, 7.8125])
@pytest.mark.parametrize("time_from", ["recording", "onset"])
def test_another_sensor_s_rows_are_not_lost_gaze(gaze, skin_step_ms, time_from):
    rows = gaze.shown
    skin = pd.DataFrame({"t": np.arange(0, rows.t.max(), skin_step_ms), "file": "clip", "skin": 3.2})
    table = pd.concat([rows[["t", "x", "y"]].assign(file="clip"), skin]).sort_values("t", kind="stable")
    mapping = {"time": "t", "time_unit": "ms", "x": "x", "y": "y", "unit": "px", "origin": "top_left"}
    showing = clip_of(read(text(table), columns=mapping | {"stimulus": "file", "time_from": time_from}))
    assert showing.weight_ms[~np.isnan(showing.x_px)].sum() == pytest.approx(gaze.duration_ms - 150, abs=5)


@pytest.mark.parametrize("unit", ["μs", "Î¼s", "?s", "Œºs", "\ufffds"])
def test_a_header_that_a_spreadsheet_has_garbled(gaze, unit):
    table = formats.pro_lab_table(gaze)
    table["Recording timestamp"] *= 1000
    content = text(table).replace("timestamp", f"timestamp [{unit}]").replace("(degrees)", "[Â°]")
    assert_same_gaze(recording := read(f"ï»¿{content}"), gaze)
    assert recording.calibration_accuracy_deg == 0.45
