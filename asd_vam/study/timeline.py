"""A stimulus cut into segments, with what it takes to put gaze on it."""

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Record
from asd_vam.stimuli.records import Media, Segment
from asd_vam.study.setup import Placement


class Timeline(Record):
    name: str
    aliases: tuple[str, ...] = ()
    placement: Placement = "fit"
    media: Media | None = None
    """None for a stimulus without a file: its maps cover the screen, or its rectangle."""
    picture_area: Rect | None = None
    """The media pixels that the maps cover."""
    duration_ms: float
    reaction_ms: float = 0
    """Gaze is paired with the segment this long before it."""
    segments: tuple[Segment, ...]
    grid: tuple[int, int]
    """Rows and columns of the maps."""

    @property
    def is_moving(self) -> bool:
        return len(self.segments) > 1
