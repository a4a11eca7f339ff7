"""The model of position: the tracker's error as an offset, a gain on each axis, a rotation and a drift over time.

Targets measure it (`calibration.py`). What they leave open is fitted to the crowd's maps here. Each term has a prior
with heavy tails. A small one is left alone, since it may be the person's own way of looking. A clear one is removed.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import minimize

from asd_vam.core.records import Floats
from asd_vam.gaze.points import Points
from asd_vam.quality.cues import Cues
from asd_vam.quality.timing import LOOKS_PER_S
from asd_vam.recordings.checks import REACH_DEG

# The drift is a straight line between each two knots.
DRIFT_KNOTS = 9
ORDINARY_OFFSET_DEG, ORDINARY_GAIN, ORDINARY_DRIFT_DEG = 0.6, 0.04, 0.35
# People differ in lasting ways, so however long the gaze, it never counts for more looks than this.
MOST_LOOKS = 300
# Gaze that lies where nobody else looks has this density whatever the error, so it does not pull the fit.
STRAY_DENSITY = 0.25


@dataclass(frozen=True, eq=False)
class PositionError:
    """Recorded gaze is the true place, stretched and turned about the stimulus's centre, plus that time's offset."""

    gain: Floats = field(default_factory=lambda: np.zeros(2))
    """Across, then down."""
    rotation: float = 0
    """In radians, clockwise on the screen."""
    knots_ms: Floats = field(default_factory=lambda: np.zeros(1))
    """On the points' clock."""
    offsets_deg: Floats = field(default_factory=lambda: np.zeros((1, 2)))
    """(knot, xy): rightwards, downwards."""

    @property
    def offset_deg(self) -> Floats:
        return np.asarray(self.offsets_deg.mean(axis=0))

    @property
    def change_deg(self) -> float:
        """The largest change of the offset between two times."""
        return float(np.linalg.norm(self.offsets_deg[:, None] - self.offsets_deg, axis=2).max())

    def offset_at(self, clock_ms: Floats) -> Floats:
        return np.stack([np.interp(clock_ms, self.knots_ms, axis) for axis in self.offsets_deg.T], axis=1)

    def at(self, position_deg: Floats, clock_ms: Floats) -> Floats:
        """(point, xy), at places as they were recorded."""
        undo = np.linalg.pinv(np.diag(1 + self.gain) + np.array([[0, self.rotation], [-self.rotation, 0]]))
        return np.asarray(position_deg - (position_deg - self.offset_at(clock_ms)) @ undo)

    def corrected(self, points: Points) -> Points:
        return points.less(self.at(points.position_deg, points.clock_ms))

    def between(self, checks_ms: Floats) -> "PositionError":
        """Only the drift that no check could see. At the checks the targets are right, and a lasting offset is real."""
        knots_ms = np.union1d(self.knots_ms, checks_ms)
        at_checks = PositionError(knots_ms=checks_ms, offsets_deg=self.offset_at(checks_ms))
        return PositionError(knots_ms=knots_ms, offsets_deg=self.offset_at(knots_ms) - at_checks.offset_at(knots_ms))


def fit_position(points: Points, cues: Cues, checks_ms: Floats | None = None) -> PositionError:
    """From gaze that is on time, at moments that have a map. Where targets were checked, only what they left open.

    Degrees are those at which the cohort saw the stimulus.
    """
    if checks_ms is not None:
        points = points[cues.crowd.atlas.is_free_viewing(points.stimulus, points.time_ms)]
    if not len(points):
        return PositionError()
    fit = _Fit(points, cues, with_shape=checks_ms is None)
    found = minimize(fit.cost, fit.best_start(), jac=True, method="L-BFGS-B", options={"ftol": 1e-5, "maxiter": 60})
    error = fit.error(found.x)
    return error if checks_ms is None else error.between(checks_ms)


