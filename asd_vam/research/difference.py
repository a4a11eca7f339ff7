"""Which importances differ between the groups: a permutation test over people, corrected for all at once (max-T)."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.study.participant import Participant
from asd_vam.training.folds import shuffled_groups

SHUFFLES = 1999
ALPHA = 0.05


def _welch_t(values: Floats, is_case: Flags) -> Floats:
    cases, references = values[is_case], values[~is_case]
    error = np.sqrt(cases.var(axis=0, ddof=1) / len(cases) + references.var(axis=0, ddof=1) / len(references))
    difference = np.abs(cases.mean(axis=0) - references.mean(axis=0))
    return np.asarray(np.divide(difference, error, out=np.zeros_like(error), where=error > 0))


def corrected_p_values(
    values: Floats, participants: Sequence[Participant], case_group: str, rng: np.random.Generator
) -> Floats:
    """(measure,), from (person, measure) values that were made without the labels."""
    observed = _welch_t(values, np.array([participant.group == case_group for participant in participants]))
    largest = [
        _welch_t(values, np.array(shuffled_groups(participants, rng)) == case_group).max() for _ in range(SHUFFLES)
    ]
    return np.asarray(((np.array(largest)[:, None] >= observed - 1e-12).sum(axis=0) + 1) / (SHUFFLES + 1))
