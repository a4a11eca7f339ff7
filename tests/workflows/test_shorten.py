import json

import numpy as np
import pandas as pd
import pytest

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.gaze.atlas import GEOMETRIC, Atlas
from asd_vam.gaze.timeline import Timeline
from asd_vam.research.block_choice import BlockScores, best_blocks, summarised
from asd_vam.research.excerpts import blocks_of
from asd_vam.stimuli.compose.sound import read_sound
from asd_vam.stimuli.cutting import cut_video
from asd_vam.stimuli.encoding import SOUND_HZ, write_video
from asd_vam.stimuli.records import Scene, Segment, Target
from asd_vam.stimuli.target_frames import target_spans
from tests.cohorts import clip_cohort, write_clip_study
from tests.pdfs import page_texts
from tests.stimuli.clips import opened


def late_cohort():
    """The groups differ from 6 s to 10 s alone."""
    (people, alike), (_, apart) = (clip_cohort(9, right_shares=shares) for shares in [(0.3, 0.3), (0.05, 0.9)])
    return people, alike.mask(alike["time_ms"].between(6000, 9999), apart)


@pytest.fixture(scope="module")
def shortened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shorten")
    return folder / "out", asd_vam.shorten(write_clip_study(folder, *late_cohort()), folder / "out", seconds=4, folds=3)


def test_the_stretch_in_which_the_groups_differ_is_kept(shortened):
    out, found = shortened
    figures = json.loads((out / "shorten.json").read_text())
    assert figures["keep"] == {"clip": [[6000, 10_000]]}
    assert figures["auc"] == found.auc > 0.95
    assert figures["auc_first"] < 0.8 < figures["auc_whole"]
    assert pd.read_csv(out / "blocks.csv")["folds_that_chose_it"].tolist() == [0, 0, 0, 3, 3, 0]
    assert "needs new recordings" in page_texts(out / "shorten.pdf")[0]


def test_nothing_used_on_a_person_depends_on_their_fold(shortened, tmp_path):
    """Were anyone of a fold used for its blocks or its scorer, the scores of the others in it would move."""
    before, (people, gaze) = shortened[1].scores.set_index("participant"), late_cohort()
    witness, *changed = before[before["fold"] == "1"].sort_values("score_chosen").index
    gaze["x_px"] = gaze["x_px"].mask(gaze["participant"].isin(changed), (gaze["x_px"] + 800) % 1600)
    after = asd_vam.shorten(write_clip_study(tmp_path, people, gaze), seconds=4, folds=3).scores.set_index(
        "participant"
    )
    assert np.isfinite(before.loc[witness, "score_chosen"])
    pd.testing.assert_series_equal(after.loc[witness], before.loc[witness])


@pytest.mark.parametrize(
    ("options", "problem"),
    [({"seconds": 0}, "1 or more"), ({"seconds": 12}, "leaves nothing out"), ({"seconds": 4, "norms": True}, "norms")],
)
def test_what_cannot_be_shortened_is_refused(shortened, options, problem):
    with pytest.raises(InputError, match=problem):
        asd_vam.shorten(shortened[0].parent, **options)


def atlas_of(scenes, regions=()):
    segments = [Segment(start_ms=1000 * at, end_ms=1000 * at + 1000, scene=scene) for at, scene in enumerate(scenes)]
    return Atlas([Timeline(name="clip", duration_ms=1000 * len(scenes), segments=segments, grid=(1, 2))], regions)


def test_a_short_shot_stays_whole_and_a_long_one_is_cut():
    blocks = blocks_of(atlas_of([0] * 3 + [1] * 6), 2000)
    assert [(block.start_ms, block.end_ms) for block in blocks] == [(0, 3000), (3000, 5000), (5000, 7000), (7000, 9000)]


def test_the_social_scene_is_kept_on_both_sides():
    geometric = np.array([[[0, 1]], [[0, 1]], [[1, 0]], [[1, 0]]], float)
    blocks = blocks_of(atlas_of(range(4), [{GEOMETRIC: geometric}]), 1000)
    chosen = best_blocks(blocks, BlockScores(*[np.array([5, 4, 3, 3.5])] * 2, np.eye(4)), 2000)
    assert [(block.start_ms, block.social_side) for block in chosen] == [(0, "left"), (3000, "right")]


@pytest.mark.parametrize("seed", range(5))
def test_blocks_are_chosen_for_a_real_difference_of_their_own_and_else_for_their_precision(seed):
    rng, blocks, is_case = np.random.default_rng(seed), blocks_of(atlas_of(range(12)), 1000), np.arange(120) < 60
    noise_sd = np.where(np.arange(12) % 4 == 0, 0.4, 2)
    sums = (rng.normal(size=120) + is_case)[:, None] + rng.normal(0, noise_sd, (120, 12))
    sums[rng.random(sums.shape) < 0.05 * (noise_sd > 1)] = np.nan

    def chosen(sums):
        return [block.segments.start for block in best_blocks(blocks, summarised(sums, is_case), 3000)]

    # Two precise blocks leave little noise for a third to remove.
    assert len({0, 4, 8} & set(chosen(sums))) >= 2
    sums[np.ix_(is_case, [1, 2, 3])] += 5
    assert chosen(sums) == [1, 2, 3]


def test_a_cut_video_has_the_kept_frames_with_their_sound_and_targets(tmp_path):
    """Each frame's white bar and the loudness of its sound tell its time."""
    time_s = np.arange(6 * SOUND_HZ) / SOUND_HZ
    frames = (
        (100.0 * index, np.tile(np.uint8(255) * (np.arange(64) < index)[:, None], (32, 1, 3))) for index in range(60)
    )
    write_video(tmp_path / "whole.mp4", frames, (64, 32), 10, np.sin(2000 * time_s) * (time_s >= 4) / 2)
    targets = [
        Target(start_ms=start_ms, end_ms=start_ms + 500, x=x, y=y)
        for start_ms, x, y in [(0, 0.2, 0.8), (500, 0.5, 0.5), (3000, 0.5, 0.5), (5500, 0.7, 0.2)]
    ]
    scenes = [
        Scene(start_ms=1000, end_ms=3000, biological="left"),
        Scene(start_ms=3500, end_ms=5500, biological="right"),
    ]
    scenes, targets = cut_video(opened(tmp_path / "whole.mp4"), ((4020, 5020),), scenes, targets, tmp_path / "cut.mp4")
    cut = opened(tmp_path / "cut.mp4")
    shown = [(pixels[16, :, 0] > 128).sum() for _, pixels in cut.frames((64, 32))]
    assert shown == [*range(5), *range(30, 35), *range(40, 50), *range(55, 60)]
    assert scenes == (Scene(start_ms=1000, end_ms=2000, biological="right"),)
    assert [(target.start_ms, target.x) for target in targets] == [(0, 0.2), (500, 0.5), (2000, 0.7)]
    assert target_spans(cut, ()) == ((0, 500), (500, 1000), (2000, 2500))
    loudness = np.abs(read_sound(cut.path, 2 * SOUND_HZ, 0)).reshape(4, -1).mean(axis=1)
    assert (loudness > 0.2).tolist() == [False, False, True, True]
