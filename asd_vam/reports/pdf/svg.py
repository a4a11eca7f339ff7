"""Each figure of a PDF also as an SVG of its own, in `figures/` beside it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from asd_vam.core.earlier import set_aside
from asd_vam.core.files import replacing
from asd_vam.reports.pdf.style import MARK_COLOUR

_LONGEST_NAME = 50


@dataclass
class _Report:
    path: Path
    marks: str
    written: set[Path] = field(default_factory=set)


_current: ContextVar[_Report | None] = ContextVar("report", default=None)


@contextmanager
def figures_as_svg(pdf: Path, marks: tuple[str, ...]) -> Iterator[None]:
    """Around the making of a PDF. An earlier run's figure that this one does not make is set aside."""
    token = _current.set(report := _Report(pdf, ", ".join(marks)))
    try:
        yield
    finally:
        _current.reset(token)
    for path in set((pdf.parent / "figures").glob(f"{pdf.stem}-*.svg")) - report.written:
        set_aside(path)


def offer_as_svg(figure: Figure, name: str) -> None:
    """Of a figure that has been drawn. Without a name, it is called after its first title or axis."""
    if (report := _current.get()) is None:
        return
    axes = figure.axes[0]
    words = name or re.sub(r"\d.*", "", axes.get_title("left") or axes.get_xlabel() or axes.get_ylabel())
    stem = "-".join(re.findall(r"[^\W_]+", f"{report.path.stem} {words or 'figure'}".lower()))[:_LONGEST_NAME]
    paths = (report.path.parent / "figures" / f"{stem}{f'-{number}' * (number > 1)}.svg" for number in count(1))
    report.written.add(path := next(path for path in paths if path not in report.written))
    figure.set_layout_engine("none")
    lacks_marks = report.marks and report.marks not in [text.get_text() for text in figure.findobj(Text)]
    if lacks_marks:
        figure.text(0, 1, report.marks, va="bottom", color=MARK_COLOUR, fontsize=7.3)
    save_svg(figure, path, tight=bool(lacks_marks))


def save_svg(figure: Figure, path: Path, *, tight: bool = False) -> None:
    """Text stays text, so that it can be edited. The same figure gives the same file."""
    for text in figure.findobj(Text):
        # The same font first, and then others for a computer that lacks it.
        text.set_fontfamily("sans-serif")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "asd-vam"}), replacing(path) as draft:
        figure.savefig(draft, dpi=220, metadata={"Date": None}, bbox_inches="tight" if tight else None)
