"""Onsets come from what the file says of the stimulus, and trials keep their names and stay apart."""

import numpy as np
import pandas as pd
import pytest

from asd_vam.core.geometry import Rect
from asd_vam.gaze.showings import check_onset
from asd_vam.study.placement import placement_of
from tests.recordings.checks import assert_same_gaze, clip_of, refused
from tests.recordings.exports import ALL, read_as
from tests.recordings.formats import (
    ASC_ONSET,
    ONSET_MS,
    asc,
    data_viewer_table,
    gazepoint_table,
    options,
    plain_table,
    read,
    smi_events,
    smi_samples,
    text,
)

LOG = {"time": "t", "time_unit": "ms", "x": "x", "y": "y", "unit": "px", "origin": "top_left", "message": "event"}
NAMED = {"pattern": "start", "end_pattern": "stop", "name_pattern": "video (.+)"}


def shown(recording):
    return [(showing.stimulus, round(showing.duration_ms)) for showing in recording.showings]


def frames(start_ms, count, rest="0 0 ../videos/clip.xvd", first=1):
    return "".join(f"MSG\t{start_ms + 40 * n} 0 !V VFRAME {n + 1} {rest}\n" for n in range(first - 1, count))


@pytest.mark.parametrize("first", [1, 4])
def test_a_video_runs_from_its_first_frame_to_its_last(gaze, first):
    recording = read(asc(gaze) + frames(ONSET_MS, 60, first=first))
    assert_same_gaze(recording, gaze)
    assert (clip_of(recording).onset_from, clip_of(recording).placement) == ("mark", None)


def test_two_videos_in_a_trial_and_one_played_twice(gaze):
    content = asc(gaze) + frames(4800, 1, "0 0 getter.avi") + frames(5000, 20) + frames(6000, 20)
    assert shown(read(content)) == [("getter.avi", 200), ("clip.xvd", 800), ("clip.xvd", 800)]


@pytest.mark.parametrize(
    ("rest", "placement"),
    [("160 90 clip.xvd", (160, 90, 1280, 720)), ("0 89 clip.xvd resize 800 450", (0, 89, 800, 450))],
)
@pytest.mark.parametrize("onset", [None, ASC_ONSET])
def test_a_frame_s_message_gives_the_video_s_place(gaze, rest, placement, onset):
    assert clip_of(read(asc(gaze) + frames(ONSET_MS, 60, rest), onset=onset)).placement == placement


@pytest.mark.parametrize(("offset_ms", "duration_ms"), [(200, 2400), (40, 2360)])
def test_an_offset_that_already_covers_the_delay_is_not_added_to_it(gaze, offset_ms, duration_ms):
    recording = read(asc(gaze) + frames(ONSET_MS, 60), onset={"offset_ms": offset_ms, "stimulus": "mine"})
    assert shown(recording) == [("mine", duration_ms)]


def test_a_corner_is_not_taken_for_centred_media_of_another_shape(gaze):
    showing = clip_of(read(asc(gaze) + frames(ONSET_MS, 60, "100 200 clip.xvd")))
    screen, size_px = options().screen, (640, 480)
    assert placement_of(showing, "fit", screen, size_px) == (100, 200, 640, 480)
    assert placement_of(showing, Rect(100, 200, 800, 600), screen, size_px) == (100, 200, 800, 600)


def test_a_long_message_offset(gaze):
    content = asc(gaze).replace(f"{ONSET_MS - 7} -7 SYNCTIME", f"{ONSET_MS + 120_000} 120000 SYNCTIME")
    assert_same_gaze(read(content, onset=ASC_ONSET), gaze)


def late_report(gaze, **columns):
    table = data_viewer_table(gaze)
    return text(table.assign(CURRENT_FIX_START=table.CURRENT_FIX_START + 4000, **columns))


