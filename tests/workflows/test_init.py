import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

import asd_vam
from asd_vam.cli.main import app
from asd_vam.study.study import read_study
from tests.gaze.formats import plain_table, pro_lab_table, simulate, text

GAZE = simulate()
SCREEN_OPTIONS = ["--screen-px", "1600x900", "--screen-cm", "48,0 x 27", "--distance-cm", "60"]


@pytest.fixture
def folder(tmp_path):
    for name in ("exports [may]", "mídia"):
        (tmp_path / name).mkdir()
    for participant in ("007", "P02"):
        table = pro_lab_table(GAZE).assign(**{"Participant name": participant})
        (tmp_path / "exports [may]" / f"{participant}.tsv").write_text(text(table))
    (tmp_path / "extra.csv").write_text(text(plain_table(GAZE).assign(stimulus="cross: #1"), ","))
    (tmp_path / "budget.csv").write_text("item,cost\nscreen,300\n")
    for name in ("CLIP.png", "spare.png"):
        Image.new("RGB", (160, 90)).save(tmp_path / "mídia" / name)
    return tmp_path


def test_the_draft_invents_neither_groups_nor_a_screen(folder):
    to_do = "\n".join(asd_vam.init(folder).to_do)
    screen = yaml.safe_load((folder / "study.yaml").read_text(encoding="utf-8"))["screen"]
    assert screen == {"width_px": 1600, "height_px": 900, "width_cm": None, "height_cm": None, "distance_cm": None}
    assert (folder / "participants.csv").read_text().split() == [
        "participant,group,age_years,sex",
        "007,,,",
        "P02,,,",
        "P01,,,",
    ]
    assert all(words in to_do for words in ("group", "screen", "cross: #1", "spare.png", "budget.csv"))
    with pytest.raises(asd_vam.InputError, match="distance_cm"):
        read_study(folder)


def test_with_a_screen_the_draft_is_a_study(folder):
    assert CliRunner().invoke(app, ["init", str(folder), *SCREEN_OPTIONS], catch_exceptions=False).exit_code == 0
    study = read_study(folder)
    assert [(stimulus.name, stimulus.file) for stimulus in study.stimuli] == [("clip", "mídia/CLIP.png")]
    found = [path.name for pattern in study.recordings for path in study.matching_files(pattern)]
    assert (found, study.screen.width_cm) == (["007.tsv", "P02.tsv", "extra.csv"], 48)


def test_nothing_is_overwritten(folder):
    (folder / "participants.csv").write_text("mine")
    assert [path.name for path in asd_vam.init(folder).written] == ["study.yaml"]
    (folder / "study.yaml").write_text("mine")
    with pytest.raises(asd_vam.InputError, match="exists already"):
        asd_vam.init(folder)
    assert (folder / "participants.csv").read_text() == (folder / "study.yaml").read_text() == "mine"


def test_a_folder_without_exports_is_left_empty(tmp_path):
    with pytest.raises(asd_vam.InputError, match="no export"):
        asd_vam.init(tmp_path)
    assert not list(tmp_path.iterdir())
