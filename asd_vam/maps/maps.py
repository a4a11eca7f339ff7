"""Both groups' maps over a whole atlas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.maps.atlas import Atlas


@dataclass(frozen=True, eq=False)
class Maps:
    atlas: Atlas
    values: Floats
    """(group, cell), float16. Those of a segment that is not usable show nothing."""
    usable: Flags
    """(segment,)"""

    @cached_property
    def scene_levels(self) -> Floats:
        """(2, segment): the log density that gaze typically meets outside the geometric scene, and in it."""
        density, starts = self.values.sum(axis=0, dtype=np.float32), self.atlas.first_cell[:-1]
        weights = np.stack([~self.atlas.geometric_cells, self.atlas.geometric_cells]) * density
        totals = np.add.reduceat(weights, starts, axis=1)
        return np.asarray(np.add.reduceat(weights * np.log(density), starts, axis=1) / np.where(totals > 0, totals, 1))
