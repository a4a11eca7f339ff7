"""Chosen columns of delimited text as arrays. A large table is parsed in pieces, on every core."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from asd_vam.core.records import Floats, Integers
from asd_vam.recordings.tables.cells import MISSING, cell_text

# Large enough to hide pandas's cost per call. A piece takes about five times this in memory while it is parsed.
PIECE_BYTES = 6_000_000
_MOST_THREADS = 8


class Text(NamedTuple):
    """A text column."""

    cells: list[str]
    """In order of first appearance. A cell can be listed more than once."""
    codes: Integers


Parsed = tuple[dict[int, Floats], dict[int, Text]]
"""By position in the table, with a row for every line, the empty ones too."""


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    columns: int
    floats: frozenset[int]
    texts: frozenset[int]


def parse(data: bytes, start: int, stop: int, layout: Layout) -> Parsed:
    """Raises ValueError on a float cell that is no plain number, and ParserError on an open quotation mark."""
    cuts = [start]
    while cut := data.find(b"\n", cuts[-1] + PIECE_BYTES, stop) + 1:
        cuts.append(cut)
    pieces = [memoryview(data)[first:last] for first, last in pairwise([*cuts, stop])]
    if len(pieces) == 1:
        return _parse_piece(pieces[0], layout)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        floats, texts = zip(*pool.map(lambda piece: _parse_piece(piece, layout), pieces), strict=True)
    return (
        {at: np.concatenate([piece[at] for piece in floats]) for at in layout.floats},
        {at: _joined([piece[at] for piece in texts]) for at in layout.texts},
    )


def _parse_piece(piece: memoryview, layout: Layout) -> Parsed:
    # A first row of dashes fixes the number of columns, and keeps pandas from reading the category 007 as 7.
    dashes = layout.delimiter.join("-" * layout.columns).encode() + b"\n"
    frame = pd.read_csv(
        io.BytesIO(dashes + piece),
        sep=layout.delimiter,
        header=None,
        usecols=sorted(layout.floats | layout.texts),
        index_col=False,
        dtype={at: "float64" if at in layout.floats else "category" for at in layout.floats | layout.texts},
        na_values=dict.fromkeys(layout.floats, MISSING),  # type: ignore[arg-type]  # Positions are valid keys.
        keep_default_na=False,
        decimal=layout.decimal,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )
    return {at: frame[at].to_numpy()[1:] for at in layout.floats}, {at: _text(frame[at]) for at in layout.texts}


def _text(column: pd.Series) -> Text:
    values = column.array
    assert isinstance(values, pd.Categorical)
    codes, order = pd.factorize(values.codes[1:])
    # Code -1, a cell that the row lacks, takes the last.
    cells = [*values.categories.tolist(), ""]
    return Text([cell_text(cells[index]) for index in order.tolist()], codes.astype(np.int32))


def _joined(parts: list[Text]) -> Text:
    offsets = np.cumsum([0, *(len(part.cells) for part in parts)]).tolist()
    codes = np.concatenate([part.codes + offset for part, offset in zip(parts, offsets, strict=False)])
    return Text([cell for part in parts for cell in part.cells], codes)
