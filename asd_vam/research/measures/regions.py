"""Every region of every stimulus, and how much of each lies under a person's gaze."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.errors import listing
from asd_vam.core.records import Floats
from asd_vam.features.records import StimulusFeatures
from asd_vam.maps.atlas import Atlas
from asd_vam.maps.points import Points
from asd_vam.maps.showings import PlacedShowing
from asd_vam.study.participant import Participant
from asd_vam.study.study import Stimulus
from asd_vam.training.experiment import Experiment
from asd_vam.training.timelines import study_features, study_timelines

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class StudyRegions:
    atlas: Atlas
    """With the study's masks beside what was found. Here a stimulus that is never scored counts too, and whole."""

    def names(self, stimulus: int) -> tuple[str, ...]:
        return tuple(self.atlas.regions[stimulus])

    def under(self, placed: PlacedShowing, points: Points) -> dict[str, Floats]:
        """Region -> 0..1 at each of one showing's points; NaN at a point that does not count."""
        counted, segment = points.placed(self.atlas)
        at = np.searchsorted(points.clock_ms, counted.clock_ms)
        covered = {name: np.full(len(points), np.nan) for name in self.names(placed.stimulus)}
        for name in self.atlas.regions[placed.stimulus]:
            covered[name][at] = self.atlas.in_region(name, segment, counted.x, counted.y)
        return covered


def study_regions(experiment: Experiment, participants: Sequence[Participant], jobs: int) -> StudyRegions:
    study, settings = experiment.study, experiment.settings
    if unplaced := [item.name for item in study.stimuli if item.masks and not item.file]:
        _log.warning("Masks need their stimulus's file, so those of %s are not measured.", listing(unplaced))
    opened = tuple(
        item if item.votes else item.model_copy(update={"votes": True, "targets": ()}) for item in study.stimuli
    )
    unscored = [whole for item, whole in zip(study.stimuli, opened, strict=True) if not item.votes]
    more = iter(study_features(study.model_copy(update={"stimuli": unscored}), settings, jobs))
    features = [own if item.votes else next(more) for item, own in zip(study.stimuli, experiment.stimuli, strict=True)]
    whole = study.model_copy(update={"stimuli": opened})
    timelines = study_timelines(whole, participants, features, settings.reaction_ms)
    return StudyRegions(Atlas(timelines, list(map(_masks, study.stimuli, features))))


def _masks(item: Stimulus, features: StimulusFeatures | None) -> dict[str, Floats]:
    if features is None:
        return {}
    return features.regions | {name: features.maps[..., features.names.index(name)].copy() for name in item.masks}
