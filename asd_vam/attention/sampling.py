"""Which pixels a learner sees: as many that were looked at as others, from each segment."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from asd_vam.attention.canvas import Canvas
from asd_vam.attention.pool import Pool
from asd_vam.core.records import Flags, Floats, Integers
from asd_vam.stimuli.opencv import cv2

# Ours. The cap keeps the cost of a fit the same however long the video is.
PAIRS_PER_SEGMENT = 1000
MAX_PAIRS = 40_000
# The thesis and the authors' code.
THESIS_PIXELS = 350
THESIS_GRID_WIDTH = 350
THESIS_BORDER_PX = 5
# Ours: how faint the smoothed gaze must be, against its peak, for a pixel to count as unfixated.
UNFIXATED_LEVEL = 1e-3


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Floats
    looked_at: Flags


def by_gaze_time(
    canvas: Canvas, pool: Pool, segments: Integers, rng: np.random.Generator, most_pairs: int = MAX_PAIRS
) -> Sample:
    """Positives in proportion to gaze time and negatives uniformly, so that a classifier's odds are a gaze density."""
    atlas = canvas.atlas
    pairs = int(np.clip(most_pairs // len(segments), 1, PAIRS_PER_SEGMENT))
    totals = np.bincount(pool.segment, pool.weight, len(atlas))
    # One draw from each of `pairs` equal parts of the segment's gaze.
    parts = (np.arange(pairs) + rng.uniform(0.001, 0.999, (len(segments), pairs))) / pairs
    drawn = np.searchsorted(pool.weight.cumsum(), (totals.cumsum()[segments] - parts.T * totals[segments]).ravel())
    positives = atlas.cell(pool.segment[drawn], pool.x[drawn], pool.y[drawn])
    negatives = rng.integers(atlas.first_cell[segments], atlas.first_cell[segments + 1], (pairs, len(segments)))
    return Sample(canvas.rows(np.concatenate([positives, negatives.ravel()])), np.repeat([True, False], len(drawn)))


def most_fixated(canvas: Canvas, pool: Pool, segments: Integers, rng: np.random.Generator) -> Sample:
    """The published sampling, on the published grid. Features are interpolated from the coarser one that we store."""
    atlas = canvas.atlas
    rows, looked_at = [], []
    for segment in segments:
        scale = THESIS_GRID_WIDTH / max(atlas.rows[segment], atlas.columns[segment])
        height, width = round(atlas.rows[segment] * scale), round(atlas.columns[segment] * scale)
        in_segment = slice(*np.searchsorted(pool.segment, [segment, segment + 1]))
        gaze = np.histogram2d(
            pool.y[in_segment], pool.x[in_segment], (height, width), [(0, 1), (0, 1)], weights=pool.weight[in_segment]
        )
        across, down = canvas.cells_per_degree(atlas.stimulus[segment])
        smoothed = cv2.GaussianBlur(gaze[0], (0, 0), sigmaX=across * scale, sigmaY=down * scale)
        inner = smoothed[THESIS_BORDER_PX:-THESIS_BORDER_PX, THESIS_BORDER_PX:-THESIS_BORDER_PX]
        ranked = np.argsort(inner, axis=None, kind="stable")
        unfixated = ranked[: np.clip((inner <= UNFIXATED_LEVEL * inner.max()).sum(), THESIS_PIXELS, inner.size)]
        pixels = np.concatenate([ranked[-THESIS_PIXELS:], rng.choice(unfixated, THESIS_PIXELS, replace=False)])
        y, x = np.array(np.unravel_index(pixels, inner.shape)) + THESIS_BORDER_PX + 0.5
        corners, weights = atlas.corners(np.full(len(pixels), segment), x / width, y / height)
        rows.append((canvas.rows(corners.ravel()).reshape(*corners.shape, -1) * weights[..., None]).sum(axis=0))
        looked_at.append(np.repeat([True, False], THESIS_PIXELS))
    return Sample(np.concatenate(rows, dtype=np.float32), np.concatenate(looked_at))


SAMPLERS: dict[str, Callable[[Canvas, Pool, Integers, np.random.Generator], Sample]] = {
    "gaze_time": by_gaze_time,
    "most_fixated": most_fixated,
}


def thinned(sample: Sample, most_rows: int | None, rng: np.random.Generator) -> Sample:
    if most_rows is None or len(sample.rows) <= most_rows:
        return sample
    kept = rng.choice(len(sample.rows), most_rows, replace=False)
    return Sample(sample.rows[kept], sample.looked_at[kept])
