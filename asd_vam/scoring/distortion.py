"""Errors that differ over the screen or over time, fitted to the crowd's maps: gain, drift and a move of the head."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Integers, Record
from asd_vam.gaze.crowd import Crowd
from asd_vam.gaze.points import Points
from asd_vam.scoring.alignment import disc

Pair = tuple[float, float]
"""Rightwards, downwards."""


class DistortionSearch(Record):
    """All ours. Costs are in log-likelihood times seconds of gaze. Each spread shrinks its term towards none."""

    points: int = Field(300, ge=2, le=10_000)
    most_gaze_s: float = Field(30, gt=0)
    """People differ in lasting ways, so longer gaze is no surer a guide to the tracker's error."""
    offset_spread_deg: float = Field(3, gt=0)
    gain_spread: float = Field(0.08, gt=0)
    """Gaze that strays more than the crowd's looks like a gain error, so a large one needs much evidence."""
    change_spread_deg: float = Field(2, gt=0)
    start_gains: tuple[float, ...] = (-0.2, 0.15)
    move_search_deg: float = Field(5, gt=0, le=20)
    gain_cost: float = 1.5
    change_cost: float = 1.0
    """What a gain, and a drift or a move, must add to be believed."""
    shortest_share: float = Field(0.12, gt=0, lt=0.5)
    """Of the gaze, on either side of a move."""
    steps: int = Field(14, ge=1, le=200)
    step_deg2: float = 1.2
    momentum: float = 0.5


@dataclass(frozen=True)
class Distortion:
    """The error at a point is offset + gain x its place from the middle + change x the course of that change."""

    offset_deg: Pair = (0.0, 0.0)
    gain: Pair = (0.0, 0.0)
    middle_deg: Pair = (0.0, 0.0)
    """Of the person's gaze."""
    change: Literal["drift", "move"] | None = None
    change_deg: Pair = (0.0, 0.0)
    course_ms: Pair = (0.0, 1.0)
    """The change begins and ends at these times on the points' clock."""
    course_mean: float = 0
    evidence: float = 0
    """What the gain and the change add to the fit of an offset alone."""

    def error_deg(self, points: Points) -> Floats:
        course = np.interp(points.clock_ms, self.course_ms, (0, 1)) - self.course_mean
        stretch_deg = self.gain * (points.position_deg - self.middle_deg)
        return np.asarray(self.offset_deg + stretch_deg + np.outer(course, self.change_deg))


def find_distortion(
    points: Points, crowd: Crowd, offset_deg: Pair, search: DistortionSearch, *, gain: bool
) -> Distortion:
    """From gaze that is in step, at moments that have a map, and its rough offset."""
    gaze_s = min(float(points.weight_ms.sum()) / 1000, search.most_gaze_s)
    points = points.evenly(search.points)
    moment = crowd.atlas.nearest_segment(points.stimulus, points.time_ms)
    middle_deg = points.position_deg.mean(axis=0)
    moved_ms, before_deg, after_deg = _likeliest_move(points.less(offset_deg), moment, crowd, search)
    courses_ms = [(float(points.clock_ms[0]), float(points.clock_ms[-1]) + 1), (moved_ms, moved_ms + 1)]
    courses = np.array([np.interp(points.clock_ms, span_ms, (0, 1)) for span_ms in courses_ms])
    # Fitted side by side: no change, a drift and a move, each without a gain and with one.
    fits: list[tuple[int, float | None]] = [
        (kind, start) for kind in (-1, 0, 1) for start in ((None, 0) if gain else (None,))
    ]
    fits += [(-1, start) for start in search.start_gains if gain]
    bases, terms, costs = np.zeros((len(fits), 3, 2, len(points))), np.zeros((len(fits), 3, 2)), np.zeros(len(fits))
    bases[:, 0], terms[:, 0] = 1, offset_deg
    for index, (kind, start) in enumerate(fits):
        if start is not None:
            bases[index, 1], terms[index, 1] = (points.position_deg - middle_deg).T, start
            costs[index] += search.gain_cost
        if kind >= 0:
            bases[index, 2] = courses[kind] - courses[kind].mean()
            costs[index] += search.change_cost
        if kind == 1:
            terms[index, 0] += before_deg + courses[1].mean() * (after_deg - before_deg)
            terms[index, 2] = after_deg - before_deg
    reached, values = _climbed(terms, bases, points, moment, crowd, gaze_s, search)
    values -= costs
    kind, _ = fits[best := int(values.argmax())]
    found_offset, found_gain, found_change = ((float(x), float(y)) for x, y in reached[best])
    return Distortion(
        offset_deg=found_offset,
        gain=found_gain,
        middle_deg=(float(middle_deg[0]), float(middle_deg[1])),
        change=None if kind < 0 else "move" if kind else "drift",
        change_deg=found_change,
        course_ms=courses_ms[max(kind, 0)],
        course_mean=float(courses[max(kind, 0)].mean()),
        evidence=float(values[best] - values[0]),
    )


def _likeliest_move(
    points: Points, moment: Integers, crowd: Crowd, search: DistortionSearch
) -> tuple[float, Floats, Floats]:
    """The time that best parts the gaze into two offsets, and those roughly."""
    offsets_deg = disc(search.move_search_deg, 1)
    x, y = points.x - offsets_deg[:, :1] / points.width_deg, points.y - offsets_deg[:, 1:] / points.height_deg
    sums = crowd.log_density.take(crowd.atlas.cell(moment, x, y)).cumsum(axis=1)
    margin = max(int(search.shortest_share * len(points)), 1)
    before = sums[:, margin - 1 : -margin]
    after = sums[:, -1:] - before
    cut = (before.max(axis=0) + after.max(axis=0)).argmax()
    moved_ms = float(points.clock_ms[cut + margin - 1 : cut + margin + 1].mean())
    return moved_ms, offsets_deg[before[:, cut].argmax()], offsets_deg[after[:, cut].argmax()]


def _climbed(
    terms: Floats,
    bases: Floats,
    points: Points,
    moment: Integers,
    crowd: Crowd,
    gaze_s: float,
    search: DistortionSearch,
) -> tuple[Floats, Floats]:
    """Gradient ascent of each fit's (term, axis) on its (term, axis, point) bases. Also gives each fit's value."""
    spreads = np.array([search.offset_spread_deg, search.gain_spread, search.change_spread_deg])[:, None]
    place, size_deg = np.stack([points.x, points.y]), np.stack([points.width_deg, points.height_deg])
    stiffness = gaze_s * (bases**2).mean(axis=3) / search.step_deg2 + spreads**-2
    has_gain = bases[:, 1].any(axis=2)
    move = np.zeros_like(terms)
    for _ in range(search.steps):
        x, y = (place - np.einsum("fta,ftap->fap", terms, bases) / size_deg).swapaxes(0, 1)
        log_density, slopes = crowd.atlas.with_slopes(crowd.log_density, moment, x, y)
        gradient = (
            -gaze_s * np.einsum("afp,ftap->fta", slopes / size_deg[:, None], bases) / len(points) - terms / spreads**2
        )
        # Shrinking all gaze onto the brightest spot must not count as a better fit.
        gradient[:, 1] -= has_gain * gaze_s / (1 - terms[:, 1])
        values = gaze_s * (log_density.mean(axis=1) + np.log1p(-terms[:, 1]).sum(axis=1))
        reached, move = terms, search.momentum * move + gradient / stiffness
        terms = terms + move
        terms[:, 1] = terms[:, 1].clip(-0.6, 0.6)
    return reached, values - 0.5 * ((reached / spreads) ** 2).sum(axis=(1, 2))
