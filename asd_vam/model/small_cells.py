"""Which subgroups a model may describe. Whoever subtracts them from the totals must still be left with a crowd."""

from collections.abc import Callable, Sequence

from asd_vam.model.validation import Subgroup, Validation
from asd_vam.study.setup import Groups

# A summary of fewer people comes close to each one's own record.
SUMMARISED_PEOPLE = 5
Cell = tuple[int, int]
"""Two counts of the same people: of each group, or of the right and the wrong labels in one group."""


def publishable(validation: Validation, groups: Groups) -> tuple[Subgroup, ...]:
    """Those with enough scored people of both groups, without a rate that gives each one's label."""
    published: list[Subgroup] = []
    unscored = sum(validation.inconclusive.get(label, 0) for label in groups.trained)
    for by in dict.fromkeys(subgroup.by for subgroup in validation.subgroups):
        of_kind = [subgroup for subgroup in validation.subgroups if subgroup.by == by]
        reference, case = groups.trained
        everyone = len(validation.scores[reference]), len(validation.scores[case])
        cells = [(subgroup.scored.get(reference, 0), subgroup.scored.get(case, 0)) for subgroup in of_kind]
        kept = [of_kind[index] for index in _safe(cells, everyone, lambda cell: min(cell) >= SUMMARISED_PEOPLE)]
        counts = validation.counts
        sensitivities = _rates(kept, case, "sensitivity", (counts.true_positive, counts.false_negative))
        specificities = _rates(kept, reference, "specificity", (counts.true_negative, counts.false_positive))
        shown = [
            Subgroup(
                by=by,
                value=subgroup.value,
                scored=subgroup.scored,
                inconclusive={},
                auc=subgroup.auc and round(subgroup.auc, 2),
                auc_ci=subgroup.auc_ci and (round(subgroup.auc_ci[0], 2), round(subgroup.auc_ci[1], 2)),
                sensitivity=sensitivity,
                specificity=specificity,
            )
            for subgroup, sensitivity, specificity in zip(kept, sensitivities, specificities, strict=True)
        ]
        # Beside a list of who took part, exact counts would give the sex, age and site of the few without a score.
        published += map(_blurred, shown) if 0 < unscored < SUMMARISED_PEOPLE and cells != [everyone] else shown
    return tuple(published)


def _blurred(subgroup: Subgroup) -> Subgroup:
    """An exact rate would give its count away."""
    scored = {label: SUMMARISED_PEOPLE * round(people / SUMMARISED_PEOPLE) for label, people in subgroup.scored.items()}
    rates = {"sensitivity": subgroup.sensitivity, "specificity": subgroup.specificity}
    rounded = {name: rate and round(20 * rate) / 20 for name, rate in rates.items()}
    return subgroup.model_copy(update={"scored": scored, **rounded})


def _rates(subgroups: Sequence[Subgroup], label: str, name: str, whole: Cell) -> list[float | None]:
    rates: list[float | None] = [getattr(subgroup, name) for subgroup in subgroups]
    right = [round((rate or 0) * subgroup.scored[label]) for subgroup, rate in zip(subgroups, rates, strict=True)]
    cells = [
        (right_labels, subgroup.scored[label] - right_labels)
        for subgroup, right_labels in zip(subgroups, right, strict=True)
    ]
    # Where the whole group got one label, its subgroups can add nothing.
    shown = _safe(cells, whole, all) if all(whole) else range(len(cells))
    return [rate if index in shown else None for index, rate in enumerate(rates)]


def _safe(cells: Sequence[Cell], whole: Cell, is_safe: Callable[[Cell], bool]) -> list[int]:
    """The cells that are safe, less the smallest of them until what they leave of the whole is safe too, or nobody."""
    kept = sorted((index for index, cell in enumerate(cells) if is_safe(cell)), key=lambda index: -sum(cells[index]))
    while kept:
        rest = whole[0] - sum(cells[index][0] for index in kept), whole[1] - sum(cells[index][1] for index in kept)
        if not any(rest) or is_safe(rest):
            break
        kept.pop()
    return sorted(kept)
