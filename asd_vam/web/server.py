"""The page's server. It listens on loopback only."""

import logging
import threading
import webbrowser
from pathlib import Path

from waitress.server import TcpWSGIServer

from asd_vam.clinic.model_folder import list_models
from asd_vam.core.errors import CodedError, EntryProblems
from asd_vam.core.language import message
from asd_vam.reports.clinic import Clinic
from asd_vam.web.app import create_app
from asd_vam.web.days import Days
from asd_vam.web.guards import MAX_REQUEST_BYTES

LOOPBACK = "127.0.0.1"


class PageServer:
    def __init__(self, models: Path, clinic: Clinic, port: int = 0) -> None:
        """Takes the port (0: any free one). `refusals` says which of the folder's models are not offered."""
        offered, self.refusals = list_models(models)
        if not offered:
            raise EntryProblems(message("clinic_no_models", folder=str(models)), self.refusals)
        self._days = Days(clinic)
        try:
            self._server = TcpWSGIServer(
                create_app(models, self._days),
                host=LOOPBACK,
                port=port,
                max_request_body_size=MAX_REQUEST_BYTES,
                # Past these sizes, waitress would move an upload or a report into a temporary file.
                inbuf_overflow=2 * MAX_REQUEST_BYTES,
                outbuf_overflow=2 * MAX_REQUEST_BYTES,
            )
        except OSError as error:
            raise CodedError("clinic_port_in_use", port=port) from error
        self.url = f"http://{LOOPBACK}:{self._server.getsockname()[1]}/"

    def run(self, *, open_browser: bool = False) -> None:
        """Until Ctrl-C."""
        # The replay asks for several pictures at once, and waitress warns of every request that waits.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
        threading.Thread(target=self._days.keep_forgetting, daemon=True).start()
        self._server.run()
