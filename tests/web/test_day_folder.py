"""`serve --out`: each report is saved as it is made, and the list outlasts the server."""

import json
import shutil
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import pytest

from asd_vam.clinic import day, day_folder, day_reports
from asd_vam.clinic.day_folder import LIST_FOLDER, AlreadyServed
from asd_vam.clinic.results_folder import LOCK
from tests.clinic.folders import export_text, hold_open, table
from tests.web.client import PageClient

DAY = export_text({"A": (0.9,), "B": (0.1,)})


@pytest.fixture
def start(models, tmp_path, monkeypatch):
    """Stops the last server without a word, and starts one. Its reports are quick: they hold only who and what."""

    def render(result, model, clinic):
        return f"{result.label} {result.child.age_years:g} {result.child.name} {clinic.language}".encode()

    monkeypatch.setattr(day_reports, "render_report", render)
    pages = []

    def started(folder=tmp_path):
        for page in pages:
            page.days.folder.close()
        pages.append(PageClient(models, out=folder / "out"))
        return pages[-1]

    yield started
    pages[-1].days.folder.close()


@pytest.fixture
def page(start):
    return start().choose("clinic.vam").add("day.csv", DAY)


def reports(folder):
    """Each PDF's text. Its JSON and its row must agree with it."""
    texts = {pdf.name: pdf.read_text() for pdf in (folder / "out").glob("*.pdf")}
    rows = table(folder) if texts else []
    assert sorted(row["report"] for row in rows) == sorted(texts)
    for row in rows:
        record = json.loads((folder / "out" / row["report"]).with_suffix(".json").read_bytes())
        assert texts[row["report"]].startswith(f"{row['label']} {float(row['age_years']):g} {record['child']['name']}")
    return texts


def test_a_report_is_saved_once_asked_for_and_a_restart_shows_the_whole_day(page, start, tmp_path):
    page.add("late.csv", export_text({"A": (0.1,), "C": (0.1,)})).change("DELETE", page.path("C"))
    page.change("PUT", page.recording("A", 1), json={"part": 2}).type("B", name="Half typed")
    assert not reports(tmp_path)
    page.screen("A", years="4", name="First").screen("A (2)", years="3")
    assert reports(tmp_path) == {"A.pdf": "ASD 4 First en", "A (2).pdf": "TD 3 None en"}
    assert page.stages() == {"A": "saved", "B": "details", "A (2)": "saved"} and not page.day["is_lost_on_leaving"]
    written = (tmp_path / "out/A.pdf").stat().st_mtime_ns
    assert start().day["children"] == page.day["children"]
    assert (tmp_path / "out/A.pdf").stat().st_mtime_ns == written and len(reports(tmp_path)) == 2


def test_a_correction_replaces_its_own_report_and_keeps_the_earlier_one(page, start, tmp_path, caplog):
    page.screen("A", years="4")
    page = start().type("A", years="5")
    assert page.stages()["A"] == "details" and "A.pdf in the folder is from before" in page.child("A")["remark"]
    page.language = "pt-BR"
    assert reports(tmp_path) == {"A.pdf": "ASD 4 None en"}
    page.change("POST", "ask")
    assert reports(tmp_path) == {"A.pdf": "ASD 5 None pt-BR"} and not caplog.text
    assert [pdf.read_text() for pdf in tmp_path.glob("out/earlier/*/*.pdf")] == ["ASD 4 None en"]


def test_a_report_never_replaces_another_childs_or_another_models(page, tmp_path):
    page.screen("A", years="4", name="First").add("other.csv", export_text({"A": (0.1,)}))
    page.change("DELETE", page.recording("A", 0)).change("POST", f"{page.path('A')}/whose", json={"are_theirs": False})
    page.screen("A", years="3", name="Second").choose("newer.vam")
    assert page.stages()["A"] == "other_model" and not page.day["has_unsaved_work"] and len(reports(tmp_path)) == 2
    page.change("POST", f"{page.path('A')}/ask").change("DELETE", "day").add("day.csv", DAY).screen("A", years="5")
    assert reports(tmp_path) == {
        "A.pdf": "ASD 4 First en",
        "A (2).pdf": "TD 3 Second en",
        "A (3).pdf": "TD 3 Second en",
        "A (4).pdf": "ASD 5 None en",
    }
    assert page.child("A")["report_name"] == "A (4).pdf"


def test_a_report_that_someone_else_put_in_its_place_is_left_alone(page, tmp_path):
    page.screen("A", years="4").screen("B", years="3")
    for suffix in ("pdf", "json"):
        shutil.copy(tmp_path / f"out/B.{suffix}", tmp_path / f"out/A.{suffix}")
    page.screen("A", years="5")
    assert (tmp_path / "out/A.pdf").read_text() == "TD 3 None en" and page.child("A")["report_name"] == "A (2).pdf"


def test_a_kill_at_any_step_loses_no_report_and_doubles_none(page, start, tmp_path, monkeypatch):
    """A copy of the folder before each of its changes is what a kill there would leave."""
    moments, numbers, replace = [], count(), Path.replace

    def copying_first(draft, target):
        moments.append(tmp_path / f"killed {next(numbers)}")
        shutil.copytree(tmp_path / "out", moments[-1] / "out", ignore=shutil.ignore_patterns(LOCK, "lock"))
        return replace(draft, target)

    page.change("DELETE", page.path("B"))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying_first)
        page.screen("A", years="4").screen("A", years="5")
    found = []
    for moment in moments:
        child, texts = start(moment).child("A"), reports(moment)
        assert set(texts) <= {"A.pdf"}
        assert child["stage"] == "details" or texts["A.pdf"] == f"ASD {child['details']['years']} None en"
        found.append(texts.get("A.pdf"))
    assert list(dict.fromkeys(found)) == [None, "ASD 4 None en", "ASD 5 None en"]


