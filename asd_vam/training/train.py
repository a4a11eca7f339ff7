"""A validated model from an experiment."""

import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from statistics import median

from asd_vam import __version__
from asd_vam.gaze.crowd import moments_for
from asd_vam.gaze.maps import GroupMaps
from asd_vam.model.model import Model, ModelCrowd, ModelInfo, ModelStimulus
from asd_vam.model.validation import Cohort
from asd_vam.stimuli.opencv import cv2
from asd_vam.training.crossval import Verdict, cross_validate, final_fit, person_folds
from asd_vam.training.curves import viewing_time_curve
from asd_vam.training.experiment import Experiment
from asd_vam.training.people import spreads_of
from asd_vam.training.summary import first_visits, summarise

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "mediapipe", "av")


def train_model(experiment: Experiment, jobs: int) -> Model:
    experiment.require_groups()
    study, atlas, people = experiment.study, experiment.atlas, experiment.people
    crossval = cross_validate(experiment, person_folds(experiment), jobs=jobs, fit_everyone=True)
    fitted = final_fit(experiment, crossval)
    maps, scored = fitted.maps, [one for one in first_visits(crossval.verdicts) if not one.reasons]
    validation = summarise(crossval.verdicts, study.groups, atlas, "participants")
    info = ModelInfo(
        name=study.name,
        trained_on=date.today(),
        simulated=study.simulated,
        groups=study.groups,
        settings=experiment.settings.model_copy(update={"features": experiment.canvas.names}),
        versions={"asd-vam": __version__, "python": platform.python_version(), "opencv": cv2.__version__}
        | {library: version(library) for library in _LIBRARIES},
        setups=people.setups,
        timelines=atlas.timelines,
        stimulus_size_deg={one.name: size for one, size in zip(atlas.timelines, people.size_deg.tolist(), strict=True)},
        usual_lag_ms=median([one.assessment.found.lag_ms for one in scored] or [0]),
        rule=fitted.rule,
        moments=moments_for(atlas),
        cohort=_with_ranges(people.cohort, scored),
        validation=validation.model_copy(update={"viewing_time": viewing_time_curve(experiment, crossval, jobs)}),
        training_digests=training_digests(experiment),
    )
    stimuli = tuple(
        ModelStimulus(
            maps=GroupMaps(values, maps.groups.usable[atlas.segments_of(index)]),
            regions=features.regions if features else {},
            frames_jpeg=features.frames_jpeg if features else (),
        )
        for index, (values, features) in enumerate(
            zip(atlas.by_stimulus(maps.groups.values), experiment.stimuli, strict=True)
        )
    )
    assert maps.typical_path is not None
    return Model(info, stimuli, ModelCrowd(maps.crowd.density, maps.crowd.usable, maps.typical_path))


def _with_ranges(cohort: Cohort, scored: Sequence[Verdict]) -> Cohort:
    """Each group's range of what a report shows of a child."""
    groups = {}
    for label, summary in cohort.groups.items():
        own = [one.assessment for one in scored if one.person.participant.group == label]
        ranges = {"regions": [one.regions for one in own], "parts": [one.tally.parts for one in own if one.tally]}
        groups[label] = summary.model_copy(update={name: spreads_of(values) for name, values in ranges.items()})
    return cohort.model_copy(update={"groups": groups})


def training_digests(experiment: Experiment) -> tuple[str, ...]:
    return tuple(sorted(digest for index in experiment.trainable() for digest in experiment.persons[index].digests))
