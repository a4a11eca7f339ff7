"""Regions of interest as a study describes them: rectangles, ellipses and polygons, still or with key frames."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Record

Kind = Literal["rectangle", "ellipse", "polygon"]
Corners = tuple[tuple[float, float], ...]
SizePx = tuple[Annotated[float, Field(ge=1)], Annotated[float, Field(ge=1)]]
MOST_CORNERS = 200
# Under a frame or two, so it catches seconds typed as ms.
_SHORTEST_MS = 50


class Shape(Record):
    rectangle: Rect | None = None
    ellipse: Rect | None = None
    """The box around it."""
    polygon: Annotated[Corners, Field(min_length=3, max_length=MOST_CORNERS)] | None = None
    angle_deg: float = 0
    """Turned clockwise, about the centre of the box around it."""

    @property
    def kind(self) -> Kind | None:
        return "rectangle" if self.rectangle else "ellipse" if self.ellipse else "polygon" if self.polygon else None

    @property
    def corners(self) -> Corners:
        """Of a box, the top left and the bottom right."""
        if box := self.rectangle or self.ellipse:
            return (box.left, box.top), (box.left + box.width, box.top + box.height)
        return self.polygon or ()

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if sum(map(bool, (self.rectangle, self.ellipse, self.polygon))) > 1:
            raise ValueError("give one of rectangle, ellipse and polygon; two entries can share a name")
        if (box := self.rectangle or self.ellipse) and min(box.width, box.height) < 0:
            raise ValueError("give [left, top, width, height]; a width or a height cannot be negative")
        return self


class KeyFrame(Shape):
    time_ms: float = Field(ge=0)
    visible: bool = True

    @model_validator(mode="after")
    def _drawn_or_hidden(self) -> Self:
        if self.visible and not self.kind:
            raise ValueError("give a rectangle, an ellipse or a polygon, or `visible: false`")
        return self


class Region(Shape):
    name: str = ""
    key_frames: tuple[KeyFrame, ...] = ()
    file: str | None = None
    """BeGaze's XML or EyeLink's .ias, which stands for all the regions in it."""
    start_ms: float = Field(0, ge=0)
    end_ms: float | None = None
    size_px: SizePx | None = None
    """The picture on which it was drawn. With it, places are its pixels; without, shares of the stimulus."""
    feature: bool = False
    """It joins the default features."""

    @property
    def frames(self) -> list[KeyFrame]:
        """In order of time. A still shape is one."""
        if self.kind:
            return [KeyFrame(time_ms=0, **self.model_dump(include=set(Shape.model_fields)))]
        return sorted(self.key_frames, key=lambda frame: frame.time_ms)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if sum(map(bool, (self.kind, self.key_frames, self.file))) != 1:
            raise ValueError("give one of rectangle, ellipse, polygon, key_frames and file")
        if bool(self.name.strip()) == bool(self.file):
            raise ValueError("a file names its own regions; remove 'name'" if self.file else "'name' is missing")
        if self.angle_deg and not self.kind:
            raise ValueError("angle_deg goes beside a rectangle, an ellipse or a polygon")
        if not self.size_px and any(frame.angle_deg for frame in self.frames):
            raise ValueError("a turned shape needs its places in pixels; add size_px")
        times_ms = [frame.time_ms for frame in self.key_frames]
        if len(set(times_ms)) < len(times_ms):
            raise ValueError("two key frames have the same time_ms")
        if len({frame.kind for frame in self.key_frames} - {None}) > 1:
            raise ValueError("its key frames must all be rectangles, all ellipses or all polygons")
        if self.end_ms is not None and self.end_ms - self.start_ms < _SHORTEST_MS:
            raise ValueError(f"end_ms must be at least {_SHORTEST_MS} ms after start_ms")
        if len(times_ms) > 1 and max(times_ms) < _SHORTEST_MS:
            raise ValueError(f"its key frames all lie in the first {_SHORTEST_MS} ms; give time_ms in milliseconds")
        return self