def test_a_report_that_cannot_be_written_is_not_called_saved(page, tmp_path, monkeypatch):
    page.screen("A", years="4")
    with monkeypatch.context() as patch:
        hold_open(patch, "A.pdf")
        page.screen("A", years="5")
    assert page.stages()["A"] == "result" and "A.pdf: Access is denied" in page.child("A")["problems"][0]
    assert page.day["has_unsaved_work"] and reports(tmp_path) == {"A.pdf": "ASD 4 None en"}
    assert page.change("POST", "ask").stages()["A"] == "saved" and reports(tmp_path) == {"A.pdf": "ASD 5 None en"}


@pytest.mark.parametrize(("name", "said"), [("results.csv", "brought up to date"), ("list.json", "do not close")])
def test_a_table_or_list_that_cannot_be_written_is_named_and_mends_itself(page, start, monkeypatch, name, said):
    with monkeypatch.context() as patch:
        hold_open(patch, name)
        page.screen("A", years="4").type("B", years="3")
    assert said in page.day["folder_problems"][0] and page.day["is_lost_on_leaving"] == (name == "list.json")
    page.days.tidy()
    assert not page.refresh().day["folder_problems"] and len(reports(page.days.folder.path.parent)) == 1
    assert start().child("B")["details"]["years"] == "3"


def test_a_fault_in_one_childs_report_stops_no_other(page, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        for name in ("for_list", "render_report"):
            patch.setattr(day_reports, name, lambda *_: 1 / 0)
        page.screen("A", years="4")
    assert page.screen("B", years="3").stages() == {"A": "result", "B": "saved"}
    assert "went wrong" in page.child("A")["problems"][0] and list(reports(tmp_path)) == ["B.pdf"]


def test_a_report_that_was_moved_away_is_made_again_only_when_asked(page, start, tmp_path):
    page.screen("A", years="4")
    (tmp_path / "out/A.pdf").unlink()
    page = start()
    assert page.stages()["A"] == "moved" and not (tmp_path / "out/A.pdf").exists()
    assert page.change("POST", f"{page.path('A')}/ask").stages()["A"] == "saved" and list(reports(tmp_path)) == [
        "A.pdf"
    ]


@pytest.mark.parametrize("is_left_running", [False, True])
def test_the_next_day_keeps_only_the_unfinished(page, start, tmp_path, monkeypatch, is_left_running):
    class Tomorrow(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(days=1)

    page.add("c.csv", export_text({"C": (0.2,)})).screen("C", years="4", name="Gone").screen("A", years="4")
    page.type("B", name="Unfinished").add("letter.pdf", b"%PDF-1.4\n")
    monkeypatch.setattr(day, "date", Tomorrow)
    page = page if is_left_running else start()
    page.days.tidy()
    assert page.refresh().stages() == {"B": "details"} and page.child("B")["details"]["name"] == "Unfinished"
    hidden = tmp_path / "out" / LIST_FOLDER
    assert len(list(hidden.glob("exports/*"))) == 1 and "Gone" not in (hidden / "list.json").read_text()
    page.add("again.csv", export_text({"C": (0.9,)})).screen("C", years="5")
    assert set(reports(tmp_path)) == {"A.pdf", "C.pdf", "C (2).pdf"}


def test_clearing_the_list_erases_its_copy_and_no_report(page, start, tmp_path):
    page.screen("A", years="4", name="Name").change("DELETE", "day")
    assert not list(tmp_path.glob(f"out/{LIST_FOLDER}/exports/*")) and list(reports(tmp_path)) == ["A.pdf"]
    assert "Name" not in (tmp_path / "out" / LIST_FOLDER / "list.json").read_text() and not start().stages()


@pytest.mark.parametrize("text", ["", "[" * 100_000, '{"day": "today"}'])
def test_a_damaged_list_is_announced(page, start, tmp_path, text):
    page.screen("A", years="4")
    (tmp_path / "out" / LIST_FOLDER / "list.json").write_text(text)
    assert "could not be read" in start().day["folder_problems"][0] and list(reports(tmp_path)) == ["A.pdf"]


def test_after_the_first_browser_only_the_whole_address_opens_the_list(page):
    assert "another browser" in page.http.post("/api/begin").json["error"]
    assert page.http.get("/api/day").status_code == 410
    assert page.request("POST", "begin").json == {"token": page.days.folder_token}


def test_a_second_server_is_sent_to_the_first(page, tmp_path):
    with pytest.raises(AlreadyServed, match=r"use its page, at http://127\.0\.0\.1:1/#key "):
        day_folder.DayFolder(tmp_path / "out", "en", "http://127.0.0.1:2/#other")


def test_the_server_itself_can_add_a_child(page, tmp_path):
    before = page.day["revision"]
    with page.days.changing(page.token) as today:
        (entry,) = today.add("live.csv", export_text({"C": (0.1,)}).encode())
        today.describe(entry.key, {"years": "3"})
        today.ask(entry.key, "en")
    assert page.request("GET", "revision").json["revision"] > before
    assert page.refresh().stages()["C"] == "saved" and reports(tmp_path) == {"C.pdf": "TD 3 None en"}
