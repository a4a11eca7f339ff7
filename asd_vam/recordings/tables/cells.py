"""Numbers, names and dates as they are spelt in table cells."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import Literal

from asd_vam.core.locales import LANGUAGES, locale_of
from asd_vam.core.text import folded

MISSING = ("", ".", "-", "NA", "N/A", "n/a", "NaN", "nan", "None", "null", "NULL", "#N/A")
_MISSING = {folded(word) for word in MISSING}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark} '’]\d{{3}})+([^\d{mark}]\d*)?") for mark in ".,"}
_MARKED = re.compile(r"[+-]?[\d.,]*([.,])\d+(e[+-]?\d+)?", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_YEAR_FIRST = re.compile(r"\s*(\d{4})(?:[-./](\d\d?)[-./](\d\d?)|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([-./])(\d\d?)\2(\d{4})(?!\d)")
DateOrder = Literal["day_first", "month_first"]


def column_key(name: str) -> str:
    """`Gaze point X [MCS norm]`, `Gaze point X (MCSnorm)` and R's `Gaze.point.X..MCSnorm.` have one key."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def cell_text(cell: str) -> str:
    """Without padding, or the guards that keep a spreadsheet from changing text: `="007"` and `'-1`."""
    text = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip().strip("\ufeff\u200b")
    # A byte-order mark, as a spreadsheet saves it after taking it for Windows-1252.
    text = text.removeprefix("ï»¿")
    if guarded := re.fullmatch(r"""="(.*)"|'([-=+@\d][^']*)""", text):
        return guarded[1] or guarded[2] or ""
    return text


def without_point_zero(name: str) -> str:
    """pandas saves the id 13 as 13.0 when its column has an empty cell."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def is_missing(cell: str) -> bool:
    return folded(cell) in _MISSING


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these numbers use. None if all that have one could be thousands too, as in 1,025."""
    votes, in_doubt = {".": 0, ",": 0}, False
    for cell in map(str.strip, cells):
        if marked := _MARKED.fullmatch(cell):
            if _EITHER_WAY.fullmatch(cell):
                in_doubt = True
            elif cell.count(marked[1]) == 1:
                votes[marked[1]] += 1
            elif _GROUPED[marked[1]].fullmatch(cell):
                votes["," if marked[1] == "." else "."] += 1
    if in_doubt and not any(votes.values()):
        return None
    return "," if votes[","] > votes["."] else "."


def three_decimals_mark(column: Iterable[str]) -> str | None:
    """The mark of a column in which every value has three decimals, as no screen has 20,000 pixels."""
    cells = [cell.strip() for cell in column if not is_missing(cell)]
    if cells and all(map(could_be_thousands, cells)) and max(abs(int(cell[:-4])) for cell in cells) >= 20:
        return cells[0][-4]
    return None


def could_be_thousands(cell: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(cell.strip()))


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """NaN for a missing value, None for anything else that is no number."""
    text = folded(cell_text(cell)).replace("−", "-")
    # Programs built with Visual C++, such as E-Prime, write -1.#IND or 1.#QNAN.
    if text in _MISSING or text.lstrip("-").startswith(("1.#", "1,#", "nan(")):
        return float("nan")
    thousands = "," if decimal == "." else "."
    if _GROUPED[thousands].fullmatch(text):
        text = re.sub(f"[{thousands} '’]", "", text)
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def parse_date(cell: str, order: DateOrder | None = None) -> date | None:
    """Without an `order`, None where day and month cannot be told apart, as in 05/06/2025."""
    if parts := _YEAR_FIRST.match(cell):
        year, month, day = (int(part) for part in parts.groups() if part)
    elif parts := _YEAR_LAST.match(cell):
        first, middle, year = int(parts[1]), int(parts[3]), int(parts[4])
        if (order := order or _order_of(parts)) is None and first != middle:
            return None
        month, day = (first, middle) if order == "month_first" else (middle, first)
    else:
        months = [_month_numbers()[word] for word in re.findall(r"[^\W\d]+", folded(cell)) if word in _month_numbers()]
        numbers = sorted(map(int, re.findall(r"(?<![\d:])\d{1,4}(?![\d:])", cell)))
        if len(months) != 1 or len(numbers) != 2:
            return None
        month, (day, year) = months[0], numbers
    try:
        return date(year, month, day) if year > 1900 else None
    except ValueError:
        return None


def date_order(cells: Iterable[str]) -> DateOrder | None:
    """The order that a column's own dates show, if they agree."""
    orders = {order for parts in map(_YEAR_LAST.match, cells) if parts and (order := _order_of(parts))}
    return orders.pop() if len(orders) == 1 else None


def _order_of(parts: re.Match[str]) -> DateOrder | None:
    if int(parts[3]) > 12:
        return "month_first"
    return "day_first" if int(parts[1]) > 12 or parts[2] == "." else None


@cache
def _month_numbers() -> dict[str, int]:
    months = (
        locale_of(language).months["format"][width] for language in LANGUAGES for width in ("wide", "abbreviated")
    )
    return {folded(name).rstrip("."): at for names in months for at, name in names.items()}
