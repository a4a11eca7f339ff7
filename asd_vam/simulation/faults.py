"""What a model makes of accidents: each is put into every held-out person's own recording, which is assessed again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from asd_vam.core.parallel import in_processes
from asd_vam.gaze.gaze import gaze_of
from asd_vam.simulation.accidents import ACCIDENTS, with_accident
from asd_vam.study.setup import Groups
from asd_vam.training.fitting import Fitted
from asd_vam.training.people import Person
from asd_vam.validation.crossval import CrossValidation
from asd_vam.validation.summary import first_visits

NONE = "none"
Trial = tuple[str, float]
"""An accident's name and size."""


@dataclass(frozen=True)
class Fate:
    is_case: bool | None
    """None without a label."""
    score: float
    reason: str | None


def fault_table(
    held_out: CrossValidation, groups: Groups, seed: int, jobs: int, trials: Sequence[Trial] | None = None
) -> pd.DataFrame:
    """A row per accident, size and group. Shares are of all the group's people, the inconclusive too."""
    verdicts = [
        verdict for verdict in first_visits(held_out.verdicts) if verdict.person.participant.group in groups.trained
    ]
    has_video = any(fitted.maps.atlas.is_moving.any() for fitted in held_out.folds.values())
    if trials is None:
        trials = [
            (name, size)
            for name, accident in ACCIDENTS.items()
            for size in accident.sizes
            if has_video or not accident.needs_video
        ]
    trials = [(NONE, 0), *trials]
    # In two halves, so that both of two cores have work to the end.
    tasks = [
        (fitted, [verdict.person for verdict in verdicts if verdict.fold == fold][half::2], trials, seed)
        for fold, fitted in held_out.folds.items()
        for half in (0, 1)
    ]
    fates: dict[tuple[Trial, str], list[Fate]] = {(trial, group): [] for trial in trials for group in groups.trained}
    for (_, persons, _, _), by_person in zip(tasks, in_processes(_fates, tasks, jobs, "Trying accidents"), strict=True):
        for person, by_trial in zip(persons, by_person, strict=True):
            for trial, fate in by_trial.items():
                fates[trial, person.participant.group].append(fate)
    rows = (
        _row(trial, group, of_group, fates[trials[0], group], groups)
        for (trial, group), of_group in fates.items()
        if of_group
    )
    return pd.DataFrame(list(rows))


def _fates(task: tuple[Fitted, Sequence[Person], Sequence[Trial], int]) -> list[dict[Trial, Fate]]:
    fitted, persons, trials, seed = task
    return [{trial: _fate(fitted, person, trial, seed) for trial in trials} for person in persons]


def _fate(fitted: Fitted, person: Person, trial: Trial, seed: int) -> Fate:
    (name, size), gaze = trial, person.gaze
    if name != NONE:
        rng = np.random.default_rng([seed, crc32(f"{person.participant.id} {name} {size}".encode())])
        gaze = gaze_of(gaze.atlas, with_accident(gaze.showings, ACCIDENTS[name], size, rng), gaze.fixation_filter)
    assessment = fitted.assess(gaze, person.participant.age_years)
    score = assessment.score
    return Fate(score.is_case, score.value, None) if score else Fate(None, np.nan, assessment.reasons[0].code)


def _row(
    trial: Trial, group: str, fates: Sequence[Fate], sound: Sequence[Fate], groups: Groups
) -> Mapping[str, object]:
    """`sound` has the same people, without the accident."""
    name, size = trial
    accident = ACCIDENTS.get(name)
    labels, reasons = Counter(fate.is_case for fate in fates), Counter(fate.reason for fate in fates if fate.reason)
    is_case = group == groups.case
    pairs = list(zip(sound, fates, strict=True))
    were_right = [after for before, after in pairs if before.is_case == is_case]
    moves = [abs(after.score - before.score) for before, after in pairs if not (before.reason or after.reason)]
    return {
        "accident": name,
        "size": size if accident and accident.unit else None,
        "unit": accident.unit if accident else "",
        "group": group,
        "people": len(fates),
        "right_share": labels[is_case] / len(fates),
        "wrong_share": labels[not is_case] / len(fates),
        "inconclusive_share": labels[None] / len(fates),
        "wrong_rise": (labels[not is_case] - sum(fate.is_case == (not is_case) for fate in sound)) / len(fates),
        "commonest_reason": reasons.most_common(1)[0][0] if reasons else None,
        "right_withheld_share": np.mean([fate.is_case is None for fate in were_right]) if were_right else None,
        "largest_move": max(moves, default=None),
    }
