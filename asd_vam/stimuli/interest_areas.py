"""EyeLink's interest area files (.ias). Places are screen pixels.

A line is `RECTANGLE id left top right bottom label`, the same with ELLIPSE, or `FREEHAND id x,y x,y … label`. In a
moving area, each line begins with the first and the last millisecond for which it holds.
"""

import re
from collections import defaultdict
from math import inf
from typing import NamedTuple

from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Rect
from asd_vam.core.yaml_files import as_record
from asd_vam.stimuli.regions import Region

_NUMBER = r"-?\d{1,9}(?:\.\d+)?"
_START = rf"(?:!V IAREA )?(?:(?P<start>{_NUMBER}) (?P<end>{_NUMBER}) )?"
_BOX = re.compile(
    rf"{_START}(?P<kind>RECTANGLE|ELLIPSE) (?P<id>\d+)(?P<places>(?: {_NUMBER}){{4}})(?P<label> .*)?", re.I
)
_FREEHAND = re.compile(
    rf"{_START}(?P<kind>FREEHAND) (?P<id>\d+)(?P<places>(?: {_NUMBER}, ?{_NUMBER})+)(?P<label> .*)?", re.I
)
# Key frames move evenly, so a shape is held until just before the next one.
_INSTANT_MS = 0.001


class _Instance(NamedTuple):
    start_ms: float
    end_ms: float
    shape: dict[str, object]


def read_interest_areas(text: str, file: str, stimulus: Rect) -> list[Region]:
    """In shares of `stimulus`, which is where the stimulus lay on the screen."""
    areas: dict[tuple[str, str, str], list[_Instance]] = defaultdict(list)
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := " ".join(line.replace('"', " ").split())) or words.startswith(("#", "//", ";")):
            continue
        if not (entry := _BOX.fullmatch(words) or _FREEHAND.fullmatch(words)):
            raise InputError(
                f"{file}, line {number}: '{words[:60]}' is no interest area. A line is as in `RECTANGLE 1 left top "
                f"right bottom label`, with ELLIPSE or FREEHAND too. Save the file again from Data Viewer."
            )
        name = (entry["label"] or f"area {entry['id']}").strip()
        areas[name, entry["id"], entry["kind"].lower()].append(_Instance(*_times_ms(entry), _shape(entry, stimulus)))
    if not areas:
        raise InputError(f"{file}: it holds no interest area. Save the file again from Data Viewer.")
    return [
        as_record(Region, {"name": name, "key_frames": _key_frames(instances)}, f"{file}, area '{name}'")
        for (name, _, _), instances in areas.items()
    ]


def _times_ms(entry: re.Match[str]) -> tuple[float, float]:
    """EyeLink counts an offset backwards, so -500 is half a second after the onset. Some scripts count forwards."""
    if entry["start"] is None:
        return 0, inf
    start, end = float(entry["start"]), float(entry["end"])
    sign = -1 if end < start or start == end < 0 else 1
    return max(0, sign * start), sign * end + 1


def _shape(entry: re.Match[str], stimulus: Rect) -> dict[str, object]:
    places_px = [float(place) for place in re.findall(_NUMBER, entry["places"])]
    x = [(place - stimulus.left) / stimulus.width for place in places_px[::2]]
    y = [(place - stimulus.top) / stimulus.height for place in places_px[1::2]]
    if entry.re is _FREEHAND:
        return {"polygon": list(zip(x, y, strict=True))}
    return {entry["kind"].lower(): (min(x), min(y), max(x) - min(x), max(y) - min(y))}


def _key_frames(instances: list[_Instance]) -> list[dict[str, object]]:
    instances = sorted(instances, key=lambda instance: instance.start_ms)
    frames: dict[float, dict[str, object]] = {0: {"visible": False}}
    for instance, next_ms in zip(instances, [*(later.start_ms for later in instances[1:]), inf], strict=True):
        if (end_ms := min(instance.end_ms, next_ms)) > instance.start_ms:
            frames[instance.start_ms] = instance.shape
            if end_ms < inf:
                frames |= {end_ms - _INSTANT_MS: instance.shape, end_ms: {"visible": False}}
    return [frame | {"time_ms": time_ms} for time_ms, frame in frames.items()]
