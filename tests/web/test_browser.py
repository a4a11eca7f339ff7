"""The page in a real browser, with real keys, wheel and drags, served by the real command."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.clinic.folders import export
from tests.pdfs import page_texts

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="no browser: install chromium to test the clinician's page")
expect.set_options(timeout=30_000)
IS_PAINTED = "canvas => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[3] > 0"


@pytest.fixture(scope="module")
def url(models):
    command = [sys.executable, "-m", "asd_vam", "serve", models, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.terminate()
        assert server.stdout.read() == "", "nothing may be logged"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser, url):
    """An English browser on a tablet, with the second model chosen."""
    page, requests, faults = browser.new_page(locale="en-US", viewport={"width": 768, "height": 1024}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(url)
    expect(page.get_by_role("radio", checked=False)).to_have_count(2)
    page.get_by_role("radio", name="newer.vam").check()
    yield page
    assert not faults and all(address.startswith((url, "data:", "blob:")) for address in requests)
    assert page.evaluate("localStorage.length + document.cookie.length") == 0
    assert set(page.evaluate("Object.keys(sessionStorage)")) <= {"day", "language"}
    page.close()


def drop(page, *paths):
    """From outside the browser, as a file manager does."""
    session, files = page.context.new_cdp_session(page), {"items": [], "files": list(map(str, paths))}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent", {"type": step, "x": 99, "y": 99, "data": files | {"dragOperationsMask": 1}}
        )


def card(page, id):
    return page.get_by_role("listitem", name=id, exact=True)


def screened(page, id, years):
    card(page, id).locator("[name=years]").click()
    page.keyboard.type(years)
    page.keyboard.press("Enter")
    expect(card(page, id).get_by_role("article")).to_be_visible()
    return card(page, id)


def tab_to(page, target):
    expect(target).to_be_attached()
    for _ in range(20):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the keyboard does not reach it")


def test_from_upload_to_pdf_by_keyboard(page, tmp_path):
    with page.expect_file_chooser() as chooser:
        tab_to(page, page.get_by_label("choose files"))
        page.keyboard.press("Space")
    chooser.value.set_files(export(tmp_path, "one.csv", {"P01": (0.9,)}))
    tab_to(page, page.get_by_label("Age: years"))
    for text, key in (("3.5", "Tab"), ("6", "Tab"), ("Sample <i>Name", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(card(page, "P01")).to_contain_text("“3.5 years and 6 months” is unclear")
    for key in ("Shift+Tab", "Shift+Tab", "3", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Gaze differs")).to_be_visible()
    expect(page.get_by_role("article")).to_contain_text("SIMULATED")
    tab_to(page, page.get_by_role("button", name="Download the report"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "P01.pdf"
    assert "Sample <i>Name P01 3 years 6 months" in page_texts(download.value.path())[0]
    expect(card(page, "P01")).to_contain_text("✓ Downloaded")


def test_a_comma_the_wheel_and_a_drag_change_nothing(page, tmp_path):
    page.get_by_label("Language").select_option("pt-BR")
    (tmp_path / "pasta").mkdir()
    drop(page, export(tmp_path, "day.csv", {"A": (0.1,), "B": (0.9,)}), tmp_path / "pasta")
    expect(page.locator("#file-problems p")).to_have_text([re.compile("pasta é uma pasta")])
    expect(screened(page, "B", "0,5").get_by_role("article")).to_contain_text(re.compile("6 meses.*Inconclusivo", re.S))
    first = screened(page, "A", "3,5")
    first.get_by_label("Idade: anos").hover()
    for _ in range(3):
        page.mouse.wheel(0, 5)
    first.locator("summary").click()
    first.locator(".chart").drag_to(first.locator(".chart"), target_position={"x": 20, "y": 20}, steps=5)
    page.get_by_label("Idioma").select_option("en")
    expect(first.get_by_role("article")).to_contain_text("3 years 6 months")
    expect(first.get_by_label("Age: years")).to_have_value("3,5")
    expect(page.locator("#file-problems p")).to_have_text([re.compile("pasta is a folder")])
    expect(page.get_by_role("article")).to_have_count(2)


def test_a_day_outlasts_a_late_file_a_correction_and_a_reload(page, tmp_path):
    drop(page, day := export(tmp_path, "day.csv", {"A": (0.1,), "B": (0.9,)}))
    first, second = screened(page, "A", "3"), screened(page, "B", "4")
    day.unlink()
    with page.expect_download():
        first.get_by_role("button", name="Download").click()
    drop(page, export(tmp_path, "late.csv", {"B": (0.1,)}))
    expect(second).to_contain_text("Check whose recording this is")
    second.get_by_role("button", name="Move to B (2)").click()
    card(page, "B (2)").get_by_label("Age: years").press_sequentially("5")
    page.get_by_role("button", name="See all results").click()
    expect(page.get_by_role("article")).to_have_count(3)
    second.get_by_label("Name").press("N")
    expect(second.get_by_role("article")).to_have_count(0)
    page.keyboard.type("ame\n")
    expect(second.get_by_role("definition").first).to_have_text("Name")

    warnings = []
    page.on(
        "dialog", lambda dialog: warnings.append(dialog.type) or (dialog.dismiss if dialog.message else dialog.accept)()
    )
    page.get_by_role("button", name="Clear").click()
    page.reload()
    assert warnings == ["confirm", "beforeunload"]
    expect(page.get_by_role("status")).to_have_text("3 children · 3 results · 1 downloaded")
    expect(page.get_by_role("radio", name="newer.vam")).to_be_checked()
    expect(second.get_by_label("Name")).to_have_value("Name")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download all").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.namelist() == ["A.pdf", "B.pdf", "B (2).pdf", "results.csv"]
    expect(page.get_by_text("✓ Downloaded")).to_have_count(3)
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_role("heading", level=3)).to_have_count(0)
    assert len(warnings) == 2


def test_the_replay_fits_a_tablet_and_says_what_is_missing(page, tmp_path):
    drop(page, export(tmp_path, "one.csv", {"A": (0.9, 0.9)}))
    page.route("**/pictures/0/2?*", lambda route: route.abort())
    screened(page, "A", "4").get_by_role("button", name="Replay").click()
    replay = page.get_by_role("dialog")
    picture = replay.locator("canvas").first
    for part in (picture, replay.get_by_role("button", name="Play"), replay.get_by_text("not a diagnosis")):
        expect(part).to_be_in_viewport(ratio=1)
    assert picture.bounding_box()["width"] > 700 and picture.bounding_box()["height"] > 390

    page.keyboard.press("Space")
    expect(replay.get_by_role("alert")).to_contain_text("could not be loaded")
    expect(replay.get_by_role("slider")).to_have_value("2")
    assert not picture.evaluate(IS_PAINTED)
    replay.get_by_role("button", name="Step back").click()
    expect(replay).to_contain_text("clip 0 · 0.5 to 1.0 s")
    assert picture.evaluate(IS_PAINTED)
    gaze_on_the_right = """canvas => canvas.getContext("2d").getImageData(canvas.width / 2, 0, 9999, 9999).data
        .some((red, at, all) => at % 4 === 0 && red === 0x1b && all[at + 1] === 0x27)"""
    assert picture.evaluate(gaze_on_the_right)
    replay.get_by_role("slider").press("End")
    expect(replay).to_contain_text("No gaze here")
    page.keyboard.press("Escape")
    expect(replay).to_have_count(0)
