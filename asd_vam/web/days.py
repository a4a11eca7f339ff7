"""The lists that the server holds, who may see each, and the thread that screens and saves for them.

Without a folder, each page begins its own list, which outlives it only briefly. With a folder there is one list.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from werkzeug.exceptions import Gone

from asd_vam.clinic.day import Day
from asd_vam.clinic.day_folder import DayFolder
from asd_vam.clinic.model_folder import list_models, offered_model
from asd_vam.clinic.screenings import logged_fault
from asd_vam.core.errors import CodedError
from asd_vam.reports.child.clinic import Clinic

# A browser cannot say whether its page is being closed or reloaded.
AFTER_LEAVING_S = 120
# A page that says nothing may have crashed, or its browser may have put it to sleep for the afternoon.
AFTER_SILENCE_S = 12 * 3600
_TIDY_S = 3


@dataclass
class _Kept:
    day: Day
    revision: int = 0
    """Grows with each change, so that a page can tell a newer answer from an older one."""
    pages: set[str] = field(default_factory=set)
    """The tabs that show it."""
    heard_s: float = field(default_factory=time.monotonic)
    lock: threading.RLock = field(default_factory=threading.RLock)


class Days:
    def __init__(self, models: Path, clinic: Clinic, folder: DayFolder | None = None, token: str = "") -> None:
        """`token` opens the folder's list."""
        self.models, self.clinic, self.folder = models, clinic, folder
        self.folder_token = token or secrets.token_urlsafe()
        self._kept: dict[str, _Kept] = {}
        self._first_visit = threading.Lock()
        self._has_changed = threading.Event()
        if folder:
            self._kept[self.folder_token] = _Kept(self._new_day())
            self.tidy()

    def join(self, token: str, page: str) -> str:
        """The token of the page's list. The first browser gets a folder's; any other may be another user's."""
        if self.folder:
            if not self._first_visit.acquire(blocking=False) and token not in self._kept:
                raise CodedError("web_other_browser")
            token = self.folder_token
        elif token not in self._kept:
            self._kept[token := secrets.token_urlsafe()] = _Kept(self._new_day())
        self._heard(token).pages.add(page)
        return token

    def leave(self, token: str, page: str) -> None:
        self._heard(token).pages.discard(page)

    def revision(self, token: str) -> int:
        return self._heard(token).revision

    @contextmanager
    def reading(self, token: str) -> Iterator[Day]:
        with (kept := self._heard(token)).lock:
            yield kept.day

    @contextmanager
    def changing(self, token: str) -> Iterator[Day]:
        """The one way to change a list, from any thread. The folder and every page then follow."""
        with self._changing(self._heard(token)) as day:
            yield day

    def work(self) -> bool:
        """Does one task for each list. False when there was none."""
        has_worked = False
        for kept in list(self._kept.values()):
            with kept.lock:
                task = kept.day.next_task()
            if task:
                task()
                with self._changing(kept):
                    has_worked = True
        return has_worked

    def tidy(self) -> None:
        """Forgets the lists whose pages have gone. In a folder, begins a new day and tries failed writes again."""
        for token, kept in self._kept.copy().items():
            if self.folder is None:
                if time.monotonic() - kept.heard_s > (AFTER_SILENCE_S if kept.pages else AFTER_LEAVING_S):
                    del self._kept[token]
            elif self.folder.failures or kept.day.is_of_an_earlier_day:
                with self._changing(kept) as day:
                    self.folder.update_table()
                    if day.is_of_an_earlier_day:
                        day.turn_to_today()

    def keep_working(self) -> None:
        """Goes on whether or not a page is open."""
        self._has_changed.set()
        while True:
            is_idle = not self._has_changed.wait(_TIDY_S)
            self._has_changed.clear()
            try:
                if is_idle:
                    self.tidy()
                else:
                    self.work()
            except Exception as error:
                logged_fault(error)
                time.sleep(_TIDY_S)

    def _heard(self, token: str) -> _Kept:
        if (kept := self._kept.get(token)) is None:
            raise Gone
        kept.heard_s = time.monotonic()
        return kept

    @contextmanager
    def _changing(self, kept: _Kept) -> Iterator[Day]:
        with kept.lock:
            try:
                yield kept.day
                kept.day.write()
            finally:
                kept.revision += 1
                self._has_changed.set()

    def _new_day(self) -> Day:
        """With the folder's list and its model, or else the only model on offer."""
        day, offered = Day(self.clinic, self.folder), list_models(self.models)[0]
        earlier = self.folder.load() if self.folder else None
        if earlier and earlier[0].model_sha256 in offered:
            day.choose(offered_model(self.models, earlier[0].model_sha256), earlier[0].site)
        elif len(offered) == 1:
            day.choose(offered_model(self.models, *offered))
        if earlier:
            day.restore(*earlier)
        return day
