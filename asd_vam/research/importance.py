"""Which features draw each group's gaze, and whether that differs between the groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.attention.canvas import Pool
from asd_vam.attention.maps import AttentionModel, fit_attention, training_sample
from asd_vam.attention.sampling import by_gaze_time
from asd_vam.core.errors import InputError
from asd_vam.core.parallel import in_threads
from asd_vam.core.records import Flags, Floats
from asd_vam.model.model import marks
from asd_vam.research.difference import ALPHA, corrected_p_values
from asd_vam.research.held_out import deal_stimuli
from asd_vam.research.permuting import Block, auc_drops, blocks_of, out_of_bag_errors
from asd_vam.training.crossval import person_folds
from asd_vam.training.experiment import Experiment
from asd_vam.training.folds import families

# Ours.
PAIRS_PER_UNIT = 400
RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Importance:
    name: str
    marks: tuple[str, ...]
    groups: tuple[str, str]
    units: str
    """What the intervals resample: `people`, `pictures`, `scenes` or, out of bag, `trees`."""
    table: pd.DataFrame
    """feature, level, group, importance, ci_low, ci_high, kind, note."""
    differences: pd.DataFrame
    """feature, level, difference (case minus reference), ci_low, ci_high, p_value, differs, kind."""


def rank_features(experiment: Experiment, jobs: int) -> Importance:
    if experiment.learner.build is None:
        raise InputError("The learner 'observed' uses no features, so none can be ranked. Use --learner forest.")
    blocks, groups = blocks_of(experiment.canvas.names), experiment.study.groups.trained
    rng = np.random.default_rng(experiment.settings.seed)
    if experiment.settings.protocol == "thesis":
        units, estimates, differences = "trees", *_out_of_bag(experiment, blocks, jobs)
    elif experiment.study.identities:
        units, estimates, differences = "people", *_over_people(experiment, blocks, jobs, rng)
    else:
        units, estimates, differences = _over_stimuli(experiment, blocks, jobs, rng)
    unused = set.intersection(*(set(own.not_applicable) for own in experiment.stimuli if own))
    labels = pd.DataFrame({"feature": [one.name for one in blocks], "level": [one.level for one in blocks]})
    kinds = [one.kind for one in blocks]
    notes = pd.Series(["not applicable" if one.name in unused else None for one in blocks])
    tables = [
        labels.assign(group=group, importance=mean, ci_low=low, ci_high=high, kind=kinds, note=notes)
        for group, (mean, low, high) in zip(groups, estimates, strict=True)
    ]
    table = pd.concat(own.sort_values(["kind", "importance"], ascending=[True, False]) for own in tables)
    columns = dict(zip(("difference", "ci_low", "ci_high", "p_value"), differences, strict=True))
    compared = labels.assign(**columns, differs=columns["p_value"] <= ALPHA, kind=kinds)
    return Importance(
        name=experiment.study.name,
        marks=marks(experiment.study.simulated, experiment.settings.research_only),
        groups=groups,
        units=units,
        table=table.reset_index(drop=True),
        differences=compared.sort_values("p_value", kind="stable", ignore_index=True),
    )


def _fit(experiment: Experiment, people: Sequence[int], segments: Flags, group: str) -> AttentionModel:
    return experiment.learn(experiment.pool(people), segments, group)


def _drops(
    experiment: Experiment,
    models: Sequence[AttentionModel],
    pool: Pool,
    segments: Flags,
    blocks: Sequence[Block],
    unit: int,
) -> Floats:
    """(model, block) for one person or picture; NaN without gaze."""
    rng = np.random.default_rng([experiment.settings.seed, unit])
    seen = rng.permutation(np.flatnonzero(segments & (pool.viewers(experiment.atlas) > 0)))[:PAIRS_PER_UNIT]
    if not len(seen):
        return np.full((len(models), len(blocks)), np.nan)
    sample = by_gaze_time(experiment.canvas, pool, seen, rng, PAIRS_PER_UNIT)
    return auc_drops(models, sample, blocks, rng)


def _resampled_means(values: Floats, clusters: Sequence[Sequence[int]], rng: np.random.Generator) -> Floats:
    """(resample, block)"""
    sums, sizes = np.array([values[list(own)].sum(axis=0) for own in clusters]), np.array(list(map(len, clusters)))
    drawn = rng.multinomial(len(clusters), np.full(len(clusters), 1 / len(clusters)), RESAMPLES)
    return np.asarray(drawn @ sums / (drawn @ sizes)[:, None])


def _with_interval(mean: Floats, resampled: Floats) -> Floats:
    return np.vstack([mean, np.quantile(resampled, [0.025, 0.975], axis=0)])


def _over_people(
    experiment: Experiment, blocks: Sequence[Block], jobs: int, rng: np.random.Generator
) -> tuple[list[Floats], Floats]:
    """Each held-out person is measured under their group's model, and under one model of both groups."""
    experiment.require_groups()
    groups, persons, folds = experiment.study.groups, experiment.persons, person_folds(experiment)
    # Else a feature could differ only because the groups were shown different things.
    seen = experiment.seen_by_both()
    people = [index for index in experiment.trainable() if seen[persons[index].pool.segment].any()]
    # A fixed list belongs to a group, and the model of both must not know the groups.
    unlabelled = experiment
    if experiment.settings.selector == "fixed":
        unlabelled = replace(experiment, settings=experiment.settings.model_copy(update={"selector": "none"}))

    def measure(fold: str) -> dict[int, Floats]:
        training = [index for index in people if folds[index] != fold]
        both = _fit(unlabelled, training, seen, " and ".join(groups.trained))
        drops = {}
        for group in groups.trained:
            own = _fit(experiment, experiment.of_group(group, training), seen, group)
            for index in experiment.of_group(group, set(people) - set(training)):
                drops[index] = _drops(experiment, [own, both], persons[index].pool, seen, blocks, index)
        return drops

    measured = in_threads(measure, sorted(set(folds)), jobs, "Ranking features")
    by_person = {index: drops for fold in measured for index, drops in fold.items()}
    estimates, common = [], []
    for group in groups.trained:
        members = experiment.of_group(group, people)
        own, under_both = np.stack([by_person[index] for index in members], axis=1)
        clusters = families([persons[index].participant for index in members])
        estimates.append(_with_interval(own.mean(axis=0), _resampled_means(own, clusters, rng)))
        common.append((under_both.mean(axis=0), _resampled_means(under_both, clusters, rng)))
    values = np.array([by_person[index][1] for index in people])
    p_values = corrected_p_values(values, [persons[index].participant for index in people], groups.case, rng)
    return estimates, np.vstack([_with_interval(common[1][0] - common[0][0], common[1][1] - common[0][1]), p_values])


