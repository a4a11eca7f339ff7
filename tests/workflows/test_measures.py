from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.features.records import StimulusFeatures
from asd_vam.recordings.export import read_export
from asd_vam.scoring.measures import MEASURES
from asd_vam.study.study import read_study
from tests.cohorts import CLIP_MS, clip_cohort, clip_gaze, write_clip_study, write_study
from tests.pdfs import page_texts

CLIP = {"name": "clip", "duration_ms": CLIP_MS, "segment_ms": 250}
PLACES = [(0.2, 0.2), (0.8, 0.25), (0.75, 0.8), (0.25, 0.7), (0.5, 0.5)]
TARGETS = [{"start_ms": 1000 * n, "end_ms": 1000 * n + 900, "x": x, "y": y} for n, (x, y) in enumerate(PLACES)]
ERROR_PX = (70, -45)


def dots_gaze(participant, stimulus):
    time_ms = np.arange(0, 5000, 20)
    rng = np.random.default_rng(list(f"{participant}{stimulus}".encode()))
    place = np.searchsorted(np.arange(1000, 5000, 1000) + rng.uniform(0, 200, 4), time_ms)
    x_px, y_px = (np.array(PLACES)[place] * (1600, 900) + rng.normal(0, 4, (len(time_ms), 2))).T
    return pd.DataFrame(
        {"participant": participant, "stimulus": stimulus, "time_ms": time_ms, "x_px": x_px, "y_px": y_px}
    )


def values_of(found, measure, stimulus="all"):
    rows = found.table[(found.table["measure"] == measure) & (found.table["stimulus"] == stimulus)]
    return rows.set_index("participant")["value"]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """child-000 is mirrored, child-001 is mostly lost, and child-002 came twice."""
    folder = tmp_path_factory.mktemp("faulty")
    people, gaze = clip_cohort(12)
    gaze.loc[gaze["participant"] == "child-000", "x_px"] = 1600 - gaze.loc[gaze["participant"] == "child-000", "x_px"]
    gaze.loc[(gaze["participant"] == "child-001") & (gaze["time_ms"] >= 2000), ["x_px", "y_px"]] = np.nan
    again = clip_gaze("child-002", 0.12, np.random.default_rng(5)).assign(visit="second")
    later = people[people["participant"] == "child-002"].assign(visit="second", age_years=6.5)
    people, gaze = pd.concat([people.assign(visit="first"), later]), pd.concat([gaze.assign(visit="first"), again])
    write_study(folder, people, gaze, [CLIP | {"regions": [{"name": "<b>right</b>", "rectangle": [0.5, 0, 0.5, 1]}]}])
    (folder / "out" / "figures").mkdir(parents=True)
    for name in ("measures-stale.svg", "mine.svg"):
        (folder / "out" / "figures" / name).write_text("<svg/>")
    return asd_vam.measures(folder, folder / "out", gaze=True, jobs=1), folder / "out"


def test_the_gaze_is_corrected_on_every_stimulus_and_can_be_read_again(tmp_path):
    ids = ["=one", "twö"]
    true = pd.concat(
        dots_gaze(one, stimulus) for one in ids for stimulus in ("dots", "other", "not in the study", "other")
    )
    true.loc[true["time_ms"].between(400, 580) & (true["participant"] == "twö"), ["x_px", "y_px"]] = np.nan
    sign = np.where(true["participant"] == "twö", 1, -1)
    recorded = true.assign(x_px=true["x_px"] + sign * ERROR_PX[0], y_px=true["y_px"] + sign * ERROR_PX[1])
    stimuli = [{"name": "dots", "votes": False, "targets": TARGETS}, {"name": "other", "votes": False}]
    write_study(tmp_path, pd.DataFrame({"participant": ids, "group": "ASD"}), recorded, stimuli)
    found = asd_vam.measures(tmp_path, tmp_path / "out", gaze=True, jobs=1)
    written, true = pd.read_csv(tmp_path / "out" / "gaze.csv"), true[true["stimulus"] != "not in the study"]
    assert set(written["participant"]) == {"'=one", "twö"}
    assert list(written["stimulus"]) == list(true["stimulus"])
    np.testing.assert_allclose(written[["time_ms", "x_px", "y_px"]], true[["time_ms", "x_px", "y_px"]], atol=4)
    np.testing.assert_array_equal(found.gaze["x_px"], written["x_px"])
    again = read_export(tmp_path / "out" / "gaze.csv", read_study(tmp_path).setup(None).read_options)
    assert [[one.stimulus for one in own.showings] for own in again] == [["dots", "other", "other"]] * 2
    assert values_of(found, "accuracy_deg").max() < 0.2
    assert list(values_of(found, "uncorrected_accuracy_deg")) == pytest.approx([2.38, 2.38], abs=0.03)
    assert list(values_of(found, "saccade_size_deg", "other")) == pytest.approx([18.6, 18.6], abs=0.5)