def test_data_viewer_s_interest_period(gaze):
    period = {"IP_LABEL": "video", "IP_START_TIME": 9000, "IP_END_TIME": 12_000}
    showing = clip_of(read(late_report(gaze, TRIAL_START_TIME=5000, **period)))
    assert (showing.time_ms[0], showing.duration_ms, showing.onset_from) == (30, 3000, "mark")
    with refused("columns_missing", "TRIAL_START_TIME"):
        read(late_report(gaze, **period))
    with refused("periods_several", "cross, video"):
        read(late_report(gaze, IP_LABEL=["cross", *["video"] * 5]))


def test_data_viewer_s_frame_numbers(gaze):
    numbers = data_viewer_table(gaze).CURRENT_FIX_START // 40 + 1
    showing = clip_of(read(late_report(gaze, VIDEO_FRAME_INDEX_START=numbers, VIDEO_NAME_START="clip.xvd")))
    assert showing.duration_ms == pytest.approx(gaze.duration_ms, abs=40)


@pytest.mark.parametrize("as_list", [True, False])
def test_gazepoint_s_media_begin_at_zero_though_the_child_looks_up_late(gaze, as_list):
    table = gazepoint_table(gaze)
    if as_list:
        table = table[table.FPOGV == 1].groupby("FPOGID").tail(1)
    time_s = table.iloc[:, 2]
    cross, late = table[time_s < 0.4].assign(MEDIA_NAME="cross"), table[time_s >= 1.2].assign(MEDIA_ID=1)
    recording = read(text(pd.concat([cross, late.assign(FPOGID=late.FPOGID - 4)]), ","))
    assert shown(recording) == [("cross", 400), ("clip", 2400)]
    assert clip_of(recording).is_fixation_list == as_list


@pytest.mark.parametrize(("starts_s", "duration_ms"), [((9000, 9100), 3500), ((2, 2), 5500)])
def test_smi_s_trials_begin_at_zero_or_else_with_an_event_of_any_kind(gaze, starts_s, duration_ms):
    content = "Stimulus:\tclip.avi\n" + smi_events(gaze).partition("Table Header for User")[0]
    for trial, start_us in enumerate(np.multiply(starts_s, 10**6)):
        content += (
            f"Blink L,{trial},1,{start_us},0,3000000\nFixation L,{trial},1,{start_us + 3000000},0,500000,800,400\n"
        )
    assert shown(read(content)) == [("clip.avi", duration_ms)] * 2


def test_a_video_that_nothing_places_is_refused(gaze):
    trial = read(asc(gaze))
    check_onset(trial, trial.showings[0], video_ms=2400, slack_ms=500)
    check_onset(trial, trial.showings[0], video_ms=9000, slack_ms=500)
    with refused("onset_unmarked", "TRIALID 0", "offset_ms"):
        check_onset(trial, trial.showings[0], video_ms=1000, slack_ms=500)
    marked = read_as("asc", gaze)
    check_onset(marked, marked.showings[0], video_ms=1000, slack_ms=500)
    looks = read(
        "t,x,y,ms,file\n9000,800,400,300,clip\n", columns=LOG | {"message": None, "duration": "ms", "stimulus": "file"}
    )
    with refused("onset_from_first_look"):
        check_onset(looks, looks.showings[0], video_ms=9000, slack_ms=500)


def test_a_table_without_lost_rows_opens_on_the_first_look(gaze):
    table = pd.DataFrame({"t": gaze.shown.clock, "x": gaze.shown.x, "y": gaze.shown.y, "file": "clip"})
    columns = LOG | {"message": None, "stimulus": "file"}
    found = [clip_of(read(text(own), columns=columns)).onset_from for own in (table, table.dropna())]
    assert found == ["trial", "first_look"]


