from datetime import date

import numpy as np
import pandas as pd
import pytest

from asd_vam.core.geometry import Rect
from asd_vam.recordings.export import read_upload
from tests.recordings.checks import assert_same_gaze, clip_of, refused
from tests.recordings.formats import ONSET_MS, options, pro_lab_table, read, studio_table, text

TIME = "Recording timestamp"


@pytest.fixture
def table(gaze):
    return pro_lab_table(gaze)


def without(table, *words):
    return table[[name for name in table if not any(word in name for word in words)]]


def test_media_and_context(table):
    recording = read(text(table))
    showing = clip_of(recording)
    assert (showing.media_name, showing.media_size_px, showing.end_is_marked) == ("Clip.MP4", (1280, 720), True)
    assert showing.placement == Rect(0, 0, 1600, 900)
    assert (recording.format, recording.name, recording.vendor_fixations) == ("Tobii Pro Lab", "Recording1", 8)
    assert (recording.calibration_accuracy_deg, recording.recorded_on) == (0.45, date(2025, 5, 6))


@pytest.mark.parametrize("suffix", ["", " [μs]"])
def test_microseconds_are_told_from_the_interval(table, gaze, suffix):
    table[TIME] *= 1000
    assert_same_gaze(read(text(table.rename(columns={TIME: TIME + suffix}))), gaze)


def test_units_in_brackets_and_decoy_columns(table, gaze):
    names = {TIME: f"{TIME} [ms]", **{f"Gaze point {axis}": f"Gaze point {axis} [DACS px]" for axis in "XY"}}
    for decoy in (
        "Gaze point X [MCS norm]",
        "Gaze point left X [DACS mm]",
        "Pupil position left X",
        "Gaze point X (mm)",
    ):
        table.insert(1, decoy, 0.5)
    assert_same_gaze(read(text(table.rename(columns=names))), gaze)


def test_saved_again_by_pandas_with_quoted_decimal_commas(table, gaze):
    assert_same_gaze(read(table.to_csv(decimal=",")), gaze)


@pytest.mark.parametrize(
    "dropped",
    [("Sensor",), ("Sensor", "Validity"), ("Event",), ("Presented", "Original"), ("movement",), ("Event value",)],
)
def test_any_optional_column_can_be_absent(table, gaze, dropped):
    if dropped == ("Event",):
        table = table[table["Event"].isna()]
    recording = read(text(without(table, *dropped)))
    assert_same_gaze(recording, gaze)
    assert clip_of(recording).end_is_marked == (dropped != ("Event",))


def test_missing_gaze_columns_are_named(table):
    with refused("columns_missing", "Gaze point X", "Gaze point Y"):
        read(text(without(table, "Gaze point")))


def test_mouse_rows_are_not_samples(table, gaze):
    mouse = table[table["Event"].isna()].assign(Sensor="Mouse", **{"Gaze point X": np.nan, TIME: table[TIME] + 3})
    recording = read(text(pd.concat([table, mouse]).sort_values(TIME, kind="stable")))
    assert_same_gaze(recording, gaze)
    assert recording.sampling_hz == pytest.approx(100)


def test_event_rows_without_the_context_columns(table):
    table.loc[table["Event"].notna(), ["Participant name", "Recording name"]] = None
    assert clip_of(read(text(table))).end_is_marked


def test_one_eye_alone(table, gaze):
    names = {f"Gaze point {axis}": f"Gaze point right {axis}" for axis in "XY"}
    assert_same_gaze(read(text(table.rename(columns=names).assign(**{"Validity left": "Invalid"}))), gaze)


@pytest.mark.parametrize("unit", ["(MCSnorm)", "[MCS px]"])
def test_gaze_on_the_media_alone_goes_back_onto_the_screen(table, gaze, unit):
    place = Rect(160, 90, 1280, 720)
    names = ["position X (DACSpx)", "position Y (DACSpx)", "width", "height"]
    table = table.assign(**{f"Presented Media {name}": value for name, value in zip(names, place, strict=True)})
    for axis, start, length in (("X", place.left, place.width), ("Y", place.top, place.height)):
        table[f"Gaze point {axis} {unit}"] = (table.pop(f"Gaze point {axis}") - start) / (
            length if "norm" in unit else 1
        )
    assert_same_gaze(read(text(table)), gaze)


