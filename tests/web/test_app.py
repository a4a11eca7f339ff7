import base64
import io
import json
import tempfile
import threading
import urllib.request

import pytest
from waitress import wasyncore
from werkzeug.datastructures import FileStorage
from werkzeug.test import stream_encode_multipart

from asd_vam.core.errors import InputError
from asd_vam.reports.clinic import Clinic
from asd_vam.web import app
from asd_vam.web.guards import MAX_REQUEST_BYTES
from asd_vam.web.server import PageServer
from tests.pdfs import page_texts
from tests.reports.records import export_text, make_model

EXPORT = export_text(make_model(), {"A": (0.9,), "<b>B": (0.1,)}).encode()
BOTH = [{"index": 0, "age_years": 4, "name": "Sample Name"}, {"index": 1, "age_years": 4}]


@pytest.fixture
def client(models):
    return app.create_app(models, Clinic()).test_client()


def form(picks=BOTH, export=EXPORT, model="clinic.vam"):
    return {"model": model, "file": FileStorage(io.BytesIO(export), "day.csv"), "picks": json.dumps(picks)}


def test_only_whole_models_for_clinics_are_offered(client):
    assert [model["file"] for model in client.get("/api/choices").json["models"]] == ["clinic.vam"]
    for model in ("thesis.vam", "broken.vam", "../clinic.vam"):
        assert client.post("/api/screen", data=form(model=model)).status_code == 422
        assert client.get(f"/api/pictures/0/0?model={model}").status_code == 422
    assert client.get("/api/pictures/0/23?model=clinic.vam").mimetype == "image/jpeg"
    assert client.get("/api/pictures/0/24?model=clinic.vam").status_code == 404


def test_each_pick_gets_its_own_result_and_names_stay_text(client):
    first, second = client.post("/api/screen", data=form()).json
    assert "Gaze differs" in first["html"] and "Sample Name" in page_texts(base64.b64decode(first["pdf"]))[0]
    assert "within the typical range" in second["html"] and "&lt;b&gt;B" in second["html"]
    assert "<b>" not in second["html"] + second["pdf_name"]


def test_a_missing_age_stops_only_that_recording(client):
    first, second = client.post("/api/screen?language=pt-BR", data=form([{"index": 0}, BOTH[1]])).json
    assert "a idade é obrigatória" in first["error"] and "dentro da faixa típica" in second["html"]


@pytest.mark.parametrize("changes", [{"export": b"nothing"}, {"picks": [{"index": 2}]}, {"picks": "A"}])
def test_bad_input_gets_a_sentence(client, changes):
    response = client.post("/api/screen", data=form(**changes))
    assert response.status_code in (400, 422) and response.json["error"].endswith(".")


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
def test_other_hosts_and_origins_are_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/screen", data=form(), headers=headers).status_code == 403


def test_answers_may_neither_be_stored_nor_load_from_outside(client):
    headers = client.get("/", headers={"Origin": "http://localhost"}).headers
    assert headers["Cache-Control"] == "no-store" and "default-src 'none'" in headers["Content-Security-Policy"]


def test_an_upload_over_the_limit_is_refused_unread(client):
    length = {"CONTENT_LENGTH": str(MAX_REQUEST_BYTES + 1)}
    response = client.post("/api/recordings", data=form(), environ_overrides=length)
    assert response.status_code == 413 and "MB" in response.json["error"]


def test_a_fault_is_logged_without_the_name(client, monkeypatch, caplog):
    def failing(model, recording, child, **options):
        raise ValueError(child.name)

    monkeypatch.setattr(app, "screen_recording", failing)
    assert client.post("/api/screen", data=form()).status_code == 500
    assert "ValueError" in caplog.text and "Sample Name" not in caplog.text


def test_a_large_upload_never_touches_the_disk(models, monkeypatch):
    export = export_text(make_model(), {f"P{number}": (0.9,) for number in range(50)}).encode()
    body, length, boundary = stream_encode_multipart(form(export=export), use_tempfile=False)
    assert length > 600_000
    monkeypatch.setattr(tempfile, "tempdir", str(models / "no such folder"))
    server = PageServer(models, Clinic())
    waitress = server._server
    threading.Thread(target=server.run, daemon=True).start()
    content = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(f"{server.url}api/screen", body.read(), content)) as response:
            assert [answer["pdf_name"] for answer in json.load(response)] == ["P0.pdf", "P1.pdf"]
        assert waitress.getsockname()[0] == "127.0.0.1"
    finally:
        waitress.trigger.pull_trigger(lambda: wasyncore.close_all(waitress._map))


def test_a_folder_without_models_is_refused(tmp_path):
    with pytest.raises(InputError, match="no model"):
        PageServer(tmp_path, Clinic())
