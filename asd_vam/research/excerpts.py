"""Stimuli cut into blocks, and the choice of those that part the groups best within a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.gaze.atlas import GEOMETRIC, Atlas
from asd_vam.scoring.evidence import Evidence
from asd_vam.scoring.scorer import Scorer
from asd_vam.stimuli.layout import OPPOSITE, Side
from asd_vam.stimuli.spans import Spans, merged

# Ours. The eyes need about a second after each cut, and a choice among many short blocks would fit the noise.
SHORTEST_BLOCK_MS, USUAL_BLOCKS_MS, BLOCKS_WANTED = 1000, (2000, 4000), 10
# A shot up to this many blocks long stays whole.
WHOLE_SHOT_BLOCKS = 2
# A block that fewer people of a group saw says nothing of the groups.
NEEDED_PER_GROUP = 3
# Frame times are rounded.
_SLACK_MS = 1


@dataclass(frozen=True)
class Block:
    """A shot, a part of a long one, or a picture."""

    stimulus: int
    segments: range
    """Of the atlas."""
    start_ms: float
    end_ms: float
    social_side: Side | None = None
    """Where there are two scenes."""

    @property
    def duration_ms(self) -> float:
        return self.end_ms - self.start_ms


def usual_block_ms(budget_ms: float) -> float:
    return min(float(np.clip(budget_ms / BLOCKS_WANTED, *USUAL_BLOCKS_MS)), budget_ms / WHOLE_SHOT_BLOCKS)


def blocks_of(atlas: Atlas, block_ms: float) -> list[Block]:
    """In the study's order. They depend on the stimuli alone. A flash of video joins its neighbour, or is left out."""
    blocks: list[Block] = []
    flash_ms = min(SHORTEST_BLOCK_MS, block_ms / 2)
    for shot in _shots(atlas):
        length_ms = shot[-1].end_ms - shot[0].start_ms
        count = round(length_ms / block_ms) if length_ms > WHOLE_SHOT_BLOCKS * block_ms else 1
        numbers = [((part.start_ms + part.end_ms) / 2 - shot[0].start_ms) * count // length_ms for part in shot]
        for _, numbered in groupby(zip(numbers, shot, strict=True), key=lambda pair: pair[0]):
            block = _joined([part for _, part in numbered])
            if blocks and _follows(blocks[-1], block) and min(block.duration_ms, blocks[-1].duration_ms) < flash_ms:
                block = _joined([blocks.pop(), block])
            blocks.append(block)
    return [block for block in blocks if block.duration_ms >= flash_ms or not atlas.is_moving[block.stimulus]]


def opening(atlas: Atlas, budget_ms: float) -> list[Block]:
    """The first segments that vote, as many as fit."""
    segments = list(_voting_segments(atlas))
    elapsed_ms = np.cumsum([segment.duration_ms for segment in segments])
    return segments[: max(int(np.searchsorted(elapsed_ms, budget_ms + _SLACK_MS)), 1)]


def separations(blocks: Sequence[Block], evidence: Sequence[Evidence], is_case: Flags, scorer: Scorer) -> Floats:
    """(block,): Student's t between the groups, of each block's own score. NaN where too few saw it."""
    sums = np.array([_block_sums(blocks, person, scorer) for person in evidence])
    groups = [np.ma.masked_invalid(sums[group]) for group in (is_case, ~is_case)]
    cases, references = (group.count(axis=0) for group in groups)
    squares = sum(group.var(axis=0).filled(0) * group.count(axis=0) for group in groups)
    variance = (
        squares / np.maximum(cases + references - 2, 1) * (1 / np.maximum(cases, 1) + 1 / np.maximum(references, 1))
    )
    gap = (groups[0].mean(axis=0) - groups[1].mean(axis=0)).filled(0)
    return np.where(np.minimum(cases, references) >= NEEDED_PER_GROUP, gap / np.sqrt(variance + 1e-12), np.nan)


def best_blocks(blocks: Sequence[Block], separation: Floats, budget_ms: float) -> list[Block]:
    """The best first, while they fit. The social scene's sides take turns, or a liking for one side would score."""
    waiting = [blocks[index] for index in np.argsort(-separation, kind="stable") if np.isfinite(separation[index])]
    chosen: list[Block] = []

    def is_ahead(side: Side | None) -> bool:
        if side is None:
            return False
        here_ms, there_ms = (
            sum(block.duration_ms for block in chosen if block.social_side == name) for name in (side, OPPOSITE[side])
        )
        return here_ms > there_ms + _SLACK_MS

    while waiting := [block for block in waiting if block.duration_ms <= budget_ms + _SLACK_MS]:
        best = next((block for block in waiting if not is_ahead(block.social_side)), waiting[0])
        waiting.remove(best)
        chosen.append(best)
        budget_ms -= best.duration_ms
    return sorted(chosen, key=lambda block: block.segments.start)


def spans_of(blocks: Sequence[Block], stimulus: int) -> Spans:
    return merged((block.start_ms, block.end_ms) for block in blocks if block.stimulus == stimulus)


def _block_sums(blocks: Sequence[Block], evidence: Evidence, scorer: Scorer) -> Floats:
    """(block,); NaN where the person has no vote."""
    values = np.array([part.values(evidence.parts[part.name], scorer.vote) - part.centre for part in scorer.parts])
    weights = np.isfinite(values) * evidence.weights
    first, stop = np.array([(block.segments.start, block.segments.stop) for block in blocks]).T
    running = np.pad(np.cumsum([np.nan_to_num(values) * weights, weights], axis=2), [(0, 0), (0, 0), (1, 0)])
    sums, totals = running[..., stop] - running[..., first]
    means = np.divide(sums, totals, out=np.zeros_like(sums), where=totals > 0)
    return np.where(totals[0] > 0, np.array([part.weight for part in scorer.parts]) @ means, np.nan)


def _voting_segments(atlas: Atlas) -> Iterator[Block]:
    for stimulus, timeline in enumerate(atlas.timelines):
        spans = timeline.voting_spans()
        masks = atlas.regions[stimulus].get(GEOMETRIC)
        for number, segment in enumerate(timeline.segments):
            shared = [(max(start, segment.start_ms), min(end, segment.end_ms)) for start, end in spans]
            if shared := [(start, end) for start, end in shared if end - start > _SLACK_MS]:
                index = int(atlas.first_segment[stimulus]) + number
                side = None if masks is None else _social_side(masks[number])
                yield Block(stimulus, range(index, index + 1), float(shared[0][0]), float(shared[-1][1]), side)


def _social_side(geometric: Floats) -> Side | None:
    rows, columns = np.nonzero(geometric > 0.5)
    if not len(rows):
        return None
    down, across = (np.array([rows.mean(), columns.mean()]) + 0.5) / geometric.shape - 0.5
    if abs(across) >= abs(down):
        return "left" if across > 0 else "right"
    return "top" if down > 0 else "bottom"


def _shots(atlas: Atlas) -> list[list[Block]]:
    scenes = [segment.scene for timeline in atlas.timelines for segment in timeline.segments]
    shots: list[list[Block]] = []
    for segment in _voting_segments(atlas):
        index = segment.segments.start
        if shots and _follows(shots[-1][-1], segment) and scenes[index - 1] == scenes[index]:
            shots[-1].append(segment)
        else:
            shots.append([segment])
    return shots


def _follows(earlier: Block, later: Block) -> bool:
    is_alike = (earlier.stimulus, earlier.social_side) == (later.stimulus, later.social_side)
    return is_alike and later.start_ms - earlier.end_ms <= _SLACK_MS


def _joined(parts: Sequence[Block]) -> Block:
    first, last = parts[0], parts[-1]
    segments = range(first.segments.start, last.segments.stop)
    return Block(first.stimulus, segments, first.start_ms, last.end_ms, first.social_side)
