"""Black bars, and the line or gutter between two scenes. Levels are of 255, and the thresholds are ours."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Literal

import numpy as np

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Floats, Record
from asd_vam.stimuli.opencv import Array, cv2

Side = Literal["left", "right", "top", "bottom"]
OPPOSITE: dict[Side, Side] = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
LIT, PLAIN, SEAM, LEVEL = range(4)
# Black stays under this level after compression, except beside a picture.
_BLACK = 12
# There, a codec smears light as far as the end of its block. The smear has under this share of the picture's level.
CODEC_BLOCK_PX, _SMEAR_SHARE = 16, 0.3
# A straight edge that scaling has blurred is no wider than this.
_EDGE_PX = 4
# Shares of a line's length: natural pictures break along about a tenth, two unrelated ones along most.
CLEAR_SEAM, FAINT_SEAM = 0.45, 0.25
# A line between two scenes lies this close to the middle; a gutter, being plainer to see, may lie further off.
_SEAM_OFF_CENTRE, _GUTTER_OFF_CENTRE = 0.02, 0.17


class Split(Record):
    """A straight division of the picture area. Positions are shares of its width or height."""

    side_by_side: bool
    first_end: float = 0.5
    second_start: float = 0.5
    strength: float = 0

    def panes(self) -> dict[Side, Rect]:
        rest = 1 - self.second_start
        if self.side_by_side:
            return {"left": Rect(0, 0, self.first_end, 1), "right": Rect(self.second_start, 0, rest, 1)}
        return {"top": Rect(0, 0, 1, self.first_end), "bottom": Rect(0, self.second_start, 1, rest)}


def line_profiles(frame: Array) -> tuple[Floats, Floats]:
    """Of the columns, then of the rows."""
    # OpenCV transposes single channels many times faster than coloured pixels.
    channels = cv2.split(frame)
    return _column_profiles(channels), _column_profiles([cv2.transpose(channel) for channel in channels])


def _column_profiles(channels: Sequence[Array]) -> Floats:
    """(4, x): the share of each column that is LIT, is PLAIN or has a SEAM on its left, and its mean LEVEL."""
    padded = [cv2.copyMakeBorder(channel, 0, 1, 5, 4, cv2.BORDER_REPLICATE) for channel in channels]
    level = _strongest(channels)
    plain = _strongest(cv2.absdiff(channel[1:, 5:-4], channel[:-1, 5:-4]) for channel in padded) <= 3
    # Three pixels span a border that scaling has blurred.
    step = _strongest(cv2.absdiff(channel[:-1, 3:], channel[:-1, :-3]) for channel in padded).astype(np.int16)
    seam = 2 * step[:, 3:-3] > 3 * np.maximum(step[:, :-6], step[:, 6:]) + 8
    shares = [flags.sum(axis=0, dtype=np.uint16) / len(level) for flags in (level > _BLACK, plain, seam)]
    return np.array([*shares, cv2.reduce(level, 0, cv2.REDUCE_AVG, dtype=cv2.CV_32F)[0]], np.float16)


def _strongest(channels: Iterable[Array]) -> Array:
    return reduce(cv2.max, channels)


def inside_bars(columns: Floats, rows: Floats, block_px: int) -> tuple[int, int, int, int]:
    """The picture's left, top, right and bottom, from each frame's profiles. `block_px` is at their scale.

    A bar is black in every frame and ends in a straight edge, which a dark part of a scene does not.
    """
    width, height = columns.shape[2], rows.shape[2]
    (left, right), (top, bottom) = _between_bars(columns, rows, block_px), _between_bars(rows, columns, block_px)
    spans = (right - left) / width, (bottom - top) / height
    filled = columns[:, LIT].mean(axis=1, dtype=float).max() / (spans[0] * spans[1])
    # Otherwise it is an object on a black ground, and the ground is part of the picture.
    is_picture = max(spans) >= 0.45 and min(spans) >= 0.2 and filled >= 0.35
    return (left, top, right, bottom) if is_picture else (0, 0, width, height)


def _between_bars(lines: Floats, lines_across: Floats, block_px: int) -> tuple[int, int]:
    # As shares of what the bars of the other direction leave.
    across = max(float((lines_across[:, LIT].max(axis=0) > 0.02).mean()), 0.2)
    most_lit, brightest = lines[:, [LIT, LEVEL]].max(axis=0).astype(float) / across
    widths = [_bar_width(most_lit[::way], brightest[::way], block_px) for way in (1, -1)]
    lopsided = abs(widths[0] - widths[1]) > 0.02 * len(most_lit)
    # One picture is too little to tell a single bar from a black wall or a night sky.
    if (len(lines) == 1 and lopsided) or sum(widths) >= len(most_lit):
        return 0, len(most_lit)
    return widths[0], len(most_lit) - widths[1]


def _bar_width(lit: Floats, level: Floats, block_px: int) -> int:
    """From the frame's edge inwards. How many pixels a smear lights is chance, so it is known by being dim."""
    if not (first_lit := int(np.argmax(lit > 0.02))):
        return 0
    near = level[first_lit : first_lit + block_px + _EDGE_PX]
    edge = first_lit + int(np.argmax(near >= min(_SMEAR_SHARE * near.max(), 3 * _BLACK)))
    before, after = level[max(0, edge - _EDGE_PX)], level[edge : edge + _EDGE_PX].max()
    is_straight = lit[edge : edge + _EDGE_PX].max() > 0.4 and before < _SMEAR_SHARE * after
    return edge if is_straight else 0


def find_split(profiles: Floats, across_share: float, side_by_side: bool) -> Split:
    """The likeliest division, from one shot's mean profiles inside the bars."""
    seam, plain = profiles[SEAM] / across_share, 1 - profiles[PLAIN] < 0.04 * across_share
    length = len(seam)
    off_centre = np.abs(np.arange(length) / length - 0.5)
    line = int(np.argmax(np.where(off_centre <= max(_SEAM_OFF_CENTRE, off_centre.min()), seam - off_centre, -1)))
    gutters = [(0.0, line, line)]
    runs = np.flatnonzero(np.diff(plain, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in runs:
        if (
            abs((start + stop) / 2 / length - 0.5) <= _GUTTER_OFF_CENTRE
            and 0.15 * length < start < stop < 0.85 * length
        ):
            edges = [seam[max(0, edge - 3) : edge + 4].max() for edge in (start, stop)]
            # Two edges around a plain strip say more than one edge alone.
            gutters.append((1.5 * min(edges), start, stop))
    strength, start, stop = max(gutters)
    if strength < min(seam[line], CLEAR_SEAM):
        strength, start, stop = seam[line], line, line
    return Split(side_by_side=side_by_side, first_end=start / length, second_start=stop / length, strength=strength)
