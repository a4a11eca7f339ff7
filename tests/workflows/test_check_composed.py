import numpy as np
import pytest
import yaml

from asd_vam.checking.media import check_composed, check_stimuli
from asd_vam.stimuli.encoding import write_video
from asd_vam.stimuli.records import Target
from asd_vam.stimuli.target_frames import targets_comment
from asd_vam.study.study import read_study
from tests.cohorts import SCREEN

TARGET = {"start_ms": 33.333, "end_ms": 500, "x": 0.5, "y": 0.5}


@pytest.mark.parametrize(
    ("shown", "listed", "said"),
    [
        ([TARGET], [TARGET], None),
        ([], [TARGET], None),
        ([TARGET], [], "lists none"),
        ([TARGET], [TARGET | {"end_ms": 900}], "at other times"),
    ],
)
def test_a_composed_video_s_targets_must_be_the_study_s(tmp_path, shown, listed, said):
    frames = [(100 * index, np.zeros((16, 16, 3), np.uint8)) for index in range(10)]
    write_video(tmp_path / "v.mp4", frames, (16, 16), 10, comment=targets_comment([Target(**one) for one in shown]))
    stimuli = [{"name": "v", "file": "v.mp4", "targets": listed}]
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"recordings": "*.csv", "screen": SCREEN, "stimuli": stimuli}))
    study = read_study(tmp_path)
    texts = [problem.text for problem in check_composed(study, check_stimuli(study, [])[0])]
    assert [said in text and "v.stimulus.yaml" in text for text in texts] == ([True] if said else [])
