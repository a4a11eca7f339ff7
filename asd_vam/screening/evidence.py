"""One person's gaze against both groups' maps: evidence per segment, then votes and a score."""

from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Floats, Integers
from asd_vam.core.settings import Settings
from asd_vam.maps.maps import Maps
from asd_vam.model.model import CASE, REFERENCE
from asd_vam.screening.alignment import align
from asd_vam.screening.watch import Points, Watch

# Ours: leaving the reference group's map says more than entering the case group's.
CASE_WEIGHT = 0.25


@dataclass(frozen=True, eq=False)
class Reading:
    evidence: Floats
    """(segment,): higher is more case-like; NaN where the segment does not vote."""
    offset_deg: tuple[float, float]
    lag_ms: float

    @property
    def voting_segments(self) -> int:
        return int(np.isfinite(self.evidence).sum())


def read_gaze(watch: Watch, maps: Maps, settings: Settings) -> Reading:
    atlas = maps.atlas
    offset_deg, lag_ms = align(watch.points, maps, settings) if settings.vote == "evidence" else ((0.0, 0.0), 0.0)
    points, segment = watch.points.corrected(atlas, offset_deg, lag_ms).placed(atlas)
    if settings.vote == "evidence":
        evidence = _log_evidence(points, segment, maps)
    else:
        shown = atlas.start_ms < watch.stimulus_shown_ms[atlas.stimulus]
        evidence = np.where(shown, _hit_difference(points, segment, maps), np.nan)
    return Reading(np.where(maps.usable, evidence, np.nan), offset_deg, lag_ms)


def _log_evidence(points: Points, segment: Integers, maps: Maps) -> Floats:
    atlas = maps.atlas
    log_density = np.log(atlas.interpolate(maps.values, segment, points.x, points.y))
    evidence = CASE_WEIGHT * log_density[CASE] - log_density[REFERENCE]
    gaze_ms = np.bincount(segment, points.weight_ms, len(atlas))
    return np.bincount(segment, evidence * points.weight_ms, len(atlas)) / np.where(gaze_ms > 0, gaze_ms, np.nan)


def _hit_difference(points: Points, segment: Integers, maps: Maps) -> Floats:
    """The published vote: the shares of fixated cells on a map and of other cells off it. No gaze is a tie."""
    atlas = maps.atlas
    cells, first = np.unique(atlas.cell(segment, points.x, points.y), return_index=True)
    fixated = np.bincount(segment[first], minlength=len(atlas))
    unfixated = np.diff(atlas.first_cell) - fixated
    hits = []
    for values in maps.values:
        fixated_on = np.bincount(segment[first], values[cells], len(atlas))
        unfixated_on = np.add.reduceat(values, atlas.first_cell[:-1], dtype=float) - fixated_on
        hits.append(fixated_on / np.maximum(fixated, 1) + 1 - unfixated_on / np.maximum(unfixated, 1))
    return np.where(fixated > 0, hits[CASE] - hits[REFERENCE], 0.0)


def score_of(evidence: Floats, reference: Floats) -> float:
    """The share of case votes among the segments that vote; NaN where none does."""
    margins = evidence - reference
    voting = np.isfinite(margins)
    return float((margins[voting] > 0).mean()) if voting.any() else np.nan
