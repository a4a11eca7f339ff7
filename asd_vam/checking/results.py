"""Who would get no label from `train` and `evaluate`, and why: the same folds and gates, without fitting a forest."""

from collections.abc import Sequence

from asd_vam.attention.learners import Learner
from asd_vam.checking.findings import Problem, error, warning
from asd_vam.core.errors import InputError, listing
from asd_vam.core.parallel import ALL_CORES
from asd_vam.core.settings import Settings
from asd_vam.study.participant import Participant
from asd_vam.study.study import Study
from asd_vam.training.experiment import prepare
from asd_vam.validation.crossval import Verdict, cross_validate, person_folds

# Where these are the reason and a group is still small, the cohort is at fault and not the recording.
_FOR_WANT_OF_PEOPLE = ("too_few_votes", "no_cutoff")
_NAMES_IN_A_WARNING = 60
_LOOSE_VIDEO = (
    "Viewers' gaze follows these stimuli only loosely in time, so a recording of another video may get a label. "
    "Add targets to the video (`asd-vam compose` does), or scenes that draw gaze at set moments."
)
_LOOSE_PICTURES = (
    "Viewers' gaze tells these pictures apart only loosely, so a recording of other pictures may get a label. "
    "Show more pictures, which draw gaze to different places."
)


def foresee(study: Study, participants: Sequence[Participant]) -> tuple[dict[Participant, Verdict], list[Problem]]:
    """Each group's smoothed gaze stands in for its forest's map."""
    needs_observed = any(item.votes and not item.file for item in study.stimuli)
    learner = Learner(None, shares_thin_maps=needs_observed)
    try:
        experiment = prepare(study, Settings(learner="observed"), learner, jobs=ALL_CORES, participants=participants)
    except InputError as cause:
        # Training starts the same way, so it would stop here too.
        return {}, [error(cause)]
    try:
        validation = cross_validate(experiment, person_folds(experiment), jobs=ALL_CORES)
    except InputError as cause:
        return {}, [warning(f"It could not be worked out who will be inconclusive. {cause}")]
    problems = _by_reason(validation.verdicts)
    if (
        any(fitted.cohort_gaze.shows_little_timing for fitted in validation.folds.values())
        and len(validation.verdicts) >= 20
    ):
        problems.append(warning(_LOOSE_VIDEO if experiment.atlas.is_moving.any() else _LOOSE_PICTURES))
    return {one.person.participant: one for one in validation.verdicts}, problems


def _by_reason(verdicts: Sequence[Verdict]) -> list[Problem]:
    refused: dict[str, list[Verdict]] = {}
    for one in verdicts:
        if one.reasons:
            refused.setdefault(one.reasons[0].code, []).append(one)
    problems = []
    for code, own in refused.items():
        names = listing((name_of(one.person.participant) for one in own), _NAMES_IN_A_WARNING)
        why = f"For {name_of(own[0].person.participant)}: {own[0].reasons[0].text()}"
        if code in _FOR_WANT_OF_PEOPLE:
            why = "Too few people of each group have seen what they saw. That can change as the study grows."
        problems.append(warning(f"Inconclusive: {names}. {why}"))
    return problems


def name_of(participant: Participant) -> str:
    return f"{participant.id} (visit {participant.visit})" if participant.visit else participant.id
