import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

import asd_vam
from asd_vam.cli.main import app
from asd_vam.core.earlier import keeping_earlier
from asd_vam.core.files import write_bytes
from asd_vam.core.geometry import Screen
from asd_vam.study.study import read_study
from tests.cohorts import SCREEN
from tests.recordings.formats import plain_table, pro_lab_table, simulate, smi_samples, text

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


def test_a_composed_video_s_description_is_taken_up(folder):
    target = {"start_ms": 0, "end_ms": 900, "x": 0.5, "y": 0.25}
    scene = {"start_ms": 900, "end_ms": 2400, "biological": "left"}
    description = {"name": "made", "file": "CLIP.png", "placement": "fit", "scenes": [scene], "targets": [target]}
    (folder / "mídia" / "CLIP.stimulus.yaml").write_text(yaml.safe_dump(description))
    (folder / "mídia" / "spare.stimulus.yaml").write_text("scenes: 3")
    assert "description of mídia/spare.png" in "".join(asd_vam.init(folder, Screen(**SCREEN)).to_do)
    (stimulus,) = read_study(folder).stimuli
    assert (stimulus.name, stimulus.file) == ("clip", "mídia/CLIP.png")
    assert (stimulus.scenes[0].model_dump(exclude_none=True), stimulus.targets[0].model_dump()) == (scene, target)


def test_a_composed_video_s_sheet_is_no_stimulus(folder):
    for name in ("made.mp4", "made.sheet.png"):
        (folder / "mídia" / name).touch()
    written = "".join([*asd_vam.init(folder, Screen(**SCREEN)).to_do, (folder / "study.yaml").read_text()])
    assert "made.mp4" in written
    assert "made.sheet" not in written


def test_the_screen_that_the_exports_state_is_taken_up(tmp_path):
    geometry = "## Stimulus Dimension [mm]:\t480\t270\n## Head Distance [mm]:\t600\n"
    (tmp_path / "P01.txt").write_text(geometry + smi_samples(GAZE))
    (tmp_path / "P02.edf").write_bytes(b"SR_RESEARCH_1000FILE")
    to_do = "".join(asd_vam.init(tmp_path).to_do)
    assert read_study(tmp_path).screen == Screen(**SCREEN)
    assert "edf2asc" in to_do
    assert "Check the screen's size" in to_do


def test_what_a_command_replaced_is_no_part_of_the_study(folder):
    for file in ("mídia/CLIP.png", "exports [may]/007.tsv"):
        with keeping_earlier():
            write_bytes(folder / file, (folder / file).read_bytes() + b"\n")
    (folder / "mídia" / "CLIP.png").rename(folder / "mídia" / "video.png")
    (folder / "earlier").mkdir()
    (folder / "extra.csv").rename(folder / "earlier" / "extra.csv")
    draft = asd_vam.init(folder, Screen(**SCREEN))
    study = read_study(folder)
    assert (draft.recordings, [stimulus.file for stimulus in study.stimuli]) == (3, [None, None])
    assert [path.name for path in study.matching_files("**/*.tsv")] == ["007.tsv", "P02.tsv"]


def test_an_old_workbook_of_participants_is_used(folder):
    (folder / "Participants.xls").write_text("mine")
    assert [path.name for path in asd_vam.init(folder, Screen(**SCREEN)).written] == ["study.yaml"]
    assert read_study(folder).participants == "Participants.xls"
