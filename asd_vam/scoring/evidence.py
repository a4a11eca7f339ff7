"""What a person's mended gaze says in each segment: the groups' maps' evidence, and the other parts of the score."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.atlas import GEOMETRIC
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.maps import CASE, REFERENCE, Maps
from asd_vam.scoring.measures import AtPoints, from_typical_deg, in_region

VOTES = "votes"


class Vote(Record):
    kind: Literal["evidence", "hits"] = "evidence"
    case_weight: float = 0.25
    """Evidence is this times the log of the case group's map, minus the log of the reference group's."""
    softness: float = 0
    """A vote is a logistic function of its margin over this. With 0 it is all or nothing."""
    full_ms: float | None = 500
    """A segment weighs by its gaze, up to this much. With None all weigh the same."""


@dataclass(frozen=True)
class PartKind:
    """A part that may join the votes. Its sign and weight follow the literature, and are fixed beforehand."""

    at_points: AtPoints
    sign: Literal[1, -1]
    """1 where the case group has more."""
    weight: float


def _log_distance(gaze: Gaze, maps: Maps | None) -> Floats:
    # The log keeps one glance at a far corner from outweighing seconds of gaze.
    return np.log1p(from_typical_deg(gaze, maps))


VOTES_WEIGHT = 2.0
PART_KINDS = {
    GEOMETRIC: PartKind(partial(in_region, GEOMETRIC), 1, 2.0),
    "face": PartKind(partial(in_region, "face"), -1, 1.0),
    "eyes": PartKind(partial(in_region, "eyes"), -1, 1.0),
    "person": PartKind(partial(in_region, "person"), -1, 1.0),
    "distance_from_typical": PartKind(_log_distance, 1, 1.0),
}


@dataclass(frozen=True, eq=False)
class Evidence:
    parts: dict[str, Floats]
    """Each (segment,); NaN where the segment says nothing."""
    weights: Floats
    """(segment,)"""
    voting_ms: float = 0

    @property
    def voting_segments(self) -> int:
        return int(np.isfinite(self.parts[VOTES]).sum())


def evidence_of(gaze: Gaze, maps: Maps, vote: Vote, names: Iterable[str]) -> Evidence:
    """The votes' evidence, which is higher where gaze is case-like, and these other parts."""
    atlas, (points, segment) = maps.atlas, gaze.placed

    def by_segment(values: Floats) -> Floats:
        known = np.isfinite(values)
        known_ms = np.bincount(segment[known], points.weight_ms[known], len(atlas))
        sums = np.bincount(segment[known], (values * points.weight_ms)[known], len(atlas))
        return np.asarray(sums / np.where(known_ms > 0, known_ms, np.nan))

    if vote.kind == "evidence":
        log_density = np.log(atlas.interpolate(maps.groups.values, segment, points.x, points.y))
        votes = by_segment(vote.case_weight * log_density[CASE] - log_density[REFERENCE])
    else:
        shown = atlas.start_ms < gaze.stimulus_shown_ms[atlas.stimulus]
        votes = np.where(shown, _hit_difference(atlas.cell(segment, points.x, points.y), segment, maps), np.nan)
    parts = {name: by_segment(PART_KINDS[name].at_points(gaze, maps)) for name in names if name != VOTES}
    gaze_ms = np.bincount(segment, points.weight_ms, len(atlas))
    weights = np.minimum(gaze_ms, vote.full_ms) if vote.full_ms else np.ones(len(atlas))
    votes = np.where(maps.groups.usable, votes, np.nan)
    return Evidence({VOTES: votes, **parts}, weights, float(gaze_ms[np.isfinite(votes)].sum()))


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
