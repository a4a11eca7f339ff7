"""Each open page's list. Only the page that began a list has its token, and a list outlives its page only briefly."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from werkzeug.exceptions import Gone

from asd_vam.clinic.day import Day
from asd_vam.reports.clinic import Clinic

# A browser cannot say whether its page is being closed or reloaded.
AFTER_LEAVING_S = 120
# A page that says nothing may have crashed, or its browser may have put it to sleep for the afternoon.
AFTER_SILENCE_S = 12 * 3600
_SWEEP_S = 5


@dataclass
class _Kept:
    day: Day
    until_s: float
    lock: threading.Lock = field(default_factory=threading.Lock)


class Days:
    def __init__(self, clinic: Clinic) -> None:
        self.clinic = clinic
        self._kept: dict[str, _Kept] = {}

    def begin(self) -> str:
        token = secrets.token_urlsafe()
        self._kept[token] = _Kept(Day(self.clinic), time.monotonic() + AFTER_LEAVING_S)
        return token

    @contextmanager
    def using(self, token: str) -> Iterator[Day]:
        if (kept := self._kept.get(token)) is None:
            raise Gone
        kept.until_s = time.monotonic() + AFTER_SILENCE_S
        with kept.lock:
            yield kept.day

    def leave(self, token: str) -> None:
        if kept := self._kept.get(token):
            kept.until_s = time.monotonic() + AFTER_LEAVING_S

    def forget_expired(self) -> None:
        for token, kept in self._kept.copy().items():
            if kept.until_s < time.monotonic():
                del self._kept[token]

    def keep_forgetting(self) -> None:
        while True:
            time.sleep(_SWEEP_S)
            self.forget_expired()
