"""The columns of the participants table that statistics are adjusted for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import orth

from asd_vam.core.errors import InputError, listing
from asd_vam.core.records import Floats
from asd_vam.study.participant import Participant
from asd_vam.study.setup import Groups

# With fewer, a spread says nothing.
NEEDED_TO_COMPARE = 3
# What is left of a variable by rounding alone, as a share of its variance.
NOTHING_LEFT = 1e-8


def covariate_names(typed: str | Sequence[str], participants: Sequence[Participant], groups: Groups) -> tuple[str, ...]:
    """From `--adjust`. Columns that leave the groups nothing to compare are refused."""
    parts = (part.strip().lower() for part in (typed.split(",") if isinstance(typed, str) else typed))
    names = tuple(dict.fromkeys("age_years" if part == "age" else part for part in parts if part))
    filled = dict.fromkeys(name for row in participants for name, cell in row.columns.items() if cell is not None)
    usable = [name for name in filled if name not in ("participant", "group", "name")]
    if unknown := [name for name in names if name not in usable]:
        raise InputError(
            f"--adjust {listing(unknown)}: the participants table has no values to adjust for under that name. "
            f"It has: {listing(usable, 40) or 'no further column'}."
        )
    rows = [row for row in participants if row.group in groups.trained]
    is_case = np.array([row.group == groups.case for row in rows])
    if min(is_case.sum(), (~is_case).sum()) < NEEDED_TO_COMPARE:
        return names
    for tried in (*([name] for name in names), names) if names else ():
        covariates = covariates_of(rows, tried)
        known = np.isfinite(covariates).all(axis=1)
        for group, members in zip(groups.trained, (~is_case, is_case), strict=True):
            if (people := (known & members).sum()) < NEEDED_TO_COMPARE:
                raise InputError(
                    f"--adjust {listing(tried)}: {people} of the {members.sum()} {group} have a value, so the groups "
                    f"cannot be compared at equal values. Fill in the table, or leave it out of --adjust."
                )
        if left_by(covariates[known], is_case[known].astype(float)).var() < NOTHING_LEFT:
            raise InputError(
                f"--adjust {listing(tried)}: this tells each person's group, so a difference between the groups "
                f"cannot be told from its effect. Leave it out of --adjust, and name that limit in your paper."
            )
    return names


def covariates_of(participants: Sequence[Participant], names: Sequence[str]) -> Floats:
    """(person, column): a constant, each number, and an indicator of each value of a text. An empty cell is NaN."""
    columns = [np.ones((len(participants), 1))]
    for name in names:
        cells = pd.Series([row.columns.get(name) for row in participants], dtype=object)
        if all(isinstance(cell, float) for cell in cells.dropna()):
            numbers = cells.astype(float)
            coded = ((numbers - numbers.mean()) / (numbers.max() - numbers.min() or 1)).to_numpy()[:, None]
        else:
            coded = pd.get_dummies(cells.astype(str).str.casefold()).to_numpy(float)
        columns.append(np.where(cells.isna().to_numpy()[:, None], np.nan, coded))
    return np.hstack(columns)


def left_by(covariates: Floats, values: Floats) -> Floats:
    """The residuals of a least-squares fit."""
    basis = orth(covariates)
    return np.asarray(values - basis @ (basis.T @ values))
