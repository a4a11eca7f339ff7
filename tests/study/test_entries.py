"""Every entry of a study has its effect, or says that it has none."""

import numpy as np
import pandas as pd
import pytest

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Rect
from asd_vam.gaze.showings import place_showings
from asd_vam.study.cohort import enrol
from asd_vam.study.idle_entries import idle_length
from asd_vam.study.study import Stimulus, read_study
from asd_vam.training.timelines import study_timelines
from tests.cohorts import SCREEN, clip_gaze, write_study

PEOPLE = pd.DataFrame({"participant": ["P01", "P02"], "group": ["TD", "ASD"], "site": "northfield"})
GAZE = pd.concat(clip_gaze(id, 0.5, np.random.default_rng(seed)) for seed, id in enumerate(PEOPLE.participant))
MAPPING = {"time": "t", "time_unit": "ms", "x": "x", "y": "y", "unit": "px", "origin": "top_left"}
TOY = {"name": "toy", "rectangle": [0, 0, 0.5, 0.5]}


def study_with(folder, stimulus=(), people=PEOPLE, **entries):
    return read_study(write_study(folder, people, GAZE, [{"name": "clip"} | dict(stimulus)], **entries))


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"stimulus": {"file": "clip.mp4", "segment_ms": 250}}, "`segment_ms`.*Remove it"),
        ({"stimulus": {"file": "clip.mp4", "size_px": [16, 9]}}, "Remove `size_px`"),
        ({"stimulus": {"scenes": [{"start_ms": 0, "end_ms": 9, "biological": "left"}]}}, "`scenes`.*`file`"),
        ({"stimulus": {"masks": {"toy": "toy.png"}}}, "`masks`.*`file`"),
        ({"stimulus": {"regions": [TOY | {"feature": True}]}}, "`feature: true`.*`file`"),
        ({"sites": {"nortfield": {"screen": SCREEN}}}, "nobody is read with the site 'nortfield'"),
        ({"columns": {"stimulus": "vidoe"}}, "change nothing.*stimulus: vidoe"),
        ({"columns": {"unit": "height", "lost": -7}}, "change nothing.*unit: height, lost"),
        ({"columns": {"file_name": "(?P<who>.+)"}}, "takes nothing from the name"),
    ],
)
def test_an_entry_without_effect_is_refused_with_its_remedy(tmp_path, entries, words):
    with pytest.raises(InputError, match=words):
        enrol(study_with(tmp_path, **entries)).checked()


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"stimulus": {"placement": "native"}}, "its size is unknown"),
        ({"sites": {"south": {"screen": SCREEN}}}, "nobody is read with the site 'south'"),
        ({"columns": MAPPING}, "They are read as gaze table"),
        ({"onset": {"pattern": "start"}}, "the patterns under `onset:` change nothing"),
        ({"onset": {"stimulus": "other"}}, "the exports name their stimuli"),
    ],
)
def test_one_that_a_sound_study_can_hold_is_only_named(tmp_path, caplog, entries, words):
    assert len(enrol(study_with(tmp_path, **entries)).checked()) == 2
    assert words in caplog.text


def test_entries_that_work_draw_no_word(tmp_path):
    entries = {"columns": {"stimulus": "Stimulus"}, "sites": {"Northfield": {"screen": SCREEN}}}
    enrolment = enrol(study_with(tmp_path, {"segment_ms": 250, "regions": [TOY]}, **entries))
    assert (enrolment.problems, enrolment.warnings) == ((), ())


@pytest.mark.parametrize(("duration_ms", "is_error"), [(20_000, True), (58_000, False), (60_030, None)])
def test_a_length_that_is_not_the_video_s(duration_ms, is_error):
    idle = idle_length(Stimulus(name="clip", file="clip.mp4", duration_ms=duration_ms), 60_000)
    assert (idle and idle.is_error) is is_error


def test_a_stimulus_without_a_file_has_the_shape_that_the_study_states(tmp_path):
    target = {"start_ms": 0, "end_ms": 500, "x": 0.25, "y": 0.25}
    study = study_with(tmp_path, {"size_px": [16, 9], "targets": [target]}, screen=SCREEN | {"height_px": 1280})
    people = enrol(study).checked()
    timelines = study_timelines(study, people, [None], 0)
    (placed,) = place_showings(people[0].recordings, timelines)
    assert (placed.area, timelines[0].grid) == (Rect(0, 190, 1600, 900), (50, 88))
    assert placed.targets_xy.tolist() == [[0.25, 0.25]]


def test_check_shows_each_group_s_ages_or_says_that_there_are_none(tmp_path):
    study_with(tmp_path)
    assert any("Nobody in participants.csv has an age" in found.text for found in asd_vam.check(tmp_path).warnings)
    study_with(tmp_path, people=PEOPLE.assign(age=[18, None]), table={"age_months": "age"})
    assert [ages.text() for ages in asd_vam.check(tmp_path).ages] == [
        "Ages of TD: 1.5 to 1.5 years (18 to 18 months), median 1.5 years",
        "Ages of ASD: none given",
    ]
