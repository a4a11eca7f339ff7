"""Screens and rectangles. Everywhere in the package the origin is top left, y grows downwards, arrays are (y, x)."""

import math
from typing import NamedTuple

from pydantic import Field

from asd_vam.core.records import Record


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Screen(Record):
    # The bounds catch millimetres, metres and inches typed as centimetres.
    width_px: int = Field(ge=100, le=20_000)
    height_px: int = Field(ge=100, le=20_000)
    width_cm: float = Field(ge=4, le=250)
    height_cm: float = Field(ge=4, le=200)
    distance_cm: float = Field(ge=15, le=350)

    @property
    def px_per_degree(self) -> tuple[float, float]:
        """Horizontal and vertical pixels in one degree of visual angle, at the screen's centre."""
        degree_cm = self.distance_cm * math.tan(math.radians(1))
        return degree_cm * self.width_px / self.width_cm, degree_cm * self.height_px / self.height_cm
