"""`columns:` and `onset:`."""

import numpy as np
import pandas as pd
import pytest

from asd_vam.core.errors import InputError
from asd_vam.core.yaml_files import as_record
from asd_vam.recordings.options import ReadOptions
from tests.cohorts import SCREEN
from tests.recordings.checks import assert_same_gaze, clip_of, refused
from tests.recordings.exports import SAMPLES
from tests.recordings.formats import ASC_ONSET, ONSET_MS, asc, fixation_table, plain_table, pygaze, read, text

MAPPING = {"time": "t", "time_unit": "ms", "x": "gx", "y": "gy", "unit": "px", "origin": "top_left", "stimulus": "file"}
CM_PER_PX = SCREEN["width_cm"] / SCREEN["width_px"]
FRAMES = {
    ("px", "bottom_left"): lambda x, y: (x, 900 - y),
    ("px", "centre_y_down"): lambda x, y: (x - 800, y - 450),
    ("normalised", "top_left"): lambda x, y: (x / 1600, y / 900),
    ("height", "centre_y_up"): lambda x, y: ((x - 800) / 900, (450 - y) / 900),
    ("mm", "top_left"): lambda x, y: (x * CM_PER_PX * 10, y * CM_PER_PX * 10),
    ("deg", "centre_y_up"): lambda x, y: np.degrees(np.arctan(np.array([x - 800, 450 - y]) * CM_PER_PX / 60)),
}


@pytest.fixture
def table(gaze):
    rows = gaze.rows
    # Off the exact centre, which reads as lost gaze when it is the origin.
    return pd.DataFrame({"t": rows.clock, "gx": rows.x + 0.01, "gy": rows.y, "file": np.where(rows.on, "clip", "")})


@pytest.mark.parametrize(("unit", "origin"), FRAMES)
def test_units_and_origins(table, gaze, unit, origin):
    table["gx"], table["gy"] = FRAMES[unit, origin](table.gx, table.gy)
    assert_same_gaze(read(text(table), columns=MAPPING | {"unit": unit, "origin": origin}), gaze)


@pytest.mark.parametrize("marker", ["-7", "blink"])
def test_the_marker_of_lost_gaze(table, gaze, marker):
    content = text(table.assign(t=table.t / 1000), na_rep=marker)
    assert_same_gaze(read(content, columns=MAPPING | {"lost": marker, "time_unit": "s"}), gaze)


def test_names_from_the_file_s_name(gaze):
    table = plain_table(gaze)[["time_ms", "x_px", "y_px"]].set_axis(["t", "gx", "gy"], axis=1)
    mapping = MAPPING | {"stimulus": None, "time_from": "onset", "file_name": r"(?P<participant>\d+)_(?P<stimulus>\w+)"}
    recording = read(text(table), "007_clip.tsv", columns=mapping)
    assert recording.participant == "007"
    assert_same_gaze(recording, gaze)
    with refused("file_name_differs"):
        read(text(table), "clip.tsv", columns=mapping)


def test_mapped_fixations_on_the_recording_s_clock(gaze):
    table = fixation_table(gaze).set_axis(["who", "file", "t", "gx", "gy", "seconds"], axis=1)
    mapping = MAPPING | {"participant": "who", "duration": "seconds", "duration_unit": "s"}
    showing = clip_of(read(text(table.assign(t=table.t + ONSET_MS, seconds=table.seconds / 1000)), columns=mapping))
    np.testing.assert_allclose(showing.weight_ms, table.seconds)


def test_a_mapping_leaves_known_formats_alone_and_names_what_it_misses(table, gaze):
    assert_same_gaze(read(SAMPLES["pro lab"][0](gaze), columns=MAPPING), gaze)
    with refused("columns_missing", "gy"):
        read(text(table.drop(columns="gy")), columns=MAPPING)


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"columns": MAPPING | {"unit": None, "origin": None}}, "add unit, origin"),
        ({"columns": MAPPING | {"x": ["a", "b"]}}, "one per eye"),
        ({"columns": MAPPING | {"validity": "ok"}}, "valid"),
        ({"onset": {"pattern": "(open"}}, "not a regular expression"),
    ],
)
def test_an_incomplete_mapping_says_what_to_add(entries, words):
    with pytest.raises(InputError, match=words):
        as_record(ReadOptions, entries, "study.yaml")


def test_pygaze_is_not_taken_for_studio_whose_validity_is_reversed(gaze):
    with refused("format_unknown"):
        read(pygaze(gaze))


def test_messages_and_samples_out_of_time_order(gaze):
    *head, body = pygaze(gaze).split("\n", 3)
    lines = body.splitlines()
    lines[50:52] = lines[51], lines[50]
    lines.sort(key=lambda line: "mage" in line.lower())
    assert_same_gaze(read("\n".join([*head, *lines, ""]), **SAMPLES["pygaze"][1]), gaze)


def test_samples_stamped_in_bursts(table, gaze):
    in_burst = np.arange(len(table)) % 4
    recording = read(text(table.assign(t=table.t + (3 - in_burst) * 9.98)), columns=MAPPING)
    assert recording.sampling_hz == pytest.approx(100, rel=0.02)
    np.testing.assert_allclose(clip_of(recording).time_ms, gaze.shown.t, atol=1)


@pytest.mark.parametrize("name", ["gaze table", "pro lab", "smi samples", "asc"])
def test_a_first_frame_that_comes_a_second_after_the_mark(gaze, name):
    write, entries = SAMPLES[name]
    showing = clip_of(read(write(gaze), onset=entries.get("onset", {}) | {"offset_ms": 1000}))
    assert showing.duration_ms == gaze.duration_ms - 1000
    np.testing.assert_array_equal(showing.x_px, gaze.shown.x[gaze.shown.t >= 1000])


def test_of_a_message_per_frame_the_first_counts(gaze):
    frames = "".join(f"MSG\t{ONSET_MS + 40 * n} !V VFRAME {n + 1} 0 0 ../videos/clip.xvd\n" for n in range(60))
    onset = {"pattern": r"VFRAME \d+ \S+ \S+ (.+)", "end_pattern": "blank"}
    assert_same_gaze(read(asc(gaze) + frames, onset=onset), gaze)


def test_a_pattern_that_matches_nothing_lists_the_marks(gaze):
    with refused("onset_not_found", "first_frame", "SYNCTIME"):
        read(asc(gaze), onset=ASC_ONSET | {"pattern": "first_frame"})
