"""The rule: all that turns gaze and maps into a label. A model stores it whole, so that its scores never move."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import field_validator

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.scoring.evidence import PART_KINDS, VOTES, Evidence, Vote
from asd_vam.scoring.limits import Limits
from asd_vam.scoring.records import Repair
from asd_vam.scoring.strength import Z_95, Strength

# Gaze in neighbouring segments is alike, so a video's are taken in blocks.
BLOCK_MS = 2000


class Part(Record):
    """It adds weight x (its mean over the segments - centre) to the score's sum."""

    name: str
    usual: tuple[float, ...]
    """Per segment, the reference group's value. Each segment counts from it, so that lost gaze moves no score."""
    centre: float = 0
    weight: float = 1

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        if name != VOTES and name not in PART_KINDS:
            raise ValueError("no such part")
        return name


class Scale(Record):
    """From evidence to a score and a label."""

    parts: tuple[Part, ...]
    link: Literal["logistic", "none"]
    """What takes the sum to 0..1. With votes alone the sum is their share already."""
    cutoff: float
    """A score above this gets the case label."""
    strength: Strength | None = None

    def score_of(self, total: float) -> float:
        return float(1 / (1 + np.exp(-total)) if self.link == "logistic" else np.clip(total, 0, 1))

    def total_of(self, scores: Floats) -> Floats:
        return np.log(scores / (1 - scores)) if self.link == "logistic" else scores


class Rule(Record):
    repair: Repair
    limits: Limits
    vote: Vote
    scale: Scale | None
    """None where nobody of one group could be scored to set it."""
    block_ms: float = BLOCK_MS


def part_values(evidence: Evidence, name: str, usual: Floats, vote: Vote) -> Floats:
    """(segment,): a part's distance from the usual; for the votes, how far each goes to the case group, 0 to 1."""
    margins = evidence.parts[name] - usual
    if name != VOTES:
        return margins
    return (
        0.5 + np.tanh(margins / vote.softness / 2) / 2
        if vote.softness
        else np.where(np.isnan(margins), np.nan, margins > 0)
    )


@dataclass(frozen=True, eq=False)
class Tally:
    """One person's weighted sums, per part and block of time."""

    sums: Floats
    weights: Floats
    scale: Scale

    @classmethod
    def of(cls, evidence: Evidence, scale: Scale, vote: Vote, block: Integers) -> "Tally":
        """`block` numbers each segment's block."""
        values = np.array([part_values(evidence, part.name, np.array(part.usual), vote) for part in scale.parts])
        weights = np.isfinite(values) * evidence.weights
        sums, totals = (
            np.array([np.bincount(block, row) for row in own], float)
            for own in (np.nan_to_num(values) * weights, weights)
        )
        return cls(sums[:, totals.any(axis=0)], totals[:, totals.any(axis=0)], scale)

    def added(self, sums: Floats, weights: Floats) -> Floats:
        """(part, ...): what each adds to the sum. A part that the person lacks adds nothing."""
        centre, weight = np.array([(part.centre, part.weight) for part in self.scale.parts]).T
        means = np.where(weights.T > 0, sums.T / np.where(weights.T > 0, weights.T, 1), centre)
        return np.asarray(((means - centre) * weight).T)

    @property
    def parts(self) -> dict[str, float]:
        added = self.added(self.sums.sum(axis=1), self.weights.sum(axis=1))
        rows = zip(self.scale.parts, added.tolist(), self.weights.sum(axis=1), strict=True)
        return {part.name: value for part, value, weight in rows if weight}

    @property
    def total(self) -> float:
        return sum(self.parts.values())

    @property
    def blocks(self) -> int:
        return int(self.sums.shape[1])

    @property
    def standard_error(self) -> float:
        """Of the sum, by leaving out one block at a time."""
        if self.blocks < 2:
            return np.inf
        without = self.added(*(own.sum(axis=1, keepdims=True) - own for own in (self.sums, self.weights))).sum(axis=0)
        return float(np.sqrt((self.blocks - 1) * without.var()))

    @property
    def interval(self) -> tuple[float, float]:
        """95%, of the score."""
        freedom = max(self.blocks - 1, 1)
        # Student's t, by the Cornish-Fisher series: screening starts quicker without SciPy.
        t = Z_95 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
        margin = min(t * self.standard_error, 30)
        return self.scale.score_of(self.total - margin), self.scale.score_of(self.total + margin)

    def part_of(self, blocks: slice) -> "Tally":
        return Tally(self.sums[:, blocks], self.weights[:, blocks], self.scale)
