"""The folder of reports. Runs take turns in it, and each finishes what a stopped one left half done."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock

from asd_vam.clinic.file_names import file_stem, numbered
from asd_vam.clinic.results_table import COLUMNS, TABLE, Cells, is_our_row, read_table, row_of, table_bytes
from asd_vam.core.earlier import keep_if_wanted
from asd_vam.core.errors import CodedError
from asd_vam.core.files import check_writable, write_bytes, write_text
from asd_vam.core.language import Language, Message, message
from asd_vam.core.text import folded
from asd_vam.screening.result import Result

LOCK = ".asd-vam.lock"
_UNFINISHED = ".unfinished"


class ResultsFolder:
    def __init__(self, path: Path, language: Language, *, overwrite: bool) -> None:
        self._path, self._language, self._overwrite = path, language, overwrite

    def check_writable(self) -> None:
        try:
            check_writable(self._path)
            with self._turn():
                pass
        except OSError as error:
            raise CodedError("clinic_cannot_write", folder=str(self._path), problem=error.strerror or "") from error

    def report_path(self, participant: str) -> Path:
        """Refuses one that is taken."""
        stem = file_stem(participant)
        earlier = self._files_of(stem)
        if earlier and not self._overwrite:
            raise CodedError("clinic_report_exists", file=str(max(earlier)), participant=participant)
        return max(earlier).with_suffix(".pdf") if earlier else self._path / f"{stem}.pdf"

    def add(self, result: Result, pdf: bytes) -> Path:
        """Write the PDF and the JSON, both or neither. The row is due until `update_table` has written it."""
        with self._turn():
            return _write(self.report_path(result.participant), result, pdf)

    def add_beside(
        self, result: Result, pdf: bytes, number: int, replaceable: Mapping[str, str | None]
    ) -> tuple[Path, str]:
        """As `add`, but under the first free name from `ID (number)` on. Returns the file, and its JSON's digest.

        It replaces only this very result, or a `replaceable` report whose JSON still has the digest given.
        """
        digest = _digest(result.model_dump(mode="json"))
        with self._turn():
            for name, known in replaceable.items():
                if known and _digest_of(report := self._path / Path(name).name) == known:
                    return _write(report, result, pdf), digest
            stems = (numbered(file_stem(result.participant), later) for later in count(number))
            reports = (self._path / f"{stem}.pdf" for stem in stems)
            report = next(path for path in reports if not self._files_of(path.stem) or _digest_of(path) == digest)
            return _write(report, result, pdf), digest

    def update_table(self) -> list[Message]:
        """Give every report its row. A table in another form is kept under another name, and a warning says so."""
        table, kept = self._path / TABLE, None
        with self._turn():
            rows = read_table(table) if table.exists() else []
            due = list(self._path.glob(f".*.row{_UNFINISHED}"))
            mended = self._mended(rows or [], {_finished(mark).with_suffix(".pdf").name for mark in due})
            if mended and rows is None:
                names = (self._path / f"{numbered('results earlier', number)}.csv" for number in count(1))
                kept = table.rename(next(name for name in names if not name.exists()))
            if mended and mended != rows:
                write_bytes(_unfinished(table), table_bytes(mended))
                keep_if_wanted(table, _unfinished(table))
                _unfinished(table).replace(table)
            for mark in due:
                mark.unlink()
        return [message("clinic_table_kept", file=kept.name)] if kept else []

    def _files_of(self, stem: str) -> list[Path]:
        """Names that differ in letter case are one file, as on Windows and macOS."""
        names = {folded(f"{stem}{suffix}") for suffix in (".pdf", ".json")}
        return [path for path in self._path.glob("*") if folded(path.name) in names]

    def _mended(self, rows: list[Cells], due: set[str]) -> list[Cells]:
        """What someone typed into a row stays, unless its report was made again."""
        rows = [row for row in rows if row["report"] not in due]
        rows = [row if len(row) == len(COLUMNS) else (self._stored_row(row["report"]) or {}) | row for row in rows]
        reports = {record.with_suffix(".pdf").name for record in self._path.glob("[!.]*.json")}
        unlisted = sorted(reports - {row["report"] for row in rows})
        return [*rows, *filter(None, map(self._stored_row, unlisted))]

    def _stored_row(self, report: str) -> Cells | None:
        try:
            row = row_of(json.loads((self._path / report).with_suffix(".json").read_bytes()), report, self._language)
        except (OSError, ValueError, LookupError, TypeError, RecursionError):  # moved away, or no result's JSON
            return None
        return row if is_our_row(row) else None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._path.mkdir(parents=True, exist_ok=True)
        # Colleagues with logins of their own may share the folder.
        with FileLock(self._path / LOCK, mode=0o666):
            self._finish_reports()
            try:
                yield
            finally:
                self._finish_reports()

    def _finish_reports(self) -> None:
        """A report counts from the moment its PDF is in place: its JSON then follows. Any other draft goes."""
        for draft in self._path.glob(f".*.json{_UNFINISHED}"):
            if _unfinished(_finished(draft).with_suffix(".pdf")).exists():
                draft.unlink()
            else:
                draft.replace(_finished(draft))
        for draft in self._path.glob(f".*{_UNFINISHED}"):
            if _finished(draft).suffix != ".row":
                draft.unlink()


def _write(report: Path, result: Result, pdf: bytes) -> Path:
    record = report.with_suffix(".json")
    write_bytes(_unfinished(report), pdf)
    write_text(_unfinished(record), result.model_dump_json(indent=1) + "\n")
    write_text(_unfinished(report.with_suffix(".row")), "")
    for path in (report, record):
        keep_if_wanted(path, _unfinished(path))
    _unfinished(report).replace(report)
    return report


def _digest(record: object) -> str:
    return hashlib.sha256(json.dumps(record).encode()).hexdigest()


def _digest_of(report: Path) -> str | None:
    try:
        return _digest(json.loads(report.with_suffix(".json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None


def _unfinished(path: Path) -> Path:
    return path.with_name(f".{path.name}{_UNFINISHED}")


def _finished(draft: Path) -> Path:
    return draft.with_name(draft.stem.removeprefix("."))
