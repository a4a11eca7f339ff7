import numpy as np
import pytest
from PIL import Image

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.study.cohort import enrol
from asd_vam.study.study import read_study
from tests.cohorts import experiment_of


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        Image.fromarray(np.random.default_rng(0).integers(60, 200, (*content[::-1], 3), np.uint8)).save(path)


def test_saliency4asd_has_no_identities(tmp_path):
    put(tmp_path / "set/Images/7.png", (200, 100))
    for group in ("TD", "ASD"):
        put(
            tmp_path / f"set/{group}/{group}_scanpath_7.txt",
            "Idx, y, x, duration\n0,1,1,40\n1,100,200,3500\n0,26,51,40\n",
        )
    study = asd_vam.import_data("saliency4asd", tmp_path / "set", tmp_path / "study")
    first, second, *_ = experiment_of(study).persons
    assert first.gaze.tracked_ms == 3000
    assert (first.gaze.points.x[[0, -1]] * 200).tolist() == pytest.approx([0.5, 199.5])
    assert (second.gaze.points.y[0] * 100, second.gaze.tracked_ms) == pytest.approx((25.5, 40))
    for command in (asd_vam.train, asd_vam.evaluate):
        with pytest.raises(InputError, match="no identities"):
            command(study, tmp_path / "m.vam")
    with pytest.raises(InputError, match="exists already"):
        asd_vam.import_data("saliency4asd", tmp_path / "set", tmp_path / "study")


def test_a_picture_that_is_there_already_stays(tmp_path):
    put(tmp_path / "set/Images/7.png", (200, 100))
    put(tmp_path / "study/stimuli/7.png", "mine")
    with pytest.raises(InputError, match=r"7\.png exists already"):
        asd_vam.import_data("saliency4asd", tmp_path / "set", tmp_path / "study")
    assert (tmp_path / "study/stimuli/7.png").read_text() == "mine"


def test_gaze4asd_keeps_people_apart_and_fills_the_screens_height(tmp_path):
    for number in (1, 2):
        put(tmp_path / f"set/Image Stimuli/top_image_{number}.png", (80, 60))
    put(tmp_path / "set/TD_ScanPath/1/top_image_1.tsv", "944.0\t533.0\t300.0\n-20.0\t533.0\t100.0\n")
    put(tmp_path / "set/TD_ScanPath/1/top_image_2.tsv", "")
    put(tmp_path / "set/ASD_ScanPath/1/top_image_2.tsv", "1280.0\t720.0\t200.0\n")
    study = read_study(asd_vam.import_data("gaze4asd", tmp_path / "set", tmp_path / "study"))
    assert study.stimuli[0].placement == (320, 0, 1920, 1440)
    participants = {participant.id: participant.recordings[0][0].showings for participant in enrol(study).checked()}
    assert [showing.stimulus for showing in participants["ASD-1"]] == ["top_image_2"]
    assert participants["TD-1"][0].time_ms.tolist() == [0, 300]


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(InputError, match="no pictures in 'Images'"):
        asd_vam.import_data("saliency4asd", tmp_path, tmp_path / "study")
