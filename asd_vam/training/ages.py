"""What a cohort says about age and sex: whom it covers, and how typical gaze changes as children grow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial

from asd_vam.core.records import Floats
from asd_vam.model.small_cells import SUMMARISED_PEOPLE
from asd_vam.scoring.coverage import Coverage, shared_ages
from asd_vam.study.participant import Participant

# A straight line in the log of the age, and a bend. Each counts only as far as its t² lies above this.
DOUBTED_T_SQUARED = 3
FEWEST_AGES = 10


def coverage_of(groups: Sequence[Sequence[Participant]], stated_years: tuple[float, float] | None) -> Coverage:
    """What the study states stands in for the ages that its table lacks."""
    ranges = []
    for rows in groups:
        ages = [age for row in rows for age in ([row.age_years] if row.age_years else stated_years or ())]
        ranges += [(min(ages), max(ages))] if ages else []
    counts = [Counter(row.sex for row in rows if row.sex) for rows in groups]
    sexes = tuple(sex for sex in "FM" if all(count[sex] >= SUMMARISED_PEOPLE for count in counts if count))
    return Coverage(ages_years=shared_ages(ranges), sexes=sexes if any(counts) else None)


@dataclass(frozen=True, eq=False)
class AgeTrend:
    coefficients: Floats
    """(part, power) of the log of the age. Each part's trend is 0 on average over the cohort."""
    leverage: Floats
    """(person,): how far each person pulled the trend towards their own value."""


def age_trend(added: Floats, ages_years: Floats) -> AgeTrend:
    """From what each (part, person) of the reference group adds to the sum. Unknown ages are NaN."""
    known, leverage = np.isfinite(ages_years), np.zeros(len(ages_years))
    log_age = np.log(ages_years[known])
    if known.sum() < FEWEST_AGES or len(np.unique(log_age)) < 2:
        return AgeTrend(np.zeros((len(added), 1)), leverage)
    basis, to_basis = np.linalg.qr(polynomial.polyvander(log_age, min(len(np.unique(log_age)) - 1, 2)))
    sizes = added[:, known] @ basis
    residuals = added[:, known].sum(axis=0) - basis @ sizes.sum(axis=0)
    t_squared = sizes.sum(axis=0) ** 2 / max(residuals @ residuals / (len(basis) - basis.shape[1]), 1e-12)
    kept = np.append(0, 1 - (DOUBTED_T_SQUARED / np.maximum(t_squared[1:], DOUBTED_T_SQUARED)) ** 2)
    leverage[known] = basis**2 @ kept
    return AgeTrend(np.linalg.solve(to_basis, (sizes * kept).T).T, np.minimum(leverage, 0.5))
