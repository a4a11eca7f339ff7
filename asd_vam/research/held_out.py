"""What importance and map quality rest on: the people, and stimuli dealt into folds so that some are never seen."""

from dataclasses import dataclass

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.records import Integers
from asd_vam.training.experiment import Experiment


@dataclass(frozen=True, eq=False)
class StimulusFolds:
    unit_name: str
    unit: Integers
    """(segment,): the picture, scene or stretch that it belongs to."""
    fold: Integers
    """(segment,)"""


def deal_stimuli(experiment: Experiment) -> StimulusFolds:
    """Shots of one scene stay together. A video of a single scene is cut into stretches of time."""
    atlas, settings = experiment.atlas, experiment.settings
    scenes = [segment.scene for timeline in atlas.timelines for segment in timeline.segments]
    unit = np.unique(np.stack([atlas.stimulus, scenes]), axis=1, return_inverse=True)[1].ravel()
    name = "scenes" if atlas.is_moving.any() else "pictures"
    if len(atlas) < 2:
        raise InputError(f"{experiment.study.path}: one picture cannot be both learned from and held out. Add more.")
    if unit.max() == 0:
        unit, name = np.arange(len(atlas)) * min(settings.folds, len(atlas)) // len(atlas), "stretches of one scene"
    folds = np.random.default_rng(settings.seed).permutation(unit.max() + 1) % settings.folds
    return StimulusFolds(name, unit, folds[unit])


def people_per_group(experiment: Experiment) -> dict[str, int]:
    groups = experiment.study.groups.trained if experiment.study.identities else ()
    return {group: len(experiment.of_group(group, experiment.trainable())) for group in groups}
