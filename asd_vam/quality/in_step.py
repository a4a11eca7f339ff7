"""Is this gaze in step with the stimulus? Its cues at the right time are compared with the same gaze at other times."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from asd_vam.core.records import Flags, Floats, Integers
from asd_vam.gaze.atlas import GEOMETRIC, Atlas
from asd_vam.gaze.crowd import MOMENT_MS
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.quality.cues import Cues, cue_cells, lag_grid
from asd_vam.quality.targets import LATEST_ONSET_MS, MIRRORS

# Gaze this far apart in a video is taken to be independent.
INDEPENDENT_MS = 1500
# Broken gaze hardly ever reaches the first. It does not reach the second at any lag, stall or speed.
CLEAR_Z, CERTAIN_Z = 3.3, 4.5
JUMP_DEG, FEWEST_JUMPS = 2, 6
# Jumps must meet the crowd's this much better on time than at any other lag.
RHYTHM_FACTOR = 1.3
# Less gaze than this, or an earlier restart, can meet the opening by chance.
SHORTEST_RESTART_MS, RESTART_Z = 3000, 2.5
_SHIFTS = 32
_USUAL_SCREENS_PX = (
    (1024, 768), (1280, 720), (1280, 1024), (1366, 768), (1440, 900), (1536, 864), (1600, 900), (1680, 1050),
    (1920, 1080), (1920, 1200), (2560, 1440), (3840, 2160),
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class StepTest:
    """The evidence, point by point."""

    points: Points
    scene_sign: int
    """See `Cues.look_up`."""
    values: Floats
    """(point,): 0 on average for gaze that ignores the stimulus."""
    variances: Floats
    """(point,): for such gaze, the variance of a stretch's sum is the sum of these."""

    @property
    def sd(self) -> float:
        return float(np.sqrt(max(self.variances.sum(), 1e-9)))

    @property
    def z(self) -> float:
        return float(self.values.sum()) / self.sd

    def sums(self, xy: Floats, moments: Integers, cues: Cues, counted: Flags | bool = True) -> Floats:
        """(..., lag): the values' sum, had the points lain at (xy, ..., point) and met these (lag, point) moments."""
        values = cues.look_up(moments, cue_cells(*xy)[..., None, :], self.scene_sign) * counted
        return np.asarray(values @ self.points.weight_ms.astype(np.float32))


def step_test(points: Points, cues: Cues) -> StepTest:
    """At this person's own preference between two scenes. Needs points at moments that have a map."""
    moments, cells = cues.moments(points.stimulus, points.time_ms), cue_cells(*points.xy)
    # All of the gaze is shifted round the stimuli, by even steps.
    ring = cues.moment_of_tick[cues.moment_of_tick < len(cues.crowd.atlas)]
    shifts = np.arange(1, _SHIFTS + 1)[:, None] * len(ring) // (_SHIFTS + 1)
    other_moments = ring[(np.searchsorted(ring, moments) + shifts) % len(ring)]
    # A picture is one block, however long it is shown.
    block = points.clock_ms // INDEPENDENT_MS * cues.crowd.atlas.is_moving[points.stimulus]
    firsts = np.flatnonzero(np.append(True, (np.diff(block) != 0) | (np.diff(points.stimulus) != 0)))
    sizes = np.diff(firsts, append=len(points))
    tests = []
    for sign in (0,) if cues.scene is None else (0, -1, 1):
        by_chance = np.add.reduceat(cues.look_up(other_moments, cells, sign) * points.weight_ms, firsts, axis=1)
        variances = np.repeat((by_chance**2).mean(axis=0) / sizes, sizes)
        tests.append(StepTest(points, sign, cues.look_up(moments, cells, sign) * points.weight_ms, variances))
    return max(tests, key=lambda test: test.z)


def jump_z(points: Points, cues: Cues) -> float:
    """How clearly the eyes jump when other viewers' eyes do, wherever they land."""
    follows = (np.diff(points.stimulus) == 0) & cues.crowd.atlas.is_moving[points.stimulus[1:]]
    follows &= np.diff(points.clock_ms) < 2 * MOMENT_MS
    size_deg = np.hypot(*np.diff(points.position_deg, axis=0).T)
    jumps = np.flatnonzero(follows & (size_deg > JUMP_DEG))
    # One or two jumps can meet a cut by chance, and their sum is far from normal.
    if len(jumps) < FEWEST_JUMPS:
        return 0.0
    weights, lags_ms = np.log(size_deg[jumps]), lag_grid(5000, MOMENT_MS / 2)
    meanwhile = cues.change[cues.moments(points.stimulus[1:][follows], points.time_ms[1:][follows])]
    at_lags = (cues.change[cues.moments_at_lags(points[jumps + 1], lags_ms)] - meanwhile.mean()) @ weights
    on_time = at_lags[np.abs(lags_ms) < 2 * MOMENT_MS].max()
    # Where cuts come in an even rhythm, any video with that rhythm would do.
    if on_time < RHYTHM_FACTOR * at_lags[np.abs(lags_ms) > 6 * MOMENT_MS].max(initial=0):
        return 0.0
    return float(on_time / np.sqrt(max(meanwhile.var() * (weights**2).sum(), 1e-9)))


