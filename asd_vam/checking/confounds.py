"""Whether something other than gaze predicts the group. A model could then learn that in place of autism."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from asd_vam.checking.findings import Predictor, Problem, warning
from asd_vam.checking.viewers import Checked
from asd_vam.core.errors import listing
from asd_vam.core.records import Flags, Floats
from asd_vam.core.text import folded
from asd_vam.gaze.timeline import Timeline
from asd_vam.study.setup import Groups
from asd_vam.validation.baselines import case_rate
from asd_vam.validation.metrics import auc, has_both_groups

Strength = Callable[[Flags], float]
"""The AUC that a measure reaches for these labels."""
_SHUFFLES = 499
# Named when it is unlikely by chance and also large enough to matter beside a model's AUC of 0.7 to 0.85.
_P_VALUE, _AUC = 0.05, 0.6
_MEASURES: dict[str, tuple[Callable[[Checked], float | str | None], str]] = {
    "site": (
        lambda viewer: viewer.participant.site,
        "Record both groups at each site, and evaluate with --split site.",
    ),
    "age": (
        lambda viewer: viewer.participant.age_years,
        "Match the groups on age, or keep a shared range with --where.",
    ),
    "sex": (lambda viewer: viewer.participant.sex, "Match the groups on sex, and read the accuracy by sex."),
    "export format": (lambda viewer: viewer.gaze.recordings[0].format, "Record both groups with each tracker."),
    "tracking ratio": (
        lambda viewer: viewer.quality.tracking_ratio,
        "Lost gaze is never scored, but compare a model with this baseline before trusting it.",
    ),
}


def check_confounds(
    viewers: Sequence[Checked], groups: Groups, timelines: Sequence[Timeline]
) -> tuple[list[Predictor], list[Problem]]:
    viewers = [viewer for viewer in viewers if viewer.participant.group in groups.trained]
    is_case = np.array([viewer.participant.group == groups.case for viewer in viewers], bool)
    if not has_both_groups(is_case):
        return [], []
    saw = np.zeros((len(viewers), len(timelines)))
    for row, viewer in enumerate(viewers):
        saw[row, [showing.stimulus for showing in viewer.gaze.showings]] = 1
    found = list(_measure_predictors(viewers, is_case))
    if (saw != saw[0]).any():
        found.append((_predictor("choice of stimuli", _by_stimuli(saw), is_case), "Show everyone the same stimuli."))
    problems = [
        warning(f"The {predictor.name} alone predicts the group (AUC {predictor.auc:.2f}). {remedy}")
        for predictor, remedy in found
        if predictor.is_confound
    ]
    is_one_sided = saw[is_case].any(axis=0) != saw[~is_case].any(axis=0)
    if one_sided := [timeline.name for timeline, flag in zip(timelines, is_one_sided, strict=True) if flag]:
        problems.append(warning(f"Only one group saw {listing(one_sided, 5)}. Show them to both, or remove them."))
    return [predictor for predictor, _ in found], problems


def _measure_predictors(viewers: Sequence[Checked], is_case: Flags) -> Iterator[tuple[Predictor, str]]:
    for name, (measure, remedy) in _MEASURES.items():
        values = [folded(value) if isinstance(value, str) else value for value in map(measure, viewers)]
        is_known = np.array([value is not None for value in values])
        known = [value for value in values if value is not None]
        if len(set(known)) > 1 and has_both_groups(is_case[is_known]):
            strength = (_by_category if isinstance(known[0], str) else _by_amount)(np.array(known))
            yield _predictor(name, strength, is_case[is_known]), remedy


def _predictor(name: str, strength: Strength, is_case: Flags) -> Predictor:
    """Each strength is fitted to the labels, so it is judged against the same fit to shuffled ones."""
    rng, observed = np.random.default_rng(0), strength(is_case)
    as_strong = sum(strength(rng.permutation(is_case)) >= observed - 1e-12 for _ in range(_SHUFFLES))
    p_value = (as_strong + 1) / (_SHUFFLES + 1)
    is_confound = p_value < _P_VALUE and observed >= _AUC
    return Predictor(name=name, auc=observed, p_value=p_value, people=len(is_case), is_confound=is_confound)


def _by_amount(values: Floats) -> Strength:
    return lambda is_case: 0.5 + abs(auc(values, is_case)[0] - 0.5)


def _by_category(values: np.ndarray) -> Strength:
    return lambda is_case: auc(case_rate(values, is_case), is_case)[0]


def _by_stimuli(saw: Floats) -> Strength:
    """A person scores by the share of cases among the other viewers of their stimuli."""

    def strength(is_case: Flags) -> float:
        others = saw @ saw.sum(axis=0) - saw.sum(axis=1)
        other_cases = saw @ (is_case @ saw) - saw.sum(axis=1) * is_case
        everyone_else = (is_case.sum() - is_case) / (len(is_case) - 1)
        excess = np.divide(other_cases, others, out=everyone_else.copy(), where=others > 0) - everyone_else
        return auc(excess.round(9), is_case)[0]

    return strength
