"""What importance and map quality rest on: the people, and stimuli dealt into folds so that some are never seen."""

from dataclasses import dataclass

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.progress import track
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


def with_readouts(experiment: Experiment, dealt: StimulusFolds) -> dict[int, Experiment]:
    """By fold. Its learned feature, if there is one, has seen no gaze on the fold's own stimuli."""
    folds = (
        track(np.unique(dealt.fold).tolist(), "Fitting the readout")
        if experiment.canvas.tokens
        else set(dealt.fold.tolist())
    )
    return {fold: experiment.with_readout(experiment.trainable(), dealt.fold != fold) for fold in folds}


def shown_in(experiment: Experiment, segment: int) -> tuple[str, bytes]:
    """A caption, and the frame as a JPEG."""
    atlas, stimulus = experiment.atlas, experiment.atlas.stimulus[segment]
    timeline, features = atlas.timelines[stimulus], experiment.stimuli[stimulus]
    assert features is not None
    caption = f"{timeline.name}, {atlas.start_ms[segment] / 1000:.1f} s" if timeline.is_moving else timeline.name
    return caption, features.frames_jpeg[segment - atlas.first_segment[stimulus]]


def people_per_group(experiment: Experiment) -> dict[str, int]:
    groups = experiment.study.groups.trained if experiment.study.identities else ()
    return {group: len(experiment.of_group(group, experiment.trainable())) for group in groups}
