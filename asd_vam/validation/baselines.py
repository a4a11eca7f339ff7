"""Simple measures used as the score, so that a reader sees what the model adds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.model.validation import Baseline
from asd_vam.scoring.measures import MEASURES, Direction
from asd_vam.study.participant import Participant
from asd_vam.validation.crossval import Verdict
from asd_vam.validation.metrics import auc, auc_difference, has_both_groups

Ranking = Callable[[np.ndarray, Flags], Floats]


def _as_expected(case_is: Direction, values: Floats, is_case: Flags) -> Floats:
    return values if case_is == "higher" else -values


def _better_direction(values: Floats, is_case: Flags) -> Floats:
    """Chosen on the same people, like the case rate below: this favours the baseline, never the model."""
    return values if auc(values, is_case)[0] >= 0.5 else -values


def case_rate(values: np.ndarray, is_case: Flags) -> Floats:
    category = np.unique(values, return_inverse=True)[1]
    return np.asarray((np.bincount(category, is_case) / np.bincount(category))[category])


_FROM_THE_TABLE: dict[str, tuple[Callable[[Participant], float | str | None], Ranking]] = {
    "age": (lambda row: row.age_years, _better_direction),
    "sex": (lambda row: row.sex, case_rate),
    "site": (lambda row: row.site, case_rate),
}


def baselines(verdicts: Sequence[Verdict], scores: Floats, is_case: Flags) -> dict[str, Baseline | None]:
    """None for a measure that one group lacks altogether."""
    columns: dict[str, tuple[list[Any], Ranking]] = {
        name: ([verdict.assessment.measures.get(name) for verdict in verdicts], partial(_as_expected, measure.case_is))
        for name, measure in MEASURES.items()
        if measure.case_is
    }
    for name, (cell, ranking) in _FROM_THE_TABLE.items():
        columns[name] = [cell(verdict.person.participant) for verdict in verdicts], ranking
    results: dict[str, Baseline | None] = dict.fromkeys(columns)
    for name, (values, ranking) in columns.items():
        known = np.array([value is not None for value in values], bool)
        if has_both_groups(is_case[known]):
            ranks = ranking(np.array([value for value in values if value is not None]), is_case[known])
            # Else the model would seem to beat a measure that tells the groups apart just as well.
            is_reversed = auc(ranks, is_case[known])[1][1] < 0.5
            ranks = -ranks if is_reversed else ranks
            alone, own_ci = auc(ranks, is_case[known])
            difference, difference_ci = auc_difference(scores[known], ranks, is_case[known])
            results[name] = Baseline(
                auc=alone,
                auc_ci=own_ci,
                difference=difference,
                difference_ci=difference_ci,
                people=len(ranks),
                is_reversed=is_reversed,
            )
    return results
