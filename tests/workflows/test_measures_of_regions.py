import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.core.settings import Settings
from asd_vam.study.study import read_study
from asd_vam.training.timelines import study_features
from tests.cohorts import write_study

# On the screen, a 4:3 picture lies from x = 200 to 1400. The toy is its top left quarter.
TOY = {"name": "toy", "size_px": [320, 240], "rectangle": [0, 0, 160, 120]}
ON_TOY, BESIDE_TOY, OFF_SCREEN = (799, 449), (801, 300), (1700, 300)
LOOKS = [
    (0, 500, BESIDE_TOY),
    (500, 400, ON_TOY),
    # After a blink, and then after a long look away.
    (1100, 300, ON_TOY),
    (2000, 200, ON_TOY),
    (2200, 200, OFF_SCREEN),
    (2400, 100, ON_TOY),
    (2500, 500, BESIDE_TOY),
]


def study_of(folder, **stimulus):
    picture, mask = Image.new("RGB", (320, 240), (90, 120, 90)), Image.new("L", (320, 240))
    ImageDraw.Draw(mask).rectangle((0, 0, 159, 119), 255)
    picture.save(folder / "room.png")
    mask.save(folder / "mask.png")
    rows = [("one", "room", start_ms, duration_ms, *place) for start_ms, duration_ms, place in LOOKS]
    gaze = pd.DataFrame(rows, columns=["participant", "stimulus", "time_ms", "duration_ms", "x_px", "y_px"])
    people = pd.DataFrame({"participant": ["one"], "group": "TD"})
    return write_study(folder, people, gaze, [{"name": "room", "duration_ms": 3000} | stimulus])


def measured(found, region, stimulus="room"):
    rows = found.table[(found.table["region"] == region) & (found.table["stimulus"] == stimulus)]
    return dict(zip(rows["measure"], rows["value"], strict=True))


@pytest.mark.parametrize("votes", [True, False])
@pytest.mark.parametrize("file", [None, "room.png"])
def test_looks_at_a_region_are_measured_to_the_pixel(tmp_path, file, votes):
    unseen = {"name": "door", "ellipse": [0.7, 0.7, 0.2, 0.2]}
    found = asd_vam.measures(study_of(tmp_path, file=file, votes=votes, regions=[TOY, unseen]), jobs=1)
    expected = {"share": 0.5, "dwell_ms": 1000, "visits": 3, "first_look_ms": 500}
    assert measured(found, "toy") == pytest.approx(expected)
    assert measured(found, "toy", "all") == pytest.approx(expected if votes else {})
    never = {"share": 0, "dwell_ms": 0, "visits": 0, "first_look_ms": np.nan}
    assert measured(found, "door") == pytest.approx(never, nan_ok=True)
    assert measured(found, "face").get("share") == (0 if file else None)


def test_time_inside_a_target_is_not_measured_and_entries_of_one_name_join(tmp_path):
    right = TOY | {"name": "Toy", "rectangle": [100, 0, 220, 120], "start_ms": 2500}
    targets = [{"start_ms": 0, "end_ms": 1000, "x": 0.5, "y": 0.5}]
    found = asd_vam.measures(study_of(tmp_path, regions=[TOY, right], targets=targets), jobs=1)
    assert measured(found, "toy") == pytest.approx({"share": 1, "dwell_ms": 1100, "visits": 3, "first_look_ms": 1100})


def test_a_mask_and_a_region_of_the_same_shape_agree_as_measures_and_as_features(tmp_path):
    regions = [TOY | {"feature": True}, TOY | {"name": "other"}]
    folder = study_of(tmp_path, file="room.png", masks={"masked": "mask.png"}, regions=regions)
    found = asd_vam.measures(folder, jobs=1)
    assert measured(found, "masked") == pytest.approx(measured(found, "toy"), rel=0.02)
    (features,) = study_features(read_study(folder), Settings(), 1)
    assert features.names[-2:] == ("masked", "toy")
    assert "other" not in features.names
    np.testing.assert_allclose(features.maps[..., -1], features.maps[..., -2], atol=0.05)
    (chosen,) = study_features(read_study(folder), Settings(features=("other",)), 1)
    assert chosen.maps.mean(dtype=float) == pytest.approx(0.25)


def test_check_names_a_faulty_region(tmp_path):
    problems = asd_vam.check(study_of(tmp_path, regions=[{"name": "toy", "rectangle": [9, 9, 50, 50]}])).problems
    assert any(problem.level == "error" and "region 'toy'" in str(problem) for problem in problems)


def test_a_window_is_measured_from_its_own_start_and_its_stretches_are_joined(tmp_path):
    spans = [("early", 200, 1000), ("twice", 0, 700), ("twice", 1900, 2200)]
    windows = [{"name": name, "start_ms": start_ms, "end_ms": end_ms} for name, start_ms, end_ms in spans]
    table = asd_vam.measures(study_of(tmp_path, regions=[TOY], windows=windows), jobs=1).table
    values = table.query("stimulus == 'all' and region == 'toy'").pivot_table("value", "window", "measure")
    assert values.loc["early"].to_dict() == pytest.approx(
        {"share": 4 / 7, "dwell_ms": 400, "visits": 1, "first_look_ms": 300}, rel=0.05
    )
    assert values.loc["twice"].to_dict() == pytest.approx(
        {"share": 4 / 9, "dwell_ms": 400, "visits": 2, "first_look_ms": 300}, rel=0.05
    )


@pytest.mark.parametrize(
    ("spans", "problem"),
    [([(1, 2.5)], "at least 100 ms"), ([(0, 900), (800, 1500)], "overlap at 800"), ([(3000, 4000)], "after the end")],
)
def test_a_window_that_cannot_be_meant_is_refused(tmp_path, spans, problem):
    windows = [{"name": "talk", "start_ms": start_ms, "end_ms": end_ms} for start_ms, end_ms in spans]
    with pytest.raises(InputError, match=problem):
        asd_vam.measures(study_of(tmp_path, windows=windows), jobs=1)