def _over_stimuli(
    experiment: Experiment, blocks: Sequence[Block], jobs: int, rng: np.random.Generator
) -> tuple[str, list[Floats], Floats]:
    """Without identities, pictures are held out and resampled. That says nothing of other people: no p-value."""
    dealt, groups = deal_stimuli(experiment), experiment.study.groups.trained
    members = {group: experiment.of_group(group, experiment.trainable()) for group in groups}

    def measure(task: tuple[int, str]) -> dict[int, Floats]:
        fold, group = task
        model, pool = _fit(experiment, members[group], dealt.fold != fold, group), experiment.pool(members[group])
        units = np.unique(dealt.unit[dealt.fold == fold]).tolist()
        return {unit: _drops(experiment, [model], pool, dealt.unit == unit, blocks, unit)[0] for unit in units}

    tasks = [(fold, group) for fold in np.unique(dealt.fold).tolist() for group in groups]
    values = np.empty((2, dealt.unit.max() + 1, len(blocks)))
    for (_, group), drops in zip(tasks, in_threads(measure, tasks, jobs, "Ranking features"), strict=True):
        values[groups.index(group), list(drops)] = list(drops.values())
    reference, case = values[:, np.isfinite(values).all(axis=(0, 2))]
    singly = [[unit] for unit in range(len(case))]
    *estimates, difference = (
        _with_interval(own.mean(axis=0), _resampled_means(own, singly, rng))
        for own in (reference, case, case - reference)
    )
    return dealt.unit_name, estimates, np.vstack([difference, np.full(len(blocks), np.nan)])


def _out_of_bag(experiment: Experiment, blocks: Sequence[Block], jobs: int) -> tuple[list[Floats], Floats]:
    """As published. The intervals are over trees, so they shrink with more trees, not with more people."""
    canvas, settings = experiment.canvas, experiment.settings

    def measure(group: str) -> Floats:
        pool = experiment.pool(experiment.of_group(group, experiment.trainable()))
        sample = training_sample(canvas, pool, np.ones(len(canvas.atlas), bool), settings, group)
        model = fit_attention(sample, canvas.names, group, experiment.learner, settings)
        rises = out_of_bag_errors(model, sample, blocks, np.random.default_rng(settings.seed))
        margin = stats.t.ppf(0.975, len(rises) - 1) * stats.sem(rises)
        return np.asarray(rises.mean(axis=0) + np.outer([0, -1, 1], margin))

    estimates = list(in_threads(measure, experiment.study.groups.trained, jobs, "Ranking features out of bag"))
    return estimates, np.vstack([estimates[1][0] - estimates[0][0], np.full((3, len(blocks)), np.nan)])
