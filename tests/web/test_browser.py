"""The page in a real browser, served by the real command."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pdfs import page_texts
from tests.reports.records import export_text, make_model

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="no browser: install chromium to test the clinician's page")
expect.set_options(timeout=30_000)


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
    page, requests, faults = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(url)
    expect(page.get_by_role("radio")).to_have_count(1)
    yield page
    assert not faults and all(address.startswith((url, "data:", "blob:")) for address in requests)
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    page.close()


def export(name, people):
    return {"name": name, "mimeType": "text/csv", "buffer": export_text(make_model(), people).encode()}


def tab_to(page, target):
    for _ in range(20):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the keyboard does not reach it")


def test_from_upload_to_pdf_by_keyboard(page):
    with page.expect_file_chooser() as chooser:
        tab_to(page, page.get_by_label("choose files"))
        page.keyboard.press("Space")
    chooser.value.set_files(export("one.csv", {"P01": (0.9,)}))
    years = page.get_by_label("Age: years")
    expect(years).to_be_visible()
    tab_to(page, years)
    page.keyboard.press("Enter")
    assert years.evaluate("input => input.validationMessage").startswith("Give the age")
    for text, key in (("3", "Tab"), ("6", "Tab"), ("Sample <i>Name", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Gaze differs")).to_be_visible()
    expect(page.get_by_role("article")).to_contain_text("SIMULATED")

    tab_to(page, page.get_by_role("link", name="Download"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "P01.pdf"
    assert "Sample <i>Name P01 3.5 years" in page_texts(download.value.path())[0]

    tab_to(page, page.get_by_role("button", name="Play"))
    page.keyboard.press("Space")
    expect(page.get_by_role("slider")).not_to_have_value("0")
    page.get_by_role("slider").press("End")
    expect(page.locator(".now")).to_have_text("clip 0 · 11.5 to 12.0 s · differs from the typical range")
    gaze_is_drawn_on_the_right = """canvas => {
        const right = canvas.getContext("2d").getImageData(canvas.width / 2, 0, canvas.width / 2, canvas.height).data;
        return right.some((red, at) => at % 4 === 0 && red === 0x1b && right[at + 1] === 0x27);
    }"""
    for _ in range(100):
        if page.locator("canvas").first.evaluate(gaze_is_drawn_on_the_right):
            return
        page.wait_for_timeout(100)
    pytest.fail("the replay shows no gaze")


def test_a_days_files_dropped_together_in_portuguese(page):
    files = [["bad.csv", "nothing"], ["day.csv", export_text(make_model(), {"A": (0.1,), "B": (0.5, 0.1)})]]
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
        document.getElementById("drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, files)
    expect(page.get_by_role("alert").first).to_contain_text("bad.csv")
    page.get_by_label("All recordings").check()
    for participant in "AB":
        page.get_by_role("group", name=participant, exact=True).get_by_label("Age: years").fill("4")
    page.get_by_role("button", name="See the result").click()
    expect(page.get_by_role("article")).to_have_count(2)
    page.get_by_label("Language").select_option("pt-BR")
    expect(page.get_by_role("heading", level=3)).to_contain_text(["dentro da faixa típica", "Inconclusivo"])

    # A result must not stay beside details that it was not made from.
    page.get_by_label("Idade: anos").first.fill("5")
    expect(page.get_by_role("article")).to_have_count(0)
    page.get_by_role("button", name="Limpar").click()
    expect(page.locator(".recording")).to_have_count(0)
