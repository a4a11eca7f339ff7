"""A study made ready to learn from, with the settings and the learner to use."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from asd_vam.attention.canvas import Canvas, Looks, pooled
from asd_vam.attention.learners import Learner
from asd_vam.attention.maps import (
    NEEDED_VIEWERS,
    AttentionModel,
    fit_attention,
    fit_maps,
    seen_by_enough,
    training_sample,
)
from asd_vam.core.errors import InputError, listing
from asd_vam.core.records import Flags
from asd_vam.core.settings import Settings
from asd_vam.features.records import StimulusFeatures
from asd_vam.maps.atlas import Atlas
from asd_vam.maps.maps import Maps
from asd_vam.screening.gate import meets_thesis_rule
from asd_vam.stimuli.media import probe
from asd_vam.study.cohort import enrol
from asd_vam.study.participant import Participant
from asd_vam.study.study import Study
from asd_vam.training.people import People, Person, gather_people
from asd_vam.training.timelines import study_features, study_timelines

# With fewer, a fit that leaves out two folds has too few viewers for any map.
NEEDED_PER_GROUP = 5


@dataclass(frozen=True, eq=False)
class Experiment:
    study: Study
    settings: Settings
    learner: Learner
    canvas: Canvas
    stimuli: tuple[StimulusFeatures | None, ...]
    people: People

    @property
    def atlas(self) -> Atlas:
        return self.canvas.atlas

    @property
    def persons(self) -> tuple[Person, ...]:
        return self.people.persons

    def trainable(self) -> list[int]:
        """Who may be trained on, as indices into `persons`."""
        return [
            index
            for index, person in enumerate(self.persons)
            if person.participant.group in self.study.groups.trained
            and (self.settings.gate != "tracked_80" or meets_thesis_rule(person.watch))
        ]

    def of_group(self, group: str, among: Iterable[int]) -> list[int]:
        return [index for index in sorted(among) if self.persons[index].participant.group == group]

    def looks(self, among: Iterable[int]) -> Looks:
        return pooled([self.persons[index].looks for index in among])

    def seen_by_both(self) -> Flags:
        """(segment,): enough of each group looked at it."""
        looks = [self.looks(self.of_group(group, self.trainable())) for group in self.study.groups.trained]
        seen = seen_by_enough(self.canvas, looks)
        if not seen.any():
            raise InputError(f"{self.study.path}: no stimulus was seen by {NEEDED_VIEWERS} people of each group.")
        return seen

    def learn(self, looks: Looks, segments: Flags, group: str) -> AttentionModel:
        """One model, of this gaze on these segments."""
        sample = training_sample(self.canvas, looks, segments, self.settings, group)
        return fit_attention(sample, self.canvas.names, group, self.learner, self.settings)

    def fit(self, training: Collection[int]) -> Maps:
        """Maps that depend on these people alone."""
        groups = self.study.groups.trained
        looks = [self.looks(self.of_group(group, training)) for group in groups]
        return fit_maps(self.canvas, looks, groups, self.learner, self.settings)

    def require_groups(self) -> None:
        counts = {group: len(self.of_group(group, self.trainable())) for group in self.study.groups.trained}
        if min(counts.values()) < NEEDED_PER_GROUP:
            rule = " with over 80% of their gaze tracked" if self.settings.gate == "tracked_80" else ""
            raise InputError(
                f"{self.study.path}: {listing(f'{count} {group}' for group, count in counts.items())}{rule} are left, "
                f"and each group needs at least {NEEDED_PER_GROUP} people. `asd-vam cohort` shows who was left out."
            )


def require_identities(study: Study) -> None:
    if not study.identities:
        raise InputError(
            f"{study.path}: this study has no identities: its ids do not name the same person from one picture to the "
            f"next, so no person can be scored or held out. `asd-vam saliency` and `asd-vam importance` work on it."
        )


def prepare(
    study: Study,
    settings: Settings,
    learner: Learner,
    *,
    where: str | None = None,
    jobs: int,
    participants: Sequence[Participant] | None = None,
    known_digests: Collection[str] = (),
) -> Experiment:
    """Reads the recordings, unless `participants` holds them already, and computes or loads the features."""
    if learner.build and (without_file := [item.name for item in study.stimuli if not item.file]):
        raise InputError(
            f"{study.path}: the learner '{settings.learner}' needs each stimulus's file, and these have none: "
            f"{listing(without_file, 5)}. Add their files, or use --learner observed."
        )
    participants = participants or enrol(study).checked()
    stimuli = study_features(study, settings, jobs)
    extracted = [own for own in stimuli if own] if learner.build else []
    atlas = Atlas(
        study_timelines(study, participants, stimuli, settings.reaction_ms),
        [own.regions if own else {} for own in stimuli],
    )
    people = gather_people(study, participants, atlas, where, known_digests)
    canvas = Canvas(
        atlas, extracted[0].names if extracted else (), tuple(own.maps for own in extracted), people.size_deg
    )
    return Experiment(study, settings, learner, canvas, tuple(stimuli), people)


def people_without_features(study: Study, where: str | None) -> People:
    """Quick, for what needs each person's time on the stimuli but not what they looked at."""
    stimuli = tuple(
        item.model_copy(update={"duration_ms": probe(study.file(item.file)).duration_ms or item.duration_ms})
        if item.file
        else item
        for item in study.stimuli
    )
    participants = enrol(study).checked()
    atlas = Atlas(
        study_timelines(study.model_copy(update={"stimuli": stimuli}), participants, [None] * len(stimuli), 0)
    )
    return gather_people(study, participants, atlas, where)
