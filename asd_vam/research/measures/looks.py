"""Looking at a region: its share of the gaze, the time on it, the visits to it, and when the first began."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.gaze.events import SHORTEST_FIXATION_MS
from asd_vam.gaze.points import Points
from asd_vam.research.measures.quantity import FIRST_LOOK, SHARE
from asd_vam.scoring.measures import AWAY_MS

REGION_MEASURES = (SHARE, "dwell_ms", "visits", FIRST_LOOK)


class Looking(NamedTuple):
    """At one region, in one showing."""

    counted_ms: float
    dwell_ms: float
    visits_began_ms: Floats


def looking(points: Points, covered: Floats, shift_ms: float) -> Looking:
    """`covered` is how much of the region lies under each point, or NaN. A blink does not end a visit.

    `shift_ms` takes a point's time to the time since the onset of the stimulus, or of the window.
    """
    counted, inside = np.isfinite(covered), np.flatnonzero(covered >= 0.5)
    weight_ms = points.weight_ms[inside]
    starts_ms = points.time_ms[inside] + shift_ms - weight_ms / 2
    opens = np.ones(len(inside), bool)
    opens[1:] = (np.diff(inside) > 1) | (starts_ms[1:] - (starts_ms + weight_ms)[:-1] >= AWAY_MS)
    visits_ms = np.bincount(opens.cumsum() - 1, weight_ms)
    return Looking(
        float(points.weight_ms[counted].sum()),
        float(points.weight_ms[counted] @ covered[counted]),
        np.maximum(starts_ms[opens][visits_ms >= SHORTEST_FIXATION_MS], 0),
    )


def region_measures(showings: Sequence[Looking]) -> dict[str, float | None]:
    """Without gaze on the stimuli nothing is known, which is not the same as never looking at the region."""
    if not (counted_ms := sum(showing.counted_ms for showing in showings)):
        return dict.fromkeys(REGION_MEASURES)
    dwell_ms = sum(showing.dwell_ms for showing in showings)
    firsts_ms = [showing.visits_began_ms[0] for showing in showings if len(showing.visits_began_ms)]
    visits = sum(len(showing.visits_began_ms) for showing in showings)
    values = dwell_ms / counted_ms, dwell_ms, visits, float(np.median(firsts_ms)) if firsts_ms else None
    return dict(zip(REGION_MEASURES, values, strict=True))
