"""How well the score tells the case group from each group that was not trained on, such as other delays."""

import numpy as np

from asd_vam.core.records import Record
from asd_vam.model.validation import Interval, Validation
from asd_vam.study.setup import Groups
from asd_vam.validation.metrics import auc, has_both_groups, share, share_interval


class OtherGroup(Record):
    people: int
    """Those who got a result."""
    inconclusive: int
    auc: float | None
    """How often a person of the case group scores higher than one of this group."""
    auc_ci: Interval | None
    specificity: float | None
    """The share that did not get the case label."""
    specificity_ci: Interval | None


def other_groups_of(validation: Validation, groups: Groups) -> dict[str, OtherGroup]:
    found, cases = {}, validation.scores[groups.case]
    for group in filter(validation.participants.get, groups.others):
        people = len(validation.scores[group])
        scores = np.array([*cases, *validation.scores[group]])
        is_case = np.arange(len(scores)) < len(cases)
        value, interval = auc(scores, is_case) if has_both_groups(is_case) else (None, None)
        # Means over repeats are rounded, each by itself.
        rejected = max(people - validation.called_case[group], 0)
        found[group] = OtherGroup(
            people=people,
            inconclusive=validation.inconclusive[group],
            auc=value,
            auc_ci=interval,
            specificity=share(rejected, people),
            specificity_ci=share_interval(rejected, people),
        )
    return found
