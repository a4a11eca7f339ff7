"""Where on the screen a stimulus lies."""

from asd_vam.core.geometry import Rect, Screen
from asd_vam.study.setup import Placement


def media_on_screen(placement: Placement, screen: Screen, width_px: float, height_px: float) -> Rect:
    if isinstance(placement, Rect):
        return placement
    if placement == "stretch":
        return Rect(0, 0, screen.width_px, screen.height_px)
    scale = min(screen.width_px / width_px, screen.height_px / height_px) if placement == "fit" else 1
    width, height = width_px * scale, height_px * scale
    return Rect((screen.width_px - width) / 2, (screen.height_px - height) / 2, width, height)
