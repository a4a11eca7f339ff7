"""Matplotlib figures in the look of the PDFs. The screening report does without, so that it starts fast."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text
from reportlab.platypus import Image

from asd_vam.reports.pdf.blocks import picture
from asd_vam.reports.pdf.scripts import printable
from asd_vam.reports.pdf.style import CASE_COLOUR, INK, MUTED, OTHER_COLOUR, REFERENCE_COLOUR, RULE, WIDTH
from asd_vam.reports.pdf.svg import offer_as_svg

_PRINT_DPI = 220
_LOOK: Any = {
    "font.family": "DejaVu Sans",
    "font.size": 7.3,
    # A dollar sign in a name is no formula.
    "text.parse_math": False,
    "text.color": INK,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={[REFERENCE_COLOUR, CASE_COLOUR, OTHER_COLOUR, INK]})",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "grid.color": RULE,
    "grid.linewidth": 0.4,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
}


@contextmanager
def plotting(height: float = 170, width: float = WIDTH) -> Iterator[Figure]:
    """A figure of this size in points. Draw on it and call `figure_block` inside the `with`."""
    with matplotlib.rc_context(_LOOK):
        figure = Figure(figsize=(width / 72, height / 72), layout="constrained")
        yield figure
        _make_printable(figure)


def figure_block(figure: Figure, name: str = "") -> Image:
    """Any figure as part of a story, at its own size or as large as a page allows. `name` is for its SVG."""
    png, lettering = io.BytesIO(), _make_printable(figure)
    figure.savefig(png, format="png", dpi=_PRINT_DPI, pil_kwargs={"compress_level": 1})
    offer_as_svg(figure, name)
    return picture(png.getvalue(), min(figure.get_figwidth() * 72, WIDTH), lettering=lettering)


def _make_printable(figure: Figure) -> str:
    """Returns all of the figure's text."""

    def lines(text: Text) -> str:
        return "\n".join(map(printable, text.get_text().split("\n")))

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # An axis writes its labels anew whenever it is drawn.
        labels = axis.get_majorticklabels()
        if any(lines(label) != label.get_text() for label in labels):
            axis.set_ticks(axis.get_majorticklocs(), [lines(label) for label in labels])
    texts = figure.findobj(Text)
    for text in texts:
        text.set_text(lines(text))
    return " ".join(text.get_text() for text in texts)
