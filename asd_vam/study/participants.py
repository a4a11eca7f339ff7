"""The participants table, as people keep it. See docs/participants.md."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from asd_vam.core.errors import CodedError, EntryProblems, listing
from asd_vam.core.language import Message, message
from asd_vam.recordings.tables.cells import column_key, is_missing, parse_number, without_point_zero
from asd_vam.study.participant import Participant
from asd_vam.study.participant_identity import one_row_each, participant_key
from asd_vam.study.participant_rows import Row, read_rows
from asd_vam.study.participant_words import NO, VISIT_COLUMNS, column_among, group_of, sex_of
from asd_vam.study.setup import Groups

MAX_PARTICIPANTS = 10_000
_OLDEST_YEARS = 120
_UNITS_PER_YEAR = {"age_years": 1, "age_months": 12}
# Codes, which stay as typed even when they are all digits.
_TEXT_COLUMNS = ("participant", "group", "sex", "site", "family", "exclude", "name")


_log = logging.getLogger(__name__)


def read_participants(path: Path, groups: Groups | None) -> tuple[Participant, ...]:
    """`groups` is None for a clinic's table, which needs no group column. Raises every row's problems at once."""
    people, problems = survey_participants(path, groups)
    if problems:
        raise EntryProblems(message("participants_problems", file=path.name), problems)
    return people


def survey_participants(path: Path, groups: Groups | None) -> tuple[tuple[Participant, ...], tuple[Message, ...]]:
    """Everyone who has an id, with what is wrong. A group that cannot be read is empty."""
    headers, rows = read_rows(path)
    if groups and "group" not in headers:
        found, labels = listing(headers.values(), 20), listing(groups.labels)
        raise CodedError("participants_no_group", file=path.name, found=found, labels=labels)
    rows = _without_footnotes(rows, groups)
    if not rows:
        raise CodedError("participants_none", file=path.name)
    if len({row.cells["participant"] for row in rows}) > MAX_PARTICIPANTS:
        raise CodedError("participants_too_many", file=path.name, limit=MAX_PARTICIPANTS)
    merged, repeats = one_row_each(rows, groups)
    _unify_spellings(merged)
    problems = [
        *(message("participant_row_too_wide", row=row.number) for row in rows if row.is_too_wide),
        *(message("participant_id_missing", row=row.number) for row in rows if not row.cells["participant"]),
        *repeats,
        *(_group_problems(merged, groups) if groups else ()),
        *_age_problems(merged, headers),
    ]
    numeric = {name for name in headers if name not in _TEXT_COLUMNS and _is_numeric(merged, name)}
    for name in headers if groups else ():
        if name not in _TEXT_COLUMNS:
            _warn_of_text_among_numbers(merged, name, path.name)
    visit = column_among(headers, VISIT_COLUMNS)
    return tuple(_participant(row, groups, numeric, visit) for row in merged), tuple(problems)


def _without_footnotes(rows: list[Row], groups: Groups | None) -> list[Row]:
    """A sentence alone on its row, under the last person, is a note."""

    def is_note(row: Row) -> bool:
        filled = [cell for cell in row.cells.values() if cell]
        return len(filled) == 1 and (len(filled[0].split()) > 2 or filled[0].startswith(("#", "*")))

    end = len(rows)
    while groups and end and is_note(rows[end - 1]):
        end -= 1
    return rows[:end]


def _unify_spellings(rows: list[Row]) -> None:
    """`Campinas` and `campinas ` are one site, and must share a fold or a stratum."""
    for name in {"site", "family"}.intersection(*(row.cells for row in rows)):
        first: dict[str, str] = {}
        for row in rows:
            row.cells[name] = first.setdefault(participant_key(row.cells[name]), row.cells[name])


def _group_problems(rows: list[Row], groups: Groups) -> Iterator[Message]:
    numbers = defaultdict(list)
    for row in rows:
        cell = row.cells["group"]
        if group_of(cell, groups) is None and (cell or not _unless_no(row, "exclude")):
            numbers[cell].append(row.number)
    for cell, own in numbers.items():
        code = "participant_group_unknown" if cell else "participant_group_missing"
        yield message(code, rows=listing(own, 30), value=cell, labels=listing(groups.labels))


def _age_problems(rows: list[Row], headers: dict[str, str]) -> Iterator[Message]:
    for name in (name for name in _UNITS_PER_YEAR if name in headers):
        for row in rows:
            if not is_missing(row.cells[name]) and _age_years(row, name) is None:
                yield message("participant_age_wrong", row=row.number, value=row.cells[name], column=headers[name])


def _number(cell: str) -> float | None:
    # Ages and scores stay under a thousand, so a lone comma is a decimal one.
    value = parse_number(cell, "," if cell.rfind(",") > cell.rfind(".") else ".")
    return value if value is not None and math.isfinite(value) else None


def _is_numeric(rows: list[Row], name: str) -> bool:
    return all(is_missing(row.cells[name]) or _number(row.cells[name]) is not None for row in rows)


def _age_years(row: Row, name: str) -> float | None:
    years = (_number(row.cells.get(name, "")) or 0) / _UNITS_PER_YEAR[name]
    return years if 0 < years <= _OLDEST_YEARS else None


def _text(row: Row, name: str) -> str | None:
    cell = row.cells.get(name, "")
    return None if is_missing(cell) else cell


def _unless_no(row: Row, name: str) -> str | None:
    cell = _text(row, name)
    return None if cell is None or column_key(cell) in NO or _number(cell) == 0 else cell


def _warn_of_text_among_numbers(rows: list[Row], name: str, file_name: str) -> None:
    filled = [row for row in rows if _text(row, name)]
    texts = [f"row {row.number}: '{row.cells[name]}'" for row in filled if _number(row.cells[name]) is None]
    if 0 < 2 * len(texts) < len(filled):
        _log.warning("%s: %s is not used as a number, since it holds text (%s).", file_name, name, listing(texts, 3))


def _participant(row: Row, groups: Groups | None, numeric: set[str], visit_column: str | None) -> Participant:
    id, sex = row.study_id, _text(row, "sex")
    group = (group_of(row.cells["group"], groups) or "") if groups else ""
    age_years = _age_years(row, "age_years") or _age_years(row, "age_months")
    sex, exclude = sex and sex_of(sex), _unless_no(row, "exclude")
    columns = {name: _number(cell) if name in numeric else _text(row, name) for name, cell in row.cells.items()}
    cleaned = {"participant": id, "group": group or _text(row, "group"), "sex": sex, "exclude": exclude}
    columns |= {name: value for name, value in cleaned.items() if name in columns}
    if columns.keys() & _UNITS_PER_YEAR:
        columns["age_years"] = age_years
    visit = _text(row, visit_column or "")
    return Participant(
        id,
        group,
        age_years,
        sex,
        site=_text(row, "site"),
        family=_unless_no(row, "family") or (id if row.has_visits else None),
        exclude=exclude,
        columns=columns,
        row=row.number,
        visit=visit and without_point_zero(visit),
        export_id=None if id == row.cells["participant"] else row.cells["participant"],
    )
