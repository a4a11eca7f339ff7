"""Which rows of the participants table are one person, and which are one visit of that person."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from asd_vam.core.errors import listing
from asd_vam.core.language import Message, message
from asd_vam.core.text import folded
from asd_vam.recordings.tables.cells import cell_text, column_key, is_missing, without_point_zero
from asd_vam.study.participant_rows import Row
from asd_vam.study.participant_words import REDCAP_ROW_KINDS, VISIT_COLUMNS, column_among, group_of, sex_of
from asd_vam.study.setup import Groups

# What does not change from one visit to the next, so that one row can give it for all.
_LASTING = ("group", "sex", "family", "site")


def participant_key(id: str) -> str:
    """Equal for ids that differ only in case, spacing or Unicode form. `007` is not `7`, but pandas's `7.0` is."""
    return without_point_zero(folded(cell_text(id)))


def one_row_each(rows: list[Row], groups: Groups | None) -> tuple[list[Row], list[Message]]:
    """A row per person and visit, and what is wrong. A clinic's table, without `groups`, has one row to an id."""
    is_redcap = any(column_key(name) in REDCAP_ROW_KINDS for name in rows[0].cells)
    visit = column_among(rows[0].cells, VISIT_COLUMNS) if groups else None
    by_id = _by(rows, "participant")
    by_id.pop("", None)
    merged, problems = [], []
    for namesakes in by_id.values():
        by_site = _by(namesakes, "site")
        is_split = groups is not None and len(by_site) > 1 and "" not in by_site
        for own in by_site.values() if is_split else [namesakes]:
            by_visit = _by(own, visit)
            # REDCap's forms that belong to no visit, such as the enrolment.
            shared = by_visit.pop("") if is_redcap and len(by_visit) > 1 and "" in by_visit else []
            id = own[0].cells["participant"]
            values = {"rows": listing(row.number for row in own), "id": id}
            if len(by_visit) > 1 and "" in by_visit:
                problems.append(message("participant_visit_missing", **values))
            elif not all(len(one) == 1 or (is_redcap and _agree(one, groups)) for one in by_visit.values()):
                problems.append(
                    message("participant_repeated_in_study" if groups else "participant_repeated", **values)
                )
            elif differing := _differing(own, _LASTING, groups):
                problems.append(message("participant_visits_differ", **values, column=differing))
            lasting = {name: cell for name, cell in _merged(own).cells.items() if name in _LASTING}
            study_id = f"{lasting['site']}-{id}" if is_split else id
            if is_split and participant_key(study_id) in by_id:
                problems.append(message("participant_repeated_in_study", **values | {"id": study_id}))
            for one in by_visit.values():
                row = _merged([*one, *shared])
                cells = row.cells | lasting | {"participant": id}
                merged.append(replace(row, cells=cells, study_id=study_id, has_visits=len(by_visit) > 1))
    return merged, problems


def _by(rows: Iterable[Row], name: str | None) -> dict[str, list[Row]]:
    by_key = defaultdict(list)
    for row in rows:
        cell = row.cells.get(name or "", "")
        by_key[participant_key(cell) if name == "participant" or not is_missing(cell) else ""].append(row)
    return dict(by_key)


def _merged(rows: list[Row]) -> Row:
    """The first value of each column."""
    cells = {name: next((row.cells[name] for row in rows if row.cells[name]), "") for name in rows[0].cells}
    return Row(rows[0].number, cells)


def _agree(rows: list[Row], groups: Groups | None) -> bool:
    """REDCap writes a row per event or form. They are one person unless they disagree on who that is."""
    return _differing(rows, (*_LASTING, "age_years", "age_months"), groups) is None


def _differing(rows: list[Row], names: Iterable[str], groups: Groups | None) -> str | None:
    """The first of these columns in which the rows hold two values."""

    def meant(cell: str, name: str) -> str:
        if name == "group" and groups:
            return group_of(cell, groups) or folded(cell)
        return participant_key(sex_of(cell) if name == "sex" else cell)

    for name in names:
        if len({meant(row.cells[name], name) for row in rows if row.cells.get(name)}) > 1:
            return name
    return None
