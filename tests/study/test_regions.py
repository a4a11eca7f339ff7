import numpy as np
import pytest
import yaml

from asd_vam import InputError
from asd_vam.study.study import read_study
from asd_vam.training.drawings import study_drawings
from tests.cohorts import SCREEN

BOX = [0.2, 0.2, 0.2, 0.4]


def drawings(folder, *regions):
    stimuli = [{"name": "clip", "duration_ms": 5000, "regions": list(regions)}]
    (folder / "study.yaml").write_text(yaml.safe_dump({"recordings": "*.csv", "screen": SCREEN, "stimuli": stimuli}))
    return study_drawings(read_study(folder))[0]


def holds(drawing, *times_and_places):
    return drawing.covers(*np.array(times_and_places, float).T).tolist()


def key_frame(time_us, *points, visible="true", angle=0):
    points = "".join(f"<Point><X>{x}</X><Y>{y}</Y></Point>" for x, y in points)
    return (
        f"<KeyFrame><Points>{points}</Points><Visible>{visible}</Visible><Timestamp>{time_us}</Timestamp>"
        f"<Angle>{angle}</Angle></KeyFrame>"
    )


def begaze(*entries):
    regions = "".join(
        f"<DynamicAOI><Enabled>{enabled}</Enabled><Type>{kind}</Type><Name>{name}</Name>"
        f"<KeyFrames>{''.join(frames)}</KeyFrames></DynamicAOI>"
        for name, kind, enabled, *frames in entries
    )
    return f'<?xml version="1.0"?><ArrayOfDynamicAOI>{regions}</ArrayOfDynamicAOI>'


def test_each_shape_holds_its_own_places(tmp_path):
    notched = [[0, 0], [1, 0], [1, 1], [0.5, 0.2], [0, 1]]
    shapes = {"rectangle": BOX, "ellipse": BOX, "polygon": notched}
    rectangle, ellipse, polygon = drawings(tmp_path, *({"name": kind, kind: own} for kind, own in shapes.items()))
    places = (0, 0.3, 0.4), (0, 0.201, 0.201), (0, 0.3, 0.599), (0, 0.401, 0.3), (0, 0.5, 0.5)
    assert holds(rectangle, *places) == [True, True, True, False, False]
    assert holds(ellipse, *places) == [True, False, True, False, False]
    assert holds(polygon, *places) == [True, True, False, True, False]


def test_a_region_moves_between_key_frames_and_can_hide(tmp_path):
    frames = [
        {"time_ms": 3000, "visible": False},
        {"time_ms": 1000, "rectangle": [0, 0, 20, 100]},
        {"time_ms": 2000, "rectangle": [100, 0, 20, 100]},
        {"time_ms": 4000, "rectangle": [0, 0, 20, 100]},
    ]
    (toy,) = drawings(tmp_path, {"name": "toy", "size_px": [200, 100], "key_frames": frames, "end_ms": 4500})
    assert holds(toy, (1000, 0.05, 0.5), (1500, 0.3, 0.5), (2999, 0.55, 0.5), (4400, 0.05, 0.5)) == [True] * 4
    assert holds(toy, (999, 0.05, 0.5), (1500, 0.05, 0.5), (3000, 0.55, 0.5), (4500, 0.05, 0.5)) == [False] * 4


def test_a_polygon_that_gains_a_corner_keeps_its_shape_until_then(tmp_path):
    triangle, square = [[0, 0], [1, 0], [0, 1]], [[0, 0], [1, 0], [1, 1], [0, 1]]
    frames = [{"time_ms": 0, "polygon": triangle}, {"time_ms": 1000, "polygon": square}]
    (one,) = drawings(tmp_path, {"name": "mat", "key_frames": frames})
    assert holds(one, (999, 0.4, 0.4), (999, 0.6, 0.6), (1000, 0.6, 0.6)) == [True, False, True]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_begaze_is_in_pixels_and_microseconds(tmp_path, encoding):
    moving = key_frame(0, (40, 50), (0, 0)), key_frame(2_000_000, (100, 0), (140, 50), visible="false")
    content = begaze(
        ("Mão", "Ellipse", "true", *moving),
        ("Face", "Polygon", "true", key_frame(0, (0, 0), (200, 0), (0, 100))),
        ("Off", "Rectangle", "false", key_frame(0, (0, 0), (9, 9))),
    )
    (tmp_path / "aoi.xml").write_text(content, encoding)
    hand, face = drawings(tmp_path, {"file": "aoi.xml", "size_px": [200, 100]})
    assert (hand.name, face.name) == ("Mão", "drawn_Face")
    assert holds(hand, (0, 0.1, 0.25), (0, 0.01, 0.01), (1000, 0.35, 0.25), (2000, 0.6, 0.25)) == [1, 0, 1, 0]
    assert holds(face, (0, 0.4, 0.4), (0, 0.6, 0.6)) == [True, False]


@pytest.mark.parametrize(
    ("region", "cause"),
    [
        ({"name": "toy", "rectangle": [100, 80, 50, 50]}, "size_px"),
        ({"name": "toy", "rectangle": BOX, "size_px": [720, 480]}, "remove `size_px`"),
        ({"name": "toy", "rectangle": [800, 80, 50, 50], "size_px": [720, 480]}, "outside its 720 x 480"),
        ({"name": "toy", "rectangle": [0.1, 0.1, 0, 0.2]}, "no width"),
        ({"name": "toy", "rectangle": [0.1, 0.1, "nan", 0.2]}, "number"),
        ({"name": "toy", "rectangle": BOX, "start_ms": 2, "end_ms": 5}, "at least 50 ms"),
        ({"name": "toy", "rectangle": BOX, "start_ms": 6000}, "after the end"),
        ({"name": "toy", "key_frames": [{"time_ms": at, "rectangle": BOX} for at in (0, 4)]}, "milliseconds"),
        ({"name": "toy", "key_frames": [{"time_ms": 0, "visible": False}]}, "never visible"),
        ({"name": "toy"}, "give one of"),
        ({"rectangle": BOX}, "'name' is missing"),
        ({"file": "aoi.xml"}, "has no file, so the pixels"),
        ({"file": "aoi.xml", "size_px": [9, 9]}, "no such file"),
    ],
)
def test_a_mistyped_region_is_named(tmp_path, region, cause):
    with pytest.raises(InputError, match=cause):
        drawings(tmp_path, region)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (begaze(("toy", "Rectangle", "true", key_frame(0, (0, 0), (9, 9))))[:-30], "not whole XML"),
        (begaze(("toy", "Rectangle", "true", key_frame(0, (0, 0), (9, 9), angle=30))), "'toy': it is turned"),
        (begaze(("toy", "Rectangle", "true", key_frame(0, (0, 0), ("x", 9)))), "no number"),
        (begaze(("toy", "Plane", "true")), "Type is 'Plane'"),
        ("<html/>", "no DynamicAOI"),
    ],
)
def test_xml_that_cannot_be_read_rightly_is_refused(tmp_path, content, cause):
    (tmp_path / "aoi.xml").write_text(content)
    with pytest.raises(InputError, match=cause):
        drawings(tmp_path, {"file": "aoi.xml", "size_px": [200, 100]})