def test_the_written_gaze_keeps_points_near_the_corner_and_a_brief_showing(tmp_path):
    whole = dots_gaze("one", "dots")
    whole.loc[50, ["x_px", "y_px"]] = 12.3, 0.003
    given = pd.concat([whole.assign(showing=1), whole[:3].assign(showing=2, x_px=700)])
    people = pd.DataFrame({"participant": ["one"], "group": "TD"})
    asd_vam.measures(write_study(tmp_path, people, given, [{"name": "dots"}]), tmp_path / "out", gaze=True, jobs=1)
    (again,) = read_export(tmp_path / "out" / "gaze.csv", read_study(tmp_path).setup(None).read_options)
    assert [np.isfinite(one.x_px).sum() for one in again.showings] == [250, 3]


def test_broken_recordings_are_measured_but_not_compared(faulty):
    found, out = faulty
    people = found.people.set_index("participant")
    assert people.loc["child-001", "reason_code"] == "too_little_gaze"
    assert set(people.index[people["reason"].notna()]) == {"child-000", "child-001"}
    assert list(values_of(found, "passes_gates")[["child-000", "child-001", "child-003"]]) == [0, 0, 1]
    assert values_of(found, "time_away_s")["child-001"] == pytest.approx(10)
    assert pd.read_csv(out / "gaze.csv")["participant"].nunique() == 24
    tracking = found.differences.set_index("measure").loc["tracking_ratio"]
    assert (tracking["mean"], tracking["people"]) == (1, 11)
    assert tracking["hedges_g_everyone"] < -0.3


def test_a_child_who_came_twice_has_two_rows_and_counts_once(faulty):
    found, out = faulty
    table = pd.read_csv(out / "measures.csv")
    assert list(table) == ["participant", "group", "visit", "stimulus", "measure", "region", "value"]
    assert not table.duplicated(list(table)[:-1]).any()
    assert set(table.loc[table["participant"] == "child-002", "visit"]) == {"first", "second"}
    assert set(found.differences["reference_people"]) == {11}
    assert found.time_courses["people"].max() == 11
    joined = table.merge(pd.read_csv(out / "people.csv"), on=["participant", "visit"], validate="many_to_one")
    assert set(joined.query("visit == 'second'")["age_years"]) == {6.5}


def test_the_values_are_those_of_the_scores_table(clip_study, tmp_path, monkeypatch):
    monkeypatch.setitem(MEASURES, "mean_x", None)
    del MEASURES["mean_x"]
    asd_vam.register_measure("mean_x", lambda gaze: gaze.points.x.mean())
    found = asd_vam.measures(clip_study, jobs=1)
    asd_vam.evaluate(clip_study, tmp_path, learner="observed", jobs=1)
    scores = pd.read_csv(tmp_path / "scores.csv", index_col="participant")
    for name in (name for name, one in MEASURES.items() if not one.region):
        np.testing.assert_allclose(values_of(found, name)[scores.index], scores[name], err_msg=name)
    assert found.differences.set_index("measure").loc["mean_x", "p_holm"] < 0.001


