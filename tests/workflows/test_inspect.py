import json

import pytest
import yaml
from typer.testing import CliRunner

import asd_vam
from asd_vam.cli.main import app
from tests.cohorts import SCREEN
from tests.recordings.exports import SAMPLES
from tests.recordings.formats import fixation_table, pro_lab_table, pygaze, simulate, text

GAZE = simulate()


def run(*arguments):
    result = CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_an_export(tmp_path):
    (path := tmp_path / "gravação 1.tsv").write_text(text(pro_lab_table(GAZE)))
    summary = json.loads(run(path, "--json"))
    expected = {"participant": "P01", "sampling_hz": 100, "tracking_ratio": 0.9464, "vendor_fixations": 8}
    assert summary["format"] == "Tobii Pro Lab"
    assert (expected | {"stimuli": ["clip"]}).items() <= summary["recordings"][0].items()
    assert "100.0 Hz, 95% tracked, 8 vendor fixations" in run(path)


def test_a_fixation_report_has_no_rate_or_ratio(tmp_path):
    (path := tmp_path / "fixations.csv").write_text(text(fixation_table(GAZE)))
    (recording,) = asd_vam.inspect(path)["recordings"]
    assert (recording["sampling_hz"], recording["tracking_ratio"], recording["vendor_fixations"]) == (None, None, 6)
    assert "clip" in run(path)


def test_a_mapping_from_a_site_of_a_study(tmp_path):
    (path := tmp_path / "log.tsv").write_text(pygaze(GAZE))
    site = json.loads(json.dumps(SAMPLES["pygaze"][1]))
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"screen": SCREEN, "sites": {"north": site}}))
    (recording,) = json.loads(run(path, "--json", "--study", tmp_path, "--site", "north"))["recordings"]
    assert recording["stimuli"] == ["clip.mp4"]
    assert 0 < recording["precision_deg"] < 0.1
    with pytest.raises(asd_vam.InputError, match="Its sites are north"):
        asd_vam.inspect(path, tmp_path, "south")


def test_a_model(clip_model_file, clip_model):
    summary = json.loads(run(clip_model_file, "--json"))
    assert [stimulus["name"] for stimulus in summary["stimuli"]] == ["clip"]
    assert summary["validation"]["auc"] == clip_model.info.validation.auc
    assert "People: 20 TD, 20 ASD" in run(clip_model_file)
