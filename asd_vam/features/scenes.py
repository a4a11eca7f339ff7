"""Which shots show two scenes, which of the two is biological, and which shots show the same scene again."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Record
from asd_vam.features.grid import distances
from asd_vam.features.people.tracks import PeopleFound
from asd_vam.stimuli.layout import CLEAR_SEAM, FAINT_SEAM, OPPOSITE, Side, Split
from asd_vam.stimuli.media import cropped
from asd_vam.stimuli.motion import Motion
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Pixels, Size
from asd_vam.stimuli.survey import Survey

_WHOLE = Rect(0, 0, 1, 1)
# Ours. The biological scene holds this share of the shot's people.
_ONE_SIDED = 0.85
# A wall beside a person is no second scene: that moves at least this much, against the biological one.
_LEAST_MOTION = 0.1
# One picture has no motion to go by, so its division must be beyond doubt.
_STILL_SEAM = 0.75
# Shots of one scene overlap this much in their colours, quarter by quarter (Bhattacharyya coefficient).
_SAME_SCENE = 0.9


class Shot(Record):
    first_frame: int
    stop_frame: int
    splits: tuple[Split, Split]
    """The likeliest side-by-side and stacked division."""
    biological: Side | None
    """None unless the shot shows two scenes, with people in just one."""
    scene: int

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.stop_frame)

    def panes(self, biological: Side) -> tuple[Rect, Rect]:
        """The biological and the geometric scene, in shares of the picture area. Halves, where no division shows."""
        split = self.splits[biological in ("top", "bottom")]
        panes = (split if split.strength >= FAINT_SEAM else Split(side_by_side=split.side_by_side)).panes()
        return panes[biological], panes[OPPOSITE[biological]]


def describe_shots(survey: Survey, motion: Motion, people: PeopleFound) -> list[Shot]:
    sides = _biological_sides(survey, motion, people)
    shots: list[Shot] = []
    looks = []
    for frames, splits, side in zip(survey.shots, survey.splits, sides, strict=True):
        shot = Shot(first_frame=frames.start, stop_frame=frames.stop, splits=splits, biological=side, scene=0)
        # Of two scenes only the biological one is compared, so that a swap of sides is the same scene.
        pane = shot.panes(side)[0] if side else _WHOLE
        looks.append(_colours(survey.thumbnails[frames[:: max(1, len(frames) // 12)]], pane))
        overlaps = np.array(looks[:-1]).reshape(-1, len(looks[-1])) @ looks[-1]
        seen_before = len(shots) and overlaps.max() >= _SAME_SCENE
        scene = shots[overlaps.argmax()].scene if seen_before else len({earlier.scene for earlier in shots})
        shots.append(shot.model_copy(update={"scene": scene}))
    return shots


def _biological_sides(survey: Survey, motion: Motion, people: PeopleFound) -> list[Side | None]:
    """A door frame can divide one shot, so most of the stimulus must be clearly divided for any of it to count."""
    clear: list[Side | None] = []
    faint: list[Side | None] = []
    for frames, splits in zip(survey.shots, survey.splits, strict=True):
        presence = _presence(people, frames)
        moved = motion.distance[frames.start : frames.stop].mean(axis=0, dtype=np.float32)
        split = max(splits, key=lambda split: split.strength)
        panes, side = split.panes(), _side_with_people(split, presence)
        faint.append(side if split.strength >= FAINT_SEAM else None)
        if side and split.strength >= CLEAR_SEAM:
            in_pane, other = (cropped(moved, panes[name], _WHOLE).mean() for name in (side, OPPOSITE[side]))
            lively = in_pane > 0 and other >= _LEAST_MOTION * in_pane
            framed = split.first_end < split.second_start
            clear.append(side if lively or (split.strength >= _STILL_SEAM and (framed or in_pane == 0)) else None)
        else:
            clear.append(None)
    lengths = np.array([len(frames) for frames in survey.shots])
    divided = lengths[[side is not None for side in clear]].sum() >= lengths.sum() / 3
    return faint if divided else [None] * len(faint)


def confine_bodies(people: PeopleFound, shots: Sequence[Shot]) -> None:
    """Clear the masks outside the biological scene: the outlining models do not know where a scene ends."""
    for shot in shots:
        if shot.biological:
            inside = scene_maps(people.masks.shape[2:0:-1], shot.panes(shot.biological))["biological_scene"]
            people.masks[shot.first_frame : shot.stop_frame] *= inside > 0


def _presence(people: PeopleFound, frames: range) -> Array:
    """(y, x): where the shot's faces are, in cells, or else its bodies, whose masks can spill over."""
    presence = people.masks[frames.start : frames.stop].mean(axis=0, dtype=np.float32) / 255
    faces = people.faces[(people.faces["frame"] >= frames.start) & (people.faces["frame"] < frames.stop)]
    if len(faces) >= len(frames) / 4:
        presence[:] = 0
    x, y = np.minimum(faces["centre"].astype(int), np.array(presence.shape[::-1]) - 1).T
    np.add.at(presence, (y, x), 4 * faces["size"] ** 2 / len(frames))
    return np.asarray(presence)


def _side_with_people(split: Split, presence: Array) -> Side | None:
    cells = {side: float(cropped(presence, pane, _WHOLE).sum()) for side, pane in split.panes().items()}
    side = max(cells, key=lambda side: cells[side])
    return side if cells[side] >= max(1, _ONE_SIDED * sum(cells.values())) else None


def _colours(thumbnails: Pixels, pane: Rect) -> Array:
    """A unit vector: the roots of the colour histograms of the pane's quarters."""
    counts = []
    for x, y in ((0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5)):
        quarter = Rect(pane.left + x * pane.width, pane.top + y * pane.height, pane.width / 2, pane.height / 2)
        pixels = np.concatenate([cropped(thumbnail, quarter, _WHOLE) for thumbnail in thumbnails])
        counts.append(cv2.calcHist([pixels], [0, 1, 2], None, [8] * 3, [0, 256] * 3).ravel())
    return np.asarray(np.sqrt(np.concatenate(counts) / np.sum(counts)))


def centre_distance(grid: Size, pane: Rect = _WHOLE) -> Array:
    """From the pane's centre, 1 at its corners and beyond."""
    size = np.array(pane[2:]) * grid
    centre = np.array(pane[:2]) * grid + size / 2
    return np.asarray(distances(grid, centre[None])[0] / np.float32(np.hypot(*size) / 2)).clip(0, 1)


def scene_maps(grid: Size, panes: Sequence[Rect]) -> dict[str, Array]:
    """For the biological and the geometric pane. With none, the picture is one scene of neither kind."""
    if not panes:
        nowhere = np.zeros(grid[::-1], np.float32)
        return {"scene_centre": centre_distance(grid), "biological_scene": nowhere, "geometric_scene": nowhere}
    biological, geometric = (
        np.outer(_covered(grid[1], pane.top, pane.height), _covered(grid[0], pane.left, pane.width)) for pane in panes
    )
    to_centre = np.where(biological >= geometric, *(centre_distance(grid, pane) for pane in panes))
    to_centre[biological + geometric == 0] = 1
    return {"scene_centre": to_centre, "biological_scene": biological, "geometric_scene": geometric}


def _covered(cells: int, start: float, length: float) -> Array:
    return np.diff(np.clip(np.arange(cells + 1), start * cells, (start + length) * cells))
