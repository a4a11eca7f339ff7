"""Small vector drawings, for the PDF and the web page alike. Unlike elsewhere, y grows upwards here."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from reportlab.graphics import renderPDF
from reportlab.graphics.shapes import Circle, Drawing, Line, Polygon, String
from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable

from asd_vam.reports.pdf.scripts import note_gaps, printable
from asd_vam.reports.pdf.style import BOLD, INK, MUTED, REGULAR, WHITE, register_fonts, shortened

LABEL_SIZE = 7.3
_colour = cache(HexColor)
Anchor = Literal["start", "middle", "end"]


class Sketch:
    def __init__(self, width: float, height: float) -> None:
        register_fonts()
        self.drawing = Drawing(width, height, initialFontName=REGULAR)

    def text(
        self, x: float, y: float, text: str, anchor: Anchor = "start", *, bold: bool = False, room: float = 1000
    ) -> None:
        font, colour = (BOLD, INK) if bold else (REGULAR, MUTED)
        line = shortened(printable(text), room, LABEL_SIZE, font)
        look = {"fontName": font, "fontSize": LABEL_SIZE, "fillColor": _colour(colour), "textAnchor": anchor}
        self.drawing.add(String(x, y, line, **look))  # type: ignore[arg-type]

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: str = MUTED, width: float = 0.5, dashed: bool = False
    ) -> None:
        dashes = [3, 2] if dashed else []
        self.drawing.add(Line(x1, y1, x2, y2, strokeColor=_colour(colour), strokeWidth=width, strokeDashArray=dashes))

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.area([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def area(self, corners: Sequence[tuple[float, float]], colour: str) -> None:
        flat = [coordinate for corner in corners for coordinate in corner]
        self.drawing.add(Polygon(flat, fillColor=_colour(colour), strokeColor=None))

    def whiskers(self, left: float, right: float, y: float) -> None:
        """An interval."""
        self.line(left, y, right, y, INK, 1.4)
        for end in (left, right):
            self.line(end, y - 3, end, y + 3, INK, 1.4)

    def dot(self, x: float, y: float, radius: float, colour: str, outline: str | None = None) -> None:
        stroke = _colour(outline) if outline else None
        self.drawing.add(Circle(x, y, radius, fillColor=_colour(colour), strokeColor=stroke, strokeWidth=0.6))

    def diamond(self, x: float, y: float, radius: float = 5) -> None:
        """The mark of the person who was screened."""
        corners = [x - radius, y, x, y + radius, x + radius, y, x, y - radius]
        self.drawing.add(Polygon(corners, fillColor=_colour(INK), strokeColor=_colour(WHITE), strokeWidth=0.8))

    def svg(self) -> str:
        from reportlab.graphics import renderSVG

        # A browser knows the font by another name, or lacks it. Verdana has much the same widths.
        svg, family = renderSVG.drawToString(self.drawing), "font-family: DejaVu Sans, Verdana, sans-serif;"
        return svg.replace(f"font-family: {BOLD};", f"{family} font-weight: bold;").replace(
            f"font-family: {REGULAR};", family
        )


class SketchBlock(Flowable):
    """A sketch drawn to the width that the page gives it."""

    def __init__(self, draw_at_width: Callable[[float], Sketch]) -> None:
        super().__init__()
        self._draw_at_width = cache(draw_at_width)
        self.spaceAfter = 3

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:
        self._drawing = self._draw_at_width(aW).drawing
        return aW, self._drawing.height

    def draw(self) -> None:
        note_gaps(self.canv, " ".join(shape.text for shape in self._drawing.contents if isinstance(shape, String)))
        renderPDF.draw(self._drawing, self.canv, 0, 0)
