"""What a number is a number of."""

from typing import Any, NamedTuple

import pandas as pd

ALL_STIMULI = "all"
SHARE, FIRST_LOOK, DISTANCE = "share", "first_look_ms", "distance_from_typical_deg"


class Quantity(NamedTuple):
    stimulus: str
    measure: str
    region: str | None = None
    window: str | None = None


KEY = list(Quantity._fields)
Values = dict[Quantity, float | None]


def quantity_in(row: Any) -> Quantity:
    """Of a table's row. A study without windows has no column for them."""
    region, window = (None if pd.isna(cell := getattr(row, name, None)) else cell for name in ("region", "window"))
    return Quantity(row.stimulus, row.measure, region, window)
