"""What lay under each person's gaze, against everyone's gaze at the same moments. No label is used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.attention.sampling import by_gaze_time
from asd_vam.core.records import Flags, Floats
from asd_vam.research.alone import fit_alone
from asd_vam.research.blocks import Block
from asd_vam.training.experiment import Experiment

# Ours. A trait that varies less than this within segments, against its size, is constant but for rounding.
_LEAST_VARIANCE = 1e-9
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Profiles:
    """A pixel's traits are each feature's value, and how each feature and each family alone rates it."""

    blocks: tuple[Block, ...]
    """(trait,)"""
    is_rating: Flags
    means: Floats
    """(person, trait), in standard deviations over the looked-at pixels."""
    correlations: Floats
    """(trait, trait), over the looked-at pixels of a segment."""

    def of_families(self, families: Sequence[str]) -> Flags:
        return np.array([block.family in families for block in self.blocks])

    def beyond(self, family: str, given: Sequence[str]) -> tuple[Floats, Floats]:
        """A family's means and covariances, less all that the given families tell of it pixel by pixel.

        Looks at a face then say nothing of colour, unless they favour some colours of the face over others.
        """
        traits, others = self.of_families([family]), self.of_families(given)
        shared = self.correlations[np.ix_(others, traits)]
        slopes = np.linalg.solve(self.correlations[np.ix_(others, others)] + _RIDGE * np.eye(others.sum()), shared)
        left = self.correlations[np.ix_(traits, traits)] - shared.T @ slopes
        return self.means[:, traits] - self.means[:, others] @ slopes, left


def profiles_of(experiment: Experiment, people: Sequence[int], segments: Flags, blocks: Sequence[Block]) -> Profiles:
    canvas, atlas, seed = experiment.canvas, experiment.atlas, experiment.settings.seed
    rated = [block for block in blocks if block.kind in ("family", "feature")]
    traits = (*rated, *(block for block in blocks if block.kind == "feature"))
    sample = by_gaze_time(canvas, experiment.pool(people), np.flatnonzero(segments), np.random.default_rng(seed))
    models = fit_alone(sample, rated, seed)
    by_person, by_segment = np.zeros((len(people), len(traits))), np.zeros((len(atlas), len(traits)))
    watched, products = np.zeros((len(people), len(atlas))), np.zeros((len(traits), len(traits)))
    for place, index in enumerate(people):
        pool = experiment.persons[index].pool
        kept = segments[pool.segment]
        segment, weight = pool.segment[kept], pool.weight[kept]
        rows = canvas.rows(atlas.cell(segment, pool.x[kept], pool.y[kept]))
        values = np.hstack([models.probabilities(rows).T, rows])
        weighted = values * weight[:, None]
        by_person[place], watched[place] = weighted.sum(axis=0), np.bincount(segment, weight, len(atlas))
        np.add.at(by_segment, segment, weighted)
        products += values.T @ weighted
    # Each segment's own mean is taken out, so that it does not matter which segments a person watched.
    usual = by_segment / np.maximum(watched.sum(axis=0), 1e-9)[:, None]
    covariances = (products - usual.T @ by_segment) / watched.sum()
    varies = covariances.diagonal() > _LEAST_VARIANCE * products.diagonal() / watched.sum()
    scale = varies / np.sqrt(np.where(varies, covariances.diagonal(), 1))
    means = (by_person - watched @ usual) / watched.sum(axis=1, keepdims=True)
    return Profiles(traits, np.arange(len(traits)) < len(rated), means * scale, covariances * np.outer(scale, scale))
