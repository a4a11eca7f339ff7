"""What is known of a stimulus. Screening imports this, so it needs no video library."""

from typing import Literal

from asd_vam.core.records import Record


class Scene(Record):
    """A stretch of a two-scene stimulus, and where its social scene is."""

    start_ms: float
    end_ms: float
    biological: Literal["left", "right", "top", "bottom"]


class Segment(Record):
    """Frames that share one map. Segments are in order and never overlap; transition frames belong to none."""

    start_ms: float
    end_ms: float
    scene: int = 0
    """Shots that show the same scene share this number."""


class Media(Record):
    file_name: str
    sha256: str
    width_px: int
    height_px: int
    duration_ms: float | None
    """None for a still picture."""
