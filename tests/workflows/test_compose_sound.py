import wave

import av
import numpy as np
import pytest

from asd_vam.core.errors import InputError
from asd_vam.stimuli.encoding import SOUND_HZ, write_video
from asd_vam.workflows.compose import compose
from tests.stimuli.clips import panning, texture

SHOT = "{social: clip.mp4, start_s: 0.5, duration_s: 1}"


@pytest.fixture
def composed(tmp_path):
    """The clip beeps 1 s in. The music hums on its left channel, and is shorter than a shot."""
    time_s = np.arange(2 * SOUND_HZ) / SOUND_HZ
    beep = 0.5 * np.sin(2 * np.pi * 880 * time_s) * (abs(time_s - 1.05) < 0.05)
    for name, sound in (("clip.mp4", beep), ("mute.mp4", None)):
        write_video(
            tmp_path / name, zip(range(0, 2000, 100), panning(texture(1), 20), strict=True), (160, 90), 10, sound
        )
    with wave.open(str(tmp_path / "música.wav"), "wb") as music:
        music.setparams((2, 2, 8000, 0, "NONE", ""))
        music.writeframes(np.outer(np.sin(np.arange(5600) / 4), [16000, 0]).astype("<i2").tobytes())

    def run(recipe, shot=SHOT):
        small = f"width_px: 160\nheight_px: 90\nfps: 10\nmatch: false\nshots: [{shot}, {shot}]\n"
        (tmp_path / "recipe.yaml").write_text(small + recipe, encoding="utf-8")
        return compose(tmp_path / "recipe.yaml", tmp_path / "out.mp4")

    return run


def loudness_by_ms(made):
    with av.open(str(made.video)) as container:
        frames = list(container.decode(audio=0))
        assert frames[0].time == container.streams.video[0].start_time == 0
    left, right = np.hstack([frame.to_ndarray() for frame in frames])
    assert np.allclose(left, right, atol=0.01)
    return np.abs(left[: round(made.duration_ms) * 48]).reshape(-1, 48).max(axis=1)


def onsets_ms(made):
    loud = np.flatnonzero(loudness_by_ms(made) > 0.1)
    return loud[np.diff(loud, prepend=-1000) > 200].tolist()


def test_each_target_chimes_as_it_appears_and_the_scenes_are_silent(composed):
    made = composed("")
    assert onsets_ms(made) == pytest.approx([target.start_ms for target in made.targets], abs=3)


def test_the_clips_sound_stays_with_its_frames(composed):
    made = composed("sound: Clips\ntargets: false")
    assert onsets_ms(made) == pytest.approx([scene.start_ms + 500 for scene in made.scenes], abs=3)


def test_a_track_lies_under_every_shot_and_gives_way_to_targets(composed):
    made = composed("sound: música.wav")
    loudness = loudness_by_ms(made)
    for scene in made.scenes:
        start_ms = round(scene.start_ms)
        assert np.percentile(loudness[start_ms : start_ms + 1000], 70) == pytest.approx(0.24, abs=0.03)
        assert loudness[start_ms - 300 : start_ms - 50].max() < 0.06


@pytest.mark.parametrize("recipe", ["sound: off", "targets: false"])
def test_a_silent_video_has_no_sound_track(composed, recipe):
    with av.open(str(composed(recipe).video)) as container:
        assert not container.streams.audio


@pytest.mark.parametrize(
    ("sound", "fault"),
    [
        ("clips", "no social clip has sound"),
        ("mute.mp4", "holds no sound"),
        ("recipe.yaml", "sound cannot be read"),
        ("clip", "no such file. For `sound`"),
    ],
)
def test_missing_sound_is_refused(composed, sound, fault):
    with pytest.raises(InputError, match=fault):
        composed(f"sound: {sound}", "mute.mp4")
