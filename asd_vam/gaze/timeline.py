"""A stimulus cut into segments, with what it takes to put gaze on it."""

from math import inf

from asd_vam.core.geometry import Rect, Screen
from asd_vam.core.records import Record
from asd_vam.stimuli.records import Media, Segment, Target
from asd_vam.stimuli.spans import Spans, overlaps, total_ms, voting_spans
from asd_vam.study.placement import media_on_screen
from asd_vam.study.setup import Placement


class Timeline(Record):
    name: str
    aliases: tuple[str, ...] = ()
    placement: Placement = "fit"
    media: Media | None = None
    """None for a stimulus without a file."""
    size_px: tuple[float, float] | None = None
    """Of a stimulus without a file, as the study states it. With neither, it has the screen's size."""
    picture_area: Rect | None = None
    """The media pixels that the maps cover."""
    duration_ms: float
    reaction_ms: float = 0
    """Gaze is paired with the segment this long before it."""
    segments: tuple[Segment, ...]
    grid: tuple[int, int]
    """Rows and columns of the maps."""
    targets: tuple[Target, ...] = ()
    votes: bool = True
    keep: Spans | None = None
    """Only these spans vote. None for all of the stimulus."""

    @property
    def whole_size_px(self) -> tuple[float, float] | None:
        """Black bars included."""
        return (self.media.width_px, self.media.height_px) if self.media else self.size_px

    @property
    def is_moving(self) -> bool:
        return len(self.segments) > 1

    def voting_spans(self, until_ms: float = inf) -> Spans:
        """Of the stimulus's beginning. Time inside a target never votes."""
        shown = [(0, min(until_ms, self.duration_ms))] if self.votes else []
        return overlaps(shown, voting_spans(self.targets, self.keep))

    def voting_ms(self, until_ms: float = inf) -> float:
        return total_ms(self.voting_spans(until_ms))


def picture_on_screen(timeline: Timeline, placement: Placement, screen: Screen) -> Rect:
    """The screen pixels that the maps cover: the media without its black bars."""
    media, area = timeline.media, timeline.picture_area
    if media is None or area is None:
        return media_on_screen(placement, screen, *(timeline.size_px or (screen.width_px, screen.height_px)))
    shown = media_on_screen(placement, screen, media.width_px, media.height_px)
    scale_x, scale_y = shown.width / media.width_px, shown.height / media.height_px
    return Rect(
        shown.left + area.left * scale_x, shown.top + area.top * scale_y, area.width * scale_x, area.height * scale_y
    )
