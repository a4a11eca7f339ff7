"""How much of a person's gaze fell on faces, eyes and the like."""

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.maps.atlas import Atlas
from asd_vam.screening.watch import Points


def region_shares(points: Points, atlas: Atlas) -> dict[str, float]:
    """Region -> its share of the gaze on the stimuli that have it."""
    points, segment = points.placed(atlas)
    cells = atlas.cell(segment, points.x, points.y) - atlas.first_cell[atlas.first_segment[points.stimulus]]
    totals_ms: dict[str, Floats] = {}
    for stimulus in np.unique(points.stimulus):
        own = points.stimulus == stimulus
        weight_ms = points.weight_ms[own]
        for name, mask in atlas.regions[stimulus].items():
            inside_ms = weight_ms @ mask.reshape(-1)[cells[own]]
            totals_ms[name] = totals_ms.get(name, np.zeros(2)) + np.array([inside_ms, weight_ms.sum()])
    return {name: float(inside_ms / all_ms) for name, (inside_ms, all_ms) in totals_ms.items()}
