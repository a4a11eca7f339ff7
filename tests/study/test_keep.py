import numpy as np
import pytest
from pydantic import ValidationError

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.reports.card.model_card import write_model_card
from asd_vam.stimuli.records import Target
from asd_vam.stimuli.spans import overlaps, voting_spans
from asd_vam.study.study import Stimulus
from tests.cohorts import LONG_MS, clip_cohort, clip_gaze, experiment_of, screened, write_study
from tests.pdfs import page_texts

KEPT_FROM_MS = 14_000


def study_keeping(folder, keep, per_group=12):
    stimulus = {"name": "clip", "duration_ms": LONG_MS, "segment_ms": 250, "keep": keep}
    return write_study(folder, *clip_cohort(per_group, length_ms=LONG_MS), [stimulus])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keep")
    asd_vam.train(study_keeping(folder, [[KEPT_FROM_MS, LONG_MS]]), folder / "m.vam", learner="observed", folds=3)
    return asd_vam.load_model(folder / "m.vam")


def viewer(right_share):
    return clip_gaze("new", right_share, np.random.default_rng(5), length_ms=LONG_MS)


@pytest.mark.parametrize(("kept_share", "label"), [(0.05, "TD"), (0.7, "ASD")])
def test_only_the_kept_spans_decide(model, tmp_path, kept_share, label):
    kept, scores = viewer(kept_share), []
    for other_share in (0.05, 0.7):
        result = screened(model, kept.where(kept["time_ms"] >= KEPT_FROM_MS, viewer(other_share)), tmp_path)
        assert (result.label, result.quality.voting_segments, len(result.votes)) == (label, 40, 40)
        scores.append(result.score)
    assert scores[0] == pytest.approx(scores[1], abs=0.03)


def test_the_card_names_the_kept_spans(model, tmp_path):
    write_model_card(model, tmp_path / "card.pdf")
    start_s, end_s = (f"{ms / 1000:g}" for ms in model.info.timelines[0].keep[0])
    assert f"only these times vote: {start_s} to {end_s} s" in " ".join(
        " ".join(page_texts(tmp_path / "card.pdf")).split()
    )


def test_enough_gaze_is_counted_in_the_kept_spans(model, tmp_path):
    gaze = viewer(0.05)
    is_kept = gaze["time_ms"] >= KEPT_FROM_MS
    only_kept = gaze.assign(x_px=gaze["x_px"].where(gaze["time_ms"] >= 16_000))
    assert screened(model, only_kept, tmp_path).label == "TD"
    result = screened(model, gaze.assign(x_px=gaze["x_px"].mask(is_kept)), tmp_path)
    assert [reason.code for reason in result.reasons] == ["too_little_gaze"]


def test_gaze_outside_the_kept_spans_still_serves_the_quality_check(model):
    crowd = model.maps.crowd
    assert crowd.usable.all()
    assert not model.maps.groups.usable[model.maps.atlas.end_ms <= KEPT_FROM_MS].any()


def test_a_target_inside_a_kept_span_does_not_vote():
    spans = voting_spans([Target(start_ms=1000, end_ms=2000, x=0.5, y=0.5)], ((500, 3000), (8000, 9999)))
    assert overlaps([(0, 9000)], spans) == ((500, 1000), (2000, 3000), (8000, 9000))


@pytest.mark.parametrize(
    "typed", [[[0, 900]], [0, 900], [[400, 900], [0, 500]], [{"start_ms": 0, "end_ms": 900}], [["0", "900"]]]
)
def test_spans_as_people_type_them(typed):
    assert Stimulus(name="clip", keep=typed).keep == ((0, 900),)


@pytest.mark.parametrize("entries", [{"keep": [[0, 60]]}, {"keep": [[900, 0]]}, {"keep": [[0, 900]], "votes": False}])
def test_a_span_that_cannot_be_meant_is_refused(entries):
    with pytest.raises(ValidationError, match=r"milliseconds|'votes' is false"):
        Stimulus(name="clip", **entries)


@pytest.mark.parametrize(("keep", "problem"), [([[30_000, 40_000]], "after its end"), ([], "no time that can vote")])
def test_a_study_that_keeps_nothing_is_refused(tmp_path, keep, problem):
    with pytest.raises(InputError, match=problem):
        experiment_of(study_keeping(tmp_path, keep, per_group=1))
