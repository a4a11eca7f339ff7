import numpy as np
import pytest
import yaml

from asd_vam import InputError
from asd_vam.study.study import read_study
from asd_vam.training.drawings import study_drawings
from tests.cohorts import SCREEN

BOX = [0.2, 0.2, 0.2, 0.4]


def drawings(folder, *regions, **entries):
    stimuli = [{"name": "clip", "duration_ms": 5000, "regions": list(regions)} | entries]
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
        ({"name": "toy", "rectangle": BOX, "angle_deg": 30}, "add size_px"),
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
        (begaze(("toy", "Rectangle", "true", key_frame(0, (0, 0), ("x", 9)))), "no number"),
        (begaze(("toy", "Plane", "true")), "Type is 'Plane'"),
        ("<html/>", "no DynamicAOI"),
    ],
)
def test_xml_that_cannot_be_read_rightly_is_refused(tmp_path, content, cause):
    (tmp_path / "aoi.xml").write_text(content)
    with pytest.raises(InputError, match=cause):
        drawings(tmp_path, {"file": "aoi.xml", "size_px": [200, 100]})


def test_begaze_needs_the_size_of_the_stimulus(tmp_path):
    (tmp_path / "aoi.xml").write_text(begaze(("toy", "Rectangle", "true", key_frame(0, (0, 0), (100, 50)))))
    with pytest.raises(InputError, match="has no file, so the pixels"):
        drawings(tmp_path, {"file": "aoi.xml"})
    (toy,) = drawings(tmp_path, {"file": "aoi.xml"}, size_px=[200, 100])
    assert holds(toy, (0, 0.49, 0.49), (0, 0.51, 0.49)) == [True, False]


@pytest.mark.parametrize(
    ("kind", "points"),
    [
        ("Rectangle", ((160, 95), (240, 105))),
        ("Ellipse", ((160, 95), (240, 105))),
        ("Polygon", ((160, 95), (240, 95), (240, 105), (160, 105))),
    ],
)
def test_a_bar_turns_clockwise_in_pixels_by_the_shorter_way(tmp_path, kind, points):
    frames = key_frame(0, *points, angle=360), key_frame(2_000_000, *points, angle=90)
    (tmp_path / "aoi.xml").write_text(begaze(("bar", kind, "true", *frames)))
    (bar,) = drawings(tmp_path, {"file": "aoi.xml", "size_px": [400, 200]})
    places_px = (235, 100), (225, 125), (225, 75), (200, 135), (200, 145)
    held = {time_ms: holds(bar, *((time_ms, x / 400, y / 200) for x, y in places_px)) for time_ms in (0, 1000, 3000)}
    assert held == {0: [1, 0, 0, 0, 0], 1000: [0, 1, 0, 0, 0], 3000: [0, 0, 0, 1, 0]}


def test_interest_areas_are_in_pixels_of_the_screen(tmp_path):
    (tmp_path / "a.ias").write_text(
        "# EyeLink Interest Area Set\nRECTANGLE\t1\t350\t0\t800\t450\ttoy car\r\n\n"
        "ellipse 2 800 450 1250 900\nFREEHAND 3 350,0 1250,0 350,900 mat\n"
    )
    # A square that is fitted to 1600 x 900 begins at 350.
    toy, unnamed, mat = drawings(tmp_path, {"file": "a.ias"}, size_px=[100, 100])
    assert (toy.name, unnamed.name, mat.name) == ("toy car", "area 2", "mat")
    places = (0, 0.01, 0.49), (0, 0.75, 0.75), (0, 0.51, 0.51), (0, 0.6, 0.3)
    assert [holds(area, *places) for area in (toy, unnamed, mat)] == [[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 1]]
    assert holds(drawings(tmp_path, {"file": "a.ias"})[0], (0, 0.21, 0.2), (0, 0.22, 0.2)) == [False, True]


@pytest.mark.parametrize("sign", ["-", ""])
def test_a_moving_interest_area_holds_each_place_for_its_time(tmp_path, sign):
    lines = ((1000, 1999, 0), (2000, 2999, 800), (4000, 4500, 0))
    text = "".join(f"{sign}{start} {sign}{end} RECTANGLE 1 {x} 0 {x + 400} 900 toy\n" for start, end, x in lines)
    (tmp_path / "a.ias").write_text(text)
    (toy,) = drawings(tmp_path, {"file": "a.ias"})
    assert holds(toy, (1000, 0.01, 0.5), (1999.5, 0.01, 0.5), (2000, 0.6, 0.5), (4200, 0.1, 0.5)) == [True] * 4
    assert holds(toy, (999, 0.1, 0.5), (1500, 0.3, 0.5), (3000, 0.6, 0.5), (4600, 0.1, 0.5)) == [False] * 4


def test_a_line_that_is_no_interest_area_is_named(tmp_path):
    (tmp_path / "a.ias").write_text("RECTANGLE 1 0 0 9 9 toy\nRECTANGLE 2 0 0 9 lamp\n")
    with pytest.raises(InputError, match="line 2: 'RECTANGLE 2"):
        drawings(tmp_path, {"file": "a.ias"})
