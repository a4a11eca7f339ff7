"""The features of one stimulus, as learners use them."""

from dataclasses import dataclass

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Floats
from asd_vam.core.short_repr import short_repr
from asd_vam.stimuli.records import Media, Segment


@dataclass(frozen=True, eq=False)
class StimulusFeatures:
    media: Media
    picture_area: Rect
    """The media pixels that the grid covers: all but the outer black bars."""
    segments: tuple[Segment, ...]
    """A still picture has one, from 0 to 0 ms: the study says how long it was shown."""
    names: tuple[str, ...]
    maps: Floats
    """(segment, y, x, feature), float16, about 88 cells along the longer side."""
    not_applicable: tuple[str, ...]
    """Features that mean nothing for this stimulus, and are constant."""
    regions: dict[str, Floats]
    """(segment, y, x) shares in 0..1 of `face`, `eyes`, `mouth`, `person` and, with two scenes, `geometric_scene`."""
    frames_jpeg: tuple[bytes, ...]
    """The middle frame of each segment, cropped to `picture_area`, about 350 pixels along the longer side."""
    tokens: Floats | None = None
    """(segment, row, column, value): what the feature `learned` is read out of. In `maps`, that feature is 0."""

    __repr__ = short_repr
