import numpy as np
import pytest
from PIL import Image

from asd_vam.core.settings import Settings
from asd_vam.features.extract import extract_features
from asd_vam.reports.study.composition_sheet import shot_notes
from asd_vam.stimuli.compose.framing import Face, frame_shot
from asd_vam.workflows.compose import compose
from tests.stimuli.clips import opened, panning, portrait, save_picture, save_video, texture


def composed(folder, recipe):
    (folder / "recipe.yaml").write_text("width_px: 240\nheight_px: 160\nfps: 10\n" + recipe)
    return compose(folder / "recipe.yaml", folder / "out.mp4")


def frame_at(made, time_ms):
    return next(pixels for at_ms, pixels in opened(made.video).frames((240, 160)) if at_ms >= time_ms).astype(int)


def test_the_crop_leaves_the_middle_to_keep_a_face(tmp_path):
    frame = np.full((360, 480, 3), 60, np.uint8)
    frame[:150, 176:304] = portrait(128)
    save_video(tmp_path / "high.mp4", [frame] * 10, fps=10)
    recipe = "arrangement: stacked\nfill: true\ntargets: false\nmatch: false\nshots: [high.mp4]\n"
    made = composed(tmp_path, recipe)
    assert (made.shots[0].follows_faces, made.shots[0].cuts_a_face) == (True, False)
    assert frame_at(made, 0)[:70, 90:150].std() > 40
    with Image.open(made.contact_sheet) as sheet:
        assert np.asarray(sheet)[60:150, 130:210].std() > 40
    made = composed(tmp_path, recipe + "crop: middle\n")
    assert frame_at(made, 0)[30:70, 90:150].std() < 5
    assert "A FACE IS CUT OFF" in " ".join(shot_notes(made.shots[0]))


@pytest.mark.parametrize(("heights_px", "moves", "cuts"), [([300], False, False), ([50, 550], True, True)])
def test_the_middle_stays_unless_it_cuts_a_face(tmp_path, heights_px, moves, cuts):
    source = opened(save_video(tmp_path / "square.mp4", [texture(1, (64, 64))] * 2))
    faces = [Face(np.array([300, y_px]), 60, 0) for y_px in heights_px]
    framing = frame_shot(source, (200, 100), np.zeros(1), lambda pixels: faces, may_move=True)
    assert (framing.follows_faces, framing.cuts_a_face, framing.kept_share) == (moves, cuts, 0.5)


def test_unequal_areas_are_matched_on_the_screen_and_reach_the_features(tmp_path):
    save_video(tmp_path / "clip.mp4", panning(texture(1), 10), fps=10)
    made = composed(tmp_path, "social_share: 20%\ntargets: false\ntransition: cut\nshots: [clip.mp4]\n")
    lit = frame_at(made, 0).max(axis=2) > 25
    middle_px = round(120 * sum(made.scenes[0].division))
    assert lit[:, :middle_px].sum() / lit.sum() == pytest.approx(0.2, abs=0.02)
    assert made.match.motion.difference < 0.1
    found = extract_features(made.video, Settings(features=("biological_scene",)), scenes=made.scenes)
    assert found.maps.mean(axis=(1, 2, 3), dtype=float) == pytest.approx(1 / 3, abs=0.03)


def test_a_lively_fractal_is_matched_in_light_alone_and_the_targets_are_the_labs(tmp_path):
    save_video(tmp_path / "still.mp4", [texture(1)] * 10, fps=10)
    save_picture(tmp_path / "rattle.png", np.full((30, 40, 3), (255, 0, 0)))
    made = composed(tmp_path, "fractal: Lively\nsocial_share: 0.7\nattention_getter: rattle.png\nshots: [still.mp4]\n")
    assert made.match.luminance.difference < 0.1
    assert made.match.motion.geometric > 0.1 > 10 * made.match.motion.biological
    for target in made.targets[4:7]:
        frame = frame_at(made, target.start_ms + 600)
        rows, columns = np.nonzero(frame[..., 0] - frame[..., 1] > 128)
        assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((240 * target.x, 160 * target.y), abs=1)
    assert made.scenes[0].division[0] < made.targets[5].x < made.scenes[0].division[1]
