"""What keeps a child's data on this computer, in memory and out of logs."""

import gc
import json
import mimetypes
import tempfile
import threading
import time
import urllib.request
import weakref

import pytest
from waitress import wasyncore

from asd_vam.clinic import day
from asd_vam.core.errors import InputError
from asd_vam.reports.clinic import Clinic
from asd_vam.web.days import AFTER_LEAVING_S, AFTER_SILENCE_S
from asd_vam.web.guards import MAX_REQUEST_BYTES
from asd_vam.web.server import PageServer
from tests.clinic.folders import export_text
from tests.web.client import PageClient

DAY = export_text({"A": (0.9,), "B": (0.1,)})


@pytest.fixture
def page(models):
    return PageClient(models).choose("clinic.vam")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "clinic.example"},
        {"Host": "localhost.clinic.example"},
        {"Origin": "http://clinic.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(page, headers):
    assert page.http.get("/", headers=headers).status_code == 403
    assert page.request("GET", "day", headers).status_code == 403


def test_answers_may_neither_be_stored_nor_load_from_outside(page):
    headers = page.request("GET", "day", {"Origin": "http://localhost"}).headers
    assert headers["Cache-Control"] == "no-store" and "default-src 'none'" in headers["Content-Security-Policy"]


def test_another_page_does_not_see_the_list(page):
    page.add("day.csv", DAY)
    assert page.http.get("/api/day").status_code == 410
    other = page.http.post("/api/begin").json["token"]
    assert page.request("GET", "day", {"X-Day": other}).json["children"] == []


@pytest.mark.parametrize(("last_word", "kept_s"), [("leave", AFTER_LEAVING_S), ("work", AFTER_SILENCE_S)])
def test_a_list_leaves_memory_after_its_page_has_gone(page, monkeypatch, last_word, kept_s):
    page.add("day.csv", DAY).screen("A", years="4")
    with page.days.using(page.token) as own:
        kept = weakref.ref(own)
    del own
    page.request("POST", last_word)
    now_s = time.monotonic()
    for later_s, is_kept in ((kept_s - 30, True), (kept_s + 1, False)):
        monkeypatch.setattr(time, "monotonic", lambda at_s=now_s + later_s: at_s)
        page.days.forget_expired()
        gc.collect()
        assert (kept() is not None) == is_kept


def test_scripts_keep_their_type_whatever_windows_says(models):
    mimetypes.add_type("text/plain", ".js")
    with PageClient(models).http.get("/static/page.js") as response:
        assert response.mimetype == "text/javascript"


def test_an_upload_over_the_limit_is_refused_unread(page):
    length = {"CONTENT_LENGTH": str(MAX_REQUEST_BYTES + 1)}
    response = page.request("POST", "files", {"X-File-Name": "big.tsv"}, data=DAY, environ_overrides=length)
    assert response.status_code == 413 and response.json["error"].startswith("big.tsv: the file is over 300 MB")


def test_a_fault_is_logged_without_the_name_and_stops_only_one_child(page, monkeypatch, caplog):
    def failing(model, recordings, child, *options):
        raise ValueError(child.name)

    page.add("day.csv", DAY).change("PUT", f"{page.path('A')}/details", json={"years": "4", "name": "Sample Name"})
    with monkeypatch.context() as patch:
        patch.setattr(day, "screen_child", failing)
        page.request("POST", "ask")
        assert page.request("POST", "work").status_code == 500
    assert "ValueError" in caplog.text and "Sample Name" not in caplog.text
    assert page.screen("B", years="4").stages() == {"A": "refused", "B": "result"}


def test_a_large_upload_never_touches_the_disk(models, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(models / "no such folder"))
    server = PageServer(models, Clinic())
    waitress = server._server
    threading.Thread(target=server.run, daemon=True).start()

    def post(path, body, token=""):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(f"{server.url}api/{path}", body, {"X-Day": token})) as response:
            return json.load(response)

    try:
        answer = post("files", DAY.encode() * 100, post("begin", b"")["token"])
        assert len(answer["file_problems"]) == 1 and waitress.getsockname()[0] == "127.0.0.1"
    finally:
        waitress.trigger.pull_trigger(lambda: wasyncore.close_all(waitress._map))


def test_a_folder_without_a_whole_model_is_refused_with_the_cause(tmp_path):
    (tmp_path / "half.vam").write_text("PK")
    with pytest.raises(InputError, match=r"(?s)no model.*half\.vam.*damaged"):
        PageServer(tmp_path, Clinic())
