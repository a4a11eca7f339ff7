"""What is known of a stimulus. Screening imports this, so it needs no video library."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from asd_vam.core.records import Record

# The eyes need about this long to reach a target and rest on it. The bound also catches seconds typed as ms.
SHORTEST_TARGET_MS = 400


def description_path(video: Path) -> Path:
    """Where `compose` lists a video's scenes and targets."""
    return video.with_suffix(".stimulus.yaml")


def sheet_path(video: Path) -> Path:
    """Where `compose` draws a video's shots."""
    return video.with_suffix(".sheet.png")


class Scene(Record):
    """A stretch of a two-scene stimulus, and where its social scene is."""

    start_ms: float
    end_ms: float
    biological: Literal["left", "right", "top", "bottom"]
    division: tuple[float, float] | None = None
    """Where the first scene ends and the second begins, in shares of the frame. None: as found in the picture."""

    @model_validator(mode="after")
    def _inside(self) -> Self:
        if self.division and not 0 < self.division[0] <= self.division[1] < 1:
            raise ValueError("'division' is two rising shares of the frame, such as [0.64, 0.66]")
        return self


class Target(Record):
    """A known place to which a viewer was drawn to look."""

    start_ms: float = Field(ge=0)
    end_ms: float
    x: float = Field(ge=0, le=1)
    """A share of the stimulus as placed; of the screen, for a stimulus without a file."""
    y: float = Field(ge=0, le=1)

    @model_validator(mode="after")
    def _long_enough(self) -> Self:
        if self.end_ms - self.start_ms < SHORTEST_TARGET_MS:
            raise ValueError(f"end_ms must be at least {SHORTEST_TARGET_MS} ms after start_ms")
        return self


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
    """As a player shows it: upright, and in square pixels."""
    height_px: int
    duration_ms: float | None
    """None for a still picture."""
    stored_size_px: tuple[int, int] | None = None
    """Where the file's frames have another size than a player shows. An export may state either."""
