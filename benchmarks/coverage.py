"""Do the intervals cover, and do a report's sensitivity and specificity describe the cut-off that ships?

python -m benchmarks.coverage [runs]

Cohorts are simulated as evidence per segment, and go through the product's own nested fit of weights and cut-off.
The truth is what the shipped scale then does on 1,000 new people of each group.
"""

import sys

import numpy as np
from asd_vam.scoring.rule import Tally

from asd_vam.core.settings import Settings
from asd_vam.scoring.evidence import VOTES, Evidence, Vote
from asd_vam.training.scorer import learn_scale
from asd_vam.validation import metrics

SEGMENTS, FOLDS, NEW_PEOPLE = 24, 5, 1000
# Each part's sign, and how much of a person's trait it shows.
PARTS = {VOTES: 1.0, "face": -0.8, "person": -0.3, "distance_from_typical": 0.9}
# The case group's mean and spread, in the reference group's standard deviations.
COHORTS = {"no difference": (0, 1), "moderate": (1.1, 1), "moderate, wider": (1.5, 1.8), "large": (2.4, 1.2)}


def people(count, mean, spread, rng):
    is_case = np.arange(2 * count) % 2 == 1
    trait = np.where(is_case, rng.normal(mean, spread, 2 * count), rng.normal(0, 1, 2 * count))
    tables = {
        name: (load * trait + rng.normal(0, 0.5, 2 * count))[:, None] + rng.normal(0, 2, (2 * count, SEGMENTS))
        for name, load in PARTS.items()
    }
    return [
        Evidence({name: table[n] for name, table in tables.items()}, np.ones(SEGMENTS)) for n in range(2 * count)
    ], is_case


def fitted(evidence, is_case, folds, chosen):
    return learn_scale([evidence[n] for n in chosen], is_case[chosen], list(folds[chosen]), Vote(), Settings())


def totals(evidence, vote, scale):
    """Everyone at once, as blocks of one tally: a block's own sum is that person's."""
    joined = Evidence(
        {name: np.concatenate([one.parts[name] for one in evidence]) for name in PARTS},
        np.ones(len(evidence) * SEGMENTS),
    )
    parts = tuple(part.model_copy(update={"usual": np.tile(part.usual, len(evidence))}) for part in scale.parts)
    tally = Tally.of(
        joined, scale.model_copy(update={"parts": parts}), vote, np.arange(len(joined.weights)) // SEGMENTS
    )
    return tally.added(tally.sums, tally.weights).sum(axis=0)


def run(count, mean, spread, new, rng):
    evidence, is_case = people(count, mean, spread, rng)
    folds, held_out = (np.arange(2 * count) // 2 % FOLDS).astype(str), np.empty(2 * count)
    for fold in set(folds):
        tested = np.flatnonzero(folds == fold)
        held_out[tested] = totals(
            [evidence[n] for n in tested], *fitted(evidence, is_case, folds, np.flatnonzero(folds != fold))
        )
    truth, is_new_case = totals(new[0], *fitted(evidence, is_case, folds, np.arange(2 * count))), new[1]
    hits, rejections = (held_out[is_case] > 0).sum(), (held_out[~is_case] <= 0).sum()
    said = [
        metrics.auc(held_out, is_case)[1],
        metrics.share_interval(hits, count),
        metrics.share_interval(rejections, count),
    ]
    true = [metrics.auc(truth, is_new_case)[0], (truth[is_new_case] > 0).mean(), (truth[~is_new_case] <= 0).mean()]
    covered = [low <= value <= high for value, (low, high) in zip(true, said, strict=True)]
    return *covered, said[0][0] > true[0], hits / count - true[1], rejections / count - true[2], *true


def main(runs=300):
    print(
        "A group  Cohort     Covered: AUC, sens., spec.  AUC's low end too high  Bias: sens., spec.  AUC, SD of sens."
    )
    for count in (10, 20, 50):
        for name, (mean, spread) in COHORTS.items():
            rng = np.random.default_rng([count, len(name)])
            new = people(NEW_PEOPLE, mean, spread, rng)
            rows = np.array([run(count, mean, spread, new, rng) for _ in range(runs)])
            auc, sensitivity, specificity, too_high, *bias, true_auc, _, _ = rows.mean(axis=0)
            print(
                f"{count:7}  {name:16} {auc:12.1%} {sensitivity:6.1%} {specificity:6.1%} {too_high:16.1%} "
                f"{bias[0]:+18.3f} {bias[1]:+.3f} {true_auc:10.2f} {rows[:, -2].std():6.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
