"""`record`, as the real command, with a real browser playing a real clip and a stand-in for Gazepoint Control."""

import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from asd_vam.recordings.checks import check_accuracy_deg
from asd_vam.recordings.export import read_export
from tests.cohorts import SCREEN
from tests.live.gazepoint_server import GazepointServer
from tests.live.visit import BROWSER, Operator, Viewer
from tests.stimuli.clips import panning, save_picture, save_video, texture

pytestmark = pytest.mark.skipif(BROWSER is None, reason="no browser: install chromium to test live recording")
expect.set_options(timeout=30_000)


@contextmanager
def recording_into(study, tracker):
    command = [sys.executable, "-m", "asd_vam", "record", study, "--tracker", tracker, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as server:
        try:
            yield server, next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.kill()
        assert "Traceback" not in server.stdout.read()


def test_a_visit_with_a_stall_a_pause_a_reload_and_a_kill(tmp_path):
    save_picture(tmp_path / "toy.png", texture(1, (90, 90)))
    save_video(tmp_path / "clip.mp4", panning(texture(0), 60))
    stimuli = [{"name": "clip", "file": "clip.mp4"}, {"name": "toy", "file": "toy.png", "duration_ms": 600}]
    study = {"recordings": "recordings/*.tsv", "screen": SCREEN, "stimuli": stimuli}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    viewer, faults, requests = Viewer(lambda media_ms: (0.1 + media_ms / 5000, 0.5)), [], []
    with (
        GazepointServer(viewer.gaze_at) as tracker,
        recording_into(tmp_path, f"gazepoint:{tracker.port}") as (server, url),
        sync_playwright() as playwright,
    ):
        size = {"width": 800, "height": 450}
        context = playwright.chromium.launch(executable_path=BROWSER).new_context(viewport=size, screen=size)
        viewer.watch(context)
        context.on("weberror", faults.append)
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        operator = Operator(page)
        assert context.request.get(url.replace("#", "api/status#")).status == 422, "only with the address's key"
        page.goto(url)
        operator.type_details("P1", "200", "TD")
        expect(page.get_by_role("alert")).to_contain_text("200")
        operator.type_details("P1", "2,5")
        operator.start()
        operator.wait_for_video(0.3)
        assert page.inner_text("#stage").strip() == ""
        assert page.evaluate("getComputedStyle(document.elementFromPoint(400, 200)).cursor") == "none"
        expect(page.locator("#on-air")).to_have_text("Recording")
        operator.stall(0.4)
        operator.wait_for_video(0.9)
        page.evaluate("document.exitFullscreen()")
        expect(page.locator("#instruction")).to_contain_text("Paused")
        operator.come_back()
        operator.wait_for_video(1.5)
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(page.locator("#instruction")).to_contain_text("Paused")
        operator.come_back()
        operator.wait_for("closing")
        server.kill()
        expect(page.get_by_role("alert")).to_contain_text("has stopped")
    assert not faults and all(address.startswith((url.partition("/live")[0], "blob:", "data:")) for address in requests)
    assert (tmp_path / "participants.csv").read_text().splitlines()[1] == "P1,TD,2.5,"
    (recording,) = read_export(tmp_path / "recordings" / "P1.tsv")
    clip, toy = recording.showings
    assert recording.is_cut_short and check_accuracy_deg(recording.opening_check, recording) < 0.1
    assert clip.duration_ms == pytest.approx(3000, abs=60) and toy.duration_ms == pytest.approx(600, abs=1)
    assert toy.placement == (350, 0, 900, 900)
    # The benchmark measures how closely. Here, a stall or a pause that was missed would show.
    errors_ms = (clip.x_px / SCREEN["width_px"] - 0.1) * 5000 - clip.time_ms
    assert np.median(np.abs(errors_ms[clip.time_ms > 2000])) < 150 and clip.weight_ms.sum() > 2000
