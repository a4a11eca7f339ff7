from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.geometry import Rect, Screen
from asd_vam.gaze.atlas import Atlas
from asd_vam.gaze.fixations import FixationFilter
from asd_vam.gaze.gaze import gaze_on
from asd_vam.gaze.timeline import Timeline
from asd_vam.recordings.export import read_export
from asd_vam.stimuli.records import Media, Segment
from asd_vam.study.cohort import enrol
from asd_vam.study.setup import Setup
from asd_vam.study.study import read_study
from tests.cohorts import SCREEN, clip_cohort, experiment_of, write_clip_study

VIDEO = Timeline(
    name="Vidéo 1",
    aliases=("first",),
    media=Media(file_name="v.mp4", sha256="0", width_px=400, height_px=300, duration_ms=1000),
    picture_area=Rect(0, 0, 400, 300),
    duration_ms=1000,
    segments=(Segment(start_ms=0, end_ms=500), Segment(start_ms=500, end_ms=1000)),
    grid=(3, 4),
)


@pytest.fixture
def recording(tmp_path):
    (tmp_path / "one.csv").write_text("participant,stimulus,time_ms,x_px,y_px,duration_ms\na,first,400,900,525,300\n")
    return read_export(tmp_path / "one.csv")[0]


def viewed(recording, timeline=VIDEO, site_placement=None, **showing):
    recording = replace(recording, showings=(replace(recording.showings[0], **showing),))
    return gaze_on(
        Atlas([timeline]), [(recording, Setup(screen=Screen(**SCREEN), placement=site_placement))], FixationFilter()
    )


@pytest.mark.parametrize(
    ("changes", "x", "y"),
    [
        ({"placement": "fit"}, 700 / 1200, 525 / 900),
        ({"placement": "stretch"}, 900 / 1600, 525 / 900),
        ({"placement": "native"}, 300 / 400, 225 / 300),
        ({"placement": Rect(800, 500, 200, 100)}, 0.5, 0.25),
        ({"placement": "native", "picture_area": Rect(100, 75, 250, 200)}, 0.8, 0.75),
    ],
)
def test_placement(recording, changes, x, y):
    points = viewed(recording, VIDEO.model_copy(update=changes)).points
    assert (points.x[0], points.y[0]) == pytest.approx((x, y))


def test_the_exports_placement_wins_over_the_sites_and_that_over_the_stimuluss(recording):
    assert viewed(recording, site_placement="native").points.x[0] == pytest.approx(0.75)
    assert viewed(recording, site_placement="native", placement=Rect(0, 0, 1000, 750)).points.x[0] == pytest.approx(0.9)


def test_a_fixation_is_shared_between_the_segments_that_it_spans(recording):
    gaze = viewed(recording)
    assert gaze.points.weight_ms[gaze.points.time_ms < 500].sum() == pytest.approx(100)
    assert gaze.tracked_ms == gaze.points.weight_ms.sum() == 300


@pytest.mark.parametrize(
    "showing", [{"stimulus": "VIDE\u0301O 1.MP4"}, {"stimulus": "trial", "media_name": "first.avi"}]
)
def test_names_match_whatever_their_case_extension_and_unicode_form(recording, showing):
    assert len(viewed(recording, **showing).showings) == 1
    assert not viewed(recording, stimulus="Vidéo 2")


def test_another_media_file_under_the_stimuluss_label_is_refused_unless_it_is_an_alias(recording):
    with pytest.raises(CodedError, match=rf"media file cartoon\.mp4, but that stimulus is {VIDEO.media.file_name}"):
        viewed(recording, media_name="cartoon.mp4")
    assert viewed(recording, VIDEO.model_copy(update={"aliases": ("first", "Cartoon")}), media_name="cartoon.mp4")


def test_a_video_of_the_wrong_shape_or_length_is_refused(recording):
    assert viewed(recording, media_size_px=(800, 600), duration_ms=9000, end_is_marked=False).shown_ms == 1000
    with pytest.raises(CodedError, match="1920 x 1080 pixels"):
        viewed(recording, media_size_px=(1920, 1080))
    with pytest.raises(CodedError, match=r"lasts 9\.0 s"):
        viewed(recording, duration_ms=9000, end_is_marked=True)


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ({"recording": "x"}, "recording: unknown key"),
        ({"screen": SCREEN | {"width_cm": 527}}, "screen > width_cm"),
        ({"screen": SCREEN | {"7": None}}, "decimal comma"),
        ({"screen": None}, "'screen' is missing"),
        ({"groups": {"reference": "td", "case": "TD"}}, "must differ"),
        ({"stimuli": [{"name": "a.png"}, {"name": "A.jpg"}]}, "two stimuli"),
        ({"stimuli": [{"name": "a", "placement": "middle"}]}, "placement"),
        ({"stimuli": [{"name": "a", "placement": [0, 0, 0, 100]}]}, "placement"),
    ],
)
def test_a_faulty_study_names_the_entry(tmp_path, entries, said):
    study = {"recordings": "*.csv", "screen": SCREEN, "stimuli": [{"name": "a"}]} | entries
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    with pytest.raises(InputError, match=f"(?s)study.yaml.*{said}"):
        read_study(tmp_path)


