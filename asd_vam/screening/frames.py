"""Gaze that is upside down, or in another screen's pixels, can lie on the screen and still be wrong.

It would miss every face and read as autism. The maps give it away: under the right frame it fits them far better.
Two scenes are never exchanged, which would turn a preference for one of them into a fault.
"""

from dataclasses import replace
from math import log

from asd_vam.core.errors import CodedError
from asd_vam.core.settings import Settings
from asd_vam.gaze.recording import Recording
from asd_vam.maps.atlas import GEOMETRIC, Atlas
from asd_vam.maps.maps import Maps
from asd_vam.maps.viewing import view
from asd_vam.screening.alignment import FAULT_GAIN, coarse_fit, on_maps
from asd_vam.screening.watch import watch_of
from asd_vam.study.setup import Setup

_USUAL_SCREENS_PX = (
    (1024, 768), (1280, 720), (1280, 1024), (1366, 768), (1440, 900), (1536, 864), (1600, 900), (1680, 1050),
    (1920, 1080), (1920, 1200), (2560, 1440), (3840, 2160),
)  # fmt: skip
# With little gaze, any frame can fit by chance.
NEEDED_GAZE_MS = 5000


def _is_stacked(atlas: Atlas) -> bool:
    masks = (regions[GEOMETRIC] for regions in atlas.regions if GEOMETRIC in regions)
    return any(abs(mask - mask[:, ::-1]).mean(axis=(1, 2)).max() > 0.5 for mask in masks)


def check_frame(recording: Recording, setup: Setup, maps: Maps, settings: Settings) -> None:
    if settings.vote != "evidence":  # the published maps are no densities
        return
    atlas = maps.atlas
    width_px, height_px = setup.screen.width_px, setup.screen.height_px
    # What turns the export's gaze into the stated screen's: x scale, y scale, y shift.
    frames: dict[tuple[int, int] | None, tuple[float, float, float]] = (
        {} if _is_stacked(atlas) else {None: (1, -1, height_px)}
    )
    if recording.screen_px is None:
        frames |= {size: (width_px / size[0], height_px / size[1], 0) for size in _USUAL_SCREENS_PX}

    def fit(x_scale: float, y_scale: float, y_shift: float, far: bool = False) -> float:
        showings = [
            replace(one, x_px=one.x_px * x_scale, y_px=one.y_px * y_scale + y_shift) for one in recording.showings
        ]
        viewings = view([(replace(recording, showings=tuple(showings)), setup)], atlas.timelines)
        if not viewings:
            return 0
        points = on_maps(watch_of(viewings, [recording], len(atlas.timelines)).points, maps)
        if points.weight_ms.sum() < NEEDED_GAZE_MS:
            return 0
        # Shrinking all gaze onto the brightest spot must not count as a better fit.
        return coarse_fit(points, maps, far=far) + log(abs(x_scale * y_scale))

    fits = {size: fit(*frame) for size, frame in frames.items()}
    best = max(fits, key=fits.__getitem__, default=None)
    # Where a mere offset fits as well, that is for the gate to name.
    if fits and fits[best] > max(fit(1, 1, 0), 0) + FAULT_GAIN and fits[best] > fit(1, 1, 0, far=True):
        who = {"file": recording.file_name, "participant": recording.participant}
        if best is None:
            raise CodedError("gaze_upside_down", **who)
        raise CodedError("gaze_other_screen", **who, found="{} × {}".format(*best), given=f"{width_px} × {height_px}")
