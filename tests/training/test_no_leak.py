from dataclasses import replace

import numpy as np
import pytest

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.study.participant import Participant
from asd_vam.training.folds import column_folds, deal_folds, shuffled_groups
from asd_vam.validation.crossval import cross_validate, person_folds
from tests.cohorts import QUICK_FOREST, clip_cohort, experiment_of, write_clip_study


def other_gaze(person, atlas):
    gaze = person.gaze.with_points(replace(person.gaze.points, x=person.gaze.points.x + 0.02))
    return replace(person, gaze=gaze, recorded=gaze)


def broken_gaze(person, atlas):
    gaze = person.gaze.with_points(replace(person.gaze.points, y=1 - person.gaze.points.y))
    return replace(person, gaze=gaze, recorded=gaze)


def other_label(person, atlas):
    group = "ASD" if person.participant.group == "TD" else "TD"
    return replace(person, participant=replace(person.participant, group=group))


def changed(experiment, change, index=0):
    persons = list(experiment.persons)
    persons[index] = change(persons[index], experiment.atlas)
    return replace(experiment, people=replace(experiment.people, persons=tuple(persons)))


def same(first, second):
    return (
        np.array_equal(first.maps.groups.values, second.maps.groups.values)
        and np.array_equal(first.maps.crowd.density, second.maps.crowd.density)
        and np.array_equal(first.maps.typical_path, second.maps.typical_path, equal_nan=True)
        and (first.scorer, first.cohort_gaze) == (second.scorer, second.cohort_gaze)
    )


@pytest.fixture(scope="module", params=["observed", "forest", "site split"])
def baseline(request, clip_study, picture_study):
    by_site = request.param == "site split"
    forest = request.param == "forest"
    experiment = experiment_of(picture_study, **QUICK_FOREST, folds=3) if forest else experiment_of(clip_study)
    rows = [person.participant for person in experiment.persons]
    folds = column_folds(rows, "site") if by_site else person_folds(experiment)

    def validate(experiment):
        return cross_validate(experiment, folds, jobs=1, redeal_inside=by_site).folds

    return experiment, folds, validate, validate(experiment)


@pytest.mark.parametrize("change", [other_gaze, broken_gaze, other_label])
def test_a_held_out_person_shapes_nothing_that_is_used_on_them(baseline, change):
    experiment, folds, validate, before = baseline
    after = validate(changed(experiment, change))
    assert {fold: same(before[fold], after[fold]) for fold in before} == {fold: fold == folds[0] for fold in before}


def test_a_relative_at_another_site_is_not_trained_on(tmp_path):
    people, gaze = clip_cohort()
    people["family"] = None
    people.loc[[0, 2], "family"] = "one"
    experiment = experiment_of(write_clip_study(tmp_path, people, gaze))
    folds = column_folds([person.participant for person in experiment.persons], "site")
    assert folds[0] != folds[2]
    before, after = (
        cross_validate(own, folds, jobs=1, redeal_inside=True).folds[folds[0]]
        for own in (experiment, changed(experiment, other_gaze, 2))
    )
    assert same(before, after)


def test_a_further_group_is_scored_but_never_trained_on(tmp_path):
    people, gaze = clip_cohort(10, right_shares=(0.1, 0.6, 0.9), labels=("TD", "ASD", "delay"))
    experiment = experiment_of(write_clip_study(tmp_path, people, gaze, groups={"others": ["delay"]}))
    folds = person_folds(experiment)
    before, after = (cross_validate(own, folds, jobs=1) for own in (experiment, changed(experiment, other_gaze, 2)))
    assert experiment.persons[2].participant.group == "delay"
    assert all(same(before.folds[fold], after.folds[fold]) for fold in before.folds)
    assert before.verdicts[2].assessment.is_case


def test_shuffled_labels_give_chance_and_the_true_ones_do_not(clip_study):
    evaluation = asd_vam.evaluate(clip_study, learner="observed", permutations=8, folds=3, remove_lag=False)
    assert evaluation.validation.auc > 0.9
    assert np.mean(evaluation.permutation_aucs) == pytest.approx(0.5, abs=0.12)
    assert evaluation.permutation_p == 1 / 9


def test_folds_are_stratified_and_keep_families_whole():
    rows = [
        Participant(str(n), "ASD" if n % 3 == 0 else "TD", site="ab"[n % 2], family=f"F{n // 2}" if n < 12 else None)
        for n in range(60)
    ]
    folds = deal_folds(rows, 5, seed=1)
    assert all(folds[n] == folds[n + 1] for n in range(0, 12, 2))
    for stratum in {(row.group, row.site) for row in rows}:
        own = [fold for row, fold in zip(rows, folds, strict=True) if (row.group, row.site) == stratum]
        assert np.ptp([own.count(str(fold)) for fold in range(1, 6)]) <= 1
    assert folds != deal_folds(rows, 5, seed=2)


def test_a_family_column_of_yes_and_no_is_not_taken_for_two_families(tmp_path):
    people, gaze = clip_cohort(10)
    experiment = experiment_of(write_clip_study(tmp_path, people.assign(family=["no", "yes"] * 10), gaze))
    assert [person.participant.family for person in experiment.persons[:2]] == [None, "yes"]
    with pytest.raises(InputError, match="10 people have the family 'yes'"):
        person_folds(experiment)


def test_labels_are_shuffled_within_a_site():
    rows = [Participant(str(n), "ASD" if n < 15 else "TD", site="a" if n < 20 else "b") for n in range(30)]
    groups = shuffled_groups(rows, np.random.default_rng(0))
    assert groups[20:] == ["TD"] * 10
    assert groups[:20].count("ASD") == 15
    assert groups != [row.group for row in rows]
