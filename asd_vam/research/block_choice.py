"""Which blocks, taken together, part the groups best within a time.

In a cohort of usual size, one block's own difference between the groups is mostly chance: the blocks that were best in
training do no better on new people than any others. So blocks are chosen by what all blocks say of each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2
from sklearn.covariance import ledoit_wolf

from asd_vam.core.records import Flags, Floats
from asd_vam.research.excerpts import SLACK_MS, Block
from asd_vam.scoring.evidence import Evidence
from asd_vam.scoring.scorer import Scorer
from asd_vam.stimuli.layout import OPPOSITE, Side

# A block that fewer people of a group saw says nothing of the groups.
NEEDED_PER_GROUP = 3
CHANCE_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class BlockScores:
    t: Floats
    """(block,): Student's t between the groups. NaN where too few saw it."""
    gaps: Floats
    """(block,): by how much the groups are expected to differ there, in new people."""
    covariance: Floats
    """(block, block), within a group."""


def block_scores(
    blocks: Sequence[Block], evidence: Sequence[Evidence], is_case: Flags, scorer: Scorer | None
) -> BlockScores:
    if scorer is None:
        return BlockScores(np.full(len(blocks), np.nan), np.zeros(len(blocks)), np.eye(len(blocks)))
    return summarised(np.array([_block_sums(blocks, person, scorer) for person in evidence]), is_case)


def summarised(sums: Floats, is_case: Flags) -> BlockScores:
    """From (person, block), with NaN for a block that a person did not see."""
    groups = [np.ma.masked_invalid(sums[group]) for group in (is_case, ~is_case)]
    counts = np.array([group.count(axis=0) for group in groups])
    is_seen, sampling = counts.min(axis=0) >= NEEDED_PER_GROUP, (1 / np.maximum(counts, 1)).sum(axis=0)
    gaps = (groups[0].mean(axis=0) - groups[1].mean(axis=0)).filled(0) * is_seen
    within = np.ma.vstack([group - group.mean(axis=0) for group in groups])
    variances = (within**2).sum(axis=0).filled(0) / np.maximum(counts.sum(axis=0) - 2, 1)
    t = np.where(is_seen, gaps / np.sqrt(variances * sampling + 1e-12), np.nan)
    # A block that someone did not see counts as their usual block.
    usual = within.mean(axis=1).filled(0)[:, None]
    filled = np.where(np.ma.getmaskarray(within), usual, within.filled(0))
    covariance = ledoit_wolf(filled)[0] + 1e-12 * np.eye(len(t))
    if is_seen.sum() < 2:
        return BlockScores(t, gaps, covariance)
    # The groups differ in the whole score, and each block shows that as far as it goes with the whole.
    loadings = covariance[:, is_seen].mean(axis=1) / covariance[np.ix_(is_seen, is_seen)].mean()
    shared = loadings * max(gaps[is_seen].mean(), 1e-9)
    # What a block differs by beyond that is believed only as far as the blocks together show more of it than chance.
    chance = (filled - usual * loadings).var(axis=0) * sampling + 1e-12
    surprise = ((gaps - shared) ** 2 / chance)[is_seen].sum()
    believed = max(1 - chi2.isf(CHANCE_LEVEL, is_seen.sum() - 1) / max(surprise, 1e-12), 0)
    return BlockScores(t, shared + believed * (gaps - shared), covariance)


def best_blocks(blocks: Sequence[Block], scores: BlockScores, budget_ms: float) -> list[Block]:
    """One by one, the block that adds most for its length, while they fit.

    The social scene's sides take turns, or a liking for one side would score.
    """
    durations_ms = np.array([block.duration_ms for block in blocks])
    chosen_ms, parting = np.zeros(len(blocks)), 0.0

    def is_ahead(side: Side | None) -> bool:
        if side is None:
            return False
        here_ms, there_ms = (
            chosen_ms @ [block.social_side == name for block in blocks] for name in (side, OPPOSITE[side])
        )
        return bool(here_ms > there_ms + SLACK_MS)

    while (
        fits := np.isfinite(scores.t) & (chosen_ms == 0) & (durations_ms <= budget_ms - chosen_ms.sum() + SLACK_MS)
    ).any():
        ahead = [side for side in OPPOSITE if is_ahead(side)]
        in_turn = fits & [block.social_side not in ahead for block in blocks]
        # With each block added: the squared distance between the groups, in standard deviations and with its sign.
        gaps, shared = chosen_ms @ scores.gaps + durations_ms * scores.gaps, scores.covariance @ chosen_ms
        variances = chosen_ms @ shared + 2 * durations_ms * shared + durations_ms**2 * scores.covariance.diagonal()
        partings = gaps * np.abs(gaps) / variances
        best = np.where(in_turn if in_turn.any() else fits, (partings - parting) / durations_ms, -np.inf).argmax()
        chosen_ms[best], parting = durations_ms[best], partings[best]
    return [blocks[index] for index in np.flatnonzero(chosen_ms).tolist()]


def _block_sums(blocks: Sequence[Block], evidence: Evidence, scorer: Scorer) -> Floats:
    """(block,); NaN where the person has no vote."""
    values = np.array([part.values(evidence.parts[part.name], scorer.vote) - part.centre for part in scorer.parts])
    weights = np.isfinite(values) * evidence.weights
    first, stop = np.array([(block.segments.start, block.segments.stop) for block in blocks]).T
    running = np.pad(np.cumsum([np.nan_to_num(values) * weights, weights], axis=2), [(0, 0), (0, 0), (1, 0)])
    sums, totals = running[..., stop] - running[..., first]
    means = np.divide(sums, totals, out=np.zeros_like(sums), where=totals > 0)
    return np.where(totals[0] > 0, np.array([part.weight for part in scorer.parts]) @ means, np.nan)
