"""The details that `screen` is given: a table of children, and options that complete it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from asd_vam.clinic.details import child_of
from asd_vam.core.errors import CodedError, listing
from asd_vam.core.language import Message, message
from asd_vam.screening.result import Child
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.participants import read_participants


class Roster:
    """Children go by their `participant_key`."""

    def __init__(self, table: Path | None, name: str | None, age_years: float | None, sex: str | None) -> None:
        self._given = child_of("--name" if age_years is None else "--age-years", name, age_years, sex)
        self._table = table
        self._rows = {participant_key(row.id): row for row in read_participants(table, None)} if table else {}

    def warnings(self, ids: Mapping[str, str]) -> Iterator[Message]:
        """About the children found in the exports. One name for several of them is refused."""
        if self._given.name and len(ids) > 1:
            raise CodedError("clinic_one_name", participants=listing(ids.values()))
        if self._table:
            unlisted = (participant for key, participant in ids.items() if key not in self._rows)
            yield from (message("clinic_not_in_table", participant=id, file=self._table.name) for id in unlisted)
        if (sharing := sum(map(self._takes_an_option, ids))) > 1:
            yield message("clinic_shared_details", count=sharing)

    def child(self, key: str, *, alone: bool) -> Child:
        """The options override the table for a child who is screened alone, and otherwise fill its gaps."""
        if (row := self._rows.get(key)) is None:
            return self._given
        listed = child_of(row.id, str(row.columns.get("name") or ""), row.age_years, row.sex)
        weaker, stronger = (listed, self._given) if alone else (self._given, listed)
        return weaker.model_copy(update=stronger.model_dump(exclude_none=True))

    def _takes_an_option(self, key: str) -> bool:
        row = self._rows.get(key)
        return any(getattr(self._given, name) and not getattr(row, name, None) for name in ("age_years", "sex"))
