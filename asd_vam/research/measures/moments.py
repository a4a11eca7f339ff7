"""When the groups differ: a cluster permutation test over time (Maris and Oostenveld 2007)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from asd_vam.core.records import Flags, Floats
from asd_vam.research.difference import ALPHA, can_differ, labellings_of
from asd_vam.research.measures.courses import STEP_MS
from asd_vam.research.measures.covariates import NEEDED_TO_COMPARE, covariates_of
from asd_vam.research.measures.people import MeasuredPeople
from asd_vam.research.measures.quantity import KEY, Quantity

# Half the usual level, since one run searches the relations too, and a reader takes a find of either as a finding.
MOMENT_ALPHA = ALPHA / 2
# A step joins a cluster beyond this t. It decides what is easily found, and not how often chance gives a find.
CLUSTER_T = 2.0
_CELLS_AT_ONCE = 500_000
_COLUMNS = [
    *KEY[:3], "group", "against", "start_ms", "end_ms", "peak_ms", "mean", "against_mean", "cluster_mass",
    "p_corrected", "adjusted_for",
]  # fmt: skip


def moments(measured: MeasuredPeople, adjust: Sequence[str], seed: int = 0) -> tuple[pd.DataFrame, list[str]]:
    """The stretches in which two groups differ, and a sentence for each pair of groups that cannot be tested."""
    groups, members = measured.study.groups, measured.members()
    covariates = covariates_of(measured.participants, adjust)
    pairs = [(group, groups.reference) for group in groups.labels[1:]] + [
        (group, groups.case) for group in groups.others
    ]
    members = {group: [at for at in people if np.isfinite(covariates[at]).all()] for group, people in members.items()}
    rows, notes, tested = [], [], 0
    for group, against in pairs:
        if min(len(members[group]), len(members[against])) < NEEDED_TO_COMPARE:
            continue
        people = sorted(members[group] + members[against])
        labellings = labellings_of([measured.participants[at] for at in people], group, np.random.default_rng(seed))
        if not can_differ(labellings, MOMENT_ALPHA):
            notes.append(
                f"Moments of {group} against {against} were not tested. Labels are shuffled within a site, and here "
                f"that hardly changes them: the groups are very small, or each has its own site."
            )
            continue
        tested += 1
        courses = {quantity: values[people] for quantity, values in measured.courses.values.items()}
        largest, clusters = cluster_sizes(courses, labellings, covariates[people])
        # The margin keeps the true labels from falling short of themselves by rounding.
        rows += [
            cluster | {"group": group, "against": against, "p_corrected": (largest >= size * 0.999).mean()}
            for cluster, size in clusters
        ]
    table = pd.DataFrame(rows, columns=_COLUMNS).assign(adjusted_for=", ".join(adjust) or None)
    table["p_corrected"] *= tested
    return table[table["p_corrected"] <= MOMENT_ALPHA].reset_index(drop=True), notes


def cluster_sizes(
    courses: dict[Quantity, Floats], labellings: Floats, covariates: Floats
) -> tuple[Floats, list[tuple[dict[str, Any], float]]]:
    """The size of each labelling's largest cluster in any course; and the first one's clusters, with their sizes."""
    labellings = labellings.astype(np.float32)
    kinds: dict[Quantity, list[Quantity]] = {}
    for quantity in courses:
        kinds.setdefault(quantity._replace(stimulus=""), []).append(quantity)
    largest, clusters = np.zeros(len(labellings)), []
    for quantities in kinds.values():
        # An empty step between two stimuli ends a cluster.
        padded = [np.pad(courses[quantity], [(0, 0), (0, 1)], constant_values=np.nan) for quantity in quantities]
        residuals, is_known = _residuals(np.hstack(padded), covariates)
        parts = np.array_split(labellings, min(len(labellings) * is_known.shape[1] // _CELLS_AT_ONCE + 1, 100))
        masses = np.concatenate([_largest_masses(_welch_t(residuals, is_known, part)) for part in parts])
        # A slow course has long clusters by chance, and would hide those of a quick one.
        scale = max(float(np.quantile(masses, 1 - ALPHA)), CLUSTER_T)
        largest = np.maximum(largest, masses / scale)
        ends = np.cumsum([values.shape[1] for values in padded])
        observed = np.split(_welch_t(residuals, is_known, labellings[:1])[0], ends[:-1])
        for quantity, values, t_values in zip(quantities, padded, observed, strict=True):
            found = _clusters(t_values, values, labellings[0] > 0)
            clusters += [(quantity._asdict() | cluster, abs(cluster["cluster_mass"]) / scale) for cluster in found]
    return largest, clusters


def _residuals(values: Floats, covariates: Floats) -> tuple[Floats, Floats]:
    """Each step is fitted to those who have gaze in it. Returns what is left, and 1 or 0 for who they are."""
    is_known, filled = np.isfinite(values).astype(float), np.nan_to_num(values).astype(float)
    products = np.tensordot(is_known.T, covariates[:, :, None] * covariates[:, None, :], 1)
    slopes = np.linalg.pinv(products, 1e-10, hermitian=True) @ (filled.T @ covariates)[:, :, None]
    return ((filled - covariates @ slopes[:, :, 0].T) * is_known).astype(np.float32), is_known.astype(np.float32)


def _welch_t(residuals: Floats, is_known: Floats, labellings: Floats) -> Floats:
    """(labelling, step); 0 where a group has too few people."""
    powers = is_known, residuals, residuals**2
    inside = [labellings @ power for power in powers]
    outside = [power.sum(axis=0) - sums for power, sums in zip(powers, inside, strict=True)]
    means, errors = [], []
    for people, sums, squares in (inside, outside):
        people = np.maximum(people, 2)
        means.append(sums / people)
        errors.append((squares - sums * means[-1]) / (people * (people - 1)))
    t_values = (means[0] - means[1]) / np.sqrt(np.maximum(errors[0] + errors[1], 1e-6))
    return np.asarray(t_values * (np.minimum(inside[0], outside[0]) >= NEEDED_TO_COMPARE))


def _largest_masses(t_values: Floats) -> Floats:
    """(labelling,): the largest sum of t over a run of steps beyond the threshold on one side."""
    largest = np.zeros(len(t_values))
    for signed in (t_values, -t_values):
        is_beyond = signed > CLUSTER_T
        running = np.cumsum(signed * is_beyond, axis=1)
        largest = np.maximum(largest, (running - np.maximum.accumulate(running * ~is_beyond, axis=1)).max(axis=1))
    return largest


def _clusters(t_values: Floats, values: Floats, is_member: Flags) -> Iterator[dict[str, float]]:
    sides: list[Any] = [ndimage.label(sign * t_values > CLUSTER_T) for sign in (1, -1)]
    runs = [steps for numbered, _ in sides for (steps,) in ndimage.find_objects(numbered)]
    for steps in sorted(runs, key=lambda steps: steps.start):
        yield {
            "start_ms": steps.start * STEP_MS,
            "end_ms": steps.stop * STEP_MS,
            "peak_ms": (steps.start + np.abs(t_values[steps]).argmax()) * STEP_MS,
            "mean": float(np.nanmean(values[is_member, steps], axis=0).mean()),
            "against_mean": float(np.nanmean(values[~is_member, steps], axis=0).mean()),
            "cluster_mass": float(t_values[steps].sum()),
        }
