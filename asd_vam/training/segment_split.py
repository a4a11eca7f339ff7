"""The published validation: folds over segments, with every person on both sides. Research only."""

import numpy as np
from scipy import stats

from asd_vam.attention.maps import model_map
from asd_vam.core.errors import InputError
from asd_vam.core.parallel import in_threads
from asd_vam.core.records import Flags
from asd_vam.maps.maps import Maps
from asd_vam.model.validation import Validation
from asd_vam.screening.evidence import read_gaze, score_of
from asd_vam.screening.gate import recording_reasons
from asd_vam.training.crossval import Verdict, judge
from asd_vam.training.experiment import Experiment
from asd_vam.training.metrics import has_both_groups
from asd_vam.training.rule import Rule, choose_cutoff, reference_values


def cross_validate_segments(experiment: Experiment, jobs: int) -> list[tuple[Verdict, ...]]:
    """One round per fold: everyone scored on the fold's segments, with the cut-off taken from those same scores."""
    atlas, canvas, settings = experiment.atlas, experiment.canvas, experiment.settings
    if len(atlas) < settings.folds:
        raise InputError(f"--split segments needs {settings.folds} segments or more, and the study has {len(atlas)}.")
    if experiment.learner.build is None:
        raise InputError(
            "The learner 'observed' has no map of a segment that it did not see. Use --split participants."
        )
    fold_of = np.random.default_rng(settings.seed).permutation(len(atlas)) % settings.folds
    groups = experiment.study.groups.trained
    looks = {group: experiment.looks(experiment.of_group(group, experiment.trainable())) for group in groups}

    def draw(task: tuple[int, str]) -> np.ndarray:
        fold, group = task
        model = experiment.learn(looks[group], fold_of != fold, group)
        return model_map(model, canvas, fold_of == fold, settings)

    tasks = [(fold, group) for fold in range(settings.folds) for group in groups]
    values = np.empty((2, atlas.first_cell[-1]), np.float16)
    for (fold, group), drawn in zip(tasks, in_threads(draw, tasks, jobs, "Fitting over segments"), strict=True):
        np.copyto(values[groups.index(group)], drawn, where=np.repeat(fold_of == fold, np.diff(atlas.first_cell)))
    return _rounds(
        experiment, Maps(atlas, values, np.ones(len(atlas), bool)), [fold_of == fold for fold in range(settings.folds)]
    )


def _rounds(experiment: Experiment, maps: Maps, folds: list[Flags]) -> list[tuple[Verdict, ...]]:
    atlas, settings, groups = experiment.atlas, experiment.settings, experiment.study.groups
    readings = [read_gaze(person.watch, maps, settings) for person in experiment.persons]
    passed = [
        index
        for index in experiment.trainable()
        if not recording_reasons(experiment.persons[index].watch, readings[index], atlas.length_ms, settings)
    ]
    evidence = np.array([readings[index].evidence for index in passed]).reshape(-1, len(atlas))
    is_case = np.isin(passed, experiment.of_group(groups.case, passed))
    rounds = []
    for number, segments in enumerate(folds, 1):
        reference = np.where(segments, reference_values(evidence[~is_case], settings), np.nan)
        scores = np.array([score_of(own, reference) for own in evidence])
        voted = np.isfinite(scores)
        rule = None
        if has_both_groups(is_case[voted]):
            rule = Rule(reference, choose_cutoff(scores[voted], is_case[voted], settings))
        pairs = zip(experiment.persons, readings, strict=True)
        rounds.append(tuple(judge(person, str(number), reading, rule, atlas, settings) for person, reading in pairs))
    return rounds


def with_fold_intervals(mean: Validation, rounds: list[Validation], folds: int) -> Validation:
    """As published: the interval of a mean over folds. It says nothing of other people."""
    intervals: dict[str, object] = {}
    for name in ("auc", "sensitivity", "specificity"):
        values = [value for one in rounds if (value := getattr(one, name)) is not None]
        if len(values) > 1:
            margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
            intervals[f"{name}_ci"] = tuple(np.clip(np.mean(values) + np.array([-margin, margin]), 0, 1).tolist())
    return mean.model_copy(update=intervals | {"folds": folds, "separation": ()})
