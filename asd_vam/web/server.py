"""The page's server. It listens on loopback only."""

import logging
import secrets
import socket
import threading
import webbrowser
from contextlib import ExitStack
from pathlib import Path

from waitress.server import create_server

from asd_vam.clinic.day_folder import DayFolder
from asd_vam.clinic.model_folder import list_models
from asd_vam.core.errors import CodedError, EntryProblems
from asd_vam.core.language import message
from asd_vam.reports.clinic import Clinic
from asd_vam.web.app import create_app
from asd_vam.web.days import Days
from asd_vam.web.guards import MAX_REQUEST_BYTES

LOOPBACK = "127.0.0.1"


class PageServer:
    def __init__(self, models: Path, clinic: Clinic, port: int = 0, out: Path | None = None) -> None:
        """Takes the port (0: any free one) and the folder `out`. `refusals` says which models are not offered."""
        offered, self.refusals = list_models(models)
        if not offered:
            raise EntryProblems(message("clinic_no_models", folder=str(models)), self.refusals)
        with ExitStack() as on_failure:
            try:
                # Not left to waitress, whose SO_REUSEADDR takes a port that is in use on Windows.
                listener = on_failure.enter_context(socket.create_server((LOOPBACK, port)))
            except OSError as error:
                raise CodedError("clinic_port_in_use", port=port) from error
            token = secrets.token_urlsafe(12)
            self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/" + (f"#{token}" if out else "")
            self.days = Days(models, clinic, DayFolder(out, clinic.language, self.url) if out else None, token)
            on_failure.pop_all()
        self._server = create_server(
            create_app(self.days),
            sockets=[listener],
            max_request_body_size=MAX_REQUEST_BYTES,
            # Past these sizes, waitress would move an upload or a report into a temporary file.
            inbuf_overflow=2 * MAX_REQUEST_BYTES,
            outbuf_overflow=2 * MAX_REQUEST_BYTES,
        )

    def run(self, *, open_browser: bool = False) -> None:
        """Until Ctrl-C."""
        # The replay asks for several pictures at once, and waitress warns of every request that waits.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
        threading.Thread(target=self.days.keep_working, daemon=True).start()
        self._server.run()
