"""Stimuli cut into blocks: whole shots, parts of long ones, and pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.gaze.atlas import GEOMETRIC, Atlas
from asd_vam.stimuli.layout import Side
from asd_vam.stimuli.spans import Spans, merged

# Ours. The eyes need about a second after each cut, and a choice among many short blocks would fit the noise.
SHORTEST_BLOCK_MS, USUAL_BLOCKS_MS, BLOCKS_WANTED = 1000, (2000, 4000), 10
# A shot up to this many blocks long stays whole.
WHOLE_SHOT_BLOCKS = 2
# Frame times are rounded.
SLACK_MS = 1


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
    return segments[: max(int(np.searchsorted(elapsed_ms, budget_ms + SLACK_MS)), 1)]


def spans_of(blocks: Sequence[Block], stimulus: int) -> Spans:
    return merged((block.start_ms, block.end_ms) for block in blocks if block.stimulus == stimulus)


def _voting_segments(atlas: Atlas) -> Iterator[Block]:
    for stimulus, timeline in enumerate(atlas.timelines):
        spans = timeline.voting_spans()
        masks = atlas.regions[stimulus].get(GEOMETRIC)
        for number, segment in enumerate(timeline.segments):
            shared = [(max(start, segment.start_ms), min(end, segment.end_ms)) for start, end in spans]
            if shared := [(start, end) for start, end in shared if end - start > SLACK_MS]:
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
    return is_alike and later.start_ms - earlier.end_ms <= SLACK_MS


def _joined(parts: Sequence[Block]) -> Block:
    first, last = parts[0], parts[-1]
    segments = range(first.segments.start, last.segments.stop)
    return Block(first.stimulus, segments, first.start_ms, last.end_ms, first.social_side)
