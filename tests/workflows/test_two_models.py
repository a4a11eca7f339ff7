import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.validation.paired import share_difference
from tests.cohorts import clip_cohort, write_clip_study
from tests.pdfs import page_texts


def named(cohort, prefix, count=None):
    people, gaze = (table.assign(participant=prefix + table["participant"]) for table in cohort)
    return people[:count], gaze[gaze["participant"].isin(people["participant"][:count])]


def test_two_models_are_compared_on_those_whom_neither_was_trained_on(clip_model_file, tmp_path):
    strict = clip_cohort(6, seed=7, right_shares=(0.45, 0.95))
    asd_vam.train(write_clip_study(tmp_path / "b", *strict), tmp_path / "b.vam", learner="observed", folds=3)
    cohorts = named(clip_cohort(6, seed=8), "new "), named(clip_cohort(), "a ", 2), named(strict, "b ", 2)
    study = write_clip_study(tmp_path / "test", *map(pd.concat, zip(*cohorts, strict=True)))
    asd_vam.evaluate(study, tmp_path / "out", model=[clip_model_file, tmp_path / "b.vam"])

    scores, changed = (pd.read_csv(tmp_path / "out" / name) for name in ("scores.csv", "changed.csv"))
    assert scores["participant"].tolist() == cohorts[0][0]["participant"].tolist()
    assert changed["participant"].tolist() == scores.query("label != label_b")["participant"].tolist()
    assert set(changed.query("group == label_a == 'ASD' and label_b == 'TD'")["change"]) == {"right_to_wrong"}
    comparison = json.loads((tmp_path / "out" / "evaluation.json").read_text())["comparison"]
    both = scores.dropna(subset=["score", "score_b"])
    auc_a, auc_b = (roc_auc_score(both["group"] == "ASD", both[name]) for name in ("score", "score_b"))
    assert comparison["auc"]["b_minus_a"] == pytest.approx(auc_b - auc_a)
    cases = both.query("group == 'ASD'")
    lost = (cases["label_b"] == "ASD").mean() - (cases["label"] == "ASD").mean()
    assert comparison["sensitivity"]["b_minus_a"] == pytest.approx(lost)
    assert "Two models on the same people" in page_texts(tmp_path / "out" / "evaluation.pdf")[0]


def test_three_models_are_refused(clip_study):
    with pytest.raises(InputError, match="two to compare"):
        asd_vam.evaluate(clip_study, model=["a.vam", "b.vam", "c.vam"])


def test_a_paired_share_worked_by_hand():
    found = share_difference([(True, True)] * 10 + [(True, False)] + [(False, True)] * 9)
    assert (found.b_minus_a, found.p_value) == pytest.approx((0.4, 22 / 1024))
    assert 0 < found.ci[0] < 0.4 < found.ci[1]
    # Where nobody changed, up to this share still might.
    reach = 1 - 0.025 ** (1 / 20)
    assert np.array(share_difference([(True, True)] * 20).ci) == pytest.approx([-reach, reach])
