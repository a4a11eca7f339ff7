"""Gaze that is mirrored, or in another screen's pixels, can lie on the screen and still be wrong.

Its timing gives it away: read in the right frame, it is far better in step with the stimulus. Two scenes are never
exchanged in this test, which would turn a preference for one of them into a fault. Targets show that instead.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.gaze.atlas import GEOMETRIC, Atlas
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.points import Points
from asd_vam.scoring.cues import Cues
from asd_vam.scoring.step import Step, StepTest, lag_grid, moments_at

MIRRORS = {"left_right": (-1, 1), "upside_down": (1, -1), "turned": (-1, -1)}
_USUAL_SCREENS_PX = (
    (1024, 768), (1280, 720), (1280, 1024), (1366, 768), (1440, 900), (1536, 864), (1600, 900), (1680, 1050),
    (1920, 1080), (1920, 1200), (2560, 1440), (3840, 2160),
)  # fmt: skip


@lru_cache(maxsize=8)
def _exchanges_scenes(atlas: Atlas, signs: tuple[int, int]) -> bool:
    masks = (regions[GEOMETRIC] > 0.5 for regions in atlas.regions if GEOMETRIC in regions)
    return any((mask != mask[:, :: signs[1], :: signs[0]]).mean(axis=(1, 2)).max() > 0.5 for mask in masks)


def reframed(points: Points, gaze: Gaze, scale: Floats | tuple[float, float], about: float) -> Points:
    """Scaled in the screen's pixels, about its centre (0.5) or its top left corner (0)."""
    fixed = np.zeros((len(gaze.atlas.timelines), 2))
    for one in gaze.showings:
        fixed[one.stimulus] = (about * np.array([one.screen.width_px, one.screen.height_px]) - one.area[:2]) / one.area[
            2:
        ]
    x, y = (fixed[points.stimulus] + (np.stack([points.x, points.y], axis=1) - fixed[points.stimulus]) * scale).T
    return replace(points, x=x, y=y)


def better_frame(gaze: Gaze, step: Step, mended_z: float, cues: Cues, test: StepTest) -> tuple[str, float]:
    """The other frame in which the gaze is best in step, and by how much more in z than as it is.

    A frame is a name in `MIRRORS`, or a screen's size as text. Another screen must beat the gaze once mended, since
    a screen of nearly the same size is no more than an offset and a gain.
    """
    points, screen = step.points, gaze.showings[0].screen
    frames = {
        name: (reframed(points, gaze, signs, 0.5), step.z)
        for name, signs in MIRRORS.items()
        if not _exchanges_scenes(cues.crowd.atlas, signs)
    }
    for size in _USUAL_SCREENS_PX if all(recording.screen_px is None for recording in gaze.recordings) else ():
        scale = np.divide((screen.width_px, screen.height_px), size)
        frames["{} × {}".format(*size)] = reframed(points, gaze, scale, 0), max(mended_z, step.z)
    moments = moments_at(points, np.append(lag_grid(test.search_ms, 5 * test.tables.tick_ms), step.lag_ms), cues)
    better = {"": 0.0}
    for name, (own, to_beat) in frames.items():
        z = float(cues.look_up(moments, cues.cells(own), step.scene_sign).sum(axis=1).max()) / step.sd
        better[name] = z - to_beat if z > test.clear_z else 0.0
    return max(better.items(), key=lambda pair: pair[1])
