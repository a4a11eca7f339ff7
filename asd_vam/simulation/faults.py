"""What a model makes of accidents: each is put into every held-out person's own recording, which is assessed again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from asd_vam.core.parallel import in_processes
from asd_vam.gaze.gaze import gaze_of
from asd_vam.scoring.assess import assess
from asd_vam.simulation.accidents import ACCIDENTS, with_accident
from asd_vam.study.setup import Groups
from asd_vam.training.crossval import CrossValidation, Fitted
from asd_vam.training.people import Person
from asd_vam.training.summary import first_visits

NONE = "none"
Trial = tuple[str, float]
"""An accident's name and size."""


@dataclass(frozen=True)
class Fate:
    is_case: bool | None
    """None without a label."""
    reason: str | None


def fault_table(
    held_out: CrossValidation, groups: Groups, seed: int, jobs: int, trials: Sequence[Trial] | None = None
) -> pd.DataFrame:
    """A row per accident, size and group. Shares are of all the group's people, the inconclusive too."""
    verdicts = [one for one in first_visits(held_out.verdicts) if one.person.participant.group in groups.trained]
    has_video = any(fitted.maps.atlas.is_moving.any() for fitted in held_out.folds.values())
    if trials is None:
        trials = [
            (name, size) for name, one in ACCIDENTS.items() for size in one.sizes if has_video or not one.needs_video
        ]
    trials = [(NONE, 0), *trials]
    # In two halves, so that both of two cores have work to the end.
    tasks = [
        (fitted, [one.person for one in verdicts if one.fold == fold][half::2], trials, seed)
        for fold, fitted in held_out.folds.items()
        for half in (0, 1)
    ]
    fates: dict[tuple[Trial, str], list[Fate]] = {(trial, group): [] for trial in trials for group in groups.trained}
    for (_, persons, _, _), own in zip(tasks, in_processes(_fates, tasks, jobs, "Trying accidents"), strict=True):
        for person, by_trial in zip(persons, own, strict=True):
            for trial, fate in by_trial.items():
                fates[trial, person.participant.group].append(fate)
    table = pd.DataFrame([_row(trial, group, own, groups) for (trial, group), own in fates.items() if own])
    sound = table[table["accident"] == NONE].set_index("group")["wrong_share"]
    table.insert(len(table.columns) - 1, "wrong_rise", table["wrong_share"] - table["group"].map(sound))
    return table


def _fates(task: tuple[Fitted, Sequence[Person], Sequence[Trial], int]) -> list[dict[Trial, Fate]]:
    fitted, persons, trials, seed = task
    return [{trial: _fate(fitted, person, trial, seed) for trial in trials} for person in persons]


def _fate(fitted: Fitted, person: Person, trial: Trial, seed: int) -> Fate:
    (name, size), gaze = trial, person.gaze
    if name != NONE:
        rng = np.random.default_rng([seed, crc32(f"{person.participant.id} {name} {size}".encode())])
        gaze = gaze_of(gaze.atlas, with_accident(gaze.showings, ACCIDENTS[name], size, rng), gaze.fixation_filter)
    assessment = assess(gaze, fitted.maps, fitted.rule, person.participant.age_years)
    return Fate(None, assessment.reasons[0].code) if assessment.reasons else Fate(assessment.is_case, None)


def _row(trial: Trial, group: str, fates: Sequence[Fate], groups: Groups) -> Mapping[str, object]:
    name, size = trial
    accident = ACCIDENTS.get(name)
    labels, reasons = Counter(fate.is_case for fate in fates), Counter(fate.reason for fate in fates if fate.reason)
    is_case = group == groups.case
    return {
        "accident": name,
        "size": size if accident and accident.unit else None,
        "unit": accident.unit if accident else "",
        "group": group,
        "people": len(fates),
        "right_share": labels[is_case] / len(fates),
        "wrong_share": labels[not is_case] / len(fates),
        "inconclusive_share": labels[None] / len(fates),
        "commonest_reason": reasons.most_common(1)[0][0] if reasons else None,
    }
