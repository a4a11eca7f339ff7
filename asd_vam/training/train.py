"""A validated model from an experiment."""

import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from statistics import median

from asd_vam import __version__
from asd_vam.maps.atlas import Atlas
from asd_vam.model.model import GroupMaps, Model, ModelInfo, ModelStimulus
from asd_vam.model.validation import Cohort
from asd_vam.screening.regions import region_shares
from asd_vam.stimuli.opencv import cv2
from asd_vam.training.crossval import Verdict, cross_validate, final_rule, person_folds
from asd_vam.training.curves import viewing_time_curve
from asd_vam.training.experiment import Experiment
from asd_vam.training.people import region_spreads
from asd_vam.training.summary import summarise

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "mediapipe", "av")


def train_model(experiment: Experiment, jobs: int) -> Model:
    experiment.require_groups()
    study, atlas, people = experiment.study, experiment.atlas, experiment.people
    crossval = cross_validate(experiment, person_folds(experiment), jobs=jobs, fit_everyone=True)
    maps, rule = final_rule(experiment, crossval)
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
        stimulus_width_deg={one.name: size[0] for one, size in zip(atlas.timelines, people.size_deg, strict=True)},
        usual_lag_ms=median([one.reading.lag_ms for one in crossval.verdicts if one.reading] or [0]),
        cutoff=rule.cutoff,
        cohort=_with_corrected_regions(people.cohort, crossval.verdicts, atlas),
        validation=validation.model_copy(update={"viewing_time": viewing_time_curve(experiment, crossval, jobs)}),
        training_digests=training_digests(experiment),
    )
    stimuli = tuple(
        ModelStimulus(
            maps=GroupMaps(values, maps.usable[atlas.segments_of(index)]),
            reference=rule.reference[atlas.segments_of(index)],
            regions=features.regions if features else {},
            frames_jpeg=features.frames_jpeg if features else (),
        )
        for index, (values, features) in enumerate(zip(atlas.by_stimulus(maps.values), experiment.stimuli, strict=True))
    )
    return Model(info, stimuli)


def _with_corrected_regions(cohort: Cohort, verdicts: Sequence[Verdict], atlas: Atlas) -> Cohort:
    """A report shows the child's shares after alignment, so the groups' ranges must be after it too."""
    shares: dict[str, list[dict[str, float]]] = {label: [] for label in cohort.groups}
    for one in verdicts:
        if one.reading:
            points = one.person.watch.points.corrected(atlas, one.reading.offset_deg, one.reading.lag_ms)
            shares[one.person.participant.group].append(region_shares(points, atlas))
    groups = {
        label: own.model_copy(update={"regions": region_spreads(shares[label])}) for label, own in cohort.groups.items()
    }
    return cohort.model_copy(update={"groups": groups})


def training_digests(experiment: Experiment) -> tuple[str, ...]:
    return tuple(sorted(digest for index in experiment.trainable() for digest in experiment.persons[index].digests))
