"""What a person's mended gaze says in each segment: the votes of the groups' maps, and the score's other parts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.atlas import GEOMETRIC
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.maps import CASE, REFERENCE, Maps
from asd_vam.gaze.points import Points

VOTES = "votes"
# Gaze in neighbouring segments is alike, so a video's are taken in blocks. A picture is one block.
BLOCK_MS = 2000


class Vote(Record):
    kind: Literal["evidence", "hits"] = "evidence"
    case_weight: float = 0
    """Evidence is this times the log of the case group's map, minus the log of the reference group's."""
    softness: float = 0
    """A vote is a logistic function of its margin over this. With 0 it is all or nothing."""
    full_ms: float | None = 500
    """A segment weighs by its gaze, up to this much. With None all weigh the same."""

    def cast(self, margins: Floats) -> Floats:
        """How far each vote goes to the case group, 0 to 1."""
        if self.softness:
            return 0.5 + np.tanh(margins / self.softness / 2) / 2
        return np.where(np.isnan(margins), np.nan, margins > 0)


@dataclass(frozen=True)
class PartKind:
    """A part that may join the votes. Its sign and weight follow the literature, and are fixed beforehand."""

    at_points: Callable[[Points, Integers, Maps], Floats]
    """From points and their segments; NaN where there is no value."""
    sign: Literal[1, -1]
    """1 where the case group has more."""
    weight: float


def _in_region(name: str, points: Points, segment: Integers, maps: Maps) -> Floats:
    return maps.atlas.in_region(name, segment, points.x, points.y)


def _log_distance(points: Points, segment: Integers, maps: Maps) -> Floats:
    # The log keeps one glance at a far corner from outweighing seconds of gaze.
    return np.log1p(maps.from_typical_deg(points))


VOTES_WEIGHT = 2.0
PART_KINDS = {
    GEOMETRIC: PartKind(partial(_in_region, GEOMETRIC), 1, 2.0),
    "face": PartKind(partial(_in_region, "face"), -1, 1.0),
    "eyes": PartKind(partial(_in_region, "eyes"), -1, 1.0),
    "person": PartKind(partial(_in_region, "person"), -1, 1.0),
    "distance_from_typical": PartKind(_log_distance, 1, 1.0),
}


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each array has a value per segment."""

    parts: Mapping[str, Floats]
    """NaN where the segment says nothing."""
    weights: Floats
    gaze_ms: Floats
    seen_ms: Floats
    """How much of the segment counts as seen. Samples that are lost here and there cost nothing."""
    block: Integers
    """Numbered in the order that this person saw them."""

    @property
    def voting_segments(self) -> int:
        return int(np.isfinite(self.parts[VOTES]).sum())


def values_at(name: str, points: Points, segment: Integers, maps: Maps, vote: Vote) -> Floats:
    """A part's value at each point. The votes' is higher where gaze is case-like."""
    if name != VOTES:
        return PART_KINDS[name].at_points(points, segment, maps)
    log_density = np.log(maps.atlas.interpolate(maps.groups.values, segment, points.x, points.y))
    # Norms have one map, and no weight for another.
    return np.where(maps.groups.usable[segment], vote.case_weight * log_density[-1] - log_density[REFERENCE], np.nan)


def by_segment(values: Floats, weights: Floats, segment: Integers, segments: int) -> Floats:
    """The mean of the known values in each segment; NaN where there is none."""
    known = np.isfinite(values)
    totals = np.bincount(segment[known], weights[known], segments)
    return np.asarray(
        np.bincount(segment[known], (values * weights)[known], segments) / np.where(totals, totals, np.nan)
    )


def evidence_of(gaze: Gaze, maps: Maps, vote: Vote, names: Iterable[str]) -> Evidence:
    """Of the votes, and of these other parts."""
    atlas, (points, segment) = maps.atlas, gaze.placed

    def means(name: str) -> Floats:
        return by_segment(values_at(name, points, segment, maps, vote), points.weight_ms, segment, len(atlas))

    if vote.kind == "evidence":
        votes = means(VOTES)
    else:
        can_vote = maps.groups.usable & (atlas.start_ms < gaze.stimulus_shown_ms[atlas.stimulus])
        votes = np.where(can_vote, _hit_difference(atlas.cell(segment, points.x, points.y), segment, maps), np.nan)
    gaze_ms = np.bincount(segment, points.weight_ms, len(atlas)).astype(float)
    voting_ms = gaze_ms * np.isfinite(votes)
    began_ms = np.zeros(len(atlas.timelines))
    began_ms[[placed.stimulus for placed in gaze.showings]] = gaze.began_ms
    return Evidence(
        parts={VOTES: votes} | {name: means(name) for name in names if name != VOTES},
        weights=np.minimum(gaze_ms, vote.full_ms) if vote.full_ms else np.ones(len(atlas)),
        gaze_ms=voting_ms,
        seen_ms=np.minimum(2 * voting_ms, np.minimum(atlas.end_ms - atlas.start_ms, BLOCK_MS)),
        block=np.unique(began_ms[atlas.stimulus] + atlas.start_ms // BLOCK_MS * BLOCK_MS, return_inverse=True)[1],
    )


def _hit_difference(cells: Integers, segment: Integers, maps: Maps) -> Floats:
    """The published vote: the shares of fixated cells on a map and of other cells off it. No gaze is a tie."""
    atlas = maps.atlas
    cells, first = np.unique(cells, return_index=True)
    fixated = np.bincount(segment[first], minlength=len(atlas))
    unfixated = np.diff(atlas.first_cell) - fixated
    hits = []
    for values in maps.groups.values:
        fixated_on = np.bincount(segment[first], values[cells], len(atlas))
        unfixated_on = np.add.reduceat(values, atlas.first_cell[:-1], dtype=float) - fixated_on
        hits.append(fixated_on / np.maximum(fixated, 1) + 1 - unfixated_on / np.maximum(unfixated, 1))
    return np.where(fixated > 0, hits[CASE] - hits[REFERENCE], 0.0)
