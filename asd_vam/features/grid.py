"""The grid on which features are stored, and the finer one on which they are computed."""

import numpy as np

from asd_vam.core.geometry import Rect
from asd_vam.stimuli.media import fitted
from asd_vam.stimuli.opencv import Array
from asd_vam.stimuli.picture import Size

# The thesis worked at 350 px. A cell of four such pixels is about half a degree, finer than a tracker is accurate.
GRID_CELLS, PX_PER_CELL = 88, 4
_FEWEST_CELLS = 4


def grid_size(area: Rect) -> Size:
    width, height = fitted(area.width, area.height, GRID_CELLS)
    return max(width, _FEWEST_CELLS), max(height, _FEWEST_CELLS)


def working_size(grid: Size) -> Size:
    return grid[0] * PX_PER_CELL, grid[1] * PX_PER_CELL


def distances(grid: Size, points: Array) -> Array:
    """(point, y, x): from each cell's centre to each (x, y) point, in cells."""
    x = np.arange(grid[0], dtype=np.float32) + 0.5 - points[:, 0, None, None].astype(np.float32)
    y = np.arange(grid[1], dtype=np.float32)[:, None] + 0.5 - points[:, 1, None, None].astype(np.float32)
    return np.asarray(np.sqrt(x * x + y * y))
