"""How groups differ in each measure, over everyone and at each site. Each child counts once."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from asd_vam.core.records import Floats
from asd_vam.research.measures.covariates import covariates_of
from asd_vam.research.measures.people import MeasuredPeople
from asd_vam.research.measures.quantity import KEY
from asd_vam.research.measures.regions import UNCORRECTED
from asd_vam.research.measures.statistics import effect, holm
from asd_vam.scoring.likelihood_ratio import Z_95

_COLUMNS = [
    *KEY, "group", "people", "mean", "sd", "reference_people", "reference_mean", "reference_sd",
    "hedges_g", "ci_low", "ci_high", "p_value", "p_holm", "hedges_g_everyone",
    "adjusted_for", "hedges_g_unadjusted", "bearable_error_deg",
]  # fmt: skip


def from_reference(measured: MeasuredPeople, adjust: Sequence[str]) -> pd.DataFrame:
    groups = measured.study.groups
    return _differences(measured, groups.labels[1:], groups.reference, adjust, measured.everyone)


def from_case(measured: MeasuredPeople, adjust: Sequence[str]) -> pd.DataFrame:
    """Of the groups that are neither the reference nor the case group."""
    groups = measured.study.groups
    table = _differences(measured, groups.others, groups.case, adjust, measured.everyone)
    return table.rename(columns=lambda name: name.replace("reference_", "case_"))


def by_site(measured: MeasuredPeople, adjust: Sequence[str]) -> pd.DataFrame:
    """Against the reference group of the same site. A study of one site has no rows."""
    groups, sites = measured.study.groups, [row.site for row in measured.participants]
    named, adjust = sorted(set(filter(None, sites))), [name for name in adjust if name != "site"]
    parts = []
    for site in named if len(named) > 1 else ():
        among = {person for person in measured.everyone if sites[person] == site}
        if len(part := _differences(measured, groups.labels[1:], groups.reference, adjust, among)):
            parts.append(part.assign(site=site))
    table = (pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()).reindex(columns=["site", *_COLUMNS])
    table["p_holm"], table["p_sites_differ"] = holm(table["p_value"]), np.nan
    for _, rows in table.dropna(subset="p_value").groupby([*KEY, "group"], dropna=False):
        table.loc[rows.index, "p_sites_differ"] = _heterogeneity(rows)
    return table


def _heterogeneity(rows: pd.DataFrame) -> float:
    """Cochran's Q test of whether the sites' effects are the same."""
    weights, effects = (2 * Z_95 / (rows["ci_high"] - rows["ci_low"])) ** 2, rows["hedges_g"]
    return float(stats.chi2.sf(weights @ (effects - np.average(effects, weights=weights)) ** 2, len(rows) - 1))


def _differences(
    measured: MeasuredPeople, groups: Sequence[str], against: str, adjust: Sequence[str], among: Collection[int]
) -> pd.DataFrame:
    labels = np.array([row.group for row in measured.participants])
    covariates = covariates_of(measured.participants, adjust)
    is_listed = np.isin(np.arange(len(labels)), list(among)) & np.isfinite(covariates).all(axis=1)
    is_sound = np.isin(np.arange(len(labels)), list(measured.compared))
    rows = []
    for group in (group for group in groups if (is_listed & (labels == group)).any()):
        is_member = labels == group
        for quantity in measured.compared_quantities():
            values = measured.of(quantity)
            everyone = is_listed & (is_member | (labels == against)) & np.isfinite(values)
            if not (sound := everyone & is_sound).any():
                continue
            tested = effect(values[sound], is_member[sound], covariates[sound])
            rows.append(
                (
                    *(*quantity, group),
                    *_described(values[sound & is_member]),
                    *_described(values[sound & ~is_member]),
                    *(*tested, np.nan),
                    effect(values[everyone], is_member[everyone], covariates[everyone]).value,
                    ", ".join(adjust) or None,
                    effect(values[sound], is_member[sound], covariates[sound, :1]).value,
                    measured.bearable_error_deg if quantity.region in UNCORRECTED else np.nan,
                )
            )
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_holm=holm(table["p_value"]))


def _described(values: Floats) -> tuple[int, float, float]:
    return len(values), values.mean() if len(values) else np.nan, values.std(ddof=1) if len(values) > 1 else np.nan