def test_media_pixels_of_unknown_size_are_refused(table):
    names = {f"Gaze point {axis}": f"Gaze point {axis} [MCS px]" for axis in "XY"}
    with refused("media_size_unknown"):
        read(text(without(table, "Media").rename(columns=names)))


def test_the_raw_filter_is_noticed_without_its_name(table, gaze):
    table = table.assign(**{"Eye movement type": "Fixation", "Eye movement type index": table.index})
    showing = clip_of(read(text(without(table, "filter name"))))
    assert not showing.is_gaze_point[gaze.shown.fixation == 0].any()


@pytest.mark.parametrize("second_name", ["Recording1", "Recording2"])
def test_several_recordings_stay_apart_even_under_one_name(table, gaze, second_name):
    second = table.assign(**{"Recording name": second_name, TIME: table[TIME] + 3})
    other = table.assign(**{"Participant name": "P02"})
    recordings = read_upload("all.tsv", text(pd.concat([table, second, other])).encode(), options())
    assert [recording.participant for recording in recordings] == ["P01", "P01", "P02"]
    assert recordings[0].name != recordings[1].name
    for recording in recordings:
        assert_same_gaze(recording, gaze)


def test_a_file_that_opens_inside_a_stimulus_has_no_onset_for_it(table):
    assert read(text(table[table[TIME] > ONSET_MS + 500])).showings == ()


def test_a_missing_end_mark(table, gaze):
    recording = read(text(table[table["Event"] != "VideoStimulusEnd"]))
    assert_same_gaze(recording, gaze)
    assert not clip_of(recording).end_is_marked


def test_back_to_back_repeats_and_calibration(table, gaze):
    table.loc[table[TIME] < ONSET_MS, "Presented Stimulus name"] = "Eyetracker Calibration"
    again = pd.DataFrame(
        {TIME: ONSET_MS + 1000, "Event": ["VideoStimulusStart", "VideoStimulusEnd"], "Event value": "clip"}
    )
    again = again.assign(**{name: table[name][0] for name in ("Participant name", "Recording name")})
    showings = read(text(pd.concat([table, again]))).showings
    assert [(one.stimulus, one.duration_ms) for one in showings] == [("clip", 1000), ("clip", gaze.duration_ms - 1000)]


def test_custom_intervals(table, gaze):
    table["Event"] = table["Event"].map(
        {"VideoStimulusStart": "clip IntervalStart", "VideoStimulusEnd": "clip IntervalEnd"}
    )
    content = text(without(table, "Presented", "Event value"))
    assert read(content).showings == ()
    assert_same_gaze(read(content, onset={"pattern": "(.+) IntervalStart", "end_pattern": "IntervalEnd"}), gaze)


def test_another_stated_resolution_is_refused(table):
    with refused("screen_differs", "1920 × 900", "1600 × 900", "P01"):
        read(text(table.assign(**{"Recording resolution width": "1.920"})))


def test_studio_validity_above_one_is_lost(gaze):
    table = studio_table(gaze)
    is_doubtful = table["RecordingTimestamp"].between(ONSET_MS + 100, ONSET_MS + 190)
    table.loc[is_doubtful, ["ValidityLeft", "ValidityRight"]] = 2
    assert np.isnan(clip_of(read(text(table))).x_px).sum() == 15 + 10


def test_studio_gaze_on_the_media_alone(gaze):
    table = studio_table(gaze).assign(**{"MediaPosX (ADCSpx)": 160, "MediaPosY (ADCSpx)": -6})
    for axis in "XY":
        table[f"GazePoint{axis} (MCSpx)"] = table.pop(f"GazePoint{axis} (ADCSpx)") - table[f"MediaPos{axis} (ADCSpx)"]
    assert_same_gaze(read(text(table)), gaze)
