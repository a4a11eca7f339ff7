"""A model travels, so what could point to one person is taken out of it."""

import re
from typing import Any

from asd_vam.model.model import ModelInfo

# A summary of fewer people comes close to each one's own record.
SUMMARISED_PEOPLE = 5
_HARMLESS_WORDS = {"age_years", "sex", "site", "cars", "iq", "group", "f", "m", "missing", "and", "or", "not", "in"}


def anonymised(info: ModelInfo) -> ModelInfo:
    """Without the table's reasons for exclusion, a condition that could name someone, or a tiny further group."""
    content = info.model_dump()
    cohort = content["cohort"]
    for exclusion in cohort["exclusions"]:
        exclusion["reason"] = None
    words = set(re.findall(r"[^\W\d]\w*", (cohort["where"] or "").casefold()))
    if words - _HARMLESS_WORDS - {label.casefold() for label in info.groups.labels}:
        cohort["where"] = "…"
    tiny = {label for label in info.groups.others if info.cohort.groups[label].people < SUMMARISED_PEOPLE}
    content["groups"]["others"] = [label for label in info.groups.others if label not in tiny]
    per_group = [*cohort.values(), *content["validation"].values(), *(one["people"] for one in cohort["exclusions"])]
    for figures in per_group:
        _drop(figures, tiny, set(info.groups.labels))
    return ModelInfo.model_validate(content)


def _drop(figures: Any, dropped: set[str], labels: set[str]) -> None:
    if isinstance(figures, dict) and figures.keys() == labels:
        for label in dropped:
            del figures[label]
