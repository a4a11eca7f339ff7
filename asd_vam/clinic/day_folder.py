"""The folder of `serve --out`: the reports, as `screen` writes them, and a hidden copy of the list."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from asd_vam.clinic.day_records import SavedReport, StoredDay
from asd_vam.clinic.results_folder import ResultsFolder
from asd_vam.clinic.results_table import TABLE
from asd_vam.core.earlier import keeping_earlier
from asd_vam.core.errors import CodedError
from asd_vam.core.files import write_bytes, write_text
from asd_vam.core.language import Language, Message, message
from asd_vam.screening.result import Result

LIST_FOLDER = ".asd-vam-list"
_OUR_ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/#[\w-]+")


class AlreadyServed(CodedError):
    def __init__(self, folder: Path, url: str | None) -> None:
        super().__init__("clinic_already_served", folder=str(folder), url=url or "…")
        self.url = url


class DayFolder:
    def __init__(self, path: Path, language: Language, url: str) -> None:
        """One server holds a folder at a time. A second one is told `url`."""
        self.path, self._results = path.absolute(), ResultsFolder(path, language, overwrite=False)
        self._results.check_writable()
        hidden = path / LIST_FOLDER
        self._list, self._exports = hidden / "list.json", hidden / "exports"
        self._stored: StoredDay | None = None
        self._failures: dict[str, Message] = {}
        self.notices: list[Message] = []
        self._exports.mkdir(parents=True, exist_ok=True)
        self._lock, address = FileLock(hidden / "lock", mode=0o666, thread_local=False), hidden / "address"
        try:
            self._lock.acquire(blocking=False)
        except Timeout as error:
            theirs = _OUR_ADDRESS.fullmatch(address.read_text(errors="replace")) if address.exists() else None
            raise AlreadyServed(path, theirs[0] if theirs else None) from error
        write_text(address, url)
        self.update_table()

    def close(self) -> None:
        self._lock.release()

    @property
    def failures(self) -> list[Message]:
        """What could not be written at the last try."""
        return list(self._failures.values())

    @property
    def holds_list(self) -> bool:
        return "web_list_not_stored" not in self._failures

    def load(self) -> tuple[StoredDay, dict[str, bytes]] | None:
        """The list as it last stood, and its exports by their keys."""
        if not self._list.exists():
            return None
        try:
            stored = StoredDay.model_validate_json(self._list.read_bytes())
            return stored, {key: (self._exports / key).read_bytes() for key in stored.files}
        except (FileNotFoundError, ValueError):
            self.notices.append(message("web_list_damaged"))
            return None

    def store(self, stored: StoredDay, exports: Mapping[str, bytes]) -> None:
        """In this order, a kill leaves a whole list: the earlier one or the new one."""
        if stored == self._stored and self.holds_list:
            return
        with self._trying("web_list_not_stored", self.path):
            for key in stored.files:
                if not (self._exports / key).exists():
                    write_bytes(self._exports / key, exports[key])
            write_text(self._list, stored.model_dump_json())
            self._stored = stored
            for path in [*self._exports.glob("*"), *self._list.parent.glob(".*.draft*")]:
                if path.name not in stored.files:
                    with suppress(OSError):  # tried again at the next change
                        path.unlink()

    def add_report(
        self, result: Result, pdf: bytes, language: Language, part: int, earlier: SavedReport | None
    ) -> tuple[Path, str]:
        """With its row. Returns its file and its digest. `earlier` gives way to it, and is kept in `earlier/`."""
        self._results = ResultsFolder(self.path, language, overwrite=False)
        # The console must name no child.
        with keeping_earlier(announce=False):
            added = self._results.add_beside(result, pdf, part, {earlier.file_name: earlier.digest} if earlier else {})
        self.update_table()
        return added

    def update_table(self) -> None:
        with self._trying("web_table_busy", self.path / TABLE):
            self.notices += self._results.update_table()

    @contextmanager
    def _trying(self, code: str, path: Path) -> Iterator[None]:
        try:
            yield
            self._failures.pop(code, None)
        except OSError as error:
            self._failures[code] = message(code, file=str(path), problem=error.strerror or str(error))
