"""The frames on which each shot and each target of a composed video is shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from asd_vam.stimuli.compose.recipe import Recipe
from asd_vam.stimuli.compose.targets import BEFORE_A_SHOT_S, CLOSING, OPENING, Spot


@dataclass(frozen=True)
class Schedule:
    """Frames that are in no take and no target are transitions."""

    takes: list[range]
    targets: list[tuple[range, Spot]]
    frames: int
    fps: float

    def ms(self, frame: int) -> float:
        return round(frame * 1000 / self.fps, 3)


def transition_frames(recipe: Recipe) -> int:
    return 0 if recipe.transition == "cut" else max(1, round(recipe.transition_ms / 1000 * recipe.fps))


def plan_schedule(
    recipe: Recipe, frames_by_take: Sequence[int], between_scenes: Sequence[tuple[float, float]]
) -> Schedule:
    """A transition follows each take that does not end the video. A take follows its target at once.

    That target stands between the take's two scenes, so that neither starts with the child's gaze.
    """
    parts: list[Spot | int] = list(frames_by_take)
    if recipe.targets:
        spots = [Spot(x, y, BEFORE_A_SHOT_S) for x, y in between_scenes]
        parts = [*OPENING, *(part for pair in zip(spots, frames_by_take, strict=True) for part in pair), *CLOSING]
    takes, targets, start, stop = [], [], 0, 0
    for part in parts:
        if isinstance(part, Spot):
            stop = start + round(part.seconds * recipe.fps)
            targets.append((range(start, stop), part))
            start = stop
        else:
            stop = start + part
            takes.append(range(start, stop))
            start = stop + transition_frames(recipe)
    return Schedule(takes, targets, stop, recipe.fps)