def log(name_at_ms, names=("a", "b", "c")):
    """Trials of 800 ms, 2 s apart, with no rows between them."""
    rows = []
    for start_ms, name in zip((1000, 3000, 5000), names, strict=True):
        rows += [(start_ms + ms, 800, 400, "") for ms in range(0, 800, 10)]
        marks = {0: "start", 800: "stop"} | ({name_at_ms: f"video {name}"} if name else {})
        rows += [(start_ms + ms, None, None, mark) for ms, mark in marks.items()]
    return text(pd.DataFrame(sorted(rows, key=lambda row: row[0]), columns=["t", "x", "y", "event"]))


@pytest.mark.parametrize("name_at_ms", [-300, 50, 790, 900])
@pytest.mark.parametrize("names", [("a", "b", "c"), ("", "b", "c"), ("a", "b", "")])
def test_each_trial_keeps_its_name_whenever_that_is_logged(name_at_ms, names):
    recording = read(log(name_at_ms, names), columns=LOG, onset=NAMED)
    assert shown(recording) == [(name, 800) for name in names if name]
    assert recording.tracking_ratio == pytest.approx(1)


def test_without_an_end_a_trial_stops_with_its_rows_and_an_unclear_name_is_refused():
    endless = NAMED | {"end_pattern": None}
    assert shown(read(log(790), columns=LOG, onset=endless)) == [("a", 800), ("b", 800), ("c", 800)]
    with refused("onset_names_unclear", "end_pattern"):
        read(log(790, ("a", "b", "")), columns=LOG, onset=endless)


@pytest.mark.parametrize(("column", "entries"), [("TRIAL_INDEX", {}), ("turn", {"trial": "turn"})])
def test_two_trials_of_one_stimulus_stay_apart(column, entries):
    time_ms = np.r_[0:800:10, 1300:2100:10]
    content = text({"t": time_ms, "x": 800, "y": 400, "file": "clip", column: 1 + (time_ms > 1000)})
    recording = read(content, columns=LOG | {"message": None, "stimulus": "file"} | entries)
    assert (shown(recording), recording.tracking_ratio) == ([("clip", 800)] * 2, 1)


def test_a_message_on_the_end_of_a_sample_s_row():
    content = log(50).replace("3400\t800.0\t400.0\t\n", "3400\t800.0\t400.0\t\tstop\n")
    assert shown(read(content, columns=LOG, onset=NAMED))[1] == ("b", 400)


@pytest.mark.parametrize("key", ["pattern", "end_pattern", "name_pattern"])
@pytest.mark.parametrize("name", [name for name in ALL if name not in ("gaze table", "fixation table")])
def test_a_pattern_that_cannot_be_applied_is_an_error_in_every_reader(gaze, name, key):
    write, entries = ALL[name]
    with pytest.raises(Exception, match="nowhere") as caught:
        read(write(gaze), **entries | {"onset": {key: "nowhere"}})
    assert caught.value.message.code in ("onset_not_found", "onset_without_marks")


def test_a_gaze_table_needs_no_onset_rule(gaze):
    assert_same_gaze(read(text(plain_table(gaze)), onset=ASC_ONSET), gaze)


@pytest.mark.parametrize("name", [name for name in ALL if "columns" not in ALL[name][1]])
def test_every_reader_takes_the_id_from_the_file_s_name(gaze, name):
    write, entries = ALL[name]
    entries = entries | {"columns": {"file_name": r"child(?P<participant>\d+)"}}
    assert read(write(gaze), "child07.txt", **entries).participant == "07"
    with refused("file_name_differs"):
        read(write(gaze), "other.txt", **entries)


def test_the_stimulus_from_the_file_s_name(gaze):
    columns = {"file_name": r"_(?P<stimulus>\w+)"}
    assert shown(read(asc(gaze), "P01_toys.asc", columns=columns)) == [("toys", 2800)]
    assert shown(read(text(gazepoint_table(gaze)), "P01_toys.csv", columns=columns)) == [("toys", 2400)]
    with refused("file_name_for_several", "clip.avi"):
        read(smi_samples(gaze), "P01_toys.txt", columns=columns)
