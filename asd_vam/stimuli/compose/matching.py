"""Measuring a scene's light, colour and motion, and finding the tone, saturation and speed that match another to it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from asd_vam.core.records import Floats, Record
from asd_vam.stimuli.compose.footage import Footage
from asd_vam.stimuli.media import fitted, resized
from asd_vam.stimuli.motion import farneback, flow_length, grey
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Size
from asd_vam.stimuli.shots import find_cuts
from asd_vam.stimuli.streaming import streamed

# Of a scene's longer side: half of the 350 px at which the thesis measured motion.
MEASURED_PX = 176
# OpenCV's usual window, which covers as much of a scene as the `motion` feature's does.
_WINDOW_PX = 15
# Luma as in ITU-R BT.601, and light as in sRGB (IEC 61966-2-1).
_LUMA, _LUMINANCE = np.array([0.299, 0.587, 0.114]), np.array([0.2126, 0.7152, 0.0722])
_LEVELS = np.arange(256) / 255
_LIGHT = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
# Ours: beyond these a scene is washed out or harsh.
_CONTRASTS, _SATURATIONS = (0.1, 3.0), (0.0, 3.0)
# Ours: a difference is a share of at least this much. Compression alone tints a grey scene by some tenths of chroma.
_FLOORS = {"brightness": 1e-3, "luminance": 1e-3, "chroma": 5, "motion": 1e-3}
# Ours: a fractal then turns by 36° a second.
LIVELY_SPEED = 3
_SAMPLED_PIXELS = 40_000
_CLOSE_ENOUGH, _MOST_TRIES = 0.02, 6


class SceneLook(NamedTuple):
    brightness: float
    """Mean luma, 0..1."""
    luminance: float
    """Mean light, as a share of white's."""
    chroma: float
    """Mean CIELAB C*: 0 for greys, and about 100 for the purest colours."""
    motion: float
    """Mean flow, in lengths of the scene's longer side a second. Cuts are left out."""

    def scaled(self, lengths: float) -> "SceneLook":
        """With its motion in another unit, of which the scene's longer side holds this many."""
        return self._replace(motion=self.motion * lengths)


class MatchedMeasure(Record):
    biological: float
    geometric: float
    difference: float
    """As a share of the smaller."""


class Match(Record):
    luminance: MatchedMeasure
    brightness: MatchedMeasure
    chroma: MatchedMeasure
    motion: MatchedMeasure

    @property
    def worst(self) -> float:
        return max(
            self.luminance.difference, self.brightness.difference, self.chroma.difference, self.motion.difference
        )


def compare(biological: SceneLook, geometric: SceneLook) -> Match:
    # The floor keeps two scenes that are both still, black or grey from differing by a large share of nothing.
    return Match(
        **{
            name: MatchedMeasure(
                biological=round(a, 5),
                geometric=round(b, 5),
                difference=round(abs(a - b) / max(min(a, b), _FLOORS[name]), 4),
            )
            for name, a, b in zip(SceneLook._fields, biological, geometric, strict=True)
        }
    )


def _level_shares(frames: Iterable[Array]) -> Floats:
    """(channel, level)."""
    counts = sum(
        np.array([cv2.calcHist([f], [c], None, [256], [0, 256]).ravel() for c in range(3)], float) for f in frames
    )
    return np.asarray(counts / np.sum(counts, axis=1, keepdims=True))


