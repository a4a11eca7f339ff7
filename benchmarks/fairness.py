"""Does a label depend on the child alone, and does a model give anyone away?

ASD_VAM_DATA=... python -m benchmarks.fairness [screens] [room] [leak] SET...

`screens`: held-out people's labels when the stated screen is 0.8 or 1.25 times its size.
`room`: the typical viewers, split at random, with a slowly wandering error of 1° in one half.
`leak`: a model of shuffled labels. What does the holder of a training recording learn of its label?
"""

import sys
from dataclasses import replace

import numpy as np

from asd_vam.gaze.gaze import gaze_of
from asd_vam.simulation.accidents import wandering
from asd_vam.simulation.trace import recorded, trace_of
from asd_vam.study.study import read_study
from asd_vam.training.choices import resolve
from asd_vam.training.experiment import prepare
from asd_vam.training.people import Person
from asd_vam.validation.confounds import among_alike
from asd_vam.validation.crossval import cross_validate, fit_everyone, person_folds
from asd_vam.validation.metrics import auc
from asd_vam.validation.permutation import with_shuffled_labels
from asd_vam.validation.summary import held_out_auc
from benchmarks.studies import folder_of, learner_for

ROOM_DRAWS = 6


def screens(experiment):
    found = cross_validate(experiment, person_folds(experiment), jobs=-1)
    for scale in (0.8, 1.25):
        changed, moves = 0, []
        for verdict in found.verdicts:
            gaze, screen = verdict.person.gaze, verdict.person.gaze.showings[0].screen
            screen = screen.model_copy(update={"distance_cm": screen.distance_cm / scale})
            gaze = gaze_of(
                gaze.atlas, [replace(placed, screen=screen) for placed in gaze.showings], gaze.fixation_filter
            )
            before = verdict.assessment.score
            after = found.folds[verdict.fold].assess(gaze, verdict.person.participant.age_years).score
            changed += (before and before.is_case) != (after and after.is_case)
            moves += [abs(before.value - after.value)] if before and after else []
        print(f"At {scale}: {changed} of {len(found.verdicts)} results change; the largest move is {max(moves):.3f}")


def room(experiment):
    for seed in range(ROOM_DRAWS):
        room_model(experiment, np.random.default_rng(seed))


def room_model(experiment, rng):
    groups, persons = experiment.study.groups, []
    for number, index in enumerate(rng.permutation(experiment.of_group(groups.reference, experiment.trainable()))):
        person = experiment.persons[index]
        if number % 2:
            showings = recorded(wandering(trace_of(person.gaze.showings), 2**0.5, rng, every_ms=2000))
            gaze = gaze_of(person.gaze.atlas, showings, person.gaze.fixation_filter)
            person = Person(replace(person.participant, group=groups.case), gaze, gaze, (), False)
        persons.append(person)
    experiment = replace(experiment, people=replace(experiment.people, persons=tuple(persons)))
    verdicts = cross_validate(experiment, person_folds(experiment), jobs=-1).verdicts
    print(f"A model of the room: AUC {held_out_auc(verdicts, groups)[0]:.2f}; {among_alike(verdicts, groups)}")


def leak(experiment):
    found = []
    for shuffle in range(3):
        shuffled = with_shuffled_labels(experiment, shuffle)
        fitted, rows = fit_everyone(shuffled, jobs=-1), []
        for person in (shuffled.persons[index] for index in sorted(fitted.members)):
            points, segment = person.recorded.placed
            reference, case = np.log(fitted.maps.atlas.interpolate(fitted.maps.groups.values, segment, *points.xy))
            path = fitted.maps.typical_path[fitted.maps.crowd.atlas.nearest_segment(points.stimulus, points.time_ms)]
            matches = (np.transpose(points.xy).astype(np.float16) == path).mean()
            if score := fitted.assess(person.gaze).score:
                is_case = person.participant.group == shuffled.study.groups.case
                rows.append((is_case, score.value, (case - reference).mean(), -matches))
        is_case, *attacks = np.array(rows).T
        found.append([auc(attack, is_case > 0)[0] for attack in attacks])
    names = ("its score", "the ratio of the two maps", "exact matches with the typical path")
    print("AUC of", dict(zip(names, np.mean(found, axis=0).round(2).tolist(), strict=True)))


if __name__ == "__main__":
    parts = {"screens": screens, "room": room, "leak": leak}
    for name in (argument for argument in sys.argv[1:] if argument not in parts):
        experiment = prepare(read_study(folder_of(name)), *resolve(learner=learner_for(folder_of(name))), jobs=-1)
        print(name)
        for part in [argument for argument in sys.argv[1:] if argument in parts] or parts:
            parts[part](experiment)
            sys.stdout.flush()
