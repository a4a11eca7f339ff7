"""Farnebäck optical flow between consecutive frames of a shot."""

from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.stimuli.media import resized
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Pixels, Size

# Flow is found at twice the grid's resolution: finer flow is averaged away in a cell, and costs five times as much.
_PX_PER_CELL = 2
# The method follows steps of up to this share of the picture. Longer ones are its errors on blur, and are capped.
_REACH = 0.1


@dataclass(frozen=True, eq=False)
class Motion:
    """In grid cells, from the frame before to each frame. Zero on a shot's first frame and on transitions."""

    flow: Floats
    """(frame, y, x, 2): x, then y."""
    distance: Floats
    """(frame, y, x): the mean length of the flow in each cell."""
    largest: float


def grey(frame: Array) -> Array:
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def farneback(before: Pixels, after: Pixels, window_px: int = 9) -> Array:
    """(y, x, 2) flow between two grey pictures, in pixels."""
    flow = np.zeros((*before.shape, 2), np.float32)
    if np.array_equal(before, after):
        # Farnebäck would report some flow at the borders.
        return flow
    cv2.calcOpticalFlowFarneback(
        before, after, flow, pyr_scale=0.5, levels=3, winsize=window_px, iterations=2, poly_n=5, poly_sigma=1.1, flags=0
    )
    reach_px = _REACH * max(before.shape)
    if np.abs(flow).max() > reach_px / 2:
        flow *= (reach_px / np.maximum(flow_length(flow), reach_px))[..., None]
    return flow


def flow_length(flow: Array) -> Array:
    return np.asarray(np.sqrt(flow[..., 0] ** 2 + flow[..., 1] ** 2))


def pulled(pixels: Array, offsets: Array) -> Array:
    """Each pixel takes the value that lies its offset away."""
    rows, columns = np.indices(offsets.shape[:2], np.float32)
    x, y = columns + offsets[..., 0], rows + offsets[..., 1]
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def flow_size(grid: Size) -> Size:
    return grid[0] * _PX_PER_CELL, grid[1] * _PX_PER_CELL


def measure_step(before: Pixels, after: Pixels, grid: Size) -> tuple[Array, Array, float]:
    """One frame's part of `Motion`, from two grey frames of `flow_size`."""
    fine = farneback(before, after) / _PX_PER_CELL
    length = flow_length(fine)
    return resized(fine, grid), resized(length, grid), float(length.max())