class _Fit:
    """The terms are pairs: the offset, the gains, the rotation (and a spare), then the change from knot to knot.

    A gain and a rotation are judged by the place of what is looked at, and not by the place of the gaze itself. Else
    gaze that strays more than the crowd's would seem stretched, and would be shrunk into typical gaze.
    """

    def __init__(self, points: Points, cues: Cues, *, with_shape: bool) -> None:
        self._crowd = cues.crowd
        self._moment = cues.crowd.atlas.nearest_segment(points.stimulus, points.time_ms)
        self._surface = cues.crowd.atlas.surface(cues.crowd.log_density, self._moment)
        self._place, self._size_deg = np.array(points.xy), np.array([points.width_deg, points.height_deg])
        looks = points.weight_ms * LOOKS_PER_S / 1000
        self._looks = looks / (1 + looks.sum() / MOST_LOOKS)
        self._knots_ms = points.clock_ms_at(np.linspace(0, 1, DRIFT_KNOTS))
        ramps = ((points.clock_ms - self._knots_ms[:-1, None]) / np.maximum(np.diff(self._knots_ms), 1)[:, None]).clip(
            0, 1
        )
        x, y = crowd_deg = (cues.nearest_peak(self._moment, *points.xy) - 0.5) * self._size_deg * with_shape
        # (term, axis, xy, point): how each value moves each point.
        moves = np.zeros((DRIFT_KNOTS + 2, 2, 2, len(points)))
        for axis in (0, 1):
            moves[1, axis, axis], moves[3:, axis, axis] = crowd_deg[axis], ramps
        moves[2, 0] = -y, x
        # The offset is the mean error. The optimiser also needs units that each move the gaze by about as much.
        self._mean_moves = moves @ looks / looks.sum()
        moves -= self._mean_moves[..., None]
        moves[0] = np.eye(2)[..., None]
        self._units = np.array([1, *[8 / float(points.width_deg.mean())] * 2, *[2] * len(ramps)])
        self._moves = (moves * self._units[:, None, None, None] / self._size_deg).reshape(-1, 2, len(points))
        ordinary = [ORDINARY_OFFSET_DEG, ORDINARY_GAIN, ORDINARY_GAIN / 2, *[ORDINARY_DRIFT_DEG] * len(ramps)]
        self._precision = (self._units / ordinary) ** 2

    def error(self, flat: Floats) -> PositionError:
        terms = flat.reshape(-1, 2) * self._units[:, None]
        first_deg = terms[0] - np.einsum("ta,tax->x", terms, self._mean_moves)
        offsets_deg = np.cumsum([first_deg, *terms[3:]], axis=0)
        return PositionError(terms[1], float(terms[2, 0]), self._knots_ms, offsets_deg)

    def best_start(self) -> Floats:
        """The fit is local, so it begins at the best of a coarse grid of offsets, gains and rotations."""
        starts, rows = _starts(), slice(None, None, len(self._looks) // 200 + 1)
        x, y = (self._place[:, rows] - np.tensordot(starts[:, :6], self._moves[:6, :, rows], 1)).swapaxes(0, 1)
        density = self._crowd.density.take(self._crowd.atlas.cell(self._moment[rows], x, y))
        looks = self._looks[rows] * self._looks.sum() / self._looks[rows].sum()
        return np.asarray(starts[(np.log(density + STRAY_DENSITY) @ looks - self._prior(starts)[0]).argmax()])

    def cost(self, flat: Floats) -> tuple[float, Floats]:
        """Minus the log posterior, and its gradient."""
        moves = self._moves.reshape(len(flat), -1)
        log_density, slopes = self._surface(self._place - (flat @ moves).reshape(2, -1))
        density = np.exp(log_density) + STRAY_DENSITY
        prior, prior_gradient = self._prior(flat)
        gradient = moves @ (slopes * self._looks * (1 - STRAY_DENSITY / density)).ravel()
        return float(prior - self._looks @ np.log(density)), gradient + prior_gradient

    def _prior(self, flat: Floats) -> tuple[Floats, Floats]:
        """The cost of Student's t with two degrees of freedom on each pair, and its gradient."""
        terms = flat.reshape(*flat.shape[:-1], -1, 2)
        widening = 1 + (terms**2).sum(axis=-1) * self._precision / 2
        return 2 * np.log(widening).sum(axis=-1), (2 * terms * (self._precision / widening)[..., None]).reshape(
            flat.shape
        )


@cache
def _starts() -> Floats:
    """(start, value)"""
    steps = np.linspace(-REACH_DEG, REACH_DEG, 11)
    changes: list[tuple[int, tuple[float, ...]]] = [
        (0, pair) for pair in product(steps, steps) if np.hypot(*pair) <= REACH_DEG
    ]
    changes += [(1, pair) for pair in product((-1.5, -0.75, 0, 0.75, 1.5), repeat=2)] + [(2, (-1, 0)), (2, (1, 0))]
    starts = np.zeros((len(changes), DRIFT_KNOTS + 2, 2))
    for start, (term, pair) in zip(starts, changes, strict=True):
        start[term] = pair
    return starts.reshape(len(starts), -1)