def _sampled_pixels(frames: list[Array]) -> Array:
    """(pixel, 1, 3), from all over the frames."""
    random, each = np.random.default_rng(0), -(-_SAMPLED_PIXELS // len(frames))
    return np.concatenate([random.choice(frame.reshape(-1, 1, 3), each) for frame in frames])


def _chroma(pixels: Array) -> float:
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    return float(np.hypot(lab[..., 1], lab[..., 2]).mean())


def grey_level(luminance: float) -> int:
    """The level, of 255, that gives this share of white's light."""
    return int(np.abs(_LIGHT - luminance).argmin())


def measure(frames: list[Array], fps: float, stride: int = 1) -> SceneLook:
    """Of consecutive frames, MEASURED_PX long. Motion is measured on every `stride`th pair."""
    shares, size = _level_shares(frames), frames[0].shape[1::-1]
    cuts = find_cuts(np.array([resized(frame, fitted(size[0], size[1], 64)) for frame in frames]))
    pairs = (pair for pair, cut in zip(pairwise(map(grey, frames)), cuts[1:], strict=True) if not cut)
    moved_px = list(
        streamed(
            lambda pair: float(flow_length(farneback(*pair, _WINDOW_PX)).mean()),
            islice(pairs, 0, None, stride),
            jobs=-1,
        )
    )
    motion = sum(moved_px) / max(len(moved_px), 1) * fps / max(size)
    brightness, luminance = float(_LUMA @ shares @ _LEVELS), float(_LUMINANCE @ shares @ _LIGHT)
    return SceneLook(brightness, luminance, _chroma(_sampled_pixels(frames)), motion)


@dataclass(frozen=True, eq=False)
class Adjustment:
    speed: float = 1
    saturation: float = 1
    tone: Array | None = None
    """The new level for each of the 256."""

    def coloured(self, frame: Array) -> Array:
        return frame if self.tone is None else cv2.LUT(_saturated(frame, self.saturation), self.tone)

    def frames(self, footage: Footage, size: Size, times_s: Floats) -> Iterable[Array]:
        return map(self.coloured, footage.frames(size, times_s * self.speed))


def adjust(footage: Footage, size: Size, times_s: Floats, fps: float, target: SceneLook, speed: float) -> Adjustment:
    """The nearest that `footage` comes to `target`, starting the search from `speed`."""
    tries = []
    for _ in range(_MOST_TRIES):
        frames = list(footage.frames(size, times_s * speed))
        adjustment = _colouring(_sampled_pixels(frames), target, speed)
        reached = measure([adjustment.coloured(frame) for frame in frames], fps, footage.stride)
        ratio = (target.motion + 1e-6) / (reached.motion + 1e-6)
        tries.append((abs(np.log(ratio)), adjustment))
        wanted = float(np.clip(speed * ratio, *footage.speeds))
        if abs(wanted / speed - 1) < _CLOSE_ENOUGH:
            break
        speed = wanted
    return min(tries, key=lambda attempt: attempt[0])[1]


def lively(footage: Footage, size: Size, times_s: Floats, target: SceneLook | None) -> Adjustment:
    """Fast and in its own colours. Its light is set by a power curve, which leaves black and white as they are."""
    if target is None:
        return Adjustment(LIVELY_SPEED)
    shares = _level_shares(footage.frames(size, times_s * LIVELY_SPEED))

    def levels(log_root: float) -> Array:
        return np.asarray((255 * _LEVELS ** np.exp(-log_root)).round(), np.uint8)

    log_root = _solve(lambda log_root: _LUMINANCE @ shares @ _LIGHT[levels(log_root)], target.luminance, -5, 5)
    return Adjustment(LIVELY_SPEED, tone=levels(log_root))


def _saturated(pixels: Array, saturation: float) -> Array:
    """Each pixel moves to or from the grey of its own luma."""
    return cv2.transform(pixels, saturation * np.eye(3) + (1 - saturation) * _LUMA)


def _colouring(pixels: Array, target: SceneLook, speed: float) -> Adjustment:
    """The tone changes the chroma too, so it is found anew for each saturation that is tried."""

    def with_saturation(saturation: float) -> Adjustment:
        return Adjustment(speed, saturation, _tone(_level_shares([_saturated(pixels, saturation)]), target))

    return with_saturation(
        _solve(lambda s: _chroma(with_saturation(s).coloured(pixels)), target.chroma, *_SATURATIONS, steps=10)
    )


def _tone(shares: Floats, target: SceneLook) -> Array:
    """An offset sets the mean luma. Light grows faster than luma, so the contrast then sets the mean luminance."""

    def with_contrast(contrast: float) -> Array:
        def levels(offset: float) -> Array:
            return np.asarray((255 * np.clip(contrast * _LEVELS + offset, 0, 1)).round(), np.uint8)

        return levels(_solve(lambda offset: _LUMA @ shares @ _LEVELS[levels(offset)], target.brightness, -contrast, 1))

    return with_contrast(
        _solve(lambda c: _LUMINANCE @ shares @ _LIGHT[with_contrast(c)], target.luminance, *_CONTRASTS)
    )


def _solve(rising: Callable[[float], Floats | float], value: float, low: float, high: float, steps: int = 14) -> float:
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < value else (low, middle)
    return (low + high) / 2
