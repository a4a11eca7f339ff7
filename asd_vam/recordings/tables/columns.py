"""The columns that a reader took from a table, as arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Flags, Floats, Integers
from asd_vam.core.text import folded


@dataclass(frozen=True, eq=False)
class Labels:
    """A text column. Cells that differ only in case, spacing or Unicode form share a code; code 0 is an empty cell."""

    codes: Integers
    names: tuple[str, ...]

    def __getitem__(self, row: int | np.integer) -> str:
        return self.names[int(self.codes[row])]

    def where(self, test: Callable[[str], object]) -> Flags:
        """The rows whose folded text passes `test`."""
        return np.array([bool(test(folded(name))) for name in self.names]).take(self.codes)

    def among(self, *folded_names: str) -> Flags:
        return self.where(folded_names.__contains__)

    def carried(self) -> "Labels":
        """Each empty cell takes the one above, or the first there is."""
        if self.filled.all() or not self.filled.any():
            return self
        source_rows = np.maximum.accumulate(np.where(self.filled, np.arange(len(self.codes)), self.filled.argmax()))
        return Labels(self.codes[source_rows], self.names)

    @property
    def filled(self) -> Flags:
        return self.codes > 0

    @property
    def first(self) -> str:
        """The first cell that is not empty."""
        return self[self.filled.argmax()] if len(self.codes) else ""


@dataclass(frozen=True, eq=False)
class Columns:
    """By the reader's own keys. A column that the table lacks reads as empty."""

    lines: Integers
    """Each row's number in the file, from 1."""
    numbers: dict[str, Floats]
    labels: dict[str, Labels]

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, key: str) -> bool:
        return key in self.numbers or key in self.labels

    def number(self, key: str) -> Floats:
        return self.numbers[key] if key in self.numbers else np.full(len(self), np.nan)

    def label(self, key: str) -> Labels:
        return self.labels[key] if key in self.labels else Labels(np.broadcast_to(np.int32(0), len(self)), ("",))

    def take(self, rows: Integers | Flags | slice) -> "Columns":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
        if isinstance(rows, np.ndarray) and len(rows) == len(self) and np.array_equal(rows, np.arange(len(rows))):
            return self
        return Columns(
            self.lines[rows],
            {key: values[rows] for key, values in self.numbers.items()},
            {key: Labels(labels.codes[rows], labels.names) for key, labels in self.labels.items()},
        )

    def groups(self, *keys: str) -> Iterator["Columns"]:
        """The rows of each combination of these labels, in order of first appearance."""
        if not len(self):
            return
        combined = np.zeros(len(self), np.int64)
        for labels in map(self.label, keys):
            combined = combined * len(labels.names) + labels.codes
        if (combined == combined[0]).all():
            yield self
            return
        order = np.argsort(combined, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(combined[order])) + 1)
        yield from map(self.take, sorted(groups, key=lambda rows: rows[0]))
