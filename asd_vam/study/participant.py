"""A row of the participants table, with its recordings."""

from dataclasses import dataclass, field

from asd_vam.recordings.recording import Recording
from asd_vam.study.setup import Setup


@dataclass(frozen=True)
class Participant:
    id: str
    """As in the table; `SITE-ID` where two sites use the same."""
    group: str
    """The study's own spelling of the label; empty in a table without groups."""
    age_years: float | None = None
    sex: str | None = None
    """`F` or `M` where the cell says so in any usual way, else as typed."""
    site: str | None = None
    family: str | None = None
    """People with the same value stay in one fold. Rows that may be one person's have the id, for want of one."""
    exclude: str | None = None
    """Why this person is left out."""
    columns: dict[str, float | str | None] = field(default_factory=dict, hash=False)
    """Every column, those above too, by lower-case name: floats in a numeric column, None for an empty cell."""
    row: int = field(default=0, compare=False)
    """The row in the table, as a spreadsheet counts."""
    visit: str | None = None
    """Tells apart the rows of a person who came more than once. They share `id` and `group`."""
    export_id: str | None = None
    """The id that the exports have, where `id` has the site in front."""
    recordings: tuple[tuple[Recording, Setup], ...] = field(default=(), compare=False, repr=False)
    """Filled in by `enrol`."""