def restart_ms(as_recorded: StepTest, mended_z: float, cues: Cues) -> float | None:
    """When the gaze begins to follow the video's opening again, if that explains it better than any stall does."""
    points = as_recorded.points
    time_ms = points.time_ms * cues.crowd.atlas.is_moving[points.stimulus]
    lags_ms = np.arange(SHORTEST_RESTART_MS, time_ms.max(), MOMENT_MS * max(time_ms.max() // (400 * MOMENT_MS), 1))
    if not len(lags_ms):
        return None
    is_after = time_ms >= lags_ms[:, None]
    again = as_recorded.sums(np.array(points.xy), cues.moments_at_lags(points, lags_ms), cues, is_after)
    due, variance, after_ms = np.array([as_recorded.values, as_recorded.variances, points.weight_ms], "f4") @ is_after.T
    z = (again - np.maximum(due, 0)) / np.sqrt(variance + 1e-9)
    whole = again + as_recorded.values.sum() - due
    # The second showing must be followed at least half as closely as the whole.
    is_followed = again * points.weight_ms.sum() > whole * after_ms / 2
    # A long video has many moments at which a last glance can meet the opening, and that glance hardly counts.
    is_long = after_ms >= max(SHORTEST_RESTART_MS, points.weight_ms[time_ms > 0].sum() / 20)
    z *= is_followed & is_long & (whole >= max(2 * CLEAR_Z, mended_z) * as_recorded.sd)
    return float(lags_ms[z.argmax()]) if z.max() > RESTART_Z else None


def better_frame(gaze: Gaze, as_recorded: StepTest, mended_z: float, cues: Cues) -> str | None:
    """Gaze that is mirrored, or in another screen's pixels, is far better in step when it is read in the right frame.

    Gives a name in `MIRRORS`, or a screen's size as text. Two scenes are never exchanged in this test, which would
    turn a preference for one of them into a fault.
    """
    points, screen = as_recorded.points, gaze.showings[0].screen
    mirrors = {name: signs for name, signs in MIRRORS.items() if not _exchanges_scenes(cues.crowd.atlas, signs)}
    sizes = _USUAL_SCREENS_PX if all(recording.screen_px is None for recording in gaze.recordings) else ()
    # Each is a scale, and the point of the screen that it leaves in place. The first is the frame as recorded.
    frames: list[tuple[tuple[float, float], float]] = [((1, 1), 0), *((signs, 0.5) for signs in mirrors.values())]
    frames += [((screen.width_px / width, screen.height_px / height), 0) for width, height in sizes]
    xy = gaze.reframed(points, *map(np.array, zip(*frames, strict=True)))
    moments = cues.moments_at_lags(points, lag_grid(LATEST_ONSET_MS, 3 * MOMENT_MS))
    recorded_z, *all_z = (as_recorded.sums(xy, moments, cues).max(axis=1) / as_recorded.sd).tolist()

    def likeness(frame: int) -> float:
        return float(cues.crowd.likeness(replace(points, x=xy[0, frame], y=xy[1, frame]))[0] @ points.weight_ms)

    # Another screen must beat the mended gaze, since one of nearly the same size is only an offset and a gain.
    to_beat = dict.fromkeys(mirrors, recorded_z) | {
        "{} × {}".format(*size): max(mended_z, recorded_z) for size in sizes
    }
    # One of many frames can be in step by chance. The right one also puts the gaze where others look.
    gains = {
        name: z - to_beat[name]
        for frame, (name, z) in enumerate(zip(to_beat, all_z, strict=True), 1)
        if z > max(CERTAIN_Z, to_beat[name] + 1) and likeness(frame) > likeness(0)
    }
    return max(gains, key=gains.__getitem__, default=None)


@lru_cache(maxsize=8)
def _exchanges_scenes(atlas: Atlas, signs: tuple[int, int]) -> bool:
    masks = (regions[GEOMETRIC] > 0.5 for regions in atlas.regions if GEOMETRIC in regions)
    return any((mask != mask[:, :: signs[1], :: signs[0]]).mean(axis=(1, 2)).max() > 0.5 for mask in masks)
