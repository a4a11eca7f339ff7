"""Text in a script that the PDFs cannot set is left out, and the page says so. A garbled name would be worse."""

import re
import unicodedata
from functools import cache
from weakref import WeakKeyDictionary

from reportlab.pdfgen.canvas import Canvas

from asd_vam.reports.pdf.style import font_characters

LEFT_OUT = "[…]"
# The font has Arabic and Hebrew letters, but they would come out unjoined and from left to right.
_RIGHT_TO_LEFT = ("R", "AL", "AN")
_GAP = "\0"
_GAPS = re.compile(rf"{_GAP}(?:[ .,'’·-]*{_GAP})*")
_last_page_with_a_gap: WeakKeyDictionary[Canvas, int] = WeakKeyDictionary()


def printable(text: str) -> str:
    """Accents joined to their letters, as the font needs them, and `LEFT_OUT` for each run of what it cannot set."""
    if text.isascii() and text.isprintable():
        return text
    printed = [""]
    for character in unicodedata.normalize("NFC", text):
        # A vowel sign or an accent goes with its letter.
        if printed[-1] != _GAP or not unicodedata.category(character).startswith("M"):
            printed.append(_as_printed(character))
    return _GAPS.sub(LEFT_OUT, "".join(printed))


def note_gaps(canvas: Canvas, printed: str) -> None:
    """For whatever draws text on a page."""
    if LEFT_OUT in printed:
        _last_page_with_a_gap[canvas] = canvas.getPageNumber()


def page_has_gaps(canvas: Canvas) -> bool:
    return _last_page_with_a_gap.get(canvas) == canvas.getPageNumber()


@cache
def _as_printed(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cc", "Cs", "Zl", "Zp"):
        return " "
    if category == "Cf":
        return ""
    # The second form is for full-width digits, letters and spaces, as East Asian keyboards type them.
    for form in (character, unicodedata.normalize("NFKC", character)):
        is_left_to_right = all(unicodedata.bidirectional(letter) not in _RIGHT_TO_LEFT for letter in form)
        if is_left_to_right and all(ord(letter) in font_characters() for letter in form):
            return form
    return _GAP
