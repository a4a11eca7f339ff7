"""One person's gaze in parts: on one stimulus, or in two halves that share no moment."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.showings import PlacedShowing
from asd_vam.scoring.evidence import BLOCK_MS

# With fewer, the halves would differ more in what was shown than by chance.
STIMULI_TO_ALTERNATE = 6


def on_stimuli(gaze: Gaze, stimuli: Collection[int]) -> Gaze:
    return replace(
        gaze,
        showings=tuple(placed for placed in gaze.showings if placed.stimulus in stimuli),
        points=gaze.points[np.isin(gaze.points.stimulus, list(stimuli))],
        repeats=(),
    )


def alternate_stimuli(gaze: Gaze) -> list[Gaze]:
    stimuli = sorted(placed.stimulus for placed in gaze.voting)
    return [on_stimuli(gaze, stimuli[half::2]) for half in (0, 1)]


def alternate_blocks(gaze: Gaze) -> list[Gaze]:
    """A fixation that runs on into the next block is cut there."""
    reaction_ms = np.array([timeline.reaction_ms for timeline in gaze.atlas.timelines])[gaze.points.stimulus]
    block = ((gaze.points.time_ms + reaction_ms) // BLOCK_MS).astype(int)
    points = replace(gaze.points, fixation=gaze.points.fixation + (np.diff(block, prepend=0) != 0).cumsum())
    return [
        replace(
            gaze,
            showings=tuple(_closed_up(placed, half) for placed in gaze.showings),
            points=points[block % 2 == half],
            repeats=(),
        )
        for half in (0, 1)
    ]


def _closed_up(placed: PlacedShowing, half: int) -> PlacedShowing:
    """Without the other half's time, which would else count as lost gaze."""

    def kept_ms(until_ms: Floats | float) -> Floats:
        pairs, rest_ms = np.divmod(until_ms, 2 * BLOCK_MS)
        return np.asarray(pairs * BLOCK_MS + np.clip(rest_ms - half * BLOCK_MS, 0, BLOCK_MS))

    showing = placed.showing
    starts_ms, ends_ms = map(kept_ms, placed.row_bounds_ms(placed.shown_ms))
    rows = ends_ms > starts_ms
    showing = replace(
        showing,
        duration_ms=float(kept_ms(placed.shown_ms)),
        time_ms=starts_ms[rows],
        weight_ms=(ends_ms - starts_ms)[rows],
        x_px=showing.x_px[rows],
        y_px=showing.y_px[rows],
        is_gaze_point=showing.is_gaze_point[rows],
        eyes_px=None,
    )
    targets = tuple(
        target.model_copy(update={"start_ms": float(kept_ms(target.start_ms)), "end_ms": float(kept_ms(target.end_ms))})
        for target in placed.timeline.targets
    )
    return replace(placed, showing=showing, timeline=placed.timeline.model_copy(update={"targets": targets}))