def test_a_study_as_typed_on_windows(tmp_path):
    text = f"recordings: rec\\*.csv\nscreen: {SCREEN}\ngroups: {{reference: no, case: yes}}\nstimuli:\n- name: 007\n"
    (tmp_path / "study.yaml").write_text(text, encoding="utf-16", newline="\r\n")
    (tmp_path / "rec").mkdir()
    for name in ("10.csv", "2.csv", "~$2.csv"):
        (tmp_path / "rec" / name).touch()
    study = read_study(tmp_path)
    assert (study.groups.trained, study.stimuli[0].name) == (("no", "yes"), "007")
    assert [path.name for path in study.matching_files(study.recordings[0])] == ["2.csv", "10.csv"]


def test_one_recording_under_two_people_names_both_rows(tmp_path):
    people, gaze = clip_cohort(3)
    write_clip_study(tmp_path, people, gaze.query("participant != 'child-003'"))
    gaze.query("participant == 'child-000'").assign(participant="child-003").to_csv(tmp_path / "recordings/copy.csv")
    with pytest.raises(InputError, match=r"rows 2 and 5.*child-000 \(gaze.csv\) and child-003 \(copy.csv\)"):
        enrol(read_study(tmp_path)).checked()


@pytest.mark.parametrize("own_pattern", [True, False])
def test_each_site_has_its_own_screen(tmp_path, own_pattern):
    people, gaze = clip_cohort(4)
    north = gaze["participant"].isin(people.query("site == 'north'")["participant"])
    site = {"screen": SCREEN | {"width_px": 3200, "height_px": 1800}}
    study = write_clip_study(
        tmp_path / "sites",
        people,
        gaze[~north],
        sites={"North": site | ({"recordings": "*/north.csv"} if own_pattern else {})},
    )
    gaze[north].eval("x_px = x_px * 2\ny_px = y_px * 2").to_csv(study / "recordings" / "north.csv", index=False)
    mixed, plain = experiment_of(study), experiment_of(write_clip_study(tmp_path / "plain", people, gaze))
    assert [setup.site for setup in mixed.people.setups] == [None, "North"]
    for first, second in zip(mixed.persons, plain.persons, strict=True):
        np.testing.assert_allclose(first.gaze.points.x, second.gaze.points.x)


def test_the_flow_accounts_for_everyone(tmp_path, caplog):
    people, gaze = clip_cohort(5)
    people.loc[0, "exclude"] = "squint"
    gaze.loc[gaze["participant"] == "child-002", "stimulus"] = "cartoon"
    gaze = pd.concat([gaze.query("participant != 'child-001'"), gaze[:50].assign(participant="pilot")])
    cohort = experiment_of(write_clip_study(tmp_path, people, gaze), "participant != 'child-003'").people.cohort
    assert [(one.stage, one.reason, one.people["ASD"]) for one in cohort.exclusions] == [
        ("excluded", "squint", 0),
        ("no_recording", None, 1),
        ("filtered", None, 1),
        ("no_stimulus", None, 0),
    ]
    assert [group.people for group in cohort.groups.values()] == [3, 3]
    assert "pilot" in caplog.text


def test_wrong_coordinates_stop_a_study_until_that_person_is_excluded(tmp_path):
    people, gaze = clip_cohort(3)
    gaze.loc[gaze["participant"] == "child-002", ["x_px", "y_px"]] /= 1600
    with pytest.raises(InputError, match="child-002"):
        experiment_of(write_clip_study(tmp_path, people, gaze))
    people.loc[2, "exclude"] = "wrong unit"
    assert len(experiment_of(write_clip_study(tmp_path, people, gaze)).persons) == 5


def test_text_among_numbers_is_pointed_out(tmp_path, caplog):
    people, gaze = clip_cohort(3)
    enrol(read_study(write_clip_study(tmp_path, people.assign(iq=[90, 95, "not done", 80, 99, 70]), gaze)))
    assert "iq is not used as a number, since it holds text (row 4: 'not done')" in caplog.text
