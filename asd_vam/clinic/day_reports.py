"""A day's PDFs, and which of them are safe: in the folder, or found among the clinician's downloads."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace

from asd_vam.clinic.brief import Brief, for_list
from asd_vam.clinic.day_folder import DayFolder
from asd_vam.clinic.day_records import SavedReport
from asd_vam.clinic.details import Details
from asd_vam.clinic.entry import Entry
from asd_vam.clinic.results_table import TABLE, row_of, table_bytes
from asd_vam.clinic.screenings import logged_fault
from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.language import Language
from asd_vam.model.model import Model
from asd_vam.reports.child.clinic import Clinic
from asd_vam.reports.child.many_reports import render_reports
from asd_vam.reports.child.screening_report import render_report
from asd_vam.screening.result import INCONCLUSIVE, Result


class DayReports:
    def __init__(self, clinic: Clinic, folder: DayFolder | None) -> None:
        self._clinic, self._folder = clinic, folder
        self.saved: list[SavedReport] = []
        self.failures: dict[str, InputError] = {}
        """By `Entry.basis`: why the report is not in the folder."""
        self._pdfs: dict[tuple[str, Language], bytes] = {}
        self._briefs: dict[tuple[str, Language], Brief] = {}

    def of_result(self, basis: str) -> SavedReport | None:
        """One in the folder comes before a download."""
        found = [report for report in self.saved if report.basis == basis]
        return max(found, key=lambda report: bool(report.digest), default=None)

    def of_details(self, child: str, details: Details) -> list[SavedReport]:
        return [report for report in self.saved if (report.child, report.details) == (child, details)]

    def replaceable(self, child: str, model_sha256: str, recordings: set[str]) -> SavedReport | None:
        """A report gives way only to a correction of itself: never to another model's, or another recording's."""
        same = (report for report in self.saved if (report.child, report.model_sha256) == (child, model_sha256))
        return next((report for report in same if report.digest and report.recordings & recordings), None)

    def is_due(self, basis: str, language: Language | None) -> bool:
        """Whether the folder should get this report, and has not."""
        report = self.of_result(basis)
        is_written = report is not None and report.digest is not None and report.language == language
        return self._folder is not None and not is_written and basis not in self.failures

    def has_left_folder(self, report: SavedReport) -> bool:
        return bool(self._folder and report.digest and not (self._folder.path / report.file_name).is_file())

    def try_again(self, entry: Entry) -> None:
        self.failures.pop(entry.basis, None)
        if entry.result and entry.saved and self.has_left_folder(entry.saved):
            self.saved.remove(entry.saved)

    def brief(self, entry: Entry, model: Model, language: Language) -> Brief | None:
        """Kept, since the whole list is sent at each key that is typed."""
        if entry.result and (entry.basis, language) not in self._briefs:
            clinic = replace(self._clinic, language=language)
            try:
                brief = for_list(entry.result, model.info, clinic)
            except Exception as error:  # else one child would hide the whole list
                brief = Brief(logged_fault(error).text(language), INCONCLUSIVE, "")
            self._briefs[entry.basis, language] = brief
        return self._briefs[entry.basis, language] if entry.result else None

    def pdf(self, entry: Entry, model: Model, language: Language) -> bytes:
        if (entry.basis, language) not in self._pdfs:
            clinic = replace(self._clinic, language=language)
            self._pdfs[entry.basis, language] = render_report(_result_in(entry, language), model, clinic)
        return self._pdfs[entry.basis, language]

    def archive(self, entries: Sequence[Entry], model: Model, language: Language) -> bytes:
        """A ZIP file of the reports and their table."""
        content, rows = io.BytesIO(), []
        due = [entry for entry in entries if (entry.basis, language) not in self._pdfs]
        pdfs = render_reports(
            [_result_in(entry, language) for entry in due], model, replace(self._clinic, language=language)
        )
        self._pdfs.update(zip([(entry.basis, language) for entry in due], pdfs, strict=True))
        with zipfile.ZipFile(content, "w") as archive:
            for entry in entries:
                archive.writestr(entry.report_name, self.pdf(entry, model, language))
                rows.append(row_of(_result_in(entry, language).model_dump(mode="json"), entry.report_name, language))
            archive.writestr(TABLE, table_bytes(rows))
        return content.getvalue()

    def note_download(self, entry: Entry, language: Language) -> None:
        if entry.result and not entry.saved:
            self.saved.append(_record(entry, entry.report_name, language, None))

    def prepare(self, entry: Entry, model: Model) -> None:
        """The slow half of saving. It touches no list, so it needs no lock."""
        try:
            self.pdf(entry, model, entry.asked_in or self._clinic.language)
        except Exception as error:
            self.failures[entry.basis] = logged_fault(error)

    def write_if_prepared(self, entry: Entry) -> None:
        language = entry.asked_in or self._clinic.language
        if self._folder is None or (pdf := self._pdfs.get((entry.basis, language))) is None:
            return
        result = _result_in(entry, language)
        earlier = self.replaceable(entry.key, result.model_sha256, set(entry.recordings))
        try:
            path, digest = self._folder.add_report(result, pdf, language, entry.part, earlier)
        except OSError as error:
            file = str(error.filename2 or self._folder.path)
            self.failures[entry.basis] = CodedError("web_not_saved", file=file, problem=error.strerror or str(error))
            return
        self.saved = [report for report in self.saved if report is not earlier]
        self.saved.append(_record(entry, path.name, language, digest))


def _result_in(entry: Entry, language: Language) -> Result:
    assert entry.result
    reason = " ".join(reason.text(language) for reason in entry.result.reasons)
    return entry.result.model_copy(update={"reason": reason or None})


def _record(entry: Entry, file_name: str, language: Language, digest: str | None) -> SavedReport:
    assert entry.result
    return SavedReport(
        file_name=file_name,
        child=entry.key,
        model_sha256=entry.result.model_sha256,
        recordings=frozenset(entry.recordings),
        details=entry.details,
        basis=entry.basis,
        language=language,
        digest=digest,
    )
