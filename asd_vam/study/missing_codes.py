"""Numbers such as -9999 that statistics programs and archives write in place of an empty cell."""

import re
from collections.abc import Collection

from asd_vam.core.errors import listing
from asd_vam.core.text import folded
from asd_vam.study.participant_rows import Row, number_in

_NEVER_A_LABEL = re.compile(r"-9{2,}")
_USUAL_CODE = re.compile(r"-9|-?(9{2,}|8{2,}|7{2,})")
# An IQ of 99 is a score. A usual code is one only this many times further from 0 than its column's other values.
_FAR_OUTSIDE = 3
_VALUES_TO_COMPARE_WITH = 3


def blank_missing_codes(rows: list[Row], labels: Collection[str], stated: tuple[str, ...] | None) -> list[str]:
    """Empties such cells in place, and says in which columns it had to judge. `labels` are the columns of names."""
    judged = []
    for name in (name for name in rows[0].cells if name != "participant"):
        cells = {row.cells[name] for row in rows}
        codes = _usual_codes(cells, name in labels) if stated is None else _stated_codes(cells, stated)
        for row in rows if codes else ():
            row.cells[name] = "" if row.cells[name] in codes else row.cells[name]
        if codes and stated is None:
            judged.append(f"{listing(sorted(codes))} under {name}")
    return judged


def _stated_codes(cells: set[str], stated: tuple[str, ...]) -> set[str]:
    def meaning(cell: str) -> float | str:
        return folded(cell) if (number := number_in(cell)) is None else number

    meanings = set(map(meaning, stated))
    return {cell for cell in cells if meaning(cell) in meanings}


def _usual_codes(cells: set[str], are_labels: bool) -> set[str]:
    if not any(_USUAL_CODE.search(cell) or "−" in cell for cell in cells):
        return set()
    numbers = {cell: number for cell in cells if (number := number_in(cell)) is not None}
    pattern = _NEVER_A_LABEL if are_labels else _USUAL_CODE
    codes = {cell: number for cell, number in numbers.items() if pattern.fullmatch(f"{number:.15g}")}
    values = [number for cell, number in numbers.items() if cell not in codes]
    lowest = _FAR_OUTSIDE * min([0, *values])
    highest = _FAR_OUTSIDE * max(values) if len(values) >= _VALUES_TO_COMPARE_WITH else float("inf")
    return {cell for cell, code in codes.items() if not lowest <= code <= max(0, highest)}
