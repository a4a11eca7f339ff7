"""Simple measures used as the score, so that a reader sees what the model adds."""

from collections.abc import Callable, Sequence

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.model.validation import Baseline
from asd_vam.training.metrics import auc, auc_difference, has_both_groups
from asd_vam.training.people import Person

Ranking = Callable[[np.ndarray, Flags], Floats]


def _less_is_case_like(values: Floats, is_case: Flags) -> Floats:
    return -values


def _better_direction(values: Floats, is_case: Flags) -> Floats:
    """Chosen on the same people, like the case rate below: this favours the baseline, never the model."""
    return values if auc(values, is_case)[0] >= 0.5 else -values


def case_rate(values: np.ndarray, is_case: Flags) -> Floats:
    category = np.unique(values, return_inverse=True)[1]
    return np.asarray((np.bincount(category, is_case) / np.bincount(category))[category])


BASELINES: dict[str, tuple[Callable[[Person], float | str | None], Ranking]] = {
    "tracking_ratio": (lambda person: person.watch.tracking_ratio, _less_is_case_like),
    "face_share": (lambda person: person.regions.get("face"), _less_is_case_like),
    "age": (lambda person: person.participant.age_years, _better_direction),
    "sex": (lambda person: person.participant.sex, case_rate),
    "site": (lambda person: person.participant.site, case_rate),
}


def baselines(persons: Sequence[Person], scores: Floats, is_case: Flags) -> dict[str, Baseline | None]:
    """None for a measure that one group lacks altogether."""
    results: dict[str, Baseline | None] = dict.fromkeys(BASELINES)
    for name, (measure, ranking) in BASELINES.items():
        values = [measure(person) for person in persons]
        known = np.array([value is not None for value in values], bool)
        if has_both_groups(is_case[known]):
            ranks = ranking(np.array([value for value in values if value is not None]), is_case[known])
            own, own_ci = auc(ranks, is_case[known])
            difference, difference_ci = auc_difference(scores[known], ranks, is_case[known])
            results[name] = Baseline(
                auc=own, auc_ci=own_ci, difference=difference, difference_ci=difference_ci, people=len(ranks)
            )
    return results
