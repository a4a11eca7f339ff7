"""Frames come in the order and the shape in which a player shows them."""

from fractions import Fraction

import av
import numpy as np
import pytest

from asd_vam.stimuli.compose.footage import Clip
from asd_vam.stimuli.media import probe
from tests.stimuli.clips import opened, save_video, texture

FRAMES = 40
COUNTING = [np.full((96, 160, 3), 20 + 5 * index, np.uint8) + texture(0, (160, 96)) // 16 for index in range(FRAMES)]


def encode(path, codec, frames=COUNTING, options=None, pixel_shape=None, **turn):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, options)
        stream.height, stream.width = frames[0].shape[:2]
        if pixel_shape:
            stream.codec_context.sample_aspect_ratio = pixel_shape
        if turn:
            stream.set_display_rotation(**turn)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path


def numbers_shown(path):
    frames = Clip(opened(path)).frames((80, 48), np.arange(FRAMES) / 25)
    return [round((frame.mean() - COUNTING[0].mean() + 1) / 5) for frame in frames]


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *((suffix, "libx264") for suffix in ("avi", "mp4", "mov", "mkv", "flv", "ts", "wmv", "mpg")),
        *((suffix, "mpeg4") for suffix in ("avi", "mp4", "wmv")),
        *((suffix, "mpeg2video") for suffix in ("avi", "mpg", "ts", "m2v")),
    ],
)
def test_a_clip_gives_each_frame_once_and_in_order(tmp_path, suffix, codec):
    options = {"bf": "3", "x264-params": "b-adapt=0:scenecut=0"} if codec == "libx264" else {"bf": "2", "qmax": "3"}
    path = encode(tmp_path / f"clip.{suffix}", codec, options=options)
    assert numbers_shown(path) == list(range(FRAMES))
    assert probe(path).duration_ms == pytest.approx(1600, abs=1)


def test_wandering_timestamps_repeat_no_frame(tmp_path):
    times_ms = np.arange(FRAMES) * 40 + np.resize([0, 6, -5, 3], FRAMES)
    assert numbers_shown(save_video(tmp_path / "phone.mp4", COUNTING, 25, times_ms)) == list(range(FRAMES))


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("mp4", "libx264"), ("mkv", "libx264"), ("ts", "libx264"), ("avi", "mpeg4"), ("mov", "mpeg4")],
)
@pytest.mark.parametrize(("pixel_shape", "width_px"), [(Fraction(4, 3), 213), (Fraction(9, 10), 144)])
def test_pixels_that_are_not_square_change_the_width(tmp_path, suffix, codec, pixel_shape, width_px):
    media = probe(encode(tmp_path / f"wide.{suffix}", codec, COUNTING[:5], pixel_shape=pixel_shape))
    assert (media.width_px, media.height_px, media.stored_size_px) == (width_px, 96, (160, 96))


def test_the_containers_pixel_shape_overrides_the_codecs(tmp_path):
    path = encode(tmp_path / "wide.mp4", "libx264", COUNTING[:5], pixel_shape=Fraction(4, 3))
    before, _, after = path.read_bytes().partition(b"pasp")
    path.write_bytes(before + b"pasp" + (2).to_bytes(4) + (1).to_bytes(4) + after[8:])
    assert probe(path).width_px == 320


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_video_is_widened_then_turned_and_mirrored(tmp_path, turns, mirrored):
    stored = texture(0, (160, 96))
    path = encode(
        tmp_path / "phone.mp4", "libx264", [stored] * 2, None, Fraction(2), degrees=90 * turns, hflip=mirrored
    )
    expected, source = np.rot90(stored.repeat(2, axis=1), turns)[:, :: -1 if mirrored else 1], opened(path)
    assert (source.media.height_px, source.media.width_px) == expected.shape[:2]
    assert np.abs(next(source.frames(expected.shape[1::-1]))[1] - expected.astype(int)).mean() < 8
