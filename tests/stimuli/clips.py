"""Tiny pictures and videos for the tests of media and features."""

import matplotlib.cbook
import numpy as np
from PIL import Image

from asd_vam.stimuli.encoding import write_video
from asd_vam.stimuli.media import Source, probe, resized


def texture(seed, size=(160, 90), grain=8):
    """Coloured blobs, with a tint of their own for each seed."""
    random = np.random.default_rng(seed)
    coarse = random.random((size[1] // grain, size[0] // grain, 3)) * 140 + random.uniform(15, 110, 3)
    return resized(coarse.astype(np.uint8), size)


def panning(picture, frames, step_px=1):
    return [np.roll(picture, index * step_px, axis=1) for index in range(frames)]


def portrait(width=256):
    with matplotlib.cbook.get_sample_data("grace_hopper.jpg") as file:
        return resized(np.asarray(Image.open(file)), (width, round(width * 600 / 512 / 2) * 2))


def save_video(path, frames, fps=20, times_ms=None):
    times_ms = np.arange(len(frames)) * 1000 / fps if times_ms is None else times_ms
    frames = [np.asarray(frame).astype(np.uint8) for frame in frames]
    write_video(path, zip(times_ms, frames, strict=True), frames[0].shape[1::-1], fps)
    return path


def save_picture(path, pixels):
    Image.fromarray(np.ascontiguousarray(pixels, np.uint8)).save(path)
    return path


def opened(path):
    return Source(path, probe(path))
