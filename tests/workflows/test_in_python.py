"""What a researcher does at a prompt: a loaded model, a DataFrame, and results that can be printed."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import asd_vam
from tests.cohorts import clip_cohort, clip_gaze, write_clip_study
from tests.pdfs import page_texts


@pytest.fixture(scope="module")
def gaze():
    rng = np.random.default_rng(3)
    return pd.concat([clip_gaze("typical", 0.1, rng), clip_gaze("case", 0.7, rng), clip_gaze("brief", 0.1, rng)[:40]])


@pytest.fixture(scope="module")
def three_groups(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three groups")
    cohort = clip_cohort(10, right_shares=(0.12, 0.6, 0.45), labels=("TD", "ASD", "DD"))
    write_clip_study(folder, *cohort, groups={"others": ["DD"]})
    return asd_vam.evaluate(folder, folder / "out", learner="observed", folds=3, jobs=1), folder / "out"


def test_a_dataframe_gets_the_result_of_its_file_and_nothing_is_written(clip_model, gaze, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = asd_vam.screen(clip_model, gaze.set_index("participant"), age_years=4)
    assert not [*tmp_path.iterdir(), *done.reports, *done.failures]
    assert [result.label for result in done.results] == ["TD", "ASD", "inconclusive"]
    gaze.to_csv("gaze.csv", index=False)
    from_file = asd_vam.screen(clip_model, "gaze.csv", age_years=4)
    assert [result.score for result in done.results] == [result.score for result in from_file.results]
    (failure,) = asd_vam.screen(clip_model, [gaze.drop(columns="x_px")]).failures
    assert "DataFrame 1" in str(failure)


def test_evidence_has_times_and_leaves_out_the_inconclusive(clip_model, gaze):
    evidence = asd_vam.screen(clip_model, gaze, age_years=4).evidence
    assert set(evidence["participant"]) == {"typical", "case"}
    assert evidence.iloc[1].tolist()[:5] == ["typical", "clip", 1, 250, 500]
    means = evidence.groupby("participant")["evidence"].mean()
    assert means["case"] > max(means["typical"], 0)


def test_results_are_short_when_printed(clip_model, gaze, three_groups):
    done = asd_vam.screen(clip_model, gaze, age_years=4)
    assert repr(done.results[1]).startswith("<Result 'case': ASD, score ")
    for result in (done, done.results, clip_model.info, clip_model.info.validation, three_groups[0]):
        assert max(len(repr(result)), len(str(result))) < 1200


def test_a_third_group_is_held_against_the_case_group(three_groups):
    evaluation, out = three_groups
    scores = evaluation.scores.dropna(subset="score").query("group != 'TD'")
    figures = json.loads((out / "evaluation.json").read_text())["other_groups"]["DD"]
    assert figures["auc"] == pytest.approx(roc_auc_score(scores["group"] == "ASD", scores["score"]))
    assert figures["specificity"] == (scores.query("group == 'DD'")["label"] == "TD").mean()
    assert figures["specificity_ci"][0] <= figures["specificity"] < figures["specificity_ci"][1]
    assert "Groups that the model was not trained on" in " ".join(page_texts(out / "evaluation.pdf"))
    assert "Sensitivity</text>" in (out / "figures" / "evaluation-roc-auc.svg").read_text()
    evidence = evaluation.evidence.groupby("group")["evidence"].mean()
    assert evidence["TD"] < evidence["DD"] < evidence["ASD"]
