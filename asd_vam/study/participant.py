"""A row of the participants table."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Participant:
    id: str
    group: str
    """The study's own spelling of the label; empty in a table without groups."""
    age_years: float | None = None
    sex: str | None = None
    """`F` or `M` where the cell says so in any usual way, else as typed."""
    site: str | None = None
    family: str | None = None
    exclude: str | None = None
    """Why this person is left out."""
    columns: dict[str, float | str | None] = field(default_factory=dict)
    """Every column, those above too, by lower-case name: floats in a numeric column, None for an empty cell."""
    row: int = field(default=0, compare=False)
    """The row in the table, as a spreadsheet counts."""