def test_nobody_is_held_against_a_median_that_includes_them(tmp_path):
    people, gaze = clip_cohort(3)
    found = asd_vam.measures(write_clip_study(tmp_path, people, gaze), jobs=1)
    # Three typical children make a median only for someone else.
    assert values_of(found, "distance_from_typical_deg")[people.query("group == 'TD'")["participant"]].isna().all()


def test_one_child_is_measured_though_nobody_can_vouch_for_the_recording(tmp_path):
    people, gaze = clip_cohort(1)
    write_study(tmp_path, people[:1], gaze[gaze["participant"] == "child-000"], [CLIP])
    found = asd_vam.measures(tmp_path, tmp_path / "out", jobs=1)
    assert values_of(found, "passes_gates").isna().all()
    assert list(values_of(found, "tracking_ratio")) == [1]
    assert found.differences.empty
    assert not (tmp_path / "out" / "gaze.csv").exists()


def test_a_time_course_says_how_many_it_rests_on_and_that_they_are_simulated(faulty):
    figure = asd_vam.time_course_figure(replace(faulty[0], marks=("SIMULATED",)), "clip")
    assert figure.axes[0].get_title("left").endswith("n = 11 and 11")
    assert "SIMULATED" in [text.get_text() for text in figure.texts]


def test_fixation_reports_stay_fixation_reports(tmp_path):
    people, gaze = clip_cohort(1)
    given = gaze[gaze["time_ms"] % 400 == 0].assign(duration_ms=350).reset_index(drop=True)
    found = asd_vam.measures(write_clip_study(tmp_path, people, given), tmp_path / "out", gaze=True, jobs=1)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out" / "gaze.csv")[list(given)], given, check_dtype=False)
    assert list(values_of(found, "fixation_count", "clip")) == [30, 30]
    assert list(values_of(found, "fixation_duration_ms")) == pytest.approx([350, 350])


def test_each_figure_is_an_svg_with_words_and_a_stale_one_is_set_aside(faulty):
    figures = faulty[1] / "figures"
    names = {path.stem.removeprefix("measures-") for path in figures.iterdir()}
    assert names >= {"differences-asd-td", "sites-asd", "relations-asd", "moments", "time-course-clip", "reliability"}
    assert "Share of gaze on &lt;b&gt;right&lt;/b&gt;</text>" in (figures / "measures-sites-asd.svg").read_text()
    assert [path.name for path in figures.glob("earlier/*/*")] == ["measures-stale.svg"]
    assert (figures / "mine.svg").exists()


def test_each_persons_course_makes_up_the_groups(faulty):
    found, out = faulty
    rows = pd.read_csv(out / "time_courses_by_person.csv").merge(found.people).query("in_group_statistics")
    means = rows.groupby(["group", "measure", "time_ms"])["value"].mean()
    expected = found.time_courses.set_index(["group", "measure", "time_ms"])["mean"].dropna().sort_index()
    np.testing.assert_allclose(means, expected, atol=1e-4)
    assert len(asd_vam.time_course_figure(found, "clip", "child-001").axes[0].lines) == 3


def test_the_report_names_who_was_turned_away_and_what_differs(faulty):
    found, out = faulty
    text = " ".join(page_texts(out / "measures.pdf"))
    assert "Turned away: child-001" in text
    assert "Share of gaze on <b>right</b>" in text.partition("after Holm's correction")[2].partition("To the right")[0]
    right = found.time_courses[found.time_courses["measure"] == "share"].groupby("group")["mean"].mean()
    assert right.to_dict() == pytest.approx({"TD": 0.12, "ASD": 0.6}, abs=0.07)
    assert set(found.reliability["measure"]) >= {"share", "tracking_ratio", "saccades_per_s"}


