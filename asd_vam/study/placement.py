"""Where on the screen a stimulus lies."""

import math

from asd_vam.core.geometry import Rect, Screen
from asd_vam.recordings.recording import Showing
from asd_vam.study.setup import Placement


def media_on_screen(placement: Placement, screen: Screen, width_px: float, height_px: float) -> Rect:
    if isinstance(placement, Rect):
        return placement
    if placement == "stretch":
        return Rect(0, 0, screen.width_px, screen.height_px)
    scale = min(screen.width_px / width_px, screen.height_px / height_px) if placement == "fit" else 1
    width, height = width_px * scale, height_px * scale
    return Rect((screen.width_px - width) / 2, (screen.height_px - height) / 2, width, height)


def placement_of(
    showing: Showing, described: Placement, screen: Screen, size_px: tuple[float, float] | None
) -> Placement:
    """The export's, else the study's. A corner alone fits centred media, the study's, or media at their own size."""
    if showing.corner_px is None or size_px is None:
        return showing.placement or described
    box, shape = showing.placement, size_px[0] / size_px[1]
    if box and abs(box.width / box.height / shape - 1) < 0.02:
        return box
    box = media_on_screen(described, screen, *size_px)
    if math.dist(box[:2], showing.corner_px) < 2:
        return box
    return Rect(*showing.corner_px, *size_px)
