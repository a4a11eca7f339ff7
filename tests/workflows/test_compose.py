from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import yaml

from asd_vam.core.errors import InputError
from asd_vam.core.settings import Settings
from asd_vam.core.yaml_files import read_record
from asd_vam.features.extract import extract_features
from asd_vam.stimuli.compose.demo_video import demo_recipe, write_demo_video
from asd_vam.stimuli.compose.recipe import Recipe
from asd_vam.stimuli.compose.storyboard import plan_storyboard
from asd_vam.study.study import Stimulus
from asd_vam.workflows.compose import compose
from tests.stimuli.clips import panning, save_video, texture

SMALL = "width_px: 240\nheight_px: 280\nfps: 20\n"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return write_demo_video(tmp_path_factory.mktemp("demo") / "demo.mp4", seconds=2)


@pytest.fixture
def composed(tmp_path):
    save_video(tmp_path / "crianças.mp4", panning(texture(1), 20))
    save_video(tmp_path / "cars.mp4", panning(texture(2) // 2, 60))
    save_video(tmp_path / "parked.mp4", [texture(2)] * 20)

    def run(recipe, out="out.mp4"):
        (tmp_path / "recipe.yaml").write_text(SMALL + recipe, encoding="utf-8")
        return compose(tmp_path / "recipe.yaml", tmp_path / out)

    return run


def test_the_shipped_recipe_is_the_demo():
    assert read_record(Recipe, Path(__file__).parents[2] / "stimuli" / "demo.yaml") == demo_recipe()


def test_the_demo_is_h264_and_matched_by_a_separate_measurement(demo):
    with av.open(str(demo.video)) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = [
            (frame.time * 1000 + 1, frame.to_ndarray(width=352, height=198, format="gray", interpolation="AREA"))
            for frame in container.decode(video=0)
        ]
    measures = []
    for scene in demo.scenes:
        shown = [frame for time_ms, frame in frames if scene.start_ms <= time_ms < scene.end_ms]
        for before, after in zip(shown[::2], shown[1::2], strict=False):
            moved = np.linalg.norm(cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0), axis=2)
            halves = np.array([values.reshape(198, 2, 176).mean(axis=(0, 2)) for values in (before, moved)])
            measures.append(halves if scene.biological == "left" else halves[:, ::-1])
    social, fractal = np.mean(measures, axis=0).T
    assert fractal == pytest.approx(social, rel=0.1)
    assert demo.match.worst < 0.1


def test_the_scenes_of_the_demo_are_found_from_its_picture(demo):
    found = extract_features(demo.video, Settings(features=("biological_scene",)))
    assert [scene.biological for scene in demo.scenes] == ["left", "right"]
    for scene in demo.scenes:
        inside = [scene.start_ms <= s.start_ms and s.end_ms <= scene.end_ms for s in found.segments]
        lengths_ms = np.array([segment.end_ms - segment.start_ms for segment in found.segments])
        assert lengths_ms[inside].sum() == pytest.approx(scene.end_ms - scene.start_ms)
        own, other = (slice(0, 43), slice(44, 88)) if scene.biological == "left" else (slice(45, 88), slice(0, 44))
        assert found.maps[inside][:, :, own].min() > 0.9
        assert found.maps[inside][:, :, other].max() == 0
        assert found.regions["person"][inside][:, :, other].mean() < 0.02
    assert {segment.scene for segment in found.segments} == {0}
    assert (found.segments[0].start_ms, found.segments[-1].end_ms) == (demo.scenes[0].start_ms, demo.scenes[-1].end_ms)
    assert not any(s.start_ms < t.end_ms and t.start_ms < s.end_ms for s in found.segments for t in demo.targets)


def test_targets_are_shown_where_and_when_the_description_says(demo):
    described = Stimulus(**yaml.safe_load(demo.description.read_text(encoding="utf-8")))
    assert described.targets == demo.targets
    assert (demo.targets[0].start_ms, demo.targets[-1].end_ms) == (0, demo.duration_ms)
    assert [t.end_ms for t in demo.targets if (t.x, t.y) == (0.5, 0.5)] == [scene.start_ms for scene in demo.scenes]
    with av.open(str(demo.video)) as container:
        frames = [frame.to_ndarray(width=320, height=180, format="gray") for frame in container.decode(video=0)]
    for target in demo.targets:
        for frame in frames[round(target.start_ms * 0.03) : round(target.end_ms * 0.03)]:
            rows, columns = np.nonzero(cv2.absdiff(frame, int(frame[0, 0])) > 30)
            assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((target.x * 320, target.y * 180), abs=1)


def test_the_scenes_of_the_demo_are_equally_colourful(demo):
    with av.open(str(demo.video)) as container:
        frame = next(frame for frame in container.decode(video=0) if frame.time * 1000 > demo.scenes[0].start_ms + 400)
    lab = cv2.cvtColor(frame.to_ndarray(format="rgb24").astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    social, fractal = (half.mean() for half in np.hsplit(np.hypot(lab[..., 1], lab[..., 2]), 2))
    assert fractal == pytest.approx(social, rel=0.1)


def test_a_grey_scene_is_kept_and_its_lack_of_colour_reported(composed, tmp_path):
    save_video(tmp_path / "grey.mp4", panning(texture(2)[..., [1, 1, 1]], 60))
    made = composed("targets: false\nshots:\n- {social: crianças.mp4, non_social: grey.mp4}\n")
    assert made.match.chroma.difference > 1
    assert made.match.luminance.difference < 0.1


def test_own_clips_are_stacked_balanced_matched_and_described(composed):
    made = composed(
        "targets: no\narrangement: Stacked\nswap_sides: yes\nshots:\n- {social: crianças.mp4, non_social: cars.mp4}\n"
    )
    assert yaml.safe_load(made.description.read_text(encoding="utf-8")) == {
        "name": "out",
        "file": "out.mp4",
        "placement": "fit",
        "scenes": [
            {"start_ms": 0, "end_ms": 500, "biological": "bottom"},
            {"start_ms": 900, "end_ms": 1400, "biological": "top"},
        ],
    }
    assert made.match.worst < 0.1
    assert made.match.motion.biological == pytest.approx(20 / 160, rel=0.1)


def test_scenes_that_cannot_be_matched_are_refused_unless_asked_for(composed, tmp_path):
    shots = "targets: false\nshots:\n- {social: crianças.mp4, non_social: parked.mp4}\n"
    with pytest.raises(InputError, match=r"motion .* `match: false`"):
        composed(shots)
    assert not list(tmp_path.glob("*out*"))
    assert composed("match: false\n" + shots).match.motion.difference > 1


@pytest.mark.parametrize(
    ("recipe", "out", "fault"),
    [
        ("shots: [missing.mp4]", "out.mp4", "missing.mp4: there is no such file"),
        ("shots: [{social: cars.mp4, start_s: 2, duration_s: '2,5'}]", "out.mp4", "too short for a shot of 2.5 s"),
        ("shots: [{social: sample_portrait, duration_s: 5000}]", "out.mp4", "over 15 minutes"),
        ("shots: [cars.mp4]", "cars.mp4", "own clips"),
        ("shots: [cars.mp4]", "out.avi", "ends in .mp4"),
        ("shot: [cars.mp4]", "out.mp4", "unknown key"),
    ],
)
def test_a_bad_recipe_is_refused(composed, recipe, out, fault):
    with pytest.raises(InputError, match=fault):
        composed(recipe, out)


@pytest.mark.parametrize("lengths_s", [[5], [5, 5, 5], [5, 5.4], [1, 9, 2, 2], [3, 3, 3, 3]])
def test_the_social_scene_is_equally_long_on_both_sides(lengths_s):
    shots = [{"social": "sample_portrait", "non_social": "sample_portrait", "duration_s": s} for s in lengths_s]
    takes = plan_storyboard(Recipe(shots=shots), Path()).takes
    frames = np.bincount([take.pane for take in takes], [len(take.social_times_s) for take in takes])
    assert abs(frames[0] - frames[1]) <= 1
    assert frames.sum() >= 0.95 * 30 * sum(lengths_s)