@pytest.mark.parametrize(("apart", "is_shown"), [(0.3, True), (0.03, False)])
def test_eyes_and_mouth_need_an_accuracy_that_tells_them_apart(tmp_path, monkeypatch, apart, is_shown):
    eyes, mouth = np.zeros((2, 1, 50, 88), np.float16)
    eyes[:, 9:11], mouth[:, 9 + round(50 * apart) : 11 + round(50 * apart)] = 1, 1
    found = StimulusFeatures(None, None, (), (), np.zeros((1, 50, 88, 0)), (), {"eyes": eyes, "mouth": mouth}, ())
    monkeypatch.setattr("asd_vam.training.experiment.study_features", lambda *_: [None, found])
    gaze = [dots_gaze("checked", "dots"), dots_gaze("checked", "face"), dots_gaze("unchecked", "face").iloc[::5]]
    gaze[2] = gaze[2].assign(x_px=gaze[2]["x_px"] + 100)
    people = pd.DataFrame({"participant": ["checked", "unchecked"], "group": "TD"})
    gaze[0] = gaze[0].assign(x_px=gaze[0]["x_px"] + np.repeat([9, -9, 9, -9, 0], 50))
    stimuli = [{"name": "dots", "votes": False, "targets": TARGETS}, {"name": "face", "duration_ms": 5000}]
    measured = asd_vam.measures(write_study(tmp_path, people, pd.concat(gaze), stimuli), jobs=1)
    shown = measured.table.dropna(subset=["region", "value"])
    assert set(shown["participant"]) == ({"checked"} if is_shown else set())
    assert list(measured.people["eyes_and_mouth_missing"].isna()) == [is_shown, False]
    assert is_shown or "eyes" not in set(measured.time_courses["region"])


def test_without_targets_eyes_and_mouth_are_marked_as_uncorrected(tmp_path, monkeypatch):
    eyes, mouth = np.zeros((2, 1, 50, 88), np.float16)
    eyes[:, 5:15], mouth[:, 32:48] = 1, 1
    found = StimulusFeatures(None, None, (), (), np.zeros((1, 50, 88, 0)), (), {"eyes": eyes, "mouth": mouth}, ())
    monkeypatch.setattr("asd_vam.training.experiment.study_features", lambda *_: [found])
    people = pd.DataFrame({"participant": ["first", "second"], "group": ["TD", "ASD"]})
    gaze = pd.concat(dots_gaze(participant, "face") for participant in people["participant"])
    measured = asd_vam.measures(write_study(tmp_path, people, gaze, [{"name": "face", "duration_ms": 5000}]), jobs=1)
    shares = measured.table.query("measure == 'share'").groupby("region")["value"].mean()
    assert shares.dropna().to_dict() == pytest.approx({"eyes_uncorrected": 0.4, "mouth_uncorrected": 0.4}, abs=0.03)
    # A quarter of 0.6 of a screen that is 25.8° high.
    bearable_deg = measured.differences.dropna(subset="bearable_error_deg")["bearable_error_deg"]
    assert list(bearable_deg) == pytest.approx([3.87] * 8, abs=0.01)
    assert "error of 3.9°" in measured.cautions[0]


def test_the_corrected_gaze_never_replaces_the_recordings(tmp_path):
    write_clip_study(tmp_path, *clip_cohort(2))
    with pytest.raises(InputError, match=r"gaze\.csv: the study reads this file"):
        asd_vam.measures(tmp_path, tmp_path / "recordings", gaze=True)
    assert [path.name for path in (tmp_path / "recordings").iterdir()] == ["gaze.csv"]


def test_a_later_showing_counts_where_the_first_is_broken(tmp_path):
    people, gaze = clip_cohort(10)
    write_clip_study(tmp_path, people, gaze[gaze["participant"] != "child-000"])
    own = gaze[gaze["participant"] == "child-000"]
    own.assign(y_px=900 - own["y_px"]).to_csv(tmp_path / "recordings" / "take-1.csv", index=False)
    assert values_of(asd_vam.measures(tmp_path), "passes_gates")["child-000"] == 0
    own.to_csv(tmp_path / "recordings" / "take-2.csv", index=False)
    assert values_of(asd_vam.measures(tmp_path), "passes_gates")["child-000"] == 1
