"""Where on the screen a stimulus's maps lie."""

from asd_vam.core.geometry import Rect, Screen
from asd_vam.study.setup import Placement
from asd_vam.study.timeline import Timeline


def media_on_screen(placement: Placement, screen: Screen, width_px: float, height_px: float) -> Rect:
    if isinstance(placement, Rect):
        return placement
    if placement == "stretch":
        return Rect(0, 0, screen.width_px, screen.height_px)
    scale = min(screen.width_px / width_px, screen.height_px / height_px) if placement == "fit" else 1
    width, height = width_px * scale, height_px * scale
    return Rect((screen.width_px - width) / 2, (screen.height_px - height) / 2, width, height)


def picture_on_screen(timeline: Timeline, placement: Placement, screen: Screen) -> Rect:
    """The screen pixels that the maps cover: the media without its black bars."""
    media, area = timeline.media, timeline.picture_area
    if media is None or area is None:
        return media_on_screen(placement, screen, screen.width_px, screen.height_px)
    shown = media_on_screen(placement, screen, media.width_px, media.height_px)
    scale_x, scale_y = shown.width / media.width_px, shown.height / media.height_px
    return Rect(
        shown.left + area.left * scale_x, shown.top + area.top * scale_y, area.width * scale_x, area.height * scale_y
    )
