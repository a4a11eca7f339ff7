"""Farnebäck optical flow between consecutive frames of a shot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.geometry import Rect
from asd_vam.core.progress import track
from asd_vam.core.records import Floats
from asd_vam.stimuli.media import Source, resized
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Pixels, Size
from asd_vam.stimuli.streaming import streamed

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


def measure_motion(source: Source, area: Rect, grid: Size, shots: Sequence[range], frames: int, jobs: int) -> Motion:
    following = {index for shot in shots for index in shot[1:]}

    def pairs() -> Iterator[tuple[int, Pixels, Pixels]]:
        before = None
        for index, (_, frame) in enumerate(source.frames((grid[0] * _PX_PER_CELL, grid[1] * _PX_PER_CELL), area)):
            after = grey(frame)
            if before is not None and index in following:
                yield index, before, after
            before = after

    flow = np.zeros((frames, grid[1], grid[0], 2), np.float16)
    distance = np.zeros(flow.shape[:3], np.float16)

    def measure(pair: tuple[int, Pixels, Pixels]) -> float:
        index, before, after = pair
        fine = farneback(before, after) / _PX_PER_CELL
        length = flow_length(fine)
        flow[index], distance[index] = resized(fine, grid), resized(length, grid)
        return float(length.max())

    largest = track(streamed(measure, pairs(), jobs), f"Motion in {source.path.name}", len(following))
    return Motion(flow, distance, max(largest, default=0.0))
