"""The tracker's error, measured on targets: an offset, a gain on each axis, and a drift from check to check."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from asd_vam.core.records import Floats, Record
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.scoring.frames import MIRRORS, reframed
from asd_vam.scoring.targets import Look, TargetSearch, looks_at_targets


class CalibrationFit(Record):
    """All ours. The spreads are what is expected before any target is seen; estimates shrink towards none by them."""

    targets: TargetSearch = TargetSearch()
    needed_targets: int = Field(3, ge=2)
    look_spread_deg: float = Field(0.5, gt=0)
    offset_spread_deg: float = 2
    gain_spread: float = 0.14
    drift_spreads_deg: tuple[float, ...] = Field((0.3, 1.5), min_length=1)
    """Over the whole recording. The one that best predicts each target from the others is taken."""
    check_gap_ms: float = 2500
    """Targets with less than this between them are one check."""
    stray_deg: float = 3
    """A look this far from what the others predict was at something else."""
    mirror_margin: float = 1.3
    """By how many targets mirrored gaze must do better."""
    needed_arrivals: int = Field(3, ge=1)


@dataclass(frozen=True, eq=False)
class Calibration:
    shown: int
    looks: tuple[Look, ...]
    """The targets that were looked at. With too few, nothing is corrected."""
    mirror: str | None = None
    """A name in `MIRRORS`, where gaze meets the targets only so."""
    gain: Floats | None = None
    checks_ms: Floats | None = None
    """(knot,): the start and end of each check, on the points' clock."""
    offsets_deg: Floats | None = None
    """(knot, xy)"""
    held_out_deg: Floats | None = None
    """(look, xy): what is left of each look's error under a correction that was fitted without it."""

    @property
    def is_enough(self) -> bool:
        return self.held_out_deg is not None

    @property
    def accuracy_deg(self) -> float | None:
        return None if self.held_out_deg is None else float(np.hypot(*self.held_out_deg.T).mean())

    @property
    def recorded_accuracy_deg(self) -> float | None:
        return float(np.hypot(*_errors_deg(self.looks).T).mean()) if self.is_enough else None

    @property
    def drift_deg(self) -> float | None:
        """The largest change between two checks."""
        if self.offsets_deg is None or len(self.offsets_deg) <= 2:
            return None
        return float(np.linalg.norm(self.offsets_deg[:, None] - self.offsets_deg, axis=2).max())

    def arrival_ms(self, needed: int) -> float | None:
        arrivals_ms = [look.arrival_ms for look in self.looks if look.arrival_ms is not None]
        return float(np.median(arrivals_ms)) if self.is_enough and len(arrivals_ms) >= needed else None

    def error_deg(self, position_deg: Floats, clock_ms: Floats) -> Floats:
        """(point, xy), at places as they were recorded."""
        if self.gain is None or self.checks_ms is None or self.offsets_deg is None:
            return np.zeros_like(position_deg)
        offset_deg = np.stack([np.interp(clock_ms, self.checks_ms, axis) for axis in self.offsets_deg.T], axis=1)
        return np.asarray(position_deg - (position_deg - offset_deg) / (1 + self.gain))

    def corrected(self, points: Points) -> Points:
        return points.less(self.error_deg(points.position_deg, points.clock_ms)) if self.is_enough else points


def calibrate(gaze: Gaze, points: Points, fit: CalibrationFit) -> Calibration | None:
    """From these points of the person's gaze. None where the stimuli have no targets."""
    if not any(timeline.targets for timeline in gaze.atlas.timelines):
        return None
    shown = sum(one.start_ms < placed.shown_ms for placed in gaze.showings for one in placed.timeline.targets)
    looks = _agreeing(looks_at_targets(gaze, points, fit.targets), fit)
    worth = _worth(looks, fit)
    # Targets near the centre are met either way, and a look elsewhere can meet one by chance.
    for name, signs in MIRRORS.items() if worth + fit.mirror_margin < shown - 1 else ():
        flipped = _agreeing(looks_at_targets(gaze, reframed(points, gaze, signs, 0.5), fit.targets), fit)
        if len(flipped) > fit.needed_targets and _worth(flipped, fit) > worth + fit.mirror_margin:
            return Calibration(shown, (), mirror=name)
    if len(looks) < fit.needed_targets:
        return Calibration(shown, tuple(looks))
    return Calibration(shown, tuple(looks), None, *_fitted(looks, fit))


def _errors_deg(looks: Sequence[Look]) -> Floats:
    return np.array([np.subtract(look.gaze_deg, look.target_deg) for look in looks]).reshape(-1, 2)


def _worth(looks: Sequence[Look], fit: CalibrationFit) -> float:
    """Each look counts for up to 1, by how well the others predict it."""
    if len(looks) < fit.needed_targets:
        return len(looks) / 2
    return float((1 - np.hypot(*_fitted(looks, fit)[-1].T) / fit.stray_deg / 2).sum())


def _agreeing(looks: list[Look], fit: CalibrationFit) -> list[Look]:
    while len(looks) >= fit.needed_targets:
        apart_deg = np.hypot(*_fitted(looks, fit)[-1].T)
        if apart_deg.max() <= fit.stray_deg:
            break
        looks = looks[: apart_deg.argmax()] + looks[apart_deg.argmax() + 1 :]
    return looks


def _fitted(looks: Sequence[Look], fit: CalibrationFit) -> tuple[Floats, Floats, Floats, Floats]:
    """The gain, the checks' times, their offsets and the held-out errors, by robust Gaussian-process regression."""
    clock_ms, errors_deg = np.array([look.clock_ms for look in looks]), _errors_deg(looks)
    places_deg = np.array([look.target_deg for look in looks])
    opens = np.append(True, np.diff(clock_ms) > fit.check_gap_ms + np.median([look.rest_ms for look in looks]))
    check = opens.cumsum() - 1
    apart = np.abs(check[:, None] - check) / max(check[-1], 1)
    found = []
    for drift_deg in fit.drift_spreads_deg:
        over_time = fit.offset_spread_deg**2 + drift_deg**2 * (1 - apart) / 2 * (check[-1] > 0)
        covariance = over_time + fit.gain_spread**2 * places_deg.T[:, :, None] * places_deg.T[:, None]
        variance = np.full(len(looks), fit.look_spread_deg**2)
        for _ in range(4):
            inverse = np.linalg.inv(covariance + np.diag(variance))
            weights = np.einsum("aij,ja->ia", inverse, errors_deg)
            # Student's t with 3 degrees of freedom: a look that the fit misses counts for less.
            variance = (3 * fit.look_spread_deg**2 + ((weights * variance[:, None]) ** 2).sum(axis=1)) / 5
        held_out_deg = weights / np.einsum("aii->ia", inverse)
        knots = np.sort(np.concatenate([np.flatnonzero(opens), np.flatnonzero(np.append(opens[1:], True))]))
        gain = fit.gain_spread**2 * (places_deg * weights).sum(axis=0)
        found.append((gain, clock_ms[knots], (over_time @ weights)[knots], held_out_deg))
    return min(found, key=lambda one: float(np.hypot(*one[-1].T).mean()))
