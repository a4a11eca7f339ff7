"""Which channels of an LSL stream hold the gaze, and in what unit. Where that is unclear, the user must say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from asd_vam.core.errors import CodedError, listing
from asd_vam.core.records import Floats
from asd_vam.recordings.coordinates import eye

_IS_PIXELS = {"normalized": False, "normalised": False, "pixels": True, "pixel": True, "px": True}
_CHOICE = re.compile(r",\s*(x|y|valid|unit)\s*=\s*([^,]*)", re.IGNORECASE)
# Validity is 0 or 1, and a confidence lies between them.
_LEAST_CONFIDENCE = 0.5
_SIDES = ("left", "right")


class Channel(NamedTuple):
    """As the stream describes it, after XDF's conventions for gaze. Any field may be empty."""

    label: str
    eye: str
    type: str
    unit: str


@dataclass(frozen=True)
class GazeChannels:
    """Each has a channel for one eye or for two. `valid` may have none."""

    x: list[int]
    y: list[int]
    valid: list[int]
    is_in_pixels: bool

    def eyes(self, values: Floats) -> list[Floats]:
        """From (sample, channel): each eye's (sample, xy), with NaN where it is lost."""
        flags = [values[:, channel] >= _LEAST_CONFIDENCE for channel in self.valid]
        return [
            eye(values[:, x], values[:, y], flags[number % len(flags)] if flags else True)
            for number, (x, y) in enumerate(zip(self.x, self.y, strict=True))
        ]


def parse_address(address: str) -> tuple[str, dict[str, str]]:
    """`NAME,x=A+B,y=C+D,valid=E+F,unit=px`, of which each part may be left out."""
    return _CHOICE.sub("", address).strip(), {key.lower(): value.strip() for key, value in _CHOICE.findall(address)}


def gaze_channels(stream: str, channels: Sequence[Channel], choices: dict[str, str]) -> GazeChannels:
    found = listing((f"{number} {channel.label}".strip() for number, channel in enumerate(channels, 1)), 40)
    unclear = CodedError("live_lsl_unclear", name=stream, found=found)
    labels = [channel.label.casefold() for channel in channels]

    def named(name: str) -> int:
        if labels.count(name) == 1:
            return labels.index(name)
        if name.isdecimal() and 1 <= int(name) <= len(channels):
            return int(name) - 1
        raise unclear

    def chosen(key: str, channel_type: str) -> list[int]:
        if key in choices:
            return [named(name.strip()) for name in choices[key].casefold().split("+")]
        return _of_type(channels, channel_type)

    x, y, valid = chosen("x", "screenx"), chosen("y", "screeny"), chosen("valid", "confidence")
    units = {_IS_PIXELS.get(choices.get("unit", channels[number].unit).casefold()) for number in x + y}
    if not 1 <= len(x) == len(y) <= 2 or len(valid) > len(x) or units not in ({True}, {False}):
        raise unclear
    return GazeChannels(x, y, valid, units == {True})


def _of_type(channels: Sequence[Channel], channel_type: str) -> list[int]:
    """The left and the right eye's, or else the only one. Two for one eye, raw and smoothed say, are unclear."""
    numbers = [number for number, channel in enumerate(channels) if channel.type.casefold() == channel_type]
    left, right = ([number for number in numbers if channels[number].eye.casefold() == side] for side in _SIDES)
    return left + right if len(left) == len(right) == 1 else numbers if len(numbers) == 1 else []
